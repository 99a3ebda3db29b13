//! The `.cfi_` directives, which say at each instruction how to find the caller's registers.
//!
//! The *canonical frame address* (CFA) is the value that `sp` had at the call. Each directive becomes
//! one DWARF call-frame instruction, which takes effect at a label that is put where the directive stood.
//! Source: DWARF 4, section 6.4.2.

use super::token::Token;
use super::{Failure, Parsed, Parser};
use crate::frames::{
    Common, DATA_ALIGNMENT, DEBUG_SECTION, EncodedAddress, Frame, Table, UNWIND_SECTION, register_number,
};
use crate::{Item, Label, Section};
use gimli::constants as dw;
use gimli::leb128::write::Leb128;
use mcc_target::Reg;
use std::collections::BTreeMap;
use std::ops::Range;

/// The greatest number that the psABI gives to a register of any kind.
const LAST_REGISTER: i64 = 8191;

/// The frames of a file so far.
pub struct Frames {
    tables: Vec<Table>,
    finished: Vec<Frame>,
    /// By the index of its section. A function may stay open while another section is written.
    open: BTreeMap<usize, OpenFrame>,
}

impl Default for Frames {
    fn default() -> Frames {
        Frames { tables: vec![Table::Unwind], finished: Vec::new(), open: BTreeMap::new() }
    }
}

/// A function between its `.cfi_startproc` and its `.cfi_endproc`.
struct OpenFrame {
    frame: Frame,
    /// Where the `.cfi_startproc` is in the text.
    range: Range<usize>,
    /// The distance from the CFA's register to the CFA, which some directives are relative to.
    cfa_offset: i64,
    remembered_offsets: Vec<i64>,
}

fn unsigned(number: u64) -> Vec<u8> {
    Leb128::unsigned(number).bytes().to_vec()
}

fn instruction(opcode: dw::DwCfa, operands: &[Vec<u8>]) -> Vec<u8> {
    [vec![opcode.0], operands.concat()].concat()
}

