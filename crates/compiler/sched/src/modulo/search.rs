//! Fits one trip into a given interval, by iterative modulo scheduling.
//!
//! An instruction at time t takes its pipe in every cycle that is congruent to t, so the reservation
//! table has one row for each cycle of the interval. Instructions are placed by priority, each in the
//! first row with room after its predecessors. Where there is none it is placed anyway; whatever it then
//! clashes with is taken out and waits for another turn, until all are in or the steps run out.

use super::MOST_STAGES;
use super::body::Body;
use super::dependences::Dependences;
use crate::graph::Node;
use mcc_target::{Core, Slots};
use mcc_timing::room_after;
use smallvec::SmallVec;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How many placements a search may make for each instruction.
const STEPS: usize = 6;
/// Paths that still grow after this many sweeps are taken to go round a recurrence that is too long.
const SWEEPS: usize = 12;

/// When each instruction issues, counted from the start of its trip.
pub(super) struct Timetable {
    pub interval: i32,
    pub times: Vec<i32>,
}

impl Timetable {
    pub fn stage(&self, node: Node) -> i32 {
        self.times[node] / self.interval
    }

    pub fn stages(&self) -> i32 {
        (0..self.times.len()).map(|node| self.stage(node) + 1).max().unwrap_or(1)
    }

    /// The order of the kernel. Within a cycle older trips go first, which keeps the edges with no latency.
    pub fn kernel(&self) -> Vec<Node> {
        let mut order = Vec::from_iter(0..self.times.len());
        order.sort_by_key(|&node| (self.times[node] % self.interval, Reverse(self.stage(node)), node));
        order
    }
}

/// The least interval up to `most` that the pipes, the dividers and the recurrences allow.
pub(super) fn least_interval(body: &Body, dependences: &Dependences, core: &Core, most: i32) -> Option<i32> {
    let intervals = Vec::from_iter(resource_bound(body, core)..=most);
    let too_short = intervals.partition_point(|&interval| Limits::new(body, dependences, interval).is_none());
    intervals.get(too_short).copied()
}

fn resource_bound(body: &Body, core: &Core) -> i32 {
    let (alone, shared): (Vec<_>, Vec<_>) = body.operations.iter().partition(|it| it.issues_alone);
    let (mut demands, mut dividers) = (Vec::new(), [0; Core::MAX_DIVIDERS]);
    for timing in shared.iter().map(|it| core.timing(it.class)) {
        demands.push(timing.pipes);
        if let Some(it) = timing.divider {
            dividers[usize::from(it.unit)] += usize::from(it.busy);
        }
    }
    // The instructions that can use only some set of pipes must fit in those.
    let crowding = |&pipes: &u16| {
        let confined = demands.iter().filter(|&&demand| demand & !pipes == 0).count();
        confined.div_ceil(pipes.count_ones() as usize)
    };
    let cycles =
        demands.iter().map(crowding).fold(demands.len().div_ceil(core.issue_width() as usize), usize::max);
    dividers.into_iter().fold(alone.len() + cycles, usize::max) as i32
}

/// The times between which each instruction must issue, whatever the pipes.
struct Limits {
    earliest: Vec<i32>,
    latest: Vec<i32>,
}

impl Limits {
    /// The longest paths, by Bellman and Ford. Gives nothing if some instruction has no time left.
    fn new(body: &Body, dependences: &Dependences, interval: i32) -> Option<Limits> {
        let count = body.insts.len();
        let (mut earliest, mut latest) = (vec![0; count], vec![MOST_STAGES * interval - 1; count]);
        (earliest[body.branch()], latest[body.branch()]) = (interval - 1, interval - 1);
        for cursor in body.cursors.iter().flatten() {
            latest[cursor.advance] = interval - 1;
        }
        for _ in 0..SWEEPS {
            let mut changed = false;
            for edge in dependences.after.iter().flatten() {
                let time = earliest[edge.from] + edge.gap(interval);
                changed |= time > earliest[edge.to];
                earliest[edge.to] = earliest[edge.to].max(time);
            }
            for edge in dependences.before.iter().rev().flatten() {
                let time = latest[edge.to] - edge.gap(interval);
                changed |= time < latest[edge.from];
                latest[edge.from] = latest[edge.from].min(time);
            }
            if earliest.iter().zip(&latest).any(|(earliest, latest)| earliest > latest) {
                return None;
            } else if !changed {
                return Some(Limits { earliest, latest });
            }
        }
        None
    }
}

