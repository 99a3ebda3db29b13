//! The trials of one function, and the rule that decides between them.

use crate::back::{Choice, Outcome};
use crate::machine::Phases;
use crate::strategy::Backend;
use derive_more::Display;
use mcc_mir::{Decision, History, Log};
use mcc_target::{Caches, Core};

/// The name of the shape that [`super::mixture`] makes.
pub const MIXED: &str = "a shape for each loop";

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

/// The back end that compiled a function in the end, if `-O3` held trials for it.
pub fn chosen_backend(history: &History) -> Option<Backend> {
    let mut events = history.steps.iter().flat_map(|step| &step.events).rev();
    events.find_map(|event| match event.get()? {
        Event::Tried { way, is_kept: true, .. } | Event::Named(way) => Some(way.phases.backend),
        Event::Tried { .. } => None,
    })
}

/// The estimate is rough, so another way must beat the best so far by this share.
const MARGIN: f32 = 0.01;
/// Allocators differ in which paths get the saves and spills, and without a profile the likely paths are guesses.
const ALLOCATOR_MARGIN: f32 = 0.05;
/// So are the paths that a scheduler favours when it moves code between blocks.
const SCHEDULER_MARGIN: f32 = 0.025;
/// A shape for each loop leads even if it is slower by this share. Each loop has had a contest of its own, and without
/// a profile their weights are guesses. It loses only where the loops harm each other, as by their spills.
const MIXED_ALLOWANCE: f32 = 0.04;
/// A way's cycles are weighted by its growth to this power: twice the code must be another 2% faster.
const GROWTH_WEIGHT: f32 = 0.03;

/// Where this share of the instructions run in loops of one block, scheduling across blocks gains too little.
const MOSTLY: f32 = 0.85;

/// The bytes of an average instruction, some of which are compressed.
const INSTRUCTION_BYTES: f32 = 3.0;

/// The cycles that fetching one more instruction adds to each call, in a module of so many `instructions`.
///
/// Between two calls the rest of the module runs. If that is larger than the cache, a line is still there
/// only with the chance that the one's size over the other's gives.
pub fn fetch_cost(core: &Core, instructions: usize) -> f32 {
    let Some(caches) = core.caches() else { return 0.0 };
    let first = caches.levels[Caches::CODE];
    let delay = caches.levels.get(Caches::SECOND).map_or(caches.memory_delay, |second| second.delay);
    let chance_kept =
        (first.sets * first.ways * first.line) as f32 / (instructions as f32 * INSTRUCTION_BYTES);
    (1.0 - chance_kept).max(0.0) * delay as f32 * INSTRUCTION_BYTES / first.line as f32
}

/// The `cycles` of code of some `size`, as they count against a rival of the size `other`.
pub fn weighted_by_growth(cycles: f32, size: usize, other: usize) -> f32 {
    cycles * (size as f32 / other as f32).max(1.0).powf(GROWTH_WEIGHT)
}

pub struct Contest {
    is_profiled: bool,
    /// See [`fetch_cost`].
    fetch_cost: f32,
    trials: Vec<(Way, Outcome)>,
    best: usize,
}

impl Contest {
    pub fn new(is_profiled: bool, fetch_cost: f32) -> Contest {
        Contest { is_profiled, fetch_cost, trials: Vec::new(), best: 0 }
    }

    /// The leader. There must have been a trial.
    pub fn best(&self) -> (Way, Outcome) {
        self.trials[self.best]
    }

    /// Whether the latest trial lost by more than the margin, and not only for its size.
    pub fn was_last_slower(&self) -> bool {
        self.trials.last().is_some_and(|(_, last)| last.cycles > self.best().1.cycles * (1.0 + MARGIN))
    }

    /// Whether another allocator could win, if it needed none of the leader's moves and spills.
    pub fn leaves_room_for_allocators(&self) -> bool {
        let (_, best) = self.best();
        best.overhead >= best.cycles * if self.is_profiled { MARGIN } else { ALLOCATOR_MARGIN }
    }

    /// Whether a scheduler that moves code between blocks has much to work on.
    pub fn leaves_room_for_schedulers(&self) -> bool {
        self.best().1.share_in_simple_loops < MOSTLY
    }

    /// Adds a trial, and says whether it now leads. Of two that are close, the earlier stays.
    pub fn enter(&mut self, way: Way, mut outcome: Outcome) -> bool {
        outcome.cycles += self.fetch_cost * outcome.size as f32;
        self.trials.push((way, outcome));
        let (best_way, best) = self.best();
        let (new, old) = (way.phases.backend.names(), best_way.phases.backend.names());
        let margin = if way.shape.1 == MIXED && best_way.shape.1 != MIXED && !self.is_profiled {
            -MIXED_ALLOWANCE
        } else if self.is_profiled || new == old {
            MARGIN
        } else if new.0 != old.0 {
            SCHEDULER_MARGIN
        } else {
            ALLOCATOR_MARGIN
        };
        if weighted_by_growth(outcome.cycles, outcome.size, best.size) < best.cycles * (1.0 - margin) {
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
