//! Segments: the stretches of a block during which a value is in a register.
//!
//! They are what spilling hands to colouring. Each is coloured on its own, so a
//! value's life is split at every edge and every reload without being renamed.

use super::uses::{NEVER, Point, Uses};
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap, entity_impl};
use mcc_ir::Cfg;
use mcc_mir::{Block, Function, Op, VReg};
use mcc_target::{Reg, RegSet};
use std::ops::Range;

/// Names a segment. Those of a block are numbered together, in the order of their starts when they were made.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct SegmentId(u32);
entity_impl!(SegmentId);

/// How a segment starts.
#[derive(Clone, Copy, PartialEq)]
pub enum Start {
    /// The value arrives in a register from the block's predecessors.
    LiveIn,
    Parameter,
    Definition,
    /// The value is reloaded or rematerialised.
    Reload,
    /// It does not: the segment proved useless.
    Dropped,
}

/// How a segment ends.
#[derive(Clone, Copy, PartialEq)]
pub enum End {
    Dies,
    /// The value lives on in memory.
    Evicted,
    /// It is still in its register when the block is left.
    Leaves,
}

#[derive(Clone, Copy)]
pub struct Segment {
    pub value: VReg,
    pub block: Block,
    pub start: Start,
    pub end: End,
    /// Its first and last points.
    pub from: Point,
    pub to: Point,
    /// [`NEVER`] if nothing reads it.
    pub first_use: Point,
    pub last_use: Point,
    pub use_count: u16,
    /// What the calls that it crosses disturb.
    pub forbidden: RegSet,
    /// The part of that which comes before its last use.
    pub forbidden_until_last_use: RegSet,
    /// Whether its value may not have been stored yet.
    pub is_dirty: bool,
}

impl Segment {
    pub fn new(value: VReg, block: Block, start: Start, from: Point) -> Segment {
        Segment {
            value,
            block,
            start,
            end: End::Dies,
            from,
            to: from,
            first_use: NEVER,
            last_use: from,
            use_count: 0,
            forbidden: RegSet::EMPTY,
            forbidden_until_last_use: RegSet::EMPTY,
            is_dirty: matches!(start, Start::Parameter | Start::Definition),
        }
    }

    /// Gives up the register right after the last use. If there is none, it was never
    /// needed, unless the defining instruction `must_write` a register.
    pub fn evict(&mut self, must_write: bool) {
        (self.end, self.to, self.forbidden) = (End::Evicted, self.last_use, self.forbidden_until_last_use);
        if self.first_use == NEVER && !(self.start == Start::Definition && must_write) {
            self.start = Start::Dropped;
        }
    }

    /// Whether the value is in this register when the block is entered.
    pub fn enters(&self) -> bool {
        matches!(self.start, Start::LiveIn | Start::Parameter)
    }

    /// Whether the value is in this register when the block is left.
    pub fn leaves(&self) -> bool {
        self.end == End::Leaves && self.start != Start::Dropped
    }

    pub fn points(&self) -> Range<usize> {
        self.from as usize..self.to as usize + 1
    }
}

/// A value on one side of an edge, and its segment there unless it is in memory.
#[derive(Clone, Copy)]
pub struct Side {
    pub value: VReg,
    pub segment: PackedOption<SegmentId>,
}

/// A value that crosses an edge, or an argument that becomes a parameter.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub from: Side,
    pub to: Side,
    pub is_argument: bool,
    pub frequency: f32,
}

/// The parts of the tables of [`Segments`] that belong to one block.
#[derive(Clone, Default)]
pub struct BlockSegments {
    /// Those made at its entry, and the rest.
    pub arriving: Range<u32>,
    pub inner: Range<u32>,
    /// In `leaving`.
    pub leaving: Range<usize>,
    /// In `transfers`: of the edge from the branch that leads here, and of the jump that ends it.
    pub after_branch: Range<usize>,
    pub before_jump: Range<usize>,
}

/// The segments of a function.
#[derive(Default)]
pub struct Segments {
    pub all: PrimaryMap<SegmentId, Segment>,
    pub blocks: SecondaryMap<Block, BlockSegments>,
    pub leaving: Vec<SegmentId>,
    /// In reverse postorder of the blocks that they come from.
    pub transfers: Vec<Transfer>,
    /// Segments that are fixed operands: to which register, and how often.
    pub hints: Vec<(SegmentId, Reg, f32)>,
    /// Segments that a copy or a select joins, and what sharing a register saves.
    pub affinities: Vec<(SegmentId, SegmentId, f32)>,
    /// Whether any value is ever out of the registers.
    pub any_evicted: bool,
}

impl Segments {
    /// The segments that hold a value when `block` is entered.
    pub fn entering(&self, block: Block) -> impl Iterator<Item = SegmentId> {
        self.blocks[block].arriving.clone().map(SegmentId).filter(|&id| self.all[id].enters())
    }

    /// The segments that hold a value when `block` is left.
    pub fn leaving(&self, block: Block) -> impl Iterator<Item = SegmentId> {
        self.leaving[self.blocks[block].leaving.clone()].iter().copied().filter(|&id| self.all[id].leaves())
    }

    /// Lists the transfers of every edge. A value that stays in memory has none.
    pub fn connect(&mut self, function: &Function, cfg: &Cfg, uses: &Uses) {
        let mut transfers = Vec::with_capacity(self.all.len());
        let (mut before, mut after) = (Lookup::new(function), Lookup::new(function));
        for &block in cfg.order() {
            before.set(self, self.leaving(block));
            let last = function[block].terminator();
            for &next in &function[block].successors {
                after.set(self, self.entering(next));
                let first = transfers.len();
                let frequency = function[if last.op == Op::Jump { block } else { next }].frequency;
                let transfer = |from, to, is_argument| Transfer {
                    from: before.side(from),
                    to: after.side(to),
                    is_argument,
                    frequency,
                };
                for &value in uses.liveness.live_in(next) {
                    if before.has(value) || after.has(value) {
                        transfers.push(transfer(value, value, false));
                    }
                }
                for (argument, &parameter) in last.used().zip(&function[next].parameters) {
                    if uses.values[parameter].is_read {
                        transfers.push(transfer(argument, parameter, true));
                    }
                }
                match last.op {
                    Op::Jump => self.blocks[block].before_jump = first..transfers.len(),
                    _ => self.blocks[next].after_branch = first..transfers.len(),
                }
            }
        }
        self.transfers = transfers;
    }
}

/// Finds a value's segment among those at one border of a block.
pub struct Lookup {
    segments: Vec<PackedOption<SegmentId>>,
    values: Vec<VReg>,
}

impl Lookup {
    pub fn new(function: &Function) -> Lookup {
        Lookup { segments: vec![None.into(); function.vregs.len()], values: Vec::new() }
    }

    /// Forgets all segments but `border`.
    pub fn set(&mut self, segments: &Segments, border: impl Iterator<Item = SegmentId>) {
        for value in self.values.drain(..) {
            self.segments[value.index()] = None.into();
        }
        for id in border {
            self.segments[segments.all[id].value.index()] = id.into();
            self.values.push(segments.all[id].value);
        }
    }

    pub fn has(&self, value: VReg) -> bool {
        self.segments[value.index()].is_some()
    }

    fn side(&self, value: VReg) -> Side {
        Side { value, segment: self.segments[value.index()] }
    }
}
