//! Searching a whole function, one window at a time.
//!
//! 1. The [`balanced`] list scheduler orders every block. That order is where each search starts.
//!    If it needs too many registers, it gets sequence edges and spill code first.
//! 2. The function has steps in proportion to its size. They go to the most frequent windows first,
//!    and none to a window that already meets its lower bound.
//! 3. The plans are written, and the [`ssa`] allocator names the registers. It colours any code that
//!    fits without further spills, and it places the values that pass through the windows.

use super::{Latencies, Plan, Problem};
use crate::dag::{Cutter, Dag, Order, PerClass, Timetable};
use crate::search::{Purse, Verdict, Verdicts, lower_bound};
use crate::{Witness, excess};
use mcc_mir::log::Log;
use mcc_mir::{Form, Function, Registers};
use mcc_regalloc::cost::SAVE_AND_RESTORE;
use mcc_regalloc::{Settings, palette, ssa};
use mcc_sched::{Machine, balanced};
use mcc_target::{Core, RegClass};

/// What came of searching one window.
#[derive(Clone, Debug)]
pub struct Found {
    /// The best plan. It is legal, and no worse than the one that the search started from.
    pub plan: Plan,
    /// No plan in the search's model takes fewer cycles.
    pub lower_bound: u32,
    /// How many steps were spent.
    pub steps: u64,
    /// Why the search could not run or had to stop, unless it was for want of steps.
    pub failure: Option<&'static str>,
}

impl Found {
    /// What is known before any search.
    pub fn start(problem: &Problem, plan: Plan) -> Found {
        Found { plan, lower_bound: lower_bound(&problem.dag, problem.core), steps: 0, failure: None }
    }

    /// Whether nothing in the model takes fewer cycles.
    pub fn is_optimal(&self) -> bool {
        self.plan.cycles() <= self.lower_bound
    }
}

/// A way to search one window.
pub struct Method {
    /// Improves on what has been found, within so many steps.
    pub search: fn(&Problem, &mut Found, u64),
    /// The usual steps for each instruction of the function.
    pub steps_for_each_instruction: u64,
    /// How it times a plan.
    pub latencies: Latencies,
    /// As in a [`Verdict`].
    pub model: &'static str,
    /// Why an instruction is where a plan of its own put it.
    pub reason: &'static str,
}

/// A short function has the steps of one this long, since a search has a least useful size.
const LEAST_SIZE: u64 = 50;

/// Reorders and allocates `function`.
pub fn search_function(
    function: &mut Function,
    core: &Core,
    settings: Settings,
    method: &Method,
    log: &mut Log,
) -> Witness {
    balanced::schedule(function, &Machine::new(core, settings.registers), log);
    if function.form == Form::Ssa {
        search_windows(function, core, settings, method, log);
    } else {
        log.fall_back("the function is not in SSA form, so it keeps its list schedule");
    }
    let witness = Witness::of(function);
    ssa::allocate(function, settings, log);
    witness
}

fn search_windows(function: &mut Function, core: &Core, settings: Settings, method: &Method, log: &mut Log) {
    let mut cutter = Cutter::for_reordering(function, core);
    let windows = Cutter::windows(function, |_| true, |_| false);
    let mut searches = Vec::with_capacity(windows.len());
    for window in &windows {
        let (dag, block) = (cutter.dag(function, window), &function[window.block]);
        let supply = supply(&dag, block.frequency, settings.registers);
        let problem = Problem::new(dag, &block.insts[window.range.clone()], core, method.latencies, supply);
        let start = list_schedule(&problem);
        searches.push((Found::start(&problem, start.clone()), problem, start));
    }

    let size = LEAST_SIZE.max(function.inst_count() as u64);
    let steps = settings.budget.steps(method.steps_for_each_instruction * size);
    let mut open: Vec<_> = searches.iter_mut().filter(|(found, ..)| !found.is_optimal()).collect();
    let frequency = |problem: &Problem| f64::from(function[problem.dag.block()].frequency);
    open.sort_by(|a, b| frequency(&b.1).total_cmp(&frequency(&a.1)));
    let mut purse = Purse::new(steps, open.iter().map(|(_, problem, _)| frequency(problem)).sum());
    for (found, problem, _) in open {
        // An even share among many windows would be too little for any of them.
        let share = purse.share(frequency(problem)).max(purse.steps / 4);
        (method.search)(problem, found, share);
        purse.spend(found.steps.min(share));
    }

    let mut verdicts = Verdicts::default();
    for (window, (found, problem, start)) in windows.iter().zip(searches) {
        let Found { mut plan, lower_bound, steps, failure } = found;
        failure.into_iter().for_each(|reason| log.fall_back(reason));
        let simulated = |plan: &Plan| plan.retimed(&problem, Latencies::Simulated);
        if plan.beats(&start) && simulated(&start).beats(&simulated(&plan)) {
            log.fall_back("the plan that was found is slower once the late ALU is counted");
            plan = start.clone();
        }
        if plan.beats(&start) {
            plan.write(&problem, function, window, method.reason, log);
        } else if start.transfers() > 0 || !start.nodes().is_sorted() {
            start.write(
                &problem,
                function,
                window,
                "the search found nothing better than a list schedule",
                log,
            );
        }
        verdicts
            .add(window.block, Verdict { cycles: plan.cycles(), lower_bound, steps, model: method.model });
    }
    verdicts.record(log);
}

/// The plan of the window's present order or, if that needs spill code, of a more frugal one that does better.
fn list_schedule(problem: &Problem) -> Plan {
    let mut guide = Order::present(&problem.dag);
    let present = Plan::of_order(problem, &guide);
    if present.transfers() == 0 {
        return present;
    }
    let mut narrowed = problem.dag.clone();
    excess::relieve(&mut narrowed, &mut guide, problem.supply(), |_, _, _| true, &mut Log::default());
    let orders = [guide, Timetable::by_height(&narrowed, problem.core).order];
    let plans = orders.iter().map(|order| Plan::of_order(problem, order));
    plans.fold(present, |best, plan| if plan.beats(&best) { plan } else { best })
}

/// The registers for the values of a window that has been list-scheduled: those that nothing passes
/// through in, or as many as its present order needs, if the allocator can free that many.
fn supply(dag: &Dag, frequency: f32, registers: Registers) -> PerClass {
    let (free, peak) = (dag.supply(registers), Order::present(dag).peak(dag));
    RegClass::ALL.map(|class| {
        let (all, index) = (registers.of(class), class.index());
        // In code that seldom runs, hiding a stall does not pay for saving a register.
        let too_dear = if frequency < SAVE_AND_RESTORE { (all & palette::PRESERVED).len() } else { 0 };
        // A value that passes through needs a register wherever it is read.
        let most = all.len() - usize::from(free[index] < all.len());
        free[index].saturating_sub(too_dear).max(peak[index].min(most))
    })
}
