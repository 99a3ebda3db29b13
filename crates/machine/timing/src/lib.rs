//! What a sequence of instructions costs on a core (internal to mcc).
//!
//! This crate knows nothing of programs. Schedulers ask it when a value is [`Ready`] and what fits
//! in a cycle ([`IssueState`]). The simulator feeds each [`Block`] that it runs to a [`Model`],
//! which applies the same rules, predicts branches and says where the cycles went.

mod block;
mod cost;
mod in_order;
mod issue;
mod latency;
mod model;
mod out_of_order;
mod predictor;

pub use block::{Block, Link};
pub use cost::{Cost, Stall};
pub use issue::IssueState;
pub use latency::{Ready, is_alu, latency, reads_late};
pub use model::Model;

/// A point in time, counted in cycles.
pub type Cycle = u64;
