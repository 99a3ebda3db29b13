//! Copies and fills, misaligned accesses, over-aligned slots and distant offsets.

use super::{Builder, Helpers, Outcome, rewrite};
use crate::Settings;
use mcc_ir::BinaryOp::{Add, And, Offset, Or, ShiftLeft, ShiftRightUnsigned};
use mcc_ir::{Access, Block, Function, MemoryType, Op, Signature, Type, UnaryOp, Value};
use mcc_target::abi::STACK_ALIGNMENT;
use mcc_target::{fits_immediate, low_part};
use rustc_hash::FxHashMap;

/// A copy or fill of more pieces than this calls the library: for speed, and for size.
const MOST_PIECES: (u64, u64) = (16, 4);
/// A copy loads this many pieces before it stores them, since the two sides may be one object.
const BATCH: usize = 4;

/// The offset and access of each piece of `size` bytes at an address aligned to `align`.
fn pieces(size: u64, align: u64, volatile: bool) -> Vec<(i64, Access)> {
    let mut pieces = Vec::new();
    let mut offset = 0;
    while offset < size {
        let width = align.min(1 << (size - offset).ilog2());
        pieces
            .push((offset as i64, Access { volatile, ..Access::plain(MemoryType::int(width as u32, true)) }));
        offset += width;
    }
    pieces
}

pub(super) fn expand_block_operation(
    builder: &mut Builder,
    value: Value,
    helpers: Helpers,
    settings: &Settings,
) -> Outcome {
    let args = builder.function[value].args.clone();
    let (size, align, volatile, byte) = match builder.function[value].op {
        Op::Copy { size, align, volatile } => (size, align, volatile, None),
        Op::Fill { size, align, byte } => (size, align, false, Some(byte)),
        _ => return Outcome::Keep,
    };
    let known = args.iter().map(|&address| raise_alignment(builder.function, address)).min().unwrap_or(1);
    let align = known.max(align.into()).min(8);
    if size / align > if settings.for_size { MOST_PIECES.1 } else { MOST_PIECES.0 } {
        let (callee, second) = match byte {
            Some(byte) => (helpers.memset, builder.function.int(Type::I32, byte.into())),
            None => (helpers.memmove, args[1]),
        };
        let signature = Signature::scalar(&[Type::I64, builder.function[second].ty, Type::I64], Type::Void);
        let op = Op::Call(builder.function.signatures.push(signature));
        let args =
            [builder.function.address(callee), args[0], second, builder.function.int(Type::I64, size as i64)];
        builder.add(op, Type::Void, &args);
        return Outcome::Remove;
    }
    for batch in pieces(size, align, volatile).chunks(BATCH) {
        let read = |&(offset, access): &(i64, Access)| match byte {
            Some(byte) => builder.function.int(access.memory.value_type(), i64::from_le_bytes([byte; 8])),
            None => {
                let address = builder.with_int(Offset, args[1], offset);
                builder.add(Op::Load(access), access.memory.value_type(), &[address])
            }
        };
        let values: Vec<Value> = batch.iter().map(read).collect();
        for (&(offset, access), value) in batch.iter().zip(values) {
            let address = builder.with_int(Offset, args[0], offset);
            builder.add(Op::Store(access), Type::Void, &[address, value]);
        }
    }
    Outcome::Remove
}

/// If `address` is in a slot, aligns the slot to a word. Returns the alignment known for `address`.
fn raise_alignment(function: &mut Function, address: Value) -> u64 {
    let (base, offset) = function.as_binary_with_int(address, Offset).unwrap_or((address, 0));
    let Op::Slot(slot) = function[base].op else { return 1 };
    function.slots[slot].align = function.slots[slot].align.max(8);
    1 << (offset | 8).trailing_zeros()
}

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

/// Finds room for an object aligned more strictly than `sp` inside a larger slot, so no frame pointer is needed.
pub(super) fn realign_slots(function: &mut Function) {
    let mut moved = FxHashMap::default();
    let span = function.span;
    for slot in function.slots.keys() {
        let data = function.slots[slot];
        if u64::from(data.align) > STACK_ALIGNMENT {
            let larger =
                function.add_slot(data.size + u64::from(data.align), STACK_ALIGNMENT as u32, data.variable);
            Builder { function, block: Block::ENTRY, span }.prepend(|builder| {
                let end = builder.with_int(Add, larger, i64::from(data.align) - 1);
                let aligned = builder.with_int(And, end, -i64::from(data.align));
                moved.insert(builder.function.constant(Op::Slot(slot), Type::I64), aligned);
            });
            function.slots[slot].align = 1;
        }
    }
    if !moved.is_empty() {
        let by_insts = function.values.values_mut().flat_map(|inst| &mut inst.args);
        for used in by_insts.chain(function.blocks.values_mut().flat_map(|block| block.terminator.uses_mut()))
        {
            *used = moved.get(used).copied().unwrap_or(*used);
        }
    }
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
