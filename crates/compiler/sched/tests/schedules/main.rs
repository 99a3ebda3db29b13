//! The tests of the schedulers and their checkers, in one binary so that it is linked once.

mod global_checker;
mod local;
mod pipelines;
