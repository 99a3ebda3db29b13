//! Puts published claims about scheduling and allocation to the test, and writes docs/claims.md.
//!
//! [`claims`] lists them. An mcc binary measures the [`figures`] that they need, each claim becomes a
//! [`finding`] by the rule in [`statistics`], and [`page`] writes those up, each with its [`cause`] and a
//! [`plot`], and adds [`advice`]. Some claims are about analyses and searches, not about code, so [`excess`]
//! and [`proofs`] try those on random blocks.

mod advice;
mod block;
mod cause;
mod claims;
mod excess;
mod figures;
mod finding;
mod page;
mod plot;
mod proofs;
mod statistics;

use anyhow::{Context, Result};
use clap::Parser;
use figures::Figures;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Measures the programs in every way that a claim needs, and writes claims.md with its plots.
#[derive(Parser)]
struct Arguments {
    /// Programs, or folders of them, as for `mcc compare`; at least two
    #[arg(required = true)]
    programs: Vec<PathBuf>,
    /// The binary to measure with
    #[arg(long, default_value = "target/release/mcc")]
    mcc: PathBuf,
    /// Where claims.md and the folder claims/ go
    #[arg(long, default_value = "docs")]
    docs: PathBuf,
    /// Where every measurement is kept, as JSON
    #[arg(long, default_value = "target/claims.json")]
    figures: PathBuf,
    /// Measure only what that file lacks
    #[arg(long)]
    resume: bool,
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("mcc-claims: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<()> {
    let mut figures = if arguments.resume { Figures::load(&arguments.figures)? } else { Figures::default() };
    let needed =
        claims::STUDIES.iter().flat_map(claims::Study::configurations).chain(advice::configurations());
    figures.measure(needed, &arguments.mcc, &arguments.programs, &arguments.figures)?;
    let (samples, trials) = (excess::survey(excess::COUNT), proofs::trials());
    for (name, text) in page::files(claims::STUDIES, &figures, &samples, &trials) {
        write(&arguments.docs.join(name), &text)?;
    }
    println!("Wrote {}", arguments.docs.join(page::NAME).display());
    Ok(())
}

/// Writes a file, and makes its folder if need be.
fn write(path: &Path, text: &str) -> Result<()> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::write(path, text)).with_context(|| format!("cannot write {}", path.display()))
}
