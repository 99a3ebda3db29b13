//! The fast allocator: one backward walk through each block, and no liveness analysis.
//!
//! 1. A value takes a register at its last use in the block and frees it at its definition.
//! 2. It takes the hinted register if that is free, else any free one, else the cheapest to empty.
//!    A *clean* holder is in memory anyway and only needs a reload; a *dirty* one needs a store too.
//! 3. Nothing crosses an edge in a register. A value that another block reads is stored at its
//!    definition, and loaded at the top of each block that reads it:
//!
//!   `b0: x = add a, b; jump -> b1`   becomes   `b0: a5 = add a0, a1; spill a5, slot; jump -> b1`
//!   `b1: return x`                             `b1: a0 = reload slot; return a0`
//!
//! Cost: a scan of the operands, then the walk; constant time for each operand, *k* for an eviction.
//! Weakness: every trip of a loop loads and stores its variables, and a call empties most registers.
//! Source: after LLVM's `RegAllocFast`, whose prices these are.

use crate::Settings;
use crate::local::values::Value;
use crate::local::walk::{self, Policy};
use mcc_mir::{Function, Log};

const CLEAN: u32 = 50;
const DIRTY: u32 = 100;
const HINT_BONUS: u32 = 20;

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    walk::allocate(function, settings.registers, Cheapest, log);
}

/// Plans nothing, and evicts when it must.
struct Cheapest;

impl Policy for Cheapest {
    const KEEPS_ACROSS_CALLS: bool = false;

    fn eviction_cost(&self, holder: &Value, is_hinted: bool) -> u32 {
        (if holder.is_clean() { CLEAN } else { DIRTY }) - if is_hinted { HINT_BONUS } else { 0 }
    }
}
