//! Analyses of control flow. They see only a graph of blocks, so machine IR uses them too.

mod cfg;
mod dominators;
mod frequency;
mod loops;

pub use cfg::{Cfg, Lists};
pub use dominators::Dominators;
pub use frequency::{MOST_GUESSED_TRIPS, frequencies};
pub use loops::{Loop, LoopData, Loops};
