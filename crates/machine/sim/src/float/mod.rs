//! IEEE 754 arithmetic exactly as RISC-V does it: five rounding modes, five flags, canonical NaNs.
//!
//! Every operation can be done in integers: `exact` finds the unrounded result, and [`Unit::round`]
//! rounds it once. That is slow, and Rust can neither set the host's rounding mode nor read its
//! flags. But flags are sticky and nearly every program soon raises *inexact*. From then on, when
//! rounding to nearest, a host result that is neither tiny, infinite nor NaN can raise nothing new,
//! and so is used as it is.

mod exact;
mod format;

pub(crate) use format::Float;

use format::{Finite, Value};
use mcc_target::RoundingMode;
use std::cmp::Ordering;

const INEXACT: u8 = 1;
const UNDERFLOW: u8 = 2;
const OVERFLOW: u8 = 4;
const DIVIDE_BY_ZERO: u8 = 8;
const INVALID: u8 = 16;

/// The rounding mode for one operation, and the flags raised so far.
pub(crate) struct Unit {
    pub mode: RoundingMode,
    pub flags: u8,
}

impl Unit {
    pub fn add<F: Float>(&mut self, a: F, b: F) -> F {
        self.choose(a + b, |unit| unit.sum(a.unpack(), b.unpack()))
    }

    pub fn multiply<F: Float>(&mut self, a: F, b: F) -> F {
        self.choose(a * b, |_| exact::product(a.unpack(), b.unpack()))
    }

    /// `a * b + c`, rounded once.
    pub fn fused<F: Float>(&mut self, a: F, b: F, c: F) -> F {
        self.choose(a.host_fused(b, c), |unit| unit.sum(exact::product(a.unpack(), b.unpack()), c.unpack()))
    }

    pub fn divide<F: Float>(&mut self, a: F, b: F) -> F {
        self.choose(a / b, |unit| {
            unit.raise(DIVIDE_BY_ZERO, b.magnitude() == 0 && (1..F::INFINITY).contains(&a.magnitude()));
            exact::quotient(a.unpack(), b.unpack())
        })
    }

    pub fn square_root<F: Float>(&mut self, a: F) -> F {
        self.choose(a.host_square_root(), |_| exact::square_root(a.unpack()))
    }

    pub fn convert<From: Float, To: Float>(&mut self, a: From) -> To {
        self.round(a.unpack())
    }

    pub fn convert_integer<F: Float>(&mut self, value: i128) -> F {
        self.round(Value::Finite(Finite {
            is_negative: value < 0,
            significand: value.unsigned_abs(),
            exponent: 0,
        }))
    }

    /// What is out of range gives the nearer limit, and a NaN the upper one.
    pub fn round_to_integer<F: Float>(&mut self, a: F, least: i128, greatest: i128) -> i128 {
        if let Value::Finite(number) = a.unpack()
            && number.exponent <= 64
        {
            let (magnitude, is_inexact) = self.round_at(number, 0);
            let value = if number.is_negative { -(magnitude as i128) } else { magnitude as i128 };
            if (least..=greatest).contains(&value) {
                self.raise(INEXACT, is_inexact);
                return value;
            }
        }
        self.flags |= INVALID;
        if a.is_negative() && !a.is_nan() { least } else { greatest }
    }

    /// A quiet comparison: only a signalling NaN is invalid.
    pub fn equal<F: Float>(&mut self, a: F, b: F) -> bool {
        self.raise(INVALID, a.is_signalling() || b.is_signalling());
        a == b
    }

    /// A signalling comparison: any NaN is invalid.
    pub fn order<F: Float>(&mut self, a: F, b: F) -> Option<Ordering> {
        self.raise(INVALID, a.is_nan() || b.is_nan());
        a.partial_cmp(&b)
    }

    /// The minimum for `Less` and the maximum for `Greater`. A number beats a NaN, and -0 < +0.
    pub fn extreme<F: Float>(&mut self, a: F, b: F, wanted: Ordering) -> F {
        self.raise(INVALID, a.is_signalling() || b.is_signalling());
        match a.partial_cmp(&b).map(|order| order.then(b.is_negative().cmp(&a.is_negative()))) {
            Some(order) if order == wanted => a,
            None if a.is_nan() && b.is_nan() => F::canonical_nan(),
            None if b.is_nan() => a,
            _ => b,
        }
    }

