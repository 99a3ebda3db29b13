//! Integer linear programming (`ilp`): order, registers and spill code as one set of inequalities.
//!
//! Dependences, pipes and registers become the constraints of the `model`, the length becomes its cost,
//! and microlp branches and bounds from the list schedule. If that schedule needs spill code, the model
//! also chooses which values to store, and when to store and load them.
//!
//! Three things keep the programs small:
//!
//! - Registers are first counted only at the end of each cycle. That is a relaxation, so its bound
//!   holds. If the instructions of some cycle then fit in no order, the count is made after each.
//! - A window that is too large for its steps is solved *near* its best plan: nothing moves more than
//!   a few cycles at a time. That finds better plans, but proves nothing.
//! - No plan is longer than the best so far, which leaves a critical instruction few cycles to choose from.
//!
//! Ensures: the solver is not trusted. A solution is timed and checked as a [`Plan`] before it is used.
//! Cost: exponential, so the number of the solver's nodes is limited. A step is one variable in one node.
//! Source: after Bruggen and Ropers, *Optimized Code Generation for Digital Signal Processors*; the model is our own.

mod linear;
mod model;
mod scope;

use super::plan::{Found, Latencies, Method, Plan, Problem, search_function};
use crate::Settings;
use mcc_joint::Witness;
use mcc_mir::{Function, Log};
use mcc_target::Core;
use microlp::SolveOutcome;
use model::Model;
use scope::Scope;
use std::panic::{AssertUnwindSafe, catch_unwind};

const METHOD: Method = Method {
    search: |problem, found, steps| solve(problem, found, found.plan.transfers() > 0, steps),
    least_steps,
    steps_for_each_instruction: 100,
    greatest_size: 300,
    latencies: Latencies::Fixed,
    model: "the orders that fit in the registers, with any spill code where a list schedule has some, at fixed latencies",
    reason: "the integer program put it there",
};

/// How far a step may move, from the widest scope to the narrowest.
const RADII: [Option<u32>; 4] = [None, Some(4), Some(2), Some(1)];

/// A program is not worth building for fewer nodes than this.
const LEAST_NODES: u64 = 8;

/// The first relaxation starts from nothing, and takes about as long as one later node for each so many variables.
const VARIABLES_FOR_EACH_NODE: u64 = 8;

/// Reorders and allocates `function`.
pub fn allocate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    search_function(function, core, settings, &METHOD, log)
}

/// Improves the plan and the bound of `found`, within so many `steps`. Unless `spills` is set, neither
/// that plan nor the result has spill code. The problem's latencies must be [fixed](Latencies::Fixed).
pub fn solve(problem: &Problem, found: &mut Found, spills: bool, steps: u64) {
    let mut ticks = 1;
    while !found.is_optimal() {
        let (start, left) = (found.plan.clone(), steps.saturating_sub(found.steps));
        let mut scopes =
            RADII.into_iter().map(|radius| Scope { problem, start: &start, radius, spills, ticks });
        let Some((scope, nodes)) =
            scopes.find_map(|scope| Some((scope, affordable_nodes(scope.size(), left)?)))
        else {
            found.failure = (found.steps == 0).then_some("a window is too large for the solver's steps");
            return;
        };
        let plan = match attempt(scope, nodes, found) {
            Ok(Some(plan)) => plan,
            Ok(None) => return,
            Err(reason) => return give_up(problem, found, reason),
        };
        if plan.beats(&start) && plan.is_legal(problem) {
            found.plan = plan;
        } else if plan.cycles() >= start.cycles() {
            return;
        } else if scope.is_exact() {
            return give_up(problem, found, "the solver's plan is not legal");
        } else {
            ticks = problem.core.issue_width();
        }
    }
}

/// Keeps the best plan, which has been checked, but none of the solver's bounds.
fn give_up(problem: &Problem, found: &mut Found, reason: &'static str) {
    *found = Found { steps: found.steps, failure: Some(reason), ..Found::start(problem, found.plan.clone()) };
}

/// What solving the first relaxation of a program of `size` variables costs, in nodes.
fn root_nodes(size: u64) -> u64 {
    1 + size / VARIABLES_FOR_EACH_NODE
}

/// What the narrowest program around `start` costs.
fn least_steps(problem: &Problem, start: &Plan) -> u64 {
    let [.., radius] = RADII;
    let size = Scope { problem, start, radius, spills: start.transfers() > 0, ticks: 1 }.size();
    size * (root_nodes(size) + LEAST_NODES)
}

/// How many nodes of a program of `size` variables `steps` pay for, if enough.
fn affordable_nodes(size: u64, steps: u64) -> Option<u64> {
    (steps / size).checked_sub(root_nodes(size)).filter(|&nodes| nodes >= LEAST_NODES)
}

/// Solves one program, adds its steps and its bound to `found`, and gives its best solution.
fn attempt(scope: Scope, nodes: u64, found: &mut Found) -> Result<Option<Plan>, &'static str> {
    let (model, size) = (Model::new(scope, found.lower_bound), scope.size());
    found.steps += size * root_nodes(size);
    // A shorter plan makes a smaller program, so it pays to start again from one.
    let is_enough = |outcome: &SolveOutcome| {
        outcome.solution().is_some_and(|it| model.least_cycles(it.objective()) < scope.start.cycles())
    };
    // The program has a solution, its start, so any error is the solver's own.
    let outcome = catch_unwind(AssertUnwindSafe(|| model.program.solve(nodes, is_enough).ok()));
    let outcome = outcome.ok().flatten().ok_or("the solver failed")?;
    found.steps += size * outcome.stats().nodes_solved;
    let plan = outcome.solution().map(|solution| model.plan(solution));
    if let Some(cost) = outcome.stats().best_bound.filter(|_| scope.radius.is_none()) {
        found.lower_bound = model.least_cycles(cost);
    }
    let legal = plan.iter().filter(|plan| plan.is_legal(scope.problem));
    if legal.chain([scope.start]).any(|plan| plan.cycles() < found.lower_bound) {
        return Err("a plan beats the solver's lower bound");
    }
    Ok(plan)
}

#[cfg(test)]
mod tests {
    use super::*;
    use mcc_mir::log::Event;
    use mcc_mir::text;
    use mcc_target::{PerClass, Registers};

    #[test]
    fn a_failure_of_the_solver_keeps_the_list_schedule_and_is_counted() {
        // It needs spill code in three registers, so its list schedule misses the lower bound.
        let body = "x, y = entry; a = mul x, x; b = mul y, y; c = mul x, y; d = xor a, x; \
            e = xor d, b; f = xor e, y; g = xor f, c; h = xor g, a; return h";
        let source = format!("function @f {{\nstart:\n{}\n}}", body.replace(';', "\n"));
        let function = text::parse(&source).unwrap().functions.remove(0);
        let run = |search| {
            let (mut function, mut log) = (function.clone(), Log::new(true));
            let method = Method { search, ..METHOD };
            search_function(&mut function, Core::u74(), Registers::first(3, 3).into(), &method, &mut log);
            (function.insts().map(|inst| inst.id).collect::<Vec<_>>(), log)
        };
        // With one register, the program has no solution.
        let (failed, log) = run(|problem, found, steps| {
            let mut impossible = problem.clone();
            impossible.supply = PerClass::all(1);
            solve(&impossible, found, false, steps);
        });
        assert_eq!(failed, run(|_, _, _| {}).0);
        assert_eq!(log.fallbacks(), 1);
        assert!(log.events().any(|event| matches!(event, Event::Fallback("the solver failed"))));
    }
}
