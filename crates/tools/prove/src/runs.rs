//! Runs a whole program in the interpreter after each pass, and names the first pass that changes what it does.
//!
//! The last state is then compared with the executable in the simulator, which covers all that comes after
//! the IR: selection, allocation, frames and layout. That run checks the alias facts too.

use crate::Subject;
use crate::trace::{Compiler, Program, SELECT, name_in, parse};
use anyhow::{Result, ensure};
use mcc_interpret::{Ending, Outcome};
use mcc_ir::{Module, Signature};
use std::path::{Path, PathBuf};

/// A program that needs more steps than this is skipped.
const LONGEST_RUN: u64 = 30_000_000;
/// What all the runs of one program should cost. Past it, only some states are run, and the rest on suspicion.
const STEPS_FOR_A_PROGRAM: u64 = 30_000_000;
/// What it costs to read one byte of a program's text, in steps.
const STEPS_FOR_A_BYTE: u64 = 2;

/// The C library as IR: with its aggregates as the front end leaves them, and lowered.
pub struct Library([Vec<Module>; 2]);

impl Library {
    /// Compiles what is in `runtime/lib`.
    pub fn compile(compiler: &Compiler, runtime: &Path) -> Result<Library> {
        let flags = "-O0 -w -fno-builtin -fno-strict-aliasing -ffp-contract=off --print-after front-end";
        let flags: Vec<String> = flags.split(' ').map(String::from).collect();
        let mut library = Library(Default::default());
        for source in crate::files_below(&runtime.join("lib"))? {
            if source.extension().is_some_and(|extension| extension == "mc") {
                let output = compiler.run(&["--emit", "ir", "-o", "-"], &flags, &source)?;
                let texts = [&output.stderr, &output.stdout].map(|bytes| String::from_utf8_lossy(bytes));
                ensure!(output.status.success(), "mcc fails on {}:\n{}", source.display(), texts[0]);
                for (modules, text) in library.0.iter_mut().zip(texts) {
                    modules.push(parse(&text)?);
                }
            }
        }
        Ok(library)
    }

    pub fn default_folder() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../runtime")
    }
}

/// What came of one program.
pub enum Finding {
    /// This many states of it did the same as the executable.
    Agrees(usize),
    /// The interpreter cannot judge it, for this reason.
    Skipped(String),
    Fault(String),
}

/// A whole program, just after some pass changed it.
struct State {
    cause: String,
    program: Program,
    is_lowered: bool,
}

impl State {
    fn run(&self, library: &Library, most_steps: u64) -> Result<Outcome> {
        let module = parse(&self.program.text())?;
        let modules: Vec<&Module> =
            [&module].into_iter().chain(&library.0[usize::from(self.is_lowered)]).collect();
        Ok(mcc_interpret::run(&modules, most_steps))
    }
}

fn has_aggregates(program: &Program) -> bool {
    let mut functions = program.versions().flat_map(|version| &version.module.functions);
    functions.any(|it| it.signatures.values().chain([&it.signature]).any(Signature::has_aggregates))
}

fn states(compiler: &Compiler, subject: &Subject) -> Result<Vec<State>> {
    let (mut states, mut program, mut is_lowered) = (Vec::new(), Program::default(), false);
    for step in compiler.trace(&subject.path, &subject.flags)? {
        is_lowered |= step.pass == "lower-aggregates";
        // Until every function is lowered, callers and callees disagree.
        if step.pass != SELECT && program.apply(&step)? && !(is_lowered && has_aggregates(&program)) {
            let place =
                if step.is_of_module() { String::new() } else { format!(" on `{}`", name_in(&step.text)) };
            states.push(State {
                cause: format!("`{}`{place}", step.pass),
                program: program.clone(),
                is_lowered,
            });
        }
    }
    Ok(states)
}

fn describe(outcome: &Outcome, expected: &Outcome) -> String {
    if outcome.ending != expected.ending {
        outcome.ending.to_string()
    } else if outcome.output != expected.output {
        "prints something else".into()
    } else {
        "makes other volatile accesses".into()
    }
}

pub fn check(compiler: &Compiler, library: &Library, subject: &Subject) -> Result<Finding> {
    let states = states(compiler, subject)?;
    let expected = states[0].run(library, LONGEST_RUN)?;
    let status = match &expected.ending {
        Ending::Exited(status) => *status,
        Ending::Undefined(_) => {
            return Ok(Finding::Fault(format!("from the front end on, it {}", expected.ending)));
        }
        other => return Ok(Finding::Skipped(format!("it {other}"))),
    };
    let difference = |index: usize| -> Result<Option<String>> {
        let outcome = states[index].run(library, 4 * expected.steps + 10_000)?;
        let is_same = outcome.ending == expected.ending
            && outcome.output == expected.output
            && (expected.volatile_accesses.is_none()
                || outcome.volatile_accesses == expected.volatile_accesses);
        Ok((!is_same).then(|| format!("after {}, it {}", states[index].cause, describe(&outcome, &expected))))
    };
    let cost = expected.steps + STEPS_FOR_A_BYTE * states[0].program.text().len() as u64;
    let stride = (states.len() as u64 * cost).div_ceil(STEPS_FOR_A_PROGRAM) as usize;
    let (mut last_good, mut count) = (0, 1);
    while last_good + 1 < states.len() {
        let next = (last_good + stride).min(states.len() - 1);
        if let Some(fault) = difference(next)? {
            for index in last_good + 1..next {
                if let Some(earlier) = difference(index)? {
                    return Ok(Finding::Fault(earlier));
                }
            }
            return Ok(Finding::Fault(fault));
        }
        (last_good, count) = (next, count + 1);
    }

    let limit = (50 * expected.steps + 100_000_000).to_string();
    let real = compiler.run(
        &["run", "-w", "--check-aliases", "--max-instructions", &limit],
        &subject.flags,
        &subject.path,
    )?;
    if let Some(line) = String::from_utf8_lossy(&real.stderr).lines().find(|line| line.starts_with("error:"))
    {
        return Ok(Finding::Fault(line.into()));
    }
    if real.status.code() != Some(status.into()) || real.stdout != expected.output {
        return Ok(Finding::Fault(
            "its IR is right to the last, but its executable does something else".into(),
        ));
    }
    Ok(Finding::Agrees(count))
}
