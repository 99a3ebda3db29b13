//! What a compilation leaves for explanations: every state of every function, and the assembly as data.

use cranelift_entity::PrimaryMap;
use mcc_asm::Unit;
use mcc_ir::text::Snapshot;
use mcc_ir::{Symbol, SymbolData};
use mcc_mir::History;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// The record of one compilation.
pub struct Study {
    /// The module's names.
    pub symbols: PrimaryMap<Symbol, SymbolData>,
    /// By function name, its IR after each pass that changed it. Those that were inlined away are here too.
    pub ir: BTreeMap<String, Vec<(&'static str, Snapshot)>>,
    /// Each function's way through the back end, and the key of its probes.
    pub histories: Vec<(History, u64)>,
    /// The assembly. A tag with its id precedes the items of each machine instruction.
    pub unit: Unit,
    /// What the hooks of an instrumented build mean.
    pub checks: mcc_ir::checks::Checks,
}

/// A key that differs for every function of a program.
pub(crate) fn key(file: &Path, function: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    (file, function).hash(&mut hasher);
    hasher.finish()
}
