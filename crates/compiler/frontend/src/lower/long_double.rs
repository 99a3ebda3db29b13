//! `long double`, which is IEEE 754 binary128 and has no instructions.
//!
//! Like a record, a value is the address of an object that holds it, and the psABI passes it as it
//! does a record of two words. Each value has an object of its own, which the optimiser takes apart.
//! Arithmetic calls the routines of libgcc, which the library defines too.

use super::builder::Builder;
use super::place::Place;
use crate::operator::{Arithmetic, Comparison};
use crate::real::{Precision, Real};
use crate::types::{Integer, Type};
use mcc_ir::{BinaryOp, Signature, Value};

const QUAD: Type = Type::LONG_DOUBLE;

impl Builder<'_, '_, '_> {
    fn new_long_double(&mut self) -> Value {
        self.temporary(QUAD).base
    }

    /// The low word and the high word of `value`.
    fn halves(&self, value: Value) -> [Place; 2] {
        [0, 8].map(|offset| Place { offset, punned: true, ..self.place_at(value, Type::LONG) })
    }

    fn join(&mut self, words: [Value; 2]) -> Value {
        let result = self.new_long_double();
        for (half, word) in self.halves(result).into_iter().zip(words) {
            self.store(half, word);
        }
        result
    }

    fn soft_float(&mut self, name: &'static str, result: Type, operands: &[(Value, Type)]) -> Value {
        let signature = Signature {
            parameters: operands.iter().filter_map(|&(_, ty)| self.parameter(ty)).collect(),
            results: self.parameter(result).into_iter().collect(),
            ..Signature::default()
        };
        let destination = result.is(QUAD).then(|| self.new_long_double());
        let arguments: Vec<_> = destination.into_iter().chain(operands.iter().map(|it| it.0)).collect();
        let call = self.call_routine(name, signature, &arguments);
        destination.unwrap_or(call)
    }

    pub fn long_double_constant(&mut self, real: Real) -> Value {
        let bits = real.bits(Precision::Quad);
        let words = [bits as i64, (bits >> 64) as i64].map(|word| self.long(word));
        self.join(words)
    }

    pub fn negate_long_double(&mut self, value: Value) -> Value {
        let [low, high] = self.halves(value).map(|half| self.load(half));
        let high = self.binary_with(BinaryOp::Xor, high, i64::MIN);
        self.join([low, high])
    }

    /// A value that is zero exactly if `value` is, and that an instruction can test.
    pub fn testable(&mut self, value: Value, ty: Type) -> Value {
        if !ty.is(QUAD) {
            return value;
        }
        let [low, high] = self.halves(value).map(|half| self.load(half));
        let unsigned = self.binary_with(BinaryOp::ShiftLeft, high, 1);
        self.binary(BinaryOp::Or, low, unsigned)
    }

    pub fn long_double_arithmetic(&mut self, operator: Arithmetic, left: Value, right: Value) -> Value {
        let name = match operator {
            Arithmetic::Add => "__addtf3",
            Arithmetic::Subtract => "__subtf3",
            Arithmetic::Multiply => "__multf3",
            _ => "__divtf3",
        };
        self.soft_float(name, QUAD, &[(left, QUAD), (right, QUAD)])
    }

    /// Each routine gives a number that compares with zero as `left` does with `right`.
    pub fn compare_long_doubles(&mut self, operator: Comparison, left: Value, right: Value) -> Value {
        let name = match operator {
            Comparison::Equal => "__eqtf2",
            Comparison::NotEqual => "__netf2",
            Comparison::Less => "__lttf2",
            Comparison::LessEqual => "__letf2",
            Comparison::Greater => "__gttf2",
            Comparison::GreaterEqual => "__getf2",
        };
        let order = self.soft_float(name, Type::INT, &[(left, QUAD), (right, QUAD)]);
        self.test_zero(operator, order)
    }

    /// Converts to or from `long double`. An integer goes by way of 64 bits.
    pub fn convert_long_double(&mut self, value: Value, from: Type, to: Type) -> Value {
        let other = if from.is(QUAD) { to } else { from };
        let (step, widen, narrow) = match self.types.as_integer(other) {
            None if other.is(Type::FLOAT) => (Type::FLOAT, "__extendsftf2", "__trunctfsf2"),
            None => (Type::DOUBLE, "__extenddftf2", "__trunctfdf2"),
            Some(Integer::UnsignedLong | Integer::UnsignedLongLong) => {
                (Type::SIZE, "__floatunditf", "__fixunstfdi")
            }
            Some(_) => (Type::LONG, "__floatditf", "__fixtfdi"),
        };
        if from.is(QUAD) {
            let narrowed = self.soft_float(narrow, step, &[(value, QUAD)]);
            return self.convert(narrowed, step, to);
        }
        let value = self.convert(value, from, step);
        self.soft_float(widen, QUAD, &[(value, step)])
    }
}
