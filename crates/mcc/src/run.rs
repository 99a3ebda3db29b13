//! Running an executable, in the simulator or in QEMU, behind one interface.

use crate::{Board, Core, Error, Result, board, qemu};
use mcc_sim::Observer;
use object::Object;
use serde::Serialize;
use std::collections::BTreeMap;
use std::env;
use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

/// A program whose output is captured is stopped when it has written this much to one stream.
pub(crate) const OUTPUT_LIMIT: usize = 64 << 20;

/// What runs a program.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// QEMU if it is installed and nothing has to be counted, and otherwise the simulator.
    #[default]
    Auto,
    /// `qemu-riscv64`, or for a board `qemu-system-riscv64`, from the `PATH`.
    Qemu,
    /// mcc's own simulator.
    Simulator,
}

/// What a program is connected to.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Streams {
    /// It reads these bytes, its output is returned, and its environment is empty, so that runs repeat.
    Captured(Vec<u8>),
    /// It has the standard streams and the environment of this process.
    Inherited,
}

/// How to run a program. By default it has no arguments, no input and no limits, and its output is captured.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RunOptions {
    /// What runs it.
    pub engine: Engine,
    /// `argv[0]`.
    pub name: OsString,
    /// The rest of `argv`.
    pub arguments: Vec<OsString>,
    /// Its input and output.
    pub streams: Streams,
    /// Its working directory, if not that of this process.
    pub directory: Option<PathBuf>,
    /// Where QEMU finds the dynamic linker and the shared libraries, if the program needs them.
    pub sysroot: Option<PathBuf>,
    /// The board to run it on, if it is firmware. Its input and all its output then go through the UART.
    pub board: Option<Board>,
    /// The core on which to count its cycles. It needs the simulator.
    pub core: Option<Core>,
    /// Stop it after this many instructions. It needs the simulator.
    pub max_instructions: Option<u64>,
    /// Stop it after this long.
    pub timeout: Option<Duration>,
    /// Stop it when this becomes true.
    pub cancel: Option<Arc<AtomicBool>>,
    /// Whether the simulator keeps what each call cost.
    pub(crate) counts_calls: bool,
}

impl Default for RunOptions {
    fn default() -> RunOptions {
        RunOptions {
            engine: Engine::Auto,
            name: "program".into(),
            arguments: Vec::new(),
            streams: Streams::Captured(Vec::new()),
            directory: None,
            sysroot: None,
            board: None,
            core: None,
            max_instructions: None,
            timeout: None,
            cancel: None,
            counts_calls: false,
        }
    }
}

/// How a run ended.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outcome {
    /// The status as a shell reports it: the program's own, or 128 plus the fatal signal.
    pub status: u8,
    /// Standard output, if it was captured.
    pub output: Vec<u8>,
    /// Standard error, if it was captured.
    pub errors: Vec<u8>,
    /// Why and where the program ended, unless it exited by itself. The simulator adds a backtrace.
    pub crash: Option<String>,
    /// Whether a limit on time, instructions or output ended it, or cancelling did.
    pub was_stopped: bool,
    /// The numbers of the system calls that failed because the simulator lacks them.
    pub missing_system_calls: Vec<u16>,
    /// What it cost, if it ran in the simulator.
    pub statistics: Option<Statistics>,
    /// How often each instruction ran, likewise.
    pub(crate) counts: Option<mcc_sim::Profile>,
}

/// What a run cost, in total and by function. It prints as a table, and serialises as `mcc run --json` does.
#[derive(Clone, Debug, Serialize, derive_more::Display)]
#[serde(transparent)]
pub struct Statistics(pub(crate) mcc_sim::Statistics);

impl Statistics {
    /// Cycles on [`RunOptions::core`], or zero without one.
    pub fn cycles(&self) -> u64 {
        self.0.total.cycles
    }

    /// Instructions executed.
    pub fn instructions(&self) -> u64 {
        self.0.total.instructions
    }
}

/// What the code of one source line cost in a run, without its callees.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct LineCost {
    /// The source's name.
    pub file: String,
    /// From 1.
    pub line: u64,
    /// On [`RunOptions::core`].
    pub cycles: u64,
    /// Of the first caches, for code and for data.
    pub misses: u64,
}

impl Outcome {
    /// The lines that took any time, in order. The `executable` that ran needs a line table, and the run a core.
    pub fn line_costs(&self, executable: &[u8]) -> Vec<LineCost> {
        let Some(counts) = &self.counts else { return Vec::new() };
        let (rows, mut lines) = (mcc_sim::line_table(executable), BTreeMap::<_, [u64; 2]>::new());
        let cycles = counts.cycles().map(|(address, cycles)| (address, 0, cycles));
        let misses = counts.misses().iter().map(|it| (it.instruction, 1, it.misses.code + it.misses.data));
        for (address, column, count) in cycles.chain(misses).filter(|it| it.2 > 0) {
            if let Some(row) = crate::trace::row_at(&rows, address).map(|index| &rows[index]) {
                lines.entry((&row.file, row.line)).or_default()[column] += count;
            }
        }
        lines
            .into_iter()
            .map(|((file, line), [cycles, misses])| LineCost { file: file.clone(), line, cycles, misses })
            .collect()
    }
}

impl RunOptions {
    /// The engine that [`run`] will use for `executable`. Only the simulator has the calls of RARS and Venus.
    pub fn engine_for(&self, executable: &[u8]) -> Result<Engine> {
        match (mcc_sim::is_for_course(executable), self.engine) {
            (true, Engine::Qemu) => {
                Err(Error::usage("QEMU lacks the system calls of RARS and Venus; use `--engine sim`"))
            }
            (true, _) => Ok(Engine::Simulator),
            (false, _) => self.chosen_engine(),
        }
    }

