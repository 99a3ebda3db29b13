//! The default allocator: spill first, then colour, on SSA form and with no interference graph.
//!
//! If no more than *k* values are in registers at any point, *k* registers are enough, as long as
//! values may change registers at calls and on edges. So spilling and colouring are separate
//! problems, each solved once, and all the effort of colouring goes into making those moves rare.
//!
//! | Step | Decides |
//! |---|---|
//! | [`uses`] | how soon each value is needed |
//! | [`evict`] | which values are in registers where, as [`segments`]. This is where a spill is chosen |
//! | [`shorten`] | which of those segments can start later or end sooner |
//! | [`stores`] | where a value that leaves its register is stored, and in which slot |
//! | [`plan`] | coalescing: one register for each [web](webs) of segments that moves would join |
//! | [`assign`] | all other registers, in dominance order; it writes the code |
//!
//! Cost: linear in the instructions and in the live sets, times *k*.
//! Sources: Braun and Hack, *Register Spilling and Live-Range Splitting for SSA-Form Programs*;
//! after Braun, Mallon and Hack, *Preference-Guided Register Assignment*.

mod assign;
mod choose;
mod evict;
mod frame_region;
mod plan;
mod segments;
mod shorten;
mod stores;
mod uses;
mod webs;

use crate::{Settings, irc, slots};
use frame_region::FrameRegion;
use mcc_mir::{Form, Function, Log};

/// Allocates a function in SSA form. One in virtual form goes to [`irc`].
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    let registers = settings.registers;
    if function.form != Form::Ssa {
        log.fall_back("the function is not in SSA form, so irc allocates it");
        return irc::allocate(function, settings, log);
    }
    let (cfg, first_slot) = (function.cfg(), function.slots.len());
    let uses = uses::Uses::new(function, &cfg);
    let region = FrameRegion::new(function, &cfg);

    // Spill, until no point has more values in registers than there are registers.
    let mut segments = evict::evict(function, &cfg, &uses, &region, registers, log);
    if segments.any_evicted {
        shorten::shorten(function, &cfg, &uses, &mut segments);
    }
    segments.connect(function, &cfg, &uses);
    let homes = stores::place(function, &cfg, &uses, &mut segments, log);

    // Colour, which now cannot fail.
    let plan = plan::plan(function, &uses, &segments, &region, registers, log);
    let decisions =
        assign::Decisions { uses: &uses, segments: &segments, homes: &homes, region: &region, registers };
    assign::assign(function, &cfg, decisions, plan, log);
    slots::share(function, &cfg, first_slot);
}
