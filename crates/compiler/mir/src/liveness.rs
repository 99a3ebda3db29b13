//! Which virtual registers are live where blocks begin and end.
//!
//! Method: for one register at a time, walk backwards from each block that reads
//! it before writing it, until a block that writes it. The work is proportional
//! to the size of the answer, where bit sets would cost blocks times registers.
//! Source: Brandner et al., *Computing Liveness Sets for SSA-Form Programs*, path exploration.

use crate::{Block, Function, Op, VReg};
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Cfg, Lists};
use mcc_target::RegSet;

/// The live registers at the borders of each block, by rising index.
///
/// A block's parameters are defined inside it and a jump's arguments are read
/// inside its block, so neither is live on the edge for that reason alone.
#[derive(Clone, Debug)]
pub struct Liveness {
    live_in: Lists<VReg>,
    live_out: Lists<VReg>,
}

impl Liveness {
    /// Analyses a function that is not yet allocated.
    pub fn new(function: &Function, cfg: &Cfg) -> Liveness {
        Liveness::of_some(function, cfg, |_| true)
    }

    /// The same, for only the registers that are `wanted`.
    pub fn of_some(function: &Function, cfg: &Cfg, wanted: impl Fn(VReg) -> bool) -> Liveness {
        let (reads, writes) = first_reads_and_writes(function, cfg);
        let (mut live_in, mut live_out) = (Vec::new(), Vec::new());
        // For each block, the last register found to be written in it, live into it, and live out of it.
        let mut marks = vec![[None; 3]; function.blocks.len()];
        let mut work = Vec::new();
        for vreg in function.vregs.keys().filter(|&vreg| !reads.get(vreg.index()).is_empty() && wanted(vreg))
        {
            for block in writes.get(vreg.index()) {
                marks[block.index()][0] = Some(vreg);
            }
            work.extend(reads.get(vreg.index()));
            while let Some(block) = work.pop() {
                if marks[Block::index(block)][1].replace(vreg) == Some(vreg) {
                    continue;
                }
                live_in.push((block.as_u32(), vreg));
                for &before in cfg.predecessors(block) {
                    let [written, _, out] = &mut marks[before.index()];
                    if out.replace(vreg) != Some(vreg) {
                        live_out.push((before.as_u32(), vreg));
                        work.extend((*written != Some(vreg)).then_some(before));
                    }
                }
            }
        }
        let count = function.blocks.len();
        Liveness { live_in: Lists::group(count, &live_in), live_out: Lists::group(count, &live_out) }
    }

    /// The registers live before the first instruction, the parameters apart.
    pub fn live_in(&self, block: Block) -> &[VReg] {
        self.live_in.get(block.index())
    }

    /// The registers live after the terminator.
    pub fn live_out(&self, block: Block) -> &[VReg] {
        self.live_out.get(block.index())
    }
}

/// The physical registers live into each block of an allocated function.
pub fn physical_live_in(function: &Function) -> SecondaryMap<Block, RegSet> {
    // What is live before a block if nothing is after it, and if everything is.
    let mut summaries = SecondaryMap::<Block, [RegSet; 2]>::new();
    for (block, data) in &function.blocks {
        let returns = matches!(data.terminator().op, Op::Return | Op::TailCall);
        let least = if returns { function.abi.preserved() } else { RegSet::EMPTY };
        summaries[block] = [least, RegSet::ALL]
            .map(|after| data.insts.iter().rfold(after, |live, inst| inst.live_before(live)));
    }
    let mut live = SecondaryMap::<Block, RegSet>::new();
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (block, data) in function.blocks.iter().rev() {
            let after = data.successors.iter().fold(RegSet::EMPTY, |after, &next| after | live[next]);
            let before = summaries[block][0] | (after & summaries[block][1]);
            changed |= std::mem::replace(&mut live[block], before) != before;
        }
    }
    live
}

/// For each register, the blocks that read it before writing it, and the blocks that write it.
fn first_reads_and_writes(function: &Function, cfg: &Cfg) -> (Lists<Block>, Lists<Block>) {
    let (mut reads, mut writes) = (Vec::new(), Vec::new());
    let mut last_seen = vec![None; function.vregs.len()];
    for &block in cfg.order() {
        for &vreg in &function[block].parameters {
            last_seen[vreg.index()] = Some(block);
            writes.push((vreg.as_u32(), block));
        }
        for inst in &function[block].insts {
            for vreg in inst.used() {
                if last_seen[vreg.index()].replace(block) != Some(block) {
                    reads.push((vreg.as_u32(), block));
                }
            }
            for vreg in inst.defined() {
                last_seen[vreg.index()] = Some(block);
                writes.push((vreg.as_u32(), block));
            }
        }
    }
    (Lists::group(function.vregs.len(), &reads), Lists::group(function.vregs.len(), &writes))
}