    fn raise(&mut self, flags: u8, condition: bool) {
        self.flags |= if condition { flags } else { 0 };
    }

    fn sum(&self, a: Value, b: Value) -> Value {
        exact::sum(a, b, self.mode == RoundingMode::Down)
    }

    /// The host's result if that is sure to be right, and otherwise the exact one, rounded.
    #[inline(always)]
    fn choose<F: Float>(&mut self, host: F, exact: impl FnOnce(&mut Unit) -> Value) -> F {
        let is_ordinary = F::LEAST_NORMAL < host.magnitude() && host.magnitude() < F::INFINITY;
        if is_ordinary && self.mode == RoundingMode::NearestEven && self.flags & INEXACT != 0 {
            return host;
        }
        let value = exact(self);
        self.round(value)
    }

    fn round<F: Float>(&mut self, value: Value) -> F {
        match value {
            Value::Nan { is_invalid } => {
                self.raise(INVALID, is_invalid);
                F::canonical_nan()
            }
            Value::Infinity { is_negative } => F::with_sign(is_negative, F::INFINITY),
            Value::Finite(number) if value.is_zero() => F::with_sign(number.is_negative, 0),
            Value::Finite(number) => F::with_sign(number.is_negative, self.round_magnitude::<F>(number)),
        }
    }

    fn round_magnitude<F: Float>(&mut self, number: Finite) -> u64 {
        // The exponent of the last place if the format's range had no lower end.
        let last_place = number.exponent + number.significand.ilog2() as i32 - F::FRACTION_BITS;
        let scale = (last_place - F::LEAST_EXPONENT).max(0);
        let (significand, is_inexact) = self.round_at(number, F::LEAST_EXPONENT + scale);
        self.raise(INEXACT, is_inexact);
        if is_inexact && last_place < F::LEAST_EXPONENT {
            // RISC-V judges tininess after rounding, which may carry up to the least normal number.
            let carry = self.round_at(number, last_place).0 >> (F::FRACTION_BITS + 1);
            self.raise(UNDERFLOW, last_place + (carry as i32) < F::LEAST_EXPONENT);
        }
        // The hidden one, and any carry out of the significand, add to the exponent field.
        let magnitude = ((scale as u128) << F::FRACTION_BITS) + significand;
        if magnitude < F::INFINITY.into() {
            return magnitude as u64;
        }
        self.flags |= OVERFLOW | INEXACT;
        if self.rounds_away(number.is_negative, false, Ordering::Greater) {
            F::INFINITY
        } else {
            F::INFINITY - 1
        }
    }

    /// The magnitude in whole units of two to the `exponent`, and whether that changed it.
    fn round_at(&self, number: Finite, exponent: i32) -> (u128, bool) {
        let dropped = exponent - number.exponent;
        if dropped <= 0 {
            return (number.significand << -dropped, false);
        }
        let kept = number.significand.unbounded_shr(dropped as u32);
        let rest = number.significand - kept.unbounded_shl(dropped as u32);
        let against_half = if dropped > 128 { Ordering::Less } else { rest.cmp(&(1 << (dropped - 1))) };
        let is_raised = rest != 0 && self.rounds_away(number.is_negative, kept % 2 == 1, against_half);
        (kept + u128::from(is_raised), rest != 0)
    }

    /// Whether an inexact result moves away from zero, given how the rest compares with half a unit.
    fn rounds_away(&self, is_negative: bool, is_odd: bool, against_half: Ordering) -> bool {
        match self.mode {
            RoundingMode::TowardZero => false,
            RoundingMode::Down => is_negative,
            RoundingMode::Up => !is_negative,
            RoundingMode::NearestAway => against_half.is_ge(),
            RoundingMode::NearestEven | RoundingMode::Dynamic => {
                against_half.is_gt() || against_half.is_eq() && is_odd
            }
        }
    }
}
