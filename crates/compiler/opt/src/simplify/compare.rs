//! Rules for comparisons of integers, and for `and` and `or` of two comparisons.

use super::Builder;
use super::arithmetic::{exponent, fitting};
use crate::analysis::range::Range;
use crate::transform::edit::{signed_sum, split_address};
use mcc_ir::BinaryOp::{self, Add, And, Or, Sub, Xor};
use mcc_ir::Condition::{self, *};
use mcc_ir::{Op, Type, UnaryOp, Value};

/// The `count` numbers from `first` upwards, wrapping round. It is neither none nor all of its type.
#[derive(Clone, Copy)]
struct Interval {
    first: i64,
    count: u64,
}

impl Interval {
    fn complement(self, ty: Type) -> Interval {
        let first = ty.wrap(self.first.wrapping_add(self.count as i64));
        Interval { first, count: ty.unsigned((self.count as i64).wrapping_neg()) }
    }

    /// The union, if `other` starts within or just after this, and something is left out.
    fn extended_by(self, other: Interval, ty: Type) -> Option<Interval> {
        let gap = ty.unsigned(other.first.wrapping_sub(self.first));
        let count = gap.checked_add(other.count)?.max(self.count);
        (gap <= self.count && count <= ty.unsigned(-1)).then_some(Interval { count, ..self })
    }
}

