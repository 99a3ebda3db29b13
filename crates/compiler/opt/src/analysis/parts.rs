//! Which pointers carry the promise of an [`Op::Apart`], as [versioning](crate::loops::version) makes it.
//!
//! The promise passes through offsets, and through a block parameter whose arguments all make it.

use mcc_ir::{BinaryOp, Function, Op, Type, Value};
use rustc_hash::FxHashMap;

/// A scope, and the constant that names one of its parts.
type Part = (Value, Value);

#[derive(Default)]
pub(super) struct Parts {
    /// `None` for a parameter whose arguments disagree. The table is empty if the function has no scope.
    parameters: FxHashMap<Value, Option<Part>>,
    has_scopes: bool,
}

impl Parts {
    pub fn new(function: &Function) -> Parts {
        let has_scopes = function.insts().any(|inst| matches!(function[inst].op, Op::Scope));
        let mut parts = Parts { has_scopes, ..Parts::default() };
        if has_scopes {
            let cfg = function.cfg();
            while parts.sweep(function, &cfg) {}
        }
        parts
    }

    /// Passes each argument's part to its parameter. Returns whether that changed any.
    fn sweep(&mut self, function: &Function, cfg: &mcc_ir::Cfg) -> bool {
        let mut changed = false;
        for edge in cfg.order().iter().flat_map(|&block| &function[block].terminator.edges) {
            for (&argument, &parameter) in edge.args.iter().zip(&function[edge.target].parameters) {
                if function[parameter].ty != Type::I64 {
                    continue;
                }
                let (old, new) = (self.parameters.get(&parameter).copied(), self.of(function, argument));
                let merged = if old.is_none_or(|old| old == new) { new } else { None };
                changed |= self.parameters.insert(parameter, merged) != Some(merged);
            }
        }
        changed
    }

    fn of(&self, function: &Function, mut pointer: Value) -> Option<Part> {
        loop {
            pointer = function.resolve(pointer);
            let args = &function[pointer].args;
            match function[pointer].op {
                Op::Binary(BinaryOp::Offset) => pointer = args[0],
                Op::Apart => return Some((function.resolve(args[1]), args[2])),
                _ => return *self.parameters.get(&pointer)?,
            }
        }
    }

    /// Whether the two pointers are in different parts of one scope.
    pub fn are_apart(&self, function: &Function, a: Value, b: Value) -> bool {
        let both = || self.of(function, a).zip(self.of(function, b));
        self.has_scopes && both().is_some_and(|(a, b)| a.0 == b.0 && a.1 != b.1)
    }
}
