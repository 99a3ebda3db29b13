//! Select: put the nodes back in reverse order, each with a colour that its neighbours have left.
//!
//! The choice is biased. A colour earns the frequency of each move that it would remove: one to a
//! fixed register, or a copy that was not coalesced. An unopened register must earn its save and restore.

use super::reduce::Reduced;
use crate::cost::SAVE_AND_RESTORE;
use crate::palette::{self, Votes};
use cranelift_entity::SecondaryMap;
use mcc_mir::VReg;
use mcc_target::{Reg, RegSet};
use std::collections::BTreeMap;

/// The outcome of a round.
pub struct Colouring {
    pub colours: Vec<(VReg, Reg)>,
    /// The nodes left without a colour, each as the registers merged into it.
    pub failures: Vec<Vec<VReg>>,
}

/// Colours what can be coloured.
pub fn select(reduced: &Reduced, mut unopened: RegSet) -> Colouring {
    let mut colours = SecondaryMap::<VReg, Option<Reg>>::new();
    for &vreg in reduced.stack.iter().rev() {
        let node = &reduced.nodes[vreg];
        let (mut free, mut wanted_by_others) = (node.allowed, RegSet::EMPTY);
        for other in reduced.graph.neighbours[vreg].iter().map(|&other| reduced.leader(other)) {
            match colours[other] {
                Some(reg) => free.remove(reg),
                None => wanted_by_others.extend(reduced.graph.hints[other].first().map(|hint| hint.0)),
            }
        }
        if node.cost < SAVE_AND_RESTORE {
            free -= unopened;
        }
        free = palette::narrow(free, !unopened);
        let ends = node.copies.iter().flat_map(|&copy| {
            let affinity = reduced.graph.affinities[copy as usize];
            affinity.ends.map(|end| colours[reduced.leader(end)].map(|reg| (reg, affinity.weight)))
        });
        let favourite =
            Votes::from_iter(ends.flatten().chain(reduced.graph.hints[vreg].iter().copied())).winner(free);
        colours[vreg] =
            favourite.or(palette::cheapest(palette::narrow(free, !wanted_by_others), unopened).first());
        colours[vreg].into_iter().for_each(|reg| unopened.remove(reg));
    }
    let (mut coloured, mut failures) = (Vec::new(), BTreeMap::<VReg, Vec<VReg>>::new());
    for &vreg in &reduced.graph.nodes {
        let leader = reduced.leader(vreg);
        match colours[leader] {
            Some(reg) => coloured.push((vreg, reg)),
            None => failures.entry(leader).or_default().push(vreg),
        }
    }
    Colouring { colours: coloured, failures: failures.into_values().collect() }
}
