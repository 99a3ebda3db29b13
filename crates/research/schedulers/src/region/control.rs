//! Control-dependence regions: the sets of blocks that run under the same conditions.
//!
//! Two blocks of one loop have the same control dependences exactly if the first dominates the
//! second and the second post-dominates the first. The sides of a branch start its region's children.
//! Source: Ferrante, Ottenstein and Warren, *The Program Dependence Graph and Its Use in Optimization*.

use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Cfg, Dominators, Loops};
use mcc_mir::{Block, Function};
use mcc_sched::is_barrier;

/// Code moves across an `if` of at most this many instructions.
const LARGEST_CROSSING: usize = 128;

/// The regions of a function, with the analyses that they rest on.
pub(crate) struct Regions {
    pub cfg: Cfg,
    pub dominators: Dominators,
    pub loops: Loops,
    /// The blocks of each region, in the order in which they run.
    pub members: Vec<Vec<Block>>,
    /// The index of each block's region.
    pub of: SecondaryMap<Block, usize>,
}

impl Regions {
    pub fn new(function: &Function) -> Regions {
        let cfg = function.cfg();
        let dominators = Dominators::new(&cfg);
        let loops = Loops::new(&cfg, &dominators);
        let after = post_dominators(&cfg);
        let (mut members, mut of) = (Vec::new(), SecondaryMap::with_default(usize::MAX));
        let next_equivalent = |&block: &Block| {
            let mut later = std::iter::successors(after[block], |&later| after[later]);
            let next = later.find(|&later| loops.depth(later) <= loops.depth(block))?;
            (loops.of(next) == loops.of(block) && dominators.dominates(block, next)).then_some(next)
        };
        for &first in cfg.order() {
            if of[first] == usize::MAX {
                let blocks: Vec<Block> = std::iter::successors(Some(first), next_equivalent).collect();
                blocks.iter().for_each(|&block| of[block] = members.len());
                members.push(blocks);
            }
        }
        Regions { cfg, dominators, loops, members, of }
    }

    /// The blocks between two neighbours of a region, if code may cross them: every path from
    /// `upper` soon comes to `lower`, by way of no loop and no call.
    pub fn between(&self, function: &Function, upper: Block, lower: Block) -> Option<Vec<Block>> {
        let (mut blocks, mut visited, mut size) = (vec![upper], 0, 0);
        while let Some(&block) = blocks.get(visited) {
            visited += 1;
            let successors = self.cfg.successors(block);
            let leads_back =
                successors.iter().any(|&next| self.cfg.position(next) <= self.cfg.position(block));
            if successors.is_empty() || leads_back {
                return None;
            }
            for &next in successors {
                if next != lower && !blocks.contains(&next) {
                    size += function[next].insts.len();
                    let body = function[next].insts.split_last()?.1;
                    if size > LARGEST_CROSSING || body.iter().any(is_barrier) {
                        return None;
                    }
                    blocks.push(next);
                }
            }
        }
        let is_sealed =
            |&block: &Block| self.cfg.predecessors(block).iter().all(|source| blocks.contains(source));
        (is_sealed(&lower) && blocks[1..].iter().all(is_sealed)).then(|| blocks.split_off(1))
    }
}

/// The immediate post-dominator of each block that has one.
fn post_dominators(cfg: &Cfg) -> SecondaryMap<Block, Option<Block>> {
    // The reversed graph starts at an added exit, so every block's number is one higher there.
    let raised = |block: &Block| Block::new(block.index() + 1);
    let lowered = |block: Block| block.index().checked_sub(1).map(Block::new);
    let exits: Vec<Block> = cfg.order().iter().copied().filter(|&it| cfg.successors(it).is_empty()).collect();
    let reversed = Cfg::new(cfg.block_count() + 1, |block| {
        lowered(block).map_or(&exits[..], |block| cfg.predecessors(block)).iter().map(raised)
    });
    let tree = Dominators::new(&reversed);
    let mut after = SecondaryMap::new();
    for block in cfg.order().iter().filter(|block| reversed.is_reachable(raised(block))) {
        after[*block] = tree.parent(raised(block)).and_then(lowered);
    }
    after
}
