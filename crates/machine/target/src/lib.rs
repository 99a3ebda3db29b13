//! The RV64 registers, instructions and cores of mcc (internal).
//!
//! This crate knows the machine and nothing of programs. One table describes every [`Opcode`], and
//! encoding, decoding, assembly syntax and timing classes all derive from it.

pub mod abi;
mod class;
mod compressed;
mod constant;
mod core;
mod encoding;
mod instruction;
mod isa;
mod opcode;
mod origin;
mod register;
pub mod syntax;
mod table;

pub use class::Class;
pub use constant::{Step, Steps, fits_immediate, high_part, load_constant, low_part, materialise};
pub use core::{Branches, ClassTiming, Core, CoreError, Demand, Divider, Slots};
pub use instruction::{Instruction, RoundingMode};
pub use isa::{Isa, IsaError};
pub use opcode::{Extension, Format};
pub use origin::Origin;
pub use register::{Reg, RegClass, RegSet, RegSetIter};
pub use table::Opcode;
