//! Techniques that schedule and allocate together.
//!
//! Scheduling first keeps too many values alive; allocating first adds false dependences. These
//! techniques look at registers and order at once, on the [`dag`] of a window of instructions.
//!
//! | Module | Is | Idea |
//! |---|---|---|
//! | [`rs`] | a scheduler | Forbid just the orders that need too many registers |
//! | [`mris`] | a scheduler | Order for the fewest registers |
//! | [`pinter`] | a [`Technique`] | Instructions that could issue together get different registers |
//! | [`ssg`] | a [`Technique`] | Values that overlap in any legal order get different registers |
//! | [`dag_driven`] | a [`Technique`] | Reuse the register whose false dependence costs least |
//! | [`ursa`] | a [`Technique`] | Reshape the DAG until no order needs more registers or pipes than there are |
//!
//! A technique hands back a [`Witness`] of its order, so that [`check`] can put the checkers of both
//! phases to work. This crate is internal to mcc: its API may change in any release.

mod colouring;
pub mod dag;
pub mod dag_driven;
mod event;
pub mod excess;
pub mod mris;
pub mod pieces;
pub mod pinter;
pub mod rs;
pub mod ssg;
pub mod ursa;
mod witness;

pub use event::Event;
pub use witness::{Witness, check};

use mcc_mir::{Function, Log};
use mcc_regalloc::Settings;
use mcc_target::Core;

/// Takes a function in SSA or virtual form, and leaves it allocated and perhaps reordered.
pub type Technique = fn(&mut Function, &Core, Settings, &mut Log) -> Witness;
