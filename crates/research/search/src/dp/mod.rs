//! Integrated code generation (`dp`): select, schedule and fit in the registers, in one search.
//!
//! Each window's instructions, and every [alternative](patterns) to some of them, become the tasks of the
//! [dynamic programme](super::engine). Its states are the instructions covered so far, the time profile and
//! the live values. A state is extended by every ready instruction of every pattern, unless that leaves more
//! than *k* values live. With one issue a cycle and a multiplier that takes four:
//!
//!   selected (5 cycles): `c = 10; r = x * c`
//!   found (3 cycles):    `s = x << 3; t = x << 1; r = s + t`
//!
//! The order to beat is that of the balanced scheduler. The [`ssa`] allocator then names the registers, and
//! spills what passes through a window that has no room for it. If no order of a window's own values fits in
//! *k*, the limit rises until one does, and the allocator spills the excess. The search has not timed that
//! spill code, so the block gets no verdict.
//!
//! Needs: a function that is not yet allocated; alternatives need SSA form.
//! Source: after the integrated code generation of Kessler and Bednarski (2002).

mod check;
mod patterns;
mod tasks;

pub use check::check;

use super::engine::{self, Cost};
use super::{Allowance, Verdict, Verdicts};
use crate::{Event, Settings};
use cranelift_entity::{EntitySet, SecondaryMap};
use mcc_joint::Witness;
use mcc_joint::dag::{Counts, Dag, DagBuilder, Node, Order, Set, Window};
use mcc_mir::{Function, Inst, InstId, Log, Op, Operand};
use mcc_regalloc::ssa;
use mcc_sched::balanced;
use mcc_target::{Core, PerClass, RegClass, Target};
use patterns::{Matcher, Source};
use tasks::{Covering, Meaning};

/// The usual steps for each instruction of a function.
const STEPS: u64 = 150;

const MODEL: &str = "the covers and orders that fit in the registers, until the last result on an idle core";

/// Selects again, reorders and allocates `function`.
pub fn allocate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    let witness = generate(function, core, settings, log);
    ssa::allocate(function, settings.allocation, log);
    witness
}

/// The same, short of assigning registers.
fn generate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    // Where each instruction stood at first. A new one stands where the one did that it replaces.
    let mut places = SecondaryMap::<InstId, usize>::new();
    function.insts().enumerate().for_each(|(place, inst)| places[inst.id] = place);
    let first_count = function.inst_count();
    balanced::schedule(function, &Target::new(core, settings.allocation.registers), &mut Log::default());
    for (window, insts) in search(function, core, settings, &mut places, log) {
        function[window.block].insts.splice(window.range, insts);
    }
    let witness = Witness::of(function);
    if function.inst_count() == first_count {
        return witness;
    }
    let mut selected = function.clone();
    selected.blocks.values_mut().for_each(|block| block.insts.sort_by_key(|inst| places[inst.id]));
    witness.after_selecting(selected, check)
}

/// The windows that can be improved, each block's from last to first, with their new instructions.
fn search(
    function: &mut Function,
    core: &Core,
    settings: Settings,
    places: &mut SecondaryMap<InstId, usize>,
    log: &mut Log,
) -> Vec<(Window, Vec<Inst>)> {
    let (mut builder, matcher) =
        (DagBuilder::for_reordering(function, core), Matcher::new(function, settings.isa));
    let mut windows = DagBuilder::windows(function, |_| true, |_| false);
    windows.sort_by(|a, b| function[b.block].frequency.total_cmp(&function[a.block].frequency));
    // The square root spreads the steps wider than the frequencies would, since a window that gets few may spill.
    let weights: Vec<_> = windows
        .iter()
        .map(|it| f64::from(function[it.block].frequency).sqrt() * it.range.len() as f64)
        .collect();
    let size: usize = windows.iter().map(|window| window.range.len()).sum();
    let mut allowance = Allowance::new(settings.budget.steps(STEPS * size as u64), weights.iter().sum());
    let (mut improved, mut judged, mut crowded) = (Vec::new(), Vec::new(), EntitySet::new());
    for (window, weight) in windows.into_iter().zip(weights) {
        let dag = builder.dag(function, &window);
        let mut covering = Covering::new(function, &window, &dag, &matcher, core);
        let (verdict, order) = solve(&mut covering, &dag, settings, &mut allowance, weight, log);
        match verdict {
            Some(verdict) => judged.push((window.block, verdict)),
            None => crowded.extend([window.block]),
        }
        if let Some(order) = order {
            let insts = write(function, &window, &covering, &order, places, log);
            improved.push((window, insts));
        }
    }
    let mut verdicts = Verdicts::default();
    judged
        .into_iter()
        .filter(|it| !crowded.contains(it.0))
        .for_each(|(block, verdict)| verdicts.add(block, verdict));
    verdicts.record(log);
    improved
}

