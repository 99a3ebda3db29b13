//! Loop passes, in the order in which they run.
//!
//! | Pass | Does |
//! |---|---|
//! | [`bit_serial`] | Replaces a loop that works a bit at a time, as a CRC does, by a table |
//! | [`rotate`] | Moves a loop's test from its top to its bottom |
//! | [`hoist`] | Moves invariant code out, and keeps memory in registers |
//! | [`unswitch`] | Moves an invariant branch out, by copying the loop |
//! | [`peel`] | Moves the first or last trip out, where that settles a test in the others |
//! | [`closed_form`] | Skips to the last trip of a loop that only counts |
//! | [`trips`] | Notes how many trips each loop should make |
//! | [`flatten`] | Replaces a loop of a few known trips with that many copies |
//! | [`idioms`] | Deletes idle loops, and turns others into fills and copies |
//! | [`split`] | Makes a loop for each outcome of a test on the counter |
//! | [`reciprocals`] | Multiplies instead of dividing by an invariant |
//! | [`indices`] | Copies a loop behind a test that its unsigned indices do not wrap |
//! | [`version`] | Copies a loop behind a test that its arrays are apart, by [`partition`], [`footprint`] and [`assume`] |
//! | [`look_ahead`] | Starts the sums of several outer trips together, where they cannot be jammed |
//! | [`jam`] | Lets several trips of an outer loop share the inner one |
//! | [`stores`] | Removes or delays the stores that those two have freed |
//! | [`carry`] | Keeps in a register what a load seldom changes |
//! | [`reduce`] | Steps pointers instead of indexing, and drops the counter |
//! | [`widen`] | Keeps an unsigned index in 64 bits |
//! | [`regroup`] | Brings the invariant operands of a sum or product together |
//! | [`unroll`] | Runs several iterations for each test, perhaps behind a test for [`overlap`] |
//! | [`walks`] | Unrolls a loop that follows links, so that its variables can take turns |
//! | [`low_bits`] | Folds tests of a counter's low bits, which unrolling has made the same in every trip |
//! | [`addresses`] | Computes an address one block early |
//!
//! They share [`nest`], which gives every loop one way in and one way round, [`counter`], [`linear`] and [`dependence`].

pub mod addresses;
mod assume;
pub mod bit_serial;
pub mod call_tables;
pub mod carry;
pub mod closed_form;
mod counter;
mod dependence;
pub mod flatten;
mod footprint;
pub mod hoist;
pub mod idioms;
pub mod indices;
pub mod jam;
mod linear;
pub mod look_ahead;
pub mod low_bits;
pub(crate) mod nest;
mod overlap;
mod partition;
pub mod peel;
pub mod reciprocals;
pub mod reduce;
pub mod regroup;
pub mod rotate;
pub mod shift_counters;
pub mod split;
pub mod stores;
pub mod trips;
pub mod unroll;
pub mod unswitch;
pub mod version;
pub mod walks;
pub mod widen;
