//! IPS for a global allocator (`ips-bradlee`): values that cross blocks are paid for in advance.
//!
//! [`ips`](crate::ips) assumes that a register is free before a value's birth and after its death.
//! But a global colourer gives a value that crosses blocks one register throughout, and cannot
//! always lend that out. So each such value that the block mentions is charged for the block's whole
//! length, and IPS schedules the local values within the rest. One that merely passes through is not
//! charged, since it can be spilled at no cost to this block.
//!
//!   `t = load; u = load; ...; g = t + u`, with `g` live out: `g` has its register from the start
//!
//! A block parameter and the value that a loop passes back to it are one variable, and pay once.
//! Needs: a function that is not yet allocated.
//! Source: after Bradlee, Eggers and Henry, *Integrating Register Allocation and Instruction
//! Scheduling for RISCs*.

use crate::ips::Ips;
use crate::pressure::{Counts, supply};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function, Log, Op, VReg};
use mcc_sched::{Candidate, Graph, LoopVariables, Picker, Region, schedule_blocks};
use mcc_target::Target;

/// Schedules every block of `function`.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    let ips = Ips::new(function, target);
    let mut is_global = SecondaryMap::new();
    for (block, data) in &function.blocks {
        let passed = data.terminator().used().filter(|_| data.terminator().op == Op::Jump);
        let entering = ips.lifetimes.liveness.live_in(block).iter().chain(&data.parameters);
        entering.copied().chain(passed).for_each(|vreg| is_global[vreg] = true);
    }
    let variables = LoopVariables::new(function);
    let mut picker =
        Bradlee { ips, supply: supply(target), is_global, variables, charged: SecondaryMap::new() };
    schedule_blocks(function, target.core, &mut picker, log);
}

struct Bradlee<'a> {
    ips: Ips<'a>,
    supply: Counts,
    is_global: SecondaryMap<VReg, bool>,
    variables: LoopVariables,
    /// The last block that each variable was charged to.
    charged: SecondaryMap<VReg, Option<Block>>,
}

impl Bradlee<'_> {
    /// The registers that the global values of the region's block leave to the local ones.
    fn local_limit(&mut self, region: &Region) -> Counts {
        let mut limit = self.supply;
        for vreg in region.block_insts.iter().flat_map(|inst| inst.defined().chain(inst.used())) {
            let variable = self.variables.parameter_for(vreg).unwrap_or(vreg);
            if self.is_global[vreg] && self.charged[variable].replace(region.block) != Some(region.block) {
                limit[region.function[vreg].class] -= 1;
            }
        }
        limit
    }
}

impl Picker for Bradlee<'_> {
    fn begin(&mut self, region: &Region, graph: &Graph) {
        if region.range.start == 0 {
            self.ips.limit = self.local_limit(region);
        }
        self.ips.begin_counting(region, graph, |vreg| !self.is_global[vreg]);
    }

    fn pick(&mut self, graph: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        self.ips.pick(graph, candidates)
    }
}
