//! What the searches put in the [decision log](mcc_mir::log).

use crate::Verdict;
use derive_more::Display;
use mcc_mir::{Block, Decision, InstId};
use mcc_target::Opcode;

/// One decision.
#[derive(Clone, Debug, Display, PartialEq)]
#[allow(missing_docs, reason = "each variant's text says what its fields are")]
pub enum Event {
    /// A search chose other instructions for some work than selection had. This is one of them.
    #[display("selected {inst} ({opcode}) for the work of {instead_of}")]
    Selected { inst: InstId, opcode: Opcode, instead_of: InstId },
    #[display("moved {inst} from {from} to {to} ({reason})")]
    Moved { inst: InstId, from: Block, to: Block, reason: &'static str },
    #[display("searched {_0}: {_1}")]
    Searched(Block, Verdict),
}

impl Decision for Event {}
