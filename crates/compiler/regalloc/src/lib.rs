//! Register allocation: the allocators, the parts that they share, and their checker.
//!
//! An [`Allocator`] takes a function in SSA or virtual form and leaves it allocated. It only
//! chooses where values live; spill code, parallel moves and the final rewriting are shared.
//! [`check`] then proves the result right, whichever allocator made it.
//!
//! Operands that the calling convention fixes are hints, never precoloured nodes: their values may be
//! in any register, in a spill slot or nowhere (a constant), and a parallel move beside the instruction
//! puts them right. That is how a call passes 16 arguments when only 3 registers may be allocated.
//!
//! This crate is internal to mcc: its API may change in any release.

pub mod basic;
pub mod briggs;
pub mod chaitin;
mod check;
pub mod coalesce;
pub mod cost;
pub mod fast;
pub mod greedy;
pub mod hfg;
pub mod interference;
mod intervals;
pub mod irc;
pub mod linear_scan;
mod live_set;
pub mod local;
pub mod ls_range;
pub mod moves;
pub mod palette;
pub mod pbqp;
mod pre_spill;
mod pressure_cap;
pub mod priority;
pub mod rewrite;
pub mod rounds;
pub mod select;
mod settings;
pub mod simplify;
pub mod slots;
mod spans;
pub mod spill;
pub mod ssa;
pub mod victims;
pub mod wall;

pub use check::check;
pub use pre_spill::pre_spill;
pub use settings::{Settings, SpillRule};

use mcc_mir::Function;
use mcc_mir::log::Log;

/// How many rivals of a victim the log names.
const RIVALS: usize = 3;

/// The signature of every allocator.
pub type Allocator = fn(&mut Function, Settings, &mut Log);

/// What an allocator of whole programs decides before any function is allocated.
pub trait ProgramPlan: Sync {
    /// Allocates one of the functions that it was made for.
    fn allocate(&self, function: &mut Function, log: &mut Log);

    /// Then changes that function's loads and stores of the globals that live in registers.
    fn promote(&self, function: &mut Function, log: &mut Log);
}

/// The signature of an allocator of whole programs. It is given the functions, the rest of their
/// module, and whether that is all of the program but the library.
pub type Planner = fn(&mut [Function], &mcc_mir::Module, bool, Settings) -> Box<dyn ProgramPlan>;
