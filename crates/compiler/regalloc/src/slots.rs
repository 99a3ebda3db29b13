//! Spill-slot sharing: slots that are never in use together become one, which keeps frames small.
//!
//! Number the instructions in reverse postorder. A slot is in use from its first
//! mention to its last and, if its content can flow from one block to another, through
//! every cycle that those touch. Such intervals are packed by a linear scan.
//! Ensures: nothing is shared if the function calls `setjmp`, whose second return no edge shows.

use cranelift_entity::EntityRef;
use mcc_ir::Cfg;
use mcc_mir::{Block, Function, Immediate, Op, Slot};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A place in the code: a block's position in reverse postorder, and an index into its instructions.
type Point = (u32, u32);

#[derive(Clone, Copy)]
struct Interval {
    first: Point,
    last: Point,
    /// Some block reads it before writing it.
    crosses_blocks: bool,
}

/// Merges and renumbers the slots from index `first` on, which must all be the allocator's.
pub fn share(function: &mut Function, cfg: &Cfg, first: usize) {
    if function.slots.len() <= first + 1 || function.calls_returns_twice {
        return;
    }
    let mut intervals = intervals(function, cfg, first);
    intervals.sort_unstable_by_key(|&(interval, old)| (interval.first, old));
    let old_slots = std::mem::take(&mut function.slots);
    function.slots = old_slots.values().take(first).copied().collect();
    let mut renamed: Vec<Slot> = old_slots.keys().collect();
    // Taking the slot that has been free for longest leaves the scheduler the most freedom.
    let mut by_end = BinaryHeap::<Reverse<(Point, Slot)>>::new();
    for (interval, old) in intervals {
        let slot = match by_end.peek() {
            Some(&Reverse((end, slot))) if end < interval.first => {
                by_end.pop();
                let variable = &mut function.slots[slot].variable;
                *variable = variable.filter(|&variable| Some(variable) == old_slots[old].variable);
                slot
            }
            _ => function.slots.push(old_slots[old]),
        };
        by_end.push(Reverse((interval.last, slot)));
        renamed[old.index()] = slot;
    }
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        if let Immediate::Slot(slot, _) = &mut inst.immediate {
            *slot = renamed[slot.index()];
        }
    }
}

fn intervals(function: &Function, cfg: &Cfg, first: usize) -> Vec<(Interval, Slot)> {
    let mut found = vec![None::<Interval>; function.slots.len()];
    for (position, &block) in (0..).zip(cfg.order()) {
        for (index, inst) in (0..).zip(&function[block].insts) {
            let Some(slot) = inst.slot().filter(|slot| slot.index() >= first) else { continue };
            let here = (position, index);
            let interval = found[slot.index()].get_or_insert(Interval {
                first: here,
                last: here,
                crosses_blocks: false,
            });
            interval.crosses_blocks |=
                inst.op == Op::Reload && (interval.last.0 != position || interval.first == here);
            interval.last = here;
        }
    }
    let cycles = cyclic_stretches(cfg);
    let widen = |mut interval: Interval| {
        if interval.crosses_blocks {
            if let Some((start, _)) = cycles[interval.first.0 as usize] {
                interval.first = (start, 0);
            }
            if let Some((_, end)) = cycles[interval.last.0 as usize] {
                interval.last = (end, u32::MAX);
            }
        }
        interval
    };
    found
        .into_iter()
        .zip(function.slots.keys())
        .filter_map(|(interval, slot)| Some((widen(interval?), slot)))
        .collect()
}

/// For each position in reverse postorder, the first and last of the stretch around it that backward edges span.
fn cyclic_stretches(cfg: &Cfg) -> Vec<Option<(u32, u32)>> {
    let order = cfg.order();
    let furthest_source =
        |block: Block| cfg.predecessors(block).last().map(|&from| cfg.position(from) as usize);
    let mut stretches = vec![None; order.len()];
    let mut next = 0;
    while next < order.len() {
        let start = next;
        let mut end = furthest_source(order[start]).filter(|&source| source >= start);
        next += 1;
        while end.is_some_and(|end| next <= end) {
            end = end.max(furthest_source(order[next]));
            next += 1;
        }
        stretches[start..next].fill(end.map(|end| (start as u32, end as u32)));
    }
    stretches
}
