//! Learning the sequence of passes by [evolution](crate::evolution), on a set of programs.
//!
//! A program stands in by the busiest of the windows that the passes would run on, on a few machines.
//! Their cost under a sequence is the cycles of their [plans](Plan), spill code included, weighted by
//! frequency. The *score* is that cost over the cost under critical-path list scheduling, as a mean over
//! programs and machines.

use super::{Pass, converge, supply, unbeatable};
use crate::evolution::{Limits, Species, below, evolve};
use crate::lower_bound;
use crate::plan::{Latencies, Plan, Problem};
use fastrand::Rng;
use mcc_joint::dag::{DagBuilder, Order, Timetable};
use mcc_mir::Function;
use mcc_target::{Core, Registers};

/// The cores and register counts that a sequence has to suit.
const MACHINES: [(&str, usize); 3] = [("u74", 8), ("u74", 32), ("wide6", 16)];

/// How many windows stand for a program.
const WINDOWS: usize = 5;

/// The most passes in a sequence.
const LONGEST: usize = 16;

/// The difference in score that selection takes as its unit.
const SCORE_UNIT: f64 = 0.004;

/// What one more pass must gain in score, since it takes time in every compilation.
const PASS_COST: f64 = 0.0002;

const LIMITS: Limits = Limits { population: 24, individuals: 600, goal: 0.0, seed: 0 };

/// Programs to score sequences on.
#[derive(Default)]
pub struct Programs {
    samples: Vec<Sample>,
}

/// One program on one target.
struct Sample {
    /// Each with its frequency.
    windows: Vec<(f64, Problem<'static>)>,
    list_cost: f64,
}

impl Sample {
    fn cost(&self, order: impl Fn(&Problem) -> Order) -> f64 {
        let cycles = |problem| f64::from(Plan::of_order(problem, &order(problem)).cycles());
        self.windows.iter().map(|(frequency, problem)| frequency * cycles(problem)).sum()
    }
}

impl Programs {
    /// Adds the program that has these `functions`, as instruction selection leaves them.
    pub fn add(&mut self, functions: &mut [Function]) {
        for (name, count) in MACHINES {
            let core = Core::built_in(name).expect("the machines have built-in cores");
            let mut windows = Vec::new();
            for function in &mut *functions {
                let mut builder = DagBuilder::for_reordering(function, core);
                for window in DagBuilder::windows(function, |_| true, |_| false) {
                    let (dag, block) = (builder.dag(function, &window), &function[window.block]);
                    let supply = supply(&dag, Registers::first(count, count));
                    if unbeatable(&dag, core, supply, lower_bound(&dag, core)).is_some() {
                        continue;
                    }
                    let problem =
                        Problem::new(dag, &block.insts[window.range], core, Latencies::Simulated, supply);
                    windows.push((f64::from(block.frequency), problem));
                }
            }
            let work =
                |(frequency, problem): &(f64, Problem)| frequency * problem.dag.instructions().len() as f64;
            windows.sort_by(|a, b| work(b).total_cmp(&work(a)));
            windows.truncate(WINDOWS);
            let mut sample = Sample { windows, list_cost: 0.0 };
            sample.list_cost = sample.cost(|problem| Timetable::by_height(&problem.dag, core).order);
            self.samples.extend((sample.list_cost > 0.0).then_some(sample));
        }
    }

    /// How the code of `passes` compares with that of critical-path list scheduling. Less is better.
    pub fn score(&self, passes: &[Pass]) -> f64 {
        let order = |problem: &Problem| converge(passes, &problem.dag, problem.core, problem.supply()).order;
        let ratios = self.samples.iter().map(|sample| sample.cost(order) / sample.list_cost);
        ratios.sum::<f64>() / self.samples.len() as f64
    }

    /// The median score of `count` random sequences of `length` passes.
    pub fn median_random_score(&self, count: usize, length: usize) -> f64 {
        let mut rng = Rng::with_seed(1);
        let mut scores: Vec<f64> = (0..count).map(|_| self.score(&sequence(length, &mut rng))).collect();
        scores.sort_by(f64::total_cmp);
        scores[count / 2]
    }

    /// The best sequence that evolution finds, from random ones.
    pub fn learn(&self) -> Vec<Pass> {
        evolve(self, Vec::new(), LIMITS).best
    }
}

fn sequence(length: usize, rng: &mut Rng) -> Vec<Pass> {
    (0..length).map(|_| Pass::ALL[below(Pass::ALL.len(), rng)]).collect()
}

impl Species for Programs {
    type Individual = Vec<Pass>;

    fn random(&self, rng: &mut Rng) -> Vec<Pass> {
        sequence(1 + below(LONGEST, rng), rng)
    }

    /// The start of one parent, and the end of the other.
    fn cross(&self, [first, second]: [&Vec<Pass>; 2], rng: &mut Rng) -> Vec<Pass> {
        let cut = below(first.len() + 1, rng);
        [&first[..cut], &second[cut.min(second.len())..]].concat()
    }

    /// Inserts, removes or replaces a pass.
    fn mutate(&self, passes: &mut Vec<Pass>, rng: &mut Rng) {
        let (removed, inserted) = [(0, 1), (1, 0), (1, 1)][below(3, rng)];
        let place = below(passes.len() + 1, rng);
        passes.splice(place..(place + removed).min(passes.len()), sequence(inserted, rng));
        passes.truncate(LONGEST);
    }

    fn cost(&self, passes: &Vec<Pass>) -> f64 {
        (self.score(passes) + PASS_COST * passes.len() as f64) / SCORE_UNIT
    }
}
