//! Dominators: `a` dominates `b` if every path from the entry to `b` passes `a`.
//!
//! Method: Semi-NCA. Find each block's semidominator as Lengauer and Tarjan do;
//! its immediate dominator is then the nearest ancestor, in the tree built so
//! far, that is not below that semidominator. Unlike the iterative method it
//! stays fast where thousands of arms meet in one block.
//! Source: Georgiadis, *Linear-Time Algorithms for Dominators and Related Problems*.

use super::Cfg;
use crate::Block;
use cranelift_entity::EntityRef;

/// The dominator tree of the reachable blocks.
#[derive(Clone, Debug)]
pub struct Dominators {
    nodes: Vec<Node>,
    preorder: Vec<Block>,
}

#[derive(Clone, Copy, Debug)]
struct Node {
    parent: Block,
    depth: u32,
    /// The subtree is `preorder[first..first + size]`.
    first: u32,
    size: u32,
}

impl Dominators {
    /// Builds the tree.
    pub fn new(cfg: &Cfg) -> Dominators {
        let mut nodes =
            vec![Node { parent: Block::ENTRY, depth: 0, first: u32::MAX, size: 1 }; cfg.block_count()];
        for (&(block, _), parent) in cfg.preorder.iter().zip(immediate_dominators(cfg)) {
            nodes[block.index()].parent = cfg.preorder[parent as usize].0;
        }
        let below_entry = &cfg.order()[1..];
        for block in below_entry.iter().rev() {
            let Node { parent, size, .. } = nodes[block.index()];
            nodes[parent.index()].size += size;
        }

        // Each child takes the next stretch of its parent's range.
        let mut preorder = vec![Block::ENTRY; cfg.order().len()];
        let mut next_free = vec![1; cfg.block_count()];
        nodes[0].first = 0;
        for &block in below_entry {
            let Node { parent, size, .. } = nodes[block.index()];
            let first = next_free[parent.index()];
            next_free[parent.index()] += size;
            next_free[block.index()] = first + 1;
            nodes[block.index()] = Node { parent, depth: nodes[parent.index()].depth + 1, first, size };
            preorder[first as usize] = block;
        }
        Dominators { nodes, preorder }
    }

    /// The immediate dominator. The entry has none.
    pub fn parent(&self, block: Block) -> Option<Block> {
        (block != Block::ENTRY).then(|| self.nodes[block.index()].parent)
    }

    /// How many blocks strictly dominate `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.nodes[block.index()].depth
    }

    /// The reachable blocks, each followed at once by those that it dominates.
    /// In reducible flow, only back edges lead backwards in this order.
    pub fn preorder(&self) -> &[Block] {
        &self.preorder
    }

    /// Where the blocks that `block` dominates lie in [`Dominators::preorder`], itself first.
    pub fn subtree(&self, block: Block) -> std::ops::Range<u32> {
        let node = self.nodes[block.index()];
        node.first..node.first + node.size
    }

    /// Whether `a` dominates the reachable block `b`. A block dominates itself.
    #[inline]
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        let (a, b) = (self.nodes[a.index()], self.nodes[b.index()]);
        a.first <= b.first && b.first - a.first < a.size
    }

    /// The nearest block that dominates both.
    pub fn common(&self, a: Block, b: Block) -> Block {
        let (mut high, low) = if self.depth(a) <= self.depth(b) { (a, b) } else { (b, a) };
        while !self.dominates(high, low) {
            high = self.nodes[high.index()].parent;
        }
        high
    }
}

/// The immediate dominator of each block. Both are depth-first preorder numbers.
fn immediate_dominators(cfg: &Cfg) -> Vec<u32> {
    let count = cfg.preorder.len();
    let mut numbers = vec![0; cfg.block_count()];
    for (number, (block, _)) in cfg.preorder.iter().enumerate() {
        numbers[block.index()] = number;
    }
    let mut dominators: Vec<u32> = cfg.preorder.iter().map(|entry| entry.1).collect();
    let mut ancestors = dominators.clone();
    let mut semi: Vec<u32> = (0..count as u32).collect();
    // The least semidominator on the way from a block up to, but without, its ancestor.
    let mut least = semi.clone();
    let mut path = Vec::new();
    for number in (1..count).rev() {
        for predecessor in cfg.predecessors(cfg.preorder[number].0) {
            let start = numbers[predecessor.index()];
            let mut top = start;
            while top > number && ancestors[top] as usize > number {
                path.push(top);
                top = ancestors[top] as usize;
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[top]);
                ancestors[below] = ancestors[top];
                top = below;
            }
            semi[number] = semi[number].min(least[start]);
        }
        least[number] = semi[number];
    }
    for number in 1..count {
        while dominators[number] > semi[number] {
            dominators[number] = dominators[dominators[number] as usize];
        }
    }
    dominators
}
