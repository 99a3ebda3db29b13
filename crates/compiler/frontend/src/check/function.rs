//! Function definitions, and the state that lasts while a body is checked.

use super::declarator::{Declared, Parameter};
use super::labels::Labels;
use super::scope::Binding;
use super::specifiers::Specified;
use super::stack::Regions;
use super::switch::SwitchState;
use super::usage::Usage;
use super::{Checker, Mode};
use crate::Warning;
use crate::syntax::ast::{self, Derivation, StmtKind, Storage, TypeName, Word};
use crate::tree::{Definition, Function, GlobalId, Label, Linkage, Local, LocalId, Stmt};
use crate::types::{FunctionType, Type};
use cranelift_entity::{PrimaryMap, SecondaryMap};
use mcc_source::{Name, Span};
use std::rc::Rc;

pub struct FunctionState {
    pub name: Name,
    pub signature: Rc<FunctionType>,
    pub locals: PrimaryMap<LocalId, Local>,
    pub usage: SecondaryMap<LocalId, Usage>,
    /// The locals that no block has claimed, and so live all through the function.
    pub long_lived: Vec<LocalId>,
    pub labels: Labels,
    pub regions: Regions,
    pub break_target: Option<Label>,
    pub continue_target: Option<Label>,
    /// The exit of the outermost loop being checked, which identifies it.
    pub outermost_loop: Option<Label>,
    pub switch: Option<SwitchState>,
    pub needs_frame_record: bool,
    /// Whether this is an inline definition that cannot be compiled, so that calls go to the external one.
    pub is_given_up: bool,
}

impl Checker<'_, '_> {
    /// The state of the function whose body is being checked.
    pub(super) fn body(&mut self) -> &mut FunctionState {
        self.function.as_mut().expect("statements occur only in functions")
    }

    /// Adds a variable to the current function, if there is one.
    pub(super) fn add_local(&mut self, name: Option<Name>, ty: Type, span: Span) -> Option<LocalId> {
        let alignment = self.types.alignment(ty);
        let function = self.function.as_mut()?;
        let local = function.locals.push(Local { name, ty, alignment, span });
        function.long_lived.push(local);
        Some(local)
    }

    pub(super) fn function_definition(&mut self, definition: &ast::Function) {
        let word = definition.declarator.name.expect("the grammar requires a name");
        if self.function.is_some() {
            return self.nested_definition(word, definition);
        }
        self.define_function(word, definition);
    }

    /// GNU's function inside a function. It may not use the other's frame, so it is a `static` one with a
    /// smaller scope.
    fn nested_definition(&mut self, word: Word, definition: &ast::Function) {
        self.session.extension(word.span, "a function inside a function");
        let (enclosing, in_prototype) = (self.function.take(), std::mem::take(&mut self.in_prototype));
        let global = self.in_scope(|this| {
            for (word, binding) in this.scopes.in_blocks() {
                if this.needs_frame(binding) {
                    this.scopes.ordinary.declare(word, Binding::Enclosing);
                }
            }
            this.in_mode(Mode::default(), |this| this.define_function(word, definition))
        });
        (self.function, self.in_prototype) = (enclosing, in_prototype);
        self.declare_unique(word, global.map_or(Binding::Unknown, Binding::Global));
    }

    /// Whether `binding` is a variable in the frame, or has a type whose size is one.
    fn needs_frame(&self, binding: Binding) -> bool {
        match binding {
            Binding::Local(_) | Binding::VariableArray(..) | Binding::Parameter(_) => true,
            Binding::Typedef(ty) => self.types.is_variably_modified(ty),
            Binding::Global(global) => self.types.is_variably_modified(self.globals[global].ty),
            _ => false,
        }
    }

    /// Declares a nested function for its own body, which may call it.
    fn declare_nested(&mut self, word: Word, specified: &Specified, declared: &Declared) -> GlobalId {
        if !matches!(specified.storage, None | Some(Storage::Auto)) {
            let help = "look for a missing `}` above";
            self.session.error_with_help(
                word.span,
                "a function inside a function cannot have a storage class",
                help,
            );
        }
        let id = self.add_global(Some(word.name), declared.ty, word.span, Linkage::None);
        (self.globals[id].attributes, self.globals[id].inline_only) = (declared.attributes, false);
        self.scopes.ordinary.declare(word, Binding::Global(id));
        id
    }

