//! Loop-invariant code motion, and promotion of memory to registers.
//!
//! An instruction whose operands are all defined outside the loop moves to the preheader.
//! A load does too, if nothing in the loop may write its bytes and it cannot fault there.
//! If it was not sure to run, it no longer says what type the memory has. A call that only reads,
//! as `strlen` does, moves on the same terms.
//!
//! A location that the loop reads and writes at one invariant address, and in no other way,
//! is loaded before the loop and stored at each exit. In between it lives in a fresh slot,
//! which SROA turns into values:
//!
//!   `for (...) *sum += a[i];`   becomes   `t = *sum; for (...) t += a[i]; *sum = t;`
//!
//! A store that the program never makes could undo one by another thread, or through a `restrict` pointer.
//! So if the loop may not write the location, its stores stay where they are, and only its loads go.

use super::counter::Counter;
use super::nest::{Nest, Shape};
use crate::analysis::alias::{Aliases, Location, is_always_readable};
use crate::analysis::effects::Effects;
use crate::remarks::Obstacle;
use crate::transform::edit::{append_all, split_address};
use crate::{Builder, Context};
use cranelift_entity::SecondaryMap;
use mcc_ir::{Access, Base, Block, EdgeId, Function, Op, Slot, Value};

/// Alias questions are asked only of loops with at most this many instructions that touch memory.
const MOST_ACCESSES: usize = 400;
/// Paths are followed only through a loop of so many blocks.
const MOST_BLOCKS: usize = 12;
/// Each promoted location adds a store to every exit, so their product is limited.
const MOST_EXIT_STORES: usize = 32;

/// Hoists out of every loop.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let Some(nest) = Nest::new(function) else { return false };
    let aliases = Aliases::new(function, context);
    let (mut speculated, mut finite) = (Vec::new(), SecondaryMap::new());
    for shape in nest.shapes() {
        Body::new(function, shape.past_finite_loops(&finite), &aliases).hoist(function, &mut speculated);
        finite[shape.header] = shape.parent().is_some() && Counter::find(function, &shape).is_some();
    }
    // Until now their types could be trusted, since their results matter only where they used to run.
    for load in speculated {
        if let Op::Load(access) = &mut function[load].op {
            *access = access.untyped();
        }
    }
    if function.calls_returns_twice() {
        return false;
    }
    let (first_fresh, is_scoped) = (function.values.next_key(), function.scoped_slots());
    // Outer loops go first, so a location is loaded and stored as far out as it can be.
    for shape in nest.shapes().rev() {
        Body::new(function, shape.past_finite_loops(&finite), &aliases).promote(
            function,
            first_fresh,
            &is_scoped,
        );
    }
    function.values.next_key() != first_fresh
}

/// Logs why each load of an invariant address is still in its innermost loop. It changes nothing else.
pub fn log_loads_left(function: &mut Function, context: &Context) {
    if !context.settings.logs_remarks {
        return;
    }
    // Finding the loops may add blocks, and a remark must not change the code.
    let mut copy = function.clone();
    let Some(nest) = Nest::new(&mut copy) else { return };
    let aliases = Aliases::new(&copy, context);
    for shape in nest.shapes().filter(|shape| shape.innermost && !shape.is_cold(&copy)) {
        let accesses = Body::new(&copy, shape, &aliases).accesses.unwrap_or_default();
        for &load in
            accesses.iter().filter(|&&inst| matches!(copy[inst].op, Op::Load(access) if !access.volatile))
        {
            let read = Location::read_by(&copy, load).expect("it is a load");
            let obstacle = match accesses.iter().find(|&&other| aliases.may_write(&copy, other, &read)) {
                _ if !shape.is_invariant(&copy, copy[load].args[0]) => continue,
                Some(&call) if matches!(copy[call].op, Op::Call(_)) => {
                    Obstacle::from("a call may change it").blaming(call, "the call")
                }
                Some(&store) => Obstacle::from("a store may change it").blaming(store, "the store"),
                None if shape.is_sure_to_run(copy[load].block.unwrap(), &shape.exits(&copy)) => continue,
                None => "it is not sure to run, and might fault".into(),
            };
            context.missed(function, "hoist", copy[load].site, "did not hoist this load", obstacle);
        }
    }
}

