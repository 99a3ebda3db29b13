//! A campaign: for each seed, one program, its output under gcc, and its output under mcc.

use crate::compiler::{Choices, Compiler};
use crate::failure::Failure;
use crate::oracle::{self, Oracle};
use crate::{PROGRAM, csmith, generate};
use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use fastrand::Rng;
use std::fs;
use std::path::{Path, PathBuf};

/// Where programs come from.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Source {
    Csmith,
    Own,
}

impl Source {
    fn name(self) -> &'static str {
        match self {
            Source::Csmith => "csmith",
            Source::Own => "own",
        }
    }

    /// The program for `seed`, if there is one. `directory` is for scratch files.
    pub fn program(self, seed: u64, directory: &Path) -> Result<Option<String>> {
        match self {
            Source::Csmith => csmith::program(seed, directory),
            Source::Own => Ok(Some(generate::program(seed))),
        }
    }
}

#[derive(Args)]
pub struct Campaign {
    /// The generators to use
    #[arg(long, value_delimiter = ',', default_value = "csmith,own")]
    source: Vec<Source>,
    /// Programs to compare, from each generator
    #[arg(long, default_value_t = 100)]
    count: u32,
    /// The first seed
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Configurations of mcc for each program
    #[arg(long, default_value_t = 2)]
    configurations: u32,
    /// Where to keep failures
    #[arg(long, default_value = "target/fuzz")]
    failures: PathBuf,
    /// Test the generator too: stop at a program that gcc's sanitizers find undefined
    #[arg(long)]
    sanitize: bool,
}

/// What every seed needs.
struct Bench<'a> {
    compiler: &'a Compiler,
    choices: Choices,
    oracle: Oracle,
    directory: &'a Path,
}

impl Campaign {
    /// Runs the campaign, and tells whether every program passed.
    pub fn run(&self, compiler: &Compiler) -> Result<bool> {
        if self.source.contains(&Source::Csmith) {
            csmith::require()?;
        }
        let directory = tempfile::tempdir()?;
        let bench = Bench {
            compiler,
            choices: compiler.choices()?,
            oracle: Oracle::new()?,
            directory: directory.path(),
        };
        let mut all_passed = true;
        for &source in &self.source {
            all_passed &= self.run_source(source, &bench)?;
        }
        Ok(all_passed)
    }

    fn run_source(&self, source: Source, bench: &Bench) -> Result<bool> {
        let (mut compared, mut failed, mut skipped, mut seed) = (0, 0, 0, self.seed);
        while compared < self.count {
            let name = format!("{}-{seed}", source.name());
            if let Some(expected) = self.prepare(source, seed, bench).with_context(|| name.clone())? {
                compared += 1;
                failed += u32::from(!self.compare(&name, seed, &expected, bench)?);
                if compared % 500 == 0 || compared == self.count {
                    println!(
                        "{}: seeds {} to {seed}: {compared} compared, {failed} failed, {skipped} skipped as too large or slow",
                        source.name(),
                        self.seed
                    );
                }
            } else {
                skipped += 1;
            }
            seed = seed.wrapping_add(1);
        }
        Ok(failed == 0)
    }

    /// Writes the program for `seed` and gives its right output, unless it is to be skipped.
    fn prepare(&self, source: Source, seed: u64, bench: &Bench) -> Result<Option<String>> {
        let Some(program) = source.program(seed, bench.directory)? else { return Ok(None) };
        fs::write(bench.directory.join(PROGRAM), program)?;
        let expected = bench.oracle.output(bench.directory)?;
        if self.sanitize && expected.is_some() {
            oracle::guarded_output(bench.directory)?;
        }
        Ok(expected)
    }

    /// Whether every configuration prints `expected`. The first that does not is reported and kept.
    fn compare(&self, name: &str, seed: u64, expected: &str, bench: &Bench) -> Result<bool> {
        // The program was made from the same seed; inverting it keeps the two sets of choices unrelated.
        let mut random = Rng::with_seed(!seed);
        for _ in 0..self.configurations {
            let flags = bench.choices.flags(&mut random);
            if let Some(fault) = bench.compiler.check(bench.directory, &flags, expected)? {
                let pass = bench.compiler.guilty_pass(bench.directory, &flags, expected)?;
                let kept = self.failures.join(name);
                println!("{}: {}\n    {flags}\n    {pass}", kept.display(), fault.summary);
                let report = format!("{pass}\n{}", fault.log);
                Failure { flags, summary: fault.summary }.keep(bench.directory, &kept, expected, &report)?;
                return Ok(false);
            }
        }
        Ok(true)
    }
}
