//! A row for each scheduler and allocator. To add one, add its row.

use mcc_allocators::{basic, greedy, hfg, linear_scan, ls_range, pbqp, priority, wall};
use mcc_driver::strategy::{
    Allocator, BALANCED, Extras, FAST, Method, POST, Reordering, Request, SSA, Scheduler,
};
use mcc_joint::{Witness, dag_driven, mris, pinter, rs, ssg, ursa};
use mcc_mir::Function;
use mcc_regalloc::{briggs, chaitin, irc};
use mcc_sched::critical_path;
use mcc_schedulers::{
    ips, ips_bradlee, random, raser, region, silvera, superblock, td_bu, td_bu_csr, win_wong,
};
use mcc_search::{Budget, convergent, dp, exact, genetic, ilp};
use mcc_target::Registers;

macro_rules! scheduler {
    ($name:literal, $run:path, $summary:literal) => {
        Scheduler {
            name: $name,
            summary: $summary,
            run: &|function, it, log| $run(function, &it.target, log),
        }
    };
}

macro_rules! allocator {
    ($name:literal, $run:path, $summary:literal) => {
        Allocator {
            name: $name,
            summary: $summary,
            method: Method::InOrder(&|function, it, log| $run(function, it.allocation(), log)),
        }
    };
}

/// `$settings` takes from the request what this technique needs.
macro_rules! joint {
    ($name:literal, $run:path, $settings:path, $summary:literal) => {
        Allocator {
            name: $name,
            summary: $summary,
            method: Method::Joint(&|function, it, log| {
                Box::new(Order($run(function, it.target.core, $settings(it), log)))
            }),
        }
    };
}

/// As a strategy each brings `irc`, not the default allocator.
#[rustfmt::skip]
pub static BEFORE_ALLOCATION: &[Scheduler] = &[
    BALANCED,
    scheduler!("pre", critical_path::schedule, "critical-path list scheduling before allocation, blind to registers"),
    RANDOM,
    scheduler!("rs", rs::schedule, "forbid the orders that need too many registers, then schedule freely"),
    scheduler!("mris", mris::schedule, "order for the fewest registers, by lineages, ignoring latencies"),
    scheduler!("convergent", convergent::schedule, "passes vote on each instruction's cycle, in a learned order"),

    // Within a block, watching registers.
    scheduler!("ips", ips::schedule, "as pre while registers are plentiful, then whatever frees one"),
    scheduler!("ips-bradlee", ips_bradlee::schedule, "ips, with values that cross blocks charged for the whole block"),
    scheduler!("win-wong", win_wong::schedule, "start each instruction as late as costs no time, for linear scan"),
    scheduler!("silvera", silvera::schedule, "pre, then shorten live ranges as far as the core's window hides it"),

    // Between blocks.
    scheduler!("superblock", superblock::schedule, "duplicate tails, then schedule each likely path as one block"),
    TD_BU,
    scheduler!("td-bu-csr", td_bu_csr::schedule, "td-bu, refusing delays that need more registers than there are"),
    REGION,
    scheduler!("raser", raser::schedule, "region and ips, refusing moves that need more registers than there are"),
];

pub static AFTER_ALLOCATION: &[Scheduler] = &[POST, EXACT, RANDOM];

