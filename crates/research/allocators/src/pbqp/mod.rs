//! Allocation as a partitioned Boolean quadratic problem: every wish and every rule is a cost.
//!
//! Each node picks one *option*: memory, or one of the registers. It has a vector of costs, one for each
//! option: its spill cost, infinity for a register that a call overwrites, a bonus for one that saves a
//! move. Each edge has a matrix, with a cost for each pair of options: infinity where neighbours clash,
//! a bonus where the ends of a copy agree. The aim is the least sum. Take the graph apart:
//!
//! 1. *Fold* a node with at most two edges into its neighbours, which loses nothing (see [`problem`]).
//! 2. Else remove the cheapest node that is sure of a register.
//! 3. Else remove a victim, chosen by `--spill`.
//!
//! Then put the nodes back in reverse order, each with its cheapest option given those before it.
//! If any chose memory, spill them and start again. Where only step 1 was needed, as on trees and
//! cycles, the sum is the least possible. One cost fits no vector or matrix: the save and restore that
//! only the first user of a callee-saved register pays. It is added as the options are picked.
//!
//! As in LLVM, copies are coalesced beforehand; here only conservatively, and the matrices weigh the rest.
//! Cost: *k*³ for each fold of two edges, at worst.
//! Sources: Scholz and Eckstein, *Register Allocation for Irregular Architectures*;
//! Hames and Scholz, *Nearly Optimal Register Allocation with PBQP*.

mod problem;

use crate::Event;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Log, VReg};
use mcc_regalloc::coalesce::{Merge, coalesce};
use mcc_regalloc::cost::SAVE_AND_RESTORE;
use mcc_regalloc::rounds::{self, Outcome, Round};
use mcc_regalloc::victims::Victims;
use mcc_regalloc::{Settings, palette};
use mcc_target::{Reg, RegClass, RegSet};
use problem::{MEMORY, Problem};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    rounds::allocate(function, settings, log, |round, log| {
        coalesce(round, log, |_, _| Merge::Conservatively);
        let mut problem = formulate(round);
        let stack = reduce(round, &mut problem, log);
        let outcome = pick(round, &problem, &stack, log);
        if let Outcome::Spill(victims) = &outcome {
            share_slots(round, victims, log);
        }
        outcome
    });
}

/// The registers of the node's class, each with its option.
fn options(round: &Round, node: VReg) -> impl Iterator<Item = (usize, Reg)> + Clone + use<> {
    (MEMORY + 1..).zip(round.settings.registers.of(round.function[node].class))
}

fn formulate(round: &Round) -> Problem {
    let (graph, registers) = (&round.graph, round.settings.registers);
    let mut problem = Problem::new(1 + registers.count(RegClass::Int).max(registers.count(RegClass::Float)));
    for node in graph.leaders() {
        let (allowed, costs) = (round.allowed(node), problem.add_node(node));
        costs[MEMORY] = round.costs[node];
        for (option, reg) in options(round, node).filter(|&(_, reg)| allowed.contains(reg)) {
            let saved_moves = graph.hints[node].iter().filter(|hint| hint.0 == reg);
            costs[option] = -saved_moves.map(|hint| hint.1).sum::<f32>();
        }
        let earlier = graph.neighbours[node].iter().filter(|&&other| other < node);
        earlier.for_each(|&other| problem.add_clash(other, node));
    }
    for affinity in &graph.affinities {
        let [to, from] = affinity.ends.map(|end| graph.leader(end));
        if to != from && !graph.interferes(to, from) {
            problem.add_copy(to, from, affinity.weight);
        }
    }
    problem
}

/// Takes the graph apart, and gives the order in which its nodes left.
fn reduce(round: &Round, problem: &mut Problem, log: &mut Log) -> Vec<VReg> {
    let (mut foldable, mut colourable, mut victims) = (Vec::new(), BinaryHeap::new(), Victims::default());
    let mut is_colourable = SecondaryMap::<VReg, bool>::new();
    let mut changed: Vec<_> = round.graph.leaders().collect();
    changed.iter().for_each(|&node| victims.offer(round, node, problem.clashes(node)));
    let mut stack = Vec::new();
    loop {
        for node in changed.drain(..) {
            if problem.degree(node) <= 2 {
                foldable.push(node);
            } else if !is_colourable[node] && (problem.clashes(node) as usize) < round.allowed(node).len() {
                is_colourable[node] = true;
                colourable.push(Reverse((round.costs[node].to_bits(), node)));
            }
        }
        let remains = |node: &VReg| problem.contains(*node);
        let clashes = |node| problem.contains(node).then(|| problem.clashes(node));
        let node = if let Some(node) = std::iter::from_fn(|| foldable.pop()).find(remains) {
            log.record(|| Event::Folded(node, problem.degree(node)));
            problem.fold(node);
            node
        } else if let Some(node) = std::iter::from_fn(|| Some(colourable.pop()?.0.1)).find(remains) {
            log.record(|| mcc_regalloc::Event::Simplified(node, problem.clashes(node)));
            problem.remove(node);
            node
        } else if let Some(node) = victims.choose(round, clashes, log) {
            log.record(|| mcc_regalloc::Event::Pushed(node));
            problem.remove(node);
            node
        } else {
            return stack;
        };
        stack.push(node);
        changed.extend(problem.neighbours(node));
    }
}

/// Gives each node its cheapest option, from the end of `stack`.
fn pick(round: &Round, problem: &Problem, stack: &[VReg], log: &mut Log) -> Outcome {
    let (graph, mut unsaved) = (&round.graph, palette::unsaved(round.function));
    let mut picked = SecondaryMap::<VReg, Option<usize>>::new();
    let (mut colours, mut victims, mut costs) = (SecondaryMap::new(), Vec::new(), Vec::new());
    for &node in stack.iter().rev() {
        problem.costs_given(node, &picked, &mut costs);
        let priced = options(round, node).map(|(option, reg)| {
            (reg, costs[option] + if unsaved.contains(reg) { SAVE_AND_RESTORE } else { 0.0 })
        });
        let least = priced.clone().map(|pair| pair.1).fold(costs[MEMORY], f32::min);
        let best: RegSet =
            priced.filter(|pair| pair.1 == least && least.is_finite()).map(|pair| pair.0).collect();
        let waiting = graph.neighbours[node].iter().filter(|&&other| picked[other].is_none());
        let wanted: RegSet = waiting.filter_map(|&other| Some(graph.hints[other].first()?.0)).collect();
        let colour = palette::cheapest(palette::narrow(best, !wanted), unsaved).first();
        log.record(|| mcc_regalloc::Event::Popped(node, colour));
        colours[node] = colour;
        picked[node] =
            Some(options(round, node).find(|pair| Some(pair.1) == colour).map_or(MEMORY, |pair| pair.0));
        match colour {
            Some(reg) => unsaved.remove(reg),
            None => victims.push(node),
        }
    }
    if victims.is_empty() { Outcome::Coloured(colours) } else { Outcome::Spill(victims) }
}

/// Merges the victims that copies join, which earns the bonus that their matrices promised.
fn share_slots(round: &mut Round, victims: &[VReg], log: &mut Log) {
    let mut is_victim = SecondaryMap::<VReg, bool>::new();
    victims.iter().for_each(|&node| is_victim[node] = true);
    coalesce(round, log, |round, ends| {
        if ends.iter().all(|&end| is_victim[round.graph.leader(end)]) {
            Merge::Aggressively
        } else {
            Merge::Never
        }
    });
}
