//! Profiles: how often each block ran, in place of the static estimates.
//!
//! A profiling build starts each block, as instruction selection made it, with an instruction that does
//! nothing, and lists their addresses as probes. The simulator's counts of those are the profile. A
//! function is known by its name and by a checksum of its control flow, so counts are never given to
//! other blocks than their own. Frequencies only guide choices: wrong ones cannot make wrong code.
//! At `-O3` the blocks are counted before the loops are shaped, and `tune` reads the counts.

use mcc_emit::Probes;
use mcc_mir::{Block, Function, Immediate, Inst, Module, Op, Operand};
use mcc_source::{Diagnostic, Span};
use mcc_target::Opcode;
use std::collections::BTreeMap;

/// A block that never ran counts as having run this often, so that costs within it still compare.
const NEVER: f32 = 0.01;
/// How many stale functions a warning names.
const MOST_NAMED: usize = 3;

/// The runs of each block, by its function's name and checksum.
#[derive(Clone, Debug, Default)]
pub struct Profile(pub BTreeMap<String, BTreeMap<u64, Vec<u64>>>);

/// FNV-1a over the successors of every block. Profiles hold it, so it must stay as it is.
fn checksum(function: &Function) -> u64 {
    let numbers = function
        .blocks
        .values()
        .flat_map(|data| data.successors.iter().map(|next| next.as_u32()).chain([u32::MAX]));
    numbers
        .fold(0xcbf2_9ce4_8422_2325, |hash, number| (hash ^ u64::from(number)).wrapping_mul(0x100_0000_01b3))
}

/// Adds a probe to each block of an allocated function whose blocks are still those of selection.
pub(crate) fn add_probes(function: &mut Function) -> Probes {
    let first = function.inst_count() as u32;
    for block in function.blocks.keys() {
        let leader = &function[block].insts[0];
        let (at, zero) = (usize::from(leader.op == Op::Entry), [Operand::zero()]);
        let nothing = Inst::new(Op::Machine(Opcode::Addi), &zero, &zero, leader.span).with(Immediate::Int(0));
        let probe = function.adopt(nothing);
        function[block].insts.insert(at, probe);
    }
    Probes { key: checksum(function), ids: first..function.inst_count() as u32 }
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
    /// How often each block of `function` ran.
    pub(crate) fn runs(&self, name: &str, function: &Function) -> Lookup<&[u64]> {
        let Some(versions) = self.0.get(name) else { return Lookup::Absent };
        let runs = versions.get(&checksum(function)).filter(|runs| runs.len() == function.blocks.len());
        runs.map_or(Lookup::Stale, |runs| Lookup::Found(runs))
    }

    /// How often all the blocks ran, together.
    pub(crate) fn total_runs(&self) -> f64 {
        self.0.values().flat_map(BTreeMap::values).flatten().map(|&runs| runs as f64).sum()
    }

    /// Sets the frequencies of every function that ran, and warns of those that have changed since.
    pub(crate) fn apply(&self, module: &mut Module) -> Option<Diagnostic> {
        let mut staleness = Staleness::default();
        for function in &mut module.functions {
            let name = &module.symbols[function.symbol].name;
            staleness.note(name, &self.runs(name, function).map(|runs| set_frequencies(function, runs)));
        }
        staleness.warning()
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

    pub fn warning(self) -> Option<Diagnostic> {
        let stale = self.stale;
        let message = match stale.len() {
            _ if self.any_absent && !self.any_known => "the profile has none of this file's functions".into(),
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
        Some(Diagnostic::warning(Span::NONE, message).with_help(help))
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