/// What each of two priorities finds: the source's order, which keeps few values live, and the least slack.
pub(super) fn timetables(
    body: &Body,
    dependences: &Dependences,
    core: &Core,
    interval: i32,
) -> Vec<Timetable> {
    let Some(limits) = Limits::new(body, dependences, interval) else { return Vec::new() };
    let is_urgent = |node: Node| limits.latest[node] < interval;
    let by_source = |node: Node| (i32::from(!is_urgent(node)), body.insts[node].id.as_u32());
    let by_deadline = |node: Node| (limits.latest[node], body.insts[node].id.as_u32());
    let priorities: [&dyn Fn(Node) -> (i32, u32); 2] = [&by_source, &by_deadline];
    let divides = |&node: &Node| core.timing(body.operations[node].class).divider.is_some();
    let divisions = Vec::from_iter((0..body.insts.len()).filter(divides));
    let search = |priority| {
        let rows = vec![Row { nodes: SmallVec::new(), room: core.empty_cycle() }; interval as usize];
        let times = vec![None; body.insts.len()];
        Search { body, dependences, core, interval, limits: &limits, rows, times, divisions: &divisions }
            .run(priority)
    };
    priorities.into_iter().filter_map(search).collect()
}

/// One cycle of the interval: the nodes that issue in it, and the room that they leave.
#[derive(Clone)]
struct Row {
    nodes: SmallVec<[Node; 4]>,
    room: Slots,
}

struct Search<'a> {
    body: &'a Body,
    dependences: &'a Dependences,
    core: &'a Core,
    interval: i32,
    limits: &'a Limits,
    rows: Vec<Row>,
    times: Vec<Option<i32>>,
    /// The nodes that need a divider.
    divisions: &'a [Node],
}

