//! The text form of the IR, which parses back to the same module (spans apart).
//!
//! Constants are written in place: `1` is an `i32`, `1L` an `i64`, `1.0f` an
//! `f32`, `1.0` an `f64`, `@name` a symbol's address and `slot0` a slot's.
//! A `;` starts a comment.
//!
//! A symbol is plainly global unless a line says more. After its linkage and name come any of `used`, a
//! visibility, a pre-emption and an alignment, in that order: `weak @f used preemptible align 64`.

mod parse;
mod print;
mod tokens;

pub use parse::{parse, parse_access};
pub use print::{Snapshot, print, print_function, snapshot};
pub use tokens::{ParseError, Token, Tokens};
