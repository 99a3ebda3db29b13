//! A genetic algorithm (`genetic`): breed schedules and allocations together, and keep the fastest code.
//!
//! An individual has two halves, each a permutation:
//!
//! - The *schedule* ranks the instructions. A list scheduler issues the first that is ready.
//! - The *allocation* ranks the values. In that order they [take registers](Plan::allot), and those
//!   that find none get spill code.
//!
//! Any two permutations give legal code, so crossing needs no repair. The cost of an individual is the
//! time that its code takes on the core's model, spill code included; neither half is good or bad alone.
//! Each half of a child is made by order or position-based crossover, and may have two members swapped.
//!
//! Ensures: the list schedule is in the first generation and the best always survives, so nothing is lost.
//! Cost: a step is one instruction of one individual.
//! Source: after Kri and Feeley, *Genetic Instruction Scheduling and Register Allocation*, who run the code to time it.

use super::evolution::{Limits, Species, below, evolve};
use super::plan::{Found, Latencies, Method, Plan, Problem, search_function};
use crate::Settings;
use fastrand::Rng;
use mcc_joint::Witness;
use mcc_joint::dag::{ENTRY, Node, Order, Set, Timetable, Value};
use mcc_mir::{Function, Log};
use mcc_target::Core;

const METHOD: Method = Method {
    search: breed,
    least_steps: |problem, _| LEAST_INDIVIDUALS * problem.dag.instructions().len() as u64,
    steps_for_each_instruction: 1000,
    greatest_size: 1000,
    latencies: Latencies::Simulated,
    model: "the orders that fit in the registers with any spill code, until the last result on an idle core",
    reason: "the fittest individual has it there",
};

/// How many individuals a generation has.
pub const POPULATION: usize = 12;

/// Nothing is bred with fewer individuals than two generations have.
const LEAST_INDIVIDUALS: u64 = 2 * POPULATION as u64;

/// A window gets no more generations than this for each instruction: a short one has few orders to try.
const GENERATIONS_FOR_EACH_INSTRUCTION: usize = 8;

/// What a store or a load costs beyond the cycles that it adds here, in cycles. It is never free on a real core.
const TRANSFER_COST: f64 = 0.25;

/// A mutation of the schedule swaps instructions at most this far apart. Distant ones drag their dependents along.
const SWAP_DISTANCE: usize = 6;

/// Reorders and allocates `function`.
pub fn allocate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    search_function(function, core, settings, &METHOD, log)
}

/// Improves the plan of `found`, within so many `steps`.
fn breed(problem: &Problem, found: &mut Found, steps: u64) {
    let size = problem.dag.instructions().len();
    let individuals =
        (steps / size as u64).min((GENERATIONS_FOR_EACH_INSTRUCTION * size * POPULATION) as u64);
    if individuals < LEAST_INDIVIDUALS {
        found.failure = Some("a window has too few steps for a second generation");
        return;
    }
    let goal = found.lower_bound.into();
    let limits = Limits { population: POPULATION, individuals: individuals as usize, goal, seed: 0 };
    let evolved = evolve(problem, founders(problem, &found.plan), limits);
    found.steps = (evolved.individuals * size) as u64;
    let plan = evolved.best.plan(problem);
    if plan.beats(&found.plan) {
        found.plan = plan;
    }
}

/// The individuals that are not random: the order of `start`, and the list schedule by height.
pub fn founders(problem: &Problem, start: &Plan) -> Vec<Individual> {
    let dag = &problem.dag;
    let of_order = |order: Order| Individual {
        schedule: order.nodes()[1..dag.exit()].to_vec(),
        fills_stalls: false,
        allocation: problem.densest_first(&order),
    };
    let start = Order::new([ENTRY].into_iter().chain(start.nodes()).chain([dag.exit()]).collect());
    [start, Timetable::by_height(dag, problem.core).order].map(of_order).into()
}

/// A schedule and an allocation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Individual {
    /// Every instruction, the most urgent first.
    pub schedule: Vec<Node>,
    /// Whether an instruction that can issue sooner goes before a more urgent one. That takes registers.
    pub fills_stalls: bool,
    /// Every value, the first to get a register first.
    pub allocation: Vec<Value>,
}

impl Individual {
    /// Its code.
    pub fn plan(&self, problem: &Problem) -> Plan {
        Plan::allot(problem, &self.order(problem), &self.allocation)
    }

    fn order(&self, problem: &Problem) -> Order {
        let dag = &problem.dag;
        if self.fills_stalls {
            let mut ranks = [0; Set::CAPACITY];
            (0u8..).zip(&self.schedule).for_each(|(rank, &node)| ranks[node] = rank);
            return Timetable::new(dag, problem.core, |node, cycle| (cycle, ranks[node])).order;
        }
        let mut nodes = [&[ENTRY], &self.schedule[..], &[dag.exit()]].concat();
        let mut waiting = dag.instructions();
        for place in 1..dag.exit() {
            let distance = nodes[place..].iter().take_while(|&&node| !dag.is_ready(node, waiting)).count();
            nodes[place..=place + distance].rotate_right(1);
            waiting -= Set::of(nodes[place]);
        }
        Order::new(nodes)
    }
}

impl Species for Problem<'_> {
    type Individual = Individual;

    fn random(&self, rng: &mut Rng) -> Individual {
        Individual {
            schedule: shuffled(self.dag.instructions().iter().collect(), rng),
            fills_stalls: rng.bool(),
            allocation: shuffled((0..self.dag.values().len()).collect(), rng),
        }
    }

    fn cross(&self, [first, second]: [&Individual; 2], rng: &mut Rng) -> Individual {
        Individual {
            schedule: crossover(&first.schedule, &second.schedule, rng),
            fills_stalls: first.fills_stalls,
            allocation: crossover(&first.allocation, &second.allocation, rng),
        }
    }

    fn mutate(&self, individual: &mut Individual, rng: &mut Rng) {
        swap(&mut individual.schedule, SWAP_DISTANCE, rng);
        individual.fills_stalls ^= below(16, rng) == 0;
        if rng.bool() {
            swap(&mut individual.allocation, usize::MAX, rng);
        }
    }

    fn cost(&self, individual: &Individual) -> f64 {
        let plan = individual.plan(self);
        f64::from(plan.cycles()) + TRANSFER_COST * f64::from(plan.transfers())
    }
}

fn shuffled(mut members: Vec<usize>, rng: &mut Rng) -> Vec<usize> {
    (1..members.len()).for_each(|last| members.swap(last, below(last + 1, rng)));
    members
}

/// A permutation that has some members where `first` has them, and the rest in the order of `second`.
/// Those members are a run of places (order crossover) or a scattering (position-based crossover).
fn crossover(first: &[usize], second: &[usize], rng: &mut Rng) -> Vec<usize> {
    let kept: Set = if rng.bool() {
        let [a, b] = [(); 2].map(|()| below(first.len() + 1, rng));
        first[a.min(b)..a.max(b)].iter().copied().collect()
    } else {
        first.iter().copied().filter(|_| rng.bool()).collect()
    };
    let mut child = first.to_vec();
    let places = child.iter_mut().filter(|member| !kept.contains(**member));
    places.zip(second.iter().filter(|&&member| !kept.contains(member))).for_each(|(place, &it)| *place = it);
    child
}

/// Exchanges two members that are at most `distance` apart, if there are two.
fn swap(members: &mut [usize], distance: usize, rng: &mut Rng) {
    if let last @ 1.. = members.len().saturating_sub(1) {
        let first = below(last, rng);
        members.swap(first, first + 1 + below(distance.min(last - first), rng));
    }
}
