//! One value for each register class.

use crate::RegClass;
use std::ops::{Add, Index, IndexMut, Sub};

/// A table that a [`RegClass`] indexes. Sums and differences are taken class by class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PerClass<T>(pub [T; RegClass::ALL.len()]);

impl<T> PerClass<T> {
    /// Has what `value` gives for each class.
    pub fn from_fn(value: impl FnMut(RegClass) -> T) -> PerClass<T> {
        PerClass(RegClass::ALL.map(value))
    }

    /// The value of each class in turn.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    /// Has `value` for every class.
    pub const fn all(value: T) -> PerClass<T>
    where
        T: Copy,
    {
        PerClass([value; _])
    }
}

impl<T> Index<RegClass> for PerClass<T> {
    type Output = T;
    fn index(&self, class: RegClass) -> &T {
        &self.0[class as usize]
    }
}

impl<T> IndexMut<RegClass> for PerClass<T> {
    fn index_mut(&mut self, class: RegClass) -> &mut T {
        &mut self.0[class as usize]
    }
}

impl<T: Copy + Add<Output = T>> Add for PerClass<T> {
    type Output = PerClass<T>;
    fn add(self, other: PerClass<T>) -> PerClass<T> {
        PerClass::from_fn(|class| self[class] + other[class])
    }
}

impl<T: Copy + Sub<Output = T>> Sub for PerClass<T> {
    type Output = PerClass<T>;
    fn sub(self, other: PerClass<T>) -> PerClass<T> {
        PerClass::from_fn(|class| self[class] - other[class])
    }
}
