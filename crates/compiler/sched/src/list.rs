//! The list scheduler that every strategy shares.
//!
//! It keeps the nodes whose predecessors have all been issued, works out when each
//! could issue on the core, and lets a [`Picker`] choose the next.
//!
//! Ensures: only ready nodes are picked, so every dependence holds.
//! Cost: one scan of the ready nodes for each pick, so at most [`WINDOW`] steps an instruction.
//! Source: Cooper and Torczon, *Engineering a Compiler*, local list scheduling.

use crate::graph::{Graph, Node, register_count, register_number};
use crate::loop_variables::LoopVariables;
use mcc_mir::log::{Event, Log};
use mcc_mir::{Block, Form, Function, Inst, Op};
use mcc_target::Core;
use mcc_target::abi::SCRATCH;
use mcc_timing::{Cycle, IssueState, Ready};
use std::ops::Range;

/// The most instructions that are scheduled together.
pub const WINDOW: usize = 256;

/// A node whose predecessors have all been issued.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// Which.
    pub node: Node,
    /// When it would issue if it were picked now.
    pub cycle: Cycle,
    operands_ready: Cycle,
}

/// The instructions being scheduled, and where they are.
pub struct Region<'a> {
    /// The function. The instructions of `block` have been taken out of it.
    pub function: &'a Function,
    /// The block.
    pub block: Block,
    /// The whole block, in its old order.
    pub block_insts: &'a [Inst],
    /// The part of it that this region is.
    pub range: Range<usize>,
}

impl Region<'_> {
    /// Its instructions, indexed by [`Node`].
    pub fn insts(&self) -> &[Inst] {
        &self.block_insts[self.range.clone()]
    }
}

/// A scheduling strategy's choices.
pub trait Picker {
    /// Prepares for a region. Every region of a block comes, in order.
    fn begin(&mut self, _region: &Region, _graph: &Graph) {}

    /// The index of the candidate to issue next, and the rule that chose it.
    fn pick(&mut self, graph: &Graph, candidates: &[Candidate]) -> (usize, &'static str);

    /// May improve on the `order` in which the region's nodes were picked, keeping every dependence.
    fn finish(&mut self, _region: &Region, _graph: &Graph, _order: &mut [Node], _log: &mut Log) {}
}

/// Nothing moves across such an instruction. A value in the scratch register would not survive
/// a pseudo-instruction moved in after it.
pub fn is_barrier(inst: &Inst) -> bool {
    matches!(inst.op, Op::Entry | Op::Call(_))
        || inst.has_hidden_effect()
        || inst.is_terminator()
        || inst.operands.iter().any(|operand| operand.reg == Some(SCRATCH))
}

/// Reorders every block of `function` as `picker` chooses.
pub fn schedule_blocks(function: &mut Function, core: &Core, picker: &mut impl Picker, log: &mut Log) {
    let loop_variables = (function.form == Form::Ssa).then(|| LoopVariables::new(function));
    let mut graph = Graph::default();
    let mut clock = Clock::new(core, register_count(function));
    let mut order = Vec::new();
    for block in function.blocks.keys() {
        if function[block].insts.len() < 3 {
            continue;
        }
        let mut insts = std::mem::take(&mut function[block].insts);
        if let Some(variables) = &loop_variables {
            variables.sink_updates(&mut insts);
        }
        clock.start_block();
        order.clear();
        while order.len() < insts.len() {
            let start = order.len();
            let barrier = insts[start..].iter().take(WINDOW).position(is_barrier);
            let range = start..start + barrier.map_or(WINDOW, |index| index + 1);
            graph.build(function, &insts[range.clone()], barrier.is_some());
            if let Some(variables) = &loop_variables {
                variables.order_updates(&insts[range.clone()], &mut graph);
            }
            graph.measure(core);
            let region = Region { function, block, block_insts: &insts, range };
            picker.begin(&region, &graph);
            clock.run(&region, &mut graph, picker, &mut order, log);
        }
        permute(&mut insts, &mut order);
        function[block].insts = insts;
    }
}

/// Puts `items[order[i]]` at `i`, and leaves `order` sorted.
pub fn permute<T>(items: &mut [T], order: &mut [usize]) {
    for start in 0..items.len() {
        let mut place = start;
        loop {
            let source = std::mem::replace(&mut order[place], place);
            if source == start || source == place {
                break;
            }
            items.swap(place, source);
            place = source;
        }
    }
}

/// The state of the core as a block is issued.
pub(crate) struct Clock<'a> {
    state: IssueState<'a>,
    block_start: Cycle,
    /// When each register's value can be used.
    ready: Vec<Ready>,
    latest: Cycle,
    candidates: Vec<Candidate>,
}

