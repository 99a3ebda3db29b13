//! Strength reduction and exit-test replacement.
//!
//! A value that is linear in the induction variables changes by the same amount in every
//! iteration, so it can be an induction variable itself. Indexing becomes a stepping pointer,
//! and a counter left with nothing to do but count gives its test to that pointer:
//!
//!   `for (i = 0; i < n; i++) s += a[i];`   becomes   `for (p = a; p != a + n; p++) s += *p;`
//!
//! A 32-bit index is linear as a 64-bit value only if it cannot wrap, so the start and the
//! step are computed in 64 bits from operations that promise not to overflow.
//! Source: after Cooper, Simpson and Vick, *Operator Strength Reduction*.

use super::counter::{Counter, Induction};
use super::nest::{Nest, Shape};
use crate::transform::edit::{split_address, use_counts};
use crate::{Builder, Context, scalar};
use mcc_ir::BinaryOp::{self, Add, Mul, Offset, ShiftLeft, Sub};
use mcc_ir::{Args, Condition, Function, Inst, Op, Type, UnaryOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// How deep an expression may be.
const DEEPEST: u32 = 8;

/// Reduces every loop.
pub fn run(function: &mut Function, context: &Context) {
    let Some(nest) = Nest::new(function) else { return };
    for shape in nest.shapes() {
        reduce(function, context, &shape);
    }
    function.sweep();
    scalar::dead_code::run(function, context);
    let uses = use_counts(function);
    for shape in nest.shapes() {
        replace_test(function, context, &shape, |value| uses[value]);
    }
    super::tidy(function, context);
}

/// How a 32-bit value is being read.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    AsItIs,
    Signed,
    Unsigned,
}

/// `start + step * trip`. An invariant has no step.
#[derive(Clone, Copy)]
pub(super) struct Linear {
    pub start: Value,
    pub step: Option<Value>,
    /// How many instructions in the loop compute it.
    work: u32,
}

/// Finds linear values, building their starts and steps in the preheader.
pub(super) struct Analysis<'a> {
    pub builder: Builder<'a>,
    shape: &'a Shape<'a>,
    variables: Vec<Induction>,
    /// The parameter that is known not to wrap as an unsigned number.
    unsigned: Option<Value>,
    found: FxHashMap<(Value, Reading), Option<Linear>>,
}

