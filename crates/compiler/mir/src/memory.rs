//! Alias facts: what a load or store may touch.

use crate::{Slot, Symbol};
use mcc_ir::Access;

/// The object that an address points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Object {
    /// Anything whose address has escaped.
    Unknown,
    /// Memory that nothing writes.
    ReadOnly,
    /// A stack slot, and whether its address escapes.
    Slot(Slot, bool),
    /// Static data, and whether its address escapes.
    Symbol(Symbol, bool),
    /// What the pointer with this number points to, and whether it is the only way there:
    /// it is a parameter, perhaps `restrict`, or a fresh allocation.
    Parameter(u32, bool),
}

impl Object {
    /// Whether the two can share a byte that either access writes.
    pub fn may_overlap(self, other: Object) -> bool {
        use Object::*;
        match (self, other) {
            (ReadOnly, _) | (_, ReadOnly) => false,
            _ if self == other => true,
            (Slot(_, escapes) | Symbol(_, escapes), Unknown)
            | (Unknown, Slot(_, escapes) | Symbol(_, escapes)) => escapes,
            // A pointer of unknown origin may be a copy of a `restrict` parameter.
            (Parameter(..), Unknown) | (Unknown, Parameter(..)) => true,
            (Parameter(_, restrict), Symbol(_, escapes)) | (Symbol(_, escapes), Parameter(_, restrict)) => {
                escapes && !restrict
            }
            (Parameter(_, first), Parameter(_, second)) => !first && !second,
            _ => false,
        }
    }
}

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
