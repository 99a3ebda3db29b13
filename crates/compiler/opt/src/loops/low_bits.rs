//! The low bits of a counter never change, if its step has none of them.
//!
//! Unrolling makes such steps. With two copies of `if (i & 1)`, one always goes each way:
//!
//!   `for (i = 0; ; i += 2) { ... i & 1 ... (i + 1) & 1 }`   becomes   `for (i = 0; ; i += 2) { ... 0 ... 1 }`

use super::counter::Induction;
use super::nest::Nest;
use crate::Context;
use crate::analysis::range::bits_up_to;
use mcc_ir::BinaryOp::{Add, And};
use mcc_ir::{Function, Op, UnaryOp, Value};

/// Replaces each mask of such bits by its value in the first trip.
pub fn run(function: &mut Function, context: &Context) -> bool {
    if !function.insts().any(|inst| masked_sum(function, inst).is_some()) {
        return false;
    }
    let Some(nest) = Nest::new(function) else { return false };
    let mut changes = Vec::new();
    for shape in nest.shapes().filter(|shape| shape.innermost) {
        let inductions = Induction::all(function, &shape);
        for inst in shape.insts(function) {
            let Some((variable, addend, mask)) = masked_sum(function, inst) else { continue };
            let Some(induction) = inductions.iter().find(|it| it.parameter == variable) else { continue };
            // Carries run upwards, so the bits below the mask count too.
            if function.as_int(induction.step).is_some_and(|step| step & bits_up_to(mask) == 0) {
                changes.push((shape, inst, induction.start, addend, mask));
            }
        }
    }
    for &(shape, inst, start, addend, mask) in &changes {
        let mut builder = shape.builder(function, context);
        let start = builder.resize(builder.function.resolve(start), builder.ty(inst), false);
        let sum = builder.binary_int(Add, start, addend);
        let bits = builder.binary_int(And, sum, mask);
        function.replace(inst, bits);
    }
    function.sweep();
    !changes.is_empty()
}

/// If `inst` is `(parameter + addend) & mask`, with a mask of low bits only: those three.
fn masked_sum(function: &Function, inst: Value) -> Option<(Value, i64, i64)> {
    let (sum, mask) = function.as_binary_with_int(inst, And).filter(|&(_, mask)| (1..16).contains(&mask))?;
    let sum = if function[sum].op == Op::Unary(UnaryOp::Truncate) { function[sum].args[0] } else { sum };
    let (variable, addend) = function.as_binary_with_int(sum, Add).unwrap_or((sum, 0));
    (function[variable].op == Op::Parameter).then_some((variable, addend, mask))
}
