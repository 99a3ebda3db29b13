//! Branch prediction: two-bit counters chosen by address and history (McFarling's *gselect*), a ring
//! of return addresses, and the last target of every other indirect jump.

use crate::block::{Block, Exit, Link};
use crate::{Cycle, Stall};
use mcc_target::Branches;

/// Indirect jumps share an entry only if they are a multiple of 128 KiB apart.
const TARGETS: usize = 1 << 16;

/// A counter's first state depends on the branch that first uses it, so zero means unused.
const UNUSED: u8 = 0;
const STRONGLY_NOT_TAKEN: u8 = 1;
const WEAKLY_NOT_TAKEN: u8 = 2;
const WEAKLY_TAKEN: u8 = 3;
const STRONGLY_TAKEN: u8 = 4;

/// A break in the flow of instructions.
#[derive(Clone, Copy)]
pub(crate) struct Redirect {
    /// Cycles from the branch or jump to the next instruction.
    pub delay: Cycle,
    pub cause: Stall,
}

pub(crate) struct Predictor {
    rules: Branches,
    counters: Vec<u8>,
    history: u64,
    returns: Vec<u64>,
    top: usize,
    targets: Vec<u64>,
}

impl Predictor {
    pub fn new(rules: &Branches) -> Predictor {
        Predictor {
            rules: *rules,
            counters: vec![UNUSED; 1 << rules.index_bits],
            history: 0,
            returns: vec![0; rules.return_stack as usize],
            top: 0,
            targets: vec![0; TARGETS],
        }
    }

    /// Learns that control went from `block` to the address `next`, and says what that costs.
    #[inline]
    pub fn resolve(&mut self, block: &Block, next: u64) -> Option<Redirect> {
        let (is_taken, was_predicted) = match block.exit {
            Exit::FallThrough | Exit::ShortForward { .. } => return None,
            Exit::Branch { is_backward } => {
                let is_taken = next != block.end;
                (is_taken, self.branch(block.end, is_backward, is_taken))
            }
            Exit::Jump(_) => (true, true),
            Exit::JumpRegister(Link::Return) => (true, self.pop() == next),
            Exit::JumpRegister(_) => {
                let last = &mut self.targets[(block.end >> 1) as usize % TARGETS];
                (true, std::mem::replace(last, next) == next)
            }
        };
        if let Exit::Jump(Link::Call) | Exit::JumpRegister(Link::Call) = block.exit {
            self.push(block.end);
        }
        if was_predicted {
            is_taken.then_some(Redirect { delay: self.rules.taken.into(), cause: Stall::TakenBranch })
        } else {
            Some(Redirect { delay: self.rules.mispredicted.into(), cause: Stall::Misprediction })
        }
    }

    /// Trains a conditional branch's counter, and says whether it was right.
    #[inline]
    fn branch(&mut self, end: u64, is_backward: bool, is_taken: bool) -> bool {
        let index =
            ((end >> 1) << self.rules.history_bits | self.history) as usize & (self.counters.len() - 1);
        let counter = match self.counters[index] {
            UNUSED if is_backward => WEAKLY_TAKEN,
            UNUSED => WEAKLY_NOT_TAKEN,
            counter => counter,
        };
        self.counters[index] =
            (counter + 2 * u8::from(is_taken) - 1).clamp(STRONGLY_NOT_TAKEN, STRONGLY_TAKEN);
        self.history = (self.history << 1 | u64::from(is_taken)) & ((1 << self.rules.history_bits) - 1);
        (counter >= WEAKLY_TAKEN) == is_taken
    }

    fn push(&mut self, address: u64) {
        self.top = if self.top + 1 == self.returns.len() { 0 } else { self.top + 1 };
        self.returns[self.top] = address;
    }

    fn pop(&mut self) -> u64 {
        let address = self.returns[self.top];
        self.top = self.top.checked_sub(1).unwrap_or(self.returns.len() - 1);
        address
    }
}
