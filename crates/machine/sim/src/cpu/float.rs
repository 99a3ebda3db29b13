//! The F and D instructions: which operation each is, on which format.
//!
//! A single is kept in the low half of a register whose high half is all ones, so that it reads as
//! a NaN if taken for a double. An operand that is not *boxed* like that counts as a NaN.

use super::{Cpu, Operation, word};
use crate::float::{Float, Unit};
use mcc_target::Opcode::*;
use mcc_target::RoundingMode;
use std::cmp::Ordering;

const BOX: u64 = 0xffff_ffff << 32;

#[inline(always)]
pub(super) fn boxed(single: u32) -> u64 {
    BOX | u64::from(single)
}

fn single(result: f32) -> u64 {
    boxed(result.to_bits())
}

fn unboxed(register: u64) -> f32 {
    if register >= BOX { f32::from_bits(register as u32) } else { f32::canonical_nan() }
}

impl Cpu {
    /// The value for `rd`, or `None` if the instruction is illegal.
    #[inline(always)]
    pub(super) fn float(&mut self, operation: &Operation) -> Option<u64> {
        let mode = match operation.rounding {
            RoundingMode::Dynamic if self.rounding == 0 => RoundingMode::NearestEven,
            RoundingMode::Dynamic if operation.opcode.format().is_rounded() => {
                RoundingMode::from_bits(self.rounding.into()).filter(|&mode| mode != RoundingMode::Dynamic)?
            }
            mode => mode,
        };
        let mut unit = Unit { mode, flags: self.flags };
        let bits = [operation.rs1, operation.rs2, operation.rs3].map(|register| self.get(register));
        let (integer, [x, y, z], [a, b, c]) = (bits[0], bits.map(unboxed), bits.map(f64::from_bits));
        let result = match operation.opcode {
            FaddS => single(unit.add(x, y)),
            FsubS => single(unit.add(x, -y)),
            FmulS => single(unit.multiply(x, y)),
            FdivS => single(unit.divide(x, y)),
            FsqrtS => single(unit.square_root(x)),
            FmaddS => single(unit.fused(x, y, z)),
            FmsubS => single(unit.fused(x, y, -z)),
            FnmsubS => single(unit.fused(-x, y, z)),
            FnmaddS => single(unit.fused(-x, y, -z)),
            FsgnjS => single(x.copysign(y)),
            FsgnjnS => single(x.copysign(-y)),
            FsgnjxS => single(if y.is_sign_negative() { -x } else { x }),
            FminS => single(unit.extreme(x, y, Ordering::Less)),
            FmaxS => single(unit.extreme(x, y, Ordering::Greater)),
            FeqS => unit.equal(x, y).into(),
            FltS => unit.order(x, y).is_some_and(Ordering::is_lt).into(),
            FleS => unit.order(x, y).is_some_and(Ordering::is_le).into(),
            FcvtWS => word(unit.round_to_integer(x, i32::MIN.into(), i32::MAX.into()) as u32),
            FcvtWuS => word(unit.round_to_integer(x, 0, u32::MAX.into()) as u32),
            FcvtLS => unit.round_to_integer(x, i64::MIN.into(), i64::MAX.into()) as u64,
            FcvtLuS => unit.round_to_integer(x, 0, u64::MAX.into()) as u64,
            FcvtSW => single(unit.convert_integer((integer as i32).into())),
            FcvtSWu => single(unit.convert_integer((integer as u32).into())),
            FcvtSL => single(unit.convert_integer((integer as i64).into())),
            FcvtSLu => single(unit.convert_integer(integer.into())),
            FcvtSD => single(unit.convert(a)),
            FclassS => x.class_mask(),
            FmvXW => word(integer as u32),
            FmvWX => boxed(integer as u32),

            FaddD => unit.add(a, b).bits(),
            FsubD => unit.add(a, -b).bits(),
            FmulD => unit.multiply(a, b).bits(),
            FdivD => unit.divide(a, b).bits(),
            FsqrtD => unit.square_root(a).bits(),
            FmaddD => unit.fused(a, b, c).bits(),
            FmsubD => unit.fused(a, b, -c).bits(),
            FnmsubD => unit.fused(-a, b, c).bits(),
            FnmaddD => unit.fused(-a, b, -c).bits(),
            FsgnjD => a.copysign(b).bits(),
            FsgnjnD => a.copysign(-b).bits(),
            FsgnjxD => (if b.is_sign_negative() { -a } else { a }).bits(),
            FminD => unit.extreme(a, b, Ordering::Less).bits(),
            FmaxD => unit.extreme(a, b, Ordering::Greater).bits(),
            FeqD => unit.equal(a, b).into(),
            FltD => unit.order(a, b).is_some_and(Ordering::is_lt).into(),
            FleD => unit.order(a, b).is_some_and(Ordering::is_le).into(),
            FcvtWD => word(unit.round_to_integer(a, i32::MIN.into(), i32::MAX.into()) as u32),
            FcvtWuD => word(unit.round_to_integer(a, 0, u32::MAX.into()) as u32),
            FcvtLD => unit.round_to_integer(a, i64::MIN.into(), i64::MAX.into()) as u64,
            FcvtLuD => unit.round_to_integer(a, 0, u64::MAX.into()) as u64,
            FcvtDW => f64::from(integer as i32).bits(),
            FcvtDWu => f64::from(integer as u32).bits(),
            FcvtDL => unit.convert_integer::<f64>((integer as i64).into()).bits(),
            FcvtDLu => unit.convert_integer::<f64>(integer.into()).bits(),
            FcvtDS => unit.convert::<f32, f64>(x).bits(),
            FclassD => a.class_mask(),
            FmvXD | FmvDX => integer,
            _ => return None,
        };
        self.flags = unit.flags;
        Some(result)
    }
}
