//! Times a finished order of a region, for the schedulers that go on to improve it.
//!
//! The rules are those of the simulator's two kinds of core, with every earlier value ready at the start.

use crate::reservations::Reservations;
use crate::{Graph, Node};
use mcc_target::Core;
use mcc_timing::{Cycle, IssueState, Ready};

/// How long an order takes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Length {
    /// The last cycle in which the front end is busy with it.
    pub issued: Cycle,
    /// When its last result is ready.
    pub finished: Cycle,
}

impl Length {
    pub fn is_within(self, limit: Length) -> bool {
        self.issued <= limit.issued && self.finished <= limit.finished
    }
}

/// When one node ran.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Times {
    pub cycle: Cycle,
    pub result: Ready,
    /// When it has its operands, and when they have all reached their early times.
    operands: Cycle,
    operands_early: Cycle,
}

pub(crate) struct Replay<'a> {
    core: &'a Core,
    /// For each node, in the last replay.
    pub times: Vec<Times>,
    table: Reservations<'a>,
    retired: Vec<Cycle>,
    entered: Vec<Cycle>,
}

impl<'a> Replay<'a> {
    pub fn new(core: &'a Core) -> Replay<'a> {
        Replay {
            core,
            times: Vec::new(),
            table: Reservations::new(core),
            retired: Vec::new(),
            entered: Vec::new(),
        }
    }

    /// Each node issues no earlier than the one before it.
    pub fn in_order(&mut self, graph: &Graph, order: &[Node]) -> Length {
        self.restart(graph);
        let (mut state, mut length) = (IssueState::new(self.core), Length::default());
        for &node in order {
            let (Times { operands, operands_early, .. }, class) = (self.times[node], graph.class(node));
            let is_alone = graph.nodes[node].issues_alone;
            let cycle =
                if is_alone { state.issue_alone_from(operands) } else { state.issue_from(class, operands) };
            let result = Ready::result(self.core, class, cycle, operands_early);
            self.complete(graph, node, cycle, result);
            length = Length { issued: cycle, finished: length.finished.max(result.early) };
        }
        length
    }

    /// Nodes enter and leave a `window` in order, and in between issue when they can.
    pub fn out_of_order(&mut self, graph: &Graph, order: &[Node], window: usize) -> Length {
        self.restart(graph);
        self.table.clear();
        self.entered.clear();
        self.retired.clear();
        let width = self.core.issue_width() as usize;
        let after =
            |cycles: &[Cycle], back: usize| cycles.len().checked_sub(back).map_or(0, |at| cycles[at] + 1);
        let next_turn = |cycles: &[Cycle]| after(cycles, width).max(cycles.last().copied().unwrap_or(0));
        let (mut length, mut last_divisions) = (Length::default(), [0; Core::MAX_DIVIDERS]);
        for &node in order {
            let entered = next_turn(&self.entered).max(after(&self.retired, window));
            let timing = self.core.timing(graph.class(node));
            // A divider serves in program order.
            let last_division = timing.divider.map(|divider| &mut last_divisions[usize::from(divider.unit)]);
            let first = entered
                .max(self.times[node].operands_early)
                .max(last_division.as_deref().map_or(0, |last| *last));
            let cycle = self.table.book_from(graph, node, first as usize) as Cycle;
            last_division.into_iter().for_each(|last| *last = cycle);
            let done = cycle + Cycle::from(timing.early);
            self.complete(graph, node, cycle, Ready { late: done, early: done });
            let retired = next_turn(&self.retired).max(done - 1);
            self.entered.push(entered);
            self.retired.push(retired);
            length = Length { issued: entered, finished: retired };
        }
        length
    }

    fn restart(&mut self, graph: &Graph) {
        self.times.clear();
        self.times.resize(graph.node_count(), Times::default());
    }

    fn complete(&mut self, graph: &Graph, node: Node, cycle: Cycle, result: Ready) {
        (self.times[node].cycle, self.times[node].result) = (cycle, result);
        for (consumer, is_late) in graph.consumers(node) {
            let times = &mut self.times[consumer];
            times.operands = times.operands.max(if is_late { result.late } else { result.early });
            times.operands_early = times.operands_early.max(result.early);
        }
    }
}
