//! Guesses at which way branches go.
//!
//! In falling order of trust: odds that were counted, what the source says, that a path which cannot return
//! is an error path, that loops go round, and that two values are seldom equal.
//! Source: Ball and Larus, *Branch Prediction for Free*.

use cranelift_entity::SecondaryMap;
use mcc_ir::{Block, Cfg, Condition, Exit, Function, Loops, MOST_GUESSED_TRIPS, Op, frequencies};

const COLD: f32 = 1.0 / 512.0;
const LOOP_EXIT: f32 = 1.0 / 16.0;
const EQUAL: f32 = 0.6;
/// No counted edge is taken less often than this, so that costs beyond it still compare.
const RAREST: f32 = 1e-5;

/// The expected runs of each block for one call.
pub(crate) fn estimate(function: &Function, cfg: &Cfg, loops: &Loops) -> SecondaryMap<Block, f32> {
    let mut doomed = SecondaryMap::<Block, bool>::new();
    for &block in cfg.order().iter().rev() {
        let returns = function[block].terminator.exit == Exit::Return;
        doomed[block] = !returns && cfg.successors(block).iter().all(|&next| doomed[next]);
    }
    let mut is_counted = SecondaryMap::<Block, bool>::new();
    for &block in cfg.order().iter().filter(|&&block| function[block].terminator.odds.is_some()) {
        let leaves = |around| cfg.successors(block).iter().any(|&next| !loops.contains(around, next));
        if let Some(around) = loops.of(block) {
            is_counted[loops[around].header] |= leaves(around);
        }
    }
    let weight = |block: Block, index: usize| {
        let terminator = &function[block].terminator;
        let edge = &terminator.edges[index];
        if let Some(odds) = terminator.odds {
            return [odds, 1.0 - odds][index].max(RAREST);
        }
        if edge.unlikely || doomed[edge.target] {
            return COLD;
        }
        if loops.of(block).is_some_and(|around| !loops.contains(around, edge.target)) {
            return LOOP_EXIT;
        }
        if terminator.exit != Exit::Branch {
            return 1.0;
        }
        // The test before a jump table: each case is as likely as all the values outside it.
        if let Exit::Switch(cases) = &function[edge.target].terminator.exit {
            return cases.len() as f32;
        }
        let if_equal = match function[terminator.args[0]].op {
            Op::Compare(Condition::Equal | Condition::FloatEqual) => 0,
            Op::Compare(Condition::NotEqual | Condition::FloatNotEqual) => 1,
            Op::Compare(_) | Op::Binary(_) => return 1.0,
            _ => 1,
        };
        if index == if_equal { EQUAL } else { 1.0 }
    };
    frequencies(
        cfg,
        loops,
        weight,
        |header| if is_counted[header] { 1.0 / RAREST } else { MOST_GUESSED_TRIPS },
    )
}
