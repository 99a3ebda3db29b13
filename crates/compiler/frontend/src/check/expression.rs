//! Expressions: the dispatch over their kinds, names, and those that ask about types.

use super::Checker;
use super::scope::Binding;
use crate::operator::{Arithmetic, Binary};
use crate::syntax::ast::{self, Association, ExprKind as Syntax, Measure, Operand, TypeName, Word};
use crate::syntax::keywords;
use crate::tree::{ExprId, ExprKind, Linkage, Piece};
use crate::types::{Integer, Qualifiers, Type, TypeKind};
use crate::{Warning, suggest};
use mcc_source::{Diagnostic, Span};

impl Checker<'_, '_> {
    /// Checks an expression whose value is wanted.
    pub(super) fn value(&mut self, id: ast::ExprId) -> ExprId {
        let expr = self.expression(id);
        self.read(expr)
    }

    /// Checks an expression, and leaves it a place if it is one.
    pub(super) fn expression(&mut self, id: ast::ExprId) -> ExprId {
        let ast::Expr { kind, span, .. } = &self.unit.exprs[id];
        if let Some((_, expr)) = self.checked_early.take_if(|early| early.0 == id) {
            return expr;
        }
        let first = self.pending_sizes.len();
        let expr = self.deeper(*span, |this| this.expression_of_kind(kind, *span));
        let expr = expr.unwrap_or_else(|| self.invalid(*span));
        if self.pending_sizes.len() > first {
            let is_variable_size =
                matches!(kind, Syntax::Measure(..)) && self.exprs[expr].as_integer().is_none();
            if is_variable_size || self.types.is_variably_modified(self.ty(expr)) {
                return self.after_sizes(first, expr);
            }
            self.pending_sizes.truncate(first);
        }
        expr
    }

