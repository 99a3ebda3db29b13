//! Peeling: a loop's first or last trip moves out, where that settles a test in all the others.
//!
//! Code that treats the ends of an array apart tests for them in every trip. Without its two ends the
//! loop has no such test, so it can step pointers, be unrolled and be pipelined:
//!
//! ```text
//! for (i = 0; i < n; i++) { if (i > 0) A; B; if (i + 1 < n) C; }
//! B; C;   for (i = 1; i < n - 1; i++) { A; B; C; }   A; B;          each part behind a test of n
//! ```
//!
//! A test is *settled* if [`Knowledge`] decides it from what the counter must be in the other trips.

use super::counter::Counter;
use super::nest::{Nest, Shape};
use crate::simplify::knowledge::Knowledge;
use crate::transform::clone::Cloner;
use crate::transform::edit::keep_only_edge;
use crate::transform::ssa::merge_copies;
use crate::{Builder, Context};
use mcc_ir::{BinaryOp, Block, Condition, Edge, Exit, Function, Op, Terminator, Type, Value};

/// Peels the small innermost loops that gain from it.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    // Its tables are as long as the function, so the loops share it.
    let mut knowledge = Knowledge::default();
    let plans: Vec<_> =
        nest.shapes().filter_map(|shape| Plan::find(function, context, shape, &mut knowledge)).collect();
    if plans.is_empty() {
        return false;
    }
    let (mut cloner, mut copies) = (Cloner::default(), Vec::new());
    for plan in plans {
        plan.carry_out(function, context, &mut cloner);
        copies.extend_from_slice(cloner.pairs());
    }
    merge_copies(function, &copies);
    true
}

#[derive(Clone, Copy)]
enum End {
    First,
    Last,
}

/// Where a loop chooses between two things.
#[derive(Clone, Copy)]
enum Test {
    Branch(Block),
    Select(Value),
}

impl Test {
    /// Those of a loop, apart from that of its latch.
    fn all(function: &Function, shape: &Shape) -> Vec<Test> {
        let branches =
            |&block: &Block| block != shape.latch() && function[block].terminator.exit == Exit::Branch;
        let selects = shape.insts(function).filter(|&value| function[value].op == Op::Select);
        shape
            .blocks
            .iter()
            .copied()
            .filter(branches)
            .map(Test::Branch)
            .chain(selects.map(Test::Select))
            .collect()
    }

    fn condition(self, function: &mut Function) -> &mut Value {
        match self {
            Test::Branch(block) => &mut function[block].terminator.args[0],
            Test::Select(value) => &mut function[value].args[0],
        }
    }

    fn outcome(self, function: &mut Function, knowledge: &Knowledge) -> Option<bool> {
        let condition = *self.condition(function);
        knowledge.truth(function, condition)
    }
}

struct Plan<'a> {
    shape: Shape<'a>,
    counter: Counter,
    end: End,
    /// Each with its outcome in the trips that stay.
    settled: Vec<(Test, bool)>,
}

impl<'a> Plan<'a> {
    fn find(
        function: &mut Function,
        context: &Context,
        shape: Shape<'a>,
        knowledge: &mut Knowledge,
    ) -> Option<Plan<'a>> {
        if !shape.innermost || shape.size(function) > shape.budget(function, context) / 2 {
            return None;
        }
        let mut tests = Test::all(function, &shape);
        // With one way out, a trip that starts reaches the latch, so the latch's test may be made before it.
        if tests.is_empty() || shape.has_call(function) || shape.exits(function).len() > 1 {
            return None;
        }
        let counter = Counter::find(function, &shape)?;
        knowledge.forget_since(0);
        counter.assume_progress(function, knowledge, false);
        tests.retain(|test| test.outcome(function, knowledge).is_none());
        [End::First, End::Last].into_iter().find_map(|end| {
            let mark = knowledge.mark();
            match end {
                End::First => counter.assume_progress(function, knowledge, true),
                End::Last => assume_another_trip(function, &shape, &counter, knowledge),
            }
            let settle = |&test: &Test| Some((test, test.outcome(function, knowledge)?));
            let settled: Vec<_> = tests.iter().filter_map(settle).collect();
            knowledge.forget_since(mark);
            (!settled.is_empty()).then_some(Plan { shape, counter, end, settled })
        })
    }

    /// The copy becomes the peeled trip, and the original stays a loop.
    fn carry_out(&self, function: &mut Function, context: &Context, cloner: &mut Cloner) {
        let Plan { shape, .. } = self;
        let end = if matches!(self.end, End::First) { "first" } else { "last" };
        shape.remark(
            function,
            context,
            "peel",
            format_args!("peeled the {end} trip, which settles a test in the others"),
        );
        cloner.duplicate(function, shape.blocks);
        let (header, latch) = (cloner.block(shape.header), cloner.block(shape.latch()));
        match self.end {
            End::First => {
                shape.entry.get_mut(function).target = header;
                function[latch].terminator.edges[shape.back.index].target = shape.header;
            }
            End::Last => {
                keep_only_edge(function, latch, shape.back.index ^ 1);
                self.leave_early(function, context, header);
            }
        }
        for &(test, outcome) in &self.settled {
            *test.condition(function) = function.int(Type::I32, outcome.into());
        }
    }

    /// Makes both ways into the loop's header go to `last` instead, if the trip would not go round.
    fn leave_early(&self, function: &mut Function, context: &Context, last: Block) {
        let Plan { shape, counter, .. } = self;
        let site = function[shape.latch()].terminator.site;
        let mut builder = Builder::new(function, context, shape.preheader(), site);
        let test = counter.test_of_trip(&mut builder);
        for way_in in [shape.entry, shape.back] {
            let edge = way_in.get(builder.function).clone();
            builder.block = way_in.from;
            let goes_round = test(&mut builder, edge.args[counter.variable.index]);
            let other = Edge { target: last, ..edge.clone() };
            builder.function[way_in.from].terminator = Terminator::branch(goes_round, edge, other, site);
        }
    }
}

/// Assumes that this trip goes round, in each way that the loop's other tests might put that.
fn assume_another_trip(function: &mut Function, shape: &Shape, counter: &Counter, knowledge: &mut Knowledge) {
    knowledge.assume_edge(function, shape.back);
    let Some((condition, bound)) = counter.test_of_next(function) else { return };
    let (parameter, step) = (counter.variable.parameter, counter.step);
    // `i + 1 < n` is `i < n - 1`.
    let operands = shape.insts(function).flat_map(|value| function[value].args.iter().copied());
    let is_step_short = |&it: &Value| function.as_binary_with_int(it, BinaryOp::Add) == Some((bound, -step));
    let mut nearer: Vec<Value> = operands.filter(is_step_short).collect();
    if let Some(number) = function.as_int(bound) {
        let ty = function[bound].ty;
        nearer.push(function.int(ty, ty.wrap(number.wrapping_sub(step))));
    }
    for nearer in nearer {
        knowledge.assume_relation(function, condition, parameter, nearer);
    }
    // `i + 1 <= n` is `i < n`.
    let strict = match condition {
        Condition::LessEqual => Condition::Less,
        Condition::GreaterEqual => Condition::Greater,
        Condition::BelowEqual => Condition::Below,
        Condition::AboveEqual => Condition::Above,
        _ => return,
    };
    knowledge.assume_relation(function, strict, parameter, bound);
}
