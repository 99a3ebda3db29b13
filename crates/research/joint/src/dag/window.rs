//! Cutting blocks into windows, and building the DAG of each.
//!
//! A window is a run of instructions that may be reordered among themselves. It never holds a
//! barrier, such as a call or a terminator: what that reads is simply live at the window's end.
//! Sets of nodes and of values must fit in a [`Set`], and most techniques are cubic, so a window
//! also ends after [`WINDOW`] instructions, or sooner if they name more than [`VALUES`] values.

use super::{Counts, Dag, ENTRY, Operation, Order, Set, Value, ValueData};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Form, Function, Inst, LiveSet, Liveness, Op, VReg};
use mcc_sched::{Graph, LoopVariables, is_barrier};
use mcc_target::{Core, PerClass};
use std::ops::Range;

/// The most instructions that are cut into one window.
pub const WINDOW: usize = 64;

/// The most values that are. The rest of a [`Set`] is room for spill code.
const VALUES: usize = 96;

/// A run of instructions, and what is live at its end.
#[derive(Clone, Debug)]
pub struct Window {
    /// The block.
    pub block: Block,
    /// The positions in it.
    pub range: Range<usize>,
    /// The registers that it names and that are live at its end.
    outliving: Vec<VReg>,
    live_at_end: Counts,
}

impl Window {
    /// Whether `vreg`, which the window names, is live at its end.
    pub fn is_outlived_by(&self, vreg: VReg) -> bool {
        self.outliving.binary_search(&vreg).is_ok()
    }
}

/// Finds windows and builds DAGs. One serves a whole function.
pub struct DagBuilder<'a> {
    core: &'a Core,
    graph: Graph,
    loop_variables: Option<LoopVariables>,
    /// While a DAG is built, the value that each register holds.
    current: SecondaryMap<VReg, Option<u8>>,
}

/// In SSA form, moves the update of each loop variable below the uses of its old value, which saves a move.
pub fn sink_loop_updates(function: &mut Function) -> Option<LoopVariables> {
    let variables = (function.form == Form::Ssa).then(|| LoopVariables::new(function))?;
    function.blocks.values_mut().for_each(|block| variables.sink_updates(&mut block.insts));
    Some(variables)
}

/// Replaces the order of every window by the one that `choose` makes of its DAG.
pub fn reorder_windows(function: &mut Function, core: &Core, mut choose: impl FnMut(Dag) -> Order) {
    let mut builder = DagBuilder::for_reordering(function, core);
    for window in DagBuilder::windows(function, |_| true, |_| false) {
        let order = choose(builder.dag(function, &window));
        order.apply(&mut function[window.block].insts[window.range]);
    }
}

