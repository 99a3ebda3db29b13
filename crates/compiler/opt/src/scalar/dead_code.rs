//! Dead-code elimination by mark and sweep.
//!
//! What has an effect is live, as is what a terminator tests or returns, and whatever a
//! live value uses. A parameter uses its arguments, so a cycle of values that only feed
//! each other round a loop is never marked, and goes too. So does an allocation that is only freed.

use crate::Context;
use crate::analysis::effects::Effects;
use crate::analysis::library::Library;
use crate::transform::edit::{prune, retain_parameters};
use crate::transform::formulas::note_all_dead;
use cranelift_entity::EntityRef;
use mcc_ir::{Function, Op, Type, Value};

/// Removes unused instructions and block parameters.
pub fn run(function: &mut Function, context: &Context) {
    let cfg = prune(function);
    let mut places = vec![0u32; function.values.len()];
    let mut marker = Marker { live: vec![false; places.len()], work: Vec::with_capacity(places.len()) };
    for data in function.blocks.values() {
        for (parameter, place) in data.parameters.iter().zip(0..) {
            places[parameter.index()] = place;
        }
        for &value in &data.insts {
            if is_needed(function, context, value) {
                marker.mark(value);
            }
        }
        for &value in &data.terminator.args {
            marker.mark(value);
        }
    }

    while let Some(value) = marker.work.pop() {
        let inst = &function[value];
        for &arg in &inst.args {
            marker.mark(arg);
        }
        if let Op::Parameter = inst.op {
            for edge in cfg.incoming(inst.block.unwrap()) {
                marker.mark(edge.get(function).args[places[value.index()] as usize]);
            }
        }
    }
    let live = marker.live;

    note_all_dead(function, &cfg, |value| live[value.index()]);
    for block in function.blocks.keys() {
        if function[block].insts.iter().all(|value| live[value.index()]) {
            continue;
        }
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain(|&value| live[subject(function, context, value).unwrap_or(value).index()]);
        function[block].insts = insts;
    }
    retain_parameters(function, |_, parameter| live[parameter.index()]);
}

struct Marker {
    live: Vec<bool>,
    /// The live values whose operands have yet to be marked.
    work: Vec<Value>,
}

impl Marker {
    fn mark(&mut self, value: Value) {
        if !std::mem::replace(&mut self.live[value.index()], true) {
            self.work.push(value);
        }
    }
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
