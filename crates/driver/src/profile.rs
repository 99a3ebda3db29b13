//! Profiles: how often each block ran, in place of the static estimates.
//!
//! A profiling build starts each block, as instruction selection made it, with an instruction that does
//! nothing, and lists their addresses as probes. The simulator's counts of those are the profile. A
//! function is known by its name and by a checksum of its control flow, so counts are never given to
//! other blocks than their own. Frequencies only guide choices: wrong ones cannot make wrong code.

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

impl Profile {
    /// Sets the frequencies of every function that ran, and warns of those that have changed since.
    pub(crate) fn apply(&self, module: &mut Module) -> Option<Diagnostic> {
        let (mut stale, mut any_known) = (Vec::new(), false);
        for function in &mut module.functions {
            let name = &module.symbols[function.symbol].name;
            let Some(versions) = self.0.get(name) else { continue };
            any_known = true;
            match versions.get(&checksum(function)).filter(|runs| runs.len() == function.blocks.len()) {
                Some(runs) => set_frequencies(function, runs),
                None => stale.push(format!("`{name}`")),
            }
        }
        let message = match stale.len() {
            _ if !any_known && !module.functions.is_empty() => {
                "the profile has none of this file's functions".into()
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
