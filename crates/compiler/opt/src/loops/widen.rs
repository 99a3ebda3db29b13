//! Keeps an unsigned loop variable in 64 bits, if the loop would otherwise extend it on every trip.
//!
//! Zero extension is taken to cost two instructions. An index that the loop gets from a narrow load or a
//! mask needs none, except that its first value is unknown. So that one is extended before the loop:
//!
//!   `i = (start, next[i & mask]); ... table[zext i]`  becomes  `w = (zext start, next[w & zext mask]); ... table[w]`
//!
//! Counters are [`reduce`](super::reduce)'s business. This is for the indices of chains and state machines.

use super::nest::{Nest, Shape};
use crate::Context;
use crate::simplify::knowledge::Knowledge;
use crate::transform::edit::sweep_with_parameters;
use mcc_ir::{BinaryOp, Function, Inst, Op, Type, UnaryOp, Value};
use rustc_hash::FxHashMap;

/// Widens the variables of every loop that gain by it.
pub fn run(function: &mut Function, _: &Context) -> bool {
    if !function.insts().any(|value| function[value].op == Op::Unary(UnaryOp::ZeroExtend)) {
        return false;
    }
    let Some(nest) = Nest::new(function) else { return false };
    let mut changed = false;
    for shape in nest.shapes() {
        let mut extensions = extensions(function, &shape);
        for index in 0..function[shape.header].parameters.len() {
            let next = shape.back.get(function).args[index];
            if let Some(uses) = extensions.remove(&function[shape.header].parameters[index])
                && Knowledge::default().range(function, next).is_non_negative()
            {
                widen(function, &shape, index, &uses);
                changed = true;
            }
        }
    }
    if changed {
        sweep_with_parameters(function);
    }
    changed
}

/// A zero extension of a value, and the invariant mask that is applied first, if any.
type Extension = (Value, Option<Value>);

fn extensions(function: &Function, shape: &Shape) -> FxHashMap<Value, Vec<Extension>> {
    let mut found = FxHashMap::<_, Vec<_>>::default();
    for value in shape.insts(function).filter(|&value| function[value].op == Op::Unary(UnaryOp::ZeroExtend)) {
        let narrow = function[value].args[0];
        let is_mask = |mask| shape.is_invariant(function, mask);
        let (source, mask) = match function.as_binary(narrow, BinaryOp::And) {
            Some((source, mask)) if is_mask(mask) => (source, Some(mask)),
            Some((mask, source)) if is_mask(mask) => (source, Some(mask)),
            _ => (narrow, None),
        };
        found.entry(source).or_default().push((value, mask));
    }
    found
}

fn widen(function: &mut Function, shape: &Shape, index: usize, extensions: &[Extension]) {
    let (narrow, site) = (function[shape.header].parameters[index], function[extensions[0].0].site);
    let extend = |function: &mut Function, block, op, value| {
        function.append(block, Inst::new(Op::Unary(op), Type::I64, &[value], site))
    };
    let wide = function.add_parameter(shape.header, Type::I64);
    function[wide].variable = function[narrow].variable;
    // What is not negative may as well be sign-extended, which costs nothing.
    let ends = [
        (shape.entry, shape.preheader(), UnaryOp::ZeroExtend),
        (shape.back, shape.latch(), UnaryOp::SignExtend),
    ];
    for (edge, block, op) in ends {
        let value = edge.get(function).args[index];
        let extended = extend(function, block, op, value);
        edge.get_mut(function).args.push(extended);
    }
    for &(extension, mask) in extensions {
        let Some(mask) = mask else {
            function.replace(extension, wide);
            continue;
        };
        let mask = extend(function, shape.preheader(), UnaryOp::ZeroExtend, mask);
        (function[extension].op, function[extension].args) =
            (Op::Binary(BinaryOp::And), [wide, mask][..].into());
    }
    let low =
        function.create(shape.header, Inst::new(Op::Unary(UnaryOp::Truncate), Type::I32, &[wide], site));
    function[shape.header].insts.insert(0, low);
    function.replace(narrow, low);
}
