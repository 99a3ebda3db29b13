//! The greedy allocator: long ranges choose first, heavy ones evict them, and the losers are split.
//!
//! Ranges that span blocks are queued longest first, and then local ones in the order of the code.
//! The range at the head of the queue tries, in turn, to:
//!
//! 1. *Assign*: take a free register.
//! 2. *Evict* lighter ranges, which rejoin the queue. Each inherits the evictor's *cascade number* and
//!    can evict only lower numbers, so nothing is ever evicted back.
//! 3. *Wait*, once, until all others have had their turn, so that it sees where the crowds are.
//! 4. *Split* into pieces that fit or that weigh more (see [`split`]), which join the queue.
//! 5. *Spill*, as `basic` does.
//!
//! So a value that is idle in a crowded loop is in memory there and in a register elsewhere. A range's
//! stage only advances, and a piece is of a later generation than its parent, so the queue runs dry.
//! Last, ranges change to registers that have become free and would remove moves.
//!
//! Cost: *k* searches of an ordered map for each segment, each time that its range is queued.
//! Source: after LLVM's `RegAllocGreedy`.

mod min_cut;
mod region;
mod split;

use crate::intervals::Intervals;
use crate::intervals::range::Wish;
use crate::intervals::unions::Unions;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Log, VReg};
use mcc_regalloc::Settings;
use mcc_target::RegSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// A piece of this generation is spilled rather than split again.
const LAST_GENERATION: u8 = 6;

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    let mut greedy = Greedy {
        intervals: Intervals::new(function, settings.registers, log),
        unions: Unions::default(),
        queue: BinaryHeap::new(),
        weights: SecondaryMap::new(),
        progress: SecondaryMap::new(),
        cascades: 0,
    };
    greedy.intervals.initial().into_iter().for_each(|vreg| greedy.enqueue(vreg));
    while let Some((_, Reverse(piece))) = greedy.queue.pop() {
        greedy.visit(piece);
    }
    greedy.mend_hints();
    greedy.intervals.finish();
}

#[derive(Clone, Copy, Default)]
struct Progress {
    has_waited: bool,
    /// How many splits lie between it and its value.
    generation: u8,
    /// 0 until it evicts or is evicted.
    cascade: u32,
}

/// A place in the queue. The greatest goes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Priority {
    Waiting { length: u32 },
    Local { is_hinted: bool, start: Reverse<u32> },
    Global { is_hinted: bool, length: u32 },
}

struct Greedy<'a> {
    intervals: Intervals<'a>,
    unions: Unions,
    queue: BinaryHeap<(Priority, Reverse<VReg>)>,
    weights: SecondaryMap<VReg, f32>,
    progress: SecondaryMap<VReg, Progress>,
    /// The greatest cascade number so far.
    cascades: u32,
}

impl Greedy<'_> {
    fn enqueue(&mut self, piece: VReg) {
        let range = &self.intervals.ranges[piece];
        let (hull, length) = (range.hull(), range.length());
        let is_hinted = range.references.iter().any(|it| matches!(it.wish, Wish::Fixed(_)));
        let priority = if self.progress[piece].has_waited {
            Priority::Waiting { length }
        } else if self.intervals.numbering.blocks_of(hull).len() == 1 {
            Priority::Local { is_hinted, start: Reverse(hull.start) }
        } else {
            Priority::Global { is_hinted, length }
        };
        self.weights[piece] = range.weight();
        self.queue.push((priority, Reverse(piece)));
    }

    fn visit(&mut self, piece: VReg) {
        let allowed = self.intervals.affordable(piece, self.intervals.allowed(piece));
        let free = self.unions.free(allowed, &self.intervals.ranges[piece].segments);
        let Progress { has_waited, generation, .. } = self.progress[piece];
        let may_split = generation < LAST_GENERATION && self.intervals.ranges[piece].spill_cost() > 0.0;
        if let Some(reg) = self.intervals.choose(piece, free) {
            let opens = self.intervals.unsaved.contains(reg) && self.weights[piece].is_finite();
            if !(opens && may_split && self.split_instead_of_opening(piece)) {
                self.unions.assign(&mut self.intervals, piece, reg);
            }
            return;
        }
        if !has_waited && self.evict(piece, allowed) {
            return;
        }
        if !has_waited && may_split {
            self.progress[piece].has_waited = true;
            self.enqueue(piece);
        } else {
            self.unions.explain_refusal(&mut self.intervals, &self.weights, piece, allowed);
            if !(may_split && self.split(piece)) {
                self.intervals.spill(piece).into_iter().for_each(|minimal| self.enqueue(minimal));
            }
        }
    }

    /// Tries to take one of the `allowed` registers from lighter ranges.
    fn evict(&mut self, piece: VReg, allowed: RegSet) -> bool {
        let (weight, own) = (self.weights[piece], self.progress[piece].cascade);
        let cascade = if own == 0 { self.cascades + 1 } else { own };
        // A minimal range has no other way out, and is never evicted in turn.
        let may_go = |other: VReg| {
            self.weights[other] < weight && (self.progress[other].cascade < cascade || weight.is_infinite())
        };
        let segments = &self.intervals.ranges[piece].segments;
        let Some((reg, losers)) = self.unions.lightest(allowed, segments, &self.weights, may_go) else {
            return false;
        };
        self.unions.displace(&mut self.intervals, reg, &losers, piece);
        self.cascades = self.cascades.max(cascade);
        self.progress[piece].cascade = cascade;
        for loser in losers {
            self.progress[loser].cascade = self.progress[loser].cascade.max(cascade);
            self.enqueue(loser);
        }
        true
    }

    /// Moves each range to a free register that saves more moves than its own, if there is one.
    fn mend_hints(&mut self) {
        for piece in self.intervals.function.vregs.keys() {
            let Some(own) = self.intervals.ranges[piece].register() else { continue };
            let votes = self.intervals.votes(piece);
            if votes.winner(RegSet::ALL).is_none_or(|best| best == own) {
                continue;
            }
            let open = self.intervals.allowed(piece) - self.intervals.unsaved;
            let free = self.unions.free(open, &self.intervals.ranges[piece].segments);
            if let Some(better) = votes.winner(free.with(own)).filter(|&reg| reg != own) {
                self.unions.unassign(&mut self.intervals, piece);
                self.unions.assign(&mut self.intervals, piece, better);
            }
        }
    }
}
