//! Exact scheduling after allocation: search the orders of the hottest blocks.
//!
//! A list scheduler never goes back on a choice, and sees one block at a time. This one starts from its
//! order, and hands each window to the [dynamic programme](super::engine), with the core as the likeliest
//! path leaves it and with a deadline for each result that the next block reads. On the U74:
//!
//!   list scheduled (3 cycles): `beq ..| mul a; ld b | ld c | add d`
//!   searched (2 cycles):       `beq ..; ld b | mul a; ld c | add d`
//!
//! A new order is kept only if it is faster over the likely ways into and out of the block. A block that
//! branches to itself is its own surroundings: it is judged by its cycles a trip in the steady state,
//! and searched again for as long as that helps.
//!
//! Needs: an allocated function that is laid out. Any core is timed as if it issued in order.
//! Cost: a given number of steps, shared out by frequency. A step takes time linear in its window.

pub(super) mod code;
mod surroundings;

use super::engine::{self, Action, Problem, Profile, Task, UNHURRIED};
use super::{Allowance, Verdict, Verdicts};
use crate::{Budget, Event};
use mcc_joint::dag::Node;
use mcc_mir::{Block, Function, Inst, Log};
use mcc_sched::{Graph, critical_path, is_barrier, permute};
use mcc_target::{Core, Reg, Target};
use mcc_timing::Ready;
use std::ops::Range;
use surroundings::{Paths, Surroundings, TRIPS};

/// The usual steps for each instruction of a function.
const STEPS: u64 = 60;
/// The same for a hot function at `-O3`.
const BRIEF_STEPS: u64 = 12;
/// Getting a window ready counts as this many steps for each of its instructions.
const PREPARATION: u64 = 2;
/// How many of the orders that a search finds are judged.
const JUDGED: usize = 4;
/// How often a loop is searched at most.
const ROUNDS: u64 = 3;

const IN_PLACE: &str = "the orders of its allocated instructions, between its likeliest neighbours";
const STEADY: &str = "the orders of its allocated instructions, for one trip of the settled loop";

/// List-schedules every block of `function`, and then searches within the usual steps.
pub fn schedule(function: &mut Function, target: &Target, budget: Budget, log: &mut Log) {
    critical_path::schedule(function, target, log);
    let size: usize = function.blocks.values().map(|block| block.insts.len()).sum();
    improve(function, target.core, budget.steps(STEPS * size as u64), log);
}

/// Searches for as long as `-O3` can afford, in a function that is already scheduled.
pub fn improve_briefly(function: &mut Function, core: &Core, budget: Budget, log: &mut Log) {
    improve(function, core, budget.steps(BRIEF_STEPS * function.insts().count() as u64), log);
}

/// Searches for better orders than the present ones, the hottest blocks first, in at most `steps` in all.
/// Gives the steps that it took.
pub fn improve(function: &mut Function, core: &Core, steps: u64, log: &mut Log) -> u64 {
    let weight = |function: &Function, block: Block| {
        f64::from(function[block].frequency) * function[block].insts.len() as f64
    };
    let mut blocks: Vec<Block> =
        function.blocks.keys().filter(|&block| function[block].insts.len() > 2).collect();
    blocks.sort_by(|&a, &b| function[b].frequency.total_cmp(&function[a].frequency));
    let mut allowance = Allowance::new(steps, blocks.iter().map(|&block| weight(function, block)).sum());
    let (mut paths, mut graph, mut verdicts) =
        (Paths::new(function, core), Graph::default(), Verdicts::default());
    for block in blocks {
        let share = allowance.share(weight(function, block));
        // Less than this would not see one sweep through.
        if share < 3 * PREPARATION * function[block].insts.len() as u64 {
            continue;
        }
        let surroundings = paths.around(function, block);
        let actions = paths.actions(function, block);
        let mut search = BlockSearch { function, block, actions, surroundings, graph: &mut graph, core, log };
        let verdict = if search.surroundings.is_loop { search.settle(share) } else { search.pass(share).0 };
        allowance.spend(verdict.steps);
        verdicts.add(block, verdict);
    }
    verdicts.record(log);
    steps - allowance.steps
}

struct BlockSearch<'s, 'a> {
    function: &'s mut Function,
    block: Block,
    /// Those of the block's timed instructions, which ranges index.
    actions: &'s mut Vec<Action>,
    surroundings: Surroundings<'a>,
    graph: &'s mut Graph,
    core: &'a Core,
    log: &'s mut Log,
}

