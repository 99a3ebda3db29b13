//! `mcc-prove`: checks that each pass of an mcc binary keeps a program's meaning. See docs/proofs.md.
//!
//! | Command | Module | Judges a pass by |
//! |---|---|---|
//! | `run` | `runs` | Running the program in the interpreter, before and after |
//! | `prove` | `proofs`, `refine` | A proof for all inputs, with `symbolic` execution and `smt` |
//!
//! It sees the compiler only through the text of `--print-after` (`trace`).

mod generate;
mod lift;
mod proofs;
mod refine;
mod runs;
mod samples;
mod smt;
mod symbolic;
#[cfg(test)]
mod tests;
mod trace;
mod witness;

use anyhow::{Context, Result};
use clap::Parser;
use rayon::prelude::*;
use runs::{Finding, Library};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use trace::Compiler;

/// Reading memory recurses through its whole history.
const STACK_BYTES: usize = 256 << 20;

#[derive(Parser)]
#[command(about)]
struct Arguments {
    /// The compiler to check
    #[arg(long, default_value = "target/release/mcc")]
    mcc: PathBuf,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Run programs in the interpreter after each pass, and compare that with the simulator
    Run {
        #[command(flatten)]
        programs: Programs,
    },
    /// Prove that each pass refines each function
    Prove {
        #[command(flatten)]
        programs: Programs,
        /// Also prove the generated functions of this many seeds, 24 for each
        #[arg(long, default_value_t = 0)]
        count: u64,
        /// The first seed
        #[arg(long, default_value_t = 1)]
        seed: u64,
        #[command(flatten)]
        settings: proofs::Settings,
    },
}

#[derive(clap::Args)]
struct Programs {
    /// Files of C or IR, and folders of them. NAME.flags beside a file adds to its flags
    paths: Vec<PathBuf>,
    /// Compile each of them at these levels
    #[arg(long, value_delimiter = ',', default_value = "2")]
    levels: Vec<String>,
}

/// A program of one file, and how to compile it.
#[derive(derive_more::Display)]
#[display("{} with {}", path.display(), flags.join(" "))]
struct Subject {
    path: PathBuf,
    flags: Vec<String>,
}

impl Subject {
    fn new(path: PathBuf, level: Option<&str>) -> Result<Subject> {
        let own = std::fs::read_to_string(path.with_extension("flags")).unwrap_or_default();
        let own = shlex::split(&own)
            .with_context(|| format!("the flags of {} have a stray quote", path.display()))?;
        Ok(Subject { path, flags: level.map(|level| format!("-O{level}")).into_iter().chain(own).collect() })
    }
}

/// `path`, or the files below it in order. A folder with an `expected.out` is one program of several files.
fn files_below(path: &Path) -> Result<Vec<PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.into()]);
    }
    let mut files = Vec::new();
    if !path.join("expected.out").exists() {
        for entry in path.read_dir().with_context(|| format!("cannot read {}", path.display()))? {
            files.extend(files_below(&entry?.path())?);
        }
    }
    files.sort();
    Ok(files)
}

impl Programs {
    fn subjects(&self) -> Result<Vec<Subject>> {
        let mut subjects = Vec::new();
        for path in &self.paths {
            for file in files_below(path)? {
                if file
                    .extension()
                    .is_some_and(|extension| ["c", "mc", "ir"].iter().any(|it| extension == *it))
                {
                    for level in &self.levels {
                        subjects.push(Subject::new(file.clone(), Some(level))?);
                    }
                }
            }
        }
        Ok(subjects)
    }
}

/// Returns whether all is well.
fn run(compiler: &Compiler, subjects: &[Subject]) -> Result<bool> {
    let library = Library::compile(compiler, &Library::default_folder())?;
    let check = |subject| {
        let finding = runs::check(compiler, &library, subject)?;
        match &finding {
            Finding::Agrees(_) => {}
            Finding::Skipped(why) => println!("skipped: {subject}: {why}"),
            Finding::Fault(what) => println!("fault: {subject}: {what}"),
        }
        Ok(finding)
    };
    let findings: Vec<Finding> = subjects.par_iter().with_max_len(1).map(check).collect::<Result<_>>()?;
    let (mut agree, mut states, mut skipped, mut faults) = (0, 0, 0, 0);
    for finding in findings {
        match finding {
            Finding::Agrees(count) => (agree, states) = (agree + 1, states + count),
            Finding::Skipped(_) => skipped += 1,
            Finding::Fault(_) => faults += 1,
        }
    }
    println!("{agree} builds agree, in {states} states; {skipped} skipped; {faults} faults");
    Ok(faults == 0)
}

fn execute(Arguments { mcc, command }: Arguments) -> Result<bool> {
    rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).build_global()?;
    let compiler = Compiler(mcc);
    match command {
        Command::Run { programs } => run(&compiler, &programs.subjects()?),
        Command::Prove { programs, count, seed, settings } => {
            let (mut subjects, folder) = (programs.subjects()?, tempfile::tempdir()?);
            for seed in seed..seed.saturating_add(count) {
                for path in generate::write_files(seed, folder.path())? {
                    subjects.push(Subject::new(path, None)?);
                }
            }
            let tally = proofs::Tally::default();
            // One subject alone would run on the main thread, whose stack is small.
            rayon::scope(|_| {
                subjects.par_iter().with_max_len(1).try_for_each(|it| tally.prove(&compiler, it, &settings))
            })?;
            print!("{tally}");
            Ok(tally.refuted() == 0)
        }
    }
}

fn main() -> ExitCode {
    match execute(Arguments::parse()) {
        Ok(is_well) => ExitCode::from(u8::from(!is_well)),
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
