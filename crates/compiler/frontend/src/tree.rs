//! The checked program: every name resolved, every conversion explicit, every constant folded.
//!
//! An expression is either a *place*, which denotes an object or a function, or a
//! *value*. [`ExprKind::Load`], [`ExprKind::Address`] and [`ExprKind::Decay`] make a value of a place.

use crate::operator::{Arithmetic, Comparison, Logical};
use crate::real::Real;
use crate::semantics::Semantics;
use crate::types::{BitField, Integer, Type, Types};
use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use mcc_ir::{Constraint, Inlining, MemoryOrder, ThreadModel, UnaryOp, Visibility};
use mcc_source::{Name, Span};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ExprId(u32);
entity_impl!(ExprId);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct GlobalId(u32);
entity_impl!(GlobalId);

/// A variable of one function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LocalId(u32);
entity_impl!(LocalId);

/// A place to jump to in one function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Label(u32);
entity_impl!(Label, "label");

/// A translation unit.
pub struct Program {
    pub types: Types,
    pub exprs: PrimaryMap<ExprId, Expr>,
    pub globals: PrimaryMap<GlobalId, Global>,
    /// Empty unless the program is to be described.
    pub spelling: crate::spelling::Spelling,
    /// The `asm` statements outside functions.
    pub file_assembly: Vec<mcc_ir::Assembly>,
    /// In an instrumented build, what is wrong with each argument that does not suit its format.
    pub format_faults: rustc_hash::FxHashMap<ExprId, mcc_ir::checks::Check>,
}

/// Who can name a [`Global`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Linkage {
    External,
    Internal,
    /// A static variable inside a function, or a literal.
    None,
}

/// What attributes and function specifiers say of a declaration.
#[derive(Clone, Copy, Default)]
pub struct Attributes {
    pub alignment: Option<u64>,
    pub inlining: Inlining,
    pub packed: bool,
    pub no_return: bool,
    pub returns_twice: bool,
    /// Whether the function has no prologue or epilogue.
    pub naked: bool,
    /// The mode whose traps the function handles.
    pub interrupt: Option<mcc_ir::Privilege>,
    pub unused: bool,
    pub used: bool,
    pub weak: bool,
    pub gnu_inline: bool,
    /// The type whose size the attribute `mode` asks for.
    pub mode: Option<Type>,
    pub visibility: Option<Visibility>,
    pub semantics: Semantics,
    /// The error to give for a call that the optimiser does not remove.
    pub call_error: Option<Name>,
    /// The warning to give for one.
    pub call_warning: Option<Name>,
    pub constexpr: bool,
    pub thread_local: bool,
    pub thread_model: Option<ThreadModel>,
    /// Its name for the assembler, or for a `register` variable that of its register.
    pub assembly_name: Option<Name>,
    pub section: Option<Name>,
    /// What it is another name for.
    pub alias: Option<Name>,
    /// Whether it only refers to that, which may then be missing.
    pub weak_reference: bool,
    /// The function to call with its address when its scope is left.
    pub cleanup: Option<Name>,
    /// Its priority, if it is to run before `main`.
    pub constructor: Option<u16>,
    /// Its priority, if it is to run at exit.
    pub destructor: Option<u16>,
    /// Whether other files may define it too, if an attribute says.
    pub common: Option<bool>,
    pub transparent_union: bool,
    pub no_stack_protector: bool,
}

impl Attributes {
    /// Adds what a `later` declaration of the same thing says.
    pub fn merge(&mut self, later: Attributes) {
        self.alignment = self.alignment.max(later.alignment);
        self.inlining = self.inlining.max(later.inlining);
        self.no_return |= later.no_return;
        self.returns_twice |= later.returns_twice;
        self.naked |= later.naked;
        self.interrupt = later.interrupt.or(self.interrupt);
        self.unused |= later.unused;
        self.used |= later.used;
        self.weak |= later.weak;
        self.gnu_inline |= later.gnu_inline;
        self.no_stack_protector |= later.no_stack_protector;
        self.constexpr |= later.constexpr;
        self.thread_local |= later.thread_local;
        self.weak_reference |= later.weak_reference;
        self.visibility = later.visibility.or(self.visibility);
        self.semantics = later.semantics.or(self.semantics);
        self.call_error = later.call_error.or(self.call_error);
        self.call_warning = later.call_warning.or(self.call_warning);
        self.thread_model = later.thread_model.or(self.thread_model);
        self.assembly_name = self.assembly_name.or(later.assembly_name);
        self.section = later.section.or(self.section);
        self.alias = later.alias.or(self.alias);
        self.constructor = later.constructor.or(self.constructor);
        self.destructor = later.destructor.or(self.destructor);
        self.common = later.common.or(self.common);
    }
}

