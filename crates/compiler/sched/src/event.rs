//! What the list scheduler and the software pipeliner put in the [decision log](mcc_mir::log).

use derive_more::Display;
use mcc_mir::log::over;
use mcc_mir::{Block, Decision, InstId};
use mcc_source::format::counted;

/// One decision.
#[derive(Clone, Debug, Display, PartialEq)]
#[allow(missing_docs, reason = "each variant's text says what its fields are")]
pub enum Event {
    /// The list scheduler issued an instruction. `cycle` counts from the start of the block, `stalled` cycles
    /// passed with nothing issued, and `rivals` are the other instructions whose dependences were met.
    #[display("{block} cycle {cycle}: picked {inst} ({reason}){}{}", stall(*stalled), over(rivals))]
    Picked { block: Block, inst: InstId, cycle: u32, stalled: u32, reason: &'static str, rivals: Vec<InstId> },
    /// The trips of a loop now overlap, `stages` at a time. `least` is what its pipes and recurrences allow.
    #[display("pipelined {block} in {}: {cycles} cycles a trip, from {before}; the least is {least}", counted((*stages).into(), "stage"))]
    Pipelined { block: Block, stages: u32, cycles: f32, before: f32, least: u32 },
    /// An instruction got its place in the kernel of a pipeline, `stage` trips behind the newest.
    #[display("put {inst} in stage {stage}, cycle {cycle}")]
    Staged { inst: InstId, stage: u32, cycle: u32 },
    #[display("did not pipeline {_0} ({_1})")]
    NotPipelined(Block, &'static str),
    #[display("put {_0} back in its old order, which goes round faster")]
    Restored(Block),
}

impl Decision for Event {}

fn stall(cycles: u32) -> String {
    if cycles > 0 { format!(" after a stall of {cycles}") } else { String::new() }
}
