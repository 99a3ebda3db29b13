//! The unwinding tables of `.eh_frame`.
//!
//! A table is a list of records. An *FDE* describes one function, and points back to a *CIE*, which
//! holds what several functions have in common. An FDE does not keep its function alive. It is the
//! other way round: a live function keeps its FDE, and whatever else that and its CIE refer to.
//! Source: the Linux Standard Base, "Exception Frames".

use crate::Error;
use crate::program::{Deletions, Part, Program, Section, SectionId, Value};
use crate::relocation::{self, Kind, Relocation};
use std::ops::Range;

/// Where a record has its distance back to its CIE (zero in a CIE), and where an FDE has its function.
const CIE_POINTER: u64 = 4;
const FUNCTION: u64 = 8;

struct Record {
    bytes: Range<u64>,
    /// For an FDE, the index of its CIE.
    common: Option<usize>,
}

/// The records of one input section.
pub struct Table {
    section: SectionId,
    records: Vec<Record>,
}

impl Table {
    /// Reads the records and the relocations of section `id`.
    pub fn read(program: &mut Program, id: SectionId) -> Result<Table, Error> {
        let relocations = relocation::read(program, id)?;
        let records = records(&program.sections[id].bytes)
            .filter(|records| relocations.iter().all(|relocation| is_field(records, relocation)))
            .ok_or_else(|| program.bad_section(id, "is damaged"))?;
        program.sections[id].relocations = relocations;
        Ok(Table { section: id, records })
    }

    /// Pairs of a function's section and a section that unwinding the function needs.
    pub fn dependencies(&self, program: &Program) -> Vec<(SectionId, SectionId)> {
        let mut pairs = Vec::new();
        for record in &self.records {
            if let Some((function, common)) = self.function(program, record).zip(record.common) {
                let own = self.relocations(program, record);
                for relocation in own.iter().chain(self.relocations(program, &self.records[common])) {
                    match program.symbols[relocation.symbol].value {
                        Value::Within(needed, _) if needed != self.section => pairs.push((function, needed)),
                        _ => {}
                    }
                }
            }
        }
        pairs
    }

    /// Keeps the records of live functions, and deletes the rest.
    pub fn keep_live_records(&self, program: &mut Program) {
        let mut is_kept = vec![false; self.records.len()];
        for (index, record) in self.records.iter().enumerate() {
            if let Some((function, common)) = self.function(program, record).zip(record.common)
                && program.sections[function].live
            {
                (is_kept[index], is_kept[common]) = (true, true);
            }
        }
        let (mut relocations, mut deletions) = (Vec::new(), Deletions::default());
        for (record, is_kept) in self.records.iter().zip(is_kept) {
            if is_kept {
                relocations.extend(self.relocations(program, record));
            } else {
                let in_order = deletions.push(record.bytes.start, record.bytes.end);
                assert!(in_order, "records follow one another");
            }
        }
        let section = &mut program.sections[self.section];
        (section.relocations, section.deletions) = (relocations, deletions);
        section.live = section.final_size() > 0;
        // Padding between two tables would read as the end of both.
        section.alignment = 4;
    }

    fn relocations<'p>(&self, program: &'p Program, record: &Record) -> &'p [Relocation] {
        let all = &program.sections[self.section].relocations;
        let before = |offset: u64| all.partition_point(|relocation| relocation.offset < offset);
        &all[before(record.bytes.start)..before(record.bytes.end)]
    }

    /// The section of the function that `record` describes.
    fn function(&self, program: &Program, record: &Record) -> Option<SectionId> {
        let mut relocations = self.relocations(program, record).iter();
        let start = relocations
            .find(|it| it.offset == record.bytes.start + FUNCTION && !matches!(it.kind, Kind::Subtract(_)))?;
        match program.symbols[start.symbol].value {
            Value::Within(section, _) => Some(section),
            _ => None,
        }
    }
}

/// Ends the executable's table, if it has one, with the record of length zero that unwinders stop at.
pub fn terminate(program: &mut Program) {
    if program.sections.values().any(|section| section.live && section.part == Part::Frames) {
        program.add_own_section(b".eh_frame", Part::Frames, 4, vec![0; 4]);
    }
}

/// Corrects each FDE's distance to its CIE in `output`, which is `section` after its deletions.
pub fn repoint(section: &Section, output: &mut [u8]) {
    let records = records(&section.bytes).unwrap_or_default();
    let moved = |offset: u64| section.deletions.map(offset);
    for record in records.iter().filter(|record| moved(record.bytes.start) < moved(record.bytes.end)) {
        if let Some(common) = record.common {
            let field = moved(record.bytes.start + CIE_POINTER);
            let distance = (field - moved(records[common].bytes.start)) as u32;
            output[field as usize..][..4].copy_from_slice(&distance.to_le_bytes());
        }
    }
}

/// Splits a table into records, or gives `None` if it is damaged.
fn records(bytes: &[u8]) -> Option<Vec<Record>> {
    let word = |at: u64| Some(u64::from(u32::from_le_bytes(*bytes.get(at as usize..)?.first_chunk()?)));
    let mut records: Vec<Record> = Vec::new();
    let mut start = 0;
    while start < bytes.len() as u64 {
        let length = word(start)?;
        let end = start + 4 + length;
        if end > bytes.len() as u64 || length % 4 != 0 {
            return None;
        }
        let common = match if length == 0 { 0 } else { word(start + CIE_POINTER)? } {
            0 => None,
            distance => {
                let target = (start + CIE_POINTER).checked_sub(distance)?;
                Some(records.binary_search_by_key(&target, |record| record.bytes.start).ok()?)
            }
        };
        records.push(Record { bytes: start..end, common });
        start = end;
    }
    Some(records)
}

/// Whether `relocation` is of data, and lies within one record.
fn is_field(records: &[Record], relocation: &Relocation) -> bool {
    let is_data = matches!(
        relocation.kind,
        Kind::Address(_)
            | Kind::Distance
            | Kind::Set(_)
            | Kind::Add(_)
            | Kind::Subtract(_)
            | Kind::Dependency
    );
    let record = records.get(records.partition_point(|record| record.bytes.end <= relocation.offset));
    is_data && record.is_some_and(|record| relocation.offset + relocation.size() <= record.bytes.end)
}
