//! When each value is needed next.
//!
//! Inside a block that is a [`Point`]. Beyond it, it is a *distance* in points: the harmonic mean over
//! the successors, weighted by their frequencies, so a use on a rare path counts as far away. Leaving
//! a loop adds [`LOOP_EXIT`], so a value that is idle in a loop is further than any that the loop reads.

use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Cfg, table};
use mcc_mir::{Block, Function, Immediate, Liveness, Op, VReg};
use std::cell::OnceCell;

/// A place in the code, in reverse postorder. A block has one for its entry and then
/// two for each instruction: where it reads, and where it writes.
pub type Point = u32;

/// As a next use: there is none.
pub const NEVER: Point = Point::MAX;

/// As a next use: not in this block.
pub const LATER: Point = Point::MAX - 1;

/// The length of an edge that leaves a loop.
pub const LOOP_EXIT: f32 = 1e6;

/// Distances are only advice, so they go round loops this often rather than until they settle.
const DISTANCE_PASSES: usize = 3;

/// What is known of a value wherever it is. Frequencies are for each call of the function.
#[derive(Clone, Copy, Default)]
pub struct ValueFacts {
    pub constant: Option<Immediate>,
    pub definition_frequency: f32,
    pub use_frequency: f32,
    /// Of the calls that it lives across.
    pub call_frequency: f32,
    pub is_read: bool,
    pub is_parameter: bool,
    /// Its definition writes a register, whether or not that is read.
    pub needs_register: bool,
}

#[derive(Clone, Copy, Default)]
struct BlockFacts {
    entry: Point,
    exit: Point,
    /// Where its part of `first_uses` starts, and where its part of `next_uses` ends.
    first_uses: usize,
    next_uses: usize,
}

/// The uses of every value.
pub struct Uses {
    pub liveness: Liveness,
    pub values: SecondaryMap<VReg, ValueFacts>,
    pub point_count: usize,
    blocks: SecondaryMap<Block, BlockFacts>,
    /// For each block, the first use of each of its [`Uses::arrivals`].
    first_uses: Vec<Point>,
    /// For each operand, the next use of its value after the instruction. A block's are in reverse.
    next_uses: Vec<Point>,
    /// Like `first_uses`. Most functions never need them.
    distances: OnceCell<Vec<f32>>,
}

impl Uses {
    pub fn new(function: &Function, cfg: &Cfg) -> Uses {
        let mut uses = Uses {
            liveness: Liveness::new(function, cfg),
            values: table(function.vregs.len()),
            point_count: 0,
            blocks: table(function.blocks.len()),
            first_uses: Vec::new(),
            next_uses: Vec::with_capacity(function.inst_count() * 3),
            distances: OnceCell::new(),
        };
        let mut next = vec![NEVER; function.vregs.len()];
        for &block in cfg.order() {
            uses.scan(function, block, &mut next);
        }
        uses
    }

    /// Walks `block` backwards. `next` is all [`NEVER`] before and after.
    fn scan(&mut self, function: &Function, block: Block, next: &mut [Point]) {
        let (data, entry) = (&function[block], self.point_count as Point);
        self.point_count += 1 + 2 * data.insts.len();
        let mut point = self.point_count as Point;
        // How often the calls run that the walk has passed. A value crosses the difference between
        // this at its definition and this at its last use.
        let mut calls = 0.0;
        for vreg in self.liveness.live_out(block) {
            next[vreg.index()] = LATER;
        }
        for inst in data.insts.iter().rev() {
            point -= 2;
            for vreg in inst.defs().iter().rev().filter_map(|operand| operand.vreg.expand()) {
                let (facts, next_use) =
                    (&mut self.values[vreg], std::mem::replace(&mut next[vreg.index()], NEVER));
                facts.constant = (inst.op == Op::Constant).then_some(inst.immediate);
                facts.definition_frequency = data.frequency;
                facts.needs_register = inst.op != Op::Constant && !inst.is_constrained();
                if next_use != NEVER {
                    facts.call_frequency += calls;
                }
                self.next_uses.push(next_use);
            }
            if matches!(inst.op, Op::Call(_)) {
                calls += data.frequency;
            }
            // Of a repeated operand, only the last says what follows the instruction.
            for vreg in inst.uses().iter().rev().filter_map(|operand| operand.vreg.expand()) {
                let (facts, next_use) =
                    (&mut self.values[vreg], std::mem::replace(&mut next[vreg.index()], point));
                facts.is_read = true;
                facts.use_frequency += data.frequency;
                if next_use == NEVER {
                    facts.call_frequency -= calls;
                }
                self.next_uses.push(next_use);
            }
        }
        let (first_uses, next_uses) = (self.first_uses.len(), self.next_uses.len());
        self.blocks[block] = BlockFacts { entry, exit: self.point_count as Point - 1, first_uses, next_uses };
        for &vreg in &data.parameters {
            (self.values[vreg].definition_frequency, self.values[vreg].is_parameter) = (data.frequency, true);
        }
        for &vreg in self.liveness.live_in(block).iter().chain(&data.parameters) {
            let first_use = std::mem::replace(&mut next[vreg.index()], NEVER);
            if calls > 0.0 && first_use != NEVER {
                self.values[vreg].call_frequency += calls;
            }
            self.first_uses.push(first_use);
        }
    }

