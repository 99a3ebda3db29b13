//! Unroll and jam: several trips of an outer loop share one run of its inner loop.
//!
//! ```text
//! for (j) { s = 0; for (k) s += a[k] * b[k][j]; c[j] = s; }          becomes
//! for (j by 2) { s = t = 0; for (k) s += a[k] * b[k][j], t += a[k] * b[k][j + 1]; c[j] = s, c[j + 1] = t; }
//! ```
//!
//! A sum must be added in order, so unrolling the inner loop leaves one long chain. Jamming gives
//! several chains that can overlap, and loads what they share once.
//!
//! Needs: a [simple nest](super::dependence). The heads and inner loops of later trips pass the inner loops
//! and tails of earlier ones, so they must not use a value from there, nor touch the same bytes.
//! Source: Callahan, Cocke and Kennedy, *Estimating Interlock and Improving Balance for Pipelined Architectures*.

use super::counter::Induction;
use super::dependence::{Place, Reference, SimpleNest, magnitude};
use super::nest::{Nest, Shape};
use super::overlap::delay_stores;
use super::unroll::{Factor, Unroller};
use crate::Context;
use crate::analysis::alias::Aliases;
use crate::remarks::Obstacle;
use crate::transform::edit::append_all;
use mcc_ir::{BinaryOp, Block, Condition, Edge, Function, Inst, Terminator, Type, Value};

/// Steps of at least this many bytes reach another line of the cache in every trip.
const LINE: u64 = 64;
/// The lines of a column this long are partly gone from the cache when the next column comes back to them.
const LONG_COLUMN: u64 = 192;
/// How many trips are jammed to fill a line. Each may hold a register.
const FEWEST_IN_LINE: u32 = 8;
const MOST_IN_LINE: u32 = 16;

/// An outer loop that has been unrolled.
struct Unrolled {
    header: Block,
    factor: u32,
    /// The edge by which the inner loop goes round.
    way_round: usize,
    /// For each parameter of the header that is an induction variable, how it steps.
    steps: Vec<Option<Inst>>,
    /// For each parameter of the inner loop, whether it is the same in every trip of the outer one.
    is_shared: Vec<bool>,
    /// Whether the stores of each copy may wait for the loads of the later ones.
    delays_stores: bool,
}

/// Jams every nest that allows it, and gains by it.
pub fn run(function: &mut Function, context: &Context) -> bool {
    jam(function, context, Width::Usual)
}

/// Jams the nests that walk down long columns, far enough to use the whole of each line that the cache fetches.
/// That does for the caches what interchanging the two loops would. Short columns, and those left over, stay as they are.
pub fn run_on_columns(function: &mut Function, context: &Context) -> bool {
    jam(function, context, Width::Line)
}

#[derive(Clone, Copy, PartialEq)]
enum Width {
    Usual,
    Line,
}

fn jam(function: &mut Function, context: &Context, width: Width) -> bool {
    let Some(loops) = Nest::new(function) else { return false };
    let mut nests = Vec::new();
    for inner in loops.shapes().filter(|shape| shape.innermost) {
        let Some(outer) = inner.parent() else { continue };
        match SimpleNest::around(function, inner) {
            Some(nest) => nests.push(nest),
            None if context.settings.logs_remarks
                && inner.has_float_chain(function)
                && !outer.is_cold(function) =>
            {
                let reason = "it is not two counted loops without branches or calls, whose inner trips are always the same";
                context.missed(function, "jam", outer.site(function), "did not jam the nest", reason.into());
            }
            None => {}
        }
    }
    let (mut unroller, mut unrolled, mut aliases) = (Unroller::new(context), Vec::new(), None);
    for nest in &nests {
        let SimpleNest { outer, inner, .. } = nest;
        let factor = if width == Width::Line {
            line_factor(function, context, nest)
        } else {
            usual_factor(function, context, nest)
        };
        let Some(factor) = factor else { continue };
        let aliases = aliases.get_or_insert_with(|| Aliases::new(function, context));
        let mut condition = match permit_by_aliases(function, aliases, nest, factor) {
            Ok(condition) => condition,
            Err(obstacle) => {
                context.missed(function, "jam", outer.site(function), "did not jam the nest", obstacle);
                continue;
            }
        };
        if width == Width::Line {
            let mut builder = outer.builder(function, context);
            let rows = nest.inner_counter.trips(&mut builder);
            let is_long = builder.compare_int(Condition::AboveEqual, rows, LONG_COLUMN as i64);
            condition = builder.binary(BinaryOp::And, condition, is_long);
        }
        let rows_differ = rows_differ(function, aliases, nest);
        if let Some(test) = rows_differ {
            condition = outer.builder(function, context).binary(BinaryOp::And, condition, test);
        }
        let when = if width == Width::Line { " if its columns are long" } else { "" };
        outer.remark(
            function,
            context,
            "jam",
            format_args!("jammed {} trips into one inner loop{when}", factor.copies),
        );
        let (steps, is_shared) = (outer_steps(function, outer), shared_parameters(function, outer, inner));
        let (header, _) = unroller.unroll(function, outer, &nest.outer_counter, factor, condition);
        unrolled.push(Unrolled {
            header,
            factor: factor.copies,
            way_round: inner.back.index,
            steps,
            is_shared,
            delays_stores: rows_differ.is_some(),
        });
    }
    let changed = unroller.finish(function);
    if changed {
        for nest in &unrolled {
            nest.fuse(function);
        }
        function.sweep();
    }
    changed
}