impl Parser<'_> {
    /// Reads the operands of `.cfi_NAME`.
    pub(super) fn frame_directive(&mut self, name: &str) -> Parsed<()> {
        let start = self.position - 1;
        if name == "sections" {
            return self.frame_sections();
        }
        let section = self.sections.current();
        match (name, self.frames.open.remove(&section)) {
            ("startproc", None) => self.start_frame(start),
            (_, None) => self.fail_since(
                start,
                format!("`.cfi_{name}` needs a `.cfi_startproc` before it in this section"),
            ),
            ("endproc", Some(mut open)) => {
                open.frame.end = self.frame_label()?;
                self.frames.finished.push(open.frame);
                Ok(())
            }
            (_, Some(mut open)) => {
                let described = self.describe_frame(name, &mut open, start);
                self.frames.open.insert(section, open);
                described
            }
        }
    }

    fn frame_sections(&mut self) -> Parsed<()> {
        self.frames.tables.clear();
        if self.peek() == Token::End {
            return Ok(());
        }
        self.list(|parser| {
            let table = match &*parser.word() {
                UNWIND_SECTION => Table::Unwind,
                DEBUG_SECTION => Table::Debug,
                _ => return parser.fail("expected `.eh_frame` or `.debug_frame`"),
            };
            parser.advance();
            if !parser.frames.tables.contains(&table) {
                parser.frames.tables.push(table);
            }
            Ok(())
        })
    }

    fn start_frame(&mut self, start: usize) -> Parsed<()> {
        let is_simple = self.spelling() == b"simple";
        if is_simple {
            self.advance();
        }
        let label = self.unit.new_label();
        self.push(Item::Label(label))?;
        let common = Common { is_simple, ..Common::default() };
        let open = OpenFrame {
            frame: Frame { common, ..Frame::new(label, label) },
            range: self.range_since(start),
            cfa_offset: 0,
            remembered_offsets: Vec::new(),
        };
        self.frames.open.insert(self.sections.current(), open);
        Ok(())
    }

    /// A label for the present place. Directives with nothing between them share one.
    fn frame_label(&mut self) -> Parsed<Label> {
        if let Some(&Item::Label(label)) = self.current_section().items.last() {
            return Ok(label);
        }
        let label = self.unit.new_label();
        self.push(Item::Label(label)).map(|()| label)
    }

    fn describe_frame(&mut self, name: &str, open: &mut OpenFrame, start: usize) -> Parsed<()> {
        match name {
            "startproc" => return self.fail_since(start, "the last `.cfi_startproc` has no `.cfi_endproc`"),
            "signal_frame" => open.frame.common.is_signal_frame = true,
            "personality" => open.frame.common.personality = self.encoded_address()?,
            "lsda" => {
                open.frame.handler_data = self.encoded_address()?;
                open.frame.common.handler_data_encoding = open.frame.handler_data.map(|data| data.encoding);
            }
            "return_column" => {
                let column = u8::try_from(self.frame_register()?);
                open.frame.common.return_column = column
                    .or_else(|_| self.fail_since(start, "this register cannot hold the return address"))?;
            }
            _ => {
                let bytes = self.frame_instruction(name, open, start)?;
                let label = self.frame_label()?;
                open.frame.steps.push((label, bytes));
            }
        }
        Ok(())
    }

    fn frame_instruction(&mut self, name: &str, open: &mut OpenFrame, start: usize) -> Parsed<Vec<u8>> {
        Ok(match name {
            "def_cfa" => {
                let register = unsigned(self.frame_register()?);
                self.expect(b',')?;
                open.cfa_offset = self.number()?;
                match u64::try_from(open.cfa_offset) {
                    Ok(offset) => instruction(dw::DW_CFA_def_cfa, &[register, unsigned(offset)]),
                    Err(_) => instruction(
                        dw::DW_CFA_def_cfa_sf,
                        &[register, self.factored(open.cfa_offset, start)?],
                    ),
                }
            }
            "def_cfa_register" => {
                instruction(dw::DW_CFA_def_cfa_register, &[unsigned(self.frame_register()?)])
            }
            "def_cfa_offset" | "adjust_cfa_offset" => {
                let before = if name == "adjust_cfa_offset" { open.cfa_offset } else { 0 };
                open.cfa_offset = before.wrapping_add(self.number()?);
                match u64::try_from(open.cfa_offset) {
                    Ok(offset) => instruction(dw::DW_CFA_def_cfa_offset, &[unsigned(offset)]),
                    Err(_) => {
                        instruction(dw::DW_CFA_def_cfa_offset_sf, &[self.factored(open.cfa_offset, start)?])
                    }
                }
            }
            "offset" | "rel_offset" | "val_offset" => {
                let register = self.frame_register()?;
                self.expect(b',')?;
                // `rel_offset` counts from the CFA's register, and the others from the CFA.
                let offset =
                    self.number()?.wrapping_sub(if name == "rel_offset" { open.cfa_offset } else { 0 });
                let operands = [unsigned(register), self.factored(offset, start)?];
                match name {
                    "val_offset" => instruction(dw::DW_CFA_val_offset_sf, &operands),
                    _ => instruction(dw::DW_CFA_offset_extended_sf, &operands),
                }
            }
            "register" => {
                let saved = unsigned(self.frame_register()?);
                self.expect(b',')?;
                instruction(dw::DW_CFA_register, &[saved, unsigned(self.frame_register()?)])
            }
            "restore" => self.for_each_register(dw::DW_CFA_restore_extended)?,
            "undefined" => self.for_each_register(dw::DW_CFA_undefined)?,
            "same_value" => self.for_each_register(dw::DW_CFA_same_value)?,
            "remember_state" => {
                open.remembered_offsets.push(open.cfa_offset);
                instruction(dw::DW_CFA_remember_state, &[])
            }
            "restore_state" => {
                let Some(offset) = open.remembered_offsets.pop() else {
                    return self.fail_since(start, "there is no `.cfi_remember_state` to go back to");
                };
                open.cfa_offset = offset;
                instruction(dw::DW_CFA_restore_state, &[])
            }
            "escape" => {
                let mut bytes = Vec::new();
                self.list(|parser| parser.number_between(-128, 255).map(|byte| bytes.push(byte as u8)))?;
                bytes
            }
            _ => return self.fail_since(start, format!("the directive `.cfi_{name}` is not supported")),
        })
    }

    fn for_each_register(&mut self, opcode: dw::DwCfa) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::new();
        self.list(|parser| {
            parser.frame_register().map(|register| bytes.extend(instruction(opcode, &[unsigned(register)])))
        })?;
        Ok(bytes)
    }

    /// Reads a register's name, or its number in DWARF.
    fn frame_register(&mut self) -> Parsed<u64> {
        let Some(register) = Reg::parse(&self.word()) else {
            return self.number_between(0, LAST_REGISTER).map(|number| number as u64);
        };
        self.advance();
        Ok(register_number(register).into())
    }

    /// A signed offset, in the table's units.
    fn factored(&self, offset: i64, start: usize) -> Parsed<Vec<u8>> {
        if offset % DATA_ALIGNMENT != 0 {
            return self
                .fail_since(start, format!("the offset must be a multiple of {}", DATA_ALIGNMENT.abs()));
        }
        Ok(Leb128::signed(offset / DATA_ALIGNMENT).bytes().to_vec())
    }

    /// Reads `encoding, address`, or the encoding that says that there is no address.
    fn encoded_address(&mut self) -> Parsed<Option<EncodedAddress>> {
        let start = self.position;
        let encoding = dw::DwEhPe(self.number_between(0, 255)? as u8);
        if encoding.is_absent() {
            return Ok(None);
        }
        let Some(width) = crate::frames::width_of(encoding) else {
            return self
                .fail_since(start, "expected an absolute or PC-relative encoding of four or eight bytes");
        };
        self.expect(b',')?;
        Ok(Some(EncodedAddress { encoding, width, address: self.address()? }))
    }

    /// Writes the tables, at the end of the text.
    pub(super) fn finish_frames(&mut self) -> Parsed<()> {
        if let Some((_, open)) = self.frames.open.pop_first() {
            return Err(Failure { range: open.range, message: "this has no `.cfi_endproc`".into() });
        }
        for &table in self.frames.tables.iter().filter(|_| !self.frames.finished.is_empty()) {
            let Section { name, kind, items } = table.write(&mut self.unit, &self.frames.finished);
            self.sections.switch_to(&mut self.unit, &name, kind);
            self.unit.sections[self.sections.current()].items.extend(items);
        }
        Ok(())
    }
}
