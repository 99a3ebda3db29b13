//! The tools with which passes change a function.

pub mod clone;
pub mod edit;
pub mod formulas;
pub mod ssa;
pub mod table;
pub(crate) mod trail;
