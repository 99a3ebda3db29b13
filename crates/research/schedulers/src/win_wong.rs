//! Scheduling for linear scan (`win-wong`): start nothing before it has to start.
//!
//! Linear scan spills wherever too many intervals are active, and an instruction that issues early
//! opens its interval early. So each instruction gets its *latest start*, the last cycle that does not
//! lengthen the critical path, and waits until then. It goes sooner only if it ends more intervals than
//! it starts. Latest starts are booked backwards in a reservation table, so that they allow for the units.
//!
//!   `pre`: `c = 7; a = load; b = load a; r = b + c`      here: `a = load; b = load a; c = 7; r = b + c`
//!
//! Needs: a function that is not yet allocated.
//! Ensures: with units to spare, the block takes as long as its critical path.
//! Source: after Win and Wong, *Cooperative Instruction Scheduling with Linear Scan Register Allocation*.

use crate::pressure::{Lifetimes, Pressure};
use crate::reservations::Reservations;
use mcc_mir::{Function, Log};
use mcc_sched::{Candidate, Graph, Node, Picker, Region, schedule_blocks};
use mcc_target::{Core, Target};
use std::cmp::Reverse;

/// Schedules every block of `function`.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    let mut picker = LatestStart {
        core: target.core,
        table: Reservations::new(target.core),
        lifetimes: Lifetimes::new(function),
        pressure: Pressure::default(),
        leads: Vec::new(),
    };
    schedule_blocks(function, target.core, &mut picker, log);
}

struct LatestStart<'a> {
    core: &'a Core,
    table: Reservations<'a>,
    lifetimes: Lifetimes,
    pressure: Pressure,
    /// Each node's latest start, in cycles before the region's end.
    leads: Vec<usize>,
}

impl LatestStart<'_> {
    /// The nodes by falling earliest start. Those with most before them have first call on the late cycles.
    fn deepest_first(&self, graph: &Graph) -> Vec<Node> {
        let mut depths = vec![0; graph.node_count()];
        for node in 0..graph.node_count() {
            for (successor, distance) in graph.successors(node, self.core) {
                depths[successor] = depths[successor].max(depths[node] + distance);
            }
        }
        let mut nodes: Vec<Node> = (0..graph.node_count()).collect();
        nodes.sort_unstable_by_key(|&node| Reverse((depths[node], node)));
        nodes
    }
}

impl Picker for LatestStart<'_> {
    fn begin(&mut self, region: &Region, graph: &Graph) {
        self.lifetimes.load(region, |_| true);
        self.pressure.restart(&self.lifetimes);
        self.table.clear();
        self.leads.resize(graph.node_count(), 0);
        for node in self.deepest_first(graph) {
            let needs = graph
                .successors(node, self.core)
                .map(|(next, distance)| self.leads[next] + distance as usize);
            let least = needs.fold(graph.height(node) as usize, usize::max);
            self.leads[node] = self.table.book_from(graph, node, least);
        }
    }

    fn pick(&mut self, _: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        let growth =
            |index: usize| self.pressure.change(&self.lifetimes, candidates[index].node).iter().sum::<i32>();
        let urgency = |&index: &usize| {
            (Reverse(self.leads[candidates[index].node]), growth(index), candidates[index].node)
        };
        let due = (0..candidates.len()).min_by_key(urgency).expect("there is a candidate");
        let frees = |&index: &usize| growth(index) < 0 && candidates[index].cycle <= candidates[due].cycle;
        let chosen = (0..candidates.len()).filter(frees).min_by_key(urgency).unwrap_or(due);
        self.pressure.issue(&self.lifetimes, candidates[chosen].node);
        (
            chosen,
            if chosen == due { "its latest start had come" } else { "it ends more intervals than it starts" },
        )
    }
}
