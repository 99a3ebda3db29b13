//! The binary operators of C, and what they make of integer constants.

use crate::types::Integer;
use std::cmp::Ordering;

/// An operator that also has an assigning form, such as `+` and `+=`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
}

/// An operator that compares.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
}

/// An operator that may skip its right operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logical {
    And,
    Or,
}

impl Arithmetic {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"][self as usize]
    }

    pub fn is_shift(self) -> bool {
        matches!(self, Arithmetic::ShiftLeft | Arithmetic::ShiftRight)
    }

    pub fn needs_integers(self) -> bool {
        !matches!(self, Arithmetic::Add | Arithmetic::Subtract | Arithmetic::Multiply | Arithmetic::Divide)
    }

    /// The result for constants of type `kind`, or nothing for a division by zero.
    /// Overflow wraps, and a shift uses the low bits of its count, as the machine does.
    pub fn apply(self, left: i64, right: i64, kind: Integer) -> Option<i64> {
        let (left, right) = (kind.exact(left), kind.exact(right));
        let count = right as u32 % kind.bits();
        let result = match self {
            Arithmetic::Add => left + right,
            Arithmetic::Subtract => left - right,
            Arithmetic::Multiply => left.wrapping_mul(right),
            Arithmetic::Divide => left.checked_div(right)?,
            Arithmetic::Remainder => left.checked_rem(right)?,
            Arithmetic::And => left & right,
            Arithmetic::Or => left | right,
            Arithmetic::Xor => left ^ right,
            Arithmetic::ShiftLeft => left << count,
            Arithmetic::ShiftRight => left >> count,
        };
        Some(kind.wrap(result as i64))
    }
}

impl Comparison {
    pub fn symbol(self) -> &'static str {
        ["==", "!=", "<", "<=", ">", ">="][self as usize]
    }

    pub fn is_equality(self) -> bool {
        matches!(self, Comparison::Equal | Comparison::NotEqual)
    }

    /// Whether operands in this `order` satisfy it. A NaN has no order.
    pub fn holds(self, order: Option<Ordering>) -> bool {
        let Some(order) = order else { return self == Comparison::NotEqual };
        match self {
            Comparison::Equal => order.is_eq(),
            Comparison::NotEqual => order.is_ne(),
            Comparison::Less => order.is_lt(),
            Comparison::LessEqual => order.is_le(),
            Comparison::Greater => order.is_gt(),
            Comparison::GreaterEqual => order.is_ge(),
        }
    }
}

impl Logical {
    pub fn symbol(self) -> &'static str {
        ["&&", "||"][self as usize]
    }

    /// The value of the left operand that settles the result, which is then that value.
    pub fn decisive(self) -> bool {
        self == Logical::Or
    }
}