impl Builder<'_> {
    pub(super) fn simplify_compare(&mut self, condition: Condition, x: Value, y: Value) -> Option<Value> {
        let known = self.knowledge.decide(self.function, condition, x, y);
        let is_equality = matches!(condition, Equal | NotEqual);
        let differ = || (is_equality && self.are_distinct_addresses(x, y)).then_some(condition == NotEqual);
        if let Some(holds) = known.or_else(differ) {
            return Some(self.int(Type::I32, holds.into()));
        }
        if let Some((a, b)) = self.narrow_operands(condition, x, y) {
            return Some(self.compare(condition, a, b)); // extend(a) < extend(b) => a < b
        }
        if let Some(number) = self.number(y) {
            let simpler = if is_equality { Self::equality_with_number } else { Self::ordering_with_number };
            return simpler(self, condition, x, number).or_else(|| self.compare_choice(condition, x, y));
        }
        let [(left, a), (right, b)] = [x, y].map(|it| signed_sum(self.function, it));
        if left == right && (condition.is_signed() || is_equality) {
            let [a, b] = [a, b].map(|number| self.int(self.ty(x), number));
            return Some(self.compare(condition, a, b)); // t + 1 < t + 2 => 1 < 2, if neither wraps
        }
        let neither_wraps = condition.is_signed() && self.has_nsw(x) && self.has_nsw(y);
        if (is_equality || neither_wraps) && self.is_used_once(x) && self.is_used_once(y) {
            let (a, b) = self.cancel_common_term(x, y)?; // t + a < t + b => a < b
            return Some(self.compare(condition, a, b));
        }
        None
    }

    /// Whether `x` points into an object, and `y` is null or points into another.
    fn are_distinct_addresses(&self, x: Value, y: Value) -> bool {
        let object = |address| {
            let (base, offset) = split_address(self.function, address);
            let size = match self.op(base) {
                Op::Slot(slot) => self.function.slots[slot].size,
                Op::Symbol(symbol) => self.context.known_size(symbol)?,
                _ => return None,
            };
            ((offset as u64) < size).then_some(base)
        };
        object(x).is_some_and(|a| self.number(y) == Some(0) || object(y).is_some_and(|b| a != b))
    }

    /// Operands from under the same extension, which compare as `x` and `y` do.
    fn narrow_operands(&mut self, condition: Condition, x: Value, y: Value) -> Option<(Value, Value)> {
        let (op, range) = match self.op(x) {
            Op::Unary(op @ UnaryOp::SignExtend) => (op, Range::full(Type::I32)),
            Op::Unary(op @ UnaryOp::ZeroExtend) if !condition.is_signed() => {
                (op, Range::between(0, 0xffff_ffff))
            }
            _ => return None,
        };
        let right = match self.number(y) {
            Some(number) if range.admits(number) => self.int(Type::I32, number),
            _ => self.operand(y, op)?,
        };
        Some((self.operand(x, op)?, right))
    }

    /// The comparison that holds when `comparison` does not.
    pub(super) fn negate_comparison(&mut self, comparison: Value) -> Option<Value> {
        let (Op::Compare(condition), &[a, b]) = (self.op(comparison), &self.function[comparison].args[..])
        else {
            return None;
        };
        Some(self.compare(condition.negated()?, a, b))
    }

    fn equality_with_number(&mut self, condition: Condition, x: Value, number: i64) -> Option<Value> {
        let (ty, bits) = (self.ty(x), self.range(x).bits);
        // x == c => x != 0, if x is 0 or c
        if number != 0 && number == bits && exponent(ty, bits).is_some() {
            return Some(self.compare_int(condition.negated()?, x, 0));
        }
        // x != 0 => x, if x is 0 or 1
        if number == 0 && bits == 1 && ty == Type::I32 {
            return if condition == NotEqual { Some(x) } else { self.negate_comparison(x) };
        }
        let (Op::Binary(op), &[a, b]) = (self.op(x), &self.function[x].args[..]) else { return None };
        // a + c == d => a == d - c;  a ^ c == d => a == d ^ c;  a - b == 0 => a == b;
        // a % 2^n == 0 => a & (2^n - 1) == 0
        match (op, self.number(b)) {
            // Even if the difference is needed later, the branch need not wait for it.
            (Sub, None) if number == 0 => Some(self.compare(condition, a, b)),
            _ if !self.is_used_once(x) => None,
            (Add, Some(inner)) => Some(self.compare_int(condition, a, number.wrapping_sub(inner))),
            (Xor, Some(inner)) => Some(self.compare_int(condition, a, number ^ inner)),
            (Sub | Xor, _) if number == 0 => Some(self.compare(condition, a, b)),
            (BinaryOp::RemSigned, Some(divisor)) if number == 0 && exponent(ty, divisor).is_some() => {
                let low = self.binary_int(And, a, divisor.wrapping_sub(1));
                Some(self.compare_int(condition, low, 0))
            }
            _ => None,
        }
    }

    /// Orderings that always or never hold are gone by now, so `number` can move by one.
    fn ordering_with_number(&mut self, condition: Condition, x: Value, number: i64) -> Option<Value> {
        // x < 1 => x <= 0, since zero needs no register; otherwise x <= c => x < c + 1.
        let (canonical, bound) = match (condition, number) {
            (Less, 1) => (LessEqual, 0),
            (GreaterEqual, 1) => (Greater, 0),
            (Below, 1) | (BelowEqual, 0) => (Equal, 0),
            (AboveEqual, 1) | (Above, 0) => (NotEqual, 0),
            (LessEqual, 0) if self.range(x).is_non_negative() => (Equal, 0),
            (Greater, 0) if self.range(x).is_non_negative() => (NotEqual, 0),
            (LessEqual, ..0 | 1..) => (Less, number.wrapping_add(1)),
            (Greater, ..0 | 1..) => (GreaterEqual, number.wrapping_add(1)),
            (BelowEqual, _) => (Below, number.wrapping_add(1)),
            (Above, _) => (AboveEqual, number.wrapping_add(1)),
            _ if !(condition.is_signed() && self.has_nsw(x) && self.is_used_once(x)) => return None,
            _ => {
                // If x does not wrap: a - b < 0 => a < b;  a + c < d => a < d - c
                if let Some((a, b)) = self.operands(x, Sub).filter(|_| number == 0) {
                    return Some(self.compare(condition, a, b));
                }
                let (a, inner) = self.with_number(x, Add)?;
                let bound = fitting(self.ty(x), number.checked_sub(inner))?;
                return Some(self.compare_int(condition, a, bound));
            }
        };
        Some(self.compare_int(canonical, x, bound))
    }

    /// A comparison of a `select`, when each arm decides it.
    fn compare_choice(&mut self, condition: Condition, x: Value, y: Value) -> Option<Value> {
        let (Op::Select, &[test, a, b]) = (self.op(x), &self.function[x].args[..]) else { return None };
        let [a, b] = [a, b].map(|arm| self.range(arm).decide(condition, self.range(y)));
        let (a, b) = (self.int(Type::I32, a?.into()), self.int(Type::I32, b?.into()));
        Some(self.select(test, a, b))
    }

    /// The value that `comparison` tests against a constant, and the numbers that pass.
    fn as_interval_test(&self, comparison: Value) -> Option<(Value, Interval)> {
        let (Op::Compare(condition), &[x, y]) = (self.op(comparison), &self.function[comparison].args[..])
        else {
            return None;
        };
        let (ty, number) = (self.ty(x), self.number(y)?);
        let least = if condition.is_signed() { Range::full(ty).min } else { 0 };
        let after = number.wrapping_add(1);
        let (first, end) = match condition {
            Equal => (number, after),
            NotEqual => (after, number),
            Less | Below => (least, number),
            LessEqual | BelowEqual => (least, after),
            Greater | Above => (after, least),
            _ => (number, least),
        };
        let count = Some(ty.unsigned(end.wrapping_sub(first))).filter(|&count| count != 0)?;
        let (tested, added) = self.with_number(x, Add).unwrap_or((x, 0));
        Some((tested, Interval { first: ty.wrap(first.wrapping_sub(added)), count }))
    }

    /// One comparison that equals the `and` (if `both`) or the `or` of two:
    /// `c >= 48 && c < 58` is `c - 48 < 10`, as unsigned.
    pub fn merge_comparisons(&mut self, both: bool, x: Value, y: Value) -> Option<Value> {
        let ((tested, a), (other, b)) = (self.as_interval_test(x)?, self.as_interval_test(y)?);
        let ty = self.ty(tested);
        if tested != other {
            return None;
        }
        // By De Morgan's law an intersection is the complement of the union of the complements.
        let flip = |interval: Interval| if both { interval.complement(ty) } else { interval };
        let (a, b) = (flip(a), flip(b));
        if let Some(union) = a.extended_by(b, ty).or_else(|| b.extended_by(a, ty)) {
            return Some(self.test_interval(tested, flip(union)));
        }
        // x == c || x == d => (x | bit) == (c | bit), if c and d differ in that one bit
        let difference = a.first ^ b.first;
        (a.count == 1 && b.count == 1 && exponent(ty, difference).is_some()).then(|| {
            let merged = self.binary_int(Or, tested, difference);
            self.compare_int(if both { NotEqual } else { Equal }, merged, a.first | difference)
        })
    }

    fn test_interval(&mut self, value: Value, interval: Interval) -> Value {
        let ty = self.ty(value);
        let outside = interval.complement(ty);
        let (Interval { first, count }, [equal, less, below]) = if interval.count <= outside.count {
            (interval, [Equal, Less, Below])
        } else {
            (outside, [NotEqual, GreaterEqual, AboveEqual])
        };
        if count == 1 {
            return self.compare_int(equal, value, first);
        }
        if first == Range::full(ty).min {
            return self.compare_int(less, value, first.wrapping_add(count as i64));
        }
        let distance = self.binary_int(Add, value, first.wrapping_neg());
        self.compare_int(below, distance, count as i64)
    }
}
