//! Dynamic programming over time profiles: the search behind `exact`, `dp` and the distance to optimal.
//!
//! A *state* is the set of tasks that are done and the [`Profile`] that they leave. The live values
//! follow from the set. A *step* extends a state by one ready task.
//!
//! 1. States are expanded in rounds of equally many tasks done, the earliest possible end first.
//! 2. Of two that differ only by a shift in time, the earlier dominates, and the other is dropped.
//! 3. A state is dropped if it has too many values live, or its [bound](estimate) shows that it
//!    cannot beat the best order so far.
//!
//! That alone is exact, but may take exponential time. So a *sweep* expands only so many states in
//! each round, and each sweep is wider than the last. The least bound among the states that it passed
//! over is a lower bound for all; if there is none, the best order is proved optimal.
//!
//! A state does not dominate another merely by being nowhere later: an instruction that waits a cycle
//! may avoid the late ALU, and so finish sooner.
//!
//! Source: after the integrated code generation of Kessler and Bednarski (2002).

mod estimate;
mod problem;
mod profile;

pub use problem::{AFTERWARDS, Cost, Life, Limit, Problem, Task, UNHURRIED};
pub use profile::{Action, Name, Profile};

use estimate::{Estimator, Promise};
use mcc_joint::dag::{Node, Set};
use mcc_timing::Cycle;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{BuildHasher, Hash};

/// Each sweep is this many times as wide as the last, if the steps allow.
const WIDENING: u64 = 4;

/// What a search found.
pub struct Outcome {
    /// Orders that cost less than was asked for, each with its cost, the best first.
    pub orders: Vec<(Cost, Vec<Node>)>,
    /// No order costs less.
    pub lower_bound: Cost,
    pub steps: u64,
}

/// Looks for orders that cost less than `to_beat`, in at most `most_steps`.
pub fn search(problem: &Problem, to_beat: Cost, most_steps: u64) -> Outcome {
    let mut estimator = Estimator::new(problem);
    let all: Set = (0..problem.tasks.len()).collect();
    let promise = estimator.estimate(&problem.start, all, 0);
    let root = State { profile: problem.start.clone(), left: all, due: 0, promise, last: None };
    let lower_bound = if problem.fits(&[]) { promise.bound.min(to_beat) } else { to_beat };
    let mut search = Search {
        problem,
        estimator,
        to_beat,
        most_steps,
        outcome: Outcome { orders: Vec::new(), lower_bound, steps: 0 },
        rounds: Vec::new(),
        places: FxHashMap::default(),
        trail: Vec::new(),
    };
    let mut width = 1;
    while search.outcome.lower_bound < search.to_beat {
        let before = search.outcome.steps;
        let Some(passed_over) = search.sweep(root.clone(), width as usize) else { break };
        let Outcome { lower_bound, steps, .. } = &mut search.outcome;
        *lower_bound = passed_over.min(search.to_beat).max(*lower_bound);
        let affordable = (most_steps - *steps).saturating_mul(width) / (*steps - before).max(1);
        if affordable <= width {
            break;
        }
        width = affordable.min(width * WIDENING);
    }
    search.outcome.orders.sort_by_key(|order| order.0);
    search.outcome
}

/// The longest of the least distances in cycles from an action, issued just before the tasks, to its task.
pub fn chain(problem: &Problem, links: impl Iterator<Item = (Action, Node)>) -> Cycle {
    let mut estimator = Estimator::new(problem);
    let length = |(first, last): (Action, Node)| {
        let mut profile = Profile::idle(problem.start.core());
        profile.issue(&first);
        profile.keep(|name| usize::from(name) < estimator.readers.len());
        estimator.estimate(&profile, (0..=last).collect(), 0);
        estimator.head(last)
    };
    links.map(length).max().unwrap_or(0)
}

/// A task, and the place in the trail of the one before it.
type Link = (u8, Option<u32>);

#[derive(Clone)]
struct State<'a> {
    profile: Profile<'a>,
    left: Set,
    /// The earliest end that the results so far allow.
    due: Cycle,
    promise: Promise,
    last: Option<Link>,
}

impl State<'_> {
    fn shape(&self) -> impl Eq + Hash {
        (self.left, self.profile.shape(), self.due.saturating_sub(self.profile.cycle()))
    }
}

