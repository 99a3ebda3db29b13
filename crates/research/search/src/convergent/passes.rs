//! The passes. Each scales the weights by one rule, and knows nothing of the others.
//!
//! They use only the four operations of arithmetic, which give the same bits on every host.

use super::weights::Weights;
use fastrand::Rng;
use mcc_joint::dag::{Counts, Dag, Node, Set};
use mcc_target::{Core, RegClass};

/// One rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// Draws an instruction to its earliest cycle, the harder the less slack it has.
    CriticalPath,
    /// Damps the cycles before a predecessor prefers to finish.
    Predecessors,
    /// Damps the cycles that are too late for a successor's preferred one.
    Successors,
    /// Divides by the load that an instruction's pipes are expected to have.
    Units,
    /// Favours the cycles that shorten lives where more values are expected than there are registers.
    Pressure,
    /// Draws an instruction to the place that it had, since the source's order seldom needs many registers.
    SourceOrder,
    /// Squares the weights, which strengthens whatever an instruction prefers.
    Emphasis,
    /// Breaks ties.
    Noise,
}

impl Pass {
    /// Every pass.
    pub const ALL: [Pass; 8] = {
        use Pass::*;
        [CriticalPath, Predecessors, Successors, Units, Pressure, SourceOrder, Emphasis, Noise]
    };
}

/// What the passes know of a window.
pub struct Voter<'a> {
    dag: &'a Dag,
    core: &'a Core,
    supply: Counts,
    rng: Rng,
}

/// A factor that falls from 1 as `cost` rises from 0.
fn damped(cost: f32) -> f32 {
    1.0 / (1.0 + cost.max(0.0))
}

impl<'a> Voter<'a> {
    pub fn new(dag: &'a Dag, core: &'a Core, supply: Counts) -> Voter<'a> {
        Voter { dag, core, supply, rng: Rng::with_seed(0) }
    }

    pub fn vote(&mut self, pass: Pass, weights: &mut Weights) {
        let nodes = self.dag.instructions().iter();
        match pass {
            Pass::CriticalPath => nodes.for_each(|node| self.hasten(node, weights)),
            Pass::Predecessors => self.follow_predecessors(weights),
            Pass::Successors => self.precede_successors(weights),
            Pass::Units => self.spread_over_units(weights),
            Pass::Pressure => RegClass::ALL.into_iter().for_each(|class| self.shorten_lives(class, weights)),
            Pass::SourceOrder => nodes.for_each(|node| self.keep_place(node, weights)),
            Pass::Emphasis => nodes.for_each(|node| {
                let greatest = weights.row(node).iter().copied().fold(0.0, f32::max);
                weights.scale(node, |_, weight| weight / greatest);
            }),
            Pass::Noise => nodes.for_each(|node| weights.scale(node, |_, _| 0.75 + 0.5 * self.rng.f32())),
        }
    }

    fn hasten(&self, node: Node, weights: &mut Weights) {
        let slack = self.dag.critical_path() - self.dag.depth(node) - self.dag.height(node);
        let (earliest, pull) = (weights.legal(node).start, weights.stride as f32 / (1 + slack) as f32);
        weights.scale(node, |column, _| damped((column - earliest) as f32 * pull));
    }

    fn keep_place(&self, node: Node, weights: &mut Weights) {
        let place = ((node - 1) * weights.columns()) as f32 / (self.dag.exit() - 1) as f32;
        weights.scale(node, |column, _| damped(0.5 * (column as f32 - place).abs()));
    }

    fn follow_predecessors(&self, weights: &mut Weights) {
        let (mut ready, stride) = (vec![0.0f32; self.dag.node_count()], weights.stride as f32);
        for node in self.dag.instructions().iter() {
            weights.scale(node, |column, _| damped(2.0 * (ready[node] - column as f32 * stride)));
            let cycle = weights.preferred_cycle(node);
            for (successor, latency) in self.dag.successors(node) {
                ready[successor] = ready[successor].max(cycle + latency as f32);
            }
        }
    }

    fn precede_successors(&self, weights: &mut Weights) {
        let (mut cycles, stride) = (vec![f32::MAX; self.dag.node_count()], weights.stride as f32);
        for node in (1..self.dag.exit()).rev() {
            let deadlines = self.dag.successors(node).map(|(next, latency)| cycles[next] - latency as f32);
            let deadline = deadlines.fold(f32::MAX, f32::min);
            weights.scale(node, |column, _| damped(2.0 * (column as f32 * stride - deadline)));
            cycles[node] = weights.preferred_cycle(node);
        }
    }

    fn spread_over_units(&self, weights: &mut Weights) {
        let pipes = |node: Node| self.core.timing(self.dag.operation(node).class).pipes;
        let mut groups: Vec<u16> = self.dag.instructions().iter().map(pipes).collect();
        groups.sort_unstable();
        groups.dedup();
        let load_on = |group: u16| {
            let capacity = group.count_ones().min(self.core.issue_width()) * weights.stride;
            let mut load = vec![0.0; weights.columns()];
            for node in self.dag.instructions().filter(|node| pipes(node) & !group == 0).iter() {
                load.iter_mut().zip(weights.row(node)).for_each(|(sum, it)| *sum += it / capacity as f32);
            }
            load
        };
        let (overall, loads) =
            (load_on(u16::MAX), Vec::from_iter(groups.iter().map(|&group| load_on(group))));
        for (group, load) in groups.into_iter().zip(loads) {
            for node in self.dag.instructions().filter(|node| pipes(node) == group).iter() {
                weights.scale(node, |column, _| 1.0 / load[column].max(overall[column]).max(1.0));
            }
        }
    }

    fn shorten_lives(&self, class: RegClass, weights: &mut Weights) {
        let (dag, members) = (self.dag, self.dag.values_of(class));
        let supply = self.supply[class];
        if members.len() <= supply {
            return;
        }
        let issued = weights.issued_by();
        let all_issued =
            |nodes: Set, column: usize| nodes.iter().map(|it| issued.row(it)[column]).product::<f32>();
        let ends: Vec<Set> = dag.values().iter().map(|data| dag.reach().sinks(data.ends())).collect();
        let excess_at = |column: usize| {
            let lives = members.iter().map(|value| {
                (issued.row(dag.values()[value].def)[column] - all_issued(ends[value], column)).max(0.0)
            });
            // The expected number is smoother than the real one, so it is taken as too many a little sooner.
            (lives.sum::<f32>() + 1.0 - supply as f32).max(0.0)
        };
        let excess: Vec<f32> = (0..weights.columns()).map(excess_at).collect();
        let mut costs = vec![0.0; weights.columns()];
        for node in dag.instructions().iter() {
            let births = f32::from(dag.result(node).is_some_and(|value| members.contains(value)));
            let dying = members.filter(|value| ends[value].contains(node));
            // What it costs to issue in a column rather than in the last: the change in pressure, wherever that is too high.
            let (mut cost, mut least) = (0.0, 0.0f32);
            for column in weights.legal(node).rev() {
                if excess[column] > 0.0 {
                    let deaths = dying.iter().map(|value| all_issued(ends[value] - Set::of(node), column));
                    cost += excess[column] * (births - deaths.sum::<f32>());
                }
                (costs[column], least) = (cost, least.min(cost));
            }
            weights.scale(node, |column, _| damped(0.25 * (costs[column] - least)));
        }
    }
}
