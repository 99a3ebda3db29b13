//! The transformations of region scheduling that take code from a loop.
//!
//! A poor loop is unrolled once, so that each trip has the next to draw on. A rich loop that makes
//! few trips, in a poor region, has its first trip peeled off into that region. Both keep every exit test.

use super::control::Regions;
use super::estimate::Estimator;
use crate::global::{Duplicator, merge_jumps};
use mcc_ir::Loop;
use mcc_mir::{Block, Function, Inst, Log};
use mcc_sched::is_barrier;

/// A loop of more instructions is not copied.
const LARGEST_BODY: usize = 32;
/// A loop that is expected to make this many trips is worth unrolling, and not worth peeling.
const MANY_TRIPS: f32 = 6.0;

/// Unrolls or peels the innermost loops that call for it. The function comes out in SSA form.
pub(super) fn enlarge(function: &mut Function, estimator: &mut Estimator, log: &mut Log) {
    let regions = Regions::new(function);
    let parallelism = estimator.of_regions(function, &regions, log);
    let is_poor = |block: Block| estimator.is_poor(parallelism[regions.of[block]]);
    let mut duplicator = Duplicator::new(function);
    for this in regions.loops.iter().filter(|&this| regions.loops[this].innermost) {
        let (function, header) = (&*duplicator.function, regions.loops[this].header);
        let insts = regions.loops[this].blocks.iter().flat_map(|&block| &function[block].insts);
        let size = insts.clone().count();
        let is_call = |inst: &Inst| is_barrier(inst) && !inst.is_terminator();
        let has_branch = regions.loops[this].blocks.iter().any(|&block| function[block].successors.len() > 1);
        let blocks = &regions.loops[this].blocks;
        let can_copy = duplicator.can_afford(size) && blocks.iter().all(|&block| duplicator.can_copy(block));
        if size > LARGEST_BODY || !can_copy || !has_branch || insts.clone().any(is_call) {
            continue;
        }
        let mut entries = duplicator.predecessors[header].clone();
        entries.retain(|source| !regions.loops.contains(this, *source));
        let entering: f32 = entries.iter().map(|&source| function[source].frequency).sum();
        let first_trips = (entering / function[header].frequency).min(1.0);
        let is_long = first_trips * MANY_TRIPS <= 1.0;
        if is_long && is_poor(header) {
            let latches: Vec<Block> =
                duplicator.predecessors[header].iter().copied().filter(|it| !entries.contains(it)).collect();
            let even_trips = (1.0 - first_trips) / (2.0 - first_trips);
            insert_trip(&mut duplicator, &regions, this, &latches, even_trips, "to unroll a poor loop", log);
        } else if !is_long && !is_poor(header) && matches!(entries[..], [entry] if is_poor(entry)) {
            let reason = "to peel a trip into a poor region";
            for copy in insert_trip(&mut duplicator, &regions, this, &entries, first_trips, reason, log) {
                duplicator.function[copy].loop_depth = duplicator.function[entries[0]].loop_depth;
            }
        }
    }
    merge_jumps(function);
}

/// Sends the jumps of `sources` through a copy of the loop's body on their way to its header.
fn insert_trip(
    duplicator: &mut Duplicator,
    regions: &Regions,
    this: Loop,
    sources: &[Block],
    share: f32,
    reason: &'static str,
    log: &mut Log,
) -> Vec<Block> {
    let body: Vec<_> = regions.loops[this].blocks.iter().map(|&block| (block, share)).collect();
    let copies = duplicator.copy(&body, reason, log);
    for latch in duplicator.predecessors[copies[0]].clone() {
        duplicator.redirect(latch, regions.loops[this].header);
    }
    sources.iter().for_each(|&source| duplicator.redirect(source, copies[0]));
    copies
}
