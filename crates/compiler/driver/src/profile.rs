//! Profiles: how often each block ran, in place of the static estimates.
//!
//! A profiling build starts each block, as instruction selection made it, with an instruction that does
//! nothing, and lists their addresses as probes. The simulator's counts of those are the profile. A
//! function is known by its name and by a checksum of its control flow, so counts are never given to
//! other blocks than their own. Static functions of two files may agree in both, so their checksums also
//! carry a [mark](Source::key) of the file. Frequencies only guide choices: wrong ones cannot make wrong code.
//! At `-O3` the blocks are counted before the loops are shaped, and `tune` reads the counts.

use mcc_emit::Probes;
use mcc_ir::{Linkage, SymbolData};
use mcc_mir::{Block, Function, Immediate, Inst, Module, Op, Operand};
use mcc_source::Diagnostic;
use mcc_target::Opcode;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path};

/// A block that never ran counts as having run this often, so that costs within it still compare.
const NEVER: f32 = 0.01;
/// How many stale functions a warning names.
const MOST_NAMED: usize = 3;
/// The bits of a checksum that depend on the file.
const MARK_BITS: u64 = 0xff_ffff;

/// The runs of each block, by its function's name and checksum.
#[derive(Clone, Debug, Default)]
pub struct Profile(pub BTreeMap<String, BTreeMap<u64, Vec<u64>>>);

/// FNV-1a. Profiles hold its results, so it must stay as it is.
fn hash(numbers: impl Iterator<Item = u32>) -> u64 {
    numbers
        .fold(0xcbf2_9ce4_8422_2325, |hash, number| (hash ^ u64::from(number)).wrapping_mul(0x100_0000_01b3))
}

/// Of the successors of every block.
fn checksum(function: &Function) -> u64 {
    let successors = function.blocks.values().map(|data| data.successors.iter().map(|next| next.as_u32()));
    hash(successors.flat_map(|numbers| numbers.chain([u32::MAX])))
}

/// The file that is being compiled, as the command line names it.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a>(pub &'a Path);

impl Source<'_> {
    /// What a profile knows the function `symbol` by: its checksum, with low bits flipped if it is static.
    fn key(self, symbol: &SymbolData, checksum: u64) -> u64 {
        if symbol.linkage != Linkage::Local {
            return checksum;
        }
        let parts = self.0.components().filter(|&part| part != Component::CurDir);
        let bytes = parts.flat_map(|part| part.as_os_str().as_encoded_bytes().iter().chain(b"/"));
        checksum ^ (hash(bytes.map(|&byte| byte.into())) & MARK_BITS)
    }
}

/// The probes of a function, and the checksum that it had when it got them.
pub(crate) struct Probed {
    checksum: u64,
    ids: Range<u32>,
}

impl Probed {
    /// What the object file lists for the function `symbol`.
    pub fn of(self, symbol: &SymbolData, source: Source) -> Probes {
        Probes { key: source.key(symbol, self.checksum), ids: self.ids }
    }
}

/// Adds a probe to each block of an allocated function whose blocks are still those of selection.
pub(crate) fn add_probes(function: &mut Function) -> Probed {
    let first = function.inst_count() as u32;
    for block in function.blocks.keys() {
        let leader = &function[block].insts[0];
        let (at, zero) = (usize::from(leader.op == Op::Entry), [Operand::zero()]);
        let nothing = Inst::new(Op::Machine(Opcode::Addi), &zero, &zero, leader.site).with(Immediate::Int(0));
        let probe = function.adopt(nothing);
        function[block].insts.insert(at, probe);
    }
    Probed { checksum: checksum(function), ids: first..function.inst_count() as u32 }
}

/// What a profile has for one function.
#[derive(Clone, Copy)]
pub(crate) enum Lookup<T> {
    Absent,
    /// The function has changed since.
    Stale,
    Found(T),
}

impl<T> Lookup<T> {
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Lookup<U> {
        match self {
            Lookup::Absent => Lookup::Absent,
            Lookup::Stale => Lookup::Stale,
            Lookup::Found(found) => Lookup::Found(change(found)),
        }
    }
}

impl Profile {
    /// How often each block of `function` ran. Its file may have moved, unless it has a twin in another.
    pub(crate) fn runs(&self, symbol: &SymbolData, function: &Function, source: Source) -> Lookup<&[u64]> {
        let Some(versions) = self.0.get(&symbol.name) else { return Lookup::Absent };
        let key = source.key(symbol, checksum(function));
        let mut alike = versions.range(key & !MARK_BITS..=key | MARK_BITS).map(|(_, runs)| runs);
        let only = alike.next().filter(|_| alike.next().is_none());
        let runs = versions.get(&key).or(only).filter(|runs| runs.len() == function.blocks.len());
        runs.map_or(Lookup::Stale, |runs| Lookup::Found(runs))
    }

    /// How often all the blocks ran, together.
    pub(crate) fn total_runs(&self) -> f64 {
        self.0.values().flat_map(BTreeMap::values).flatten().map(|&runs| runs as f64).sum()
    }

    /// Sets the frequencies of every function that ran, and warns of those that have changed since.
    pub(crate) fn apply(&self, module: &mut Module, source: Source) -> Option<Diagnostic> {
        let mut staleness = Staleness::default();
        for function in &mut module.functions {
            let symbol = &module.symbols[function.symbol];
            let lookup = self.runs(symbol, function, source).map(|runs| set_frequencies(function, runs));
            staleness.note(&symbol.name, &lookup);
        }
        staleness.warning(source)
    }
}

/// How well a profile fits one file.
#[derive(Default)]
pub(crate) struct Staleness {
    stale: Vec<String>,
    any_absent: bool,
    any_known: bool,
}

impl Staleness {
    pub fn note<T>(&mut self, name: &str, lookup: &Lookup<T>) {
        let is_absent = matches!(lookup, Lookup::Absent);
        self.any_absent |= is_absent;
        self.any_known |= !is_absent;
        self.stale.extend(matches!(lookup, Lookup::Stale).then(|| format!("`{name}`")));
    }

    pub fn warning(self, source: Source) -> Option<Diagnostic> {
        let stale = self.stale;
        let message = match stale.len() {
            _ if self.any_absent && !self.any_known => {
                format!("the profile has none of the functions of `{}`", source.0.display())
            }
            0 => return None,
            count if count <= MOST_NAMED => format!("the profile is stale for {}", stale.join(", ")),
            count => {
                format!(
                    "the profile is stale for {} and {} more",
                    stale[..MOST_NAMED].join(", "),
                    count - MOST_NAMED
                )
            }
        };
        let help =
            "static estimates serve instead; run `mcc run --profile` again, with these sources and options";
        Some(Diagnostic::warning(mcc_source::Span::NONE, message).with_help(help))
    }
}

fn set_frequencies(function: &mut Function, runs: &[u64]) {
    let calls = runs[Block::ENTRY.as_u32() as usize] as f32;
    if calls > 0.0 {
        for (data, &runs) in function.blocks.values_mut().zip(runs) {
            data.frequency = (runs as f32).max(NEVER) / calls;
        }
    }
}
