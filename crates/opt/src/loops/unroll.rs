//! Partial unrolling: a counted loop runs several iterations for each test.
//!
//! The copies share one step of each pointer, and give the scheduler independent work to hide
//! latencies with. The original loop stays, for the iterations that are left over:
//!
//! ```text
//! if (trips >= 4) { do { body; body; body; body; } while (i != end_of_fours); if (done) goto out; }
//! do body; while (!done);
//! ```
//!
//! If the trips are a constant that the factor divides, there is nothing left over.

use super::counter::Counter;
use super::flatten::constant_trips;
use super::nest::{Nest, Shape};
use crate::transform::clone::Cloner;
use crate::transform::ssa::merge_copies;
use crate::{Builder, Context};
use mcc_ir::{BinaryOp, Condition, Edge, Function, Inst, Op, Terminator, Type, Value};

/// The most copies, where the trips are unknown and where they are constant.
const MOST_COPIES: (u32, u32) = (4, 10);
/// A body of more blocks than this spends its time in branches, which unrolling does not help.
const MOST_BLOCKS: usize = 4;

/// Unrolls the small innermost loops.
pub fn run(function: &mut Function, context: &Context) {
    let Some(nest) = Nest::new(function) else { return };
    let (mut cloner, mut copies) = (Cloner::default(), Vec::new());
    for shape in nest.shapes().filter(|shape| shape.innermost && shape.blocks.len() <= MOST_BLOCKS) {
        let Some(counter) = Counter::find(function, &shape).filter(|_| !shape.has_call(function)) else {
            continue;
        };
        let budget = context.settings.unroll_budget / if shape.blocks.len() == 1 { 2 } else { 4 };
        let most = budget / shape.size(function).max(1);
        let trips = constant_trips(function, context, &shape, &counter);
        let power = 1 << most.clamp(1, if trips.is_some() { MOST_COPIES.1 } else { MOST_COPIES.0 }).ilog2();
        let divisor = trips
            .and_then(|trips| (2..=most.min(MOST_COPIES.1)).rfind(|&factor| trips % u64::from(factor) == 0));
        if let Some(factor) = divisor.filter(|&factor| factor * 2 >= power) {
            let (first, last) = shape.chain_copies(function, &mut cloner, factor, &mut copies);
            last.get_mut(function).target = first;
            shape.entry.get_mut(function).target = first;
        } else if power > 1 && trips.is_none_or(|trips| trips > u64::from(power)) {
            unroll_with_remainder(function, context, &shape, &counter, power, &mut cloner, &mut copies);
        }
    }
    if !copies.is_empty() {
        merge_copies(function, &copies);
        super::tidy(function, context);
    }
}

fn unroll_with_remainder(
    function: &mut Function,
    context: &Context,
    shape: &Shape,
    counter: &Counter,
    factor: u32,
    cloner: &mut Cloner,
    copies: &mut Vec<(Value, Value)>,
) {
    let span = function[shape.latch()].terminator.span;
    let mut builder = Builder::new(function, context, shape.preheader(), span);
    let trips = counter.trips(&mut builder);
    let whole_groups = builder.binary_int(BinaryOp::And, trips, -i64::from(factor));
    let before_groups = builder.function.add_block();
    builder.block = before_groups;
    let end = counter.variable.after(&mut builder, whole_groups);

    let (first, last) = shape.chain_copies(function, cloner, factor, copies);
    let entry = shape.entry.get(function).clone();
    function[before_groups].terminator = Terminator::jump(Edge { target: first, ..entry.clone() }, span);
    function[shape.preheader()].terminator = Terminator::branch(whole_groups, before_groups, entry, span);

    // After the last group, the loop's own test decides whether anything is left over.
    let again = Edge { target: first, ..last.get(function).clone() };
    last.get_mut(function).target = shape.header;
    let after_groups = function.add_block();
    let next = again.args[counter.variable.index];
    let more = function
        .append(last.from, Inst::new(Op::Compare(Condition::NotEqual), Type::I32, &[next, end], span));
    let test = Terminator::branch(more, again, after_groups, span);
    function[after_groups].terminator = std::mem::replace(&mut function[last.from].terminator, test);
}
