//! Describes a machine instruction to the [model of the core](mcc_timing::Scoreboard).

use mcc_mir::{Form, Function, Inst, Op, Operand};
use mcc_target::{Class, Reg, RegClass, RegSet};
use mcc_timing::{Input, Need, Operation, is_alu, reads_late};
use smallvec::SmallVec;

/// The timing of `inst`. Its registers are numbered as physical or as virtual ones, whichever it has.
#[inline]
pub fn operation(function: &Function, inst: &Inst) -> Operation {
    let mut operation = operation_with(function, inst, |operand| register_number(function.form, operand));
    if function.form == Form::Allocated
        && let Some(base) = function.slot_base(inst)
    {
        // Whatever reaches the frame also stays between the moves of `sp`.
        let need = if is_alu(operation.class) { Need::Late } else { Need::Early };
        for reg in RegSet::of(&[Reg::SP, base]) {
            operation.inputs.push(Input { register: reg.index() as u32, need });
        }
    }
    operation
}

/// The same, where `number` names the register of an operand, unless its value is always ready.
pub(crate) fn operation_with(
    function: &Function,
    inst: &Inst,
    number: impl Fn(Operand) -> Option<u32>,
) -> Operation {
    let class = timing_class(function, inst);
    let mut inputs = SmallVec::new();
    for (index, &operand) in inst.uses().iter().enumerate() {
        if let Some(register) = number(operand) {
            inputs.push(Input { register, need: need(class, inst, index) });
        }
    }
    Operation {
        class,
        issues_alone: matches!(inst.op, Op::Select { .. }),
        // A function is entered by a call too.
        is_call: matches!(inst.op, Op::Call(_) | Op::Entry),
        inputs,
        outputs: inst.defs().iter().filter_map(|&def| number(def)).collect(),
    }
}

/// The number that identifies the register of `operand`, unless it is `zero`.
fn register_number(form: Form, operand: Operand) -> Option<u32> {
    match form {
        Form::Allocated => operand.reg.filter(|&reg| reg != Reg::ZERO).map(|reg| reg.index() as u32),
        _ => operand.vreg.expand().map(|vreg| vreg.as_u32()),
    }
}

/// How many register numbers `function` has.
pub fn register_count(function: &Function) -> usize {
    if function.form == Form::Allocated { Reg::COUNT } else { function.vregs.len() }
}

/// Which pipes and latencies `inst` has.
#[inline]
pub fn timing_class(function: &Function, inst: &Inst) -> Class {
    let class_of = |operand: &Operand| match operand.vreg.expand() {
        Some(vreg) => Some(function[vreg].class),
        None => operand.reg.map(Reg::class),
    };
    inst.timed_as(inst.operands.first().and_then(class_of).unwrap_or(RegClass::Int)).class()
}

/// When `inst`, which is of `class`, needs its use number `index`.
#[inline]
pub fn need(class: Class, inst: &Inst, index: usize) -> Need {
    if inst.is_moved() {
        return Need::Never;
    }
    // A store's data is its last operand, even when it has no base.
    let is_store = matches!(class, Class::Store | Class::FloatStore);
    let position = if is_store { usize::from(index + 1 == inst.uses().len()) } else { index };
    if reads_late(class, position) { Need::Late } else { Need::Early }
}
