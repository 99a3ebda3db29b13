//! Random expressions, biased to the shapes and constants that an optimiser rewrites.

use super::value::{Range, Type, Value};
use super::{Generator, LENGTH};

pub const OPERATORS: [&str; 13] = ["+", "+", "+", "-", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
pub const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "!=", "=="];

/// Among them are the edges of the integer types and of the precision of `float`.
const REALS: [&str; 16] = [
    "0.0",
    "-0.0",
    "1.0",
    "-1.0",
    "2.0",
    "0.5",
    "0.1",
    "3.0",
    "-7.25",
    "1e30",
    "1e-40",
    "16777217.0",
    "0x1p31",
    "0x1p32",
    "0x1p63",
    "-0x1p63",
];

impl Generator {
    pub(super) fn expression(&mut self, depth: u32) -> Value {
        if depth == 0 || self.chance(15) {
            return self.leaf();
        }
        let left = self.expression(depth - 1);
        match self.random.u32(..20) {
            0..=6 => left.apply(self.pick(&OPERATORS), &self.expression(depth - 1)),
            7..=9 => left.apply(self.pick(&OPERATORS), &self.constant(left.ty)),
            10 => left.apply(self.pick(&["/", "%"]), &self.constant(left.ty)),
            11 | 12 => self.shifts_and_masks(&left),
            13 | 14 => left.cast(self.any_type()),
            15 => self.condition(depth - 1),
            16 => self.condition(depth - 1).select(&left, &self.expression(depth - 1)),
            17 => self.idiom(&left),
            18 => self.unary(&left),
            _ => self.call_for_scalar().unwrap_or(left),
        }
    }

    pub(super) fn condition(&mut self, depth: u32) -> Value {
        match self.random.u32(..10) {
            0 | 1 if depth > 0 => {
                self.condition(depth - 1).test(self.pick(&["&&", "||", "&", "|"]), &self.condition(depth - 1))
            }
            2 | 3 if let Some(invariant) = self.pick_in_scope(|it| &it.invariants) => {
                invariant.test(self.pick(&["==", ">"]), &Value::int(0))
            }
            4 => self.membership(),
            choice => {
                let left = self.expression(depth);
                let right = if choice < 7 { self.constant_near(&left) } else { self.expression(depth) };
                left.test(self.pick(&COMPARISONS), &right)
            }
        }
    }

    /// Several tests of one value against neighbouring constants, which can become a range or a bit test.
    fn membership(&mut self) -> Value {
        let subject = self.leaf().assignable_to(Type::INT);
        let (first, ty) = (self.constant_near(&subject).range.low, subject.ty.promoted());
        let (comparisons, joint): (&[&str], _) = match self.random.u32(..4) {
            0 => (&["==", "==", "=="], "||"),
            1 => (&["!=", "!=", "!="], "&&"),
            2 => (&[">=", "<="], "&&"),
            _ => (&["<", ">"], "||"),
        };
        let tests = comparisons.iter().zip(0..).map(|(comparison, index)| {
            subject.test(comparison, &Value::constant(first + index * self.random.i128(1..9), ty))
        });
        tests.reduce(|left, right| left.test(joint, &right)).expect("there are tests")
    }

    pub(super) fn leaf(&mut self) -> Value {
        let found = match self.random.u32(..10) {
            0..=3 => self.pick_in_scope(|it| &it.variables),
            4 | 5 => self.pick_in_scope(|it| &it.counters),
            6..=8 if !self.scope.arrays.is_empty() => Some(self.element()),
            9 => self.pick_in_scope(|it| &it.invariants),
            _ => None,
        };
        found.or_else(|| self.pick_in_scope(|it| &it.variables)).expect("every scope has a variable")
    }

    /// An element of an array, which can also be assigned.
    pub(super) fn element(&mut self) -> Value {
        let array = self.pick_in_scope(|it| &it.arrays).expect("a kernel has arrays");
        Value::any(format!("{}[{}]", array.name, self.index().as_index(LENGTH)), array.element)
    }

    fn index(&mut self) -> Value {
        let small = Value::int(self.random.i128(0..4));
        let Some(counter) = self.pick_in_scope(|it| &it.counters) else { return small };
        let invariant = self.pick_in_scope(|it| &it.invariants).unwrap_or(small.clone());
        let inner = self.scope.counters.last().unwrap_or(&counter).clone();
        match self.random.u32(..14) {
            0 => small,
            1 => invariant,
            2 | 3 => counter.apply(self.pick(&["+", "-", "*"]), &small),
            4 => counter.apply("+", &invariant),
            5 => invariant.apply("-", &counter),
            6 | 7 => counter.apply("*", &invariant).apply("+", &inner),
            8 => counter.apply("*", &small).apply("+", &inner),
            9 => self.leaf(),
            _ => inner,
        }
    }

