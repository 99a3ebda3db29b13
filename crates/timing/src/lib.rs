//! What a sequence of instructions costs on a core (internal to mcc).
//!
//! This crate knows nothing of programs. Schedulers ask it when a value is [`Ready`] and what fits
//! in a cycle ([`IssueState`]).

mod issue;
mod latency;

pub use issue::IssueState;
pub use latency::{Ready, is_alu, latency, reads_late};

/// A point in time, counted in cycles.
pub type Cycle = u64;
