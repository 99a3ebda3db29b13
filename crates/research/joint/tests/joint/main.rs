//! The tests of the joint techniques, in one binary so that it is linked once.

mod bounds;
mod defining;
mod support;
