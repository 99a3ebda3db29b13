//! List scheduling of a whole trace, as if it were one block with branches in the middle.
//!
//! A picker sees each stretch of the trace as a [`Region`] whose `block` is the trace's head.
//! Extra edges of the graph say what may cross a side exit:
//!
//! - Upwards goes only what is harmless on the way out. In SSA form its result is dead there.
//! - Downwards goes what the exit does not need, and also what it does need if it is unlikely.
//!   The exit then gets a copy, as *compensation code*.
//!
//! Needs: traces from [`form_superblocks`](super::form_superblocks).
//! Ensures: SSA form; branches keep their order; nothing crosses a call.

use super::{Exit, Traces, copy_for, restore_ssa, speculation_hazard};
use crate::Event;
use mcc_mir::{Block, Function, Inst, Liveness, Log, VReg};
use mcc_sched::{Graph, ListScheduler, LoopVariables, Picker, Region, WINDOW, is_barrier};
use mcc_target::Core;

/// An instruction is hoisted only to where at least this share of its runs are of use.
const USEFUL: f32 = 0.5;
/// An instruction sinks past no more exits than this, which bounds the compensation code.
const MOST_EXITS_PASSED: usize = 3;

/// Reorders each of the `traces` of `function` as `picker` chooses.
pub fn schedule_traces(
    function: &mut Function,
    core: &Core,
    traces: &Traces,
    picker: &mut impl Picker,
    log: &mut Log,
) {
    let mut scheduler = TraceScheduler {
        core,
        traces,
        liveness: Liveness::new(function, &function.cfg()),
        variables: LoopVariables::new(function),
        graph: Graph::default(),
        scheduler: ListScheduler::new(core, function),
        compensation: Vec::new(),
    };
    for head in function.blocks.keys().filter(|&block| traces.is_head(block)) {
        scheduler.schedule(function, head, picker, log);
    }
    // Only now, since the copies would have made the liveness of the other traces stale.
    for (block, copies) in scheduler.compensation {
        function[block].insts.splice(..0, copies);
    }
    restore_ssa(function);
}

struct TraceScheduler<'a> {
    core: &'a Core,
    traces: &'a Traces,
    liveness: Liveness,
    variables: LoopVariables,
    graph: Graph,
    scheduler: ListScheduler<'a>,
    /// The code to put at the start of each exit's target.
    compensation: Vec<(Block, Vec<Inst>)>,
}

/// A trace in its old order.
struct Trace {
    insts: Vec<Inst>,
    /// The block that each instruction came from.
    homes: Vec<Block>,
    exits: Vec<Exit>,
}

