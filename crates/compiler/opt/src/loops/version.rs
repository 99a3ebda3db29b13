//! Loop versioning: a test before a loop chooses between the loop as it was and a copy whose arrays are apart.
//!
//! ```text
//! for (i) for (k) y[i] += t[k] * x[i + k];          becomes
//! if (y[0..n] misses t[0..m] and x[0..n + m]) { the same, with that promise } else { the same }
//! ```
//!
//! This pass gains nothing itself. The promise is an [`Op::Apart`], and [hoisting](super::hoist) and
//! [jamming](super::jam) then find that they may go ahead. So a [simple nest](super::dependence) is versioned
//! if it could then be jammed, and an innermost loop if a sum or an invariant load could stay in a register,
//! or floating-point loads could pass stores that move at another pace.
//!
//! Where a bound or a base is itself loaded in the loop, it is [assumed](super::assume) not to change.
//!
//! Cost: a few comparisons for each pair of arrays, and a second copy of the code.

use super::assume::{Snapshot, assume_invariant};
use super::counter::Counter;
use super::dependence::{Place, Reference, SimpleNest, Sweep, magnitude};
use super::footprint::{Footprint, Table};
use super::jam;
use super::linear::Analysis;
use super::nest::{Nest, Shape};
use super::partition::Partition;
use crate::Context;
use crate::analysis::alias::{Aliases, is_always_readable};
use crate::transform::clone::Cloner;
use crate::transform::ssa::merge_copies;
use mcc_ir::BinaryOp::{Add, And, Offset};
use mcc_ir::{Block, Condition, Edge, Function, Inst, Op, Terminator, Type, Value};
use mcc_source::format::counted;

/// The most pairs of spans that are tested before a nest, and before a single loop.
const MOST_TESTS: (usize, usize) = (12, 5);
/// A single loop must have at most so many blocks, and if its trips are known, at least so many.
const MOST_BLOCKS: usize = 5;
const FEWEST_TRIPS: u64 = 12;
/// Trips and steps that follow from assumed loads must be below this, so that their product cannot wrap.
const PLAUSIBLE: i64 = 1 << 30;

/// Versions the nests and the innermost loops that gain by it.
pub fn run(function: &mut Function, context: &Context) -> bool {
    version(function, context, |function, aliases, shape| {
        let nest = SimpleNest::around(function, shape);
        let plan =
            nest.and_then(|nest| tentatively(function, nest.outer, |it| plan_nest(it, aliases, &nest)));
        plan.or_else(|| tentatively(function, shape, |it| plan_loop(it, aliases, shape)))
    })
}

/// Versions the outer loop of a nest if it loads its bound again in every trip, so that the nest can be simple.
pub fn run_on_bounds(function: &mut Function, context: &Context) -> bool {
    version(function, context, |function, aliases, inner| {
        let outer = inner.parent().filter(|outer| outer.own_blocks().count() + 1 == outer.blocks.len())?;
        if inner.blocks.len() > 1 || Counter::find(function, &outer).is_some() {
            return None;
        }
        tentatively(function, outer, |it| plan_loop(it, aliases, outer))
    })
}

/// Asks `choose` for a plan for each innermost loop, or for one round it. Their loops must not overlap.
fn version(
    function: &mut Function,
    context: &Context,
    choose: impl for<'a> Fn(&mut Function, &Aliases, Shape<'a>) -> Option<(Plan<'a>, Snapshot)>,
) -> bool {
    let Some(loops) = Nest::new(function).filter(|_| !function.calls_returns_twice()) else { return false };
    // The analysis is made only if some loop is worth it.
    let is_candidate = |shape: &Shape| {
        shape.innermost
            && shape.blocks.len() <= MOST_BLOCKS
            && !shape.has_call(function)
            && !shape.is_cold(function)
    };
    let candidates = Vec::from_iter(loops.shapes().filter(is_candidate));
    if candidates.is_empty() {
        return false;
    }
    let aliases = Aliases::new(function, context);
    let plans = Vec::from_iter(candidates.into_iter().filter_map(|shape| choose(function, &aliases, shape)));
    let (mut cloner, mut copies) = (Cloner::default(), Vec::new());
    for (plan, original) in &plans {
        let planned = Snapshot::take(function, &plan.shape);
        original.restore(function);
        cloner.duplicate(function, plan.shape.blocks);
        planned.restore(function);
        copies.extend_from_slice(cloner.pairs());
        plan.carry_out(function, context, cloner.block(plan.shape.header));
    }
    if !plans.is_empty() {
        merge_copies(function, &copies);
    }
    !plans.is_empty()
}