struct Search<'p, 'a> {
    problem: &'p Problem<'a>,
    estimator: Estimator<'p, 'a>,
    to_beat: Cost,
    most_steps: u64,
    outcome: Outcome,
    /// The states that wait to be expanded, by how many tasks they have left.
    rounds: Vec<Vec<State<'a>>>,
    /// For the hash of a shape, where in its round a state has it.
    places: FxHashMap<u64, u32>,
    /// The last task of each state that was expanded.
    trail: Vec<Link>,
}

impl<'a> Search<'_, 'a> {
    /// Expands up to `width` states a round. Gives the least bound of the others, unless the steps run out.
    fn sweep(&mut self, root: State<'a>, width: usize) -> Option<Cost> {
        let (mut passed_over, mut spare, mut ranks) = (Cost::MAX, Vec::new(), Vec::new());
        self.rounds.resize_with(root.left.len(), Vec::new);
        self.rounds.push(vec![root]);
        self.places.clear();
        self.trail.clear();
        while let Some(mut states) = self.rounds.pop() {
            ranks.clear();
            ranks.extend(
                states.iter().map(|state| state.promise).zip(0..).filter(|it| it.0.bound < self.to_beat),
            );
            if ranks.len() > width {
                passed_over = passed_over.min(ranks.select_nth_unstable(width).1.0.bound);
                ranks.truncate(width);
            }
            ranks.sort_unstable();
            let best = ranks.iter().map(|&(_, index): &(_, usize)| &states[index]);
            match self.rounds.last_mut() {
                None => best.for_each(|state| self.finish(state)),
                Some(next) => {
                    if next.is_empty() {
                        std::mem::swap(next, &mut spare);
                    }
                    best.into_iter().try_for_each(|state| self.expand(state))?;
                }
            }
            states.clear();
            spare = states;
        }
        Some(passed_over)
    }

    fn finish(&mut self, state: &State) {
        let links = std::iter::successors(state.last, |link| link.1.map(|place| self.trail[place as usize]));
        let mut order: Vec<Node> = links.map(|link| link.0.into()).collect();
        order.reverse();
        self.to_beat = self.to_beat.min(state.promise.bound);
        self.outcome.orders.push((state.promise.bound, order));
    }

    /// Extends `state` by each ready task, unless the steps run out.
    fn expand(&mut self, state: &State<'a>) -> Option<()> {
        let place = state.last.map(|link| {
            self.trail.push(link);
            self.trail.len() as u32 - 1
        });
        let problem = self.problem;
        for node in state.left.iter().filter(|&node| !problem.tasks[node].needs.meets(state.left)) {
            if self.outcome.steps == self.most_steps {
                return None;
            }
            self.outcome.steps += 1;
            let task = &problem.tasks[node];
            let left = state.left - Set::of(node) - task.rivals;
            if problem.limit.as_ref().is_some_and(|limit| !limit.admits(self.all() - left, Set::of(node))) {
                continue;
            }
            let mut profile = state.profile.clone();
            let due = state.due.max(task.due(profile.issue(&task.action).1));
            profile.keep(|name| self.estimator.readers[usize::from(name)].meets(left));
            self.offer(State { profile, left, due, promise: state.promise, last: Some((node as u8, place)) });
        }
        Some(())
    }

    fn all(&self) -> Set {
        Set::below(self.problem.tasks.len())
    }

    /// Adds `state` to its round, unless one of the same shape is as fast. Its estimate is still its parent's.
    fn offer(&mut self, mut state: State<'a>) {
        let round = &mut self.rounds[state.left.len()];
        let place = *self.places.entry(FxBuildHasher.hash_one(state.shape())).or_insert(round.len() as u32);
        let twin = round.get_mut(place as usize).filter(|other| other.shape() == state.shape());
        if twin.as_ref().is_some_and(|twin| twin.profile.cycle() <= state.profile.cycle()) {
            return;
        }
        let inherited = state.promise.bound;
        state.promise = self.estimator.estimate(&state.profile, state.left, state.due);
        state.promise.bound = state.promise.bound.max(inherited);
        match twin {
            Some(twin) => *twin = state,
            None => round.push(state),
        }
    }
}