/// A function, or an object that lasts for the whole run.
pub struct Global {
    /// Literals have none.
    pub name: Option<Name>,
    pub ty: Type,
    pub span: Span,
    pub linkage: Linkage,
    pub attributes: Attributes,
    /// Whether every declaration at file scope says `inline` and none says `extern`,
    /// so that the definition serves only the calls in this file.
    pub inline_only: bool,
    /// Under GNU's rules: whether it has been declared `inline` without `extern`, and whether its
    /// definition is `extern inline`.
    pub is_plainly_inline: bool,
    /// It was a naked function, and is now defined by an `asm` of this file.
    pub is_in_assembly: bool,
    pub is_replaceable: bool,
    pub referenced: bool,
    /// Whether only a call has declared it, as a function that returns an `int`.
    pub is_guessed: bool,
    pub definition: Definition,
}

pub enum Definition {
    Elsewhere,
    /// `int x;`, which is zero unless an initialiser follows.
    Tentative,
    /// Its initialiser or body is being checked.
    Underway,
    Data(Data),
    /// A string literal with its terminator, or the bytes of a table of numbers.
    String(Box<[u8]>),
    Function(Box<Function>),
    /// Another name for that.
    Alias(GlobalId),
}

/// The initial contents of a static object.
#[derive(Default)]
pub struct Data {
    /// Larger than the type's size if a flexible array member is initialised.
    pub size: u64,
    /// The first bytes. The rest are zero.
    pub bytes: Vec<u8>,
    /// By rising offset.
    pub addresses: Vec<(u64, Address)>,
}

/// A constant that the linker completes.
#[derive(Clone, Copy)]
pub struct Address {
    pub global: GlobalId,
    pub offset: i64,
}

pub struct Function {
    /// The parameters come first.
    pub locals: PrimaryMap<LocalId, Local>,
    pub parameter_count: usize,
    pub body: Stmt,
    /// The labels whose address is taken. The "address" of each is its position here, counted from 1.
    pub addressed_labels: Vec<Label>,
    /// What to evaluate at a label, to free the variable-length arrays that a jump to it has left.
    pub releases: SecondaryMap<Label, Option<ExprId>>,
    /// How many [cleanups](Stmt::Cleanup) are due at each label. A jump there runs the others.
    pub cleanups_at: SecondaryMap<Label, usize>,
    /// Whether it asks for the address of its frame.
    pub needs_frame_record: bool,
    /// The closing brace.
    pub end: Span,
}

pub struct Local {
    pub name: Option<Name>,
    pub ty: Type,
    pub alignment: u64,
    pub span: Span,
}

pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

impl Expr {
    pub fn as_integer(&self) -> Option<i64> {
        if let ExprKind::Integer(value) = self.kind { Some(value) } else { None }
    }

    /// Whether this is not zero, if it is a constant.
    pub fn as_truth(&self) -> Option<bool> {
        match self.kind {
            ExprKind::Integer(value) => Some(value != 0),
            ExprKind::Wide(words) => Some(words != [0, 0]),
            ExprKind::Real(value) => Some(!value.is_zero()),
            _ => None,
        }
    }
}

pub enum ExprKind {
    /// Something already reported as wrong.
    Error,

    Global(GlobalId),
    Local(LocalId),
    Dereference(ExprId),
    /// The field with this index. The base may be a place, or a value such as a call.
    Member(ExprId, u32),
    /// A compound literal in a function: the local, initialised afresh.
    Literal(LocalId, Box<[Piece]>),
    /// The machine's register of this name.
    Register(Name),

    /// An integer or a pointer, extended as its type's signedness says.
    Integer(i64),
    /// An integer of 128 bits, low word first. Two words keep every node small.
    Wide([u64; 2]),
    Real(Real),
    /// The complex number with this real and this imaginary part.
    Complex(ExprId, ExprId),
    Load(ExprId),
    Address(ExprId),
    /// The address of the first element of an array.
    Decay(ExprId),
    Convert(ExprId),
    Negate(ExprId),
    /// Both operands have the result's type, except for the count of a shift.
    Arithmetic(Arithmetic, ExprId, ExprId),
    /// Both operands have the same type.
    Compare(Comparison, ExprId, ExprId),
    Logical(Logical, ExprId, ExprId),
    Not(ExprId),
    /// `pointer + index * stride`, in bytes. The index has 64 bits.
    Offset {
        pointer: ExprId,
        index: ExprId,
        stride: i64,
    },
    /// `(left - right) / stride`, in bytes.
    Distance {
        left: ExprId,
        right: ExprId,
        stride: i64,
    },
    Conditional(ExprId, ExprId, ExprId),
    Comma(ExprId, ExprId),
    Assign(ExprId, ExprId),
    /// `+=`, `++` and their kin. The operation is done in the type `domain`, which
    /// is the place's own type if that is a pointer.
    Update {
        place: ExprId,
        operator: Arithmetic,
        operand: ExprId,
        domain: Type,
        postfix: bool,
    },
    Call(ExprId, Box<[ExprId]>),
    Intrinsic(Intrinsic, Box<[ExprId]>),
    /// `({ statements; value; })`
    Statements(Box<Stmt>, Option<ExprId>),
}

