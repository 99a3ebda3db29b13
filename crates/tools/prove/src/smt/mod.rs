//! Formulas over bit vectors, and the solver that decides them.

mod solver;
mod term;

pub use solver::{Answer, solve};
pub use term::{Term, Terms};
