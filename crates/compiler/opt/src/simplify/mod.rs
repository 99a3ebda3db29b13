//! The simplifying builder: ask it for an operation, and get the cheapest value that equals it.
//!
//! A request is folded if its operands are constants or its range is one number; then
//! the algebraic rules are tried, which build their results through the same builder;
//! and only then is an instruction appended. Under value numbering, an equal
//! instruction that dominates is reused instead.
//!
//! Each rule is a few lines in the file of its operation, under its identity, in which `c` and `d` are
//! constants. The rules lead to one canonical form, on which other passes may rely:
//! - a constant is the right operand, and is added rather than subtracted;
//! - multiplication by a power of two is a shift, and a constant shift amount is an `I32`;
//! - an ordering against a constant other than zero is "less" or "greater or equal";
//! - a small constant in an address is the outermost `offset`.
//!
//! A range says that a value is within it *or is poison*, so one that rests on `no_signed_wrap` is
//! true only while the instruction keeps that promise. See [`Builder::merge_twins`].

mod address;
mod arithmetic;
mod bitwise;
mod compare;
mod convert;
mod float;
pub mod fold;
pub mod knowledge;
mod select;

use crate::Context;
use crate::analysis::range::{Range, never_wraps, operand_ranges};
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use knowledge::Knowledge;
use mcc_ir::{
    Access, BinaryOp, Block, Condition, Dominators, Edge, Function, Inst, Op, Site, Terminator, Type,
    UnaryOp, Value,
};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Appends simplified instructions to a block. Making one costs nothing.
pub struct Builder<'a> {
    /// The function being built.
    pub function: &'a mut Function,
    /// Facts about the module.
    pub context: &'a Context<'a>,
    /// New instructions go at the end of this block.
    pub block: Block,
    /// The site that new instructions get.
    pub site: Site,
    pub(crate) knowledge: Knowledge,
    numbering: Option<Numbering<'a>>,
    depth: u32,
}

/// The instructions built so far, for reuse.
struct Numbering<'a> {
    dominators: &'a Dominators,
    table: FxHashMap<(Op, Type, [Value; 3]), Forms>,
    /// Estimates, which only ever choose between two correct forms.
    uses: SecondaryMap<Value, u32>,
    /// Each instruction with `no_signed_wrap` that dominates an equal one without it, and that one.
    twins: Vec<(Value, Value)>,
}

/// The latest instructions that compute one operation.
#[derive(Clone, Copy, Default)]
struct Forms {
    wrapping: PackedOption<Value>,
    promising: PackedOption<Value>,
}

/// A pure operation that may not exist yet.
#[derive(Clone, Copy)]
struct Request<'a> {
    op: Op,
    ty: Type,
    no_signed_wrap: bool,
    args: &'a [Value],
}

/// Rules that call on rules stop at this depth.
const MAX_DEPTH: u32 = 12;

