//! Slots that are aligned more strictly than `sp`.
//!
//! The front end places its own such locals, so that the optimiser sees which object a pointer is in.
//! Those left come from the passing of aggregates, or from IR text.

use super::{Builder, Outcome};
use mcc_ir::BinaryOp::{Add, And};
use mcc_ir::{Block, Function, Op, Type};
use mcc_target::abi::STACK_ALIGNMENT;
use rustc_hash::FxHashMap;

/// Finds room for each inside a larger slot, so no frame pointer is needed.
pub(super) fn realign(function: &mut Function) {
    let mut moved = FxHashMap::default();
    let site = function.span.into();
    for slot in function.slots.keys() {
        let data = function.slots[slot];
        if u64::from(data.align) > STACK_ALIGNMENT {
            let larger =
                function.add_slot(data.size + u64::from(data.align), STACK_ALIGNMENT as u32, data.variable);
            Builder { function, block: Block::ENTRY, site }.prepend(|builder| {
                let end = builder.with_int(Add, larger, i64::from(data.align) - 1);
                let aligned = builder.with_int(And, end, -i64::from(data.align));
                moved.insert(builder.function.constant(Op::Slot(slot), Type::I64), aligned);
            });
            function.slots[slot].align = 1;
        }
    }
    if !moved.is_empty() {
        // The larger slots live all through the function.
        super::rewrite(function, |builder, value| {
            let inst = &builder.function[value];
            let is_stale = inst.op.marks_lifetime() && moved.contains_key(&inst.args[0]);
            if is_stale { Outcome::Remove } else { Outcome::Keep }
        });
        super::replace_constants(function, &moved);
    }
}
