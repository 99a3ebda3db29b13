//! Shrink-wrapping: makes the frame only on the paths that need one.
//!
//! The frame is made at the start of a block that dominates every block that needs it and
//! lies on no cycle. It is unmade wherever control leaves the blocks that this one dominates.
//! So `if (n < 2) return n;` at the top of a recursive function saves nothing.
//! Source: after Chow, *Minimizing Register Usage Penalty at Procedure Calls*.

use crate::frame::must_save;
use cranelift_entity::SecondaryMap;
use mcc_ir::{Cfg, Dominators};
use mcc_mir::{Block, Function, Inst, Op};
use mcc_target::RegSet;

/// Each end repeats the epilogue, so a late start may add only this many.
const MOST_EXTRA_ENDS: usize = 3;
/// How many starts, from the latest upwards, are tried.
const ATTEMPTS: usize = 8;

/// The block at whose start to make the frame, and those at whose ends to unmake it.
pub(crate) fn place(function: &Function, saved: RegSet, enabled: bool) -> (Block, Vec<Block>) {
    let returns = |block: &Block| matches!(function[*block].terminator().op, Op::Return | Op::TailCall);
    let whole = (Block::ENTRY, function.blocks.keys().filter(returns).collect::<Vec<_>>());
    let needs_frame = |block: &Block| {
        let reads_saved = |inst: &Inst| inst.uses().iter().any(|operand| saved.contains(operand.assigned()));
        function[*block]
            .insts
            .iter()
            .any(|inst| inst.slot().is_some() || !must_save(function, inst).is_empty() || reads_saved(inst))
    };
    if !enabled || function.calls_returns_twice || needs_frame(&Block::ENTRY) {
        return whole;
    }
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let latest = cfg.order().iter().copied().filter(needs_frame).reduce(|a, b| dominators.common(a, b));
    let starts = std::iter::successors(latest, |&block| dominators.parent(block)).take(ATTEMPTS);
    let late = starts
        .take_while(|&start| function[start].frequency != function[Block::ENTRY].frequency)
        .find_map(|start| {
            let leaves =
                |block: &Block| cfg.successors(*block).iter().any(|&next| !dominators.dominates(start, next));
            let inside = cfg.order().iter().copied().filter(|&block| dominators.dominates(start, block));
            let ends: Vec<Block> = inside.filter(|block| returns(block) || leaves(block)).collect();
            (ends.len() <= whole.1.len() + MOST_EXTRA_ENDS && is_safe(function, &cfg, &dominators, start))
                .then_some((start, ends))
        });
    late.unwrap_or(whole)
}

/// Whether control never comes back to `start`, and no pointer into the frame can be used after it is gone.
fn is_safe(function: &Function, cfg: &Cfg, dominators: &Dominators, start: Block) -> bool {
    let takes_address = function.insts().any(|inst| inst.op == Op::Constant && inst.slot().is_some());
    let mut seen = SecondaryMap::<Block, bool>::new();
    let mut work = cfg.successors(start).to_vec();
    while let Some(block) = work.pop() {
        if std::mem::replace(&mut seen[block], true) {
            continue;
        }
        let may_reach_frame = takes_address && function[block].insts.iter().any(|inst| inst.memory.is_some());
        if block == start || (may_reach_frame && !dominators.dominates(start, block)) {
            return false;
        }
        work.extend(cfg.successors(block));
    }
    true
}