impl<'a> Builder<'a> {
    /// A builder that appends to `block`.
    pub fn new(
        function: &'a mut Function,
        context: &'a Context<'a>,
        block: Block,
        site: Site,
    ) -> Builder<'a> {
        Builder { function, context, block, site, knowledge: Knowledge::default(), numbering: None, depth: 0 }
    }

    /// Turns on reuse. From now on, blocks must be visited in the preorder of `dominators`.
    pub(crate) fn number_values(&mut self, dominators: &'a Dominators) {
        self.knowledge = Knowledge::for_all_of(self.function);
        let uses = crate::transform::edit::use_counts(self.function);
        let table = FxHashMap::with_capacity_and_hasher(self.function.values.len() / 2, Default::default());
        self.numbering = Some(Numbering { dominators, table, uses, twins: Vec::new() });
    }

    /// Ends value numbering: where two instructions differ only in `no_signed_wrap`, the first drops its
    /// promise and serves for both. That had to wait until nothing more would be deduced from the promise.
    pub(crate) fn merge_twins(self) {
        for (promising, wrapping) in self.numbering.into_iter().flat_map(|numbering| numbering.twins) {
            self.function[promising].no_signed_wrap = false;
            self.function.replace(wrapping, promising);
        }
    }

    /// An integer constant.
    pub fn int(&mut self, ty: Type, number: i64) -> Value {
        self.function.int(ty, number)
    }

    /// `op(operand)`, of type `ty`.
    pub fn unary(&mut self, op: UnaryOp, ty: Type, operand: Value) -> Value {
        self.build(Op::Unary(op), ty, false, &[operand])
    }

    /// `op(left, right)`, which may wrap.
    pub fn binary(&mut self, op: BinaryOp, left: Value, right: Value) -> Value {
        self.arithmetic(op, false, left, right)
    }

    /// `op(left, number)`, which may wrap.
    pub fn binary_int(&mut self, op: BinaryOp, left: Value, number: i64) -> Value {
        self.arithmetic_int(op, false, left, number)
    }

    /// `op(left, right)`, with a promise about signed overflow.
    pub fn arithmetic(&mut self, op: BinaryOp, no_signed_wrap: bool, left: Value, right: Value) -> Value {
        self.build(Op::Binary(op), self.ty(left), no_signed_wrap, &[left, right])
    }

    /// `op(left, number)`, with a promise about signed overflow.
    pub fn arithmetic_int(&mut self, op: BinaryOp, no_signed_wrap: bool, left: Value, number: i64) -> Value {
        let right = self.int(if op.is_shift() { Type::I32 } else { self.ty(left) }, number);
        self.arithmetic(op, no_signed_wrap, left, right)
    }

    /// 1 if `condition` holds, otherwise 0.
    pub fn compare(&mut self, condition: Condition, left: Value, right: Value) -> Value {
        self.build(Op::Compare(condition), Type::I32, false, &[left, right])
    }

    /// A comparison with a constant.
    pub fn compare_int(&mut self, condition: Condition, left: Value, number: i64) -> Value {
        let right = self.int(self.ty(left), number);
        self.compare(condition, left, right)
    }

    /// `if_nonzero` or `if_zero`, by `condition`.
    pub fn select(&mut self, condition: Value, if_nonzero: Value, if_zero: Value) -> Value {
        self.build(Op::Select, self.ty(if_zero), false, &[condition, if_nonzero, if_zero])
    }

    /// An integer as the type `to`: cut, extended or as it is.
    pub fn resize(&mut self, value: Value, to: Type, signed: bool) -> Value {
        match (self.ty(value) == to, to, signed) {
            (true, ..) => value,
            (_, Type::I32, _) => self.unary(UnaryOp::Truncate, to, value),
            (.., true) => self.unary(UnaryOp::SignExtend, to, value),
            (.., false) => self.unary(UnaryOp::ZeroExtend, to, value),
        }
    }

    /// Appends a load.
    pub fn load(&mut self, access: Access, ty: Type, address: Value) -> Value {
        self.append(Op::Load(access), ty, &[address])
    }

    /// Appends a store.
    pub fn store(&mut self, access: Access, address: Value, value: Value) -> Value {
        self.append(Op::Store(access), Type::Void, &[address, value])
    }

    /// Ends the block with a branch that takes `otherwise` unless `condition` holds, and goes on in a new block.
    pub fn require(&mut self, condition: Value, otherwise: Edge) {
        let next = self.function.add_block();
        self.function[self.block].terminator = Terminator::branch(condition, next, otherwise, self.site);
        self.block = next;
    }

    /// Appends an instruction just as it is.
    pub fn append(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        self.function.append(self.block, Inst::new(op, ty, args, self.site))
    }

    /// Any pure operation.
    pub fn build(&mut self, op: Op, ty: Type, no_signed_wrap: bool, args: &[Value]) -> Value {
        let args: SmallVec<[Value; 3]> = args.iter().map(|&arg| self.function.resolve(arg)).collect();
        self.answer(Request { op, ty, no_signed_wrap, args: &args }, None)
    }

    /// Appends the pure instruction `value`, which is in no block's list, or replaces it by something simpler.
    pub fn rebuild(&mut self, value: Value) {
        self.function.resolve_args(value);
        let Inst { op, ty, no_signed_wrap, site, ref args, .. } = self.function[value];
        let (count, args) = (args.len(), padded(args));
        self.site = site;
        let result = self.answer(Request { op, ty, no_signed_wrap, args: &args[..count] }, Some(value));
        if result != value {
            self.replace(value, result);
        }
    }

    /// Makes `old` stand for `new`.
    pub(crate) fn replace(&mut self, old: Value, new: Value) {
        if let Some(numbering) = &mut self.numbering {
            numbering.uses[new] = numbering.uses[new].saturating_add(numbering.uses[old]);
        }
        self.function.replace(old, new);
    }

    fn answer(&mut self, mut request: Request, existing: Option<Value>) -> Value {
        let Request { op, ty, args, .. } = request;
        if args.iter().all(|&arg| self.function[arg].op.is_constant()) {
            let constants: SmallVec<[_; 3]> = args.iter().map(|&arg| (self.op(arg), self.ty(arg))).collect();
            if let Some(constant) = fold::fold(op, ty, &constants) {
                return self.function.constant(constant, ty);
            }
        }
        let mut range = Range::full(ty);
        if ty.is_int() && op != Op::Binary(BinaryOp::Offset) {
            let operands = operand_ranges(args, |arg| self.range(arg));
            range = Range::of_operation(op, ty, request.no_signed_wrap, &operands[..args.len()]);
            if let Some(number) = range.constant() {
                return self.int(ty, number);
            }
            match op {
                Op::Binary(op) if !request.no_signed_wrap => {
                    request.no_signed_wrap = never_wraps(op, ty, operands[0], operands[1]);
                }
                Op::Select => range = range.intersection(self.range_of_choice(args[0], args[1], args[2])),
                _ => {}
            }
        }
        self.depth += 1;
        let simpler = if self.depth <= MAX_DEPTH { self.apply_rules(request) } else { None };
        self.depth -= 1;
        simpler.unwrap_or_else(|| self.reuse_or_append(request, existing, range))
    }

    fn apply_rules(&mut self, Request { op, ty, no_signed_wrap, args }: Request) -> Option<Value> {
        use BinaryOp::*;
        let is_number = |value| matches!(self.op(value), Op::Int(_) | Op::Float(_));
        match (op, args) {
            (Op::Unary(op), &[a]) => self.simplify_unary(op, ty, a),
            (Op::Binary(op), &[a, b]) if op.is_commutative() && is_number(a) && !is_number(b) => {
                Some(self.arithmetic(op, no_signed_wrap, b, a))
            }
            (Op::Binary(op), &[a, b]) => match op {
                Add => self.simplify_add(no_signed_wrap, a, b),
                Sub => self.simplify_sub(no_signed_wrap, a, b),
                Mul => self.simplify_mul(no_signed_wrap, a, b),
                DivSigned | DivUnsigned | RemSigned | RemUnsigned => self.simplify_division(op, a, b),
                And | Or | Xor => self.simplify_logic(op, a, b),
                ShiftLeft | ShiftRightSigned | ShiftRightUnsigned => {
                    self.simplify_shift(op, no_signed_wrap, a, b)
                }
                Offset => self.simplify_offset(a, b),
                FloatAdd | FloatSub | FloatMul | FloatDiv => self.simplify_float(op, a, b),
                MulHighSigned | MulHighUnsigned | FloatMin | FloatMax => None,
            },
            (Op::Compare(condition), &[a, b]) if is_number(a) && !is_number(b) => {
                Some(self.compare(condition.swapped(), b, a))
            }
            (Op::Compare(condition), &[a, b]) if condition.is_float() => {
                self.simplify_float_compare(condition, a, b)
            }
            (Op::Compare(condition), &[a, b]) => self.simplify_compare(condition, a, b),
            (Op::Apart, &[pointer, scope, part]) => self.simplify_apart(pointer, scope, part),
            (Op::Select, &[condition, a, b]) => self.simplify_select(condition, a, b),
            _ => None,
        }
    }

    fn reuse_or_append(&mut self, request: Request, existing: Option<Value>, range: Range) -> Value {
        let Request { op, ty, no_signed_wrap, args } = request;
        let key = key_of(op, ty, args);
        let (wrapping, promising) = self.find(key);
        if let Some(found) = wrapping.or(promising.filter(|_| no_signed_wrap)) {
            if ty.is_int() {
                // The promise of the request says nothing about an instruction that does not make it.
                let range = if wrapping.is_some() && no_signed_wrap {
                    Range::of_operation(op, ty, false, &[self.range(args[0]), self.range(args[1])])
                } else {
                    range
                };
                self.knowledge.set_here(found, range.intersection(self.range(found)));
            }
            return found;
        }
        let value =
            existing.unwrap_or_else(|| self.function.create(self.block, Inst::new(op, ty, args, self.site)));
        self.function[value].no_signed_wrap = no_signed_wrap;
        self.function[value].block = self.block.into();
        self.function[self.block].insts.push(value);
        if let Some(numbering) = &mut self.numbering {
            let forms = numbering.table.entry(key).or_default();
            if no_signed_wrap {
                forms.promising = value.into();
            } else {
                forms.wrapping = value.into();
                numbering.twins.extend(promising.map(|promising| (promising, value)));
            }
            self.knowledge.define(value, range);
        }
        value
    }

    /// The wrapping and the promising instruction for `key`, as far as they dominate this place.
    fn find(&self, key: (Op, Type, [Value; 3])) -> (Option<Value>, Option<Value>) {
        let Some(numbering) = &self.numbering else { return (None, None) };
        let forms = numbering.table.get(&key).copied().unwrap_or_default();
        let available = |form: PackedOption<Value>| {
            let home = self.function[form.expand()?].block.expand()?;
            form.expand().filter(|_| numbering.dominators.dominates(home, self.block))
        };
        (available(forms.wrapping), available(forms.promising))
    }

    /// What is known here of the integer `value`.
    pub fn range(&self, value: Value) -> Range {
        self.knowledge.range(self.function, value)
    }

    /// The type of `value`.
    pub fn ty(&self, value: Value) -> Type {
        self.function[value].ty
    }

    fn op(&self, value: Value) -> Op {
        self.function[value].op
    }

    fn number(&self, value: Value) -> Option<i64> {
        self.function.as_int(value)
    }

    fn operand(&self, value: Value, op: UnaryOp) -> Option<Value> {
        (self.op(value) == Op::Unary(op)).then(|| self.function[value].args[0])
    }

    fn operands(&self, value: Value, op: BinaryOp) -> Option<(Value, Value)> {
        self.function.as_binary(value, op)
    }

    fn with_number(&self, value: Value, op: BinaryOp) -> Option<(Value, i64)> {
        self.function.as_binary_with_int(value, op)
    }

    /// If `value` is the commutative `op` of `known` and something, that something.
    fn other_operand(&self, value: Value, op: BinaryOp, known: Value) -> Option<Value> {
        let (a, b) = self.operands(value, op)?;
        if a == known { Some(b) } else { (b == known).then_some(a) }
    }

    /// Whether `value` promises no signed wrap.
    fn has_nsw(&self, value: Value) -> bool {
        self.function[value].no_signed_wrap
    }

    /// Whether `value` probably dies when the instruction being simplified stops using it.
    fn is_used_once(&self, value: Value) -> bool {
        self.numbering.as_ref().is_some_and(|numbering| numbering.uses[value] <= 1)
    }
}

/// The operands of a pure operation, which has three at most.
fn padded(args: &[Value]) -> [Value; 3] {
    [0, 1, 2].map(|index| args.get(index).copied().unwrap_or(Value::reserved_value()))
}

/// Equal for two operations that differ only in the order of their operands.
fn key_of(op: Op, ty: Type, args: &[Value]) -> (Op, Type, [Value; 3]) {
    let padded = padded(args);
    let swapped = [padded[1], padded[0], padded[2]];
    match op {
        Op::Binary(binary) if binary.is_commutative() && swapped < padded => (op, ty, swapped),
        Op::Compare(condition) if swapped < padded => (Op::Compare(condition.swapped()), ty, swapped),
        _ => (op, ty, padded),
    }
}
