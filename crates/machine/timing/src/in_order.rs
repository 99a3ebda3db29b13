//! An in-order core: each instruction issues in the first cycle, no earlier than its predecessor's,
//! in which its operands are ready and a pipe is free. A scoreboard holds each register's times.
//!
//! There are no caches, no dependences through memory and no write-after-write stalls.
//!
//! A loop soon settles, and then enters each of its blocks in the same state every time, counting
//! from the current cycle. So a block keeps a [`Summary`] of its last run, and if it meets the same
//! state again the summary is replayed instead of the instructions.

use crate::block::{Block, DISCARD, Step};
use crate::cost::Clock;
use crate::model::Pipeline;
use crate::predictor::Redirect;
use crate::{Cost, Cycle, IssueState, Ready, Stall};
use mcc_target::{Class, Core, Slots};

/// A cycle, with what to blame for waiting until then in the low bits. So one `max` finds both the
/// last operand and its cause, with no branch for the host to mispredict.
#[derive(Clone, Copy, Default, PartialEq)]
struct Wait(u64);

impl Wait {
    const CAUSE_BITS: u32 = 3;

    fn new(cycle: Cycle, cause: Stall) -> Wait {
        Wait(cycle << Wait::CAUSE_BITS | cause as u64)
    }

    fn max(self, other: Wait) -> Wait {
        Wait(self.0.max(other.0))
    }

    /// Counted from `start` instead of from zero. All that is over before then is alike.
    fn since(self, start: Cycle) -> Wait {
        Wait(self.0.saturating_sub(start << Wait::CAUSE_BITS))
    }

    /// The inverse of [`Wait::since`].
    fn after(self, start: Cycle) -> Wait {
        Wait(self.0 + (start << Wait::CAUSE_BITS))
    }

    fn cycle(self) -> Cycle {
        self.0 >> Wait::CAUSE_BITS
    }

    fn cause(self) -> Stall {
        Stall::ALL[(self.0 % (1 << Wait::CAUSE_BITS)) as usize]
    }
}

const LATE: usize = 0;
const EARLY: usize = 1;

/// The late and early time of each register. A row for every `u8` saves checking bounds.
struct Scoreboard([[Wait; 2]; 256]);

impl Scoreboard {
    #[inline]
    fn last<const N: usize>(&self, sources: [u8; N], time: impl Fn(usize) -> usize) -> Wait {
        (0..N).fold(Wait::default(), |last, index| last.max(self.0[usize::from(sources[index])][time(index)]))
    }

    #[inline]
    fn since(&self, register: u8, start: Cycle) -> [Wait; 2] {
        let [late, early] = self.0[usize::from(register)];
        [late.since(start), early.since(start)]
    }

    #[inline]
    fn write(&mut self, step: &Step, ready: Ready) {
        self.0[usize::from(step.destination)] =
            [ready.late, ready.early].map(|cycle| Wait::new(cycle, step.stall));
    }
}

/// One run of a block. Its times count from the cycle that was being filled when it began.
pub(crate) struct Summary {
    /// Dividers are not summarised, so a block that uses one is never replayed.
    uses_divider: bool,
    /// The room in the first cycle; `None` before the first run.
    entry: Option<Slots>,
    /// The registers read before they are written, and their times at the start.
    inputs: Box<[(u8, [Wait; 2])]>,
    /// The registers written, and their times at the end.
    outputs: Box<[(u8, [Wait; 2])]>,
    last_cycle: Cycle,
    exit: Slots,
    cost: Cost,
}

impl Summary {
    fn new(core: &Core, steps: &[Step]) -> Summary {
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for step in steps {
            inputs.extend(step.sources.iter().filter(|&&source| source != 0 && !outputs.contains(&source)));
            outputs.push(step.destination);
        }
        let table = |mut registers: Vec<u8>| {
            registers.sort_unstable();
            registers.dedup();
            let real = registers.into_iter().filter(|&register| register != DISCARD);
            real.map(|register| (register, Default::default())).collect()
        };
        Summary {
            uses_divider: steps.iter().any(|step| core.timing(step.class).divider.is_some()),
            entry: None,
            inputs: table(inputs),
            outputs: table(outputs),
            last_cycle: 0,
            exit: Slots::FULL,
            cost: Cost::default(),
        }
    }
}

