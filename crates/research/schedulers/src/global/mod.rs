//! What the schedulers that move code between blocks share.
//!
//! They all work in SSA form, and leave it so. In between, a copy of an instruction simply writes the
//! same register as the original, which is plainly right; [`restore_ssa`] then renames.
//!
//! To schedule traces with a picker of your own:
//!
//! ```text
//! let traces = form_superblocks(function, log);
//! schedule_traces(function, core, &traces, &mut picker, log);
//! ```

mod duplicate;
mod formation;
mod pointers;
mod ssa;
mod trace_scheduler;
mod traces;

pub(crate) use duplicate::{Duplicator, merge_jumps};
pub use formation::form_superblocks;
pub use ssa::restore_ssa;
pub use trace_scheduler::schedule_traces;
pub use traces::{Exit, Traces};

use crate::Event;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function, Immediate, Inst, Log, Op, Origin, SlotKind};
use mcc_sched::timing_class;
use mcc_target::Core;

/// Whether `inst` computes its result from its operands alone.
pub(crate) fn is_pure(inst: &Inst) -> bool {
    let touches_memory = matches!(inst.op, Op::Machine(opcode) if opcode.memory_width().is_some());
    !inst.has_effect() && !touches_memory && inst.op != Op::Reload
}

/// Why `inst` should not run on a path that did not run it before. No arithmetic traps on RISC-V.
pub(crate) fn speculation_hazard(function: &Function, core: &Core, inst: &Inst) -> Option<&'static str> {
    if inst.has_effect() {
        Some("it has an effect")
    } else if !is_pure(inst) && !is_safe_load(function, inst) {
        Some("it might fault")
    } else if core.timing(timing_class(function, inst)).divider.is_some() {
        Some("it would keep a divider busy")
    } else {
        matches!(inst.op, Op::Select { .. } | Op::Copy).then_some("it would cost a cycle or a move")
    }
}

/// A load from within a local, or from the start of a named object, cannot fault.
fn is_safe_load(function: &Function, inst: &Inst) -> bool {
    let Some(memory) = inst.memory else { return false };
    match inst.immediate {
        Immediate::Slot(slot, offset) => {
            let slot = function.slots[slot];
            let end = u64::try_from(offset).map(|offset| offset + u64::from(memory.access.size()));
            slot.kind == SlotKind::Local && end.is_ok_and(|end| end <= slot.size)
        }
        Immediate::Symbol(_, offset) => offset == 0,
        _ => false,
    }
}

/// A copy of `inst` with an id of its own.
pub(crate) fn clone_of(function: &mut Function, inst: &Inst) -> Inst {
    function.adopt(inst.clone().because(Origin::Clone))
}

/// The same, logged as meant for the block `to`.
pub(crate) fn copy_for(
    function: &mut Function,
    inst: &Inst,
    to: Block,
    reason: &'static str,
    log: &mut Log,
) -> Inst {
    let copy = clone_of(function, inst);
    log.record(|| Event::Copied { inst: inst.id, copy: copy.id, to, reason });
    copy
}

/// The blocks of loops that have no branch, and so no end. They are neither copied nor merged.
fn endless_blocks(function: &Function) -> SecondaryMap<Block, bool> {
    let next =
        |block: Block| (function[block].terminator().op == Op::Jump).then(|| function[block].successors[0]);
    let (mut endless, mut reached_from) =
        (SecondaryMap::<Block, bool>::new(), SecondaryMap::<Block, Option<Block>>::new());
    for start in function.blocks.keys() {
        let mut walker = Some(start);
        while let Some(block) = walker.filter(|&block| reached_from[block].is_none()) {
            reached_from[block] = Some(start);
            walker = next(block);
        }
        while let Some(block) = walker.filter(|&block| reached_from[block] == Some(start) && !endless[block])
        {
            endless[block] = true;
            walker = next(block);
        }
    }
    endless
}
