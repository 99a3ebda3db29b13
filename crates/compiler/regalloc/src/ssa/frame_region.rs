//! The part of a function that needs a frame anyway, because it makes calls or uses the stack.
//!
//! Shrink-wrapping spares the rest the cost of the frame, but only if no callee-saved register
//! is touched there. So a value that lives across a call moves into one at the region's border.

use crate::cost::SAVE_AND_RESTORE;
use mcc_ir::{Cfg, Dominators};
use mcc_mir::{Block, Function, Inst, Op};

/// A region that runs nearly as often as its function is not worth moves at its border.
const GREATEST_SHARE: f32 = 0.95;

/// The blocks that one block dominates.
pub struct FrameRegion {
    /// `None` if the region is the whole function.
    start: Option<(Block, Dominators)>,
    /// What the save and restore of a callee-saved register cost.
    pub save_cost: f32,
}

impl FrameRegion {
    pub fn new(function: &Function, cfg: &Cfg) -> FrameRegion {
        let start = FrameRegion::start(function, cfg);
        let frequency = function[start.as_ref().map_or(Block::ENTRY, |start| start.0)].frequency;
        FrameRegion { start, save_cost: SAVE_AND_RESTORE * frequency }
    }

    fn start(function: &Function, cfg: &Cfg) -> Option<(Block, Dominators)> {
        let needs_frame = |inst: &Inst| matches!(inst.op, Op::Call(_)) || inst.slot().is_some();
        let mut framed =
            cfg.order().iter().copied().filter(|&block| function[block].insts.iter().any(needs_frame));
        let first = framed.next().filter(|&first| first != Block::ENTRY && !function.calls_returns_twice)?;
        let dominators = Dominators::new(cfg);
        let latest = framed.fold(first, |a, b| dominators.common(a, b));
        // The moves of an edge from a jump go before the jump, which would be outside the region.
        let can_start = |&block: &Block| {
            let follows_branch = |&from: &Block| function[from].terminator().op != Op::Jump;
            function[block].loop_depth == 0 && cfg.predecessors(block).iter().all(follows_branch)
        };
        let start = std::iter::successors(Some(latest), |&block| dominators.parent(block)).find(can_start)?;
        (function[start].frequency < GREATEST_SHARE * function[Block::ENTRY].frequency)
            .then_some((start, dominators))
    }

    pub fn contains(&self, block: Block) -> bool {
        self.start.as_ref().is_none_or(|(start, dominators)| dominators.dominates(*start, block))
    }
}
