//! How large a block the exact searches can prove optimal, and at what cost in steps.
//!
//! Each random block gets only the registers that its given order needs, so some order fits. Most
//! blocks are *easy*: the search's starting point meets its lower bound. Only the *hard* ones try it.

use crate::block::Block;
use mcc_joint::dag::Order;
use mcc_mir::Log;
use mcc_search::{Budget, Event, Technique, dp, ilp};
use mcc_target::{Core, RegClass, Registers};

/// How many hard blocks of each size are wanted.
const HARD: usize = 20;

/// How many blocks of each size may be drawn to find them.
const MOST_DRAWN: usize = 2000;

/// In instructions.
pub const SIZES: [usize; 4] = [8, 16, 32, 48];

pub const BUDGET: Budget = Budget(1000);

const SEARCHES: [(&str, Technique); 2] = [("ilp", ilp::allocate), ("dp", dp::allocate)];

/// One search on all the blocks.
pub struct Trial {
    pub strategy: &'static str,
    pub sizes: [Batch; SIZES.len()],
}

/// The blocks of one size.
#[derive(Default)]
pub struct Batch {
    pub easy: usize,
    /// For each hard block, the steps that its proof took, if one was found.
    pub hard: Vec<Option<u64>>,
}

pub fn trials() -> Vec<Trial> {
    SEARCHES.map(|(strategy, search)| Trial { strategy, sizes: SIZES.map(|size| batch(search, size)) }).into()
}

fn batch(search: Technique, size: usize) -> Batch {
    let (mut batch, mut rng) = (Batch::default(), fastrand::Rng::with_seed(0));
    while batch.hard.len() < HARD && batch.easy < MOST_DRAWN {
        let block = Block::random(size, &mut rng);
        match prove(search, &block, Budget(0)) {
            Some(_) => batch.easy += 1,
            None => batch.hard.push(prove(search, &block, BUDGET)),
        }
    }
    batch
}

fn prove(search: Technique, block: &Block, budget: Budget) -> Option<u64> {
    let dag = block.dag();
    let count = Order::present(&dag).peak(&dag)[RegClass::Int].max(Registers::MINIMUM);
    let settings = mcc_search::Settings { budget, ..Registers::first(count, count).into() };
    let mut log = Log::new(true);
    search(&mut block.function(), Core::u74(), settings, &mut log);
    log.events().find_map(|event| match event {
        Event::Searched(_, verdict) if verdict.is_optimal() => Some(verdict.steps),
        _ => None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_proves_small_blocks_that_a_starting_point_does_not() {
        let Batch { easy, hard } = batch(dp::allocate, SIZES[0]);
        assert!(easy > 0 && hard.len() == HARD, "{easy} easy, {hard:?}");
        assert!(hard.iter().all(|steps| steps.is_some_and(|steps| steps > 0)), "{hard:?}");
    }
}
