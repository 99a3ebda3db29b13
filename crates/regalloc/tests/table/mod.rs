//! The allocators that the random and the large functions go through.

use mcc_regalloc::Allocator;

pub const ALLOCATORS: &[(&str, Allocator)] = &[
    ("ssa", mcc_regalloc::ssa::allocate),
    // On an interference graph.
    ("irc", mcc_regalloc::irc::allocate),
    // On intervals, or one block at a time.
];
