//! Techniques that search, and say how good their answer is.
//!
//! Each has a usual number of steps, which a [`Budget`] scales. It gives each window a [`Verdict`]:
//! *proved optimal*, or *best found* with a [lower bound](lower_bound). [`Verdicts`] adds those up
//! and logs one for each block.

mod bound;
pub mod convergent;
pub mod distance;
pub mod dp;
mod engine;
mod event;
pub mod evolution;
pub mod exact;
pub mod genetic;
pub mod ilp;
pub mod plan;
mod verdict;

pub use bound::lower_bound;
pub use event::Event;
pub use verdict::{Budget, Verdict};

use mcc_mir::{Block, Function, Log};
use mcc_target::{Core, Isa, Registers};
use std::collections::BTreeMap;

/// What a technique that searches and allocates is told.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// What any allocator is.
    pub allocation: mcc_regalloc::Settings,
    /// The extensions that it may choose instructions from.
    pub isa: Isa,
    /// How long it may search.
    pub budget: Budget,
}

impl From<Registers> for Settings {
    fn from(registers: Registers) -> Settings {
        Settings { allocation: registers.into(), isa: Isa::default(), budget: Budget::default() }
    }
}

/// Like a [joint technique](mcc_joint::Technique), with a budget.
pub type Technique = fn(&mut Function, &Core, Settings, &mut Log) -> mcc_joint::Witness;

/// The verdicts on the blocks of one function.
#[derive(Default)]
pub struct Verdicts(BTreeMap<Block, Verdict>);

impl Verdicts {
    /// Adds the verdict on one window of `block`.
    pub fn add(&mut self, block: Block, verdict: Verdict) {
        self.0.entry(block).and_modify(|sum| *sum = *sum + verdict).or_insert(verdict);
    }

    /// Logs an [`Event::Searched`] for each block.
    pub fn record(self, log: &mut Log) {
        for (block, verdict) in self.0 {
            log.record(|| Event::Searched(block, verdict));
        }
    }
}

/// Steps that are shared out by weight. What one search leaves goes to those after it.
struct Allowance {
    steps: u64,
    weight: f64,
}

impl Allowance {
    /// So many `steps`, for searches of this `weight` in all.
    fn new(steps: u64, weight: f64) -> Allowance {
        Allowance { steps, weight }
    }

    /// The steps for the next search, which has this `weight`.
    fn share(&mut self, weight: f64) -> u64 {
        let share = self.steps as f64 * weight / self.weight.max(weight);
        self.weight -= weight;
        (share as u64).min(self.steps)
    }

    fn spend(&mut self, steps: u64) {
        self.steps -= steps;
    }
}
