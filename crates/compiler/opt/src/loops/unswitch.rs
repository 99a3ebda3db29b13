//! Unswitching: a small loop that branches on an invariant becomes two loops, and the branch picks one.
//!
//!   `for (...) { if (c) a; else b; }`   becomes   `if (c) for (...) a; else for (...) b;`

use super::nest::Nest;
use crate::Context;
use crate::analysis::poison::may_be_poison;
use crate::transform::clone::Cloner;
use crate::transform::edit::keep_only_edge;
use crate::transform::ssa::merge_copies;
use mcc_ir::{Block, Edge, Exit, Function, Terminator};

/// Unswitches each innermost loop once, on a branch that runs in every iteration.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let (mut cloner, mut copies, mut changed) = (Cloner::default(), Vec::new(), false);
    for shape in nest.shapes().filter(|shape| shape.innermost) {
        let tests_invariant = |&block: &Block| {
            let terminator = &function[block].terminator;
            terminator.exit == Exit::Branch
                && shape.is_invariant(function, terminator.args[0])
                && shape.runs_every_trip(block)
        };
        let Some(block) = shape.blocks.iter().copied().find(tests_invariant) else { continue };
        if shape.size(function) > context.settings.unroll_budget / 4 || shape.has_call(function) {
            continue;
        }
        // The loop might have left before it came to the branch.
        if !shape.is_sure_to_run(block, &shape.exits(function))
            && may_be_poison(function, function[block].terminator.args[0])
        {
            continue;
        }
        cloner.duplicate(function, shape.blocks);
        copies.extend_from_slice(cloner.pairs());
        let entry = shape.entry.get(function).clone();
        let other = Edge { target: cloner.block(shape.header), ..entry.clone() };
        let test = &function[block].terminator;
        function[shape.preheader()].terminator = Terminator::branch(test.args[0], entry, other, test.site);
        keep_only_edge(function, block, 0);
        keep_only_edge(function, cloner.block(block), 1);
        changed = true;
    }
    if changed {
        merge_copies(function, &copies);
    }
    changed
}
