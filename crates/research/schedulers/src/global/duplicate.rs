//! Copying and merging blocks, for tail duplication, peeling and unrolling.
//!
//! No edge may become critical. So where a branch and its copy both leave the copied blocks,
//! each gets a block of its own on the way out. Frequencies are divided between the two.

use super::{clone_of, endless_blocks, restore_ssa};
use crate::Event;
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_mir::{Block, BlockData, Function, Inst, Log, Op, VReg};
use smallvec::{SmallVec, smallvec};

/// Edits the control-flow graph, and knows each block's predecessors throughout.
pub(crate) struct Duplicator<'a> {
    pub function: &'a mut Function,
    pub predecessors: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    /// How many more instructions may be copied. A function grows to about twice its size at most.
    allowance: usize,
}

impl<'a> Duplicator<'a> {
    pub fn new(function: &'a mut Function) -> Duplicator<'a> {
        let mut predecessors = SecondaryMap::<Block, SmallVec<_>>::new();
        for (block, data) in &function.blocks {
            data.successors.iter().for_each(|&next| predecessors[next].push(block));
        }
        // A second return from `setjmp` has one place to go to, and expects the registers of that place.
        let allowance = if function.calls_returns_twice { 0 } else { function.insts().count() };
        Duplicator { function, predecessors, allowance }
    }

    /// Whether `size` more instructions may be copied.
    pub fn can_afford(&self, size: usize) -> bool {
        size <= self.allowance
    }

    /// Whether `block` may be copied at all. The copy of a jump through a table would read the
    /// original's table, and so go to the original's successors.
    pub fn can_copy(&self, block: Block) -> bool {
        self.function[block].terminator().op != Op::JumpTable
    }

    /// Copies each block, and gives the copy that share of its frequency. Edges between the blocks
    /// become edges between the copies, to which nothing else leads yet.
    pub fn copy(&mut self, blocks: &[(Block, f32)], reason: &'static str, log: &mut Log) -> Vec<Block> {
        let copies: Vec<Block> = blocks.iter().map(|&(block, share)| self.copy_one(block, share)).collect();
        for (&(block, share), &copy) in blocks.iter().zip(&copies) {
            log.record(|| Event::Duplicated(block, copy, reason));
            self.allowance = self.allowance.saturating_sub(self.function[block].insts.len());
            for index in 0..self.function[block].successors.len() {
                let next = self.function[block].successors[index];
                let target = match blocks.iter().position(|other| other.0 == next) {
                    Some(inside) => copies[inside],
                    None if self.function[block].terminator().op == Op::Jump => next,
                    None => self.second_way_out(block, index, share),
                };
                self.link(copy, target);
            }
        }
        copies
    }

    /// Makes the jump that ends `from` lead to `to`, which has the same parameters as its old target.
    pub fn redirect(&mut self, from: Block, to: Block) {
        let old = self.function[from].successors.pop().expect("a jump has a successor");
        self.predecessors[old].retain(|other| *other != from);
        self.link(from, to);
    }

    fn link(&mut self, from: Block, to: Block) {
        self.function[from].successors.push(to);
        self.predecessors[to].push(from);
    }

    /// A copy that has no successors yet.
    fn copy_one(&mut self, block: Block, share: f32) -> Block {
        let mut copy = BlockData { successors: SmallVec::new(), ..self.function[block].clone() };
        copy.insts.iter_mut().for_each(|inst| *inst = clone_of(self.function, inst));
        copy.frequency *= share;
        self.function[block].frequency *= 1.0 - share;
        self.function.blocks.push(copy)
    }

    /// A block for the copy of `block` to branch to in place of its successor `index`.
    fn second_way_out(&mut self, block: Block, index: usize, share: f32) -> Block {
        let mut exit = self.function[block].successors[index];
        let data = &self.function[exit];
        let is_edge = data.insts[0].op == Op::Jump && self.predecessors[data.successors[0]].len() > 1;
        if !is_edge {
            let (frequency, loop_depth, site) = (data.frequency, data.loop_depth, data.insts[0].site);
            let insts = vec![self.function.adopt(Inst::new(Op::Jump, &[], &[], site))];
            let edge =
                self.function.blocks.push(BlockData { insts, frequency, loop_depth, ..BlockData::default() });
            self.function[block].successors[index] = edge;
            self.predecessors[edge] = smallvec![block];
            self.predecessors[exit].clear();
            self.link(edge, exit);
            exit = edge;
        }
        let second = self.copy_one(exit, share);
        self.link(second, self.function[exit].successors[0]);
        second
    }
}

/// Restores SSA form, and joins each block to a successor that only its jump leads to.
/// The last blocks take the numbers that become free.
pub(crate) fn merge_jumps(function: &mut Function) {
    restore_ssa(function);
    let (cfg, endless) = (function.cfg(), endless_blocks(function));
    let mut replacements = SecondaryMap::<VReg, Option<VReg>>::new();
    let mut absorbed = Vec::new();
    for &block in cfg.order() {
        while function[block].insts.last().is_some_and(|last| last.op == Op::Jump)
            && let next = function[block].successors[0]
            && cfg.predecessors(next).len() == 1
            && !endless[next]
        {
            let (jump, data) = (function[block].insts.pop(), std::mem::take(&mut function[next]));
            for (&parameter, argument) in data.parameters.iter().zip(jump.iter().flat_map(Inst::used)) {
                replacements[parameter] = replacements[argument].or(Some(argument));
            }
            function[block].insts.extend(data.insts);
            function[block].successors = data.successors;
            absorbed.push(next);
        }
    }
    if absorbed.is_empty() {
        return;
    }
    let insts = function.blocks.values_mut().flat_map(|block| &mut block.insts);
    for operand in insts.flat_map(Inst::uses_mut) {
        operand.vreg = operand.vreg.map(|vreg| replacements[vreg].unwrap_or(vreg)).into();
    }
    remove_blocks(function, absorbed);
    restore_ssa(function);
}

fn remove_blocks(function: &mut Function, mut unused: Vec<Block>) {
    let mut order: Vec<Block> = function.blocks.keys().collect();
    unused.sort_unstable();
    unused.iter().rev().for_each(|block| _ = order.swap_remove(block.index()));
    let mut numbers = SecondaryMap::with_default(Block::ENTRY);
    order.iter().enumerate().for_each(|(number, &block)| numbers[block] = Block::new(number));
    function.blocks = order.iter().map(|&block| std::mem::take(&mut function.blocks[block])).collect();
    function
        .blocks
        .values_mut()
        .flat_map(|data| &mut data.successors)
        .for_each(|next| *next = numbers[*next]);
}
