//! Aggressive coalescing: the two ends of a copy become one value whenever their ranges do not meet.
//!
//! The most frequent copies go first. This undoes what leaving SSA did to a loop variable, and ties a
//! select's result to the value that it keeps. A constant stays apart, so that it can be rematerialised.
//! Nothing is merged in a function that calls `setjmp`: a second return may read a value that
//! seemed dead, so its slot must not pass to another.

use super::Intervals;
use super::numbering::Segment;
use super::range::{Range, Wish};
use mcc_ir::UnionFind;
use mcc_mir::VReg;
use mcc_regalloc::Event;

/// A merge copies both ranges, so a range with more segments and references than this grows no further.
const LARGEST_MERGE: usize = 1024;

impl Intervals<'_> {
    pub(super) fn coalesce(&mut self) {
        let mut sets = UnionFind::default();
        if !self.function.calls_returns_twice {
            for (_, to, from) in self.copies() {
                self.merge(&mut sets, to, from);
            }
        }
        for vreg in self.function.vregs.keys() {
            self.values[vreg] = sets.find(vreg).into();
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

    fn merge(&mut self, sets: &mut UnionFind<VReg>, a: VReg, b: VReg) {
        let size = |range: &Range| range.segments.len() + range.references.len();
        let mut ends = [sets.find(a), sets.find(b)];
        ends.sort_by_key(|&end| size(&self.ranges[end]));
        let [merged, kept] = ends;
        let (small, large) = (&self.ranges[merged], &self.ranges[kept]);
        if merged == kept || size(large) > LARGEST_MERGE || meet(&small.segments, &large.segments) {
            return;
        }
        self.log.record(|| Event::Coalesced(kept, merged));
        sets.merge(kept, merged);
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
