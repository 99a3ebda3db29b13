//! Source files, places in them, and the diagnostics that point there.
//!
//! This crate is internal to mcc: its API may change in any release.

mod span;

pub use span::Span;
