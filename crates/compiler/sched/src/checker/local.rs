//! Proves that a new order within each block means what the old one did.
//!
//! One order becomes another by swapping neighbours, and a swap is harmless if the two
//! instructions are independent. So the checker sorts each new block back into its old
//! order, by insertion, and examines every pair that it swaps. It uses no dependence graph.

use cranelift_entity::SecondaryMap;
use mcc_mir::{Form, Function, Inst, InstId, Op, Operand};
use mcc_target::Reg;
use mcc_target::abi::SCRATCH;

/// Checks that `after` is `before` with each block's instructions legally reordered.
pub fn check(before: &Function, after: &Function) -> Result<(), String> {
    if before.blocks.len() != after.blocks.len() {
        return Err("the number of blocks changed".into());
    }
    let mut positions = SecondaryMap::<InstId, usize>::new();
    for ((block, old), new) in before.blocks.iter().zip(after.blocks.values()) {
        if old.insts.len() != new.insts.len()
            || old.successors != new.successors
            || old.parameters != new.parameters
        {
            return Err(format!("{block} changed in more than its order"));
        }
        for (position, inst) in old.insts.iter().enumerate() {
            positions[inst.id] = position;
        }
        let mut sorted: Vec<usize> = Vec::with_capacity(new.insts.len());
        for inst in &new.insts {
            let position = positions[inst.id];
            let place = sorted.partition_point(|&other| other < position);
            if old.insts.get(position) != Some(inst) || sorted.get(place) == Some(&position) {
                return Err(format!("{} in {block} is new, changed or repeated", inst.id));
            }
            for overtaker in sorted[place..].iter().map(|&later| &old.insts[later]) {
                if let Some(why) = dependence(before, inst, overtaker) {
                    return Err(format!("{} moved above {} in {block}, across {why}", overtaker.id, inst.id));
                }
            }
            sorted.insert(place, position);
        }
    }
    Ok(())
}

/// Why `b` may not move above `a`.
fn dependence(function: &Function, a: &Inst, b: &Inst) -> Option<&'static str> {
    let either_way = |test: &dyn Fn(&Inst, &Inst) -> bool| test(a, b) || test(b, a);
    if either_way(&|a, _| a.is_terminator() || a.op == Op::Entry || a.has_hidden_effect()) {
        Some("a control dependence")
    } else if either_way(&|a, b| overwrites(function, a, b)) {
        Some("a register dependence")
    } else if disturbs_memory(a, b, true) || disturbs_memory(b, a, false) {
        Some("a memory dependence")
    } else {
        None
    }
}

/// Whether `writer` changes a register that `other` reads or writes.
fn overwrites(function: &Function, writer: &Inst, other: &Inst) -> bool {
    if function.form != Form::Allocated {
        return writer.defined().any(|vreg| other.operands.iter().any(|operand| operand.vreg == vreg.into()));
    }
    let mut written = writer.clobbers() | writer.defs().iter().filter_map(|def| def.reg).collect();
    if writer.op != Op::Copy && !(matches!(writer.op, Op::Machine(_)) && writer.memory.is_none()) {
        written.insert(SCRATCH);
    }
    let touched =
        |operand: &Operand| operand.reg.is_some_and(|reg| reg != Reg::ZERO && written.contains(reg));
    // Memory below `sp` may be overwritten at any time, so every access counts as reading it.
    let needs_frame = other.slot().is_some() || other.memory.is_some() || matches!(other.op, Op::Call(_));
    let moves_base = function.slot_base(other).is_some_and(|base| written.contains(base));
    other.operands.iter().any(touched) || moves_base || (written.contains(Reg::SP) && needs_frame)
}

/// Whether `writer` may change memory that `other` reads or writes.
fn disturbs_memory(writer: &Inst, other: &Inst, is_writer_first: bool) -> bool {
    let touches_objects = |inst: &Inst| match inst.op {
        Op::Machine(opcode) => opcode.memory_width().is_some(),
        op => matches!(op, Op::Call(_)),
    };
    match (writer.op, &writer.memory, &other.memory) {
        (Op::Spill, ..) => matches!(other.op, Op::Spill | Op::Reload) && writer.slot() == other.slot(),
        _ if !touches_objects(writer) || !touches_objects(other) => false,
        (Op::Machine(opcode), Some(first), Some(second)) => {
            let ends_in_store = !is_writer_first || other.is_store();
            (first.access.volatile && second.access.volatile)
                || (opcode.is_store() && first.may_overlap(second, ends_in_store))
        }
        (Op::Machine(opcode), Some(_), None) => opcode.is_store(),
        _ => true,
    }
}
