//! Orders the blocks so that the likely paths fall through.
//!
//! Method: take the edges by falling gain, and join two chains of blocks whenever an edge
//! leads from the end of one to the start of the other. A jump that still remains is replaced
//! by a copy of its target, if that is short.
//! Source: Pettis and Hansen, *Profile Guided Code Positioning*.

use crate::jumps::{self, EdgeFrequencies};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::Cfg;
use mcc_mir::{Block, Function, Op};

/// Falling through instead of jumping saves an instruction as well as the break in fetching.
const JUMP_GAIN: f32 = 2.0;
/// A chain that runs less often than this goes to the end.
const COLD: f32 = 0.01;

/// What layout may duplicate.
#[derive(Clone, Copy, Debug)]
pub struct Copying {
    /// The most instructions that may take the place of a jump to them.
    pub longest: usize,
    /// Whether each case of a `switch` in a loop may get its own jump through the table.
    pub dispatch: bool,
}

/// Lays out an allocated function.
/// Afterwards the blocks are numbered in their order, and edges may be critical.
/// Returns how often each edge is taken.
pub fn lay_out(function: &mut Function, copying: Copying) -> EdgeFrequencies {
    let mut edges = jumps::edge_frequencies(function);
    jumps::hoist_edge_moves(function);
    jumps::skip_empty_blocks(function, &mut edges);
    jumps::merge_blocks(function, &mut edges);
    if copying.dispatch && !function.tables.is_empty() {
        crate::dispatch::thread(function, &mut edges);
    }
    let mut order = chain(function, &edges);
    if duplicate_tails(function, &mut edges, &order, copying.longest) {
        let cfg = function.cfg();
        order.retain(|&block| cfg.is_reachable(block));
    }
    orient_branches(function, &mut edges, &order);
    renumber(function, &order);
    order
        .iter()
        .enumerate()
        .map(|(position, &old)| (Block::new(position), std::mem::take(&mut edges[old])))
        .collect()
}

/// What is saved if the edge `index` of `block` falls through.
fn gain(function: &Function, cfg: &Cfg, edges: &EdgeFrequencies, block: Block, index: usize) -> Option<f32> {
    let (data, taken) = (&function[block], edges[block][index]);
    match data.terminator().op {
        Op::Jump => Some(taken * JUMP_GAIN),
        // A loop that ends in a branch is already at its best.
        Op::Machine(_) if cfg.position(data.successors[index]) > cfg.position(block) => {
            let (next, other) = (data.successors[index], data.successors[1 - index]);
            let skipped = &function[next];
            if skipped.insts.len() == 2
                && jumps::is_simple(&skipped.insts[0])
                && skipped.successors[..] == [other]
            {
                return Some(data.frequency * JUMP_GAIN * 2.0);
            }
            // Moving the body of an `if` away costs a jump back, which a mild guess does not justify.
            let is_body = cfg.predecessors(next).len() == 1 && cfg.predecessors(other).len() > 1;
            Some(if is_body { taken * JUMP_GAIN } else { taken })
        }
        _ => None,
    }
}

fn chain(function: &Function, edges: &EdgeFrequencies) -> Vec<Block> {
    let cfg = function.cfg();
    let mut links = Vec::new();
    for &block in cfg.order() {
        for (index, &next) in cfg.successors(block).iter().enumerate() {
            links.extend(gain(function, &cfg, edges, block, index).map(|gain| (gain, block, next)));
        }
    }
    links.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut follower = mcc_ir::table::<Block, Option<Block>>(function.blocks.len());
    let mut follows = mcc_ir::table::<Block, bool>(function.blocks.len());
    // For a block at either end of a chain, the block at the other end.
    let mut far_end: Vec<Block> = function.blocks.keys().collect();
    for (_, from, to) in links {
        if follower[from].is_none() && !follows[to] && far_end[from.index()] != to {
            (follower[from], follows[to]) = (Some(to), true);
            let (head, tail) = (far_end[from.index()], far_end[to.index()]);
            (far_end[head.index()], far_end[tail.index()]) = (tail, head);
        }
    }
    let blocks_from = |head: Block| std::iter::successors(Some(head), |&block| follower[block]);
    let mut heads: Vec<Block> = cfg.order().iter().copied().filter(|&block| !follows[block]).collect();
    heads.sort_by_cached_key(|&head| {
        (
            blocks_from(head).all(|block| function[block].frequency < COLD),
            blocks_from(head).map(|block| cfg.position(block)).min(),
        )
    });
    heads.into_iter().flat_map(blocks_from).collect()
}

/// Copies a short block that returns, or that branches to the next block, in place of a jump to it.
fn duplicate_tails(
    function: &mut Function,
    edges: &mut EdgeFrequencies,
    order: &[Block],
    longest: usize,
) -> bool {
    let mut changed = false;
    for (position, &block) in order.iter().enumerate() {
        let (data, following) = (&function[block], order.get(position + 1));
        if data.terminator().op != Op::Jump || data.successors.first() == following || data.frequency < COLD {
            continue;
        }
        let target = &function[data.successors[0]];
        let pays = match target.terminator().op {
            Op::Return | Op::TailCall | Op::JumpTable => true,
            // The copy needs a jump of its own only on the way out of the loop.
            Op::Machine(_) => {
                let leaves_loop =
                    target.successors.iter().any(|&next| function[next].loop_depth < data.loop_depth);
                leaves_loop || target.successors.iter().any(|next| Some(next) == following)
            }
            _ => false,
        };
        if pays && target.insts.len() <= longest {
            jumps::duplicate_successor(function, edges, block);
            changed = true;
        }
    }
    changed
}

/// Makes the second side of each branch the block that follows or, if neither does, the less likely.
fn orient_branches(function: &mut Function, edges: &mut EdgeFrequencies, order: &[Block]) {
    for (position, &block) in order.iter().enumerate() {
        let data = &mut function[block];
        let Op::Machine(branch) = data.terminator().op else { continue };
        let follows = |index: usize| order.get(position + 1) == Some(&data.successors[index]);
        // A loop of one block keeps its branch even if it is expected to be short, since the loss is small then.
        let rank = |index: usize| (data.successors[index] == block, edges[block][index]);
        if follows(0) || (!follows(1) && rank(1) > rank(0)) {
            data.terminator_mut().op = Op::Machine(branch.inverted_branch().expect("it is a branch"));
            data.successors.swap(0, 1);
            edges[block].swap(0, 1);
        }
    }
}

fn renumber(function: &mut Function, order: &[Block]) {
    let mut numbers = SecondaryMap::with_default(Block::ENTRY);
    for (position, &block) in order.iter().enumerate() {
        numbers[block] = Block::new(position);
    }
    function.blocks = order.iter().map(|&block| std::mem::take(&mut function.blocks[block])).collect();
    for data in function.blocks.values_mut() {
        for next in &mut data.successors {
            *next = numbers[*next];
        }
    }
}
