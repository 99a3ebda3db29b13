//! Adds the code that looks ahead. Its variables live in new slots, most of which SROA then turns into values.

use super::plan::Plan;
use super::{COPIES, FEWEST_TRIPS};
use crate::loops::counter::Induction;
use crate::loops::dependence::Sweep;
use crate::loops::footprint::Footprint;
use crate::loops::trips;
use crate::transform::clone::Cloner;
use crate::transform::trail::forget_versions;
use crate::{Builder, Context};
use mcc_ir::BinaryOp::{Add, And, Mul, Offset, Or};
use mcc_ir::Condition::{self, Equal, Greater, GreaterEqual, Less, NotEqual};
use mcc_ir::Type::{I32, I64};
use mcc_ir::{
    Access, Args, Block, Edge, Exit, Function, Inst, MemoryType, Op, Terminator, Type, UnaryOp, Value,
};

/// The bytes that each saved value takes.
const WORD: i64 = 8;
/// How many trips to wait after a look that found the inner loops too short, and after a failure.
const SHORT_WAIT: i64 = 7;
const FOR_EVER: i64 = i32::MAX as i64;
/// The odds that a test on the way passes, and the trips that an inner loop is left with.
const USUALLY: f32 = 0.98;
const LEFT_OVER: f32 = 2.0;

/// Changes the nest as `plan` says.
pub fn carry_out(function: &mut Function, context: &Context, plan: &Plan) {
    let is_sum = |&index: &usize| Induction::of(function, &plan.inner, index).is_none();
    let sums = Vec::from_iter((0..function[plan.inner.header].parameters.len()).filter(is_sum));
    let record = WORD * (sums.len() + plan.guesses.len()) as i64;
    let saved = function.add_slot(COPIES as u64 * record as u64, WORD as u32, None);
    let mut builder = plan.outer.builder(function, context);
    let mut variable = || {
        let (slot, zero) = (builder.function.add_slot(WORD as u64, WORD as u32, None), builder.int(I64, 0));
        builder.store(Access::plain(MemoryType::I64), slot, zero);
        slot
    };
    let (ready, skipped) = (variable(), variable());
    let hulls = plan.reads.iter().map(|_| [variable(), variable()]).collect();
    let mut work = Work { plan, builder, ready, skipped, hulls, saved, sums, record };
    // The look copies the path, so it is built before anything else changes that.
    work.look();
    work.watch();
    work.resume();
}

struct Work<'a, 'b> {
    plan: &'a Plan<'a>,
    builder: Builder<'b>,
    /// The slot that says how many saved records are left. If negative, it is the trips to wait before the next look.
    ready: Value,
    /// The slot for the trips that the inner loops have made ahead.
    skipped: Value,
    /// For each read, the slots for the lowest address and the one beyond the highest.
    hulls: Vec<[Value; 2]>,
    /// The slot with a record for each copy, the last copy's first. A record is its sums and then its guesses.
    saved: Value,
    /// The indices of the inner loop's parameters that are no induction variables.
    sums: Vec<usize>,
    /// The bytes in a record.
    record: i64,
}

impl Work<'_, '_> {
    /// Gives the outer loop a new header, which looks ahead if that is due and then goes on to the old one.
    fn look(&mut self) {
        let Plan { outer, outer_counter, .. } = *self.plan;
        let function = &mut *self.builder.function;
        let (header, old) = (function.add_block(), function[outer.header].parameters.clone());
        let variables =
            Args::from_iter(old.iter().map(|&it| function.add_parameter(header, function[it].ty)));
        let [as_usual, waiting, giving_up] = [(); 3].map(|()| function.add_block());
        let onward = Edge::new(outer.header, &variables);

        self.builder.block = header;
        let ready = self.get(self.ready);
        self.require_int(Condition::LessEqual, ready, 0, as_usual);
        self.expect(header, 1.0 / COPIES as f32);
        self.require_int(Equal, ready, 0, waiting);
        let left = outer_counter.trips_from(&mut self.builder, variables[outer_counter.variable.index]);
        self.require_int(Condition::AboveEqual, left, COPIES as i64, as_usual);
        let (mut copies, mut values) = (Vec::new(), variables);
        for _ in 0..COPIES {
            copies.push(self.copy_path(&values, giving_up));
            values = old.iter().zip(values).map(|(&parameter, value)| self.step(parameter, value)).collect();
        }
        self.run_together(&copies);
        self.set_int(self.ready, COPIES as i64);
        self.jump(as_usual, waiting);
        let sooner = self.builder.binary_int(Add, ready, 1);
        self.put(self.ready, sooner);
        self.jump(as_usual, giving_up);
        self.set_int(self.ready, -SHORT_WAIT);
        self.jump(as_usual, as_usual);
        self.jump(onward, as_usual);
        for edge in [outer.entry, outer.back] {
            edge.get_mut(self.builder.function).target = header;
        }
    }

