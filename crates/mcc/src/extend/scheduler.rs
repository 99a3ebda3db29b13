//! An added scheduler picks the next instruction for the shared list scheduler.

use super::refuse;
use crate::Result;
use mcc_driver::strategy::Request;
use mcc_mir::{Function, Log};
use mcc_sched::{Graph, Picker, Region, schedule_blocks};
use mcc_schedulers::pressure::{Lifetimes, Pressure};

/// An instruction whose dependences are all met.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Candidate {
    /// Its place in the old order.
    pub position: usize,
    /// How many cycles later it would issue than the soonest candidate.
    pub delay: u32,
    /// The cycles from its issue to the end of the longest chain that depends on it.
    pub height: u32,
    /// The live values that it defines, less those that it is the last to read.
    pub pressure_change: i32,
}

/// Adds a scheduler that runs before allocation. `pick` gives the index of the candidate to issue next.
/// As a strategy, it brings `irc` and `post`.
pub fn add_scheduler(
    name: &'static str,
    summary: &'static str,
    pick: impl Fn(&[Candidate]) -> usize + Sync + 'static,
) -> Result<()> {
    let schedule = move |function: &mut Function, request: &Request, log: &mut Log| {
        let mut picker =
            Added { pick: &pick, lifetimes: Lifetimes::new(function), pressure: Pressure::default() };
        schedule_blocks(function, request.target.core, &mut picker, log);
    };
    super::add(name, || mcc_catalogue::add_scheduler(name, summary, Box::leak(Box::new(schedule))))
}

struct Added<'a> {
    pick: &'a dyn Fn(&[Candidate]) -> usize,
    lifetimes: Lifetimes,
    pressure: Pressure,
}

impl Picker for Added<'_> {
    fn begin(&mut self, region: &Region, _: &Graph) {
        self.lifetimes.load(region, |_| true);
        self.pressure.restart(&self.lifetimes);
    }

    fn pick(&mut self, graph: &Graph, candidates: &[mcc_sched::Candidate]) -> (usize, &'static str) {
        let soonest = candidates.iter().map(|it| it.cycle).min().unwrap_or(0);
        let describe = |it: &mcc_sched::Candidate| Candidate {
            position: it.node,
            delay: (it.cycle - soonest) as u32,
            height: graph.height(it.node),
            pressure_change: self.pressure.change(&self.lifetimes, it.node).iter().sum(),
        };
        let index = (self.pick)(&candidates.iter().map(describe).collect::<Vec<_>>());
        let Some(chosen) = candidates.get(index) else {
            refuse(format!("it picked candidate {index} of {}", candidates.len()))
        };
        self.pressure.issue(&self.lifetimes, chosen.node);
        (index, "the added scheduler chose it")
    }
}
