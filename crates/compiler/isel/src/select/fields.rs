//! Chains of constant shifts, masks and zero extensions.
//!
//! Any such chain moves some bits of one source and clears the rest, and most can be
//! done in two instructions however long they are. Indexing a table by a byte:
//!
//!   `zext((x >> 8) & 255) << 2`   becomes   `srli t, x, 6; andi t, t, 1020`

use super::Selector;
use mcc_ir::BinaryOp::{And, ShiftLeft, ShiftRightUnsigned};
use mcc_ir::{Op, Type, UnaryOp, Value};
use mcc_mir::Operand;
use mcc_target::{Isa, Opcode, fits_immediate};
use smallvec::{SmallVec, smallvec};

/// `(source << shift) & mask`, on whole registers. A negative shift is logical, to the right.
#[derive(Clone, Copy, Debug)]
struct Field {
    source: Value,
    shift: i64,
    mask: u64,
}

type Steps = SmallVec<[(Opcode, i64); 2]>;

/// Chains longer than this are not worth following.
const LONGEST_CHAIN: usize = 6;
const LOWER_HALF: u64 = 0xffff_ffff;

fn shifted(bits: u64, shift: i64) -> u64 {
    if shift >= 0 { bits << shift } else { bits >> -shift }
}

impl Field {
    /// The shortest code, if it takes at most two instructions.
    fn steps(self, isa: Isa) -> Option<Steps> {
        let Field { shift, mask, .. } = self;
        let by = |shift: i64| if shift > 0 { (Opcode::Slli, shift) } else { (Opcode::Srli, -shift) };
        let taken = shifted(mask, -shift);
        let (low, high) = (i64::from(taken.trailing_zeros()), 64 - i64::from(taken.leading_zeros()));
        let contiguous = i64::from(taken.count_ones()) == high - low;
        Some(match () {
            () if mask == 0 => return None,
            () if mask == shifted(u64::MAX, shift) => smallvec![by(shift)],
            () if shift == 0 && fits_immediate(mask as i64) => smallvec![(Opcode::Andi, mask as i64)],
            () if shift < 0 && mask == shifted(LOWER_HALF, shift) => smallvec![(Opcode::Srliw, -shift)],
            () if isa.zba && taken == LOWER_HALF && shift >= 0 => smallvec![(Opcode::SlliUw, shift)],
            () if isa.zbs && mask == 1 => smallvec![(Opcode::Bexti, -shift)],
            () if fits_immediate(mask as i64) => smallvec![by(shift), (Opcode::Andi, mask as i64)],
            () if fits_immediate(taken as i64) => smallvec![(Opcode::Andi, taken as i64), by(shift)],
            () if !contiguous => return None,
            () if low == 0 || low == -shift => smallvec![by(64 - high), by(shift + high - 64)],
            () if high == 64 => smallvec![by(-low), by(low + shift)],
            () if high == 32 => smallvec![(Opcode::Srliw, low), by(low + shift)],
            () => return None,
        })
    }
}

impl Selector<'_> {
    /// Looks through the instruction that computes the source of `field`. Also returns what that instruction costs.
    fn deepen(&self, field: Field) -> Option<(Field, usize)> {
        let inst = &self.source[field.source];
        let constant = || self.source.as_int(inst.args[1]);
        let amount = || constant().map(|amount| amount & i64::from(inst.ty.bits() - 1));
        let (shift, kept, cost) = match inst.op {
            Op::Binary(And) => {
                (0, constant()? as u64, if fits_immediate(constant()?) || self.in_loop { 1 } else { 2 })
            }
            Op::Binary(ShiftLeft) => (amount()?, u64::MAX << amount()?, 1),
            Op::Binary(ShiftRightUnsigned) => (-amount()?, inst.ty.all_bits() >> amount()?, 1),
            Op::Unary(UnaryOp::ZeroExtend) => (0, LOWER_HALF, 2),
            Op::Unary(UnaryOp::Truncate) => (0, LOWER_HALF, 0),
            Op::Unary(UnaryOp::SignExtend) if self.is_non_negative(inst.args[0]) => (0, LOWER_HALF, 0),
            _ => return None,
        };
        let deeper = Field {
            source: inst.args[0],
            shift: field.shift + shift,
            mask: field.mask & shifted(kept, field.shift),
        };
        (deeper.shift.abs() < 64).then_some((deeper, cost))
    }

    /// Whether the `I32` `value` plainly has its top bit clear.
    fn is_non_negative(&self, value: Value) -> bool {
        self.source.as_binary_with_int(value, And).is_some_and(|(_, mask)| mask >= 0)
            || self
                .source
                .as_binary_with_int(value, ShiftRightUnsigned)
                .is_some_and(|(_, amount)| amount & 31 != 0)
    }

    /// Selects `value` as a field, if that saves instructions.
    pub(super) fn field(&mut self, value: Value) -> Option<Operand> {
        let ty = self.source[value].ty;
        let must_extend = ty == Type::I32 && self.upper_half_read[value];
        let mut field = Field { source: value, shift: 0, mask: ty.all_bits() };
        let mut best: Option<(usize, Value, Steps)> = None;
        // What the instructions that would disappear cost. A shared one stays, and so do those below it.
        let (mut removed, mut private) = (0, true);
        for _ in 0..LONGEST_CHAIN {
            private &= field.source == value || self.can_fold(field.source, value);
            let Some((deeper, cost)) = self.deepen(field) else { break };
            field = deeper;
            removed += if private { cost } else { 0 };
            if !(must_extend && field.mask >> 31 != 0)
                && let Some(steps) = field.steps(self.settings.isa)
                && let Some(saved) = removed.checked_sub(steps.len())
                && best.as_ref().map_or(saved > 0 || cost > 1, |best| saved > best.0)
            {
                best = Some((saved, field.source, steps));
            }
        }
        let (_, source, steps) = best?;
        let source = self.operand(source);
        Some(
            steps
                .into_iter()
                .fold(source, |operand, (opcode, number)| self.apply_immediate(opcode, operand, number)),
        )
    }
}
