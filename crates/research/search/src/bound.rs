//! Lower bounds on the length of a window, from its critical path and from what its instructions compete for.
//!
//! Take the instructions that need one [`Resource`], cannot start before cycle *d*, and have a path
//! of at least *h* cycles ahead of them. The last of them issues no sooner than *d* plus the time
//! that the resource needs for the others, and the window ends *h* later:
//!
//!   four loads of three cycles on one pipe: 0 + 3 + 3 = 6, though the critical path is 3

use mcc_joint::dag::{Dag, Node};
use mcc_target::{Class, Core};
use std::cmp::Reverse;

/// No order of `dag` has a shorter [length](mcc_joint::dag::Timetable::length) on `core`, however many registers there are.
pub fn lower_bound(dag: &Dag, core: &Core) -> u32 {
    let mut tallest_first: Vec<Node> = dag.instructions().iter().collect();
    tallest_first.sort_by_key(|&node| Reverse(dag.height(node)));
    let mut depths: Vec<u32> = tallest_first.iter().map(|&node| dag.depth(node)).collect();
    depths.sort_unstable();
    depths.dedup();
    let mut bound = dag.critical_path();
    for resource in Resource::all(core, tallest_first.iter().map(|&node| dag.operation(node).class)) {
        for &depth in &depths {
            let mut queue = Queue::default();
            for &node in tallest_first.iter().filter(|&&node| dag.depth(node) >= depth) {
                let operation = dag.operation(node);
                let demand = resource.demand(core, operation.class, operation.issues_alone);
                if demand > 0 {
                    bound = bound.max(depth + queue.join(resource, demand) + dag.height(node));
                }
            }
        }
    }
    bound
}

/// Something of which each cycle has only so much.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Resource {
    /// Some pipes, as a bit set, and how many instructions they can start in a cycle.
    Pipes(u16, u32),
    /// A unit that works on one instruction at a time.
    Divider(u8),
}

impl Resource {
    /// Those that instructions of these `classes` compete for. The first is the issue width.
    pub fn all(core: &Core, classes: impl Iterator<Item = Class>) -> Vec<Resource> {
        let width = core.issue_width().min(core.pipes().len() as u32);
        let mut resources = vec![Resource::Pipes(u16::MAX, width)];
        for timing in classes.map(|class| core.timing(class)) {
            let count = timing.pipes.count_ones();
            let pipes = (count < width).then_some(Resource::Pipes(timing.pipes, count));
            for resource in pipes.into_iter().chain(timing.divider.map(|it| Resource::Divider(it.unit))) {
                if !resources.contains(&resource) {
                    resources.push(resource);
                }
            }
        }
        resources
    }

    /// How much of it an instruction cannot do without.
    pub fn demand(self, core: &Core, class: Class, issues_alone: bool) -> u32 {
        let timing = core.timing(class);
        match self {
            Resource::Pipes(_, capacity) if issues_alone => capacity,
            Resource::Pipes(pipes, _) => u32::from(timing.pipes & !pipes == 0),
            Resource::Divider(unit) => {
                timing.divider.filter(|it| it.unit == unit && !issues_alone).map_or(0, |it| it.busy.into())
            }
        }
    }
}

/// Instructions that wait for one resource.
#[derive(Clone, Copy, Default)]
pub(super) struct Queue {
    total: u32,
    largest: u32,
}

impl Queue {
    /// Adds one whose `demand` is not zero. Gives the fewest cycles from the first issue to the last, in any order.
    #[inline]
    pub fn join(&mut self, resource: Resource, demand: u32) -> u32 {
        (self.total, self.largest) = (self.total + demand, self.largest.max(demand));
        match resource {
            Resource::Pipes(_, capacity) => (self.total - 1) / capacity,
            Resource::Divider(_) => self.total - self.largest,
        }
    }
}
