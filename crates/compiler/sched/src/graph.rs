//! The dependence graph of a region.
//!
//! An edge says that one instruction must issue before another: it writes what the other
//! reads, reads or writes what the other writes, or may touch the same memory. Before
//! allocation the registers are virtual, and in SSA form only the first kind arises.
//! Edges lead forwards in the region's present order.

use cranelift_entity::EntityRef;
use mcc_mir::{Form, Function, Inst, Op, Operand};
use mcc_target::{Class, Core, Reg, RegClass, RegSet};
use mcc_timing::{is_alu, reads_late};
use smallvec::SmallVec;

/// An instruction, by its present position in the region.
pub type Node = usize;

/// A register that an instruction reads.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Input {
    /// The number of the register, virtual or physical.
    pub register: u32,
    /// Whether the result's late time is soon enough.
    pub late: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dependence {
    Order,
    /// The successor reads the result; if `late`, at its late time.
    Data {
        late: bool,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct NodeData {
    pub class: Class,
    /// A select is a branch and an instruction, which take a cycle to themselves.
    pub issues_alone: bool,
    pub inputs: SmallVec<[Input; 3]>,
    pub predecessor_count: u32,
    successors: SmallVec<[(u32, Dependence); 4]>,
    height: u32,
    /// For an ALU instruction, the longest path that needs its *early* result.
    early_height: u32,
}

/// What the region has done to a register so far.
#[derive(Clone, Default)]
struct History {
    region: u32,
    writer: Option<Node>,
    readers: SmallVec<[u32; 4]>,
}

/// The dependences of one region. Its storage is reused from region to region.
#[derive(Default)]
pub struct Graph {
    pub(crate) nodes: Vec<NodeData>,
    histories: Vec<History>,
    region: u32,
    loads: Vec<Node>,
    stores: Vec<Node>,
}

/// The number that identifies the register of `operand`, unless it is `zero`.
pub(crate) fn register_number(form: Form, operand: Operand) -> Option<u32> {
    match form {
        Form::Allocated => operand.reg.filter(|&reg| reg != Reg::ZERO).map(|reg| reg.index() as u32),
        _ => operand.vreg.expand().map(|vreg| vreg.as_u32()),
    }
}

/// How many register numbers `function` has.
pub(crate) fn register_count(function: &Function) -> usize {
    if function.form == Form::Allocated { Reg::COUNT } else { function.vregs.len() }
}

/// Which pipes and latencies `inst` has.
#[inline]
pub(crate) fn timing_class(function: &Function, inst: &Inst) -> Class {
    let first = inst
        .operands
        .first()
        .and_then(|first| first.vreg.map(|vreg| function[vreg].class).or(first.reg.map(Reg::class)));
    inst.timed_as(first.unwrap_or(RegClass::Int)).class()
}

/// Whether a result's late time is soon enough for use number `index` of `inst`, which is of `class`.
#[inline]
pub fn reads_use_late(class: Class, inst: &Inst, index: usize) -> bool {
    // A store's data is its last operand, even when it has no base.
    let is_store = matches!(class, Class::Store | Class::FloatStore);
    reads_late(class, if is_store { usize::from(index + 1 == inst.uses().len()) } else { index })
}

fn moves_stack_pointer(inst: &Inst) -> bool {
    inst.defs().first().is_some_and(|def| def.reg == Some(Reg::SP))
}

/// Whether two instructions that touch memory, not both plain loads, must keep this order.
pub(crate) fn conflict(first: &Inst, second: &Inst) -> bool {
    match (&first.memory, &second.memory) {
        _ if first.has_hidden_effect() || second.has_hidden_effect() => true,
        (Some(a), Some(b)) if a.access.volatile && b.access.volatile => true,
        (Some(a), Some(b)) => {
            (first.def_count == 0 || second.def_count == 0) && a.may_overlap(b, second.def_count == 0)
        }
        _ if [first, second].iter().any(|inst| matches!(inst.op, Op::Spill | Op::Reload)) => {
            first.slot() == second.slot() || moves_stack_pointer(first) || moves_stack_pointer(second)
        }
        _ => true,
    }
}

impl Graph {
    /// How many instructions the region has.
    pub fn node_count(&self) -> usize {
        self.nodes.len()
    }

    /// The cycles from the issue of `node` to the end of the longest chain that depends on it.
    pub fn height(&self, node: Node) -> u32 {
        self.nodes[node].height
    }

    /// Which pipes and latencies `node` has.
    pub fn class(&self, node: Node) -> Class {
        self.nodes[node].class
    }

    /// The nodes that wait for `node`, each with the least distance in cycles on `core`. One may come twice.
    pub fn successors(&self, node: Node, core: &Core) -> impl Iterator<Item = (Node, u32)> {
        let timing = core.timing(self.nodes[node].class);
        self.nodes[node].successors.iter().map(move |&(successor, dependence)| match dependence {
            Dependence::Order => (successor as Node, 0),
            Dependence::Data { late } => (successor as Node, if late { timing.late } else { timing.early }),
        })
    }

    /// The nodes that read the result of `node`, each with whether its late time is soon enough.
    pub(crate) fn consumers(&self, node: Node) -> impl Iterator<Item = (Node, bool)> {
        self.nodes[node].successors.iter().filter_map(|&(successor, dependence)| match dependence {
            Dependence::Order => None,
            Dependence::Data { late } => Some((successor as Node, late)),
        })
    }

    /// Makes `later` wait for `earlier`, which comes before it now.
    pub fn order(&mut self, earlier: Node, later: Node) {
        self.add_edge(earlier, later, Dependence::Order);
    }

    fn add_edge(&mut self, from: Node, to: Node, dependence: Dependence) {
        if from != to {
            self.nodes[from].successors.push((to as u32, dependence));
            self.nodes[to].predecessor_count += 1;
        }
    }

    /// Replaces the graph with that of `insts`. If `closed`, the last of them must stay last.
    pub fn build(&mut self, function: &Function, insts: &[Inst], closed: bool) {
        self.clear(function);
        for (node, inst) in insts.iter().enumerate() {
            self.add_node(function, inst);
            self.add_register_edges(function.form, node, inst);
            self.add_memory_edges(insts, node);
        }
        for node in (0..insts.len() - 1).filter(|_| closed) {
            if self.nodes[node].successors.is_empty() {
                self.order(node, insts.len() - 1);
            }
        }
    }

    /// Replaces the graph with one that has only the edges of `insts` through memory.
    pub fn build_for_memory(&mut self, function: &Function, insts: &[Inst]) {
        self.clear(function);
        for (node, inst) in insts.iter().enumerate() {
            self.add_node(function, inst);
            self.add_memory_edges(insts, node);
        }
    }

    fn clear(&mut self, function: &Function) {
        self.nodes.clear();
        self.loads.clear();
        self.stores.clear();
        self.region += 1;
        self.histories.resize(register_count(function), History::default());
    }

    fn add_node(&mut self, function: &Function, inst: &Inst) {
        let class = timing_class(function, inst);
        let mut inputs = SmallVec::new();
        for (index, &operand) in inst.uses().iter().enumerate() {
            let late = reads_use_late(class, inst, index);
            inputs.extend(register_number(function.form, operand).map(|register| Input { register, late }));
        }
        if let Some(base) = function.slot_base(inst).filter(|_| function.form == Form::Allocated) {
            // Whatever reaches the frame also stays between the moves of `sp`.
            let bases = RegSet::of(&[Reg::SP, base]);
            inputs
                .extend(bases.iter().map(|reg| Input { register: reg.index() as u32, late: is_alu(class) }));
        }
        if matches!(inst.op, Op::Call(_) | Op::TailCall | Op::Return | Op::Jump) {
            inputs.iter_mut().for_each(|input: &mut Input| input.late = true);
        }
        let issues_alone = matches!(inst.op, Op::Select { .. });
        let successors = SmallVec::new();
        self.nodes.push(NodeData {
            class,
            issues_alone,
            inputs,
            predecessor_count: 0,
            successors,
            height: 0,
            early_height: 0,
        });
    }

    fn history(&mut self, register: u32) -> &mut History {
        let history = &mut self.histories[register as usize];
        if history.region != self.region {
            *history = History { region: self.region, ..History::default() };
        }
        history
    }

    fn add_register_edges(&mut self, form: Form, node: Node, inst: &Inst) {
        for index in 0..self.nodes[node].inputs.len() {
            let Input { register, late } = self.nodes[node].inputs[index];
            let history = self.history(register);
            history.readers.push(node as u32);
            if let Some(writer) = history.writer {
                self.add_edge(writer, node, Dependence::Data { late });
            }
        }
        for register in inst.defs().iter().filter_map(|&def| register_number(form, def)) {
            let history = self.history(register);
            let (writer, readers) = (history.writer.replace(node), std::mem::take(&mut history.readers));
            for earlier in readers.into_iter().map(|reader| reader as Node).chain(writer) {
                self.order(earlier, node);
            }
        }
    }

    fn add_memory_edges(&mut self, insts: &[Inst], node: Node) {
        let inst = &insts[node];
        let class = self.nodes[node].class;
        let reads = matches!(class, Class::Load | Class::FloatLoad) && inst.op != Op::Constant;
        let writes = matches!(class, Class::Store | Class::FloatStore)
            || inst.has_hidden_effect()
            || moves_stack_pointer(inst)
            || (reads && inst.has_effect());
        if !reads && !writes {
            return;
        }
        let (mut loads, mut stores) = (std::mem::take(&mut self.loads), std::mem::take(&mut self.stores));
        for &earlier in stores.iter().chain(if writes { &loads[..] } else { &[] }) {
            if conflict(&insts[earlier], inst) {
                self.order(earlier, node);
            }
        }
        if writes { &mut stores } else { &mut loads }.push(node);
        (self.loads, self.stores) = (loads, stores);
    }

    /// Marks `node` as issued, and reports each successor that waited for nothing else.
    pub(crate) fn release(&mut self, node: Node, mut freed: impl FnMut(&Graph, Node)) {
        for index in 0..self.nodes[node].successors.len() {
            let successor = self.nodes[node].successors[index].0 as Node;
            self.nodes[successor].predecessor_count -= 1;
            if self.nodes[successor].predecessor_count == 0 {
                freed(self, successor);
            }
        }
    }

    /// The nodes that read the virtual register with this index.
    pub(crate) fn readers(&self, register: impl EntityRef) -> &[u32] {
        let history = &self.histories[register.index()];
        if history.region == self.region { &history.readers } else { &[] }
    }

    /// Computes heights. A late result that passes through ALU instructions stays late, so a
    /// load that feeds an address by way of an addition counts its early latency.
    pub(crate) fn measure(&mut self, core: &Core) {
        for node in (0..self.nodes.len()).rev() {
            let timing = core.timing(self.nodes[node].class);
            let (mut height, mut early_height) = (timing.late.max(1), 0);
            for &(successor, dependence) in &self.nodes[node].successors {
                let next = &self.nodes[successor as usize];
                let (after_late, after_early) = match dependence {
                    Dependence::Order => (next.height.saturating_sub(timing.late), 0),
                    Dependence::Data { late: false } => (0, next.height),
                    Dependence::Data { late: true } => {
                        (next.height, if is_alu(next.class) { next.early_height } else { 0 })
                    }
                };
                early_height = early_height.max(if after_early > 0 { timing.early + after_early } else { 0 });
                height = height.max(timing.late + after_late).max(early_height);
            }
            (self.nodes[node].height, self.nodes[node].early_height) = (height, early_height);
        }
    }
}
