//! Source files, places in them, and the diagnostics that point there.
//!
//! This crate is internal to mcc: its API may change in any release.

mod diagnostic;
mod encoding;
mod map;
mod name;
mod render;
mod span;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use map::{FileId, Location, MacroUse, SourceMap};
pub use name::{Name, Names};
pub use render::Colour;
pub use span::Span;
