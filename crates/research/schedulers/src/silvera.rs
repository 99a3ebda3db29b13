//! Scheduling for a core that reorders (`silvera`): leave the parallelism to the window, and save registers.
//!
//! An out-of-order core finds any instruction within its window of W, so a load need not be written
//! early to run early. This list-schedules as `pre` does and writes the result out by cycle. Then it
//! moves each definition down towards its first use, and each last use up towards its definition. A
//! move stands if pressure does not rise and a simulated window loses no cycle; if it fails, half the
//! distance is tried. An in-order core has no window, and only the moves into its stalls stand.
//!
//!   `a = load; b = load; x = a * a; y = b * b`  becomes  `a = load; x = a * a; b = load; y = b * b`
//!
//! Needs: a function that is not yet allocated.
//! Cost: a few replays of the region for each node, so quadratic up to [`WINDOW`](mcc_sched::WINDOW).
//! Source: after Silvera, Wang, Gao and Govindarajan, *A Register Pressure Sensitive Instruction
//! Scheduler for Dynamic Issue Processors*. The search is our own.

use crate::Event;
use crate::pressure::{Counts, Lifetimes, Pressure};
use crate::replay::{Length, Replay};
use mcc_mir::{Function, Log};
use mcc_sched::critical_path::CriticalPath;
use mcc_sched::{Candidate, Graph, Node, Picker, Region, register_count, schedule_blocks};
use mcc_target::{Core, PerClass, RegClass, Target};
use mcc_timing::Scoreboard;

/// How many distances are tried for one move.
const ATTEMPTS: usize = 4;

/// Schedules every block of `function`.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    let mut picker = Lineariser {
        core: target.core,
        by_latency: CriticalPath::new(target.core),
        lifetimes: Lifetimes::new(function),
        pressure: Pressure::default(),
        replay: Replay::new(Scoreboard::new(target.core, register_count(function))),
        limit: Length::default(),
        best: Demand::default(),
    };
    schedule_blocks(function, target.core, &mut picker, log);
}

/// What an order asks of the registers.
#[derive(Clone, Copy, Default)]
struct Demand {
    peak: Counts,
    /// The sum of the lengths of all live ranges.
    total: i32,
}

struct Lineariser<'a> {
    core: &'a Core,
    by_latency: CriticalPath<'a>,
    lifetimes: Lifetimes,
    pressure: Pressure,
    replay: Replay<'a>,
    /// How long the list schedule takes.
    limit: Length,
    /// The demand of the present order.
    best: Demand,
}

/// Takes the node at `from` to `to`.
fn shift(order: &mut [Node], from: usize, to: usize) {
    if from < to { order[from..=to].rotate_left(1) } else { order[to..=from].rotate_right(1) }
}

impl Lineariser<'_> {
    fn length(&mut self, graph: &Graph, order: &[Node]) -> Length {
        self.replay.run(graph, order)
    }

    fn demand(&mut self, order: &[Node]) -> Demand {
        self.pressure.restart(&self.lifetimes);
        let mut demand = Demand::default();
        for &node in order {
            self.pressure.issue(&self.lifetimes, node);
            demand.peak = PerClass::from_fn(|class| demand.peak[class].max(self.pressure.live[class]));
            demand.total += self.pressure.live.iter().sum::<i32>();
        }
        demand
    }

    /// Moves the node at `from` by as much of `distance` as does no harm, and returns how much that is.
    /// A move down may gain nothing itself, since it makes way for the definitions of its operands.
    fn try_move(&mut self, graph: &Graph, order: &mut [Node], from: usize, distance: isize) -> Option<isize> {
        let distances = std::iter::successors(Some(distance), |distance| Some(distance / 2));
        distances.take(ATTEMPTS).take_while(|&distance| distance != 0).find(|&distance| {
            let to = from.saturating_add_signed(distance);
            shift(order, from, to);
            let demand = self.demand(order);
            let is_better =
                RegClass::ALL.into_iter().all(|class| demand.peak[class] <= self.best.peak[class])
                    && demand.total < self.best.total + i32::from(distance > 0);
            let stands = is_better && self.length(graph, order).is_within(self.limit);
            if stands {
                self.best = demand
            } else {
                shift(order, to, from)
            }
            stands
        })
    }

    /// How far `order[from]` can go down before it meets a successor, if it defines something.
    fn room_below(&self, graph: &Graph, order: &[Node], from: usize) -> isize {
        let node = order[from];
        let is_free =
            |&&later: &&Node| graph.successors(node, self.core).all(|(successor, _)| successor != later);
        let defines =
            self.lifetimes.writes[node].iter().any(|&value| self.lifetimes.values[value].is_needed());
        if defines { order[from + 1..].iter().take_while(is_free).count() as isize } else { 0 }
    }

    /// How far it can go up before it meets a predecessor, if it reads something that dies in the region.
    fn room_above(&self, graph: &Graph, order: &[Node], from: usize) -> isize {
        let node = order[from];
        let is_free =
            |&&earlier: &&Node| graph.successors(earlier, self.core).all(|(successor, _)| successor != node);
        let may_kill = self.lifetimes.reads[node].iter().any(|&value| !self.lifetimes.values[value].outlives);
        if may_kill { order[..from].iter().rev().take_while(is_free).count() as isize } else { 0 }
    }
}

impl Picker for Lineariser<'_> {
    fn begin(&mut self, region: &Region, graph: &Graph) {
        self.by_latency.begin(region, graph);
        self.lifetimes.load(region, |_| true);
    }

    fn pick(&mut self, graph: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        self.by_latency.pick(graph, candidates)
    }

    fn finish(&mut self, region: &Region, graph: &Graph, order: &mut [Node], log: &mut Log) {
        (self.limit, self.best) = (self.length(graph, order), self.demand(order));
        let downwards = (0..order.len()).rev().map(|from| (from, true));
        for (from, is_down) in downwards.chain((0..order.len()).map(|from| (from, false))) {
            let room = if is_down {
                self.room_below(graph, order, from)
            } else {
                -self.room_above(graph, order, from)
            };
            let id = region.insts()[order[from]].id;
            if let Some(places) = self.try_move(graph, order, from, room) {
                log.record(|| Event::Shifted(id, places as i32));
            }
        }
    }
}
