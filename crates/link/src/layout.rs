//! Where everything goes.
//!
//! ```text
//!   read-only               executable   writable
//!   headers .rodata arrays | .text      | .data (large to small) .sdata .sbss .bss (small to large)
//!                                                            <--- 4 KiB around gp --->
//! ```
//!
//! The order serves relaxation. Constants come before the code, so their addresses are low and do
//! not move as the code shrinks. Variables do move, but all together, so their distances from `gp`
//! are fixed from the start; and the smallest, which are the most numerous, lie nearest to it.

use crate::Error;
use crate::program::{Part, Program, Section, SectionId, Symbol, SymbolId, Value};
use mcc_asm::elf::Builder;
use object::elf;
use object::write::elf::ProgramHeader;
use std::ops::Range;

/// The address of the file's first byte. Linux keeps lower ones unmapped.
const BASE: u64 = 0x10000;
const PAGE: u64 = 4096;
/// The span that a 12-bit offset from `gp` covers.
const GP_WINDOW: u64 = 4096;
const FILE_LIMIT: u64 = 1 << 31;

/// Three loaded segments, and one that says that the stack is not executable.
pub const SEGMENT_COUNT: usize = 4;

/// The parts that are loaded, with the names of their sections.
const LOADED: [(Part, &str); 9] = [
    (Part::ReadOnly, ".rodata"),
    (Part::PreinitArray, ".preinit_array"),
    (Part::InitArray, ".init_array"),
    (Part::FiniArray, ".fini_array"),
    (Part::Code, ".text"),
    (Part::Data, ".data"),
    (Part::SmallData, ".sdata"),
    (Part::SmallZero, ".sbss"),
    (Part::Zero, ".bss"),
];

/// An address that only the linker knows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Landmark {
    Base,
    Start(Part),
    End(Part),
    GlobalPointer,
}

const LANDMARKS: [(&str, Landmark); 13] = [
    ("__global_pointer$", Landmark::GlobalPointer),
    ("__executable_start", Landmark::Base),
    ("__ehdr_start", Landmark::Base),
    ("__preinit_array_start", Landmark::Start(Part::PreinitArray)),
    ("__preinit_array_end", Landmark::End(Part::PreinitArray)),
    ("__init_array_start", Landmark::Start(Part::InitArray)),
    ("__init_array_end", Landmark::End(Part::InitArray)),
    ("__fini_array_start", Landmark::Start(Part::FiniArray)),
    ("__fini_array_end", Landmark::End(Part::FiniArray)),
    ("_etext", Landmark::End(Part::Code)),
    ("_edata", Landmark::End(Part::SmallData)),
    ("__bss_start", Landmark::Start(Part::SmallZero)),
    ("_end", Landmark::End(Part::Zero)),
];

/// Defines the linker's own symbols, where no input has. [`Layout::assign`] gives them their values.
pub fn provide_symbols(program: &mut Program) -> Vec<(SymbolId, Landmark)> {
    let mut provided = Vec::new();
    for (name, landmark) in LANDMARKS {
        let id = program.global(name.as_bytes());
        let symbol = &mut program.symbols[id];
        if symbol.value == Value::Undefined {
            *symbol =
                Symbol { info: elf::STB_GLOBAL | elf::STT_NOTYPE, value: Value::Absolute(0), ..*symbol };
            provided.push((id, landmark));
        }
    }
    provided
}

/// A section of the executable.
pub struct Group<'a> {
    pub name: &'a [u8],
    pub part: Part,
    pub members: Vec<SectionId>,
    pub alignment: u64,
    pub addresses: Range<u64>,
    /// Where a loaded section starts in the file.
    pub offset: u64,
}

pub struct Layout<'a> {
    /// One for each loaded part, in order, and then the unloaded sections.
    pub groups: Vec<Group<'a>>,
    pub segments: Vec<ProgramHeader>,
    pub global_pointer: u64,
    provided: Vec<(SymbolId, Landmark)>,
}

