//! What the joint techniques put in the [decision log](mcc_mir::log).

use derive_more::Display;
use mcc_mir::log::listed;
use mcc_mir::{Block, Decision, InstId, VReg};

/// One decision.
#[derive(Clone, Debug, Display, PartialEq)]
#[allow(missing_docs, reason = "each variant's text says what its fields are")]
pub enum Event {
    /// An edge was added to a dependence graph.
    #[display("put {earlier} before {later} ({reason}); the critical path grew by {growth}")]
    Sequenced { earlier: InstId, later: InstId, growth: u32, reason: &'static str },
    /// More values could be live at once than there are registers.
    #[display("{block} has {supply} registers for the excessive set{}", listed(members))]
    ExcessiveValues { block: Block, supply: usize, members: Vec<VReg> },
    /// More instructions could issue at once than there are pipes.
    #[display("{supply} can issue together of the excessive set{}", listed(members))]
    ExcessiveInsts { supply: usize, members: Vec<InstId> },
    /// Each of these values hands its register to the next, whose instruction reads it last.
    #[display("formed the lineage{}", listed(_0))]
    Lineage(Vec<VReg>),
    /// The lineage that starts with the second value continues the one that starts with the first.
    #[display("fused the lineages of {_0} and {_1}")]
    Fused(VReg, VReg),
    /// These values can use one register in turn, in every legal order.
    #[display("formed the chain{}", listed(_0))]
    Chain(Vec<VReg>),
    /// The two share a colour, although their instructions could have issued together.
    #[display("dropped the parallel edge between {_0} and {_1}")]
    ParallelEdgeDropped(VReg, VReg),
}

impl Decision for Event {}
