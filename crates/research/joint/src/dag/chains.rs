//! Chain decomposition: the fewest chains that cover a partial order, and its largest antichain.
//!
//! Match each element to at most one that may follow it. Every matched pair joins two chains into
//! one, so a maximum matching leaves the fewest. By Dilworth's theorem there are as many as the
//! largest set of elements of which none follows another, and König's construction finds that set.
//!
//! Cost: a search for an augmenting path from each element, O(n²) operations on sets.

use super::Set;

/// A minimum decomposition.
#[derive(Clone, Debug)]
pub struct Chains {
    /// For each element, all that may follow it.
    followers: Vec<Set>,
    previous: [Option<u8>; Set::CAPACITY],
    /// The elements that have one before them in their chain.
    linked: Set,
    /// The last element of each chain.
    tails: Set,
}

impl Chains {
    /// Decomposes `members`. `followers` is a strict partial order: transitive, and with no element after itself.
    pub fn new(members: Set, followers: impl Fn(usize) -> Set) -> Chains {
        let mut table = vec![Set::EMPTY; members.iter().last().map_or(0, |last| last + 1)];
        members.iter().for_each(|member| table[member] = followers(member) & members);
        let mut chains =
            Chains { followers: table, previous: [None; _], linked: Set::EMPTY, tails: Set::EMPTY };
        // What a search that failed has seen stays a dead end until the matching changes.
        let mut seen = Set::EMPTY;
        for member in members.iter() {
            if chains.link(member, &mut seen) {
                seen = Set::EMPTY;
            } else {
                chains.tails |= Set::of(member);
            }
        }
        chains
    }

    /// Finds a follower for `member`, if need be by finding another for that one's present partner.
    fn link(&mut self, member: usize, seen: &mut Set) -> bool {
        let next = (self.followers[member] - self.linked).first().or_else(|| {
            while let Some(next) = (self.followers[member] - *seen).first() {
                *seen |= Set::of(next);
                if self.previous[next].is_some_and(|partner| self.link(partner.into(), seen)) {
                    return Some(next);
                }
            }
            None
        });
        if let Some(next) = next {
            self.previous[next] = Some(member as u8);
            self.linked |= Set::of(next);
        }
        next.is_some()
    }

    /// How many chains there are.
    pub fn count(&self) -> usize {
        self.tails.len()
    }

    /// The chains, each from first to last.
    pub fn iter(&self) -> impl Iterator<Item = Vec<usize>> {
        self.tails.iter().map(|tail| {
            let mut chain: Vec<_> =
                std::iter::successors(Some(tail), |&member| self.previous[member].map(usize::from)).collect();
            chain.reverse();
            chain
        })
    }

    /// A largest antichain: what alternating paths from the tails reach as a leader but not as a follower.
    pub fn antichain(&self) -> Set {
        let (mut leaders, mut followed, mut frontier) = (Set::EMPTY, Set::EMPTY, self.tails);
        while !frontier.is_empty() {
            leaders |= frontier;
            let new = frontier.flat_map(|member| self.followers[member]) - followed;
            followed |= new;
            frontier = new.iter().filter_map(|next| self.previous[next].map(usize::from)).collect();
        }
        leaders - followed
    }
}
