//! Removing masks and extensions of bits that nothing looks at, and folding the rest into loads.
//!
//! A backward analysis finds the *demanded bits* of each value. A store of a byte demands
//! eight bits of its operand, a sum no higher bits than are demanded of it, and so on:
//!
//! ```text
//! v1 = and v0, 255; v2 = add v1, 1; store p, v2 [u8]     =>     v2 = add v0, 1; store p, v2 [u8]
//! ```

use crate::Context;
use crate::analysis::range::bits_up_to;
use crate::transform::edit::{prune, use_counts};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Access, BinaryOp, Function, Inst, MemoryType, Op, UnaryOp, Value};

/// Drops needless masks and extensions.
pub fn run(function: &mut Function, _: &Context) {
    let demanded = demanded_bits(function);
    let insts: Vec<Value> = function.insts().collect();
    let mut changed = false;
    for &value in &insts {
        changed |= drop_if_idle(function, value, demanded[value.index()]);
    }
    if changed {
        // The bits that nobody demands are now different, so arithmetic on them may overflow.
        for &value in &insts {
            let inst = &mut function[value];
            inst.no_signed_wrap &= demanded[value.index()] == inst.ty.all_bits();
        }
        for (value, inst) in &mut function.values {
            if demanded[value.index()] != inst.ty.all_bits() {
                inst.version = None.into();
            }
        }
        function.sweep();
    }
    let (uses, replacements) = (use_counts(function), function.replacements());
    for &value in &insts {
        fold_into_load(function, value, &uses);
    }
    if function.replacements() != replacements {
        function.sweep();
    }
}

fn demanded_bits(function: &mut Function) -> Vec<u64> {
    let cfg = prune(function);
    let function = &*function;
    let mut demanded = vec![0; function.values.len()];
    let mut places = vec![0; function.values.len()];
    let mut work: Vec<(Value, u64)> = Vec::new();
    for data in function.blocks.values() {
        for (place, parameter) in data.parameters.iter().enumerate() {
            places[parameter.index()] = place;
        }
        work.extend(data.insts.iter().filter(|&&inst| !function[inst].op.is_pure()).map(|&inst| (inst, !0)));
        work.extend(data.terminator.args.iter().map(|&value| (value, !0)));
    }
    while let Some((value, more)) = work.pop() {
        let inst = &function[value];
        let bits = demanded[value.index()] | (more & inst.ty.all_bits());
        if std::mem::replace(&mut demanded[value.index()], bits) == bits {
            continue;
        }
        if inst.op == Op::Parameter {
            let edges = cfg.incoming(inst.block.unwrap()).iter();
            work.extend(edges.map(|edge| (edge.get(function).args[places[value.index()]], bits)));
        }
        let operands = inst.args.iter().enumerate().filter(|&(_, &arg)| !function[arg].op.is_constant());
        work.extend(operands.map(|(index, &arg)| (arg, demanded_of_operand(function, inst, index, bits))));
    }
    demanded
}

/// The bits of operand `index` that the `bits` of the result depend on.
fn demanded_of_operand(function: &Function, inst: &Inst, index: usize, bits: u64) -> u64 {
    use BinaryOp::*;
    // An instruction that keeps its promise not to overflow needs its operands as they were.
    if inst.no_signed_wrap && bits == inst.ty.all_bits() {
        return !0;
    }
    let number = inst.args.get(1).and_then(|&right| function.as_int(right)).map(|number| number as u64);
    let amount = number.map(|amount| amount as u32 & inst.ty.bits().wrapping_sub(1));
    let extended_from =
        |width: u32| (bits & ((1 << width) - 1)) | u64::from(bits >> width != 0) << (width - 1);
    match (inst.op, index) {
        (Op::Store(access), 1) if function[inst.args[1]].ty.is_int() => u64::MAX >> (64 - access.size() * 8),
        (Op::Unary(UnaryOp::SignExtend8), _) => extended_from(8),
        (Op::Unary(UnaryOp::SignExtend16), _) => extended_from(16),
        (Op::Unary(UnaryOp::SignExtend), _) => extended_from(32),
        (Op::Binary(And), 0) => bits & number.unwrap_or(!0),
        (Op::Unary(UnaryOp::ZeroExtend | UnaryOp::Truncate) | Op::Binary(And | Or | Xor), _)
        | (Op::Select, 1 | 2) => bits,
        (Op::Binary(op), 1) if op.is_shift() => u64::from(inst.ty.bits() - 1),
        (Op::Binary(ShiftLeft), _) if let Some(amount) = amount => bits >> amount,
        (Op::Binary(Add | Sub | Mul | ShiftLeft), _) => bits_up_to(bits as i64) as u64,
        (Op::Binary(ShiftRightUnsigned), _) if let Some(amount) = amount => bits << amount,
        (Op::Binary(ShiftRightSigned), _) if let Some(amount @ 1..) = amount => {
            extended_from(inst.ty.bits() - amount) << amount
        }
        _ => !0,
    }
}

/// Returns whether it changed `value`.
fn drop_if_idle(function: &mut Function, value: Value, demanded: u64) -> bool {
    let kept = match function[value].op {
        Op::Unary(UnaryOp::SignExtend8) => 0xff,
        Op::Unary(UnaryOp::SignExtend16) => 0xffff,
        Op::Unary(UnaryOp::ZeroExtend) => 0xffff_ffff,
        _ => function.as_binary_with_int(value, BinaryOp::And).map_or(0, |(_, mask)| mask as u64),
    };
    match function[value].op {
        _ if demanded == 0 || demanded & !kept != 0 => return false,
        Op::Unary(UnaryOp::ZeroExtend) => function[value].op = Op::Unary(UnaryOp::SignExtend),
        _ => {
            function[value].version = None.into();
            function.replace(value, function[value].args[0]);
        }
    }
    true
}

/// Lets a load do the extension or truncation that is its only use.
fn fold_into_load(function: &mut Function, value: Value, uses: &SecondaryMap<Value, u32>) {
    let Some(&load) = function[value].args.first() else { return };
    let Op::Load(access) = function[load].op else { return };
    let memory = match (function[value].op, function.as_binary_with_int(value, BinaryOp::And)) {
        (Op::Unary(UnaryOp::SignExtend8), _) => MemoryType::I8,
        (Op::Unary(UnaryOp::SignExtend16), _) => MemoryType::I16,
        (Op::Unary(UnaryOp::Truncate), _) => MemoryType::I32,
        (_, Some((_, 0xff))) => MemoryType::U8,
        (_, Some((_, 0xffff))) => MemoryType::U16,
        (Op::Unary(UnaryOp::ZeroExtend), _) | (_, Some((_, 0xffff_ffff))) => MemoryType::U32,
        _ => return,
    };
    if uses[load] == 1 && !access.volatile && memory.size() <= access.size() {
        function[load].op =
            Op::Load(Access { memory, align: access.align.min(memory.size() as u8), ..access });
        (function[load].ty, function[load].version) = (function[value].ty, None.into());
        function.replace(value, load);
    }
}
