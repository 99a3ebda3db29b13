//! One division for both a quotient and a remainder: `a % b` is `a - a / b * b`.

use crate::transform::edit::prune;
use crate::{Builder, Context};
use mcc_ir::{BinaryOp, Function, Value};
use rustc_hash::FxHashMap;

/// Computes each remainder from the matching quotient, where one of the two dominates the other.
pub fn run(function: &mut Function, context: &Context) {
    let key = |function: &Function, value: Value, kinds: [BinaryOp; 2]| {
        (0..2).find_map(|kind| Some((kind, function.as_binary(value, kinds[kind])?)))
    };
    let (divisions, remainders) =
        ([BinaryOp::DivSigned, BinaryOp::DivUnsigned], [BinaryOp::RemSigned, BinaryOp::RemUnsigned]);
    let quotients: FxHashMap<_, Value> =
        function.insts().filter_map(|value| Some((key(function, value, divisions)?, value))).collect();
    if quotients.is_empty() {
        return;
    }
    let cfg = prune(function);
    let dominators = cfg.dominators();
    let mut is_placed = cranelift_entity::SecondaryMap::<Value, bool>::new();
    for &block in cfg.order() {
        for value in std::mem::take(&mut function[block].insts) {
            let pair = key(function, value, remainders).and_then(|key| Some((*quotients.get(&key)?, key.1)));
            let is_related = |&(quotient, _): &(Value, _)| {
                let home = function[quotient].block.unwrap();
                let is_below =
                    !is_placed[quotient] && cfg.is_reachable(home) && dominators.dominates(block, home);
                is_below || (is_placed[quotient] && dominators.dominates(home, block))
            };
            let pair = pair.filter(is_related);
            // A quotient that comes later moves up to its remainder, and is skipped in its old place.
            let next = pair.map_or(value, |(quotient, _)| quotient);
            if !std::mem::replace(&mut is_placed[next], true) {
                function[next].block = block.into();
                function[block].insts.push(next);
            }
            if let Some((quotient, (dividend, divisor))) = pair {
                let site = function[value].site;
                let mut builder = Builder::new(function, context, block, site);
                let product = builder.binary(BinaryOp::Mul, quotient, divisor);
                let remainder = builder.binary(BinaryOp::Sub, dividend, product);
                function.replace(value, remainder);
            }
        }
    }
    function.sweep();
}
