//! Top-down, then bottom-up (`td-bu`): take back the haste that bought nothing.
//!
//! A top-down scheduler issues everything as early as it can, and each early result holds a register.
//! So after scheduling a superblock as [`superblock`](crate::superblock) does, this keeps its
//! reservation table and goes through it from the bottom. Each instruction that is not critical moves
//! to the latest cycle that its successors allow and that has a unit free, counting both the
//! instructions that have moved and those that have not. Branches stay where they are.
//!
//!   top-down:  `a = load; x = y / z; ...; use a, x`      bottom-up:  `x = y / z; ...; a = load; use a, x`
//!
//! Ensures: the schedule is no longer than the top-down one.
//! Weakness: a delay also stretches the operands, and crowds the late cycles; see [`td_bu_csr`](crate::td_bu_csr).
//! Source: after Chen and Smith, *Reorganizing Global Schedules for Register Allocation*.

use crate::Event;
use crate::global::{Traces, form_superblocks, schedule_traces};
use crate::replay::Replay;
use crate::reservations::Reservations;
use crate::superblock::TopDown;
use mcc_mir::{Function, Log};
use mcc_sched::{Candidate, Graph, Node, Picker, Region, is_barrier, register_count};
use mcc_target::{Core, Target};
use mcc_timing::Scoreboard;

/// Forms the superblocks of `function`, and schedules each.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    let traces = form_superblocks(function, log);
    schedule_restrained(function, target.core, &traces, Unrestrained, log);
}

/// Limits the delays. `cycles` is the present cycle of each node.
pub(crate) trait Restraint {
    /// Prepares for a region's top-down schedule.
    fn begin(&mut self, _region: &Region, _cycles: &[usize]) {}

    /// The last cycle, up to `wanted`, that `node` may go to.
    fn limit(&self, _node: Node, _cycles: &[usize], wanted: usize) -> usize {
        wanted
    }

    /// Notes that `node` is about to go to `cycle`.
    fn delay(&mut self, _node: Node, _cycles: &[usize], _cycle: usize) {}
}

struct Unrestrained;

impl Restraint for Unrestrained {}

pub(crate) fn schedule_restrained(
    function: &mut Function,
    core: &Core,
    traces: &Traces,
    restraint: impl Restraint,
    log: &mut Log,
) {
    let (top_down, replay, table) = (
        TopDown::new(core, traces),
        Replay::new(Scoreboard::in_order(core, register_count(function))),
        Reservations::new(core),
    );
    schedule_traces(function, core, traces, &mut BottomUp { core, top_down, replay, table, restraint }, log);
}

struct BottomUp<'a, R> {
    core: &'a Core,
    top_down: TopDown<'a>,
    replay: Replay<'a>,
    table: Reservations<'a>,
    restraint: R,
}

impl<R: Restraint> BottomUp<'_, R> {
    /// The last cycle that leaves every successor of `node` as well off as it was, and the result ready by `end`.
    fn latest(&self, graph: &Graph, node: Node, cycles: &[usize], end: usize) -> usize {
        let times = &self.replay.times;
        let latency = (times[node].1.early - times[node].0) as usize;
        let for_consumers = graph.consumers(node).map(|(consumer, _)| {
            cycles[consumer] - latency.min((times[consumer].0 - times[node].0) as usize)
        });
        let for_others = graph.successors(node, self.core).map(|(successor, _)| cycles[successor]);
        for_consumers.chain(for_others).fold(end.saturating_sub(latency).max(cycles[node]), usize::min)
    }

    /// Takes each node from its top-down cycle to its new one.
    fn delay_all(
        &mut self,
        region: &Region,
        graph: &Graph,
        order: &[Node],
        mut cycles: Vec<usize>,
        log: &mut Log,
    ) -> Vec<usize> {
        let end = cycles.iter().max().map_or(0, |last| last + 1);
        self.table.clear();
        order.iter().for_each(|&node| self.table.book(graph, node, cycles[node]));
        self.restraint.begin(region, &cycles);
        for &node in order.iter().rev().filter(|&&node| !is_barrier(&region.insts()[node])) {
            let (id, early) = (region.insts()[node].id, cycles[node]);
            let last_room = |latest| (early + 1..=latest).rfind(|&cycle| self.table.fits(graph, node, cycle));
            let Some(wanted) = last_room(self.latest(graph, node, &cycles, end)) else { continue };
            let limit = self.restraint.limit(node, &cycles, wanted);
            if limit < wanted {
                log.record(|| {
                    Event::Refused(id, "later, its operands would need more registers than there are")
                });
            }
            if let Some(cycle) = last_room(limit) {
                self.restraint.delay(node, &cycles, cycle);
                self.table.cancel(graph, node, early);
                self.table.book(graph, node, cycle);
                cycles[node] = cycle;
            }
        }
        cycles
    }
}

impl<R: Restraint> Picker for BottomUp<'_, R> {
    fn begin(&mut self, region: &Region, graph: &Graph) {
        self.top_down.begin(region, graph);
    }

    fn pick(&mut self, graph: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        self.top_down.pick(graph, candidates)
    }

    fn finish(&mut self, region: &Region, graph: &Graph, order: &mut [Node], log: &mut Log) {
        let limit = self.replay.run(graph, order).issued;
        let early: Vec<usize> = self.replay.times.iter().map(|times| times.0 as usize).collect();
        let mut cycles = self.delay_all(region, graph, order, early.clone(), log);
        // An interlocked core closes the gaps of a table, and an ALU instruction that then issues sooner may
        // give its result later. If that costs a cycle, the last delays made are undone, ever more of them.
        let (top_down, mut undone) = (order.to_vec(), 0);
        loop {
            // Within a cycle the old order stays, and with it every dependence that takes no time.
            order.copy_from_slice(&top_down);
            order.sort_by_key(|&node| cycles[node]);
            if self.replay.run(graph, order).issued <= limit {
                break;
            }
            undone = (undone + 1 + undone / 2).min(order.len());
            for &node in &top_down[..undone] {
                if std::mem::replace(&mut cycles[node], early[node]) != early[node] {
                    log.record(|| Event::Refused(region.insts()[node].id, "the delay would cost a cycle"));
                }
            }
        }
        for &node in top_down.iter().rev().filter(|&&node| cycles[node] > early[node]) {
            log.record(|| Event::Delayed(region.insts()[node].id, (cycles[node] - early[node]) as u32));
        }
    }
}