impl<'a> DagBuilder<'a> {
    /// A builder whose DAGs have the dependences and nothing more.
    pub fn new(core: &'a Core) -> DagBuilder<'a> {
        DagBuilder { core, graph: Graph::default(), loop_variables: None, current: SecondaryMap::new() }
    }

    /// A builder that [sinks the updates](sink_loop_updates) of loop variables, and whose DAGs keep them there.
    pub fn for_reordering(function: &mut Function, core: &'a Core) -> DagBuilder<'a> {
        DagBuilder { loop_variables: sink_loop_updates(function), ..DagBuilder::new(core) }
    }

    /// The windows of two or more instructions, each block's from last to first. Only registers that
    /// pass `needs_register` count as live. An instruction that names another, or `is_pinned`, is a barrier.
    pub fn windows(
        function: &Function,
        needs_register: impl Fn(VReg) -> bool,
        is_pinned: impl Fn(&Inst) -> bool,
    ) -> Vec<Window> {
        let liveness = Liveness::of_some(function, &function.cfg(), &needs_register);
        let is_free = |inst: &Inst| {
            !is_barrier(inst) && !is_pinned(inst) && inst.used().chain(inst.defined()).all(&needs_register)
        };
        let (mut windows, mut named) = (Vec::new(), Vec::new());
        let mut live = LiveSet::new(function);
        for (block, data) in &function.blocks {
            live.reset(liveness.live_out(block));
            let mut end = data.insts.len();
            while end > 0 {
                let length = last_window(&data.insts[..end], is_free, &mut named);
                let range = end - length.max(1)..end;
                if length > 1 {
                    let outliving = named.iter().copied().filter(|&vreg| live.contains(vreg)).collect();
                    windows.push(Window {
                        block,
                        range: range.clone(),
                        outliving,
                        live_at_end: PerClass::from_fn(|class| live.counts()[class] as usize),
                    });
                }
                end = range.start;
                for inst in data.insts[range].iter().rev() {
                    live.step_back(inst, &needs_register);
                }
            }
        }
        windows
    }

    /// The DAG of `window`.
    pub fn dag(&mut self, function: &Function, window: &Window) -> Dag {
        self.dag_of(function, window, &function[window.block].insts[window.range.clone()])
    }

    /// The DAG of `insts`, which do the work of `window`, perhaps with spill code.
    pub fn dag_of(&mut self, function: &Function, window: &Window, insts: &[Inst]) -> Dag {
        self.graph.build(function, insts, false);
        if let Some(variables) = &self.loop_variables {
            variables.order_updates(insts, &mut self.graph);
        }
        let (values, passing) = self.values(function, window, insts);
        let (graph, core, exit) = (&self.graph, self.core, insts.len() + 1);
        let operation = |(index, inst): (usize, &Inst)| Operation {
            id: inst.id,
            class: graph.class(index),
            issues_alone: matches!(inst.op, Op::Select { .. }),
            result: None,
        };
        let mut operations: Vec<_> = insts.iter().enumerate().map(operation).collect();
        for (value, data) in values.iter().enumerate().filter(|(_, data)| data.def != ENTRY) {
            operations[data.def - 1].result = Some(value);
        }
        let edges = (0..insts.len()).flat_map(|index| {
            let inner =
                graph.successors(index, core).map(move |(next, latency)| (index + 1, next + 1, latency));
            inner.chain([(index + 1, exit, core.timing(graph.class(index)).late.max(1))])
        });
        Dag::new(window.block, operations, values, passing, edges)
    }

    /// The values of `insts`, and how many others live right through them.
    fn values(&mut self, function: &Function, window: &Window, insts: &[Inst]) -> (Vec<ValueData>, Counts) {
        let mut values = Vec::<ValueData>::with_capacity(insts.len());
        let add = |values: &mut Vec<ValueData>, vreg: VReg, def| {
            values.push(ValueData { vreg, class: function[vreg].class, def, users: Set::EMPTY });
            (values.len() - 1) as u8
        };
        for (node, inst) in (1..).zip(insts) {
            for vreg in inst.used() {
                let value = *self.current[vreg].get_or_insert_with(|| add(&mut values, vreg, ENTRY));
                values[Value::from(value)].users |= Set::of(node);
            }
            inst.defined().for_each(|vreg| self.current[vreg] = Some(add(&mut values, vreg, node)));
        }
        let (exit, mut passing) = (insts.len() + 1, window.live_at_end);
        for value in window.outliving.iter().filter_map(|&vreg| self.current[vreg]) {
            let data = &mut values[Value::from(value)];
            data.users |= Set::of(exit);
            passing[data.class] -= usize::from(data.def != ENTRY);
        }
        values.iter().for_each(|data| self.current[data.vreg] = None);
        values.retain(|data| data.def != ENTRY || !data.users.contains(exit));
        (values, passing)
    }
}

/// How many of the last of `insts` make a window. Leaves the registers that they name in `named`.
fn last_window(insts: &[Inst], is_free: impl Fn(&Inst) -> bool, named: &mut Vec<VReg>) -> usize {
    named.clear();
    let (mut length, mut definitions) = (0, 0);
    // Those that are read before the instructions so far write them.
    let mut inputs = smallvec::SmallVec::<[VReg; VALUES]>::new();
    for inst in insts.iter().rev().take(WINDOW).take_while(|inst| is_free(inst)) {
        if definitions + inputs.len() + inst.operands.len() > VALUES {
            break;
        }
        inputs.retain(|input| inst.defined().all(|vreg| vreg != *input));
        for vreg in inst.used() {
            if !inputs.contains(&vreg) {
                inputs.push(vreg);
            }
        }
        named.extend(inst.used().chain(inst.defined()));
        (length, definitions) = (length + 1, definitions + usize::from(inst.def_count));
    }
    named.sort_unstable();
    named.dedup();
    length
}
