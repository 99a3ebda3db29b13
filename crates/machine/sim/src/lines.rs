//! Source lines and inlined calls for backtraces and misses, from the executable's DWARF.

use gimli::{AttributeValue, Dwarf, EndianSlice, LittleEndian, Unit};
use object::read::elf::ElfFile64;
use object::{Object, ObjectSection};
use std::collections::BTreeMap;
use std::ops::Range;

type Reader<'a> = EndianSlice<'a, LittleEndian>;

/// By address, a file and a line in it.
pub(crate) type Lines = BTreeMap<u64, Option<(String, u64)>>;

/// The lines of `addresses`, as far as `file`, which was loaded at `base`, has a sound table.
pub(crate) fn find(addresses: impl IntoIterator<Item = u64>, file: &[u8], base: u64) -> Lines {
    let mut lines: Lines = addresses.into_iter().map(|address| (address, None)).collect();
    for_each_row(file, |addresses, name, line| {
        let (start, end) = (base.saturating_add(addresses.start), base.saturating_add(addresses.end));
        for (_, place) in lines.range_mut(start..end) {
            *place = line.map(|line| (String::from_utf8_lossy(name).into_owned(), line));
        }
    });
    lines
}

/// Some instructions of one line.
#[derive(Clone, Debug)]
pub struct Row {
    /// As in the executable's file.
    pub addresses: Range<u64>,
    /// The source's name.
    pub file: String,
    /// Counted from 1.
    pub line: u64,
}

/// The lines of an `executable`, in order of address.
pub fn line_table(executable: &[u8]) -> Vec<Row> {
    let mut rows = Vec::new();
    for_each_row(executable, |addresses, name, line| {
        rows.extend(line.map(|line| Row {
            addresses,
            file: String::from_utf8_lossy(name).into_owned(),
            line,
        }));
    });
    rows.sort_by_key(|row| row.addresses.start);
    rows
}

fn for_each_row(file: &[u8], mut visit: impl FnMut(Range<u64>, &[u8], Option<u64>)) {
    for_each_unit(file, |dwarf, unit| _ = search(dwarf, unit, &mut visit));
}

fn for_each_unit(file: &[u8], mut visit: impl FnMut(&Dwarf<Reader>, &Unit<Reader>)) {
    let Ok(elf) = ElfFile64::<object::LittleEndian>::parse(file) else { return };
    let Ok(dwarf) = Dwarf::load(|id| {
        let bytes = elf.section_by_name(id.name()).and_then(|section| section.data().ok());
        Ok::<_, std::convert::Infallible>(Reader::new(bytes.unwrap_or_default(), LittleEndian))
    });
    let mut headers = dwarf.units();
    while let Ok(Some(header)) = headers.next() {
        if let Ok(unit) = dwarf.unit(header) {
            visit(&dwarf, &unit);
        }
    }
}

/// A call that was inlined.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InlinedCall {
    /// The callee.
    pub function: String,
    /// The file and the line of the call.
    pub line: Option<(String, u64)>,
}

/// For each of `addresses`, the inlined calls that hold it, outermost first.
pub(crate) fn inlined_calls(
    addresses: impl IntoIterator<Item = u64>,
    file: &[u8],
    base: u64,
) -> BTreeMap<u64, Vec<InlinedCall>> {
    let mut calls = addresses.into_iter().map(|address| (address, Vec::new())).collect();
    for_each_unit(file, |dwarf, unit| _ = search_calls(dwarf, unit, &mut calls, base));
    calls
}

fn search_calls(
    dwarf: &Dwarf<Reader>,
    unit: &Unit<Reader>,
    calls: &mut BTreeMap<u64, Vec<InlinedCall>>,
    base: u64,
) -> Option<()> {
    let text =
        |value| Some(String::from_utf8_lossy(dwarf.attr_string(unit, value).ok()?.slice()).into_owned());
    let mut entries = unit.entries();
    while let Some(entry) = entries.next_dfs().ok()? {
        if entry.tag() != gimli::DW_TAG_inlined_subroutine {
            continue;
        }
        let line = || {
            let header = unit.line_program.as_ref()?.header();
            let AttributeValue::FileIndex(index) = entry.attr_value(gimli::DW_AT_call_file)? else {
                return None;
            };
            Some((
                text(header.file(index)?.path_name())?,
                entry.attr_value(gimli::DW_AT_call_line)?.udata_value()?,
            ))
        };
        let function = || {
            let AttributeValue::UnitRef(original) = entry.attr_value(gimli::DW_AT_abstract_origin)? else {
                return None;
            };
            text(unit.entry(original).ok()?.attr_value(gimli::DW_AT_name)?)
        };
        let mut ranges = dwarf.die_ranges(unit, entry).ok()?;
        while let Some(range) = ranges.next().ok()? {
            let (start, end) = (base.saturating_add(range.begin), base.saturating_add(range.end));
            for (_, found) in calls.range_mut(start..end.max(start)) {
                found.extend(function().map(|function| InlinedCall { function, line: line() }));
            }
        }
    }
    Some(())
}

/// Looks through the rows of one unit. Each holds from its address up to that of the next.
fn search(
    dwarf: &Dwarf<Reader>,
    unit: &Unit<Reader>,
    visit: &mut impl FnMut(Range<u64>, &[u8], Option<u64>),
) -> Option<()> {
    let mut rows = unit.line_program.clone()?.rows();
    let (mut previous, mut is_dropped) = (None::<gimli::LineRow>, false);
    while let Some((header, &row)) = rows.next_row().ok()? {
        let Some(last) = std::mem::replace(&mut previous, (!row.end_sequence()).then_some(row)) else {
            // Linkers leave the rows of the code that they drop at the address 0.
            is_dropped = row.address() == 0;
            continue;
        };
        if !is_dropped && last.address() < row.address() {
            let name = dwarf.attr_string(unit, last.file(header)?.path_name()).ok()?;
            visit(last.address()..row.address(), name.slice(), last.line().map(|line| line.get()));
        }
    }
    Some(())
}
