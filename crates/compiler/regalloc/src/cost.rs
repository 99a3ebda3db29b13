//! What it costs to keep a value out of the registers, in executed instructions for each call of the function.

use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Immediate, Inst, Op, VReg};
use mcc_target::fits_immediate;

/// A save at entry and a restore at exit: the price of a callee-saved register.
pub const SAVE_AND_RESTORE: f32 = 2.0;

/// For each register that only ever holds one constant, that constant.
pub type Constants = SecondaryMap<VReg, Option<Immediate>>;

/// Finds the registers that can be rematerialised.
pub fn constants(function: &Function) -> Constants {
    let mut constants = Constants::with_capacity(function.vregs.len());
    let mut is_defined = SecondaryMap::<VReg, bool>::with_capacity(function.vregs.len());
    for inst in function.insts() {
        for vreg in inst.defined() {
            let is_first = !std::mem::replace(&mut is_defined[vreg], true);
            constants[vreg] = (is_first && inst.op == Op::Constant).then_some(inst.immediate);
        }
    }
    constants
}

/// What computing `constant` again costs, where a reload costs 1.
pub fn rematerialisation_cost(constant: Immediate) -> f32 {
    match constant {
        Immediate::Int(number) if fits_immediate(number) => 0.5,
        Immediate::Slot(..) => 0.5,
        Immediate::Int(number) if i32::try_from(number).is_err() => 2.0,
        _ => 1.0,
    }
}

/// For each register, the cost of a store after each definition and a load before each use.
pub fn spill_costs(function: &Function, constants: &Constants) -> SecondaryMap<VReg, f32> {
    let mut costs = SecondaryMap::with_capacity(function.vregs.len());
    for block in function.blocks.values() {
        for inst in &block.insts {
            for vreg in inst.defined().filter(|&vreg| constants[vreg].is_none()) {
                costs[vreg] += block.frequency;
            }
            for vreg in inst.used() {
                costs[vreg] += block.frequency * constants[vreg].map_or(1.0, rematerialisation_cost);
            }
        }
    }
    costs
}

/// How a register is used, whatever the frequencies.
#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// Its definitions and uses.
    pub references: u32,
    /// How many loops hold the deepest of them.
    pub loop_depth: u32,
    /// Its only use directly follows its only definition, and both need a register.
    pub is_brief: bool,
}

impl Usage {
    /// The usage of two registers that have become one.
    pub fn with(self, other: Usage) -> Usage {
        let loop_depth = self.loop_depth.max(other.loop_depth);
        Usage { references: self.references + other.references, loop_depth, is_brief: false }
    }
}

/// Counts the references to each register.
pub fn usage(function: &Function) -> SecondaryMap<VReg, Usage> {
    let mut usage = SecondaryMap::<VReg, Usage>::with_capacity(function.vregs.len());
    for block in function.blocks.values() {
        let once = Usage { references: 1, loop_depth: block.loop_depth, is_brief: false };
        let mut just_defined = None;
        for inst in &block.insts {
            for vreg in inst.used().chain(inst.defined()) {
                usage[vreg] = usage[vreg].with(once);
                usage[vreg].is_brief =
                    usage[vreg].references == 2 && just_defined == Some(vreg) && needs_registers(inst);
            }
            just_defined = inst.defined().next().filter(|_| needs_registers(inst));
        }
    }
    usage
}

/// Whether no operand of `inst` can stay in memory.
pub fn needs_registers(inst: &Inst) -> bool {
    !inst.is_constrained() && inst.op != Op::Copy
}
