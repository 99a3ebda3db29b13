//! `mcc test`: run programs against their expected output, and report as each one ends.

use crate::arguments::{self, EngineName};
use crate::output;
use anyhow::{Result, ensure};
use clap::Args;
use mcc::testing::{self, Settings, Verdict};
use mcc::{Options, Program};
use std::path::PathBuf;
use std::time::Duration;

#[derive(Args)]
pub struct Test {
    /// Programs, and folders to search for them
    ///
    /// NAME.mc or NAME.c must print NAME.out. It may have NAME.in (standard input), NAME.args,
    /// NAME.status (the exit status) and NAME.flags (compile options). A folder that holds
    /// expected.out is one program, and may hold files called in, args, status and flags.
    #[arg(value_name = "PATH", required = true, verbatim_doc_comment)]
    paths: Vec<PathBuf>,
    /// What runs them; with `sim,qemu` each must pass in both
    #[arg(long, default_value = "auto", value_delimiter = ',')]
    engine: Vec<EngineName>,
    /// Fail a program at its first memory error or undefined operation, as `run --check` does
    #[arg(long, conflicts_with = "engine")]
    check: bool,
    /// Fail a program that runs for longer
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = arguments::seconds)]
    timeout: Duration,
    /// Fail a program that runs more than N instructions
    #[arg(long, value_name = "N")]
    max_instructions: Option<u64>,
    /// Also write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    /// Also name the programs that pass
    #[arg(short, long)]
    verbose: bool,
}

impl Test {
    pub fn execute(self, options: Options, guard: output::Guard) -> Result<u8> {
        let programs = Program::find(&self.paths)?;
        ensure!(
            !programs.is_empty(),
            "found no programs; a test is NAME.mc or NAME.c with its output in NAME.out"
        );
        if let Some(path) = &self.junit {
            guard.and_programs(&programs).check(path)?;
        }
        let mut settings = Settings::default();
        settings.options = options;
        settings.engines = self.engine.iter().map(|&engine| engine.into()).collect();
        settings.checks = self.check;
        settings.timeout = self.timeout;
        settings.max_instructions = self.max_instructions;

        let bar = output::progress_bar(programs.len())?;
        let report = testing::run(&programs, &settings, |test| {
            if self.verbose || test.verdict != Verdict::Passed {
                // A failure to print is reported once, with the summary.
                let _ = bar.suspend(|| output::print(format_args!("{test}\n")));
            }
            bar.inc(1);
        });
        bar.finish_and_clear();
        let report = report?;
        if let Some(path) = &self.junit {
            output::write_product(path, report.to_junit().as_bytes(), output::Mode::Data)?;
        }
        output::print(format_args!("{}\n", report.summary()))?;
        Ok(u8::from(!report.is_success()))
    }
}
