//! What these allocators, besides the [shared events](mcc_regalloc::Event), put in the [decision log](mcc_mir::log).

use derive_more::Display;
use mcc_mir::log::listed;
use mcc_mir::{Block, Decision, InstId, VReg};
use mcc_target::Reg;

/// One decision.
#[derive(Clone, Debug, Display, PartialEq)]
#[allow(missing_docs, reason = "each variant's text says what its fields are")]
pub enum Event {
    /// A node left the graph for the stack, and its costs passed to its neighbours.
    #[display("folded {_0} at degree {_1}")]
    Folded(VReg, u32),
    /// A part of a value's life had its turn to be coloured. `figure` is what it was ranked by.
    #[display("gave {} to the {kind} of {vreg} ({figure:.2}) in{}", outcome.map_or("no colour", Reg::name), listed(blocks))]
    Weighed { vreg: VReg, kind: &'static str, blocks: Vec<Block>, figure: f32, outcome: Option<Reg> },
    /// One live range lost its register to another. Each comes with its weight.
    #[display("{} ({:.2}) lost {reg} to {} ({:.2})", loser.0, loser.1, winner.0, winner.1)]
    Displaced { reg: Reg, loser: (VReg, f32), winner: (VReg, f32) },
    /// A live range is about to be split. `fitted` is the register that a piece is cut to fit, and the
    /// spill code that would then remain.
    #[display("cut {} (spill cost {:.2}) {method}{}", whole.0, whole.1, fitted.map_or(String::new(), |(reg, cost)| format!(" for {reg}, at cost {cost:.2}")))]
    Cut { whole: (VReg, f32), method: &'static str, fitted: Option<(Reg, f32)> },
    #[display("{_0} finds its global in {_1}")]
    Promoted(InstId, Reg),
}

impl Decision for Event {}
