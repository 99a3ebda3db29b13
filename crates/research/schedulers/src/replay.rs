//! Times a finished order of a region, for the schedulers that go on to improve it.
//!
//! Every earlier value is ready at the start.

use mcc_sched::{Graph, Node};
use mcc_timing::{Cycle, Ready, Scoreboard};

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

pub(crate) struct Replay<'a> {
    core: Scoreboard<'a>,
    /// For each node, when it issued in the last replay, and when its result was ready.
    pub times: Vec<(Cycle, Ready)>,
}

impl<'a> Replay<'a> {
    pub fn new(core: Scoreboard<'a>) -> Replay<'a> {
        Replay { core, times: Vec::new() }
    }

    pub fn run(&mut self, graph: &Graph, order: &[Node]) -> Length {
        self.core.restart();
        self.times.resize(graph.node_count(), Default::default());
        let mut length = Length::default();
        for &node in order {
            let (cycle, result) = self.core.issue(graph.operation(node));
            self.times[node] = (cycle, result);
            length = Length { issued: cycle, finished: length.finished.max(result.early) };
        }
        Length { finished: self.core.retired().unwrap_or(length.finished), ..length }
    }
}
