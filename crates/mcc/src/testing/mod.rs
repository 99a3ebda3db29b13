//! Builds and runs programs, and checks what they print and return. This is `mcc test`.
//!
//! ```no_run
//! use mcc::testing::{self, Settings};
//!
//! let programs = mcc::Program::find(["examples"])?;
//! let report = testing::run(&programs, &Settings::default(), |_| {})?;
//! assert!(report.is_success(), "{report}");
//! # Ok::<(), mcc::Error>(())
//! ```

mod excerpts;
mod junit;

pub(crate) use excerpts::difference;

use crate::host::plain_text;
use crate::{Engine, Options, Outcome, Program, Result, RunOptions, parallel};
use excerpts::{excerpt, visible};
use std::fmt;
use std::time::{Duration, Instant};

/// How to build and run the programs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The compile options, to which each program adds its own.
    pub options: Options,
    /// Each program is built once and must pass in each of these.
    pub engines: Vec<Engine>,
    /// How long a run may take; a minute by default.
    pub timeout: Duration,
    /// How many instructions a run may take. It needs the simulator.
    pub max_instructions: Option<u64>,
    /// Whether each program runs under the [checker](crate::check), in place of the engines.
    pub checks: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        let timeout = Duration::from_secs(60);
        Settings {
            options: Options::default(),
            engines: vec![Engine::Auto],
            timeout,
            max_instructions: None,
            checks: false,
        }
    }
}

/// What became of one program.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// It printed and returned what was expected.
    Passed,
    /// It did not, or did not build. The text is a one-line reason and then the details.
    Failed(String),
    /// No file says what to expect of it, so it was not built.
    Skipped(String),
}

/// The test of one program. It prints as its verdict and name, and the details of a failure.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Test {
    /// The program's path.
    pub name: String,
    /// What became of it.
    pub verdict: Verdict,
    /// The time to build and run it.
    pub time: Duration,
}

/// The tests of several programs. It prints as the failures and then the [`Report::summary`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Report {
    /// The tests, in the order of the programs.
    pub tests: Vec<Test>,
}

/// Tests `programs` in parallel, and calls `finished` as each test ends.
pub fn run(programs: &[Program], settings: &Settings, finished: impl Fn(&Test) + Sync) -> Result<Report> {
    let mut runs = Vec::new();
    for &engine in &settings.engines {
        let (timeout, max_instructions) = (Some(settings.timeout), settings.max_instructions);
        let board = settings.options.board();
        let run = RunOptions { engine, board, timeout, max_instructions, ..RunOptions::default() };
        // An engine that is missing is one error, not a failure of every test.
        run.chosen_engine()?;
        runs.push(run);
    }
    let tests = parallel::map(programs, settings.options.jobs, |program| {
        let start = Instant::now();
        let verdict = judge(program, settings, &runs);
        let verdict =
            verdict.unwrap_or_else(|error| Verdict::Failed(format!("it cannot be built or run\n{error}")));
        let test = Test { name: program.path().display().to_string(), verdict, time: start.elapsed() };
        finished(&test);
        test
    })?;
    Ok(Report { tests })
}

fn judge(program: &Program, settings: &Settings, runs: &[RunOptions]) -> Result<Verdict> {
    let (output, status) = (program.read("out")?, program.expected_status()?);
    if output.is_none() && status.is_none() {
        return Ok(Verdict::Skipped(format!("there is no `{}`", program.companion("out").display())));
    }
    let options = program.options(&settings.options)?;
    if let Some(run) = runs.first().filter(|_| settings.checks) {
        let checked = crate::check::run(&program.inputs(), &options, &program.run_options(run)?)?;
        let found = checked.findings.fault.map(|fault| format!("the checker stopped it\n{}", fault.text));
        let wrong = found.or_else(|| fault(&checked.outcome, output.as_deref(), status.unwrap_or(0)));
        return Ok(wrong.map_or(Verdict::Passed, |text| Verdict::Failed(text.trim_end().into())));
    }
    let executable = crate::build(&program.inputs(), &options)?;
    for run in runs {
        let mut how = program.run_options(run)?;
        (how.sysroot, how.board) = (options.sysroot.clone(), options.board());
        how.engine = how.engine_for(&executable.bytes)?;
        let outcome = crate::run(&executable.bytes, &how)?;
        if let Some(fault) = fault(&outcome, output.as_deref(), status.unwrap_or(0)) {
            let engine = if how.engine == Engine::Qemu { "QEMU" } else { "the simulator" };
            return Ok(Verdict::Failed(format!("in {engine}, {}", fault.trim_end())));
        }
    }
    Ok(Verdict::Passed)
}

/// What is wrong with `outcome`, if anything.
fn fault(outcome: &Outcome, output: Option<&[u8]>, status: u8) -> Option<String> {
    let expected = output.filter(|&saved| saved != outcome.output).map(|saved| plain_text(saved.into()));
    let expected = expected.filter(|expected| *expected != outcome.output);
    let mut text = match (&outcome.crash, &expected) {
        (Some(crash), _) if outcome.was_stopped => return Some(format!("it was {crash}")),
        _ if outcome.status != status => format!("the status is {}, not {status}\n", outcome.status),
        (_, Some(expected)) if trimmed_lines(expected).eq(trimmed_lines(&outcome.output)) => {
            "the output differs only in trailing white space\n".into()
        }
        (_, Some(_)) => "the output differs\n".into(),
        (_, None) => return None,
    };
    text.extend(outcome.crash.iter().map(|crash| format!("{crash}\n")));
    text.extend(expected.map(|expected| difference(&expected, &outcome.output)));
    if !outcome.errors.is_empty() {
        text += &format!("standard error:\n{}", excerpt(&visible(&outcome.errors)));
    }
    Some(text)
}

fn trimmed_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.trim_ascii_end().split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii_end)
}

impl Report {
    /// Whether some test passed and none failed.
    pub fn is_success(&self) -> bool {
        let [passed, failed, _] = self.counts();
        passed > 0 && failed == 0
    }

    /// The closing count, as in `24 passed, 1 failed`.
    pub fn summary(&self) -> String {
        match self.counts() {
            [passed, failed, 0] => format!("{passed} passed, {failed} failed"),
            [passed, failed, skipped] => format!("{passed} passed, {failed} failed, {skipped} skipped"),
        }
    }

    /// How many passed, failed and were skipped.
    fn counts(&self) -> [usize; 3] {
        let mut counts = [0; 3];
        for test in &self.tests {
            match test.verdict {
                Verdict::Passed => counts[0] += 1,
                Verdict::Failed(_) => counts[1] += 1,
                Verdict::Skipped(_) => counts[2] += 1,
            }
        }
        counts
    }
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.verdict {
            Verdict::Passed => write!(f, "pass {}", self.name),
            Verdict::Failed(text) => write!(f, "FAIL {}: {}", self.name, text.replace('\n', "\n    ")),
            Verdict::Skipped(why) => write!(f, "skip {}: {why}", self.name),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for test in self.tests.iter().filter(|test| test.verdict != Verdict::Passed) {
            writeln!(f, "{test}")?;
        }
        f.write_str(&self.summary())
    }
}
