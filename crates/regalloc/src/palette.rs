//! Which register to take when several would do.
//!
//! A caller-saved register is free. A callee-saved one, or `ra` in a function that makes no call,
//! is *unopened* until its first use, which costs a save and a restore; after that it is free too.

use mcc_mir::{Function, Op};
use mcc_target::{Reg, RegSet, abi};

/// `x8` to `x15` and `f8` to `f15`, which most compressed instructions are limited to.
pub const COMPRESSIBLE: RegSet = RegSet::from_bits(0x0000_ff00_0000_ff00);

/// The registers that a function must save before it uses them.
pub const PRESERVED: RegSet = abi::CALLEE_SAVED.with(Reg::RA);

/// The registers that are unopened before anything is allocated.
pub fn unopened(function: &Function) -> RegSet {
    let calls = function.insts().any(|inst| matches!(inst.op, Op::Call(_)));
    if calls { abi::CALLEE_SAVED } else { PRESERVED }
}

/// Those of `choices` that are also `preferred`, or all of them if none is.
#[inline]
pub fn narrow(choices: RegSet, preferred: RegSet) -> RegSet {
    if (choices & preferred).is_empty() { choices } else { choices & preferred }
}

/// The best of `free`: one that is open, then one that is caller-saved, then one that compresses.
#[inline]
pub fn cheapest(free: RegSet, unopened: RegSet) -> RegSet {
    [!unopened, !PRESERVED, COMPRESSIBLE, !RegSet::from(Reg::RA)].into_iter().fold(free, narrow)
}
