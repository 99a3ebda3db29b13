//! Where cycles go. A *stall* is a cycle in which nothing issues or, out of order, nothing retires.

use crate::Cycle;
use mcc_target::Class;
use std::ops::AddAssign;

/// Why a cycle was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Stall {
    /// Waiting for an ALU's result; on the U74, for that of a late ALU.
    Alu,
    /// Waiting for a load.
    Load,
    /// Waiting for an integer multiplication.
    Multiply,
    /// Waiting for the floating-point unit.
    Float,
    /// Waiting for a division or square root, or for a busy divider.
    Divide,
    /// Fetching from the target of a correctly predicted branch or jump.
    TakenBranch,
    /// Recovering from a wrong prediction.
    Misprediction,
}

impl Stall {
    /// Every cause. `stall as usize` is its position here.
    pub const ALL: [Stall; 7] = [
        Self::Alu,
        Self::Load,
        Self::Multiply,
        Self::Float,
        Self::Divide,
        Self::TakenBranch,
        Self::Misprediction,
    ];

    /// The name in reports.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Alu => "alu",
            Self::Load => "load",
            Self::Multiply => "multiply",
            Self::Float => "float",
            Self::Divide => "divide",
            Self::TakenBranch => "taken_branch",
            Self::Misprediction => "misprediction",
        }
    }

    /// What to blame for time spent waiting on an instruction of this class.
    pub const fn waiting_for(class: Class) -> Stall {
        use Class::*;
        match class {
            Alu | BitManipulation | Branch | Jump | JumpRegister | System | Store | FloatStore => Stall::Alu,
            Load | FloatLoad | Atomic => Stall::Load,
            Multiply => Stall::Multiply,
            Divide32 | Divide64 | DivideSingle | DivideDouble | SqrtSingle | SqrtDouble => Stall::Divide,
            AddSingle | AddDouble | MultiplySingle | MultiplyDouble | FusedSingle | FusedDouble
            | FloatSimple | FloatCompare | ConvertToInt | ConvertFromInt | ConvertFloat | MoveToInt
            | MoveFromInt => Stall::Float,
        }
    }
}

/// The time that some code has taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    /// All cycles, stalls included.
    pub cycles: Cycle,
    /// Stall cycles, in the order of [`Stall::ALL`].
    pub stalls: [Cycle; Stall::ALL.len()],
}

impl AddAssign<&Cost> for Cost {
    #[inline]
    fn add_assign(&mut self, other: &Cost) {
        self.cycles += other.cycles;
        for (total, more) in self.stalls.iter_mut().zip(other.stalls) {
            *total += more;
        }
    }
}

/// Charges every cycle exactly once.
#[derive(Clone, Copy, Default)]
pub(crate) struct Clock {
    /// The first cycle not yet charged.
    pub next: Cycle,
}

impl Clock {
    /// Work is done in `cycle`; any idle cycles before it are the fault of `cause`.
    #[inline]
    pub fn work_at(&mut self, cycle: Cycle, cause: Stall, cost: &mut Cost) {
        self.idle_until(cycle, cause, cost);
        self.next = cycle + 1;
    }

    #[inline]
    pub fn idle_until(&mut self, cycle: Cycle, cause: Stall, cost: &mut Cost) {
        cost.stalls[cause as usize] += cycle.saturating_sub(self.next);
        self.next = self.next.max(cycle);
    }
}
