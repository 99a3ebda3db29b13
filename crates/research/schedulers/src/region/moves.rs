//! One round of moves from richer code to poorer.
//!
//! An instruction moves only into a slot that its receiver would have left empty. Only the stretches
//! next to a border take part: up to [`REACH`] instructions, and never past a call.

use super::Veto;
use super::control::Regions;
use super::estimate::Estimator;
use crate::Event;
use crate::global::{copy_for, is_pure, restore_ssa, speculation_hazard};
use crate::pressure::Counts;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function, Inst, Liveness, Log, Op, VReg};
use mcc_sched::{LoopVariables, conflict, is_barrier};
use mcc_target::PerClass;
use smallvec::SmallVec;
use std::ops::Range;

/// How many instructions on each side of a border are looked at.
const REACH: usize = 64;
/// A side of a branch gives to its parent only if it gets at least this share of the runs.
const WORTH_SPECULATING: f32 = 0.3;

/// Makes every move that helps, once. Returns whether there was any.
pub(super) fn round(
    function: &mut Function,
    estimator: &mut Estimator,
    veto: &mut impl Veto,
    log: &mut Log,
) -> bool {
    let regions = Regions::new(function);
    let parallelism = estimator.of_regions(function, &regions, &mut Log::default());
    let is_poor: Vec<bool> = parallelism.into_iter().map(|figure| estimator.is_poor(figure)).collect();
    let is_poor = |block: Block| is_poor[regions.of[block]];
    veto.prepare(function);
    let (variables, homes) = (LoopVariables::new(function), homes(function));
    let mut mover = Mover { function, regions: &regions, estimator, veto, log, variables, homes, moves: 0 };

    for pair in regions.members.iter().flat_map(|blocks| blocks.windows(2)) {
        if let Some(between) = regions.between(mover.function, pair[0], pair[1]) {
            mover.hoist(pair[1], pair[0], Some(&between));
            mover.sink_across(pair[0], pair[1], &between);
        }
    }
    let has_branch = |block: &&Block| matches!(mover.function[**block].terminator().op, Op::Machine(_));
    let parents: Vec<Block> = regions.cfg.order().iter().filter(has_branch).copied().collect();
    for &parent in parents.iter().filter(|&&parent| is_poor(parent)) {
        let mut sides = mover.function[parent].successors.clone();
        sides.sort_by(|&a, &b| mover.function[b].frequency.total_cmp(&mover.function[a].frequency));
        sides.retain(|side| {
            mover.function[*side].frequency >= WORTH_SPECULATING * mover.function[parent].frequency
        });
        sides.into_iter().for_each(|side| mover.hoist(side, parent, None));
    }
    // These come last because their copies break SSA form, which the others rely on.
    let liveness = Liveness::new(mover.function, &regions.cfg);
    parents.iter().for_each(|&parent| mover.sink_into_sides(parent, &liveness, is_poor));
    let has_moved = mover.moves > 0;
    if has_moved {
        restore_ssa(function);
    }
    has_moved
}

/// The block that defines each register.
fn homes(function: &Function) -> SecondaryMap<VReg, Block> {
    let mut homes = SecondaryMap::with_default(Block::ENTRY);
    for (block, data) in &function.blocks {
        let defined = data.parameters.iter().copied().chain(data.insts.iter().flat_map(Inst::defined));
        defined.for_each(|vreg| homes[vreg] = block);
    }
    homes
}

/// The start of a block, with the call or terminator that ends it.
fn top(insts: &[Inst]) -> Range<usize> {
    0..insts.iter().take(REACH).position(is_barrier).map_or(REACH, |barrier| barrier + 1)
}

/// The end of a block, with its terminator.
fn bottom(insts: &[Inst]) -> Range<usize> {
    let free = insts.iter().rev().skip(1).take(REACH).take_while(|inst| !is_barrier(inst)).count();
    insts.len() - 1 - free..insts.len()
}