impl<'a> Analysis<'a> {
    pub fn new(function: &'a mut Function, context: &'a Context<'a>, shape: &'a Shape<'a>) -> Analysis<'a> {
        let variables = Induction::all(function, shape);
        let counter = Counter::find(function, shape).filter(|counter| counter.never_wraps_unsigned(function));
        let span = function[shape.latch()].terminator.span;
        let builder = Builder::new(function, context, shape.preheader(), span);
        Analysis {
            builder,
            shape,
            variables,
            unsigned: counter.map(|it| it.variable.parameter),
            found: FxHashMap::default(),
        }
    }

    pub fn linear(&mut self, value: Value) -> Option<Linear> {
        self.read(value, Reading::AsItIs, DEEPEST)
    }

    fn read(&mut self, value: Value, reading: Reading, depth: u32) -> Option<Linear> {
        let value = self.builder.function.resolve(value);
        if let Some(&known) = self.found.get(&(value, reading)) {
            return known;
        }
        let linear = self.derive(value, reading, depth.checked_sub(1)?);
        self.found.insert((value, reading), linear);
        linear
    }

    fn extend(&mut self, value: Value, reading: Reading) -> Value {
        if reading == Reading::AsItIs {
            value
        } else {
            self.builder.resize(value, Type::I64, reading == Reading::Signed)
        }
    }

    fn derive(&mut self, value: Value, reading: Reading, depth: u32) -> Option<Linear> {
        if self.shape.is_invariant(self.builder.function, value) {
            return Some(Linear { start: self.extend(value, reading), step: None, work: 0 });
        }
        let Inst { op, no_signed_wrap, ref args, .. } = self.builder.function[value];
        let args = args.clone();
        match (op, reading) {
            (Op::Parameter, _) => {
                let variable = *self.variables.iter().find(|variable| variable.parameter == value)?;
                let holds = match reading {
                    Reading::AsItIs => true,
                    Reading::Signed => self.builder.function[variable.next].no_signed_wrap,
                    Reading::Unsigned => self.unsigned == Some(value),
                };
                let step = if reading == Reading::AsItIs { Reading::AsItIs } else { Reading::Signed };
                holds.then(|| Linear {
                    start: self.extend(variable.start, reading),
                    step: Some(self.extend(variable.step, step)),
                    work: 0,
                })
            }
            (Op::Unary(UnaryOp::SignExtend), Reading::AsItIs) => self.read(args[0], Reading::Signed, depth),
            (Op::Unary(UnaryOp::ZeroExtend), Reading::AsItIs) => self
                .read(args[0], Reading::Unsigned, depth)
                .map(|linear| Linear { work: linear.work + 1, ..linear }),
            (Op::Binary(op @ (Add | Sub | Offset | Mul | ShiftLeft)), _)
                if reading == Reading::AsItIs || (reading == Reading::Signed && no_signed_wrap) =>
            {
                let left = self.read(args[0], reading, depth)?;
                if op == ShiftLeft {
                    let amount =
                        self.builder.function.as_int(args[1]).filter(|amount| (0..31).contains(amount))?;
                    let start = self.builder.int(self.builder.ty(left.start), 1 << amount);
                    return self.combine(Mul, left, Linear { start, step: None, work: 0 });
                }
                let right = self.read(args[1], reading, depth)?;
                self.combine(op, left, right)
            }
            _ => None,
        }
    }

    fn combine(&mut self, op: BinaryOp, left: Linear, right: Linear) -> Option<Linear> {
        let builder = &mut self.builder;
        let step = match (op, left.step, right.step) {
            (_, None, None) => None,
            (Mul, Some(_), Some(_)) => return None,
            (Mul, Some(step), None) => Some(builder.binary(Mul, step, right.start)),
            (Mul, None, Some(step)) => Some(builder.binary(Mul, step, left.start)),
            (Sub, None, Some(step)) => Some(builder.binary_int(Mul, step, -1)),
            (_, Some(a), Some(b)) => Some(builder.binary(if op == Sub { Sub } else { Add }, a, b)),
            (_, a, b) => a.or(b),
        };
        Some(Linear {
            start: builder.binary(op, left.start, right.start),
            step,
            work: left.work + right.work + 1,
        })
    }
}

/// Adds the induction variable `start + step * trip`, stepped by `advance`.
fn add_variable(
    function: &mut Function,
    shape: &Shape,
    advance: BinaryOp,
    start: Value,
    step: Value,
) -> Induction {
    let (ty, index) = (function[start].ty, function[shape.header].parameters.len());
    let parameter = function.add_parameter(shape.header, ty);
    let span = function[shape.latch()].terminator.span;
    let next = function.append(shape.latch(), Inst::new(Op::Binary(advance), ty, &[parameter, step], span));
    shape.entry.get_mut(function).args.push(start);
    shape.back.get_mut(function).args.push(next);
    Induction { index, parameter, start, next, step }
}

fn reduce(function: &mut Function, context: &Context, shape: &Shape) {
    // Each new variable holds a register through the whole loop, inner loops and calls included.
    let share = if shape.innermost && !shape.has_call(function) { 3 } else { 8 };
    let allowance = (context.settings.int_registers / share).max(1) as usize;
    let is_small = shape.innermost && shape.blocks.len() <= 4;
    let blocks = shape.own_blocks().filter(|&block| is_small || shape.runs_every_trip(block));
    let is_candidate = |&value: &Value| match function[value].op {
        Op::Binary(Offset) => function.as_int(function[value].args[1]).is_none(),
        op => op == Op::Binary(Mul),
    };
    let candidates: Vec<Value> =
        blocks.flat_map(|block| function[block].insts.iter().copied()).filter(is_candidate).collect();
    if candidates.is_empty() {
        return;
    }
    let mut analysis = Analysis::new(function, context, shape);
    // Users come first, so that the parts of a reduced value can be passed over.
    let mut absorbed = FxHashSet::default();
    let mut variables: Vec<Induction> = Vec::new();
    let mut chosen = Vec::new();
    for value in candidates.into_iter().rev() {
        let Some(Linear { start, step: Some(step), work }) = analysis.linear(value) else { continue };
        let function = &mut *analysis.builder.function;
        let advance = if function[value].op == Op::Binary(Offset) { Offset } else { Add };
        if absorbed.contains(&value) || !(work > 1 || is_small || advance == Add) {
            continue;
        }
        // Addresses that keep a small distance share one pointer.
        let (base, offset) = split_address(function, start);
        let neighbour = variables.iter().find_map(|variable| {
            let (other, from) = split_address(function, variable.start);
            let is_near = offset.abs_diff(from) < context.settings.address_reach as u64;
            (advance == Offset && variable.step == step && other == base && is_near)
                .then(|| (variable.parameter, offset - from))
        });
        let shared = match neighbour {
            Some(shared) => shared,
            None if variables.len() < allowance => {
                variables.push(add_variable(function, shape, advance, start, step));
                (variables[variables.len() - 1].parameter, 0)
            }
            None => continue,
        };
        absorb(function, shape, value, &mut absorbed);
        chosen.push((value, shared));
    }
    for (value, (parameter, distance)) in chosen {
        if distance == 0 {
            function.replace(value, parameter);
        } else {
            function[value].args = Args::from_slice(&[parameter, function.int(Type::I64, distance)]);
        }
    }
}

/// Marks the instructions of the loop that the linear `value` is computed from.
fn absorb(function: &Function, shape: &Shape, value: Value, absorbed: &mut FxHashSet<Value>) {
    for &arg in &function[value].args {
        if !shape.is_invariant(function, arg) && absorbed.insert(arg) {
            absorb(function, shape, arg, absorbed);
        }
    }
}

/// If the counter only counts, tests another variable against its last value, or counts down to zero.
fn replace_test(function: &mut Function, context: &Context, shape: &Shape, uses: impl Fn(Value) -> u32) {
    let Some(counter) = Counter::find(function, shape) else { return };
    let Induction { parameter, next, .. } = counter.variable;
    let test = function[shape.latch()].terminator.args[0];
    let own_uses = |value: Value| {
        u32::from(value == test)
            + function[test].args.iter().filter(|&&arg| arg == value && test != next).count() as u32
    };
    if [parameter, next].iter().any(|&value| uses(value) != 1 + own_uses(value))
        || (test != next && test != parameter && uses(test) > 1)
    {
        return;
    }
    // A loop that may leave early can be given an absurd bound, and a pointer's end would wrap round.
    let is_bounded = function[parameter].ty == Type::I32 || shape.exits(function).len() == 1;
    let can_count = |other: &Induction| {
        let stride = function.as_int(other.step).map_or(0, i64::unsigned_abs);
        other.parameter != parameter
            && other.is_pointer(function)
            && (stride == 1 || (is_bounded && (1..1 << 20).contains(&stride)))
    };
    let heir = Induction::all(function, shape).into_iter().find(can_count);
    let span = function[shape.latch()].terminator.span;
    let mut builder = Builder::new(function, context, shape.preheader(), span);
    let trips = counter.trips(&mut builder);
    let (variable, end) = match heir {
        Some(heir) => (heir, heir.after(&mut builder, trips)),
        None if builder.function.as_int(trips).is_some() && test != next => {
            let (down, zero) = (builder.int(Type::I64, -1), builder.int(Type::I64, 0));
            (add_variable(function, shape, Add, trips, down), zero)
        }
        None => return,
    };
    let condition = if shape.back.index == 0 { Condition::NotEqual } else { Condition::Equal };
    let test = function
        .append(shape.latch(), Inst::new(Op::Compare(condition), Type::I32, &[variable.next, end], span));
    function[shape.latch()].terminator.args[0] = test;
}
