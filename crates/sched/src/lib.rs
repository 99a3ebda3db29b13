//! Instruction scheduling.
//!
//! A block is cut into *regions* at calls, and at [`WINDOW`] instructions. Each region
//! becomes a dependence [`Graph`], which the list scheduler empties in an order that a
//! [`Picker`] chooses. A strategy is a picker and an entry point:
//!
//! | Module | Chooses by |
//! |---|---|
//! | [`critical_path`] | Latency alone, before or after allocation |
//! | [`balanced`] | Latency, within a register budget |
//! | [`random`] | Chance, to expose missing dependences |
//!
//! [`check`] judges them all. This crate is internal to mcc: its API may change in any release.

pub mod balanced;
mod checker;
pub mod critical_path;
mod graph;
mod list;
mod loop_variables;
pub mod random;

pub use checker::check;
pub use graph::{Graph, Node};
pub use list::{Candidate, Picker, Region, WINDOW, is_barrier, schedule_blocks};
pub use loop_variables::LoopVariables;

use mcc_mir::Registers;
use mcc_target::Core;

/// What a scheduler aims at.
#[derive(Clone, Copy, Debug)]
pub struct Machine<'a> {
    /// The core whose latencies and pipes count.
    pub core: &'a Core,
    /// The registers that will be allocated.
    pub registers: Registers,
    /// Starts the choices of [`random`].
    pub seed: u64,
}
