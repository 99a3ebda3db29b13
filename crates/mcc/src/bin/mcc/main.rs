//! The `mcc` command: a module for each subcommand, over the `mcc` library.

mod arguments;
mod build;
mod compare;
mod debug;
mod dependencies;
mod explain;
mod list;
mod output;
mod print;
mod run;
mod test;
mod tools;

use anyhow::Result;
use arguments::{Arguments, Subcommand};
use mcc::ErrorKind;
use std::process::ExitCode;
use std::{env, panic};

/// A compiler makes and drops small vectors all the time, and this is quicker at that than the system's allocator.
#[cfg(not(target_family = "wasm"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    // A panic becomes an internal error that names the pass. Rust's own report is for mcc's developers.
    if env::var_os("MCC_BACKTRACE").is_none() {
        panic::set_hook(Box::new(|_| {}));
    }
    let result = panic::catch_unwind(execute);
    let result =
        result.unwrap_or_else(|panic| Err(mcc::Error::from_panic(&*panic, "the command line").into()));
    ExitCode::from(result.unwrap_or_else(|error| report(&error)))
}

/// Does what the command line asks, and gives the exit status.
fn execute() -> Result<u8> {
    let tool = env::args_os().next().and_then(|program| tools::named_by(&program));
    let words = tool.map(Into::into).into_iter().chain(env::args_os().skip(1));
    let (Arguments { subcommand, build }, options, guard) = arguments::parse(words)?;
    if let Some(jobs) = options.jobs().filter(|jobs| jobs.get() > 1) {
        rayon::ThreadPoolBuilder::new().num_threads(jobs.get()).build_global()?;
    }
    match subcommand {
        None => build.execute(options, guard),
        Some(Subcommand::Run(run)) => run.execute(options, guard),
        Some(Subcommand::Debug(debug)) => debug.execute(&options),
        Some(Subcommand::Test(test)) => test.execute(options, guard),
        Some(Subcommand::Compare(compare)) => compare.execute(options, guard),
        Some(Subcommand::Explain(explain)) => explain.execute(options, guard),
        // With anything to do, these have become plain builds.
        Some(Subcommand::Ld | Subcommand::As) => Err(usage("no input files")),
        Some(Subcommand::Strategies { json }) => list::strategies(json).map(|()| 0),
        Some(Subcommand::Print { file }) => print::print(file).map(|()| 0),
        Some(Subcommand::Cores { name }) => list::cores(name.as_deref()).map(|()| 0),
    }
}

/// Prints `error`, and gives the exit status for it.
fn report(error: &anyhow::Error) -> u8 {
    if let Some(error) = error.downcast_ref::<clap::Error>() {
        // Help and the version arrive this way too, with the status 0.
        return if error.print().is_ok() { error.exit_code() as u8 } else { 1 };
    }
    let Some(error) = error.downcast_ref::<mcc::Error>() else {
        output::remark(format_args!("error: {error:#}\n"));
        return 1;
    };
    output::remark(format_args!("{error}\n"));
    match error.kind() {
        ErrorKind::Usage => 2,
        ErrorKind::Internal => 70,
        _ => 1,
    }
}

/// An error for wrong usage.
fn usage(message: impl std::fmt::Display) -> anyhow::Error {
    mcc::Error::new(ErrorKind::Usage, message).into()
}
