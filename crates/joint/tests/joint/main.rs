//! The tests of the joint techniques, in one binary.

mod bounds;
mod defining;
mod exhaustive;
mod proofs;
mod searching;
mod support;
