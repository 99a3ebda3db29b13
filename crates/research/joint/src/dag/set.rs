//! A set of the nodes or values of one window, in a single integer.

use derive_more::{BitAnd, BitOr, BitOrAssign};
use std::ops::{Sub, SubAssign};

/// A set of numbers below [`Set::CAPACITY`]. It iterates in rising order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, BitAnd, BitOr, BitOrAssign)]
pub struct Set(u128);

impl Set {
    /// One more than the greatest member.
    pub const CAPACITY: usize = u128::BITS as usize;
    /// The set with no member.
    pub const EMPTY: Set = Set(0);

    /// The set of `member` alone.
    pub fn of(member: usize) -> Set {
        Set(1 << member)
    }

    /// The set of the numbers below `count`, which is less than the capacity.
    pub fn below(count: usize) -> Set {
        Set((1 << count) - 1)
    }

    /// Whether it has `member`.
    pub fn contains(self, member: usize) -> bool {
        self.meets(Set::of(member))
    }

    /// Whether the two have a member in common.
    pub fn meets(self, other: Set) -> bool {
        self.0 & other.0 != 0
    }

    /// Whether it has no member.
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// How many members it has.
    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    /// The least member.
    #[inline]
    pub fn first(self) -> Option<usize> {
        (!self.is_empty()).then(|| self.0.trailing_zeros() as usize)
    }

    /// The members.
    #[inline]
    pub fn iter(mut self) -> impl Iterator<Item = usize> + Clone {
        std::iter::from_fn(move || self.first().inspect(|_| self.0 &= self.0 - 1))
    }

    /// The members that pass `test`.
    #[inline]
    pub fn filter(self, test: impl Fn(usize) -> bool) -> Set {
        self.iter().filter(|&member| test(member)).collect()
    }

    /// The union of the sets that `image` gives for the members.
    #[inline]
    pub fn flat_map(self, image: impl Fn(usize) -> Set) -> Set {
        self.iter().fold(Set::EMPTY, |union, member| union | image(member))
    }
}

impl FromIterator<usize> for Set {
    #[inline]
    fn from_iter<I: IntoIterator<Item = usize>>(members: I) -> Set {
        members.into_iter().fold(Set::EMPTY, |set, member| set | Set::of(member))
    }
}

impl Sub for Set {
    type Output = Set;
    fn sub(self, other: Set) -> Set {
        Set(self.0 & !other.0)
    }
}

impl SubAssign for Set {
    fn sub_assign(&mut self, other: Set) {
        *self = *self - other;
    }
}
