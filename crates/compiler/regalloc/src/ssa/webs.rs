//! Webs: sets of things that are never live together, and so can share one register or one slot.

use super::uses::Point;
use smallvec::SmallVec;
use std::collections::BTreeMap;

/// The first and last points of each stretch.
type Stretches = SmallVec<[(Point, Point); 2]>;

/// A web with more stretches is searched through an index, so that joining many to it is not quadratic.
const MAX_SCANNED: usize = 16;

/// A union-find forest over indices, whose roots know where their webs are live.
pub struct Webs {
    parents: Vec<u32>,
    stretches: Vec<Stretches>,
    /// For the root of a large web, each stretch's first point by its last.
    indexes: BTreeMap<usize, BTreeMap<Point, Point>>,
}

impl Webs {
    /// Each of `count` members in a web of its own, live nowhere.
    pub fn new(count: usize) -> Webs {
        Webs {
            parents: (0..count as u32).collect(),
            stretches: vec![Stretches::new(); count],
            indexes: BTreeMap::new(),
        }
    }

    pub fn root(&mut self, mut member: usize) -> usize {
        while self.parents[member] as usize != member {
            self.parents[member] = self.parents[self.parents[member] as usize];
            member = self.parents[member] as usize;
        }
        member
    }

    /// Joins two webs that are known not to overlap, before any stretch is added.
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.parents[a.max(b)] = a.min(b) as u32;
    }

    /// Adds a stretch to the web of `member`, after all that it has, and before any `try_join`.
    pub fn extend(&mut self, member: usize, from: Point, to: Point) {
        let root = self.root(member);
        match self.stretches[root].last_mut() {
            Some(last) if last.1 + 1 == from => last.1 = to,
            _ => self.stretches[root].push((from, to)),
        }
    }

    /// Where the web with this root is live, in no particular order.
    pub fn stretches(&self, root: usize) -> &[(Point, Point)] {
        &self.stretches[root]
    }

    /// Joins two webs unless they overlap or are one already. Returns the root of the union.
    pub fn try_join(&mut self, a: usize, b: usize) -> Option<usize> {
        let mut roots = [self.root(a), self.root(b)];
        roots.sort_by_key(|&root| self.stretches[root].len());
        let [small, large] = self.stretches.get_disjoint_mut(roots).ok()?;
        if large.len() > MAX_SCANNED {
            let by_end = |&(from, to): &(Point, Point)| (to, from);
            let index = self.indexes.entry(roots[1]).or_insert_with(|| large.iter().map(by_end).collect());
            if small.iter().any(|&(from, to)| index.range(from..).next().is_some_and(|next| *next.1 <= to)) {
                return None;
            }
            index.extend(small.iter().map(by_end));
            self.indexes.remove(&roots[0]);
        } else if small.iter().any(|&(from, to)| large.iter().any(|other| other.0 <= to && from <= other.1)) {
            return None;
        }
        large.append(small);
        self.parents[roots[0]] = roots[1] as u32;
        Some(roots[1])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_large_web_refuses_only_what_overlaps_it() {
        let count = 3 * MAX_SCANNED;
        let mut webs = Webs::new(count + 1);
        for member in 0..count {
            webs.extend(member, 10 * member as Point, 10 * member as Point + 4);
        }
        let (last, rival) = (count - 1, count);
        webs.extend(rival, 14, 17);
        for member in (0..last).rev() {
            assert!(webs.try_join(last, member).is_some());
        }
        assert_eq!(webs.try_join(last, rival), None);
        let root = webs.root(0);
        assert_eq!(webs.stretches(root).len(), count);
    }
}
