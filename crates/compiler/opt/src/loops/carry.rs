//! Loads that seldom give anything new, although they cannot be hoisted. Their values are carried round the loop instead.
//!
//! - An invariant load that only a conditional store may change is made again after that store:
//!
//!   `for (j) if (*p + b[j] < c[j]) c[j] = ...;`   becomes   `t = *p; for (j) if (t + b[j] < c[j]) c[j] = ..., t = *p;`
//!
//! - A load whose index is only ever kept, or set to that of another load, takes that load's value with it:
//!
//!   `for (j) if (a[j] < a[m]) m = j;`   becomes   `t = a[m]; for (j) if (a[j] < t) m = j, t = a[j];`
//!
//! Source: both are cases of partial redundancy, after Morel and Renvoise, *Global Optimization by Suppression of
//! Partial Redundancies*.

use super::nest::{Nest, Shape};
use crate::analysis::alias::{Aliases, Location};
use crate::{Builder, Context};
use mcc_ir::{Access, Args, Block, Function, Inst, Op, Value};

/// Each carried value holds a register.
const MOST_CARRIED: usize = 3;
const MOST_RELOADS: usize = 2;
/// How many operations an address, or a choice of index, may be made by.
const DEEPEST: u32 = 6;

/// Carries the values of such loads in small innermost loops.
pub fn run(function: &mut Function, context: &Context) -> bool {
    carry(function, context, |_| true)
}

/// The same for the second kind alone. Before rotation it finds the loads that the loop shares with the code after it.
pub fn run_on_elements(function: &mut Function, context: &Context) -> bool {
    function.insts().any(|inst| function[inst].op == Op::Select)
        && carry(function, context, |it| it.index.is_some())
}

fn carry(function: &mut Function, context: &Context, is_wanted: fn(&Carry) -> bool) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let (mut aliases, mut plans) = (None, Vec::new());
    for shape in nest.shapes().filter(|shape| shape.innermost) {
        if shape.size(function) > shape.budget(function, context) / 2
            || shape.has_call(function)
            || shape.is_cold(function)
        {
            continue;
        }
        // The header is sure to run, so its loads cannot fault before the loop.
        let loads = function[shape.header]
            .insts
            .iter()
            .filter_map(|&load| Carry::new(function, shape, load))
            .filter(is_wanted);
        let with_stores = |carry| {
            let stores = Carry::stores(
                &carry,
                function,
                aliases.get_or_insert_with(|| Aliases::new(function, context)),
            )?;
            Some((carry, stores))
        };
        // One change may remove a load that another would take its value from, so only one of those is made.
        let mut has_index = false;
        let chosen = loads
            .filter_map(with_stores)
            .filter(|(it, _)| it.index.is_none() || !std::mem::replace(&mut has_index, true));
        plans.extend(chosen.take(MOST_CARRIED));
    }
    for (carry, stores) in &plans {
        carry.carry_out(function, context, stores);
    }
    !plans.is_empty()
}

/// A load to carry.
struct Carry<'a> {
    shape: Shape<'a>,
    load: Value,
    access: Access,
    /// The header's parameter that its address is made from, and that parameter's place. `None` if it is invariant.
    index: Option<(Value, usize)>,
}

