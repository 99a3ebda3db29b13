//! Looking ahead: every fourth trip of an outer loop starts the sums of the next four, side by side.
//!
//! This gains what [jamming](super::jam) does, in nests that cannot be jammed: triangular ones, those with calls or
//! more loops after the inner one, and those in which a trip reads what the last has written.
//!
//! ```text
//! for (i) { s = b[i]; for (k = 0; k < i; k++) s -= a[i][k] * x[k]; x[i] = s / a[i][i]; }          becomes
//! for (i) {
//!     if (none is ready) run the first `common` trips of the inner loops of i to i + 3 together, and save the sums;
//!     s = its saved sum; for (k = common; k < i; k++) s -= a[i][k] * x[k]; x[i] = s / a[i][i];
//! }
//! ```
//!
//! The inner loop stores nothing, so running it early can do no harm but to give a stale result. Three things rule that out:
//! - What leads to an address or a branch must be *known*: nothing in the outer loop can change it.
//! - Any other input, such as `b[i]`, is a *guess*. It is saved with the sum, and compared when its trip comes.
//! - The outer loop's stores are *watched*. One that falls among the bytes read ahead discards the saved sums.
//!
//! After a failure the nest runs as written, so at most one look is wasted. If the inner loop is not counted, as one that
//! iterates until a value escapes, the four run together until the first of them would end.
//!
//! Source: Rauchwerger and Padua, *The LRPD Test*, for checking a speculation as the loop runs.

mod build;
mod plan;

use super::counter::Counter;
use super::jam;
use super::nest::{Nest, Shape};
use crate::Context;
use crate::analysis::alias::Aliases;
use cranelift_entity::SecondaryMap;
use mcc_ir::Function;
use plan::Plan;

/// How many inner loops run together.
const COPIES: usize = 4;
/// They must share so many trips to pay for setting them up.
const FEWEST_TRIPS: i64 = 4;
const MOST_BLOCKS: usize = 4;

/// Looks ahead in each nest whose inner loop waits on a chain, and which jamming will leave alone.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::new(function).filter(|_| !function.calls_returns_twice()) else { return false };
    let candidates = Vec::from_iter(nest.shapes().filter(|inner| is_candidate(function, context, inner)));
    if candidates.is_empty() {
        return false;
    }
    let mut is_finite = SecondaryMap::new();
    for shape in nest.shapes() {
        is_finite[shape.header] = Counter::find(function, &shape).is_some();
    }
    let (aliases, mut plans) = (Aliases::new(function, context), Vec::<Plan>::new());
    for inner in candidates {
        let Some(outer) = inner.parent().map(|outer| outer.past_finite_loops(&is_finite)) else { continue };
        let is_taken =
            plans.iter().any(|plan| plan.outer.contains(outer.header) || outer.contains(plan.outer.header));
        let is_hinted = outer.hint(function, context).copies.is_some();
        if !is_taken && !is_hinted && !jam::accepts(function, &aliases, inner) {
            plans.extend(Plan::new(function, &aliases, outer, inner));
        }
    }
    for plan in &plans {
        plan.outer.remark(
            function,
            context,
            "jam",
            format_args!("looked ahead, to run the inner loops of {COPIES} trips together"),
        );
        build::carry_out(function, context, plan);
    }
    function.sweep();
    !plans.is_empty()
}

fn is_candidate(function: &Function, context: &Context, inner: &Shape) -> bool {
    inner.innermost
        && inner.blocks.len() <= MOST_BLOCKS
        && inner.parent().is_some()
        && inner.insts(function).all(|inst| !function[inst].op.has_effect())
        && inner.has_float_chain(function)
        && inner.copies_that_fit(function) >= COPIES as u32
        && inner.size(function) * COPIES as u32 <= inner.budget(function, context)
        && !inner.is_cold(function)
}
