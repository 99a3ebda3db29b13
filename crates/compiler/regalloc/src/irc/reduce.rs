//! Taking the graph apart: simplify, coalesce, freeze, and choose victims.
//!
//! Calls leave some nodes fewer colours than others, so *k* is counted for each node,
//! and a node is *significant* while it has at least its own *k* neighbours.
//! The work lists may hold stale entries, which are recognised when they are taken.

use crate::Event;
use crate::coalesce::TEST_WINDOW;
use crate::rounds::Round;
use crate::victims::Victims;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Log, VReg};
use mcc_target::RegSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Clone, Default)]
struct Node {
    /// The colours that it may take.
    allowed: RegSet,
    /// Its neighbours that are still in the graph.
    degree: u32,
    in_graph: bool,
    /// Its copies, as indices of affinities.
    copies: Vec<u32>,
    /// How many of them are not settled.
    open_copies: u32,
    /// Those that failed the coalescing tests, and wait for a degree to fall.
    waiting: Vec<u32>,
}

#[derive(Clone, Copy, PartialEq)]
enum CopyState {
    Ready,
    Waiting,
    Settled,
}

struct Reducer<'a, 'f> {
    round: &'a mut Round<'f>,
    nodes: SecondaryMap<VReg, Node>,
    stack: Vec<VReg>,
    copies: Vec<CopyState>,
    simplifiable: Vec<VReg>,
    /// Affinities are sorted by falling weight, so the least index is the most valuable copy.
    ready: BinaryHeap<Reverse<u32>>,
    freezable: Vec<VReg>,
    victims: Victims,
    log: &'a mut Log,
}

/// Removes every node from the graph, and gives the order in which those that were not merged left it.
pub fn reduce(round: &mut Round, log: &mut Log) -> Vec<VReg> {
    let mut nodes = SecondaryMap::<VReg, Node>::with_capacity(round.function.vregs.len());
    for &vreg in &round.graph.nodes {
        let degree = round.graph.neighbours[vreg].len() as u32;
        nodes[vreg] = Node { allowed: round.allowed(vreg), degree, in_graph: true, ..Node::default() };
    }
    let graph = &mut round.graph;
    graph.affinities.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    for (index, affinity) in (0..).zip(&graph.affinities) {
        for end in affinity.ends {
            nodes[end].copies.push(index);
            nodes[end].open_copies += 1;
        }
    }
    let mut reducer = Reducer {
        copies: vec![CopyState::Ready; graph.affinities.len()],
        ready: (0..graph.affinities.len() as u32).map(Reverse).collect(),
        round,
        nodes,
        stack: Vec::new(),
        simplifiable: Vec::new(),
        freezable: Vec::new(),
        victims: Victims::default(),
        log,
    };
    for vreg in reducer.round.graph.nodes.clone().into_iter().rev() {
        reducer.file(vreg);
    }
    while reducer.simplify() || reducer.coalesce() || reducer.freeze() || reducer.choose_victim() {}
    reducer.stack
}

impl Node {
    fn is_significant(&self) -> bool {
        self.degree as usize >= self.allowed.len()
    }
}

impl Reducer<'_, '_> {
    /// Puts a node on the work list that suits it now.
    fn file(&mut self, vreg: VReg) {
        match &self.nodes[vreg] {
            node if !node.in_graph => {}
            node if node.is_significant() => self.victims.offer(self.round, vreg, node.degree),
            node if node.open_copies > 0 => self.freezable.push(vreg),
            _ => self.simplifiable.push(vreg),
        }
    }

    fn neighbours(&self, vreg: VReg) -> impl Iterator<Item = VReg> {
        self.round.graph.neighbours[vreg].iter().copied().filter(|&other| self.nodes[other].in_graph)
    }

    fn simplify(&mut self) -> bool {
        let Some(vreg) = self.simplifiable.pop() else { return false };
        let node = &self.nodes[vreg];
        if node.in_graph {
            self.log.record(|| Event::Simplified(vreg, node.degree));
            self.set_aside(vreg);
        }
        true
    }

    fn set_aside(&mut self, vreg: VReg) {
        self.nodes[vreg].in_graph = false;
        self.stack.push(vreg);
        for index in 0..self.round.graph.neighbours[vreg].len() {
            self.lower_degree(self.round.graph.neighbours[vreg][index]);
        }
    }

    fn lower_degree(&mut self, vreg: VReg) {
        let node = &mut self.nodes[vreg];
        if !node.in_graph {
            return;
        }
        node.degree -= 1;
        if node.degree as usize + 1 == node.allowed.len() {
            self.retry_copies(vreg);
            for index in 0..self.round.graph.neighbours[vreg].len().min(TEST_WINDOW) {
                self.retry_copies(self.round.graph.neighbours[vreg][index]);
            }
            self.file(vreg);
        }
    }

