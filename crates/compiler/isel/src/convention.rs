//! Where the LP64D psABI puts each scalar argument and result.

use mcc_ir::{Signature, Type};
use mcc_target::Reg;
use mcc_target::abi::{FLOAT_ARGUMENTS, INT_ARGUMENTS};

/// Where an argument travels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    /// A float may be given an integer register.
    Register(Reg),
    /// At this offset from the caller's `sp`.
    Stack(i32),
}

/// Hands out locations from left to right.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Assigner {
    pub ints_used: usize,
    pub floats_used: usize,
    pub stack_bytes: i32,
}

impl Assigner {
    /// The place of the next argument. Only a `named` float can have a float register.
    pub fn next(&mut self, ty: Type, named: bool) -> Location {
        if ty.is_float() && named && self.floats_used < FLOAT_ARGUMENTS.len() {
            self.floats_used += 1;
            Location::Register(FLOAT_ARGUMENTS[self.floats_used - 1])
        } else if self.ints_used < INT_ARGUMENTS.len() {
            self.ints_used += 1;
            Location::Register(INT_ARGUMENTS[self.ints_used - 1])
        } else {
            self.stack_bytes += 8;
            Location::Stack(self.stack_bytes - 8)
        }
    }

    /// Whether this many more registers of each class are free.
    pub fn has_room(&self, ints: usize, floats: usize) -> bool {
        self.ints_used + ints <= INT_ARGUMENTS.len() && self.floats_used + floats <= FLOAT_ARGUMENTS.len()
    }

    /// Places every argument of a signature that has only scalars.
    pub fn arguments(&mut self, signature: &Signature) -> Vec<Location> {
        let named = signature.variadic_from.unwrap_or(usize::MAX);
        signature.argument_types().enumerate().map(|(index, ty)| self.next(ty, index < named)).collect()
    }
}

/// The registers of the results of a signature that has only scalars.
pub(crate) fn result_registers(signature: &Signature) -> impl Iterator<Item = Reg> {
    let mut assigner = Assigner::default();
    signature.result_types().filter_map(move |ty| match assigner.next(ty, true) {
        Location::Register(reg) => Some(reg),
        Location::Stack(_) => None,
    })
}
