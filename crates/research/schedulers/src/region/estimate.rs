//! How parallel a piece of code is: its instructions over its critical path.

use super::control::Regions;
use crate::Event;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Inst, Log, Op, VReg};
use mcc_sched::{need, timing_class};
use mcc_target::Core;
use mcc_timing::{Cycle, Need, Ready};
use smallvec::SmallVec;

/// The figures of a straight piece of code.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    count: u32,
    /// The cycles until the last instruction has issued, with units to spare.
    path: u32,
    /// The same on the real units, at least.
    pub cycles: u32,
}

impl Estimate {
    /// Where there is no code there is no gap to fill either.
    pub fn parallelism(self) -> f32 {
        if self.count == 0 { f32::INFINITY } else { self.count as f32 / self.path as f32 }
    }
}

pub(super) struct Estimator<'a> {
    pub core: &'a Core,
    /// When each register is ready. Times only grow, so those of earlier estimates are long past.
    ready: SecondaryMap<VReg, Ready>,
    now: Cycle,
}

impl<'a> Estimator<'a> {
    pub fn new(core: &'a Core) -> Estimator<'a> {
        Estimator { core, ready: SecondaryMap::new(), now: 0 }
    }

    /// Whether code of this parallelism leaves some of the machine idle.
    pub fn is_poor(&self, parallelism: f32) -> bool {
        parallelism < self.core.issue_width() as f32
    }

    /// A jump does not count, as it mostly falls through.
    pub fn estimate<'i>(
        &mut self,
        function: &Function,
        insts: impl IntoIterator<Item = &'i Inst>,
    ) -> Estimate {
        let (start, mut estimate) = (self.now, Estimate::default());
        let mut queues = SmallVec::<[(u16, u32); 8]>::new();
        for inst in insts.into_iter().filter(|inst| !matches!(inst.op, Op::Jump | Op::Entry)) {
            let class = timing_class(function, inst);
            let (mut cycle, mut operands_early) = (start, start);
            for (index, operand) in inst.uses().iter().enumerate() {
                let ready = operand.vreg.map(|vreg| self.ready[vreg]).unwrap_or_default();
                cycle =
                    cycle.max(if need(class, inst, index) == Need::Late { ready.late } else { ready.early });
                operands_early = operands_early.max(ready.early);
            }
            let result = Ready::result(self.core, class, cycle, operands_early);
            inst.defined().for_each(|vreg| self.ready[vreg] = result);
            self.now = self.now.max(result.early);
            estimate.count += 1;
            estimate.path = estimate.path.max((cycle - start) as u32 + 1);
            let pipes = self.core.timing(class).pipes;
            match queues.iter_mut().find(|queue| queue.0 == pipes) {
                Some(queue) => queue.1 += 1,
                None => queues.push((pipes, 1)),
            }
        }
        let waits = queues.iter().map(|&(pipes, length)| length.div_ceil(pipes.count_ones()));
        estimate.cycles =
            waits.fold(estimate.path.max(estimate.count.div_ceil(self.core.issue_width())), u32::max);
        estimate
    }

    /// The parallelism of each region. Its blocks issue one after another, so their paths add up.
    pub fn of_regions(&mut self, function: &Function, regions: &Regions, log: &mut Log) -> Vec<f32> {
        let mut figures = Vec::with_capacity(regions.members.len());
        for blocks in &regions.members {
            let mut total = Estimate::default();
            for &block in blocks {
                let part = self.estimate(function, &function[block].insts);
                (total.count, total.path) = (total.count + part.count, total.path + part.path);
            }
            if total.count > 0 {
                log.record(|| Event::Estimated(blocks.clone(), total.parallelism()));
            }
            figures.push(total.parallelism());
        }
        figures
    }
}
