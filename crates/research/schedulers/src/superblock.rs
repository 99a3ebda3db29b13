//! Superblock scheduling (`superblock`): schedule the likely path as if it were one block.
//!
//! [`form_superblocks`] makes traces that can be left in the middle but entered only at the top, and
//! [`schedule_traces`] lets code cross their exits. The picks are those of `pre`, except that code from
//! beyond a likely exit only fills cycles that would otherwise be empty, so it never delays that exit.
//!
//!   before: `x = load p; exit if x; a = y * y; b = load a`
//!   after:  `x = load p; a = y * y; exit if x; b = load a`
//!
//! Weakness: it ignores register pressure; and RISC-V has no load that ignores a fault, so few loads rise.
//! Source: after Hwu et al., *The Superblock: An Effective Technique for VLIW and Superscalar Compilation*.

use crate::global::{Traces, form_superblocks, schedule_traces};
use mcc_mir::{Function, Log};
use mcc_sched::critical_path::CriticalPath;
use mcc_sched::{Candidate, Graph, Node, Picker, Region};
use mcc_target::{Core, Target};

/// Forms the superblocks of `function`, and schedules each.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    let traces = form_superblocks(function, log);
    schedule_traces(function, target.core, &traces, &mut TopDown::new(target.core, &traces), log);
}

/// Picks by critical path, but serves the next likely exit first.
pub(crate) struct TopDown<'a> {
    by_latency: CriticalPath<'a>,
    traces: &'a Traces,
    /// The positions of the trace's likely exits that have not been picked, the first last.
    likely_exits: Vec<usize>,
    region_start: usize,
}

impl<'a> TopDown<'a> {
    pub fn new(core: &'a Core, traces: &'a Traces) -> TopDown<'a> {
        TopDown { by_latency: CriticalPath::new(core), traces, likely_exits: Vec::new(), region_start: 0 }
    }
}

impl Picker for TopDown<'_> {
    fn begin(&mut self, region: &Region, graph: &Graph) {
        self.by_latency.begin(region, graph);
        self.region_start = region.range.start;
        if self.region_start == 0 {
            let exits = self.traces.exits(region.function, region.block, region.block_insts);
            self.likely_exits = exits.filter(|exit| exit.is_likely).map(|exit| exit.position).collect();
            self.likely_exits.reverse();
        }
    }

    fn pick(&mut self, graph: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        let exit = self.likely_exits.last().map_or(Node::MAX, |position| position - self.region_start);
        let soonest = candidates.iter().map(|candidate| (candidate.cycle, candidate.node > exit)).min();
        let is_gap = soonest.is_some_and(|(_, is_beyond)| is_beyond);
        let (index, reason) = self.by_latency.pick_among(graph, candidates, |node| (node > exit) == is_gap);
        if candidates[index].node == exit {
            self.likely_exits.pop();
        }
        let is_alone = candidates.iter().filter(|it| (it.node > exit) == is_gap).count() == 1;
        match (is_gap, is_alone && candidates.len() > 1) {
            (true, _) => (index, "it fills a gap before an exit"),
            (false, true) => (index, "the others lie beyond a likely exit"),
            (false, false) => (index, reason),
        }
    }
}
