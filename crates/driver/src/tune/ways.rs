//! The ways in which `-O3` may compile a function.

use crate::strategies::{Backend, allocator_named, schedulers};
use mcc_opt::Settings;
use std::fmt;

/// What becomes of a function's loops.
pub struct Shaping {
    name: &'static str,
    /// In order.
    pub passes: &'static [&'static str],
    /// How many times the usual number of copies a loop may get.
    scale: u32,
}

const ROLLED: &[&str] = &["flatten", "loop-idioms", "reduce-strength", "widen", "clean-flow"];
const USUAL: &[&str] = &["flatten", "loop-idioms", "reduce-strength", "widen", "unroll", "clean-flow"];
#[rustfmt::skip]
const EAGER: &[&str] = &[
    "flatten", "loop-idioms", "jam", "reduce-strength", "widen", "unroll-with-tests", "hoist", "loads",
    "dead-code", "clean-flow",
];

/// The first is that of `-O2`.
pub static SHAPINGS: &[Shaping] = &[
    Shaping { name: "loops as at -O2", passes: USUAL, scale: 1 },
    Shaping { name: "loops rolled", passes: ROLLED, scale: 1 },
    Shaping { name: "loops jammed and unrolled", passes: EAGER, scale: 1 },
    Shaping { name: "loops jammed and unrolled twice as far", passes: EAGER, scale: 2 },
    Shaping { name: "loops jammed and unrolled four times as far", passes: EAGER, scale: 4 },
];

/// A phase that is tried in place of the leader's.
pub enum Rival {
    Scheduler(&'static str),
    Allocator(&'static str),
}

pub static RIVALS: &[Rival] = &[
    Rival::Scheduler("region"),
    Rival::Scheduler("td-bu"),
    Rival::Allocator("greedy"),
    Rival::Allocator("irc"),
];

impl Rival {
    pub fn replacing_part_of(&self, way: Way) -> Way {
        let backend = match *self {
            Rival::Scheduler(name) => {
                Backend { scheduler: schedulers().find(|it| it.name == name), ..way.backend }
            }
            Rival::Allocator(name) => Backend { allocator: allocator_named(name), ..way.backend },
        };
        Way { backend, ..way }
    }
}

impl Shaping {
    pub fn settings(&self, usual: &Settings) -> Settings {
        // More copies would leave too many trips over.
        let most_copies = usual.most_copies * self.scale.min(2);
        Settings { unroll_budget: usual.unroll_budget * self.scale, most_copies, ..usual.clone() }
    }
}

/// One way.
#[derive(Clone, Copy)]
pub struct Way {
    /// Its place in [`SHAPINGS`].
    pub shape: usize,
    pub backend: Backend,
    pub pipelines: bool,
    /// A search only ever helps, so trials do without it.
    pub searches: bool,
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheduler = self.backend.scheduler.map_or("none", |scheduler| scheduler.name);
        write!(f, "{}, {scheduler}, {}", SHAPINGS[self.shape].name, self.backend.allocator.name)?;
        f.write_str(if self.pipelines { "" } else { ", no pipelining" })
    }
}
