//! Lays a function out on a line, so that a life is a set of intervals.
//!
//! Blocks are in reverse postorder, except that each loop is kept in one piece. Instruction *i*
//! reads at point 2*i* and writes at 2*i* + 1, so a result may take the register of an operand
//! that dies. Moves go before an instruction, that is, at even points.

use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Cfg, Dominators, Lists, Loop, Loops};
use mcc_mir::{Block, Function};
use mcc_target::RegSet;

/// A place on the line.
pub type Point = u32;

/// Whether an instruction writes at `point`, rather than reads.
pub fn is_write(point: Point) -> bool {
    point % 2 == 1
}

/// The points from `start` up to, but not including, `end`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Segment {
    pub start: Point,
    pub end: Point,
}

impl Segment {
    pub fn at(point: Point) -> Segment {
        Segment { start: point, end: point + 1 }
    }

    pub fn indices(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    pub fn intersection(self, other: Segment) -> Segment {
        Segment { start: self.start.max(other.start), end: self.end.min(other.end) }
    }
}

pub struct Numbering {
    pub cfg: Cfg,
    pub loops: Loops,
    pub order: Vec<Block>,
    pub spans: SecondaryMap<Block, Segment>,
    pub loop_spans: SecondaryMap<Loop, Segment>,
    /// For each instruction, its block's place in `order`.
    positions: Vec<u32>,
    /// Where each call reads, and the registers that no value outlives it in.
    calls: Vec<(Point, RegSet)>,
    disturbed_by_any: RegSet,
}

impl Numbering {
    pub fn new(function: &Function) -> Numbering {
        let cfg = function.cfg();
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let order = loops_in_one_piece(&cfg, &loops);
        let (mut spans, mut positions, mut calls) = (SecondaryMap::<Block, Segment>::new(), vec![], vec![]);
        for (position, &block) in (0..).zip(&order) {
            let start = 2 * positions.len() as Point;
            for inst in &function[block].insts {
                let call = (2 * positions.len() as Point, inst.disturbed());
                calls.extend((!call.1.is_empty()).then_some(call));
                positions.push(position);
            }
            spans[block] = Segment { start, end: 2 * positions.len() as Point };
        }
        let mut loop_spans = SecondaryMap::new();
        for id in loops.iter() {
            let end = loops[id].blocks.iter().map(|&block| spans[block].end).max().unwrap_or(0);
            loop_spans[id] = Segment { start: spans[loops[id].header].start, end };
        }
        let disturbed_by_any = calls.iter().fold(RegSet::EMPTY, |all, call| all | call.1);
        Numbering { cfg, loops, order, spans, loop_spans, positions, calls, disturbed_by_any }
    }

    /// One more than the last point.
    pub fn end(&self) -> Point {
        2 * self.positions.len() as Point
    }

    pub fn block_at(&self, point: Point) -> Block {
        self.order[self.positions[point as usize / 2] as usize]
    }

    pub fn starts_block(&self, point: Point) -> bool {
        self.spans[self.block_at(point)].start == point
    }

    /// The blocks that `segment`, which is not empty, has points in.
    pub fn blocks_of(&self, segment: Segment) -> &[Block] {
        let position = |point: Point| self.positions[point as usize / 2] as usize;
        &self.order[position(segment.start)..=position(segment.end - 1)]
    }

    /// The registers that calls overwrite while a value lives through `segment`.
    pub fn disturbed(&self, segment: Segment) -> RegSet {
        let first = self.calls.partition_point(|call| call.0 < segment.start);
        let mut disturbed = RegSet::EMPTY;
        for call in &self.calls[first..] {
            if call.0 + 1 >= segment.end || disturbed == self.disturbed_by_any {
                break;
            }
            disturbed |= call.1;
        }
        disturbed
    }
}

fn loops_in_one_piece(cfg: &Cfg, loops: &Loops) -> Vec<Block> {
    // List 0 is the function's, and a header stands for its whole loop in the list of the loop around it.
    let list_of = |id: Option<Loop>| id.map_or(0, |id| id.index() as u32 + 1);
    let around = |block| loops.headed_by(block).map_or(loops.of(block), |id| loops[id].parent);
    let members: Vec<_> = cfg.order().iter().map(|&block| (list_of(around(block)), block)).collect();
    let lists = Lists::group(loops.iter().count() + 1, &members);
    let mut work: Vec<Block> = lists.get(0).iter().rev().copied().collect();
    let mut order = Vec::with_capacity(members.len());
    while let Some(block) = work.pop() {
        order.push(block);
        if let Some(id) = loops.headed_by(block) {
            work.extend(lists.get(id.index() + 1).iter().rev());
        }
    }
    order
}