impl<'a> Clock<'a> {
    pub fn new(core: &'a Core, registers: usize) -> Clock<'a> {
        let ready = vec![Ready::default(); registers];
        Clock { state: IssueState::new(core), block_start: 0, ready, latest: 0, candidates: Vec::new() }
    }

    /// Lets everything in flight finish, since the last block scheduled need not be the last one run.
    pub fn start_block(&mut self) {
        self.state.advance_to(self.latest + 1);
        self.block_start = self.state.cycle();
    }

    fn candidate(&self, graph: &Graph, node: Node) -> Candidate {
        let times = graph.nodes[node].inputs.iter().map(|input| {
            let ready = self.ready[input.register as usize];
            if input.late { ready.late } else { ready.early }
        });
        Candidate { node, cycle: 0, operands_ready: times.max().unwrap_or(0) }
    }

    /// Schedules a region, and appends the old positions of its instructions to `order`.
    pub fn run(
        &mut self,
        region: &Region,
        graph: &mut Graph,
        picker: &mut impl Picker,
        order: &mut Vec<usize>,
        log: &mut Log,
    ) {
        let insts = region.insts();
        let mut candidates = std::mem::take(&mut self.candidates);
        let roots = (0..insts.len()).filter(|&node| graph.nodes[node].predecessor_count == 0);
        candidates.extend(roots.map(|node| self.candidate(graph, node)));
        while !candidates.is_empty() {
            for candidate in &mut candidates {
                let data = &graph.nodes[candidate.node];
                let room = if data.issues_alone {
                    self.state.earliest_alone()
                } else {
                    self.state.earliest(data.class)
                };
                candidate.cycle = room.max(candidate.operands_ready);
            }
            let (index, reason) = picker.pick(graph, &candidates);
            let Candidate { node, cycle, .. } = candidates.swap_remove(index);
            log.record(|| Event::Picked {
                block: region.block,
                inst: insts[node].id,
                cycle: (cycle - self.block_start) as u32,
                stalled: cycle.saturating_sub(self.state.earliest_alone()) as u32,
                reason,
                rivals: candidates.iter().map(|rival| insts[rival.node].id).collect(),
            });
            self.issue(region.function.form, &insts[node], graph, node, cycle);
            order.push(node);
            graph.release(node, |graph, freed| candidates.push(self.candidate(graph, freed)));
        }
        self.candidates = candidates;
        let picked = &mut order[region.range.clone()];
        picker.finish(region, graph, picked, log);
        picked.iter_mut().for_each(|node| *node += region.range.start);
    }

    fn issue(&mut self, form: Form, inst: &Inst, graph: &Graph, node: Node, cycle: Cycle) {
        let data = &graph.nodes[node];
        let cycle = if data.issues_alone {
            self.state.issue_alone_from(cycle)
        } else {
            self.state.issue_from(data.class, cycle)
        };
        let operands_early = data.inputs.iter().map(|input| self.ready[input.register as usize].early).max();
        let result = Ready::result(self.state.core(), data.class, cycle, operands_early.unwrap_or(0));
        self.latest = self.latest.max(result.early);
        for register in inst.defs().iter().filter_map(|&def| register_number(form, def)) {
            self.ready[register as usize] = result;
        }
        if matches!(inst.op, Op::Call(_) | Op::Entry) {
            self.state.advance_to(self.latest + 1);
        }
    }
}
