//! Select: put the nodes back in reverse order, each with a colour that its neighbours have left.
//!
//! The choice is biased. A colour earns the frequency of each move that it would remove: one to a
//! fixed register, or a copy that was not coalesced. A callee-saved register that is not yet in use is
//! taken only by a node that would cost more to spill than that register does to save and restore.

use crate::Event;
use crate::cost::SAVE_AND_RESTORE;
use crate::palette::{self, Votes};
use crate::rounds::{Outcome, Round};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::Lists;
use mcc_mir::{Log, VReg};
use mcc_target::{Reg, RegSet};

/// Colours `stack`, which holds every node, from its end. Nodes that find no colour are to be spilled.
pub fn select(round: &Round, stack: &[VReg], log: &mut Log) -> Outcome {
    let (graph, partners) = (&round.graph, partners(round));
    let mut unsaved = palette::unsaved(round.function);
    let mut colours = SecondaryMap::<VReg, Option<Reg>>::with_capacity(round.function.vregs.len());
    let mut failures = Vec::new();
    for &node in stack.iter().rev() {
        let (mut free, mut wanted_by_others) = (round.allowed(node), RegSet::EMPTY);
        for other in graph.neighbours[node].iter().map(|&other| graph.leader(other)) {
            match colours[other] {
                Some(reg) => free.remove(reg),
                None => wanted_by_others.extend(graph.hints[other].first().map(|hint| hint.0)),
            }
        }
        if round.costs[node] < SAVE_AND_RESTORE {
            free -= unsaved;
        }
        free = palette::narrow(free, !unsaved);
        let copies = partners.get(node.index()).iter();
        let copies = copies.filter_map(|&(partner, weight)| Some((colours[partner]?, weight)));
        let favourite = Votes::from_iter(copies.chain(graph.hints[node].iter().copied())).winner(free);
        colours[node] =
            favourite.or(palette::cheapest(palette::narrow(free, !wanted_by_others), unsaved).first());
        log.record(|| Event::Popped(node, colours[node]));
        match colours[node] {
            Some(reg) => unsaved.remove(reg),
            None => failures.push(node),
        }
    }
    if failures.is_empty() { Outcome::Coloured(colours) } else { Outcome::Spill(failures) }
}

/// For each node, the other ends of its copies, and how often those run.
fn partners(round: &Round) -> Lists<(VReg, f32)> {
    let both_ways = round.graph.affinities.iter().flat_map(|affinity| {
        let [a, b] = affinity.ends.map(|end| round.graph.leader(end));
        [(a.as_u32(), (b, affinity.weight)), (b.as_u32(), (a, affinity.weight))]
    });
    Lists::group(round.function.vregs.len(), &both_ways.collect::<Vec<_>>())
}
