//! What the checker knows of a program before it runs.

use mcc_ir::checks::{Check, Checks, Declaration, Declared, MOST_CHECKS};
use mcc_source::{SourceMap, Span};
use mcc_target::{Instruction, Opcode, Reg};
use object::{Object, ObjectSegment, ObjectSymbol, SymbolKind};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// One source file of the program.
pub struct Unit<'a> {
    /// Its text, with its headers.
    pub sources: &'a SourceMap,
    /// What its hooks mean. Assembly has none.
    pub checks: Option<&'a Checks>,
}

/// Some instructions that have one source.
#[derive(Clone, Debug)]
pub struct Site {
    /// Where they are.
    pub addresses: Range<u64>,
    /// The index of their unit.
    pub unit: usize,
    /// Their source, within that.
    pub span: Span,
}

/// Who wrote some code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Author {
    /// It was compiled with hooks.
    Compiler,
    /// The user wrote it in assembly.
    Hand,
    /// It is the C library's, or came in an object file.
    Library,
}

/// A declaration, with the index of its unit.
pub(crate) type Name = (usize, Declaration);

/// An executable and its sources.
pub struct Program<'a> {
    executable: &'a object::File<'a>,
    pub(crate) units: Vec<Unit<'a>>,
    /// In order of address.
    sites: Vec<Site>,
    symbols: FxHashMap<&'a str, u64>,
    labels: BTreeMap<u64, &'a str>,
    /// The declarations that define an external name.
    definitions: FxHashMap<&'a str, Name>,
    pub(crate) entry: u64,
    pub(crate) writable: Vec<Range<u64>>,
}

impl<'a> Program<'a> {
    /// Describes `executable`, which was built from `units`. Code that is in none of `sites` is the library's.
    pub fn new(executable: &'a object::File<'a>, units: Vec<Unit<'a>>, mut sites: Vec<Site>) -> Program<'a> {
        sites.sort_by_key(|site| site.addresses.start);
        let (mut symbols, mut labels) = (FxHashMap::default(), BTreeMap::new());
        for symbol in executable.symbols().filter(|it| it.is_definition() || it.kind() == SymbolKind::Unknown)
        {
            let name = symbol.name().unwrap_or_default();
            if !symbol.is_local() {
                symbols.insert(name, symbol.address());
            }
            if !name.is_empty() && !name.starts_with(['.', '$']) {
                labels.insert(symbol.address(), name);
            }
        }
        let mut definitions = FxHashMap::default();
        for (index, checks) in
            units.iter().enumerate().filter_map(|(index, unit)| Some((index, unit.checks?)))
        {
            for (id, declared) in checks.declarations.iter().filter(|it| it.1.size.is_some()) {
                definitions.extend(declared.symbol.as_deref().map(|symbol| (symbol, (index, id))));
            }
        }
        let writable = executable.segments().filter(|it| it.permissions().writable());
        let writable = writable.map(|it| it.address()..it.address() + it.size()).collect();
        Program {
            executable,
            units,
            sites,
            symbols,
            labels,
            definitions,
            entry: executable.entry(),
            writable,
        }
    }

    pub(crate) fn site(&self, address: u64) -> Option<&Site> {
        let index = self.sites.partition_point(|site| site.addresses.start <= address).checked_sub(1)?;
        Some(&self.sites[index]).filter(|site| site.addresses.contains(&address))
    }

    pub(crate) fn author(&self, address: u64) -> Author {
        match self.site(address).map(|site| self.units[site.unit].checks) {
            Some(Some(_)) => Author::Compiler,
            Some(None) => Author::Hand,
            None => Author::Library,
        }
    }

    /// The check that the hook at `address` names in its second instruction, and its unit.
    pub(crate) fn check(&self, address: u64) -> Option<(usize, &'a Check)> {
        let bytes = self.executable.segments().find_map(|it| it.data_range(address + 4, 4).ok()?)?;
        let second = Instruction::decode(u32::from_le_bytes(bytes.try_into().ok()?));
        let number = second.filter(|it| it.opcode == Opcode::Lui && it.rd == Reg::ZERO)?.immediate as usize
            % MOST_CHECKS;
        let unit = self.site(address)?.unit;
        Some((unit, self.units[unit].checks?.list.get(number)?))
    }

    pub(crate) fn declared(&self, (unit, id): Name) -> &'a Declared {
        &self.units[unit].checks.expect("only C declares objects").declarations[id]
    }

    /// The declaration that gives the static object `name` its size, if that is known.
    pub(crate) fn definition(&self, name: Name) -> Option<Name> {
        let declared = self.declared(name);
        if declared.size.is_some() {
            Some(name)
        } else {
            self.definitions.get(declared.symbol.as_deref()?).copied()
        }
    }

    /// The address of an external name.
    pub(crate) fn symbol(&self, name: &str) -> Option<u64> {
        self.symbols.get(name).copied()
    }

    /// The last label at or before `address`, which in C is that of its function.
    pub(crate) fn function(&self, address: u64) -> &'a str {
        self.labels.range(..=address).next_back().map_or("?", |(_, name)| name)
    }
}
