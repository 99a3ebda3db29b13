//! Value numbering with simplification: one walk down the dominator tree.
//!
//! Every pure instruction goes through the simplifying [`Builder`] again, which folds it,
//! rewrites it, or finds an equal one that dominates. Below a branch the builder also knows
//! how the test came out:
//!
//! ```text
//! b0: v1 = slt v0, 10;  branch v1, b1, b2
//! b1: v2 = slt v0, 20                          ; is 1
//! ```
//!
//! A branch that is decided cuts off its other edge at once, so the blocks behind it are
//! skipped, and a parameter that gets the same value on all remaining edges is that value.
//!
//! Source: Briggs, Cooper and Simpson, *Value Numbering*.

use crate::analysis::effects::Effects;
use crate::analysis::range::Range;
use crate::control::clean::fold_terminator;
use crate::transform::edit::{Flow, edge_taken, sweep_with_parameters};
use crate::{Builder, Context};
use cranelift_entity::SecondaryMap;
use mcc_ir::{Args, Block, EdgeId, Exit, Function, Op, Type, Value, table};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use std::borrow::Cow;

/// Simplifies every instruction, and removes those that repeat another.
pub fn run(function: &mut Function, context: &Context) {
    let flow = Flow::new(function);
    walk(function, context, &flow, &mut Plain);
}

/// What another pass adds to the walk.
pub trait Extension {
    /// What an analysis found out about a block parameter.
    fn parameter_range(&self, _parameter: Value) -> Option<Range> {
        None
    }

    /// Deals with an instruction that is not pure. Returns whether to keep it.
    fn visit(&mut self, builder: &mut Builder, inst: Value) -> bool {
        super::library_calls::simplify(builder, inst)
    }
}

struct Plain;

impl Extension for Plain {}

/// Numbers the values of `function`, with the help of `extension`. No edge changes until the end.
pub(crate) fn walk(function: &mut Function, context: &Context, flow: &Flow, extension: &mut dyn Extension) {
    let (site, replacements) = (function.span.into(), function.replacements());
    let outcomes = table(function.blocks.len());
    let mut builder = Builder::new(function, context, Block::ENTRY, site);
    builder.number_values(&flow.dominators);
    let mut walk = Walk { builder, flow, extension, outcomes, calls: FxHashMap::default() };
    let mut marks = Vec::new();
    let mut insts = Vec::new();
    for &block in flow.dominators.preorder() {
        let depth = flow.dominators.depth(block) as usize;
        if let Some(&mark) = marks.get(depth) {
            walk.builder.knowledge.forget_since(mark);
            marks.truncate(depth);
        }
        marks.push(walk.builder.knowledge.mark());
        walk.visit(block, &mut insts);
    }

    let outcomes = walk.outcomes;
    walk.builder.merge_twins();
    for &block in flow.cfg.order() {
        match outcomes[block] {
            Outcome::Dead => function[block] = Default::default(),
            _ => drop(fold_terminator(function, block)),
        }
    }
    if function.replacements() != replacements {
        sweep_with_parameters(function);
    }
}

/// Which edges out of a block can be taken.
#[derive(Clone, Copy, Default, PartialEq)]
enum Outcome {
    #[default]
    NotVisited,
    Dead,
    Only(usize),
    Any,
}

struct Walk<'a, 'b> {
    builder: Builder<'a>,
    flow: &'a Flow,
    extension: &'b mut dyn Extension,
    outcomes: SecondaryMap<Block, Outcome>,
    /// The latest call with each type, callee and arguments, among those that only compute.
    calls: FxHashMap<(Type, Args), Value>,
}

impl Walk<'_, '_> {
    fn visit(&mut self, block: Block, insts: &mut Vec<Value>) {
        let can_be_taken = |edge: &&EdgeId| match self.outcomes[edge.from] {
            Outcome::Dead => false,
            Outcome::Only(index) => index == edge.index,
            Outcome::NotVisited | Outcome::Any => true,
        };
        let all = self.flow.cfg.incoming(block);
        let edges: Cow<[EdgeId]> = if all.iter().all(|edge| can_be_taken(&edge)) {
            all.into()
        } else {
            all.iter().filter(can_be_taken).copied().collect()
        };
        let mut entries = edges.iter().filter(|edge| !self.flow.dominators.dominates(block, edge.from));
        let parent_is_dead =
            self.flow.dominators.parent(block).is_some_and(|up| self.outcomes[up] == Outcome::Dead);
        let is_visited = |edge: &EdgeId| self.outcomes[edge.from] != Outcome::NotVisited;
        self.builder.block = block;
        match (entries.next(), entries.next()) {
            _ if block == Block::ENTRY => {}
            // In a cycle with two ways in, only blocks still to come may lead here. They may be dead.
            (Some(_), _) if !parent_is_dead && !edges.iter().any(is_visited) => {}
            (Some(&first), second) if !parent_is_dead => {
                self.merge_parameters(block, &edges);
                if second.is_none() && self.outcomes[first.from] == Outcome::Any {
                    self.builder.knowledge.assume_edge(self.builder.function, first);
                }
            }
            _ => {
                self.outcomes[block] = Outcome::Dead;
                return;
            }
        }

        insts.clear();
        insts.append(&mut self.builder.function[block].insts);
        for &value in insts.iter() {
            if self.builder.function[value].op.is_pure() {
                self.builder.rebuild(value);
                continue;
            }
            self.builder.function.resolve_args(value);
            self.builder.site = self.builder.function[value].site;
            if let Some(earlier) = self.equal_call(value) {
                self.builder.replace(value, earlier);
            } else if self.extension.visit(&mut self.builder, value) {
                self.builder.function[block].insts.push(value);
            }
        }
        self.outcomes[block] = self.visit_terminator(block);
    }

