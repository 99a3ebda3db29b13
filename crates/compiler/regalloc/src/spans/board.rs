//! Which span has which register, and what that leaves at each point.
//!
//! An operand that stays in memory borrows a register beside its instruction. So that one is always there,
//! a point with no more free registers than such operands admits no variable that only passes through.
//! Cost: a question about a span, or its assignment, takes one step for each of its points.

use super::lives::{CLOBBER, Hint, Lives, POINTS, Point, Span};
use crate::cost::SAVE_AND_RESTORE;
use crate::palette::{self, Votes};
use cranelift_entity::SecondaryMap;
use mcc_mir::log::Event;
use mcc_mir::{Function, Registers, VReg};
use mcc_target::{Reg, RegClass, RegSet};

#[derive(Clone)]
struct PointState {
    free: RegSet,
    /// For each class, the free registers less the operands that would have to borrow one.
    spare: [i8; 2],
    /// The registers that a variable hopes to have here. Others take them last.
    promised: RegSet,
    /// The same for the registers that the calling convention asks of a variable.
    hinted: RegSet,
}

/// An allocation in the making.
pub struct Board<'a> {
    pub lives: &'a Lives,
    classes: SecondaryMap<VReg, Option<RegClass>>,
    points: Vec<PointState>,
    assigned: SecondaryMap<Span, Option<Reg>>,
    pub unopened: RegSet,
}

impl<'a> Board<'a> {
    /// A board on which everything is in memory.
    pub fn new(function: &Function, lives: &'a Lives, registers: Registers) -> Board<'a> {
        let spare = RegClass::ALL.map(|class| registers.count(class) as i8);
        let empty =
            PointState { free: registers.set(), spare, promised: RegSet::EMPTY, hinted: RegSet::EMPTY };
        let mut points = vec![empty; function.insts().count() * POINTS as usize];
        for (inst, states) in function.insts().zip(points.chunks_mut(POINTS as usize)) {
            states[CLOBBER as usize].free -= inst.disturbed();
        }
        let mut classes = SecondaryMap::new();
        for (vreg, data) in &function.vregs {
            classes[vreg] = Some(data.class);
            for reference in lives.references_to(vreg).iter().filter(|reference| reference.needs_register) {
                points[reference.point as usize].spare[data.class.index()] -= 1;
            }
        }
        for (span, data) in &lives.spans {
            let fixed = |hint| if let Some(Hint::Fixed(reg)) = hint { Some(reg) } else { None };
            if let Some(reg) = lives.references(span).iter().find_map(|reference| fixed(reference.hint)) {
                data.points.clone().for_each(|point| points[point as usize].hinted.insert(reg));
            }
        }
        Board { lives, classes, points, assigned: SecondaryMap::new(), unopened: palette::unopened(function) }
    }

    /// The register of a span; nothing if it is in memory.
    pub fn register(&self, span: Span) -> Option<Reg> {
        self.assigned[span]
    }

    /// The registers that no span has at `point`.
    pub fn free_at(&self, point: Point) -> RegSet {
        self.points[point as usize].free
    }

    fn class(&self, span: Span) -> RegClass {
        self.classes[self.lives[span].variable].expect("every variable has a class")
    }

    fn states(&self, span: Span) -> &[PointState] {
        let points = &self.lives[span].points;
        &self.points[points.start as usize..points.end as usize]
    }

    /// The points of a span, each with whether the variable would borrow a register there.
    fn walk(&self, span: Span) -> impl Iterator<Item = (usize, bool)> + use<'a> {
        let references = self.lives.references(span).iter().filter(|reference| reference.needs_register);
        let mut borrowing = references.map(|reference| reference.point).peekable();
        let points = self.lives[span].points.clone();
        points.map(move |point| (point as usize, borrowing.next_if_eq(&point).is_some()))
    }

    /// The registers that a span in memory could take.
    pub fn available(&self, span: Span) -> RegSet {
        let class = self.class(span);
        let mut available = class.registers();
        for (point, borrows) in self.walk(span) {
            let state = &self.points[point];
            available &= state.free;
            if available.is_empty() || (!borrows && state.spare[class.index()] <= 0) {
                return RegSet::EMPTY;
            }
        }
        available
    }

    /// The registers that are worth taking for this much profit.
    pub fn affordable(&self, profit: f32) -> RegSet {
        if profit < SAVE_AND_RESTORE { !self.unopened } else { !RegSet::EMPTY }
    }

    /// The registers promised to any variable during a span.
    pub fn promised(&self, span: Span) -> RegSet {
        self.states(span).iter().fold(RegSet::EMPTY, |set, state| set | state.promised)
    }

    /// Asks other variables to leave `reg` alone during a span.
    pub fn promise(&mut self, span: Span, reg: Reg) {
        self.lives[span].points.clone().for_each(|point| self.points[point as usize].promised.insert(reg));
    }

    /// The best of `choices` for `spans`: an open one, then one that saves moves, then one that costs others none.
    pub fn choose(&self, spans: &[Span], choices: RegSet) -> Option<Reg> {
        let choices = palette::narrow(choices, !self.unopened);
        let (mut votes, mut hinted) = (Votes::default(), RegSet::EMPTY);
        for &span in spans {
            self.states(span).iter().for_each(|state| hinted |= state.hinted);
            for hint in self.lives.references(span).iter().filter_map(|reference| reference.hint) {
                let wish = match hint {
                    Hint::Fixed(reg) => Some(reg),
                    Hint::Partner(other, point) => {
                        self.lives.at(other, point).and_then(|it| self.register(it))
                    }
                };
                wish.into_iter().for_each(|reg| votes.add(reg, self.lives[span].frequency));
            }
        }
        votes.winner(choices).or(palette::cheapest(palette::narrow(choices, !hinted), self.unopened).first())
    }

    /// Gives a span in memory one of its [`Board::available`] registers.
    pub fn assign(&mut self, span: Span, reg: Reg) {
        for (point, borrows) in self.walk(span) {
            self.points[point].free.remove(reg);
            self.points[point].spare[reg.class().index()] -= i8::from(!borrows);
        }
        self.assigned[span] = Some(reg);
        self.unopened.remove(reg);
    }

    /// What to log when `spans`, a `kind` of range of one variable, have had their turn.
    pub fn weighed(&self, kind: &'static str, spans: &[Span], figure: f32, outcome: Option<Reg>) -> Event {
        let mut blocks: Vec<_> = spans.iter().map(|&span| self.lives[span].block).collect();
        blocks.sort_unstable();
        blocks.dedup();
        Event::Weighed { vreg: self.lives[spans[0]].variable, kind, blocks, figure, outcome }
    }
}
