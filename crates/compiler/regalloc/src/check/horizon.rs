//! Tells the checker which registers it can forget, to keep its facts small.
//!
//! Blocks are known by their positions in reverse postorder. This is cruder than
//! liveness, and is not trusted: forgetting too much could only refuse good code.

use cranelift_entity::EntityRef;
use mcc_ir::Cfg;
use mcc_mir::{Form, Function, VReg};

pub struct Horizon {
    /// For each register, the last block that reads it without having written it,
    /// and whether a backward edge may lead to a read.
    last_reads: Vec<Option<(u32, bool)>>,
    /// For each block, a bound on the first block that control can get to afterwards.
    earliest: Vec<u32>,
}

impl Horizon {
    pub fn new(function: &Function, cfg: &Cfg) -> Horizon {
        let mut last_reads = vec![None; function.vregs.len()];
        let mut written_in = vec![None; function.vregs.len()];
        let mut last_header = None;
        for (position, &block) in (0..).zip(cfg.order()) {
            if cfg.predecessors(block).iter().any(|&from| cfg.position(from) >= position) {
                last_header = Some(position);
            }
            for vreg in &function[block].parameters {
                written_in[vreg.index()] = Some(position);
            }
            for inst in &function[block].insts {
                for vreg in inst.used().filter(|vreg| written_in[vreg.index()] != Some(position)) {
                    // In SSA form, going back to the definition or before it makes a new value.
                    let may_return = function.form != Form::Ssa || last_header > written_in[vreg.index()];
                    last_reads[vreg.index()] = Some((position, may_return));
                }
                for vreg in inst.defined() {
                    written_in[vreg.index()] = Some(position);
                }
            }
        }
        Horizon { last_reads, earliest: earliest(cfg) }
    }

    /// Whether `vreg` may be read once the block at `position` has ended.
    pub fn may_be_read(&self, vreg: VReg, position: u32) -> bool {
        self.last_reads[vreg.index()].is_some_and(|(last, may_return)| {
            last > position || (may_return && last >= self.earliest[position as usize])
        })
    }
}

fn earliest(cfg: &Cfg) -> Vec<u32> {
    let (mut earliest, mut least) = (vec![0; cfg.order().len()], u32::MAX);
    for (position, &block) in cfg.order().iter().enumerate().rev() {
        least = cfg.successors(block).iter().fold(least, |least, &next| least.min(cfg.position(next)));
        earliest[position] = least;
    }
    for position in 0..earliest.len() {
        if let Some(&further) = earliest[..position].get(earliest[position] as usize) {
            earliest[position] = earliest[position].min(further);
        }
    }
    earliest
}
