//! Writes a pipeline in place of its loop. With the stages A, B and C:
//!
//! ```text
//! header -> A -----> B A -----> C B A <-+      prologues, and the kernel
//!           |         |           |  \--+
//!           |         +-----------+
//!           v                     v
//!          B C <----------------- C            epilogues: each finishes one trip, the oldest first
//!           |
//!           +-> exit
//! ```
//!
//! Each value has one register at a time, so renaming into SSA form needs only the latest name of each.

use super::body::Body;
use super::search::Timetable;
use crate::Event;
use crate::graph::Node;
use mcc_mir::{Block, BlockData, Function, Immediate, Inst, Log, Op, Operand, Origin, VReg};

/// Names for [`Memory::pointer`](mcc_mir::Memory), since one block will hold several trips' addresses.
pub(super) struct Pointers {
    first_unused: u32,
}

impl Pointers {
    pub fn new(function: &Function) -> Pointers {
        let used = function.insts().filter_map(|inst| inst.memory).map(|memory| memory.pointer);
        Pointers { first_unused: used.max().map_or(0, |last| last.wrapping_add(1)) }
    }

    /// In SSA form a base register has one value, so it can name the address.
    fn rename(&self, inst: &mut Inst) {
        if let Some(((base, offset), memory)) = super::body::as_access(inst).zip(inst.memory.as_mut()) {
            (memory.pointer, memory.offset) = (self.first_unused.wrapping_add(base.as_u32()), offset as i32);
        }
    }
}

/// The register that holds each node's latest value.
type Names = Vec<Option<VReg>>;

/// A block where ways meet, and the nodes whose values it takes.
struct Join {
    block: Block,
    nodes: Vec<Node>,
}

struct Writer<'a> {
    function: &'a mut Function,
    body: &'a Body,
    timetable: &'a Timetable,
    pointers: &'a Pointers,
    /// How often the old loop's block ran, and how often the loop was entered.
    trips: f32,
    entries: f32,
    loop_depth: u32,
}

pub(super) fn expand(
    function: &mut Function,
    body: &Body,
    timetable: &Timetable,
    pointers: &Pointers,
    log: &mut Log,
) {
    let BlockData { frequency: trips, loop_depth, .. } = function[body.header];
    let entries = function[body.exit].frequency.min(trips);
    let mut writer = Writer { function, body, timetable, pointers, trips, entries, loop_depth };
    let (ways_out, live) = writer.epilogues();
    let kernel = writer.kernel(&ways_out[ways_out.len() - 1], live, log);
    writer.prologues(&ways_out, &kernel);
}

