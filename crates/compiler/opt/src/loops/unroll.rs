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
use super::nest::{Nest, Shape};
use super::overlap::{Dangers, delay_stores};
use super::trips::{self, Division};
use crate::analysis::alias::Aliases;
use crate::remarks::Obstacle;
use crate::transform::clone::Cloner;
use crate::transform::ssa::merge_copies;
use crate::{Context, Settings};
use mcc_ir::{BinaryOp, Block, Condition, Edge, Function, Inst, Op, Terminator, Type, Value};
use rustc_hash::FxHashMap;

/// A body of more blocks than this spends its time in branches, which unrolling does not help.
const MOST_BLOCKS: usize = 4;
/// How many instructions a pragma may make of one loop.
const LARGEST_REQUEST: u32 = 4096;

/// The copies in a group of trips that were left over.
const SMALL_GROUP: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Usual,
    WithTests,
    LeftOvers,
}

/// Unrolls the small innermost loops, with a [test for overlap](super::overlap) where that frees loads from stores.
pub fn run(function: &mut Function, context: &Context) -> bool {
    unroll_loops(function, context, Mode::Usual)
}

/// The same, with more of those tests in the loops that are scaled up, where a trial shows whether they pay.
pub fn run_with_tests(function: &mut Function, context: &Context) -> bool {
    unroll_loops(function, context, Mode::WithTests)
}

/// Unrolls again, half as far, the loops that take what large groups leave over. Without this a loop of six
/// trips would run wholly rolled, and so be slower than at the usual scale.
pub fn run_on_left_overs(function: &mut Function, context: &Context) -> bool {
    unroll_loops(function, context, Mode::LeftOvers)
}

fn unroll_loops(function: &mut Function, context: &Context, mode: Mode) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let (mut unroller, mut aliases) = (Unroller::new(context), None);
    let shapes = if mode == Mode::LeftOvers { left_overs(function, &nest) } else { nest.shapes().collect() };
    for shape in shapes {
        let site = shape.site(function);
        let (counter, mut factor) = match plan(function, context, &shape) {
            Ok(plan) => plan,
            Err(obstacle) if mode != Mode::LeftOvers && shape.innermost && !shape.is_cold(function) => {
                context.missed(function, "unroll", site, "did not unroll the loop", obstacle);
                continue;
            }
            Err(_) => continue,
        };
        if mode == Mode::LeftOvers {
            let is_requested = shape.hint(function, context).copies.is_some();
            if is_requested || factor.trips.is_some() || factor.copies < 2 * SMALL_GROUP {
                continue;
            }
            factor.copies = SMALL_GROUP;
        }
        let what = if mode == Mode::LeftOvers { "the trips that are left over" } else { "the loop" };
        context.did(
            function,
            "unroll",
            site,
            format_args!("unrolled {what} into {}", counted_copies(factor.copies)),
        );
        let aliases = aliases.get_or_insert_with(|| Aliases::new(function, context));
        let dangers = Dangers::find(
            function,
            &shape,
            aliases,
            factor.copies,
            mode != Mode::Usual && shape.scale(function) > 1,
        )
        .unwrap_or_else(|obstacle| {
            context.missed(
                function,
                "overlap",
                site,
                "did not let the loads of later trips pass the stores",
                obstacle,
            );
            None
        });
        if dangers.as_ref().is_some_and(Dangers::needs_tests) {
            context.did(
                function,
                "overlap",
                site,
                "let the loads of later trips pass the stores, behind a test for overlap",
            );
        }
        let mut builder = shape.builder(function, context);
        let is_safe = dangers.as_ref().unwrap_or(&Dangers::NONE).are_absent(&mut builder);
        let (first, last) = unroller.unroll(function, &shape, &counter, factor, is_safe);
        if dangers.is_some() {
            delay_stores(function, first, last);
        }
    }
    unroller.finish(function)
}

/// The loops that follow a larger copy of themselves, and are expected to make about enough trips for a small group.
fn left_overs<'a>(function: &Function, nest: &'a Nest) -> Vec<Shape<'a>> {
    let scaled = Vec::from_iter(nest.shapes().filter(|shape| shape.innermost && shape.scale(function) > 1));
    let mut largest = FxHashMap::default();
    for shape in &scaled {
        let size = largest.entry(shape.site(function)).or_insert(0);
        *size = shape.size(function).max(*size);
    }
    let is_left_over = |shape: &Shape| {
        shape.size(function) * 2 <= largest[&shape.site(function)]
            && trips::mean(function, shape).is_some_and(|mean| mean.round() as u32 / SMALL_GROUP == 1)
    };
    scaled.into_iter().filter(is_left_over).collect()
}

