//! The distance to optimal of the blocks that ran, and its sums.

use super::Case;
use crate::model::{Block, Distance, Optimum};
use mcc_search::distance::{Gauge, MODEL};

/// Searches each block that ran, and gives the sum over them, if there was a run.
pub fn add(case: &Case, blocks: &mut [Block]) -> Option<Distance> {
    case.subject.counts?;
    let mut gauge = Gauge::new(case.after, case.subject.core, case.subject.registers, case.subject.budget);
    let measure = |(id, block): (mcc_mir::Block, &mut Block)| {
        let runs = block.runs.filter(|&runs| runs > 0 && !block.instructions.is_empty())?;
        let found = gauge.measure(id);
        let (cycles, best_found, lower_bound) = (found.cycles, found.best_found, found.lower_bound);
        block.optimum = Some(Optimum { cycles, best_found, lower_bound });
        Some(Distance {
            blocks: 1,
            optimal: (cycles == lower_bound).into(),
            unproved: (cycles == best_found && cycles > lower_bound).into(),
            cycles_left: runs * u64::from(cycles - best_found),
            cycles_left_at_most: runs * u64::from(cycles - lower_bound),
            model: MODEL,
        })
    };
    sum(case.after.blocks.keys().zip(blocks).filter_map(measure))
}

/// The distance over all of `parts`, unless there are none.
pub fn sum(parts: impl Iterator<Item = Distance>) -> Option<Distance> {
    parts.reduce(|a, b| Distance {
        blocks: a.blocks + b.blocks,
        optimal: a.optimal + b.optimal,
        unproved: a.unproved + b.unproved,
        cycles_left: a.cycles_left + b.cycles_left,
        cycles_left_at_most: a.cycles_left_at_most + b.cycles_left_at_most,
        model: a.model,
    })
}
