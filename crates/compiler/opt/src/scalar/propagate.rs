//! Conditional propagation of constants and ranges.
//!
//! The analysis is optimistic: a block counts only once an edge that can be taken leads to it,
//! and a parameter has only the values that such edges have brought. So it finds that a flag
//! set only when it is already set stays clear, and that a counter from zero is never negative.
//! A range that keeps growing round a loop is *widened* to its limit, so a few sweeps settle.
//! Value numbering then does the rewriting, starting from the parameters' ranges.
//!
//! Source: Wegman and Zadeck, *Constant Propagation with Conditional Branches*.

use super::value_numbering::{Extension, walk};
use crate::Context;
use crate::analysis::range::{Range, operand_ranges};
use crate::simplify::knowledge::Knowledge;
use crate::transform::edit::{Flow, edge_taken};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{BinaryOp, Block, Condition, Edge, Exit, Function, Op, Value, table};

/// An analysis that has not settled after this many sweeps is thrown away.
const MAX_SWEEPS: usize = 16;
/// How often a back edge may add to a range before it is widened.
const EXACT_UNIONS: u8 = 2;

/// Simplifies with ranges that are known through loops.
pub fn run(function: &mut Function, context: &Context) {
    let flow = Flow::new(function);
    let initial = function.values.values().map(|inst| match inst.op {
        Op::Int(number) => Some(Range::exactly(number)),
        Op::Load(access) => Some(Range::loaded(access.memory, inst.ty)),
        Op::Parameter if inst.ty.is_int() && inst.block != Block::ENTRY.into() => None,
        _ => Some(Range::full(inst.ty)),
    });
    let mut solver = Solver {
        ranges: initial.collect(),
        reached: table(function.blocks.len()),
        unions: SecondaryMap::new(),
    };
    solver.reached[Block::ENTRY] = true;
    if (0..MAX_SWEEPS).all(|_| solver.sweep(function, &flow)) {
        solver.ranges.clear();
    }
    walk(function, context, &flow, &mut solver);
}

struct Solver {
    /// `None` for a parameter that nothing has reached.
    ranges: Vec<Option<Range>>,
    reached: SecondaryMap<Block, bool>,
    unions: SecondaryMap<Value, u8>,
}

impl Extension for Solver {
    fn parameter_range(&self, parameter: Value) -> Option<Range> {
        *self.ranges.get(parameter.index())?
    }
}

impl Solver {
    fn range(&self, value: Value) -> Range {
        self.ranges[value.index()].expect("a reached block's operands have been reached")
    }

    /// Returns whether a back edge changed anything.
    fn sweep(&mut self, function: &Function, flow: &Flow) -> bool {
        let mut unsettled = false;
        for &block in flow.cfg.order() {
            if !self.reached[block] {
                continue;
            }
            for &value in &function[block].insts {
                let inst = &function[value];
                if inst.op.is_pure() && inst.ty.is_int() {
                    let operands = &operand_ranges(&inst.args, |arg| self.range(arg))[..inst.args.len()];
                    self.ranges[value.index()] =
                        Some(Range::of_operation(inst.op, inst.ty, inst.no_signed_wrap, operands));
                }
            }
            let terminator = &function[block].terminator;
            let tested = terminator.args.first().map(|&tested| self.range(tested));
            let only = match terminator.exit {
                Exit::Branch => tested
                    .and_then(|range| range.decide(Condition::NotEqual, Range::exactly(0)))
                    .map(i64::from),
                _ => tested.and_then(Range::constant),
            };
            let only = only.map(|number| edge_taken(terminator, number));
            for (_, edge) in terminator
                .edges
                .iter()
                .enumerate()
                .filter(|&(index, _)| only.is_none_or(|only| only == index))
            {
                let leads_back = flow.cfg.position(edge.target) <= flow.cfg.position(block);
                unsettled |= self.follow(function, edge, leads_back) && leads_back;
            }
        }
        unsettled
    }

    /// Returns whether the target learned anything.
    fn follow(&mut self, function: &Function, edge: &Edge, leads_back: bool) -> bool {
        let mut changed = !std::mem::replace(&mut self.reached[edge.target], true);
        for (&arg, &parameter) in edge.args.iter().zip(&function[edge.target].parameters) {
            let (old, arriving) = (self.ranges[parameter.index()], self.range(arg));
            let mut new = old.map_or(arriving, |old| old.union(arriving));
            if let Some(old) = old.filter(|&old| leads_back && old != new) {
                let is_step = matches!(function[arg].op, Op::Binary(BinaryOp::Add | BinaryOp::Sub));
                self.unions[parameter] = self.unions[parameter].saturating_add(1);
                if is_step || self.unions[parameter] > EXACT_UNIONS {
                    // A mask, as on a narrow counter, bounds the argument whatever its operands come to.
                    let utmost = Knowledge::default().range(function, arg).union(new);
                    new = old.widened_to(new, function[arg].ty).intersection(utmost);
                }
            }
            changed |= self.ranges[parameter.index()].replace(new) != Some(new);
        }
        changed
    }
}
