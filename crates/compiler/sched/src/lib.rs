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
//! | [`ips`], [`ips_bradlee`] | Latency while registers are plentiful, and then pressure |
//! | [`win_wong`] | The latest start that costs no time |
//! | [`silvera`] | Latency, and then pressure as far as the core's window hides it |
//!
//! Others also move code between blocks, with the help of [`global`]:
//!
//! | Module | Works on |
//! |---|---|
//! | [`superblock`], [`td_bu`], [`td_bu_csr`] | Likely paths that have one entry |
//! | [`region`], [`raser`] | Regions of equal control dependence |
//!
//! [`check_global`] judges them all. [`modulo`] overlaps the trips of a loop, and [`check_pipelines`] judges it.
//! [`estimate`] says how long finished code takes.
//!
//! This crate is internal to mcc: its API may change in any release.

pub mod balanced;
mod checker;
pub mod critical_path;
mod estimate;
pub mod global;
mod graph;
pub mod ips;
pub mod ips_bradlee;
mod list;
mod loop_variables;
pub mod modulo;
pub mod pressure;
pub mod random;
pub mod raser;
pub mod region;
mod replay;
mod reservations;
pub mod silvera;
mod stopwatch;
pub mod superblock;
pub mod td_bu;
pub mod td_bu_csr;
pub mod win_wong;

pub use checker::{check, check_global, check_pipelines};
pub use estimate::estimate;
pub use graph::{Graph, Node, reads_use_late};
pub use list::{Candidate, Picker, Region, WINDOW, is_barrier, permute, schedule_blocks};
pub use loop_variables::LoopVariables;

use mcc_mir::{Budget, Registers};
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
    /// How long a scheduler may search.
    pub budget: Budget,
}

impl<'a> Machine<'a> {
    /// A machine with the usual seed and budget.
    pub fn new(core: &'a Core, registers: Registers) -> Machine<'a> {
        Machine { core, registers, seed: 0, budget: Budget::default() }
    }
}
