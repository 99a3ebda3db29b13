//! Natural loops.
//!
//! An edge to a block that dominates its source is a *back edge*, and its target
//! a *header*. The loop is every block that reaches a back edge without passing
//! the header. A cycle with two ways in has no header, and is not a loop here.

use super::{Cfg, Dominators};
use crate::Block;
use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

/// A natural loop. An inner loop has a lower index than those around it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Loop(u32);
entity_impl!(Loop, "loop");

/// The shape of one loop.
#[derive(Clone, Debug)]
pub struct LoopData {
    /// The only way in.
    pub header: Block,
    /// The loop around it.
    pub parent: Option<Loop>,
    /// 1 for an outermost loop.
    pub depth: u32,
    /// Whether it holds no other loop.
    pub innermost: bool,
    /// Its blocks, those of inner loops too, in reverse postorder.
    pub blocks: Vec<Block>,
}

/// The loops of a function.
#[derive(Clone, Debug, derive_more::Index)]
pub struct Loops {
    #[index]
    loops: PrimaryMap<Loop, LoopData>,
    innermost: SecondaryMap<Block, PackedOption<Loop>>,
}

impl Loops {
    /// Finds the loops.
    pub fn new(cfg: &Cfg, dominators: &Dominators) -> Loops {
        let mut loops = PrimaryMap::<Loop, LoopData>::new();
        let mut innermost = SecondaryMap::<Block, PackedOption<Loop>>::new();
        innermost.resize(cfg.block_count());
        let mut work = Vec::new();
        for &header in cfg.order().iter().rev() {
            work.extend(cfg.predecessors(header).iter().filter(|&&from| dominators.dominates(header, from)));
            if work.is_empty() {
                continue;
            }
            let this =
                loops.push(LoopData { header, parent: None, depth: 1, innermost: true, blocks: Vec::new() });
            innermost[header] = this.into();
            while let Some(block) = work.pop() {
                let Some(mut inner) = innermost[block].expand() else {
                    innermost[block] = this.into();
                    work.extend(cfg.predecessors(block));
                    continue;
                };
                while let Some(parent) = loops[inner].parent {
                    inner = parent;
                }
                if inner != this {
                    loops[inner].parent = Some(this);
                    loops[this].innermost = false;
                    work.extend(cfg.predecessors(loops[inner].header));
                }
            }
        }
        for this in loops.keys().rev() {
            loops[this].depth = loops[this].parent.map_or(1, |parent| loops[parent].depth + 1);
        }
        for &block in cfg.order() {
            let mut around = innermost[block].expand();
            while let Some(this) = around {
                loops[this].blocks.push(block);
                around = loops[this].parent;
            }
        }
        Loops { loops, innermost }
    }

    /// Every loop, inner ones first.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Loop> + use<> {
        self.loops.keys()
    }

    /// Whether there is no loop.
    pub fn is_empty(&self) -> bool {
        self.loops.is_empty()
    }

    /// The innermost loop that holds `block`.
    pub fn of(&self, block: Block) -> Option<Loop> {
        self.innermost[block].expand()
    }

    /// The loop that `block` is the header of.
    pub fn headed_by(&self, block: Block) -> Option<Loop> {
        self.of(block).filter(|&this| self[this].header == block)
    }

    /// How many loops hold `block`.
    pub fn depth(&self, block: Block) -> u32 {
        self.of(block).map_or(0, |this| self[this].depth)
    }

    /// Whether `block` is in `outer`, or in a loop inside it.
    pub fn contains(&self, outer: Loop, block: Block) -> bool {
        let mut around = self.of(block);
        while let Some(this) = around.filter(|&this| this < outer) {
            around = self[this].parent;
        }
        around == Some(outer)
    }
}
