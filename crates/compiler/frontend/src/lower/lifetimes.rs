//! Marks where the lifetime of each object in the frame begins and ends.
//!
//! A block's objects live for the block, and a temporary until the end of its statement. A missing end only
//! makes a lifetime longer, so it is always safe.

use super::builder::Builder;
use super::place::Place;
use crate::tree::{Label, LocalId, Stmt};
use crate::types::Type;
use cranelift_entity::SecondaryMap;
use mcc_ir::checks::Check;
use mcc_ir::{BinaryOp, Op, Value};

/// A jump ends at most this many lifetimes, which keeps the code linear in the source.
const MOST_ENDED_BY_A_JUMP: usize = 32;

/// The objects that are alive at the place being lowered.
#[derive(Default)]
pub struct Lifetimes {
    /// Their slots, the youngest last, each with its variable unless it is a temporary.
    alive: Vec<(Value, Option<LocalId>)>,
    /// How many of them are still alive at each label of a loop or `switch`. At a named label, none is.
    at_label: SecondaryMap<Label, usize>,
    /// How many of them no jump may end: an expression is half evaluated, and needs its temporaries.
    pinned: usize,
}

impl Builder<'_, '_, '_> {
    /// A new object that lasts until the end of the statement.
    pub fn temporary(&mut self, ty: Type) -> Place {
        let place = self.allocate(ty, self.types.alignment(ty), None);
        self.begin_lifetime(place, None);
        place
    }

    /// Lets `objects` live until the end of the statement.
    pub fn begin_lifetimes(&mut self, objects: &[LocalId]) {
        for &object in objects {
            self.begin_lifetime(self.locals[object], Some(object));
        }
    }

    fn begin_lifetime(&mut self, place: Place, local: Option<LocalId>) {
        // An over-aligned object lies some way into its slot.
        let slot = self.function.as_binary(place.base, BinaryOp::Offset).map_or(place.base, |(slot, _)| slot);
        self.emit(Op::Begin, mcc_ir::Type::Void, &[slot]);
        self.lifetimes.alive.push((slot, local));
    }

    fn end_lifetime(&mut self, (slot, local): (Value, Option<LocalId>)) {
        if let Some(local) = local.filter(|_| self.is_instrumented) {
            let declaration = self.local_declaration(local);
            self.hook(Check::EndOfScope(declaration), &[self.locals[local].base]);
        }
        self.emit(Op::End, mcc_ir::Type::Void, &[slot]);
    }

    /// Lowers `statement`, and ends the lifetimes that began in it.
    pub fn statement(&mut self, statement: &Stmt) {
        let older = self.lifetimes.alive.len();
        self.statement_of_kind(statement);
        for object in self.lifetimes.alive.split_off(older) {
            self.end_lifetime(object);
        }
    }

    /// Lowers the statements of a statement expression.
    pub fn statement_within_expression(&mut self, statement: &Stmt) {
        let outer = std::mem::replace(&mut self.lifetimes.pinned, self.lifetimes.alive.len());
        self.statement(statement);
        self.lifetimes.pinned = outer;
    }

    /// Notes that whatever is alive here is alive at `label` too.
    pub fn keep_alive_at(&mut self, label: Label) {
        self.lifetimes.at_label[label] = self.lifetimes.alive.len();
    }

    /// Ends the lifetimes that a jump to `target` leaves; with no target, all.
    pub fn end_lifetimes_before(&mut self, target: Option<Label>) {
        let Lifetimes { alive, at_label, pinned } = &self.lifetimes;
        let kept = target.map_or(0, |label| at_label[label]).max(*pinned);
        for index in (kept..alive.len()).rev().take(MOST_ENDED_BY_A_JUMP) {
            // The checker sees a return for itself.
            let (slot, local) = self.lifetimes.alive[index];
            self.end_lifetime((slot, target.and(local)));
        }
    }
}
