//! The schedulers and their checker, in one binary so that it is linked once.

mod between_blocks;
mod global_checker;
mod local;
mod pipelines;
mod support;
mod watching_registers;
