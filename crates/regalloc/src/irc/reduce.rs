//! Taking the graph apart: simplify, coalesce, freeze, and choose victims.
//!
//! Calls leave some nodes fewer colours than others, so *k* is counted for each node,
//! and a node is *significant* while it has at least its own *k* neighbours.
//! The work lists may hold stale entries, which are recognised when they are taken.

use crate::interference::Graph;
use cranelift_entity::SecondaryMap;
use mcc_mir::log::{Event, Log};
use mcc_mir::{Function, Registers, VReg};
use mcc_target::RegSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A coalescing test that would look at more neighbours than this fails, which bounds its cost.
const TEST_WINDOW: usize = 1000;

/// How many rivals of a victim the log names.
const RIVALS: usize = 3;

#[derive(Clone, Default)]
pub struct Node {
    /// The colours that it may take.
    pub allowed: RegSet,
    /// The spill cost of all that was merged into it; infinite if none of that can be spilled.
    pub cost: f32,
    /// The node that it was merged into.
    merged_into: Option<VReg>,
    /// Its neighbours that are still in the graph.
    degree: u32,
    in_graph: bool,
    /// Its copies, as indices of affinities.
    pub copies: Vec<u32>,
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

/// The graph after coalescing, and the order in which its nodes left it.
pub struct Reduced {
    pub graph: Graph,
    pub nodes: SecondaryMap<VReg, Node>,
    pub stack: Vec<VReg>,
}

impl Reduced {
    /// The node that now stands for `vreg`.
    pub fn leader(&self, mut vreg: VReg) -> VReg {
        while let Some(next) = self.nodes[vreg].merged_into {
            vreg = next;
        }
        vreg
    }
}

struct Reducer<'a> {
    state: Reduced,
    copies: Vec<CopyState>,
    simplifiable: Vec<VReg>,
    /// Affinities are sorted by falling weight, so the least index is the most valuable copy.
    ready: BinaryHeap<Reverse<u32>>,
    freezable: Vec<VReg>,
    /// By the bits of cost over degree, which order like the number.
    victims: BinaryHeap<Reverse<(u32, VReg)>>,
    log: &'a mut Log,
}

/// Removes every node from the graph.
pub fn reduce(
    function: &Function,
    mut graph: Graph,
    registers: Registers,
    costs: &SecondaryMap<VReg, f32>,
    log: &mut Log,
) -> Reduced {
    let mut nodes = SecondaryMap::<VReg, Node>::with_capacity(function.vregs.len());
    for &vreg in &graph.nodes {
        let allowed = registers.of(function[vreg].class) - graph.forbidden[vreg];
        let degree = graph.neighbours[vreg].len() as u32;
        nodes[vreg] = Node { allowed, cost: costs[vreg], degree, in_graph: true, ..Node::default() };
    }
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
        state: Reduced { graph, nodes, stack: Vec::new() },
        simplifiable: Vec::new(),
        freezable: Vec::new(),
        victims: BinaryHeap::new(),
        log,
    };
    reducer.state.graph.nodes.clone().into_iter().rev().for_each(|vreg| reducer.file(vreg));
    while reducer.simplify() || reducer.coalesce() || reducer.freeze() || reducer.choose_victim() {}
    reducer.state
}

impl Node {
    fn is_significant(&self) -> bool {
        self.degree as usize >= self.allowed.len()
    }

    fn rank(&self) -> f32 {
        self.cost / self.degree.max(1) as f32
    }
}

