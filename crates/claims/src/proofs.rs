//! How large a block the exact searches can prove optimal, and at what cost in steps.
//!
//! Each random block gets only the registers that its given order needs. So some order fits, but the
//! list schedule seldom does, and the search has work to do.

use crate::block::Block;
use mcc_joint::Technique;
use mcc_joint::dag::Order;
use mcc_joint::search::{Budget, dp, ilp};
use mcc_mir::Registers;
use mcc_mir::log::{Event, Log};
use mcc_target::{Core, RegClass};

/// How many blocks of each size are tried.
pub const COUNT: usize = 30;

/// In instructions.
pub const SIZES: [usize; 4] = [8, 16, 32, 48];

pub const BUDGET: Budget = Budget(1000);

const SEARCHES: [(&str, Technique); 2] = [("ilp", ilp::allocate), ("dp", dp::allocate)];

/// One search on all the blocks.
pub struct Trial {
    pub strategy: &'static str,
    /// For each size and block: the steps that its proof took, if one was found.
    pub proofs: [Vec<Option<u64>>; SIZES.len()],
}

/// Gives each search the same `count` blocks of each size.
pub fn trials(count: usize) -> Vec<Trial> {
    let mut rng = fastrand::Rng::with_seed(0);
    let blocks = SIZES.map(|size| Vec::from_iter((0..count).map(|_| Block::random(size, &mut rng))));
    let trial = |(strategy, search)| {
        let proofs =
            blocks.each_ref().map(|blocks| blocks.iter().map(|block| prove(search, block)).collect());
        Trial { strategy, proofs }
    };
    SEARCHES.map(trial).into()
}

fn prove(search: Technique, block: &Block) -> Option<u64> {
    let dag = block.dag();
    let count = Order::present(&dag).peak(&dag)[RegClass::Int.index()].max(Registers::MINIMUM);
    let settings = mcc_regalloc::Settings { budget: BUDGET, ..Registers::first(count, count).into() };
    let mut log = Log::new(true);
    search(&mut block.function(), Core::u74(), settings, &mut log);
    log.events().iter().find_map(|event| match event {
        Event::Searched(_, verdict) if verdict.is_optimal() => Some(verdict.steps),
        _ => None,
    })
}
