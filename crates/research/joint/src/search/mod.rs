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
pub mod evolution;
pub mod exact;
pub mod genetic;
pub mod ilp;
pub mod plan;

pub use bound::lower_bound;
pub use mcc_mir::{Budget, Verdict};

use mcc_mir::Block;
use mcc_mir::log::{Event, Log};
use std::collections::BTreeMap;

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
struct Purse {
    steps: u64,
    weight: f64,
}

impl Purse {
    /// So many `steps`, for searches of this `weight` in all.
    fn new(steps: u64, weight: f64) -> Purse {
        Purse { steps, weight }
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
