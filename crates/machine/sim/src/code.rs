//! Decodes guest code once, into blocks that end at the first branch, jump or system instruction.
//!
//! Counting is by block too: a run adds one to its block, and the counts are spread over the
//! instructions only when blocks are thrown away. As on hardware, code that changes itself must run
//! `fence.i` before the change is sure to be seen.

use crate::cpu::{Operation, Trap};
use crate::memory::{Access, Memory};
use mcc_target::{Class, Core, Extension, Instruction, Isa};
use mcc_timing::{Cost, Link};
use rustc_hash::FxHashMap;

/// The most instructions in a block.
pub(crate) const MAX_BLOCK: usize = 64;
/// Decoding starts afresh beyond this many instructions, which bounds the host's memory.
const CAPACITY: usize = 1 << 19;
/// A block's own records take about as much room as this many instructions.
const BLOCK_OVERHEAD: usize = 4;
const RECENT: usize = 1 << 14;

pub(crate) struct Block {
    pub start: u64,
    /// The address after the last instruction.
    pub end: u64,
    pub operations: Box<[Operation]>,
    pub link: Link,
    /// Whether it is the start of `malloc` or one of its kin, and the run keeps track of those.
    pub starts_allocator: bool,
    /// What an inspector knows it by.
    pub number: Option<u32>,
    pub timing: Option<mcc_timing::Block>,
    /// How often it ran to its end, and the time that took.
    pub runs: u64,
    /// In how many of those runs it went on elsewhere than at its end.
    pub taken: u64,
    pub cost: Cost,
}

impl Block {
    pub fn address_of(&self, index: usize) -> u64 {
        self.operations.get(index).map_or(self.end, |operation| self.start + u64::from(operation.offset))
    }
}

/// The instructions that the hart can run. Any other is illegal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Extensions {
    pub isa: Isa,
    pub is_float_on: bool,
}

impl Extensions {
    fn allow(self, instruction: &Instruction, size: u64) -> bool {
        let extension = instruction.opcode.extension();
        let is_float = matches!(extension, Extension::F | Extension::D);
        self.isa.has(extension) && (self.is_float_on || !is_float) && (self.isa.c || size == 4)
    }
}

pub(crate) struct Code<'a> {
    core: Option<&'a Core>,
    extensions: Extensions,
    /// The most instructions in a block.
    pub longest: usize,
    blocks: Vec<Block>,
    size: usize,
    by_address: FxHashMap<u64, u32>,
    /// A direct-mapped cache of `by_address`. An entry is a guess, checked against the block.
    recent: Box<[u32; RECENT]>,
}

