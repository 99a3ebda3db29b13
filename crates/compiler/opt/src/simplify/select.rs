//! Rules for `select`, and for the conditions of selects and branches.

use super::Builder;
use crate::analysis::range::Range;
use mcc_ir::{BinaryOp, Condition, Op, Type, UnaryOp, Value};

impl Builder<'_> {
    /// The simplest value that is zero exactly when `condition` is.
    pub fn simplify_condition(&mut self, mut condition: Value) -> Value {
        loop {
            if let Some(holds) = self.knowledge.truth(self.function, condition) {
                return self.int(Type::I32, holds.into());
            }
            condition = match (self.op(condition), &self.function[condition].args[..]) {
                (Op::Compare(Condition::NotEqual), &[a, b]) if self.number(b) == Some(0) => a,
                (Op::Unary(UnaryOp::SignExtend | UnaryOp::ZeroExtend), &[a]) => a,
                (Op::Slot(_), _) => return self.int(Type::I32, 1),
                (Op::Symbol(symbol), _) if self.context.known_size(symbol).is_some() => {
                    return self.int(Type::I32, 1);
                }
                _ => return condition,
            };
        }
    }

    pub(super) fn simplify_select(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let (ty, simpler) = (self.ty(x), self.simplify_condition(condition));
        // 0 ? x : y => y;  1 ? x : y => x;  c ? x : x => x;  c != 0 ? x : y => c ? x : y
        match self.number(simpler) {
            Some(0) => return Some(y),
            Some(_) => return Some(x),
            None if x == y => return Some(x),
            None if simpler != condition => return Some(self.select(simpler, x, y)),
            None => {}
        }
        if let (Op::Compare(test), &[a, b]) = (self.op(condition), &self.function[condition].args[..]) {
            if test == Condition::Equal && self.number(b) == Some(0) {
                return Some(self.select(a, y, x)); // a == 0 ? x : y => a ? y : x
            }
            // Equal pointers may still point into different objects, so this is only for `I32`.
            if ty == Type::I32 && ((a, b) == (x, y) || (a, b) == (y, x)) {
                // x == y ? x : y => y;  x != y ? x : y => x
                match test {
                    Condition::Equal => return Some(y),
                    Condition::NotEqual => return Some(x),
                    _ => {}
                }
            }
        }
        // c ? (c ? a : b) : y => c ? a : y
        let arm = |value: Value, index: usize| {
            let inst = &self.function[value];
            if inst.op == Op::Select && inst.args[0] == condition { inst.args[index] } else { value }
        };
        let (then, otherwise) = (arm(x, 1), arm(y, 2));
        if (then, otherwise) != (x, y) {
            return Some(self.select(condition, then, otherwise));
        }
        if x == condition && self.number(y) == Some(0) {
            return Some(x); // c ? c : 0 => c
        }
        self.select_as_arithmetic(condition, x, y)
    }

    /// `c ? n + 1 : n` is `n + (c != 0)`.
    fn select_as_arithmetic(&mut self, condition: Value, x: Value, y: Value) -> Option<Value> {
        let is_successor = |a: Value, b: Value| match (self.number(a), self.number(b)) {
            (Some(a), Some(b)) => a.wrapping_sub(b) == 1,
            _ => !self.context.settings.cheap_selects && self.with_number(a, BinaryOp::Add) == Some((b, 1)),
        };
        let (test, base) = match (is_successor(x, y), is_successor(y, x)) {
            (true, _) => (Condition::NotEqual, y),
            (_, true) => (Condition::Equal, x),
            _ => return None,
        };
        let flag = self.compare_int(test, condition, 0);
        let flag = self.resize(flag, self.ty(x), true);
        Some(self.binary(BinaryOp::Add, flag, base))
    }

    /// The range of a select, each arm limited by the comparison that picks it, as in a minimum.
    pub(super) fn range_of_choice(&self, condition: Value, x: Value, y: Value) -> Range {
        let limited = |arm: Value, holds: bool| {
            let (Op::Compare(test), &[a, b]) = (self.op(condition), &self.function[condition].args[..])
            else {
                return self.range(arm);
            };
            match if holds { Some(test) } else { test.negated() } {
                Some(test) if arm == a => self.range(a).given(test, self.range(b)),
                Some(test) if arm == b => self.range(b).given(test.swapped(), self.range(a)),
                _ => self.range(arm),
            }
        };
        limited(x, true).union(limited(y, false))
    }
}