pub(crate) struct InOrder<'a> {
    state: IssueState<'a>,
    scoreboard: Scoreboard,
    clock: Clock,
}

impl<'a> InOrder<'a> {
    pub fn new(core: &'a Core) -> InOrder<'a> {
        let scoreboard = Scoreboard([[Wait::default(); 2]; 256]);
        InOrder { state: IssueState::new(core), scoreboard, clock: Clock::default() }
    }

    #[inline]
    fn matches(&self, summary: &Summary) -> bool {
        let start = self.state.cycle();
        summary.entry == Some(self.state.slots())
            && summary.inputs.iter().all(|&(register, times)| self.scoreboard.since(register, start) == times)
    }

    #[inline]
    fn replay(&mut self, summary: &Summary) {
        let start = self.state.cycle();
        for &(register, [late, early]) in &summary.outputs {
            self.scoreboard.0[usize::from(register)] = [late.after(start), early.after(start)];
        }
        self.state.resume(start + summary.last_cycle, summary.exit);
        self.clock.next = self.state.cycle() + 1;
    }

    /// Issues the steps one by one, and records that in `summary`.
    fn record(&mut self, steps: &[Step], summary: &mut Summary) {
        let start = self.state.cycle();
        let note = |scoreboard: &Scoreboard, table: &mut [(u8, [Wait; 2])]| {
            table.iter_mut().for_each(|(register, times)| *times = scoreboard.since(*register, start));
        };
        summary.entry = (!summary.uses_divider).then_some(self.state.slots());
        note(&self.scoreboard, &mut summary.inputs);
        summary.cost = Cost::default();
        self.issue(steps, &mut summary.cost);
        note(&self.scoreboard, &mut summary.outputs);
        (summary.last_cycle, summary.exit) = (self.state.cycle() - start, self.state.slots());
    }

    fn issue(&mut self, steps: &[Step], cost: &mut Cost) {
        for step in steps {
            let operands = self.scoreboard.last(step.sources, |index| usize::from(step.is_early[index]));
            let operands_early = self.scoreboard.last(step.sources, |_| EARLY).cycle();
            let cycle = self.state.issue_from(step.class, false, operands.cycle());
            // A full pipe costs no whole cycle, so a wait beyond the operands is for a divider.
            let cause = if cycle > operands.cycle() { Stall::Divide } else { operands.cause() };
            self.clock.work_at(cycle, cause, cost);
            self.scoreboard.write(step, Ready::result(self.state.core(), step.class, cycle, operands_early));
        }
    }
}

impl Pipeline for InOrder<'_> {
    #[inline]
    fn run(&mut self, block: &mut Block, first: usize, _: &[u64], cost: &mut Cost) {
        let steps = &block.steps[first..];
        if steps.is_empty() {
            return;
        }
        // After a jump, after a branch not taken, and in a branch's shadow the states differ.
        let entry = usize::from(!self.state.is_empty()) + first;
        let summary =
            block.summaries[entry].get_or_insert_with(|| Box::new(Summary::new(self.state.core(), steps)));
        if self.matches(summary) {
            self.replay(summary);
        } else {
            self.record(steps, summary);
        }
        *cost += &summary.cost;
    }

    fn run_pair(&mut self, branch: &Step, shadow: &Step, cost: &mut Cost) {
        let sources = Step::pair_sources(branch, shadow);
        let operands = self.scoreboard.last(sources, |_| LATE);
        let operands_early = self.scoreboard.last(sources, |_| EARLY).cycle();
        let cycle = self.state.issue_from(Class::Alu, true, operands.cycle());
        self.clock.work_at(cycle, operands.cause(), cost);
        self.scoreboard.write(shadow, Ready::result(self.state.core(), Class::Alu, cycle, operands_early));
    }

    #[inline]
    fn redirect(&mut self, redirect: Redirect, cost: &mut Cost) {
        let resume = self.state.cycle() + redirect.delay;
        self.state.advance_to(resume);
        self.clock.idle_until(resume, redirect.cause, cost);
    }

    #[inline]
    fn cycles(&self) -> Cycle {
        self.clock.next
    }
}
