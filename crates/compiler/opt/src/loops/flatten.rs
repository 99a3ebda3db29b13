//! Full unrolling: a loop of a few known trips becomes that many copies of its body.
//!
//! To see whether that pays, the loop is run on constants alone. What folds, and every block that
//! a folded branch skips, will cost nothing; the rest must fit the budget. Running it also counts the
//! trips of loops that no formula describes, such as `for (bit = 128; bit; bit >>= 1)`.
//! A loop whose bound has a small range, as in `k < (n & 3)`, is copied too, with its tests.

use super::counter::Counter;
use super::dependence::SimpleNest;
use super::nest::{Nest, Shape, cost};
use super::unroll::{copies_allowed, counted_copies};
use crate::Context;
use crate::simplify::fold::fold;
use crate::transform::clone::Cloner;
use crate::transform::edit::{edge_taken, keep_only_edge};
use crate::transform::ssa::merge_copies;
use cranelift_entity::SecondaryMap;
use mcc_ir::{BinaryOp, Block, Exit, Function, Op, Type, Value};
use smallvec::SmallVec;

const MOST_TRIPS: u32 = 64;
/// The same, where only a limit is known and each copy keeps its test.
const MOST_UNSURE_TRIPS: u64 = 4;
/// The same, for a floating-point sum in a nest.
const LONGEST_CHAIN: u64 = 11;

/// Flattens the loops that fit, from the inside out.
pub fn run(function: &mut Function, context: &Context) -> bool {
    flatten(function, context, |_, _| true)
}

pub(super) fn flatten(
    function: &mut Function,
    context: &Context,
    is_wanted: impl Fn(&Function, &Shape) -> bool,
) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let (mut cloner, mut copies, mut changed) = (Cloner::default(), Vec::new(), false);
    let mut rehearsal = Rehearsal::default();
    for shape in nest.shapes().filter(|shape| shape.innermost) {
        let Some(exit) = shape.latch_exit(function).filter(|_| is_wanted(function, &shape)) else { continue };
        let counter = Counter::find(function, &shape);
        let counted = counter.and_then(|counter| counter.constant_trips(function, context, &shape));
        let requested = shape.hint(function, context).copies;
        // A long sum would be one chain in the outer loop, which could then not be jammed.
        if requested.is_none()
            && counted.is_some_and(|trips| trips > LONGEST_CHAIN)
            && shape.has_float_chain(function)
            && SimpleNest::around(function, shape).is_some()
        {
            continue;
        }
        let bounded =
            counter.and_then(|it| it.most_trips(function)).filter(|&most| most <= MOST_UNSURE_TRIPS);
        let trips = match requested {
            Some(copies) => counted
                .filter(|&trips| trips <= copies_allowed(function, &shape, copies).into())
                .map(|trips| trips as u32),
            None => rehearsal.trips(function, context, &shape, counted.or(bounded)),
        };
        let Some(trips) = trips else { continue };
        shape.remark(
            function,
            context,
            "unroll",
            format_args!("unrolled the loop fully, into {}", counted_copies(trips)),
        );
        let keeps_tests = counted.is_none() && bounded.is_some();
        let (first, last) = shape.chain_copies(function, &mut cloner, trips, keeps_tests, &mut copies);
        keep_only_edge(function, last.from, exit.index);
        shape.entry.get_mut(function).target = first;
        changed = true;
    }
    if changed {
        merge_copies(function, &copies);
    }
    changed
}

/// A run of a loop in which only constants are known.
#[derive(Default)]
struct Rehearsal {
    known: SecondaryMap<Value, Option<Op>>,
    /// The arguments that each block has been sent in this iteration; unknown where senders differ.
    arrivals: SecondaryMap<Block, Option<SmallVec<[Option<Op>; 4]>>>,
    cost: u32,
}

