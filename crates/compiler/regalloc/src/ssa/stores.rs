//! Where evicted values are stored, and in which slots.
//!
//! A value never changes, so once stored it stays *clean*. It is stored either once, right after
//! its definition, or wherever it leaves a register while dirty: whichever runs less often.
//! A block parameter that arrives in memory shares its slot with its arguments where their lives
//! allow, which spares the edge a move from memory to memory.

use super::segments::{End, Segments, Side, Start};
use super::uses::Uses;
use super::webs::Webs;
use crate::Event;
use crate::moves::Location;
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Cfg, table};
use mcc_mir::{Function, Log, Slot, VReg};

/// Reducible flow settles in one pass. After this many, all that might be dirty is taken to be.
const DIRTY_PASSES: usize = 4;

/// One store takes less room than several, so it may run a little more often.
const DEFINITION_BIAS: f32 = 1.05;

/// Where a value is while it is not in a register.
#[derive(Clone, Copy, Default)]
pub struct Home {
    pub location: Option<Location>,
    pub is_stored_at_definition: bool,
}

pub type Homes = SecondaryMap<VReg, Home>;

/// Gives a home to each value that needs one, and marks the segments that are dirty.
pub fn place(
    function: &mut Function,
    cfg: &Cfg,
    uses: &Uses,
    segments: &mut Segments,
    log: &mut Log,
) -> Homes {
    let mut homes = Homes::new();
    if !segments.any_evicted {
        return homes;
    }
    spread_dirt(segments);
    let mut webs = slot_webs(function, cfg, uses, segments);
    let late_stores = count_late_stores(function, segments, &mut webs);
    let mut slots = SecondaryMap::<VReg, Option<Slot>>::new();
    for (value, &late) in late_stores.iter() {
        let (facts, Some(late)) = (&uses.values[value], late) else { continue };
        if let Some(constant) = facts.constant {
            log.record(|| Event::Rematerialised(value));
            homes[value].location = Some(Location::Constant(constant));
        } else {
            log.record(|| Event::Spilled(value, late.min(facts.definition_frequency)));
            let slot = slots[webs.root(value)]
                .get_or_insert_with(|| function.add_spill_slot(function[value].variable));
            let is_stored_at_definition = facts.definition_frequency <= late * DEFINITION_BIAS;
            homes[value] = Home { location: Some(Location::Slot(*slot)), is_stored_at_definition };
        }
    }
    // A value that is stored at once, or never, is clean everywhere.
    for segment in segments.all.values_mut() {
        let home = homes[segment.value];
        segment.is_dirty &=
            !home.is_stored_at_definition && !matches!(home.location, Some(Location::Constant(_)));
    }
    homes
}

/// For each value that is ever in memory, how often it would be stored if that waited until it left a register.
fn count_late_stores(
    function: &Function,
    segments: &Segments,
    webs: &mut Webs<VReg>,
) -> SecondaryMap<VReg, Option<f32>> {
    let mut stores = table::<VReg, Option<f32>>(function.vregs.len());
    let mut count = |value: VReg, frequency: f32| *stores[value].get_or_insert(0.0) += frequency;
    for segment in segments.all.values() {
        if segment.start == Start::Dropped {
            count(segment.value, 0.0);
        } else if segment.end == End::Evicted {
            count(segment.value, if segment.is_dirty { function[segment.block].frequency } else { 0.0 });
        }
    }
    // A value also leaves its register on an edge whose other side expects it in memory.
    for transfer in segments.transfers.iter().filter(|transfer| transfer.to.segment.is_none()) {
        let (from, to) = (transfer.from, transfer.to.value);
        count(to, 0.0);
        if webs.root(from.value) == webs.root(to) {
            count(from.value, if is_dirty(segments, from) { transfer.frequency } else { 0.0 });
        }
    }
    stores
}

/// Whether the value at this side of an edge may be missing from its home.
pub fn is_dirty(segments: &Segments, side: Side) -> bool {
    side.segment.expand().is_some_and(|id| segments.all[id].is_dirty)
}

/// A segment that continues a dirty one is dirty too.
fn spread_dirt(segments: &mut Segments) {
    for _ in 0..DIRTY_PASSES {
        let mut is_settled = true;
        for transfer in &segments.transfers {
            if let (Some(from), Some(to)) = (transfer.from.segment.expand(), transfer.to.segment.expand())
                && segments.all[from].is_dirty
                && !std::mem::replace(&mut segments.all[to].is_dirty, true)
            {
                // Only a back edge leads to transfers that this pass has already seen.
                is_settled &= from < to;
            }
        }
        if is_settled {
            return;
        }
    }
    for segment in segments.all.values_mut() {
        segment.is_dirty |= segment.enters();
    }
}

/// Joins the values that are to share a slot.
fn slot_webs(function: &Function, cfg: &Cfg, uses: &Uses, segments: &Segments) -> Webs<VReg> {
    let mut webs = Webs::new(function.vregs.len());
    // An argument would like the slot of a parameter that arrives in memory.
    let mut wishes: Vec<_> =
        segments.transfers.iter().filter(|it| it.is_argument && it.to.segment.is_none()).collect();
    wishes.retain(|wish| uses.values[wish.from.value].constant.is_none());
    if wishes.is_empty() || function.calls_returns_twice {
        return webs;
    }
    // For each value concerned, its first and last points in the current block.
    let mut lives = vec![None; function.vregs.len()];
    for value in wishes.iter().flat_map(|wish| [wish.from.value, wish.to.value]) {
        lives[value.index()] = Some((0, 0));
    }
    for &block in cfg.order() {
        let (entry, insts) = (uses.entry(block), &function[block].insts);
        let arrivals = || uses.arrivals(function, block).map(|arrival| arrival.0);
        let mut mark = |value: VReg, point, is_start: bool| {
            if let Some((from, to)) = &mut lives[value.index()] {
                (*from, *to) = (if is_start { point } else { *from }, point);
            }
        };
        for value in arrivals() {
            mark(value, entry, true);
        }
        for (inst, point) in insts.iter().zip((entry + 1..).step_by(2)) {
            for value in inst.used() {
                mark(value, point, false);
            }
            for value in inst.defined() {
                mark(value, point + 1, true);
            }
        }
        for &value in uses.liveness.live_out(block) {
            mark(value, uses.exit(block), false);
        }
        for value in arrivals().chain(insts.iter().flat_map(|inst| inst.defined())) {
            if let Some((from, to)) = lives[value.index()] {
                webs.extend(value, from, to);
            }
        }
    }
    wishes.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    for wish in wishes {
        webs.try_join(wish.from.value, wish.to.value);
    }
    webs
}
