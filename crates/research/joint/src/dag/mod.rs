//! The DAG of a window: its dependences, the values that flow along them, and what follows from both.
//!
//! The edges are those of the scheduler's dependence graph. Two more nodes stand for the rest of
//! the function: [`ENTRY`] defines the values that come in, and [`Dag::exit`] uses those that go on.
//! A value that does both has a register whatever the order, so it is only counted.
//!
//! One value *precedes* another if all its users reach the other's definition. Then the two can
//! share a register in every legal order. A technique gets its way by adding *sequence edges*
//! until enough values precede others, and pays with a longer critical path.
//!
//! | Part | Job |
//! |---|---|
//! | [`DagBuilder`], [`Window`] | Cut blocks into windows, and build their DAGs |
//! | [`Reach`] | Reachability |
//! | [`Order`] | One legal order, and its register pressure |
//! | [`Timetable`] | List scheduling |
//! | [`Killing`] | Which user ends each value, and so which values can reuse its register |
//! | [`Chains`] | Fewest chains and largest antichain of a partial order |

mod chains;
mod killing;
mod order;
mod reach;
mod set;
mod timetable;
mod window;

pub use chains::Chains;
pub use killing::Killing;
pub use order::Order;
pub use reach::Reach;
pub use set::Set;
pub use timetable::Timetable;
pub use window::{DagBuilder, WINDOW, Window, reorder_windows, sink_loop_updates};

use crate::Event;
use mcc_mir::{Block, InstId, Log, VReg};
use mcc_target::{Class, PerClass, RegClass, Registers};
use smallvec::SmallVec;

/// An instruction, by its position in the window counted from 1, or the entry or the exit.
pub type Node = usize;
/// An index into [`Dag::values`].
pub type Value = usize;
/// A figure for each register class.
pub type Counts = PerClass<usize>;

/// The node before all others.
pub const ENTRY: Node = 0;

/// What one definition puts in a virtual register.
#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    /// The register.
    pub vreg: VReg,
    /// Its class.
    pub class: RegClass,
    /// The node that defines it.
    pub def: Node,
    /// The nodes that read it.
    pub users: Set,
}

impl ValueData {
    /// The nodes of which the last ends its life: its users or, if it has none, its definition.
    pub fn ends(&self) -> Set {
        if self.users.is_empty() { Set::of(self.def) } else { self.users }
    }
}

/// What the DAG knows of an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Operation {
    /// Which it is.
    pub id: InstId,
    /// Its pipes and latencies.
    pub class: Class,
    /// Whether it takes a cycle to itself, as a select does.
    pub issues_alone: bool,
    /// The value that it defines.
    pub result: Option<Value>,
}

/// The other end of an edge, and the least distance in cycles.
type Edges = SmallVec<[(u8, u32); 4]>;

/// A window's instructions and values.
#[derive(Clone, Debug)]
pub struct Dag {
    block: Block,
    operations: Vec<Operation>,
    values: Vec<ValueData>,
    passing: Counts,
    successors: Vec<Edges>,
    predecessors: Vec<Edges>,
    reach: Reach,
    heights: Vec<u32>,
    depths: Vec<u32>,
    /// The latency of a sequence edge.
    sequence_latency: u32,
}

impl Dag {
    /// Every one of `edges` leads to a greater node. Those from the entry and to the exit are implied.
    fn new(
        block: Block,
        operations: Vec<Operation>,
        values: Vec<ValueData>,
        passing: Counts,
        edges: impl Iterator<Item = (Node, Node, u32)>,
    ) -> Dag {
        let count = operations.len() + 2;
        let (mut successors, mut predecessors) = (vec![Edges::new(); count], vec![Edges::new(); count]);
        let mut next = vec![Set::EMPTY; count];
        for (from, to, latency) in edges.chain((1..count).map(|node| (ENTRY, node, 0))) {
            successors[from].push((to as u8, latency));
            predecessors[to].push((from as u8, latency));
            next[from] |= Set::of(to);
        }
        let (reach, heights, depths) = (Reach::new(&next), vec![0; count], vec![0; count]);
        let mut dag = Dag {
            block,
            operations,
            values,
            passing,
            successors,
            predecessors,
            reach,
            heights,
            depths,
            sequence_latency: 0,
        };
        dag.measure();
        dag
    }

    /// Computes heights and depths, while every edge still leads to a greater node.
    fn measure(&mut self) {
        let longest = |edges: &Edges, lengths: &[u32]| {
            edges.iter().map(|&(other, latency)| lengths[usize::from(other)] + latency).max().unwrap_or(0)
        };
        for (node, mirror) in (0..self.node_count()).zip((0..self.node_count()).rev()) {
            self.depths[node] = longest(&self.predecessors[node], &self.depths);
            self.heights[mirror] = longest(&self.successors[mirror], &self.heights);
        }
    }

    /// Makes every edge, present or future, one cycle long. No edge may have been added yet.
    pub fn ignore_latencies(&mut self) {
        self.successors.iter_mut().chain(&mut self.predecessors).flatten().for_each(|edge| edge.1 = 1);
        self.sequence_latency = 1;
        self.measure();
    }

    /// The block that the window is in.
    pub fn block(&self) -> Block {
        self.block
    }

    /// How many nodes there are, with the entry and the exit.
    pub fn node_count(&self) -> usize {
        self.successors.len()
    }

    /// The node after all others.
    pub fn exit(&self) -> Node {
        self.node_count() - 1
    }

