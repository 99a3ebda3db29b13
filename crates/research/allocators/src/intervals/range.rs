//! A live range: where a value, or a piece of one, needs a place, and what reads and writes it there.

use super::numbering::{Point, Segment, is_write};
use mcc_mir::VReg;
use mcc_regalloc::moves::Location;
use mcc_target::Reg;
use smallvec::SmallVec;

/// Added to a range's length in points when it is weighed, so that among short ranges use counts most.
const LENGTH_BIAS: f32 = 50.0;

/// The register that would save a move at a reference.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wish {
    None,
    /// The calling convention's.
    Fixed(Reg),
    /// That of the other end of a copy.
    Copy(VReg),
    /// That of a select's result, or of a value that it may keep.
    Tied(VReg),
}

/// A read or a write.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    pub point: Point,
    /// What it costs if the value is in memory.
    pub cost: f32,
    /// A fixed operand or one end of a copy does not: the move that it implies can reach memory.
    pub needs_register: bool,
    pub wish: Wish,
}

#[derive(Clone, Debug, Default)]
pub struct Range {
    /// In order and disjoint. Each write starts a segment.
    pub segments: SmallVec<[Segment; 2]>,
    /// In order.
    pub references: SmallVec<[Reference; 2]>,
    /// Where it lives, once that is decided.
    pub place: Option<Location>,
}

impl Range {
    /// From its first point to its last, holes included.
    pub fn hull(&self) -> Segment {
        Segment { start: self.segments[0].start, end: self.segments[self.segments.len() - 1].end }
    }

    /// How many points it has.
    pub fn length(&self) -> u32 {
        self.segments.iter().map(|segment| segment.end - segment.start).sum()
    }

    /// The cost of the loads and stores that it needs in memory.
    pub fn spill_cost(&self) -> f32 {
        self.references.iter().fold(0.0, |sum, reference| sum + reference.cost)
    }

    /// Whether spilling would free nothing: it is one operand, or a result that only the next instruction reads.
    pub fn is_minimal(&self) -> bool {
        let Segment { start, end } = self.hull();
        let is_needed = |point| self.references.iter().any(|it| it.point == point && it.needs_register);
        end - start <= 1 + u32::from(is_write(start)) && (start..end).all(is_needed)
    }

    /// Its claim to a register: its spill cost for each point that it would hold one.
    pub fn weight(&self) -> f32 {
        let density = self.spill_cost() / (self.length() as f32 + LENGTH_BIAS);
        if self.is_minimal() { f32::INFINITY } else { density.min(f32::MAX) }
    }

    pub fn is_read(&self) -> bool {
        self.references.iter().any(|reference| !is_write(reference.point))
    }

    pub fn writes(&self) -> impl Iterator<Item = &Reference> {
        self.references.iter().filter(|reference| is_write(reference.point))
    }

    pub fn is_written_at(&self, point: Point) -> bool {
        is_write(point) && self.references.binary_search_by_key(&point, |it| it.point).is_ok()
    }

    pub fn register(&self) -> Option<Reg> {
        if let Some(Location::Reg(reg)) = self.place { Some(reg) } else { None }
    }

    /// What lies outside all `windows`, then what lies in each group of them. Any part may be empty.
    pub fn divide(self, windows: impl IntoIterator<Item = (Segment, usize)>) -> Vec<Range> {
        let mut parts = vec![Range::default()];
        let (mut windows, mut references) =
            (windows.into_iter().peekable(), self.references.iter().peekable());
        for Segment { mut start, end } in self.segments {
            while start < end {
                while windows.next_if(|(window, _)| window.end <= start || window.is_empty()).is_some() {}
                let (index, stop) = match windows.peek() {
                    Some(&(window, group)) if window.start <= start => (group + 1, window.end.min(end)),
                    next => (0, next.map_or(end, |(window, _)| window.start.min(end))),
                };
                parts.resize_with(parts.len().max(index + 1), Range::default);
                let part = &mut parts[index];
                part.references
                    .extend(std::iter::from_fn(|| references.next_if(|it| it.point < stop).copied()));
                part.segments.push(Segment { start, end: stop });
                start = stop;
            }
        }
        parts.iter_mut().for_each(Range::join_segments);
        parts
    }

    /// Joins the segments that touch, unless a write parts them.
    pub fn join_segments(&mut self) {
        let mut segments = std::mem::take(&mut self.segments);
        segments.dedup_by(|next, last| {
            let flows = last.end == next.start && !self.is_written_at(next.start);
            last.end = if flows { next.end } else { last.end };
            flows
        });
        self.segments = segments;
    }
}
