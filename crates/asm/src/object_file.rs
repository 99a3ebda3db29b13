//! A unit as a relocatable ELF object.

use crate::elf::Builder;
use crate::encode::{Encoded, Referent, Relocation, encode_section};
use crate::layout::Layout;
use crate::places::Places;
use crate::symbol_table::SymbolTable;
use crate::{Error, ORIGINS_SECTION, SectionKind, Unit};
use mcc_target::Isa;
use object::write::elf::{AttributesWriter, SectionHeader};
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
