//! Lets a tool outside the simulator look at each instruction before it runs.

use crate::call_stack::CallStack;
use crate::cpu::{Cpu, Flow, Operation};
use crate::memory::Memory;
use crate::{Cause, linux};
use mcc_target::{Instruction, Reg};
use mcc_timing::{Cost, Stall};
use std::ops::{Index, IndexMut, Range};

/// Takes over the running of blocks: straight runs of instructions, of which only the last may jump.
pub trait Inspector {
    /// Whether each instruction is to be a block by itself, and so be timed by itself.
    fn wants_single_steps(&self) -> bool {
        false
    }

    /// Studies a new block, given with the address of each instruction. Gives the number that it will go by.
    fn prepare(&mut self, code: &[(u64, Instruction)]) -> u32;

    /// No block that has been prepared will run again.
    fn forget_blocks(&mut self);

    /// Runs the block with this `number`, through `hart`.
    fn run_block(&mut self, number: u32, hart: &mut Hart) -> Next;
}

/// What follows [`Inspector::run_block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Next {
    /// The block has run to its end or to a trap, and the program goes on from there.
    Onward,
    /// It goes on at this address instead.
    Jump(u64),
    /// The run ends.
    Stop,
}

/// The machine, at the start of a block. Index it by a register.
pub struct Hart<'a> {
    pub(crate) cpu: &'a mut Cpu,
    pub(crate) memory: &'a mut Memory,
    pub(crate) calls: &'a CallStack,
    pub(crate) operations: &'a [Operation],
    pub(crate) end: u64,
    pub(crate) cycles: u64,
    pub(crate) last_cost: &'a Cost,
    /// How the latest instruction ended.
    pub(crate) flow: Flow,
}

impl Hart<'_> {
    /// Runs the instructions at these `positions` of the block. Returns false if one of them traps.
    #[inline(always)]
    pub fn run(&mut self, positions: Range<usize>) -> bool {
        self.flow = self.cpu.run(&self.operations[positions], self.end, self.memory);
        !matches!(self.flow, Flow::Trap(..))
    }

    /// The position of the instruction that has just trapped, and why it did.
    pub fn trap(&mut self) -> Option<(usize, Cause)> {
        let Flow::Trap(position, trap) = self.flow else { return None };
        Some((position, linux::platform::cause_of(trap, self.cpu, self.memory)))
    }

    /// The cycles before this block.
    pub fn cycles(&self) -> u64 {
        self.cycles
    }

    /// The cycles that the block before this one stalled for, by cause.
    pub fn last_stalls(&self) -> Vec<(&'static str, u64)> {
        let all = Stall::ALL.iter().zip(self.last_cost.stalls);
        all.filter(|&(_, cycles)| cycles > 0).map(|(cause, cycles)| (cause.name(), cycles)).collect()
    }

    /// The addresses of the calls in progress, innermost first, each with the stack pointer at the time.
    pub fn calls(&self) -> impl Iterator<Item = (u64, u64)> {
        self.calls.innermost_first()
    }

    /// The bytes at `address`, if the program can read them.
    #[inline]
    pub fn load<const N: usize>(&mut self, address: u64) -> Option<[u8; N]> {
        self.memory.cached(address).copied().or_else(|| self.memory.load(address).ok())
    }

    /// The memory that the system has written since this was last asked.
    pub fn take_system_writes(&mut self) -> Vec<Range<u64>> {
        std::mem::take(&mut self.memory.system_writes)
    }
}

impl Index<Reg> for Hart<'_> {
    type Output = u64;

    #[inline(always)]
    fn index(&self, register: Reg) -> &u64 {
        &self.cpu[register]
    }
}

impl IndexMut<Reg> for Hart<'_> {
    fn index_mut(&mut self, register: Reg) -> &mut u64 {
        &mut self.cpu[register]
    }
}
