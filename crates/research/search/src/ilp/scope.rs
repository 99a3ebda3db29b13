//! How much of a window one integer program leaves open, which decides its size.

use crate::plan::{Plan, Problem, Step};
use mcc_joint::dag::{Node, Value};
use std::ops::{Range, RangeInclusive};

/// The cycles in which each step may issue, and how finely a cycle is divided.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub problem: &'a Problem<'a>,
    /// A legal plan. Only those that take no longer are in the scope.
    pub start: &'a Plan,
    /// If set, each step stays within so many cycles of where `start` has it, and there are no new ones.
    pub radius: Option<u32>,
    /// Whether any value may be stored and loaded.
    pub spills: bool,
    /// How many *ticks* a cycle has: one, or one for each instruction that it can issue.
    pub ticks: u32,
}

impl Scope<'_> {
    /// Whether a tick holds one step at most, so that registers are counted after every step.
    pub fn is_exact(&self) -> bool {
        self.ticks == self.problem.core.issue_width()
    }

    /// The cycles in which `node` can issue.
    pub fn cycles_of(&self, node: Node) -> RangeInclusive<u32> {
        let dag = &self.problem.dag;
        let (first, last) = (dag.depth(node), self.start.cycles() - dag.height(node));
        let near = self.radius.zip(self.cycles_at_start(Step::Run(node)).next());
        near.map_or(first..=last, |(radius, at)| first.max(at.saturating_sub(radius))..=last.min(at + radius))
    }

    /// The cycles in which `value` can be in a register before its last use.
    pub fn life(&self, value: Value) -> Range<u32> {
        let (dag, data) = (&self.problem.dag, &self.problem.dag.values()[value]);
        let end = data.users.iter().map(|user| self.last_cycle(user) + 1).fold(0, u32::max);
        dag.depth(data.def)..end.min(self.start.cycles())
    }

    /// The cycles in which `step`, a store or a load of `value`, can issue.
    pub fn transfer_cycles(&self, step: Step, value: Value) -> Vec<u32> {
        let taken: Vec<u32> = self.cycles_at_start(step).collect();
        let is_wanted = self.spills
            && (self.radius.is_none() || !taken.is_empty())
            && (step == Step::Load(value) || !self.problem.is_constant(value));
        if !is_wanted {
            return Vec::new();
        }
        let is_near =
            |cycle: &u32| self.radius.is_none_or(|far| taken.iter().any(|at| at.abs_diff(*cycle) <= far));
        let useful = self.useful_cycles(step, value);
        self.life(value)
            .filter(|cycle| taken.contains(cycle) || (useful.contains(cycle) && is_near(cycle)))
            .collect()
    }

    /// A store follows the definition, a load follows both, and there must be time left to use what it brings.
    fn useful_cycles(&self, step: Step, value: Value) -> Range<u32> {
        let (problem, data) = (self.problem, &self.problem.dag.values()[value]);
        let wait = if problem.is_constant(value) { 0 } else { problem.store_latency(value) };
        let first = problem.dag.depth(data.def) + wait;
        let load_end = |user| (self.last_cycle(user) + 1).saturating_sub(problem.load_latency(value, user));
        let (end, apart) = (data.users.iter().map(load_end).fold(0, u32::max), u32::from(self.ticks == 1));
        if step == Step::Load(value) { first + apart..end } else { first..end.saturating_sub(apart) }
    }

    /// The last cycle in which `node`, which may be the exit, can read a value.
    fn last_cycle(&self, node: Node) -> u32 {
        if node == self.problem.dag.exit() { self.start.cycles() } else { *self.cycles_of(node).end() }
    }

    fn cycles_at_start(&self, step: Step) -> impl Iterator<Item = u32> {
        self.start.steps().iter().filter(move |timed| timed.0 == step).map(|timed| timed.1)
    }

    /// About how many variables the program has.
    pub fn size(&self) -> u64 {
        let dag = &self.problem.dag;
        let issues = dag.instructions().iter().map(|node| self.cycles_of(node).count());
        let transfers = (0..dag.values().len()).map(|value| {
            let [stores, loads] =
                [Step::Store(value), Step::Load(value)].map(|step| self.transfer_cycles(step, value).len());
            if loads == 0 { 0 } else { stores + loads + self.life(value).len() }
        });
        issues.chain(transfers).sum::<usize>() as u64 * u64::from(self.ticks)
    }
}
