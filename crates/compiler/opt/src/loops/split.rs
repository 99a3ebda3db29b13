//! Index-set splitting: a loop that compares its counter with an invariant becomes a loop for each outcome.
//!
//! ```text
//! for (c = 0; c < n; c++) { if (c < w) A; else B; }     becomes     for (; c < min(n, w); c++) A;  for (; c < n; c++) B;
//! for (j = 0; j < n; j++) { if (j != i) A; else B; }    becomes     for (; j < min(n, i); j++) A;  B;  for (; j < n; j++) A;
//! ```
//!
//! Without the branch, what was conditional is sure to run, so it can be hoisted, versioned and unrolled.
//! Source: Allen and Kennedy, *Optimizing Compilers for Modern Architectures*, section 5.7.

use super::counter::Counter;
use super::nest::{Nest, Shape};
use crate::transform::clone::Cloner;
use crate::transform::edit::keep_only_edge;
use crate::transform::ssa::merge_copies;
use crate::{Builder, Context};
use mcc_ir::BinaryOp::{Add, Sub};
use mcc_ir::Condition::{self, *};
use mcc_ir::{Block, Edge, EdgeId, Exit, Function, Op, Terminator, Type, Value};

/// A loop that is known to be shorter would spend what it gains on starting twice.
const FEWEST_TRIPS: u64 = 16;

/// Splits each small innermost loop once.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let splits = Vec::from_iter(nest.shapes().filter_map(|shape| Split::find(function, context, shape)));
    let (mut cloner, mut copies) = (Cloner::default(), Vec::new());
    for split in &splits {
        split.carry_out(function, context, &mut cloner, &mut copies);
    }
    if !splits.is_empty() {
        merge_copies(function, &copies);
    }
    !splits.is_empty()
}

/// A branch that goes one way while `counter + lead` and `point` meet `condition`, which they do in the first trips.
struct Split<'a> {
    shape: Shape<'a>,
    counter: Counter,
    /// The edge that those trips take.
    first_way: EdgeId,
    lead: i64,
    condition: Condition,
    point: Value,
}

impl<'a> Split<'a> {
    fn find(function: &mut Function, context: &Context, shape: Shape<'a>) -> Option<Split<'a>> {
        let is_small = || shape.size(function) <= shape.budget(function, context) / 3;
        if !shape.innermost || shape.blocks.len() == 1 || !is_small() || shape.has_call(function) {
            return None;
        }
        // With one way out the first trip comes to the branch, so what that tests is not poison.
        let counter = Counter::find(function, &shape)
            .filter(|it| it.step.abs() == 1 && shape.exits(function).len() == 1)?;
        let is_sure = |&&block: &&Block| block != shape.latch() && shape.runs_every_trip(block);
        let split = shape
            .blocks
            .iter()
            .filter(is_sure)
            .find_map(|&block| Split::at(function, shape, counter, block))?;
        let is_short =
            counter.constant_trips(function, context, &shape).is_some_and(|trips| trips < FEWEST_TRIPS);
        (!is_short && !shape.is_cold(function)).then_some(split)
    }

    fn at(function: &Function, shape: Shape<'a>, counter: Counter, block: Block) -> Option<Split<'a>> {
        let terminator = Some(&function[block].terminator).filter(|it| it.exit == Exit::Branch)?;
        let (Op::Compare(condition), &[left, right]) =
            (function[terminator.args[0]].op, &function[terminator.args[0]].args[..])
        else {
            return None;
        };
        let (condition, moving, point) = if shape.is_invariant(function, left) {
            (condition.swapped(), right, left)
        } else {
            (condition, left, right)
        };
        let (variable, lead) = function.as_binary_with_int(moving, Add).unwrap_or((moving, 0));
        if variable != counter.variable.parameter
            || !shape.is_invariant(function, point)
            || counter.variable.is_pointer(function)
        {
            return None;
        }
        // An order changes only once if the counter does not wrap round.
        let changes_once = match condition {
            Equal | NotEqual => true,
            _ if condition.is_signed() => {
                counter.never_wraps(function, true) && (lead == 0 || function[moving].no_signed_wrap)
            }
            _ => counter.never_wraps(function, false) && lead == 0,
        };
        let holds_first = match condition {
            Equal | NotEqual => condition == NotEqual,
            _ => matches!(condition, Less | LessEqual | Below | BelowEqual) == (counter.step > 0),
        };
        let first_way = EdgeId { from: block, index: usize::from(!holds_first) };
        let condition = if holds_first { condition } else { condition.negated()? };
        changes_once.then_some(Split { shape, counter, first_way, lead, condition, point })
    }

    /// A copy makes the first trips, and the original the last.
    fn carry_out(
        &self,
        function: &mut Function,
        context: &Context,
        cloner: &mut Cloner,
        copies: &mut Vec<(Value, Value)>,
    ) {
        let Split { shape, counter, first_way, .. } = *self;
        shape.remark(function, context, "split", "split the loop where a test of its counter changes");
        let mut copy = |function: &mut Function, way: usize| {
            let ends = shape.chain_copies(function, cloner, 1, true, copies);
            keep_only_edge(function, cloner.block(first_way.from), way);
            ends
        };
        let (first, back) = copy(function, first_way.index);
        let mut rest = shape.header;
        if self.condition == NotEqual {
            let (middle, onward) = copy(function, 1 - first_way.index);
            onward.get_mut(function).target = std::mem::replace(&mut rest, middle);
            keep_only_edge(function, first_way.from, first_way.index);
        } else {
            keep_only_edge(function, first_way.from, 1 - first_way.index);
        }

        let entry = shape.entry.get(function).clone();
        let mut builder = shape.builder(function, context);
        let (has_any, trips) = self.first_trips(&mut builder);
        builder.require(has_any, Edge { target: rest, ..entry.clone() });
        let (end, site) = (counter.variable.after(&mut builder, trips), builder.site);
        builder.function[builder.block].terminator = Terminator::jump(Edge { target: first, ..entry }, site);

        // After the first trips, the loop's own test decides whether any are left.
        let again = back.get(builder.function).clone();
        back.get_mut(builder.function).target = rest;
        let next = again.args[counter.variable.index];
        // Unless the loop itself tests it, the value after the last trip may have overflowed.
        builder.function[next].no_signed_wrap &= counter.tests_next();
        builder.block = back.from;
        let (more, after) =
            (builder.append(Op::Compare(NotEqual), Type::I32, &[next, end]), builder.function.add_block());
        let test = Terminator::branch(more, again, after, site);
        function[after].terminator = std::mem::replace(&mut function[back.from].terminator, test);
    }

    /// Builds whether the first trip takes the first way, and if so, how many do.
    fn first_trips(&self, builder: &mut Builder) -> (Value, Value) {
        let start = builder.binary_int(Add, self.counter.variable.start, self.lead);
        let has_any = builder.compare(self.condition, start, self.point);
        let (low, high) = if self.counter.step > 0 { (start, self.point) } else { (self.point, start) };
        let distance = builder.binary(Sub, high, low);
        let distance = builder.resize(distance, Type::I64, false);
        let includes_point = matches!(self.condition, LessEqual | GreaterEqual | BelowEqual | AboveEqual);
        // Counting the trips after the first cannot overflow.
        let (later, all) =
            (builder.binary_int(Add, distance, i64::from(includes_point) - 1), self.counter.trips(builder));
        let all_later = builder.binary_int(Add, all, -1);
        let is_fewer = builder.compare(Below, later, all_later);
        let fewest = builder.select(is_fewer, later, all_later);
        (has_any, builder.binary_int(Add, fewest, 1))
    }
}
