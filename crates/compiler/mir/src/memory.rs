//! Alias facts: what a load or store may touch.

use mcc_ir::{Access, Object};

/// What a load or store touches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Memory {
    /// Its width, type class and volatility.
    pub access: Access,
    /// The object.
    pub object: Object,
    /// Names the value that `offset` is measured from. Within a block, equal names mean equal addresses.
    pub pointer: u32,
    /// In bytes.
    pub offset: i32,
}

impl Memory {
    /// Whether a `later` access of the same block, which may be a store, may touch one of these bytes.
    pub fn may_overlap(&self, later: &Memory, is_store: bool) -> bool {
        if self.pointer == later.pointer {
            let end = |memory: &Memory| i64::from(memory.offset) + i64::from(memory.access.size());
            return i64::from(self.offset) < end(later) && i64::from(later.offset) < end(self);
        }
        self.may_share_object(later, is_store)
    }

    /// The same, going only by objects and types, which hold between blocks too.
    pub fn may_share_object(&self, later: &Memory, is_store: bool) -> bool {
        // Types say what a load can read, but a store may reuse memory that had another type.
        self.object.may_overlap(later.object) && (is_store || !self.access.excludes(later.access))
    }
}