impl<'a> BlockSearch<'_, 'a> {
    fn insts(&self) -> &[Inst] {
        &self.function[self.block].insts[code::timed(self.function, self.block)]
    }

    /// Searches a loop until it meets its lower bound or stops gaining.
    fn settle(&mut self, most_steps: u64) -> Verdict {
        let (lower_bound, mut steps) = (self.least_trip(), self.actions.len() as u64 * PREPARATION);
        let trip = |search: &Self| search.surroundings.steady_cycles(search.actions).div_ceil(TRIPS) as u32;
        for rounds_left in (1..=ROUNDS).rev() {
            if trip(self) <= lower_bound {
                break;
            }
            let (verdict, has_gained) = self.pass((most_steps - steps) / rounds_left.min(2));
            steps += verdict.steps;
            if !has_gained {
                break;
            }
        }
        Verdict { cycles: trip(self), lower_bound, steps, model: STEADY }
    }

    /// No order of a loop takes fewer cycles a trip: by the bounds of one pass, and by the chains that lead
    /// from a register's last write round to itself.
    fn least_trip(&mut self) -> u32 {
        let windows = code::windows(self.insts());
        let [whole] = &windows[..] else {
            let width = Profile::idle(self.core).width() as usize;
            return self.actions.len().div_ceil(width) as u32;
        };
        let (tasks, names) = self.tasks(whole.clone());
        let problem = Problem::new(tasks, Profile::idle(self.core));
        let one_pass = problem.cycles(engine::search(&problem, engine::Cost::MAX, 0).lower_bound);
        let writers = names.into_iter().filter_map(code::writer);
        let carried = writers.map(|node| (Action { has_prelude: false, ..self.actions[node].clone() }, node));
        (one_pass + self.core.branches().taken - 1).max(engine::chain(&problem, carried) as u32)
    }

    /// Searches each window once. Also says whether an order changed.
    fn pass(&mut self, most_steps: u64) -> (Verdict, bool) {
        let mut verdict = Verdict { cycles: 0, lower_bound: 0, steps: 0, model: IN_PLACE };
        let (mut start, mut has_gained) = (self.surroundings.entry(self.actions), false);
        for window in code::windows(self.insts()) {
            let share = (most_steps - verdict.steps).saturating_mul(window.len() as u64)
                / (self.actions.len() - window.start) as u64;
            let (part, is_new) = self.search(window.clone(), start.clone(), share);
            start.run(&self.actions[window]);
            (verdict, has_gained) = (verdict + part, has_gained | is_new);
        }
        (verdict, has_gained)
    }

    fn search(&mut self, window: Range<usize>, start: Profile<'a>, most_steps: u64) -> (Verdict, bool) {
        let problem = self.problem(window.clone(), start);
        let present = problem.cost_of(&Vec::from_iter(0..window.len()));
        let preparation = most_steps.min(window.len() as u64 * PREPARATION);
        // Judging goes through the whole block, and charging for that keeps a long one from taking quadratic time.
        let judging = self.actions.len() as u64;
        let outcome = engine::search(&problem, present, (most_steps - preparation).saturating_sub(judging));
        let steps = preparation + outcome.steps + if outcome.orders.is_empty() { 0 } else { judging };
        let chosen = self.choose(window.clone(), &outcome.orders);
        if let Some((_, order)) = chosen {
            self.reorder(window, order);
        }
        let [cycles, lower_bound] =
            [chosen.map_or(present, |it| it.0), outcome.lower_bound].map(|it| problem.cycles(it));
        (Verdict { cycles, lower_bound, steps, model: IN_PLACE }, chosen.is_some())
    }

    fn tasks(&mut self, window: Range<usize>) -> (Vec<Task>, [engine::Name; Reg::COUNT]) {
        let insts = &self.function[self.block].insts[code::timed(self.function, self.block)][window.clone()];
        self.graph.build(self.function, insts, false);
        code::tasks(&self.actions[window], self.graph, insts.last().is_some_and(is_barrier), self.core)
    }

    fn problem(&mut self, window: Range<usize>, start: Profile<'a>) -> Problem<'a> {
        let (mut tasks, names) = self.tasks(window.clone());
        let (last, sequel) =
            (&self.insts()[window.end - 1], self.surroundings.sequel(self.actions, window.end));
        let mut deadlines = [UNHURRIED; Reg::COUNT];
        if last.is_constrained() {
            // Another function is likely to want its arguments or results at once.
            last.uses()
                .iter()
                .for_each(|it| deadlines[it.assigned().index()] = Ready { late: 0, ..UNHURRIED });
        } else {
            deadlines = surroundings::deadlines(self.core, &sequel);
        }
        for (name, slack) in names.into_iter().zip(deadlines) {
            code::writer(name).into_iter().for_each(|node| tasks[node].slack = slack);
        }
        let shares_last_cycle = !last.is_constrained() && matches!(sequel.first(), Some(Some(_)));
        Problem { shares_last_cycle, ..Problem::new(tasks, start) }
    }

    /// The one of `orders` that does best in the surroundings, if it does better than the present one.
    fn choose<'o>(
        &self,
        window: Range<usize>,
        orders: &'o [(engine::Cost, Vec<Node>)],
    ) -> Option<&'o (engine::Cost, Vec<Node>)> {
        orders.first()?;
        let (mut best, mut chosen) = (self.surroundings.judge(self.actions), None);
        for candidate in orders.iter().take(JUDGED) {
            let mut actions = self.actions.clone();
            permute(&mut actions[window.clone()], &mut candidate.1.clone());
            let figure = self.surroundings.judge(&actions);
            if figure < best {
                (best, chosen) = (figure, Some(candidate));
            }
        }
        chosen
    }

    fn reorder(&mut self, window: Range<usize>, order: &[Node]) {
        let (block, timed) = (self.block, code::timed(self.function, self.block));
        let insts = &mut self.function[block].insts[timed][window.clone()];
        for (_, &node) in order.iter().enumerate().filter(|(place, node)| place != *node) {
            let reason = "a search found a faster order";
            self.log.record(|| Event::Moved { inst: insts[node].id, from: block, to: block, reason });
        }
        permute(insts, &mut order.to_vec());
        permute(&mut self.actions[window], &mut order.to_vec());
    }
}
