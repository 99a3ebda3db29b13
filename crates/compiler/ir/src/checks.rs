//! What the front end tells the checker of `mcc run --check`: facts of C that machine code has lost.
//!
//! Each [`Check`] has a *hook* in the code: two instructions that do nothing, since they write `zero`.
//!
//! ```text
//! slt zero, a0, a1    # shows the checker two operands
//! lui zero, 7         # names the check
//! ```
//!
//! Some hooks *tag* their first operand, a pointer, with the object that it may reach.

use crate::BinaryOp;
use cranelift_entity::{PrimaryMap, entity_impl};
use mcc_source::{Diagnostic, Span};

/// `lui` has room for this many numbers.
pub const MOST_CHECKS: usize = 1 << 20;

/// Names a [`Declared`] within one module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Declaration(u32);
entity_impl!(Declaration);

/// The checks of one module.
#[derive(Clone, Debug, Default)]
pub struct Checks {
    /// By the number in the hook.
    pub list: Vec<Check>,
    /// The objects that they speak of.
    pub declarations: PrimaryMap<Declaration, Declared>,
}

/// A variable, a literal or an array inside one.
#[derive(Clone, Debug, Default)]
pub struct Declared {
    /// What a report calls it, such as `` `int marks[5]` ``.
    pub text: String,
    /// Where it is declared.
    pub span: Span,
    /// In bytes. A static object has none if another file defines it, or may do.
    pub size: Option<u64>,
    /// Whether it is one number or pointer.
    pub is_scalar: bool,
    /// If it is an array, the bytes of each element.
    pub stride: Option<u64>,
    /// Its name for the linker, if other files can use it.
    pub symbol: Option<String>,
    /// The pointers that a static object starts with: their offset, their target, and how far into that they point.
    pub pointers: Vec<(u64, Declaration, i64)>,
}

/// What one hook means. The operands are in brackets.
#[derive(Clone, Debug)]
pub enum Check {
    /// (address) Tags a local variable, whose life begins when it is first tagged.
    Variable(Declaration),
    /// (address) Its block ends.
    EndOfScope(Declaration),
    /// (address) It is declared without a value.
    Unset(Declaration),
    /// (address) Tags a static object.
    Static(Declaration),
    /// (address) Tags an array that is a member of a structure, or a row.
    Member(Declaration),
    /// (pointer) Undoes [`Check::Member`], since the pointer is cast to a structure.
    Whole,
    /// (bytes) A variable-length array is to have this size.
    Length(Declaration),
    /// (address, bytes) Tags a new variable-length array, or what `alloca` gave.
    Allocation(Declaration),
    /// (address) Those that lay below this address are gone.
    StackMoved,
    /// (index) An element of this array is read or written.
    Index(Declaration),
    /// (left, right) An operation that the IR leaves undefined for some operands.
    Arithmetic {
        /// What it computes.
        op: BinaryOp,
        /// The type of its result.
        ty: IntegerType,
    },
    /// (the bits of a floating-point number) It is converted to an integer.
    Conversion {
        /// Whether it is a `float`, not a `double`.
        is_single: bool,
        /// What it is converted to.
        ty: IntegerType,
    },
    /// (value, or address) This function gives no result. One in memory has the size given.
    NoResult(String, Option<u64>),
    /// (value) It is passed to this function of the library.
    Argument(String),
    /// (value) It does not suit its conversion in a format.
    Format {
        /// Why not.
        warning: Diagnostic,
        /// If both are integers, its type and the one that is wanted. A number that both hold does no harm.
        integers: Option<[IntegerType; 2]>,
    },
    /// (destination, argument) `sprintf` may not read the string that it writes.
    Apart,
    /// `__builtin_unreachable()`
    Unreachable,
}

/// An integer type of C, of at most 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct IntegerType {
    /// As C spells it.
    pub name: &'static str,
    /// Its width.
    pub bits: u32,
    /// Whether it has negative numbers.
    pub is_signed: bool,
}
