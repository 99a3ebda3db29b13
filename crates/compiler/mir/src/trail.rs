//! Which operands are values of source variables, noted before any scheduler or allocator runs.
//!
//! It goes by instruction id and operand position, which every strategy keeps. So it holds whatever
//! the allocator does with the virtual registers. See [`mcc_ir::debug::Trail`].

use crate::{Block, Function, Inst, InstId, Slot, VReg};
use cranelift_entity::SecondaryMap;
use mcc_ir::debug::Version;
use smallvec::SmallVec;

/// The versions in a function as instruction selection left it.
#[derive(Debug)]
pub struct Trail {
    /// What the optimiser recorded.
    pub source: mcc_ir::debug::Trail,
    /// For a version that is a block's parameter, that block.
    pub joins: SecondaryMap<Version, Option<Block>>,
    /// For a version that is the address of a slot, that slot.
    pub slots: SecondaryMap<Version, Option<Slot>>,
    insts: SecondaryMap<InstId, Option<Selected>>,
}

#[derive(Clone, Debug)]
struct Selected {
    block: Block,
    def_count: u8,
    versions: SmallVec<[Option<Version>; 4]>,
}

impl Trail {
    /// Notes the operands of `function`, which is in SSA form and whose registers have `versions`.
    pub fn new(
        function: &Function,
        source: mcc_ir::debug::Trail,
        versions: &SecondaryMap<VReg, Option<Version>>,
    ) -> Trail {
        let mut trail = Trail {
            source,
            joins: SecondaryMap::new(),
            slots: SecondaryMap::new(),
            insts: SecondaryMap::new(),
        };
        for (block, data) in &function.blocks {
            for version in data.parameters.iter().filter_map(|&parameter| versions[parameter]) {
                trail.joins[version] = Some(block);
            }
            for inst in &data.insts {
                let versions = inst.operands.iter().map(|operand| versions[operand.vreg.expand()?]).collect();
                trail.insts[inst.id] = Some(Selected { block, def_count: inst.def_count, versions });
            }
        }
        trail
    }

    /// The block that `inst` was selected in, unless it was added later.
    pub fn block_of(&self, inst: &Inst) -> Option<Block> {
        self.insts[inst.id].as_ref().map(|selected| selected.block)
    }

    /// The version of each operand of `inst`; none at all if it is new or has changed its shape.
    pub fn versions_of(&self, inst: &Inst) -> &[Option<Version>] {
        let is_same =
            |it: &&Selected| (it.def_count, it.versions.len()) == (inst.def_count, inst.operands.len());
        self.insts[inst.id].as_ref().filter(is_same).map_or(&[], |selected| &selected.versions)
    }
}
