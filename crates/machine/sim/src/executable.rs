//! Reads an ELF executable: what to load, and the names and origins that reports need.
//!
//! Only the program headers must be sound. Sections are a courtesy, so a file whose sections are
//! stripped or damaged still runs, as it does on Linux.

use crate::memory::{Access, Protection};
use mcc_asm::{ORIGINS_SECTION, Origin};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader, SectionTable, Sym};
use object::{LittleEndian as LE, elf};
use std::ops::Range;

type Header = elf::FileHeader64<LE>;

/// Where a position-independent executable is put.
const PIE_BASE: u64 = 0x20_0000_0000;
/// Linux refuses more program headers than fit in 64 KiB.
const MAX_HEADERS: usize = 65536 / size_of::<elf::ProgramHeader64<LE>>();
/// Longer names are cut short.
const MAX_NAME: usize = 256;

/// Why a program could not be started.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It is not a 64-bit little-endian RISC-V ELF file.
    #[display("not a 64-bit RISC-V ELF file")]
    NotRv64,
    /// It is an ELF file of another kind, such as an object file.
    #[display("not an executable; link it first")]
    NotExecutable,
    /// It needs a dynamic linker.
    #[display("the simulator runs only static executables; link with -static")]
    Dynamic,
    /// Its program headers contradict themselves or the file.
    #[display("the executable's program headers are damaged")]
    Damaged,
    /// Its segments and stack do not fit in the memory limit.
    #[display("the program and its stack do not fit in the memory limit")]
    TooLarge,
    /// Its arguments and environment take more than a quarter of the stack.
    #[display("the arguments and environment are too long")]
    ArgumentsTooLong,
    /// It is to run on a board, but starts or has contents at this address.
    #[display(
        "it uses the address {_0:#x}, but the board's RAM is the 128 MiB from 0x80000000; link it with `--board virt`"
    )]
    OutsideRam(#[error(not(source))] u64),
}

pub(crate) struct Segment<'a> {
    pub address: u64,
    /// Where a board loads it. Its start-up code copies it to `address`, if that differs.
    pub physical_address: u64,
    /// The size in memory; what `data` does not fill is zero.
    pub size: u64,
    pub data: &'a [u8],
    pub protection: Protection,
}

/// A function or a variable.
pub(crate) struct Symbol<'a> {
    name: &'a [u8],
    pub addresses: Range<u64>,
}

impl Symbol<'_> {
    pub fn name(&self) -> String {
        String::from_utf8_lossy(self.name).into_owned()
    }
}

/// The index of the one of `symbols`, which are in order, that holds `address`.
pub(crate) fn symbol_at(symbols: &[Symbol], address: u64) -> Option<usize> {
    let index = symbols.partition_point(|it| it.addresses.start <= address).checked_sub(1)?;
    symbols[index].addresses.contains(&address).then_some(index)
}

pub(crate) struct Executable<'a> {
    pub file: &'a [u8],
    /// What is added to the addresses in the file.
    pub base: u64,
    pub entry: u64,
    pub segments: Vec<Segment<'a>>,
    /// Whether it asks to run code on its stack, as gcc's nested functions do.
    pub has_code_on_stack: bool,
    /// The program headers' address once loaded (or zero), and their number.
    pub headers: (u64, u64),
    /// In order of address.
    pub functions: Vec<Symbol<'a>>,
    /// In order of address; `None` if mcc did not build it.
    pub origins: Option<Vec<(u64, Origin)>>,
}

impl<'a> Executable<'a> {
    pub fn parse(file: &'a [u8]) -> Result<Executable<'a>, LoadError> {
        let header =
            Header::parse(file).ok().filter(|it| it.endian().is_ok() && it.e_machine(LE) == elf::EM_RISCV);
        let header = header.ok_or(LoadError::NotRv64)?;
        let base = match header.e_type(LE) {
            elf::ET_EXEC => 0,
            elf::ET_DYN => PIE_BASE,
            _ => return Err(LoadError::NotExecutable),
        };
        let headers = header.program_headers(LE, file).ok().filter(|headers| headers.len() <= MAX_HEADERS);
        let headers = headers.ok_or(LoadError::Damaged)?;
        if headers.iter().any(|it| it.p_type(LE) == elf::PT_INTERP) {
            return Err(LoadError::Dynamic);
        }
        let loaded = || headers.iter().filter(|it| it.p_type(LE) == elf::PT_LOAD && it.p_memsz(LE) > 0);
        let segments: Option<Vec<_>> = loaded().map(|it| segment(it, file, base)).collect();
        let headers_address = loaded().find_map(|it| {
            let offset =
                header.e_phoff(LE).checked_sub(it.p_offset(LE)).filter(|&at| at < it.p_filesz(LE))?;
            Some(base.wrapping_add(it.p_vaddr(LE)).wrapping_add(offset))
        });
        let sections = header.sections(LE, file).unwrap_or_default();
        Ok(Executable {
            file,
            base,
            entry: base.wrapping_add(header.e_entry(LE)),
            segments: segments.filter(|segments| !segments.is_empty()).ok_or(LoadError::Damaged)?,
            has_code_on_stack: headers
                .iter()
                .any(|it| it.p_type(LE) == elf::PT_GNU_STACK && it.p_flags(LE).contains(elf::PF_X)),
            headers: (headers_address.unwrap_or(0), headers.len() as u64),
            functions: functions(&sections, file, base).unwrap_or_default(),
            origins: origins(&sections, file, base),
        })
    }

    /// The index of the function that holds `address`.
    pub fn function_at(&self, address: u64) -> Option<usize> {
        symbol_at(&self.functions, address)
    }

    /// Whether a jump goes to the start of a function, from outside it.
    pub fn enters_other_function(&self, from: u64, to: u64) -> bool {
        let target = self.function_at(to).map(|index| &self.functions[index].addresses);
        target.is_some_and(|addresses| addresses.start == to && !addresses.contains(&from))
    }

    /// The address of the symbol called `name`.
    pub fn address_of(&self, name: &str) -> Option<u64> {
        let sections = Header::parse(self.file).ok()?.sections(LE, self.file).ok()?;
        let symbols = sections.symbols(LE, self.file, elf::SHT_SYMTAB).ok()?;
        let is_wanted = |symbol: &&elf::Sym64<LE>| {
            !symbol.is_undefined(LE) && symbols.symbol_name(LE, symbol) == Ok(name.as_bytes())
        };
        Some(self.base.wrapping_add(symbols.iter().find(is_wanted)?.st_value(LE)))
    }

    /// The named variables and constants, in order of address.
    pub fn objects(&self) -> Vec<Symbol<'a>> {
        let sections = Header::parse(self.file).and_then(|header| header.sections(LE, self.file));
        let Ok(symbols) = sections.and_then(|it| it.symbols(LE, self.file, elf::SHT_SYMTAB)) else {
            return Vec::new();
        };
        let object = |symbol: &elf::Sym64<LE>| {
            let (name, start) =
                (symbols.symbol_name(LE, symbol).ok()?, self.base.checked_add(symbol.st_value(LE))?);
            let addresses = start..start.checked_add(symbol.st_size(LE))?;
            let is_object = symbol.st_type() == elf::STT_OBJECT && !addresses.is_empty();
            is_object.then(|| Symbol { name: &name[..name.len().min(MAX_NAME)], addresses })
        };
        let mut objects: Vec<_> = symbols.iter().filter_map(object).collect();
        objects.sort_by_key(|object| object.addresses.start);
        objects
    }

