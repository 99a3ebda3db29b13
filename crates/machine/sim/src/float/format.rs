//! The two IEEE 754 formats, and numbers taken apart into sign, significand and exponent.

use std::num::FpCategory;
use std::ops::{Add, Div, Mul};

/// `f32` or `f64`.
pub(crate) trait Float:
    Copy + PartialOrd + Add<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// The stored bits of the significand.
    const FRACTION_BITS: i32;
    const EXPONENT_BITS: i32;
    const SIGN: u64 = 1 << (Self::FRACTION_BITS + Self::EXPONENT_BITS);
    const INFINITY: u64 = Self::SIGN - Self::LEAST_NORMAL;
    const LEAST_NORMAL: u64 = 1 << Self::FRACTION_BITS;
    const QUIET: u64 = Self::LEAST_NORMAL / 2;
    /// The least subnormal is two to this power.
    const LEAST_EXPONENT: i32 = 2 - (1 << (Self::EXPONENT_BITS - 1)) - Self::FRACTION_BITS;

    fn bits(self) -> u64;
    fn with_bits(bits: u64) -> Self;
    fn category(self) -> FpCategory;
    fn host_fused(self, factor: Self, addend: Self) -> Self;
    fn host_square_root(self) -> Self;

    /// The one NaN that RISC-V arithmetic gives; payloads are never passed on.
    fn canonical_nan() -> Self {
        Self::with_bits(Self::INFINITY | Self::QUIET)
    }

    fn with_sign(is_negative: bool, magnitude: u64) -> Self {
        Self::with_bits(if is_negative { Self::SIGN | magnitude } else { magnitude })
    }

    fn is_negative(self) -> bool {
        self.bits() & Self::SIGN != 0
    }

    fn magnitude(self) -> u64 {
        self.bits() & !Self::SIGN
    }

    fn is_nan(self) -> bool {
        self.magnitude() > Self::INFINITY
    }

    fn is_signalling(self) -> bool {
        self.is_nan() && self.bits() & Self::QUIET == 0
    }

    /// The result of `fclass`: bits 0 to 7 run from negative to positive infinity.
    fn class_mask(self) -> u64 {
        let distance_from_zero = match self.category() {
            FpCategory::Nan => return if self.is_signalling() { 1 << 8 } else { 1 << 9 },
            FpCategory::Zero => 0,
            FpCategory::Subnormal => 1,
            FpCategory::Normal => 2,
            FpCategory::Infinite => 3,
        };
        if self.is_negative() { 8 >> distance_from_zero } else { 16 << distance_from_zero }
    }

    fn unpack(self) -> Value {
        let is_negative = self.is_negative();
        if self.is_nan() {
            return Value::Nan { is_invalid: self.is_signalling() };
        } else if self.magnitude() == Self::INFINITY {
            return Value::Infinity { is_negative };
        }
        // Subnormals share the scale of the least normal numbers, but lack the hidden one.
        let scale = (self.magnitude() >> Self::FRACTION_BITS).max(1) - 1;
        let significand = (self.magnitude() - (scale << Self::FRACTION_BITS)).into();
        Value::Finite(Finite { is_negative, significand, exponent: Self::LEAST_EXPONENT + scale as i32 })
    }
}

macro_rules! float {
    ($float:ty, $bits:ty, $exponent_bits:literal) => {
        impl Float for $float {
            const FRACTION_BITS: i32 = <$float>::MANTISSA_DIGITS as i32 - 1;
            const EXPONENT_BITS: i32 = $exponent_bits;

            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as $bits)
            }

            fn category(self) -> FpCategory {
                self.classify()
            }

            fn host_fused(self, factor: Self, addend: Self) -> Self {
                self.mul_add(factor, addend)
            }

            fn host_square_root(self) -> Self {
                self.sqrt()
            }
        }
    };
}

float!(f32, u32, 8);
float!(f64, u64, 11);

/// An operand, or a result before rounding.
#[derive(Clone, Copy)]
pub(crate) enum Value {
    /// `is_invalid` if it comes from a signalling NaN or from an operation with no answer.
    Nan {
        is_invalid: bool,
    },
    Infinity {
        is_negative: bool,
    },
    Finite(Finite),
}

/// `significand` times two to the `exponent`, with a sign. It may be zero.
#[derive(Clone, Copy)]
pub(crate) struct Finite {
    pub is_negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Finite {
    /// The same nonzero number, with its highest one moved up to bit `top`.
    pub fn normalised(self, top: u32) -> Finite {
        let shift = top - self.significand.ilog2();
        Finite { significand: self.significand << shift, exponent: self.exponent - shift as i32, ..self }
    }
}
