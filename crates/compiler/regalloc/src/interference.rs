//! The interference graph: two registers are neighbours if one is written while the other is live.
//!
//! A copy's result does not interfere with its source, as both hold the same value.
//! A value that lives across a call has no edge for that, only a smaller set of colours.
//! Cost: the number of instructions times the number of values live at once.
//! Source: Chaitin, *Register Allocation and Spilling via Graph Coloring*.

use cranelift_entity::SecondaryMap;
use mcc_ir::UnionFind;
use mcc_mir::{Function, Inst, LiveSet, Liveness, Op, VReg};
use mcc_target::{Reg, RegSet};
use rustc_hash::FxHashSet;

/// Two registers that save a move by sharing a colour.
#[derive(Clone, Copy)]
pub struct Affinity {
    /// The result and the source.
    pub ends: [VReg; 2],
    /// How often the move runs.
    pub weight: f32,
}

/// The graph of one function, for both classes. No edge joins different classes.
#[derive(Default)]
pub struct Graph {
    edges: FxHashSet<(VReg, VReg)>,
    /// The registers that need a colour, by rising index.
    pub nodes: Vec<VReg>,
    /// The other ends of its edges.
    pub neighbours: SecondaryMap<VReg, Vec<VReg>>,
    /// The registers that calls overwrite while it is live.
    pub forbidden: SecondaryMap<VReg, RegSet>,
    /// The registers that it is fixed to somewhere, each with how often.
    pub hints: SecondaryMap<VReg, Vec<(Reg, f32)>>,
    /// The copies between nodes.
    pub affinities: Vec<Affinity>,
    /// The sets of nodes that have become one.
    pub coalesced: UnionFind<VReg>,
}

impl Graph {
    /// Builds the graph of the registers that `liveness` was computed for, which are those that pass `is_node`.
    pub fn new(function: &Function, liveness: &Liveness, is_node: impl Fn(VReg) -> bool) -> Graph {
        let mut graph = Graph::default();
        // A fixed result that appears nowhere else can stay where it arrives.
        let mut appears = SecondaryMap::<VReg, bool>::with_capacity(function.vregs.len());
        for inst in function.insts() {
            let operands = if inst.is_constrained() { inst.uses() } else { &inst.operands };
            for vreg in operands.iter().filter_map(|operand| operand.vreg.expand()) {
                appears[vreg] = true;
            }
        }
        let mut live = LiveSet::new(function);
        for (block, data) in &function.blocks {
            live.reset(liveness.live_out(block));
            for inst in data.insts.iter().rev() {
                graph.add_preferences(inst, data.frequency, &is_node);
                let defined = || inst.defined().filter(|&vreg| is_node(vreg) && appears[vreg]);
                let source = if inst.op == Op::Copy { inst.used().next() } else { None };
                // Results interfere with each other, even if nothing reads them.
                for vreg in defined() {
                    live.insert(vreg);
                }
                for vreg in defined() {
                    graph.nodes.push(vreg);
                    for &other in live.members() {
                        if Some(other) != source && function[other].class == function[vreg].class {
                            graph.add_edge(vreg, other);
                        }
                    }
                    live.remove(vreg);
                }
                // What is still live now lives across the instruction.
                let disturbed = inst.disturbed();
                if !disturbed.is_empty() {
                    for &vreg in live.members() {
                        graph.forbidden[vreg] |= disturbed;
                    }
                }
                live.step_back(inst, &is_node);
            }
        }
        graph.nodes.sort_unstable();
        graph.nodes.dedup();
        graph
    }

    fn add_preferences(&mut self, inst: &Inst, weight: f32, is_node: impl Fn(VReg) -> bool) {
        if let Some((to, from)) = inst.affinity()
            && let (Some(to), Some(from)) = (to.vreg.expand(), from.vreg.expand())
            && is_node(to)
            && is_node(from)
        {
            self.affinities.push(Affinity { ends: [to, from], weight });
        }
        for operand in &inst.operands {
            if let (Some(vreg), Some(reg)) = (operand.vreg.expand(), operand.reg) {
                self.hints[vreg].push((reg, weight));
            }
        }
    }

    /// The node that stands for `vreg` after coalescing.
    pub fn leader(&self, vreg: VReg) -> VReg {
        self.coalesced.leader(vreg)
    }

    /// The nodes that were not merged into another.
    pub fn leaders(&self) -> impl Iterator<Item = VReg> {
        self.nodes.iter().copied().filter(|&node| self.coalesced.is_leader(node))
    }

    /// Whether an edge joins the two.
    pub fn interferes(&self, a: VReg, b: VReg) -> bool {
        self.edges.contains(&(a.min(b), a.max(b)))
    }

    /// Returns whether the edge is new.
    pub fn add_edge(&mut self, a: VReg, b: VReg) -> bool {
        let is_new = a != b && self.edges.insert((a.min(b), a.max(b)));
        if is_new {
            self.neighbours[a].push(b);
            self.neighbours[b].push(a);
        }
        is_new
    }
}
