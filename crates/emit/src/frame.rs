//! The stack frame: what is saved, where each slot lies, and the code that sets it up.
//!
//! ```text
//! caller's sp ->  incoming stack arguments
//!                 saved argument registers, if variadic
//!                 slots, the largest highest
//!                 saved registers and spills
//!          sp ->  outgoing stack arguments
//! ```
//!
//! Small things go low, where a 12-bit offset reaches them however large the frame is.

use crate::shrink_wrap;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Immediate, Inst, Op, Origin, Slot, SlotKind};
use mcc_source::Span;
use mcc_target::abi::{CALLEE_SAVED, STACK_ALIGNMENT};
use mcc_target::{Opcode, Reg, RegSet};

/// Where the slots of a function lie.
pub struct Frame {
    /// How far `sp` moves.
    pub size: i64,
    /// From the moved `sp`.
    pub offsets: SecondaryMap<Slot, i64>,
}

impl Frame {
    /// Places the slots of `function`.
    pub fn new(function: &Function) -> Frame {
        let mut slots: Vec<_> = function.slots.iter().collect();
        slots.sort_by_key(|(_, data)| {
            (data.kind == SlotKind::Incoming, data.kind != SlotKind::Outgoing, data.size.max(8))
        });
        let mut offsets = SecondaryMap::new();
        let mut size = 0u64;
        for &(slot, data) in &slots {
            let start = size.next_multiple_of(data.align.into());
            offsets[slot] = start as i64;
            size = start + data.size;
        }
        let size = size.next_multiple_of(STACK_ALIGNMENT) as i64;
        for (slot, _) in slots.iter().filter(|(_, data)| data.kind == SlotKind::Incoming) {
            offsets[*slot] = size;
        }
        Frame { size, offsets }
    }
}

/// The registers that `inst` overwrites and the caller expects back.
pub(crate) fn must_save(inst: &Inst) -> RegSet {
    (inst.clobbers() | inst.defs().iter().map(|def| def.assigned()).collect()) & CALLEE_SAVED.with(Reg::RA)
}

/// Adds the code that makes and unmakes the frame. If `shrink_wrap`, paths that need none get none.
pub fn add_frame(function: &mut Function, shrink_wrap: bool) {
    let saved = function.insts().fold(RegSet::EMPTY, |saved, inst| saved | must_save(inst));
    let saved = if function.saves_registers { saved } else { saved - CALLEE_SAVED };
    let saves: Vec<(Reg, Slot)> = saved.iter().map(|reg| (reg, function.add_spill_slot(None))).collect();
    if function.slots.is_empty() {
        return;
    }
    let size = Frame::new(function).size;
    let adjust = |bytes: i64, span: Span| {
        let sp = [Reg::SP.into()];
        (bytes != 0).then(|| Inst::new(Op::Machine(Opcode::Addi), &sp, &sp, span).with(Immediate::Int(bytes)))
    };
    let (start, ends) = shrink_wrap::place(function, saved, shrink_wrap);

    let first = &function[start].insts[0];
    let (at, span) = (usize::from(first.op == Op::Entry), first.span);
    let stores = saves.iter().map(|&(reg, slot)| Inst::spill(slot, reg, span).because(Origin::CalleeSave));
    let prologue: Vec<_> =
        adjust(-size, span).into_iter().chain(stores).map(|inst| function.adopt(inst)).collect();
    function[start].insts.splice(at..at, prologue);

    for end in ends {
        let (at, span) = (function[end].insts.len() - 1, function[end].terminator().span);
        let loads =
            saves.iter().map(|&(reg, slot)| Inst::reload(reg, slot, span).because(Origin::CalleeSave));
        let epilogue: Vec<_> = loads.chain(adjust(size, span)).map(|inst| function.adopt(inst)).collect();
        function[end].insts.splice(at..at, epilogue);
    }
}
