//! A unit as a relocatable ELF object.

use crate::elf::{Builder, Home, SymbolEntry};
use crate::encode::{Encoded, Referent, Relocation, encode_section};
use crate::layout::Layout;
use crate::places::{Places, Site};
use crate::{
    Binding, Definition, Error, ORIGINS_SECTION, Place, SectionKind, Size, Symbol, SymbolId, SymbolKind, Unit,
};
use cranelift_entity::EntityRef;
use mcc_target::Isa;
use object::write::elf::{AttributesWriter, Rel, SectionHeader};
use object::{Endianness, elf};

/// The empty section that tells GNU `ld` that the stack need not be executable.
pub(crate) const STACK_NOTE: &str = ".note.GNU-stack";

/// The most initialised bytes in one object. PC-relative addresses reach no further.
const CONTENTS_LIMIT: u64 = 1 << 31;

impl Unit {
    /// Assembles the unit into the bytes of an ELF object.
    pub fn to_object(&self) -> Result<Vec<u8>, Error> {
        let places = Places::find(self)?;
        let layouts = Layout::of_unit(self, &places)?;
        let stored =
            self.sections.iter().zip(&layouts).filter(|(section, _)| section.kind != SectionKind::Zero);
        if stored.map(|(_, layout)| layout.size()).fold(0, u64::saturating_add) > CONTENTS_LIMIT {
            return Err(Error("the code and initialised data are larger than 2 GiB".into()));
        }

        let mut file = Builder::new(0);
        let mut relocations = Vec::new();
        let mut origins = Encoded::default();
        for (index, (section, layout)) in self.sections.iter().zip(&layouts).enumerate() {
            let encoded = encode_section(self, &places, &layouts, index)?;
            let (name, header) = (section.name.as_bytes(), section_header(section.kind, layout.alignment));
            match section.kind {
                SectionKind::Zero => {
                    file.add_header(name, SectionHeader { sh_size: layout.size(), ..header })
                }
                _ => file.add_section(name, header, &encoded.bytes),
            }
            add_origins(&mut origins, index, &encoded);
            relocations.push((section.name.as_str(), encoded.relocations));
        }
        if !origins.bytes.is_empty() {
            file.add_section(
                ORIGINS_SECTION.as_bytes(),
                section_header(SectionKind::Unloaded, 1),
                &origins.bytes,
            );
            relocations.push((ORIGINS_SECTION, origins.relocations));
        }
        self.add_notes(&mut file);

        let mut table = SymbolTable::new(self, &places, &layouts);
        let rows = table.number(&relocations)?;
        let symbol_table = file.next_section();
        file.add_symbols(&table.entries);
        for (index, rows) in rows.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            file.add_relocations(index as u32 + 1, relocations[index].0, symbol_table, rows);
        }
        Ok(file.finish(None, self.instruction_granule() == 2, &[]))
    }

    fn add_notes(&self, file: &mut Builder) {
        let unloaded = section_header(SectionKind::Unloaded, 1);
        if self.sections.iter().all(|section| section.name != STACK_NOTE) {
            file.add_section(STACK_NOTE.as_bytes(), unloaded.clone(), &[]);
        }
        let header = SectionHeader { sh_type: elf::SHT_RISCV_ATTRIBUTES, ..unloaded };
        file.add_section(b".riscv.attributes", header, &attributes(self.isa));
    }
}

fn section_header(kind: SectionKind, alignment: u64) -> SectionHeader {
    let writable = elf::SHF_ALLOC | elf::SHF_WRITE;
    let (sh_type, sh_flags) = match kind {
        SectionKind::Code => (elf::SHT_PROGBITS, elf::SHF_ALLOC | elf::SHF_EXECINSTR),
        SectionKind::ReadOnly => (elf::SHT_PROGBITS, elf::SHF_ALLOC),
        SectionKind::Data => (elf::SHT_PROGBITS, writable),
        SectionKind::Zero => (elf::SHT_NOBITS, writable),
        SectionKind::InitArray => (elf::SHT_INIT_ARRAY, writable),
        SectionKind::FiniArray => (elf::SHT_FINI_ARRAY, writable),
        SectionKind::Unloaded => (elf::SHT_PROGBITS, elf::SectionFlags(0)),
    };
    SectionHeader { sh_type, sh_flags, sh_addralign: alignment, ..SectionHeader::default() }
}