impl TraceScheduler<'_> {
    fn schedule(&mut self, function: &mut Function, head: Block, picker: &mut impl Picker, log: &mut Log) {
        let trace = self.take(function, head);
        if !trace.exits.is_empty() {
            log.record(|| Event::Traced(self.traces.from(head).collect()));
        }
        let is_exit =
            |position: usize| position + 1 < trace.insts.len() && trace.insts[position].is_terminator();
        let mut order = Vec::with_capacity(trace.insts.len());
        self.scheduler.start_block();
        while order.len() < trace.insts.len() {
            let start = order.len();
            let barrier = (start..start + WINDOW).find(|&at| is_barrier(&trace.insts[at]) && !is_exit(at));
            let range = start..barrier.map_or(start + WINDOW, |position| position + 1);
            let region = Region { function, block: head, block_insts: &trace.insts, range };
            self.graph.build(function, region.insts(), barrier.is_some());
            self.variables.order_updates(region.insts(), &mut self.graph);
            self.add_control_edges(&region, &trace);
            self.graph.measure(self.core);
            picker.begin(&region, &self.graph);
            self.scheduler.run(&region, &mut self.graph, picker, &mut order, log);
        }
        self.put_back(function, &trace, &order, log);
    }

    fn take(&self, function: &mut Function, head: Block) -> Trace {
        let (mut insts, mut homes) = (Vec::new(), Vec::new());
        for block in self.traces.from(head) {
            self.variables.sink_updates(&mut function[block].insts);
            insts.append(&mut function[block].insts);
            homes.resize(insts.len(), block);
        }
        let exits = self.traces.exits(function, head, &insts).collect();
        Trace { insts, homes, exits }
    }

    fn is_live_at(&self, exit: &Exit, vreg: VReg) -> bool {
        self.liveness.live_in(exit.target).binary_search(&vreg).is_ok()
    }

    fn add_control_edges(&mut self, region: &Region, trace: &Trace) {
        let (function, start) = (region.function, region.range.start);
        let first_from = |position| trace.exits.partition_point(|exit| exit.position < position);
        let (first, last) = (first_from(start), first_from(region.range.end));
        for (node, inst) in region.insts().iter().enumerate() {
            let (above, below) = trace.exits[first..last].split_at(first_from(start + node) - first);
            let is_hazard = speculation_hazard(function, self.core, inst).is_some();
            let holds_down = |exit: &&Exit| {
                let useful = function[trace.homes[start + node]].frequency;
                // A variable's next value should not be born while an exit still needs the last.
                is_hazard
                    || useful < USEFUL * function[exit.block].frequency
                    || self.variables.update(inst).is_some_and(|(old, _)| self.is_live_at(exit, old))
            };
            let holds_up = |&(passed, exit): &(usize, &Exit)| {
                let is_needed = inst.has_effect() || inst.defined().any(|vreg| self.is_live_at(exit, vreg));
                let is_volatile = inst.memory.is_some_and(|memory| memory.access.volatile);
                passed == MOST_EXITS_PASSED || is_volatile || (is_needed && exit.is_likely)
            };
            let (ceiling, floor) = (above.iter().rfind(holds_down), below.iter().enumerate().find(holds_up));
            ceiling.into_iter().for_each(|exit| self.graph.order(exit.position - start, node));
            floor.into_iter().for_each(|(_, exit)| self.graph.order(node, exit.position - start));
        }
    }

    /// Deals the instructions out to the blocks again, in their new `order`.
    fn put_back(&mut self, function: &mut Function, trace: &Trace, order: &[usize], log: &mut Log) {
        let (mut is_placed, mut first_left) = (vec![false; order.len()], 0);
        let (mut block, mut exits) = (trace.homes[0], trace.exits.iter().peekable());
        for &position in order {
            let (inst, from) = (&trace.insts[position], trace.homes[position]);
            if from != block {
                let is_early = exits.peek().is_some_and(|exit| exit.position < position);
                let reason = if is_early { "hoisted above an exit" } else { "sunk below an exit" };
                log.record(|| Event::Moved { inst: inst.id, from, to: block, reason });
            }
            function[block].insts.push(inst.clone());
            is_placed[position] = true;
            if let Some(exit) = exits.next_if(|exit| exit.position == position) {
                first_left += is_placed[first_left..].iter().take_while(|&&is_placed| is_placed).count();
                let sunk = (first_left..position).filter(|&at| !is_placed[at]).map(|at| &trace.insts[at]);
                self.compensate(function, exit, sunk, log);
                block = trace.homes[position + 1];
            }
        }
    }

    /// Copies for `exit` what it needs of the instructions that have `sunk` below it.
    fn compensate<'i>(
        &mut self,
        function: &mut Function,
        exit: &Exit,
        sunk: impl DoubleEndedIterator<Item = &'i Inst>,
        log: &mut Log,
    ) {
        let mut copies: Vec<Inst> = Vec::new();
        for inst in sunk.rev() {
            let is_read =
                |vreg| self.is_live_at(exit, vreg) || copies.iter().flat_map(Inst::used).any(|it| it == vreg);
            if inst.has_effect() || inst.defined().any(is_read) {
                copies.push(copy_for(function, inst, exit.target, "compensation on an exit", log));
            }
        }
        copies.reverse();
        self.compensation.push((exit.target, copies));
    }
}
