//! What the command line tells an allocator.

use mcc_target::Registers;

/// The settings of one allocation.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The registers that it may hand out.
    pub registers: Registers,
    /// How a graph colourer chooses its victims.
    pub spill_rule: SpillRule,
}

/// Which node to take out of the graph when every node has at least *k* neighbours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum SpillRule {
    /// The least spill cost for each neighbour.
    #[default]
    CostOverDegree,
    /// The most neighbours.
    MostConflicts,
    /// The fewest definitions and uses.
    FewestReferences,
    /// The one whose deepest reference is in the fewest loops.
    OutsideLoops,
}

impl From<Registers> for Settings {
    fn from(registers: Registers) -> Settings {
        Settings { registers, spill_rule: SpillRule::default() }
    }
}
