//! Globals that live in a register from the start of `main` to its end.
//!
//! The register is callee-saved, so it survives the library, but while the library runs it may hold
//! something else. So a global qualifies only if no function that the library could call, or that a
//! pointer could reach, leads to it. `longjmp` would undo assignments to it, so with `setjmp` none does.

use super::calls::CallGraph;
use mcc_mir::{Function, Immediate, Inst, Module, Op, Symbol};
use mcc_target::{Opcode, RegClass};
use std::collections::{BTreeMap, BTreeSet};

/// A scalar that is only ever loaded and stored whole, by name.
pub struct Global {
    /// How often it is loaded or stored in the whole run.
    pub weight: f32,
    pub class: RegClass,
    /// One of its loads, which are all of one kind. The register holds what that would give.
    pub load: Inst,
}

/// The symbol that a load or a store names, and its opcode.
pub fn accessed(inst: &Inst) -> Option<(Symbol, Opcode)> {
    match (inst.op, inst.immediate) {
        (Op::Machine(opcode), Immediate::Symbol(symbol, _)) => Some((symbol, opcode)),
        _ => None,
    }
}

/// The globals that could live in a register.
pub fn find(
    functions: &[Function],
    module: &Module,
    calls: &CallGraph,
    main: Symbol,
) -> BTreeMap<Symbol, Global> {
    let names_main = |inst: &Inst| matches!(inst.immediate, Immediate::Symbol(it, _) | Immediate::External(it) if it == main);
    let is_reentered = functions.iter().flat_map(Function::insts).any(names_main)
        || module.data.iter().flat_map(|data| &data.relocations).any(|address| address.symbol == main);
    if is_reentered || functions.iter().any(|function| function.calls_returns_twice) {
        return BTreeMap::new();
    }
    let outside = reached_from_outside(functions, calls, main);
    let mut accesses = BTreeMap::<Symbol, Vec<(&Inst, f32, bool)>>::new();
    for (index, function) in functions.iter().enumerate() {
        for data in function.blocks.values() {
            for (inst, (symbol, _)) in data.insts.iter().filter_map(|inst| Some((inst, accessed(inst)?))) {
                let access = (inst, data.frequency * calls.runs[index], outside.contains(&index));
                accesses.entry(symbol).or_default().push(access);
            }
        }
    }
    let candidate = |data: &mcc_ir::Data| {
        let accesses = accesses.get(&data.symbol).filter(|_| !calls.is_exposed[data.symbol])?;
        let load = accesses.iter().map(|access| access.0).find(|inst| inst.def_count == 1)?;
        let class = accessed(load)?.1.result_class()?;
        let fits = |&(inst, _, is_outside): &(&Inst, f32, bool)| {
            let opcode = accessed(inst).expect("it is an access").1;
            let is_alike = if opcode.is_load() {
                inst.op == load.op
            } else {
                opcode.source_classes().last() == Some(class)
            };
            let is_whole = inst.immediate == Immediate::Symbol(data.symbol, 0)
                && opcode.memory_width().map(u64::from) == Some(data.size);
            is_alike && is_whole && !is_outside && inst.memory.is_some_and(|memory| !memory.access.volatile)
        };
        let weight = accesses.iter().map(|access| access.1).sum();
        accesses.iter().all(fits).then(|| (data.symbol, Global { weight, class, load: load.clone() }))
    };
    module.data.iter().filter_map(candidate).collect()
}

/// The functions that can run by way of the library or a pointer.
fn reached_from_outside(functions: &[Function], calls: &CallGraph, main: Symbol) -> BTreeSet<usize> {
    let is_open =
        |&index: &usize| calls.is_exposed[functions[index].symbol] && functions[index].symbol != main;
    let mut work: Vec<_> = (0..functions.len()).filter(is_open).collect();
    let mut reached = BTreeSet::new();
    while let Some(index) = work.pop() {
        if reached.insert(index) {
            work.extend(calls.callees[index].iter().map(|call| call.0));
        }
    }
    reached
}