/// What a loop does to memory.
struct Body<'a> {
    shape: Shape<'a>,
    aliases: &'a Aliases<'a>,
    exits: Vec<EdgeId>,
    /// Its loads, stores, copies, fills and calls; `None` if there are too many.
    accesses: Option<Vec<Value>>,
    /// Some call may never return.
    may_stop: bool,
}

impl<'a> Body<'a> {
    fn new(function: &Function, shape: Shape<'a>, aliases: &'a Aliases<'a>) -> Body<'a> {
        let accesses: Vec<Value> =
            shape.insts(function).filter(|&value| !function[value].op.is_pure()).collect();
        let may_stop = accesses.iter().any(|&value| {
            matches!(function[value].op, Op::Call(_))
                && Effects::of_call(function, aliases.context(), value).observable
        });
        let accesses = (accesses.len() <= MOST_ACCESSES).then_some(accesses);
        Body { shape, aliases, exits: shape.exits(function), accesses, may_stop }
    }

    /// Whether `block` is sure to run once the loop is entered.
    fn is_certain(&self, block: Block) -> bool {
        !self.may_stop && self.shape.is_sure_to_run(block, &self.exits)
    }

    /// Adds the loads that it moves, and that might not have run, to `speculated`.
    fn hoist(&self, function: &mut Function, speculated: &mut Vec<Value>) {
        for block in self.shape.own_blocks() {
            let mut insts = std::mem::take(&mut function[block].insts);
            let mut is_first_effect = block == self.shape.header;
            insts.retain(|&value| {
                let moves = self.can_hoist(function, block, value, is_first_effect);
                is_first_effect &= moves || !function[value].op.has_effect();
                if moves {
                    append_all(function, self.shape.preheader(), &[value]);
                    if !function[value].op.is_pure() {
                        let what = if matches!(function[value].op, Op::Call(_)) { "call" } else { "load" };
                        let site = function[value].site;
                        self.aliases.context().did(
                            function,
                            "hoist",
                            site,
                            format_args!("hoisted this {what} out of its loop"),
                        );
                    }
                    if !function[value].op.is_pure() && !self.is_certain(block) {
                        speculated.push(value);
                    }
                }
                !moves
            });
            function[block].insts = insts;
        }
    }

    fn can_hoist(&self, function: &Function, block: Block, value: Value, is_first_effect: bool) -> bool {
        let inst = &function[value];
        inst.args.iter().all(|&arg| self.shape.is_invariant(function, arg))
            && match inst.op {
                Op::Binary(op) if op.is_division() || op == mcc_ir::BinaryOp::FloatDiv => {
                    self.shape.runs_every_trip(block)
                }
                Op::Load(access) if !access.volatile => {
                    let location = Location::accessed(function, inst.args[0], access);
                    let unwritten = |accesses: &Vec<Value>| {
                        accesses.iter().all(|&other| !self.aliases.may_write(function, other, &location))
                    };
                    let readable =
                        || is_always_readable(function, self.aliases.context(), inst.args[0], access);
                    self.accesses.as_ref().is_some_and(|accesses| {
                        unwritten(accesses)
                            && (self.is_certain(block)
                                || readable()
                                || self.is_loaded_on_every_path(function, accesses, value))
                    })
                }
                Op::Call(signature) if function.signatures[signature].results.len() == 1 => {
                    let effects = Effects::of_call(function, self.aliases.context(), value);
                    // A call that may never return must not pass anything that could be seen.
                    let is_due = is_first_effect || (!effects.observable && self.is_certain(block));
                    is_due
                        && effects.writes.is_empty()
                        && !effects.volatile
                        && self.reads_the_same(function, value, effects)
                }
                op => op.is_pure(),
            }
    }

    /// Whether every way through the first trip makes `load`, or one just like it.
    fn is_loaded_on_every_path(&self, function: &Function, accesses: &[Value], load: Value) -> bool {
        if self.may_stop || !self.shape.innermost {
            return false;
        }
        let is_twin = |&&other: &&Value| {
            let place = |it: Value| split_address(function, function[it].args[0]);
            function[other].op == function[load].op && place(other) == place(load)
        };
        let mut covered =
            Vec::from_iter(accesses.iter().filter(is_twin).map(|&twin| function[twin].block.unwrap()));
        // Backwards, a block is covered if all its successors are.
        for &block in self.shape.blocks.iter().rev().take(MOST_BLOCKS) {
            if self.shape.nest.cfg.successors(block).iter().all(|next| covered.contains(next)) {
                covered.push(block);
            }
        }
        covered.contains(&self.shape.header) || covered.contains(&self.shape.preheader())
    }

    /// Whether nothing in the loop may write what `call`, which has these `effects`, reads.
    fn reads_the_same(&self, function: &Function, call: Value, effects: Effects) -> bool {
        let context = self.aliases.context();
        let leaves_alone = |&other: &Value| match function[other].op {
            Op::Call(_) => {
                effects.reads.is_empty() || Effects::of_call(function, context, other).writes.is_empty()
            }
            _ => Location::written_by(function, other)
                .is_none_or(|it| !self.aliases.may_read(function, call, &it)),
        };
        // The operands of assembly may be tied to its place.
        context.primitive(function, call).is_none()
            && !function.calls_returns_twice()
            && self.accesses.as_ref().is_some_and(|accesses| accesses.iter().all(leaves_alone))
    }

    /// Values from `first_fresh` on are this pass's own slots. A slot that `is_scoped` may be dead in the loop.
    fn promote(&self, function: &mut Function, first_fresh: Value, is_scoped: &SecondaryMap<Slot, bool>) {
        let Some(accesses) = &self.accesses else { return };
        let allowance = MOST_EXIT_STORES / self.exits.len().max(1);
        // All are chosen before any is changed, since a store that has gone to a slot hides its order.
        let mut chosen: Vec<(Value, Vec<Value>, Access)> = Vec::new();
        for &store in accesses {
            let (Op::Store(access), Some(&address)) = (function[store].op, function[store].args.first())
            else {
                continue;
            };
            let is_new = address < first_fresh && !chosen.iter().any(|(_, group, _)| group.contains(&store));
            if chosen.len() < allowance
                && is_new
                && self.shape.is_invariant(function, address)
                && let Some((group, access)) = self.group(function, accesses, address, access, is_scoped)
            {
                chosen.push((address, group, access));
            }
        }
        let mut landings: Vec<Block> = Vec::new();
        for (address, group, access) in chosen {
            self.keep_in_slot(function, &group, address, access, &mut landings);
        }
    }

    /// Makes the accesses of `group` use a fresh slot. `landings` are the blocks on the exits, made when first needed.
    fn keep_in_slot(
        &self,
        function: &mut Function,
        group: &[Value],
        address: Value,
        access: Access,
        landings: &mut Vec<Block>,
    ) {
        let is_certain = |&inst: &Value| self.is_certain(function[inst].block.unwrap());
        let (stores, loads): (Vec<Value>, Vec<Value>) =
            group.iter().partition(|&&inst| matches!(function[inst].op, Op::Store(_)));
        let object = self.aliases.object(function, address);
        let is_sure_to_store = stores.iter().any(is_certain);
        let stores_at_exits = is_sure_to_store || (matches!(object.base, Base::Slot(_)) && !object.escaped);
        if loads.is_empty() && !stores_at_exits {
            return;
        }
        // The new load and stores may claim a type only if the loop is sure to claim it too.
        let typed_if = |is_sure| if is_sure { access } else { access.untyped() };
        let loaded = typed_if(group[0] != stores[0] && is_certain(&group[0]));
        let stored = typed_if(is_sure_to_store);

        let slot = function.add_slot(access.size().into(), access.size(), None);
        for load in loads {
            function[load].args[0] = slot;
        }
        let (ty, local, site) =
            (access.memory.value_type(), Access::plain(access.memory), function[stores[0]].site);
        let mut builder = Builder::new(function, self.aliases.context(), self.shape.preheader(), site);
        let before = builder.load(loaded, ty, address);
        builder.store(local, slot, before);
        if !stores_at_exits {
            for store in stores {
                repeat_store(function, store, slot);
            }
            return;
        }
        if landings.is_empty() {
            landings.extend(self.exits.iter().map(|exit| builder.function.split_edge(exit.from, exit.index)));
        }
        for &landing in landings.iter() {
            builder.block = landing;
            let after = builder.load(local, ty, slot);
            builder.store(stored, address, after);
        }
        self.aliases.context().did(
            function,
            "hoist",
            site,
            "kept this in a register, and stored it after the loop",
        );
        crate::transform::trail::note_lost_store(function, self.aliases, object.base);
        for store in stores {
            function[store].args[0] = slot;
        }
    }

    /// The loads and stores of exactly these bytes, and facts that hold for them all, if
    /// nothing else may touch the bytes and it is safe to read and write them outside the loop.
    fn group(
        &self,
        function: &Function,
        accesses: &[Value],
        address: Value,
        mut shared: Access,
        is_scoped: &SecondaryMap<Slot, bool>,
    ) -> Option<(Vec<Value>, Access)> {
        let place = split_address(function, address);
        let (mut group, mut others) = (Vec::new(), Vec::new());
        for &inst in accesses {
            match function[inst].op {
                Op::Load(access) | Op::Store(access)
                    if access.size() == shared.size()
                        && split_address(function, function[inst].args[0]) == place =>
                {
                    if access.volatile || !access.is_aligned() {
                        return None;
                    }
                    if (access.class, access.member) != (shared.class, shared.member) {
                        shared = Access::plain(shared.memory);
                    }
                    group.push(inst);
                }
                _ => others.push(inst),
            }
        }
        let location = Location::accessed(function, address, shared);
        let touches = |&inst: &Value| {
            self.aliases.may_read(function, inst, &location)
                || self.aliases.may_write(function, inst, &location)
        };
        let is_certain_store = |&inst: &Value| {
            matches!(function[inst].op, Op::Store(_)) && self.is_certain(function[inst].block.unwrap())
        };
        let is_writable = is_always_readable(function, self.aliases.context(), address, shared)
            && !self.aliases.is_constant(function, &location)
            && !matches!(function[place.0].op, Op::Slot(slot) if is_scoped[slot]);
        let is_safe = !self.may_stop && (is_writable || group.iter().any(is_certain_store));
        // The store at the exit passes whatever comes after the last access that is sure to run.
        let is_sure =
            |inst: &&Value| group.contains(inst) && self.is_certain(function[**inst].block.unwrap());
        let mut passed =
            accesses.iter().rev().take_while(|inst| !is_sure(inst)).filter(|inst| !group.contains(inst));
        let target = location.as_target();
        let keeps_order = !passed.any(|&inst| self.aliases.may_write(function, inst, &target));
        (is_safe && keeps_order && !others.iter().any(touches)).then_some((group, shared))
    }
}

/// Makes the store `original` write to `slot` as well.
fn repeat_store(function: &mut Function, original: Value, slot: Value) {
    let (block, mut store) = (function[original].block.unwrap(), function[original].clone());
    store.args[0] = slot;
    let store = function.create(block, store);
    let place = function[block].insts.iter().position(|&inst| inst == original).expect("it is in its block");
    function[block].insts.insert(place, store);
}
