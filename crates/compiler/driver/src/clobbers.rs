//! Tells each caller which registers its callees in the same module really overwrite.
//!
//! Callees are compiled first. A call of a small leaf function then leaves most caller-saved
//! registers alone, and values can stay in them instead of in saved registers or on the stack.
//! Within a cycle of calls, and for a function that another module may replace, nothing is assumed:
//! a call of the latter may also go through the dynamic linker, which overwrites registers of its own.

use cranelift_entity::SecondaryMap;
use mcc_ir::{CallOrder, Lists};
use mcc_mir::{Function, Op, Symbol};
use mcc_target::abi::LINKAGE;
use mcc_target::{Abi, RegSet};

/// What a call of each symbol overwrites.
pub(crate) struct Clobbers(SecondaryMap<Symbol, RegSet>);

impl Clobbers {
    /// Assumes the worst of every function.
    pub fn unknown(abi: &Abi) -> Clobbers {
        Clobbers(SecondaryMap::with_default(abi.caller_saved()))
    }

    /// Learns from a function whose code is final.
    pub fn record(&mut self, function: &Function) {
        let (caller_saved, mut written) = (function.abi.caller_saved(), LINKAGE);
        for inst in function.insts() {
            match inst.op {
                Op::TailCall => written |= inst.callee().map_or(caller_saved, |symbol| self.0[symbol]),
                Op::Entry => {}
                _ => written |= inst.clobbers() | inst.defined_registers(),
            }
        }
        self.0[function.symbol] = written & caller_saved;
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

/// The order in which to compile `functions`.
pub(crate) fn call_order(functions: &[&Function]) -> CallOrder {
    let mut indices = SecondaryMap::<Symbol, Option<usize>>::new();
    for (index, function) in functions.iter().enumerate() {
        indices[function.symbol] = Some(index);
    }
    let mut calls = Vec::new();
    for (caller, function) in (0..).zip(functions) {
        calls.extend(function.insts().filter_map(|inst| Some((caller, indices[inst.callee()?]?))));
    }
    // Callers mostly come last, in the file and in a function, so the search starts there.
    calls.reverse();
    CallOrder::new(&Lists::group(functions.len(), &calls), &Vec::from_iter((0..functions.len()).rev()))
}
