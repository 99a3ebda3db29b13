//! The loop that all graph colourers share: build the graph, colour it, spill what failed, and start again.
//!
//! A colourer is a closure from a [`Round`] to an [`Outcome`]. It may add edges and merge nodes first.
//! This is optimistic colouring, whole:
//!
//! ```
//! # use mcc_regalloc::{Settings, rounds, simplify};
//! # fn allocate(function: &mut mcc_mir::Function, settings: Settings, log: &mut mcc_mir::Log) {
//! rounds::allocate(function, settings, log, simplify::colour_optimistically);
//! # }
//! ```
//!
//! The loop ends because each round spills a register of the original function, and the short-lived
//! ones that spilling makes cost infinitely much. Before the first graph, a cap on pressure bounds its size.

use crate::cost::{self, Constants, Usage};
use crate::interference::Graph;
use crate::moves::Location;
use crate::pressure_cap::over_the_cap;
use crate::spill::Spills;
use crate::{Event, Settings, rewrite, slots};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Liveness, Log, VReg, leave_ssa};
use mcc_target::{Reg, RegSet};
use std::collections::BTreeMap;

/// One attempt to colour a function.
pub struct Round<'a> {
    /// The function in virtual form, with the spill code so far. A colourer may reorder its instructions.
    pub function: &'a mut Function,
    /// Of the registers that are not spilled.
    pub liveness: &'a Liveness,
    /// Their interference graph.
    pub graph: Graph,
    /// What spilling each node costs; infinite for one that spilling made.
    pub costs: SecondaryMap<VReg, f32>,
    /// How each node is used, for the rules that ignore costs.
    pub usage: SecondaryMap<VReg, Usage>,
    /// The registers that are computed again instead of being stored.
    pub constants: &'a Constants,
    /// The registers to hand out, and the rule for victims.
    pub settings: Settings,
}

/// What came of a round. A node stands for all that were merged into it.
pub enum Outcome {
    /// Every node has a colour.
    Coloured(SecondaryMap<VReg, Option<Reg>>),
    /// These nodes go to memory: at least one, and none of infinite cost.
    Spill(Vec<VReg>),
}

impl<'a> Round<'a> {
    /// Builds the graph of the registers that `liveness` was computed for, which are those not in `spills`.
    pub fn new(
        function: &'a mut Function,
        liveness: &'a Liveness,
        spills: &Spills,
        constants: &'a Constants,
        settings: Settings,
    ) -> Round<'a> {
        let mut costs = cost::spill_costs(function, constants);
        let fresh = function.vregs.keys().filter(|&vreg| spills.is_fresh(vreg));
        for vreg in fresh {
            costs[vreg] = f32::INFINITY;
        }
        let graph = Graph::new(function, liveness, |vreg| !spills.is_spilled(vreg));
        Round { usage: cost::usage(function), function, liveness, graph, costs, constants, settings }
    }

    /// The colours that a node may take: those of its class that survive the calls it crosses.
    pub fn allowed(&self, node: VReg) -> RegSet {
        self.settings.registers.of(self.function[node].class) - self.graph.forbidden[node]
    }

    /// Makes `kept` stand for `merged` too, in all but their edges, which are the caller's to move.
    pub(crate) fn absorb(&mut self, kept: VReg, merged: VReg, log: &mut Log) {
        log.record(|| Event::Coalesced(kept, merged));
        let finite = [self.costs[kept], self.costs[merged]].into_iter().filter(|cost| cost.is_finite());
        self.costs[kept] = finite.reduce(|a, b| a + b).unwrap_or(f32::INFINITY);
        self.usage[kept] = self.usage[kept].with(self.usage[merged]);
        let graph = &mut self.graph;
        graph.coalesced.merge(kept, merged);
        graph.forbidden[kept] = graph.forbidden[kept] | graph.forbidden[merged];
        let hints = std::mem::take(&mut graph.hints[merged]);
        graph.hints[kept].extend(hints);
    }

    /// The graph as it is now, for the log.
    pub fn snapshot(&self) -> Event {
        let graph = &self.graph;
        let nodes = graph.nodes.iter().map(|&node| (node, self.allowed(node))).collect();
        let edges_of = |&node: &VReg| graph.neighbours[node].iter().map(move |&other| [node, other]);
        let mut edges: Vec<_> = graph.nodes.iter().flat_map(edges_of).filter(|[a, b]| a < b).collect();
        edges.sort_unstable();
        Event::Graph { nodes, edges, moves: graph.affinities.iter().map(|affinity| affinity.ends).collect() }
    }
}

/// Allocates a function in SSA or virtual form, calling `colour` once a round.
pub fn allocate(
    function: &mut Function,
    settings: Settings,
    log: &mut Log,
    colour: impl FnMut(&mut Round, &mut Log) -> Outcome,
) {
    leave_ssa(function);
    allocate_with(function, &cost::constants(function), settings, log, colour);
}

/// Like [`allocate`], for a function in virtual form whose `constants` the caller has found.
pub fn allocate_with(
    function: &mut Function,
    constants: &Constants,
    settings: Settings,
    log: &mut Log,
    mut colour: impl FnMut(&mut Round, &mut Log) -> Outcome,
) {
    let (cfg, first_slot) = (function.cfg(), function.slots.len());
    let mut spills = Spills::new(function);
    let mut liveness = Liveness::new(function, &cfg);
    let own_costs = cost::spill_costs(function, constants);
    let mut groups: Vec<_> =
        over_the_cap(function, &liveness, &own_costs).into_iter().map(|vreg| vec![vreg]).collect();
    loop {
        if !groups.is_empty() {
            for group in groups {
                spills.evict(function, group.into_iter().map(|vreg| (vreg, own_costs[vreg])), constants, log);
            }
            spills.insert_code(function, log);
            liveness = Liveness::of_some(function, &cfg, |vreg| !spills.is_spilled(vreg));
        }
        let mut round = Round::new(function, &liveness, &spills, constants, settings);
        log.record(|| round.snapshot());
        match colour(&mut round, log) {
            Outcome::Spill(victims) => groups = members(&round.graph, &victims, &spills),
            Outcome::Coloured(colours) => {
                for &vreg in &round.graph.nodes {
                    let reg = colours[round.graph.leader(vreg)].expect("every node has a colour");
                    log.record(|| Event::Assigned(vreg, reg));
                    spills.locations[vreg] = Some(Location::Reg(reg));
                }
                break;
            }
        }
    }
    rewrite::rewrite(function, &spills.locations);
    slots::share(function, &cfg, first_slot);
}

/// For each victim, the registers that it stands for and that can be spilled. They will share a slot.
fn members(graph: &Graph, victims: &[VReg], spills: &Spills) -> Vec<Vec<VReg>> {
    let mut groups: BTreeMap<_, _> = victims.iter().map(|&node| (graph.leader(node), Vec::new())).collect();
    for &vreg in graph.nodes.iter().filter(|&&vreg| !spills.is_fresh(vreg)) {
        groups.entry(graph.leader(vreg)).and_modify(|group| group.push(vreg));
    }
    let makes_progress = groups.values().any(|group| !group.is_empty());
    assert!(makes_progress, "an instruction reads more registers than there are");
    groups.into_values().collect()
}
