//! A list scheduler sees a kernel as one trip on an idle core, and may pull it apart. So the orders of
//! loops are noted before it runs, and put back where they go round faster.

use crate::Event;
use crate::estimate::operations_of;
use mcc_mir::{Block, Function, Inst, Log};
use mcc_target::{Core, Reg};
use mcc_timing::Scoreboard;

/// The loops of one block in a function that is laid out, with their orders.
pub struct Kernels(Vec<(Block, Vec<Inst>)>);

impl Kernels {
    /// Notes the loops of `function`.
    pub fn new(function: &Function) -> Kernels {
        let loops = function.blocks.iter().filter(|(block, data)| data.successors.contains(block));
        Kernels(loops.map(|(block, data)| (block, data.insts.clone())).collect())
    }

    /// Undoes the changes of order that have made a loop slower.
    pub fn restore(self, function: &mut Function, core: &Core, log: &mut Log) {
        let time = |function: &Function, block| {
            Scoreboard::new(core, Reg::COUNT).cycles_a_trip(operations_of(function, block).iter())
        };
        for (block, old) in self.0 {
            let rescheduled = time(function, block);
            let new = std::mem::replace(&mut function[block].insts, old);
            if time(function, block) < rescheduled {
                log.record(|| Event::Restored(block));
            } else {
                function[block].insts = new;
            }
        }
    }
}
