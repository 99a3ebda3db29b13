//! The tests of the allocators and their checker, in one binary so that it is linked once.

mod checker;
mod colourers;
mod quality;