/// Appends the entries for the origins of one section.
fn add_origins(origins: &mut Encoded, section: usize, encoded: &Encoded) {
    for &(offset, origin) in &encoded.origins {
        let referent = Referent::Offset { section, offset };
        origins.relocations.push(Relocation {
            offset: origins.bytes.len() as u64,
            kind: elf::R_RISCV_64,
            referent,
            addend: 0,
        });
        origins.bytes.extend([0; 8]);
        origins.bytes.push(origin as u8);
    }
}

/// The attribute that tells a disassembler which extensions to expect.
fn attributes(isa: Isa) -> Vec<u8> {
    const TAG_ARCHITECTURE: u64 = 5;
    let optional = |present: bool, name: &'static str| if present { name } else { "" };
    let architecture = [
        "rv64i2p1_m2p0_a2p1_f2p2_d2p2",
        optional(isa.c, "_c2p0"),
        "_zicsr2p0_zifencei2p0",
        optional(isa.zba, "_zba1p0"),
        optional(isa.zbb, "_zbb1p0"),
        optional(isa.zbs, "_zbs1p0"),
    ];
    let mut writer = AttributesWriter::new(Endianness::Little);
    writer.start_subsection(b"riscv");
    writer.start_subsubsection(elf::Tag_File);
    writer.write_attribute_tag(TAG_ARCHITECTURE);
    writer.write_attribute_string(architecture.concat().as_bytes());
    writer.end_subsubsection();
    writer.end_subsection();
    writer.data()
}

/// The object's symbols: the unit's own, and a temporary one for each label that a relocation needs.
struct SymbolTable<'a> {
    unit: &'a Unit,
    places: &'a Places<'a>,
    layouts: &'a [Layout],
    entries: Vec<SymbolEntry<'a>>,
    /// The index in the file of each place's symbol, or zero.
    numbers: Vec<u32>,
}

/// A local symbol that linkers leave out of their output.
const TEMPORARY: SymbolEntry = SymbolEntry {
    name: b".L",
    info: elf::SymbolInfo(0),
    other: elf::SymbolOther(0),
    home: Home::Special(elf::SHN_ABS),
    value: 0,
    size: 0,
};

