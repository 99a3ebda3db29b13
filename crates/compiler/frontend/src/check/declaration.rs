//! Declarations: what each name means, and whether it agrees with earlier ones.

use super::declarator::Declared;
use super::scope::Binding;
use super::specifiers::Specified;
use super::{Checker, Mode};
use crate::Warning;
use crate::limits;
use crate::syntax::ast::{self, Initialiser, SpecifierKind, Storage, Word};
use crate::tree::{Content, ExprId, ExprKind, Linkage, Piece, Stmt};
use crate::types::{Qualifiers, Type};
use mcc_source::{Diagnostic, Name, Span};

impl Checker<'_, '_> {
    /// Declares the names, and returns what initialises the local variables among them.
    pub(super) fn declaration(&mut self, declaration: &ast::Declaration) -> Stmt {
        let first_size = self.pending_sizes.len();
        let specified = self.specifiers(&declaration.specifiers, declaration.declarators.is_empty());
        let declares_tag = |specifier: &ast::Specifier| match &specifier.kind {
            SpecifierKind::Record(record) => record.head.tag.is_some(),
            kind => matches!(kind, SpecifierKind::Enum(_)),
        };
        if declaration.declarators.is_empty() && !declaration.specifiers.iter().any(declares_tag) {
            self.session.warning(
                Warning::EmptyDeclaration,
                specified.span,
                "this declaration declares nothing",
            );
        }
        let mut steps = self.size_statements(first_size);
        for (declarator, value) in &declaration.declarators {
            let word = declarator.name.expect("the grammar requires a name");
            let mut declared = self.declarator(&specified, declarator);
            if specified.is_inferred {
                declared.ty = self.inferred_type(&specified, &declared, value.as_ref());
            }
            steps.extend(self.size_statements(first_size));
            if self.types.is_variably_modified(declared.ty) {
                match self.variable_length_problem(specified.storage, declared.ty, value.is_some()) {
                    Some(problem) => {
                        self.session.error(word.span, problem);
                        declared.ty = Type::ERROR;
                    }
                    None => self.body().regions.open(None, word.span),
                }
            }
            let cleanup = declared.attributes.cleanup;
            steps.extend(self.declare(&specified, word, declared, value.as_ref()));
            steps.extend(cleanup.and_then(|function| self.cleanup(word, function)));
        }
        Stmt::Block(steps)
    }

    /// The type of a variable that takes it from its initialiser.
    fn inferred_type(
        &mut self,
        specified: &Specified,
        declared: &Declared,
        value: Option<&Initialiser>,
    ) -> Type {
        let (Some(&Initialiser::Expr(expr)), true) = (value, declared.ty.is(Type::VOID)) else {
            self.session
                .error(declared.span, "a type can be inferred only for a plain name with an initialiser");
            return Type::ERROR;
        };
        let is_static = self.scopes.at_file_level() || specified.storage == Some(Storage::Static);
        let value = self.in_mode(if is_static { Mode::STATIC } else { self.mode }, |this| this.value(expr));
        self.checked_early = Some((expr, value));
        self.types.qualify(self.ty(value), declared.ty.qualifiers)
    }