    fn define_function(&mut self, word: Word, definition: &ast::Function) -> Option<GlobalId> {
        let specified = self.specifiers(&definition.specifiers, false);
        let mut declared = self.declarator(&specified, &definition.declarator);
        let names = match definition.declarator.derivations.first() {
            Some(Derivation::Function { names, .. }) => Some(names),
            _ => None,
        };
        let Some(names) = names.filter(|_| specified.storage != Some(Storage::Typedef)) else {
            let help = "a function needs a parameter list, and an initialiser needs `=`";
            self.session.error_with_help(
                word.span,
                format!("{} cannot have a body", self.quote(word.name)),
                help,
            );
            return None;
        };
        let signature = self.types.as_function(declared.ty)?.clone();
        if !names.is_empty() {
            self.session.warning(Warning::OldStyleDefinition, word.span, "this definition has no prototype");
            declared.ty = self.type_from_prototype(word, declared.ty, &signature);
        }
        let global = match self.scopes.at_file_level() {
            true => self.declare_linked(word, &specified, &declared),
            false => self.declare_nested(word, &specified, &declared),
        };
        self.begin_function(global, &specified, word.span);
        let merged = self.types.as_function(self.globals[global].ty).unwrap_or(&signature).clone();
        let parameter_count = declared.parameters.len() + names.len();
        self.check_signature(word, &merged, parameter_count);

        self.function = Some(FunctionState {
            name: word.name,
            signature: merged,
            locals: PrimaryMap::new(),
            usage: SecondaryMap::new(),
            long_lived: Vec::new(),
            labels: Labels::default(),
            regions: Regions::default(),
            break_target: None,
            continue_target: None,
            outermost_loop: None,
            switch: None,
            needs_frame_record: false,
            is_given_up: false,
        });
        let earlier_errors = self.session.error_count();
        let body = self.in_scope(|this| this.function_body(&declared, definition));
        let body = self.with_base_depth(body, word.span);
        self.check_labels();
        let releases = self.check_jumps(word.span);
        // After an error, a use or an assignment may have been lost.
        if self.session.error_count() == earlier_errors {
            self.check_usage();
        }
        let state = self.function.take().expect("it was set above");
        if state.is_given_up {
            self.globals[global].definition = Definition::Elsewhere;
            return Some(global);
        }
        let end = self.unit.stmts[definition.body].span.end;
        let function = Function {
            locals: state.locals,
            addressed_labels: state.labels.addressed,
            releases,
            cleanups_at: state.regions.cleanups_at_labels(),
            needs_frame_record: state.needs_frame_record,
            parameter_count,
            body,
            end: Span::new(end - 1, end),
        };
        self.globals[global].definition = Definition::Function(Box::new(function));
        Some(global)
    }

    /// `merged` is the function's type with every earlier declaration taken into account.
    fn check_signature(&mut self, word: Word, merged: &FunctionType, parameter_count: usize) {
        if !merged.result.is(Type::VOID) {
            self.complete_size(merged.result, word.span, "the result of this function");
        }
        if merged.prototyped && merged.parameters.len() != parameter_count {
            let (name, wanted) = (self.quote(word.name), merged.parameters.len());
            let message = match parameter_count {
                0 => format!("{name} was declared with parameters, but has none here"),
                _ => format!("{name} has {parameter_count} parameters here, but {wanted} in its prototype"),
            };
            self.session.error(word.span, message);
        }
        let is_main = self.session.options.builtins && self.session.names.bytes(word.name) == b"main";
        if is_main && !merged.result.is(Type::INT) {
            self.session.warning(Warning::Main, word.span, "`main` should return `int`");
        }
    }

    /// The parameters and the outermost block share a scope.
    fn function_body(&mut self, declared: &Declared, definition: &ast::Function) -> Stmt {
        let (Some(Derivation::Function { parameters: written, names, .. }), StmtKind::Block(items)) =
            (definition.declarator.derivations.first(), &self.unit.stmts[definition.body].kind)
        else {
            unreachable!("a definition has a parameter list and a block")
        };
        // The parameters must be the first variables, ahead of those that hold sizes.
        let locals: Vec<_> = declared.parameters.iter().filter_map(|it| self.add_parameter(it)).collect();
        let first_size = self.pending_sizes.len();
        for ((parameter, written), local) in declared.parameters.iter().zip(written).zip(locals) {
            self.declare_parameter(parameter, written, local);
        }
        let mut steps = self.size_statements(first_size);
        if !names.is_empty() {
            let unit = self.unit;
            let declarations = definition.parameters.iter().filter_map(|&it| match &unit.stmts[it].kind {
                StmtKind::Declaration(declaration) => Some(&**declaration),
                _ => None,
            });
            steps.extend(self.old_style_parameters(names, &declarations.collect::<Vec<_>>()));
        }
        steps.push(self.statements(items));
        Stmt::Block(steps)
    }

    fn add_parameter(&mut self, parameter: &Parameter) -> Option<LocalId> {
        let name = parameter.name.map(|word| word.name);
        let ty = self.object_size(parameter.ty, name, parameter.span).map_or(Type::ERROR, |_| parameter.ty);
        self.add_local(name, ty, parameter.span)
    }

    fn declare_parameter(&mut self, parameter: &Parameter, written: &TypeName, local: LocalId) {
        self.scopes.declare_again(&parameter.declared_types);
        if parameter.has_variable_length {
            self.body().locals[local].ty = self.parameter_type(parameter, written);
        }
        self.note_declaration(local, parameter.is_register, true);
        self.body().usage[local].written = true;
        self.body().usage[local].is_written_as_array =
            matches!(written.declarator.derivations.first(), Some(Derivation::Array { .. }));
        match parameter.name {
            Some(word) => self.scopes.ordinary.declare(word, Binding::Local(local)),
            None => self.session.extension(parameter.span, "a parameter without a name in a definition"),
        }
    }
}
