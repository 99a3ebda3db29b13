//! The little that a local allocator knows of a value beyond its block, from one scan of the operands.
//!
//! There is no liveness analysis. A value that any block reads before writing it is *global*, and
//! is taken to be live out of every block that writes it.

use crate::Event;
use crate::moves::Location;
use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use mcc_mir::{Block, Function, Immediate, Log, Op, Slot, VReg};
use mcc_target::Reg;
use std::ops::Index;

/// Where a value comes from when it is in no register.
#[derive(Clone, Copy, Default)]
enum Home {
    #[default]
    NotNeeded,
    Slot(Slot),
    /// An index into [`Values::constants`], which keeps a [`Value`] small.
    Constant(u32),
}

/// What is known of one value.
#[derive(Clone, Copy, Default)]
pub struct Value {
    home: Home,
    /// During the scan, the last block that wrote it.
    written_in: PackedOption<Block>,
    is_global: bool,
    /// The register that it arrives in, as a parameter or a call's result.
    pub hint: Option<Reg>,
}

impl Value {
    /// Whether it can leave its register without causing another store.
    #[inline]
    pub fn is_clean(&self) -> bool {
        self.is_global || !matches!(self.home, Home::NotNeeded)
    }
}

/// What is known of every value.
pub struct Values {
    values: Vec<Value>,
    constants: Vec<Immediate>,
    /// Whether the function makes any.
    pub has_calls: bool,
}

impl Values {
    /// Scans a function in virtual form.
    pub fn new(function: &Function) -> Values {
        let mut values = vec![Value::default(); function.vregs.len()];
        let (mut constants, mut has_calls) = (Vec::new(), false);
        for (block, data) in &function.blocks {
            for inst in &data.insts {
                has_calls |= matches!(inst.op, Op::Call(_));
                for vreg in inst.used() {
                    let value = &mut values[vreg.index()];
                    value.is_global |= value.written_in != block.into();
                }
                for operand in inst.defs() {
                    let Some(vreg) = operand.vreg.expand() else { continue };
                    let value = &mut values[vreg.index()];
                    value.home = Home::NotNeeded;
                    if inst.op == Op::Constant && value.written_in.is_none() {
                        value.home = Home::Constant(constants.len() as u32);
                        constants.push(inst.immediate);
                    }
                    (value.written_in, value.hint) = (block.into(), operand.reg);
                }
            }
        }
        Values { values, constants, has_calls }
    }

    /// Where to load `vreg` from. If that is a slot, its definition will store it there.
    pub fn home(&mut self, vreg: VReg, function: &mut Function, block: Block, log: &mut Log) -> Location {
        match self.values[vreg.index()].home {
            Home::Slot(slot) => Location::Slot(slot),
            Home::Constant(index) => {
                log.record(|| Event::Rematerialised(vreg));
                Location::Constant(self.constants[index as usize])
            }
            Home::NotNeeded => Location::Slot(self.new_slot(vreg, function, block, log)),
        }
    }

    /// Where a definition of `vreg` must store it, once all later code of its block is allocated.
    #[inline]
    pub fn store(
        &mut self,
        vreg: VReg,
        function: &mut Function,
        block: Block,
        log: &mut Log,
    ) -> Option<Slot> {
        let value = &mut self.values[vreg.index()];
        match value.home {
            Home::Slot(slot) => {
                if !value.is_global {
                    // An earlier definition makes another value, which has not been reloaded yet.
                    value.home = Home::NotNeeded;
                }
                Some(slot)
            }
            Home::NotNeeded if value.is_global => Some(self.new_slot(vreg, function, block, log)),
            _ => None,
        }
    }

    fn new_slot(&mut self, vreg: VReg, function: &mut Function, block: Block, log: &mut Log) -> Slot {
        let value = &mut self.values[vreg.index()];
        log.record(|| match value.is_global {
            true => Event::CrossesBlocks(vreg),
            false => Event::Spilled(vreg, 2.0 * function[block].frequency),
        });
        let slot = function.add_spill_slot(function[vreg].variable);
        value.home = Home::Slot(slot);
        slot
    }
}

impl Index<VReg> for Values {
    type Output = Value;
    fn index(&self, vreg: VReg) -> &Value {
        &self.values[vreg.index()]
    }
}
