//! Removes the local functions and data that nothing visible from outside leads to.

use crate::Settings;
use crate::analysis::call_graph::symbols_used;
use cranelift_entity::SecondaryMap;
use mcc_ir::{Definition, Linkage, Module, Symbol};

/// Drops unreachable local definitions. Their names stay in the symbol table, undefined and unused.
pub fn run(module: &mut Module, _: &Settings) {
    let definitions = module.definitions();
    let mut live = SecondaryMap::<Symbol, bool>::new();
    let roots = module.symbols.iter().filter(|(_, data)| data.linkage != Linkage::Local || data.used);
    let mut work: Vec<Symbol> = roots.map(|(symbol, _)| symbol).collect();
    while let Some(symbol) = work.pop() {
        match definitions[symbol] {
            _ if std::mem::replace(&mut live[symbol], true) => {}
            Definition::Function(index) => {
                symbols_used(&module.functions[index]).for_each(|used| work.push(used))
            }
            Definition::Data(index) => work.extend(module.data[index].relocations.iter().map(|r| r.symbol)),
            Definition::Elsewhere => {}
        }
    }
    for function in module.functions.extract_if(.., |function| !live[function.symbol]) {
        module.remarks.extend(function.remarks);
    }
    module.data.retain(|data| live[data.symbol]);
}
