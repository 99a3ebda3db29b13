//! The tests of the allocators, in one program so that the long ones run side by side.

mod checker;
mod colourers;
mod intervals_and_blocks;
mod large;
mod quality;
mod random;
mod table;