/// The counter of a loop, and how far to unroll it.
fn plan(function: &mut Function, context: &Context, shape: &Shape) -> Result<(Counter, Factor), Obstacle> {
    if !shape.innermost {
        return Err("it holds another loop".into());
    }
    let requested = shape.hint(function, context).copies;
    let fitting = match requested {
        Some(copies) => Some(copies_allowed(function, shape, copies))
            .filter(|&copies| copies > 1)
            .ok_or("a pragma forbids it")?,
        None => copies_that_fit(function, context, shape)?,
    };
    let counter = Counter::find(function, shape).filter(|it| it.can_be_tested_on_entry(function, shape));
    let counter = counter.ok_or("its trips cannot be counted before it starts")?;
    let trips = counter.constant_trips(function, context, shape);
    if requested.is_some() {
        return Ok((counter, Factor { copies: fitting, trips }));
    } else if shape.is_cold(function) {
        return Err("it seldom runs".into());
    } else if waits_on_chain(function, context, shape) {
        return Err("each trip must wait for the last one's floating-point result anyway".into());
    }
    // With nothing left over, more copies cost no time.
    let most = shape.most_copies(function, context) * if trips.is_some() { 5 } else { 2 } / 2;
    Ok((counter, Factor::choose(trips, fitting.min(most)).ok_or("it makes too few trips")?))
}

/// As many of the `copies` that a pragma asks for as are within reason.
pub(super) fn copies_allowed(function: &Function, shape: &Shape, copies: u32) -> u32 {
    copies.min(LARGEST_REQUEST / shape.size(function).max(1))
}

/// "1 copy" or "4 copies".
pub(super) fn counted_copies(copies: u32) -> String {
    format!("{copies} {}", if copies == 1 { "copy" } else { "copies" })
}

/// How many copies of a loop the budget allows, if it is of a kind to be unrolled.
pub(super) fn copies_that_fit(
    function: &Function,
    context: &Context,
    shape: &Shape,
) -> Result<u32, Obstacle> {
    if !shape.innermost || shape.blocks.len() > MOST_BLOCKS {
        return Err("it has too many branches".into());
    } else if let Some(call) = shape.insts(function).find(|&inst| matches!(function[inst].op, Op::Call(_))) {
        return Err(Obstacle::from("it makes a call").blaming(call, "the call"));
    }
    // Branches lessen the gain, unless they skip most of the body: then the steps and the test are much of a trip.
    let always = shape.blocks.iter().filter(|&&block| shape.runs_every_trip(block));
    let is_mostly_skipped =
        always.map(|&block| function[block].insts.len()).sum::<usize>() * 2 <= shape.insts(function).count();
    let budget =
        shape.budget(function, context) / if shape.blocks.len() == 1 || is_mostly_skipped { 2 } else { 4 };
    let size = shape.size(function).max(1);
    if size > budget / 2 {
        Err(Obstacle::too_large("it has about", size, budget / 2))
    } else {
        Ok(budget / size)
    }
}

/// Whether all else that a trip does fits into the wait for a floating-point result. Then copies gain nothing.
fn waits_on_chain(function: &Function, context: &Context, shape: &Shape) -> bool {
    let Settings { float_latency, issue_width, .. } = *context.settings;
    // A store, or a load of a pointer, would add a wait of its own.
    let only_loads_floats =
        shape.insts(function).all(|inst| function[inst].op.is_pure() || function[inst].ty.is_float());
    let is_arithmetic =
        |&inst: &Value| function[inst].ty.is_float() && matches!(function[inst].op, Op::Binary(_) | Op::Fma);
    only_loads_floats
        && shape.insts(function).filter(is_arithmetic).count() == 1
        && shape.size(function) <= float_latency * issue_width
        && shape.has_float_chain(function)
}

/// How far to unroll a loop.
#[derive(Clone, Copy)]
pub(super) struct Factor {
    pub copies: u32,
    /// Those of the loop as it is, if they are constant.
    pub trips: Option<u64>,
}

impl Factor {
    /// Up to `most` copies: a divisor of the `trips` if one is large enough, or a power of two.
    pub fn choose(trips: Option<u64>, most: u32) -> Option<Factor> {
        let power = 1 << most.ilog2();
        let divisor = trips.and_then(|trips| (2..=most).rfind(|&copies| trips % u64::from(copies) == 0));
        let fills_a_group = power > 1 && trips.is_none_or(|trips| trips > u64::from(power));
        let copies = divisor.filter(|&copies| copies * 2 >= power).or(fills_a_group.then_some(power))?;
        Some(Factor { copies, trips })
    }

