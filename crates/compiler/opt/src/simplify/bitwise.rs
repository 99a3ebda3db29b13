//! Rules for `and`, `or`, `xor` and shifts.

use super::{Builder, fold};
use crate::analysis::range::Range;
use mcc_ir::BinaryOp::{self, *};
use mcc_ir::{Op, Type, UnaryOp, Value};

impl Builder<'_> {
    pub(super) fn simplify_logic(&mut self, op: BinaryOp, x: Value, y: Value) -> Option<Value> {
        if let Some(number) = self.number(y) {
            return self.logic_with_number(op, x, number);
        }
        // x ^ x => 0;  x & x => x;  x | x => x
        if x == y {
            return Some(if op == Xor { self.int(self.ty(x), 0) } else { x });
        }
        for (x, y) in [(x, y), (y, x)] {
            // x ^ (x ^ rest) => rest;  x & (x & rest) => x & rest, and likewise for |
            if let Some(rest) = self.other_operand(y, op, x) {
                return Some(if op == Xor { rest } else { y });
            }
            if op != Xor && self.other_operand(y, if op == And { Or } else { And }, x).is_some() {
                return Some(x); // x & (x | a) => x;  x | (x & a) => x
            }
        }
        // `(a & m) | (b & m)` is `(a | b) & m`, and `(a & m) | (a & n)` is `a & (m | n)`.
        if let (Some((a, m)), Some((b, n))) = (self.operands(x, And), self.operands(y, And)) {
            let parts = if m == n { Some((a, b, m)) } else { (a == b).then_some((m, n, a)) };
            if let Some((left, right, common)) =
                parts.filter(|_| self.is_used_once(x) && self.is_used_once(y))
            {
                let rest = self.binary(op, left, right);
                return Some(self.binary(And, common, rest));
            }
        }
        if op == Xor { None } else { self.merge_comparisons(op == And, x, y) }
    }

    fn logic_with_number(&mut self, op: BinaryOp, x: Value, number: i64) -> Option<Value> {
        let (ty, bits) = (self.ty(x), self.range(x).bits);
        match op {
            And if bits & !number == 0 => return Some(x), // The mask keeps every bit that x can have.
            Or | Xor if number == 0 => return Some(x),    // x | 0 => x;  x ^ 0 => x
            Or if bits & !number == 0 => return Some(self.int(ty, number)), // x has no bit that c lacks.
            _ => {}
        }
        // (a & c) & d => a & (c & d), and likewise for | and ^
        if let Some((a, inner)) = self.with_number(x, op) {
            return Some(self.binary_int(op, a, fold::binary(op, ty, inner, number)?));
        }
        match (op, self.op(x)) {
            (And, _) => {
                if self.with_number(x, Or).is_some_and(|(_, set)| number & !set == 0) {
                    return Some(self.int(ty, number)); // (a | c) & d => d, if c has every bit of d
                }
                let cost = self.context.settings.constant_cost;
                if cost(number) > 0 && cost(number & bits) == 0 {
                    return Some(self.binary_int(And, x, number & bits)); // The mask loses bits that x cannot have.
                }
                let simpler = self.same_under_mask(x, number)?;
                Some(self.binary_int(And, simpler, number))
            }
            (Xor, Op::Compare(_)) if number == 1 => self.negate_comparison(x), // (a < b) ^ 1 => a >= b
            _ => None,
        }
    }

    /// A simpler value that has the same bits as `x` wherever `mask` is set.
    pub(super) fn same_under_mask(&mut self, x: Value, mask: i64) -> Option<Value> {
        let ty = self.ty(x);
        let is_within = |width: u32| ty.unsigned(mask) >> width == 0;
        match (self.op(x), &self.function[x].args[..]) {
            (Op::Unary(UnaryOp::SignExtend8), &[a]) if is_within(8) => Some(a),
            (Op::Unary(UnaryOp::SignExtend16), &[a]) if is_within(16) => Some(a),
            (Op::Unary(UnaryOp::ZeroExtend), &[a]) if is_within(32) => Some(self.resize(a, ty, true)),
            (Op::Binary(And), &[a, b]) if self.number(b).is_some_and(|kept| mask & !kept == 0) => Some(a),
            (Op::Binary(op @ (Or | Xor | Add)), &[a, b]) => {
                // Carries run upwards, so in a sum the lower bits count too.
                let relevant = if op == Add { crate::analysis::range::bits_up_to(mask) } else { mask };
                let is_idle = |value| self.range(value).bits & relevant == 0;
                if is_idle(b) { Some(a) } else { is_idle(a).then_some(b) }
            }
            _ => None,
        }
    }

    pub(super) fn simplify_shift(&mut self, op: BinaryOp, nsw: bool, x: Value, y: Value) -> Option<Value> {
        let last = i64::from(self.ty(x).bits()) - 1;
        // Without a sign bit the two right shifts agree.
        if op == ShiftRightSigned && self.range(x).is_non_negative() {
            return Some(self.binary(ShiftRightUnsigned, x, y));
        }
        // Only the low five or six bits of the amount count.
        let simpler_amount = match (self.op(y), &self.function[y].args[..]) {
            (Op::Int(amount), _) if amount & last == amount && self.ty(y) == Type::I32 => {
                return self.shift_by_number(op, nsw, x, amount);
            }
            (Op::Int(amount), _) => self.int(Type::I32, amount & last),
            (Op::Unary(UnaryOp::SignExtend | UnaryOp::ZeroExtend | UnaryOp::Truncate), &[amount]) => amount,
            _ => self.same_under_mask(y, last)?,
        };
        Some(self.arithmetic(op, nsw, x, simpler_amount))
    }

    fn shift_by_number(&mut self, op: BinaryOp, nsw: bool, x: Value, amount: i64) -> Option<Value> {
        let (ty, width) = (self.ty(x), i64::from(self.ty(x).bits()));
        if amount == 0 {
            return Some(x); // x << 0 => x
        }
        let shifted =
            |op, builder: &Self| builder.with_number(x, op).filter(|(_, by)| (0..width).contains(by));
        // (a << m) << n => a << (m + n), until every bit is gone, and likewise for >>
        if let Some((a, inner)) = shifted(op, self) {
            return Some(match amount + inner {
                total if total < width => self.arithmetic_int(op, nsw && self.has_nsw(x), a, total),
                _ if op == ShiftRightSigned => self.binary_int(op, a, width - 1),
                _ => self.int(ty, 0),
            });
        }
        let all_ones_shifted = fold::binary(op, ty, -1, amount)?;
        let surviving = if op == ShiftLeft { (ty.unsigned(-1) >> amount) as i64 } else { -1 << amount };
        // Work on bits that are shifted out is dropped.
        if let Some(simpler) = self.same_under_mask(x, surviving) {
            return Some(self.binary_int(op, simpler, amount));
        }
        if op == ShiftLeft {
            let inner = shifted(ShiftRightUnsigned, self).or_else(|| shifted(ShiftRightSigned, self));
            // (a >> n) << n => a & (-1 << n);  (a * c) << n => a * (c << n)
            return match inner {
                Some((a, inner)) if inner == amount => Some(self.binary_int(And, a, all_ones_shifted)),
                _ if amount < width - 1 => self.scale_multiple(nsw, x, 1 << amount),
                _ => None,
            };
        }
        // (a >> m) >> 31 => a >> 31: an arithmetic shift keeps the sign bit.
        if let Some((a, _)) = shifted(ShiftRightSigned, self).filter(|_| amount == width - 1) {
            return Some(self.binary_int(op, a, amount));
        }
        let (a, inner) = shifted(ShiftLeft, self)?;
        let keeps_every_bit = match op {
            ShiftRightSigned => self.has_nsw(x),
            _ => self.range(a).is_within(Range::between(0, (ty.unsigned(-1) >> inner.max(1)) as i64)),
        };
        // (a << m) >> n => one shift by the difference, if no bit was lost;
        // (a << n) >> n => the low bits of a, extended with zeros or with their sign.
        match (op, width - amount) {
            _ if keeps_every_bit && inner >= amount => Some(self.binary_int(ShiftLeft, a, inner - amount)),
            _ if keeps_every_bit => Some(self.binary_int(op, a, amount - inner)),
            _ if inner != amount => None,
            (ShiftRightUnsigned, _) => Some(self.binary_int(And, a, all_ones_shifted)),
            (_, 8) => Some(self.unary(UnaryOp::SignExtend8, ty, a)),
            (_, 16) => Some(self.unary(UnaryOp::SignExtend16, ty, a)),
            (_, 32) => {
                let low = self.resize(a, Type::I32, true);
                Some(self.resize(low, ty, true))
            }
            _ => None,
        }
    }
}
