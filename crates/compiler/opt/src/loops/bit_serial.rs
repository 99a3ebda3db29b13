//! Loops that work a bit at a time, as a CRC or a shift register does, become look-ups in a table.
//!
//! ```text
//! for (k = 0; k < 8; k++) x = x & 1 ? x >> 1 ^ c : x >> 1;       becomes       x = x >> 8 ^ table[x & 255];
//! ```
//!
//! The loop is run on [unknown bits](crate::analysis::bits). If its variables stay linear, each bit that goes in
//! flips a fixed *column* of the bits that come out. Most columns are one bit, and all those together are a shift.
//! The others are taken eight at a time, and a table holds the exclusive or of each subset of them.
//!
//! Needs: known trips, and branches that have become selects.
//! Source: Sarwate, *Computation of Cyclic Redundancy Checks via Table Look-Up*.

use super::nest::{Nest, Shape};
use crate::analysis::bits::{Bit, ONE, Word};
use crate::simplify::knowledge::Knowledge;
use crate::transform::edit::{edge_taken, keep_only_edge};
use crate::transform::table::Table;
use crate::{Builder, Context, Settings};
use mcc_ir::BinaryOp::{And, ShiftLeft, ShiftRightUnsigned, Xor};
use mcc_ir::{EdgeId, Function, Module, Op, Type, Value};
use rustc_hash::FxHashMap;

/// Fewer trips are as quick as a look-up.
const TRIPS: std::ops::RangeInclusive<u32> = 4..=64;
const LARGEST_LOOP: u32 = 40;
/// How many bits index a table, and the most look-ups for one loop.
const INDEX_BITS: usize = 8;
const MOST_LOOK_UPS: usize = 4;

/// The tables made so far, by their type and columns.
type Tables = FxHashMap<(Type, Vec<i64>), Table>;

/// Replaces such loops in every function, and adds their tables to the module.
pub fn run(module: &mut Module, settings: &Settings) {
    let may_gain = |function: &Function| {
        let has = |op| function.insts().any(|inst| function[inst].op == op);
        !settings.optimise_for_size && has(Op::Binary(Xor))
    };
    let (mut functions, mut tables) = (std::mem::take(&mut module.functions), Tables::default());
    // The module grows meanwhile, so the builder is shown only its symbols.
    let no_module = Module { symbols: module.symbols.clone(), ..Module::default() };
    let context = Context::declared(&no_module, &[], settings);
    for function in functions.iter_mut().filter(|function| may_gain(function)) {
        let Some(nest) = Nest::new(function) else { continue };
        for shape in nest.shapes().filter(|shape| shape.innermost) {
            let Some((variables, exit)) = plan(function, &shape) else { continue };
            let mut builder = shape.builder(function, &context);
            let values = variables.iter().map(|it| it.build(&mut builder, module, &mut tables)).collect();
            shape.entry.get_mut(function).args = values;
            context.did(
                function,
                "bit-serial",
                function[exit.from].terminator.site,
                "replaced the loop by a look-up in a table",
            );
            keep_only_edge(function, exit.from, exit.index);
        }
    }
    module.functions = functions;
}

/// How to compute the header's parameters as they are in its last run, and the edge by which the loop then leaves.
fn plan(function: &Function, shape: &Shape) -> Option<(Vec<Recipe>, EdgeId)> {
    if shape.insts(function).any(|inst| !function[inst].op.is_pure()) || shape.size(function) > LARGEST_LOOP {
        return None;
    }
    let mut run = Run { function, shape, words: FxHashMap::default(), inputs: Vec::new(), unknowns: 0 };
    let (last, exit) = run.finish()?;
    let recipes = Vec::from_iter(last.iter().map(|word| Recipe::new(word, &run.inputs)));
    let look_ups: usize = recipes.iter().map(|recipe| recipe.look_ups.len()).sum();
    (1..=MOST_LOOK_UPS).contains(&look_ups).then_some((recipes, exit))
}

/// A run of a loop on unknown bits.
struct Run<'a> {
    function: &'a Function,
    shape: &'a Shape<'a>,
    /// The values of the loop that are linear, and the inputs.
    words: FxHashMap<Value, Word>,
    /// The values from before the loop that it has read, each with an unknown for every bit that may be set.
    inputs: Vec<(Value, Word)>,
    unknowns: u32,
}

