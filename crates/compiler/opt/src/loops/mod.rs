//! Loop passes, in the order in which they run.
//!
//! | Pass | Does |
//! |---|---|
//! | [`rotate`] | Moves a loop's test from its top to its bottom |
//! | [`hoist`] | Moves invariant code out, and keeps memory in registers |
//! | [`unswitch`] | Moves an invariant branch out, by copying the loop |
//! | [`peel`] | Moves the first or last trip out, where that settles a test in the others |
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
pub mod peel;
pub mod reduce;
pub mod rotate;
pub mod trips;
pub mod unroll;
pub mod unswitch;
pub mod widen;
