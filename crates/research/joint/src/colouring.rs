//! Colouring a graph that has *soft edges* too: pairs that should differ in colour, but need not.
//!
//! A soft edge is never worth a spill. So each round first coalesces and colours the ordinary graph
//! as `irc` does, and spills if that fails. Once it succeeds, the graph is taken apart again with
//! the soft edges in it. A node with fewer neighbours of both kinds than colours is sure to keep all its
//! edges. When there is none, the next to go is the one that left the ordinary graph first: giving up
//! soft edges is enough for it. Select then gives up only those that it must, at the least price.
//!
//! Prices are in cycles for each call of the function, like those of moves and of saving a register.

use crate::Event;
use crate::dag::{DagBuilder, Window};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use mcc_mir::{Inst, Log, VReg};
use mcc_regalloc::cost::SAVE_AND_RESTORE;
use mcc_regalloc::rounds::{Outcome, Round};
use mcc_regalloc::{irc, palette, select};
use mcc_target::{Reg, RegSet};

/// A colour for each node.
pub type Colours = SecondaryMap<VReg, Option<Reg>>;

/// The share of a neighbour's move that taking the register that it is fixed to is expected to cost.
const HINT_SHARE: f32 = 0.5;

/// A technique's soft edges, known by their indices.
pub trait SoftEdges: Clone {
    /// The ends of each.
    fn ends(&self) -> impl Iterator<Item = [VReg; 2]>;

    /// What it would cost now if the ends of `edge` shared a colour. Below zero, they attract.
    fn price(&self, edge: usize) -> f32;

    /// The ends of `edge` do share a colour.
    fn give_up(&mut self, edge: usize, log: &mut Log);
}

/// Soft edges whose prices never change.
#[derive(Clone)]
pub struct FixedPrices {
    /// The ends and the price of each.
    pub edges: Vec<([VReg; 2], f32)>,
    /// What to log of one that is given up.
    pub event: Option<fn(VReg, VReg) -> Event>,
}

impl SoftEdges for FixedPrices {
    fn ends(&self) -> impl Iterator<Item = [VReg; 2]> {
        self.edges.iter().map(|edge| edge.0)
    }

    fn price(&self, edge: usize) -> f32 {
        self.edges[edge].1
    }

    fn give_up(&mut self, edge: usize, log: &mut Log) {
        let [a, b] = self.edges[edge].0;
        self.event.into_iter().for_each(|event| log.record(|| event(a, b)));
    }
}

/// What a false dependence costs each time, by the `slack` that the best schedule leaves it.
/// Even one with slack costs a little, since the schedule is only an estimate.
pub fn price_of_slack(slack: i64) -> f32 {
    if slack < 0 { 0.25 * (1 - slack.max(-8)) as f32 } else { 0.05 / (1 + slack) as f32 }
}

/// The set of `members`.
pub fn set_of<K: EntityRef>(members: impl Iterator<Item = K>) -> EntitySet<K> {
    let mut set = EntitySet::new();
    set.extend(members);
    set
}

/// The windows of the function as it is in `round`.
pub fn windows(round: &Round, is_pinned: impl Fn(&Inst) -> bool) -> Vec<Window> {
    let nodes = set_of(round.graph.nodes.iter().copied());
    DagBuilder::windows(round.function, |vreg| nodes.contains(vreg), is_pinned)
}

/// The neighbours of each node that is left after coalescing.
pub fn adjacency(round: &Round) -> SecondaryMap<VReg, Vec<VReg>> {
    let (graph, mut lists) = (&round.graph, SecondaryMap::<VReg, Vec<VReg>>::new());
    for node in graph.leaders() {
        for other in graph.neighbours[node].iter().map(|&other| graph.leader(other)) {
            lists[node].push(other);
            lists[other].push(node);
        }
    }
    for list in lists.values_mut() {
        list.sort_unstable();
        list.dedup();
    }
    lists
}

/// The registers that `colours` leaves unused and that would have to be saved.
pub fn unsaved(round: &Round, colours: &Colours) -> RegSet {
    palette::unsaved(round.function) - colours.values().flatten().copied().collect()
}

/// Colours the ordinary graph. If nothing has to be spilled, `refine` is told the order in which the
/// nodes left the graph and their colours, and gives better ones.
pub fn colour_then(
    round: &mut Round,
    log: &mut Log,
    refine: impl FnOnce(&Round, &[VReg], Colours, &mut Log) -> Colours,
) -> Outcome {
    let stack = irc::reduce(round, log);
    match select::select(round, &stack, log) {
        Outcome::Coloured(colours) => Outcome::Coloured(refine(round, &stack, colours, log)),
        spill => spill,
    }
}

/// One round of colouring. `find_edges` is called only if nothing has to be spilled.
pub fn colour<E: SoftEdges>(
    round: &mut Round,
    log: &mut Log,
    find_edges: impl FnOnce(&Round) -> E,
) -> Outcome {
    colour_then(round, log, |round, stack, plain, log| {
        let mut edges = find_edges(round);
        let graph = SoftGraph::new(round, &mut edges, log);
        let stack = graph.simplify(stack);
        let mut trial_log = log.clone();
        if let Some(colours) = graph.select(&stack, &plain, Colours::new(), edges.clone(), &mut trial_log) {
            *log = trial_log;
            return colours;
        }
        // A node that optimistic colouring saved the first time found no colour now. So try again with every
        // node holding its old colour until its turn, which leaves it at least that one.
        graph.select(&stack, &plain, plain.clone(), edges, log).expect("a node can keep its old colour")
    })
}

