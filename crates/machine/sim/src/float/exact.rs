//! Arithmetic before rounding, on 128-bit significands.
//!
//! A result that does not fit keeps many more bits than any format, and sets its lowest if anything
//! was lost. That *sticky* bit is all that rounding needs to know of the rest.

use super::format::Value::{Infinity, Nan};
use super::format::{Finite, Value};

const INVALID: Value = Nan { is_invalid: true };

impl Value {
    pub(super) fn is_zero(self) -> bool {
        matches!(self, Value::Finite(Finite { significand: 0, .. }))
    }

    fn is_negative(self) -> bool {
        matches!(self, Infinity { is_negative: true } | Value::Finite(Finite { is_negative: true, .. }))
    }

    fn zero(is_negative: bool) -> Value {
        Value::Finite(Finite { is_negative, significand: 0, exponent: 0 })
    }
}

fn propagate_nan(a: Value, b: Value) -> Value {
    Nan { is_invalid: [a, b].iter().any(|value| matches!(value, Nan { is_invalid: true })) }
}

/// When opposites cancel, the sum is a zero that is negative only if `rounds_down`.
pub(super) fn sum(a: Value, b: Value, rounds_down: bool) -> Value {
    let are_opposed = a.is_negative() != b.is_negative();
    match (a, b) {
        (Nan { .. }, _) | (_, Nan { .. }) => propagate_nan(a, b),
        (Infinity { .. }, Infinity { .. }) if are_opposed => INVALID,
        (Infinity { .. }, _) => a,
        (_, Infinity { .. }) => b,
        (Value::Finite(x), Value::Finite(y)) => {
            let sum = match (x.significand, y.significand) {
                (0, _) => b,
                (_, 0) => a,
                _ => Value::Finite(nonzero_sum(x, y)),
            };
            if sum.is_zero() && are_opposed { Value::zero(rounds_down) } else { sum }
        }
    }
}

/// Operands have at most 106 bits, so aligning loses some only if they are too far apart to cancel.
fn nonzero_sum(a: Finite, b: Finite) -> Finite {
    let (a, b) = (a.normalised(126), b.normalised(126));
    let (large, small) =
        if (a.exponent, a.significand) >= (b.exponent, b.significand) { (a, b) } else { (b, a) };
    let distance = (large.exponent - small.exponent).min(127);
    let kept = small.significand >> distance;
    let aligned = kept | u128::from(kept << distance != small.significand);
    let significand = if a.is_negative == b.is_negative {
        large.significand + aligned
    } else {
        large.significand - aligned
    };
    Finite { significand, ..large }
}

pub(super) fn product(a: Value, b: Value) -> Value {
    let is_negative = a.is_negative() != b.is_negative();
    match (a, b) {
        (Nan { .. }, _) | (_, Nan { .. }) => propagate_nan(a, b),
        (Value::Finite(a), Value::Finite(b)) => Value::Finite(Finite {
            is_negative,
            significand: a.significand * b.significand,
            exponent: a.exponent + b.exponent,
        }),
        _ if a.is_zero() || b.is_zero() => INVALID,
        _ => Infinity { is_negative },
    }
}

pub(super) fn quotient(a: Value, b: Value) -> Value {
    let is_negative = a.is_negative() != b.is_negative();
    match (a, b) {
        (Nan { .. }, _) | (_, Nan { .. }) => propagate_nan(a, b),
        (Infinity { .. }, Infinity { .. }) => INVALID,
        (Infinity { .. }, _) => Infinity { is_negative },
        (_, Infinity { .. }) => Value::zero(is_negative),
        _ if a.is_zero() && b.is_zero() => INVALID,
        _ if a.is_zero() => Value::zero(is_negative),
        _ if b.is_zero() => Infinity { is_negative },
        (Value::Finite(a), Value::Finite(b)) => {
            let a = a.normalised(126);
            let whole = a.significand / b.significand;
            let significand = whole | u128::from(whole * b.significand != a.significand);
            Value::Finite(Finite { is_negative, significand, exponent: a.exponent - b.exponent })
        }
    }
}

pub(super) fn square_root(value: Value) -> Value {
    match value {
        _ if value.is_zero() => value,
        _ if value.is_negative() => INVALID,
        Nan { .. } | Infinity { .. } => value,
        Value::Finite(square) => {
            let square = square.normalised(125);
            let square = if square.exponent % 2 == 0 { square } else { square.normalised(126) };
            let root = square.significand.isqrt();
            let significand = root | u128::from(root * root != square.significand);
            Value::Finite(Finite { is_negative: false, significand, exponent: square.exponent / 2 })
        }
    }
}
