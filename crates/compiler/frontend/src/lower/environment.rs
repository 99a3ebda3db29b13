//! Floating-point operations under `#pragma STDC FENV_ACCESS ON`.
//!
//! To the optimiser such an operation depends on its operands alone, so it may be folded, shared, moved
//! or dropped. Under the pragma it also reads the rounding mode and sets the exception flags, which
//! calls change and test. Passing its operands and its result through `volatile` objects keeps it where
//! it is written, and no later pass needs to know why.

use super::builder::{Builder, source_type};
use crate::types::Qualifiers;
use mcc_ir::{self as ir, Args, Inst, Op, Value};

impl Builder<'_, '_, '_> {
    /// Whether this instruction computes with floating-point numbers, at a place where the pragma is on.
    pub fn must_stay_in_place(&self, op: Op, ty: ir::Type, args: &[Value]) -> bool {
        matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Fma)
            && (ty.is_float() || args.iter().any(|&arg| self.function[arg].ty.is_float()))
            && self.unit.session.history.at(self.span).floating.accesses_environment
    }

    /// Under the pragma, `exp` and its kin depend on the rounding mode too. The optimiser allows for that in any
    /// file that names `fesetround`.
    pub fn note_call(&mut self) {
        if self.unit.session.history.at(self.span).floating.accesses_environment {
            self.unit.routine("fesetround");
        }
    }

    pub fn emit_in_place(&mut self, op: Op, ty: ir::Type, args: &[Value]) -> Value {
        let args: Args = args.iter().map(|&arg| self.through_volatile(arg)).collect();
        let result = self.function.append(self.block, Inst::new(op, ty, &args, self.span));
        self.through_volatile(result)
    }

    fn through_volatile(&mut self, value: Value) -> Value {
        let mut ty = source_type(self.function[value].ty);
        ty.qualifiers = Qualifiers::VOLATILE;
        let place = self.allocate(ty, self.types.alignment(ty), None);
        self.store(place, value);
        self.load(place)
    }
}