/// Whether memory makes the two keep this order.
fn is_ordered(first: &Inst, second: &Inst) -> bool {
    let touch_memory = [first, second].iter().all(|inst| !is_pure(inst) && !inst.is_terminator());
    touch_memory && (first.has_effect() || second.has_effect()) && conflict(first, second)
}

fn reads_result(reader: &Inst, writer: &Inst) -> bool {
    reader.used().any(|vreg| writer.defined().any(|result| result == vreg))
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Up,
    Down,
}

struct Mover<'a, 'c, V> {
    function: &'a mut Function,
    regions: &'a Regions,
    estimator: &'a mut Estimator<'c>,
    veto: &'a mut V,
    log: &'a mut Log,
    variables: LoopVariables,
    homes: SecondaryMap<VReg, Block>,
    moves: usize,
}

impl<V: Veto> Mover<'_, '_, V> {
    /// Moves code up from `donor`: across the blocks `between` if the two are of one region, or else as a guess.
    fn hoist(&mut self, donor: Block, receiver: Block, between: Option<&[Block]>) {
        let crossed = between.unwrap_or_default();
        let mut index = 0;
        for _ in 1..top(&self.function[donor].insts).end {
            if self.may_rise(donor, index, receiver, crossed)
                && self.helps(donor, index, receiver, Direction::Up)
                && (between.is_some() || self.may_guess(donor, index))
                && self.is_allowed(donor, index, &[crossed, &[receiver]].concat(), Direction::Up)
            {
                let reason =
                    if between.is_some() { "up within its region" } else { "up to a poor parent region" };
                self.transfer(donor, index, receiver, self.function[receiver].insts.len() - 1, reason);
            } else {
                index += 1;
            }
        }
    }

    fn may_rise(&self, donor: Block, index: usize, receiver: Block, crossed: &[Block]) -> bool {
        let (earlier, inst) = (&self.function[donor].insts[..index], &self.function[donor].insts[index]);
        let mut passed = crossed.iter().flat_map(|&block| &self.function[block].insts).chain(earlier);
        !inst.has_effect()
            && self.variables.update(inst).is_none()
            && inst.used().all(|vreg| self.regions.dominators.dominates(self.homes[vreg], receiver))
            && (is_pure(inst) || (inst.memory.is_some() && !passed.any(|other| is_ordered(other, inst))))
    }

    fn may_guess(&mut self, donor: Block, index: usize) -> bool {
        let inst = &self.function[donor].insts[index];
        let hazard = speculation_hazard(self.function, self.estimator.core, inst);
        hazard.into_iter().for_each(|reason| self.log.record(|| Event::Refused(inst.id, reason)));
        hazard.is_none()
    }

    /// Moves code down from `donor` to the next block of its region.
    fn sink_across(&mut self, donor: Block, receiver: Block, between: &[Block]) {
        for index in bottom(&self.function[donor].insts).rev().skip(1) {
            if is_pure(&self.function[donor].insts[index])
                && self.may_sink(donor, index, between)
                && self.helps(donor, index, receiver, Direction::Down)
                && self.is_allowed(donor, index, &[between, &[receiver]].concat(), Direction::Down)
            {
                self.transfer(donor, index, receiver, 0, "down within its region");
            }
        }
    }

    /// Moves code from `parent` into each side of its branch that needs it.
    fn sink_into_sides(&mut self, parent: Block, liveness: &Liveness, is_poor: impl Fn(Block) -> bool) {
        let sides = self.function[parent].successors.clone();
        let old_lengths: SmallVec<[usize; 2]> =
            sides.iter().map(|&side| self.function[side].insts.len()).collect();
        for index in bottom(&self.function[parent].insts).rev().skip(1) {
            let inst = &self.function[parent].insts[index];
            let is_store = inst.is_store() && inst.memory.is_some_and(|memory| !memory.access.volatile);
            let needs_it = |&(&side, &old_length): &(&Block, &usize)| {
                let insts = &self.function[side].insts;
                is_store
                    || inst.defined().any(|vreg| liveness.live_in(side).binary_search(&vreg).is_ok())
                    || insts[..insts.len() - old_length].iter().any(|sunk| reads_result(sunk, inst))
            };
            let receivers: SmallVec<[Block; 2]> =
                sides.iter().zip(&old_lengths).filter(needs_it).map(|(&side, _)| side).collect();
            if (is_store || is_pure(inst))
                && let [first, others @ ..] = &receivers[..]
                && self.may_sink(parent, index, &[])
                && receivers
                    .iter()
                    .all(|&side| is_poor(side) && self.helps(parent, index, side, Direction::Down))
                && self.is_allowed(parent, index, &receivers, Direction::Down)
            {
                self.transfer(parent, index, *first, 0, "down to a poor child region");
                let inst = self.function[*first].insts[0].clone();
                for &other in others {
                    let copy = copy_for(self.function, &inst, other, "both sides need it", self.log);
                    self.function[other].insts.insert(0, copy);
                }
            }
        }
    }

