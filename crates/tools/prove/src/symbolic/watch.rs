//! What is known of one byte besides its value: its type, its lifetime, and whether it has been written.
//!
//! The byte may be any byte, so what is proved of it holds of all. If a change is wrong in one of these
//! ways, it is so at some byte, and the solver is free to watch that one.

use crate::smt::{Term, Terms};
use mcc_ir::{Access, TypeClass};

/// The address of the byte. To compare two memories is to compare them there.
pub fn watched(terms: &Terms) -> Term {
    terms.call("watched", 64, &[])
}

/// Whether it is among the `size` bytes at `address`, which is a multiple of `align`.
pub fn is_watched(t: &Terms, address: Term, size: Term, align: u32) -> Term {
    if t.value(size) != Some(align.into()) {
        return t.below(t.sub(watched(t), address), size);
    }
    // The solver finds equal bits far easier than a difference.
    let upper_bits = |address| t.extract(address, align.ilog2(), 64 - align.ilog2());
    t.equal(upper_bits(watched(t)), upper_bits(address))
}

/// The state of the watched byte on one path.
#[derive(Clone, Copy)]
pub struct Watch {
    /// Those of the last store to it. Zero agrees with everything.
    class: Term,
    member: Term,
    /// The alignment of the live slot that it is in; 0 if it is in none.
    pub slot_alignment: Term,
    pub is_written: Term,
}

fn type_of(t: &Terms, access: Access) -> [Term; 2] {
    let class = if access.class == TypeClass::Any { 0 } else { access.class as u64 + 1 };
    [t.constant(4, class), t.constant(32, access.member.into())]
}

impl Watch {
    /// A byte with no type, in no slot, and not written.
    pub fn blank(t: &Terms) -> Watch {
        let (class, member, slot_alignment) = (t.constant(4, 0), t.constant(32, 0), t.constant(32, 0));
        Watch { class, member, slot_alignment, is_written: t.truth(false) }
    }

    /// `a` if `condition` holds, and otherwise `b`.
    pub fn choose(t: &Terms, condition: Term, a: Watch, b: Watch) -> Watch {
        Watch {
            class: t.ite(condition, a.class, b.class),
            member: t.ite(condition, a.member, b.member),
            slot_alignment: t.ite(condition, a.slot_alignment, b.slot_alignment),
            is_written: t.ite(condition, a.is_written, b.is_written),
        }
    }

    /// With whatever type the caller or a callee left it, which stays the same within one `era`.
    pub fn of_any_type(self, t: &Terms, era: Term) -> Watch {
        Watch { class: t.call("class", 4, &[era]), member: t.call("member", 32, &[era]), ..self }
    }

    /// After a write, which is a store if it has an `access`.
    pub fn written(self, t: &Terms, access: Option<Access>) -> Watch {
        let blank = Watch::blank(t);
        let [class, member] = access.map_or([blank.class, blank.member], |access| type_of(t, access));
        Watch { class, member, is_written: t.truth(true), ..self }
    }

    /// Whether a load of it by `access` is undefined.
    pub fn excludes(self, t: &Terms, access: Access) -> Term {
        let parts = [self.class, self.member].into_iter().zip(type_of(t, access));
        t.any(
            parts.map(|(own, claimed)| t.not(t.any([t.is(own, 0), t.is(claimed, 0), t.equal(own, claimed)]))),
        )
    }

    /// Whether others may do with it all that they could with `old`, and it is written only if that is.
    pub fn refines(self, t: &Terms, old: Watch) -> Term {
        t.all([
            t.or(t.is(self.class, 0), t.equal(self.class, old.class)),
            t.or(t.is(self.member, 0), t.equal(self.member, old.member)),
            t.not(t.below(self.slot_alignment, old.slot_alignment)),
            t.or(t.not(self.is_written), old.is_written),
        ])
    }
}
