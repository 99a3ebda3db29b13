//! Top-down, then bottom-up within the registers (`td-bu-csr`): [`td_bu`](crate::td_bu) with the count of IPS.
//!
//! A delay shortens the life of one result, but may lengthen those of several operands. So this keeps
//! the number of live values after each cycle, and lets an instruction pass a cycle only if that adds
//! none there, or there are registers free for those that it adds.
//!
//!   `s = a + b; (crowded code); use s`: the addition stays early, since it ends two lives and starts one
//!
//! Ensures: no delay raises a cycle's pressure above the registers.
//! Source: after Chen and Smith, *Reorganizing Global Schedules for Register Allocation*.

use crate::global::form_superblocks;
use crate::pressure::{Counts, Lifetimes, supply};
use crate::td_bu::{Restraint, schedule_restrained};
use mcc_mir::{Function, Log};
use mcc_sched::{Node, Region};
use mcc_target::{PerClass, RegClass, Target};
use smallvec::SmallVec;

/// Forms the superblocks of `function`, and schedules each.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    let traces = form_superblocks(function, log);
    let lifetimes = Lifetimes::along(function, traces.clone());
    let restraint = FreeRegisters { supply: supply(target), lifetimes, live: Vec::new() };
    schedule_restrained(function, target.core, &traces, restraint, log);
}

struct FreeRegisters {
    supply: Counts,
    lifetimes: Lifetimes,
    /// How many values are live after each cycle.
    live: Vec<Counts>,
}

/// How many more values are live after a cycle that `node` has been put off beyond.
fn growth(lifetimes: &Lifetimes, node: Node, cycles: &[usize]) -> impl Fn(usize) -> Counts + use<> {
    // Each change with its class, and the first cycle that it applies to.
    let mut changes = SmallVec::<[(i32, RegClass, usize); 4]>::new();
    for result in lifetimes.writes[node].iter().map(|&value| &lifetimes.values[value]) {
        changes.push((-i32::from(result.is_needed()), result.class, 0));
    }
    for operand in lifetimes.reads[node].iter().map(|&value| &lifetimes.values[value]) {
        let death = operand.readers.iter().map(|&reader| cycles[reader]).max().unwrap_or(0);
        changes.push((i32::from(!operand.outlives), operand.class, death));
    }
    move |cycle| {
        PerClass::from_fn(|class| {
            changes.iter().filter(|it| it.1 == class && it.2 <= cycle).map(|it| it.0).sum()
        })
    }
}

impl Restraint for FreeRegisters {
    fn begin(&mut self, region: &Region, cycles: &[usize]) {
        self.lifetimes.load(region, |_| true);
        self.live.clear();
        self.live.resize(cycles.iter().max().map_or(0, |last| last + 1), PerClass::all(0));
        for value in self.lifetimes.values.iter().filter(|value| value.is_needed()) {
            let death = value.readers.iter().map(|&reader| cycles[reader]).max().filter(|_| !value.outlives);
            value.writer.into_iter().for_each(|writer| self.live[cycles[writer]][value.class] += 1);
            death.into_iter().for_each(|death| self.live[death][value.class] -= 1);
        }
        let mut total = self.lifetimes.entering;
        for live in &mut self.live {
            total = total + *live;
            *live = total;
        }
    }

    fn limit(&self, node: Node, cycles: &[usize], wanted: usize) -> usize {
        let growth = growth(&self.lifetimes, node, cycles);
        let is_full = |&cycle: &usize| {
            let more = growth(cycle);
            RegClass::ALL
                .into_iter()
                .any(|class| more[class] > 0 && self.live[cycle][class] + more[class] > self.supply[class])
        };
        (cycles[node]..wanted).find(is_full).unwrap_or(wanted)
    }

    fn delay(&mut self, node: Node, cycles: &[usize], cycle: usize) {
        let growth = growth(&self.lifetimes, node, cycles);
        for passed in cycles[node]..cycle {
            let more = growth(passed);
            self.live[passed] = self.live[passed] + more;
        }
    }
}
