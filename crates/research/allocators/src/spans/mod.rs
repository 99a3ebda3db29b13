//! What the allocators that decide span by span share. They decide in one pass, and never start again.
//!
//! The life of each value on the [line](crate::intervals) is cut into *spans*, which lie within one block and
//! are linked where control flows from one to the next. An allocator gives registers to some spans, and the
//! rest are in memory. Linked spans with one register then become one piece, so `intervals` writes the code.
//!
//! | Part | Job |
//! |---|---|
//! | [`lives`] | finds the spans and their links |
//! | [`occupancy`] | knows which registers are free where, and keeps enough for the operands that are in memory |

mod lives;
mod occupancy;

pub use lives::{Cuts, LiveRanges, Span};
pub use occupancy::Occupancy;

use crate::intervals::Intervals;
use mcc_ir::UnionFind;
use mcc_mir::{Function, Log, VReg};
use mcc_regalloc::Settings;
use std::collections::BTreeMap;

/// Allocates a function in SSA or virtual form. `decide` gives registers to spans.
pub fn allocate(
    function: &mut Function,
    settings: Settings,
    cuts: Cuts,
    log: &mut Log,
    decide: impl FnOnce(&mut Occupancy, &mut Log),
) {
    let mut intervals = Intervals::new(function, settings.registers, log);
    let lives = LiveRanges::new(&intervals, cuts);
    let mut occupancy = Occupancy::new(&intervals, &lives);
    decide(&mut occupancy, intervals.log);
    for value in intervals.initial() {
        let Some(in_memory) = assign_pieces(&mut intervals, &occupancy, value) else { continue };
        for operand in intervals.spill(in_memory) {
            let reg =
                occupancy.borrow(intervals.ranges[operand].hull().start, intervals.class_registers(operand));
            intervals.assign(operand, reg);
        }
    }
    intervals.finish();
}

/// Cuts `value` wherever its register changes, and assigns the pieces. Gives what is left for memory.
fn assign_pieces(intervals: &mut Intervals, occupancy: &Occupancy, value: VReg) -> Option<VReg> {
    let lives = occupancy.lives;
    let in_registers: Vec<_> =
        lives.of(value).filter_map(|span| Some((span, occupancy.register(span)?))).collect();
    let Some(&(first, reg)) = in_registers.first() else { return Some(value) };
    if lives.of(value).all(|span| occupancy.register(span) == Some(reg)) {
        intervals.assign(value, reg);
        return None;
    }
    // Spans are counted from the first, so that the table is no longer than this one life.
    let (mut pieces, local) =
        (UnionFind::default(), |span: Span| Span::from_u32(span.as_u32() - first.as_u32()));
    for &(span, reg) in &in_registers {
        for &next in lives.successors(span).iter().filter(|&&next| occupancy.register(next) == Some(reg)) {
            let (kept, merged) = (pieces.find(local(span)), pieces.find(local(next)));
            if kept != merged {
                pieces.merge(kept, merged);
            }
        }
    }
    let (mut groups, mut registers, mut windows) = (BTreeMap::new(), Vec::new(), Vec::new());
    for &(span, reg) in &in_registers {
        let group = *groups.entry(pieces.find(local(span))).or_insert_with(|| {
            registers.push(reg);
            registers.len() - 1
        });
        windows.push((lives[span].points, group));
    }
    let cut = intervals.cut(value, windows);
    for (piece, reg) in cut.inside.into_iter().zip(registers) {
        intervals.assign(piece, reg);
    }
    cut.rest
}