    /// What the outer loop's `parameter` is in the trip after the one where it is `value`, if a copy needs that.
    fn step(&mut self, parameter: Value, value: Value) -> Value {
        let function = &*self.builder.function;
        let Some(next) = self.plan.step_of(function, parameter) else { return value };
        let Inst { op, ty, no_signed_wrap, ref args, .. } = function[next];
        let args = Args::from_iter(args.iter().map(|&arg| if arg == parameter { value } else { arg }));
        self.builder.build(op, ty, no_signed_wrap, &args)
    }

    /// Copies the slice of the path, and the inner loop, for the trip with these `variables`. Goes on after the path.
    fn copy_path(&mut self, variables: &[Value], giving_up: Block) -> Cloner {
        let (Plan { inner, path, slice, steering, .. }, mut copy) = (self.plan, Cloner::default());
        let function = &mut *self.builder.function;
        let originals = [path, inner.blocks].concat();
        copy.duplicate(function, &originals);
        forget_versions(function, originals.iter().map(|&block| copy.block(block)));
        for &original in path.iter().chain(inner.blocks) {
            let mut kept = Vec::new();
            for (old, new) in
                function[original].insts.clone().into_iter().zip(function[copy.block(original)].insts.clone())
            {
                let is_known = match slice.get(&old) {
                    Some(is_guess) => !is_guess,
                    None if inner.contains(original) => self.plan.trips.is_some() && steering.contains(&old),
                    None => continue,
                };
                function[new].no_signed_wrap &= is_known;
                match &mut function[new].op {
                    Op::Apart => function.replace(new, function[new].args[0]),
                    // It may come before the store that gives the bytes their type.
                    Op::Load(access) if !is_known => *access = access.untyped(),
                    _ => {}
                }
                kept.push(new);
            }
            function[copy.block(original)].insts = kept;
        }
        for pair in path.windows(2) {
            let edges = function[copy.block(pair[0])].terminator.edges.iter_mut();
            for edge in edges.filter(|edge| edge.target != copy.block(pair[1])) {
                *edge = Edge { unlikely: true, ..giving_up.into() };
            }
        }
        self.jump(Edge::new(copy.block(path[0]), variables), copy.block(inner.preheader()));
        if let Some(trips) = self.plan.trips {
            self.require_int(Condition::Above, copy.value(trips), FEWEST_TRIPS, giving_up);
        }
        copy
    }

    /// Builds one loop from the copies of the inner loop, and saves what it comes to.
    fn run_together(&mut self, copies: &[Cloner]) {
        let (plan, inner) = (self.plan, self.plan.inner);
        // Each inner loop keeps a trip for later, which passes its results on as usual.
        let common = plan.trips.map(|trips| {
            let fewest = self.extreme(Condition::Below, copies.iter().map(|copy| copy.value(trips)));
            self.builder.binary_int(Add, fewest, -1)
        });
        self.builder.site = inner.site(self.builder.function);
        let mut round = Round::start(&mut self.builder);
        let (zero, mut goes_on) = (self.builder.int(I64, 0), self.builder.int(I32, 1));
        let done = round.variable(&mut self.builder, zero);
        let (originals, mut states) =
            (self.builder.function[inner.header].parameters.clone(), Vec::<[Args; 2]>::new());
        for copy in copies {
            let function = &*self.builder.function;
            let [starts, nexts] = [inner.entry, inner.back]
                .map(|edge| Args::from_iter(edge.get(function).args.iter().map(|&it| copy.value(it))));
            let mut current = Args::new();
            for (index, &original) in originals.iter().enumerate() {
                current.push(match states.first() {
                    Some([first, _]) if plan.is_same_in_every_copy(self.builder.function, original, 0) => {
                        first[index]
                    }
                    _ => round.carry(&mut self.builder, starts[index], |_, _| nexts[index]).0,
                });
            }
            self.jump(Edge::new(copy.block(inner.header), &current), copy.block(inner.latch()));
            if common.is_none() {
                goes_on = self.drop_exits(copy, goes_on);
            }
            states.push([current, nexts]);
        }
        let rows = Vec::from_iter(plan.reads.iter().map(|read| read.row.map(|row| copies[0].value(row))));
        let mut row_bounds: Vec<[Value; 2]> = Vec::new();
        for (index, &row) in rows.iter().enumerate() {
            row_bounds.push(match (row, rows.iter().position(|&other| other == row)) {
                (None, _) => [zero; 2],
                (_, Some(earlier)) if earlier < index => row_bounds[earlier],
                (Some(row), _) => [(Less, i64::MAX), (Greater, i64::MIN)].map(|(order, start)| {
                    let start = self.builder.int(I64, start);
                    round.carry(&mut self.builder, start, |builder, old| extreme(builder, order, old, row)).1
                }),
            });
        }
        let one_more = self.builder.binary_int(Add, done, 1);
        let goes_on = common.map_or(goes_on, |common| self.builder.compare(NotEqual, one_more, common));
        let latch = self.builder.block;
        round.finish(&mut self.builder, one_more, goes_on);
        // The trips that the inner loop was expected to make are now made here, but for a few.
        if let Some(mean) = trips::mean(self.builder.function, &inner) {
            self.expect(latch, 1.0 - 1.0 / (mean - LEFT_OVER).max(1.0));
            self.builder.function[inner.latch()].terminator.odds =
                Some(trips::odds_of_trips(&inner, LEFT_OVER));
        }

        // A loop that is not counted has gone one trip too far.
        self.put(self.skipped, common.unwrap_or(done));
        for (copy, (state, place)) in copies.iter().zip(states.iter().zip((0..COPIES as i64).rev())) {
            let sums = self.sums.iter().map(|&index| state[usize::from(common.is_some())][index]);
            for (value, field) in
                Vec::from_iter(sums.chain(plan.guesses.iter().map(|&it| copy.value(it)))).into_iter().zip(0..)
            {
                let address = self.builder.binary_int(Offset, self.saved, place * self.record + field * WORD);
                self.put(address, value);
            }
        }
        for (index, rows) in row_bounds.into_iter().enumerate() {
            self.save_hull(index, copies, common.expect("a loop that loads is counted"), rows);
        }
    }

