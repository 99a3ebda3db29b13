//! `mcc run`: build a program and run it as if it were a native one.

use crate::arguments::{self, EngineName};
use crate::{output, usage};
use anyhow::{Result, bail};
use clap::Args;
use mcc::{DEFAULT_PROFILE, Engine, Input, InputKind, Options, Outcome, RunOptions, Streams};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

/// The status of a program whose reader has gone (SIGPIPE), which shells do not remark on either.
const CLOSED_PIPE: u8 = 128 + 13;

#[derive(Args)]
pub struct Run {
    /// Sources, objects and archives, or one RV64 executable
    #[arg(value_name = "FILE", required_unless_present = "profile")]
    files: Vec<PathBuf>,
    /// The program's arguments
    #[arg(last = true, value_name = "ARGS")]
    arguments: Vec<OsString>,
    /// What runs it; `auto` is QEMU if it is installed and nothing has to be counted
    #[arg(long, default_value = "auto")]
    engine: EngineName,
    /// Print cycles, stalls and spills by function to standard error
    #[arg(long)]
    stats: bool,
    /// Print them as JSON, on the last line of standard error
    #[arg(long)]
    json: bool,
    /// Write how often each block ran, for -fprofile-use [default: mcc.profile]
    #[arg(long, value_name = "OUT", num_args = 0..=1, default_missing_value = DEFAULT_PROFILE)]
    profile: Option<PathBuf>,
    /// Stop at the first memory error or undefined operation, with the status 99, and list leaks
    ///
    /// The program is built without optimisation and runs in the simulator. In assembly this also checks the
    /// calling convention. With --json the findings are the last line of standard error.
    #[arg(long, conflicts_with_all = ["profile", "stats", "check_aliases", "trace"])]
    check: bool,
    /// Print the first N instructions, each with its cycle, its line and what it changed [default: 1000]
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "1000")]
    #[arg(value_parser = clap::value_parser!(u64).range(1..), conflicts_with_all = ["profile", "check_aliases"])]
    trace: Option<u64>,
    /// Fail if two accesses overlap that the compiler took to be apart; this runs in the simulator
    #[arg(long, conflicts_with_all = ["profile", "engine"])]
    check_aliases: bool,
    /// Stop the program after N instructions
    #[arg(long, value_name = "N")]
    max_instructions: Option<u64>,
    /// Stop the program after this long
    #[arg(long, value_name = "SECONDS", value_parser = arguments::seconds)]
    timeout: Option<Duration>,
}

impl Run {
    pub fn execute(mut self, mut options: Options, guard: output::Guard) -> Result<u8> {
        // In `--profile main.mc`, the source is no name for the profile.
        if let Some(input) = self.profile.take_if(|path| is_program(path)) {
            self.files.insert(0, input);
            self.profile = Some(DEFAULT_PROFILE.into());
        }
        if self.files.is_empty() {
            return Err(usage("name the program to run"));
        }
        if self.profile.is_some() {
            if matches!(self.engine, EngineName::Qemu) {
                return Err(usage("QEMU cannot count blocks; use `--engine sim`"));
            }
            (self.engine, options) = (EngineName::Sim, options.with_flags(["-fprofile-generate"])?);
        }
        let mut run = RunOptions::default();
        run.engine = self.engine.into();
        run.arguments = self.arguments.clone();
        run.streams = Streams::Inherited;
        run.sysroot = options.sysroot().map(Into::into);
        run.board = options.board();
        run.core = (self.stats || self.json).then(|| options.core());
        run.max_instructions = self.max_instructions;
        run.timeout = self.timeout;
        suggest_course(&self.files, &options);
        if self.check {
            return self.run_under_checker(&options, run);
        }
        if self.check_aliases {
            return self.run_checking_aliases(&options, run);
        }
        if self.trace.is_some() {
            (run.core, options) = (Some(options.core()), options.with_flags(["-g1"])?);
        }
        run.chosen_engine()?;

        let (name, executable) =
            executable(&self.files, &options, self.profile.as_deref().map(|path| (path, guard)))?;
        (run.name, run.engine) = (name, run.engine_for(&executable)?);
        let signal = Arc::new(AtomicUsize::new(0));
        if run.engine == Engine::Qemu {
            run.cancel = Some(cancel_on_signals(&signal)?);
        }
        let outcome = match self.trace {
            Some(limit) => mcc::trace(&executable, &run, limit, &mut std::io::stderr())?,
            None => mcc::run(&executable, &run)?,
        };
        if let Some(path) = &self.profile {
            output::write_product(path, outcome.profile(&executable)?.as_bytes(), output::Mode::Data)?;
        }
        match signal.load(Ordering::Relaxed) {
            0 => self.describe(&outcome, run.engine).map(|()| outcome.status),
            signal => Ok(128 + signal as u8),
        }
    }

