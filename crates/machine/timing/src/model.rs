//! Times a running program, block by block.

use crate::block::{Block, Exit, Step};
use crate::in_order::InOrder;
use crate::out_of_order::OutOfOrder;
use crate::predictor::{Predictor, Redirect};
use crate::{Cost, Cycle};
use mcc_target::Core;

/// What differs between in-order and out-of-order cores. Each method adds its stalls to `cost`.
pub(crate) trait Pipeline {
    /// Runs a block's steps from `first` (0 or 1) on. `addresses` has an entry for each step.
    fn run(&mut self, block: &mut Block, first: usize, addresses: &[u64], cost: &mut Cost);
    /// Runs a short forward branch and the instruction that it guards.
    fn run_pair(&mut self, branch: &Step, shadow: &Step, cost: &mut Cost);
    /// Holds back whatever follows the last instruction.
    fn redirect(&mut self, redirect: Redirect, cost: &mut Cost);
    /// The cycles charged so far.
    fn cycles(&self) -> Cycle;
}

enum Kind<'a> {
    InOrder(Box<InOrder<'a>>),
    OutOfOrder(Box<OutOfOrder<'a>>),
}

/// The state of a core as it runs a program.
pub struct Model<'a> {
    pipeline: Kind<'a>,
    front_end: FrontEnd,
}

struct FrontEnd {
    predictor: Predictor,
    /// Whether the next instruction was already timed, as half of a short forward branch.
    is_in_shadow: bool,
}

impl<'a> Model<'a> {
    /// An idle core that has seen no branch.
    pub fn new(core: &'a Core) -> Model<'a> {
        let pipeline = match core.window() {
            None => Kind::InOrder(Box::new(InOrder::new(core))),
            Some(_) => Kind::OutOfOrder(Box::new(OutOfOrder::new(core))),
        };
        Model {
            pipeline,
            front_end: FrontEnd { predictor: Predictor::new(core.branches()), is_in_shadow: false },
        }
    }

    /// Adds to `cost` one run of `block`, after which control went to the address `next`.
    /// `addresses[i]` is what instruction *i* accessed, and is ignored unless that touches memory.
    /// A block remembers its runs, so it must be used with one core only.
    pub fn run(&mut self, block: &mut Block, addresses: &[u64], next: u64, cost: &mut Cost) {
        match &mut self.pipeline {
            Kind::InOrder(pipeline) => self.front_end.feed(&mut **pipeline, block, addresses, next, cost),
            Kind::OutOfOrder(pipeline) => self.front_end.feed(&mut **pipeline, block, addresses, next, cost),
        }
    }

    /// The cycles of everything run so far.
    pub fn cycles(&self) -> Cycle {
        match &self.pipeline {
            Kind::InOrder(pipeline) => pipeline.cycles(),
            Kind::OutOfOrder(pipeline) => pipeline.cycles(),
        }
    }
}

impl FrontEnd {
    #[inline]
    fn feed(
        &mut self,
        pipeline: &mut impl Pipeline,
        block: &mut Block,
        addresses: &[u64],
        next: u64,
        cost: &mut Cost,
    ) {
        let start = pipeline.cycles();
        let first = usize::from(std::mem::take(&mut self.is_in_shadow)).min(block.steps.len());
        pipeline.run(block, first, addresses, cost);
        if let Exit::ShortForward { branch, shadow } = &block.exit {
            pipeline.run_pair(branch, shadow, cost);
            self.is_in_shadow = next == block.end;
        } else if let Some(redirect) = self.predictor.resolve(block, next) {
            pipeline.redirect(redirect, cost);
        }
        cost.cycles += pipeline.cycles() - start;
    }
}
