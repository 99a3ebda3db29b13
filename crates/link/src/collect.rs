//! Garbage collection: a section stays if the entry point can reach it through relocations.
//!
//! Only what stays needs its symbols defined. Unloaded sections describe the program without being
//! part of it, so they keep nothing alive.

use crate::program::{Part, Program, SectionId, SymbolId, Value, text};
use crate::relocation::{self, Kind, Plan};
use crate::resolve::ENTRY;
use crate::{Error, Errors};
use object::elf;
use rustc_hash::FxHashMap;

/// How many users of an undefined symbol its error names.
const REFERENCE_LIMIT: usize = 3;

/// How many undefined symbols get their users named, each of which costs a search.
const EXPLAINED_LIMIT: usize = 100;

/// Marks the live sections and reads their relocations. Returns the entry point.
pub fn keep_reachable(program: &mut Program) -> Result<SymbolId, Errors> {
    let entry = program.global(ENTRY);
    let Value::Within(first, _) = program.symbols[entry].value else {
        return Err(Error::Undefined { symbol: text(ENTRY), references: Vec::new() }.into());
    };
    // The library always describes its frames, which is of use only beside a description of the program.
    let is_described = program.sections.values().any(|section| section.name == b".debug_info");
    let roots = program.sections.iter().filter(|(_, section)| {
        section.retained
            || (section.part == Part::Unloaded && (is_described || section.name != b".debug_frame"))
    });
    let mut pending: Vec<SectionId> = roots.map(|(id, _)| id).chain([first]).collect();
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut program.sections[id].live, true) {
            continue;
        }
        let relocations = relocation::read(program, id)?;
        let section = &mut program.sections[id];
        for relocation in &relocations {
            match program.symbols[relocation.symbol].value {
                _ if relocation.kind == Kind::Align => {
                    section.alignment = section.alignment.max(relocation.alignment())
                }
                Value::Within(target, _) if section.part != Part::Unloaded => pending.push(target),
                _ => {}
            }
        }
        section.relocations = relocations;
    }
    Errors::check(undefined_symbols(program))?;
    for id in program.sections.keys() {
        if program.sections[id].part == Part::Unloaded && program.sections[id].name.starts_with(b".mcc.") {
            drop_dead_records(program, id);
        }
    }
    Ok(entry)
}

fn undefined_symbols(program: &Program) -> Vec<Error> {
    let mut users: Vec<(SymbolId, Vec<(SectionId, u64)>)> = Vec::new();
    let mut positions = FxHashMap::default();
    for (id, section) in program.sections.iter().filter(|(_, section)| section.part != Part::Unloaded) {
        for relocation in &section.relocations {
            let symbol = &program.symbols[relocation.symbol];
            // The nameless symbol at index zero stands for no symbol.
            let may_be_absent = symbol.info.st_bind() == elf::STB_WEAK || symbol.name.is_empty();
            if symbol.value == Value::Discarded || (symbol.value == Value::Undefined && !may_be_absent) {
                let position = *positions.entry(relocation.symbol).or_insert(users.len());
                if position == users.len() {
                    users.push((relocation.symbol, Vec::new()));
                }
                users[position].1.push((id, relocation.offset));
            }
        }
    }
    let explain = |(index, (symbol, mut places)): (usize, (SymbolId, Vec<(SectionId, u64)>))| {
        places.dedup_by_key(|(section, _)| *section);
        places.truncate(if index < EXPLAINED_LIMIT { REFERENCE_LIMIT } else { 0 });
        let references =
            places.into_iter().map(|(section, offset)| program.reference(section, offset)).collect();
        Error::Undefined { symbol: text(program.symbols[symbol].name), references }
    };
    users.into_iter().enumerate().map(explain).collect()
}

/// Drops each record whose leading address is in a dead section. A record runs to the next address.
fn drop_dead_records(program: &mut Program, id: SectionId) {
    let mut relocations = std::mem::take(&mut program.sections[id].relocations);
    for record in relocations.chunk_by_mut(|_, next| next.kind != Kind::Address(64)) {
        if record[0].kind == Kind::Address(64) && !program.survives(record[0].symbol) {
            record.iter_mut().for_each(|relocation| relocation.plan = Plan::Drop);
        }
    }
    program.sections[id].relocations = relocations;
}
