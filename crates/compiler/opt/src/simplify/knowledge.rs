//! What a builder knows at its place in the function: ranges, and how values compare.
//!
//! A value's own range holds wherever the value does. What a branch teaches holds only
//! below it in the dominator tree, so it goes through a log and can be forgotten.

use crate::analysis::range::{Range, operand_ranges};
use cranelift_entity::SecondaryMap;
use mcc_ir::{BinaryOp, Condition, EdgeId, Exit, Function, Op, Value, table};
use rustc_hash::FxHashMap;

/// The ways in which two integers can stand, one bit each: equal, or less or
/// greater as signed combined with below or above as unsigned.
type Outcomes = u8;
const EQUAL: Outcomes = 0b00001;
const LESS: Outcomes = 0b00110;
const GREATER: Outcomes = 0b11000;
const BELOW: Outcomes = 0b01010;
const ABOVE: Outcomes = 0b10100;
const ANY: Outcomes = 0b11111;

fn outcomes(condition: Condition) -> Outcomes {
    match condition {
        Condition::Equal => EQUAL,
        Condition::NotEqual => LESS | GREATER,
        Condition::Less => LESS,
        Condition::LessEqual => LESS | EQUAL,
        Condition::Greater => GREATER,
        Condition::GreaterEqual => GREATER | EQUAL,
        Condition::Below => BELOW,
        Condition::BelowEqual => BELOW | EQUAL,
        Condition::Above => ABOVE,
        Condition::AboveEqual => ABOVE | EQUAL,
        _ => ANY,
    }
}

/// The pair in a fixed order, and the outcomes of it that satisfy the comparison.
fn normalise(condition: Condition, a: Value, b: Value) -> ((Value, Value), Outcomes) {
    if a <= b { ((a, b), outcomes(condition)) } else { ((b, a), outcomes(condition.swapped())) }
}

/// Ranges and relations.
#[derive(Default)]
pub struct Knowledge {
    ranges: SecondaryMap<Value, Option<Range>>,
    relations: FxHashMap<(Value, Value), Outcomes>,
    log: Vec<Earlier>,
}

enum Earlier {
    Range(Value, Option<Range>),
    Relation((Value, Value), Outcomes),
}

/// How far to look into the operands of a value whose range was never recorded.
const DEPTH: u32 = 3;

impl Knowledge {
    /// Knows nothing yet, but has room for the ranges of all of `function`.
    pub fn for_all_of(function: &Function) -> Knowledge {
        Knowledge { ranges: table(function.values.len()), ..Knowledge::default() }
    }

    /// The range of `value` here.
    #[inline]
    pub fn range(&self, function: &Function, value: Value) -> Range {
        self.ranges[value].unwrap_or_else(|| self.range_to_depth(function, value, DEPTH))
    }

    fn range_to_depth(&self, function: &Function, value: Value, depth: u32) -> Range {
        if let Some(range) = self.ranges[value] {
            return range;
        }
        let inst = &function[value];
        match inst.op {
            Op::Int(number) => Range::exactly(number),
            Op::Slot(_) => Range::between(1, i64::MAX),
            Op::Load(access) => Range::loaded(access.memory, inst.ty),
            Op::Alias => self.range_to_depth(function, function.resolve(value), depth),
            op if op.is_pure() && depth > 0 && inst.ty.is_int() => {
                let operands =
                    operand_ranges(&inst.args, |arg| self.range_to_depth(function, arg, depth - 1));
                Range::of_operation(op, inst.ty, inst.no_signed_wrap, &operands[..inst.args.len()])
            }
            _ => Range::full(inst.ty),
        }
    }

    /// Records the range that `value` has everywhere.
    pub fn define(&mut self, value: Value, range: Range) {
        self.ranges[value] = Some(range);
    }

    /// Records the range that `value` has from here on.
    pub fn set_here(&mut self, value: Value, range: Range) {
        let earlier = self.ranges[value].replace(range);
        self.log.push(Earlier::Range(value, earlier));
    }

    /// A mark to give to [`Knowledge::forget_since`].
    pub fn mark(&self) -> usize {
        self.log.len()
    }

