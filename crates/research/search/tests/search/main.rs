//! The tests of the searches, in one binary so that it is linked once.

mod evolving;
mod exhaustive;
mod integer_programs;
mod proofs;
mod searching;
mod spilling;
#[path = "../../../joint/tests/joint/support.rs"]
mod support;
