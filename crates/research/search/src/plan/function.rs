//! Searching a whole function, one window at a time.
//!
//! 1. The [`balanced`] list scheduler orders every block. That order is where each search starts.
//!    If it needs too many registers, it gets sequence edges and spill code first.
//! 2. The function has steps in proportion to its size, within limits. They go to the most frequent
//!    windows first, and none to a window that already meets its lower bound. Every other gets at least
//!    what its search needs to start, and one that would need more than the whole function has is cut in two.
//! 3. The plans are written, and the [`ssa`] allocator names the registers. It colours any code that
//!    fits without further spills, and it places the values that pass through the windows.

use super::{Latencies, Plan, Problem};
use crate::{Allowance, Settings, Verdict, Verdicts, lower_bound};
use cranelift_entity::EntitySet;
use mcc_joint::dag::{Counts, Dag, DagBuilder, Order, Timetable, Window};
use mcc_joint::{Witness, excess};
use mcc_mir::{Form, Function, Log};
use mcc_regalloc::cost::SAVE_AND_RESTORE;
use mcc_regalloc::{palette, ssa};
use mcc_sched::balanced;
use mcc_target::{Core, PerClass, Registers, Target};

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
    /// The steps that it needs to start from a plan.
    pub least_steps: fn(&Problem, &Plan) -> u64,
    /// The usual steps for each instruction of the function.
    pub steps_for_each_instruction: u64,
    /// A longer function has only the steps of one this long. Its time is seldom spread over all of it.
    pub greatest_size: u64,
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
    balanced::schedule(function, &Target::new(core, settings.allocation.registers), log);
    if function.form == Form::Ssa {
        search_windows(function, core, settings, method, log);
    } else {
        log.fall_back("the function is not in SSA form, so it keeps its list schedule");
    }
    let witness = Witness::of(function);
    ssa::allocate(function, settings.allocation, log);
    witness
}

fn search_windows(function: &mut Function, core: &Core, settings: Settings, method: &Method, log: &mut Log) {
    let size = (function.inst_count() as u64).clamp(LEAST_SIZE, method.greatest_size);
    let usual_steps = method.steps_for_each_instruction * size;
    let steps = settings.budget.steps(usual_steps);
    let mut searches = prepare(function, core, settings.allocation.registers, method, steps.max(usual_steps));
    let mut open: Vec<_> = searches.iter_mut().filter(|search| !search.found.is_optimal()).collect();
    open.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
    let mut allowance = Allowance::new(steps, open.iter().map(|search| search.frequency).sum());
    for Search { frequency, problem, found, least_steps, .. } in open {
        // An even share among many windows would be too little for any of them.
        let share = allowance.share(*frequency).max(allowance.steps / 4);
        (method.search)(problem, found, share.max(settings.budget.steps(*least_steps).min(*least_steps)));
        allowance.spend(found.steps.min(share));
    }

    let mut verdicts = Verdicts::default();
    for search in searches {
        verdicts.add(search.window.block, search.finish(function, method, log));
    }
    verdicts.record(log);
}

/// A search for each window, such that none needs more than `most_steps` to start.
fn prepare<'a>(
    function: &mut Function,
    core: &'a Core,
    registers: Registers,
    method: &Method,
    most_steps: u64,
) -> Vec<Search<'a>> {
    let (mut builder, mut cuts) = (DagBuilder::for_reordering(function, core), EntitySet::new());
    loop {
        let search = |window: Window| {
            let (dag, block) = (builder.dag(function, &window), &function[window.block]);
            let (supply, insts) =
                (supply(&dag, block.frequency, registers), &block.insts[window.range.clone()]);
            let problem = Problem::new(dag, insts, core, method.latencies, supply);
            let start = list_schedule(&problem);
            let found = Found::start(&problem, start.clone());
            let least_steps = if found.is_optimal() { 0 } else { (method.least_steps)(&problem, &start) };
            Search { window, frequency: block.frequency.into(), problem, start, found, least_steps }
        };
        let windows = DagBuilder::windows(function, |_| true, |inst| cuts.contains(inst.id));
        let searches: Vec<_> = windows.into_iter().map(search).collect();
        if searches.iter().all(|search| search.least_steps <= most_steps) {
            return searches;
        }
        // The instruction in the middle stays where it is, and has a window on each side.
        for Search { window, .. } in searches.iter().filter(|search| search.least_steps > most_steps) {
            cuts.insert(function[window.block].insts[window.range.start + window.range.len() / 2].id);
        }
    }
}

/// One window on its way.
struct Search<'a> {
    window: Window,
    frequency: f64,
    problem: Problem<'a>,
    start: Plan,
    found: Found,
    least_steps: u64,
}

impl Search<'_> {
    /// Writes the best plan. The later windows of its block must be finished, since it may add instructions.
    fn finish(self, function: &mut Function, method: &Method, log: &mut Log) -> Verdict {
        let Search { window, problem, start, found, .. } = self;
        let Found { plan, lower_bound, steps, failure } = found;
        failure.into_iter().for_each(|reason| log.fall_back(reason));
        let simulated = |plan: &Plan| plan.retimed(&problem, Latencies::Simulated);
        // A search at fixed latencies may find a plan that the late ALU makes slower, which is no find.
        let is_better = plan.beats(&start) && !simulated(&start).beats(&simulated(&plan));
        let (plan, reason) =
            if is_better { (plan, method.reason) } else { (start, "no search beat the list schedule") };
        if plan.transfers() > 0 || !plan.nodes().is_sorted() {
            plan.write(&problem, function, &window, reason, log);
        }
        Verdict { cycles: plan.cycles(), lower_bound, steps, model: method.model }
    }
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
fn supply(dag: &Dag, frequency: f32, registers: Registers) -> Counts {
    let (free, peak) = (dag.supply(registers), Order::present(dag).peak(dag));
    PerClass::from_fn(|class| {
        let (all, index) = (registers.of(class), class);
        // In code that seldom runs, hiding a stall does not pay for saving a register.
        let too_dear = if frequency < SAVE_AND_RESTORE { (all & palette::PRESERVED).len() } else { 0 };
        // A value that passes through needs a register wherever it is read.
        let most = all.len() - usize::from(free[index] < all.len());
        free[index].saturating_sub(too_dear).max(peak[index].min(most))
    })
}