    /// The nodes that are instructions.
    pub fn instructions(&self) -> Set {
        (1..self.exit()).collect()
    }

    /// The instruction at `node`, which is neither the entry nor the exit.
    pub fn operation(&self, node: Node) -> &Operation {
        &self.operations[node - 1]
    }

    /// The value that `node` defines, if it is an instruction with a result.
    pub fn result(&self, node: Node) -> Option<Value> {
        self.operations.get(node.checked_sub(1)?)?.result
    }

    /// The values whose lives begin or end in the window.
    pub fn values(&self) -> &[ValueData] {
        &self.values
    }

    /// The values of `class`.
    pub fn values_of(&self, class: RegClass) -> Set {
        (0..self.values.len()).filter(|&value| self.values[value].class == class).collect()
    }

    /// The virtual registers of `values`, for the log.
    pub fn vregs(&self, values: impl IntoIterator<Item = Value>) -> Vec<VReg> {
        values.into_iter().map(|value| self.values[value].vreg).collect()
    }

    /// The virtual registers of two values.
    pub fn pair(&self, first: Value, second: Value) -> [VReg; 2] {
        [self.values[first].vreg, self.values[second].vreg]
    }

    /// Whether the whole life of `value` is in the window.
    pub fn is_local(&self, value: Value) -> bool {
        self.values[value].def != ENTRY && !self.values[value].users.contains(self.exit())
    }

    /// How many of `registers` are left by the values that live right through the window.
    pub fn supply(&self, registers: Registers) -> Counts {
        PerClass::from_fn(|class| registers.count(class).saturating_sub(self.passing[class]))
    }

    /// Which nodes reach which.
    pub fn reach(&self) -> &Reach {
        &self.reach
    }

    /// Whether `node` is one of those still `waiting`, and depends on no other of them.
    pub fn is_ready(&self, node: Node, waiting: Set) -> bool {
        self.reach.ancestors(node) & waiting == Set::of(node)
    }

    /// The edges that leave `node`, each with its latency.
    pub fn successors(&self, node: Node) -> impl Iterator<Item = (Node, u32)> {
        self.successors[node].iter().map(|&(successor, latency)| (usize::from(successor), latency))
    }

    /// The longest path from `node` to the exit, in cycles.
    pub fn height(&self, node: Node) -> u32 {
        self.heights[node]
    }

    /// The longest path from the entry to `node`: the first cycle in which it can issue.
    pub fn depth(&self, node: Node) -> u32 {
        self.depths[node]
    }

    /// The longest path of all.
    pub fn critical_path(&self) -> u32 {
        self.heights[ENTRY]
    }

    /// Whether `first` ends before `second` begins in every legal order.
    #[inline]
    pub fn precedes(&self, first: Value, second: Value) -> bool {
        first != second
            && (self.values[first].ends() - self.reach.ancestors(self.values[second].def)).is_empty()
    }

    /// Whether it does so in some legal order.
    pub fn may_precede(&self, first: Value, second: Value) -> bool {
        first != second && self.reach.may_follow(self.values[second].def, self.values[first].ends())
    }

    /// The longest path through the edges that would make `first` precede `second`.
    pub fn path_through(&self, first: Value, second: Value) -> u32 {
        let def = self.values[second].def;
        let waits =
            (self.values[first].ends() - self.reach.ancestors(def)).iter().map(|end| self.depths[end]);
        waits.max().map_or(0, |depth| depth + self.sequence_latency + self.heights[def])
    }

    /// Makes `first` precede `second`, which it [may](Dag::may_precede).
    pub fn serialise(&mut self, first: Value, second: Value, reason: &'static str, log: &mut Log) {
        self.sequence(self.values[first].ends(), self.values[second].def, reason, log);
    }

    /// Makes all of `earlier` reach `later`, which [may follow](Reach::may_follow) them.
    pub fn sequence(&mut self, earlier: Set, later: Node, reason: &'static str, log: &mut Log) {
        for from in self.reach.sinks(earlier - self.reach.ancestors(later)).iter() {
            let (before, latency) = (self.critical_path(), self.sequence_latency);
            self.reach.add_edge(from, later);
            self.successors[from].push((later as u8, latency));
            self.predecessors[later].push((from as u8, latency));
            let (height, depth) = (self.heights[later] + latency, self.depths[from] + latency);
            lengthen(&mut self.heights, &self.predecessors, from, height);
            lengthen(&mut self.depths, &self.successors, later, depth);
            log.record(|| Event::Sequenced {
                earlier: self.operation(from).id,
                later: self.operation(later).id,
                growth: self.critical_path() - before,
                reason,
            });
        }
    }
}

/// Raises the path length at `node` to `length`, and passes the change on along `edges`.
fn lengthen(lengths: &mut [u32], edges: &[Edges], node: Node, length: u32) {
    let mut changed = if length > lengths[node] { Set::of(node) } else { Set::EMPTY };
    lengths[node] = lengths[node].max(length);
    // A sweep takes each changed node once, so there are no more sweeps than nodes on a path.
    while !changed.is_empty() {
        for node in std::mem::take(&mut changed).iter() {
            for &(other, latency) in &edges[node] {
                if lengths[node] + latency > lengths[usize::from(other)] {
                    lengths[usize::from(other)] = lengths[node] + latency;
                    changed |= Set::of(other.into());
                }
            }
        }
    }
}
