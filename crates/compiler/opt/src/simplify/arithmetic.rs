//! Rules for sums, differences, products and quotients.
//!
//! `nsw` is the promise of no signed wrap. A rule hands it on only if its result cannot wrap either.

use super::Builder;
use mcc_ir::BinaryOp::{self, *};
use mcc_ir::{Type, Value};

/// `result`, if it is a value of type `ty`.
pub(super) fn fitting(ty: Type, result: Option<i64>) -> Option<i64> {
    result.filter(|&number| ty.wrap(number) == number)
}

/// The exponent, if `number` is a power of two when read as an unsigned `ty`.
pub(super) fn exponent(ty: Type, number: i64) -> Option<i64> {
    ty.unsigned(number).is_power_of_two().then(|| number.trailing_zeros().into())
}

impl Builder<'_> {
    pub(super) fn simplify_add(&mut self, nsw: bool, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        if let Some(number) = self.number(y) {
            if number == 0 {
                return Some(x); // x + 0 => x
            }
            // (a + c) + d => a + (c + d)
            if let Some((a, inner)) = self.with_number(x, Add) {
                let nsw = nsw && self.has_nsw(x) && fitting(ty, inner.checked_add(number)).is_some();
                return Some(self.arithmetic_int(Add, nsw, a, inner.wrapping_add(number)));
            }
            // (c - b) + d => (c + d) - b, and ~b is -1 - b
            let (minuend, subtrahend) = match (self.operands(x, Sub), self.with_number(x, Xor)) {
                (Some((a, b)), _) => (self.number(a)?, b),
                (_, Some((a, -1))) => (-1, a),
                _ => return None,
            };
            let minuend = self.int(ty, minuend.wrapping_add(number));
            return Some(self.binary(Sub, minuend, subtrahend));
        }
        for (x, y) in [(x, y), (y, x)] {
            match self.operands(y, Sub) {
                Some((a, b)) if b == x => return Some(a), // x + (a - x) => a
                // x + (0 - b) => x - b
                Some((a, b)) if self.number(a) == Some(0) => {
                    return Some(self.arithmetic(Sub, nsw && self.has_nsw(y), x, b));
                }
                _ => {}
            }
        }
        self.combine_multiples(Add, nsw, x, y).or_else(|| self.gather_constants(Add, x, y))
    }

    pub(super) fn simplify_sub(&mut self, nsw: bool, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        // x - c => x + -c
        if let Some(number) = self.number(y) {
            let nsw = nsw && fitting(ty, number.checked_neg()).is_some();
            return Some(self.arithmetic_int(Add, nsw, x, number.wrapping_neg()));
        }
        let zero = self.int(ty, 0);
        if x == y {
            return Some(zero); // x - x => 0
        }
        if let Some(rest) = self.other_operand(x, Add, y) {
            return Some(rest); // (y + rest) - y => rest
        }
        if let Some(rest) = self.other_operand(y, Add, x) {
            return Some(self.binary(Sub, zero, rest)); // x - (x + rest) => 0 - rest
        }
        // x - (x - b) => b;  x - (0 - b) => x + b;  0 - (a - b) => b - a
        match self.operands(y, Sub) {
            Some((a, b)) if a == x => return Some(b),
            Some((a, b)) if a == zero => return Some(self.arithmetic(Add, nsw && self.has_nsw(y), x, b)),
            Some((a, b)) if x == zero => return Some(self.binary(Sub, b, a)),
            _ => {}
        }
        // c - (a + d) => (c - d) - a
        if let (Some(minuend), Some((a, inner))) = (self.number(x), self.with_number(y, Add)) {
            let nsw = nsw && self.has_nsw(y) && fitting(ty, minuend.checked_sub(inner)).is_some();
            let minuend = self.int(ty, minuend.wrapping_sub(inner));
            return Some(self.arithmetic(Sub, nsw, minuend, a));
        }
        if let Some((a, b)) = self.cancel_common_term(x, y) {
            return Some(self.binary(Sub, a, b)); // (t + a) - (t + b) => a - b
        }
        self.combine_multiples(Sub, nsw, x, y).or_else(|| self.gather_constants(Sub, x, y))
    }

    /// Two values with the same difference as `x` and `y`, if those are sums or addresses that share a term.
    pub(super) fn cancel_common_term(&mut self, x: Value, y: Value) -> Option<(Value, Value)> {
        if let Some((a, b)) = self.operands(x, Add) {
            let rest = self.other_operand(y, Add, a).map(|rest| (b, rest));
            return rest.or_else(|| self.other_operand(y, Add, b).map(|rest| (a, rest)));
        }
        match (self.operands(x, Offset), self.operands(y, Offset)) {
            (Some((p, a)), Some((q, b))) if p == q => Some((a, b)),
            (Some((p, a)), _) if p == y => Some((a, self.int(Type::I64, 0))),
            (_, Some((q, b))) if q == x => Some((self.int(Type::I64, 0), b)),
            _ => None,
        }
    }

    /// `value` as another times a constant, if it is a product or a left shift.
    pub(super) fn as_multiple(&self, value: Value) -> Option<(Value, i64)> {
        let positive = 0..i64::from(self.ty(value).bits()) - 1;
        let shift = self.with_number(value, ShiftLeft).filter(|(_, amount)| positive.contains(amount));
        shift.map(|(a, amount)| (a, 1 << amount)).or_else(|| self.with_number(value, Mul))
    }

    /// `a * 3 + a` is `a * 4`.
    fn combine_multiples(&mut self, op: BinaryOp, nsw: bool, x: Value, y: Value) -> Option<Value> {
        let multiple = |value, other| match self.as_multiple(value) {
            Some((a, factor)) if value != other && self.is_used_once(value) => {
                (a, factor, self.has_nsw(value))
            }
            _ => (value, 1, true),
        };
        let ((a, left, left_nsw), (b, right, right_nsw)) = (multiple(x, y), multiple(y, x));
        let factor = if op == Add { left.checked_add(right) } else { left.checked_sub(right) };
        let factor = fitting(self.ty(x), factor).filter(|_| a == b)?;
        Some(self.arithmetic_int(Mul, nsw && left_nsw && right_nsw, a, factor))
    }

    /// `(a + 1) + (b + 2)` is `(a + b) + 3`.
    fn gather_constants(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let ((a, left), (b, right)) = (self.with_number(x, Add)?, self.with_number(y, Add)?);
        if !self.is_used_once(x) || !self.is_used_once(y) {
            return None;
        }
        let rest = self.binary(op, a, b);
        Some(self.binary_int(
            Add,
            rest,
            if op == Add { left.wrapping_add(right) } else { left.wrapping_sub(right) },
        ))
    }

    pub(super) fn simplify_mul(&mut self, nsw: bool, x: Value, y: Value) -> Option<Value> {
        let ty = self.ty(x);
        let Some(number) = self.number(y) else {
            // x * (1 << n) => x << n
            return [(x, y), (y, x)].into_iter().find_map(|(x, y)| {
                let (_, amount) =
                    self.operands(y, ShiftLeft).filter(|&(one, _)| self.number(one) == Some(1))?;
                Some(self.binary(ShiftLeft, x, amount))
            });
        };
        if number == -1 {
            let zero = self.int(ty, 0);
            return Some(self.arithmetic(Sub, nsw, zero, x)); // x * -1 => 0 - x
        }
        // x * 2^n => x << n
        if let Some(amount) = exponent(ty, number) {
            return Some(self.arithmetic_int(ShiftLeft, nsw && number > 0, x, amount));
        }
        self.scale_multiple(nsw, x, number)
    }

    /// `(a * 3) * 5` is `a * 15`.
    pub(super) fn scale_multiple(&mut self, nsw: bool, x: Value, factor: i64) -> Option<Value> {
        let (a, inner) = self.as_multiple(x).filter(|_| self.is_used_once(x))?;
        let nsw = nsw && self.has_nsw(x) && fitting(self.ty(x), inner.checked_mul(factor)).is_some();
        Some(self.arithmetic_int(Mul, nsw, a, inner.wrapping_mul(factor)))
    }

    pub(super) fn simplify_division(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        let (ty, dividend, divisor) = (self.ty(x), self.range(x), self.range(y));
        let is_remainder = matches!(op, RemSigned | RemUnsigned);
        if is_remainder && dividend.is_non_negative() && dividend.max < divisor.min {
            return Some(x); // x % y => x, if 0 <= x < y
        }
        if matches!(op, DivSigned | RemSigned) {
            // Without signs, signed and unsigned division agree.
            if dividend.is_non_negative() && divisor.is_non_negative() {
                return Some(self.binary(if is_remainder { RemUnsigned } else { DivUnsigned }, x, y));
            }
            return self.divide_exactly(is_remainder, x, self.number(y)?);
        }
        // A power of two stays one when it is shifted, or becomes zero, by which nothing may be divided.
        let narrow = self.operand(y, mcc_ir::UnaryOp::ZeroExtend).unwrap_or(y);
        let amount = match (self.number(y), self.operands(narrow, ShiftLeft)) {
            (Some(number), _) => exponent(ty, number).map(|amount| self.int(Type::I32, amount))?,
            (_, Some((base, amount))) => {
                let first = exponent(self.ty(narrow), self.number(base)?)?;
                if is_remainder { amount } else { Some(amount).filter(|_| first == 0 && narrow == y)? }
            }
            _ => return None,
        };
        if is_remainder {
            let mask = self.binary_int(Add, y, -1); // x % 2^n => x & (2^n - 1)
            return Some(self.binary(And, x, mask));
        }
        Some(self.binary(ShiftRightUnsigned, x, amount)) // x / 2^n => x >> n
    }

    /// Signed division that is known to leave no remainder.
    fn divide_exactly(&mut self, is_remainder: bool, x: Value, divisor: i64) -> Option<Value> {
        let ty = self.ty(x);
        let multiple = self.as_multiple(x).filter(|_| self.has_nsw(x));
        let (a, factor) = multiple.unwrap_or((x, 1));
        // (a * (c * d)) / d => a * c, if the product does not wrap
        if factor.checked_rem(divisor) == Some(0) {
            return Some(self.binary_int(Mul, a, if is_remainder { 0 } else { factor / divisor }));
        }
        // x / 2^n => x >> n, if the low n bits of x are zero
        let amount =
            exponent(ty, divisor).filter(|_| divisor > 0 && self.range(x).bits & (divisor - 1) == 0)?;
        Some(if is_remainder { self.int(ty, 0) } else { self.binary_int(ShiftRightSigned, x, amount) })
    }
}
