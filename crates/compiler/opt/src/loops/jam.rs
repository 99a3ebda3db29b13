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
//! Needs: an outer loop of three blocks: a *head*, the inner loop and a *tail*. Later heads and inner
//! loops pass earlier tails, so they may only compute and load, and not from what a tail produces.
//! Source: Callahan, Cocke and Kennedy, *Estimating Interlock and Improving Balance for Pipelined Architectures*.

use super::counter::{Counter, Induction};
use super::linear::Analysis;
use super::nest::{Nest, Shape};
use super::unroll::{Factor, Unroller};
use crate::Context;
use crate::analysis::alias::{Aliases, Location};
use crate::transform::edit::append_all;
use mcc_ir::{Block, Edge, Exit, Function, Inst, Op, Terminator, Value};

/// How many trips share an inner loop, at most.
const MOST_COPIES: u32 = 4;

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
}

/// Jams every nest that allows it.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let aliases = Aliases::new(function, context);
    let (mut unroller, mut unrolled) = (Unroller::new(context), Vec::new());
    for inner in nest.shapes().filter(|inner| inner.blocks.len() == 1) {
        let Some(outer) = inner.parent().filter(|outer| is_simple_nest(function, outer, &inner)) else {
            continue;
        };
        let Some(counter) = Counter::find(function, &outer) else { continue };
        let most = (context.settings.unroll_budget / outer.size(function).max(1)).clamp(1, MOST_COPIES);
        let Some(factor) = Factor::choose(counter.constant_trips(function, context, &outer), most) else {
            continue;
        };
        if !are_trips_independent(function, &aliases, &outer) {
            continue;
        }
        let (steps, is_shared) = (outer_steps(function, &outer), shared_parameters(function, &outer, &inner));
        let header = unroller.unroll(function, &outer, &counter, factor, None);
        unrolled.push(Unrolled {
            header,
            factor: factor.copies,
            way_round: inner.back.index,
            steps,
            is_shared,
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

/// Whether `outer` is a head, `inner` and a tail, and `inner` makes as many trips each time.
fn is_simple_nest(function: &Function, outer: &Shape, inner: &Shape) -> bool {
    outer.blocks == [inner.preheader(), inner.header, outer.latch()]
        && function[outer.header].terminator.exit == Exit::Jump
        && outer.exits(function).len() == 1
        && Counter::find(function, inner).is_some_and(|counter| counter.is_invariant(function, outer))
}

fn are_trips_independent(function: &mut Function, aliases: &Aliases, outer: &Shape) -> bool {
    let (early, tail) = (&outer.blocks[..2], outer.latch());
    let is_plain = |inst: Value, may_store: bool| match function[inst].op {
        Op::Load(access) => !access.volatile,
        Op::Store(access) => !access.volatile && may_store,
        op => op.is_pure(),
    };
    let early_insts = Vec::from_iter(early.iter().flat_map(|&block| function[block].insts.iter().copied()));
    let operands = early_insts.iter().flat_map(|&inst| function[inst].args.iter().copied());
    let operands =
        Vec::from_iter(operands.chain(early.iter().flat_map(|&block| function[block].terminator.uses())));
    let variables = Induction::all(function, outer);
    let comes_from_tail = |value: Value| {
        function[outer.header].parameters.contains(&value) && variables.iter().all(|it| it.parameter != value)
    };
    if operands.into_iter().any(comes_from_tail)
        || !early_insts.iter().all(|&inst| is_plain(inst, false))
        || !function[tail].insts.iter().all(|&inst| is_plain(inst, true))
    {
        return false;
    }
    let loads = Vec::from_iter(early_insts.iter().filter_map(|&inst| Location::read_by(function, inst)));
    let stores =
        Vec::from_iter(function[tail].insts.iter().filter_map(|&inst| Location::written_by(function, inst)));
    stores.iter().all(|store| {
        loads.iter().all(|load| {
            !aliases.may_overlap(function, &store.anywhere_in_object(), &load.anywhere_in_object())
                || is_own_element(function, aliases.context(), outer, store, load)
        })
    })
}

/// Whether the two are in one element, and each trip has another, as in `c[j] += ...`.
fn is_own_element(
    function: &mut Function,
    context: &Context,
    outer: &Shape,
    store: &Location,
    load: &Location,
) -> bool {
    let step = Analysis::new(function, context, outer).linear(store.pointer).and_then(|linear| linear.step);
    let reach = store.size.max(load.size).map(|size| size.saturating_add(store.offset.abs_diff(load.offset)));
    let stride = step.and_then(|step| function.as_int(step)).map(i64::unsigned_abs);
    store.pointer == load.pointer
        && stride.zip(reach).is_some_and(|(stride, reach)| (reach..1 << 32).contains(&stride))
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