impl Run<'_> {
    /// The header's parameters in its last run, and the way out.
    fn finish(&mut self) -> Option<(Vec<Word>, EdgeId)> {
        let (function, mut way, mut last, mut trips) = (self.function, self.shape.entry, Vec::new(), 0);
        while self.shape.contains(way.get(function).target) {
            let edge = way.get(function);
            let args: Vec<Word> = edge.args.iter().map(|&arg| self.word(arg)).collect::<Option<_>>()?;
            if edge.target == self.shape.header {
                (last, trips) = (args.clone(), trips + u32::from(way == self.shape.back));
            }
            let block = &function[edge.target];
            self.words.extend(block.parameters.iter().copied().zip(args));
            for &inst in &block.insts {
                let args: Vec<Word> =
                    function[inst].args.iter().map(|&arg| self.word(arg)).collect::<Option<_>>()?;
                let (op, ty) = (function[inst].op, Some(function[inst].ty).filter(|ty| ty.is_int())?);
                self.words.insert(inst, Word::apply(op, ty, &Vec::from_iter(&args))?);
            }
            let index = match block.terminator.args.first() {
                _ if trips > *TRIPS.end() => return None,
                Some(&tested) => edge_taken(&block.terminator, self.word(tested)?.as_constant()?),
                None => 0,
            };
            way = EdgeId { from: edge.target, index };
        }
        TRIPS.contains(&trips).then_some((last, way))
    }

    fn word(&mut self, value: Value) -> Option<Word> {
        let ty = Some(self.function[value].ty).filter(|ty| ty.is_int())?;
        if let Some(number) = self.function.as_int(value) {
            return Some(Word::constant(ty, number));
        }
        if !self.words.contains_key(&value) {
            let range = Knowledge::default().range(self.function, value);
            let width =
                if range.is_non_negative() { i64::BITS - range.max.leading_zeros() } else { ty.bits() };
            let first = self.unknowns;
            self.unknowns = Some(first + width).filter(|&count| count < Bit::BITS)?;
            let word = Word::new(ty, |at| if at < width as usize { 1 << (first as usize + at) } else { 0 });
            self.inputs.push((value, word.clone()));
            self.words.insert(value, word);
        }
        self.words.get(&value).cloned()
    }
}

/// A linear word, as the exclusive or of a constant, some shifts and some look-ups.
struct Recipe {
    ty: Type,
    constant: i64,
    /// An input, how far left it is shifted, and the mask of the result.
    shifts: Vec<(Value, i64, i64)>,
    look_ups: Vec<LookUp>,
}

/// The columns of a table, and the inputs whose bits index it, each with the lowest of those.
type LookUp = (Vec<i64>, Vec<(Value, usize)>);

impl Recipe {
    fn new(word: &Word, inputs: &[(Value, Word)]) -> Recipe {
        let ty = word.ty();
        let mut recipe = Recipe { ty, constant: word.column(ONE), shifts: Vec::new(), look_ups: Vec::new() };
        for (input, bits) in inputs {
            let mut columns = Vec::from_iter(bits.0.iter().map(|&unknown| word.column(unknown)));
            let distances = Vec::from_iter(columns.iter().zip(0..).map(|(&column, from)| {
                ty.unsigned(column).is_power_of_two().then(|| i64::from(column.trailing_zeros()) - from)
            }));
            let count = |distance: &i64| distances.iter().filter(|&&other| other == Some(*distance)).count();
            if let Some(usual) = distances.iter().flatten().copied().max_by_key(count) {
                let shifted = (0..columns.len()).filter(|&from| distances[from] == Some(usual));
                let mask = shifted.fold(0, |mask, from| mask | std::mem::take(&mut columns[from]));
                recipe.shifts.push((*input, usual, mask));
            }
            while let Some(lowest) = columns.iter().position(|&column| column != 0) {
                let mut window =
                    Vec::from_iter(columns[lowest..].iter_mut().take(INDEX_BITS).map(std::mem::take));
                while window.pop_if(|column| *column == 0).is_some() {}
                // Where the data goes in beside the sum, both have the same columns.
                match recipe.look_ups.iter_mut().find(|(other, _)| *other == window) {
                    Some((_, indices)) => indices.push((*input, lowest)),
                    None => recipe.look_ups.push((window, vec![(*input, lowest)])),
                }
            }
        }
        recipe
    }

    fn build(&self, builder: &mut Builder, module: &mut Module, tables: &mut Tables) -> Value {
        let mut result = builder.int(self.ty, self.constant);
        for &(input, distance, mask) in &self.shifts {
            let shifted = shift(builder, input, distance, self.ty);
            let masked = builder.binary_int(And, shifted, mask);
            result = builder.binary(Xor, result, masked);
        }
        for (columns, indices) in &self.look_ups {
            let mut index = builder.int(Type::I32, 0);
            for &(input, lowest) in indices {
                let shifted = shift(builder, input, -(lowest as i64), Type::I32);
                index = builder.binary(Xor, index, shifted);
            }
            let index = builder.binary_int(And, index, (1 << columns.len()) - 1);
            let table = tables.entry((self.ty, columns.clone())).or_insert_with(|| {
                let entry = |subset: usize| {
                    let members = (0..columns.len()).filter(|member| subset >> member & 1 == 1);
                    Op::Int(members.fold(0, |sum, member| sum ^ columns[member]))
                };
                Table::add(module, ".Lbits", &Vec::from_iter((0..1 << columns.len()).map(entry)), self.ty)
            });
            let entry = table.load(builder, index);
            result = builder.binary(Xor, result, entry);
        }
        result
    }
}

/// `value` as `ty`, shifted left by a `distance` that may be negative.
fn shift(builder: &mut Builder, value: Value, distance: i64, ty: Type) -> Value {
    let lowered = builder.binary_int(ShiftRightUnsigned, value, (-distance).max(0));
    let resized = builder.resize(lowered, ty, false);
    builder.binary_int(ShiftLeft, resized, distance.max(0))
}
