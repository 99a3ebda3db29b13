//! An out-of-order core. Each instruction is given three times, in program order:
//!
//! 1. It *enters* the window, so many a cycle, once there is room and the front end has found it.
//! 2. It *issues* in the first cycle from then on with its operands ready and a pipe free. Older
//!    instructions chose first, so they have priority.
//! 3. It *retires* when it is done and all before it have, so many a cycle.
//!
//! Renaming needs no code: a register's time is simply that of its latest writer, so only true
//! dependences count. A load also waits for the last store to the same doubleword, which is what
//! makes a spill on the critical path costly. Dividers serve in program order, and there is no cache.

use crate::block::{Block, Step};
use crate::cost::Clock;
use crate::model::Pipeline;
use crate::predictor::Redirect;
use crate::{Cost, Cycle, Stall};
use mcc_target::{Class, Core, Slots};

/// Entries in the direct-mapped table of recent stores.
const STORES: usize = 1 << 12;

/// A stage that passes a limited number of instructions a cycle, in order.
#[derive(Default)]
struct Stage {
    cycle: Cycle,
    passed: u32,
}

impl Stage {
    fn pass(&mut self, ready: Cycle, width: u32) -> Cycle {
        self.wait_until(ready.max(self.cycle + Cycle::from(self.passed == width)));
        self.passed += 1;
        self.cycle
    }

    fn wait_until(&mut self, cycle: Cycle) {
        if cycle > self.cycle {
            *self = Stage { cycle, passed: 0 };
        }
    }
}

pub(crate) struct OutOfOrder<'a> {
    core: &'a Core,
    entry: Stage,
    retirement: Stage,
    /// A ring: when each place in the window is free again.
    window: Vec<Cycle>,
    oldest: usize,
    /// A ring: the room left in each cycle that an instruction in the window might issue in.
    calendar: Vec<(Cycle, Slots)>,
    divider_free: [Cycle; Core::MAX_DIVIDERS],
    registers: [Cycle; 256],
    /// A doubleword's number, and when the last store to it is done.
    stores: Vec<(u64, Cycle)>,
    last_issue: Cycle,
    /// Why the next instruction enters late, if it does.
    delayed_by: Option<Stall>,
    clock: Clock,
}

impl<'a> OutOfOrder<'a> {
    pub fn new(core: &'a Core, window: usize) -> OutOfOrder<'a> {
        let duration = |class| {
            let timing = core.timing(class);
            timing.divider.map_or(0, |divider| usize::from(divider.busy)).max(timing.early as usize)
        };
        // At worst the whole window is one chain of the slowest instruction.
        let horizon = (window + 1) * Class::ALL.into_iter().map(duration).fold(1, usize::max);
        OutOfOrder {
            core,
            entry: Stage::default(),
            retirement: Stage::default(),
            window: vec![0; window],
            oldest: 0,
            calendar: vec![(0, core.empty_cycle()); horizon.next_power_of_two()],
            divider_free: [0; Core::MAX_DIVIDERS],
            registers: [0; 256],
            stores: vec![(0, 0); STORES],
            last_issue: 0,
            delayed_by: None,
            clock: Clock::default(),
        }
    }

    fn operands_ready(&self, sources: &[u8]) -> Cycle {
        sources.iter().map(|&source| self.registers[usize::from(source)]).fold(0, Cycle::max)
    }

    /// Takes an instruction through the core, and returns when its result is ready.
    fn execute(&mut self, step: &Step, operands: Cycle, cost: &mut Cost) -> Cycle {
        let width = self.core.issue_width();
        let entered = self.entry.pass(self.window[self.oldest], width);
        self.last_issue = self.issue(step.class, entered.max(operands));
        let done = self.last_issue + Cycle::from(self.core.timing(step.class).early);
        self.registers[usize::from(step.destination)] = done;

        if let Some(cause) = self.delayed_by.take() {
            self.clock.idle_until(entered, cause, cost);
        }
        let retired = self.retirement.pass(done - 1, width);
        self.clock.work_at(retired, step.stall, cost);
        self.window[self.oldest] = retired + 1;
        self.oldest = if self.oldest + 1 == self.window.len() { 0 } else { self.oldest + 1 };
        done
    }

    /// Books the first cycle from `ready` on that has room for `class`.
    fn issue(&mut self, class: Class, ready: Cycle) -> Cycle {
        let timing = self.core.timing(class);
        let mut cycle = timing.divider.map_or(0, |it| self.divider_free[usize::from(it.unit)]).max(ready);
        loop {
            let index = cycle as usize & (self.calendar.len() - 1);
            let (booked, slots) = self.calendar[index];
            let slots = if booked == cycle { slots } else { self.core.empty_cycle() };
            if let Some(left) = slots.take(timing.demand) {
                self.calendar[index] = (cycle, left);
                break;
            }
            cycle += 1;
        }
        if let Some(divider) = timing.divider {
            self.divider_free[usize::from(divider.unit)] = cycle + Cycle::from(divider.busy);
        }
        cycle
    }
}

impl Pipeline for OutOfOrder<'_> {
    fn run(&mut self, block: &mut Block, first: usize, addresses: &[u64], cost: &mut Cost) {
        for (step, address) in block.steps.iter().zip(addresses).skip(first) {
            let doubleword = address / 8;
            let entry = doubleword as usize % STORES;
            let mut operands = self.operands_ready(&step.sources);
            if matches!(step.class, Class::Load | Class::FloatLoad | Class::Atomic)
                && self.stores[entry].0 == doubleword
            {
                operands = operands.max(self.stores[entry].1);
            }
            let done = self.execute(step, operands, cost);
            if matches!(step.class, Class::Store | Class::FloatStore | Class::Atomic) {
                self.stores[entry] = (doubleword, done);
            }
        }
    }

    fn run_pair(&mut self, branch: &Step, shadow: &Step, cost: &mut Cost) {
        self.execute(shadow, self.operands_ready(&Step::pair_sources(branch, shadow)), cost);
    }

    fn redirect(&mut self, redirect: Redirect, _: &mut Cost) {
        // The front end follows a prediction at once, but learns of a mistake only when the branch runs.
        let from = if redirect.cause == Stall::Misprediction { self.last_issue } else { self.entry.cycle };
        self.entry.wait_until(from + redirect.delay);
        self.delayed_by = Some(redirect.cause);
    }

    fn cycles(&self) -> Cycle {
        self.clock.next
    }
}
