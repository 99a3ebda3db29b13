//! Webs: sets of things that are never live together, and so can share one register or one slot.

use super::uses::Point;
use cranelift_entity::EntityRef;
use mcc_ir::UnionFind;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// The first and last points of each stretch.
type Stretches = SmallVec<[(Point, Point); 2]>;

/// A web with more stretches is searched through an index, so that joining many to it is not quadratic.
const MAX_SCANNED: usize = 16;

/// Disjoint sets, whose leaders know where their webs are live.
pub struct Webs<K: EntityRef> {
    sets: UnionFind<K>,
    stretches: Vec<Stretches>,
    /// For the leader of a large web, each stretch's first point by its last.
    indexes: BTreeMap<K, BTreeMap<Point, Point>>,
}

impl<K: EntityRef + Ord> Webs<K> {
    /// Each of `count` members in a web of its own, live nowhere.
    pub fn new(count: usize) -> Webs<K> {
        Webs {
            sets: UnionFind::default(),
            stretches: vec![Stretches::new(); count],
            indexes: BTreeMap::new(),
        }
    }

    /// The member that stands for the web of `member`.
    pub fn root(&mut self, member: K) -> K {
        self.sets.find(member)
    }

    /// Joins two webs that are known not to overlap, before any stretch is added.
    pub fn join(&mut self, a: K, b: K) {
        let (a, b) = (self.root(a), self.root(b));
        if a != b {
            self.sets.merge(a.min(b), a.max(b));
        }
    }

    /// Adds a stretch to the web of `member`, after all that it has, and before any `try_join`.
    pub fn extend(&mut self, member: K, from: Point, to: Point) {
        let stretches = &mut self.stretches[self.sets.find(member).index()];
        match stretches.last_mut() {
            Some(last) if last.1 + 1 == from => last.1 = to,
            _ => stretches.push((from, to)),
        }
    }

    /// Where the web with this root is live, in no particular order.
    pub fn stretches(&self, root: K) -> &[(Point, Point)] {
        &self.stretches[root.index()]
    }

    /// Joins two webs unless they overlap or are one already. Returns the root of the union.
    pub fn try_join(&mut self, a: K, b: K) -> Option<K> {
        let mut roots = [self.root(a), self.root(b)];
        roots.sort_by_key(|&root| self.stretches(root).len());
        let [small, large] = self.stretches.get_disjoint_mut(roots.map(K::index)).ok()?;
        let [merged, kept] = roots;
        if large.len() > MAX_SCANNED {
            let by_end = |&(from, to): &(Point, Point)| (to, from);
            let index = self.indexes.entry(kept).or_insert_with(|| large.iter().map(by_end).collect());
            // A stretch overlaps if the first one that ends after its start also starts before its end.
            if small.iter().any(|&(from, to)| index.range(from..).next().is_some_and(|next| *next.1 <= to)) {
                return None;
            }
            index.extend(small.iter().map(by_end));
            self.indexes.remove(&merged);
        } else if small.iter().any(|&(from, to)| large.iter().any(|other| other.0 <= to && from <= other.1)) {
            return None;
        }
        large.append(small);
        self.sets.merge(kept, merged);
        Some(kept)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_web_refuses_only_what_overlaps_it() {
        let count = 3 * MAX_SCANNED;
        let mut webs = Webs::new(count + 1);
        let value = mcc_mir::VReg::new;
        for member in 0..count {
            webs.extend(value(member), 10 * member as Point, 10 * member as Point + 4);
        }
        let (last, rival) = (value(count - 1), value(count));
        webs.extend(rival, 14, 17);
        for member in (0..count - 1).rev() {
            assert!(webs.try_join(last, value(member)).is_some());
        }
        assert_eq!(webs.try_join(last, rival), None);
        let root = webs.root(last);
        assert_eq!(webs.stretches(root).len(), count);
    }
}
