//! Dead-code elimination by mark and sweep.
//!
//! What has an effect is live, as is what a terminator tests or returns, and whatever a
//! live value uses. A parameter uses its arguments, so a cycle of values that only feed
//! each other round a loop is never marked, and goes too.

use crate::Context;
use crate::analysis::effects::Effects;
use crate::transform::edit::{Incoming, prune, retain_parameters};
use cranelift_entity::EntityRef;
use mcc_ir::{Function, Op, Value};

/// Removes unused instructions and block parameters.
pub fn run(function: &mut Function, context: &Context) {
    let cfg = prune(function);
    let incoming = Incoming::new(&cfg);
    let mut places = vec![0u32; function.values.len()];
    let mut work = Vec::new();
    for data in function.blocks.values() {
        for (parameter, place) in data.parameters.iter().zip(0..) {
            places[parameter.index()] = place;
        }
        work.extend(data.insts.iter().filter(|&&value| is_needed(function, context, value)));
        work.extend_from_slice(&data.terminator.args);
    }

    let mut live = vec![false; function.values.len()];
    while let Some(value) = work.pop() {
        if std::mem::replace(&mut live[value.index()], true) {
            continue;
        }
        let inst = &function[value];
        work.extend_from_slice(&inst.args);
        if inst.op == Op::Parameter {
            let place = places[value.index()] as usize;
            work.extend(incoming.of(inst.block.unwrap()).iter().map(|edge| edge.get(function).args[place]));
        }
    }

    for data in function.blocks.values_mut() {
        data.insts.retain(|&value| {
            // The marks of a lifetime matter if anything else uses their slot.
            let inst = &function.values[value];
            live[if inst.op.marks_lifetime() { inst.args[0] } else { value }.index()]
        });
    }
    retain_parameters(function, |_, parameter| live[parameter.index()]);
}

fn is_needed(function: &Function, context: &Context, value: Value) -> bool {
    match function[value].op {
        Op::Call(_) => !Effects::of_call(function, context, value).is_removable(),
        op => op.has_effect() && !op.marks_lifetime(),
    }
}