/// The coalesced graph with both kinds of edge.
struct SoftGraph<'a> {
    round: &'a Round<'a>,
    hard: SecondaryMap<VReg, Vec<VReg>>,
    /// The other end and the index of each soft edge that no hard edge doubles.
    soft: SecondaryMap<VReg, Vec<(VReg, u32)>>,
    /// The other ends of copies that were not coalesced, and how often they run.
    partners: SecondaryMap<VReg, Vec<(VReg, f32)>>,
}

impl<'a> SoftGraph<'a> {
    /// Gives up the edges whose ends were coalesced.
    fn new(round: &'a Round<'a>, edges: &mut impl SoftEdges, log: &mut Log) -> SoftGraph<'a> {
        let leaders = |ends: [VReg; 2]| ends.map(|end| round.graph.leader(end));
        let mut graph = SoftGraph {
            round,
            hard: adjacency(round),
            soft: SecondaryMap::new(),
            partners: SecondaryMap::new(),
        };
        let mut within_a_node = Vec::new();
        for (edge, [a, b]) in (0..).zip(edges.ends().map(leaders)) {
            if a == b {
                within_a_node.push(edge as usize);
            } else if graph.hard[a].binary_search(&b).is_err() {
                graph.soft[a].push((b, edge));
                graph.soft[b].push((a, edge));
            }
        }
        within_a_node.into_iter().for_each(|edge| edges.give_up(edge, log));
        for affinity in &round.graph.affinities {
            let [a, b] = leaders(affinity.ends);
            graph.partners[a].push((b, affinity.weight));
            graph.partners[b].push((a, affinity.weight));
        }
        graph
    }

    fn neighbours(&self, node: VReg) -> impl Iterator<Item = VReg> {
        self.hard[node].iter().copied().chain(self.soft[node].iter().map(|edge| edge.0))
    }

    /// The order in which the nodes leave. `plain` is that in which they left the ordinary graph.
    fn simplify(&self, plain: &[VReg]) -> Vec<VReg> {
        // How many neighbours each node must lose to be sure of a colour; `None` once it has left.
        let mut surplus = SecondaryMap::<VReg, Option<usize>>::new();
        for &node in plain {
            surplus[node] =
                Some((self.neighbours(node).count() + 1).saturating_sub(self.round.allowed(node).len()));
        }
        let mut sure: Vec<_> = plain.iter().rev().copied().filter(|&node| surplus[node] == Some(0)).collect();
        let (mut stack, mut others) = (Vec::with_capacity(plain.len()), plain.iter().copied());
        while let Some(node) = sure.pop().or_else(|| others.next()) {
            if surplus[node].take().is_none() {
                continue;
            }
            stack.push(node);
            for other in self.neighbours(node) {
                if let Some(left @ 1..) = &mut surplus[other] {
                    *left -= 1;
                    sure.extend((*left == 0).then_some(other));
                }
            }
        }
        stack
    }

    /// Colours the nodes from the end of `stack`. Until its turn, a node holds the colour that `held` gives it.
    fn select(
        &self,
        stack: &[VReg],
        plain: &Colours,
        mut held: Colours,
        mut edges: impl SoftEdges,
        log: &mut Log,
    ) -> Option<Colours> {
        let (mut colours, mut unsaved) = (Colours::new(), unsaved(self.round, plain));
        for &node in stack.iter().rev() {
            let free =
                self.round.allowed(node) - self.hard[node].iter().filter_map(|&other| held[other]).collect();
            let mut prices = self.prices(node, &colours, &edges);
            (free & unsaved).iter().for_each(|reg| prices[reg.index()] += SAVE_AND_RESTORE);
            let least = free.iter().map(|reg| prices[reg.index()]).min_by(f32::total_cmp)?;
            let best = free.iter().filter(|reg| prices[reg.index()] <= least).collect();
            let reg = palette::cheapest(best, unsaved).first()?;
            (colours[node], held[node]) = (Some(reg), Some(reg));
            unsaved.remove(reg);
            for &(_, edge) in self.soft[node].iter().filter(|edge| colours[edge.0] == Some(reg)) {
                edges.give_up(edge as usize, log);
            }
        }
        Some(colours)
    }

    /// What each colour would cost `node` in soft edges and moves.
    fn prices(&self, node: VReg, colours: &Colours, edges: &impl SoftEdges) -> [f32; Reg::COUNT] {
        let hints = &self.round.graph.hints;
        let mut prices = [0.0; Reg::COUNT];
        let soft = self.soft[node]
            .iter()
            .filter_map(|&(other, edge)| Some((colours[other]?, edges.price(edge as usize))));
        let copies =
            self.partners[node].iter().filter_map(|&(other, weight)| Some((colours[other]?, -weight)));
        let own = hints[node].iter().map(|&(reg, weight)| (reg, -weight));
        let waiting = self.hard[node].iter().filter(|&&other| colours[other].is_none());
        let wanted = waiting
            .filter_map(|&other| hints[other].first())
            .map(|&(reg, weight)| (reg, weight * HINT_SHARE));
        soft.chain(copies).chain(own).chain(wanted).for_each(|(reg, price)| prices[reg.index()] += price);
        prices
    }
}
