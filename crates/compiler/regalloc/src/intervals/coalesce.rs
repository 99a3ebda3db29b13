//! Aggressive coalescing: the two ends of a copy become one value whenever their ranges do not meet.
//!
//! The most frequent copies go first. This undoes what leaving SSA did to a loop variable, and ties a
//! select's result to the value that it keeps. A constant stays apart, so that it can be rematerialised.
//! Nothing is merged in a function that calls `setjmp`: a second return may read a value that
//! seemed dead, so its slot must not pass to another.

use super::Intervals;
use super::numbering::Segment;
use super::range::{Range, Wish};
use mcc_mir::VReg;
use mcc_mir::log::Event;

/// A merge copies both ranges, so a range with more segments and references than this grows no further.
const LARGEST_MERGE: usize = 1024;

impl Intervals<'_> {
    pub(super) fn coalesce(&mut self) {
        if !self.function.calls_returns_twice {
            self.copies().into_iter().for_each(|(_, to, from)| self.merge(to, from));
        }
        for vreg in self.function.vregs.keys() {
            self.values[vreg] = self.leader(vreg).into();
        }
        // A copy within one value is no longer a reference to it.
        for (value, range) in self.ranges.iter_mut() {
            let is_own = |other: VReg| self.values[other] == value.into();
            range.references.retain(|it| !matches!(it.wish, Wish::Copy(other) if is_own(other)));
            range.join_segments();
        }
    }

    fn copies(&self) -> Vec<(f32, VReg, VReg)> {
        let mut copies = Vec::new();
        for block in self.function.blocks.values() {
            for inst in &block.insts {
                let Some(to) = inst.defined().next() else { continue };
                let sources =
                    inst.partners().into_iter().flatten().filter(|&it| self.constants[it].is_none());
                copies.extend(sources.map(|from| (block.frequency, to, from)));
            }
        }
        copies.sort_by(|a, b| b.0.total_cmp(&a.0));
        copies
    }

    fn leader(&self, mut vreg: VReg) -> VReg {
        while self.value_of(vreg) != vreg {
            vreg = self.value_of(vreg);
        }
        vreg
    }

    fn merge(&mut self, a: VReg, b: VReg) {
        let size = |range: &Range| range.segments.len() + range.references.len();
        let mut ends = [self.leader(a), self.leader(b)];
        ends.sort_by_key(|&end| size(&self.ranges[end]));
        let [merged, kept] = ends;
        let (small, large) = (&self.ranges[merged], &self.ranges[kept]);
        if merged == kept || size(large) > LARGEST_MERGE || meet(&small.segments, &large.segments) {
            return;
        }
        self.log.record(|| Event::Coalesced(kept, merged));
        self.values[merged] = kept.into();
        let variable = self.function[kept].variable.or(self.function[merged].variable);
        self.function.vregs[kept].variable = variable;
        let small = std::mem::take(&mut self.ranges[merged]);
        let large = &mut self.ranges[kept];
        large.segments.extend(small.segments);
        large.segments.sort();
        large.references.extend(small.references);
        large.references.sort_by_key(|reference| reference.point);
    }
}

fn meet(few: &[Segment], many: &[Segment]) -> bool {
    few.iter().any(|segment| {
        let next = many.partition_point(|other| other.end <= segment.start);
        many.get(next).is_some_and(|other| other.start < segment.end)
    })
}