    fn expression_of_kind(&mut self, kind: &Syntax, span: Span) -> ExprId {
        match *kind {
            Syntax::Name(name) => self.name(Word { name, span }, false),
            Syntax::Number(spelling) => self.number(spelling, span),
            Syntax::Character(spelling) => self.character(spelling, span),
            Syntax::Strings(ref parts) => self.strings(parts, span),
            Syntax::Unary(operator, operand) => self.unary(operator, operand, span),
            Syntax::Step { operator, postfix, operand } => self.step(operator, postfix, operand, span),
            Syntax::Binary(Binary::Arithmetic(operator), left, right) => {
                self.check_precedence(Binary::Arithmetic(operator), [left, right]);
                let (left, right) = (self.value(left), self.value(right));
                self.arithmetic(operator, left, right, span)
            }
            Syntax::Binary(Binary::Compare(operator), left, right) => {
                self.check_precedence(Binary::Compare(operator), [left, right]);
                let (left, right) = (self.value(left), self.value(right));
                self.check_comparison(operator, left, right, span);
                self.comparison(operator, left, right, span)
            }
            Syntax::Binary(Binary::Logical(operator), left, right) => {
                self.logical(operator, left, right, span)
            }
            Syntax::Assign(operator, left, right) => self.assignment(operator, left, right, span),
            Syntax::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then, otherwise, span)
            }
            Syntax::Comma(left, right) => {
                let (left, right) = (self.value(left), self.value(right));
                self.node(ExprKind::Comma(left, right), self.ty(right), span)
            }
            Syntax::Index(base, index) => self.subscript(base, index, span),
            Syntax::Call(callee, ref arguments) => self.call(callee, arguments, span),
            Syntax::Member { base, arrow, member } => self.member(base, arrow, member, span),
            Syntax::Cast(ref name, operand) => self.cast(name, operand, span),
            Syntax::CompoundLiteral(ref name, ref list) => self.compound_literal(name, list, span),
            Syntax::Measure(measure, ref operand) => self.measure(measure, operand, span),
            Syntax::Generic(control, ref choices) => self.generic(control, choices, span),
            Syntax::Statements(block) => self.statement_expression(block, span),
            Syntax::VaArg(list, ref name) => self.variadic_argument(list, name, span),
            Syntax::OffsetOf(ref name, ref path) => self.offset_of(name, path, span),
            Syntax::TypesCompatible(ref left, ref right) => self.types_compatible(left, right, span),
            Syntax::LabelAddress(word) => self.label_address(word, span),
        }
    }

    pub(super) fn name(&mut self, word: Word, is_called: bool) -> ExprId {
        let span = word.span;
        match self.scopes.ordinary.get(word.name).map(|entry| entry.meaning) {
            Some(Binding::Local(local)) => {
                let function = self.body();
                function.usage[local].mentioned = true;
                let ty = function.locals[local].ty;
                self.node(ExprKind::Local(local), ty, span)
            }
            Some(Binding::VariableArray(local, ty)) => {
                self.body().usage[local].mentioned = true;
                let address = self.get_local(local, span);
                self.node(ExprKind::Dereference(address), ty, span)
            }
            Some(Binding::Global(global)) => {
                self.globals[global].referenced = true;
                self.node(ExprKind::Global(global), self.globals[global].ty, span)
            }
            Some(Binding::Register(name, ty)) => self.node(ExprKind::Register(name), ty, span),
            Some(Binding::Constant(value, ty)) => self.integer(value, ty, span),
            // Only its type can matter: a length in a prototype is not evaluated.
            Some(Binding::Parameter(ty)) => {
                let pointer = self.types.pointer_to(ty);
                let address = self.node(ExprKind::Error, pointer, span);
                self.node(ExprKind::Dereference(address), ty, span)
            }
            Some(Binding::Typedef(_)) => {
                self.reject(span, format!("{} is a type, not a value", self.quote(word.name)))
            }
            Some(Binding::Enclosing) => {
                let help = format!("pass {} to it as an argument", self.quote(word.name));
                self.session.refuse(span, "nested functions that use a variable of the enclosing one", &help);
                self.invalid(span)
            }
            Some(Binding::Unknown) => self.invalid(span),
            None => self.undeclared(word, is_called),
        }
    }

    fn undeclared(&mut self, word: Word, is_called: bool) -> ExprId {
        let text = self.session.text(word.name).into_owned();
        if let ("__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__", Some(function)) =
            (text.as_str(), &self.function)
        {
            let bytes = [self.session.names.bytes(function.name), &[0]].concat();
            return self.string_object(bytes, Integer::Char, Qualifiers::CONST, word.span);
        }
        if is_called && let Some(function) = self.implicit_function(word) {
            return function;
        }
        if self.session.is_saturated() {
            return self.invalid(word.span);
        }
        let values = self
            .scopes
            .ordinary
            .visible()
            .filter(|(_, meaning)| !matches!(meaning, Binding::Typedef(_) | Binding::Unknown));
        let names = values.map(|(name, _)| name).chain(self.session.macro_names.iter().copied());
        let near = suggest::did_you_mean(
            &text,
            names.map(|name| self.session.text(name)).chain(keywords().map(Into::into)),
        );
        let mut error = Diagnostic::error(word.span, format!("`{text}` is not declared"));
        error.help = suggest::missing_include(&text).or(near);
        if is_called {
            error.message = format!("the function `{text}` is not declared");
            error.help.get_or_insert_with(|| "declare or define it above this call".into());
            error = error.with_note("`-std=gnu89` or `-fpermissive` allows implicit function declarations");
        }
        self.scopes.ordinary.declare(word, Binding::Unknown);
        self.reject_with(error)
    }

    /// Reports `Node *next = …;` where `Node` is undeclared, which the parser takes for a product.
    pub(super) fn declares_unknown_pointer(&mut self, mut expr: ast::ExprId) -> bool {
        let exprs = &self.unit.exprs;
        if let Syntax::Assign(None, target, _) = exprs[expr].kind {
            expr = target;
        }
        let Syntax::Binary(Binary::Arithmetic(Arithmetic::Multiply), left, right) = exprs[expr].kind else {
            return false;
        };
        let (&Syntax::Name(ty), &Syntax::Name(variable)) = (&exprs[left].kind, &exprs[right].kind) else {
            return false;
        };
        match self.scopes.ordinary.get(ty).map(|entry| entry.meaning) {
            None if !self.session.is_saturated() => {
                self.unknown_type(Word { name: ty, span: exprs[left].span })
            }
            None | Some(Binding::Unknown) => {}
            Some(_) => return false,
        }
        self.scopes.ordinary.declare(Word { name: variable, span: exprs[right].span }, Binding::Unknown);
        true
    }

    fn unknown_type(&mut self, word: Word) {
        let text = self.session.text(word.name);
        let types =
            self.scopes.ordinary.visible().filter(|(_, meaning)| matches!(meaning, Binding::Typedef(_)));
        let known = types.map(|(name, _)| self.session.text(name)).chain(keywords().map(Into::into));
        let tagged = self.scopes.tags.get(word.name).map(|tag| format!("write {}", self.show(tag.meaning)));
        let help = tagged
            .or_else(|| suggest::missing_include(&text))
            .or_else(|| suggest::did_you_mean(&text, known));
        self.session.report(Diagnostic {
            help,
            ..Diagnostic::error(word.span, format!("unknown type name `{text}`"))
        });
        self.scopes.ordinary.declare(word, Binding::Unknown);
    }

    fn measure(&mut self, measure: Measure, operand: &Operand, span: Span) -> ExprId {
        let (ty, alignment) = match operand {
            Operand::Type(name) => (self.type_name(name), None),
            Operand::Expr(expr) => {
                let expr = self.unevaluated(|this| this.expression(*expr));
                if self.bit_field(expr).is_some() {
                    return self.reject(span, "a bit-field has no size or alignment of its own");
                }
                if measure == Measure::Size {
                    self.check_size_of(expr, span);
                }
                if self.types.is_variable_array(self.ty(expr)) {
                    self.evaluate_for_sizes(expr);
                }
                (self.ty(expr), self.declared_alignment(expr))
            }
        };
        let size = match self.types.kind(ty) {
            TypeKind::Error => None,
            TypeKind::VariableArray(..) if measure == Measure::Size => return self.size_of(ty, span),
            TypeKind::VariableArray(..) => Some(0),
            TypeKind::Void | TypeKind::Function(_) => {
                self.session.warning(
                    Warning::PointerArithmetic,
                    span,
                    format!("{} has no size, so 1 is used", self.show(ty)),
                );
                Some(1)
            }
            _ => self.complete_size(ty, span, "this operand"),
        };
        let Some(size) = size else { return self.invalid(span) };
        let result =
            if measure == Measure::Size { size } else { alignment.unwrap_or(self.types.alignment(ty)) };
        self.integer(result as i64, Type::SIZE, span)
    }

    fn declared_alignment(&self, place: ExprId) -> Option<u64> {
        match self.exprs[place].kind {
            ExprKind::Global(global) => self.globals[global].attributes.alignment,
            ExprKind::Local(local) => Some(self.function.as_ref()?.locals[local].alignment),
            ExprKind::Member(base, index) => Some(self.types.field(self.ty(base), index).alignment),
            _ => None,
        }
    }

    fn generic(&mut self, control: ast::ExprId, choices: &[Association], span: Span) -> ExprId {
        let control = self.unevaluated(|this| this.value(control));
        let mut types: Vec<Option<Type>> = Vec::with_capacity(choices.len());
        for choice in choices {
            let ty = choice.ty.as_ref().map(|name| self.type_name(name));
            let clashes = types.iter().any(|&earlier| match (earlier, ty) {
                (Some(earlier), Some(ty)) => {
                    !earlier.is_error() && !ty.is_error() && self.types.compatible(earlier, ty)
                }
                _ => earlier == ty,
            });
            if clashes {
                return self.reject(
                    self.unit.exprs[choice.value].span,
                    "this `_Generic` already has a choice for this type",
                );
            }
            types.push(ty);
        }
        let wanted = self.ty(control);
        let matching = types.iter().position(|ty| ty.is_some_and(|ty| self.types.compatible(ty, wanted)));
        let Some(chosen) = matching.or_else(|| types.iter().position(Option::is_none)) else {
            return self.reject(span, format!("this `_Generic` has no choice for {}", self.show(wanted)));
        };
        for (_, choice) in choices.iter().enumerate().filter(|(index, _)| *index != chosen) {
            self.unevaluated(|this| this.expression(choice.value));
        }
        self.expression(choices[chosen].value)
    }

    fn types_compatible(&mut self, left: &TypeName, right: &TypeName, span: Span) -> ExprId {
        let [left, right] = [left, right].map(|name| {
            let ty = self.type_name(name);
            self.types.stripped(ty)
        });
        let compatible = self.types.compatible(left, right);
        self.integer(compatible.into(), Type::INT, span)
    }

    fn compound_literal(&mut self, name: &TypeName, list: &ast::List, span: Span) -> ExprId {
        let ty = self.type_name(name);
        if self.has_variable_size(ty) {
            return self.reject(span, "a compound literal cannot be a variable-length array");
        }
        self.unnamed_object(ty, span, |this, ty| this.braced_initialiser(ty, list, span))
    }

    /// An object with no name, whose contents `initialise` works out from its type.
    pub(super) fn unnamed_object(
        &mut self,
        ty: Type,
        span: Span,
        initialise: impl FnOnce(&mut Self, Type) -> (Type, Vec<Piece>),
    ) -> ExprId {
        if self.mode.is_static || (self.function.is_none() && !self.mode.unevaluated) {
            let global = self.add_global(None, ty, span, Linkage::None);
            self.initialise_global(global, initialise);
            return self.node(ExprKind::Global(global), self.globals[global].ty, span);
        }
        let (ty, pieces) = initialise(self, ty);
        if self.object_size(ty, None, span).is_none() {
            return self.invalid(span);
        }
        match self.add_local(None, ty, span) {
            Some(local) => self.node(ExprKind::Literal(local, pieces.into()), ty, span),
            // Outside a function it is an operand of `sizeof` or its kin.
            None => self.node(ExprKind::Error, ty, span),
        }
    }
}
