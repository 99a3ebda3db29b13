//! Keeps alias facts true when accesses change blocks.
//!
//! [`Memory::pointer`](mcc_mir::Memory) promises equal addresses only within a block. Two trips of
//! a loop that end up in one block would break the promise, so the names are made again from the
//! code: a slot, a symbol, or the base register, which in SSA form has one value. The other facts
//! (object, type, `restrict`) hold for the whole function.

use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Immediate, Inst, Op, Slot, Symbol, VReg};
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Base {
    Slot(Slot),
    Symbol(Symbol),
    /// `None` is the `zero` register.
    Register(Option<VReg>),
}

/// Names the pointer of every access in `function`, which is in SSA form.
pub(super) fn name_pointers(function: &mut Function) {
    let mut constants = SecondaryMap::<VReg, Immediate>::new();
    for inst in function.insts().filter(|inst| inst.op == Op::Constant) {
        inst.defined().for_each(|vreg| constants[vreg] = inst.immediate);
    }
    let mut names = FxHashMap::default();
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        let Some(mut memory) = inst.memory else { continue };
        let (base, offset) = address(inst, &constants);
        let fresh = names.len() as u32;
        (memory.pointer, memory.offset) = (*names.entry(base).or_insert(fresh), offset);
        inst.memory = Some(memory);
    }
}

fn address(inst: &Inst, constants: &SecondaryMap<VReg, Immediate>) -> (Base, i32) {
    let named = |immediate, more: i32| match immediate {
        Immediate::Slot(slot, offset) => Some((Base::Slot(slot), offset.checked_add(more)?)),
        Immediate::Symbol(symbol, offset) => Some((Base::Symbol(symbol), offset.checked_add(more)?)),
        _ => None,
    };
    let offset = if let Immediate::Int(offset) = inst.immediate { offset as i32 } else { 0 };
    let register = inst.uses().first().and_then(|base| base.vreg.expand());
    named(inst.immediate, 0)
        .or_else(|| named(constants[register?], offset))
        .unwrap_or((Base::Register(register), offset))
}
