//! The optimiser: passes from IR to better IR.
//!
//! [`optimise`] runs a pipeline, which is a list of names from the table [`PASSES`]. Every
//! pass takes and leaves valid IR, needs no other to have run, and keeps spans and variables.
//!
//! | Folder | Holds |
//! |---|---|
//! | `analysis` | Ranges, aliases, the effects of calls, the call graph |
//! | `simplify` | The constant folder, and the [`Builder`] that applies algebraic rules |
//! | `transform` | Tools for passes: SSA construction, cloning, small edits |
//! | `scalar`, `memory`, `control`, `loops`, `interprocedural` | The passes, by what they improve |
//!
//! The optimiser knows nothing of C's syntax or of RISC-V: costs come in through [`Settings`].
//! This crate is internal to mcc: its API may change in any release.

pub mod analysis;
mod context;
mod control;
mod interprocedural;
mod loops;
mod memory;
mod pipeline;
mod runner;
mod scalar;
mod settings;
pub mod simplify;
pub mod transform;

pub use context::Context;
pub use control::second_return::save_across_second_returns;
pub use pipeline::{
    LOOPS, LOOPS_BEFORE_SHAPING, LOOPS_FOR_SIZE, LOOPS_QUICK, SHAPE_EAGER, SHAPE_ROLLED, SHAPE_USUAL,
};
pub use pipeline::{O0, O1, O2, OS, PASSES, Pass, Pipeline, Run, Stage};
pub use runner::{Observer, optimise, run_passes};
pub use settings::Settings;
pub use simplify::Builder;
