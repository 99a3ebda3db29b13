//! The built-in operations: variadic arguments, checked arithmetic and the like.

use super::builder::Builder;
use super::place::Place;
use crate::operator::Arithmetic;
use crate::tree::{ExprId, Intrinsic};
use crate::types::{POINTER_SIZE, Type};
use mcc_ir::checks::Check;
use mcc_ir::{self as ir, BinaryOp, Condition, Op, Value};

/// A larger argument is passed by reference, and none is aligned further.
const REGISTER_PAIR: u64 = 2 * POINTER_SIZE;

impl Builder<'_, '_, '_> {
    pub fn intrinsic(&mut self, intrinsic: Intrinsic, arguments: &[ExprId], ty: Type) -> Value {
        match intrinsic {
            Intrinsic::Unary(operation) => {
                let argument = self.value(arguments[0]);
                let ty = self.value_type(ty);
                self.unary(operation, ty, argument)
            }
            Intrinsic::Expect(_) => self.value(arguments[0]),
            Intrinsic::Overflow(operator) => {
                self.checked_arithmetic(operator, arguments[0], arguments[1], arguments[2])
            }
            Intrinsic::VariadicStart => self.emit(Op::VariadicStart, ir::Type::I64, &[]),
            Intrinsic::VariadicArgument => self.variadic_argument(arguments[0], ty),
            Intrinsic::MoveStack => {
                let (depth, word) = (self.value(arguments[0]), ir::Type::I64);
                let signature = ir::Signature { moves_stack: true, ..ir::Signature::scalar(&[word], word) };
                let address = self.call_routine("__mcc_move_stack", signature, &[depth]);
                self.hook(Check::StackMoved, &[address]);
                address
            }
            Intrinsic::Allocation { is_array } => self.allocation(is_array, arguments[0], arguments[1]),
            Intrinsic::Atomic(action, order) => self.atomic_action(action, order, arguments),
            Intrinsic::IsConstant => {
                let (value, callee) =
                    (self.value(arguments[0]), self.unit.primitive(ir::Primitive::IsConstant));
                self.call_symbol(
                    callee,
                    ir::Signature::scalar(&[self.function[value].ty], ir::Type::I32),
                    &[value],
                )
            }
            Intrinsic::Trap | Intrinsic::Unreachable => {
                if intrinsic == Intrinsic::Trap {
                    self.emit(Op::Trap, ir::Type::Void, &[]);
                } else {
                    self.hook(Check::Unreachable, &[]);
                }
                self.unreachable();
                self.nothing()
            }
        }
    }

    /// A `va_list` points into a row of 8-byte words. Source: RISC-V psABI, "va_list, va_start, and va_arg".
    fn variadic_argument(&mut self, list: ExprId, ty: Type) -> Value {
        let (list, size) = (self.place(list), self.types.size(ty).unwrap_or(0));
        let by_reference = size > REGISTER_PAIR;
        let mut next = self.load(list);
        if !by_reference && size > 0 && self.types.alignment(ty) >= REGISTER_PAIR {
            let padding = self.binary_with(BinaryOp::And, next, POINTER_SIZE as i64);
            next = self.binary(BinaryOp::Offset, next, padding);
        }
        let taken = if by_reference { POINTER_SIZE } else { size.next_multiple_of(POINTER_SIZE) };
        let after = self.binary_with(BinaryOp::Offset, next, taken as i64);
        self.store(list, after);
        if by_reference {
            next = self.load(Place { punned: true, ..self.place_at(next, Type::VOID_POINTER) });
        }
        self.load(Place { punned: true, ..self.place_at(next, ty) })
    }

    /// Computes the exact result in 128 bits, stores what fits, and compares the two.
    fn checked_arithmetic(
        &mut self,
        operator: Arithmetic,
        left: ExprId,
        right: ExprId,
        pointer: ExprId,
    ) -> Value {
        let [a, b] = [left, right].map(|operand| {
            let value = self.value(operand);
            self.widen(value, self.ty(operand))
        });
        let exact = self.wide_arithmetic(operator, a, b);
        let (ty, address) = (self.types.pointee(self.ty(pointer)).unwrap_or(Type::LONG), self.value(pointer));
        let result = self.convert(exact.low, Type::LONG, ty);
        self.store(self.place_at(address, ty), result);
        let stored = self.widen(result, ty);
        let low_differs = self.compare(Condition::NotEqual, stored.low, exact.low);
        let high_differs = self.compare(Condition::NotEqual, stored.high, exact.high);
        self.binary(BinaryOp::Or, low_differs, high_differs)
    }
}
