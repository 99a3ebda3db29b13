//! What a call passed, in terms that still hold while the callee runs.
//!
//! A callee may have overwritten a parameter. It then tells the debugger "what my register held on entry", and the
//! debugger looks for the call in the frame above, and for what is found here.

use crate::code::Code;
use crate::values::{Home, overwrites};
use crate::variables::Shown;
use mcc_mir::{Function, Immediate, Inst, Op};
use mcc_target::{Opcode, Reg, RegClass, RegSet};

/// How many instructions before a call are searched.
const REACH: usize = 32;

/// Whether a debugger may ask the caller. A chain of tail calls could have come back here with other arguments.
pub fn are_known_to_caller(function: &Function) -> bool {
    function.insts().all(|inst| inst.op != Op::TailCall)
}

/// Each integer register that the call at step `index` passes, and what it holds, where that can be said.
pub fn passed(code: &Code, index: usize, can_ask_caller: bool) -> Vec<(Reg, Shown)> {
    let call = code.steps[index].inst;
    // The function's own entry is no step.
    let steps = code.steps[..index].iter().rev().take_while(|step| step.block == code.steps[index].block);
    let entry = code.function[code.steps[index].block]
        .insts
        .first()
        .filter(|it| it.op == Op::Entry && can_ask_caller);
    let before = Vec::from_iter(steps.map(|step| step.inst).chain(entry).take(REACH));
    let kept = code.function.abi.callee_saved - call.disturbed();
    let registers = call.used_registers().iter().filter(|reg| reg.class() == RegClass::Int);
    registers.filter_map(|reg| Some((reg, trace(reg, &before, kept)?))).collect()
}

/// Follows `reg` back through the instructions `before` a call, which leaves the registers in `kept` alone.
fn trace(mut reg: Reg, before: &[&Inst], mut kept: RegSet) -> Option<Shown> {
    let mut addend = 0;
    for (passed, inst) in before.iter().enumerate() {
        kept = kept - inst.defined_registers() - inst.clobbers();
        if !overwrites(inst, Home::Register(reg)) {
            continue;
        }
        match (inst.op, inst.immediate) {
            (Op::Copy, _) => reg = inst.uses()[0].assigned(),
            (Op::Machine(Opcode::Addi), Immediate::Int(number)) => {
                (reg, addend) = (inst.uses()[0].assigned(), addend + number);
            }
            (Op::Constant, Immediate::Int(number)) => {
                return Some(Shown::Constant(number.wrapping_add(addend) as u64));
            }
            (Op::Constant, Immediate::Symbol(symbol, offset)) => {
                return Some(Shown::InSymbol(symbol, addend + i64::from(offset)));
            }
            (Op::Constant, Immediate::Slot(slot, offset)) => {
                return Some(Shown::InSlot(slot, addend + i64::from(offset)));
            }
            (Op::Reload, Immediate::Slot(slot, 0)) => {
                let is_intact = before[..passed].iter().all(|later| !overwrites(later, Home::Slot(slot)));
                return is_intact.then_some(Shown::At(Home::Slot(slot), addend));
            }
            (Op::Entry, _) => return Some(Shown::OnEntry(reg, addend)),
            _ => return None,
        }
        if reg == Reg::ZERO {
            return Some(Shown::Constant(addend as u64));
        } else if kept.contains(reg) {
            return Some(Shown::At(Home::Register(reg), addend));
        }
    }
    None
}
