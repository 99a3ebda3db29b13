//! Interned spellings: equal text gets the same small number.

use rustc_hash::FxHashMap;
use std::borrow::Cow;
use std::sync::Arc;

/// A spelling in a [`Names`] table. Names are numbered densely, in the order first seen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(u32);

impl Name {
    /// The name that was interned `index`-th.
    pub const fn from_index(index: usize) -> Name {
        Name(index as u32)
    }

    /// The position of this name in its table, for dense side tables.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The table of spellings. It holds bytes, since a string literal need not be UTF-8.
#[derive(Debug, Default)]
pub struct Names {
    numbers: FxHashMap<Arc<[u8]>, Name>,
    spellings: Vec<Arc<[u8]>>,
}

impl Names {
    /// The name for `spelling`, which is added if it is new.
    pub fn intern(&mut self, spelling: &[u8]) -> Name {
        if let Some(name) = self.find(spelling) {
            return name;
        }
        let name = Name::from_index(self.spellings.len());
        let spelling: Arc<[u8]> = spelling.into();
        self.spellings.push(spelling.clone());
        self.numbers.insert(spelling, name);
        name
    }

    /// The name for `spelling`, if it has been interned.
    pub fn find(&self, spelling: &[u8]) -> Option<Name> {
        self.numbers.get(spelling).copied()
    }

    /// The exact spelling of `name`.
    pub fn bytes(&self, name: Name) -> &[u8] {
        &self.spellings[name.index()]
    }

    /// The spelling of `name` as text, with U+FFFD for bytes that are not UTF-8.
    pub fn text(&self, name: Name) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(name))
    }
}