    /// The engine that [`run`] will use for any other program, which is never [`Engine::Auto`].
    pub fn chosen_engine(&self) -> Result<Engine> {
        let counts = self.core.is_some() || self.max_instructions.is_some();
        match self.engine {
            Engine::Qemu if counts => {
                Err(Error::usage("QEMU cannot count cycles or instructions; use `--engine sim`"))
            }
            Engine::Qemu => qemu::find(self.board).map(|_| Engine::Qemu),
            Engine::Auto if !counts && qemu::find(self.board).is_ok() => Ok(Engine::Qemu),
            Engine::Auto | Engine::Simulator => Ok(Engine::Simulator),
        }
    }
}

/// Runs an RV64 Linux executable, or firmware, to its end. The simulator takes only a static one.
/// A crash is an [`Outcome`]; an error means that it could not start.
///
/// Neither engine is a sandbox: the program can use the files that this process can.
pub fn run(executable: &[u8], options: &RunOptions) -> Result<Outcome> {
    let mut outcome = observed(executable, options, Observer::Nobody)?;
    if let Some(crash) = &mut outcome.crash
        && options.board.is_none()
        && board::is_firmware(executable)
    {
        *crash += "\nthis looks like firmware, which needs `--board virt`";
    }
    Ok(outcome)
}

/// Like [`run`]. The simulator shows each instruction to the `observer`.
pub(crate) fn observed(executable: &[u8], options: &RunOptions, observer: Observer) -> Result<Outcome> {
    if options.board.is_some() {
        board::check_no_arguments(&options.arguments)?;
    }
    if options.engine_for(executable)? == Engine::Qemu {
        return qemu::run(executable, options);
    }
    if is_dynamic(executable) {
        return Err(Error::input(format_args!(
            "cannot run `{}` in the simulator: it needs shared libraries; link it with `-static`, or run it in QEMU",
            options.name.display()
        )));
    }
    let Streams::Captured(input) = &options.streams else {
        let streams =
            mcc_sim::Streams { input: &mut io::stdin(), output: &mut io::stdout(), error: &mut io::stderr() };
        return simulate(executable, options, streams, None, observer);
    };
    let stop = AtomicBool::new(false);
    let capture = || Capture { bytes: Vec::new(), stop: &stop };
    let (mut output, mut errors) = (capture(), capture());
    let streams = mcc_sim::Streams { input: &mut input.as_slice(), output: &mut output, error: &mut errors };
    let mut outcome = simulate(executable, options, streams, Some(&stop), observer)?;
    if stop.load(Ordering::Relaxed) {
        (outcome.crash, outcome.was_stopped) = (Some(too_much_output()), true);
    }
    Ok(Outcome { output: output.bytes, errors: errors.bytes, ..outcome })
}

fn is_dynamic(executable: &[u8]) -> bool {
    object::File::parse(executable).is_ok_and(|file| file.section_by_name(".interp").is_some())
}

pub(crate) fn too_much_output() -> String {
    format!("stopped at the limit of {} MiB of output", OUTPUT_LIMIT >> 20)
}

fn simulate(
    executable: &[u8],
    options: &RunOptions,
    streams: mcc_sim::Streams,
    stop: Option<&AtomicBool>,
    observer: Observer,
) -> Result<Outcome> {
    let mut settings = mcc_sim::Options {
        arguments: [&options.name].into_iter().chain(&options.arguments).cloned().collect(),
        directory: options.directory.clone(),
        board: options.board.map(|board| board.isa),
        core: options.core.as_ref().map(|core| &core.0),
        counts_calls: options.counts_calls,
        max_instructions: options.max_instructions,
        deadline: options.timeout.and_then(|timeout| Instant::now().checked_add(timeout)),
        cancel: options.cancel.as_deref().or(stop),
        ..mcc_sim::Options::default()
    };
    if cfg!(target_family = "wasm") {
        settings.host = &mcc_sim::host::Isolated;
    }
    if options.streams == Streams::Inherited {
        settings.environment = env::vars_os().collect();
        settings.terminals =
            [io::stdin().is_terminal(), io::stdout().is_terminal(), io::stderr().is_terminal()];
    }
    let outcome =
        catch_unwind(AssertUnwindSafe(|| mcc_sim::run_observed(executable, &settings, streams, observer)))
            .map_err(|panic| Error::from_panic(&*panic, "the simulator"))?
            .map_err(|error| {
                Error::input(format_args!("cannot run `{}`: {error}", options.name.display()))
            })?;
    use mcc_sim::Cause::{Cancelled, Deadline, EndlessWait, InstructionLimit};
    let cause = outcome.crash.as_ref().map(|crash| crash.cause);
    Ok(Outcome {
        status: outcome.status,
        crash: outcome.crash.map(|crash| crash.to_string()),
        was_stopped: matches!(cause, Some(InstructionLimit(_) | Deadline | Cancelled | EndlessWait)),
        missing_system_calls: outcome.missing_system_calls.into_iter().collect(),
        statistics: Some(Statistics(outcome.statistics)),
        counts: Some(outcome.profile),
        ..Outcome::default()
    })
}

/// Keeps what a program writes, and stops the program when that is too much.
struct Capture<'a> {
    bytes: Vec<u8>,
    stop: &'a AtomicBool,
}

impl Write for Capture<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.bytes.len() + bytes.len() > OUTPUT_LIMIT {
            self.stop.store(true, Ordering::Relaxed);
            return Err(io::ErrorKind::StorageFull.into());
        }
        self.bytes.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
