//! Where to cut a range that fits no register. The first method that applies is used:
//!
//! | Method | Pieces | Why it helps |
//! |---|---|---|
//! | by [`region`](super::region) | the part that fits one register, if that halves the spill code | it needs no eviction |
//! | by loop | one for each outermost loop that refers to the value | they are heavier than the whole |
//! | by block | one for each block with several references | the same |
//! | within a block | runs of references, parted by calls and long gaps | the same |
//! | by region | as above, for any gain | |
//!
//! What is left over is one more piece.

use super::Greedy;
use super::region::Region;
use crate::Event;
use crate::intervals::numbering::{Point, Segment};
use crate::intervals::range::Reference;
use mcc_mir::VReg;
use mcc_target::Reg;

impl Greedy<'_> {
    /// Cuts `whole` and queues its pieces. Returns whether any method applied.
    pub(super) fn split(&mut self, whole: VReg) -> bool {
        let spill_cost = self.intervals.ranges[whole].spill_cost();
        let region = Region::best(&self.intervals, &self.unions, whole).filter(|it| it.cost < spill_cost);
        if region.as_ref().is_none_or(|region| region.cost > spill_cost / 2.0)
            && let Some((method, windows)) = self.heavier_pieces(whole)
        {
            self.cut(whole, method, None, windows.into_iter().zip(0..));
            return true;
        }
        region.map(|region| self.cut_region(whole, region)).is_some()
    }

    /// Cuts `whole` if its spill code would then cost less than a callee-saved register, as around a rare call.
    pub(super) fn split_instead_of_opening(&mut self, whole: VReg) -> bool {
        let region = Region::best(&self.intervals, &self.unions, whole);
        let region = region.filter(|region| region.cost < self.intervals.save_cost());
        region.map(|region| self.cut_region(whole, region)).is_some()
    }

    fn cut_region(&mut self, whole: VReg, Region { reg, cost, windows }: Region) {
        self.cut(whole, "by region", Some((reg, cost)), windows.into_iter().map(|window| (window, 0)));
    }

    fn cut(
        &mut self,
        whole: VReg,
        method: &'static str,
        fitted: Option<(Reg, f32)>,
        windows: impl Iterator<Item = (Segment, usize)>,
    ) {
        let range = &self.intervals.ranges[whole];
        self.intervals.log.record(|| Event::Cut { whole: (whole, range.spill_cost()), method, fitted });
        let pieces = self.intervals.cut(whole, windows);
        for piece in pieces.inside.into_iter().chain(pieces.rest) {
            self.progress[piece].generation = self.progress[whole].generation + 1;
            self.enqueue(piece);
        }
    }

    fn heavier_pieces(&self, whole: VReg) -> Option<(&'static str, Vec<Segment>)> {
        let is_local = self.intervals.numbering.blocks_of(self.intervals.ranges[whole].hull()).len() == 1;
        let found = |method, windows: Vec<Segment>| (!windows.is_empty()).then_some((method, windows));
        if is_local {
            return found("within its block", self.runs(whole));
        }
        found("by loop", self.loops(whole)).or_else(|| found("by block", self.blocks(whole)))
    }

    /// The outermost loops that refer to `whole` without holding all of it.
    fn loops(&self, whole: VReg) -> Vec<Segment> {
        let (numbering, range) = (&self.intervals.numbering, &self.intervals.ranges[whole]);
        let hull = range.hull();
        let outermost = |reference: &Reference| {
            let innermost = numbering.loops.of(numbering.block_at(reference.point));
            let around = std::iter::successors(innermost, |&id| numbering.loops[id].parent);
            around
                .map(|id| numbering.loop_spans[id])
                .take_while(|span| span.intersection(hull) != hull)
                .last()
        };
        let mut windows: Vec<_> = range.references.iter().filter_map(outermost).collect();
        windows.dedup();
        windows
    }

    fn blocks(&self, whole: VReg) -> Vec<Segment> {
        let block = |reference: &Reference| self.intervals.numbering.block_at(reference.point);
        self.groups(whole, |a, b| block(a) == block(b))
    }

    /// Parts the references at calls or, if it crosses none, at the gaps that are no shorter than the mean.
    fn runs(&self, whole: VReg) -> Vec<Segment> {
        let range = &self.intervals.ranges[whole];
        let crosses_call =
            |start, end| !self.intervals.numbering.disturbed(Segment { start, end }).is_empty();
        let [first, .., last] = range.references[..] else { return Vec::new() };
        if crosses_call(first.point, last.point) {
            return self.groups(whole, |a, b| !crosses_call(a.point, b.point));
        }
        let mean = (last.point - first.point).div_ceil(range.references.len() as Point - 1);
        self.groups(whole, |a, b| b.point - a.point < mean)
    }

    /// A window on each run of references that belong `together`, unless it is one instruction's.
    fn groups(&self, whole: VReg, together: impl Fn(&Reference, &Reference) -> bool) -> Vec<Segment> {
        let references = &self.intervals.ranges[whole].references;
        let runs = references.chunk_by(|a, b| a.point / 2 == b.point / 2 || together(a, b));
        let window =
            |run: &[Reference]| Segment { start: run[0].point & !1, end: (run[run.len() - 1].point | 1) + 1 };
        let hull = self.intervals.ranges[whole].hull();
        runs.map(window).filter(|it| it.end - it.start > 2 && it.intersection(hull) != hull).collect()
    }
}
