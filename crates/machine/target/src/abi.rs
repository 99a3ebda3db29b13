//! The roles that the LP64D psABI gives to registers.

use crate::{Reg, RegClass, RegSet};

/// The integer argument registers, in order. The first two also carry results.
pub const INT_ARGUMENTS: [Reg; 8] = [Reg::A0, Reg::A1, Reg::A2, Reg::A3, Reg::A4, Reg::A5, Reg::A6, Reg::A7];

/// The floating-point argument registers, in order. The first two also carry results.
pub const FLOAT_ARGUMENTS: [Reg; 8] =
    [Reg::FA0, Reg::FA1, Reg::FA2, Reg::FA3, Reg::FA4, Reg::FA5, Reg::FA6, Reg::FA7];

/// Registers with a fixed meaning, which never hold a program's values.
pub const RESERVED: RegSet = RegSet::of(&[Reg::ZERO, Reg::SP, Reg::GP, Reg::TP]);

/// `s0`..`s11` and `fs0`..`fs11`, which a call preserves. Both files number them 8, 9 and 18..=27.
pub const CALLEE_SAVED: RegSet = RegSet::from_bits(0x0ffc_0300_0ffc_0300);

/// What a call may overwrite: `ra`, the temporaries and the argument registers.
pub const CALLER_SAVED: RegSet = RegSet::ALL.difference(CALLEE_SAVED).difference(RESERVED);

/// The register that mcc keeps back from allocation for large offsets, far jumps and move cycles.
pub const SCRATCH: Reg = Reg::T6;

/// What calling or leaving any function may overwrite: the return address, and the two scratches.
pub const LINKAGE: RegSet = RegSet::of(&[Reg::RA, Reg::T1, SCRATCH]);

/// The alignment of `sp`, in bytes.
pub const STACK_ALIGNMENT: u64 = 16;

/// The argument registers of `class`, in order.
pub const fn arguments(class: RegClass) -> &'static [Reg; 8] {
    match class {
        RegClass::Int => &INT_ARGUMENTS,
        RegClass::Float => &FLOAT_ARGUMENTS,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_saved_registers_are_those_named_so() {
        let is_saved = |reg: &Reg| *reg != Reg::SP && reg.name().trim_start_matches('f').starts_with('s');
        assert_eq!(RegSet::ALL.iter().filter(is_saved).collect::<RegSet>(), CALLEE_SAVED);
        assert_eq!(CALLER_SAVED.len(), 16 + 20);
    }
}