impl<'a> Layout<'a> {
    /// Orders the live sections.
    pub fn new(program: &Program<'a>, provided: Vec<(SymbolId, Landmark)>) -> Layout<'a> {
        let group =
            |part, name| Group { name, part, members: Vec::new(), alignment: 1, addresses: 0..0, offset: 0 };
        let mut groups = Vec::from(LOADED.map(|(part, name)| group(part, name.as_bytes())));
        let mut unloaded = rustc_hash::FxHashMap::default();
        for (id, section) in program.sections.iter().filter(|(_, section)| section.live) {
            let index = match section.part {
                Part::Unloaded => *unloaded.entry(section.name).or_insert(groups.len()),
                part => part as usize,
            };
            if index == groups.len() {
                groups.push(group(Part::Unloaded, section.name));
            }
            groups[index].members.push(id);
            groups[index].alignment = groups[index].alignment.max(section.alignment);
        }
        for group in &mut groups {
            group.members.sort_by_key(|&id| rank(&program.sections[id]));
        }
        Layout { groups, segments: Vec::new(), global_pointer: 0, provided }
    }

    /// The symbol `__global_pointer$`, if the linker chooses its value.
    pub fn global_pointer_symbol(&self) -> Option<SymbolId> {
        self.provided.iter().find(|(_, landmark)| *landmark == Landmark::GlobalPointer).map(|(id, _)| *id)
    }

    /// Gives every section an address, from its present size.
    pub fn assign(&mut self, program: &mut Program) -> Result<(), Error> {
        self.segments.clear();
        self.add_segment(program, Part::ReadOnly, Part::FiniArray, elf::PF_R)?;
        self.add_segment(program, Part::Code, Part::Code, elf::PF_R | elf::PF_X)?;
        self.add_segment(program, Part::Data, Part::Zero, elf::PF_R | elf::PF_W)?;
        let mut unloaded_size = 0;
        for group in &mut self.groups[LOADED.len()..] {
            unloaded_size += group.place(program, 0)?;
        }
        if self.file_end() + unloaded_size > FILE_LIMIT {
            return Err(Error::TooLarge);
        }
        self.global_pointer = self.choose_global_pointer();
        for &(id, landmark) in &self.provided {
            program.symbols[id].value = Value::Absolute(match landmark {
                Landmark::Base => BASE,
                Landmark::Start(part) => self.addresses(part).start,
                Landmark::End(part) => self.addresses(part).end,
                Landmark::GlobalPointer => self.global_pointer,
            });
        }
        Ok(())
    }

    /// The size of the loaded part of the file.
    pub fn file_end(&self) -> u64 {
        self.segments.last().map_or(0, |last| last.p_offset + last.p_filesz)
    }

    fn addresses(&self, part: Part) -> &Range<u64> {
        &self.groups[part as usize].addresses
    }

    /// Places the parts `first..=last` on pages of their own, without padding the file to a page.
    fn add_segment(
        &mut self,
        program: &mut Program,
        first: Part,
        last: Part,
        p_flags: elf::ProgramFlags,
    ) -> Result<(), Error> {
        let file_end = self.file_end();
        let groups = &mut self.groups[first as usize..=last as usize];
        // With the start this aligned, the padding inside the segment does not depend on where it is.
        let alignment = groups.iter().map(|group| group.alignment).fold(1, u64::max);
        let (p_offset, p_vaddr, mut address) = match self.segments.last() {
            None => (0, BASE, BASE + Builder::header_size(SEGMENT_COUNT)),
            Some(previous) => {
                let offset = file_end.next_multiple_of(alignment.min(PAGE));
                let start = (previous.p_vaddr + previous.p_memsz).next_multiple_of(alignment.max(PAGE))
                    + offset % PAGE;
                (offset, start, start)
            }
        };
        let mut stored_end = address;
        for group in groups {
            address = group.place(program, address)?;
            group.offset =
                p_offset + (if group.part.is_zero() { stored_end } else { group.addresses.start } - p_vaddr);
            if !group.part.is_zero() {
                stored_end = address;
            }
        }
        let (p_filesz, p_memsz) = (stored_end - p_vaddr, address - p_vaddr);
        self.segments.push(ProgramHeader {
            p_type: elf::PT_LOAD,
            p_flags,
            p_offset,
            p_vaddr,
            p_paddr: p_vaddr,
            p_filesz,
            p_memsz,
            p_align: PAGE,
        });
        Ok(())
    }

    /// Covers the small data, and shares what is left of the window between its two neighbours.
    fn choose_global_pointer(&self) -> u64 {
        let small = self.addresses(Part::SmallData).start..self.addresses(Part::SmallZero).end;
        let spare = GP_WINDOW.saturating_sub(small.end - small.start);
        let before = small.start - self.addresses(Part::Data).start;
        let after = self.addresses(Part::Zero).end - small.end;
        small.start - before.min(spare - after.min(spare / 2)) + GP_WINDOW / 2
    }
}

impl Group<'_> {
    /// Places the members at `start` or just after, and returns their end.
    fn place(&mut self, program: &mut Program, start: u64) -> Result<u64, Error> {
        let start = start.next_multiple_of(self.alignment);
        let mut end = start;
        for &id in &self.members {
            let section = &mut program.sections[id];
            section.address = end.next_multiple_of(section.alignment);
            end = section.address + section.final_size();
            if end > 1 << 48 {
                return Err(Error::TooLarge);
            }
        }
        self.addresses = start..end;
        Ok(end)
    }
}

/// The key that orders a section within its part. Ties keep the order of the inputs.
fn rank(section: &Section) -> i64 {
    let size = section.size as i64;
    match section.part {
        Part::ReadOnly | Part::SmallZero | Part::Zero => size,
        Part::Data | Part::SmallData => -size,
        Part::Code | Part::Unloaded => 0,
        // `.init_array.101` runs before `.init_array.200`, and plain `.init_array` last.
        Part::PreinitArray | Part::InitArray | Part::FiniArray => {
            let suffix = section.name.rsplit(|&byte| byte == b'.').next();
            suffix.and_then(|digits| str::from_utf8(digits).ok()?.parse().ok()).unwrap_or(i64::MAX)
        }
    }
}