    pub(super) fn constant(&mut self, ty: Type) -> Value {
        if ty.is_real() {
            let suffix = match ty {
                Type::FLOAT => "f",
                Type::QUAD => "L",
                _ => "",
            };
            return Value::any(format!("({}{suffix})", self.pick(&REALS)), ty);
        }
        let (Range { low, high }, nudge) = (ty.range(), self.random.i128(-1..=1));
        let value = match self.random.u32(..10) {
            0..=3 => self.random.i128(-2..=12),
            4 | 5 => (1 << self.random.u32(..ty.bits)) + nudge,
            6 => -(1 << self.random.u32(..ty.bits)) + nudge,
            7 => self.pick(&[low, high, 2047, -2048, 255, 65535]) + nudge,
            8 => self.random.i128(0..1000),
            _ => self.random.i128(low..=high),
        };
        Value::constant(value, ty)
    }

    /// A constant that `value` is likely to lie on either side of.
    fn constant_near(&mut self, value: &Value) -> Value {
        let Range { low, high } = value.range;
        if high - low < 1000 {
            let ty = if value.ty.is_real() { Type::LONG } else { value.ty.promoted() };
            Value::constant(self.random.i128(low - 1..=high + 1), ty)
        } else {
            self.constant(value.ty)
        }
    }

    fn shifts_and_masks(&mut self, value: &Value) -> Value {
        let mut value = value.assignable_to(Type::LONG);
        for _ in 0..self.random.u32(2..=4) {
            let ty = value.ty.promoted();
            let count = if self.chance(40) {
                self.pick(&[1, 8, 16, ty.bits / 2, ty.bits - 1])
            } else {
                self.random.u32(..ty.bits)
            };
            value = match self.random.u32(..6) {
                0..=2 => value.apply(self.pick(&["<<", ">>"]), &Value::int(count.into())),
                3 => value.apply("&", &Value::constant(((1 << count) - 1) << self.pick(&[0, 0, 3]), ty)),
                4 => value.apply(self.pick(&["&", "|", "^"]), &self.constant(ty)),
                _ => value.cast(self.integer_type()),
            };
        }
        value
    }

    /// Minimum, maximum, absolute value, rotation, single bits and quotient with remainder, as
    /// people write them.
    fn idiom(&mut self, value: &Value) -> Value {
        let (other, zero) = (self.leaf(), Value::int(0));
        let word = value.cast(self.pick(&[Type::UNSIGNED, Type::UNSIGNED_LONG]));
        let count = if self.chance(50) { other.clone() } else { Value::int(self.random.i128(1..32)) };
        let bit = Value::constant(1, word.ty).apply("<<", &count);
        match self.random.u32(..8) {
            0 | 1 => value.test(self.pick(&COMPARISONS), &other).select(value, &other),
            2 => value.test("<", &zero).select(&zero.apply("-", value), value),
            3 => {
                let rest = Value::int(word.ty.bits.into()).apply("-", &count);
                word.apply("<<", &count).apply("|", &word.apply(">>", &rest))
            }
            4 => word.apply(self.pick(&["&", "|", "^"]), &bit),
            5 | 6 => {
                let divisor = other.apply("&", &Value::int(15)).apply("+", &Value::int(1));
                value.apply("/", &divisor).apply("^", &value.apply("%", &divisor))
            }
            _ => word.apply("&", &Value::any(format!("~{bit}"), bit.ty)),
        }
    }

    fn unary(&mut self, value: &Value) -> Value {
        let ty = value.ty.promoted();
        match self.random.u32(..3) {
            0 => Value::within(format!("(!{value})"), Type::INT, Range::new(0, 1)),
            1 if !ty.is_real() => Value::any(format!("(~{value})"), ty),
            _ if ty.is_signed() && value.range.low == ty.range().low => Value::int(0).apply("-", value),
            _ => Value::any(format!("(-{value})"), ty),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_real_made_of_a_small_integer_is_compared_with_a_neighbour() {
        let small = Value::within("i".into(), Type::INT, Range::new(0, 7));
        for ty in [Type::FLOAT, Type::QUAD] {
            let near = Generator::default().constant_near(&small.cast(ty));
            assert!(Range::new(-1, 8).contains(near.range.low), "{near}");
        }
    }
}
