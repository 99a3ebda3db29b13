//! The ways in which `-O3` may compile a function.

use crate::back::Phases;
use crate::strategies::{allocator_named, scheduler_named};
use mcc_opt::{SHAPE_EAGER, SHAPE_ROLLED, SHAPE_USUAL, Settings};
use std::fmt;

/// What becomes of a function's loops.
pub struct Shaping {
    name: &'static str,
    /// In order.
    pub passes: &'static [&'static str],
    /// How many times the usual number of copies a loop may get.
    scale: u32,
}

/// The first is that of `-O2`.
pub static SHAPINGS: &[Shaping] = &[
    Shaping { name: "loops as at -O2", passes: SHAPE_USUAL, scale: 1 },
    Shaping { name: "loops rolled", passes: SHAPE_ROLLED, scale: 1 },
    Shaping { name: "loops jammed and unrolled", passes: SHAPE_EAGER, scale: 1 },
    Shaping { name: "loops jammed and unrolled twice as far", passes: SHAPE_EAGER, scale: 2 },
    Shaping { name: "loops jammed and unrolled four times as far", passes: SHAPE_EAGER, scale: 4 },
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
    pub fn replacing_part_of(&self, mut way: Way) -> Way {
        match *self {
            Rival::Scheduler(name) => way.phases.backend.scheduler = Some(scheduler_named(name)),
            Rival::Allocator(name) => way.phases.backend.allocator = allocator_named(name),
        }
        way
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
    pub phases: Phases,
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Phases { backend, pipelines, .. } = self.phases;
        let scheduler = backend.scheduler.map_or("none", |scheduler| scheduler.name);
        write!(f, "{}, {scheduler}, {}", SHAPINGS[self.shape].name, backend.allocator.name)?;
        f.write_str(if pipelines { "" } else { ", no pipelining" })
    }
}
