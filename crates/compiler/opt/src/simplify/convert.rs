//! Rules for extensions, truncations and the other operations on one value.
//!
//! Sign extension from `I32` is taken to be free, truncation cheap, and zero extension dearer.

use super::Builder;
use crate::analysis::range::Range;
use mcc_ir::UnaryOp::{self, *};
use mcc_ir::{BinaryOp, MemoryType, Op, Type, Value};

/// How many wide operations in a row one truncation may narrow.
const NARROWING_DEPTH: u32 = 4;

impl Builder<'_> {
    /// What a load of `memory` as `ty` gives from the low bits of the integer `bits`.
    pub fn reinterpret(&mut self, bits: Value, memory: MemoryType, ty: Type) -> Value {
        let whole = self.resize(bits, if memory.size() == 8 { Type::I64 } else { Type::I32 }, false);
        let extended = match memory {
            MemoryType::F32 | MemoryType::F64 => return self.unary(Bitcast, ty, whole),
            MemoryType::I8 => self.unary(SignExtend8, Type::I32, whole),
            MemoryType::I16 => self.unary(SignExtend16, Type::I32, whole),
            MemoryType::U8 => self.binary_int(BinaryOp::And, whole, 0xff),
            MemoryType::U16 => self.binary_int(BinaryOp::And, whole, 0xffff),
            MemoryType::I32 | MemoryType::U32 | MemoryType::I64 => whole,
        };
        self.resize(extended, ty, memory != MemoryType::U32)
    }

    /// The bits of `value`, as an integer.
    pub fn bits_of(&mut self, value: Value) -> Value {
        match self.ty(value) {
            Type::F32 => self.unary(Bitcast, Type::I32, value),
            Type::F64 => self.unary(Bitcast, Type::I64, value),
            _ => value,
        }
    }

    /// What a load of `memory` as `ty` gives from `skip` bytes into where `value` was stored.
    pub fn extract(&mut self, value: Value, skip: u64, memory: MemoryType, ty: Type) -> Value {
        if ty.is_float() && self.ty(value) == ty {
            return value;
        }
        let bits = self.bits_of(value);
        let low = self.binary_int(BinaryOp::ShiftRightUnsigned, bits, skip as i64 * 8);
        self.reinterpret(low, memory, ty)
    }

    pub(super) fn simplify_unary(&mut self, op: UnaryOp, ty: Type, x: Value) -> Option<Value> {
        let simpler = match op {
            SignExtend8 | SignExtend16 => {
                let width = if op == SignExtend8 { 8 } else { 16 };
                if self.range(x).is_within(Range::signed(width)) {
                    return Some(x); // extend(x) => x, if x is small enough
                }
                self.same_under_mask(x, (1 << width) - 1)?
            }
            // extend(truncate(a)) => a, if a fits 32 bits
            SignExtend => {
                return self
                    .operand(x, Truncate)
                    .filter(|&a| self.range(a).is_within(Range::full(Type::I32)));
            }
            // Without a sign bit, the signed operation does the same.
            ZeroExtend | UnsignedToFloat if self.range(x).is_non_negative() => {
                return Some(self.unary(if op == ZeroExtend { SignExtend } else { SignedToFloat }, ty, x));
            }
            // zero_extend(truncate(a)) => a & 0xffffffff
            ZeroExtend => {
                let wide = self.operand(x, Truncate)?;
                return Some(self.binary_int(BinaryOp::And, wide, 0xffff_ffff));
            }
            Truncate => return self.simplify_truncation(x),
            // to_float(extend(a)) => to_float(a)
            SignedToFloat => match self.operand(x, ZeroExtend) {
                Some(narrow) => return Some(self.unary(UnsignedToFloat, ty, narrow)),
                None => self.operand(x, SignExtend)?,
            },
            FloatNegate | Bitcast | SwapBytes => return self.operand(x, op), // Each undoes itself.
            FloatAbs => self.operand(x, FloatNegate).or_else(|| self.operand(x, FloatAbs))?, // abs(-a) => abs(a)
            FloatResize if ty == Type::F32 => return self.narrow_float_operation(x),
            // to_int((double) a) => to_int(a)
            FloatToSigned | FloatToUnsigned if self.ty(x) == Type::F64 => self.operand(x, FloatResize)?,
            _ => return None,
        };
        Some(self.unary(op, ty, simpler))
    }

    /// The `I32` that `value` is either extension of.
    fn unextended(&self, value: Value) -> Option<Value> {
        self.operand(value, SignExtend).or_else(|| self.operand(value, ZeroExtend))
    }

    fn simplify_truncation(&mut self, x: Value) -> Option<Value> {
        use BinaryOp::*;
        if let Some(narrow) = self.unextended(x) {
            return Some(narrow); // truncate(extend(a)) => a
        }
        if let Some(simpler) = self.same_under_mask(x, 0xffff_ffff) {
            return Some(self.resize(simpler, Type::I32, true));
        }
        if self.is_narrowable(x, NARROWING_DEPTH) {
            return Some(self.narrowed(x)); // truncate(extend(a) + extend(b)) => a + b
        }
        // With one operand free, the truncation moves to the other, where it may be shared or vanish.
        // Not if the result fits, since then a sign extension of it would cancel against the truncation.
        let (Op::Binary(op @ (Add | Sub | Mul | And | Or | Xor)), &[a, b]) =
            (self.op(x), &self.function[x].args[..])
        else {
            return None;
        };
        let is_worthwhile = self.is_used_once(x) && !self.range(x).is_within(Range::full(Type::I32));
        (is_worthwhile && (self.is_narrowable(a, 0) || self.is_narrowable(b, 0))).then(|| {
            let [a, b] = [a, b].map(|operand| self.resize(operand, Type::I32, true));
            self.binary(op, a, b)
        })
    }

    /// Whether the low half of `value` can be computed by as many `I32` operations, with no truncation.
    fn is_narrowable(&self, value: Value, depth: u32) -> bool {
        use BinaryOp::*;
        let (Op::Binary(op), &[a, b]) = (self.op(value), &self.function[value].args[..]) else {
            return self.number(value).is_some() || self.unextended(value).is_some();
        };
        let is_within =
            |value, min: i32, max: u32| self.range(value).is_within(Range::between(min.into(), max.into()));
        let is_same = match op {
            Add | Sub | Mul | And | Or | Xor | ShiftLeft => true,
            ShiftRightSigned => self.range(a).is_within(Range::full(Type::I32)),
            ShiftRightUnsigned => is_within(a, 0, u32::MAX),
            DivUnsigned | RemUnsigned => is_within(a, 0, u32::MAX) && is_within(b, 1, u32::MAX),
            DivSigned | RemSigned => {
                self.range(a).is_within(Range::full(Type::I32)) && is_within(b, 1, u32::MAX >> 1)
            }
            _ => false,
        };
        let goes_on = is_same && depth > 0 && self.is_used_once(value) && self.is_narrowable(a, depth - 1);
        goes_on && if op.is_shift() { is_within(b, 0, 31) } else { self.is_narrowable(b, depth - 1) }
    }

    /// The low half of a value that [`Builder::is_narrowable`].
    fn narrowed(&mut self, value: Value) -> Value {
        let (Op::Binary(op), &[a, b]) = (self.op(value), &self.function[value].args[..]) else {
            return self.resize(value, Type::I32, true);
        };
        let (a, b) = (self.narrowed(a), if op.is_shift() { b } else { self.narrowed(b) });
        self.binary(op, a, b)
    }
}
