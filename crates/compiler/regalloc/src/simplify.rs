//! Simplify: a node with fewer neighbours than colours can always be coloured, so push it on a stack and
//! take it out of the graph. That lowers the degrees of its neighbours. When no such node is left, take a victim.
//!
//! The node with the most colours to spare goes first, so the most crowded are coloured first
//! (Matula and Beck's *smallest-last* order). There is a stack of nodes for each number of spare
//! colours, so ties go to a neighbour of the node just removed, the lowest-numbered one, and among
//! nodes that have lost no neighbour yet to the highest-numbered.
//! Cost: linear in the edges, but for sorting.

use crate::Event;
use crate::rounds::{Outcome, Round};
use crate::select::select;
use crate::victims::Victims;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Log, VReg};
use mcc_target::Reg;

/// What becomes of a victim.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outlook {
    /// It will be spilled.
    Pessimistic,
    /// It is pushed too, as its neighbours may yet leave it a colour.
    Optimistic,
}

/// The nodes in the order in which they left the graph.
#[derive(Default)]
pub struct Simplified {
    /// Those to colour, from the last.
    pub stack: Vec<VReg>,
    /// The victims that were not pushed.
    pub spilled: Vec<VReg>,
}

/// Simplifies with optimism, then selects. It leaves the round as it was, so it may be tried again.
pub fn colour_optimistically(round: &mut Round, log: &mut Log) -> Outcome {
    select(round, &simplify(round, Outlook::Optimistic, log).stack, log)
}

/// Removes every node, without changing the round's graph.
pub fn simplify(round: &Round, outlook: Outlook, log: &mut Log) -> Simplified {
    let mut remaining = Remaining::new(round);
    let mut victims = Victims::default();
    for node in round.graph.leaders() {
        let degree = round.graph.neighbours[node].len();
        if degree >= round.allowed(node).len() {
            victims.offer(round, node, degree as u32);
        }
    }
    let mut result = Simplified::default();
    loop {
        if let Some((node, degree)) = remaining.easiest() {
            log.record(|| Event::Simplified(node, degree));
            result.stack.push(node);
            remaining.remove(node);
        } else if let Some(node) = victims.choose(round, |node| remaining.degrees[node], log) {
            if outlook == Outlook::Optimistic {
                log.record(|| Event::Pushed(node));
                result.stack.push(node);
            } else {
                result.spilled.push(node);
            }
            remaining.remove(node);
        } else {
            return result;
        }
    }
}

/// What is left of the graph.
struct Remaining<'a> {
    round: &'a Round<'a>,
    /// Nothing for a node that has left.
    degrees: SecondaryMap<VReg, Option<u32>>,
    /// Entry *n* holds the nodes that have had *n* + 1 more colours than neighbours.
    by_spare_colours: [Vec<VReg>; Reg::COUNT / 2],
    touched: Vec<VReg>,
}

impl<'a> Remaining<'a> {
    fn new(round: &'a Round) -> Remaining<'a> {
        let degrees = SecondaryMap::with_capacity(round.function.vregs.len());
        let mut all = Remaining { round, degrees, by_spare_colours: Default::default(), touched: Vec::new() };
        for node in round.graph.leaders() {
            all.degrees[node] = Some(round.graph.neighbours[node].len() as u32);
            all.file(node);
        }
        all
    }

    fn file(&mut self, node: VReg) {
        let colours = self.round.allowed(node).len();
        if let Some(index) = self.degrees[node].and_then(|degree| colours.checked_sub(degree as usize + 1)) {
            self.by_spare_colours[index].push(node);
        }
    }

    /// A node that is sure of a colour, and its degree.
    fn easiest(&mut self) -> Option<(VReg, u32)> {
        let stacks = self.by_spare_colours.iter_mut().rev();
        let mut filed = stacks.flat_map(|stack| std::iter::from_fn(|| stack.pop()));
        filed.find_map(|node| Some((node, self.degrees[node]?)))
    }

    fn remove(&mut self, node: VReg) {
        self.degrees[node] = None;
        for &other in &self.round.graph.neighbours[node] {
            if let Some(degree) = &mut self.degrees[other] {
                *degree -= 1;
                self.touched.push(other);
            }
        }
        self.touched.sort_unstable();
        while let Some(other) = self.touched.pop() {
            self.file(other);
        }
    }
}
