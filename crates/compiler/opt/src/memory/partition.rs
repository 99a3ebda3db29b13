//! Which slots can live in values, and how to cut each into parts.
//!
//! A slot qualifies if it is only loaded, stored, copied and filled, at constant offsets.
//! Overlapping accesses share a part, and bytes that are only copied get parts of their own.
//! Any cut is correct, since an access may span parts; a good one needs no shifts or masks.

use crate::transform::edit::alignment_at;
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{BinaryOp, Cfg, Function, MemoryType, Op, Slot, Value, table};
use smallvec::SmallVec;
use std::ops::Range;

/// A slot that is copied to or from stays in memory if it has more parts than this.
const MAX_COPIED_PARTS: usize = 20;
/// How many copies in a row a slot's layout is carried along.
const LAYOUT_ROUNDS: usize = 4;

/// Some bytes of a slot that become one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub slot: Slot,
    pub offset: u64,
    /// The variable holds what a load of this would give.
    pub memory: MemoryType,
}

impl Part {
    pub fn size(self) -> u64 {
        self.memory.size().into()
    }

    pub fn end(self) -> u64 {
        self.offset + self.size()
    }
}

/// A slot, and an offset in it.
pub type Place = (Slot, u64);

/// The parts of all the slots that qualify.
pub struct Partition {
    /// By slot, then by offset.
    pub parts: Vec<Part>,
    places: SecondaryMap<Value, Option<Place>>,
    /// For each slot that qualifies, its stretch of `parts`.
    stretches: Vec<Option<Range<usize>>>,
}

/// How one slot is used.
#[derive(Clone, Default)]
struct Usage {
    pinned: bool,
    copied: bool,
    /// Offset, whether it is a store, and type. Loads sort first, since only they tell the sign.
    accesses: SmallVec<[(u64, bool, MemoryType); 2]>,
    /// Offset, size and alignment of the copies out of it.
    copied_out: Vec<(u64, u64, u64)>,
}

impl Usage {
    /// Returns whether the access is new. The list is kept sorted.
    fn add(&mut self, access: (u64, bool, MemoryType)) -> bool {
        self.accesses.binary_search(&access).map_err(|place| self.accesses.insert(place, access)).is_err()
    }
}

impl Partition {
    /// Returns `None` if no slot qualifies.
    pub fn new(function: &Function, cfg: &Cfg) -> Option<Partition> {
        let mut survey = Survey {
            function,
            places: table(function.values.len()),
            usages: vec![Usage::default(); function.slots.len()],
            copies: Vec::new(),
        };
        for (value, inst) in &function.values {
            if let Op::Slot(slot) = inst.op {
                survey.places[value] = Some((slot, 0));
            }
        }
        for &block in cfg.order() {
            for &inst in &function[block].insts {
                survey.visit(inst);
            }
            for value in function[block].terminator.uses() {
                survey.pin(value);
            }
        }
        survey.share_layouts();

        let mut parts = Vec::new();
        let mut worthwhile = false;
        let stretch = |(index, usage): (usize, &Usage)| {
            let own = if usage.pinned { None } else { cut(Slot::new(index), usage) }?;
            worthwhile |= usage.copied || !own.is_empty();
            parts.extend_from_slice(&own);
            Some(parts.len() - own.len()..parts.len())
        };
        let stretches = survey.usages.iter().enumerate().map(stretch).collect();
        worthwhile.then_some(Partition { parts, places: survey.places, stretches })
    }

    /// Where `address` points, if into a slot that qualifies.
    pub fn place(&self, address: Value) -> Option<Place> {
        self.places[address].filter(|(slot, _)| self.stretches[slot.index()].is_some())
    }

    /// The indices of the parts that overlap `size` bytes at `place`.
    pub fn overlapping(&self, (slot, offset): Place, size: u64) -> Range<usize> {
        let stretch = self.stretches[slot.index()].clone().unwrap_or_default();
        let own = &self.parts[stretch.clone()];
        let first = own.partition_point(|part| part.end() <= offset);
        let end = if size == 0 { first } else { own.partition_point(|part| part.offset < offset + size) };
        stretch.start + first..stretch.start + end
    }
}

struct Survey<'a> {
    function: &'a Function,
    places: SecondaryMap<Value, Option<Place>>,
    usages: Vec<Usage>,
    /// The two ends and the size of each copy between slots.
    copies: Vec<(Place, Place, u64)>,
}

