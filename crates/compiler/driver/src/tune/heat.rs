//! Which functions are worth several trials, and how their branches go.

use crate::lowering::Lowering;
use crate::profile::{Lookup, Profile, Source};
use crate::runner::Runner;
use cranelift_entity::SecondaryMap;
use mcc_ir::{Block, Exit, Function, Symbol};

/// With a profile, a function is hot if its blocks made this share of all the runs of blocks.
const HOT_SHARE: f64 = 0.002;

/// Without a profile: the functions that have a loop, are called in one, or call themselves.
pub fn guess(functions: &[Function]) -> SecondaryMap<Symbol, bool> {
    let mut is_hot = SecondaryMap::new();
    for function in functions {
        let cfg = function.cfg();
        let loops = cfg.loops();
        for &block in cfg.order() {
            let is_in_loop = loops.depth(block) > 0;
            is_hot[function.symbol] |= is_in_loop;
            for callee in function[block].insts.iter().filter_map(|&inst| function.callee(inst)) {
                is_hot[callee] |= is_in_loop || callee == function.symbol;
            }
        }
    }
    is_hot
}

/// Gives each side of each branch a block, so that counting blocks counts edges. Returns each branch with those.
pub fn split_branches(function: &mut Function) -> Vec<(Block, [Block; 2])> {
    let branches =
        Vec::from_iter(function.blocks.keys().filter(|&it| function[it].terminator.exit == Exit::Branch));
    branches.into_iter().map(|block| (block, [0, 1].map(|side| function.split_edge(block, side)))).collect()
}

/// Turns the profile's counts into odds on the branches of `function`, which then go with every shape that
/// its loops take. Says whether it is hot.
pub fn apply(
    profile: &Profile,
    total_runs: f64,
    source: Source,
    function: &mut Function,
    lowering: &Lowering,
    runner: &Runner,
) -> Lookup<bool> {
    // The counts are of the machine blocks of a profiling build, so its first steps are repeated.
    let mut counted = function.clone();
    let branches = split_branches(&mut counted);
    let selected = lowering.lower(&mut counted, runner);
    profile.runs(&lowering.module.symbols[function.symbol], &selected, source).map(|runs| {
        let cfg = counted.cfg();
        let count = |block: Block| {
            if cfg.is_reachable(block) { runs[cfg.position(block) as usize] as f64 } else { 0.0 }
        };
        for (block, sides) in branches {
            let [first, second] = sides.map(count);
            function[block].terminator.odds =
                (first + second > 0.0).then(|| (first / (first + second)) as f32);
        }
        runs.iter().map(|&count| count as f64).sum::<f64>() >= HOT_SHARE * total_runs
    })
}
