//! `mcc run`: build a program and run it as if it were a native one.

use crate::arguments::{self, EngineName};
use crate::output;
use anyhow::{Result, bail};
use clap::Args;
use mcc::{Engine, InputKind, Options, Outcome, RunOptions, Streams};
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::Duration;

/// The status of a program whose reader has gone (SIGPIPE), which shells do not remark on either.
const CLOSED_PIPE: u8 = 128 + 13;

#[derive(Args)]
pub struct Run {
    /// Sources, objects and archives, or one static RV64 executable
    #[arg(value_name = "FILE", required = true)]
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
    /// Stop the program after N instructions
    #[arg(long, value_name = "N")]
    max_instructions: Option<u64>,
    /// Stop the program after this long
    #[arg(long, value_name = "SECONDS", value_parser = arguments::seconds)]
    timeout: Option<Duration>,
}

impl Run {
    pub fn execute(self, options: &Options) -> Result<u8> {
        let mut run = RunOptions::default();
        run.engine = self.engine.into();
        run.arguments = self.arguments.clone();
        run.streams = Streams::Inherited;
        run.core = (self.stats || self.json).then(|| options.core());
        run.max_instructions = self.max_instructions;
        run.timeout = self.timeout;
        run.engine = run.chosen_engine()?;

        if let Some(word) = self.files.iter().skip(1).find(|file| arguments::is_stray_word(file)) {
            bail!("cannot read `{}`; the program's arguments go after `--`", word.display());
        }
        let inputs = arguments::inputs(&self.files)?;
        let executable = match inputs.as_slice() {
            [input] if input.kind()? == InputKind::Executable => {
                run.name = input.path().into();
                input.read()?.into_owned()
            }
            _ => {
                run.name = inputs[0].path().file_stem().unwrap_or_default().into();
                let executable = mcc::build(&inputs, options)?;
                output::remark(&executable.messages);
                executable.bytes
            }
        };
        let signal = Arc::new(AtomicUsize::new(0));
        if run.engine == Engine::Qemu {
            run.cancel = Some(cancel_on_signals(&signal)?);
        }
        let outcome = mcc::run(&executable, &run)?;
        match signal.load(Ordering::Relaxed) {
            0 => self.describe(&outcome, run.engine).map(|()| outcome.status),
            signal => Ok(128 + signal as u8),
        }
    }

    fn describe(&self, outcome: &Outcome, engine: Engine) -> Result<()> {
        if let Some(crash) = outcome.crash.as_ref().filter(|_| outcome.status != CLOSED_PIPE) {
            let hint = if engine == Engine::Qemu { "; `--engine sim` shows where" } else { "" };
            output::remark(format_args!("mcc: {crash}{hint}\n"));
        }
        if outcome.status != 0 && !outcome.missing_system_calls.is_empty() {
            output::remark(format_args!(
                "mcc: the simulator lacks the system calls {:?}\n",
                outcome.missing_system_calls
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