    /// This, or if it has fewer than `least` copies, a power of two that leaves some of many trips over.
    pub fn at_least(self, least: u32) -> Factor {
        let copies = least.next_power_of_two();
        let has_many = self.trips.is_some_and(|trips| trips > u64::from(copies) * 2);
        if self.copies < least && has_many { Factor { copies, ..self } } else { self }
    }
}

/// Unrolls loops that do not overlap each other, and then repairs SSA form once.
pub(super) struct Unroller<'a> {
    context: &'a Context<'a>,
    cloner: Cloner,
    copies: Vec<(Value, Value)>,
}

impl<'a> Unroller<'a> {
    pub fn new(context: &'a Context<'a>) -> Unroller<'a> {
        Unroller { context, cloner: Cloner::default(), copies: Vec::new() }
    }

    /// Returns whether anything was unrolled.
    pub fn finish(self, function: &mut Function) -> bool {
        if !self.copies.is_empty() {
            merge_copies(function, &self.copies);
        }
        !self.copies.is_empty()
    }

    /// Makes a loop of several copies, which runs only if `condition` is 1. Returns its first and last blocks.
    pub fn unroll(
        &mut self,
        function: &mut Function,
        shape: &Shape,
        counter: &Counter,
        Factor { copies: factor, trips: constant }: Factor,
        condition: Value,
    ) -> (Block, Block) {
        let division = trips::mean(function, shape).map(|mean| Division::new(mean, constant, factor));
        if function.as_int(condition) != Some(1)
            || constant.is_none_or(|trips| trips % u64::from(factor) != 0)
        {
            return self.unroll_with_remainder(function, shape, counter, factor, condition, division);
        }
        let (first, last) = shape.chain_copies(function, &mut self.cloner, factor, false, &mut self.copies);
        last.get_mut(function).target = first;
        shape.entry.get_mut(function).target = first;
        function[last.from].terminator.odds = division.map(|it| trips::odds_of_trips(shape, it.groups));
        (first, last.from)
    }

    fn unroll_with_remainder(
        &mut self,
        function: &mut Function,
        shape: &Shape,
        counter: &Counter,
        factor: u32,
        condition: Value,
        division: Option<Division>,
    ) -> (Block, Block) {
        let mut builder = shape.builder(function, self.context);
        let site = builder.site;
        let trips = counter.trips(&mut builder);
        let whole_groups = if factor.is_power_of_two() {
            builder.binary_int(BinaryOp::And, trips, -i64::from(factor))
        } else {
            let left_over = builder.binary_int(BinaryOp::RemUnsigned, trips, factor.into());
            builder.binary(BinaryOp::Sub, trips, left_over)
        };
        let may_enter = if builder.function.as_int(condition) == Some(1) {
            whole_groups
        } else {
            let has_groups = builder.compare_int(Condition::NotEqual, whole_groups, 0);
            builder.binary(BinaryOp::And, has_groups, condition)
        };
        let before_groups = builder.function.add_block();
        builder.block = before_groups;
        let end = counter.variable.after(&mut builder, whole_groups);

        let (first, last) = shape.chain_copies(function, &mut self.cloner, factor, false, &mut self.copies);
        let entry = shape.entry.get(function).clone();
        function[before_groups].terminator = Terminator::jump(Edge { target: first, ..entry.clone() }, site);
        function[shape.preheader()].terminator = Terminator::branch(may_enter, before_groups, entry, site);

        // After the last group, the loop's own test decides whether anything is left over.
        let again = Edge { target: first, ..last.get(function).clone() };
        last.get_mut(function).target = shape.header;
        let after_groups = function.add_block();
        let next = again.args[counter.variable.index];
        // Unless the loop itself tests it, the value after the last trip may have overflowed.
        function[next].no_signed_wrap &= counter.tests_next();
        let more = function
            .append(last.from, Inst::new(Op::Compare(Condition::NotEqual), Type::I32, &[next, end], site));
        let test = Terminator::branch(more, again, after_groups, site);
        function[after_groups].terminator = std::mem::replace(&mut function[last.from].terminator, test);

        if let Some(division) = division {
            function[shape.preheader()].terminator.odds = Some(division.has_groups);
            function[last.from].terminator.odds = Some(1.0 - 1.0 / division.groups.max(1.0));
            function[after_groups].terminator.odds = Some(trips::odds_of_leaving(shape, division.is_exact));
            function[shape.latch()].terminator.odds = Some(trips::odds_of_trips(shape, division.left_over));
        }
        (first, last.from)
    }
}