    /// Forgets what was assumed since `mark`.
    pub fn forget_since(&mut self, mark: usize) {
        for earlier in self.log.drain(mark..).rev() {
            match earlier {
                Earlier::Range(value, range) => self.ranges[value] = range,
                Earlier::Relation(pair, ANY) => drop(self.relations.remove(&pair)),
                Earlier::Relation(pair, outcomes) => drop(self.relations.insert(pair, outcomes)),
            }
        }
    }

    /// Assumes from here on that `edge` was taken.
    pub fn assume_edge(&mut self, function: &mut Function, edge: EdgeId) {
        let terminator = &function[edge.from].terminator;
        match (&terminator.exit, terminator.args.first().copied()) {
            (Exit::Branch, Some(condition)) => {
                self.assume_to_depth(function, condition, edge.index == 0, DEPTH)
            }
            (Exit::Switch(cases), Some(tested)) if edge.index > 0 => {
                let number = cases[edge.index - 1];
                let case = function.int(function[tested].ty, number);
                self.assume_relation(function, Condition::Equal, tested, case);
            }
            _ => {}
        }
    }

    fn assume_to_depth(&mut self, function: &mut Function, value: Value, nonzero: bool, depth: u32) {
        let value = function.resolve(value);
        let zero = function.zero(function[value].ty);
        self.assume_relation(
            function,
            if nonzero { Condition::NotEqual } else { Condition::Equal },
            value,
            zero,
        );
        let (a, b) = match function[value].args[..] {
            [a, b] if depth > 0 => (function.resolve(a), function.resolve(b)),
            _ => return,
        };
        match (function[value].op, nonzero) {
            (Op::Compare(condition), _) if !condition.is_float() => {
                let condition = if nonzero { condition } else { condition.negated().unwrap_or(condition) };
                if b == zero && matches!(condition, Condition::Equal | Condition::NotEqual) {
                    self.assume_to_depth(function, a, condition == Condition::NotEqual, depth - 1);
                } else {
                    self.assume_relation(function, condition, a, b);
                }
            }
            (Op::Binary(BinaryOp::And), true) | (Op::Binary(BinaryOp::Or), false) => {
                self.assume_to_depth(function, a, nonzero, depth - 1);
                self.assume_to_depth(function, b, nonzero, depth - 1);
            }
            _ => {}
        }
    }

    /// Assumes from here on that `condition` holds between two integers.
    pub fn assume_relation(&mut self, function: &Function, condition: Condition, a: Value, b: Value) {
        let (pair, possible) = normalise(condition, a, b);
        let known = self.relations.entry(pair).or_insert(ANY);
        self.log.push(Earlier::Relation(pair, *known));
        *known &= possible;
        for (value, condition, other) in [(a, condition, b), (b, condition.swapped(), a)] {
            if !function[value].op.is_constant() {
                let range = self.range(function, value).given(condition, self.range(function, other));
                self.set_here(value, range);
            }
        }
    }

    /// Whether `condition` holds between two integers here, if that is known.
    pub fn decide(&self, function: &Function, condition: Condition, a: Value, b: Value) -> Option<bool> {
        let (pair, satisfying) = normalise(condition, a, b);
        let possible = if a == b { EQUAL } else { self.relations.get(&pair).copied().unwrap_or(ANY) };
        match (possible & satisfying, possible & !satisfying) {
            (0, _) => Some(false),
            (_, 0) => Some(true),
            _ => self.range(function, a).decide(condition, self.range(function, b)),
        }
    }

    /// Whether `value` is nonzero here, if that is known.
    pub fn truth(&self, function: &mut Function, value: Value) -> Option<bool> {
        let zero = function.zero(function[value].ty);
        self.decide(function, Condition::NotEqual, value, zero).or_else(|| match function[value].op {
            Op::Compare(condition) if !condition.is_float() => {
                let [a, b] = [0, 1].map(|index| function.resolve(function[value].args[index]));
                self.decide(function, condition, a, b)
            }
            _ => None,
        })
    }
}