impl Reducer<'_> {
    /// Puts a node on the work list that suits it now.
    fn file(&mut self, vreg: VReg) {
        match &self.state.nodes[vreg] {
            node if !node.in_graph => {}
            node if node.is_significant() => self.victims.push(Reverse((node.rank().to_bits(), vreg))),
            node if node.open_copies > 0 => self.freezable.push(vreg),
            _ => self.simplifiable.push(vreg),
        }
    }

    fn neighbours(&self, vreg: VReg) -> impl Iterator<Item = VReg> {
        self.state.graph.neighbours[vreg].iter().copied().filter(|&other| self.state.nodes[other].in_graph)
    }

    fn simplify(&mut self) -> bool {
        let Some(vreg) = self.simplifiable.pop() else { return false };
        let node = &self.state.nodes[vreg];
        if node.in_graph {
            self.log.record(|| Event::Simplified(vreg, node.degree));
            self.set_aside(vreg);
        }
        true
    }

    fn set_aside(&mut self, vreg: VReg) {
        self.state.nodes[vreg].in_graph = false;
        self.state.stack.push(vreg);
        for index in 0..self.state.graph.neighbours[vreg].len() {
            self.lower_degree(self.state.graph.neighbours[vreg][index]);
        }
    }

    fn lower_degree(&mut self, vreg: VReg) {
        let node = &mut self.state.nodes[vreg];
        if !node.in_graph {
            return;
        }
        node.degree -= 1;
        if node.degree as usize + 1 == node.allowed.len() {
            self.retry_copies(vreg);
            for index in 0..self.state.graph.neighbours[vreg].len().min(TEST_WINDOW) {
                self.retry_copies(self.state.graph.neighbours[vreg][index]);
            }
            self.file(vreg);
        }
    }

    fn retry_copies(&mut self, vreg: VReg) {
        while let Some(copy) = self.state.nodes[vreg].waiting.pop() {
            if self.copies[copy as usize] == CopyState::Waiting {
                self.copies[copy as usize] = CopyState::Ready;
                self.ready.push(Reverse(copy));
            }
        }
    }

    fn ends(&self, copy: u32) -> [VReg; 2] {
        self.state.graph.affinities[copy as usize].ends.map(|end| self.state.leader(end))
    }

    fn settle(&mut self, copy: u32) {
        if std::mem::replace(&mut self.copies[copy as usize], CopyState::Settled) == CopyState::Settled {
            return;
        }
        for end in self.ends(copy) {
            self.state.nodes[end].open_copies -= 1;
            if self.state.nodes[end].open_copies == 0 {
                self.file(end);
            }
        }
    }

    fn coalesce(&mut self) -> bool {
        let Some(Reverse(copy)) = self.ready.pop() else { return false };
        let mut ends = self.ends(copy);
        // Merging the smaller into the larger keeps the total work low, and chains of leaders short.
        ends.sort_by_key(|&end| self.state.graph.neighbours[end].len() + self.state.nodes[end].copies.len());
        let [merged, kept] = ends;
        if merged == kept || self.state.graph.interferes(merged, kept) {
            self.settle(copy);
        } else if self.passes_george(kept, merged) || self.passes_briggs(kept, merged) {
            self.merge(kept, merged);
            self.settle(copy);
        } else {
            self.copies[copy as usize] = CopyState::Waiting;
            ends.into_iter().for_each(|end| self.state.nodes[end].waiting.push(copy));
        }
        true
    }

    /// `merged` takes no colour from `kept`, and brings it no significant neighbour.
    fn passes_george(&self, kept: VReg, merged: VReg) -> bool {
        let Reduced { graph, nodes, .. } = &self.state;
        !nodes[kept].allowed.is_empty()
            && (nodes[kept].allowed - nodes[merged].allowed).is_empty()
            && graph.neighbours[merged].len() <= TEST_WINDOW
            && self
                .neighbours(merged)
                .all(|other| !nodes[other].is_significant() || graph.interferes(other, kept))
    }

    /// The union has fewer significant neighbours than colours.
    fn passes_briggs(&self, kept: VReg, merged: VReg) -> bool {
        let Reduced { graph, nodes, .. } = &self.state;
        let colours = (nodes[kept].allowed & nodes[merged].allowed).len();
        let brought = self.neighbours(merged).filter(|&other| !graph.interferes(other, kept));
        let significant = self.neighbours(kept).chain(brought).filter(|&other| nodes[other].is_significant());
        graph.neighbours[kept].len() <= TEST_WINDOW && significant.take(colours).count() < colours
    }

    fn merge(&mut self, kept: VReg, merged: VReg) {
        self.log.record(|| Event::Coalesced(kept, merged));
        self.retry_copies(merged);
        let old = std::mem::replace(
            &mut self.state.nodes[merged],
            Node { merged_into: Some(kept), ..Node::default() },
        );
        let node = &mut self.state.nodes[kept];
        let finite = [node.cost, old.cost].into_iter().filter(|cost| cost.is_finite());
        node.cost = finite.reduce(|a, b| a + b).unwrap_or(f32::INFINITY);
        node.allowed &= old.allowed;
        node.open_copies += old.open_copies;
        node.copies.extend(old.copies);
        let hints = std::mem::take(&mut self.state.graph.hints[merged]);
        self.state.graph.hints[kept].extend(hints);
        for other in std::mem::take(&mut self.state.graph.neighbours[merged]) {
            if !self.state.nodes[other].in_graph {
                continue;
            }
            if self.state.graph.add_edge(kept, other) {
                self.state.nodes[kept].degree += 1;
            } else {
                self.lower_degree(other);
            }
        }
        self.file(kept);
    }

    fn freeze(&mut self) -> bool {
        let Some(vreg) = self.freezable.pop() else { return false };
        let node = &self.state.nodes[vreg];
        if node.in_graph && !node.is_significant() {
            self.log.record(|| Event::Frozen(vreg));
            self.give_up_copies(vreg);
        }
        true
    }

    fn give_up_copies(&mut self, vreg: VReg) {
        for index in 0..self.state.nodes[vreg].copies.len() {
            self.settle(self.state.nodes[vreg].copies[index]);
        }
    }

    /// Takes the node with the least cost over degree off its list.
    fn cheapest(&mut self) -> Option<(VReg, f32)> {
        loop {
            let Reverse((filed_rank, vreg)) = self.victims.pop()?;
            match &self.state.nodes[vreg] {
                node if node.in_graph && node.rank().to_bits() == filed_rank => {
                    return Some((vreg, node.rank()));
                }
                _ => self.file(vreg),
            }
        }
    }

    fn choose_victim(&mut self) -> bool {
        let Some(chosen) = self.cheapest() else { return false };
        self.give_up_copies(chosen.0);
        self.set_aside(chosen.0);
        let (victims, nodes) = (&self.victims, &self.state.nodes);
        self.log.record(|| {
            // The top levels of the heap hold its least entries.
            let mut nearest: Vec<_> = victims.iter().take(1 << (RIVALS + 1)).map(|entry| entry.0).collect();
            nearest.sort_unstable();
            nearest.dedup_by_key(|entry| entry.1);
            let spared = nearest.into_iter().filter(|&(_, vreg)| nodes[vreg].in_graph);
            let rivals = spared.take(RIVALS).map(|(rank, vreg)| (vreg, f32::from_bits(rank))).collect();
            Event::Victim { chosen, rivals }
        });
        true
    }
}
