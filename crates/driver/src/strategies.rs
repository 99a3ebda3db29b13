//! Every scheduler and allocator by name. The command line, the tests and the fuzzer all read these tables.

use crate::Level;
use mcc_mir::log::Log;
use mcc_mir::{Function, Registers};
use mcc_sched::Machine;

/// A way to order instructions.
#[derive(Debug)]
pub struct Scheduler {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    pub(crate) run: fn(&mut Function, &Machine, &mut Log),
}

/// A way to assign registers.
#[derive(Debug)]
pub struct Allocator {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    pub(crate) run: fn(&mut Function, Registers, &mut Log),
}

/// The three phases that a strategy chooses.
#[derive(Clone, Copy, Debug)]
pub struct Backend {
    /// The scheduler before allocation.
    pub scheduler: Option<&'static Scheduler>,
    /// The allocator.
    pub allocator: &'static Allocator,
    /// The scheduler after allocation.
    pub post_scheduler: Option<&'static Scheduler>,
}

/// A whole back end with a name.
#[derive(Debug)]
pub struct Strategy {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    /// Its phases.
    pub backend: Backend,
}

const BALANCED: Scheduler = Scheduler {
    name: "balanced",
    summary: "critical-path order, as far as a register budget allows",
    run: mcc_sched::balanced::schedule,
};
const PRE: Scheduler = Scheduler {
    name: "pre",
    summary: "critical-path list scheduling before allocation, blind to registers",
    run: mcc_sched::critical_path::schedule,
};
const POST: Scheduler = Scheduler {
    name: "post",
    summary: "critical-path list scheduling after allocation",
    run: mcc_sched::critical_path::schedule,
};
const RANDOM: Scheduler = Scheduler {
    name: "random",
    summary: "any legal order, to expose missing dependences",
    run: mcc_sched::random::schedule,
};

const IRC: Allocator = Allocator {
    name: "irc",
    summary: "graph colouring with iterated coalescing and optimistic select",
    run: mcc_regalloc::irc::allocate,
};

const SSA: Allocator = Allocator {
    name: "ssa",
    summary: "spill by next use, then colour in dominance order, splitting ranges where it helps",
    run: mcc_regalloc::ssa::allocate,
};

/// What `--sched` can name.
pub static SCHEDULERS: &[&Scheduler] = &[&BALANCED, &PRE, &RANDOM];
/// What `--post-sched` can name.
pub static POST_SCHEDULERS: &[&Scheduler] = &[&POST, &RANDOM];
/// What `--alloc` can name.
pub static ALLOCATORS: &[&Allocator] = &[&SSA, &IRC];

const DEFAULT: Backend = Backend { scheduler: Some(&BALANCED), allocator: &SSA, post_scheduler: Some(&POST) };

/// What `--strategy` can name. The first is the default.
pub static STRATEGIES: &[Strategy] = &[
    Strategy {
        name: "default",
        summary: "the best code for the time: balanced, ssa, post",
        backend: DEFAULT,
    },
    Strategy::of_allocator(&SSA),
    Strategy::of_allocator(&IRC),
    Strategy::of_scheduler(&BALANCED, Some(&POST)),
    Strategy::of_scheduler(&PRE, None),
    Strategy {
        name: POST.name,
        summary: POST.summary,
        backend: Backend { scheduler: None, allocator: &IRC, post_scheduler: Some(&POST) },
    },
    Strategy::of_scheduler(&RANDOM, Some(&RANDOM)),
    Strategy {
        name: "unscheduled",
        summary: "irc with neither scheduler, as a baseline",
        backend: Backend { scheduler: None, allocator: &IRC, post_scheduler: None },
    },
];

impl Strategy {
    /// An allocator brings the default schedulers.
    const fn of_allocator(allocator: &'static Allocator) -> Strategy {
        Strategy {
            name: allocator.name,
            summary: allocator.summary,
            backend: Backend { allocator, ..DEFAULT },
        }
    }

    /// A scheduler brings `irc`.
    const fn of_scheduler(
        scheduler: &'static Scheduler,
        post_scheduler: Option<&'static Scheduler>,
    ) -> Strategy {
        let backend = Backend { scheduler: Some(scheduler), allocator: &IRC, post_scheduler };
        Strategy { name: scheduler.name, summary: scheduler.summary, backend }
    }
}

impl Backend {
    /// The back end of a level when none is named. `-O0` schedules nothing, and `-O1` and `-Os` only after allocation.
    pub fn for_level(level: Level) -> Backend {
        match level {
            Level::O0 => Backend { scheduler: None, post_scheduler: None, ..DEFAULT },
            Level::O1 | Level::Os => Backend { scheduler: None, ..DEFAULT },
            Level::O2 | Level::O3 => DEFAULT,
        }
    }
}
