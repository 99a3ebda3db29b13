//! The measurements, taken by `mcc compare --json`.
//! Each configuration runs once, however many claims need it.
//!
//! The strategies of one core and register count go into one call. That checks their outputs against
//! each other, and interleaves their builds, so that a busy machine slows all alike.

use anyhow::{Context, Result, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

/// One way to build and time every program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Configuration {
    pub core: &'static str,
    /// As `--regs` takes it.
    pub registers: &'static str,
    pub strategy: &'static str,
}

/// One program in one configuration, under the names of `mcc compare`.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Measurement {
    pub program: String,
    pub core: String,
    pub registers: String,
    pub variant: String,
    pub cycles: u64,
    pub instructions: u64,
    pub spills: u64,
    pub reloads: u64,
    pub compile_seconds: f64,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Figures {
    pub results: Vec<Measurement>,
}

impl Measurement {
    /// The spills and reloads that ran.
    pub fn spill_code(&self) -> f64 {
        (self.spills + self.reloads) as f64
    }
}

impl Figures {
    pub fn load(path: &Path) -> Result<Figures> {
        let parse = || Ok::<_, anyhow::Error>(serde_json::from_slice(&std::fs::read(path)?)?);
        parse().with_context(|| format!("cannot resume from {}", path.display()))
    }

    /// The measurement of each program, in one order for all configurations.
    pub fn of(&self, wanted: Configuration) -> Vec<&Measurement> {
        let Configuration { core, registers, strategy } = wanted;
        let is_wanted =
            |it: &&Measurement| it.core == core && it.registers == registers && it.variant == strategy;
        self.results.iter().filter(is_wanted).collect()
    }

    /// Their names, in that order.
    pub fn programs(&self) -> Vec<&str> {
        let mut seen = BTreeSet::new();
        self.results.iter().map(|it| it.program.as_str()).filter(|&name| seen.insert(name)).collect()
    }

    /// Adds those of `needed` that are lacking, and keeps all in the file `saved` as it goes.
    pub fn measure(
        &mut self,
        needed: impl Iterator<Item = Configuration>,
        mcc: &Path,
        programs: &[PathBuf],
        saved: &Path,
    ) -> Result<()> {
        let mut calls = BTreeMap::<_, BTreeSet<_>>::new();
        for lacking in needed.filter(|&it| self.of(it).is_empty()) {
            calls.entry((lacking.core, lacking.registers)).or_default().insert(lacking.strategy);
        }
        let style = ProgressStyle::with_template("[{bar:40}] {pos}/{len} {elapsed} {msg}")?;
        let total = calls.values().map(|strategies| strategies.len() as u64).sum();
        let progress = ProgressBar::new(total).with_style(style.progress_chars("=> "));
        progress.enable_steady_tick(Duration::from_secs(1));
        for ((core, registers), strategies) in calls {
            progress.set_message(format!("{core} with {registers} registers"));
            let (count, list) = (strategies.len() as u64, Vec::from_iter(strategies).join(","));
            let options = ["compare", "--json", "--cores", core, "--regs", registers, "--strategy", &list];
            let new = compare(Command::new(mcc).args(options).arg("--").args(programs))?;
            ensure!(new.programs().len() > 1, "one program has no spread: give at least two");
            ensure!(
                self.results.is_empty() || new.programs() == self.programs(),
                "{} has the figures of other programs",
                saved.display()
            );
            self.results.extend(new.results);
            crate::write(saved, &serde_json::to_string(self)?)?;
            progress.inc(count);
        }
        progress.finish_and_clear();
        Ok(())
    }
}

fn compare(command: &mut Command) -> Result<Figures> {
    let name = command.get_program().display().to_string();
    let ended = command.output().with_context(|| format!("cannot start {name}"))?;
    if !ended.status.success() {
        bail!("`{name} compare` failed\n{}", String::from_utf8_lossy(&ended.stderr).trim_end());
    }
    serde_json::from_slice(&ended.stdout).with_context(|| format!("`{name} compare` left out a figure"))
}

#[cfg(test)]
impl Figures {
    /// Made-up figures for three programs. `counts` gives the cycles, instructions and spills of each.
    pub fn invented(
        configurations: impl Iterator<Item = Configuration>,
        counts: impl Fn(Configuration, u64) -> [u64; 3],
    ) -> Figures {
        let mut figures = Figures::default();
        for it in configurations {
            for index in figures.of(it).len() as u64..3 {
                let [cycles, instructions, spills] = counts(it, index);
                figures.results.push(Measurement {
                    program: format!("p{index}"),
                    core: it.core.into(),
                    registers: it.registers.into(),
                    variant: it.strategy.into(),
                    cycles,
                    instructions,
                    spills,
                    reloads: 0,
                    compile_seconds: 0.01,
                });
            }
        }
        figures
    }
}