/// Whether [`run`] would jam the nest round `inner`. It may leave unused instructions behind.
pub(super) fn accepts(function: &mut Function, aliases: &Aliases, inner: Shape) -> bool {
    SimpleNest::around(function, inner).is_some_and(|nest| {
        usual_factor(function, aliases.context(), &nest)
            .is_some_and(|factor| permit_by_aliases(function, aliases, &nest, factor).is_ok())
    })
}

/// How far to jam `nest`, if that would gain.
pub(super) fn usual_factor(function: &mut Function, context: &Context, nest: &SimpleNest) -> Option<Factor> {
    let outer = &nest.outer;
    let most = (outer.budget(function, context) / outer.size(function).max(1))
        .clamp(1, outer.most_copies(function, context));
    let most = most.min(nest.inner.copies_that_fit(function));
    let trips = nest.outer_counter.constant_trips(function, context, outer);
    let factor = Factor::choose(trips, most)?.at_least(most * 3 / 4);
    let steps = steps(function, context, nest)?;
    // The inner loop waits on a chain, repeats an access of the last outer trip, or walks down a column.
    let gains = nest.inner.has_float_chain(function)
        || steps.iter().any(|&[outer, inner]| {
            (outer == Some(0) && inner != Some(0)) || column_width([outer, inner]).is_some()
        });
    let is_jammed = |first: &Reference| {
        let neighbours = nest
            .references
            .iter()
            .filter(|it| it.location.pointer == first.location.pointer && it.place == Place::Inner);
        neighbours.count() >= FEWEST_IN_LINE as usize && steps.iter().any(|&[outer, _]| outer == Some(LINE))
    };
    (gains && !nest.references.iter().any(is_jammed)).then_some(factor)
}

/// How many trips of `nest` fill a line, if it walks down columns that may be long.
fn line_factor(function: &mut Function, context: &Context, nest: &SimpleNest) -> Option<Factor> {
    let rows = nest.inner_counter.constant_trips(function, context, &nest.inner);
    let width = steps(function, context, nest)?.into_iter().filter_map(column_width).max()?;
    let copies = ((LINE / width.max(1)) as u32).min(MOST_IN_LINE);
    let trips = nest.outer_counter.constant_trips(function, context, &nest.outer);
    let is_worthwhile = copies >= FEWEST_IN_LINE
        && copies * nest.outer.size(function) <= nest.outer.budget(function, context) * 2
        && rows.is_none_or(|rows| rows >= LONG_COLUMN)
        && trips.is_none_or(|trips| trips >= copies.into());
    is_worthwhile.then_some(Factor { copies, trips })
}

/// The sizes of the outer and inner steps of each linear access in the inner loop, where they are constants.
/// Gives nothing if the nest is to be left alone.
fn steps(function: &mut Function, context: &Context, nest: &SimpleNest) -> Option<Vec<[Option<u64>; 2]>> {
    if nest.outer.is_cold(function) || nest.outer.hint(function, context).copies.is_some() {
        return None;
    }
    let (length, mut steps) = (function[nest.outer.preheader()].insts.len(), Vec::new());
    for reference in nest.references.iter().filter(|it| it.place == Place::Inner) {
        if let Some(sweep) = nest.sweep(function, context, reference.location.pointer, Place::Inner) {
            steps.push([sweep.outer, sweep.inner].map(|step| function.as_int(step).map(i64::unsigned_abs)));
        }
    }
    function[nest.outer.preheader()].insts.truncate(length);
    Some(steps)
}

