//! Call-frame information: at each instruction, how to find the caller's `sp` and saved registers.
//!
//! It is read off the final code, by following what each instruction does to the frame along the
//! control flow. So it is right wherever shrink-wrapping, layout and scheduling have put the saves.
//! The *canonical frame address* (CFA) is the value that `sp` had at the call.
//! Source: DWARF 4, section 6.4, and for `.eh_frame` the Linux Standard Base, "Exception Frames".

use crate::code::Code;
use crate::section::{Contents, NEAR, register};
use cranelift_entity::SecondaryMap;
use gimli::constants as dw;
use mcc_asm::{Item, Label, Section, SectionKind, Unit, Width};
use mcc_emit::Frame;
use mcc_mir::{Block, Immediate, Inst, Op, Origin};
use mcc_target::{Opcode, Reg, RegSet};

/// Registers are saved at multiples of this from the CFA.
const SAVE_STEP: i64 = -8;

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

/// Who reads a table. The two hold the same rules, under different headers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reader {
    /// `.debug_frame` stays in the file, and holds plain addresses.
    Debugger,
    /// `.eh_frame` is loaded with the program. It holds distances, which are right wherever that is.
    Unwinder,
}

/// A table, as it grows.
pub struct Table {
    reader: Reader,
    contents: Contents,
    /// The entry that says what all functions have in common.
    common: Label,
}

impl Table {
    pub fn new(unit: &mut Unit, reader: Reader) -> Table {
        const VERSION: u8 = 1;
        let common = unit.new_label();
        // The *augmentation* `zR` announces a size, and then how the addresses of functions are encoded.
        let (identifier, augmentation, extra): (u32, &[u8], &[u8]) = match reader {
            Reader::Debugger => (u32::MAX, b"\0", &[]),
            Reader::Unwinder => (0, b"zR\0", &[1, dw::DW_EH_PE_pcrel.0 | dw::DW_EH_PE_sdata4.0]),
        };
        let mut entry = Contents::default();
        entry.bytes(&identifier.to_le_bytes());
        entry.bytes(&[VERSION]);
        entry.bytes(augmentation);
        // Distances in code are in bytes.
        entry.bytes(&[1]);
        entry.signed(SAVE_STEP);
        entry.bytes(&[register(Reg::RA).0 as u8]);
        entry.bytes(extra);
        define_base(&mut entry, ON_ENTRY.base);
        let mut table = Table { reader, contents: Contents(vec![Item::Label(common)]), common };
        table.push(entry);
        table
    }

    /// The start of a function's entry: where the common entry is, and where the code starts and ends.
    fn header(&self, code: &mut Code) -> Contents {
        let (start, end) = (code.label(0), code.label(code.steps.len()));
        if self.reader == Reader::Debugger {
            let mut entry =
                Contents(vec![Item::Pointer(Width::Word, self.common.into()), Item::pointer(start)]);
            entry.distance(Width::Double, start, end);
            return entry;
        }
        let (first_field, second_field) = (code.new_label(), code.new_label());
        let mut entry = Contents(vec![Item::Label(first_field)]);
        entry.distance(Width::Word, self.common, first_field);
        entry.0.push(Item::Label(second_field));
        entry.distance(Width::Word, second_field, start);
        entry.distance(Width::Word, start, end);
        // The size of its own augmentation.
        entry.bytes(&[0]);
        entry
    }

    /// Adds the entry of one function.
    pub fn add(&mut self, code: &mut Code) {
        let mut entry = self.header(code);
        let (states, places) = (states(code), save_places(code));
        let (mut last, mut current) = (0, ON_ENTRY);
        for (index, state) in states.into_iter().enumerate() {
            if state == current {
                continue;
            }
            let (opcode, width) = match index - last < NEAR && !code.has_padding {
                true => (dw::DW_CFA_advance_loc2, Width::Half),
                false => (dw::DW_CFA_advance_loc4, Width::Word),
            };
            entry.bytes(&[opcode.0]);
            entry.distance(width, code.label(last), code.label(index));
            if state.base != current.base {
                define_base(&mut entry, state.base);
            }
            for reg in (current.saved - state.saved).iter() {
                entry.bytes(&[dw::DW_CFA_restore.0 | register(reg).0 as u8]);
            }
            for reg in (state.saved - current.saved).iter() {
                entry.bytes(&[dw::DW_CFA_offset.0 | register(reg).0 as u8]);
                entry.unsigned((places[reg.index()] / SAVE_STEP) as u64);
            }
            (last, current) = (index, state);
        }
        self.push(entry);
    }

    /// Pads `entry` so that with its length it fills whole addresses.
    fn push(&mut self, mut entry: Contents) {
        let size = entry.size() + Width::Word as u64;
        let padding = size.next_multiple_of(Width::Double as u64) - size;
        entry.bytes(&vec![dw::DW_CFA_nop.0; padding as usize]);
        self.contents.counted(entry);
    }

    pub fn finish(self) -> Section {
        if self.reader == Reader::Debugger {
            return self.contents.into_section(".debug_frame");
        }
        let mut items = vec![Item::Align(8)];
        items.extend(self.contents.0);
        Section { name: ".eh_frame".into(), kind: SectionKind::ReadOnly, items }
    }
}

fn define_base(entry: &mut Contents, (reg, offset): (Reg, i64)) {
    entry.bytes(&[dw::DW_CFA_def_cfa.0]);
    entry.unsigned(register(reg).0.into());
    entry.unsigned(offset as u64);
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
        if let Some(slot) = inst.slot() {
            places[inst.operands[0].assigned().index()] = frame.offsets[slot] - frame.size;
        }
    }
    places
}