    /// The first point of `block`. Its first instruction reads at the next.
    pub fn entry(&self, block: Block) -> Point {
        self.blocks[block].entry
    }

    /// The last point of `block`, just after its terminator reads.
    pub fn exit(&self, block: Block) -> Point {
        self.blocks[block].exit
    }

    /// The values that are live into `block` and then its parameters, each with its first use there.
    pub fn arrivals<'a>(
        &'a self,
        function: &'a Function,
        block: Block,
    ) -> impl Iterator<Item = (VReg, Point)> {
        let values = self.liveness.live_in(block).iter().chain(&function[block].parameters);
        values.copied().zip(self.first_uses[self.blocks[block].first_uses..].iter().copied())
    }

    /// For each instruction of `block` in turn, the next use of each of its uses and then of its definitions.
    pub fn next_uses(&self, block: Block) -> std::iter::Rev<std::slice::Iter<'_, Point>> {
        self.next_uses[..self.blocks[block].next_uses].iter().rev()
    }

    /// Sets `urgency`, for the values that are live out of `block`, to one over their distance from its end.
    pub fn urgency_after(&self, function: &Function, cfg: &Cfg, block: Block, urgency: &mut [f32]) {
        let distances = self.distances.get_or_init(|| self.distances(function, cfg));
        self.gather(function, block, distances, urgency);
    }

    fn gather(&self, function: &Function, block: Block, distances: &[f32], urgency: &mut [f32]) {
        for vreg in self.liveness.live_out(block) {
            urgency[vreg.index()] = 0.0;
        }
        let weight = |next: Block| function[next].frequency.max(f32::MIN_POSITIVE);
        let total: f32 = function[block].successors.iter().map(|&next| weight(next)).sum();
        for &next in &function[block].successors {
            let length =
                function[block].loop_depth.saturating_sub(function[next].loop_depth) as f32 * LOOP_EXIT;
            let share = weight(next) / total;
            for (vreg, distance) in
                self.liveness.live_in(next).iter().zip(&distances[self.blocks[next].first_uses..])
            {
                urgency[vreg.index()] += share / (distance + length);
            }
        }
    }

    fn distances(&self, function: &Function, cfg: &Cfg) -> Vec<f32> {
        let mut distances = vec![f32::INFINITY; self.first_uses.len()];
        let mut urgency = vec![0.0; function.vregs.len()];
        let has_loops = function.blocks.values().any(|block| block.loop_depth > 0);
        for _ in 0..if has_loops { DISTANCE_PASSES } else { 1 } {
            for &block in cfg.order().iter().rev() {
                self.gather(function, block, &distances, &mut urgency);
                let BlockFacts { entry, exit, first_uses, .. } = self.blocks[block];
                for ((vreg, first_use), distance) in
                    self.arrivals(function, block).zip(&mut distances[first_uses..])
                {
                    *distance = match first_use {
                        NEVER => f32::INFINITY,
                        LATER => (exit - entry) as f32 + 1.0 / urgency[vreg.index()],
                        point => (point - entry) as f32,
                    };
                }
            }
        }
        distances
    }
}
