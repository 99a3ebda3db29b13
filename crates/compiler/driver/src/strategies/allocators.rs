//! The table of allocators. As a strategy, each brings the default schedulers; a joint one only `post`.

use super::{Allocate, Allocator, Method};
use mcc_regalloc::{basic, fast, greedy, hfg, linear_scan};
use mcc_regalloc::{briggs, chaitin, irc, ls_range, pbqp, priority, ssa};

const fn in_order(name: &'static str, run: &'static Allocate, summary: &'static str) -> Allocator {
    Allocator { name, summary, method: Method::InOrder(run) }
}

const fn joint(name: &'static str, technique: mcc_joint::Technique, summary: &'static str) -> Allocator {
    Allocator { name, summary, method: Method::Joint(technique) }
}

pub const DP: &str = "select, order and fit in the registers at once, by dynamic programming";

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
    in_order("fast", &fast::allocate, "one backward walk through each block; values cross blocks in memory"),
    in_order("linear-scan", &linear_scan::allocate, "one sweep over intervals without holes, spilling the one that ends last"),
    in_order("basic", &basic::allocate, "live ranges by falling weight, into each other's holes, with no splitting"),
    in_order("greedy", &greedy::allocate, "long ranges first; heavier ones evict them, and the losers are split"),
    in_order("hfg", &hfg::allocate, "the fewest loads and stores for each block, by a search over victims"),

    // On the call graph.
    Allocator { name: "wall", method: Method::WholeProgram(mcc_regalloc::wall::plan),
        summary: "link-time allocation: the busiest globals and groups of locals get registers program-wide" },

    // With the order of instructions.
    joint("pinter", mcc_joint::pinter::allocate, "colour a graph that also separates instructions that could issue together"),
    joint("ssg", mcc_joint::ssg::allocate, "colour for every legal order, and restrict the order where that is stuck"),
    joint("dag-driven", mcc_joint::dag_driven::allocate, "reuse the register whose false dependence lengthens the DAG least"),
    joint("ursa", mcc_joint::ursa::allocate, "sequence or spill until the DAG's chains fit the registers and pipes"),
    joint("ursa-split", mcc_joint::ursa::allocate_splitting, "ursa, reloading a value once after an excessive set"),

    // By search.
    joint("dp", mcc_joint::search::dp::allocate, DP),
    joint("ilp", mcc_joint::search::ilp::allocate, "solve an integer program for the order and spill code of the busiest blocks"),
    joint("genetic", mcc_joint::search::genetic::allocate, "breed schedules and allocations together, and keep the fastest"),
];
