//! How many cycles one call of a finished function is expected to take.
//!
//! Each block is timed once for each edge into it, starting from the state in which that edge's
//! source left the core, so a latency that crosses a branch or a loop's back edge counts. A branch that
//! goes its rarer way is taken to be mispredicted. Callees are not counted.

use crate::operation;
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_mir::{Block, Function, Op};
use mcc_target::{Core, Reg};
use mcc_timing::{Operation, Scoreboard};

/// A loop's first trip starts from its preheader; this many sweeps bring it near its steady state.
const SWEEPS: usize = 2;

/// The cycles of each block of `function`, which is laid out. `edges` says how often each block goes to each successor.
pub fn estimate(function: &Function, edges: &SecondaryMap<Block, Vec<f32>>, core: &Core) -> Vec<f32> {
    let operations: Vec<Vec<Operation>> =
        function.blocks.keys().map(|block| operations_of(function, block)).collect();
    let mut ways_in = vec![Vec::new(); function.blocks.len()];
    let mut cycles = Vec::with_capacity(function.blocks.len());
    let penalty = core.branches().mispredicted.saturating_sub(core.branches().taken) as f32;
    for (block, data) in &function.blocks {
        for (next, &flow) in data.successors.iter().zip(&edges[block]) {
            ways_in[next.index()].push((block, flow));
        }
        let mispredictions =
            edges[block].iter().sum::<f32>() - edges[block].iter().copied().fold(0.0, f32::max);
        cycles.push(mispredictions * penalty);
    }

    let idle = Scoreboard::new(core, Reg::COUNT);
    let mut exits = vec![idle.clone(); function.blocks.len()];
    for block in (0..SWEEPS).flat_map(|_| function.blocks.keys()) {
        let likeliest = ways_in[block.index()].iter().max_by(|a, b| a.1.total_cmp(&b.1));
        exits[block.index()] = match likeliest {
            Some(&(from, _)) => cross(&exits, &operations, from, block).1,
            None => {
                let mut state = idle.clone();
                state.run(&operations[block.index()]);
                state
            }
        };
    }
    let mut entry = idle;
    entry.run(&operations[0]);
    cycles[0] += entry.now() as f32;
    for block in function.blocks.keys() {
        cycles[block.index()] += ways_in[block.index()]
            .iter()
            .map(|&(from, flow)| flow * cross(&exits, &operations, from, block).0)
            .sum::<f32>();
    }
    cycles
}

/// Runs `to` after `from`, and gives the cycles that it adds and the state that it leaves.
fn cross<'a>(
    exits: &[Scoreboard<'a>],
    operations: &[Vec<Operation>],
    from: Block,
    to: Block,
) -> (f32, Scoreboard<'a>) {
    let mut core = exits[from.index()].clone();
    if to.index() != from.index() + 1 {
        core.take_branch();
    }
    core.run(&operations[to.index()]);
    ((core.now() - exits[from.index()].now()) as f32, core)
}

/// The instructions of `block` that will be emitted.
pub(crate) fn operations_of(function: &Function, block: Block) -> Vec<Operation> {
    let data = &function[block];
    let falls_through = data.successors[..] == [Block::new(block.index() + 1)];
    let emitted =
        data.insts.iter().filter(|inst| inst.op != Op::Entry && !(inst.op == Op::Jump && falls_through));
    emitted.map(|inst| operation(function, inst)).collect()
}