/// The bytes from one column to the next, if an access with these steps walks down columns.
fn column_width([outer, inner]: [Option<u64>; 2]) -> Option<u64> {
    outer.filter(|&step| (1..LINE).contains(&step) && inner.is_none_or(|step| step >= LINE))
}

fn permit_by_aliases(
    function: &mut Function,
    aliases: &Aliases,
    nest: &SimpleNest,
    factor: Factor,
) -> Result<Value, Obstacle> {
    permit(function, aliases.context(), nest, factor, |function, first, second| {
        let moved = if second.is_store { second.location.as_target() } else { second.location };
        aliases.may_overlap(function, &first.location.anywhere_in_object(), &moved.anywhere_in_object())
    })
}

/// Builds a value before `nest` that says whether it is safe to jam it so far.
/// `may_meet` says whether two references may be to the same object.
pub(super) fn permit(
    function: &mut Function,
    context: &Context,
    nest: &SimpleNest,
    factor: Factor,
    may_meet: impl Fn(&Function, &Reference, &Reference) -> bool,
) -> Result<Value, Obstacle> {
    if uses_earlier_trip(function, &nest.outer) {
        return Err("its inner loop needs a value from the last outer trip".into());
    }
    let length = function[nest.outer.preheader()].insts.len();
    keeps_dependences(function, context, nest, factor.copies, may_meet)
        .inspect_err(|_| function[nest.outer.preheader()].insts.truncate(length))
}

/// Whether the head or the inner loop uses a value that the last trip of `outer` passed on.
fn uses_earlier_trip(function: &Function, outer: &Shape) -> bool {
    let variables = Induction::all(function, outer);
    let is_passed_on = |value: Value| {
        function[outer.header].parameters.contains(&value) && variables.iter().all(|it| it.parameter != value)
    };
    outer.blocks[..2].iter().any(|&block| {
        let operands = function[block].insts.iter().flat_map(|&inst| function[inst].args.iter().copied());
        operands.chain(function[block].terminator.uses()).any(is_passed_on)
    })
}

/// Builds a value that is 1 if no access passes another of the same bytes. Fails if it would be 0.
fn keeps_dependences(
    function: &mut Function,
    context: &Context,
    nest: &SimpleNest,
    copies: u32,
    may_meet: impl Fn(&Function, &Reference, &Reference) -> bool,
) -> Result<Value, Obstacle> {
    let (mut condition, mut tested) = (function.int(Type::I32, 1), Vec::new());
    for first in &nest.references {
        for second in &nest.references {
            let passes =
                second.place < first.place || (second.place, first.place) == (Place::Inner, Place::Inner);
            if !passes || !(first.is_store || second.is_store) || !may_meet(function, first, second) {
                continue;
            }
            if first.is_store != second.is_store && nest.inner.hint(function, context).is_independent {
                return Err("`ivdep` speaks only of the inner loop as it is written".into());
            }
            let obstacle = || {
                let [a, b] = [first, second].map(|it| if it.is_store { "the store" } else { "the load" });
                Obstacle::from("two accesses of different trips may overlap")
                    .blaming(first.inst, a)
                    .blaming(second.inst, b)
            };
            let pointer = Some(first.location.pointer)
                .filter(|&pointer| pointer == second.location.pointer)
                .ok_or_else(obstacle)?;
            let question = (pointer, first.extent(), second.extent(), first.place, second.place);
            if tested.contains(&question) {
                continue;
            }
            tested.push(question);
            let sweep = nest.sweep(function, context, pointer, second.place).ok_or_else(obstacle)?;
            let mut builder = nest.outer.builder(function, context);
            let may_pass = nest.may_pass(&mut builder, sweep, [first, second], copies);
            condition = builder.binary(BinaryOp::And, condition, may_pass);
            if function.as_int(condition) == Some(0) {
                return Err(obstacle());
            }
        }
    }
    Ok(condition)
}