    /// Makes a copy run straight through. Returns a value that is 1 if `goes_on` is, and the copy would not have left.
    fn drop_exits(&mut self, copy: &Cloner, mut goes_on: Value) -> Value {
        let inner = self.plan.inner;
        for &block in inner.blocks {
            let test = self.builder.function[block].terminator.clone();
            if test.exit == Exit::Branch {
                let side = usize::from(!inner.contains(test.edges[0].target));
                let stays = self.builder.compare_int([NotEqual, Equal][side], copy.value(test.args[0]), 0);
                goes_on = self.builder.binary(And, goes_on, stays);
                crate::transform::edit::keep_only_edge(self.builder.function, copy.block(block), side);
            }
        }
        goes_on
    }

    /// Notes the span of what all the copies have loaded by the read `index`, whose rows lie between `rows`.
    fn save_hull(&mut self, index: usize, copies: &[Cloner], trips: Value, rows: [Value; 2]) {
        let (read, [zero, one]) =
            (&self.plan.reads[index], [0, 1].map(|number| self.builder.int(I64, number)));
        let spans = Vec::from_iter(copies.iter().map(|copy| {
            let sweep = Sweep { start: copy.value(read.start), outer: zero, inner: copy.value(read.step) };
            Footprint::new(&mut self.builder, sweep, [one, trips], read.extent)
        }));
        let low = self.extreme(Less, spans.iter().map(|span| span.low));
        let high = self.extreme(Greater, spans.iter().map(|span| span.high));
        for ((slot, end), row) in self.hulls[index].into_iter().zip([low, high]).zip(rows) {
            let end = self.builder.binary(Add, end, row);
            self.put(slot, end);
        }
    }

    /// Makes each store that reaches what was read ahead discard the saved records.
    fn watch(&mut self) {
        for watches in self.plan.watches.chunk_by(|a, b| a.block == b.block) {
            self.builder.block = watches[0].block;
            let mut any_hits = self.builder.int(I32, 0);
            for watch in watches {
                let [low, high] = self.hulls[watch.read].map(|slot| self.get(slot));
                let is_above = self.builder.compare(Less, low, watch.footprint.high);
                let is_below = self.builder.compare(Less, watch.footprint.low, high);
                let hits = self.builder.binary(And, is_above, is_below);
                any_hits = self.builder.binary(Or, any_hits, hits);
            }
            let (ready, never) = (self.get(self.ready), self.builder.int(I64, -FOR_EVER));
            let is_pending = self.builder.compare_int(Greater, ready, 0);
            let spoils = self.builder.binary(And, any_hits, is_pending);
            let ready = self.builder.select(spoils, never, ready);
            self.put(self.ready, ready);
        }
    }