    pub fn origin_at(&self, address: u64) -> Option<Origin> {
        let origins = self.origins.as_ref()?;
        origins.binary_search_by_key(&address, |&(at, _)| at).ok().map(|index| origins[index].1)
    }

    /// Whether the byte at `address` comes from the file.
    pub fn holds(&self, address: u64) -> bool {
        self.segments.iter().any(|segment| address.wrapping_sub(segment.address) < segment.data.len() as u64)
    }
}

fn segment<'a>(header: &elf::ProgramHeader64<LE>, file: &'a [u8], base: u64) -> Option<Segment<'a>> {
    let size = header.p_memsz(LE);
    let data = header.data(LE, file).ok().filter(|data| data.len() as u64 <= size)?;
    let flags = [(elf::PF_R, Access::Read), (elf::PF_W, Access::Write), (elf::PF_X, Access::Execute)];
    let allowed = flags.into_iter().filter(|&(flag, _)| header.p_flags(LE).contains(flag));
    let protection = Protection(allowed.map(|(_, access)| access as u8).sum());
    let (address, physical_address) = (base.checked_add(header.p_vaddr(LE))?, header.p_paddr(LE));
    Some(Segment { address, physical_address, size, data, protection })
}

/// Functions, and the global labels of hand-written code. One with no size runs to its section's end.
fn functions<'a>(sections: &SectionTable<'a, Header>, file: &'a [u8], base: u64) -> Option<Vec<Symbol<'a>>> {
    let symbols = sections.symbols(LE, file, elf::SHT_SYMTAB).ok()?;
    let function = |(index, symbol): (_, &elf::Sym64<LE>)| {
        let section = sections.section(symbols.symbol_section(LE, symbol, index).ok()??).ok()?;
        let is_label = symbol.st_type() == elf::STT_NOTYPE && !symbol.is_local();
        if !section.sh_flags(LE).contains(elf::SHF_EXECINSTR)
            || !(is_label || symbol.st_type() == elf::STT_FUNC)
        {
            return None;
        }
        let start = symbol.st_value(LE);
        let end = match symbol.st_size(LE) {
            0 => section.sh_addr(LE).checked_add(section.sh_size(LE))?,
            size => start.checked_add(size)?,
        };
        let name = symbols.symbol_name(LE, symbol).ok()?;
        let addresses = base.checked_add(start)?..base.checked_add(end)?;
        Some((is_label, Symbol { name: &name[..name.len().min(MAX_NAME)], addresses }))
    };
    let mut found: Vec<_> = symbols.enumerate().filter_map(function).collect();
    // Among aliases, the plainest name is the one that the programmer knows: `puts`, not `_IO_puts`.
    found.sort_by_key(|(is_label, it)| {
        (it.addresses.start, *is_label, it.name.starts_with(b"_"), it.name.len())
    });
    found.dedup_by_key(|(_, function)| function.addresses.start);
    Some(found.into_iter().map(|(_, function)| function).collect())
}

fn origins(sections: &SectionTable<'_, Header>, file: &[u8], base: u64) -> Option<Vec<(u64, Origin)>> {
    let (_, section) = sections.section_by_name(LE, ORIGINS_SECTION.as_bytes())?;
    let (entries, _) = section.data(LE, file).ok()?.as_chunks::<9>();
    let entry = |&[address @ .., kind]: &[u8; 9]| {
        Some((base.wrapping_add(u64::from_le_bytes(address)), Origin::from_byte(kind)?))
    };
    let mut origins: Vec<_> = entries.iter().filter_map(entry).collect();
    origins.sort_by_key(|&(address, _)| address);
    Some(origins)
}
