//! Loads and stores that no single instruction does well: misaligned ones, and those with distant offsets.

use super::{Builder, Outcome, rewrite};
use mcc_ir::BinaryOp::{Offset, Or, ShiftLeft, ShiftRightUnsigned};
use mcc_ir::{Access, Function, MemoryType, Op, Type, UnaryOp, Value};
use mcc_target::{fits_immediate, low_part};
use rustc_hash::FxHashMap;

/// Splits an access into aligned ones, since a core may trap to slow emulation otherwise.
pub(super) fn expand_misaligned(builder: &mut Builder, value: Value) -> Outcome {
    let inst = builder.function[value].clone();
    let (Op::Load(whole) | Op::Store(whole)) = inst.op else { return Outcome::Keep };
    let ty = inst.args.get(1).map_or(inst.ty, |&stored| builder.function[stored].ty);
    let int = if ty.bits() == 64 { Type::I64 } else { Type::I32 };
    let as_type = |builder: &mut Builder, value, to| {
        if ty == int { value } else { builder.unary(UnaryOp::Bitcast, to, value) }
    };
    let stored = inst.args.get(1).map(|&stored| as_type(builder, stored, int));
    let step = u32::from(whole.align);
    let mut loaded = None;
    for offset in (0..whole.size()).step_by(step as usize) {
        let signed = offset + step == whole.size() && !whole.memory.is_unsigned();
        let access = Access { volatile: whole.volatile, ..Access::plain(MemoryType::int(step, signed)) };
        let address = builder.with_int(Offset, inst.args[0], offset.into());
        if let Some(stored) = stored {
            let piece = builder.with_int(ShiftRightUnsigned, stored, (offset * 8).into());
            builder.add(Op::Store(access), Type::Void, &[address, piece]);
        } else {
            let piece = builder.add(Op::Load(access), int, &[address]);
            let placed = builder.with_int(ShiftLeft, piece, (offset * 8).into());
            loaded = Some(loaded.map_or(placed, |lower| builder.binary(Or, lower, placed)));
        }
    }
    loaded.map_or(Outcome::Remove, |bits| Outcome::Replace(as_type(builder, bits, ty)))
}

/// Where an offset is too large for a load or store, adds its upper part once for all nearby accesses.
pub(crate) fn share_far_bases(function: &mut Function) {
    let mut bases = FxHashMap::default();
    rewrite(function, |builder, value| {
        let inst = &builder.function[value];
        if matches!(inst.op, Op::Load(_) | Op::Store(_))
            && let Some((base, offset)) = builder.function.as_binary_with_int(inst.args[0], Offset)
            && !fits_immediate(offset)
            && !builder.function[base].op.is_constant()
        {
            let upper = offset.wrapping_sub(low_part(offset));
            let near = *bases
                .entry((builder.block, base, upper))
                .or_insert_with(|| builder.with_int(Offset, base, upper));
            builder.function[value].args[0] = builder.with_int(Offset, near, low_part(offset));
        }
        Outcome::Keep
    });
}
