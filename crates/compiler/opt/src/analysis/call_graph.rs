//! Which functions refer to which, and an order that puts callees before callers.
//!
//! Taking a function's address counts as a reference, since it may turn into a direct
//! call. The search that cuts the cycles starts from the largest function,
//! so that the small members of a cycle are ready to be inlined.

use cranelift_entity::SecondaryMap;
use mcc_ir::{CallOrder, Function, Lists, Module, Op, Symbol};

/// The graph of a module's functions, which it names by their index.
pub struct CallGraph {
    /// Callees before their callers.
    pub order: CallOrder,
    references: SecondaryMap<Symbol, u32>,
}

/// Every symbol that `function` names, once for each use.
pub fn symbols_used(function: &Function) -> impl Iterator<Item = Symbol> {
    function.uses().filter_map(|value| match function[value].op {
        Op::Symbol(symbol) => Some(symbol),
        _ => None,
    })
}

impl CallGraph {
    /// Builds the graph of `functions`, which may have been taken out of `module`.
    pub fn new(module: &Module, functions: &[Function]) -> CallGraph {
        let mut indices = SecondaryMap::<Symbol, Option<usize>>::with_capacity(module.symbols.len());
        for (index, function) in functions.iter().enumerate() {
            indices[function.symbol] = Some(index);
        }
        let mut references = SecondaryMap::new();
        let mut edges = Vec::new();
        for (caller, function) in functions.iter().enumerate() {
            symbols_used(function).for_each(|symbol| {
                references[symbol] += 1;
                edges.extend(indices[symbol].map(|callee| (caller as u32, callee)));
            });
        }
        let mut roots: Vec<usize> = (0..functions.len()).collect();
        roots.sort_by_key(|&index| std::cmp::Reverse(functions[index].values.len()));
        CallGraph { order: CallOrder::new(&Lists::group(functions.len(), &edges), &roots), references }
    }

    /// How often functions name `symbol`.
    pub fn references(&self, symbol: Symbol) -> u32 {
        self.references[symbol]
    }
}
