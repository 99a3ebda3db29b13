//! Shortens the segments that eviction, which could not see ahead, made too long.
//!
//! A loop header expects values that the body then evicts, and the back edge would reload them
//! whether or not they are used. Such reloads *sink* to the next use; for a value that is idle
//! in the loop, that is outside it. And a register that nothing reads again is given up early.
//! Both only free registers, so no point ever has too many values.

use super::segments::{Lookup, SegmentId, Segments, Start};
use super::uses::{NEVER, Uses};
use mcc_ir::Cfg;
use mcc_mir::{Block, Function, Op};

/// A value is not expected in a register if more than this share of arrivals would reload it.
const GREATEST_RELOAD_SHARE: f32 = 0.6;

/// Each pass carries a change out of one more loop.
const SINKING_PASSES: usize = 4;

/// Sinks reloads, and then ends segments early.
pub fn shorten(function: &Function, cfg: &Cfg, uses: &Uses, segments: &mut Segments) {
    let mut lookup = Lookup::new(function);
    for _ in 0..SINKING_PASSES {
        let mut sunk = 0;
        for &block in cfg.order() {
            sunk += sink_reloads(function, cfg, uses, segments, &mut lookup, block);
        }
        if sunk == 0 {
            break;
        }
    }
    for &block in cfg.order().iter().rev() {
        release_early(function, uses, segments, &mut lookup, block);
    }
}

/// Returns how many reloads sank into or through `block`.
fn sink_reloads(
    function: &Function,
    cfg: &Cfg,
    uses: &Uses,
    segments: &mut Segments,
    lookup: &mut Lookup,
    block: Block,
) -> usize {
    // For each segment that the block starts with, how often an edge has to reload its value.
    let mut missing: smallvec::SmallVec<[(SegmentId, f32); 32]> =
        segments.entering(block).map(|id| (id, 0.0)).collect();
    let (parameters, mut total) = (&function[block].parameters, 0.0);
    for &from in cfg.predecessors(block) {
        let frequency = function[from].frequency.max(f32::MIN_POSITIVE);
        let is_back_edge = cfg.position(from) >= cfg.position(block);
        total += frequency;
        lookup.set(segments, segments.leaving(from));
        // The segments of parameters are in the order of the parameters.
        let mut arguments = parameters.iter().zip(function[from].terminator().used());
        for (id, missing) in &mut missing {
            let segment = &segments.all[*id];
            let is_reloaded = match segment.start {
                Start::Parameter => {
                    arguments.find(|pair| *pair.0 == segment.value).is_some_and(|(_, argument)| {
                        // Only a new value of the same variable is likely to share the parameter's slot.
                        let facts = &uses.values[argument];
                        is_back_edge
                            && !lookup.has(argument)
                            && facts.constant.is_none()
                            && !facts.is_parameter
                    })
                }
                _ => !lookup.has(segment.value),
            };
            *missing += if is_reloaded { frequency } else { 0.0 };
        }
    }
    missing.retain(|&mut (_, frequency)| frequency > GREATEST_RELOAD_SHARE * total);
    for &(id, _) in &missing {
        let segment = &mut segments.all[id];
        segment.start = if segment.first_use == NEVER { Start::Dropped } else { Start::Reload };
        (segment.from, segment.is_dirty) = (segment.first_use, false);
    }
    missing.len()
}

/// Ends the segments that leave `block` only to be evicted on every edge.
fn release_early(
    function: &Function,
    uses: &Uses,
    segments: &mut Segments,
    lookup: &mut Lookup,
    block: Block,
) {
    let is_jump = function[block].terminator().op == Op::Jump;
    lookup.set(segments, function[block].successors.iter().flat_map(|&next| segments.entering(next)));
    for index in segments.blocks[block].leaving.clone() {
        let segment = &mut segments.all[segments.leaving[index]];
        // After a branch the value may be dead on one side, and storing it on the other alone is cheaper.
        let costs_nothing = if is_jump {
            // Unless the jump itself passes the value on.
            segment.last_use + 1 != uses.exit(block)
        } else {
            uses.values[segment.value].constant.is_some()
        };
        if segment.leaves() && costs_nothing && !lookup.has(segment.value) {
            segment.evict(uses.values[segment.value].needs_register);
        }
    }
}
