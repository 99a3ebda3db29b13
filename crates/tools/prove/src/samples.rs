//! Values to fix a function's arguments at, when a proof for all of them is too hard.

use crate::generate::edge;
use fastrand::Rng;
use mcc_ir::{BinaryOp, Block, Function, Op, Type, Value};
use rustc_hash::FxHashSet;

/// A function that only computes folds to a constant, and needs no solver. Others need one for each sample.
const WITHOUT_MEMORY: usize = 400;
const WITH_MEMORY: usize = 5;

/// Lists of arguments. Pointers stay unknown, so that they may still overlap in any way.
pub fn arguments(function: &Function) -> Vec<Vec<Option<u64>>> {
    let only_computes = function.insts().all(|inst| function[inst].op.is_pure());
    let (pointers, mut random) = (pointers(function), Rng::with_seed(function.values.len() as u64));
    let mut draw = |&parameter: &Value| {
        let number = match (only_computes, random.u8(..4)) {
            (true, 0) => random.i64(..),
            (true, _) | (false, 0) => edge(&mut random, function[parameter].ty.bits()),
            // These make loops go round a few times.
            (false, _) => random.i64(0..12),
        };
        let bits = match function[parameter].ty {
            Type::F32 => (number as f32 / 4.0).to_bits().into(),
            Type::F64 => (number as f64 / 4.0).to_bits(),
            _ => number as u64,
        };
        (!pointers.contains(&parameter)).then_some(bits)
    };
    let count = if only_computes { WITHOUT_MEMORY } else { WITH_MEMORY };
    let samples = (0..count).map(|_| function[Block::ENTRY].parameters.iter().map(&mut draw).collect());
    samples.filter(|sample: &Vec<_>| sample.iter().any(Option::is_some)).collect()
}

/// The values from which the address of some load or store is made.
fn pointers(function: &Function) -> FxHashSet<Value> {
    let mut work = Vec::new();
    for inst in function.insts().map(|inst| &function[inst]) {
        match inst.op {
            Op::Load(_) | Op::Store(_) | Op::Fill { .. } => work.push(inst.args[0]),
            Op::Copy { .. } => work.extend(&inst.args),
            _ => {}
        }
    }
    let mut pointers = FxHashSet::default();
    while let Some(value) = work.pop() {
        if !pointers.insert(value) {
            continue;
        }
        work.extend(function.as_binary(value, BinaryOp::Offset).map(|(base, _)| base));
        for edge in function.blocks.values().flat_map(|block| &block.terminator.edges) {
            let place = function[edge.target].parameters.iter().position(|&parameter| parameter == value);
            work.extend(place.map(|place| edge.args[place]));
        }
    }
    pointers
}
