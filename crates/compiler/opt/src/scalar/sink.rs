//! Sinking: an instruction that only one arm of a branch needs moves into that arm.
//!
//! Working backwards, each value's uses are settled before the value is, so whole chains move.
//! Nothing sinks into a loop. A load moves only to the next block, and past no write.

use crate::Context;
use crate::transform::edit::prune;
use crate::transform::formulas::note_sunk;
use cranelift_entity::SecondaryMap;
use mcc_ir::{Block, Cfg, Dominators, Function, Loops, Op, Value};

/// How many levels of the dominator tree an instruction may move down.
const MAX_DISTANCE: u32 = 32;

/// Moves instructions down to the branches that use them.
pub fn run(function: &mut Function, _: &Context) {
    let cfg = prune(function);
    let dominators = cfg.dominators();
    let is_irreducible = |&block: &Block| {
        let mut from_later =
            cfg.predecessors(block).iter().filter(|&&from| cfg.position(from) > cfg.position(block));
        from_later.any(|&from| !dominators.dominates(block, from))
    };
    // A cycle with two ways in is no `Loop`, so nothing would keep code out of it.
    if cfg.order().len() == 1 || cfg.order().iter().any(is_irreducible) {
        return;
    }
    let loops = cfg.loops();
    // For each value, the nearest block that dominates the uses seen so far.
    let mut needed_in = SecondaryMap::<Value, Option<Block>>::new();
    let note =
        |needed_in: &mut SecondaryMap<Value, Option<Block>>, function: &Function, value: Value, block| {
            if function[value].block.is_some() && function[value].op != Op::Parameter {
                needed_in[value] =
                    Some(needed_in[value].map_or(block, |other| dominators.common(other, block)));
            }
        };
    let mut arrivals = SecondaryMap::<Block, Vec<Value>>::new();
    for &block in cfg.order().iter().rev() {
        for value in function[block].terminator.uses() {
            note(&mut needed_in, function, value, block);
        }
        let mut insts = std::mem::take(&mut function[block].insts);
        let mut written_later = false;
        for &value in insts.iter().rev() {
            let op = function[value].op;
            written_later |= op.has_effect();
            let distance = match op {
                Op::Load(_) if !written_later => 1,
                _ if op.is_pure() => MAX_DISTANCE,
                _ => 0,
            };
            let target =
                needed_in[value].and_then(|lowest| arm(&cfg, &dominators, &loops, block, lowest, distance));
            if let Some(target) = target {
                function[value].block = target.into();
                arrivals[target].push(value);
                note_sunk(function, value);
            }
            for &arg in &function[value].args {
                note(&mut needed_in, function, arg, target.unwrap_or(block));
            }
        }
        insts.retain(|&value| function[value].block == block.into());
        function[block].insts = insts;
    }
    for (block, values) in arrivals.iter() {
        function[block].insts.splice(..0, values.iter().rev().copied());
    }
}

/// The lowest arm of a branch, at most `distance` below `home`, that dominates `lowest` and is in no new loop.
fn arm(
    cfg: &Cfg,
    dominators: &Dominators,
    loops: &Loops,
    home: Block,
    lowest: Block,
    distance: u32,
) -> Option<Block> {
    let levels = dominators.depth(lowest) - dominators.depth(home);
    let path = std::iter::successors(Some(lowest), |&block| dominators.parent(block));
    let candidates = if distance == 0 || levels > MAX_DISTANCE { 0 } else { levels };
    path.take(candidates as usize).skip(levels.saturating_sub(distance) as usize).find(|&block| {
        matches!(cfg.predecessors(block), &[from] if cfg.successors(from).len() > 1)
            && loops.of(block).is_none_or(|around| loops.contains(around, home))
    })
}
