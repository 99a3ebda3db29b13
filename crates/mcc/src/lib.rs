//! A compiler from MC, the core of C11, to static RV64 Linux executables. It needs no other toolchain.
//!
//! ```
//! use mcc::{Engine, Input, Options, RunOptions};
//!
//! let source = Input::text("answer.mc", "#include <stdio.h>\nint main(void) { printf(\"%d\", 6 * 7); }");
//! let options = Options::from_flags(["-O2", "--regs", "4"])?;
//! let executable = mcc::build(&[source], &options)?;
//!
//! let mut how = RunOptions::default();
//! how.engine = Engine::Simulator;
//! assert_eq!(mcc::run(&executable.bytes, &how)?.output, b"42");
//! # Ok::<(), mcc::Error>(())
//! ```
//!
//! | To | Use |
//! |---|---|
//! | Choose how to compile, with the command line's flags | [`Options`], [`strategies`], [`Core`] |
//! | Make an object, or the text of an earlier stage | [`compile`], [`compile_each`] |
//! | Make an executable | [`build`] |
//! | Run one, in QEMU or the simulator | [`run`] |
//! | Run one with no operating system | [`Options::board`], [`RunOptions::board`] |
//! | Run one under gdb | [`debug()`] |
//! | Check programs against their expected output | [`Program`], [`testing`] |
//! | Find a program's memory errors and undefined behaviour | [`check`] |
//! | Set strategies, cores and other compilers side by side | [`compare`] |
//! | Ask why a variable was spilled, or a line was ordered so | [`explain`] |
//! | Add an allocator or a scheduler of your own | [`extend`] |
//!
//! Results come back as bytes: nothing here writes a file, other than temporary ones. Under `--sysroot` the
//! system's linker runs, and writes what its own options ask for.

mod aliases;
mod board;
mod catalogue;
pub mod check;
pub mod compare;
mod compile;
#[cfg(unix)]
mod debug;
mod diagnostics;
mod error;
pub mod explain;
pub mod extend;
mod flags;
mod host;
mod input;
mod link;
mod options;
mod parallel;
mod probes;
mod profile;
mod program;
mod qemu;
mod queries;
mod real_cores;
mod remarks;
mod run;
pub mod steps;
mod study;
mod sysroot;
pub mod testing;
mod trace;

pub use aliases::check_aliases;
pub use board::Board;
pub use catalogue::{Core, Phase, Strategy, phases, strategies};
pub use compile::{Dependency, Output, Report, Stage, compile, compile_each};
#[cfg(unix)]
pub use debug::{DebugOptions, debug};
pub use diagnostics::Diagnostic;
pub use error::{Error, ErrorKind, Result};
pub use input::{Input, InputKind};
pub use link::build;
pub use options::Options;
pub use profile::DEFAULT_PROFILE;
pub use program::Program;
pub use run::{Engine, LineCost, Outcome, RunOptions, Statistics, Streams, run};
pub use trace::trace;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/extending.md")]
struct Extending;
