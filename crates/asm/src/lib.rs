//! The assembler and ELF object writer of mcc (internal).
//!
//! A [`Unit`] is an assembly file as data. The compiler builds one directly and `parse` reads one
//! from text. `Unit::to_object` turns it into an ELF object, and `Unit::to_text` into text that
//! GNU `as` accepts; both return `Result<_, Error>`.

mod item;
mod unit;

pub use item::{Address, Item, Label, Modifier, ORIGINS_SECTION, Origin, Place, Width};
pub use unit::{Binding, Definition, Labels, Section, SectionKind, Size, Symbol, SymbolId, SymbolKind, Unit};