/// How to version a loop.
struct Plan<'a> {
    shape: Shape<'a>,
    partition: Partition,
    /// The pairs of spans that must be apart. Only the first of a pair may have a table.
    tests: Vec<(Footprint, Footprint)>,
    /// Must be 1 as well.
    condition: Value,
    /// If not, the loop gains only the loads that were moved out of it.
    makes_promises: bool,
}

/// Runs `plan`, which may change `shape` and add to its preheader. If it gives nothing, all that is taken back.
fn tentatively<'a>(
    function: &mut Function,
    shape: Shape,
    plan: impl FnOnce(&mut Function) -> Option<Plan<'a>>,
) -> Option<(Plan<'a>, Snapshot)> {
    let (length, original) = (function[shape.preheader()].insts.len(), Snapshot::take(function, &shape));
    let plan = plan(function);
    if plan.is_none() {
        function[shape.preheader()].insts.truncate(length);
        original.restore(function);
    }
    Some((plan?, original))
}

fn plan_nest<'a>(function: &mut Function, aliases: &Aliases, nest: &SimpleNest<'a>) -> Option<Plan<'a>> {
    let context = aliases.context();
    let mut partition = Partition::new(function, aliases, &nest.inner, &nest.references)?;
    let mut builder = nest.outer.builder(function, context);
    let trips = [nest.outer_counter, nest.inner_counter].map(|counter| counter.trips(&mut builder));
    for group in &mut partition.groups {
        let place = group.references[0].place;
        if let Some(sweep) = nest.sweep(function, context, group.pointer, place) {
            group.footprint = Some(Footprint::new(
                &mut nest.outer.builder(function, context),
                sweep,
                trips,
                group.extent(),
            ));
        } else if !group.is_written()
            && let Some((table, sweep)) = rows(function, aliases, nest, group.pointer, place, trips)
        {
            let mut footprint =
                Footprint::new(&mut nest.outer.builder(function, context), sweep, trips, group.extent());
            footprint.table = Some(table);
            group.footprint = Some(footprint);
        }
    }
    let tests = partition.tests(function, aliases, MOST_TESTS.0)?;
    // Hoisting will move the stores of a sum to the tail, where they pass nothing.
    let may_meet = |function: &Function, first: &Reference, second: &Reference| {
        let is_sum = second.is_store
            && first.place == Place::Tail
            && nest.inner.is_invariant(function, second.location.pointer);
        !is_sum && partition.may_meet(function, aliases, first, second)
    };
    let factor = jam::usual_factor(function, context, nest)?;
    jam::permit(function, context, nest, factor, may_meet).ok()?;
    Some(Plan {
        shape: nest.outer,
        partition,
        tests,
        condition: function.int(Type::I32, 1),
        makes_promises: true,
    })
}

/// If `pointer` leads into a row that the nest loads from a table: that table, and the sweep within a row.
fn rows(
    function: &mut Function,
    aliases: &Aliases,
    nest: &SimpleNest,
    mut pointer: Value,
    place: Place,
    trips: [Value; 2],
) -> Option<(Table, Sweep)> {
    let (context, zero) = (aliases.context(), function.zero(Type::I64));
    let mut within = Sweep { start: zero, outer: zero, inner: zero };
    while let Some((row, index)) = function.as_binary(pointer, Offset) {
        let term = nest.sweep(function, context, index, place)?;
        let mut builder = nest.outer.builder(function, context);
        within.start = builder.binary(Add, within.start, term.start);
        within.outer = builder.binary(Add, within.outer, term.outer);
        within.inner = builder.binary(Add, within.inner, term.inner);
        pointer = row;
    }
    let load = nest.references.iter().find(|it| it.inst == pointer)?;
    let entries = load.location.anywhere_in_object();
    if nest.references.iter().any(|other| aliases.may_write(function, other.inst, &entries)) {
        return None;
    }
    let Sweep { start: first, outer, inner } =
        nest.sweep(function, context, function[pointer].args[0], load.place)?;
    let (step, count) = if inner == zero { (outer, trips[0]) } else { (inner, trips[1]) };
    (inner == zero || outer == zero)
        .then_some((Table { access: load.location.access?, first, step, count }, within))
}

