//! Dead-code elimination by mark and sweep.
//!
//! What has an effect is live, as is what a terminator tests or returns, and whatever a
//! live value uses. A parameter uses its arguments, so a cycle of values that only feed
//! each other round a loop is never marked, and goes too. So does an allocation that is only freed.

use crate::Context;
use crate::analysis::effects::Effects;
use crate::analysis::library::Library;
use crate::transform::edit::{Incoming, prune, retain_parameters};
use crate::transform::trail::note_dead;
use cranelift_entity::EntityRef;
use mcc_ir::{Function, Op, Type, Value};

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
        if let Op::Parameter = inst.op {
            let place = places[value.index()] as usize;
            work.extend(incoming.of(inst.block.unwrap()).iter().map(|edge| edge.get(function).args[place]));
        }
    }

    if function.trail.is_kept() {
        // Users go first, and give their operands versions.
        for &block in cfg.order().iter().rev() {
            for dead in function[block].insts.clone().into_iter().rev().filter(|value| !live[value.index()]) {
                note_dead(function, dead);
            }
        }
    }
    for block in function.blocks.keys() {
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&value| live[subject(function, context, value).unwrap_or(value).index()]);
        function[block].insts = insts;
    }
    retain_parameters(function, |_, parameter| live[parameter.index()]);
}

fn is_needed(function: &Function, context: &Context, value: Value) -> bool {
    match function[value].op {
        _ if subject(function, context, value).is_some() => false,
        Op::Call(_) if context.library_called(function, value) == Some(Library::Allocate) => false,
        Op::Call(_) => !Effects::of_call(function, context, value).is_removable(),
        op => op.has_effect(),
    }
}

/// The slot or allocation whose lifetime `value` begins or ends. It matters only if something else uses that.
fn subject(function: &Function, context: &Context, value: Value) -> Option<Value> {
    match (function[value].op, &function[value].args[..]) {
        (Op::Begin | Op::End, &[slot]) => Some(slot),
        (Op::Call(_), &[_, freed]) if function[value].ty == Type::Void => {
            let calls = |call, library| context.library_called(function, call) == Some(library);
            (calls(value, Library::Free) && calls(freed, Library::Allocate)).then_some(freed)
        }
        _ => None,
    }
}
