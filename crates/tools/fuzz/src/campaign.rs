//! A campaign: for each seed, one program, its output under gcc, and its output under mcc.
//!
//! It goes in rounds, in which every generator gives a few programs. The programs of a round are tried in
//! parallel and then judged in order, so the results do not depend on the number of jobs.

use crate::compiler::{Choices, Compiler, Fault};
use crate::failure::Failure;
use crate::oracle::{self, Oracle};
use crate::source::Source;
use crate::{PROGRAM, csmith, partner};
use anyhow::{Context, Result};
use clap::{Args, ValueEnum};
use fastrand::Rng;
use rayon::prelude::*;
use std::fs;
use std::path::PathBuf;
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// Programs from each generator in one round.
const ROUND: u32 = 10;

/// A generator reports its progress after this many programs.
const REPORT_EVERY: u32 = 500;

#[derive(Args)]
pub struct Campaign {
    /// The generators to use [default: all]
    #[arg(long, value_delimiter = ',')]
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
    /// Programs to try at once [default: one for each core]
    #[arg(long, short, value_parser = clap::value_parser!(u16).range(1..))]
    jobs: Option<u16>,
    /// Stop at the first failure
    #[arg(long)]
    fail_fast: bool,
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
}

/// What became of one seed.
enum Outcome {
    Skipped,
    Passed,
    Failed { directory: TempDir, flags: String, expected: String, fault: Fault },
}

/// How far one generator has got.
struct Tally {
    source: Source,
    next_seed: u64,
    compared: u32,
    failed: u32,
    skipped: u32,
    time: Duration,
}

impl Campaign {
    /// Runs the campaign, and tells whether every program passed.
    pub fn run(&self, compiler: &Compiler) -> Result<bool> {
        let sources = if self.source.is_empty() { Source::value_variants() } else { &self.source };
        if sources.contains(&Source::Csmith) {
            csmith::require()?;
        }
        if sources.contains(&Source::Abi) {
            partner::require()?;
        }
        let bench = Bench { compiler, choices: compiler.choices()?, oracle: Oracle::new()? };
        // To Rayon, no threads means one for each core.
        let pool = rayon::ThreadPoolBuilder::new().num_threads(self.jobs.unwrap_or(0).into()).build()?;
        let mut tallies: Vec<_> = sources.iter().map(|&source| Tally::new(source, self.seed)).collect();
        while tallies.iter().any(|tally| tally.compared < self.count) {
            if !pool.install(|| self.round(&mut tallies, &bench))? {
                break;
            }
        }
        for tally in &tallies {
            tally.print();
        }
        Ok(tallies.iter().all(|tally| tally.failed == 0))
    }

    /// Tries the next few seeds of each generator, and tells whether to go on.
    fn round(&self, tallies: &mut [Tally], bench: &Bench) -> Result<bool> {
        let mut trials = Vec::new();
        for (index, tally) in tallies.iter().enumerate() {
            for step in 0..ROUND.min(self.count - tally.compared) {
                trials.push((index, tally.source, tally.next_seed.wrapping_add(step.into())));
            }
        }
        let timed = |&(_, source, seed): &(usize, Source, u64)| {
            let start = Instant::now();
            (self.try_seed(source, seed, bench), start.elapsed())
        };
        let outcomes: Vec<_> = trials.par_iter().with_max_len(1).map(timed).collect();
        for ((index, source, seed), (outcome, time)) in trials.into_iter().zip(outcomes) {
            let (tally, name) = (&mut tallies[index], format!("{source}-{seed}"));
            tally.next_seed = seed.wrapping_add(1);
            tally.time += time;
            match outcome.with_context(|| name.clone())? {
                Outcome::Skipped => {
                    tally.skipped += 1;
                    continue;
                }
                Outcome::Passed => tally.compared += 1,
                Outcome::Failed { directory, flags, expected, fault } => {
                    tally.compared += 1;
                    tally.failed += 1;
                    let pass = bench.compiler.guilty_pass(directory.path(), &flags, &expected)?;
                    let kept = self.failures.join(name);
                    println!("{}: {}\n    {flags}\n    {pass}", kept.display(), fault.summary);
                    let report = format!("{pass}\n{}", fault.log);
                    Failure { flags, summary: fault.summary }.keep(
                        directory.path(),
                        &kept,
                        &expected,
                        &report,
                    )?;
                    if self.fail_fast {
                        return Ok(false);
                    }
                }
            }
            if tally.compared % REPORT_EVERY == 0 && tally.compared < self.count {
                tally.print();
            }
        }
        Ok(true)
    }

    /// Builds the program for `seed` in each configuration, until one does not print what gcc's build does.
    fn try_seed(&self, source: Source, seed: u64, bench: &Bench) -> Result<Outcome> {
        let directory = tempfile::tempdir()?;
        let Some(program) = source.program(seed, directory.path())? else { return Ok(Outcome::Skipped) };
        fs::write(directory.path().join(PROGRAM), program.text)?;
        let Some(expected) = bench.oracle.output(directory.path())? else { return Ok(Outcome::Skipped) };
        if self.sanitize {
            oracle::guarded_output(directory.path())?;
        }
        partner::build_if_named(program.flags, directory.path())?;
        // The program was made from the same seed. Changing it keeps the two sets of choices unrelated,
        // and gives each generator its own configurations.
        let mut random = Rng::with_seed(!seed ^ (source as u64) << 56);
        for _ in 0..self.configurations {
            let (chosen, limit) = (bench.choices.flags(&mut random), source.max_instructions());
            let flags =
                format!("{chosen} --max-instructions {limit} {}", program.flags).trim_end().to_owned();
            if let Some(fault) = bench.compiler.check(directory.path(), &flags, &expected)? {
                return Ok(Outcome::Failed { directory, flags, expected, fault });
            }
        }
        Ok(Outcome::Passed)
    }
}

impl Tally {
    fn new(source: Source, next_seed: u64) -> Tally {
        Tally { source, next_seed, compared: 0, failed: 0, skipped: 0, time: Duration::ZERO }
    }

    fn print(&self) {
        let Tally { source, next_seed, compared, failed, skipped, time } = self;
        println!(
            "{source}: {compared} compared, {failed} failed, {skipped} skipped as too large or slow, \
             in {:.1} s; the next seed is {next_seed}",
            time.as_secs_f64()
        );
    }
}
