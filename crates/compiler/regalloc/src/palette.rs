//! Which register to take when several would do.
//!
//! A caller-saved register is free. A callee-saved one, or `ra` in a function that makes no call,
//! is *unsaved* at first. Its first use makes the function save and restore it, and after that it is free too.

use mcc_mir::{Function, Op};
use mcc_target::{Reg, RegSet, abi};

/// `x8` to `x15` and `f8` to `f15`, which most compressed instructions are limited to.
pub const COMPRESSIBLE: RegSet = RegSet::from_bits(0x0000_ff00_0000_ff00);

/// The registers that a convention may make a function save before it uses them.
pub const PRESERVED: RegSet = abi::S_REGISTERS.with(Reg::RA);

/// The registers that are unsaved before anything is allocated. A function that calls saves `ra` anyway.
pub fn unsaved(function: &Function) -> RegSet {
    let calls = function.insts().any(|inst| matches!(inst.op, Op::Call(_)));
    if calls { function.abi.callee_saved } else { function.abi.preserved() }
}

/// Those of `choices` that are also `preferred`, or all of them if none is.
#[inline]
pub fn narrow(choices: RegSet, preferred: RegSet) -> RegSet {
    if (choices & preferred).is_empty() { choices } else { choices & preferred }
}

/// The best of `free`: one that needs no new save, then one that is caller-saved, then one that compresses.
#[inline]
pub fn cheapest(free: RegSet, unsaved: RegSet) -> RegSet {
    [!unsaved, !PRESERVED, COMPRESSIBLE, !RegSet::from(Reg::RA)].into_iter().fold(free, narrow)
}

/// The last of the [`cheapest`], which leaves the first argument registers to the values that want them.
#[inline]
pub fn unhinted(free: RegSet, unsaved: RegSet) -> Option<Reg> {
    cheapest(free, unsaved).bits().checked_ilog2().map(|index| Reg::from_index(index as usize))
}

/// For each register, the frequency of the moves that choosing it would remove.
pub struct Votes {
    earnings: [f32; Reg::COUNT],
    named: RegSet,
}

impl Default for Votes {
    fn default() -> Votes {
        Votes { earnings: [0.0; Reg::COUNT], named: RegSet::EMPTY }
    }
}

impl Votes {
    /// Counts a move that runs `weight` times and that `reg` would remove.
    pub fn add(&mut self, reg: Reg, weight: f32) {
        self.earnings[reg.index()] += weight;
        self.named.insert(reg);
    }

    /// The one of `free` that earns most, if any was named.
    pub fn winner(&self, free: RegSet) -> Option<Reg> {
        (free & self.named)
            .iter()
            .max_by(|a, b| self.earnings[a.index()].total_cmp(&self.earnings[b.index()]))
    }
}

impl FromIterator<(Reg, f32)> for Votes {
    fn from_iter<I: IntoIterator<Item = (Reg, f32)>>(wishes: I) -> Votes {
        let mut votes = Votes::default();
        for (reg, weight) in wishes {
            votes.add(reg, weight);
        }
        votes
    }
}