impl<'a> Carry<'a> {
    fn new(function: &Function, shape: Shape<'a>, load: Value) -> Option<Carry<'a>> {
        let Op::Load(access) = function[load].op else { return None };
        let (carry, address) = (Carry { shape, load, access, index: None }, function[load].args[0]);
        if access.volatile || shape.is_invariant(function, address) {
            return (!access.volatile).then_some(carry);
        }
        let parameters = function[shape.header].parameters.iter().copied().zip(0..);
        parameters.map(|index| Carry { index: Some(index), ..carry }).find(|carry| {
            let (parameter, place) = carry.index.expect("it has just been set");
            let next = shape.back.get(function).args[place];
            matches!(function[next].op, Op::Select | Op::Parameter)
                && carry.is_address_at(function, address, address, parameter, DEEPEST)
                && carry.is_at_hand(function, next, shape.latch(), DEEPEST)
        })
    }

    /// The stores after which to load again. Gives nothing if the loop changes the value too often.
    fn stores(&self, function: &Function, aliases: &Aliases) -> Option<Vec<Value>> {
        let location = Location::accessed(function, function[self.load].args[0], self.access);
        let (location, allowed) = if self.index.is_some() {
            (location.anywhere_in_object(), 0..=0)
        } else {
            (location, 1..=MOST_RELOADS)
        };
        let is_in_the_way =
            |&inst: &Value| function[inst].op == Op::Trap || aliases.may_write(function, inst, &location);
        let stores = Vec::from_iter(self.shape.insts(function).filter(is_in_the_way));
        let is_rare = |&store: &Value| {
            matches!(function[store].op, Op::Store(_))
                && !self.shape.runs_every_trip(function[store].block.unwrap())
        };
        (allowed.contains(&stores.len()) && stores.iter().all(is_rare)).then_some(stores)
    }

    /// Whether `address` is what the load's `own` address would be, if the index were `other`.
    fn is_address_at(
        &self,
        function: &Function,
        address: Value,
        own: Value,
        other: Value,
        depth: u32,
    ) -> bool {
        let (a, b) = (&function[address], &function[own]);
        if self.index.is_some_and(|(index, _)| own == index) {
            address == other
        } else if self.shape.is_invariant(function, own) {
            address == own
        } else {
            let are_alike = |(&a, &b)| self.is_address_at(function, a, b, other, depth - 1);
            depth > 0
                && b.op.is_pure()
                && (a.op, a.ty) == (b.op, b.ty)
                && a.args.iter().zip(&b.args).all(are_alike)
        }
    }

    /// A load at `index` that has been made in this trip by the end of `block`.
    fn load_at(&self, function: &Function, index: Value, block: Block) -> Option<Value> {
        let own = &function[self.load];
        self.shape.insts(function).find(|&inst| {
            (function[inst].op, function[inst].ty) == (own.op, own.ty)
                && self.shape.nest.dominators.dominates(function[inst].block.unwrap(), block)
                && self.is_address_at(function, function[inst].args[0], own.args[0], index, DEEPEST)
        })
    }

    /// Whether, at the end of `block`, the element at `index` is one of those that have been loaded.
    fn is_at_hand(&self, function: &Function, index: Value, block: Block, depth: u32) -> bool {
        let home = function[index].block.expand().filter(|&home| self.shape.contains(home));
        match (function[index].op, home) {
            _ if self.load_at(function, index, block).is_some() => true,
            (Op::Select, Some(_)) if depth > 0 => function[index].args[1..]
                .iter()
                .all(|&side| self.is_at_hand(function, side, block, depth - 1)),
            (Op::Parameter, Some(home)) if depth > 0 && home != self.shape.header => {
                let sides = self
                    .shape
                    .nest
                    .edges_into(home)
                    .iter()
                    .zip(self.shape.nest.arguments_for(function, index));
                sides.into_iter().all(|(edge, side)| self.is_at_hand(function, side, edge.from, depth - 1))
            }
            _ => false,
        }
    }

    /// Builds that element, by the choices that led to `index`.
    fn element(&self, function: &mut Function, index: Value, block: Block) -> Value {
        if let Some(load) = self.load_at(function, index, block) {
            return load;
        }
        let (Inst { ty, site, .. }, args) = (function[self.load].clone(), function[index].args.clone());
        if function[index].op == Op::Select {
            let [first, second] = [args[1], args[2]].map(|side| self.element(function, side, block));
            return function.append(block, Inst::new(Op::Select, ty, &[args[0], first, second], site));
        }
        let (nest, home) = (self.shape.nest, function[index].block.unwrap());
        for (edge, side) in nest.edges_into(home).iter().zip(nest.arguments_for(function, index)) {
            let element = self.element(function, side, edge.from);
            edge.get_mut(function).args.push(element);
        }
        function.add_parameter(home, ty)
    }

    /// Builds the load's `own` address as it is in the first trip.
    fn first_address(&self, builder: &mut Builder, own: Value) -> Value {
        let Inst { op, ty, ref args, .. } = builder.function[own];
        match self.index {
            Some((index, place)) if own == index => self.shape.entry.get(builder.function).args[place],
            _ if self.shape.is_invariant(builder.function, own) => own,
            _ => {
                let args =
                    Args::from_iter(args.clone().into_iter().map(|arg| self.first_address(builder, arg)));
                builder.build(op, ty, false, &args)
            }
        }
    }

    /// The value lives in a new slot, which SROA turns into a parameter.
    fn carry_out(&self, function: &mut Function, context: &Context, stores: &[Value]) {
        let (ty, address, local) =
            (function[self.load].ty, function[self.load].args[0], Access::plain(self.access.memory));
        context.did(
            function,
            "carry",
            function[self.load].site,
            "kept this value in a register, although it sometimes changes",
        );
        let slot = function.add_slot(local.size().into(), local.size(), None);
        let next = self.index.map(|(_, place)| self.shape.back.get(function).args[place]);
        let next = next.map(|next| self.element(function, next, self.shape.latch()));
        let mut builder = self.shape.builder(function, context);
        let first = self.first_address(&mut builder, address);
        let after_stores = Vec::from_iter(stores.iter().map(|&store| builder.function[store].block.unwrap()));
        for block in after_stores.into_iter().chain([self.shape.preheader()]) {
            builder.block = block;
            // It may come before a store that gives the bytes another type.
            let value = builder.load(self.access.untyped(), ty, first);
            builder.store(local, slot, value);
        }
        if let Some(next) = next {
            builder.block = self.shape.latch();
            builder.store(local, slot, next);
        }
        (function[self.load].op, function[self.load].args[0]) = (Op::Load(local), slot);
    }
}
