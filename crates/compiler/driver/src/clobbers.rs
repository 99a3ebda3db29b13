//! Tells each caller which registers its callees in the same module really overwrite.
//!
//! Callees are compiled first. A call of a small leaf function then leaves most caller-saved
//! registers alone, and values can stay in them instead of in saved registers or on the stack.
//! Within a cycle of calls, and for a function that another module may replace, nothing is assumed:
//! a call of the latter may also go through the dynamic linker, which overwrites registers of its own.

use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Op, Symbol};
use mcc_target::RegSet;
use mcc_target::abi::{CALLER_SAVED, LINKAGE};

/// What a call of each symbol overwrites.
pub(crate) struct Clobbers(SecondaryMap<Symbol, RegSet>);

impl Clobbers {
    /// Assumes the worst of every function.
    pub fn unknown() -> Clobbers {
        Clobbers(SecondaryMap::with_default(CALLER_SAVED))
    }

    /// Learns from a function whose code is final.
    pub fn record(&mut self, function: &Function) {
        let written = function.insts().fold(LINKAGE, |written, inst| match inst.op {
            Op::TailCall => written | inst.callee().map_or(CALLER_SAVED, |symbol| self.0[symbol]),
            Op::Entry => written,
            _ => written | inst.clobbers() | inst.defined_registers(),
        });
        self.0[function.symbol] = written & CALLER_SAVED;
    }

    /// Narrows the calls of a function that is not yet allocated.
    pub fn apply(&self, function: &mut Function) {
        for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
            if let (Op::Call(_), Some(symbol)) = (inst.op, inst.callee()) {
                inst.op = Op::Call(self.0[symbol] | inst.defined_registers() | inst.used_registers());
            }
        }
    }
}

/// For each function, a round later than those of its callees, except round a cycle.
pub(crate) fn rounds(functions: &[&Function]) -> Vec<usize> {
    let mut indices = SecondaryMap::<Symbol, Option<usize>>::new();
    functions.iter().enumerate().for_each(|(index, function)| indices[function.symbol] = Some(index));
    let callees: Vec<Vec<usize>> = functions
        .iter()
        .map(|function| function.insts().filter_map(|inst| indices[inst.callee()?]).collect())
        .collect();
    let mut rounds = vec![0; functions.len()];
    let mut seen = vec![false; functions.len()];
    let mut stack: Vec<(usize, bool)> = (0..functions.len()).map(|index| (index, false)).collect();
    while let Some((index, callees_done)) = stack.pop() {
        if callees_done {
            rounds[index] = callees[index].iter().map(|&callee| rounds[callee] + 1).max().unwrap_or(0);
        } else if !std::mem::replace(&mut seen[index], true) {
            stack.push((index, true));
            stack.extend(callees[index].iter().map(|&callee| (callee, false)));
        }
    }
    rounds
}
