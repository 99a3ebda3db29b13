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
//!
//! A frame that varies in size has a frame pointer, `s0`, which stays where `sp` is shown. The outgoing
//! arguments go down with `sp`, and the bytes that the program asked for lie just above them.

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
    (inst.clobbers() | inst.defined_registers()) & CALLEE_SAVED.with(Reg::RA)
}

/// Adds the code that makes and unmakes the frame. If `shrink_wrap`, paths that need none get none.
pub fn add_frame(function: &mut Function, shrink_wrap: bool) {
    expand_stack_moves(function);
    let frame_pointer = function.stack_mover.map(|_| Reg::FP);
    let saved = function.insts().fold(RegSet::EMPTY, |saved, inst| saved | must_save(inst));
    let saved = if function.saves_registers { saved } else { saved - CALLEE_SAVED };
    let saved = frame_pointer.into_iter().fold(saved, RegSet::with);
    let saves: Vec<(Reg, Slot)> = saved.iter().map(|reg| (reg, function.add_spill_slot(None))).collect();
    if function.slots.is_empty() {
        return;
    }
    let size = Frame::new(function).size;
    let adjust = |bytes: i64, span: Span| (bytes != 0).then(|| add(Reg::SP, Reg::SP, bytes, span));
    let (start, ends) = shrink_wrap::place(function, saved, shrink_wrap && frame_pointer.is_none());

    let first = &function[start].insts[0];
    let (at, span) = (usize::from(first.op == Op::Entry), first.span);
    let stores = saves.iter().map(|&(reg, slot)| Inst::spill(slot, reg, span).because(Origin::CalleeSave));
    let set_pointer = frame_pointer.map(|pointer| add(pointer, Reg::SP, 0, span));
    let prologue: Vec<_> = adjust(-size, span)
        .into_iter()
        .chain(stores)
        .chain(set_pointer)
        .map(|inst| function.adopt(inst))
        .collect();
    function[start].insts.splice(at..at, prologue);

    for end in ends {
        let (at, span) = (function[end].insts.len() - 1, function[end].terminator().span);
        let loads =
            saves.iter().map(|&(reg, slot)| Inst::reload(reg, slot, span).because(Origin::CalleeSave));
        let reset = frame_pointer.map(|pointer| add(Reg::SP, pointer, 0, span));
        let epilogue: Vec<_> = reset
            .into_iter()
            .chain(loads)
            .chain(adjust(size, span))
            .map(|inst| function.adopt(inst))
            .collect();
        function[end].insts.splice(at..at, epilogue);
    }
}

fn add(result: Reg, base: Reg, bytes: i64, span: Span) -> Inst {
    Inst::new(Op::Machine(Opcode::Addi), &[result.into()], &[base.into()], span).with(Immediate::Int(bytes))
}

/// Replaces each call that resizes the frame by `sp = s0 - depth; result = sp + outgoing`.
fn expand_stack_moves(function: &mut Function) {
    let Some(mover) = function.stack_mover else { return };
    let outgoing =
        function.slots.values_mut().find(|slot| slot.kind == SlotKind::Outgoing).map_or(0, |slot| {
            slot.size = slot.size.next_multiple_of(STACK_ALIGNMENT);
            slot.size as i64
        });
    for block in function.blocks.keys() {
        let mut code = Vec::new();
        for inst in std::mem::take(&mut function[block].insts) {
            if inst.callee() != Some(mover) {
                code.push(inst);
                continue;
            }
            let uses = [Reg::FP.into(), inst.uses()[0]];
            let lower = Inst::new(Op::Machine(Opcode::Sub), &[Reg::SP.into()], &uses, inst.span);
            code.push(function.adopt(lower));
            for &result in inst.defs() {
                let mut address =
                    Inst { id: inst.id, ..add(result.assigned(), Reg::SP, outgoing, inst.span) };
                address.operands[0] = result;
                code.push(address);
            }
        }
        function[block].insts = code;
    }
}
