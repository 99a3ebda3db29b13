//! Loop passes, in the order in which they run.
//!
//! | Pass | Does |
//! |---|---|
//! | [`rotate`] | Moves a loop's test from its top to its bottom |
//! | [`hoist`] | Moves invariant code out, and keeps memory in registers |
//! | [`unswitch`] | Moves an invariant branch out, by copying the loop |
//! | [`trips`] | Notes how many trips each loop should make |
//! | [`flatten`] | Replaces a loop of a few known trips with that many copies |
//! | [`idioms`] | Deletes idle loops, and turns others into fills and copies |
//! | [`jam`] | Lets several trips of an outer loop share the inner one |
//! | [`reduce`] | Steps pointers instead of indexing, and drops the counter |
//! | [`widen`] | Keeps an unsigned index in 64 bits |
//! | [`unroll`] | Runs several iterations for each test, perhaps behind a test for [`overlap`] |
//!
//! They share [`nest`], which gives every loop one way in and one way round, [`counter`] and [`linear`].

mod counter;
pub mod flatten;
pub mod hoist;
pub mod idioms;
pub mod jam;
mod linear;
mod nest;
mod overlap;
pub mod reduce;
pub mod rotate;
pub mod trips;
pub mod unroll;
pub mod unswitch;
pub mod widen;

use crate::{Context, Pipeline, Stage, control, scalar};
use mcc_ir::Function;

/// What follows [`O2`](crate::O2), once nothing more will be inlined.
pub const LOOPS: Pipeline = &[Stage::Functions(&[
    "rotate",
    "hoist",
    "unswitch",
    "flatten",
    "loop-idioms",
    "reduce-strength",
    "widen",
    "unroll",
    "clean-flow",
])];

/// What follows [`O2`](crate::O2) at `-O3`, before each function gets the shape of loops that suits it.
pub const LOOPS_BEFORE_SHAPING: Pipeline = &[Stage::Functions(&["rotate", "hoist", "unswitch"])];

/// What follows [`O1`](crate::O1).
pub const LOOPS_QUICK: Pipeline = &[Stage::Functions(&["rotate", "hoist", "clean-flow"])];

/// What follows [`OS`](crate::OS).
pub const LOOPS_FOR_SIZE: Pipeline =
    &[Stage::Functions(&["rotate", "hoist", "flatten", "reduce-strength", "clean-flow"])];

/// Folds what copying a loop has made constant, and joins the copies' blocks.
fn tidy(function: &mut Function, context: &Context) {
    control::clean::run(function, context);
    scalar::value_numbering::run(function, context);
    scalar::dead_code::run(function, context);
    control::clean::run(function, context);
}
