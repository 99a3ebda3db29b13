//! Passes that look at more than one function.

pub mod dead_symbols;
pub mod inline;
mod inline_cost;
