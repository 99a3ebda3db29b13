//! The integer program of a window, and the way back from its solution to a plan.
//!
//! | Variable | Is 1 if |
//! |---|---|
//! | `issued[n, t]` | node *n* has issued by tick *t* |
//! | `stored[v, t]` | value *v* has been stored by tick *t* |
//! | `load[v, t]` | *v* is loaded at tick *t* |
//! | `held[v, t]` | *v* is in a register after tick *t* |
//! | `running[c]` | the window has not finished by cycle *c* |
//!
//! "Issued by" and not "issued at" makes a dependence two terms long, and its relaxation tight.
//! The cost is the number of cycles and nothing else, so that the solver may round every bound up.

use super::linear::{Linear, Program};
use super::scope::Scope;
use crate::plan::{Plan, Problem, Step};
use mcc_joint::dag::{ENTRY, Node, Set, Value};
use mcc_target::{Core, RegClass};
use microlp::Solution;
use std::ops::Range;

/// More than the error in a cost that the solver reports.
const TOLERANCE: f64 = 1e-3;

/// A point in time, from 0. The tick before that is the window's entry.
type Tick = i32;

/// A variable for each of some ticks, in rising order.
type Choices = Vec<(Tick, Linear)>;

pub struct Model<'a> {
    pub program: Program,
    problem: &'a Problem<'a>,
    scope: Scope<'a>,
    /// For each node, the first tick in which it can issue, and the variables from that on.
    issued: Vec<(Tick, Vec<Linear>)>,
    stores: Vec<Choices>,
    loads: Vec<Choices>,
    /// The cycles that every plan takes, and a variable for each further one.
    running: (u32, Vec<Linear>),
}

