//! Source lines for a backtrace, from the executable's DWARF. It is read only after a crash.

use crate::crash::Frame;
use gimli::{Dwarf, EndianSlice, LittleEndian, Unit};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection};

type Reader<'a> = EndianSlice<'a, LittleEndian>;

/// Gives each frame its file and line, as far as `file`, which was loaded at `base`, has a sound table.
pub(crate) fn add_lines(frames: &mut [Frame], file: &[u8], base: u64) {
    let Ok(elf) = ElfFile64::<object::LittleEndian>::parse(file) else { return };
    let Ok(dwarf) = Dwarf::load(|id| {
        let bytes = elf.section_by_name(id.name()).and_then(|section| section.data().ok());
        Ok::<_, std::convert::Infallible>(Reader::new(bytes.unwrap_or_default(), LittleEndian))
    });
    let mut headers = dwarf.units();
    while let Ok(Some(header)) = headers.next() {
        if let Ok(unit) = dwarf.unit(header) {
            search(&dwarf, &unit, frames, base);
        }
    }
}

/// Looks through the rows of one unit. Each holds from its address up to that of the next.
fn search(dwarf: &Dwarf<Reader>, unit: &Unit<Reader>, frames: &mut [Frame], base: u64) -> Option<()> {
    let mut rows = unit.line_program.clone()?.rows();
    let (mut previous, mut is_dropped) = (None::<gimli::LineRow>, false);
    while let Some((header, &row)) = rows.next_row().ok()? {
        let Some(last) = std::mem::replace(&mut previous, (!row.end_sequence()).then_some(row)) else {
            // Linkers leave the rows of the code that they drop at the address 0.
            is_dropped = row.address() == 0;
            continue;
        };
        let holds =
            |frame: &&mut Frame| (last.address()..row.address()).contains(&frame.address.wrapping_sub(base));
        for frame in frames.iter_mut().filter(holds).filter(|_| !is_dropped) {
            let name = dwarf.attr_string(unit, last.file(header)?.path_name()).ok()?;
            frame.line =
                last.line().map(|line| (String::from_utf8_lossy(name.slice()).into_owned(), line.get()));
        }
    }
    Some(())
}
