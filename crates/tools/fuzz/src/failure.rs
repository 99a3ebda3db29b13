//! A failure, kept in a directory of its own, and its reduction by C-Vise.

use crate::compiler::{Compiler, Fault};
use crate::{PROGRAM, csmith, oracle, partner, process};
use anyhow::{Context, Result, ensure};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// The file that holds a [`Failure`]: its flags on one line, and its summary on the next.
const RECORD: &str = "failure.txt";

/// What it takes to make a program fail, and to know the failure again.
pub struct Failure {
    pub flags: String,
    pub summary: String,
}

impl Failure {
    /// Copies the program in `directory` to `kept`, with all that is known of its failure.
    pub fn keep(&self, directory: &Path, kept: &Path, expected: &str, report: &str) -> Result<()> {
        fs::create_dir_all(kept)?;
        fs::copy(directory.join(PROGRAM), kept.join(PROGRAM))?;
        if partner::is_named(&self.flags) {
            fs::copy(directory.join(partner::OBJECT), kept.join(partner::OBJECT))?;
        }
        self.keep_notes(kept, expected, report)
    }

    fn keep_notes(&self, kept: &Path, expected: &str, report: &str) -> Result<()> {
        fs::write(kept.join(RECORD), format!("{}\n{}\n", self.flags, self.summary))?;
        fs::write(kept.join("expected.txt"), expected)?;
        let command = Compiler::arguments(&self.flags).join(" ");
        Ok(fs::write(kept.join("report.txt"), format!("mcc {command}\n{report}"))?)
    }

    fn read(kept: &Path) -> Result<Failure> {
        let text = fs::read_to_string(kept.join(RECORD))
            .with_context(|| format!("{} holds no failure", kept.display()))?;
        let (flags, summary) = text.split_once('\n').with_context(|| format!("{RECORD} needs two lines"))?;
        Ok(Failure { flags: flags.into(), summary: summary.trim_end_matches('\n').into() })
    }
}

/// Whether the program in the current directory is defined, and fails like the one in `kept`.
pub fn is_interesting(compiler: &Compiler, kept: &Path) -> Result<bool> {
    let (failure, here) = (Failure::read(kept)?, Path::new("."));
    if partner::build_if_named(&failure.flags, here).is_err() {
        return Ok(false);
    }
    let run = compiler.run(here, &failure.flags)?;
    let fails_alike =
        |expected: &str| Fault::of(&run, expected).is_some_and(|it| it.summary == failure.summary);
    // Most candidates are turned away here, before the slow builds by gcc.
    if !run.status.success() && !fails_alike("") {
        return Ok(false);
    }
    Ok(oracle::guarded_output(here).is_ok_and(|expected| fails_alike(&expected)))
}

/// Shrinks the program in `kept` into `kept/reduced`, and names the guilty pass again.
pub fn reduce(compiler: &Compiler, kept: &Path) -> Result<()> {
    process::require("cvise")?;
    let (failure, kept) = (Failure::read(kept)?, kept.canonicalize()?);
    let directory = kept.join("reduced");
    fs::create_dir_all(&directory)?;
    // Preprocessing would remove the marks between a program's two halves.
    let program = if partner::is_named(&failure.flags) {
        fs::read_to_string(kept.join(PROGRAM))?
    } else {
        let preprocess = ["-E", PROGRAM, csmith::INCLUDE];
        process::output_of(Command::new(&compiler.path).args(preprocess).current_dir(&kept))?
    };
    let lines: Vec<_> = program.lines().filter(|line| !line.starts_with("# ")).collect();
    fs::write(directory.join(PROGRAM), lines.join("\n"))?;
    oracle::guarded_output(&directory).context("the program may be undefined")?;

    let test = directory.join("interesting.sh");
    fs::write(&test, "#!/bin/sh\nexec \"$MCC_FUZZ\" --mcc \"$MCC\" interesting \"$FAILURE\"\n")?;
    fs::set_permissions(&test, fs::Permissions::from_mode(0o755))?;
    let mut cvise = Command::new("cvise");
    cvise.arg("--tidy").arg(test).arg(PROGRAM).current_dir(&directory);
    cvise.env("MCC_FUZZ", env::current_exe()?).env("MCC", &compiler.path).env("FAILURE", &kept);
    ensure!(cvise.status()?.success(), "cvise failed");

    let expected = oracle::guarded_output(&directory)?;
    partner::build_if_named(&failure.flags, &directory)?;
    let pass = compiler.guilty_pass(&directory, &failure.flags, &expected)?;
    println!("{}: {pass}", directory.join(PROGRAM).display());
    failure.keep_notes(&directory, &expected, &pass)
}
