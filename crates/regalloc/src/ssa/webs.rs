//! Webs: sets of things that are never live together, and so can share one register or one slot.

use super::uses::Point;
use smallvec::SmallVec;

/// The first and last points of each stretch, in rising order.
type Stretches = SmallVec<[(Point, Point); 2]>;

/// A union-find forest over indices, whose roots know where their webs are live.
pub struct Webs {
    parents: Vec<u32>,
    stretches: Vec<Stretches>,
}

impl Webs {
    /// Each of `count` members in a web of its own, live nowhere.
    pub fn new(count: usize) -> Webs {
        Webs { parents: (0..count as u32).collect(), stretches: vec![Stretches::new(); count] }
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

    /// Adds a stretch to the web of `member`, after all that it has.
    pub fn extend(&mut self, member: usize, from: Point, to: Point) {
        let root = self.root(member);
        match self.stretches[root].last_mut() {
            Some(last) if last.1 + 1 == from => last.1 = to,
            _ => self.stretches[root].push((from, to)),
        }
    }

    /// Where the web with this root is live.
    pub fn stretches(&self, root: usize) -> &[(Point, Point)] {
        &self.stretches[root]
    }

    /// Joins two webs unless they overlap or are one already. Returns the root of the union.
    pub fn try_join(&mut self, a: usize, b: usize) -> Option<usize> {
        let mut roots = [self.root(a), self.root(b)];
        roots.sort_by_key(|&root| self.stretches[root].len());
        let [small, large] = self.stretches.get_disjoint_mut(roots).ok()?;
        let place = |large: &Stretches, from: Point| large.partition_point(|stretch| stretch.1 < from);
        if small.iter().any(|&(from, to)| large.get(place(large, from)).is_some_and(|next| next.0 <= to)) {
            return None;
        }
        let unchanged = small.first().map_or(large.len(), |first| place(large, first.0));
        large.append(small);
        large[unchanged..].sort();
        self.parents[roots[0]] = roots[1] as u32;
        Some(roots[1])
    }
}
