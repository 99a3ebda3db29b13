//! Call-frame tables: `.eh_frame`, which a running program unwinds by, and `.debug_frame`, for debuggers.
//!
//! Either is a list of records. An *FDE* describes one function, and points to a *CIE*, which holds
//! what several functions have in common. Every distance in the code is written as a difference of two
//! labels, so it stays right when the linker shortens the code between them.
//! Source: DWARF 4, section 6.4.1, and the Linux Standard Base, "Exception Frames".

use crate::{Address, Item, Label, Section, SectionKind, Unit, Width};
use gimli::constants as dw;
use gimli::leb128::write::Leb128;
use mcc_target::{Reg, RegClass};
use rustc_hash::FxHashMap;

pub(crate) const UNWIND_SECTION: &str = ".eh_frame";
pub(crate) const DEBUG_SECTION: &str = ".debug_frame";

/// Registers are saved at multiples of this from the canonical frame address.
pub const DATA_ALIGNMENT: i64 = -4;

/// How `.eh_frame` gives a function's address: as a 32-bit distance, which needs no correction at load time.
const CODE_ENCODING: dw::DwEhPe = dw::DwEhPe(dw::DW_EH_PE_pcrel.0 | dw::DW_EH_PE_sdata4.0);

/// The two tables hold the same rules, under different headers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Table {
    /// `.eh_frame` is loaded with the program. It holds distances, which are right wherever that is.
    Unwind,
    /// `.debug_frame` stays in the file, and holds plain addresses.
    Debug,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct EncodedAddress {
    pub encoding: dw::DwEhPe,
    pub width: Width,
    pub address: Address,
}

/// The contents of a CIE.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Common {
    /// Whether to leave out the rule that holds on entry to any function: the frame address is `sp`.
    pub is_simple: bool,
    pub is_signal_frame: bool,
    pub return_column: u8,
    /// The function that the unwinder asks what to do at this frame.
    pub personality: Option<EncodedAddress>,
    pub handler_data_encoding: Option<dw::DwEhPe>,
}

impl Default for Common {
    fn default() -> Common {
        Common {
            is_simple: false,
            is_signal_frame: false,
            return_column: Reg::RA.number(),
            personality: None,
            handler_data_encoding: None,
        }
    }
}

/// The contents of an FDE.
pub struct Frame {
    pub(crate) common: Common,
    pub(crate) start: Label,
    pub(crate) end: Label,
    /// The function's table of clean-ups, for the personality function to read.
    pub(crate) handler_data: Option<EncodedAddress>,
    /// Call-frame instructions, each with the place from which it holds.
    pub steps: Vec<(Label, Vec<u8>)>,
}

impl Frame {
    /// The frame of an ordinary function between two labels, in which nothing has changed since the call.
    pub fn new(start: Label, end: Label) -> Frame {
        Frame { common: Common::default(), start, end, handler_data: None, steps: Vec::new() }
    }
}

/// What DWARF calls `reg`. The psABI numbers the integer registers from 0 and the floating-point ones from 32.
pub fn register_number(reg: Reg) -> u8 {
    reg.number() + if reg.class() == RegClass::Float { 32 } else { 0 }
}

/// The size of an address in this encoding, if a relocation can write it.
pub(crate) fn width_of(encoding: dw::DwEhPe) -> Option<Width> {
    if ![dw::DW_EH_PE_absptr, dw::DW_EH_PE_pcrel].contains(&encoding.application()) {
        return None;
    }
    match encoding.format() {
        dw::DW_EH_PE_udata4 | dw::DW_EH_PE_sdata4 => Some(Width::Word),
        dw::DW_EH_PE_absptr | dw::DW_EH_PE_udata8 | dw::DW_EH_PE_sdata8 => Some(Width::Double),
        _ => None,
    }
}

impl Table {
    /// The table that describes `frames`.
    pub fn write(self, unit: &mut Unit, frames: &[Frame]) -> Section {
        let mut items = vec![Item::Align(8)];
        let mut written = FxHashMap::default();
        for frame in frames {
            let common = *written.entry(frame.common).or_insert_with(|| {
                let label = unit.new_label();
                items.push(Item::Label(label));
                append_record(&mut items, self.common_record(unit, frame.common));
                label
            });
            append_record(&mut items, self.function_record(unit, frame, common));
        }
        let (name, kind) = match self {
            Table::Unwind => (UNWIND_SECTION, SectionKind::ReadOnly),
            Table::Debug => (DEBUG_SECTION, SectionKind::Unloaded),
        };
        Section { name: name.into(), kind, items }
    }

