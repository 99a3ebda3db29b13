//! Passes that look at more than one function.

pub mod arguments;
pub mod dead_symbols;
pub mod globals;
pub mod inline;
mod inline_cost;
mod restrict;
pub mod specialise;
