//! Iterated register coalescing: graph colouring that removes copies without causing spills.
//!
//! A node with fewer neighbours than colours can always be coloured, so it may be set aside.
//! Each round builds the interference graph and takes it apart by the first step that applies:
//!
//! 1. *Simplify*: set aside such a node, if it is part of no copy.
//! 2. *Coalesce*: merge the two ends of a copy, if the graph surely stays as colourable.
//! 3. *Freeze*: give up on the copies of such a node, so that it can be simplified.
//! 4. Set aside a *victim*: by default, the node with the least spill cost for each neighbour.
//!
//! Simplifying lowers degrees, so a copy that fails step 2 may pass it later: that is the iteration.
//! *Select* then colours the nodes in reverse order. A victim often finds a colour after all;
//! those that do not are spilled, and another round begins.
//!
//! Weakness: a value has one place for its whole life, so one that is spilled is reloaded at every use.
//! Source: George and Appel, *Iterated Register Coalescing*; optimistic select is Briggs's.

mod reduce;

pub use reduce::reduce;

use crate::select::select;
use crate::{Settings, rounds};
use mcc_mir::{Function, Log};

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    rounds::allocate(function, settings, log, |round, log| {
        let stack = reduce::reduce(round, log);
        select(round, &stack, log)
    });
}
