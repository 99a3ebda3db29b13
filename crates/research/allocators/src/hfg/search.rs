//! The search: every state that the registers of one class could be in, each by its cheapest path.
//!
//! A state is the set of values in registers, with a dirty bit for each. A value is known by the
//! number of its next reference, so a sorted state ends with the furthest. An eviction is charged at
//! once for the load that it causes, and for a store if the value is dirty. Three rules prune:
//!
//! - No value is evicted while a clean one is needed later than it.
//! - A state goes if the cheapest one could turn into it for the difference in their costs.
//! - Of equal states only the cheapest stays.
//!
//! None of them loses the optimum. The limit on the number of states may.

use smallvec::SmallVec;

const MOST_STATES: usize = 256;
/// A block keeps no more states than this over its length, so a long one costs no more than a short one.
const BUDGET: usize = 1 << 15;

/// Twice the number of the value's next reference, plus one if it is dirty.
type Resident = u32;

fn is_dirty(resident: Resident) -> bool {
    resident % 2 == 1
}

/// A step on a path.
#[derive(Clone, Copy)]
pub struct Eviction {
    /// The victim's next reference, which must load it.
    pub reference: u32,
    /// The same for the furthest value that stayed.
    pub rival: Option<u32>,
    /// The index of the instruction that needed the room.
    pub inst: u32,
}

#[derive(Clone, Default)]
struct State {
    /// Sorted.
    residents: SmallVec<[Resident; 36]>,
    cost: u32,
    /// Its last step, as an index into [`Search::steps`].
    path: Option<u32>,
}

impl State {
    fn insert(&mut self, resident: Resident) {
        self.residents.insert(self.residents.partition_point(|&other| other < resident), resident);
    }

    fn find(&self, reference: u32) -> Option<usize> {
        self.residents.binary_search_by_key(&reference, |resident| resident / 2).ok()
    }

    /// Extends its path with the eviction of `victim`, which it no longer holds.
    fn pay_for(&mut self, victim: Resident, inst: u32, steps: &mut Vec<(Eviction, Option<u32>)>) {
        self.cost += 1 + victim % 2;
        let rival = self.residents.last().map(|resident| resident / 2);
        let before = self.path.replace(steps.len() as u32);
        steps.push((Eviction { reference: victim / 2, rival, inst }, before));
    }

    /// What it would cost to be no worse off than `other`: evictions of what that lacks, and stores.
    fn distance_to(&self, other: &State) -> u32 {
        let price = |&mine: &Resident| match other.find(mine / 2) {
            Some(index) => u32::from(is_dirty(mine) && !is_dirty(other.residents[index])),
            None => 1 + mine % 2,
        };
        self.residents.iter().map(price).sum()
    }
}

pub struct Search {
    states: Vec<State>,
    /// Each with the step before it.
    steps: Vec<(Eviction, Option<u32>)>,
    width: usize,
}

impl Search {
    /// Starts with empty registers, for a block of `length` instructions.
    pub fn new(length: usize) -> Search {
        Search {
            states: vec![State::default()],
            steps: Vec::new(),
            width: (BUDGET / length).clamp(1, MOST_STATES),
        }
    }

    /// Brings in the value that `reference` reads, wherever it is missing.
    pub fn load(&mut self, reference: u32) {
        let missing = self.states.iter_mut().filter(|state| state.find(reference).is_none());
        missing.for_each(|state| state.insert(2 * reference));
    }

    /// Passes `reference`, in `inst`. Its value now waits for `next`, or dies.
    pub fn advance(&mut self, reference: u32, next: Option<u32>, inst: u32) {
        for state in &mut self.states {
            let resident = state.find(reference).map(|index| state.residents.remove(index));
            match (resident, next) {
                (Some(resident), Some(next)) => state.insert(2 * next + resident % 2),
                // A fixed operand came straight from memory, and is still only there.
                (None, Some(next)) => state.pay_for(2 * next, inst, &mut self.steps),
                (_, None) => {}
            }
        }
    }

    /// Adds a new value, which `next` reads.
    pub fn write(&mut self, next: u32, is_dirty: bool) {
        self.states.iter_mut().for_each(|state| state.insert(2 * next + u32::from(is_dirty)));
    }

    /// Evicts until no state has more than `capacity` values, sparing the references below `pinned`.
    pub fn shrink(&mut self, capacity: usize, pinned: u32, inst: u32) {
        while self.states.iter().any(|state| state.residents.len() > capacity) {
            for state in std::mem::take(&mut self.states) {
                if state.residents.len() > capacity {
                    self.branch(&state, pinned, inst);
                } else {
                    self.states.push(state);
                }
            }
            self.prune();
        }
    }

    /// Adds a successor of `state` for the furthest clean value, and for each dirty one beyond that.
    fn branch(&mut self, state: &State, pinned: u32, inst: u32) {
        let victims =
            state.residents.iter().enumerate().rev().take_while(|(_, victim)| *victim / 2 >= pinned);
        for (index, &victim) in victims {
            let mut next = state.clone();
            next.residents.remove(index);
            next.pay_for(victim, inst, &mut self.steps);
            self.states.push(next);
            if !is_dirty(victim) {
                break;
            }
        }
    }

    fn prune(&mut self) {
        // Of states that cost the same, the one whose values are needed soonest is the most promising.
        self.states.sort_by_cached_key(|state| {
            (state.cost, state.residents.iter().map(|&resident| u64::from(resident)).sum::<u64>())
        });
        let (best, mut seen) = (self.states[0].clone(), rustc_hash::FxHashSet::default());
        self.states.retain(|state| {
            let is_worth_keeping = || seen.is_empty() || state.cost < best.cost + best.distance_to(state);
            seen.len() < self.width && is_worth_keeping() && seen.insert(state.residents.clone())
        });
    }

    /// The evictions of the cheapest state, in order.
    pub fn cheapest_path(self) -> Vec<Eviction> {
        let last = self.states.iter().min_by_key(|state| state.cost).and_then(|state| state.path);
        let steps = std::iter::successors(last, |&step| self.steps[step as usize].1);
        let mut path: Vec<_> = steps.map(|step| self.steps[step as usize].0).collect();
        path.reverse();
        path
    }
}
