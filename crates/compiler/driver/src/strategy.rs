//! What a scheduler and an allocator are to the driver, and the few that the levels use.
//!
//! All others come as data, in [`Options`](crate::Options). `research/catalogue` lists them.

use crate::Level;
use mcc_mir::{Function, Log, Module};
use mcc_regalloc::{ProgramPlan, Settings, SpillRule, fast, ssa};
use mcc_sched::{balanced, critical_path};
use mcc_target::{Registers, Target};

/// What a scheduler or an allocator is told besides its function.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The machine.
    pub target: Target<'a>,
    /// How a graph colourer chooses its victims.
    pub spill_rule: SpillRule,
    /// Starts the choices of a random strategy.
    pub seed: u64,
    /// How long a search may go on, in percent of its usual steps.
    pub search_budget: u32,
}

impl Request<'_> {
    /// The part that an allocator needs.
    pub fn allocation(&self) -> Settings {
        Settings { registers: self.target.registers, spill_rule: self.spill_rule }
    }
}

/// The entry point of a scheduler or an allocator.
pub type Run<T = ()> = &'static (dyn Fn(&mut Function, &Request, &mut Log) -> T + Sync);

/// A way to order instructions.
#[derive(derive_more::Debug)]
#[debug("{name}")]
pub struct Scheduler {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    /// Its entry point.
    pub run: Run,
}

/// A way to assign registers.
#[derive(derive_more::Debug)]
#[debug("{name}")]
pub struct Allocator {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    /// Its entry point.
    pub method: Method,
}

/// What an allocator works on.
pub enum Method {
    /// One function, whose instructions keep their order.
    InOrder(Run),
    /// One function, whose order it also chooses.
    Joint(Run<Box<dyn Reordering>>),
    /// All functions at once, with the rest of their module, and whether that is the whole program.
    WholeProgram(fn(&mut [Function], &Module, bool, Settings) -> Box<dyn ProgramPlan>),
}

/// The order that a joint allocator chose.
pub trait Reordering: Send {
    /// The function `before` in this order, but not allocated.
    fn arrange(&self, before: &Function) -> Function;

    /// Proves that `after` is a correct allocation to `registers` of a legal reordering of `before`.
    fn check(&self, before: &Function, after: &Function, registers: Registers) -> Result<(), String>;
}

impl Allocator {
    /// Whether it wants all the sources as one module, as `-flto` gives them.
    pub fn needs_whole_program(&self) -> bool {
        matches!(self.method, Method::WholeProgram(_))
    }
}

/// The scheduler before allocation.
pub const BALANCED: Scheduler = Scheduler {
    name: "balanced",
    summary: "critical-path order, as far as a register budget allows",
    run: &|function, request, log| balanced::schedule(function, &request.target, log),
};

/// The scheduler after allocation.
pub const POST: Scheduler = Scheduler {
    name: "post",
    summary: "critical-path list scheduling after allocation",
    run: &|function, request, log| critical_path::schedule(function, &request.target, log),
};

/// The allocator of every level but `-O0`.
pub const SSA: Allocator = Allocator {
    name: "ssa",
    summary: "spill by next use, then colour in dominance order, splitting ranges where it helps",
    method: Method::InOrder(&|function, request, log| ssa::allocate(function, request.allocation(), log)),
};

/// The allocator of `-O0`.
pub const FAST: Allocator = Allocator {
    name: "fast",
    summary: "one backward walk through each block; values cross blocks in memory",
    method: Method::InOrder(&|function, request, log| fast::allocate(function, request.allocation(), log)),
};

/// The three phases that a strategy chooses.
#[derive(Clone, Copy, derive_more::Debug)]
#[debug("{:?}", self.names())]
pub struct Backend {
    /// The scheduler before allocation.
    pub scheduler: Option<&'static Scheduler>,
    /// The allocator.
    pub allocator: &'static Allocator,
    /// The scheduler after allocation.
    pub post_scheduler: Option<&'static Scheduler>,
}

impl Backend {
    /// The back end of a level when none is named.
    pub fn for_level(level: Level) -> Backend {
        match level {
            Level::O0 => Backend { scheduler: None, allocator: &FAST, post_scheduler: None },
            Level::O1 | Level::Os => {
                Backend { scheduler: None, allocator: &SSA, post_scheduler: Some(&POST) }
            }
            Level::O2 | Level::O3 => {
                Backend { scheduler: Some(&BALANCED), allocator: &SSA, post_scheduler: Some(&POST) }
            }
        }
    }

    /// The names of its phases, by which two are compared.
    pub fn names(&self) -> (Option<&'static str>, &'static str, Option<&'static str>) {
        (self.scheduler.map(|it| it.name), self.allocator.name, self.post_scheduler.map(|it| it.name))
    }
}

/// What `-O3` tries besides the usual back end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extras {
    /// Each takes the place of the leader's scheduler for one trial.
    pub schedulers: &'static [&'static Scheduler],
    /// Then each takes that of its allocator.
    pub allocators: &'static [&'static Allocator],
    /// Improves the order of a hot function's finished code.
    pub search: Option<&'static Scheduler>,
}
