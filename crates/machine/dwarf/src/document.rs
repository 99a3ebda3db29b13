//! A compilation unit as gimli builds it, with addresses that stay symbolic until the linker has run.

use crate::LINE_SECTION;
use crate::lines::plain_name;
use crate::section::{Contents, Written};
use gimli::write::{self, AttributeValue as Value, DwarfUnit, UnitEntryId};
use gimli::write::{LineProgram, LineString, Range, RangeList, RelocationTarget};
use gimli::{Encoding, Format, SectionId, constants as dw};
use mcc_asm::{Address, Item, Place, Unit, Width};
use rustc_hash::FxHashMap;

const ENCODING: Encoding = Encoding { address_size: 8, format: Format::Dwarf32, version: 4 };

/// A compilation unit that is being built.
pub struct Document {
    pub dwarf: DwarfUnit,
    /// The places that gimli knows by their index here.
    places: Vec<Place>,
    indices: FxHashMap<Place, usize>,
    code: Vec<Range>,
}

impl Document {
    pub fn new(file: &str, directory: &str) -> Document {
        let mut dwarf = DwarfUnit::new(ENCODING);
        // gimli refers to a line table only if it has one, so it gets a stand-in that is never output.
        let name = || LineString::String(plain_name(file).into());
        let mut lines = LineProgram::new(ENCODING, Default::default(), name(), None, name(), None);
        lines.begin_sequence(None);
        lines.end_sequence(0);
        dwarf.unit.line_program = lines;

        let root = dwarf.unit.get_mut(dwarf.unit.root());
        root.set(dw::DW_AT_producer, Value::String(concat!("mcc ", env!("CARGO_PKG_VERSION")).into()));
        root.set(dw::DW_AT_language, Value::Language(dw::DW_LANG_C99));
        root.set(dw::DW_AT_name, Value::String(plain_name(file).into()));
        root.set(dw::DW_AT_comp_dir, Value::String(plain_name(directory).into()));
        root.set(dw::DW_AT_low_pc, Value::Address(write::Address::Constant(0)));
        Document { dwarf, places: Vec::new(), indices: FxHashMap::default(), code: Vec::new() }
    }

    pub fn address(&mut self, Address { place, addend }: Address) -> write::Address {
        let symbol = *self.indices.entry(place).or_insert_with(|| {
            self.places.push(place);
            self.places.len() - 1
        });
        write::Address::Symbol { symbol, addend }
    }

    pub fn range(&mut self, start: Address, end: Address) -> Range {
        Range::StartEnd { begin: self.address(start), end: self.address(end) }
    }

    /// Says that the code from `start` to `end` belongs to this unit.
    pub fn cover(&mut self, start: Address, end: Address) {
        let range = self.range(start, end);
        self.code.push(range);
    }

    pub fn set(&mut self, entry: UnitEntryId, attribute: dw::DwAt, value: Value) {
        self.dwarf.unit.get_mut(entry).set(attribute, value);
    }

    pub fn set_ranges(&mut self, entry: UnitEntryId, ranges: Vec<Range>) {
        let list = self.dwarf.unit.ranges.add(RangeList(ranges));
        self.set(entry, dw::DW_AT_ranges, Value::RangeListRef(list));
    }

    /// Adds the sections to `unit`. That of the line table holds only the label of its start.
    pub fn write(mut self, unit: &mut Unit) {
        use SectionId::*;
        let (root, code) = (self.dwarf.unit.root(), std::mem::take(&mut self.code));
        if !code.is_empty() {
            self.set_ranges(root, code);
        }
        let mut sections = write::Sections::new(Written::new());
        self.dwarf
            .write(&mut sections)
            .expect("the entries are well formed, and the writer takes any address");

        let order = [DebugInfo, DebugAbbrev, DebugRanges, DebugLoc, DebugLine];
        let starts: FxHashMap<_, _> = order.iter().map(|&id| (id, unit.new_label())).collect();
        let pointer = |relocation: &write::Relocation| match relocation.target {
            RelocationTarget::Symbol(index) => {
                Item::pointer(Address::new(self.places[index], relocation.addend))
            }
            RelocationTarget::Section(id) => {
                Item::Pointer(Width::Word, Address::new(starts[&id], relocation.addend))
            }
        };
        for id in order {
            let written = sections.get_mut(id).filter(|_| id.name() != LINE_SECTION);
            let mut items = written.map_or(Vec::new(), |written| written.items(pointer));
            if items.is_empty() && id != DebugLine {
                continue;
            }
            items.insert(0, Item::Label(starts[&id]));
            match unit.sections.iter_mut().find(|section| section.name == id.name()) {
                Some(section) => section.items.extend(items),
                None => unit.sections.push(Contents(items).into_section(id.name())),
            }
        }
    }
}