    /// Why a name cannot be declared with the variably modified type `ty`.
    fn variable_length_problem(
        &self,
        storage: Option<Storage>,
        ty: Type,
        is_initialised: bool,
    ) -> Option<&'static str> {
        let is_linked = storage == Some(Storage::Extern)
            || (self.types.is_function(ty) && storage != Some(Storage::Typedef));
        if is_linked || self.function.is_none() {
            Some("the type of a function or of an `extern` variable cannot have a variable length")
        } else if storage == Some(Storage::Static) && self.has_variable_size(ty) {
            Some("a `static` array must have a constant length")
        } else {
            (is_initialised && self.has_variable_size(ty))
                .then_some("a variable-length array cannot have an initialiser")
        }
    }

    fn declare(
        &mut self,
        specified: &Specified,
        word: Word,
        declared: Declared,
        value: Option<&Initialiser>,
    ) -> Option<Stmt> {
        let (is_function, at_file_level) = (self.types.is_function(declared.ty), self.scopes.at_file_level());
        let is_typedef = specified.storage == Some(Storage::Typedef);
        if specified.inline && (!is_function || is_typedef) {
            self.session.error(word.span, "only a function can be `inline`");
        }
        if value.is_some() && (is_function || is_typedef) {
            self.session.error(
                word.span,
                format!("{} is not a variable, so it cannot be initialised", self.quote(word.name)),
            );
        }
        let is_automatic =
            !at_file_level && !matches!(specified.storage, Some(Storage::Static | Storage::Extern));
        let attributes = &declared.attributes;
        if attributes.thread_local
            && (is_function || is_typedef || is_automatic || attributes.section.is_some())
        {
            self.session
                .error(word.span, "only a static variable without a section of its own can be thread-local");
        }
        if attributes.constexpr && (is_function || is_typedef) {
            self.session.error(word.span, "only a variable can be `constexpr`");
        } else if attributes.constexpr && value.is_none() {
            self.session.error(word.span, "a `constexpr` variable needs an initialiser");
        }
        match specified.storage {
            Some(Storage::Register) if self.declares_register(word, &declared, value.is_some()) => {}
            _ if is_typedef => self.declare_typedef(word, &declared),
            _ if is_function => {
                self.declare_linked(word, specified, &declared);
            }
            Some(Storage::Extern) if !at_file_level && value.is_some() => {
                self.declare_linked(word, specified, &declared);
                self.session.error(word.span, "an `extern` variable inside a function cannot be initialised");
            }
            storage if at_file_level || storage == Some(Storage::Extern) => {
                let global = self.declare_linked(word, specified, &declared);
                if value.is_some() || storage != Some(Storage::Extern) {
                    self.define_object(global, word.span, value);
                }
            }
            Some(Storage::Static) => {
                let global = self.add_global(Some(word.name), declared.ty, word.span, Linkage::None);
                self.globals[global].attributes = declared.attributes;
                self.declare_unique(word, Binding::Global(global));
                self.define_object(global, word.span, value);
            }
            _ if self.types.is_variable_array(declared.ty) => {
                return self.declare_variable_array(word, &declared);
            }
            storage => {
                return self.declare_variable(word, &declared, storage == Some(Storage::Register), value);
            }
        }
        None
    }

    /// Declares a name that may be declared only once in its scope.
    pub(super) fn declare_unique(&mut self, word: Word, binding: Binding) {
        if let Some(earlier) =
            self.scopes.ordinary.get_here(word.name).filter(|entry| entry.meaning != Binding::Unknown)
        {
            self.conflict(word, "is already declared in this scope", earlier.span);
        }
        self.scopes.ordinary.declare(word, binding);
    }

    pub(super) fn conflict(&mut self, word: Word, problem: &str, earlier: Span) {
        let error = Diagnostic::error(word.span, format!("{} {problem}", self.quote(word.name)));
        self.session.report(error.with_label(earlier, "the earlier declaration"));
    }

    fn declare_typedef(&mut self, word: Word, declared: &Declared) {
        if declared.attributes.interrupt.is_some() {
            self.session.refuse(word.span, "`interrupt` on a type", "give it to each handler itself");
        }
        let ty = declared
            .attributes
            .alignment
            .map_or(declared.ty, |alignment| declared.ty.with_alignment(alignment));
        if let Some(id) = self.types.as_record(ty) {
            self.types.records[id].is_transparent |= declared.attributes.transparent_union;
        }
        if let Some(record) = self
            .types
            .as_record(ty)
            .map(|id| &mut self.types.records[id])
            .filter(|record| record.tag.is_none())
        {
            record.alias.get_or_insert(word.name);
        }
        match self.scopes.ordinary.get_here(word.name).map(|entry| (entry.meaning, entry.span)) {
            Some((Binding::Typedef(earlier), _)) if earlier.is(ty) && earlier.qualifiers == ty.qualifiers => {
            }
            Some((Binding::Typedef(earlier), span)) if !earlier.is_error() && !ty.is_error() => {
                self.conflict(word, &format!("already names the type {}", self.show(earlier)), span);
            }
            _ => {
                self.note(|spelling| _ = spelling.typedefs.insert(word.span, (word.name, ty)));
                self.declare_unique(word, Binding::Typedef(ty));
            }
        }
    }

    /// The value for which a variable with this type and initialiser can stand.
    pub(super) fn constant_value(&self, ty: Type, pieces: &[Piece]) -> Option<ExprId> {
        let [Piece { content: Content::Value(value, None), .. }] = *pieces else { return None };
        let fixed = ty.has(Qualifiers::CONST) && !ty.has(Qualifiers::VOLATILE) && self.types.is_scalar(ty);
        fixed.then_some(value)
    }

    /// The size of an object that is being defined. Reports a type that has none, or is too large.
    pub(super) fn object_size(&mut self, ty: Type, name: Option<Name>, span: Span) -> Option<u64> {
        if let Some(size) = self.types.size(ty).filter(|&size| size <= limits::OBJECT_BYTES) {
            return Some(size);
        }
        let what = name.map_or("this object".into(), |name| self.quote(name));
        self.limited_size(ty, span, &what)
    }

    /// Like [`Self::object_size`], for anything that takes room; `what` names it in the message.
    pub(super) fn limited_size(&mut self, ty: Type, span: Span, what: &str) -> Option<u64> {
        let size = self.complete_size(ty, span, what)?;
        if size > limits::OBJECT_BYTES {
            self.session.over_limit(span, &format!("{what} has too many bytes"), limits::OBJECT_BYTES);
            return None;
        }
        Some(size)
    }

    fn declare_variable(
        &mut self,
        word: Word,
        declared: &Declared,
        is_register: bool,
        value: Option<&Initialiser>,
    ) -> Option<Stmt> {
        let local = self.add_local(Some(word.name), declared.ty, word.span)?;
        self.declare_unique(word, Binding::Local(local));
        self.note_declaration(local, is_register, declared.attributes.unused);
        let (mut ty, pieces) = match value {
            Some(value) => self.initialiser(declared.ty, value, word.span),
            None => (declared.ty, Vec::new()),
        };
        if self.object_size(ty, Some(word.name), word.span).is_none() {
            ty = Type::ERROR;
        }
        let constant = self.constant_value(ty, &pieces).filter(|&value| self.is_number(value));
        let varies = |piece: &Piece| matches!(piece.content, Content::Value(value, _) if self.types.is_scalar(self.ty(value)) && !self.is_number(value));
        if declared.attributes.constexpr && pieces.iter().any(varies) {
            self.session.error(word.span, "the value of a `constexpr` variable must be a constant");
        }
        let pieces = self.condense(ty, pieces, word.span);
        let function = self.function.as_mut()?;
        function.locals[local].ty = ty;
        function.locals[local].alignment =
            self.types.alignment(ty).max(declared.attributes.alignment.unwrap_or(1));
        function.usage[local].constant = constant;
        function.usage[local].is_constexpr = declared.attributes.constexpr;
        function.usage[local].register = declared.attributes.assembly_name.filter(|_| is_register);
        function.usage[local].written |= value.is_some();
        match value {
            Some(_) => Some(Stmt::Initialise(local, pieces.into(), word.span)),
            None => self.session.options.instruments.then_some(Stmt::Unset(local)),
        }
    }

    /// What calls `function` with the address of the variable `word`, which has just been declared, at the end of its scope.
    fn cleanup(&mut self, word: Word, function: Name) -> Option<Stmt> {
        let Binding::Local(local) = self.scopes.ordinary.get(word.name)?.meaning else {
            self.session.error(word.span, "only a local variable of a fixed size can have a `cleanup`");
            return None;
        };
        let (callee, place) = (self.name(Word { name: function, ..word }, false), self.name(word, false));
        self.note_write(place);
        self.body().usage[local].is_addressed = true;
        let pointer = self.types.pointer_to(self.ty(place));
        let address = self.node(ExprKind::Address(place), pointer, word.span);
        let call = self.call_with_values(callee, [address].into(), word.span);
        self.body().regions.open_for_cleanup(word.span);
        Some(Stmt::Cleanup(call))
    }

    pub(super) fn static_assertion(&mut self, assertion: &ast::StaticAssert) {
        if self.integer_constant(assertion.condition, "the condition of `_Static_assert`") == Some(0) {
            let message = assertion.message.map(|message| self.value(message));
            let text = message.and_then(|message| self.string_contents(message)).map(String::from_utf8_lossy);
            let message =
                format!("static assertion failed{}", text.map_or(String::new(), |text| format!(": {text}")));
            self.session.error(self.unit.exprs[assertion.condition].span, message);
        }
    }
}
