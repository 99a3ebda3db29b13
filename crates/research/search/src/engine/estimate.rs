//! A lower bound on the cost of every way to finish a partial order.
//!
//! A task's *head* is the first cycle in which it could issue if no other were in its way. Its *tail*
//! is the fewest cycles from its issue to the end. The end is no sooner than any head plus tail, nor
//! than the queue for any [`Resource`] allows. Tails are worked out once, and heads for each state.
//! A task that has a rival left may never issue, so it only passes on the best times among the rivals.

use super::{Cost, Problem, Profile, Task};
use crate::bound::{Queue, Resource};
use mcc_joint::dag::{Node, Set};
use mcc_target::Core;
use mcc_timing::{Cycle, Ready, is_alu};

/// How promising a state is: the less the better.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Promise {
    pub bound: Cost,
    /// The sum of the bounds that `bound` is the greatest of.
    all_bounds: Cycle,
    /// The sum of head and tail over the tasks that are left.
    all_paths: Cycle,
}

pub struct Estimator<'p, 'a> {
    problem: &'p Problem<'a>,
    pub readers: Vec<Set>,
    tails: Vec<Cycle>,
    /// For each resource, the tasks that need it with their demands, by falling tail.
    queues: Vec<(Resource, Vec<(Node, u32)>)>,
    heads: Vec<Cycle>,
    ready: Vec<Ready>,
}

impl<'p, 'a> Estimator<'p, 'a> {
    pub fn new(problem: &'p Problem<'a>) -> Estimator<'p, 'a> {
        let (tasks, readers) = (&problem.tasks, problem.readers());
        let resources = Resource::all(problem.start.core(), tasks.iter().map(|task| task.action.class));
        let mut estimator = Estimator {
            problem,
            tails: vec![0; tasks.len()],
            queues: resources.into_iter().map(|resource| (resource, Vec::new())).collect(),
            heads: vec![0; tasks.len()],
            ready: vec![Ready::default(); readers.len()],
            readers,
        };
        estimator.measure_tails();
        estimator
    }

    fn measure_tails(&mut self) {
        let (tasks, core) = (&self.problem.tasks, self.problem.start.core());
        let mut successors = vec![Set::EMPTY; tasks.len()];
        for (node, task) in tasks.iter().enumerate().filter(|(_, task)| task.rivals.is_empty()) {
            task.needs.iter().for_each(|need| successors[need] |= Set::of(node));
        }
        let mut below = vec![Set::EMPTY; tasks.len()];
        for (node, task) in tasks.iter().enumerate().rev() {
            below[node] = successors[node].flat_map(|next| below[next]) | Set::of(node);
            let ready = Ready::result(core, task.action.class, 0, 0);
            let mut tail =
                successors[node].iter().map(|next| self.tails[next]).fold(task.due(ready).max(1), Cycle::max);
            let users = task.action.result.map_or(Set::EMPTY, |name| self.readers[usize::from(name)])
                & successors[node];
            let mut soonest = ready.early;
            for user in users.iter() {
                let is_early = tasks[user]
                    .action
                    .inputs
                    .iter()
                    .any(|&(name, late)| Some(name) == task.action.result && !late);
                let latency = if is_early { ready.early } else { ready.late };
                (tail, soonest) = (tail.max(latency + self.tails[user]), soonest.min(latency));
            }
            self.tails[node] = tail;
            self.enqueue(node, core);
            let fed = users.flat_map(|user| below[user]);
            let crowded = self.drain(below[node], |_| 0).chain(self.drain(fed, |_| soonest));
            self.tails[node] = crowded.fold(tail, Cycle::max);
            if self.tails[node] > tail {
                self.queues.iter_mut().for_each(|(_, queue)| queue.retain(|member| member.0 != node));
                self.enqueue(node, core);
            }
        }
    }

    fn enqueue(&mut self, node: Node, core: &Core) {
        let action = &self.problem.tasks[node].action;
        for (resource, queue) in &mut self.queues {
            let demand = resource.demand(core, action.class, action.issues_alone);
            if demand > 0 {
                let place = queue.partition_point(|member| self.tails[member.0] > self.tails[node]);
                queue.insert(place, (node, demand));
            }
        }
    }

    /// For each resource, the earliest end that its queue allows, of `members` with these heads.
    fn drain(&self, members: Set, head: impl Fn(Node) -> Cycle) -> impl Iterator<Item = Cycle> {
        self.queues.iter().map(move |(resource, tasks)| {
            let (mut queue, mut first, mut end) = (Queue::default(), Cycle::MAX, 0);
            for &(node, demand) in tasks.iter().filter(|member| members.contains(member.0)) {
                first = first.min(head(node));
                end = end.max(first + Cycle::from(queue.join(*resource, demand)) + self.tails[node]);
            }
            end
        })
    }

    /// The head of `node` in the last estimate.
    pub fn head(&self, node: Node) -> Cycle {
        self.heads[node]
    }

    /// The promise of a state in which `left` are still to do, and the results so far allow an end at `due`.
    pub fn estimate(&mut self, profile: &Profile, left: Set, due: Cycle) -> Promise {
        let (problem, width) = (self.problem, profile.width());
        self.ready.fill(Ready::default());
        profile.flights().for_each(|(name, ready)| self.ready[usize::from(name)] = ready);
        let (mut certain, mut path, mut all_paths, mut slots) = (left, 0, 0, profile.position());
        for node in left.iter() {
            let task = &problem.tasks[node];
            self.heads[node] = self.pass_on(task, profile);
            if task.rivals.meets(left) {
                certain -= Set::of(node);
                slots += Cost::from(problem.delegates.contains(node));
            } else {
                let length = self.heads[node] + self.tails[node];
                (path, all_paths) = (path.max(length), all_paths + length);
                slots +=
                    if task.action.issues_alone { width } else { 1 + Cost::from(task.action.has_prelude) };
            }
        }
        let ends = self.drain(certain, |node| self.heads[node]);
        let (end, all_ends) = ends.fold((path, path), |(most, sum), end| (most.max(end), sum + end));
        let bound = if problem.shares_last_cycle {
            slots.max((end * width).saturating_sub(width - 1))
        } else {
            slots.div_ceil(width).max(end) * width
        };
        Promise {
            bound: bound.max(problem.cost(profile, due)),
            all_bounds: all_ends * width + slots,
            all_paths,
        }
    }

    /// Gives the head of `task`, and notes the soonest that its result can be there.
    fn pass_on(&mut self, task: &Task, profile: &Profile) -> Cycle {
        let (action, core) = (&task.action, profile.core());
        let (mut head, mut early) = (profile.room_for(action), 0);
        for &(name, is_late) in &action.inputs {
            let ready = self.ready[usize::from(name)];
            (head, early) =
                (head.max(if is_late { ready.late } else { ready.early }), early.max(ready.early));
        }
        if let Some(name) = action.result {
            let mut result = Ready::result(core, action.class, head, early);
            if is_alu(action.class) {
                // If it is held up until its operands are early, it avoids the late ALU.
                result.early =
                    result.early.min(head.max(early) + Cycle::from(core.timing(action.class).early));
            }
            let known = &mut self.ready[usize::from(name)];
            if !task.rivals.is_empty() && known.late > 0 {
                result = Ready { late: result.late.min(known.late), early: result.early.min(known.early) };
            }
            *known = result;
        }
        head
    }
}