impl<'a> Code<'a> {
    pub fn new(core: Option<&'a Core>) -> Code<'a> {
        Code {
            core,
            extensions: Extensions { isa: Isa::FULL, is_float_on: true },
            longest: MAX_BLOCK,
            blocks: Vec::new(),
            size: 0,
            by_address: FxHashMap::default(),
            recent: Box::new([0; RECENT]),
        }
    }

    /// The block that starts at `address`, if it was used lately.
    #[inline(always)]
    pub fn recent(&mut self, address: u64) -> Option<&mut Block> {
        let guess = self.recent[(address / 2) as usize % RECENT];
        self.blocks.get_mut(guess as usize).filter(|block| block.start == address)
    }

    /// Makes the block at `address` recent, decoding it if need be.
    pub fn prepare(&mut self, address: u64, memory: &mut Memory) -> Result<(), Trap> {
        if !self.by_address.contains_key(&address) {
            self.add(decode_block(address, self.longest, memory, self.extensions, self.core)?);
        }
        self.recent[(address / 2) as usize % RECENT] = self.by_address[&address];
        Ok(())
    }

    /// Replaces the recent block at `address` with its first `length` instructions. That fails if
    /// there are none, or if the program has overwritten them since they were decoded.
    pub fn shorten(&mut self, address: u64, length: usize, memory: &mut Memory) -> Option<&mut Block> {
        let old = self.recent(address).filter(|_| length > 0)?;
        if old.operations.len() != length {
            let end = old.address_of(length);
            let new = decode_block(address, length, memory, self.extensions, self.core).ok();
            // The old block stays in the list, for its counts.
            self.add(new.filter(|new| new.operations.len() == length && new.end == end)?);
            self.recent[(address / 2) as usize % RECENT] = self.by_address[&address];
        }
        self.recent(address)
    }

    /// The instructions of the recent block at `address`, with their addresses.
    pub fn instructions(&mut self, address: u64, memory: &mut Memory) -> Vec<(u64, Instruction)> {
        let extensions = self.extensions;
        let Some(block) = self.recent(address) else { return Vec::new() };
        let addresses = (0..block.operations.len()).map(|index| block.address_of(index));
        addresses.map(|at| (at, fetch(at, memory, extensions).map_or(Instruction::NOP, |it| it.0))).collect()
    }

    fn add(&mut self, block: Block) {
        self.size += block.operations.len() + BLOCK_OVERHEAD;
        self.by_address.insert(block.start, self.blocks.len() as u32);
        self.blocks.push(block);
    }

    /// Sets what is decoded from now on, and tells whether that is a change.
    pub fn set_extensions(&mut self, extensions: Extensions) -> bool {
        std::mem::replace(&mut self.extensions, extensions) != extensions
    }

    pub fn is_full(&self) -> bool {
        self.size >= CAPACITY
    }

    /// Forgets every block, and hands them over for their counts.
    pub fn take_blocks(&mut self) -> Vec<Block> {
        self.by_address.clear();
        self.size = 0;
        std::mem::take(&mut self.blocks)
    }
}

/// A bad instruction traps only as the first of a block, when it is certain to be reached.
fn decode_block(
    start: u64,
    max_length: usize,
    memory: &mut Memory,
    extensions: Extensions,
    core: Option<&Core>,
) -> Result<Block, Trap> {
    let (mut instructions, mut operations) = (Vec::new(), Vec::new());
    let (mut last, mut size) = fetch(start, memory, extensions)?;
    let mut end = start;
    loop {
        instructions.push((last, size as u8));
        operations.push(Operation::new(&last, end, operations.len() as u8, (end - start) as u8));
        end += size;
        let ends_block =
            matches!(last.opcode.class(), Class::Branch | Class::Jump | Class::JumpRegister | Class::System);
        if ends_block || instructions.len() == max_length {
            break;
        }
        let Ok(next) = fetch(end, memory, extensions) else { break };
        (last, size) = next;
    }
    let timing = core.map(|core| {
        let following = last.opcode.is_branch().then(|| fetch(end, memory, extensions).ok()).flatten();
        let skipped =
            following.filter(|&(_, next_size)| i64::from(last.immediate) == (size + next_size) as i64);
        mcc_timing::Block::new(core, &instructions, end, skipped.map(|(instruction, _)| instruction).as_ref())
    });
    Ok(Block {
        start,
        end,
        operations: operations.into(),
        link: Link::of(&last),
        starts_allocator: false,
        number: None,
        timing,
        runs: 0,
        taken: 0,
        cost: Cost::default(),
    })
}

/// The instruction at `address`, and its size.
fn fetch(address: u64, memory: &mut Memory, extensions: Extensions) -> Result<(Instruction, u64), Trap> {
    let half = u16::from_le_bytes(memory.load_for(Access::Execute, address)?);
    let (instruction, size) = if half & 3 == 3 {
        (Instruction::decode(u32::from_le_bytes(memory.load_for(Access::Execute, address)?)), 4)
    } else {
        (Instruction::decode_compressed(half).or(is_hint(half).then_some(Instruction::NOP)), 2)
    };
    Ok((instruction.filter(|it| extensions.allow(it, size)).ok_or(Trap::IllegalInstruction)?, size))
}

/// Whether a compressed encoding that abbreviates no instruction is a hint, which does nothing,
/// rather than reserved. Hints are arithmetic that writes `zero`, adds zero or shifts by zero.
fn is_hint(half: u16) -> bool {
    let has_operand = half & 0x107c != 0;
    match (half & 3, half >> 13) {
        (1, 0 | 2 | 4) => half & 0xfc03 != 0x9c01,
        (1, 3) => has_operand,
        (2, 0) => true,
        (2, 4) => half & 0x7c != 0,
        _ => false,
    }
}

/// The bits of the instruction at `address`, for a crash report.
pub(crate) fn encoding_at(address: u64, memory: &mut Memory) -> u32 {
    let mut half = |at| memory.load_for(Access::Execute, at).map_or(0, u16::from_le_bytes);
    let low = u32::from(half(address));
    if low & 3 == 3 { u32::from(half(address + 2)) << 16 | low } else { low }
}
