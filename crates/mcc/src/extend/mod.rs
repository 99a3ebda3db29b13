//! Adds a register allocator or a scheduler of your own.
//!
//! It only chooses. Liveness, dependences, spill code and the calling convention are mcc's, as for the
//! built-in strategies. Once added, its name works wherever theirs do in this process: in `--strategy`,
//! in `--alloc` or `--sched`, in [`testing`](crate::testing) and in [`compare`](crate::compare). An answer
//! that breaks the rules fails the build with a message, and `--verify` adds the checkers.

mod allocator;
mod scheduler;

pub use allocator::{Node, Register, add_allocator};
pub use scheduler::{Candidate, add_scheduler};

use crate::{Error, Result};

/// Adds a strategy by calling `add`, which says whether the name was free.
fn add(name: &str, add: impl FnOnce() -> bool) -> Result<()> {
    let is_word = name.starts_with(char::is_alphanumeric)
        && name.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    if !is_word || ["all", "none"].contains(&name) {
        return Err(Error::usage(format_args!(
            "`{name}` cannot name a strategy: use letters, digits, `-` and `_`"
        )));
    }
    if add() {
        Ok(())
    } else {
        Err(Error::usage(format_args!("there is already a strategy called `{name}`")))
    }
}

/// Ends the compilation of a function. The driver puts the names of the pass and the function on it.
fn refuse(message: String) -> ! {
    std::panic::resume_unwind(Box::new(message))
}
