//! The tests of the allocators, in one binary so that it is linked once.

mod colourers;
mod intervals_and_blocks;
