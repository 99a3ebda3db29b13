//! Call-frame information: at each instruction, how to find the caller's `sp` and saved registers.
//!
//! It is read off the final code, by following what each instruction does to the frame along the
//! control flow. So it is right wherever shrink-wrapping, layout and scheduling have put the saves.
//! The *canonical frame address* (CFA) is the value that `sp` had at the call.
//! Source: DWARF 4, section 6.4.

use crate::code::Code;
use cranelift_entity::SecondaryMap;
use gimli::constants as dw;
use gimli::leb128::write::Leb128;
use mcc_asm::frames::{self, DATA_ALIGNMENT, register_number};
use mcc_emit::Frame;
use mcc_mir::{Block, Immediate, Inst, Op, Origin};
use mcc_target::{Opcode, Reg, RegSet};

/// The frame at one instruction.
#[derive(Clone, Copy, PartialEq)]
struct State {
    /// The CFA is this register plus this offset.
    base: (Reg, i64),
    saved: RegSet,
}

const ON_ENTRY: State = State { base: (Reg::SP, 0), saved: RegSet::EMPTY };

impl State {
    fn after(mut self, inst: &Inst) -> State {
        let reg = |index: usize| inst.operands[index].assigned();
        match inst.op {
            Op::Spill if inst.origin == Some(Origin::CalleeSave) => self.saved.insert(reg(0)),
            Op::Reload if inst.origin == Some(Origin::CalleeSave) => self.saved.remove(reg(0)),
            // Only the stack pointer and a frame pointer are ever computed from the base.
            Op::Machine(Opcode::Addi) | Op::Copy
                if reg(1) == self.base.0 && [Reg::SP, Reg::S0].contains(&reg(0)) =>
            {
                let added = if let Immediate::Int(number) = inst.immediate { number } else { 0 };
                self.base = (reg(0), self.base.1 - added);
            }
            _ => {}
        }
        self
    }
}

/// The rules for one function, which `mcc_asm` writes into either table.
pub fn describe(code: &mut Code) -> frames::Frame {
    let mut frame = frames::Frame::new(code.label(0), code.label(code.steps.len()));
    let (states, places) = (states(code), save_places(code));
    let mut current = ON_ENTRY;
    for (index, state) in states.into_iter().enumerate() {
        if state == current {
            continue;
        }
        let mut rules = Vec::new();
        if state.base != current.base {
            let (reg, offset) = state.base;
            rules.extend([dw::DW_CFA_def_cfa.0, register_number(reg)]);
            rules.extend(Leb128::unsigned(offset as u64).bytes());
        }
        for reg in (current.saved - state.saved).iter() {
            rules.push(dw::DW_CFA_restore.0 | register_number(reg));
        }
        for reg in (state.saved - current.saved).iter() {
            rules.push(dw::DW_CFA_offset.0 | register_number(reg));
            rules.extend(Leb128::unsigned((places[reg.index()] / DATA_ALIGNMENT) as u64).bytes());
        }
        frame.steps.push((code.label(index), rules));
        current = state;
    }
    frame
}

/// The state before each step. Every path to a block brings the same one.
fn states(code: &Code) -> Vec<State> {
    let mut states = vec![ON_ENTRY; code.steps.len()];
    let mut seen = SecondaryMap::<Block, bool>::new();
    let mut work = vec![(Block::ENTRY, ON_ENTRY)];
    while let Some((block, mut state)) = work.pop() {
        if std::mem::replace(&mut seen[block], true) {
            continue;
        }
        for inst in &code.function[block].insts {
            code.index_of(inst).into_iter().for_each(|index| states[index] = state);
            state = state.after(inst);
        }
        work.extend(code.function[block].successors.iter().map(|&next| (next, state)));
    }
    states
}

/// By register index, how far from the CFA each is saved.
fn save_places(code: &Code) -> [i64; 64] {
    let (frame, mut places) = (Frame::new(code.function), [0; 64]);
    for inst in code.function.insts().filter(|inst| inst.origin == Some(Origin::CalleeSave)) {
        if let Immediate::Slot(slot, offset) = inst.immediate {
            places[inst.operands[0].assigned().index()] =
                frame.offsets[slot] + i64::from(offset) - frame.size;
        }
    }
    places
}
