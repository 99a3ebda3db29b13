//! Declarations: what each name means, and whether it agrees with earlier ones.

use super::declarator::Declared;
use super::scope::Binding;
use super::specifiers::Specified;
use super::{Checker, Mode};
use crate::limits;
use crate::session::WarnWhen;
use crate::syntax::ast::{self, Initialiser, SpecifierKind, Storage, Word};
use crate::tree::{Attributes, Content, Definition, ExprId, Global, GlobalId, Linkage, Piece, Stmt};
use crate::types::{Qualifiers, Type, TypeKind};
use mcc_ir::Inlining;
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
            self.session.warning(specified.span, "this declaration declares nothing");
        }
        let mut steps = self.size_statements(first_size);
        for (declarator, value) in &declaration.declarators {
            let word = declarator.name.expect("the grammar requires a name");
            let mut declared = self.declarator(&specified, declarator);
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
            steps.extend(self.declare(&specified, word, declared, value.as_ref()));
        }
        Stmt::Block(steps)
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
        match specified.storage {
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

    fn conflict(&mut self, word: Word, problem: &str, earlier: Span) {
        let error = Diagnostic::error(word.span, format!("{} {problem}", self.quote(word.name)));
        self.session.report(error.with_label(earlier, "the earlier declaration"));
    }

    fn declare_typedef(&mut self, word: Word, declared: &Declared) {
        let ty = declared
            .attributes
            .alignment
            .map_or(declared.ty, |alignment| declared.ty.with_alignment(alignment));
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

    pub(super) fn add_global(
        &mut self,
        name: Option<Name>,
        ty: Type,
        span: Span,
        linkage: Linkage,
    ) -> GlobalId {
        let (attributes, definition) = (Attributes::default(), Definition::Elsewhere);
        self.globals.push(Global {
            name,
            ty,
            span,
            linkage,
            attributes,
            inline_only: true,
            referenced: false,
            definition,
        })
    }

    /// Declares a function, or a variable that other declarations may name too.
    pub(super) fn declare_linked(
        &mut self,
        word: Word,
        specified: &Specified,
        declared: &Declared,
    ) -> GlobalId {
        let linkage = self.linkage(word, specified.storage, self.types.is_function(declared.ty));
        let id = match self.linked.get(&word.name) {
            Some(&id) => self.redeclare(id, word, declared.ty, linkage),
            None => self.add_global(Some(word.name), declared.ty, word.span, linkage),
        };
        self.linked.insert(word.name, id);
        let global = &mut self.globals[id];
        let hint = if specified.inline { Inlining::Hint } else { Inlining::Default };
        let (sum, new) = (&mut global.attributes, declared.attributes);
        sum.alignment = sum.alignment.max(new.alignment);
        sum.inlining = sum.inlining.max(new.inlining).max(hint);
        sum.no_return |= new.no_return;
        sum.returns_twice |= new.returns_twice;
        sum.unused |= new.unused;
        sum.used |= new.used;
        sum.weak |= new.weak;
        if self.scopes.at_file_level() {
            global.inline_only &= specified.inline && specified.storage != Some(Storage::Extern);
        }
        match self.scopes.ordinary.get_here(word.name).map(|entry| entry.meaning) {
            Some(Binding::Global(earlier)) if self.globals[earlier].linkage != Linkage::None => {
                self.scopes.ordinary.declare(word, Binding::Global(id));
            }
            _ => self.declare_unique(word, Binding::Global(id)),
        }
        id
    }

    /// C11 6.2.2.
    fn linkage(&mut self, word: Word, storage: Option<Storage>, is_function: bool) -> Linkage {
        match storage {
            Some(Storage::Static) if self.scopes.at_file_level() => return Linkage::Internal,
            None if !is_function => return Linkage::External,
            None | Some(Storage::Extern) => {}
            Some(_) => self
                .session
                .error(word.span, format!("{} cannot have this storage class here", self.quote(word.name))),
        }
        match self.scopes.ordinary.get(word.name).map(|entry| entry.meaning) {
            Some(Binding::Global(visible)) if self.globals[visible].linkage == Linkage::Internal => {
                Linkage::Internal
            }
            _ => Linkage::External,
        }
    }

    /// Merges a declaration into the global `id`. One that conflicts gets a global of its own.
    fn redeclare(&mut self, id: GlobalId, word: Word, ty: Type, linkage: Linkage) -> GlobalId {
        let Global { ty: earlier_type, span: earlier, linkage: earlier_linkage, .. } = self.globals[id];
        // A use of `__builtin_memcpy` or its kin declared it, and the program knows better.
        if earlier == Span::NONE {
            let global = &mut self.globals[id];
            (global.ty, global.span, global.linkage) = (ty, word.span, linkage);
            return id;
        }
        let Some(merged) = self.types.composite(earlier_type, ty) else {
            let problem =
                format!("is declared as {}, but was {} before", self.show(ty), self.show(earlier_type));
            self.conflict(word, &problem, earlier);
            return self.add_global(Some(word.name), ty, word.span, linkage);
        };
        if linkage != earlier_linkage {
            self.conflict(word, "is `static` in one declaration and not in another", earlier);
        }
        self.globals[id].ty = merged;
        id
    }

    /// Marks `global` as being defined at `span`, unless it has been defined already.
    pub(super) fn begin_definition(&mut self, global: GlobalId, span: Span) {
        let Global { name, span: earlier, definition, .. } = &mut self.globals[global];
        let earlier = std::mem::replace(earlier, span);
        if !matches!(
            std::mem::replace(definition, Definition::Underway),
            Definition::Elsewhere | Definition::Tentative
        ) && let Some(name) = *name
        {
            self.conflict(Word { name, span }, "is defined twice", earlier);
        }
    }

    fn define_object(&mut self, global: GlobalId, span: Span, value: Option<&Initialiser>) {
        let Some(value) = value else {
            if matches!(self.globals[global].definition, Definition::Elsewhere) {
                self.globals[global].definition = Definition::Tentative;
            }
            // Only a later declaration at file scope could still complete the type.
            if self.globals[global].linkage != Linkage::External {
                self.complete_tentative(global);
            }
            return;
        };
        self.begin_definition(global, span);
        self.initialise_global(global, |this, ty| this.initialiser(ty, value, span));
    }

    /// Gives `global` the contents that `initialise` works out from its type.
    pub(super) fn initialise_global(
        &mut self,
        global: GlobalId,
        initialise: impl FnOnce(&mut Self, Type) -> (Type, Vec<Piece>),
    ) {
        let mode = Mode { folds_variables: true, is_static: true, unevaluated: false };
        let (ty, pieces) = self.in_mode(mode, |this| initialise(this, this.globals[global].ty));
        self.globals[global].ty = ty;
        if let Some(value) = self.constant_value(ty, &pieces) {
            self.constant_globals.insert(global, value);
        }
        let span = self.globals[global].span;
        if let Some(size) = self.object_size(ty, self.globals[global].name, span) {
            self.globals[global].definition = Definition::Data(self.static_data(size, &pieces, span));
        }
    }

    /// The value for which a variable with this type and initialiser can stand.
    fn constant_value(&self, ty: Type, pieces: &[Piece]) -> Option<ExprId> {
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
        let constant =
            self.constant_value(ty, &pieces).filter(|&value| self.exprs[value].as_truth().is_some());
        let pieces = self.condense(ty, pieces, word.span);
        let function = self.function.as_mut()?;
        function.locals[local].ty = ty;
        function.locals[local].alignment =
            self.types.alignment(ty).max(declared.attributes.alignment.unwrap_or(1));
        function.usage[local].constant = constant;
        function.usage[local].written |= value.is_some();
        value.map(|_| Stmt::Initialise(local, pieces.into(), word.span))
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

    fn complete_tentative(&mut self, id: GlobalId) {
        let Global { name, ty, span, linkage, .. } = self.globals[id];
        match self.types.kind(ty) {
            TypeKind::Array(element, None) if linkage == Linkage::External => {
                self.session.warning(span, "this array has no length, so it gets one element");
                self.globals[id].ty = self.types.array_of(element, Some(1));
            }
            TypeKind::Array(_, None) | TypeKind::Record(_)
                if linkage == Linkage::Internal && self.types.size(ty).is_none() =>
            {
                self.session.extension(span, "a `static` variable whose type is completed later");
            }
            _ if self.object_size(ty, name, span).is_none() => self.globals[id].ty = Type::ERROR,
            _ => {}
        }
    }

    /// The checks that must wait for the end of the file.
    pub(super) fn finish_globals(&mut self) {
        for id in self.globals.keys() {
            if matches!(self.globals[id].definition, Definition::Tentative) {
                if self.globals[id].linkage == Linkage::External {
                    self.complete_tentative(id);
                } else {
                    self.object_size(self.globals[id].ty, self.globals[id].name, self.globals[id].span);
                }
            }
            let Global { name: Some(name), span, linkage, attributes, referenced, ref definition, .. } =
                self.globals[id]
            else {
                continue;
            };
            let excused = attributes.unused || attributes.used || attributes.inlining != Inlining::Default;
            let (when, problem) = match (linkage, definition) {
                (Linkage::External, _) => continue,
                (_, Definition::Elsewhere) if referenced => {
                    (WarnWhen::Always, "is `static` and used, but never defined")
                }
                _ if !referenced && !excused && !self.is_in_header(span) => (WarnWhen::All, "is never used"),
                _ => continue,
            };
            self.session.warn(when, Diagnostic::warning(span, format!("{} {problem}", self.quote(name))));
        }
    }

    fn is_in_header(&self, span: Span) -> bool {
        !self.session.map.include_chain(span).is_empty()
    }
}
