//! A window's order together with its spill code: what [`ilp`](super::ilp) and [`genetic`](super::genetic) look for.
//!
//! A *plan* is a sequence of steps: the window's instructions, with stores and loads of its values
//! among them. A value holds a register from its definition, or from a load, to the last step that
//! reads it before the next load. Lives in one window are intervals, so a plan in which no more than
//! *k* are ever live can be coloured with *k* registers.
//!
//!   `a = ..; store a; b = ..; c = ..; d = b + c; load a; e = a + d` needs two registers
//!
//! Steps issue in order, on the core's reservation table.
//! A constant needs no store: its load computes it again.

mod allot;
mod function;
mod problem;
mod write;

pub use function::Found;
pub(super) use function::{Method, search_function};
pub use problem::{Latencies, Problem};

use mcc_joint::dag::{ENTRY, Node, Set, Value};
use mcc_target::{PerClass, RegClass};
use mcc_timing::{IssueState, Ready};

/// What one instruction of a plan does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// An instruction of the window.
    Run(Node),
    /// Puts a value in a spill slot.
    Store(Value),
    /// Brings it back.
    Load(Value),
}

/// Steps, and when each issues.
#[derive(Clone, Debug)]
pub struct Plan {
    steps: Vec<(Step, u32)>,
    cycles: u32,
    transfers: u32,
}

impl Plan {
    /// Issues each of `steps` as soon as it can go after the one before.
    pub fn new(problem: &Problem, steps: impl IntoIterator<Item = Step>) -> Plan {
        Plan::timed(problem, steps, problem.latencies)
    }

    /// The same steps, timed with other `latencies`.
    fn retimed(&self, problem: &Problem, latencies: Latencies) -> Plan {
        Plan::timed(problem, self.steps.iter().map(|timed| timed.0), latencies)
    }

    fn timed(problem: &Problem, steps: impl IntoIterator<Item = Step>, latencies: Latencies) -> Plan {
        let (core, mut state) = (problem.core, IssueState::new(problem.core));
        let mut ready = vec![Ready::default(); problem.dag.values().len()];
        let mut plan = Plan { steps: Vec::with_capacity(problem.dag.node_count()), cycles: 0, transfers: 0 };
        for step in steps {
            let ((written, read), class) = (problem.effect(step), problem.class(step));
            let (mut from, mut operands_early) = (0, 0);
            for value in read.iter() {
                let Ready { late, early } = ready[value];
                from = from.max(if problem.reads_early(step, value) { early } else { late });
                operands_early =
                    operands_early.max(if latencies == Latencies::Simulated { early } else { 0 });
            }
            let is_alone = problem.issues_alone(step);
            let cycle = state.issue_from(class, is_alone, from);
            let Ready { late, early } = Ready::result(core, class, cycle, operands_early);
            for value in written.iter() {
                // A trip through memory never beats the DAG's own edge.
                ready[value] =
                    Ready { late: late.max(ready[value].late), early: early.max(ready[value].early) };
            }
            plan.cycles = plan.cycles.max(late as u32);
            plan.transfers += u32::from(!matches!(step, Step::Run(_)));
            plan.steps.push((step, cycle as u32));
        }
        plan
    }

    /// The steps, each with its cycle.
    pub fn steps(&self) -> &[(Step, u32)] {
        &self.steps
    }

    /// The window's own instructions, in order.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        self.steps.iter().filter_map(|&(step, _)| if let Step::Run(node) = step { Some(node) } else { None })
    }

    /// The cycles until the last result is ready.
    pub fn cycles(&self) -> u32 {
        self.cycles
    }

    /// How many stores and loads it adds.
    pub fn transfers(&self) -> u32 {
        self.transfers
    }

    /// Whether it takes fewer cycles than `other` or, in as many, has less spill code.
    pub fn beats(&self, other: &Plan) -> bool {
        (self.cycles, self.transfers) < (other.cycles, other.transfers)
    }

    /// This plan, less each store and load that it stays legal without.
    pub(super) fn without_needless_transfers(mut self, problem: &Problem) -> Plan {
        for index in (0..self.steps.len()).rev() {
            if !matches!(self.steps[index].0, Step::Run(_)) {
                let others = self.steps[..index].iter().chain(&self.steps[index + 1..]);
                let fewer = Plan::new(problem, others.map(|timed| timed.0));
                if fewer.beats(&self) && fewer.is_legal(problem) {
                    self = fewer;
                }
            }
        }
        self
    }

    /// Whether it runs every instruction once, keeps every dependence, and fits the registers.
    pub fn is_legal(&self, problem: &Problem) -> bool {
        self.keeps_dependences(problem) && self.fits(problem)
    }

    fn keeps_dependences(&self, problem: &Problem) -> bool {
        let (mut waiting, mut stored) = (problem.dag.instructions(), Set::EMPTY);
        for &(step, _) in &self.steps {
            let is_defined = |value: Value| !waiting.contains(problem.dag.values()[value].def);
            match step {
                Step::Run(node) if problem.dag.is_ready(node, waiting) => waiting -= Set::of(node),
                Step::Store(value) if is_defined(value) => stored |= Set::of(value),
                Step::Load(value) if stored.contains(value) => {}
                Step::Load(value) if is_defined(value) && problem.is_constant(value) => {}
                _ => return false,
            }
        }
        waiting.is_empty()
    }

    fn fits(&self, problem: &Problem) -> bool {
        let members = PerClass::from_fn(|class| problem.dag.values_of(class));
        let fit = |live: Set| {
            RegClass::ALL.into_iter().all(|class| (live & members[class]).len() <= problem.supply[class])
        };
        let mut live = problem.operands(problem.dag.exit());
        for &(step, _) in self.steps.iter().rev() {
            let (written, read) = problem.effect(step);
            if !fit(live | written) {
                return false;
            }
            live = (live - written) | read;
        }
        fit(live) && live.iter().all(|value| problem.dag.values()[value].def == ENTRY)
    }
}
