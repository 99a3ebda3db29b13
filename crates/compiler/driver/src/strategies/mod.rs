//! Every scheduler, allocator and strategy by name. The command line, the tests and the fuzzer all read these.
//!
//! A row of `allocators` or `schedulers` is also a strategy of the same name, completed by the usual
//! other phases. `combinations` lists the strategies that bring others, and `added` those of other crates.

mod added;
mod allocators;
mod combinations;
mod schedulers;

pub use added::{add_allocator, add_scheduler};

use crate::Level;
use combinations::{COMBINATIONS, Combination};
use mcc_mir::Function;
use mcc_mir::log::Log;
use mcc_sched::Machine;

/// What a scheduler does to a function.
pub type Schedule = dyn Fn(&mut Function, &Machine, &mut Log) + Sync;
/// What an allocator does to a function.
pub type Allocate = dyn Fn(&mut Function, mcc_regalloc::Settings, &mut Log) + Sync;

/// A way to order instructions.
pub struct Scheduler {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    pub(crate) run: &'static Schedule,
}

/// A way to assign registers.
pub struct Allocator {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    pub(crate) method: Method,
}

/// What an allocator works on.
pub(crate) enum Method {
    /// One function, whose instructions keep their order.
    InOrder(&'static Allocate),
    /// One function, whose order it also chooses. As a strategy, it brings no scheduler before it.
    Joint(mcc_joint::Technique),
    /// All functions at once.
    WholeProgram(mcc_regalloc::Planner),
}

impl Allocator {
    /// Whether it wants all the sources as one module, as `-flto` gives them.
    pub fn needs_whole_program(&self) -> bool {
        matches!(self.method, Method::WholeProgram(_))
    }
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
#[derive(Clone, Copy, Debug)]
pub struct Strategy {
    /// Its name on the command line.
    pub name: &'static str,
    /// One line on how it works.
    pub summary: &'static str,
    /// Its phases.
    pub backend: Backend,
}

/// What `--sched` can name.
pub fn schedulers() -> impl Iterator<Item = &'static Scheduler> {
    schedulers::BEFORE_ALLOCATION.iter().chain(added::schedulers())
}

/// What `--post-sched` can name.
pub fn post_schedulers() -> impl Iterator<Item = &'static Scheduler> {
    schedulers::AFTER_ALLOCATION.iter()
}

/// What `--alloc` can name.
pub fn allocators() -> impl Iterator<Item = &'static Allocator> {
    allocators::ALLOCATORS.iter().chain(added::allocators())
}

/// What `--strategy` can name. The first is the default.
pub fn strategies() -> Vec<Strategy> {
    let usual = Backend::for_level(Level::O2);
    let default = Strategy {
        name: "default",
        summary: "the best code for the time: balanced, ssa, post",
        backend: usual,
    };
    let of_allocator = |allocator: &'static Allocator| Strategy {
        name: allocator.name,
        summary: allocator.summary,
        backend: match allocator.method {
            Method::Joint(_) => Backend { scheduler: None, allocator, ..usual },
            _ => Backend { allocator, ..usual },
        },
    };
    let of_scheduler = |scheduler: &'static Scheduler| Strategy {
        name: scheduler.name,
        summary: scheduler.summary,
        backend: Backend { scheduler: Some(scheduler), allocator: allocator_named("irc"), ..usual },
    };
    let mut all: Vec<_> = [default]
        .into_iter()
        .chain(allocators().map(of_allocator))
        .chain(schedulers().map(of_scheduler))
        .collect();
    for strategy in COMBINATIONS.iter().map(Combination::strategy) {
        match all.iter_mut().find(|other| other.name == strategy.name) {
            Some(implied) => *implied = strategy,
            None => all.push(strategy),
        }
    }
    all
}

pub(crate) fn allocator_named(name: &str) -> &'static Allocator {
    allocators::ALLOCATORS.iter().find(|it| it.name == name).expect("the tables name only their own rows")
}

pub(crate) fn scheduler_named(name: &str) -> &'static Scheduler {
    row_named(schedulers::BEFORE_ALLOCATION, name)
}

fn row_named(table: &'static [Scheduler], name: &str) -> &'static Scheduler {
    table.iter().find(|it| it.name == name).expect("the tables name only their own rows")
}

impl Backend {
    /// The back end of a level when none is named. `-O0` allocates block by block and schedules nothing; `-O1` and `-Os` only after allocation.
    pub fn for_level(level: Level) -> Backend {
        match level {
            Level::O0 => Backend::named(None, "fast", None),
            Level::O1 | Level::Os => Backend::named(None, "ssa", Some("post")),
            Level::O2 | Level::O3 => Backend::named(Some("balanced"), "ssa", Some("post")),
        }
    }

    fn named(scheduler: Option<&str>, allocator: &str, post_scheduler: Option<&str>) -> Backend {
        Backend {
            scheduler: scheduler.map(scheduler_named),
            allocator: allocator_named(allocator),
            post_scheduler: post_scheduler.map(|name| row_named(schedulers::AFTER_ALLOCATION, name)),
        }
    }
}

impl PartialEq for Backend {
    fn eq(&self, other: &Backend) -> bool {
        let names = |it: &Backend| {
            (it.scheduler.map(|it| it.name), it.allocator.name, it.post_scheduler.map(|it| it.name))
        };
        names(self) == names(other)
    }
}

impl std::fmt::Debug for Scheduler {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl std::fmt::Debug for Allocator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}
