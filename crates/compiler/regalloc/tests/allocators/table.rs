//! The allocators that the random and the large functions go through.

use mcc_regalloc::Allocator;

pub const ALLOCATORS: &[(&str, Allocator)] = &[
    ("ssa", mcc_regalloc::ssa::allocate),
    // On an interference graph.
    ("chaitin", mcc_regalloc::chaitin::allocate),
    ("briggs", mcc_regalloc::briggs::allocate),
    ("irc", mcc_regalloc::irc::allocate),
    ("priority", mcc_regalloc::priority::allocate),
    ("ls-range", mcc_regalloc::ls_range::allocate),
    ("pbqp", mcc_regalloc::pbqp::allocate),
    // On intervals, or one block at a time.
    ("fast", mcc_regalloc::fast::allocate),
    ("linear-scan", mcc_regalloc::linear_scan::allocate),
    ("basic", mcc_regalloc::basic::allocate),
    ("greedy", mcc_regalloc::greedy::allocate),
    ("hfg", mcc_regalloc::hfg::allocate),
];
