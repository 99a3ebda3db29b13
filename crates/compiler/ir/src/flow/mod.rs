//! Analyses of control flow. They see only a graph of blocks or of calls, so machine IR uses them too.

mod call_order;
mod cfg;
mod dominators;
mod frequency;
mod loops;

pub use call_order::CallOrder;
pub use cfg::{Cfg, EdgeId};
pub use dominators::Dominators;
pub use frequency::{MOST_GUESSED_TRIPS, frequencies};
pub use loops::{Loop, LoopData, Loops};