fn plan_loop<'a>(function: &mut Function, aliases: &Aliases, shape: Shape<'a>) -> Option<Plan<'a>> {
    let context = aliases.context();
    let references = references_of_small_loop(function, context, &shape)?;
    let mut partition = Partition::new(function, aliases, &shape, &references)?;
    let is_certain = |it: &Reference| shape.runs_every_trip(function[it.inst].block.unwrap());
    let certain =
        Vec::from_iter(partition.groups.iter().map(|group| group.references.iter().any(is_certain)));
    let fixed = references.iter().filter(|it| is_fixed_and_safe(function, context, &shape, &references, it));
    let (sums, assumed): (Vec<&Reference>, Vec<_>) = fixed.partition(|it| partition.is_in_written_part(it));
    let mut builder = shape.builder(function, context);
    let mut condition =
        assume_invariant(&mut builder, &shape, &Vec::from_iter(assumed.iter().map(|load| load.inst)));

    let counter =
        Counter::find(function, &shape).filter(|it| assumed.is_empty() || !it.trusts_its_bound())?;
    if counter.constant_trips(function, context, &shape).is_some_and(|trips| trips < FEWEST_TRIPS) {
        return None;
    }
    let mut analysis = Analysis::new(function, context, &shape);
    let [zero, one] = [0, 1].map(|number| analysis.builder.int(Type::I64, number));
    let trips = counter.trips(&mut analysis.builder);
    let (later_trips, mut steps) = (analysis.builder.binary_int(Add, trips, -1), Vec::new());
    let mut doubts = vec![analysis.builder.compare_int(Condition::Below, later_trips, PLAUSIBLE)];
    // An address that is not sure to be used may be absurd.
    for (group, _) in partition.groups.iter_mut().zip(certain).filter(|it| it.1) {
        let Some(linear) = analysis.linear(group.pointer) else { continue };
        let sweep = Sweep { start: linear.start, outer: zero, inner: linear.step.unwrap_or(zero) };
        let (builder, extent) = (&mut analysis.builder, group.extent());
        let footprint = group.footprint.insert(Footprint::new(builder, sweep, [one, trips], extent));
        // One element needs no such tests.
        if sweep.inner != zero {
            let stride = magnitude(builder, sweep.inner);
            doubts.extend([
                builder.compare_int(Condition::Below, stride, PLAUSIBLE),
                footprint.is_in_order(builder),
            ]);
        }
        steps.extend(group.references.iter().map(|it| (*it, sweep.inner)));
    }
    // A bound that the loop will overwrite may start as anything.
    for is_plausible in doubts.into_iter().filter(|_| !assumed.is_empty()) {
        condition = analysis.builder.binary(And, condition, is_plausible);
    }

    let tests = partition.tests(function, aliases, MOST_TESTS.1)?;
    let is_alone = |it: &Reference| {
        let mut others = references.iter().filter(|other| other.location.pointer != it.location.pointer);
        others.all(|other| !partition.may_meet(function, aliases, it, other))
    };
    // Where the steps are equal, unrolling has a cheaper test of its own.
    let frees_load = |&(load, step): &(Reference, Value)| {
        let is_freed = |&(store, other): &(Reference, Value)| {
            other != step && aliases.may_write(function, store.inst, &load.location) && is_alone(&store)
        };
        shape.blocks.len() == 1 && function[load.inst].ty.is_float() && steps.iter().any(is_freed)
    };
    let frees_sum = sums.iter().any(|it| it.is_store && is_alone(it));
    let gains = !assumed.is_empty() || frees_sum || steps.iter().any(frees_load);
    let holds = assumed.iter().all(|load| is_alone(load));
    (gains && holds).then_some(Plan { shape, partition, tests, condition, makes_promises: shape.innermost })
}