    /// If `inst` is a call whose result depends on its arguments alone, an equal call that dominates it.
    fn equal_call(&mut self, inst: Value) -> Option<Value> {
        let (function, context) = (&*self.builder.function, self.builder.context);
        let Op::Call(signature) = function[inst].op else { return None };
        let Effects { reads, writes, volatile, .. } = Effects::of_call(function, context, inst);
        let only_computes = reads.is_empty() && writes.is_empty() && !volatile;
        if !only_computes
            || function.signatures[signature].results.len() != 1
            || context.primitive(function, inst).is_some()
        {
            return None;
        }
        let latest = self.calls.entry((function[inst].ty, function[inst].args.clone())).or_insert(inst);
        let home = function[*latest].block.expand();
        if *latest != inst
            && home.is_some_and(|home| self.flow.dominators.dominates(home, self.builder.block))
        {
            return Some(function.resolve(*latest));
        }
        *latest = inst;
        None
    }

    /// Replaces the parameters that equal a single argument or each other, and finds the ranges of the rest.
    fn merge_parameters(&mut self, block: Block, edges: &[EdgeId]) {
        let count = self.builder.function[block].parameters.len();
        if count == 0 {
            return;
        }
        let all_visited = edges.iter().all(|edge| self.outcomes[edge.from] != Outcome::NotVisited);
        let mut seen = FxHashMap::<SmallVec<[Option<Value>; 4]>, Value>::default();
        for place in 0..count {
            let function = &*self.builder.function;
            let (parameter, ty) =
                (function[block].parameters[place], function[function[block].parameters[place]].ty);
            let argument = |edge: &EdgeId| Some(function.resolve(edge.get(function).args[place]));
            let arguments: SmallVec<[_; 4]> =
                edges.iter().map(|edge| argument(edge).filter(|&a| a != parameter)).collect();
            let mut others = arguments.iter().flatten().copied();
            let first = others.next().expect("the way in does not pass the parameter to itself");
            if others.all(|other| other == first) {
                self.builder.replace(parameter, first);
                continue;
            }
            if ty.is_int() {
                let mut range = self.extension.parameter_range(parameter).unwrap_or(Range::full(ty));
                if all_visited {
                    let ranges = arguments.iter().flatten().map(|&argument| self.builder.range(argument));
                    range = ranges.reduce(Range::union).map_or(range, |joined| joined.intersection(range));
                }
                if let Some(number) = range.constant() {
                    let constant = self.builder.int(ty, number);
                    self.builder.replace(parameter, constant);
                    continue;
                }
                self.builder.knowledge.define(parameter, range);
            }
            if count > 1 {
                let twin = *seen.entry(arguments).or_insert(parameter);
                if twin != parameter {
                    // Either range may rest on a promise that only its own arguments made.
                    let range = self.builder.range(twin).union(self.builder.range(parameter));
                    self.builder.knowledge.define(twin, range);
                    self.builder.replace(parameter, twin);
                }
            }
        }
    }

    fn visit_terminator(&mut self, block: Block) -> Outcome {
        let builder = &mut self.builder;
        builder.function.resolve_terminator(block);
        let terminator = &builder.function[block].terminator;
        let tested = match (&terminator.exit, terminator.args.first().copied()) {
            (Exit::Branch, Some(condition)) => builder.simplify_condition(condition),
            (Exit::Switch(_), Some(tested)) => match builder.range(tested).constant() {
                Some(number) => builder.int(builder.ty(tested), number),
                None => tested,
            },
            _ => return Outcome::Any,
        };
        builder.function[block].terminator.args[0] = tested;
        match builder.function[tested].op {
            Op::Int(number) => Outcome::Only(edge_taken(&builder.function[block].terminator, number)),
            _ => Outcome::Any,
        }
    }
}
