//! The control-flow graph: successors, predecessors and reverse postorder.

use super::{Dominators, Loops};
use crate::{Block, Edge, Function, Lists};
use cranelift_entity::EntityRef;
use std::sync::{Arc, OnceLock};

/// Names one edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EdgeId {
    /// The block that it leaves.
    pub from: Block,
    /// Its place among that block's edges.
    pub index: usize,
}

impl EdgeId {
    /// The edge.
    pub fn get(self, function: &Function) -> &Edge {
        &function[self.from].terminator.edges[self.index]
    }

    /// The edge, to change it.
    pub fn get_mut(self, function: &mut Function) -> &mut Edge {
        &mut function[self.from].terminator.edges[self.index]
    }
}

/// The graph of the blocks that can be reached from the entry.
#[derive(Clone, Debug)]
pub struct Cfg {
    successors: Lists<Block>,
    incoming: Lists<EdgeId>,
    /// The sources of `incoming`, in the same places.
    predecessors: Vec<Block>,
    order: Vec<Block>,
    positions: Vec<u32>,
    /// The blocks in depth-first preorder, each with the preorder number of its parent.
    pub(super) preorder: Vec<(Block, u32)>,
    /// Most passes change no edge, so the graph outlives them, and these are found once for all.
    dominators: OnceLock<Arc<Dominators>>,
    loops: OnceLock<Arc<Loops>>,
}

const UNREACHED: u32 = u32::MAX;

impl Cfg {
    /// Its dominator tree.
    pub fn dominators(&self) -> Arc<Dominators> {
        self.dominators.get_or_init(|| Dominators::new(self).into()).clone()
    }

    /// Its natural loops.
    pub fn loops(&self) -> Arc<Loops> {
        self.loops.get_or_init(|| Loops::new(self, &self.dominators()).into()).clone()
    }

    /// Builds the graph of `count` blocks.
    pub fn new<I: Iterator<Item = Block>>(count: usize, successors_of: impl Fn(Block) -> I) -> Cfg {
        let mut successors =
            Lists { starts: Vec::with_capacity(count + 1), items: Vec::with_capacity(count * 2) };
        successors.starts.push(0);
        for index in 0..count {
            for next in successors_of(Block::new(index)) {
                successors.items.push(next);
            }
            successors.starts.push(successors.items.len() as u32);
        }

        let mut positions = vec![UNREACHED; count];
        let mut order = Vec::with_capacity(count);
        let mut preorder = Vec::with_capacity(count);
        preorder.push((Block::ENTRY, 0));
        positions[0] = 0;
        // Taking the last successor first puts the first one first in reverse postorder.
        let mut stack = Vec::with_capacity(count);
        stack.push((Block::ENTRY, 0, successors.get(0)));
        while let Some((block, number, rest)) = stack.last_mut() {
            let Some(&next) = rest.split_off_last() else {
                order.push(*block);
                stack.pop();
                continue;
            };
            if positions[next.index()] == UNREACHED {
                positions[next.index()] = 0;
                preorder.push((next, *number));
                stack.push((next, preorder.len() as u32 - 1, successors.get(next.index())));
            }
        }
        order.reverse();

        for (position, &block) in order.iter().enumerate() {
            positions[block.index()] = position as u32;
        }
        let incoming = edges_by_target(&successors, &order);
        Cfg {
            successors,
            predecessors: incoming.items.iter().map(|edge| edge.from).collect(),
            incoming,
            order,
            positions,
            preorder,
            dominators: OnceLock::new(),
            loops: OnceLock::new(),
        }
    }

    /// Whether [`Cfg::new`] would give this graph again.
    pub fn is_current<I: Iterator<Item = Block>>(
        &self,
        count: usize,
        successors_of: impl Fn(Block) -> I,
    ) -> bool {
        if count != self.block_count() {
            return false;
        }
        let mut place = 0;
        for (index, &end) in self.successors.starts[1..].iter().enumerate() {
            for next in successors_of(Block::new(index)) {
                if self.successors.items.get(place) != Some(&next) {
                    return false;
                }
                place += 1;
            }
            if place != end as usize {
                return false;
            }
        }
        true
    }

    /// How many blocks there are, reachable or not.
    pub fn block_count(&self) -> usize {
        self.positions.len()
    }

    /// The target of each edge out of `block`.
    pub fn successors(&self, block: Block) -> &[Block] {
        self.successors.get(block.index())
    }

    /// The source of each edge into `block` from a reachable block, in reverse postorder.
    /// A block with several such edges is listed once for each.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[self.incoming.places(block.index())]
    }

    /// Those edges themselves, in the same order.
    pub fn incoming(&self, block: Block) -> &[EdgeId] {
        self.incoming.get(block.index())
    }

    /// The reachable blocks in reverse postorder: each comes after the blocks that dominate it.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// The index of `block` in [`Cfg::order`].
    pub fn position(&self, block: Block) -> u32 {
        self.positions[block.index()]
    }

    /// Whether some path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position(block) != UNREACHED
    }
}

/// Turns the edges out of the blocks in `order` round, by a counting sort.
fn edges_by_target(successors: &Lists<Block>, order: &[Block]) -> Lists<EdgeId> {
    let mut starts = vec![0u32; successors.starts.len()];
    for &from in order {
        for target in successors.get(from.index()) {
            starts[target.index()] += 1;
        }
    }
    // Each list is filled from its end, which leaves its entry in `starts` at its start.
    let mut total = 0;
    for start in &mut starts {
        total += *start;
        *start = total;
    }
    let mut items = vec![EdgeId { from: Block::ENTRY, index: 0 }; total as usize];
    for &from in order.iter().rev() {
        for (index, target) in successors.get(from.index()).iter().enumerate().rev() {
            let start = &mut starts[target.index()];
            *start -= 1;
            items[*start as usize] = EdgeId { from, index };
        }
    }
    Lists { starts, items }
}
