//! Variably modified types (C11 6.7.6.2): sizes that are known only at run time.
//!
//! The size in bytes of each variable-length array is computed once, into a variable that its type
//! names. The assignments wait in `pending_sizes` until the declaration or the cast that holds the
//! declarator takes them. So what reaches the tree is ordinary arithmetic:
//!
//!   `int (*p)[n]; p[i]`  is  `size = n * 4; *(p + i * size)`, counted in bytes

use super::Checker;
use crate::operator::Arithmetic;
use crate::tree::{ExprId, ExprKind, LocalId, Stmt};
use crate::types::{Type, TypeKind};
use mcc_source::Span;

impl Checker<'_, '_> {
    /// An array of `length` elements, where one of the two sizes varies. `[*]` has no length.
    pub(super) fn variable_array(&mut self, element: Type, length: Option<ExprId>, span: Span) -> Type {
        if self.in_prototype {
            self.postponed_lengths += 1;
            return self.types.intern(TypeKind::VariableArray(element, None));
        }
        let Some(length) = length else {
            self.session.error(span, "`[*]` can be used only in a prototype");
            return Type::ERROR;
        };
        let Some(size) = self.add_local(None, Type::SIZE, span) else {
            let help = "make the length a constant, or allocate the array with `malloc`";
            let message = "an array outside a function must have a constant length";
            self.session.error_with_help(self.span(length), message, help);
            return Type::ERROR;
        };
        let each = self.size_of(element, span);
        let bytes = self.arithmetic(Arithmetic::Multiply, length, each, span);
        let assignment = self.set_local(size, bytes, span);
        self.pending_sizes.push(assignment);
        self.types.intern(TypeKind::VariableArray(element, Some(size)))
    }

    /// The size of a complete type, fixed or not.
    pub(super) fn size_of(&mut self, ty: Type, span: Span) -> ExprId {
        match self.types.kind(ty) {
            TypeKind::VariableArray(_, Some(size)) => self.get_local(size, span),
            // This is part of a prototype, which is never evaluated.
            TypeKind::VariableArray(_, None) => self.node(ExprKind::Error, Type::SIZE, span),
            _ => self.integer(self.types.size(ty).unwrap_or(1) as i64, Type::SIZE, span),
        }
    }

    /// The bytes between neighbours of what `pointer` points to, as a `long`, if that varies.
    pub(super) fn variable_stride(&mut self, pointer: Type, span: Span) -> Option<ExprId> {
        let pointee = self.types.pointee(pointer).filter(|&ty| self.types.is_variable_array(ty))?;
        let size = self.size_of(pointee, span);
        Some(self.convert(size, Type::LONG))
    }

    /// `count` elements as a `long` that an addition to `pointer` takes: bytes, if their size varies.
    pub(super) fn scaled(&mut self, count: ExprId, pointer: Type, span: Span) -> ExprId {
        let count = self.convert(count, Type::LONG);
        let stride = self.variable_stride(pointer, span);
        stride.map_or(count, |stride| self.arithmetic(Arithmetic::Multiply, count, stride, span))
    }

    /// Has an operand of `sizeof` or `typeof` evaluated, for the sizes that it may compute.
    pub(super) fn evaluate_for_sizes(&mut self, operand: ExprId) {
        let value = self.read(operand);
        self.pending_sizes.push(value);
    }

    /// Takes the sizes that are pending from position `first` on.
    pub(super) fn size_statements(&mut self, first: usize) -> Vec<Stmt> {
        self.pending_sizes.drain(first..).map(Stmt::Expr).collect()
    }

    /// `expr`, evaluated after the sizes that are pending from position `first` on.
    pub(super) fn after_sizes(&mut self, first: usize, expr: ExprId) -> ExprId {
        let (ty, span, sizes) = (self.ty(expr), self.span(expr), self.size_statements(first));
        let sizes = Box::new(Stmt::Block(sizes));
        if !self.exprs[expr].kind.is_place() {
            return self.node(ExprKind::Statements(sizes, Some(expr)), ty, span);
        }
        let pointer = self.types.pointer_to(ty);
        let address = self.node(ExprKind::Address(expr), pointer, span);
        let address = self.node(ExprKind::Statements(sizes, Some(address)), pointer, span);
        self.node(ExprKind::Dereference(address), ty, span)
    }

    /// Whether `ty` is an array whose size, or that of its elements, varies.
    pub(super) fn has_variable_size(&self, ty: Type) -> bool {
        let element = self.types.element(ty).unwrap_or(ty);
        self.types.is_variable_array(ty) || self.types.is_variable_array(element)
    }

    fn local_place(&mut self, local: LocalId, span: Span) -> ExprId {
        let ty = self.body().locals[local].ty;
        self.node(ExprKind::Local(local), ty, span)
    }

    pub(super) fn get_local(&mut self, local: LocalId, span: Span) -> ExprId {
        let place = self.local_place(local, span);
        self.node(ExprKind::Load(place), self.ty(place), span)
    }

    pub(super) fn set_local(&mut self, local: LocalId, value: ExprId, span: Span) -> ExprId {
        let place = self.local_place(local, span);
        let value = self.convert(value, self.ty(place));
        self.node(ExprKind::Assign(place, value), self.ty(place), span)
    }
}
