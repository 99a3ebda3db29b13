//! Register allocation: the allocators, the parts that they share, and their checker.
//!
//! An [`Allocator`] takes a function in SSA or virtual form and leaves it allocated. It only
//! chooses where values live; spill code, parallel moves and the final rewriting are shared.
//! [`check`] then proves the result right, whichever allocator made it.
//!
//! | Modules | Job |
//! |---|---|
//! | [`ssa`] | The default allocator, which spills first and then colours |
//! | [`chaitin`], [`briggs`], [`irc`] | The textbook's graph colourers |
//! | [`rounds`], [`interference`], [`coalesce`], [`simplify`], [`victims`], [`select`], [`spill`] | Their steps, in order |
//! | [`fast`], [`local`] | The allocator of `-O0`, which takes one block at a time |
//! | [`cost`], [`palette`], [`moves`], [`rewrite`], [`slots`] | What all share: costs, the choice of a register, and writing the code |
//! | [`pre_spill`], [`pressure_cap`] | Bounds on the work for huge functions |
//!
//! The other published allocators are in `research/allocators`.
//!
//! Operands that the calling convention fixes are hints, never precoloured nodes: their values may be
//! in any register, in a spill slot or nowhere (a constant), and a parallel move beside the instruction
//! puts them right. That is how a call passes 16 arguments when only 3 registers may be allocated.

pub mod briggs;
pub mod chaitin;
mod check;
pub mod coalesce;
pub mod cost;
mod event;
pub mod fast;
pub mod interference;
pub mod irc;
pub mod local;
pub mod moves;
pub mod palette;
mod pre_spill;
pub mod pressure_cap;
pub mod rewrite;
pub mod rounds;
pub mod select;
mod settings;
pub mod simplify;
pub mod slots;
pub mod spill;
pub mod ssa;
pub mod victims;

pub use check::check;
pub use event::Event;
pub use pre_spill::pre_spill;
pub use settings::{Settings, SpillRule};

use mcc_mir::{Function, Log};

/// How many rivals of a victim the log names.
pub const RIVALS: usize = 3;

/// The signature of every allocator.
pub type Allocator = fn(&mut Function, Settings, &mut Log);

/// What an allocator of whole programs decides before any function is allocated.
pub trait ProgramPlan: Sync {
    /// Allocates one of the functions that it was made for.
    fn allocate(&self, function: &mut Function, log: &mut Log);

    /// Then changes that function's loads and stores of the globals that live in registers.
    fn promote(&self, function: &mut Function, log: &mut Log);
}