impl Writer<'_> {
    /// The chance that another trip follows.
    fn goes_on(&self) -> f32 {
        1.0 - self.entries / self.trips.max(f32::MIN_POSITIVE)
    }

    /// How often the loop gets as far as starting this many trips.
    fn reach(&self, started: i32) -> f32 {
        self.entries * self.goes_on().powi(started - 1)
    }

    /// Way out n finishes a trip that has run n stages, and then those behind it; the first has nothing
    /// left to do. Also gives the registers that the last needs.
    fn epilogues(&mut self) -> (Vec<Join>, Vec<bool>) {
        let (body, timetable, depth) = (self.body, self.timetable, self.loop_depth.saturating_sub(1));
        let mut live = vec![false; body.insts.len()];
        for result in &body.results {
            live[result.0] = true;
        }
        let mut ways_out = vec![self.last_block(self.entries, depth)];
        for done in 1..timetable.stages() {
            let mut rest: Vec<Node> = (0..live.len()).filter(|&node| timetable.stage(node) >= done).collect();
            rest.sort_by_key(|&node| (timetable.times[node], node));
            body.live_before(&rest, &mut live);
            let (join, mut names) = self.join(&live, self.reach(done), depth);
            for &node in &rest {
                self.write(join.block, node, done, &mut names, Some(Origin::Clone));
            }
            self.jump(join.block, &ways_out[ways_out.len() - 1], &names);
            ways_out.push(join);
        }
        (ways_out, live)
    }

    /// Writes the kernel, whose `way_out` needs the registers that are `live`.
    fn kernel(&mut self, way_out: &Join, mut live: Vec<bool>, log: &mut Log) -> Join {
        let (body, timetable, order) = (self.body, self.timetable, self.timetable.kernel());
        let mut round = vec![false; live.len()];
        body.live_before(&order, &mut round);
        for (live, round) in live.iter_mut().zip(round) {
            *live |= round;
        }
        body.live_before(&order, &mut live);

        let entries = self.reach(timetable.stages());
        let runs = (self.trips * self.goes_on().powi(timetable.stages() - 1)).max(entries);
        let (kernel, mut names) = self.join(&live, runs, self.loop_depth);
        self.write_trip(kernel.block, &order, &mut names, None);
        for (inst, &node) in self.function[kernel.block].insts.iter().zip(&order) {
            let (stage, cycle) =
                (timetable.stage(node) as u32, (timetable.times[node] % timetable.interval) as u32);
            log.record(|| Event::Staged { inst: inst.id, stage, cycle });
        }
        self.fork(kernel.block, body.latch, way_out, &names, entries);
        self.function[body.latch].frequency = runs - entries;
        self.function[body.latch].insts.clear();
        self.jump(body.latch, &kernel, &names);
        kernel
    }

    /// Writes the way from the header into the kernel. Each step starts a trip, and may find it to be the last.
    fn prologues(&mut self, ways_out: &[Join], kernel: &Join) {
        let (timetable, depth) = (self.timetable, self.loop_depth.saturating_sub(1));
        let (mut block, mut names) = (self.body.header, self.reopen_header(self.entries, depth));
        for (started, way_out) in (1..).zip(&ways_out[1..]) {
            let mut running = timetable.kernel();
            running.retain(|&node| timetable.stage(node) < started);
            self.write_trip(block, &running, &mut names, Some(Origin::Clone));
            let next = self.add_block(self.reach(started + 1), depth);
            self.fork(block, next, way_out, &names, self.reach(started) - self.reach(started + 1));
            block = next;
        }
        self.jump(block, kernel, &names);
    }

    fn add_block(&mut self, frequency: f32, loop_depth: u32) -> Block {
        self.function.blocks.push(BlockData { frequency, loop_depth, ..BlockData::default() })
    }

    fn new_name(&mut self, node: Node) -> Option<VReg> {
        let data = self.function[self.body.insts[node].defined().next()?];
        Some(self.function.add_vreg(data.class, data.variable))
    }

    /// The block that gives the loop's results their old names.
    fn last_block(&mut self, frequency: f32, loop_depth: u32) -> Join {
        let block = self.add_block(frequency, loop_depth);
        let nodes;
        (nodes, self.function[block].parameters) = self.body.results.iter().copied().unzip();
        self.jump(block, &Join { block: self.body.exit, nodes: Vec::new() }, &Names::new());
        Join { block, nodes }
    }

    /// A block with a parameter for each register that is `live`.
    fn join(&mut self, live: &[bool], frequency: f32, loop_depth: u32) -> (Join, Names) {
        let block = self.add_block(frequency, loop_depth);
        let nodes = Vec::from_iter((0..live.len()).filter(|&node| live[node]));
        let names = self.take_parameters(block, &nodes);
        (Join { block, nodes }, names)
    }

    /// Empties the header, which still takes the first values of the loop's variables.
    fn reopen_header(&mut self, frequency: f32, loop_depth: u32) -> Names {
        self.function[self.body.header] = BlockData { frequency, loop_depth, ..BlockData::default() };
        self.take_parameters(self.body.header, &self.body.carried)
    }

    fn take_parameters(&mut self, block: Block, nodes: &[Node]) -> Names {
        let mut names = vec![None; self.body.insts.len()];
        for &node in nodes {
            names[node] = self.new_name(node);
            self.function[block].parameters.extend(names[node]);
        }
        names
    }

    /// Writes `nodes` in the order of the kernel, which starts one more trip.
    fn write_trip(&mut self, block: Block, nodes: &[Node], names: &mut Names, origin: Option<Origin>) {
        let mut has_run = vec![false; names.len()];
        for &node in nodes {
            let has_advanced = self.body.cursors[node].is_some_and(|cursor| has_run[cursor.advance]);
            self.write(block, node, self.timetable.stage(node) + i32::from(has_advanced), names, origin);
            has_run[node] = true;
        }
    }

    /// Appends `node`, whose cursor has made so many `advances` since its trip began.
    fn write(&mut self, block: Block, node: Node, advances: i32, names: &mut Names, origin: Option<Origin>) {
        let mut inst = self.body.insts[node].clone();
        for operand in inst.uses_mut() {
            if let Some(writer) = operand.vreg.expand().and_then(|vreg| self.body.writer(vreg)) {
                operand.vreg = names[writer].expect("a value is written before it is read").into();
            }
        }
        names[node] = self.new_name(node);
        for def in inst.defs_mut().iter_mut() {
            def.vreg = names[node].into();
        }
        if let Some(cursor) = self.body.cursors[node] {
            inst.immediate = Immediate::Int(cursor.offset - cursor.stride * i64::from(advances));
        }
        self.pointers.rename(&mut inst);
        let inst = self.function.adopt(Inst { origin: inst.origin.or(origin), ..inst });
        self.function[block].insts.push(inst);
    }

    /// Gives the branch that ends `block` its two ways: on to `next`, or out to an epilogue.
    fn fork(&mut self, block: Block, next: Block, way_out: &Join, names: &Names, leaving: f32) {
        let edge = self.add_block(leaving.max(0.0), self.function[way_out.block].loop_depth);
        self.jump(edge, way_out, names);
        self.function[block].successors =
            if self.body.goes_round_if_taken { [next, edge] } else { [edge, next] }.into();
    }

    fn jump(&mut self, from: Block, to: &Join, names: &Names) {
        let name = |&node: &Node| Operand::from(names[node].expect("a live value has been written"));
        let arguments = Vec::from_iter(to.nodes.iter().map(name));
        let jump = Inst::new(Op::Jump, &[], &arguments, self.body.insts[self.body.branch()].site);
        let jump = self.function.adopt(jump);
        self.function[from].insts.push(jump);
        self.function[from].successors = [to.block].into_iter().collect();
    }
}
