//! Calls: the callee, and each argument against its parameter.

use super::Checker;
use super::assignment::Purpose;
use crate::Warning;
use crate::syntax::ast::{self, Word};
use crate::tree::{Definition, ExprId, ExprKind, Global};
use crate::types::{FunctionType, Type};
use mcc_source::{Diagnostic, Span};

impl Checker<'_, '_> {
    pub(super) fn call(&mut self, callee: ast::ExprId, arguments: &[ast::ExprId], span: Span) -> ExprId {
        let callee = match self.unit.exprs[callee] {
            ast::Expr { kind: ast::ExprKind::Name(name), span: name_span, .. } => {
                let word = Word { name, span: name_span };
                if let Some(result) = self.builtin_call(word, arguments, span) {
                    return result;
                }
                self.name(word, true)
            }
            _ => self.expression(callee),
        };
        self.call_checked(callee, arguments, span)
    }

    /// A call of `callee`, which has been checked but not yet read.
    pub(super) fn call_checked(&mut self, callee: ExprId, arguments: &[ast::ExprId], span: Span) -> ExprId {
        let values = arguments.iter().map(|&argument| self.value(argument)).collect();
        self.call_with_values(callee, values, span)
    }

    /// The same, where the arguments have been checked too.
    pub(super) fn call_with_values(
        &mut self,
        callee: ExprId,
        mut values: Box<[ExprId]>,
        span: Span,
    ) -> ExprId {
        let pointer = self.read(callee);
        let ty = self.ty(pointer);
        let Some(function) =
            self.types.pointee(ty).and_then(|pointee| self.types.as_function(pointee)).cloned()
        else {
            if ty.is_error() {
                return self.invalid(span);
            }
            return self.reject(
                self.span(callee),
                format!("this is {}, not a function", self.show(self.ty(callee))),
            );
        };
        let complete = function.result.is(Type::VOID)
            || self.limited_size(function.result, span, "the result of this call").is_some();
        if !complete || !self.check_argument_count(callee, &function, &values, span) {
            return self.invalid(span);
        }
        for (index, value) in values.iter_mut().enumerate() {
            *value = match function.parameters.get(index) {
                Some(&parameter) if let Some(union) = self.transparent_argument(*value, parameter) => union,
                Some(&parameter) => self.convert_as_if_assigned(*value, parameter, Purpose::Argument(index)),
                None => self.promote_argument(*value),
            };
        }
        let may_have_format = function.variadic && self.session.options.builtins;
        if let Some(name) =
            self.named_global(callee).and_then(|global| global.name).filter(|_| may_have_format)
        {
            self.check_format(name, &values, function.parameters.len());
        }
        let name = self
            .named_global(callee)
            .and_then(|global| global.name)
            .filter(|_| self.session.options.builtins);
        if name.is_some_and(|name| self.session.names.bytes(name) == b"strcpy") {
            self.check_string_copy(&values, span);
        }
        self.node(ExprKind::Call(pointer, values), function.result, span)
    }

    fn named_global(&self, callee: ExprId) -> Option<&Global> {
        if let ExprKind::Global(global) = self.exprs[callee].kind {
            Some(&self.globals[global])
        } else {
            None
        }
    }

    fn check_argument_count(
        &mut self,
        callee: ExprId,
        function: &FunctionType,
        values: &[ExprId],
        span: Span,
    ) -> bool {
        let (wanted, given) = (function.parameters.len(), values.len());
        let global = self.named_global(callee);
        let declaration = global.map_or(Span::NONE, |global| global.span);
        let takes_none = |global: &Global| matches!(&global.definition, Definition::Function(it) if it.parameter_count == 0);
        let is_defined_with_none = global.is_some_and(takes_none);
        if given == wanted
            || (given > wanted && (function.variadic || !(function.prototyped || is_defined_with_none)))
        {
            return true;
        }
        let name =
            global.and_then(|global| global.name).map_or("this function".into(), |name| self.quote(name));
        let (problem, place) = values.get(wanted).map_or(("few", span), |&extra| ("many", self.span(extra)));
        let least = if function.variadic { "at least " } else { "" };
        let message = format!("too {problem} arguments to {name}: expected {least}{wanted}, found {given}");
        if function.prototyped {
            self.session
                .report(Diagnostic::error(place, message).with_label(declaration, "it is declared here"));
        } else {
            self.session.warning(Warning::DeprecatedNonPrototype, place, message);
        }
        !function.prototyped
    }

    /// The default argument promotions.
    fn promote_argument(&mut self, value: ExprId) -> ExprId {
        if self.ty(value).is(Type::VOID) {
            return self.reject(self.span(value), "an argument cannot be `void`");
        }
        self.convert(value, self.types.promote_argument(self.promoted_type(value)))
    }
}
