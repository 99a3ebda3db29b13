//! An out-of-order core: a [`Window`], with the registers and the stores that feed it.
//!
//! Renaming needs no code: a register's time is simply that of its latest writer, so only true
//! dependences count. A load also waits for the last store to the same doubleword, which is what
//! makes a spill on the critical path costly. There is no cache.

use crate::block::{Block, Step};
use crate::cost::Clock;
use crate::model::Pipeline;
use crate::predictor::Redirect;
use crate::window::Window;
use crate::{Cost, Cycle, Stall};
use mcc_target::{Class, Core};

/// Entries in the direct-mapped table of recent stores.
const STORES: usize = 1 << 12;

pub(crate) struct OutOfOrder<'a> {
    core: &'a Core,
    window: Window,
    registers: [Cycle; 256],
    /// A doubleword's number, and when the last store to it is done.
    stores: Vec<(u64, Cycle)>,
    last_issue: Cycle,
    /// Why the next instruction enters late, if it does.
    delayed_by: Option<Stall>,
    clock: Clock,
}

impl<'a> OutOfOrder<'a> {
    pub fn new(core: &'a Core) -> OutOfOrder<'a> {
        OutOfOrder {
            core,
            window: Window::default(),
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
        let done;
        (self.last_issue, done) = self.window.run(self.core, step.class, operands);
        self.registers[usize::from(step.destination)] = done;
        if let Some(cause) = self.delayed_by.take() {
            self.clock.idle_until(self.window.entry.cycle, cause, cost);
        }
        self.clock.work_at(self.window.retirement.cycle, step.stall, cost);
        done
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
        let from =
            if redirect.cause == Stall::Misprediction { self.last_issue } else { self.window.entry.cycle };
        self.window.entry.wait_until(from + redirect.delay);
        self.delayed_by = Some(redirect.cause);
    }

    fn cycles(&self) -> Cycle {
        self.clock.next
    }
}
