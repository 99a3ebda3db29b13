//! The defining checks of `genetic` and `convergent`.

use crate::exhaustive::problem_of;
use crate::support::*;
use mcc_joint::dag::Order;
use mcc_mir::{Function, Log};
use mcc_search::convergent::{self, LEARNED, Pass};
use mcc_search::evolution::{Limits, Species, evolve};
use mcc_search::genetic::{Individual, POPULATION, founders};
use mcc_search::plan::{Plan, Problem};
use mcc_target::{Core, Registers, Target};

const LIMITS: Limits = Limits { population: POPULATION, individuals: 1000, goal: 0.0, seed: 0 };

/// The total of `cost` over some blocks that need spill code.
fn over_crowded_blocks(cost: impl Fn(&Problem) -> f64) -> f64 {
    (0..16).map(|seed| cost(&problem_of(&random_block(seed, 40), Core::u74(), 4))).sum()
}

#[test]
fn evolution_beats_its_first_generation_and_random_search() {
    let listed = |it: &Problem| founders(it, &Plan::of_order(it, &Order::present(&it.dag)));
    for start in [listed, |_: &Problem| Vec::new()] {
        let cost = |limits| over_crowded_blocks(|problem| evolve(problem, start(problem), limits).cost);
        let evolved = cost(LIMITS);
        let first_generation = cost(Limits { individuals: POPULATION, ..LIMITS });
        // One generation that takes the whole budget is a random search.
        let random = cost(Limits { population: LIMITS.individuals, ..LIMITS });
        println!("evolved {evolved}, first generation {first_generation}, random search {random}");
        assert!(evolved < 0.95 * first_generation && evolved < 0.98 * random);
    }
}

/// A species in which one half of every individual is that of `fixed`.
struct Frozen<'a> {
    problem: &'a Problem<'a>,
    fixed: Individual,
    restore: fn(&mut Individual, Individual),
}

impl Species for Frozen<'_> {
    type Individual = Individual;

    fn random(&self, rng: &mut fastrand::Rng) -> Individual {
        self.problem.random(rng)
    }

    fn cross(&self, parents: [&Individual; 2], rng: &mut fastrand::Rng) -> Individual {
        self.problem.cross(parents, rng)
    }

    fn mutate(&self, individual: &mut Individual, rng: &mut fastrand::Rng) {
        self.problem.mutate(individual, rng);
    }

    fn cost(&self, individual: &Individual) -> f64 {
        let mut individual = individual.clone();
        (self.restore)(&mut individual, self.fixed.clone());
        self.problem.cost(&individual)
    }
}

#[test]
fn both_halves_evolve() {
    let cost = |restore| {
        over_crowded_blocks(|problem| {
            let fixed = problem.random(&mut fastrand::Rng::with_seed(1));
            evolve(&Frozen { problem, fixed, restore }, Vec::new(), LIMITS).cost
        })
    };
    let neither = cost(|individual, fixed| *individual = fixed);
    let schedule = cost(|individual, fixed| individual.allocation = fixed.allocation);
    let allocation = cost(|it, fixed| (it.schedule, it.fills_stalls) = (fixed.schedule, fixed.fills_stalls));
    let both = cost(|_, _| {});
    println!("neither {neither}, the schedule {schedule}, the allocation {allocation}, both {both}");
    assert!(both < schedule.min(allocation) && schedule.max(allocation) < neither);
}

fn converged(passes: &[Pass], function: &Function) -> Function {
    let (mut after, target) = (function.clone(), Target::new(Core::u74(), Registers::first(6, 6)));
    convergent::schedule_with(passes, &mut after, &target, &mut Log::default());
    assert_eq!(mcc_sched::check(function, &after), Ok(()));
    after
}

#[test]
fn the_order_of_the_passes_changes_the_code() {
    let changed_by_reversing = |passes: &[Pass]| {
        let reversed = Vec::from_iter(passes.iter().rev().copied());
        let differs =
            |block: &Function| code(&converged(passes, block)) != code(&converged(&reversed, block));
        (0..10).map(|seed| random_block(seed, 40)).filter(differs).count()
    };
    use Pass::*;
    let lopsided =
        [Noise, SourceOrder, Pressure, CriticalPath, Pressure, CriticalPath, Units, Pressure, Pressure];
    let (lopsided, learned) = (changed_by_reversing(&lopsided), changed_by_reversing(LEARNED));
    println!("reversing changes {lopsided} and {learned} of 10 blocks");
    // Learning may find a sequence that reads much the same from both ends.
    assert!(lopsided >= 8 && learned > 0);
}

#[test]
fn the_pressure_pass_saves_registers() {
    let peaks = |passes: &[Pass]| -> usize {
        (0..20).map(|seed| max_live(&converged(passes, &random_block(seed, 40)))).sum()
    };
    let (blind, careful) = (peaks(&[Pass::CriticalPath]), peaks(&[Pass::CriticalPath, Pass::Pressure]));
    assert!(careful < blind, "{careful} against {blind}");
}
