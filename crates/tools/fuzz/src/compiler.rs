//! The mcc binary under test: its random configurations, and the verdict on one of them.

use crate::{PROGRAM, csmith, process};
use anyhow::{Context, Result};
use fastrand::Rng;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// More optional passes than any test program has.
const MAX_PASSES: u32 = 1 << 16;

const LEVELS: [&str; 8] = ["-O0", "-O1", "-Os", "-O2", "-O2", "-O2", "-O3", "-O3"];

/// Flags that change the code or the work of the passes, but not what a defined program prints.
const SWITCHES: [&str; 7] = [
    "-g",
    "-fPIC",
    "-fwrapv",
    "-fno-strict-aliasing",
    "-fno-builtin",
    "-fno-omit-frame-pointer",
    "-fprofile-generate",
];

pub struct Compiler {
    pub path: PathBuf,
}

/// What a binary says that it can be asked for.
pub struct Choices {
    strategies: Vec<String>,
    cores: Vec<String>,
}

/// How a configuration went wrong.
pub struct Fault {
    /// A line that stays the same while the program is reduced.
    pub summary: String,
    /// All that mcc and the program printed.
    pub log: String,
}

impl Compiler {
    pub fn new(path: &Path) -> Result<Compiler> {
        Ok(Compiler { path: path.canonicalize().with_context(|| format!("cannot find {}", path.display()))? })
    }

    pub fn choices(&self) -> Result<Choices> {
        let ask = |arguments: &[&str]| process::output_of(Command::new(&self.path).args(arguments));
        let rows: Vec<serde_json::Value> = serde_json::from_str(&ask(&["strategies", "--json"])?)?;
        let strategies = rows.iter().filter_map(|row| row["name"].as_str()).map(String::from).collect();
        let cores =
            ask(&["cores"])?.lines().filter_map(|line| line.split(' ').next()).map(String::from).collect();
        Ok(Choices { strategies, cores })
    }

    /// The arguments that build and run the program under `flags`.
    pub fn arguments(flags: &str) -> Vec<&str> {
        let fixed = ["run", PROGRAM, "-w", "-j1", csmith::INCLUDE, "--verify", "-ffp-contract=off"];
        let engine = ["--engine", "sim"];
        fixed.into_iter().chain(engine).chain(flags.split_whitespace()).collect()
    }

    pub fn run(&self, directory: &Path, flags: &str) -> Result<Output> {
        Ok(process::limited(&self.path, directory, 60).args(Compiler::arguments(flags)).output()?)
    }

    /// Builds and runs the program in `directory`, which should print `expected`.
    pub fn check(&self, directory: &Path, flags: &str, expected: &str) -> Result<Option<Fault>> {
        Ok(Fault::of(&self.run(directory, flags)?, expected))
    }

    /// Names the first optional pass after which the program fails, by bisection on `--pass-limit`.
    pub fn guilty_pass(&self, directory: &Path, flags: &str, expected: &str) -> Result<String> {
        let check = |limit| self.check(directory, &format!("{flags} --pass-limit {limit}"), expected);
        if check(0)?.is_some() {
            return Ok("it fails with no optional pass".into());
        }
        let Some(mut fault) = check(MAX_PASSES)? else { return Ok("it passes under --pass-limit".into()) };
        let (mut good, mut bad) = (0, MAX_PASSES);
        while bad - good > 1 {
            let middle = good.midpoint(bad);
            match check(middle)? {
                Some(found) => (bad, fault) = (middle, found),
                None => good = middle,
            }
        }
        let named =
            fault.log.lines().find_map(|line| line.strip_prefix("; ").filter(|it| it.starts_with("pass ")));
        Ok(named.map_or_else(|| format!("pass {bad}"), String::from))
    }
}

impl Choices {
    /// A random configuration. It leaves each choice at its default often enough to test the usual build.
    pub fn flags(&self, random: &mut Rng) -> String {
        let mut flags = vec![LEVELS[random.usize(..LEVELS.len())].to_owned()];
        if let Some(strategy) = random.choice(&self.strategies).filter(|_| random.u32(..4) > 0) {
            flags.push(format!("--strategy {strategy} --seed {}", random.u16(..)));
        }
        if random.bool() {
            let most = if random.bool() { 6 } else { 20 };
            flags.push(format!("--regs {},{}", random.u32(3..=most), random.u32(3..=most)));
        }
        flags.extend(
            random.choice(&self.cores).filter(|_| random.u32(..3) > 0).map(|core| format!("-mcpu={core}")),
        );
        let extensions = ["c", "_zba", "_zbb", "_zbs"].into_iter().filter(|_| random.bool());
        flags.push(format!("-march=rv64g{}", extensions.collect::<String>()));
        flags.extend((random.u32(..5) == 0).then(|| "-flto".into()));
        flags.extend(SWITCHES.into_iter().filter(|_| random.u32(..12) == 0).map(String::from));
        flags.join(" ")
    }
}

impl Fault {
    /// What is wrong with a run that should have printed `expected`, if anything is.
    pub fn of(run: &Output, expected: &str) -> Option<Fault> {
        let (printed, messages) = (process::text(&run.stdout), process::text(&run.stderr));
        if run.status.success() && printed == expected {
            return None;
        }
        let summary = match messages.lines().find(|line| !line.is_empty() && !line.starts_with("; ")) {
            _ if run.status.success() => "wrong output".into(),
            // Numbers are mostly addresses and the names of values, which reduction changes.
            Some(message) => message.chars().filter(|it| !it.is_ascii_digit()).take(100).collect(),
            None => run.status.to_string(),
        };
        Some(Fault { summary, log: format!("{messages}{printed}") })
    }
}
