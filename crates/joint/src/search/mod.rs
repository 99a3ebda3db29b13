//! Techniques that search, and say how good their answer is.
//!
//! Each has a usual number of steps, which a [`Budget`] scales. It gives each window a [`Verdict`]:
//! *proved optimal*, or *best found* with a [lower bound](lower_bound). [`Verdicts`] adds those up
//! and logs one for each block.

mod bound;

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