    fn retry_copies(&mut self, vreg: VReg) {
        while let Some(copy) = self.nodes[vreg].waiting.pop() {
            if self.copies[copy as usize] == CopyState::Waiting {
                self.copies[copy as usize] = CopyState::Ready;
                self.ready.push(Reverse(copy));
            }
        }
    }

    fn ends(&self, copy: u32) -> [VReg; 2] {
        self.round.graph.affinities[copy as usize].ends.map(|end| self.round.graph.leader(end))
    }

    fn settle(&mut self, copy: u32) {
        if std::mem::replace(&mut self.copies[copy as usize], CopyState::Settled) == CopyState::Settled {
            return;
        }
        for end in self.ends(copy) {
            self.nodes[end].open_copies -= 1;
            if self.nodes[end].open_copies == 0 {
                self.file(end);
            }
        }
    }

    fn coalesce(&mut self) -> bool {
        let Some(Reverse(copy)) = self.ready.pop() else { return false };
        let mut ends = self.ends(copy);
        // Merging the smaller into the larger keeps the total work low, and chains of leaders short.
        ends.sort_by_key(|&end| self.round.graph.neighbours[end].len() + self.nodes[end].copies.len());
        let [merged, kept] = ends;
        if merged == kept || self.round.graph.interferes(merged, kept) {
            self.settle(copy);
        } else if self.passes_george(kept, merged) || self.passes_briggs(kept, merged) {
            self.merge(kept, merged);
            self.settle(copy);
        } else {
            self.copies[copy as usize] = CopyState::Waiting;
            for end in ends {
                self.nodes[end].waiting.push(copy);
            }
        }
        true
    }

    /// `merged` takes no colour from `kept`, and brings it no significant neighbour.
    fn passes_george(&self, kept: VReg, merged: VReg) -> bool {
        let (graph, nodes) = (&self.round.graph, &self.nodes);
        !nodes[kept].allowed.is_empty()
            && (nodes[kept].allowed - nodes[merged].allowed).is_empty()
            && graph.neighbours[merged].len() <= TEST_WINDOW
            && self
                .neighbours(merged)
                .all(|other| !nodes[other].is_significant() || graph.interferes(other, kept))
    }

    /// The union has fewer significant neighbours than colours.
    fn passes_briggs(&self, kept: VReg, merged: VReg) -> bool {
        let (graph, nodes) = (&self.round.graph, &self.nodes);
        let colours = (nodes[kept].allowed & nodes[merged].allowed).len();
        let brought = self.neighbours(merged).filter(|&other| !graph.interferes(other, kept));
        let significant = self.neighbours(kept).chain(brought).filter(|&other| nodes[other].is_significant());
        graph.neighbours[kept].len() <= TEST_WINDOW && significant.take(colours).count() < colours
    }

    fn merge(&mut self, kept: VReg, merged: VReg) {
        self.round.absorb(kept, merged, self.log);
        self.retry_copies(merged);
        let old = std::mem::take(&mut self.nodes[merged]);
        let node = &mut self.nodes[kept];
        node.allowed &= old.allowed;
        node.open_copies += old.open_copies;
        node.copies.extend(old.copies);
        for other in std::mem::take(&mut self.round.graph.neighbours[merged]) {
            if !self.nodes[other].in_graph {
                continue;
            }
            if self.round.graph.add_edge(kept, other) {
                self.nodes[kept].degree += 1;
            } else {
                self.lower_degree(other);
            }
        }
        self.file(kept);
    }

    fn freeze(&mut self) -> bool {
        let Some(vreg) = self.freezable.pop() else { return false };
        let node = &self.nodes[vreg];
        if node.in_graph && !node.is_significant() {
            self.log.record(|| Event::Frozen(vreg));
            self.give_up_copies(vreg);
        }
        true
    }

    fn give_up_copies(&mut self, vreg: VReg) {
        for index in 0..self.nodes[vreg].copies.len() {
            self.settle(self.nodes[vreg].copies[index]);
        }
    }

    fn choose_victim(&mut self) -> bool {
        let degree = |vreg| self.nodes[vreg].in_graph.then_some(self.nodes[vreg].degree);
        let Some(victim) = self.victims.choose(self.round, degree, self.log) else { return false };
        self.log.record(|| Event::Pushed(victim));
        self.give_up_copies(victim);
        self.set_aside(victim);
        true
    }
}
