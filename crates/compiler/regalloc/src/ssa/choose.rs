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

/// With no more registers to choose from than this, they are packed tightly around the reservations.
const CROWDED: usize = 4;

/// What the instruction that starts a segment would like of its register.
#[derive(Clone, Copy, Default)]
pub struct Wishes {
    /// Those that would spare a move.
    pub preferred: RegSet,
    /// Those of the operands, since most compressed instructions overwrite one.
    pub overwritable: RegSet,
    /// Those that would cost a move.
    pub shunned: RegSet,
}

impl Wishes {
    pub fn for_one_of(preferred: RegSet) -> Wishes {
        Wishes { preferred, ..Wishes::default() }
    }
}

/// What a choice depends on, besides the plan.
pub struct Choice<'a> {
    pub segment: &'a Segment,
    /// The registers that could hold it now. Never empty.
    pub free: RegSet,
    /// Those that would cost a save.
    pub unsaved: RegSet,
    /// Whether a move in this block costs more than a save.
    pub is_hot: bool,
    pub wishes: Wishes,
    /// When each register last became free.
    pub freed_at: &'a [Point; Reg::COUNT],
}

impl Choice<'_> {
    pub fn make(&self, plan: &Plan) -> Reg {
        let points = self.segment.points();
        let mut choices = narrow(self.free, !self.segment.forbidden);
        // In a cold block a move is cheaper than a save, so a reservation gives way first.
        if !self.is_hot {
            choices = narrow(choices, !self.unsaved);
        }
        let unreserved = choices - plan.reserved_in(points.clone());
        if unreserved.is_empty() {
            // All are reserved somewhere in the segment. Take one that stays free for longest.
            choices = narrow(choices, !self.unsaved);
            for &here in &plan.reserved[points.clone()] {
                choices = narrow(choices, !here);
            }
        } else {
            choices = narrow(unreserved, !self.unsaved);
        }
        choices = narrow(choices, self.wishes.preferred);
        if (2..=CROWDED).contains(&choices.len()) {
            // The register that is reserved soonest is of the least use to longer segments.
            let mut ahead = plan.reserved[points.end..].iter().take(LOOKAHEAD);
            if let Some(&here) = ahead.find(|&&here| !(here & choices).is_empty()) {
                choices &= here;
            }
        }
        choices = narrow(choices, !PRESERVED | self.wishes.overwritable);
        choices = narrow(choices, self.wishes.overwritable);
        let best =
            palette::cheapest(choices, self.unsaved).iter().min_by_key(|reg| self.freed_at[reg.index()]);
        best.expect("eviction left a register free")
    }
}