impl<'a> Model<'a> {
    /// The program of the plans in `scope`, none of which is shorter than `lower_bound`.
    pub fn new(scope: Scope<'a>, lower_bound: u32) -> Model<'a> {
        let (problem, horizon) = (scope.problem, scope.start.cycles());
        let mut program = Program::new();
        let running = (lower_bound, (lower_bound..horizon).map(|_| program.binary(1, true)).collect());
        let (issued, stores, loads) = Default::default();
        let mut model = Model { program, problem, scope, issued, stores, loads, running };
        model.add_variables();
        problem.dag.instructions().iter().for_each(|node| model.keep_dependences(node));
        (lower_bound..horizon)
            .for_each(|cycle| model.program.at_most(model.running(cycle + 1), model.running(cycle)));
        model.share_units();
        RegClass::ALL.into_iter().for_each(|class| model.share_registers(class));
        model
    }

    /// The cycles that a plan takes at least, if none costs less than `cost`.
    pub fn least_cycles(&self, cost: f64) -> u32 {
        self.running.0 + (cost - TOLERANCE).ceil() as u32
    }

    fn ticks_of(&self, cycles: Range<u32>) -> Range<Tick> {
        (cycles.start * self.scope.ticks) as Tick..(cycles.end * self.scope.ticks) as Tick
    }

    /// The last tick of the cycle that is `distance` after that of `tick`.
    fn cycle_end(&self, tick: Tick, distance: i32) -> Tick {
        let ticks = self.scope.ticks as Tick;
        (tick / ticks + distance + 1) * ticks - 1
    }

    fn add_variables(&mut self) {
        let (scope, dag) = (self.scope, &self.problem.dag);
        let cycles = scope.start.steps().chunk_by(|a, b| a.1 == b.1);
        let places = cycles.flat_map(|together| (0..).zip(together));
        let start: Vec<(Step, Tick)> = places
            .map(|(place, &(step, cycle))| (step, (cycle * scope.ticks + place % scope.ticks) as Tick))
            .collect();
        let by = |step: Step, tick: Tick| start.iter().any(|timed| timed.0 == step && timed.1 <= tick);
        self.issued.push((-1, Vec::new()));
        for node in dag.instructions().iter() {
            let (first, last) = scope.cycles_of(node).into_inner();
            let ticks = self.ticks_of(first..last + 1);
            let variables =
                (ticks.start..ticks.end - 1).map(|tick| self.program.binary(0, by(Step::Run(node), tick)));
            self.issued.push((ticks.start, variables.collect()));
        }
        self.issued.push((Tick::MAX, Vec::new()));
        for value in 0..dag.values().len() {
            let [stores, loads] = [Step::Store(value), Step::Load(value)].map(|step| {
                let cycles = scope.transfer_cycles(step, value).into_iter();
                let ticks: Vec<Tick> = cycles.flat_map(|cycle| self.ticks_of(cycle..cycle + 1)).collect();
                let is_set = |tick| match step {
                    Step::Load(_) => start.contains(&(step, tick)),
                    _ => by(step, tick),
                };
                ticks.into_iter().map(|tick| (tick, self.program.binary(0, is_set(tick)))).collect()
            });
            self.stores.push(stores);
            self.loads.push(loads);
        }
    }

    fn issued_by(&self, node: Node, tick: Tick) -> Linear {
        let (first, variables) = &self.issued[node];
        if tick < *first {
            0.into()
        } else {
            variables.get((tick - first) as usize).cloned().unwrap_or(1.into())
        }
    }

    fn stored_by(&self, value: Value, tick: Tick) -> Linear {
        self.stores[value].iter().rfind(|store| store.0 <= tick).map_or(0.into(), |store| store.1.clone())
    }

    /// How often `step` issues in `ticks`.
    fn during(&self, step: Step, ticks: Range<Tick>) -> Linear {
        match step {
            Step::Run(node) => self.issued_by(node, ticks.end - 1) - self.issued_by(node, ticks.start - 1),
            Step::Store(value) => {
                self.stored_by(value, ticks.end - 1) - self.stored_by(value, ticks.start - 1)
            }
            Step::Load(value) => self.loads[value]
                .iter()
                .filter(|load| ticks.contains(&load.0))
                .map(|load| load.1.clone())
                .sum(),
        }
    }

    fn at(&self, step: Step, tick: Tick) -> Linear {
        self.during(step, tick..tick + 1)
    }

    fn running(&self, cycle: u32) -> Linear {
        let (least, variables) = &self.running;
        cycle
            .checked_sub(*least)
            .map_or(1.into(), |past| variables.get(past as usize).cloned().unwrap_or_default())
    }

    /// The ticks in which `node` can issue.
    fn open_ticks(&self, node: Node) -> Range<Tick> {
        let (first, variables) = &self.issued[node];
        *first..first + variables.len() as Tick + 1
    }

    fn keep_dependences(&mut self, node: Node) {
        let dag = &self.problem.dag;
        for tick in self.open_ticks(node) {
            self.program.at_most(self.issued_by(node, tick - 1), self.issued_by(node, tick));
        }
        let mut edges: Vec<_> = dag.successors(node).collect();
        edges.sort_unstable();
        edges.dedup();
        for &(next, latency) in &edges {
            if next == dag.exit() {
                for cycle in
                    (self.running.0..self.scope.start.cycles()).filter(|_| latency == dag.height(node))
                {
                    let in_time = self.issued_by(node, self.cycle_end(0, cycle as i32 - latency as i32));
                    self.program.at_most(1.into(), in_time + self.running(cycle));
                }
            } else if latency > 0 || !edges.iter().any(|it| it.0 != next && dag.reach().reaches(it.0, next)) {
                for tick in self.open_ticks(next) {
                    let latest = self.cycle_end(tick, -(latency as i32)).min(tick);
                    self.program.at_most(self.issued_by(next, tick), self.issued_by(node, latest));
                }
            }
        }
    }

    /// Every step that may be in the plan.
    fn steps(&self) -> Vec<Step> {
        let spilled = (0..self.loads.len()).filter(|&value| !self.loads[value].is_empty());
        let transfers = spilled.flat_map(|value| [Step::Store(value), Step::Load(value)]);
        self.problem.dag.instructions().iter().map(Step::Run).chain(transfers).collect()
    }

    fn share_units(&mut self) {
        let (problem, steps) = (self.problem, self.steps());
        let (core, timing) = (problem.core, |step| problem.core.timing(problem.class(step)));
        let width = core.issue_width() as i32;
        let groups = pipe_groups(core, steps.iter().map(|&step| timing(step).pipes));
        for cycle in 0..self.scope.start.cycles() {
            let ticks = self.ticks_of(cycle..cycle + 1);
            let issues: Vec<_> = steps.iter().map(|&step| (step, self.during(step, ticks.clone()))).collect();
            let demand =
                |of: &dyn Fn(Step) -> i32| issues.iter().map(|(step, it)| it.clone() * of(*step)).sum();
            self.program.at_most(demand(&|step| if problem.issues_alone(step) { width } else { 1 }), width);
            for &group in &groups {
                let confined = demand(&|step| (timing(step).pipes & !group == 0).into());
                self.program.at_most(confined, group.count_ones() as i32);
            }
            for unit in 0..Core::MAX_DIVIDERS as u8 {
                let users = steps.iter().filter(|&&step| !problem.issues_alone(step)).filter_map(|&step| {
                    let busy = timing(step).divider.filter(|it| it.unit == unit)?.busy;
                    Some(self.during(step, self.ticks_of((cycle + 1).saturating_sub(busy.into())..cycle + 1)))
                });
                self.program.at_most(users.sum(), 1);
            }
            // A cycle's ticks fill from the first, so that a plan has only one solution.
            let mut room = Linear::from(1);
            for tick in ticks.filter(|_| self.scope.ticks > 1) {
                let taken: Linear = steps.iter().map(|&step| self.at(step, tick)).sum();
                self.program.at_most(taken.clone(), std::mem::replace(&mut room, taken));
            }
        }
    }

    fn share_registers(&mut self, class: RegClass) {
        let (members, supply) = (self.problem.dag.values_of(class), self.problem.supply()[class]);
        let ticks = self.ticks_of(0..self.scope.start.cycles());
        let spilled = members.filter(|value| !self.loads[value].is_empty());
        let mut pressure = vec![Vec::new(); ticks.len()];
        for value in spilled.iter() {
            self.time_transfers(value);
            self.hold(value, &mut pressure);
        }
        for (tick, mut held) in ticks.zip(pressure) {
            let lives = (members - spilled).iter().map(|value| self.reasons_to_live(value, tick));
            let lives: Vec<_> = lives.filter(|reasons| !reasons.is_empty()).collect();
            if held.len() + lives.len() > supply {
                held.extend(lives.into_iter().map(|reasons| self.greatest(reasons)));
                self.program.at_most(held.into_iter().sum(), supply as i32);
            }
        }
    }

    /// For each step that may end the life of `value`, whether that life is under way after `tick`.
    fn reasons_to_live(&self, value: Value, tick: Tick) -> Vec<Linear> {
        let (dag, data) = (&self.problem.dag, &self.problem.dag.values()[value]);
        let defined = self.issued_by(data.def, tick);
        if data.users.is_empty() && self.scope.is_exact() {
            return vec![self.at(Step::Run(data.def), tick)];
        }
        let ends = dag.reach().sinks(data.users).iter().map(|user| self.issued_by(user, tick));
        ends.filter(|used| !used.is(1) && !defined.is(0)).map(|used| defined.clone() - used).collect()
    }

    /// Something that is no less than any of `parts`.
    fn greatest(&mut self, mut parts: Vec<Linear>) -> Linear {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        let greatest = self.program.fraction();
        parts.into_iter().for_each(|part| self.program.at_most(part, greatest.clone()));
        greatest
    }

    /// Puts the store of `value` after its definition, and each load between that and the next use.
    fn time_transfers(&mut self, value: Value) {
        let (problem, data) = (self.problem, &self.problem.dag.values()[value]);
        for (tick, stored) in self.stores[value].clone() {
            let ready =
                self.issued_by(data.def, self.cycle_end(tick, -(problem.store_latency(value) as i32)));
            self.program.at_most(self.stored_by(value, tick - 1), stored.clone());
            self.program.at_most(stored, ready);
        }
        let source = if problem.is_constant(value) { Step::Run(data.def) } else { Step::Store(value) };
        for (tick, load) in self.loads[value].clone() {
            self.program
                .at_most(load.clone(), self.during(source, 0..tick + Tick::from(!self.scope.is_exact())));
            for user in data.users.iter() {
                let wait = problem.load_latency(value, user) - 1;
                let allowed = if user == problem.dag.exit() {
                    self.running(tick as u32 / self.scope.ticks + wait)
                } else {
                    Linear::from(1)
                        - self.during(Step::Run(user), tick + 1..self.cycle_end(tick, wait as i32) + 1)
                };
                self.program.at_most(load.clone(), allowed);
            }
        }
    }

    /// Follows `value`, which may be spilled, in and out of the registers, and adds it to the `pressure` at each tick.
    fn hold(&mut self, value: Value, pressure: &mut [Vec<Linear>]) {
        let (dag, data) = (&self.problem.dag, &self.problem.dag.values()[value]);
        let readers = (data.users - Set::of(dag.exit())).iter().map(Step::Run).chain([Step::Store(value)]);
        let mut held = Linear::from(i32::from(data.def == ENTRY));
        for tick in self.ticks_of(self.scope.life(value)) {
            readers.clone().for_each(|reader| self.program.at_most(self.at(reader, tick), held.clone()));
            let arrives = self.at(Step::Run(data.def), tick) + self.at(Step::Load(value), tick);
            let before = std::mem::replace(&mut held, self.program.fraction());
            self.program.at_most(held.clone(), before + arrives.clone());
            if self.scope.is_exact() {
                self.program.at_most(arrives, held.clone());
            }
            // Whole solutions obey these anyway. They stop the relaxation from holding a value by halves for nothing.
            for live in self.reasons_to_live(value, tick) {
                let later = self.during(Step::Load(value), tick + 1..Tick::MAX);
                self.program.at_most(live.clone(), held.clone() + later);
                if !self.problem.is_constant(value) {
                    self.program.at_most(live, held.clone() + self.stored_by(value, tick));
                }
            }
            pressure[tick as usize].push(held.clone());
        }
        if data.users.contains(dag.exit()) {
            self.program.at_most(1.into(), held);
        }
    }

    /// The plan that `solution` stands for. It is not to be trusted.
    pub fn plan(&self, solution: &Solution) -> Plan {
        let (problem, candidates) = (self.problem, self.steps());
        let (mut steps, mut waiting) = (Vec::new(), problem.dag.instructions());
        for tick in self.ticks_of(0..self.scope.start.cycles()) {
            let mut together: Vec<Step> =
                candidates.iter().copied().filter(|&step| self.at(step, tick).holds_in(solution)).collect();
            while let Some(index) =
                (0..together.len()).min_by_key(|&it| urgency(problem, together[it], waiting))
            {
                let step = together.remove(index);
                if let Step::Run(node) = step {
                    waiting -= Set::of(node);
                }
                steps.push(step);
            }
        }
        Plan::new(problem, steps).without_needless_transfers(problem)
    }
}

/// The sets of pipes that can run out before the issue width does: the unions of overlapping `choices`.
/// By Hall's theorem, instructions can share a cycle if no such set is the only choice of too many.
fn pipe_groups(core: &Core, choices: impl Iterator<Item = u16>) -> Vec<u16> {
    let mut groups = Vec::new();
    let mut pending: Vec<u16> = choices.collect();
    while let Some(group) = pending.pop() {
        if group.count_ones() < core.issue_width() && !groups.contains(&group) {
            pending.extend(groups.iter().filter(|&&other| other & group != 0).map(|other| other | group));
            groups.push(group);
        }
    }
    groups
}

/// Of the steps of one tick, the least goes first: those that free registers before those that take them.
fn urgency(problem: &Problem, step: Step, waiting: Set) -> isize {
    let dag = &problem.dag;
    match step {
        Step::Store(_) => isize::MIN,
        Step::Run(node) if dag.is_ready(node, waiting) => {
            let to_come = (waiting - Set::of(node)) | Set::of(dag.exit());
            let dying = problem.operands(node).filter(|value| !dag.values()[value].users.meets(to_come));
            isize::from(dag.result(node).is_some()) - dying.len() as isize
        }
        Step::Run(_) | Step::Load(_) => isize::MAX,
    }
}