impl Survey<'_> {
    fn pin(&mut self, value: Value) {
        if let Some((slot, _)) = self.places[value] {
            self.usages[slot.index()].pinned = true;
        }
    }

    /// The usage and offset for `size` bytes at `address`. An access that is volatile or out of bounds pins the slot.
    fn touch(&mut self, address: Value, size: u64, volatile: bool) -> Option<(&mut Usage, u64)> {
        let (slot, offset) = self.places[address]?;
        let usage = &mut self.usages[slot.index()];
        usage.pinned |=
            volatile || offset.checked_add(size).is_none_or(|end| end > self.function.slots[slot].size);
        (!usage.pinned).then_some((usage, offset))
    }

    fn visit(&mut self, value: Value) {
        let args = &self.function[value].args;
        match self.function[value].op {
            Op::Binary(BinaryOp::Offset) if let Some(bytes) = self.function.as_int(args[1]) => {
                if let Some((slot, offset)) = self.places[args[0]] {
                    self.places[value] = Some((slot, offset.wrapping_add(bytes as u64)));
                }
            }
            Op::Load(access) | Op::Store(access) => {
                if let Some((usage, offset)) = self.touch(args[0], access.size().into(), access.volatile) {
                    usage.add((offset, args.len() > 1, access.memory));
                }
                for &stored in &args[1..] {
                    self.pin(stored);
                }
            }
            Op::Begin | Op::End => {}
            Op::Fill { size, .. } => {
                if let Some((usage, _)) = self.touch(args[0], size, false) {
                    usage.copied = true;
                }
            }
            Op::Copy { size, align, volatile } => {
                if let Some((usage, _)) = self.touch(args[0], size, volatile) {
                    usage.copied = true;
                }
                if let Some((usage, offset)) = self.touch(args[1], size, volatile) {
                    usage.copied = true;
                    usage.copied_out.push((offset, size, align.into()));
                }
                if let (Some(to), Some(from)) = (self.places[args[0]], self.places[args[1]]) {
                    self.copies.push((to, from, size));
                }
            }
            _ => {
                for &arg in args {
                    self.pin(arg);
                }
            }
        }
    }

    /// Lets each end of a copy see the accesses of the other, so that both are cut alike.
    fn share_layouts(&mut self) {
        self.copies.sort_unstable();
        self.copies.dedup();
        for _ in 0..LAYOUT_ROUNDS {
            let mut changed = false;
            let both_ways = self.copies.iter().flat_map(|&(a, b, size)| [(a, b, size), (b, a, size)]);
            for ((to, to_offset), (from, from_offset), size) in both_ways {
                let source = &self.usages[from.index()];
                if source.pinned
                    || source.accesses.len() > 4 * MAX_COPIED_PARTS
                    || self.usages[to.index()].pinned
                {
                    continue;
                }
                for (offset, is_store, memory) in source.accesses.clone() {
                    if offset >= from_offset && offset + u64::from(memory.size()) <= from_offset + size {
                        changed |=
                            self.usages[to.index()].add((offset - from_offset + to_offset, is_store, memory));
                    }
                }
            }
            if !changed {
                break;
            }
        }
    }
}

/// The parts of one slot, unless there would be too many.
fn cut(slot: Slot, usage: &Usage) -> Option<SmallVec<[Part; 4]>> {
    let mut parts = SmallVec::<[Part; 4]>::new();
    let mut rest = &usage.accesses[..];
    while let Some(&(start, ..)) = rest.first() {
        let mut end = start + 1;
        let overlaps = |&&(offset, _, memory): &&(u64, bool, MemoryType)| {
            (offset < end).then(|| end = end.max(offset + u64::from(memory.size()))).is_some()
        };
        let (group, after) = rest.split_at(rest.iter().take_while(overlaps).count());
        let mut whole =
            group.iter().map(|access| access.2).filter(|memory| u64::from(memory.size()) == end - start);
        match whole.next() {
            Some(memory) => parts.push(Part { slot, offset: start, memory }),
            None => cover(&mut parts, slot, start..end, start, 8)?,
        }
        rest = after;
    }
    for &(start, size, align) in &usage.copied_out {
        if parts.len() > MAX_COPIED_PARTS {
            return None;
        }
        let (mut next, end) = (start, start + size);
        for index in 0..parts.len() {
            let part = parts[index];
            cover(&mut parts, slot, next..part.offset.min(end), start, align)?;
            next = next.max(part.end());
        }
        cover(&mut parts, slot, next..end, start, align)?;
        parts.sort_unstable_by_key(|part| part.offset);
    }
    (!usage.copied || parts.len() <= MAX_COPIED_PARTS).then_some(parts)
}

/// Adds integer parts for `bytes`, as wide as an alignment of `align` at `origin` allows.
fn cover(
    parts: &mut SmallVec<[Part; 4]>,
    slot: Slot,
    bytes: Range<u64>,
    origin: u64,
    align: u64,
) -> Option<()> {
    if bytes.end.saturating_sub(bytes.start) > 8 * MAX_COPIED_PARTS as u64 {
        return None;
    }
    parts.extend(pieces(bytes, origin, align).map(|(offset, memory)| Part { slot, offset, memory }));
    Some(())
}

/// Cuts `bytes` into the fewest integers that are aligned, given an alignment of `align` at `origin`.
pub fn pieces(mut bytes: Range<u64>, origin: u64, align: u64) -> impl Iterator<Item = (u64, MemoryType)> {
    std::iter::from_fn(move || {
        let left = bytes.end.checked_sub(bytes.start)?.checked_ilog2()?;
        let (offset, size) = (bytes.start, alignment_at(align.min(8), bytes.start - origin).min(1 << left));
        bytes.start += size;
        Some((offset, MemoryType::int(size as u32, size >= 4)))
    })
}
