//! Finds where the upper half of a 32-bit value's register matters.
//!
//! The `*w` instructions and narrow stores read only the lower half. A value that
//! only they read need not be sign-extended, which makes a truncation free and lets
//! an addition or shift use its 64-bit form, which compresses more often.

use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::BinaryOp::{And, Or, ShiftRightSigned, ShiftRightUnsigned, Xor};
use mcc_ir::{Function, Lists, MemoryType, Op, Type, UnaryOp, Value, table};

/// Marks each `I32` that must be sign-extended in its register.
pub(super) fn upper_half_read(function: &Function) -> SecondaryMap<Value, bool> {
    let mut work: Vec<Value> = Vec::new();
    let mut passed = Vec::new();
    for block in function.blocks.values() {
        for inst in block.insts.iter().map(|&value| &function[value]) {
            match inst.op {
                Op::Compare(_) | Op::Call(_) | Op::Unary(UnaryOp::SignExtend) => work.extend(&inst.args),
                Op::Select => work.push(inst.args[0]),
                _ => {}
            }
        }
        work.extend(&block.terminator.args);
        for edge in &block.terminator.edges {
            let parameters = function[edge.target].parameters.iter();
            passed.extend(parameters.zip(&edge.args).map(|(parameter, &arg)| (parameter.as_u32(), arg)));
        }
    }
    let passed = Lists::group(function.values.len(), &passed);
    let mut read = table(function.values.len());
    while let Some(value) = work.pop() {
        let inst = &function[value];
        if inst.ty != Type::I32 || std::mem::replace(&mut read[value], true) {
            continue;
        }
        match inst.op {
            Op::Binary(And) if function.as_int(inst.args[1]).is_some_and(|mask| mask >= 0) => {}
            Op::Binary(And | Or | Xor) | Op::Select => work.extend(&inst.args),
            Op::Parameter => work.extend(passed.get(value.index())),
            _ => {}
        }
    }
    read
}

/// Whether the `I64` `value` plainly equals the sign extension of its lower half.
pub(super) fn is_sign_extended(function: &Function, value: Value) -> bool {
    let inst = &function[value];
    let constant = || inst.args.get(1).and_then(|&right| function.as_int(right));
    match inst.op {
        Op::Unary(op) => !matches!(
            op,
            UnaryOp::ZeroExtend
                | UnaryOp::SwapBytes
                | UnaryOp::Bitcast
                | UnaryOp::FloatToSigned
                | UnaryOp::FloatToUnsigned
        ),
        Op::Load(access) => !matches!(access.memory, MemoryType::U32 | MemoryType::I64),
        Op::Binary(And) => constant().is_some_and(|mask| (0..1 << 31).contains(&mask)),
        Op::Binary(ShiftRightSigned) => constant().is_some_and(|amount| amount & 63 >= 32),
        Op::Binary(ShiftRightUnsigned) => constant().is_some_and(|amount| amount & 63 > 32),
        _ => false,
    }
}
