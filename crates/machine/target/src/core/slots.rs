//! Whether a set of instructions can share a cycle, in one addition.
//!
//! An instruction may have a choice of pipes, so the question is one of bipartite matching: on the
//! U74, `add` then `ld` fit together only if the `add` leaves the memory pipe to the load. Hall's
//! theorem answers it without a search. A matching exists exactly when no *group* of pipes is the
//! only choice of more instructions than it has pipes, and the groups that matter are the unions of
//! overlapping choices. The U74 has three: {A}, {B} and {A, B}.
//!
//! So a cycle is one counter for each group and one for the issue width. The counters are packed
//! into a word, and each starts so that going over its capacity carries into its top bit.

const COUNTER_BITS: usize = 5;
const COUNTERS: usize = u128::BITS as usize / COUNTER_BITS;
/// The greatest capacity of a counter.
pub(super) const MAX_CAPACITY: u32 = (1 << (COUNTER_BITS - 1)) - 1;
/// One counter is kept for the issue width.
pub(super) const MAX_GROUPS: usize = COUNTERS - 1;
/// A one in the lowest bit of every counter.
const ONES: u128 = ((1 << (COUNTERS * COUNTER_BITS)) - 1) / ((1 << COUNTER_BITS) - 1);
const TOP_BITS: u128 = ONES << (COUNTER_BITS - 1);

/// The room left in one cycle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slots(u128);

/// The room that one instruction takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Demand(u128);

impl Slots {
    /// A cycle with no room.
    pub const FULL: Slots = Slots(ONES * MAX_CAPACITY as u128);

    /// What is left after one more instruction, or `None` if it does not fit.
    #[inline]
    pub fn take(self, demand: Demand) -> Option<Slots> {
        let counters = self.0 + demand.0;
        (counters & TOP_BITS == 0).then_some(Slots(counters))
    }
}

/// The groups of pipes that can run out, each as a bit set.
pub(super) struct Groups(Vec<u16>);

impl Groups {
    /// The groups for instructions with these choices, or `None` if there are too many.
    pub fn new(choices: &[u16]) -> Option<Groups> {
        let mut groups = choices.to_vec();
        groups.sort_unstable();
        groups.dedup();
        let mut next = 0;
        while let Some(&group) = groups.get(next) {
            for &choice in choices {
                if group & choice != 0 && !groups.contains(&(group | choice)) {
                    groups.push(group | choice);
                }
            }
            if groups.len() > MAX_GROUPS {
                return None;
            }
            next += 1;
        }
        Some(Groups(groups))
    }

    pub fn empty_cycle(&self, issue_width: u32) -> Slots {
        let capacities = self.0.iter().map(|group| group.count_ones());
        Slots(Slots::FULL.0 - pack(issue_width, capacities))
    }

    pub fn demand(&self, choice: u16) -> Demand {
        Demand(pack(1, self.0.iter().map(|group| u32::from(choice & !group == 0))))
    }
}

fn pack(width: u32, groups: impl Iterator<Item = u32>) -> u128 {
    let counters = std::iter::once(width).chain(groups).enumerate();
    counters.map(|(index, count)| u128::from(count) << (index * COUNTER_BITS)).sum()
}
