//! The meaning of C before 1989: definitions without a prototype, and calls of undeclared functions.
//!
//! A caller that sees no prototype promotes its arguments. So `f(x) float x; {` receives a `double`, and
//! converts it on entry.

use super::Checker;
use super::scope::Binding;
use crate::Warning;
use crate::syntax::ast::{Declaration, Storage, Word};
use crate::tree::{ExprId, ExprKind, Linkage, LocalId, Stmt};
use crate::types::{FunctionType, Type};

impl Checker<'_, '_> {
    /// Declares the parameters `names` of the current function. Gives the statements that must run on entry.
    pub(super) fn old_style_parameters(
        &mut self,
        names: &[Word],
        declarations: &[&Declaration],
    ) -> Vec<Stmt> {
        let known = self.body().signature.clone();
        // The parameters must be the first variables. Their types are set below.
        let mut waiting: Vec<_> =
            names.iter().map(|word| self.add_local(None, Type::INT, word.span)).collect();
        let mut steps = Vec::new();
        let declarators = || declarations.iter().flat_map(|declaration| &declaration.declarators);
        for (index, &word) in names.iter().enumerate() {
            if declarators().any(|(declarator, _)| declarator.name.is_some_and(|it| it.name == word.name)) {
                continue;
            }
            let message = format!("the parameter {} has no type", self.quote(word.name));
            if !self.session.tolerate(
                Warning::ImplicitInt,
                word.span,
                &format!("{message}, so it is an `int`"),
            ) {
                self.session.error_with_help(word.span, message, "give it one, as in `int f(int a, int b)`");
            }
            let incoming = waiting[index].take().expect("each has a variable");
            steps.extend(self.receive(word, Type::INT, incoming, known.parameters.get(index)));
        }
        for declaration in declarations {
            let specified = self.specifiers(&declaration.specifiers, false);
            if specified.storage != Some(Storage::Register) {
                self.forbid_storage(&specified, "a parameter");
            }
            for (declarator, value) in &declaration.declarators {
                let word = declarator.name.expect("the grammar requires a name");
                let first_size = self.pending_sizes.len();
                let declared = self.derive_all(&specified, declarator, true);
                let ty = self.adjusted(declared.ty);
                steps.extend(self.size_statements(first_size));
                if value.is_some() {
                    self.session.error(word.span, "a parameter cannot have an initialiser");
                }
                let index = names.iter().position(|it| it.name == word.name);
                match index.and_then(|index| Some((index, waiting[index].take()?))) {
                    Some((index, incoming)) => {
                        steps.extend(self.receive(word, ty, incoming, known.parameters.get(index)))
                    }
                    None if index.is_some() => self.declare_unique(word, Binding::Unknown),
                    None => self.session.error(
                        word.span,
                        format!("{} is not in the list of parameters", self.quote(word.name)),
                    ),
                }
            }
        }
        if let Some(index) = waiting.iter().position(Option::is_some) {
            self.declare_unique(names[index], Binding::Unknown);
        }
        steps
    }

    /// The type `ty` of a definition without a prototype, with the parameters of an earlier one if there is one.
    /// As in gcc, those may be types such as `char`, which no call without a prototype passes.
    pub(super) fn type_from_prototype(&mut self, word: Word, ty: Type, own: &FunctionType) -> Type {
        let earlier = self
            .linked
            .get(&word.name)
            .map(|&global| &self.globals[global])
            .filter(|it| it.span != mcc_source::Span::NONE);
        match earlier.and_then(|global| self.types.as_function(global.ty)).cloned() {
            Some(earlier) => {
                self.types.function_of(FunctionType { result: own.result, ..(*earlier).clone() })
            }
            None => ty,
        }
    }

    /// Declares a parameter of type `ty` whose argument arrives in `incoming`, as a prototype has `promised` if there is one.
    fn receive(&mut self, word: Word, ty: Type, incoming: LocalId, promised: Option<&Type>) -> Option<Stmt> {
        let ty = self.object_size(ty, Some(word.name), word.span).map_or(Type::ERROR, |_| ty);
        let promoted = self.types.promote_argument(ty.unqualified());
        let passed = match promised {
            None => promoted,
            Some(&promised) if self.types.compatible(promised, ty.unqualified()) => ty,
            Some(&promised) => {
                if !self.types.compatible(promised, promoted) {
                    let message = format!(
                        "{} is {} here, but {} in the prototype",
                        self.quote(word.name),
                        self.show(ty),
                        self.show(promised)
                    );
                    self.session.error(word.span, message);
                }
                promoted
            }
        };
        let local = if passed.is(ty) { incoming } else { self.add_local(None, ty, word.span)? };
        for (local, ty) in [(incoming, passed), (local, ty)] {
            let alignment = self.types.alignment(ty);
            let data = &mut self.body().locals[local];
            (data.ty, data.alignment) = (ty, alignment);
        }
        self.body().locals[local].name = Some(word.name);
        self.note_declaration(local, false, true);
        self.body().usage[local].written = true;
        self.declare_unique(word, Binding::Local(local));
        (local != incoming).then(|| {
            let argument = self.get_local(incoming, word.span);
            Stmt::Expr(self.set_local(local, argument, word.span))
        })
    }

    /// Declares the function `word`, which is being called, if the options allow that. It returns an `int`,
    /// unless it is the library's or an earlier block has declared it.
    pub(super) fn implicit_function(&mut self, word: Word) -> Option<ExprId> {
        let message = format!("the function {} is not declared", self.quote(word.name));
        if !self.session.tolerate(Warning::ImplicitFunctionDeclaration, word.span, &message) {
            return None;
        }
        let name = self.session.text(word.name).into_owned();
        let global = if let Some(&global) = self.linked.get(&word.name) {
            global
        } else if let Some(signature) = super::library::implied_signature(&name, self.session.options) {
            self.declare_library_function(word.name, &signature).0
        } else {
            let unknown = FunctionType {
                result: Type::INT,
                parameters: Vec::new(),
                variadic: false,
                prototyped: false,
            };
            let ty = self.types.function_of(unknown);
            let global = self.add_global(Some(word.name), ty, word.span, Linkage::External);
            self.linked.insert(word.name, global);
            self.globals[global].is_guessed = true;
            global
        };
        self.scopes.ordinary.declare(word, Binding::Global(global));
        self.globals[global].referenced = true;
        Some(self.node(ExprKind::Global(global), self.globals[global].ty, word.span))
    }
}
