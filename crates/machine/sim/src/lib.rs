//! The RV64 simulator of mcc (internal).
//!
//! [`run`] takes a static Linux executable for RV64GC with Zba, Zbb and Zbs, and reaches files and
//! the date only through a [`Host`](host::Host). With [`Options::board`] it takes firmware instead, and
//! `board` stands where `linux` does below. It knows nothing of the compiler.
//!
//! ```text
//! executable ──> loader ──> memory ──> code (decoded blocks) ──> cpu ──> timing model
//!                              ^                                  │            │
//!                              └───── linux (system calls) <──────┘    profile, misses, statistics
//! ```
//!
//! `machine` holds the loop that joins them. docs/simulator.md gives the behaviour and the limits.

mod allocations;
mod board;
mod call_costs;
mod call_stack;
mod code;
mod cpu;
mod crash;
mod executable;
mod float;
pub mod host;
mod inspect;
mod lines;
mod linux;
mod listing;
mod loader;
mod machine;
mod memory;
mod misses;
mod profile;
mod statistics;

pub use call_costs::Calls;
pub use crash::{Cause, Crash, Frame};
pub use executable::LoadError;
pub use inspect::{Hart, Inspector, Next};
pub use lines::{InlinedCall, Row, line_table};
pub use linux::course::is_for_course;
pub use linux::missing::describe_missing_calls;
pub use linux::status::Status;
pub use listing::{Listed, Routine, listing};
pub use loader::STACK_SIZE;
pub use mcc_asm::COURSE_MARKERS;
pub use mcc_timing::Misses;
pub use memory::Access;
pub use misses::Missed;
pub use profile::Profile;
pub use statistics::{Counts, FunctionStatistics, LineMisses, OwnerMisses, Statistics};

use machine::Machine;
use mcc_target::{Core, Isa};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

/// The memory that a program may map, unless [`Options::memory_limit`] says otherwise: 2 GiB.
pub const DEFAULT_MEMORY_LIMIT: u64 = 2 << 30;

/// A serial line has no end, so a board's UART receives this byte, Ctrl-D, after the last of the input.
pub const END_OF_INPUT: u8 = 4;

/// Runs a program to its end. Whatever the program does, the result is an [`Outcome`].
///
/// # Errors
/// If `executable` is not a static RV64 executable, or does not fit in the memory limit.
pub fn run(executable: &[u8], options: &Options, streams: Streams) -> Result<Outcome, LoadError> {
    run_observed(executable, options, streams, Observer::Nobody)
}

/// Is told of each instruction that has run: its address in the file, and what memory it accessed, if any.
pub type Watcher<'a> = &'a mut dyn FnMut(u64, Option<Accessed>);

/// Where a load or store went.
#[derive(Clone, Copy, Debug)]
pub struct Accessed {
    /// Of its first byte.
    pub address: u64,
    /// How many bytes.
    pub size: u8,
    /// Whether it may have written them.
    pub is_store: bool,
    /// Whether that is in the stack but below the stack pointer, where a signal may overwrite it.
    pub is_below_stack: bool,
}

/// Who else follows a run.
pub enum Observer<'a> {
    /// The run goes at full speed.
    Nobody,
    /// On Linux it does not see the block in which an instruction traps.
    Watcher(Watcher<'a>),
    /// It is for Linux alone.
    Inspector(&'a mut dyn Inspector),
}

/// Like [`run`], with an `observer`.
pub fn run_observed(
    executable: &[u8],
    options: &Options,
    streams: Streams,
    observer: Observer<'_>,
) -> Result<Outcome, LoadError> {
    let executable = executable::Executable::parse(executable)?;
    // Borrowed afresh, so that the streams and the host have one lifetime.
    let streams = Streams { input: streams.input, output: streams.output, error: streams.error };
    #[allow(clippy::needless_match, reason = "it shortens the borrow")]
    let observer = match observer {
        Observer::Nobody => Observer::Nobody,
        Observer::Watcher(watcher) => Observer::Watcher(watcher),
        Observer::Inspector(inspector) => Observer::Inspector(inspector),
    };
    if let Some(isa) = options.board {
        let machine = Machine::new(&executable, options, observer, board::load(&executable, options)?, 0);
        return Ok(machine.run(board::Board::new(isa, &executable, options, streams)));
    }
    let course = linux::course::Course::of(&executable);
    let image = loader::load(&executable, options, course.is_some())?;
    let machine = Machine::new(&executable, options, observer, image.memory, image.stack_pointer);
    Ok(machine.run(linux::Linux::new(options, streams, image.heap, course)))
}

/// How to run a program.
#[derive(Clone, Debug)]
pub struct Options<'a> {
    /// `argv`, starting with the program's name.
    pub arguments: Vec<OsString>,
    /// The environment, as names and values.
    pub environment: Vec<(OsString, OsString)>,
    /// Its files and its date.
    pub host: &'a dyn host::Host,
    /// Where relative paths start; the host's current directory if `None`.
    pub directory: Option<PathBuf>,
    /// Whether standard input, output and error claim to be terminals, which sets C's buffering.
    pub terminals: [bool; 3],
    /// Run it as firmware on QEMU's `virt` board, with a hart that has these extensions. It then has no
    /// arguments, environment or files, and the UART is its standard input and output.
    pub board: Option<Isa>,
    /// The core to time the program on. Without one it runs faster and no cycles are counted.
    pub core: Option<&'a Core>,
    /// Whether to keep what each call cost, for [`Profile::calls`].
    pub counts_calls: bool,
    /// Stop after this many instructions.
    pub max_instructions: Option<u64>,
    /// The most bytes that the program may have mapped, its code and 8 MiB of stack included.
    pub memory_limit: u64,
    /// Stop at this time. A read that blocks on the host is not interrupted.
    pub deadline: Option<Instant>,
    /// Stop when this becomes true.
    pub cancel: Option<&'a AtomicBool>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Options {
            arguments: vec!["program".into()],
            environment: Vec::new(),
            host: &host::Native,
            directory: None,
            terminals: [false; 3],
            board: None,
            core: None,
            counts_calls: false,
            max_instructions: None,
            memory_limit: DEFAULT_MEMORY_LIMIT,
            deadline: None,
            cancel: None,
        }
    }
}

/// The program's standard streams.
pub struct Streams<'a> {
    /// Descriptor 0.
    pub input: &'a mut dyn Read,
    /// Descriptor 1. It is flushed after every write.
    pub output: &'a mut dyn Write,
    /// Descriptor 2. It is flushed after every write.
    pub error: &'a mut dyn Write,
}

/// How a run ended, and what it cost.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The exit status as a shell reports it: the program's own, or 128 plus the fatal signal.
    pub status: u8,
    /// Why the program was stopped, unless it exited by itself.
    pub crash: Option<Crash>,
    /// Totals, and the same for each function.
    pub statistics: Statistics,
    /// How often each instruction ran.
    pub profile: Profile,
    /// The numbers of the system calls that failed with `ENOSYS` because the simulator lacks them.
    pub missing_system_calls: BTreeSet<u16>,
}
