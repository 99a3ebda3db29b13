//! The tests of the joint techniques, in one binary.

mod bounds;
mod defining;
mod evolving;
mod exhaustive;
mod integer_programs;
mod proofs;
mod searching;
mod spilling;
mod support;