    fn may_sink(&self, donor: Block, index: usize, crossed: &[Block]) -> bool {
        let (inst, later) = (&self.function[donor].insts[index], &self.function[donor].insts[index + 1..]);
        // Below the update of a variable that it reads, it would keep two of that variable's values alive.
        let updates_operand =
            |other| self.variables.update(other).is_some_and(|(old, _)| inst.used().any(|vreg| vreg == old));
        !crossed
            .iter()
            .flat_map(|&block| &self.function[block].insts)
            .chain(later)
            .any(|other| reads_result(other, inst) || updates_operand(other) || is_ordered(inst, other))
    }

    /// Whether the receiver is poor and has a slot free, and the donor is richer and can spare the
    /// instruction: it stays as wide as the target, or loses nothing since its path shortens.
    fn helps(&mut self, donor: Block, index: usize, receiver: Block, direction: Direction) -> bool {
        let function = &*self.function;
        let (giving, taking) = (&function[donor].insts, &function[receiver].insts);
        let (given, taken) = match direction {
            Direction::Up => (top(giving), &taking[bottom(taking)]),
            Direction::Down => (bottom(giving), &taking[top(taking)]),
        };
        let poor = self.estimator.estimate(function, taken);
        if !self.estimator.is_poor(poor.parallelism()) {
            return false;
        }
        let (above, below) = taken.split_at(if direction == Direction::Up { taken.len() - 1 } else { 0 });
        let filled = self.estimator.estimate(function, above.iter().chain([&giving[index]]).chain(below));
        let rich = self.estimator.estimate(function, &giving[given.clone()]);
        let left = self.estimator.estimate(function, given.filter(|&at| at != index).map(|at| &giving[at]));
        filled.cycles <= poor.cycles
            && rich.parallelism() > poor.parallelism()
            && (!self.estimator.is_poor(left.parallelism()) || left.parallelism() >= rich.parallelism())
    }

    /// Asks the veto. A result that rises lives longer, and so do the operands of what sinks.
    fn is_allowed(&mut self, donor: Block, index: usize, others: &[Block], direction: Direction) -> bool {
        let inst = &self.function[donor].insts[index];
        let mut growth: Counts = PerClass::all(0);
        for vreg in inst.defined() {
            growth[self.function[vreg].class] += if direction == Direction::Up { 1 } else { -1 };
        }
        for (place, vreg) in inst.used().enumerate().filter(|_| direction == Direction::Down) {
            growth[self.function[vreg].class] += i32::from(inst.used().take(place).all(|it| it != vreg));
        }
        let objection = self.veto.object(&[others, &[donor]].concat(), growth);
        objection.into_iter().for_each(|reason| self.log.record(|| Event::Refused(inst.id, reason)));
        objection.is_none()
    }

    fn transfer(&mut self, from: Block, index: usize, to: Block, place: usize, reason: &'static str) {
        let inst = self.function[from].insts.remove(index);
        self.log.record(|| Event::Moved { inst: inst.id, from, to, reason });
        inst.defined().for_each(|vreg| self.homes[vreg] = to);
        self.function[to].insts.insert(place, inst);
        self.moves += 1;
    }
}
