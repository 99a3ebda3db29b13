//! Live intervals: what the allocators that work on a line of instructions share.
//!
//! A *value* is a set of virtual registers that coalescing has merged. Its [`Range`] may be cut
//! into *pieces*, each named by a new virtual register of the same variable. An allocator only gives
//! each piece a place. The code is not touched until [`Intervals::finish`], which adds the moves
//! between pieces, so points never need renumbering.
//!
//! | Part | Job |
//! |---|---|
//! | [`numbering`], [`build`] | the line, and the ranges on it |
//! | [`coalesce`] | merges the ends of copies |
//! | [`unions`] | what each register holds |
//! | [`hints`] | which of several free registers is best |
//! | [`resolve`] | writes the code |

mod build;
mod coalesce;
mod hints;
pub mod numbering;
pub mod range;
mod resolve;
pub mod unions;

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use mcc_mir::{Function, Liveness, Log, VReg, leave_ssa};
use mcc_regalloc::cost::{self, Constants};
use mcc_regalloc::moves::Location;
use mcc_regalloc::{Event, palette};
use mcc_target::{Reg, RegSet, Registers};
use numbering::{Numbering, Point, Segment};
use range::Range;
use std::collections::BTreeMap;

/// A function in the middle of allocation.
pub struct Intervals<'a> {
    pub function: &'a mut Function,
    pub log: &'a mut Log,
    pub registers: Registers,
    pub numbering: Numbering,
    /// Empty for a register that was merged into another, or cut into pieces.
    pub ranges: SecondaryMap<VReg, Range>,
    /// The registers whose first use would cost a save and a restore.
    pub unsaved: RegSet,
    pub liveness: Liveness,
    pub constants: Constants,
    /// The value that a register was merged into, or is a piece of.
    values: SecondaryMap<VReg, PackedOption<VReg>>,
    is_cut: SecondaryMap<VReg, bool>,
    /// For the values that are cut: from a value and the start of a segment to its end and its piece.
    pieces: BTreeMap<(VReg, Point), (Point, VReg)>,
    /// Where each value is when it is in no register. All its pieces share that.
    homes: SecondaryMap<VReg, Option<Location>>,
    first_slot: usize,
}

/// What a cut leaves.
pub struct Pieces {
    /// One for each group of windows.
    pub inside: Vec<VReg>,
    /// All that no window covers.
    pub rest: Option<VReg>,
}

impl<'a> Intervals<'a> {
    /// Leaves SSA form, builds the ranges and coalesces them.
    pub fn new(function: &'a mut Function, registers: Registers, log: &'a mut Log) -> Intervals<'a> {
        leave_ssa(function);
        let constants = cost::constants(function);
        build::fold_constant_copies(function, &constants);
        let numbering = Numbering::new(function);
        let liveness = Liveness::new(function, &numbering.cfg);
        let mut intervals = Intervals {
            ranges: build::ranges(function, &numbering, &liveness, &constants),
            unsaved: palette::unsaved(function),
            first_slot: function.slots.len(),
            function,
            log,
            registers,
            numbering,
            liveness,
            constants,
            values: SecondaryMap::new(),
            is_cut: SecondaryMap::new(),
            pieces: BTreeMap::new(),
            homes: SecondaryMap::new(),
        };
        intervals.coalesce();
        intervals
    }

    /// The ranges to allocate. A value that only moves write and nothing reads needs no place.
    pub fn initial(&self) -> Vec<VReg> {
        let matters = |range: &Range| range.is_read() || range.writes().any(|write| write.needs_register);
        self.ranges.iter().filter(|(_, range)| matters(range)).map(|(vreg, _)| vreg).collect()
    }

    pub fn value_of(&self, vreg: VReg) -> VReg {
        self.values[vreg].expand().unwrap_or(vreg)
    }

    /// Whether `piece` is computed again rather than stored.
    pub fn is_constant(&self, piece: VReg) -> bool {
        self.constants[self.value_of(piece)].is_some()
    }

    /// The piece that holds `vreg` at `point`. For a value that is whole, it must be live there.
    fn piece_at(&self, vreg: VReg, point: Point) -> Option<VReg> {
        let value = self.value_of(vreg);
        if !self.is_cut[value] {
            return Some(value);
        }
        let (_, &(end, piece)) = self.pieces.range((value, 0)..=(value, point)).next_back()?;
        (point < end).then_some(piece)
    }

    fn place_at(&self, vreg: VReg, point: Point) -> Option<Location> {
        self.ranges[self.piece_at(vreg, point)?].place
    }

    /// The registers of `piece`'s class.
    pub fn class_registers(&self, piece: VReg) -> RegSet {
        self.registers.of(self.function[piece].class)
    }

    /// Those of them that no call overwrites while it is live.
    pub fn allowed(&self, piece: VReg) -> RegSet {
        let segments = self.ranges[piece].segments.iter();
        segments.fold(self.class_registers(piece), |allowed, &it| allowed - self.numbering.disturbed(it))
    }

    pub fn assign(&mut self, piece: VReg, reg: Reg) {
        self.log.record(|| Event::Assigned(piece, reg));
        self.ranges[piece].place = Some(Location::Reg(reg));
        self.unsaved.remove(reg);
    }

    /// Sends `piece` to memory. Returns a minimal piece for each reference that still needs a register.
    pub fn spill(&mut self, piece: VReg) -> Vec<VReg> {
        let (value, range) = (self.value_of(piece), &self.ranges[piece]);
        let constant = self.constants[value];
        self.log.record(|| match constant {
            Some(_) => Event::Rematerialised(piece),
            None => Event::Spilled(piece, range.spill_cost()),
        });
        let needy = range.references.iter().filter(|reference| reference.needs_register);
        let mut windows: Vec<_> = needy.map(|reference| Segment::at(reference.point)).collect();
        windows.dedup();
        let pieces = match windows.is_empty() {
            true => Pieces { inside: Vec::new(), rest: Some(piece) },
            false => self.cut(piece, windows.into_iter().zip(0..)),
        };
        if let Some(rest) = pieces.rest {
            let new_slot = || Location::Slot(self.function.add_spill_slot(self.function[value].variable));
            let home = self.homes[value].or(constant.map(Location::Constant)).unwrap_or_else(new_slot);
            (self.homes[value], self.ranges[rest].place) = (Some(home), Some(home));
        }
        pieces.inside
    }

    /// Cuts `whole` along `windows`, which are in order and disjoint; each comes with the number of its group.
    /// Unless the rest goes to memory, a value must not flow across the border of a window at an odd point.
    pub fn cut(&mut self, whole: VReg, windows: impl IntoIterator<Item = (Segment, usize)>) -> Pieces {
        let mut parts = std::mem::take(&mut self.ranges[whole]).divide(windows).into_iter();
        let value = self.value_of(whole);
        self.is_cut[value] = true;
        let mut name = |range: Range| {
            range.segments.first()?;
            let piece = self.function.split_off(whole, self.log);
            // Each old segment starts where a new one does, so this overwrites every old entry.
            self.pieces.extend(range.segments.iter().map(|it| ((value, it.start), (it.end, piece))));
            (self.values[piece], self.ranges[piece]) = (value.into(), range);
            Some(piece)
        };
        Pieces { rest: parts.next().and_then(&mut name), inside: parts.filter_map(name).collect() }
    }
}