impl ExprKind {
    pub fn is_place(&self) -> bool {
        use ExprKind::*;
        matches!(self, Global(_) | Local(_) | Dereference(_) | Member(..) | Literal(..) | Register(_))
    }

    /// The constant `number`, cut to the type `kind`.
    pub fn integer(number: i128, kind: Integer) -> ExprKind {
        if kind.is_wide() {
            return ExprKind::Wide([number as u64, (number >> 64) as u64]);
        }
        ExprKind::Integer(kind.cut(number) as i64)
    }

    /// The bits of an integer constant of 128 bits.
    pub fn as_wide(&self) -> Option<u128> {
        if let ExprKind::Wide([low, high]) = *self {
            Some(u128::from(high) << 64 | u128::from(low))
        } else {
            None
        }
    }
}

/// A built-in operation that is written like a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intrinsic {
    /// One IR operation on the argument.
    Unary(UnaryOp),
    /// The argument, which is probably true, or probably false.
    Expect(bool),
    /// `(left, right, pointer to the result)`: whether the exact result does not fit.
    Overflow(Arithmetic),
    /// The address of the first variadic argument.
    VariadicStart,
    /// `(the va_list, as a place)`
    VariadicArgument,
    /// `(depth)`: gives the frame that many bytes besides its fixed part, and yields their address.
    MoveStack,
    /// `(size, address)`: shows the checker a new variable-length array, or else an `alloca`. Yields the address.
    Allocation {
        is_array: bool,
    },
    Atomic(AtomicAction, MemoryOrder),
    /// Whether the optimiser finds the argument to be a constant.
    IsConstant,
    Unreachable,
    Trap,
}

/// An atomic operation. The first argument points to its object, and the last is the value to store or combine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicAction {
    Load,
    Store,
    Exchange,
    /// Between those arguments comes the place of the expected value.
    CompareExchange,
    Update {
        operator: Arithmetic,
        complements: bool,
        gives_old: bool,
    },
    /// It has no arguments.
    Fence,
    /// Nor has this, which only keeps the compiler from moving accesses.
    CompilerFence,
}

/// One step of initialising an object. Later pieces overwrite earlier ones; what none covers is zero.
#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: u64,
    pub content: Content,
}

#[derive(Clone, Copy)]
pub enum Content {
    /// A scalar or a whole record, already converted. A range designator repeats one expression.
    Value(ExprId, Option<BitField>),
    /// The first bytes of a string literal, or of another constant object.
    Copy(GlobalId, u64),
    /// This many bytes, which an earlier piece may have set, are zero again.
    Zero(u64),
}

pub enum Stmt {
    Block(Vec<Stmt>),
    /// A block that is entered only at its start, and the objects that live only in it.
    Scope(Box<[LocalId]>, Box<Stmt>),
    Expr(ExprId),
    Initialise(LocalId, Box<[Piece]>, Span),
    /// In an instrumented build, a declaration without an initialiser.
    Unset(LocalId),
    If(ExprId, Box<Stmt>, Option<Box<Stmt>>),
    Loop(Box<Loop>),
    Switch(Box<Switch>),
    Label(Label, Span),
    /// Also `break` and `continue`.
    Goto(Label, Span),
    /// `goto *pointer`. See [`Function::addressed_labels`].
    ComputedGoto(ExprId),
    Return(Option<ExprId>, Span),
    /// From here on, leaving the innermost [`Stmt::Guarded`], statement expression or function evaluates this.
    Cleanup(ExprId),
    /// A block that has cleanups.
    Guarded(Box<Stmt>),
    Assembly(Box<Assembly>),
}

/// An `asm` statement.
pub struct Assembly {
    /// All but its constraints.
    pub assembly: mcc_ir::Assembly,
    /// The outputs come first.
    pub operands: Vec<AssemblyOperand>,
    pub labels: Vec<Label>,
}

pub struct AssemblyOperand {
    pub constraint: Constraint,
    /// A place for an output. For an input in memory it may be either.
    pub expr: ExprId,
    /// Whether it is an output that is read too.
    pub is_read: bool,
}

pub struct Loop {
    pub condition: Option<ExprId>,
    /// False for `do … while`.
    pub tests_first: bool,
    pub body: Stmt,
    pub step: Option<ExprId>,
    /// Where `continue` goes.
    pub next: Label,
    /// Where `break` goes.
    pub exit: Label,
    pub span: Span,
}

pub struct Switch {
    pub value: ExprId,
    /// By rising value.
    pub cases: Vec<Case>,
    pub default: Option<Label>,
    pub exit: Label,
    pub body: Stmt,
}

#[derive(Clone, Copy)]
pub struct Case {
    pub low: i128,
    pub high: i128,
    pub label: Label,
    pub span: Span,
}
