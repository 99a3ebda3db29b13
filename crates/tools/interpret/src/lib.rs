//! The meaning of the IR, as an interpreter. docs/ir.md says the same in words.
//!
//! It is slow and suspicious: it stops at the first thing that the IR leaves undefined. So a pass that
//! makes a defined program undefined is caught at once, even if the machine code would have got by.
//!
//! | Module | Gives meaning to |
//! |---|---|
//! | `operations` | Pure instructions, and poison |
//! | `memory` | Objects, their lifetimes and their types |
//! | `machine` | Blocks, calls and returns |
//! | `image` | Names: it links the modules |
//! | `system` | What the C library cannot say in IR: the heap, `setjmp` and system calls |

mod image;
mod machine;
mod memory;
mod operations;
mod system;

pub use operations::{Datum, evaluate};

use machine::Machine;
use mcc_ir::{Module, Type};
use std::fmt;

/// Why a run stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The function that [`call`] was given returned these bits.
    Returned(Vec<u64>),
    /// The program exited with this status.
    Exited(u8),
    /// It ran a `trap`.
    Trapped,
    /// It did something that the IR leaves undefined.
    Undefined(String),
    /// It needs something that the interpreter lacks.
    Unsupported(String),
    /// It used up its steps.
    OutOfSteps,
}

/// What a run did.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// What it wrote to standard output.
    pub output: Vec<u8>,
    /// A hash of the kinds and sizes of its volatile accesses, in order. There is none if it made a volatile
    /// copy, which may be made in pieces of any size.
    pub volatile_accesses: Option<u64>,
    /// Why it stopped.
    pub ending: Ending,
    /// How many instructions and terminators it ran.
    pub steps: u64,
}

/// Links `modules`, calls `main` with no arguments, and hands its result to `exit` if there is one.
pub fn run(modules: &[&Module], most_steps: u64) -> Outcome {
    Machine::run(modules, most_steps, |machine| {
        let arguments = machine.program_arguments()?;
        let results = machine.call_by_name("main", &arguments)?;
        let status = results.first().copied().unwrap_or_default();
        if machine.address_of("exit").is_some() {
            machine.call_by_name("exit", &[(status, Type::I32)])?;
        }
        Ok(Ending::Exited(status.bits as u8))
    })
}

/// Calls the function `name` of `module` with `arguments`, which are given as bits.
pub fn call(module: &Module, name: &str, arguments: &[(u64, Type)], most_steps: u64) -> Outcome {
    Machine::run(&[module], most_steps, |machine| {
        let arguments: Vec<_> = arguments.iter().map(|&(bits, ty)| (Datum::of(ty, bits), ty)).collect();
        let results = machine.call_by_name(name, &arguments)?;
        Ok(Ending::Returned(results.iter().map(|result| result.bits).collect()))
    })
}

/// The result of one step, or the end of the run.
type Step<T = ()> = Result<T, Ending>;

fn undefined<T>(what: impl Into<String>) -> Step<T> {
    Err(Ending::Undefined(what.into()))
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Ending::Returned(results) => {
                f.write_str("returns")?;
                results.iter().try_for_each(|bits| write!(f, " {bits:#x}"))
            }
            Ending::Exited(status) => write!(f, "exits with {status}"),
            Ending::Trapped => f.write_str("traps"),
            Ending::Undefined(what) => write!(f, "is undefined: {what}"),
            Ending::Unsupported(what) => write!(f, "needs {what}"),
            Ending::OutOfSteps => f.write_str("does not end in time"),
        }
    }
}
