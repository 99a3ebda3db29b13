//! The choice of a register for a segment that has no reservation, or whose register is occupied.
//!
//! In falling order of importance: it survives the segment's calls; it is not reserved
//! for another segment meanwhile; it costs no save; it spares a move; it makes instructions
//! compress; and it has been free for longest, which leaves the scheduler the most freedom.

use super::plan::Plan;
use super::segments::Segment;
use super::uses::Point;
use crate::palette::{self, PRESERVED, narrow};
use mcc_target::{Reg, RegSet};

/// How many points past the end of a segment are searched for the next reservation.
const LOOKAHEAD: usize = 128;

/// With no more open registers free than this, they are packed tightly around the reservations.
const CROWDED: usize = 4;

/// What a choice depends on, besides the plan.
pub struct Choice<'a> {
    pub segment: &'a Segment,
    /// The registers that could hold it now. Never empty.
    pub free: RegSet,
    /// Those that would cost a save.
    pub unopened: RegSet,
    /// Whether a move in this block costs more than a save.
    pub is_hot: bool,
    /// Those that would spare a move.
    pub preferred: RegSet,
    /// The register of an operand that dies, since most compressed instructions overwrite one.
    pub overwritable: RegSet,
    pub freed_at: &'a [Point; Reg::COUNT],
}

impl Choice<'_> {
    pub fn make(&self, plan: &Plan) -> Reg {
        let points = self.segment.points();
        let mut choices = narrow(self.free, !self.segment.forbidden);
        if !self.is_hot {
            choices = narrow(choices, !self.unopened);
        }
        let unreserved = choices - plan.reserved_in(points.clone());
        if unreserved.is_empty() {
            let open = narrow(choices, !self.unopened);
            choices =
                plan.reserved[points.clone()].iter().fold(open, |choices, &here| narrow(choices, !here));
        } else {
            choices = narrow(unreserved, !self.unopened);
        }
        choices = narrow(choices, self.preferred);
        if (2..=CROWDED).contains(&choices.len()) {
            // The register that is reserved soonest is of the least use to longer segments.
            let mut ahead = plan.reserved[points.end..].iter().take(LOOKAHEAD);
            choices =
                ahead.find(|&&here| !(here & choices).is_empty()).map_or(choices, |&here| here & choices);
        }
        choices = narrow(narrow(choices, !PRESERVED | self.overwritable), self.overwritable);
        let best =
            palette::cheapest(choices, self.unopened).iter().min_by_key(|reg| self.freed_at[reg.index()]);
        best.expect("eviction left a register free")
    }
}
