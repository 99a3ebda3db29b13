//! Times machine IR by the core's rules, carrying what is in flight from one block into the next.
//!
//! An in-order core is timed as the simulator times it. On one with a window, the front end takes
//! instructions at its full width, and stops when the oldest in the window has not finished.

use crate::graph::{Input, reads_use_late, timing_class};
use mcc_mir::{Function, Inst, Op, Operand};
use mcc_target::{Class, Core};
use mcc_timing::{Cycle, IssueState, Ready};
use smallvec::SmallVec;
use std::collections::VecDeque;

/// A loop is timed over this many trips, after as many to settle.
const TRIPS: u32 = 4;

/// What timing needs to know of an instruction.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub class: Class,
    /// A select takes a cycle to itself.
    pub issues_alone: bool,
    pub inputs: SmallVec<[Input; 3]>,
    pub output: Option<u32>,
    is_call: bool,
}

impl Step {
    /// `number` names the register of an operand, unless its value is always ready.
    pub fn new(function: &Function, inst: &Inst, number: impl Fn(Operand) -> Option<u32>) -> Step {
        let class = timing_class(function, inst);
        let input = |(index, &operand)| {
            let late = inst.is_constrained() || reads_use_late(class, inst, index);
            Some(Input { register: number(operand)?, late })
        };
        Step {
            class,
            issues_alone: matches!(inst.op, Op::Select { .. }),
            inputs: inst.uses().iter().enumerate().filter_map(input).collect(),
            output: inst.defs().first().and_then(|&def| number(def)),
            is_call: matches!(inst.op, Op::Call(_)),
        }
    }
}

/// The state of a core. Copy it to try another way on.
#[derive(Clone)]
pub(crate) struct Stopwatch<'a> {
    state: IssueState<'a>,
    ready: Vec<Ready>,
    window: Option<Window>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(core: &'a Core, registers: usize) -> Stopwatch<'a> {
        let ready = vec![Ready::default(); registers];
        Stopwatch { state: IssueState::new(core), ready, window: core.window().map(|_| Window::default()) }
    }

    /// The cycle of the last issue.
    pub fn now(&self) -> Cycle {
        self.state.cycle()
    }

    pub fn run<'s>(&mut self, steps: impl IntoIterator<Item = &'s Step>) {
        steps.into_iter().for_each(|step| self.issue(step));
    }

    /// Follows a taken branch or jump that was predicted.
    pub fn redirect(&mut self) {
        self.state.advance_to(self.now() + Cycle::from(self.state.core().branches().taken));
    }

    /// The cycles of one trip, once a loop of `steps` has settled.
    pub fn cycles_a_trip<'s>(mut self, steps: impl Iterator<Item = &'s Step> + Clone) -> f32 {
        let mut lap = || {
            for _ in 0..TRIPS {
                self.run(steps.clone());
                self.redirect();
            }
            self.now()
        };
        let settled = lap();
        (lap() - settled) as f32 / TRIPS as f32
    }

    fn issue(&mut self, step: &Step) {
        let core = self.state.core();
        let (mut needed, mut early) = (0, 0);
        for input in &step.inputs {
            let ready = self.ready[input.register as usize];
            needed = needed.max(if input.late { ready.late } else { ready.early });
            early = early.max(ready.early);
        }
        let result = if let Some(window) = &mut self.window {
            let done = window.enter(&mut self.state, step.class, early);
            Ready { late: done, early: done }
        } else if step.issues_alone {
            Ready::result(core, step.class, self.state.issue_alone_from(needed), early)
        } else {
            Ready::result(core, step.class, self.state.issue_from(step.class, needed), early)
        };
        if let Some(register) = step.output {
            self.ready[register as usize] = result;
        }
        if step.is_call {
            // Whatever was in flight finishes while the callee runs.
            self.redirect();
            self.ready.fill(Ready::default());
        }
    }
}

/// What an out-of-order core has in flight.
#[derive(Clone, Default)]
struct Window {
    /// When each instruction finishes, oldest first.
    finishes: VecDeque<Cycle>,
    /// The cycle in which the last entered, and how many did.
    entered: (Cycle, u32),
    /// When each pipe will have worked off its queue, were no operand late.
    pipes: [Cycle; u16::BITS as usize],
    dividers: [Cycle; Core::MAX_DIVIDERS],
}

impl Window {
    /// Takes an instruction whose operands are there at `ready`, and says when it finishes.
    fn enter(&mut self, front_end: &mut IssueState, class: Class, ready: Cycle) -> Cycle {
        let (core, timing) = (front_end.core(), front_end.core().timing(class));
        if Some(self.finishes.len() as u32) == core.window() {
            front_end.advance_to(self.finishes.pop_front().unwrap_or(0));
        }
        if self.entered == (front_end.cycle(), core.issue_width()) {
            front_end.advance();
        }
        let now = front_end.cycle();
        self.entered = (now, if self.entered.0 == now { self.entered.1 + 1 } else { 1 });

        let usable = self.pipes.iter_mut().enumerate().filter(|(pipe, _)| timing.pipes >> pipe & 1 == 1);
        let queue = usable.map(|(_, queue)| queue).min().expect("every class has a pipe");
        *queue = now.max(*queue) + 1;
        let mut start = ready.max(*queue - 1);
        if let Some(divider) = timing.divider {
            let free = &mut self.dividers[usize::from(divider.unit)];
            start = start.max(*free);
            *free = start + Cycle::from(divider.busy);
        }
        self.finishes.push_back(start + Cycle::from(timing.early));
        start + Cycle::from(timing.early)
    }
}
