//! Unswitching: a small loop that branches on an invariant becomes two loops, and the branch picks one.
//!
//!   `for (...) { if (c) a; else b; }`   becomes   `if (c) for (...) a; else for (...) b;`

use super::counter::Counter;
use super::nest::{Nest, Shape};
use crate::Context;
use crate::analysis::poison::may_be_poison;
use crate::transform::clone::Cloner;
use crate::transform::edit::keep_only_edge;
use crate::transform::ssa::merge_copies;
use mcc_ir::{Block, Edge, Exit, Function, Terminator};

/// A head, a preheader, the inner loop, the block that it leaves to, and a tail.
const MOST_BLOCKS_IN_NEST: usize = 5;

/// Unswitches each innermost loop once, on a branch that runs in every iteration.
pub fn run(function: &mut Function, context: &Context) -> bool {
    unswitch(function, context, |function, shape| {
        let is_small = shape.size(function) <= shape.budget(function, context) / 4;
        if !shape.innermost || !is_small || shape.has_call(function) {
            return None;
        }
        let block = shape.blocks.iter().copied().find(|&block| tests_invariant(function, shape, block))?;
        // The loop might have left before it came to the branch.
        let is_safe = shape.is_sure_to_run(block, &shape.exits(function))
            || !may_be_poison(function, function[block].terminator.args[0]);
        is_safe.then_some((*shape, block))
    })
}

/// Moves out of a nest the test that skips an inner loop of no trips. That leaves the form that
/// [jamming](super::jam) needs, and lets loads be hoisted from the inner loop past the outer one.
pub fn run_on_nests(function: &mut Function, context: &Context) -> bool {
    unswitch(function, context, |function, inner| {
        let outer = inner.parent().filter(|outer| outer.blocks.len() <= MOST_BLOCKS_IN_NEST)?;
        let is_wanted = inner.blocks.len() == 1
            && outer.own_blocks().count() + 1 == outer.blocks.len()
            && tests_invariant(function, &outer, outer.header)
            && outer.size(function) <= outer.budget(function, context) / 2
            && !outer.has_call(function)
            && outer.exits(function).len() == 1
            && Counter::find(function, inner).is_some_and(|counter| counter.is_invariant(function, &outer));
        is_wanted.then_some((outer, outer.header))
    })
}

fn tests_invariant(function: &Function, shape: &Shape, block: Block) -> bool {
    let terminator = &function[block].terminator;
    terminator.exit == Exit::Branch
        && shape.is_invariant(function, terminator.args[0])
        && shape.runs_every_trip(block)
}

/// Asks `choose`, about each loop, for a loop to copy and its block that branches. Those loops must not overlap.
fn unswitch(
    function: &mut Function,
    context: &Context,
    choose: impl for<'a> Fn(&Function, &Shape<'a>) -> Option<(Shape<'a>, Block)>,
) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let chosen = Vec::from_iter(nest.shapes().filter_map(|shape| choose(function, &shape)));
    let (mut cloner, mut copies) = (Cloner::default(), Vec::new());
    for &(shape, block) in &chosen {
        context.did(
            function,
            "unswitch",
            function[block].terminator.site,
            "moved this invariant test out of its loop",
        );
        cloner.duplicate(function, shape.blocks);
        copies.extend_from_slice(cloner.pairs());
        let entry = shape.entry.get(function).clone();
        let other = Edge { target: cloner.block(shape.header), ..entry.clone() };
        let test = &function[block].terminator;
        function[shape.preheader()].terminator = Terminator::branch(test.args[0], entry, other, test.site);
        keep_only_edge(function, block, 0);
        keep_only_edge(function, cloner.block(block), 1);
    }
    if !chosen.is_empty() {
        merge_copies(function, &copies);
    }
    !chosen.is_empty()
}
