//! The assembler of mcc (internal).
//!
//! A [`Unit`] is an assembly file as data. The compiler builds one directly and [`parse`] reads one
//! from text. [`Unit::to_text`] turns it into text that GNU `as` accepts. For the ELF emitter, [`Places`], [`Layout`]
//! and [`encode_section`] turn it into bytes and relocations. This crate knows nothing of C, and touches no files.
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
//! # Ok::<(), mcc_asm::Error>(())
//! ```

pub mod attribute_tags;
mod encode;
mod error;
pub mod frames;
mod item;
mod layout;
mod parse;
mod places;
mod section_details;
mod text;
mod unit;

pub use encode::{Encoded, Referent, Relocation, encode_section, fill_with_nops};
pub use error::Error;
pub use item::{Address, DTPREL_BIAS, Item, Label, Line, Modifier, ORIGINS_SECTION, Padding, Place, Width};
pub use layout::Layout;
pub use mcc_target::Origin;
pub use parse::{COURSE_MARKERS, COURSE_STACK_TOP, is_for_course};
pub use parse::{Environment, Fragment, Outcome, Settings, Warnings, parse, parse_in, splice, usual_kind};
pub use places::{Places, Site};
pub use section_details::{Details, FLAGS, Group, STACK_NOTE, in_family};
pub use unit::{
    Attribute, Binding, Definition, Labels, Section, SectionKind, Size, Symbol, SymbolId, SymbolKind, Unit,
    Visibility,
};