/// The verdict on a window, if some order fits in the registers, and the best order, unless that is the present one.
fn solve(
    covering: &mut Covering,
    dag: &Dag,
    settings: Settings,
    allowance: &mut Allowance,
    weight: f64,
    log: &mut Log,
) -> (Option<Verdict>, Option<Vec<Node>>) {
    let (free, peak) = (dag.supply(settings.allocation.registers), Order::present(dag).peak(dag));
    // Values that only pass through can wait in memory, if the window's own cannot do without their registers.
    let cleared =
        PerClass::from_fn(|class| peak[class].clamp(free[class], settings.allocation.registers.count(class)));
    // However seldom the window runs, it gets what the narrowest sweep can take.
    let tasks = covering.meanings.len() as u64;
    let least_steps = settings.budget.steps(tasks * (tasks + 1) / 2);
    let (selected, most_steps, mut steps) = (covering.selected_order(), allowance.share(weight), 0);
    for supply in supplies(free, cleared, peak) {
        covering.limit(supply);
        let problem = &covering.problem;
        let present = problem.fits(&selected).then(|| problem.cost_of(&selected));
        let left = most_steps.saturating_sub(steps);
        let share = if present.is_some() { left } else { left / 2 };
        let outcome = engine::search(problem, present.unwrap_or(Cost::MAX), share.max(least_steps));
        allowance.spend(outcome.steps.min(share));
        steps += outcome.steps;
        let (cost, order) = outcome.orders.into_iter().next().unzip();
        if let Some(cost) = cost.or(present) {
            let [cycles, lower_bound] = [cost, outcome.lower_bound].map(|cost| problem.cycles(cost));
            let verdict = Verdict { cycles, lower_bound, steps, model: MODEL };
            if steps == 0 && !verdict.is_optimal() {
                log.fall_back("a window has no steps");
            }
            return ([free, cleared].contains(&supply).then_some(verdict), order);
        }
    }
    log.fall_back("the search found no order of a window");
    (None, None)
}

/// The limits to try in turn: `free`, `cleared`, and then 1, 2, 4 and so on more, up to `peak`.
fn supplies(free: Counts, cleared: Counts, peak: Counts) -> Vec<Counts> {
    let raised =
        |more: usize| PerClass::from_fn(|class| peak[class].clamp(cleared[class], cleared[class] + more));
    let mut supplies = vec![free, cleared];
    supplies.extend((0..=Set::CAPACITY.ilog2()).map(|power| raised(1 << power)));
    supplies.dedup();
    supplies
}

/// The instructions of the tasks in `order`.
fn write(
    function: &mut Function,
    window: &Window,
    covering: &Covering,
    order: &[Node],
    places: &mut SecondaryMap<InstId, usize>,
    log: &mut Log,
) -> Vec<Inst> {
    let mut results = vec![Operand::zero(); covering.meanings.len()];
    let instruction = |&task: &Node| {
        let Meaning { position, piece } = &covering.meanings[task];
        let old = function[window.block].insts[window.range.start + position].clone();
        let Some((piece, first, is_last)) = piece else { return old };
        let operand = |source: &Source| match *source {
            Source::Register(vreg) => vreg.into(),
            Source::Part(index) => results[first + index],
        };
        let uses: Vec<Operand> = piece.sources.iter().map(operand).collect();
        let defs = if *is_last {
            old.defs()
        } else {
            results[task] = function.add_vreg(RegClass::Int, None).into();
            &results[task..=task]
        };
        let new = Inst::new(Op::Machine(piece.opcode), defs, &uses, old.site).with(piece.immediate);
        let new = function.adopt(Inst { memory: old.memory, origin: old.origin, ..new });
        places[new.id] = places[old.id];
        log.record(|| Event::Selected { inst: new.id, opcode: piece.opcode, instead_of: old.id });
        new
    };
    order.iter().map(instruction).collect()
}
