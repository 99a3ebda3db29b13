//! Which of several free registers a piece should take: the one that removes the most frequent moves.

use super::Intervals;
use super::numbering::{Point, is_write};
use super::range::Wish;
use mcc_mir::{Block, VReg};
use mcc_regalloc::cost::SAVE_AND_RESTORE;
use mcc_regalloc::moves::Location;
use mcc_regalloc::palette::{self, Votes};
use mcc_target::{Reg, RegSet};

impl Intervals<'_> {
    /// The best of `free` for `piece`. An unsaved register comes last.
    pub fn choose(&self, piece: VReg, free: RegSet) -> Option<Reg> {
        let free = palette::narrow(free, !self.unsaved);
        if free.len() <= 1 {
            return free.first();
        }
        self.votes(piece).winner(free).or_else(|| palette::unhinted(free, self.unsaved))
    }

    /// What the first use of a callee-saved register costs.
    pub fn save_cost(&self) -> f32 {
        SAVE_AND_RESTORE * self.function[Block::ENTRY].frequency
    }

    /// Those of `choices` that cost `piece` no more than memory does.
    pub fn affordable(&self, piece: VReg, choices: RegSet) -> RegSet {
        let range = &self.ranges[piece];
        if self.is_constant(piece) && !range.is_read() {
            RegSet::EMPTY
        } else if range.spill_cost() < self.save_cost() && !range.is_minimal() {
            choices - self.unsaved
        } else {
            choices
        }
    }

    /// What each register would save `piece`: at fixed operands, at copies, and where it meets other pieces.
    pub fn votes(&self, piece: VReg) -> Votes {
        let mut votes = Votes::default();
        let mut vote = |place: Option<Location>, at: Point| {
            if let Some(Location::Reg(reg)) = place {
                votes.add(reg, self.function[self.numbering.block_at(at)].frequency);
            }
        };
        let neighbour = |vreg: VReg, point: Point| {
            self.piece_at(vreg, point)
                .filter(|&other| other != piece)
                .and_then(|other| self.ranges[other].place)
        };
        for reference in &self.ranges[piece].references {
            let place = match reference.wish {
                Wish::None => None,
                Wish::Fixed(reg) => Some(Location::Reg(reg)),
                // The partner is read where this is written, or the reverse.
                Wish::Copy(other) | Wish::Tied(other) => neighbour(other, reference.point ^ 1),
            };
            vote(place, reference.point);
        }
        if self.value_of(piece) != piece {
            self.borders(piece, |outside, at| vote(neighbour(piece, outside), at));
        }
        votes
    }

    /// Visits each point from which control enters `piece`, or to which it leaves, with a point that runs as
    /// often as that step. Some are in the piece itself.
    fn borders(&self, piece: VReg, mut visit: impl FnMut(Point, Point)) {
        let numbering = &self.numbering;
        for &segment in &self.ranges[piece].segments {
            if !is_write(segment.start) && !numbering.starts_block(segment.start) {
                visit(segment.start - 1, segment.start);
            }
            if !is_write(segment.end) && segment.end < numbering.end() && !numbering.starts_block(segment.end)
            {
                visit(segment.end, segment.end);
            }
            for &block in numbering.blocks_of(segment) {
                let span = numbering.spans[block];
                if segment.start <= span.start {
                    for &from in numbering.cfg.predecessors(block) {
                        visit(numbering.spans[from].end - 1, self.edge_point(from, block));
                    }
                }
                if segment.end >= span.end {
                    for &to in numbering.cfg.successors(block) {
                        visit(numbering.spans[to].start, self.edge_point(block, to));
                    }
                }
            }
        }
    }
}
