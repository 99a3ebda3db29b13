//! Coalescing in one sweep, before any node leaves the graph: the two ends of a copy that do not
//! interfere become one node, and the copy disappears. The most frequent copies go first.
//!
//! *Aggressive* coalescing merges whatever it can, and may make a graph uncolourable. *Conservative*
//! coalescing merges only if the union is sure to be simplified.
//! Cost: the smaller node's edges move to the larger, so an edge moves a logarithmic number of times.

use crate::rounds::Round;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Log, VReg};

/// A coalescing test that would look at more neighbours than this fails, which bounds its cost.
pub(crate) const TEST_WINDOW: usize = 1000;

/// When to merge the ends of a copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Merge {
    /// Whenever they do not interfere.
    Aggressively,
    /// If the union has fewer significant neighbours than colours (Briggs's test).
    Conservatively,
    /// The copy stays.
    Never,
}

/// Merges nodes as `policy` says, which is given the result and the source of each copy.
pub fn coalesce(round: &mut Round, log: &mut Log, policy: impl Fn(&Round, [VReg; 2]) -> Merge) {
    let mut degrees = SecondaryMap::with_capacity(round.function.vregs.len());
    for &node in &round.graph.nodes {
        degrees[node] = round.graph.neighbours[node].len();
    }
    round.graph.affinities.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    for index in 0..round.graph.affinities.len() {
        let (graph, copy) = (&round.graph, round.graph.affinities[index].ends);
        let mut ends = copy.map(|end| graph.leader(end));
        ends.sort_by_key(|&end| graph.neighbours[end].len() + round.usage[end].references as usize);
        let [merged, kept] = ends;
        // Merging a register that spilling made would undo the spill.
        let is_fresh = ends.iter().any(|&end| round.costs[end].is_infinite());
        if merged == kept || is_fresh || graph.interferes(merged, kept) {
            continue;
        }
        let wanted = match policy(round, copy) {
            Merge::Aggressively => true,
            Merge::Conservatively => is_conservative(round, &degrees, kept, merged),
            Merge::Never => false,
        };
        if wanted {
            merge(round, &mut degrees, kept, merged, log);
        }
    }
    let graph = &mut round.graph;
    for &node in &graph.nodes {
        graph.neighbours[node].retain(|&other| graph.coalesced.is_leader(other));
    }
}

fn is_conservative(round: &Round, degrees: &SecondaryMap<VReg, usize>, kept: VReg, merged: VReg) -> bool {
    let graph = &round.graph;
    let colours = (round.allowed(kept) & round.allowed(merged)).len();
    let brought = graph.neighbours[merged].iter().filter(|&&other| !graph.interferes(other, kept));
    let significant = graph.neighbours[kept]
        .iter()
        .chain(brought)
        .filter(|&&other| graph.coalesced.is_leader(other) && degrees[other] >= round.allowed(other).len());
    graph.neighbours[kept].len() <= TEST_WINDOW && significant.take(colours).count() < colours
}

fn merge(
    round: &mut Round,
    degrees: &mut SecondaryMap<VReg, usize>,
    kept: VReg,
    merged: VReg,
    log: &mut Log,
) {
    round.absorb(kept, merged, log);
    for other in std::mem::take(&mut round.graph.neighbours[merged]) {
        if !round.graph.coalesced.is_leader(other) {
            continue;
        }
        if round.graph.add_edge(kept, other) {
            degrees[kept] += 1;
        } else {
            degrees[other] -= 1;
        }
    }
}
