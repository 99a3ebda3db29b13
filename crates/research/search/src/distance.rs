//! How far the final code of a block is from the best order of the same instructions.
//!
//! Both are timed from an idle core, up to the issue of the last instruction. The best order is free of
//! the false dependences that the allocator added, since they are part of what a strategy is judged
//! on: values are renamed, and only their number is held to the registers that there are.
//!
//!   as allocated (6 cycles): `t0 = ld a; sd t0; t0 = ld b; sd t0`, one a cycle, where loads take two
//!   renamed (4 cycles):      `x = ld a; y = ld b; sd x; sd y`
//!
//! What the rest of the function relies on stays. A result that outlives its window keeps its register,
//! so it waits for the readers of what that held at the start. Spill code, moves and the choice of
//! instructions count as given, and nothing crosses a call.

use super::Budget;
use super::engine::{self, AFTERWARDS, Life, Limit, Name, Problem, Profile};
use super::exact::code::{self, FIRST_RESULT};
use cranelift_entity::SecondaryMap;
use mcc_joint::dag::Set;
use mcc_mir::{Block, Function, Inst, Op, physical_live_in};
use mcc_sched::{Graph, is_barrier};
use mcc_target::{Core, PerClass, Reg, RegSet, Registers};

/// The usual steps for each instruction of a block.
const STEPS: u64 = 1000;

/// What the optimum is taken over, in words that can follow "among".
pub const MODEL: &str = "the orders of each block's final instructions, renamed within the register limit, \
    on an idle core that issues in order";

/// The cycles of one block: `lower_bound <= optimum <= best_found <= cycles`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Distance {
    /// In its present order.
    pub cycles: u32,
    /// In the best order that the search found.
    pub best_found: u32,
    /// No order takes fewer.
    pub lower_bound: u32,
}

/// Measures the blocks of one function, which is allocated and laid out.
pub struct Gauge<'a> {
    function: &'a Function,
    core: &'a Core,
    budget: Budget,
    /// The registers that values may be renamed to: those that the function can use without another save.
    pool: RegSet,
    live_in: SecondaryMap<Block, RegSet>,
    graph: Graph,
}

impl<'a> Gauge<'a> {
    /// A gauge for `function`, which was allocated to `registers`.
    pub fn new(function: &'a Function, core: &'a Core, registers: Registers, budget: Budget) -> Gauge<'a> {
        let written: RegSet = function.insts().flat_map(Inst::defs).map(|def| def.assigned()).collect();
        let pool = registers.set() & (function.abi.caller_saved().without(Reg::RA) | written);
        Gauge { function, core, budget, pool, live_in: physical_live_in(function), graph: Graph::default() }
    }

    /// The distance of `block`, as the sum over its windows.
    pub fn measure(&mut self, block: Block) -> Distance {
        let data = &self.function[block];
        let returns = matches!(data.terminator().op, Op::Return | Op::TailCall);
        let kept = if returns { self.function.abi.preserved() } else { RegSet::EMPTY };
        let mut live = data.successors.iter().fold(kept, |live, &next| live | self.live_in[next]);
        let (insts, mut sum) = (&data.insts[code::timed(self.function, block)], Distance::default());
        for window in code::windows(insts).into_iter().rev().map(|range| &insts[range]) {
            // Arguments and results must be in their registers, like what outlives the window.
            let closing = window.last().filter(|last| last.is_constrained());
            let problem = self.problem(window, closing.map_or(live, |last| last.live_before(live)));
            let present = problem.cost_of(&Vec::from_iter(0..window.len()));
            let outcome = engine::search(&problem, present, self.budget.steps(STEPS * window.len() as u64));
            sum.cycles += problem.cycles(present);
            sum.best_found += problem.cycles(outcome.orders.first().map_or(present, |best| best.0));
            sum.lower_bound += problem.cycles(outcome.lower_bound);
            live = window.iter().rfold(live, |live, inst| inst.live_before(live));
        }
        sum
    }

    /// `insts` renamed, of which the registers `live_out` are wanted afterwards.
    fn problem(&mut self, insts: &[Inst], live_out: RegSet) -> Problem<'a> {
        let actions: Vec<_> =
            insts.iter().map(|inst| engine::Action::allocated(self.function, inst)).collect();
        self.graph.build_for_memory(self.function, insts);
        let (mut tasks, names) =
            code::tasks(&actions, &self.graph, insts.last().is_some_and(is_barrier), self.core);
        let mut readers = vec![Set::EMPTY; FIRST_RESULT + tasks.len()];
        for (node, task) in tasks.iter().enumerate() {
            task.action.inputs.iter().for_each(|&(name, _)| readers[usize::from(name)] |= Set::of(node));
        }
        for reg in live_out.with(Reg::SP).iter() {
            let name = names[reg.index()];
            if let Some(node) = code::writer(name) {
                tasks[node].needs |= readers[reg.index()] - Set::of(node);
            }
            readers[usize::from(name)] |= Set::of(AFTERWARDS);
        }
        let incoming = RegSet::ALL.iter().map(|reg| (reg, reg.index() as Name));
        let results = tasks
            .iter()
            .zip(insts)
            .filter_map(|(task, inst)| Some((inst.defs().first()?.assigned(), task.action.result?)));
        let life = |(reg, name): (Reg, Name)| Life {
            class: reg.class(),
            writers: code::writer(name).into_iter().collect(),
            readers: readers[usize::from(name)],
        };
        let lives = incoming.chain(results).filter(|value| self.pool.contains(value.0)).map(life);
        let supply = PerClass::from_fn(|class| (self.pool & class.registers()).len());
        Problem { limit: Some(Limit::new(lives, supply)), ..Problem::new(tasks, Profile::idle(self.core)) }
    }
}
