//! Region scheduling (`region`): spread parallelism from where there is too much to where there is too little.
//!
//! A *region* is all the code that runs under one condition, such as what comes before an `if` and
//! what comes after it. Its parallelism is its instructions over its critical path, and it is *poor*
//! if that is below the machine's width. Poor code is filled from richer code:
//!
//! | Move | Needs |
//! |---|---|
//! | Within a region, up or down across a whole `if` | Nothing but the data dependences; no copy |
//! | Up from a side of a branch to the parent region | An instruction that is harmless on the other side |
//! | Down from the parent into a side | A copy in the other side, if that needs it too |
//! | Unrolling a poor loop, or peeling a rich one | A small loop without calls |
//!
//! Moves repeat while any helps. Each block is then scheduled as by `pre`.
//!
//! Needs: a function that is not yet allocated.
//! Ensures: SSA form; no region that is rich receives from another.
//! Weakness: it ignores register pressure, which [`raser`](crate::raser) mends.
//! Source: after Gupta and Soffa, *Region Scheduling: An Approach for Detecting and Redistributing Parallelism*.

mod control;
mod estimate;
mod loops;
mod moves;

use crate::pressure::Counts;
use estimate::Estimator;
use mcc_mir::{Block, Function, Log};
use mcc_sched::critical_path;
use mcc_target::Target;

/// The most rounds of moves.
pub(crate) const ROUNDS: usize = 8;

/// Redistributes the code of `function`, and schedules every block.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    let mut scheduler = RegionScheduler::start(function, target, log);
    for _ in 0..ROUNDS {
        if !scheduler.round(function, &mut NoVeto, log) {
            break;
        }
    }
    critical_path::schedule(function, target, log);
}

/// Has the last word on each move.
pub(crate) trait Veto {
    /// Looks at the function before a round.
    fn prepare(&mut self, _function: &Function) {}

    /// Why a move may not add up to `growth` live values in `blocks`. If there is no objection, it is made.
    fn object(&mut self, _blocks: &[Block], _growth: Counts) -> Option<&'static str> {
        None
    }
}

struct NoVeto;

impl Veto for NoVeto {}

/// The steps of region scheduling.
pub(crate) struct RegionScheduler<'a>(Estimator<'a>);

impl<'a> RegionScheduler<'a> {
    /// Estimates each region's parallelism, and unrolls or peels loops.
    pub fn start(function: &mut Function, target: &Target<'a>, log: &mut Log) -> RegionScheduler<'a> {
        let mut estimator = Estimator::new(target.core);
        loops::enlarge(function, &mut estimator, log);
        RegionScheduler(estimator)
    }

    /// Estimates again, and makes a round of moves. Returns whether anything moved.
    pub fn round(&mut self, function: &mut Function, veto: &mut impl Veto, log: &mut Log) -> bool {
        moves::round(function, &mut self.0, veto, log)
    }
}
