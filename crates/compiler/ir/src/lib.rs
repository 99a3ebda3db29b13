//! The intermediate representation: functions in SSA form, with block parameters.
//!
//! ```text
//! function @sum(i64, i32) -> i32 {
//! b0(v0: i64, v1: i32):
//!   jump b1(0, v0, v1)
//! b1(v2: i32, v3: i64, v4: i32):
//!   v5 = load i32 v3 [i32 int]
//!   v6 = add.nsw i32 v2, v5
//!   v7 = offset i64 v3, 4L
//!   v8 = sub i32 v4, 1
//!   branch v8, b1(v6, v7, v8), b2
//! b2:
//!   return v6
//! }
//! ```
//!
//! A [`Module`] holds [`Function`]s and [`Data`]. A [`Value`] names an
//! instruction, a block parameter or a constant; [`Op`] says what each does.
//! The IR knows nothing of C, and of RISC-V only what a program says in [`Assembly`].

mod alias;
pub mod checks;
pub mod debug;
mod entities;
mod flow;
mod function;
mod labels;
mod memory;
mod merge;
mod module;
mod op;
mod primitive;
mod remark;
mod signature;
mod site;
mod tables;
pub mod text;
mod verify;

pub use alias::{Base, Object};
pub use entities::{Block, SignatureId, Slot, Symbol, Value, Variable};
pub use flow::{CallOrder, Cfg, Dominators, EdgeId, Loop, LoopData, Loops, MOST_GUESSED_TRIPS, frequencies};
pub use function::{
    Args, Attributes, BlockData, Edge, Exit, Function, Inlining, Inst, LoopScales, Privilege, SlotData,
    Terminator,
};
pub use memory::{Access, MemoryType, TypeClass};
pub use merge::merge;
pub use module::{
    Data, Definition, Linkage, LoopHint, Module, Placement, Preemption, Relocation, SymbolData, ThreadModel,
    Visibility,
};
pub use op::{BinaryOp, Condition, Op, Type, UnaryOp};
pub use primitive::{Assembly, Atomic, AtomicOp, Constraint, MemoryOrder, Primitive};
pub use remark::Remark;
pub use signature::{Aggregate, Field, Parameter, Signature};
pub use site::{InlinedCall, InlinedCallData, InlinedCalls, Site};
pub use tables::{Lists, UnionFind, table};
pub use verify::{LARGEST_OBJECT, verify, verify_function};

/// Declares a field-less enum together with the word for each variant in the text form.
#[macro_export]
macro_rules! named_enum {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $(#[doc = concat!("`", $word, "`.")] $(#[$doc])* $variant,)* }

        impl $name {
            /// Every variant, in order.
            pub const ALL: &[$name] = &[$($name::$variant),*];

            /// The word for this in the text form.
            pub fn name(self) -> &'static str {
                match self { $($name::$variant => $word,)* }
            }

            /// The variant that `word` names.
            pub fn from_name(word: &str) -> Option<$name> {
                Self::ALL.iter().copied().find(|variant| variant.name() == word)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}
