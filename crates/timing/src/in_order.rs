//! An in-order core: each instruction issues in the first cycle, no earlier than its predecessor's,
//! in which its operands are ready and a pipe is free. A scoreboard holds each register's times.
//!
//! There are no caches, no dependences through memory and no write-after-write stalls.

use crate::block::Step;
use crate::cost::Clock;
use crate::model::Pipeline;
use crate::predictor::Redirect;
use crate::{Cost, Cycle, IssueState, Ready, Stall};
use mcc_target::{Class, Core};

/// A cycle, with what to blame for waiting until then in the low bits. So one `max` finds both the
/// last operand and its cause, with no branch for the host to mispredict.
#[derive(Clone, Copy, Default)]
struct Wait(u64);

impl Wait {
    const CAUSE_BITS: u32 = 3;

    fn new(cycle: Cycle, cause: Stall) -> Wait {
        Wait(cycle << Wait::CAUSE_BITS | cause as u64)
    }

    fn max(self, other: Wait) -> Wait {
        Wait(self.0.max(other.0))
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
    fn write(&mut self, step: &Step, ready: Ready) {
        self.0[usize::from(step.destination)] =
            [ready.late, ready.early].map(|cycle| Wait::new(cycle, step.stall));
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
}

impl Pipeline for InOrder<'_> {
    #[inline]
    fn run(&mut self, steps: &[Step], _: &[u64], cost: &mut Cost) {
        for step in steps {
            let operands = self.scoreboard.last(step.sources, |index| usize::from(step.is_early[index]));
            let operands_early = self.scoreboard.last(step.sources, |_| EARLY).cycle();
            let cycle = self.state.issue_from(step.class, operands.cycle());
            // A full pipe costs no whole cycle, so a wait beyond the operands is for a divider.
            let cause = if cycle > operands.cycle() { Stall::Divide } else { operands.cause() };
            self.clock.work_at(cycle, cause, cost);
            self.scoreboard.write(step, Ready::result(self.state.core(), step.class, cycle, operands_early));
        }
    }

    fn run_pair(&mut self, branch: &Step, shadow: &Step, cost: &mut Cost) {
        let sources = Step::pair_sources(branch, shadow);
        let operands = self.scoreboard.last(sources, |_| LATE);
        let operands_early = self.scoreboard.last(sources, |_| EARLY).cycle();
        let cycle = self.state.issue_alone_from(operands.cycle());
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
