//! The basic allocator: the heaviest live range chooses first, and what finds no register is spilled.
//!
//! A range's *weight* is the frequency of its reads and writes over its length. Each register keeps
//! the union of the ranges that it holds, so a range fits wherever its segments do: in another's holes too.
//!
//! 1. Take the heaviest range off the queue, and give it a free register.
//! 2. If there is none, spill the occupants of one register, provided that all are lighter.
//! 3. Otherwise spill the range itself.
//!
//! A spill leaves a minimal range at each reference, of infinite weight. Those join the queue, and are
//! what step 2 makes room for.
//!
//! Cost: *k* searches of an ordered map for each segment.
//! Weakness: it never splits, so a value that is crowded out anywhere is reloaded at every use.
//! Source: after LLVM's `RegAllocBasic`.

use crate::intervals::Intervals;
use crate::intervals::unions::{Occupants, Unions};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Log, VReg};
use mcc_regalloc::Settings;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    let mut intervals = Intervals::new(function, settings.registers, log);
    let (mut unions, mut queue) = (Unions::default(), BinaryHeap::new());
    let mut weights = SecondaryMap::<VReg, f32>::new();
    let mut arrivals = intervals.initial();
    loop {
        for piece in arrivals.drain(..) {
            weights[piece] = intervals.ranges[piece].weight();
            // No weight is negative, so their bits are in the same order as they are.
            queue.push((weights[piece].to_bits(), Reverse(piece)));
        }
        let Some((_, Reverse(piece))) = queue.pop() else { break };
        for victim in place(&mut intervals, &mut unions, &weights, piece) {
            arrivals.extend(intervals.spill(victim));
        }
    }
    intervals.finish();
}

/// Tries to give `piece` a register. Returns the ranges that must be spilled.
fn place(
    intervals: &mut Intervals,
    unions: &mut Unions,
    weights: &SecondaryMap<VReg, f32>,
    piece: VReg,
) -> Occupants {
    let allowed = intervals.affordable(piece, intervals.allowed(piece));
    let segments = &intervals.ranges[piece].segments;
    if let Some(reg) = intervals.choose(piece, unions.free(allowed, segments)) {
        unions.assign(intervals, piece, reg);
        return Occupants::new();
    }
    let is_lighter = |other: VReg| weights[other] < weights[piece];
    let Some((reg, victims)) = unions.lightest(allowed, segments, weights, is_lighter) else {
        unions.explain_refusal(intervals, weights, piece, allowed);
        return [piece].into_iter().collect();
    };
    unions.displace(intervals, reg, &victims, piece);
    victims
}