impl<'a> SymbolTable<'a> {
    fn new(unit: &'a Unit, places: &'a Places<'a>, layouts: &'a [Layout]) -> SymbolTable<'a> {
        let file_name = unit.file_name.iter().map(|name| SymbolEntry {
            name: name.as_bytes(),
            info: elf::STB_LOCAL | elf::STT_FILE,
            ..TEMPORARY
        });
        SymbolTable { unit, places, layouts, entries: file_name.collect(), numbers: vec![0; places.count()] }
    }

    /// Fills the table, locals first as ELF demands, and returns the relocations in ELF's terms.
    fn number(&mut self, sections: &[(&str, Vec<Relocation>)]) -> Result<Vec<Vec<Rel>>, Error> {
        let all = || sections.iter().flat_map(|(_, relocations)| relocations);
        let mut used = vec![false; self.unit.symbols().len()];
        let mut temporaries = Vec::new();
        for relocation in all() {
            match relocation.referent {
                Referent::Nothing => {}
                Referent::Place(Place::Symbol(symbol)) => used[symbol.index()] = true,
                Referent::Place(label) => self.add_label(label)?,
                Referent::Offset { section, offset } => temporaries.push(self.add_temporary(section, offset)),
            }
        }
        let mut named = Vec::new();
        for (id, symbol) in self.unit.symbols() {
            let entry = self.entry(id, symbol)?;
            let is_wanted = entry.home != Home::Special(elf::SHN_UNDEF) && !symbol.name.starts_with(".L");
            if is_wanted || used[id.index()] || symbol.binding != Binding::Local {
                named.push((id, entry));
            }
        }
        named.sort_by_key(|(_, entry)| entry.info.st_bind() != elf::STB_LOCAL);
        for (id, entry) in named {
            self.numbers[id.index()] = self.add(entry);
        }

        let mut temporaries = temporaries.into_iter();
        let mut row = |relocation: &Relocation| {
            let r_sym = match relocation.referent {
                Referent::Nothing => 0,
                Referent::Place(place) => self.numbers[self.places.index(place)],
                Referent::Offset { .. } => temporaries.next().expect("one was made for each, in this order"),
            };
            Rel { r_offset: relocation.offset, r_sym, r_type: relocation.kind, r_addend: relocation.addend }
        };
        Ok(sections.iter().map(|(_, relocations)| relocations.iter().map(&mut row).collect()).collect())
    }

    fn add(&mut self, entry: SymbolEntry<'a>) -> u32 {
        self.entries.push(entry);
        self.entries.len() as u32
    }

    fn add_temporary(&mut self, section: usize, offset: u64) -> u32 {
        self.add(SymbolEntry { home: Home::Section(section as u32 + 1), value: offset, ..TEMPORARY })
    }

    fn add_label(&mut self, label: Place) -> Result<(), Error> {
        let index = self.places.index(label);
        if self.numbers[index] == 0 {
            let site = self.site(label)?;
            self.numbers[index] = self.add_temporary(site.section, self.offset(site));
        }
        Ok(())
    }

    fn site(&self, place: Place) -> Result<Site, Error> {
        self.places
            .resolve(place.into())
            .ok_or_else(|| Error(format!("{} is never defined", self.places.describe(place))))
    }

    fn offset(&self, site: Site) -> u64 {
        self.layouts[site.section].slots[site.item].offset.wrapping_add_signed(site.addend)
    }

    fn entry(&self, id: SymbolId, symbol: &'a Symbol) -> Result<SymbolEntry<'a>, Error> {
        // Another name for a function or object describes it too.
        let (described_id, described) = match symbol.definition {
            Some(Definition::Alias(crate::Address { place: Place::Symbol(original), addend: 0 }))
                if symbol.size == Size::Unknown =>
            {
                (original, &self.unit[original])
            }
            _ => (id, symbol),
        };
        let (home, value, size) = match (self.places.resolve(id.into()), symbol.definition) {
            (Some(site), _) => {
                (Home::Section(site.section as u32 + 1), self.offset(site), self.size(described_id)?)
            }
            (None, Some(Definition::Absolute(value))) => (Home::Special(elf::SHN_ABS), value as u64, 0),
            (None, Some(Definition::Common { size, alignment })) => {
                (Home::Special(elf::SHN_COMMON), alignment, size)
            }
            (None, _) => (Home::Special(elf::SHN_UNDEF), 0, 0),
        };
        let binding = match (symbol.binding, home) {
            (Binding::Weak, _) => elf::STB_WEAK,
            (Binding::Global, _) | (_, Home::Special(elf::SHN_UNDEF | elf::SHN_COMMON)) => elf::STB_GLOBAL,
            (Binding::Local, _) => elf::STB_LOCAL,
        };
        let kind = match if symbol.kind == SymbolKind::Unknown { described.kind } else { symbol.kind } {
            SymbolKind::Unknown => elf::STT_NOTYPE,
            SymbolKind::Function => elf::STT_FUNC,
            SymbolKind::Object => elf::STT_OBJECT,
        };
        let other =
            TEMPORARY.other.with_visibility(if symbol.hidden { elf::STV_HIDDEN } else { elf::STV_DEFAULT });
        Ok(SymbolEntry { name: symbol.name.as_bytes(), info: binding | kind, other, home, value, size })
    }

    fn size(&self, id: SymbolId) -> Result<u64, Error> {
        match self.unit[id].size {
            Size::Unknown => Ok(0),
            Size::Bytes(size) => Ok(size),
            Size::UpTo(end) => {
                let (start, end) = (self.site(id.into())?, self.site(end)?);
                let size =
                    self.offset(end).checked_sub(self.offset(start)).filter(|_| start.section == end.section);
                size.ok_or_else(|| {
                    Error(format!("`{}` does not end later in its own section", self.unit[id].name))
                })
            }
        }
    }
}
