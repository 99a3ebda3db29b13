//! Passes that improve the computation of values.

pub mod dead_code;
pub mod value_numbering;
