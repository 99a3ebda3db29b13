//! Conversions and operators on values that have been computed.
//!
//! An integer narrower than `int` is always held extended to 32 bits by its own signedness.

use super::builder::Builder;
use super::int128::Wide;
use super::place::Place;
use crate::operator::{Arithmetic, Comparison};
use crate::tree::{ExprId, ExprKind};
use crate::types::{Integer, Type};
use mcc_ir::{self as ir, BinaryOp, Condition, Op, UnaryOp, Value};

/// An operand of an addition, kept apart if it is a product that may be fused with it.
#[derive(Clone, Copy)]
pub enum Term {
    Value(Value),
    Product(Value, Value),
}

impl Builder<'_, '_, '_> {
    pub fn convert(&mut self, value: Value, from: Type, to: Type) -> Value {
        if from.is(to) || to.is(Type::VOID) {
            return value;
        }
        if self.types.as_integer(to) == Some(Integer::Bool) {
            let value = self.testable(value, from);
            return self.test_zero(Comparison::NotEqual, value);
        }
        if self.types.is_wide_integer(from) || self.types.is_wide_integer(to) {
            return self.convert_wide(value, from, to);
        }
        if from.is(Type::LONG_DOUBLE) || to.is(Type::LONG_DOUBLE) {
            return self.convert_long_double(value, from, to);
        }
        let value = self.check_conversion(value, from, to);
        let (source, target) = (self.function[value].ty, self.value_type(to));
        let (from_signed, to_signed) = (self.types.is_signed(from), self.types.is_signed(to));
        let operation = match (source.is_float(), target.is_float()) {
            _ if source == target => None,
            (true, true) => Some(UnaryOp::FloatResize),
            (true, false) => Some(if to_signed { UnaryOp::FloatToSigned } else { UnaryOp::FloatToUnsigned }),
            (false, true) => {
                Some(if from_signed { UnaryOp::SignedToFloat } else { UnaryOp::UnsignedToFloat })
            }
            (false, false) if target == ir::Type::I32 => Some(UnaryOp::Truncate),
            (false, false) => Some(if from_signed { UnaryOp::SignExtend } else { UnaryOp::ZeroExtend }),
        };
        let value = operation.map_or(value, |operation| self.unary(operation, target, value));
        match self.types.as_integer(to) {
            Some(kind) if !self.types.as_integer(from).is_some_and(|from| fits_in(from, kind)) => {
                self.narrow(value, kind)
            }
            _ => value,
        }
    }

    /// The bits of `value` as another type. Between integers that is a conversion.
    pub fn reinterpret(&mut self, value: Value, from: Type, to: Type) -> Value {
        let is_word = |ty| self.types.is_integer(ty) || self.types.is_pointer(ty);
        if from.is(to) || (is_word(from) && is_word(to) && !to.is(Type::BOOL)) {
            return self.convert(value, from, to);
        }
        // Neither type is larger than a word.
        let word = Place { punned: true, ..self.temporary(Type::LONG) };
        if self.types.size(to) > self.types.size(from) {
            let zero = self.long(0);
            self.store(word, zero);
        }
        self.store(Place { ty: from.unqualified(), ..word }, value);
        self.load(Place { ty: to.unqualified(), ..word })
    }

    /// A value that is zero exactly if `value` is, and that an instruction can test.
    pub fn testable(&mut self, value: Value, ty: Type) -> Value {
        if !self.types.is_held_in_memory(ty) {
            return value;
        }
        let Wide { low, high } = self.split(value);
        // The sign of a floating-point zero does not count.
        let high = self.binary_with(BinaryOp::ShiftLeft, high, ty.is(Type::LONG_DOUBLE).into());
        self.binary(BinaryOp::Or, low, high)
    }

    /// `left operator right`, where both have the type `ty`.
    pub fn compare_as(&mut self, operator: Comparison, left: Value, right: Value, ty: Type) -> Value {
        if ty.is(Type::LONG_DOUBLE) {
            self.compare_long_doubles(operator, left, right)
        } else if self.types.is_wide_integer(ty) {
            self.compare_wide(operator, left, right, ty)
        } else {
            self.comparison(operator, left, right, self.types.is_signed(ty))
        }
    }

    fn narrow(&mut self, value: Value, kind: Integer) -> Value {
        match (kind.bits(), kind.is_signed()) {
            (8, true) => self.unary(UnaryOp::SignExtend8, ir::Type::I32, value),
            (16, true) => self.unary(UnaryOp::SignExtend16, ir::Type::I32, value),
            (bits @ (8 | 16), false) => self.binary_with(BinaryOp::And, value, (1 << bits) - 1),
            _ => value,
        }
    }

    /// `value == 0` or `value != 0`.
    pub fn test_zero(&mut self, operator: Comparison, value: Value) -> Value {
        let zero = self.function.zero(self.function[value].ty);
        self.comparison(operator, value, zero, true)
    }

    pub fn comparison(&mut self, operator: Comparison, left: Value, right: Value, is_signed: bool) -> Value {
        use Condition::*;
        let (signed, unsigned, float) = match operator {
            Comparison::Equal => (Equal, Equal, FloatEqual),
            Comparison::NotEqual => (NotEqual, NotEqual, FloatNotEqual),
            Comparison::Less => (Less, Below, FloatLess),
            Comparison::LessEqual => (LessEqual, BelowEqual, FloatLessEqual),
            Comparison::Greater => (Greater, Above, FloatGreater),
            Comparison::GreaterEqual => (GreaterEqual, AboveEqual, FloatGreaterEqual),
        };
        let integer = if is_signed { signed } else { unsigned };
        self.compare(if self.function[left].ty.is_float() { float } else { integer }, left, right)
    }

    pub fn negate(&mut self, value: Value, ty: Type) -> Value {
        if ty.is(Type::LONG_DOUBLE) {
            return self.negate_long_double(value);
        }
        if self.types.is_wide_integer(ty) {
            let zero = self.wide_constant(0, ty);
            return self.int128_arithmetic(Arithmetic::Subtract, zero, value, ty);
        }
        let value_type = self.function[value].ty;
        if value_type.is_float() {
            return self.unary(UnaryOp::FloatNegate, value_type, value);
        }
        let zero = self.function.zero(value_type);
        self.plain_arithmetic(Arithmetic::Subtract, zero, value, ty)
    }

    /// Evaluates `expr` as an operand of `operator`.
    pub fn term(&mut self, operator: Arithmetic, expr: ExprId) -> Term {
        let is_sum = matches!(operator, Arithmetic::Add | Arithmetic::Subtract);
        match self.program.exprs[expr].kind {
            ExprKind::Arithmetic(Arithmetic::Multiply, left, right)
                if is_sum
                    && (self.ty(expr).is(Type::FLOAT) || self.ty(expr).is(Type::DOUBLE))
                    && self.may_contract(expr) =>
            {
                Term::Product(self.value(left), self.value(right))
            }
            _ => Term::Value(self.value(expr)),
        }
    }

    /// `left operator right`, with nothing fused.
    pub fn plain_arithmetic(&mut self, operator: Arithmetic, left: Value, right: Value, ty: Type) -> Value {
        self.arithmetic(operator, Term::Value(left), Term::Value(right), ty)
    }

    pub fn arithmetic(&mut self, operator: Arithmetic, left: Term, right: Term, ty: Type) -> Value {
        let subtracts = operator == Arithmetic::Subtract;
        let [a, b, c] = match (left, right) {
            (Term::Value(left), Term::Value(right)) if self.types.is_wide_integer(ty) => {
                return self.int128_arithmetic(operator, left, right, ty);
            }
            (Term::Value(left), Term::Value(right)) if self.types.is_integer(ty) => {
                let result = self.integer_arithmetic(operator, left, right, self.types.is_signed(ty));
                return self.check_arithmetic(result, ty);
            }
            (Term::Value(left), Term::Value(right)) if ty.is(Type::LONG_DOUBLE) => {
                return self.long_double_arithmetic(operator, left, right);
            }
            (Term::Value(left), Term::Value(right)) => {
                return self.binary(float_operation(operator), left, right);
            }
            (Term::Value(c), Term::Product(a, b)) => [if subtracts { self.negate(a, ty) } else { a }, b, c],
            (Term::Product(a, b), right) => {
                let c = match right {
                    Term::Value(c) => c,
                    Term::Product(x, y) => self.binary(BinaryOp::FloatMul, x, y),
                };
                [a, b, if subtracts { self.negate(c, ty) } else { c }]
            }
        };
        self.emit(Op::Fma, self.function[a].ty, &[a, b, c])
    }

    fn integer_arithmetic(
        &mut self,
        operator: Arithmetic,
        left: Value,
        right: Value,
        is_signed: bool,
    ) -> Value {
        let choose = |signed, unsigned| if is_signed { signed } else { unsigned };
        let operation = match operator {
            Arithmetic::Add => BinaryOp::Add,
            Arithmetic::Subtract => BinaryOp::Sub,
            Arithmetic::Multiply => BinaryOp::Mul,
            Arithmetic::Divide => choose(BinaryOp::DivSigned, BinaryOp::DivUnsigned),
            Arithmetic::Remainder => choose(BinaryOp::RemSigned, BinaryOp::RemUnsigned),
            Arithmetic::And => BinaryOp::And,
            Arithmetic::Or => BinaryOp::Or,
            Arithmetic::Xor => BinaryOp::Xor,
            Arithmetic::ShiftLeft => BinaryOp::ShiftLeft,
            Arithmetic::ShiftRight => choose(BinaryOp::ShiftRightSigned, BinaryOp::ShiftRightUnsigned),
        };
        let result = self.binary(operation, left, right);
        // Shifts are left unmarked: programs rely on `1 << 31`, and gcc defines it.
        let can_overflow = matches!(operation, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul);
        self.function[result].no_signed_wrap = can_overflow && is_signed && !self.wraps();
        result
    }

    /// `pointer + index * stride`
    pub fn offset(&mut self, pointer: Value, index: Value, stride: i64) -> Value {
        let bytes = match self.function.as_int(index) {
            Some(count) => self.long(count.wrapping_mul(stride)),
            None if stride == 1 => index,
            None => {
                let stride = self.long(stride);
                self.integer_arithmetic(Arithmetic::Multiply, index, stride, true)
            }
        };
        self.binary(BinaryOp::Offset, pointer, bytes)
    }

    /// `(left - right) / stride`. The division is exact, so it is a shift and then a
    /// multiplication by the inverse, modulo 2⁶⁴, of the stride's odd factor.
    pub fn distance(&mut self, left: Value, right: Value, stride: i64) -> Value {
        let (bytes, twos) = (self.binary(BinaryOp::Sub, left, right), stride.trailing_zeros());
        let shifted = self.binary_with(BinaryOp::ShiftRightSigned, bytes, twos.into());
        let odd = stride >> twos;
        // An odd number is its own inverse to 3 bits, and each of Newton's steps doubles that.
        let inverse =
            (0..5).fold(odd, |guess, _| guess.wrapping_mul(2i64.wrapping_sub(odd.wrapping_mul(guess))));
        if odd == 1 { shifted } else { self.binary_with(BinaryOp::Mul, shifted, inverse) }
    }
}

/// Whether every value of `from` is a value of `to`.
fn fits_in(from: Integer, to: Integer) -> bool {
    if from.is_signed() == to.is_signed() {
        from.size() <= to.size()
    } else {
        to.is_signed() && from.size() < to.size()
    }
}

fn float_operation(operator: Arithmetic) -> BinaryOp {
    match operator {
        Arithmetic::Add => BinaryOp::FloatAdd,
        Arithmetic::Subtract => BinaryOp::FloatSub,
        Arithmetic::Multiply => BinaryOp::FloatMul,
        _ => BinaryOp::FloatDiv,
    }
}