impl Rehearsal {
    /// How many copies the loop needs, if they fit the budget. `counted` is its trips by formula.
    fn trips(
        &mut self,
        function: &Function,
        context: &Context,
        shape: &Shape,
        counted: Option<u64>,
    ) -> Option<u32> {
        let size = shape.size(function);
        let budget = shape.budget(function, context).max(size + 2);
        if counted.is_some_and(|trips| trips > MOST_TRIPS.into()) || size > budget * 2 {
            return None;
        }
        // Values left from another loop's rehearsal are not constants here.
        let outside = |value: Value| Some(function[value].op).filter(|op| op.is_constant());
        self.arrivals[shape.header] =
            Some(shape.entry.get(function).args.iter().map(|&arg| outside(arg)).collect());
        self.cost = 0;
        for trip in 1..=MOST_TRIPS {
            for &block in shape.blocks {
                self.run_block(function, context, shape, block);
            }
            let decided = self.value(function, shape, function[shape.latch()].terminator.args[0]).is_some();
            if self.cost > budget || size * trip > budget * 8 {
                return None;
            } else if self.arrivals[shape.header].is_none() || counted == Some(trip.into()) {
                return Some(trip);
            } else if !decided && counted.is_none() {
                return None;
            }
        }
        None
    }

    fn value(&self, function: &Function, shape: &Shape, value: Value) -> Option<Op> {
        if shape.is_invariant(function, value) {
            Some(function[value].op).filter(|op| op.is_constant())
        } else {
            self.known[value]
        }
    }

    fn run_block(&mut self, function: &Function, context: &Context, shape: &Shape, block: Block) {
        let Some(args) = self.arrivals[block].take() else { return };
        let data = &function[block];
        for (&parameter, arg) in data.parameters.iter().zip(args) {
            self.known[parameter] = arg;
        }
        for &value in &data.insts {
            let inst = &function[value];
            let operands: SmallVec<[Option<(Op, Type)>; 3]> = inst
                .args
                .iter()
                .map(|&arg| Some((self.value(function, shape, arg)?, function[arg].ty)))
                .collect();
            let constants: Option<SmallVec<[_; 3]>> = operands.iter().copied().collect();
            self.known[value] = constants
                .filter(|_| inst.op.is_pure())
                .and_then(|constants| fold(inst.op, inst.ty, &constants));
            let is_free = match inst.op {
                Op::Binary(BinaryOp::Offset) => operands[1].is_some(),
                Op::Load(_) => self.reads_constant(function, context, shape, inst.args[0]),
                _ => self.known[value].is_some(),
            };
            self.cost += if is_free { 0 } else { cost(function, value) };
        }
        let tested = data.terminator.args.first().and_then(|&arg| self.value(function, shape, arg));
        let taken = if let Some(Op::Int(number)) = tested {
            Some(edge_taken(&data.terminator, number))
        } else {
            None
        };
        self.cost +=
            u32::from(data.terminator.exit != Exit::Jump && taken.is_none() && block != shape.latch());
        for (index, edge) in data.terminator.edges.iter().enumerate() {
            if taken.is_none_or(|taken| taken == index) && shape.contains(edge.target) {
                let args = edge.args.iter().map(|&arg| self.value(function, shape, arg));
                self.arrivals[edge.target] = Some(match &self.arrivals[edge.target] {
                    Some(earlier) => {
                        args.zip(earlier).map(|(arg, &earlier)| arg.filter(|_| arg == earlier)).collect()
                    }
                    None => args.collect(),
                });
            }
        }
    }

    /// Whether `address` is a known place in read-only data.
    fn reads_constant(
        &self,
        function: &Function,
        context: &Context,
        shape: &Shape,
        mut address: Value,
    ) -> bool {
        while let Some((base, index)) = function.as_binary(address, BinaryOp::Offset) {
            if self.value(function, shape, index).is_none() {
                return false;
            }
            address = base;
        }
        matches!(function[address].op, Op::Symbol(symbol) if context.constant_data(symbol).is_some())
    }
}
