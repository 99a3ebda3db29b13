//! The trials of one function, and the rule that decides between them.

use crate::back::{Choice, Outcome};
use crate::machine::Phases;
use derive_more::Display;
use mcc_mir::{Decision, Log};

/// One way to compile a function.
#[derive(Clone, Copy, Debug, Display)]
#[display("{}, {}, {}{}", shape.1, phases.backend.names().0.unwrap_or("none"), phases.backend.allocator.name,
    if phases.pipelines { "" } else { ", no pipelining" })]
pub struct Way {
    /// Its place among the shapes of loops, and its name.
    pub shape: (usize, &'static str),
    pub phases: Phases,
}

/// What the trials put in the decision log.
#[derive(Debug, Display)]
pub enum Event {
    #[display("{} {way}: {cycles:.0} cycles a call, {size} instructions", if *is_kept { "kept" } else { "tried" })]
    Tried { way: Way, cycles: f32, size: usize, is_kept: bool },
    #[display("compiled by the back end that you named: {_0}")]
    Named(Way),
}

impl Decision for Event {}

/// The estimate is rough, so another way must beat the best so far by this share.
const MARGIN: f32 = 0.01;
/// Allocators differ in which paths get the saves and spills, and without a profile the likely paths are guesses.
const ALLOCATOR_MARGIN: f32 = 0.05;
/// A way's cycles are weighted by its growth to this power: twice the code must be another 2% faster.
const GROWTH_WEIGHT: f32 = 0.03;

pub struct Contest {
    is_profiled: bool,
    trials: Vec<(Way, Outcome)>,
    best: usize,
}

impl Contest {
    pub fn new(is_profiled: bool) -> Contest {
        Contest { is_profiled, trials: Vec::new(), best: 0 }
    }

    /// The leader. There must have been a trial.
    pub fn best(&self) -> (Way, Outcome) {
        self.trials[self.best]
    }

    /// Adds a trial, and says whether it now leads. Of two that are close, the earlier stays.
    pub fn enter(&mut self, way: Way, outcome: Outcome) -> bool {
        self.trials.push((way, outcome));
        let (best_way, best) = self.best();
        let growth = (outcome.size as f32 / best.size as f32).max(1.0);
        let is_gamble =
            !self.is_profiled && way.phases.backend.allocator.name != best_way.phases.backend.allocator.name;
        let margin = if is_gamble { ALLOCATOR_MARGIN } else { MARGIN };
        if outcome.cycles * growth.powf(GROWTH_WEIGHT) < best.cycles * (1.0 - margin) {
            self.best = self.trials.len() - 1;
        }
        self.best == self.trials.len() - 1
    }

    pub fn finish(self) -> Choice {
        let mut trials = Log::new(true);
        for (index, &(way, Outcome { cycles, size, .. })) in self.trials.iter().enumerate() {
            trials.record(|| Event::Tried { way, cycles, size, is_kept: index == self.best });
        }
        Choice { phases: self.best().0.phases, trials }
    }
}
