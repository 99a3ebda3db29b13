//! The assembler and ELF object writer of mcc (internal).
//!
//! A [`Unit`] is an assembly file as data. The compiler builds one directly and [`parse`] reads one
//! from text. [`Unit::to_object`] turns it into an ELF object, and [`Unit::to_text`] into text that
//! GNU `as` accepts. This crate knows nothing of C, and touches no files.
//!
//! ```
//! use mcc_asm::{Binding, Unit};
//! use mcc_target::{Instruction, Isa, Reg};
//!
//! let mut unit = Unit::new(Isa::RV64GC);
//! let second = unit.symbol("second");
//! unit[second].binding = Binding::Global;
//! unit.add_function(second, 2, vec![Instruction::copy(Reg::A0, Reg::A1).into(), Instruction::RET.into()]);
//! assert!(unit.to_text()?.contains("mv      a0, a1"));
//! assert!(unit.to_object()?.starts_with(b"\x7fELF"));
//! # Ok::<(), mcc_asm::Error>(())
//! ```

pub mod elf;
mod encode;
mod error;
pub mod frames;
mod item;
mod layout;
mod object_file;
mod parse;
mod places;
mod section_details;
mod symbol_table;
mod text;
mod unit;

pub use encode::fill_with_nops;
pub use error::Error;
pub use item::{Address, Item, Label, Line, Modifier, ORIGINS_SECTION, Padding, Place, Width};
pub use mcc_target::Origin;
pub use parse::parse;
pub use unit::{
    Binding, Definition, Labels, Section, SectionKind, Size, Symbol, SymbolId, SymbolKind, Unit, Visibility,
};
