//! Rewrites of IR into IR that is closer to the machine.

mod aggregates;
mod arithmetic;
mod bits;
mod copies;
mod edges;
mod guard;
mod lifetimes;
mod memory;
mod slots;
mod soften;
mod switches;

pub use aggregates::{has_aggregates, lower_aggregates};
pub(crate) use arithmetic::expand_products;
pub(crate) use edges::{return_after_calls, split_edges};
pub use guard::{Guards, StackProtector};
pub(crate) use lifetimes::share_slots;
pub(crate) use memory::share_far_bases;
pub use soften::{Routines, lacks_registers, soften};
pub(crate) use switches::lower_switches;

use crate::Settings;
use mcc_ir::{BinaryOp, Block, Condition, Function, Inst, Module, Op, Site, Symbol, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

/// The library functions that lowered code may call.
#[derive(Clone, Copy, Debug)]
pub struct Helpers {
    /// Not `memcpy`, since a structure may be assigned to itself.
    memmove: Symbol,
    memset: Symbol,
}

impl Helpers {
    /// Declares them in `module`.
    pub fn declare(module: &mut Module) -> Helpers {
        Helpers { memmove: module.find_or_declare("memmove"), memset: module.find_or_declare("memset") }
    }
}

/// Expands copies, misaligned accesses, division by constants, and bit counts that the ISA lacks.
/// Drops the promises that only the optimiser reads. Returns whether it added anything.
pub fn legalise(function: &mut Function, helpers: Helpers, settings: &Settings) -> bool {
    let values = function.values.len();
    rewrite(function, |builder, value| match builder.function[value].op {
        Op::Copy { .. } | Op::Fill { .. } => copies::expand(builder, value, helpers, settings),
        Op::Load(access) | Op::Store(access) if !access.is_aligned() => {
            memory::expand_misaligned(builder, value)
        }
        // Copies of a loop may have passed it through block parameters.
        Op::Scope => Outcome::Replace(builder.function.int(builder.function[value].ty, 0)),
        Op::Apart => Outcome::Replace(builder.function[value].args[0]),
        Op::Binary(op) => arithmetic::expand(builder, value, op, settings).into(),
        Op::Unary(op) if !settings.isa.zbb => bits::expand(builder, value, op, settings.isa).into(),
        _ => Outcome::Keep,
    });
    slots::realign(function);
    function.values.len() > values
}

/// What becomes of an instruction that [`rewrite`] visits.
enum Outcome {
    Keep,
    Remove,
    Replace(Value),
}

impl From<Option<Value>> for Outcome {
    fn from(replacement: Option<Value>) -> Outcome {
        replacement.map_or(Outcome::Keep, Outcome::Replace)
    }
}

/// Visits every instruction, with a builder that inserts just before it.
fn rewrite(function: &mut Function, mut visit: impl FnMut(&mut Builder, Value) -> Outcome) {
    let mut replaced = false;
    let mut old = Vec::new();
    for block in function.blocks.keys() {
        old.append(&mut function[block].insts);
        for value in old.drain(..) {
            let site = function[value].site;
            match visit(&mut Builder { function, block, site }, value) {
                Outcome::Keep => function[block].insts.push(value),
                Outcome::Remove => {}
                Outcome::Replace(new) => {
                    function.replace(value, new);
                    replaced = true;
                }
            }
        }
    }
    if replaced {
        function.sweep();
    }
}

/// Makes each use of a constant that is a key of `moved` use its value instead.
fn replace_constants(function: &mut Function, moved: &FxHashMap<Value, Value>) {
    if moved.is_empty() {
        return;
    }
    let by_insts = function.values.values_mut().flat_map(|inst| &mut inst.args);
    for used in by_insts.chain(function.blocks.values_mut().flat_map(|block| block.terminator.uses_mut())) {
        *used = moved.get(used).copied().unwrap_or(*used);
    }
}

/// Appends instructions to a block.
struct Builder<'a> {
    function: &'a mut Function,
    block: Block,
    site: Site,
}

impl Builder<'_> {
    fn add(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.function.append(self.block, Inst::new(op, ty, args, self.site))
    }

    fn unary(&mut self, op: UnaryOp, ty: Type, operand: Value) -> Value {
        self.add(Op::Unary(op), ty, &[operand])
    }

    fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.add(Op::Binary(op), self.function[left].ty, &[left, right])
    }

    /// `left op number`; nothing if `number` is a zero that changes nothing.
    fn with_int(&mut self, op: BinaryOp, left: Value, number: i64) -> Value {
        if number == 0 && (op.is_shift() || matches!(op, BinaryOp::Add | BinaryOp::Offset)) {
            return left;
        }
        let right = self.function.int(self.function[left].ty, number);
        self.binary(op, left, right)
    }

    fn negate(&mut self, value: Value) -> Value {
        let zero = self.function.zero(self.function[value].ty);
        self.binary(BinaryOp::Sub, zero, value)
    }

    fn compare(&mut self, condition: Condition, left: Value, number: i64) -> Value {
        let right = self.function.int(self.function[left].ty, number);
        self.add(Op::Compare(condition), Type::I32, &[left, right])
    }

    /// `value` as an `I64`, extended by `op` if it is narrower.
    fn widen(&mut self, op: UnaryOp, value: Value) -> Value {
        if self.function[value].ty == Type::I64 { value } else { self.unary(op, Type::I64, value) }
    }

    /// Runs `build` so that what it adds goes at the start of the block.
    fn prepend(&mut self, build: impl FnOnce(&mut Self)) {
        let rest = std::mem::take(&mut self.function[self.block].insts);
        build(self);
        self.function[self.block].insts.extend(rest);
    }
}