#[rustfmt::skip]
pub static ALLOCATORS: &[Allocator] = &[
    SSA,

    // On an interference graph.
    allocator!("chaitin", chaitin::allocate, "graph colouring: coalesce, simplify, and spill every victim"),
    allocator!("briggs", briggs::allocate, "graph colouring with optimistic select and rematerialisation"),
    IRC,
    allocator!("priority", priority::allocate, "colour the ranges that gain most first, and split those that find no colour"),
    allocator!("ls-range", ls_range::allocate, "colour the stretches between references, each of which saves one load or store"),
    allocator!("pbqp", pbqp::allocate, "least total cost over vectors and matrices, exact where the graph is sparse"),

    // On intervals, or one block at a time.
    FAST,
    allocator!("linear-scan", linear_scan::allocate, "one sweep over intervals without holes, spilling the one that ends last"),
    allocator!("basic", basic::allocate, "live ranges by falling weight, into each other's holes, with no splitting"),
    GREEDY,
    allocator!("hfg", hfg::allocate, "the fewest loads and stores for each block, by a search over victims"),

    // On the call graph.
    Allocator { name: "wall", method: Method::WholeProgram(wall::plan),
        summary: "link-time allocation: the busiest globals and groups of locals get registers program-wide" },

    // With the order of instructions.
    joint!("pinter", pinter::allocate, Request::allocation, "colour a graph that also separates instructions that could issue together"),
    joint!("ssg", ssg::allocate, Request::allocation, "colour for every legal order, and restrict the order where that is stuck"),
    joint!("dag-driven", dag_driven::allocate, Request::allocation, "reuse the register whose false dependence lengthens the DAG least"),
    joint!("ursa", ursa::allocate, Request::allocation, "sequence or spill until the DAG's chains fit the registers and pipes"),
    joint!("ursa-split", ursa::allocate_splitting, Request::allocation, "ursa, reloading a value once after an excessive set"),

    // By search.
    joint!("dp", dp::allocate, search, "select, order and fit in the registers at once, by dynamic programming"),
    joint!("ilp", ilp::allocate, search, "solve an integer program for the order and spill code of the busiest blocks"),
    joint!("genetic", genetic::allocate, search, "breed schedules and allocations together, and keep the fastest"),
];

/// A strategy that brings other phases than the usual ones: its name, its phases, and its summary unless it
/// has that of a row with its name.
type Combination = (&'static str, [Option<&'static str>; 3], Option<&'static str>);

#[rustfmt::skip]
pub static COMBINATIONS: &[Combination] = &[
    ("pre", [Some("pre"), Some("irc"), None], None),
    ("post", [None, Some("irc"), Some("post")], Some(POST.summary)),
    ("random", [Some("random"), Some("irc"), Some("random")], None),
    ("unscheduled", [None, Some("irc"), None], Some("irc with neither scheduler, as a baseline")),
    ("win-wong", [Some("win-wong"), Some("linear-scan"), Some("post")], None),
    ("rassg", [Some("raser"), Some("ssg"), Some("post")], Some("raser, then scheduler-sensitive allocation")),
    ("regssg", [Some("region"), Some("ssg"), Some("post")], Some("region, then scheduler-sensitive allocation")),
    ("dp", [None, Some("dp"), Some("exact")], None),
];

/// What `-O3` tries besides the usual back end.
pub const EXTRAS: Extras =
    Extras { schedulers: &[&REGION, &TD_BU], allocators: &[&GREEDY, &IRC], search: Some(&BRIEF_SEARCH) };

#[rustfmt::skip]
const REGION: Scheduler = scheduler!("region", region::schedule, "move code from regions with parallelism to spare to those that lack it");
const TD_BU: Scheduler =
    scheduler!("td-bu", td_bu::schedule, "superblock, then delay whatever is not critical");
#[rustfmt::skip]
const GREEDY: Allocator = allocator!("greedy", greedy::allocate, "long ranges first; heavier ones evict them, and the losers are split");
#[rustfmt::skip]
pub const IRC: Allocator = allocator!("irc", irc::allocate, "graph colouring with iterated coalescing and optimistic select");

const RANDOM: Scheduler = Scheduler {
    name: "random",
    summary: "any legal order, to expose missing dependences",
    run: &|function, it, log| random::schedule(function, &it.target, it.seed, log),
};

const EXACT: Scheduler = Scheduler {
    name: "exact",
    summary: "post, then search the orders of the hottest blocks",
    run: &|function, it, log| exact::schedule(function, &it.target, Budget(it.search_budget), log),
};

const BRIEF_SEARCH: Scheduler = Scheduler {
    run: &|function, it, log| exact::improve_briefly(function, it.target.core, Budget(it.search_budget), log),
    ..EXACT
};

fn search(request: &Request) -> mcc_search::Settings {
    let (isa, budget) = (request.target.isa, Budget(request.search_budget));
    mcc_search::Settings { allocation: request.allocation(), isa, budget }
}

struct Order(Witness);

impl Reordering for Order {
    fn arrange(&self, before: &Function) -> Function {
        self.0.arrange(before)
    }

    fn check(&self, before: &Function, after: &Function, registers: Registers) -> Result<(), String> {
        mcc_joint::check(before, &self.0, after, registers)
    }
}
