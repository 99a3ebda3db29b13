//! The driver: source in, object out.
//!
//! | Module | Does |
//! |---|---|
//! | `pipeline` | Lists every pass of every level. Start here |
//! | `compile` | Takes one compilation from its input, through `middle`, `lowering` and `back`, to its output |
//! | `middle`, `lowering` | Optimise the IR, and take it to machine IR |
//! | `back`, `machine`, `clobbers` | Take each function through the passes on machine IR, callees first |
//! | [`strategy`] | Says what a scheduler and an allocator are |
//! | `tune` | At `-O3`, compiles hot functions in several ways and keeps the best |
//! | `runner` | Times, prints, limits and verifies every pass, and names the one that fails |
//! | `profile`, `study` | Turn counts into frequencies, and keep what explanations are made from |
//!
//! It reaches the computer only through a [`Host`], and knows nothing of the C library.

mod assembly_input;
mod back;
mod clobbers;
mod compilation;
mod compile;
mod host;
mod level;
mod lowering;
mod machine;
mod machine_input;
mod macros;
mod middle;
mod options;
mod pipeline;
mod profile;
mod runner;
pub mod strategy;
mod study;
mod tune;

pub use assembly_input::AssemblyKind;
pub use compilation::{Compilation, Stage};
pub use compile::{compile, compile_together};
pub use host::Host;
pub use level::Level;
pub use mcc_asm::Warnings as AssemblerWarnings;
pub use mcc_dwarf::Detail;
pub use mcc_emit::{Alignments, FrameChain, PROBES_SECTION};
pub use mcc_frontend::{Files, MacroOption, Options as Language, Warnings};
pub use mcc_ir::ThreadModel;
pub use mcc_ir::{Preemption, Remark, Visibility};
pub use mcc_isel::StackProtector;
pub use mcc_regalloc::SpillRule;
pub use options::Options;
pub use pipeline::{FUNCTION_PASSES, MODULE_PASSES, pass_names};
pub use profile::Profile;
pub use runner::{InternalError, PassTime};
pub use study::Study;
pub use tune::chosen_backend;

/// The stack that [`compile`] needs, since the front end recurses over the program.
pub const STACK_BYTES: usize = mcc_frontend::limits::STACK_BYTES;