/// The loads and stores of a loop that does nothing else, and leaves only by its latch.
/// Of an outer loop's loads, only those with an invariant address count.
fn references_of_small_loop(function: &Function, context: &Context, shape: &Shape) -> Option<Vec<Reference>> {
    let is_small =
        shape.blocks.len() <= MOST_BLOCKS && shape.size(function) <= shape.budget(function, context) / 3;
    if !is_small || shape.exits(function) != [shape.latch_exit(function)?] {
        return None;
    }
    let mut references = Vec::new();
    for inst in shape.insts(function).filter(|&inst| !function[inst].op.is_pure()) {
        let reference = Reference::new(function, inst, Place::Inner)?;
        if shape.innermost || reference.is_store || shape.is_invariant(function, function[inst].args[0]) {
            references.push(reference);
        }
    }
    Some(references)
}

/// Whether `reference` has an invariant address, and could be made before the loop without a fault.
fn is_fixed_and_safe(
    function: &Function,
    context: &Context,
    shape: &Shape,
    all: &[Reference],
    reference: &Reference,
) -> bool {
    let (inst, exits) = (&function[reference.inst], shape.exits(function));
    let twins =
        all.iter().map(|it| &function[it.inst]).filter(|it| it.op == inst.op && it.args[0] == inst.args[0]);
    let blocks = Vec::from_iter(twins.map(|it| it.block.unwrap()));
    let is_readable =
        reference.location.access.is_some_and(|it| is_always_readable(function, context, inst.args[0], it));
    shape.is_invariant(function, inst.args[0])
        && blocks.iter().any(|&block| {
            shape.is_sure_to_run(block, &exits) || (is_readable && shape.runs_every_trip(block))
        })
}

impl Plan<'_> {
    /// Builds the tests, which lead to `fallback` if they fail, and makes the promises in the loop itself.
    fn carry_out(&self, function: &mut Function, context: &Context, fallback: Block) {
        let tests = counted(self.tests.len() as u64, "test");
        self.shape.remark(
            function,
            context,
            "version",
            format_args!("versioned the loop on {tests} that its arrays do not overlap"),
        );
        let (shape, entry) = (&self.shape, self.shape.entry.get(function).clone());
        // Where one array was split in two, it is anybody's guess.
        let failure = Edge { target: fallback, unlikely: !self.partition.splits_an_array(), ..entry.clone() };
        let mut builder = shape.builder(function, context);
        let site = builder.site;
        builder.require(self.condition, failure.clone());
        for (first, second) in &self.tests {
            let are_apart = match first.table {
                Some(table) => first.rows_miss(&mut builder, table, second),
                None => first.misses(&mut builder, second),
            };
            builder.require(are_apart, failure.clone());
        }
        let scope = builder.append(Op::Scope, Type::I64, &[]);
        builder.function[builder.block].terminator = Terminator::jump(entry, site);

        for &block in shape.blocks {
            for inst in std::mem::take(&mut function[block].insts) {
                if function[inst].block != block.into() {
                    continue;
                }
                if let Some(part) = self.partition.part_of(inst).filter(|_| self.makes_promises) {
                    let part = function.int(Type::I32, part as i64);
                    function[inst].args[0] =
                        promise(function, shape, inst, function[inst].args[0], [scope, part]);
                }
                function[block].insts.push(inst);
            }
        }
    }
}

/// Appends `address` again for `user`, with the promise made as far out of the loop as its offsets allow.
fn promise(
    function: &mut Function,
    shape: &Shape,
    user: Value,
    address: Value,
    [scope, part]: [Value; 2],
) -> Value {
    let (block, site) = (function[user].block.unwrap(), function[user].site);
    let inst = match function.as_binary(address, Offset).filter(|_| !shape.is_invariant(function, address)) {
        Some((base, index)) => {
            let base = promise(function, shape, user, base, [scope, part]);
            Inst::new(Op::Binary(Offset), Type::I64, &[base, index], site)
        }
        None => Inst::new(Op::Apart, Type::I64, &[address, scope, part], site),
    };
    function.append(block, inst)
}
