//! Removes the jumps that keeping every edge in a block of its own has left behind.

use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function, Inst, Op, Origin, physical_live_in};
use mcc_target::abi::SCRATCH;
use mcc_target::{Class, Reg};
use std::collections::{BTreeMap, BTreeSet};

/// At most this many moves are run on both sides of a branch to save a jump on one.
const MOST_HOISTED: usize = 2;

/// How often each edge is taken, in the order of its block's successors.
pub type EdgeFrequencies = SecondaryMap<Block, Vec<f32>>;

/// Needs: no critical edges, so that an edge runs as often as the block at one of its ends.
pub(crate) fn edge_frequencies(function: &Function) -> EdgeFrequencies {
    let mut edges = EdgeFrequencies::new();
    for (block, data) in &function.blocks {
        edges[block] =
            data.successors.iter().map(|&next| function[next].frequency.min(data.frequency)).collect();
    }
    edges
}

/// Whether `inst` is one ALU instruction.
pub(crate) fn is_simple(inst: &Inst) -> bool {
    let is_one = match inst.op {
        Op::Machine(opcode) => opcode.class() == Class::Alu,
        Op::Constant => {
            matches!(inst.immediate, mcc_mir::Immediate::Int(number) if mcc_target::fits_immediate(number))
        }
        op => op == Op::Copy,
    };
    is_one && inst.operands.iter().all(|operand| ![Reg::SP, SCRATCH].contains(&operand.assigned()))
}

/// Empties a block of moves on the likelier side of a branch, by running them before the branch,
/// if the other side does not mind.
pub(crate) fn hoist_edge_moves(function: &mut Function) {
    let mut live = None;
    for block in function.blocks.keys() {
        let &[first, second] = &function[block].successors[..] else { continue };
        for (side, other) in [(first, second), (second, first)] {
            let (jump, moves) = function[side].insts.split_last().expect("every block has a terminator");
            let is_move = |inst: &Inst| is_simple(inst) && matches!(inst.op, Op::Copy | Op::Constant);
            let worthwhile = function[side].frequency >= function[other].frequency / 2.0;
            if !worthwhile
                || jump.op != Op::Jump
                || !(1..=MOST_HOISTED).contains(&moves.len())
                || !moves.iter().all(is_move)
            {
                continue;
            }
            let needed = live.get_or_insert_with(|| physical_live_in(function))[other]
                | function[block].terminator().used_registers();
            if moves.iter().all(|inst| !needed.contains(inst.defs()[0].assigned())) {
                let (count, at) = (moves.len(), function[block].insts.len() - 1);
                let moves: Vec<Inst> = function[side].insts.drain(..count).collect();
                function[block].insts.splice(at..at, moves);
                break;
            }
        }
    }
}

/// Points every edge past blocks that only jump.
pub(crate) fn skip_empty_blocks(function: &mut Function, edges: &mut EdgeFrequencies) {
    let mut destination = SecondaryMap::<Block, Option<Block>>::new();
    for (block, data) in function.blocks.iter().rev() {
        if let ([Inst { op: Op::Jump, .. }], &[next]) = (&data.insts[..], &data.successors[..]) {
            destination[block] = Some(destination[next].unwrap_or(next));
        }
    }
    for (block, data) in &mut function.blocks {
        for next in &mut data.successors {
            *next = destination[*next].unwrap_or(*next);
        }
        if matches!(data.terminator().op, Op::Machine(_)) && data.successors[0] == data.successors[1] {
            let branch = data.terminator_mut();
            *branch = Inst { id: branch.id, ..Inst::new(Op::Jump, &[], &[], branch.site) };
            data.successors.truncate(1);
            edges[block] = vec![data.frequency];
        }
    }
}

/// Replaces the jump that ends `block` with the code that it leads to, moved or copied.
fn absorb(function: &mut Function, edges: &mut EdgeFrequencies, block: Block, insts: Vec<Inst>) {
    let next = function[block].successors[0];
    let share = (edges[block][0] / edges[next].iter().sum::<f32>()).min(1.0);
    edges[block] = edges[next].iter().map(|frequency| frequency * share).collect();
    function[block].successors = function[next].successors.clone();
    function[block].insts.pop();
    function[block].insts.extend(insts);
}

/// Joins each block to a successor that nothing else leads to.
pub(crate) fn merge_blocks(function: &mut Function, edges: &mut EdgeFrequencies) {
    let cfg = function.cfg();
    for &block in cfg.order() {
        while function[block].insts.last().is_some_and(|last| last.op == Op::Jump)
            && let next = function[block].successors[0]
            && cfg.predecessors(next).len() == 1
        {
            let insts = std::mem::take(&mut function[next].insts);
            absorb(function, edges, block, insts);
        }
    }
}

/// Replaces the jump that ends `block` with a copy of its target.
pub(crate) fn duplicate_successor(function: &mut Function, edges: &mut EdgeFrequencies, block: Block) {
    let mut originals = function[function[block].successors[0]].insts.clone();
    rename_pointers(&mut originals, &function[block].insts);
    let clone = |inst: Inst| function.adopt(Inst { origin: inst.origin.or(Some(Origin::Clone)), ..inst });
    let insts = originals.into_iter().map(clone).collect();
    let target = function[block].successors[0];
    absorb(function, edges, block, insts);
    for index in 0..edges[target].len() {
        edges[target][index] = (edges[target][index] - edges[block][index]).max(0.0);
    }
}

/// Gives the pointers of `copies` names that `beside` does not use. In one block equal names mean equal
/// addresses, and a copy of a loop's header sees the next iteration's pointers.
fn rename_pointers(copies: &mut [Inst], beside: &[Inst]) {
    let taken: BTreeSet<u32> = beside.iter().filter_map(|inst| Some(inst.memory?.pointer)).collect();
    let (mut free, mut names) = ((0..).filter(|name| !taken.contains(name)), BTreeMap::new());
    for memory in copies.iter_mut().filter_map(|inst| inst.memory.as_mut()) {
        memory.pointer =
            *names.entry(memory.pointer).or_insert_with(|| free.next().expect("names do not run out"));
    }
}
