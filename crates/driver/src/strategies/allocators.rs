//! The table of allocators. As a strategy, each brings the default schedulers.

use super::{Allocate, Allocator, Method};
use mcc_regalloc::{briggs, chaitin, irc, ls_range, pbqp, priority, ssa};

const fn in_order(name: &'static str, run: &'static Allocate, summary: &'static str) -> Allocator {
    Allocator { name, summary, method: Method::InOrder(run) }
}

#[rustfmt::skip]
pub static ALLOCATORS: &[Allocator] = &[
    in_order("ssa", &ssa::allocate, "spill by next use, then colour in dominance order, splitting ranges where it helps"),

    // On an interference graph.
    in_order("chaitin", &chaitin::allocate, "graph colouring: coalesce, simplify, and spill every victim"),
    in_order("briggs", &briggs::allocate, "graph colouring with optimistic select and rematerialisation"),
    in_order("irc", &irc::allocate, "graph colouring with iterated coalescing and optimistic select"),
    in_order("priority", &priority::allocate, "colour the ranges that gain most first, and split those that find no colour"),
    in_order("ls-range", &ls_range::allocate, "colour the stretches between references, each of which saves one load or store"),
    in_order("pbqp", &pbqp::allocate, "least total cost over vectors and matrices, exact where the graph is sparse"),

    // On intervals, or one block at a time.

    // On the call graph.
    Allocator { name: "wall", method: Method::WholeProgram(mcc_regalloc::wall::plan),
        summary: "link-time allocation: the busiest globals and groups of locals get registers program-wide" },

    // With the order of instructions.
];
