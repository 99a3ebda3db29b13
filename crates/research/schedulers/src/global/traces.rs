//! Traces with one entry: chains of blocks in which each is the likelier side of the last one's branch.
//!
//! No edge is critical, so such a side has no other predecessor, and an edge runs as often as its target.

use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function, Inst, Op};

/// An exit that is taken at least this often is worth reaching soon.
const LIKELY: f32 = 0.25;

/// A partition of a function's blocks into traces. By default each block is alone.
#[derive(Clone, Debug, Default)]
pub struct Traces {
    next: SecondaryMap<Block, Option<Block>>,
    follows: SecondaryMap<Block, bool>,
}

/// A branch in the middle of a trace.
#[derive(Clone, Copy, Debug)]
pub struct Exit {
    /// Where it is among the trace's instructions.
    pub position: usize,
    /// The block that it ends.
    pub block: Block,
    /// The successor that is not on the trace.
    pub target: Block,
    /// Whether a fair share of its runs leave the trace.
    pub is_likely: bool,
}

/// The side of a conditional branch that runs more often.
pub(super) fn likelier_side(function: &Function, block: Block) -> Option<Block> {
    let (Op::Machine(_), &[taken, other]) =
        (function[block].terminator().op, &function[block].successors[..])
    else {
        return None;
    };
    Some(if function[taken].frequency >= function[other].frequency { taken } else { other })
}

impl Traces {
    /// The longest traces that `function` has without copying anything.
    pub fn new(function: &Function) -> Traces {
        let mut traces = Traces::default();
        for block in function.blocks.keys() {
            // A block that only jumps will vanish in layout, unless code sinks into it.
            let has_code = |&side: &Block| function[side].insts[0].op != Op::Jump;
            if let Some(side) = likelier_side(function, block).filter(has_code) {
                (traces.next[block], traces.follows[side]) = (Some(side), true);
            }
        }
        traces
    }

    /// Whether a trace starts at `block`.
    pub fn is_head(&self, block: Block) -> bool {
        !self.follows[block]
    }

    /// `block` and the rest of its trace.
    pub fn from(&self, block: Block) -> impl Iterator<Item = Block> {
        std::iter::successors(Some(block), |&block| self.next[block])
    }

    /// The side exits of the trace that starts at `head`, whose instructions are `insts`.
    pub fn exits(&self, function: &Function, head: Block, insts: &[Inst]) -> impl Iterator<Item = Exit> {
        let branches = insts.iter().enumerate().filter(|(_, inst)| inst.is_terminator());
        self.from(head).zip(branches).map_while(|(block, (position, _))| {
            let (sides, next) = (&function[block].successors, self.next[block]?);
            let target = sides[usize::from(sides[0] == next)];
            let is_likely = function[target].frequency >= LIKELY * function[block].frequency;
            Some(Exit { position, block, target, is_likely })
        })
    }
}
