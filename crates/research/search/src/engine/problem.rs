//! What a search is asked: some tasks, where the core stands before them, and what waits for them.

use super::{Action, Name, Profile};
use mcc_joint::dag::{Counts, Node, Set};
use mcc_target::{PerClass, RegClass};
use mcc_timing::{Cycle, Ready};

/// A time in issue slots: so many to a cycle as the core is wide.
pub type Cost = u64;

/// Stands among the readers of a value for the code after the tasks. It is never done.
pub const AFTERWARDS: Node = Set::CAPACITY - 1;

/// The slack of a result that nothing waits for.
pub const UNHURRIED: Ready = Ready { late: Cycle::MAX, early: Cycle::MAX };

/// An instruction that may be issued.
#[derive(Clone, Debug)]
pub struct Task {
    pub action: Action,
    /// The tasks that must be done first. All come before it in the list.
    pub needs: Set,
    /// The tasks of the other ways to compute the same. Issuing this one counts them as done.
    pub rivals: Set,
    /// How long after the end its result may reach its late and its early time, at no cost.
    pub slack: Ready,
}

impl Task {
    /// A task with no dependence, rival or hurry.
    pub fn new(action: Action) -> Task {
        Task { action, needs: Set::EMPTY, rivals: Set::EMPTY, slack: UNHURRIED }
    }

    /// The earliest end that a result with these times allows.
    pub fn due(&self, ready: Ready) -> Cycle {
        ready.late.saturating_sub(self.slack.late).max(ready.early.saturating_sub(self.slack.early))
    }
}

/// A value, which holds a register from when its writers are done until its readers are.
#[derive(Clone, Copy, Debug)]
pub struct Life {
    pub class: RegClass,
    pub writers: Set,
    pub readers: Set,
}

/// The registers that an order must fit in.
#[derive(Clone, Debug)]
pub struct Limit {
    lives: Vec<Life>,
    supply: Counts,
}

impl Limit {
    /// Room for `supply` of `lives` at once.
    pub fn new(lives: impl Iterator<Item = Life>, supply: Counts) -> Limit {
        let mut lives: Vec<Life> = lives.filter(|life| !(life.writers | life.readers).is_empty()).collect();
        // A class with a register for every value need not be watched.
        let counts = PerClass::from_fn(|class| lives.iter().filter(|life| life.class == class).count());
        lives.retain(|life| counts[life.class] > supply[life.class]);
        Limit { lives, supply }
    }

    /// Whether the values fit once the tasks `done` are, of which `last` issued last.
    #[inline]
    pub fn admits(&self, done: Set, last: Set) -> bool {
        let mut live = PerClass::all(0);
        for life in self.lives.iter().filter(|life| (life.writers - done).is_empty()) {
            live[life.class] += usize::from(!(life.readers - done).is_empty() || life.writers.meets(last));
        }
        RegClass::ALL.into_iter().all(|class| live[class] <= self.supply[class])
    }
}

/// Tasks to choose from and to order. A name has one writer, or one among each of some rivals.
pub struct Problem<'a> {
    pub tasks: Vec<Task>,
    pub start: Profile<'a>,
    pub limit: Option<Limit>,
    /// Among each group of rivals, the tasks of a way that has the fewest. So many will issue at least.
    pub delegates: Set,
    /// Whether the code that follows can use what is left of the last cycle.
    pub shares_last_cycle: bool,
}

impl<'a> Problem<'a> {
    /// `tasks` on a core that stands at `start`, with any number of registers, up to the end of a cycle.
    pub fn new(tasks: Vec<Task>, start: Profile<'a>) -> Problem<'a> {
        Problem { tasks, start, limit: None, delegates: Set::EMPTY, shares_last_cycle: false }
    }

    /// Whether `order` stays within the limit.
    pub fn fits(&self, order: &[Node]) -> bool {
        let mut done = Set::EMPTY;
        let admits = |done, last| self.limit.as_ref().is_none_or(|limit| limit.admits(done, last));
        admits(done, Set::EMPTY)
            && order.iter().all(|&node| {
                done |= Set::of(node) | self.tasks[node].rivals;
                admits(done, Set::of(node))
            })
    }

    /// When the code that follows can go on, if the tasks run in `order`.
    pub fn cost_of(&self, order: &[Node]) -> Cost {
        let mut profile = self.start.clone();
        let dues = order.iter().map(|&node| self.tasks[node].due(profile.issue(&self.tasks[node].action).1));
        let due = dues.max().unwrap_or(0);
        self.cost(&profile, due)
    }

    /// The same, once they have left the core at `profile`, and their results allow an end at `due`.
    pub(super) fn cost(&self, profile: &Profile, due: Cycle) -> Cost {
        let free = if self.shares_last_cycle { profile.position() } else { profile.end() * profile.width() };
        free.max(due * profile.width())
    }

    /// `cost` in the cycles that are begun after the start.
    pub fn cycles(&self, cost: Cost) -> u32 {
        cost.div_ceil(self.start.width()).saturating_sub(self.start.end()) as u32
    }

    /// For each name up to the last in use, the tasks that read it.
    pub(super) fn readers(&self) -> Vec<Set> {
        let named =
            |task: &Task| task.action.inputs.iter().map(|input| input.0).chain(task.action.result).max();
        let last: Option<Name> =
            self.tasks.iter().filter_map(named).chain(self.start.flights().map(|it| it.0)).max();
        let mut readers = vec![Set::EMPTY; last.map_or(0, |last| usize::from(last) + 1)];
        for (node, task) in self.tasks.iter().enumerate() {
            task.action.inputs.iter().for_each(|&(name, _)| readers[usize::from(name)] |= Set::of(node));
        }
        readers
    }
}
