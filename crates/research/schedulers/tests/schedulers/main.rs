//! The tests of the schedulers, in one binary so that it is linked once.

mod between_blocks;
mod watching_registers;
