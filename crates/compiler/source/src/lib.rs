//! Source files, places in them, the diagnostics that point there, and the format of numbers and tables.

mod diagnostic;
mod encoding;
pub mod format;
mod map;
mod name;
mod render;
mod span;

pub use diagnostic::{Diagnostic, Label, Severity};
pub use encoding::{decode, normalise};
pub use map::{FileId, Location, MacroUse, SourceMap};
pub use name::{Name, Names};
pub use render::Colour;
pub use span::Span;
