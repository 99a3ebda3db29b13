//! The simulator by itself, for measuring it: `simulate CORE|none EXECUTABLE [ARGUMENT...]`.
//!
//! The statistics go to standard error, as a table and then as one line of JSON.

use mcc_sim::{Options, Streams};
use mcc_target::Core;
use std::error::Error;
use std::process::ExitCode;
use std::{env, fs, io};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = env::args_os().skip(1).collect();
    let [core, path, ..] = &arguments[..] else {
        return Err("usage: simulate CORE|none EXECUTABLE [ARGUMENT...]".into());
    };
    let core =
        (core != "none").then(|| core.to_str().and_then(Core::built_in).ok_or("unknown core")).transpose()?;
    let options = Options {
        arguments: arguments[1..].to_vec(),
        environment: env::vars_os().collect(),
        core,
        ..Options::default()
    };
    let streams = Streams { input: &mut io::stdin(), output: &mut io::stdout(), error: &mut io::stderr() };
    let outcome = mcc_sim::run(&fs::read(path)?, &options, streams)?;
    if let Some(crash) = &outcome.crash {
        eprintln!("{crash}");
    }
    eprintln!("{}{}", outcome.statistics, serde_json::to_string(&outcome.statistics)?);
    Ok(outcome.status.into())
}
