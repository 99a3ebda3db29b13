//! Local data whose every access is in sight: if nothing writes it, it is read-only,
//! and if nothing reads it, the writes can go.

use crate::analysis::alias::{Aliases, Location};
use crate::analysis::effects::Effects;
use crate::{Context, Settings};
use cranelift_entity::SecondaryMap;
use mcc_ir::{Base, Function, Linkage, Module, Op, Symbol, Value};

/// Zeros take no room in a file while they are writable, so larger stretches of them stay so.
const MAX_READ_ONLY_ZEROS: u64 = 4096;

#[derive(Clone, Copy, Default)]
struct Usage {
    read: bool,
    written: bool,
}

const UNKNOWN: Usage = Usage { read: true, written: true };

/// Makes unwritten local data read-only, and removes the writes to unread local data.
pub fn run(module: &mut Module, settings: &Settings) {
    let mut usages = SecondaryMap::with_default(UNKNOWN);
    let mut candidates = 0;
    for data in module.data.iter().filter(|data| !data.read_only) {
        let symbol = &module.symbols[data.symbol];
        if symbol.linkage == Linkage::Local && !symbol.used {
            usages[data.symbol] = Usage::default();
            candidates += 1;
        }
    }
    if candidates == 0 {
        return;
    }
    for relocation in module.data.iter().flat_map(|data| &data.relocations) {
        usages[relocation.symbol] = UNKNOWN;
    }
    let context = Context::new(module, settings);
    let writes: Vec<_> =
        module.functions.iter().map(|function| survey(function, &context, &mut usages)).collect();

    for data in
        module.data.iter_mut().filter(|data| data.size - data.bytes.len() as u64 <= MAX_READ_ONLY_ZEROS)
    {
        data.read_only |= !usages[data.symbol].written;
    }
    for (function, writes) in module.functions.iter_mut().zip(writes) {
        if writes.iter().all(|&(_, symbol)| usages[symbol].read) {
            continue;
        }
        let mut dead = SecondaryMap::<Value, bool>::new();
        for (inst, _) in writes.into_iter().filter(|&(_, symbol)| !usages[symbol].read) {
            dead[inst] = true;
        }
        for data in function.blocks.values_mut() {
            data.insts.retain(|&inst| !dead[inst]);
        }
    }
}

/// Adds what `function` does to `usages`, and lists its instructions that only write a symbol.
fn survey(
    function: &Function,
    context: &Context,
    usages: &mut SecondaryMap<Symbol, Usage>,
) -> Vec<(Value, Symbol)> {
    if function.symbols().all(|symbol| usages[symbol].read && usages[symbol].written) {
        return Vec::new();
    }
    let aliases = Aliases::new(function, context);
    let symbol_of = |pointer| match aliases.base(function, pointer) {
        Base::Symbol(symbol) => Some(symbol),
        _ => None,
    };
    let mut note = |pointer, read, written| {
        if let Some(symbol) = symbol_of(pointer) {
            usages[symbol].read |= read;
            usages[symbol].written |= written;
        }
    };
    for value in function.values.keys().filter(|&value| aliases.escapes(value)) {
        note(value, true, true);
    }
    let mut writes = Vec::new();
    for inst in function.insts() {
        let is_volatile = function[inst].op.is_volatile();
        if let Some(location) = Location::read_by(function, inst) {
            note(location.pointer, true, is_volatile);
        }
        if let Some(location) = Location::written_by(function, inst) {
            note(location.pointer, is_volatile, true);
            writes.extend(symbol_of(location.pointer).filter(|_| !is_volatile).map(|symbol| (inst, symbol)));
        }
        if let Op::Call(_) = function[inst].op {
            let (effects, arguments) = (Effects::of_call(function, context, inst), &function[inst].args[1..]);
            for pointer in effects.reads.pointers(function, arguments) {
                note(pointer, true, effects.observable);
            }
            for pointer in effects.writes.pointers(function, arguments) {
                note(pointer, effects.observable, true);
            }
        }
    }
    writes
}