    fn run_under_checker(&self, options: &Options, mut run: RunOptions) -> Result<u8> {
        let inputs = inputs(&self.files)?;
        (run.name, run.core) = (inputs[0].path().file_stem().unwrap_or_default().into(), None);
        let mut checked = mcc::check::run_after(&inputs, options, &run, |warnings| output::remark(warnings))?;
        checked.outcome.statistics = None;
        self.describe(&checked.outcome, Engine::Simulator)?;
        if self.json {
            output::remark(format_args!("\n{}\n", serde_json::to_string(&checked.findings)?));
        } else {
            for finding in checked.findings.fault.iter().chain(&checked.findings.leaks) {
                output::remark(format_args!("\n{}", finding.text));
            }
        }
        Ok(checked.outcome.status)
    }

    fn run_checking_aliases(&self, options: &Options, mut run: RunOptions) -> Result<u8> {
        let inputs = arguments::inputs(&self.files)?;
        run.name = inputs[0].path().file_stem().unwrap_or_default().into();
        let (outcome, conflict) = mcc::check_aliases(&inputs, options, &run)?;
        self.describe(&outcome, Engine::Simulator)?;
        let Some(conflict) = conflict else { return Ok(outcome.status) };
        output::remark(&conflict);
        Ok(1)
    }

    fn describe(&self, outcome: &Outcome, engine: Engine) -> Result<()> {
        if let Some(crash) = outcome.crash.as_ref().filter(|_| outcome.status != CLOSED_PIPE) {
            let hint = if engine == Engine::Qemu { "; `--engine sim` shows where" } else { "" };
            output::remark(format_args!("mcc: {crash}{hint}\n"));
        }
        if outcome.status != 0 && !outcome.missing_system_calls.is_empty() {
            output::remark(format_args!(
                "mcc: {}\n",
                mcc_sim::describe_missing_calls(&outcome.missing_system_calls)
            ));
        }
        // The first newline ends any line that the program left open.
        match &outcome.statistics {
            Some(statistics) if self.json => {
                output::remark(format_args!("\n{}\n", serde_json::to_string(statistics)?))
            }
            Some(statistics) if self.stats => output::remark(format_args!("\n{statistics}")),
            _ => {}
        }
        Ok(())
    }
}

/// The name and the contents of the program that `files` are or make. `product` is a file that
/// will be written afterwards, and so may be neither one of theirs nor one that its guard spares.
pub fn executable(
    files: &[PathBuf],
    options: &Options,
    product: Option<(&Path, output::Guard)>,
) -> Result<(OsString, Vec<u8>)> {
    let inputs = inputs(files)?;
    let check = |built| product.map_or(Ok(()), |(path, guard)| guard.and_build(&inputs, built).check(path));
    if let [input] = inputs.as_slice()
        && input.kind()? == InputKind::Executable
    {
        check(None)?;
        return Ok((input.path().into(), input.read()?.into_owned()));
    }
    let executable = mcc::build(&inputs, options)?;
    check(Some(&executable))?;
    output::remark(&executable.messages);
    output::write_reports(&executable, &output::Guard::default().and_build(&inputs, [&executable]))?;
    Ok((inputs[0].path().file_stem().unwrap_or_default().into(), executable.bytes))
}

fn inputs(files: &[PathBuf]) -> Result<Vec<Input>> {
    if let Some(word) = files.iter().skip(1).find(|file| arguments::is_stray_word(file)) {
        bail!("cannot read `{}`; the program's arguments go after `--`", word.display());
    }
    arguments::inputs(files)
}

/// Warns before a run that may never end: under Linux, the exit call of RARS and Venus returns.
fn suggest_course(files: &[PathBuf], options: &Options) {
    if let Some(file) = files.iter().find(|file| options.lacks_course_flag(&Input::file(file))) {
        output::remark(format_args!(
            "warning: `{}` seems to make the system calls of RARS or Venus, which Linux lacks\n\
             help: add `--course`, or name the file `.asm`\n",
            file.display()
        ));
    }
}

/// Whether `path` names something that `run` takes as input.
fn is_program(path: &Path) -> bool {
    let is_source = path.extension().is_some_and(|it| it == "mc" || it == "c" || it == "ir");
    is_source || Input::file(path).kind().is_ok_and(|kind| kind != InputKind::Source)
}

/// A flag that is set when mcc is told to end, so that it can stop QEMU and remove the executable first.
/// The number of the signal goes to `received`.
#[cfg(unix)]
fn cancel_on_signals(received: &Arc<AtomicUsize>) -> Result<Arc<AtomicBool>> {
    use signal_hook::consts::{SIGINT, SIGTERM};
    let cancel = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, received.clone(), signal as usize)?;
        signal_hook::flag::register(signal, cancel.clone())?;
    }
    Ok(cancel)
}

#[cfg(not(unix))]
fn cancel_on_signals(_: &Arc<AtomicUsize>) -> Result<Arc<AtomicBool>> {
    Ok(Arc::default())
}
