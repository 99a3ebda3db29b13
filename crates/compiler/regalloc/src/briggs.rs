//! Briggs's allocator: Chaitin's, with optimism and rematerialisation.
//!
//! *Optimism*: a victim is pushed like any other node. Its neighbours often share colours, so only
//! a node that select cannot colour is spilled.
//!
//! *Rematerialisation*: a constant or a fixed address is cheaper to compute again than to store and
//! load. Each value is tagged with the constant that it always holds, if any, and tags flow through
//! copies and block parameters:
//!
//!   `x = constant 9; y = copy x; jump y -> loop(z)`, where the loop passes `z` on unchanged
//!
//! tags all three with 9, and none of them ever touches the stack. A copy from a tagged value to an
//! untagged one is a *split*. It is coalesced only conservatively, so that under pressure the constant
//! stays a node of its own, and cheap to spill. Other copies are coalesced aggressively.
//!
//! Needs: SSA form to tell the values of one variable apart; in virtual form a register has one tag.
//! Sources: Briggs, Cooper and Torczon, *Improvements to Graph Coloring Register Allocation*
//! and *Rematerialization*.

use crate::coalesce::{Merge, coalesce};
use crate::cost::Constants;
use crate::simplify::colour_optimistically;
use crate::{Settings, rounds};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::Lists;
use mcc_mir::{Function, Immediate, Log, Op, VReg, leave_ssa};

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    leave_ssa(function);
    let tags = propagate_tags(function);
    rounds::allocate_with(function, &tags, settings, log, |round, log| {
        coalesce(round, log, |_, [to, from]| {
            if tags[to] == tags[from] { Merge::Aggressively } else { Merge::Conservatively }
        });
        colour_optimistically(round, log)
    });
}

/// What is known of a register's value. It only ever moves down this list.
#[derive(Clone, Copy, Default, PartialEq)]
enum Tag {
    #[default]
    Unknown,
    Always(Immediate),
    Varies,
}

/// Finds the registers all of whose definitions give one constant, directly or through copies.
fn propagate_tags(function: &Function) -> Constants {
    let (mut arrivals, mut copies) = (Vec::new(), Vec::new());
    for inst in function.insts() {
        for vreg in inst.defined() {
            match inst.op {
                Op::Copy => copies.extend(inst.used().map(|source| (source.as_u32(), vreg))),
                Op::Constant => arrivals.push((vreg, Tag::Always(inst.immediate))),
                _ => arrivals.push((vreg, Tag::Varies)),
            }
        }
    }
    let copies = Lists::group(function.vregs.len(), &copies);
    let mut tags = SecondaryMap::<VReg, Tag>::with_capacity(function.vregs.len());
    while let Some((vreg, tag)) = arrivals.pop() {
        let met = if [Tag::Unknown, tag].contains(&tags[vreg]) { tag } else { Tag::Varies };
        if std::mem::replace(&mut tags[vreg], met) != met {
            arrivals.extend(copies.get(vreg.index()).iter().map(|&copy| (copy, met)));
        }
    }
    let mut constants = Constants::with_capacity(function.vregs.len());
    for (vreg, tag) in tags.iter() {
        if let Tag::Always(constant) = *tag {
            constants[vreg] = Some(constant);
        }
    }
    constants
}
