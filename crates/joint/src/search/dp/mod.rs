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
//! The order to beat is that of the balanced scheduler. Registers are then assigned by iterated coalescing,
//! which on an in-order core changes no time, and which spills what passes through a window that has no room
//! for it. A window for whose own values no order within *k* is found keeps the order that it had, and is left
//! to the spiller too. That counts as a fallback, and its block gets no verdict.
//!
//! Needs: a function that is not yet allocated; alternatives need SSA form.
//! Source: after the integrated code generation of Kessler and Bednarski (2002).

mod check;
mod patterns;
mod tasks;

pub(crate) use check::check;

use super::engine::{self, Cost};
use super::{Purse, Verdict, Verdicts};
use crate::Witness;
use crate::dag::{Cutter, Dag, Node, Order, Window};
use cranelift_entity::{EntitySet, SecondaryMap};
use mcc_mir::log::{Event, Log};
use mcc_mir::{Function, Inst, InstId, Op, Operand, Registers};
use mcc_regalloc::{Settings, irc};
use mcc_sched::{Machine, balanced};
use mcc_target::{Core, RegClass};
use patterns::{Matcher, Source};
use tasks::{Covering, Meaning};

/// The usual steps for each instruction of a function.
const STEPS: u64 = 150;

const MODEL: &str = "the covers and orders that fit in the registers, until the last result on an idle core";

/// Selects again, reorders and allocates `function`.
pub fn allocate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    let witness = generate(function, core, settings, log);
    irc::allocate(function, settings, log);
    witness
}

/// The same, short of assigning registers.
fn generate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    // Where each instruction stood at first. A new one stands where the one did that it replaces.
    let mut places = SecondaryMap::<InstId, usize>::new();
    function.insts().enumerate().for_each(|(place, inst)| places[inst.id] = place);
    let first_count = function.inst_count();
    balanced::schedule(function, &Machine::new(core, settings.registers), &mut Log::default());
    for (window, insts) in search(function, core, settings, &mut places, log) {
        function[window.block].insts.splice(window.range, insts);
    }
    let witness = Witness::of(function);
    if function.inst_count() == first_count {
        return witness;
    }
    let mut selected = function.clone();
    selected.blocks.values_mut().for_each(|block| block.insts.sort_by_key(|inst| places[inst.id]));
    witness.after_selecting(selected)
}

/// The windows that can be improved, each block's from last to first, with their new instructions.
fn search(
    function: &mut Function,
    core: &Core,
    settings: Settings,
    places: &mut SecondaryMap<InstId, usize>,
    log: &mut Log,
) -> Vec<(Window, Vec<Inst>)> {
    let (mut cutter, matcher) =
        (Cutter::for_reordering(function, core), Matcher::new(function, settings.isa));
    let mut windows = Cutter::windows(function, |_| true, |_| false);
    windows.sort_by(|a, b| function[b.block].frequency.total_cmp(&function[a.block].frequency));
    // The square root spreads the steps wider than the frequencies would, since a window that gets none may spill.
    let weights: Vec<_> = windows
        .iter()
        .map(|it| f64::from(function[it.block].frequency).sqrt() * it.range.len() as f64)
        .collect();
    let size: usize = windows.iter().map(|window| window.range.len()).sum();
    let mut purse = Purse::new(settings.budget.steps(STEPS * size as u64), weights.iter().sum());
    let (mut improved, mut judged, mut crowded) = (Vec::new(), Vec::new(), EntitySet::new());
    for (window, weight) in windows.into_iter().zip(weights) {
        let dag = cutter.dag(function, &window);
        let mut covering = Covering::new(function, &window, &dag, &matcher, core);
        let (verdict, order) = solve(&mut covering, &dag, settings.registers, &mut purse, weight);
        match verdict {
            Some(verdict) => judged.push((window.block, verdict)),
            None => {
                log.fall_back("the search found no order of a window that fits in the registers");
                crowded.insert(window.block);
            }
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

/// The verdict on a window, if some order fits, and the best order, unless that is the present one.
fn solve(
    covering: &mut Covering,
    dag: &Dag,
    registers: Registers,
    purse: &mut Purse,
    weight: f64,
) -> (Option<Verdict>, Option<Vec<Node>>) {
    let (free, peak) = (dag.supply(registers), Order::present(dag).peak(dag));
    // Values that only pass through can wait in memory, if the window's own cannot do without their registers.
    let cleared =
        RegClass::ALL.map(|class| peak[class.index()].clamp(free[class.index()], registers.count(class)));
    let (selected, most_steps, mut steps) = (covering.selected_order(), purse.share(weight), 0);
    let supplies = [free].into_iter().chain((cleared != free).then_some(cleared));
    for supply in supplies {
        covering.limit(supply);
        let problem = &covering.problem;
        let present = problem.fits(&selected).then(|| problem.cost_of(&selected));
        let share = if supply == cleared { most_steps - steps } else { most_steps / 2 };
        let outcome = engine::search(problem, present.unwrap_or(Cost::MAX), share);
        purse.spend(outcome.steps);
        steps += outcome.steps;
        let (cost, order) = outcome.orders.into_iter().next().unzip();
        if let Some(cost) = cost.or(present) {
            let [cycles, lower_bound] = [cost, outcome.lower_bound].map(|cost| problem.cycles(cost));
            return (Some(Verdict { cycles, lower_bound, steps, model: MODEL }), order);
        }
    }
    (None, None)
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
        let new = Inst::new(Op::Machine(piece.opcode), defs, &uses, old.span).with(piece.immediate);
        let new = function.adopt(Inst { memory: old.memory, origin: old.origin, ..new });
        places[new.id] = places[old.id];
        log.record(|| Event::Selected { inst: new.id, opcode: piece.opcode, instead_of: old.id });
        new
    };
    order.iter().map(instruction).collect()
}
