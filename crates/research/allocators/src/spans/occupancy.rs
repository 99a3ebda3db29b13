//! Which span has which register, and what that leaves at each point.
//!
//! An operand that stays in memory borrows a register beside its instruction. There must always be one to
//! borrow, so a variable that only passes a point gets no register there unless more are free than those operands need.
//! Cost: a question about a span, or its assignment, takes one step for each of its points.

use super::lives::{LiveRanges, Span};
use crate::Event;
use crate::intervals::Intervals;
use crate::intervals::numbering::Point;
use crate::intervals::range::Wish;
use cranelift_entity::SecondaryMap;
use mcc_mir::VReg;
use mcc_regalloc::cost::SAVE_AND_RESTORE;
use mcc_regalloc::palette::{self, Votes};
use mcc_target::{PerClass, Reg, RegSet};

#[derive(Clone)]
struct PointState {
    free: RegSet,
    /// For each class, the free registers less the operands that would have to borrow one.
    spare: PerClass<i8>,
    /// The registers that a variable hopes to have here. Others take them last.
    promised: RegSet,
    /// The same for the registers that the calling convention asks of a variable.
    hinted: RegSet,
}

/// An allocation in the making.
pub struct Occupancy<'a> {
    pub lives: &'a LiveRanges,
    /// The value that each register was merged into.
    values: SecondaryMap<VReg, Option<VReg>>,
    points: Vec<PointState>,
    assigned: SecondaryMap<Span, Option<Reg>>,
    pub unsaved: RegSet,
}

impl<'a> Occupancy<'a> {
    /// One in which everything is in memory.
    pub fn new(intervals: &Intervals, lives: &'a LiveRanges) -> Occupancy<'a> {
        let (function, registers) = (&*intervals.function, intervals.registers);
        let spare = PerClass::from_fn(|class| registers.count(class) as i8);
        let empty =
            PointState { free: registers.set(), spare, promised: RegSet::EMPTY, hinted: RegSet::EMPTY };
        let mut points = vec![empty; intervals.numbering.end() as usize];
        for (value, range) in intervals.ranges.iter() {
            for alike in range.references.chunk_by(|a, b| a.point == b.point) {
                points[alike[0].point as usize].spare[function[value].class] -=
                    i8::from(alike[0].needs_register);
            }
        }
        for data in lives.spans.values() {
            let fixed = |wish| if let Wish::Fixed(reg) = wish { Some(reg) } else { None };
            let Some(reg) = data.references.iter().find_map(|reference| fixed(reference.wish)) else {
                continue;
            };
            for state in &mut points[data.points.indices()] {
                state.hinted.insert(reg);
            }
        }
        let values = function.vregs.keys().map(|vreg| (vreg, Some(intervals.value_of(vreg)))).collect();
        Occupancy { lives, values, points, assigned: SecondaryMap::new(), unsaved: intervals.unsaved }
    }

    /// The register of a span; nothing if it is in memory.
    pub fn register(&self, span: Span) -> Option<Reg> {
        self.assigned[span]
    }

    /// Takes one of `choices` at `point`, for an operand that is in memory.
    pub fn borrow(&mut self, point: Point, choices: RegSet) -> Reg {
        let free = &mut self.points[point as usize].free;
        let reg =
            palette::cheapest(*free & choices, self.unsaved).first().expect("one was kept for each operand");
        free.remove(reg);
        self.unsaved.remove(reg);
        reg
    }

    fn states(&self, span: Span) -> &[PointState] {
        &self.points[self.lives[span].points.indices()]
    }

    /// The points of a span, each with whether the variable would borrow a register there.
    fn walk(&self, span: Span) -> impl Iterator<Item = (usize, bool)> + use<'a> {
        let data = &self.lives.spans[span];
        let borrows =
            |point| data.references.iter().any(|it| it.point as usize == point && it.needs_register);
        data.points.indices().map(move |point| (point, borrows(point)))
    }

    /// The registers that a span in memory could take.
    pub fn available(&self, span: Span) -> RegSet {
        let mut available = self.lives[span].allowed;
        for (point, borrows) in self.walk(span) {
            let state = &self.points[point];
            available &= state.free;
            if available.first().is_none_or(|reg| !borrows && state.spare[reg.class()] <= 0) {
                return RegSet::EMPTY;
            }
        }
        available
    }

    /// The registers that are worth taking for this much profit.
    pub fn affordable(&self, profit: f32) -> RegSet {
        if profit < SAVE_AND_RESTORE { !self.unsaved } else { !RegSet::EMPTY }
    }

    /// The registers promised to any variable during a span.
    pub fn promised(&self, span: Span) -> RegSet {
        self.states(span).iter().fold(RegSet::EMPTY, |set, state| set | state.promised)
    }

    /// Asks other variables to leave `reg` alone during a span.
    pub fn promise(&mut self, span: Span, reg: Reg) {
        self.points[self.lives[span].points.indices()]
            .iter_mut()
            .for_each(|state| state.promised.insert(reg));
    }

    /// The best of `choices` for `spans`: one that needs no save, then one that saves moves, then one that costs others none.
    pub fn choose(&self, spans: &[Span], choices: RegSet) -> Option<Reg> {
        let choices = palette::narrow(choices, !self.unsaved);
        let (mut votes, mut hinted) = (Votes::default(), RegSet::EMPTY);
        for &span in spans {
            self.states(span).iter().for_each(|state| hinted |= state.hinted);
            for reference in &self.lives[span].references {
                let wish = match reference.wish {
                    Wish::None => None,
                    Wish::Fixed(reg) => Some(reg),
                    // The partner is read where this is written, or the reverse.
                    Wish::Copy(other) | Wish::Tied(other) => self.values[other]
                        .and_then(|it| self.register(self.lives.at(it, reference.point ^ 1)?)),
                };
                if let Some(reg) = wish {
                    votes.add(reg, self.lives[span].frequency);
                }
            }
        }
        votes.winner(choices).or(palette::cheapest(palette::narrow(choices, !hinted), self.unsaved).first())
    }

    /// Gives a span in memory one of its [`Occupancy::available`] registers.
    pub fn assign(&mut self, span: Span, reg: Reg) {
        for (point, borrows) in self.walk(span) {
            self.points[point].free.remove(reg);
            self.points[point].spare[reg.class()] -= i8::from(!borrows);
        }
        self.assigned[span] = Some(reg);
        self.unsaved.remove(reg);
    }

    /// What to log when `spans`, a `kind` of range of one variable, have had their turn.
    pub fn weighed(&self, kind: &'static str, spans: &[Span], figure: f32, outcome: Option<Reg>) -> Event {
        let mut blocks: Vec<_> = spans.iter().map(|&span| self.lives[span].block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        Event::Weighed { vreg: self.lives[spans[0]].variable, kind, blocks, figure, outcome }
    }
}
