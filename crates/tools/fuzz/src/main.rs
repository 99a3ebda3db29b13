//! Tests of an mcc binary from the outside: differential fuzzing against gcc, and a scale benchmark.
//!
//! It shares no code with the compiler, so it cannot share a mistake. docs/fuzzing.md says how to use it.

mod campaign;
mod compiler;
mod csmith;
mod failure;
mod generate;
mod oracle;
mod partner;
mod process;
mod scale;
mod source;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use compiler::Compiler;
use std::path::PathBuf;
use std::process::ExitCode;

/// The name of the program under test, in whichever directory it is.
const PROGRAM: &str = "program.c";

/// Tests an mcc binary. The status is 1 if it fails a test, and 2 if the tests cannot be run.
#[derive(Parser)]
struct Arguments {
    /// The binary to test
    #[arg(long, global = true, default_value = "target/release/mcc")]
    mcc: PathBuf,
    #[command(subcommand)]
    task: Task,
}

#[derive(Subcommand)]
enum Task {
    /// Compare mcc with gcc on random programs
    Run(campaign::Campaign),
    /// Print the program for a seed
    Show { source: source::Source, seed: u64 },
    /// Shrink a kept failure with C-Vise
    Reduce { failure: PathBuf },
    /// Answer C-Vise: does the program in the current directory still fail in this way?
    #[command(hide = true)]
    Interesting { failure: PathBuf },
    /// Measure how time and memory grow with the input
    Scale(scale::Scale),
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(passed) => ExitCode::from(u8::from(!passed)),
        Err(error) => {
            eprintln!("mcc-fuzz: {error:#}");
            ExitCode::from(2)
        }
    }
}

fn run(arguments: &Arguments) -> Result<bool> {
    let compiler = || Compiler::new(&arguments.mcc);
    match &arguments.task {
        Task::Run(campaign) => campaign.run(&compiler()?),
        Task::Show { source, seed } => {
            let program = source.program(*seed, tempfile::tempdir()?.path())?;
            print!("{}", program.context("Csmith gives no program of a usable size for this seed")?.text);
            Ok(true)
        }
        Task::Reduce { failure } => failure::reduce(&compiler()?, failure).map(|()| true),
        Task::Interesting { failure } => failure::is_interesting(&compiler()?, failure),
        Task::Scale(scale) => scale.run(&compiler()?),
    }
}
