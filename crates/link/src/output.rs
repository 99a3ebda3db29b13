//! Writing the executable.

use crate::layout::{Group, Layout, SEGMENT_COUNT};
use crate::program::{Part, Program, SectionId, SymbolId, Value};
use crate::{Error, patch};
use cranelift_entity::SecondaryMap;
use mcc_asm::elf::{Builder, Home, SymbolEntry};
use object::elf;
use object::write::elf::{ProgramHeader, SectionHeader};

pub fn write(program: &Program, layout: &Layout, entry: SymbolId) -> Result<Vec<u8>, Error> {
    let mut file = Builder::new(SEGMENT_COUNT);
    file.bytes().resize(layout.file_end() as usize, 0);
    let mut homes = SecondaryMap::new();
    for group in layout.groups.iter().filter(|group| !group.members.is_empty()) {
        group.members.iter().for_each(|&id| homes[id] = file.next_section());
        let mut header = section_header(group);
        if group.part == Part::Unloaded {
            header.sh_offset = file.bytes().len() as u64;
            file.bytes().resize((header.sh_offset + header.sh_size) as usize, 0);
        }
        if !group.part.is_zero() {
            fill(program, layout, group, &mut file.bytes()[header.sh_offset as usize..])?;
        }
        file.add_header(group.name, header);
    }
    if !program.attributes.is_empty() {
        let header =
            SectionHeader { sh_type: elf::SHT_RISCV_ATTRIBUTES, sh_addralign: 1, ..SectionHeader::default() };
        file.add_section(b".riscv.attributes", header, program.attributes);
    }
    file.add_symbols(&symbol_table(program, &homes));
    let compressed = program.files.values().any(|file| file.compressed);
    Ok(file.finish(Some(program.address_of(entry, 0) as u64), compressed, &segments(layout)))
}

/// Copies the members of `group` to the start of `bytes`, and relocates them.
fn fill(program: &Program, layout: &Layout, group: &Group, bytes: &mut [u8]) -> Result<(), Error> {
    for &id in &group.members {
        let section = &program.sections[id];
        let bytes =
            &mut bytes[(section.address - group.addresses.start) as usize..][..section.final_size() as usize];
        let mut filled = 0;
        for piece in section.deletions.remainder(section.bytes) {
            bytes[filled..][..piece.len()].copy_from_slice(piece);
            filled += piece.len();
        }
        patch::relocate(program, id, layout.global_pointer, bytes)?;
    }
    Ok(())
}

fn section_header(group: &Group) -> SectionHeader {
    let sh_type = match group.part {
        Part::PreinitArray => elf::SHT_PREINIT_ARRAY,
        Part::InitArray => elf::SHT_INIT_ARRAY,
        Part::FiniArray => elf::SHT_FINI_ARRAY,
        Part::SmallZero | Part::Zero => elf::SHT_NOBITS,
        _ => elf::SHT_PROGBITS,
    };
    let sh_flags = match group.part {
        Part::Unloaded => elf::SectionFlags(0),
        Part::Code => elf::SHF_ALLOC | elf::SHF_EXECINSTR,
        part if part.is_writable() => elf::SHF_ALLOC | elf::SHF_WRITE,
        _ => elf::SHF_ALLOC,
    };
    SectionHeader {
        sh_type,
        sh_flags,
        sh_addr: group.addresses.start,
        sh_offset: group.offset,
        sh_size: group.addresses.end - group.addresses.start,
        sh_addralign: group.alignment,
        ..SectionHeader::default()
    }
}

fn segments(layout: &Layout) -> Vec<ProgramHeader> {
    let stack = ProgramHeader {
        p_type: elf::PT_GNU_STACK,
        p_flags: elf::PF_R | elf::PF_W,
        p_offset: 0,
        p_vaddr: 0,
        p_paddr: 0,
        p_filesz: 0,
        p_memsz: 0,
        p_align: mcc_target::abi::STACK_ALIGNMENT,
    };
    layout.segments.iter().filter(|segment| segment.p_memsz > 0).cloned().chain([stack]).collect()
}

/// The named symbols that survive, locals first. `homes` gives each section's index in the output.
fn symbol_table<'a>(program: &Program<'a>, homes: &SecondaryMap<SectionId, u32>) -> Vec<SymbolEntry<'a>> {
    let wanted = program.symbols.iter().filter(|&(id, symbol)| {
        program.survives(id) && symbol.is_named() && symbol.info.st_type() != elf::STT_SECTION
    });
    let mut entries: Vec<_> = wanted
        .map(|(id, symbol)| {
            let value = program.address_of(id, 0) as u64;
            let (home, size) = match symbol.value {
                Value::Within(section, offset) => {
                    let end = program.sections[section].address_of(offset.wrapping_add(symbol.size));
                    (Home::Section(homes[section]), end.wrapping_sub(value))
                }
                _ => (Home::Special(elf::SHN_ABS), symbol.size),
            };
            SymbolEntry {
                name: symbol.name,
                info: symbol.info,
                other: elf::SymbolOther(0),
                home,
                value,
                size,
            }
        })
        .collect();
    entries.sort_by_key(|entry| entry.info.st_bind() != elf::STB_LOCAL);
    entries
}