impl Search<'_> {
    fn run(mut self, priority: &dyn Fn(Node) -> (i32, u32)) -> Option<Timetable> {
        let count = self.times.len();
        let turn = |node: Node| (node == self.body.branch(), Reverse((priority(node), node)));
        let mut waiting: BinaryHeap<_> = (0..count).map(turn).collect();
        let mut tried = vec![-1; count];
        for _ in 0..count * STEPS {
            let Some((_, Reverse((_, node)))) = waiting.pop() else { break };
            let time = self.choose(node, tried[node]);
            tried[node] = time;
            let late = self.dependences.after[node].iter().filter_map(|edge| {
                self.times[edge.to].filter(|&at| at < time + edge.gap(self.interval)).map(|_| edge.to)
            });
            let early = self.dependences.before[node].iter().filter_map(|edge| {
                self.times[edge.from].filter(|&at| at + edge.gap(self.interval) > time).map(|_| edge.from)
            });
            for other in Vec::from_iter(late.chain(early)) {
                waiting.extend(self.remove(other).then(|| turn(other)));
            }
            while let Some(rival) = self.rival(node, time) {
                waiting.extend(self.remove(rival).then(|| turn(rival)));
            }
            self.place(node, time);
        }
        if !waiting.is_empty() {
            return None;
        }
        for node in (0..count).rev() {
            self.delay(node);
        }
        Some(Timetable { interval: self.interval, times: self.times.into_iter().flatten().collect() })
    }

    /// The first time with room, or else one other than the `last` that was tried.
    fn choose(&self, node: Node, last: i32) -> i32 {
        let (earliest, latest) = (self.limits.earliest[node], self.limits.latest[node]);
        let waits = self.dependences.before[node].iter();
        let first = waits.filter_map(|edge| Some(self.times[edge.from]? + edge.gap(self.interval)));
        let first = first.fold(earliest, i32::max).min(latest);
        let next = |&time: &i32| Some(time + self.division_in_way(node, time).map_or(1, |(_, wait)| wait));
        let mut times = std::iter::successors(Some(first), next)
            .take_while(|&time| time <= latest.min(first + self.interval - 1));
        let free = times.find(|&time| self.fits(node, time));
        free.unwrap_or(if (first..latest).contains(&last) { last + 1 } else { first })
    }

    /// Shortens a life by putting off an instruction that holds no more values than it makes.
    fn delay(&mut self, node: Node) {
        let held = self.body.sources(node).count() - usize::from(self.body.cursors[node].is_some());
        let (Some(time), [_], 0) = (self.times[node], &self.body.operations[node].outputs[..], held) else {
            return;
        };
        let needs = self.dependences.after[node].iter();
        let last = needs.filter_map(|edge| Some(self.times[edge.to]? - edge.gap(self.interval))).min();
        let last = last.unwrap_or(time).min(self.limits.latest[node]);
        self.remove(node);
        let time = (time..=last).rfind(|&time| self.fits(node, time)).unwrap_or(time);
        self.place(node, time);
    }

    fn fits(&self, node: Node, time: i32) -> bool {
        self.take(self.rows[self.row(time)].room, node).is_some()
            && self.division_in_way(node, time).is_none()
    }

    /// An instruction that is in the way of `node` at `time`.
    fn rival(&self, node: Node, time: i32) -> Option<Node> {
        let Row { nodes, room } = &self.rows[self.row(time)];
        if self.take(*room, node).is_some() {
            return self.division_in_way(node, time).map(|(other, _)| other);
        }
        let fits_without = |spared: Node| {
            self.room_beside(nodes.iter().copied().filter(|&other| other != spared).chain([node])).is_some()
        };
        // The branch has only one place to go.
        let mut movable = nodes.iter().copied().filter(|&other| other != self.body.branch());
        movable.find(|&other| fits_without(other)).or(nodes.last().copied())
    }

    fn row(&self, time: i32) -> usize {
        (time % self.interval) as usize
    }

    fn take(&self, room: Slots, node: Node) -> Option<Slots> {
        let operation = &self.body.operations[node];
        room_after(self.core, room, operation.class, operation.issues_alone)
    }

    /// What `nodes` leave of a cycle, if they can share one.
    fn room_beside(&self, mut nodes: impl Iterator<Item = Node>) -> Option<Slots> {
        nodes.try_fold(self.core.empty_cycle(), |room, node| self.take(room, node))
    }

    /// A division that has the divider which `node` needs from `time` on, and how long until that is over.
    fn division_in_way(&self, node: Node, time: i32) -> Option<(Node, i32)> {
        let divider = |node: Node| self.core.timing(self.body.operations[node].class).divider;
        let wanted = divider(node)?;
        self.divisions.iter().find_map(|&other| {
            let (start, held) = (self.times[other]?, divider(other).filter(|held| held.unit == wanted.unit)?);
            let (after, busy) = ((time - start).rem_euclid(self.interval), i32::from(held.busy));
            let wait = if after < busy { busy - after } else { self.interval - after + busy };
            (after < busy || self.interval - after < wanted.busy.into()).then_some((other, wait))
        })
    }

    fn place(&mut self, node: Node, time: i32) {
        self.times[node] = Some(time);
        let row = self.row(time);
        self.rows[row].room = self.take(self.rows[row].room, node).unwrap_or(Slots::FULL);
        self.rows[row].nodes.push(node);
    }

    /// Returns whether `node` had a place.
    fn remove(&mut self, node: Node) -> bool {
        let Some(time) = self.times[node].take() else { return false };
        let row = self.row(time);
        self.rows[row].nodes.retain(|other| *other != node);
        self.rows[row].room = self.room_beside(self.rows[row].nodes.iter().copied()).unwrap_or(Slots::FULL);
        true
    }
}
