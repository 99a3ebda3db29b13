//! The checker of `mcc run --check` (internal).
//!
//! The simulator runs the program, and the [`Checker`] looks at each instruction first. Beside every register and
//! every word of memory it keeps a *shadow*, which says two things:
//!
//! - which bits have never been set, as in Valgrind's Memcheck (Seward and Nethercote, 2005);
//! - which object the value points into, as in SoftBound and CETS (Nagarakatte and others, 2009 and 2010).
//!
//! A pointer keeps its object through arithmetic, so an access is judged by where the pointer came from, not by
//! where it lands. What only C knows, such as where a variable ends, comes from [`mcc_ir::checks`].
//!
//! | Module | Its job |
//! |---|---|
//! | `program` | Which code is whose, and the source of each instruction |
//! | `shadow`, `objects` | What is known of each value, and of each variable and allocation |
//! | `run`, `flow` | Follow the instructions, and carry shadows from operands to results |
//! | `access`, `hooks` | Judge loads and stores, and what the front end asks about |
//! | `library`, `tokens`, `heap`, `system` | Stand in for string functions, allocators and system calls |
//! | `convention`, `leaks`, `report` | Hand-written assembly, the end of the run, and the text |

mod access;
mod convention;
mod flow;
mod heap;
mod hooks;
mod leaks;
mod library;
mod objects;
mod program;
mod report;
mod run;
mod shadow;
mod system;
mod tokens;

pub use program::{Program, Site, Unit};
pub use report::{Call, Fault, Findings, Kind, Note, Place};
pub use run::Checker;

/// The result of a check. A finding is boxed, since nearly every check passes.
type Checked<T = ()> = Result<T, Box<report::Finding>>;
