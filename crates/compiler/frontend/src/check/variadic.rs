//! The operations on a `va_list`, which is a `void *` to the next argument.

use super::Checker;
use crate::Warning;
use crate::syntax::ast::{self, TypeName};
use crate::tree::{ExprId, Intrinsic};
use crate::types::Type;
use mcc_source::Span;

impl Checker<'_, '_> {
    pub(super) fn variadic_start(&mut self, list: ast::ExprId, span: Span) -> ExprId {
        if !self.function.as_ref().is_some_and(|function| function.signature.variadic) {
            return self
                .reject(span, "`va_start` can be used only in a function whose parameters end with `...`");
        }
        let (list, start) = (
            self.variadic_list(list),
            self.intrinsic(Intrinsic::VariadicStart, &[], Type::VOID_POINTER, span),
        );
        let assignment = self.assign(list, start, span);
        self.convert(assignment, Type::VOID)
    }

    pub(super) fn variadic_argument(&mut self, list: ast::ExprId, name: &TypeName, span: Span) -> ExprId {
        let (list, ty) = (self.variadic_list(list), self.type_name(name).unqualified());
        if self.limited_size(ty, name.span, "this argument").is_none() {
            return self.invalid(span);
        }
        if self.types.is_array(ty) {
            return self.reject(name.span, "an array is passed as a pointer, so `va_arg` must ask for one");
        }
        let passed = self.types.promote_argument(ty);
        if self.types.size(passed) != self.types.size(ty) {
            self.session.warning(
                Warning::Varargs,
                name.span,
                format!(
                    "{} is passed as {}, so `va_arg` should ask for that",
                    self.show(ty),
                    self.show(passed)
                ),
            );
        }
        let value = self.intrinsic(Intrinsic::VariadicArgument, &[list], passed, span);
        self.convert(value, ty)
    }

    /// The `va_list` that an operation changes.
    pub(super) fn variadic_list(&mut self, list: ast::ExprId) -> ExprId {
        let place = self.expression(list);
        if !self.check_modifiable(place) {
            return self.invalid(self.span(place));
        }
        if !self.ty(place).is(Type::VOID_POINTER) {
            return self.reject(
                self.span(place),
                format!("expected a `va_list`, not {}", self.show(self.ty(place))),
            );
        }
        place
    }
}