    /// Starts the inner loop from its saved record, if there is one and its guesses were right.
    fn resume(&mut self) {
        let (plan, inner) = (self.plan, self.plan.inner);
        let (entry, variables) =
            (inner.entry.get(self.builder.function).clone(), Induction::all(self.builder.function, &inner));
        let [as_usual, failing] = [(); 2].map(|()| self.builder.function.add_block());
        self.builder.block = inner.preheader();
        let ready = self.get(self.ready);
        self.require_int(GreaterEqual, ready, 1, as_usual);
        let left = self.builder.binary_int(Add, ready, -1);
        let distance = self.builder.binary_int(Mul, left, self.record);
        let record = self.builder.binary(Offset, self.saved, distance);
        let field = |builder: &mut Builder, field: usize, ty: Type| {
            let address = builder.binary_int(Offset, record, field as i64 * WORD);
            builder.load(Access::plain(MemoryType::of(ty)), ty, address)
        };
        for (&actual, place) in plan.guesses.iter().zip(self.sums.len()..) {
            let (ty, actual) = (self.builder.ty(actual), self.builder.function.resolve(actual));
            let int = if ty.bits() == 32 { I32 } else { I64 };
            let bits = if ty == int { actual } else { self.builder.unary(UnaryOp::Bitcast, int, actual) };
            let guessed = field(&mut self.builder, place, int);
            let is_right = self.builder.compare(Equal, guessed, bits);
            self.require(is_right, failing);
        }
        self.put(self.ready, left);
        let (mut resumed, skipped) = (entry.clone(), self.get(self.skipped));
        for variable in variables {
            resumed.args[variable.index] = variable.after(&mut self.builder, skipped);
        }
        for (place, &index) in self.sums.iter().enumerate() {
            let ty = self.builder.ty(entry.args[index]);
            resumed.args[index] = field(&mut self.builder, place, ty);
        }
        self.jump(resumed, failing);
        self.set_int(self.ready, -FOR_EVER);
        self.jump(as_usual, as_usual);
        self.jump(entry, as_usual);
    }

    fn get(&mut self, slot: Value) -> Value {
        self.builder.load(Access::plain(MemoryType::I64), I64, slot)
    }

    fn put(&mut self, address: Value, value: Value) {
        self.builder.store(Access::plain(MemoryType::of(self.builder.ty(value))), address, value);
    }

    fn set_int(&mut self, slot: Value, number: i64) {
        let value = self.builder.int(I64, number);
        self.put(slot, value);
    }

    /// The one of `values` that comes first in `order`.
    fn extreme(&mut self, order: Condition, values: impl Iterator<Item = Value>) -> Value {
        values.reduce(|a, b| extreme(&mut self.builder, order, a, b)).expect("there are several copies")
    }

    /// Ends the block with a jump along `edge`, and goes on building in `next`.
    fn jump(&mut self, edge: impl Into<Edge>, next: Block) {
        self.builder.function[self.builder.block].terminator = Terminator::jump(edge, self.builder.site);
        self.builder.block = next;
    }

    fn require(&mut self, condition: Value, otherwise: Block) {
        let block = self.builder.block;
        self.builder.require(condition, otherwise.into());
        self.expect(block, USUALLY);
    }

    /// Says how often the branch of `block` takes its first edge.
    fn expect(&mut self, block: Block, odds: f32) {
        self.builder.function[block].terminator.odds = Some(odds);
    }

    fn require_int(&mut self, condition: Condition, value: Value, number: i64, otherwise: Block) {
        let holds = self.builder.compare_int(condition, value, number);
        self.require(holds, otherwise);
    }
}

fn extreme(builder: &mut Builder, order: Condition, a: Value, b: Value) -> Value {
    let is_first = builder.compare(order, a, b);
    builder.select(is_first, a, b)
}

/// A loop that is being built.
struct Round {
    preheader: Block,
    entry: Edge,
    back: Edge,
}

impl Round {
    /// Goes on in the header of a new loop.
    fn start(builder: &mut Builder) -> Round {
        let header = builder.function.add_block();
        Round {
            preheader: std::mem::replace(&mut builder.block, header),
            entry: header.into(),
            back: header.into(),
        }
    }

    /// Adds the first variable, whose next value is given at the end.
    fn variable(&mut self, builder: &mut Builder, start: Value) -> Value {
        self.carry(builder, start, |_, parameter| parameter).0
    }

    /// Adds a variable. Returns it, and what `next` makes of it for the next trip.
    fn carry(
        &mut self,
        builder: &mut Builder,
        start: Value,
        next: impl FnOnce(&mut Builder, Value) -> Value,
    ) -> (Value, Value) {
        let parameter = builder.function.add_parameter(self.entry.target, builder.function[start].ty);
        let next = next(builder, parameter);
        self.entry.args.push(start);
        self.back.args.push(next);
        (parameter, next)
    }

    /// Ends the loop with a test of `goes_on`, and goes on after it. `next` is for the first variable.
    fn finish(mut self, builder: &mut Builder, next: Value, goes_on: Value) {
        let after = builder.function.add_block();
        self.back.args[0] = next;
        builder.function[self.preheader].terminator = Terminator::jump(self.entry, builder.site);
        builder.function[builder.block].terminator =
            Terminator::branch(goes_on, self.back, after, builder.site);
        builder.block = after;
    }
}
