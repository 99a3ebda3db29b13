//! Chaitin's allocator: register allocation as colouring a graph with *k* colours.
//!
//! 1. *Build* the graph: values that are live together are neighbours.
//! 2. *Coalesce* the ends of every copy that are not neighbours.
//! 3. *Simplify*: push a node with fewer than *k* neighbours on a stack, and take it out of the graph.
//!    If there is none, take out a victim, chosen by `--spill`.
//! 4. If there were victims, store each after its definitions, load it before its uses, and start again.
//! 5. *Select*: pop the nodes. Each meets fewer than *k* coloured neighbours, so a colour is left.
//!
//! Weakness: it is pessimistic. In the square below every node has two neighbours, so at *k* = 2 one
//! is spilled, although `a` and `c` could share one colour and `b` and `d` the other.
//!
//! ```text
//! a - b
//! |   |
//! d - c
//! ```
//!
//! Source: Chaitin, *Register Allocation and Spilling via Graph Coloring*.

use crate::Settings;
use crate::coalesce::{Merge, coalesce};
use crate::rounds::{self, Outcome};
use crate::select::select;
use crate::simplify::{Outlook, Simplified, simplify};
use mcc_mir::{Function, Log};

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    rounds::allocate(function, settings, log, |round, log| {
        coalesce(round, log, |_, _| Merge::Aggressively);
        let Simplified { stack, spilled } = simplify(round, Outlook::Pessimistic, log);
        if spilled.is_empty() { select(round, &stack, log) } else { Outcome::Spill(spilled) }
    });
}
