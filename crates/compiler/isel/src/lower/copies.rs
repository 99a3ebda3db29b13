//! Copies and fills of memory: a short one becomes loads and stores, and a long one a call of the library.

use super::{Builder, Helpers, Outcome};
use crate::Settings;
use mcc_ir::BinaryOp::Offset;
use mcc_ir::{Access, Function, MemoryType, Op, Signature, Type, Value};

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

pub(super) fn expand(builder: &mut Builder, value: Value, helpers: Helpers, settings: &Settings) -> Outcome {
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
