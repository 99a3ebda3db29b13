//! Every scheduler, allocator and strategy by name. The command line, the tests and the fuzzer all read these.
//!
//! Each scheduler or allocator is also a strategy of the same name, completed by the usual other phases: a
//! scheduler brings `irc` and `post`, an allocator the default schedulers, and a joint one only `post`.

mod added;
mod tables;

pub use added::{add_allocator, add_scheduler, added_phase};
pub use tables::EXTRAS;

use mcc_driver::Level;
use mcc_driver::strategy::{Allocator, Backend, Method, Scheduler};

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
    tables::BEFORE_ALLOCATION.iter().chain(added::schedulers())
}

/// What `--post-sched` can name.
pub fn post_schedulers() -> impl Iterator<Item = &'static Scheduler> {
    tables::AFTER_ALLOCATION.iter()
}

/// What `--alloc` can name.
pub fn allocators() -> impl Iterator<Item = &'static Allocator> {
    tables::ALLOCATORS.iter().chain(added::allocators())
}

/// What `--strategy` can name. The first is the default.
pub fn strategies() -> Vec<Strategy> {
    let usual = Backend::for_level(Level::O2);
    let summary = "the best code for the time: balanced, ssa, post";
    let mut all = vec![Strategy { name: "default", summary, backend: usual }];
    for allocator in allocators() {
        let scheduler = if matches!(allocator.method, Method::Joint(_)) { None } else { usual.scheduler };
        let backend = Backend { scheduler, allocator, ..usual };
        all.push(Strategy { name: allocator.name, summary: allocator.summary, backend });
    }
    for scheduler in schedulers() {
        let backend = Backend { scheduler: Some(scheduler), allocator: &tables::IRC, ..usual };
        all.push(Strategy { name: scheduler.name, summary: scheduler.summary, backend });
    }
    for &(name, [before, allocator, after], summary) in tables::COMBINATIONS {
        const KNOWN: &str = "a combination names only rows of the tables";
        let backend = Backend {
            scheduler: before.map(|name| schedulers().find(|it| it.name == name).expect(KNOWN)),
            allocator: allocators().find(|it| Some(it.name) == allocator).expect(KNOWN),
            post_scheduler: after.map(|name| post_schedulers().find(|it| it.name == name).expect(KNOWN)),
        };
        match summary {
            Some(summary) => all.push(Strategy { name, summary, backend }),
            None => all.iter_mut().find(|it| it.name == name).expect(KNOWN).backend = backend,
        }
    }
    all
}