    fn common_record(self, unit: &mut Unit, common: Common) -> Vec<Item> {
        const VERSION: u8 = 1;
        const CODE_ALIGNMENT: u8 = 1;
        // Each letter of the *augmentation* announces some extra data; `z` is the size of the rest.
        let (mut augmentation, mut extra) = (String::new(), Vec::new());
        if self == Table::Unwind {
            augmentation.push('z');
            if let Some(personality) = common.personality {
                augmentation.push('P');
                extra.push(Item::Bytes(vec![personality.encoding.0]));
                extra.extend(personality.items(unit));
            }
            if let Some(encoding) = common.handler_data_encoding {
                augmentation.push('L');
                extra.push(Item::Bytes(vec![encoding.0]));
            }
            augmentation.push('R');
            extra.push(Item::Bytes(vec![CODE_ENCODING.0]));
            extra = with_size(extra);
        }
        if common.is_signal_frame {
            augmentation.push('S');
        }
        let identifier = if self == Table::Unwind { 0 } else { u32::MAX };
        let mut header = identifier.to_le_bytes().to_vec();
        header.push(VERSION);
        header.extend(augmentation.bytes().chain([0]));
        header.push(CODE_ALIGNMENT);
        header.extend(Leb128::signed(DATA_ALIGNMENT).bytes());
        header.push(common.return_column);

        let mut record = vec![Item::Bytes(header)];
        record.extend(extra);
        if !common.is_simple {
            record.push(Item::Bytes(vec![dw::DW_CFA_def_cfa.0, Reg::SP.number(), 0]));
        }
        record
    }

    fn function_record(self, unit: &mut Unit, frame: &Frame, common: Label) -> Vec<Item> {
        let distance = |width, from: Label, to: Label| Item::Difference(width, to.into(), from.into());
        let mut record = Vec::new();
        if self == Table::Unwind {
            let here = unit.new_label();
            record.extend([Item::Label(here), distance(Width::Word, common, here)]);
            let start =
                EncodedAddress { encoding: CODE_ENCODING, width: Width::Word, address: frame.start.into() };
            record.extend(start.items(unit));
            record.push(distance(Width::Word, frame.start, frame.end));
            record.extend(with_size(frame.handler_data.map_or(Vec::new(), |data| data.items(unit))));
        } else {
            record.extend([Item::Pointer(Width::Word, common.into()), Item::pointer(frame.start)]);
            record.push(distance(Width::Double, frame.start, frame.end));
        }
        let mut reached = frame.start;
        for (label, bytes) in &frame.steps {
            if *label != reached {
                // The distance is not known yet, so it gets the form that holds any.
                record.extend([
                    Item::Bytes(vec![dw::DW_CFA_advance_loc4.0]),
                    distance(Width::Word, reached, *label),
                ]);
                reached = *label;
            }
            record.push(Item::Bytes(bytes.clone()));
        }
        record
    }
}

impl EncodedAddress {
    fn items(self, unit: &mut Unit) -> Vec<Item> {
        if self.encoding.application() == dw::DW_EH_PE_pcrel {
            let here = unit.new_label();
            vec![Item::Label(here), Item::Difference(self.width, self.address, here.into())]
        } else {
            vec![Item::Pointer(self.width, self.address)]
        }
    }
}

fn size_of(items: &[Item]) -> u64 {
    items.iter().filter_map(Item::data_size).sum()
}

/// Puts the size of augmentation data before it.
fn with_size(mut items: Vec<Item>) -> Vec<Item> {
    items.insert(0, Item::Bytes(Leb128::unsigned(size_of(&items)).bytes().to_vec()));
    items
}

/// Appends a length, `record`, and enough zeros (which do nothing) to keep the next record aligned.
fn append_record(items: &mut Vec<Item>, record: Vec<Item>) {
    let size = size_of(&record);
    let length = (4 + size).next_multiple_of(8) - 4;
    items.push(Item::Bytes((length as u32).to_le_bytes().to_vec()));
    items.extend(record);
    if length > size {
        items.push(Item::Zeros(length - size));
    }
}
