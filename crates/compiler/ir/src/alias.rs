//! Which objects may overlap: the one rule for the optimiser and the schedulers.

use crate::{Slot, Symbol, Value};

/// The object that a pointer leads into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    /// A stack slot.
    Slot(Slot),
    /// Named data.
    Symbol(Symbol),
    /// What this value points to, which nothing not derived from it reaches:
    /// a `restrict` or aggregate parameter, or the result of an allocation.
    Exclusive(Value),
    /// What this parameter of the function points to.
    Argument(Value),
    /// Memory that nothing writes. Only machine IR says so.
    ReadOnly,
    /// Any object whose address has escaped.
    Escaped,
    /// Any object: the pointer is newer than the analysis.
    Anything,
}

/// A [`Base`], and whether pointers of unknown origin can lead to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Object {
    /// Which object.
    pub base: Base,
    /// Whether its address has got out.
    pub escaped: bool,
}

impl Object {
    /// What a pointer of unknown origin leads to.
    pub const UNKNOWN: Object = Object { base: Base::Escaped, escaped: true };

    /// Constant data.
    pub const READ_ONLY: Object = Object { base: Base::ReadOnly, escaped: true };

    /// Whether the two may be the same object and be written, at any time in one run of the function.
    pub fn may_overlap(self, other: Object) -> bool {
        match (self.base, other.base) {
            (Base::ReadOnly, _) | (_, Base::ReadOnly) => false,
            (Base::Anything, _) | (_, Base::Anything) => true,
            (Base::Escaped, _)
            | (_, Base::Escaped)
            | (Base::Argument(_), Base::Argument(_) | Base::Symbol(_))
            | (Base::Symbol(_), Base::Argument(_)) => self.escaped && other.escaped,
            (a, b) => a == b,
        }
    }
}