/// Builds a value that is 1 if no load of the inner loop reads what an earlier copy stores in the same trip.
///
/// In `a[j * n + k] += ...` the copies' addresses are `n` apart, which alias analysis cannot tell from 0. So the test
/// is made here. Gives nothing if the loop has no such access, or if some load must follow a store.
fn rows_differ(function: &mut Function, aliases: &Aliases, nest: &SimpleNest) -> Option<Value> {
    let context = aliases.context();
    let inner = Vec::from_iter(nest.references.iter().filter(|it| it.place == Place::Inner));
    let mut all = None;
    for (store_at, store) in inner.iter().enumerate().filter(|(_, it)| it.is_store) {
        for (load_at, load) in inner.iter().enumerate().filter(|(_, it)| !it.is_store) {
            let [stored, loaded] = [store, load].map(|it| it.location.anywhere_in_object());
            if !aliases.may_overlap(function, &stored, &loaded) {
                continue;
            } else if store_at < load_at || stored.pointer != loaded.pointer {
                return None;
            }
            let sweep = nest.sweep(function, context, stored.pointer, Place::Inner)?;
            if function.as_int(sweep.outer).is_some() {
                return None;
            }
            let [(store_start, store_end), (load_start, load_end)] = [store, load].map(|it| it.extent());
            let reach = store_end.max(load_end).checked_sub(store_start.min(load_start))?;
            let mut builder = nest.outer.builder(function, context);
            let distance = magnitude(&mut builder, sweep.outer);
            let is_far = builder.compare_int(Condition::AboveEqual, distance, reach);
            all = Some(all.map_or(is_far, |all| builder.binary(BinaryOp::And, all, is_far)));
        }
    }
    all
}

/// For each parameter of `outer` that is an induction variable, its step without the left operand.
fn outer_steps(function: &Function, outer: &Shape) -> Vec<Option<Inst>> {
    let step = |index| {
        let variable = Induction::of(function, outer, index)?;
        let next = &function[variable.next];
        let step = Inst::new(next.op, next.ty, &[variable.step], next.site);
        Some(Inst { no_signed_wrap: next.no_signed_wrap, ..step })
    };
    (0..function[outer.header].parameters.len()).map(step).collect()
}

/// For each parameter of `inner`, whether it runs through the same values in every trip of `outer`.
fn shared_parameters(function: &Function, outer: &Shape, inner: &Shape) -> Vec<bool> {
    let is_fixed =
        |it: Induction| [it.start, it.step].iter().all(|&value| outer.is_invariant(function, value));
    let is_shared = |index| Induction::of(function, inner, index).is_some_and(is_fixed);
    (0..function[inner.header].parameters.len()).map(is_shared).collect()
}

impl Unrolled {
    /// Merges the head, the inner loop and the tail of each later copy into those of the first.
    fn fuse(&self, function: &mut Function) {
        let blocks_from = |function: &Function, head: Block| {
            let inner = function[head].terminator.edges[0].target;
            (inner, function[inner].terminator.edges[1 - self.way_round].target)
        };
        let (inner, tail) = blocks_from(function, self.header);
        let mut variables = function[self.header].parameters.clone();
        for _ in 1..self.factor {
            let onward = function[tail].terminator.edges[0].clone();
            let (next_inner, next_tail) = blocks_from(function, onward.target);
            for (index, variable) in variables.iter_mut().enumerate() {
                *variable = match self.steps.get(index).cloned().flatten() {
                    Some(mut step) => {
                        step.args.insert(0, *variable);
                        function.append(self.header, step)
                    }
                    None => onward.args[index],
                };
            }
            let entry = merge(function, onward.target, self.header, &variables).edges.swap_remove(0);
            let exit = self.merge_inner(function, next_inner, inner, &entry);
            function[tail].terminator = merge(function, next_tail, tail, &exit.args);
        }
        if self.delays_stores {
            delay_stores(function, inner, inner);
        }
    }

    /// Merges the inner loop `from`, which `entry` led to, into `into`. Returns its way out.
    fn merge_inner(&self, function: &mut Function, from: Block, into: Block, entry: &Edge) -> Edge {
        let (mut parameters, edges) = (Vec::new(), function[from].terminator.edges.clone());
        for (index, old) in function[from].parameters.clone().into_iter().enumerate() {
            if self.is_shared.get(index) == Some(&true) {
                parameters.push(function[into].parameters[index]);
                continue;
            }
            parameters.push(function.add_parameter(into, function[old].ty));
            function[self.header].terminator.edges[0].args.push(entry.args[index]);
            function[into].terminator.edges[self.way_round].args.push(edges[self.way_round].args[index]);
        }
        merge(function, from, into, &parameters).edges.swap_remove(1 - self.way_round)
    }
}

/// Moves the code of `from` to the end of `into`, with `arguments` for its parameters. Returns its terminator.
fn merge(function: &mut Function, from: Block, into: Block, arguments: &[Value]) -> Terminator {
    let data = std::mem::take(&mut function[from]);
    for (&parameter, &argument) in data.parameters.iter().zip(arguments) {
        function.replace(parameter, argument);
    }
    append_all(function, into, &data.insts);
    data.terminator
}
