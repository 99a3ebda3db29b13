//! An added scheduler picks the next instruction for the shared list scheduler.

use super::refuse;
use crate::Result;
use cranelift_entity::SecondaryMap;
use mcc_mir::log::Log;
use mcc_mir::{Function, Liveness, VReg};
use mcc_sched::{Graph, Machine, Picker, Region, schedule_blocks};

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
    /// The values that it defines, less those that it is the last to read.
    pub pressure_change: i32,
}

/// Adds a scheduler that runs before allocation. `pick` gives the index of the candidate to issue next.
/// As a strategy, it brings `irc` and `post`.
pub fn add_scheduler(
    name: &'static str,
    summary: &'static str,
    pick: impl Fn(&[Candidate]) -> usize + Sync + 'static,
) -> Result<()> {
    let schedule = move |function: &mut Function, machine: &Machine, log: &mut Log| {
        let liveness = Liveness::new(function, &function.cfg());
        let mut picker = Added { pick: &pick, liveness, readers: SecondaryMap::new(), nodes: Vec::new() };
        schedule_blocks(function, machine.core, &mut picker, log);
    };
    super::add(name, || mcc_driver::strategies::add_scheduler(name, summary, Box::leak(Box::new(schedule))))
}

struct Added<'a> {
    pick: &'a dyn Fn(&[Candidate]) -> usize,
    liveness: Liveness,
    /// How many instructions of the block have yet to read each value, and one more if it is live beyond.
    readers: SecondaryMap<VReg, u32>,
    /// For each node of the region, how many values it defines, and those that it reads.
    nodes: Vec<(i32, Vec<VReg>)>,
}

fn read_by(inst: &mcc_mir::Inst) -> Vec<VReg> {
    let mut read: Vec<_> = inst.used().collect();
    read.sort_unstable();
    read.dedup();
    read
}

impl Picker for Added<'_> {
    fn begin(&mut self, region: &Region, _: &Graph) {
        if region.range.start == 0 {
            let read: Vec<_> = region.block_insts.iter().flat_map(read_by).collect();
            let beyond = self.liveness.live_out(region.block);
            read.iter().for_each(|&vreg| self.readers[vreg] = beyond.binary_search(&vreg).is_ok().into());
            read.iter().for_each(|&vreg| self.readers[vreg] += 1);
        }
        let insts = &region.block_insts[region.range.clone()];
        self.nodes = insts.iter().map(|inst| (inst.def_count.into(), read_by(inst))).collect();
    }

    fn pick(&mut self, graph: &Graph, candidates: &[mcc_sched::Candidate]) -> (usize, &'static str) {
        let soonest = candidates.iter().map(|it| it.cycle).min().unwrap_or(0);
        let describe = |it: &mcc_sched::Candidate| {
            let (defined, read) = &self.nodes[it.node];
            let pressure_change =
                defined - read.iter().filter(|&&vreg| self.readers[vreg] == 1).count() as i32;
            Candidate {
                position: it.node,
                delay: (it.cycle - soonest) as u32,
                height: graph.height(it.node),
                pressure_change,
            }
        };
        let index = (self.pick)(&candidates.iter().map(describe).collect::<Vec<_>>());
        let Some(chosen) = candidates.get(index) else {
            refuse(format!("it picked candidate {index} of {}", candidates.len()))
        };
        self.nodes[chosen.node].1.iter().for_each(|&vreg| self.readers[vreg] -= 1);
        (index, "the added scheduler chose it")
    }
}
