//! Unsigned 32-bit indices, as in `a[i * n + k]`. Each may wrap round, so its address is not [linear](super::linear).
//!
//! Modulo 2^32 it is linear, so its first and last values are known before the loop. If those show that it does not
//! wrap, a 64-bit variable takes its place. If they do not, a copy of the loop as it was runs instead.

use super::counter::Counter;
use super::linear::Analysis;
use super::nest::{Nest, Shape};
use crate::Context;
use crate::transform::clone::Cloner;
use crate::transform::ssa::merge_copies;
use mcc_ir::BinaryOp::{Add, Mul, Offset, Or, ShiftLeft, ShiftRightUnsigned};
use mcc_ir::{Condition, Edge, Function, Inst, Op, Terminator, Type, UnaryOp, Value};

const MOST_INDICES: usize = 6;
/// A loop that is known to be shorter would not win back the test.
const FEWEST_TRIPS: u64 = 8;

/// An extension of an index, which is `start + step * trip` unless the index wraps.
struct Index {
    extension: Value,
    start: Value,
    step: Value,
}

/// Widens the indices of each small innermost loop.
pub fn run(function: &mut Function, context: &Context) -> bool {
    if function.insts().all(|inst| function[inst].op != Op::Unary(UnaryOp::ZeroExtend)) {
        return false;
    }
    let Some(nest) = Nest::new(function) else { return false };
    let (mut cloner, mut copies, mut replacements) = (Cloner::default(), Vec::new(), Vec::new());
    for shape in nest.shapes().filter(|shape| shape.innermost) {
        let Some((indices, never_wrap)) = plan(function, context, &shape) else { continue };
        shape.remark(
            function,
            context,
            "version",
            "versioned the loop on a test that its unsigned indices do not wrap round",
        );
        cloner.duplicate(function, shape.blocks);
        copies.extend_from_slice(cloner.pairs());
        let mut entry = shape.entry.get(function).clone();
        let fallback = Edge { target: cloner.block(shape.header), unlikely: true, ..entry.clone() };
        let site = shape.site(function);
        for Index { extension, start, step } in indices {
            let wide = function.add_parameter(shape.header, Type::I64);
            let next =
                function.append(shape.latch(), Inst::new(Op::Binary(Add), Type::I64, &[wide, step], site));
            entry.args.push(start);
            shape.back.get_mut(function).args.push(next);
            replacements.push((extension, wide));
        }
        function[shape.preheader()].terminator = Terminator::branch(never_wrap, entry, fallback, site);
    }
    if !copies.is_empty() {
        merge_copies(function, &copies);
        for (extension, wide) in replacements {
            function.replace(extension, wide);
        }
        function.sweep();
    }
    !copies.is_empty()
}

/// The indices to widen, and a value in the preheader that is 1 if none of them wraps.
fn plan(function: &mut Function, context: &Context, shape: &Shape) -> Option<(Vec<Index>, Value)> {
    let is_small = shape.size(function) <= shape.budget(function, context) / 2;
    if !is_small || shape.has_call(function) || shape.exits(function).len() > 1 || shape.is_cold(function) {
        return None;
    }
    // An index that every trip uses is not poison, so a branch may depend on it.
    let every_trip = shape.blocks.iter().filter(|&&block| shape.runs_every_trip(block));
    let accesses = every_trip
        .flat_map(|&block| &function[block].insts)
        .filter(|&&inst| matches!(function[inst].op, Op::Load(_) | Op::Store(_)));
    let (mut work, mut extensions) =
        (Vec::from_iter(accesses.map(|&inst| function[inst].args[0])), Vec::new());
    while let Some(value) = work.pop() {
        match function[value].op {
            _ if shape.is_invariant(function, value) || extensions.contains(&value) => {}
            Op::Unary(UnaryOp::ZeroExtend) => extensions.push(value),
            Op::Binary(Offset) => work.extend_from_slice(&function[value].args),
            Op::Binary(Mul | ShiftLeft) => work.push(function[value].args[0]),
            _ => {}
        }
    }
    let counter = Counter::find(function, shape).filter(|_| !extensions.is_empty())?;
    if counter.constant_trips(function, context, shape).is_some_and(|trips| trips < FEWEST_TRIPS) {
        return None;
    }
    let (mut analysis, mut indices) = (Analysis::new(function, context, shape), Vec::new());
    for extension in extensions {
        let narrow = analysis.builder.function[extension].args[0];
        if let (None, Some(linear)) = (analysis.linear(extension), analysis.linear(narrow)) {
            let start = analysis.builder.resize(linear.start, Type::I64, false);
            indices.push(Index {
                extension,
                start,
                step: analysis.builder.resize(linear.step?, Type::I64, true),
            });
        }
    }
    (1..=MOST_INDICES).contains(&indices.len()).then_some(())?;
    let builder = &mut analysis.builder;
    let trips = counter.trips(builder);
    // With fewer than 2^32 steps the last value cannot overflow 64 bits.
    let steps = builder.binary_int(Add, trips, -1);
    let mut all_bits = steps;
    for index in &indices {
        let distance = builder.binary(Mul, steps, index.step);
        let last = builder.binary(Add, index.start, distance);
        all_bits = builder.binary(Or, all_bits, last);
    }
    let above = builder.binary_int(ShiftRightUnsigned, all_bits, 32);
    Some((indices, builder.compare_int(Condition::Equal, above, 0)))
}
