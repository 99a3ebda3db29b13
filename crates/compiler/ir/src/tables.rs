//! Small containers that several passes share.

use cranelift_entity::{EntityRef, SecondaryMap};

/// A side table with `count` entries from the start. One that grows as it is written is slow to fill.
pub fn table<K: EntityRef, V: Clone + Default>(count: usize) -> SecondaryMap<K, V> {
    let mut table = SecondaryMap::new();
    table.resize(count);
    table
}

/// A list for each of `n` indices, all in one allocation.
#[derive(Clone, Debug)]
pub struct Lists<T> {
    pub(crate) starts: Vec<u32>,
    pub(crate) items: Vec<T>,
}

impl<T: Copy> Lists<T> {
    /// Groups `pairs` by their index, which is below `count`, keeping their order.
    pub fn group(count: usize, pairs: &[(u32, T)]) -> Lists<T> {
        let mut starts = vec![0u32; count + 2];
        for &(index, _) in pairs {
            starts[index as usize + 2] += 1;
        }
        for index in 2..starts.len() {
            starts[index] += starts[index - 1];
        }
        // Filling moves each list's start up by one place, to where it belongs.
        let mut items: Vec<T> = pairs.iter().map(|pair| pair.1).collect();
        for &(index, item) in pairs {
            let next = &mut starts[index as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        }
        Lists { starts, items }
    }

    /// The list of `index`.
    pub fn get(&self, index: usize) -> &[T] {
        &self.items[self.places(index)]
    }

    /// Where that list lies among all the items.
    pub(crate) fn places(&self, index: usize) -> std::ops::Range<usize> {
        self.starts[index] as usize..self.starts[index + 1] as usize
    }
}

/// Disjoint sets, each named by its *leader*. At first each key is alone.
#[derive(Clone, Debug)]
pub struct UnionFind<K: EntityRef>(SecondaryMap<K, Option<K>>);

impl<K: EntityRef> Default for UnionFind<K> {
    fn default() -> Self {
        UnionFind(SecondaryMap::new())
    }
}

impl<K: EntityRef> UnionFind<K> {
    /// Whether `key` leads its set.
    pub fn is_leader(&self, key: K) -> bool {
        self.0[key].is_none()
    }

    /// The leader of the set that has `key`.
    #[inline]
    pub fn leader(&self, mut key: K) -> K {
        while let Some(parent) = self.0[key] {
            key = parent;
        }
        key
    }

    /// The same, and shortens the way there for the next time.
    #[inline]
    pub fn find(&mut self, mut key: K) -> K {
        let leader = self.leader(key);
        while key != leader {
            key = self.0[key].replace(leader).unwrap_or(leader);
        }
        leader
    }

    /// Merges the set that `merged` leads into another, which `kept` leads.
    pub fn merge(&mut self, kept: K, merged: K) {
        self.0[merged] = Some(kept);
    }
}
