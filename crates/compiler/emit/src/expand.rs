//! Splits pseudo-instructions that would otherwise hide instructions from the second scheduler.

use mcc_mir::{Function, Immediate, Inst, Op, Operand};
use mcc_target::{Format, Isa, Opcode, materialise};

/// A number that takes more instructions than this is loaded from memory.
pub(crate) const LONGEST_CONSTANT: usize = 2;

/// Builds numbers step by step, and gives each select a result that already holds the kept value.
pub fn expand(function: &mut Function, isa: Isa) {
    for block in function.blocks.keys() {
        let old = std::mem::take(&mut function[block].insts);
        let mut new = Vec::with_capacity(old.len() + 2);
        for mut inst in old {
            let before = match inst.op {
                Op::Constant => first_step(&mut inst, isa),
                Op::Select { branch, operation } => tie(&mut inst, branch, operation),
                _ => None,
            };
            new.extend(before.map(|before| function.adopt(before)));
            new.push(inst);
        }
        function[block].insts = new;
    }
}

/// Turns a two-step constant into its second step, and returns the first.
fn first_step(inst: &mut Inst, isa: Isa) -> Option<Inst> {
    let Immediate::Int(number) = inst.immediate else { return None };
    let steps = materialise(number, isa);
    let [first, second] = steps[..] else { return None };
    let result = inst.operands[0];
    let uses: &[Operand] = if first.opcode.format() == Format::Upper { &[] } else { &[Operand::zero()] };
    let before = Inst::new(Op::Machine(first.opcode), &[result], uses, inst.site)
        .with(Immediate::Int(first.immediate.into()));
    (inst.op, inst.immediate) = (Op::Machine(second.opcode), Immediate::Int(second.immediate.into()));
    inst.operands.extend(second.opcode.source_classes().map(|_| result));
    Some(Inst { origin: inst.origin, ..before })
}

/// Rewrites a select so that its result and kept value share a register, if its condition allows.
/// Returns the instruction that must come first.
fn tie(inst: &mut Inst, branch: Opcode, operation: Opcode) -> Option<Inst> {
    let (result, kept) = (inst.operands[0], inst.operands[3]);
    let reads_result = |operands: &[Operand]| operands.iter().any(|operand| operand.reg == result.reg);
    let is_move =
        operation == Opcode::FsgnjD || (operation == Opcode::Addi && inst.immediate == Immediate::Int(0));
    let already_there = is_move && reads_result(&inst.operands[4..]);
    if result.reg == kept.reg || (reads_result(&inst.operands[1..3]) && !already_there) {
        return None;
    }
    inst.operands[3] = result;
    if !reads_result(&inst.operands[4..]) {
        return Some(Inst::copy(result, kept, inst.site));
    }
    // The result holds an input, so compute that side at once, and move the other in if need be.
    let before =
        Inst::new(Op::Machine(operation), &[result], &inst.operands[4..], inst.site).with(inst.immediate);
    let copy = mcc_target::Instruction::copy(result.assigned(), kept.assigned());
    inst.op = Op::Select { branch: branch.inverted_branch()?, operation: copy.opcode };
    inst.immediate = Immediate::Int(0);
    inst.operands.truncate(4);
    inst.operands.extend(copy.sources().map(|_| kept));
    (!is_move).then_some(before)
}
