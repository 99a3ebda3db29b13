//! What these schedulers put in the [decision log](mcc_mir::log).

use derive_more::Display;
use mcc_mir::log::listed;
use mcc_mir::{Block, Decision, InstId};

/// One decision.
#[derive(Clone, Debug, Display, PartialEq)]
#[allow(missing_docs, reason = "each variant's text says what its fields are")]
pub enum Event {
    /// These blocks, each the likeliest successor of the last, are scheduled as one.
    #[display("formed the trace{}", listed(_0))]
    Traced(Vec<Block>),
    /// These blocks run under the same conditions, and have so many instructions for each cycle of their critical paths.
    #[display("parallelism {_1:.2} in region{}", listed(_0))]
    Estimated(Vec<Block>, f32),
    #[display("duplicated {_0} as {_1} ({_2})")]
    Duplicated(Block, Block, &'static str),
    #[display("moved {inst} from {from} to {to} ({reason})")]
    Moved { inst: InstId, from: Block, to: Block, reason: &'static str },
    #[display("copied {inst} to {to} as {copy} ({reason})")]
    Copied { inst: InstId, copy: InstId, to: Block, reason: &'static str },
    #[display("refused to move {_0} ({_1})")]
    Refused(InstId, &'static str),
    #[display("delayed {_0} by {_1} cycles")]
    Delayed(InstId, u32),
    /// An instruction went down its block, or up if the number is negative, to shorten a live range.
    #[display("shifted {_0} by {_1:+} places")]
    Shifted(InstId, i32),
}

impl Decision for Event {}
