//! Critical-path scheduling (`pre` before allocation, `post` after): start the longest chain first.
//!
//! A node's *height* is the longest latency path from it to the region's end. Of the nodes
//! that can issue soonest, taking the tallest lets other work hide its delay. With one issue
//! a cycle and three-cycle loads:
//!
//!   before (5 cycles): `a = x + y; b = load p; c = a + b`
//!   after  (4 cycles): `b = load p; a = x + y; c = a + b`
//!
//! A pipe with a long queue is a chain too: twenty loads on one pipe take twenty cycles,
//! however short their paths. So a node counts as no lower than the queue for its pipes.
//!
//! Weakness: it ignores register pressure, so before allocation it can cause spills.
//! Source: after Hennessy and Gross, *Postpass Code Optimization of Pipeline Constraints*.

use crate::{Candidate, Graph, Node, Picker, Region, schedule_blocks};
use mcc_mir::{Function, Log};
use mcc_target::{Class, Core, Target};
use std::cmp::Reverse;

/// Schedules every block of `function`, in any form.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    schedule_blocks(function, target.core, &mut CriticalPath::new(target.core), log);
}

/// Prefers the node that issues soonest, then the tallest, then the first.
pub struct CriticalPath<'a> {
    core: &'a Core,
    /// For each pipe, how many nodes are left that can use no other.
    queues: [u32; u16::BITS as usize],
}

impl<'a> CriticalPath<'a> {
    /// A picker for `core`.
    pub fn new(core: &'a Core) -> CriticalPath<'a> {
        CriticalPath { core, queues: [0; _] }
    }

    fn only_pipe(&self, class: Class) -> Option<usize> {
        let pipes = self.core.timing(class).pipes;
        (pipes.is_power_of_two() && self.core.issue_width() > 1).then(|| pipes.trailing_zeros() as usize)
    }

    /// Picks among the candidates that are `allowed`, of which there must be one.
    pub fn pick_among(
        &mut self,
        graph: &Graph,
        candidates: &[Candidate],
        allowed: impl Fn(Node) -> bool,
    ) -> (usize, &'static str) {
        let rank = |candidate: &Candidate| {
            let queue = self.only_pipe(graph.class(candidate.node)).map_or(0, |pipe| self.queues[pipe]);
            let height = graph.height(candidate.node);
            (candidate.cycle, Reverse(height.max(queue)), Reverse(height), candidate.node)
        };
        let (mut best, mut runner_up) = (None, None);
        for (index, candidate) in
            candidates.iter().enumerate().filter(|(_, candidate)| allowed(candidate.node))
        {
            let mut ranked = Some((rank(candidate), index));
            if best.is_none() || ranked < best {
                std::mem::swap(&mut ranked, &mut best);
            }
            if runner_up.is_none() || ranked < runner_up {
                runner_up = ranked;
            }
        }
        let (rank, index) = best.expect("some candidate is allowed");
        if let Some(pipe) = self.only_pipe(graph.class(candidates[index].node)) {
            self.queues[pipe] -= 1;
        }
        let reason = match runner_up {
            None if candidates.len() == 1 => "nothing else was ready",
            None => "the others needed more registers",
            Some((other, _)) if other.0 != rank.0 => "it could issue soonest",
            Some((other, _)) if other.1 != rank.1 && rank.1 != rank.2 => "its pipe had the longest queue",
            Some((other, _)) if (other.1, other.2) != (rank.1, rank.2) => "it starts the longest chain",
            Some(_) => "it came first",
        };
        (index, reason)
    }
}

impl Picker for CriticalPath<'_> {
    fn begin(&mut self, _: &Region, graph: &Graph) {
        for node in 0..graph.node_count() {
            if let Some(pipe) = self.only_pipe(graph.class(node)) {
                self.queues[pipe] += 1;
            }
        }
    }

    fn pick(&mut self, graph: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        self.pick_among(graph, candidates, |_| true)
    }
}
