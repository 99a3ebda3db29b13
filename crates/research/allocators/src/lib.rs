//! The published allocators that the default does not use.
//!
//! | Module | Works on | Idea |
//! |---|---|---|
//! | [`priority`], [`ls_range`] | `spans` | Colour the parts of lives that gain most first |
//! | [`pbqp`] | An interference graph | The least total cost, over vectors and matrices |
//! | [`linear_scan`], [`basic`], [`greedy`] | `intervals` | Hand out registers along a line of instructions |
//! | [`hfg`] | One block at a time | Search for the fewest loads and stores |
//! | [`wall`] | The call graph | Give registers to globals and groups of locals, program-wide |

pub mod basic;
mod event;
pub mod greedy;
pub mod hfg;
mod intervals;
pub mod linear_scan;
pub mod ls_range;
pub mod pbqp;
pub mod priority;
mod spans;
pub mod wall;

pub use event::Event;
