//! Slots that are never alive together share their place in the frame.
//!
//! It is register allocation in small. A slot *may be alive* wherever some path has passed its `begin` and
//! no `end` since, and it *interferes* with each that may be alive at its `begin`. Largest first, each slot
//! moves in with the first *host* that has no guest that it interferes with:
//!
//! ```text
//! begin slot0; call @f, slot0; end slot0          call @f, slot0
//! begin slot1; call @g, slot1; end slot1    =>    call @g, slot0
//! ```
//!
//! Alias analysis comes afterwards and sees one object, so the schedulers keep the two lives apart.

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use mcc_ir::{Block, Function, Op, Slot, Type, Variable};
use rustc_hash::FxHashMap;
use std::cmp::Reverse;

/// Only this many slots, the largest, take part. The cost grows with its square.
const MOST_SLOTS: usize = 2048;

/// Merges slots, and removes the marks of lifetimes. Gives each variable that has moved, with its new slot.
pub(crate) fn share_slots(function: &mut Function) -> Vec<(Slot, Variable)> {
    if function.slots.is_empty() {
        return Vec::new();
    }
    let is_scoped = function.scoped_slots();
    let mut slots: Vec<Slot> = function.slots.keys().filter(|&slot| is_scoped[slot]).collect();
    slots.sort_by_key(|&slot| Reverse(function.slots[slot].size));
    slots.truncate(MOST_SLOTS);
    let interferences = if slots.len() > 1 { interferences(function, &slots) } else { Vec::new() };
    function.remove_lifetime_marks();

    // Each host, with all that it and its guests interfere with.
    let mut hosts: Vec<(Slot, FixedBitSet)> = Vec::new();
    let (mut moved, mut guests) = (FxHashMap::default(), Vec::new());
    for (index, (&slot, own)) in slots.iter().zip(interferences).enumerate() {
        let Some((host, excluded)) = hosts.iter_mut().find(|(_, excluded)| !excluded[index]) else {
            hosts.push((slot, own));
            continue;
        };
        excluded.union_with(&own);
        function.slots[*host].align = function.slots[*host].align.max(function.slots[slot].align);
        guests.extend(function.slots[slot].variable.map(|variable| (*host, variable)));
        let [from, to] = [slot, *host].map(|slot| function.constant(Op::Slot(slot), Type::I64));
        moved.insert(from, to);
    }
    super::replace_constants(function, &moved);
    guests
}

/// For each of `slots`, the places in that list of those that it interferes with.
fn interferences(function: &Function, slots: &[Slot]) -> Vec<FixedBitSet> {
    let mut places = SecondaryMap::<Slot, Option<usize>>::new();
    for (place, &slot) in slots.iter().enumerate() {
        places[slot] = Some(place);
    }
    let none = FixedBitSet::with_capacity(slots.len());
    let mut alive_on_entry = SecondaryMap::<Block, _>::with_default(none.clone());
    let mut interferences = vec![none; slots.len()];
    let cfg = function.cfg();
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for &block in cfg.order() {
            let mut alive = alive_on_entry[block].clone();
            for &inst in &function[block].insts {
                let Some(place) = function.marked_slot(inst).and_then(|slot| places[slot]) else { continue };
                let begins = function[inst].op == Op::Begin;
                if begins {
                    interferences[place].union_with(&alive);
                }
                alive.set(place, begins);
            }
            for &next in cfg.successors(block) {
                let is_behind = cfg.position(next) <= cfg.position(block);
                is_settled &= !is_behind || alive.is_subset(&alive_on_entry[next]);
                alive_on_entry[next].union_with(&alive);
            }
        }
    }
    for place in 0..slots.len() {
        for other in interferences[place].clone().ones() {
            interferences[other].insert(place);
        }
    }
    interferences
}
