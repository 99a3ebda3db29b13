//! Parallel moves between registers, spill slots and constants.
//!
//! All sources are read before any target is written. So a move waits until nothing
//! else needs what it overwrites, and what is left then is cycles. A cycle of registers
//! turns through the reserved scratch. Spill code may overwrite the scratch, so a cycle that
//! touches memory turns through a spare slot, and a move from memory to memory takes an idle
//! register or, failing that, borrows a busy one.

use mcc_mir::{
    Function, Immediate, Inst, MoveStep, Op, Operand, Origin, Site, Slot, VReg, rotation, sequentialise,
};
use mcc_target::{Opcode, Reg, RegClass, RegSet, abi};

/// Where a value is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    /// In a spill slot.
    Slot(Slot),
    /// In a register.
    Reg(Reg),
    /// Nowhere: it is computed when needed.
    Constant(Immediate),
}

/// The instruction that brings what is at `from` into the register `to`.
pub fn move_between(to: Operand, from: Location, site: Site) -> Inst {
    match from {
        Location::Reg(reg) => Inst::copy(to, Operand { reg: Some(reg), ..to }, site),
        Location::Slot(slot) => Inst::reload(to, slot, site),
        Location::Constant(constant) => {
            Inst::new(Op::Constant, &[to], &[], site).with(constant).because(Origin::Rematerialised)
        }
    }
}

/// Collects a parallel move and turns it into instructions. One serves a whole function.
#[derive(Default)]
pub struct ParallelMove {
    pairs: Vec<(Location, Location)>,
    /// The value that each target receives.
    values: Vec<(Location, VReg)>,
    /// For turning a cycle, and for a borrowed register.
    spare_slots: [Option<Slot>; 2],
}

impl ParallelMove {
    /// Adds a move of `value`.
    #[inline]
    pub fn add(&mut self, value: VReg, to: Location, from: Location) {
        if to != from {
            self.pairs.push((to, from));
            self.values.push((to, value));
        }
    }

    /// Appends the moves collected to `code`. No move may go from memory to memory.
    pub fn emit(&mut self, function: &mut Function, code: &mut Vec<Inst>, site: Site) {
        self.emit_with(function, code, site, RegSet::EMPTY, RegSet::EMPTY);
    }

    /// Appends the moves collected to `code`, using `idle` registers freely and `allocatable` ones on loan.
    pub fn emit_with(
        &mut self,
        function: &mut Function,
        code: &mut Vec<Inst>,
        site: Site,
        idle: RegSet,
        allocatable: RegSet,
    ) {
        if self.pairs.is_empty() {
            return;
        }
        let ParallelMove { pairs, values, spare_slots } = self;
        values.sort_unstable();
        let value_for = |place: Location| values[values.partition_point(|pair| pair.0 < place)].1;
        let mut writer = Writer { function, code, site, idle, allocatable, spare_slots };
        sequentialise(pairs, |step| match step {
            MoveStep::Single(to, from) => writer.transfer(value_for(to), to, from),
            MoveStep::Cycle(places) => {
                let in_registers = places.iter().all(|place| matches!(place, Location::Reg(_)));
                let spare = if in_registers { Location::Reg(abi::SCRATCH) } else { writer.spare_slot(0) };
                for (to, from) in rotation(places, spare) {
                    let target = if to == spare { places[places.len() - 1] } else { to };
                    writer.transfer(value_for(target), to, from);
                }
            }
        });
        pairs.clear();
        values.clear();
    }
}

struct Writer<'a> {
    function: &'a mut Function,
    code: &'a mut Vec<Inst>,
    site: Site,
    idle: RegSet,
    allocatable: RegSet,
    spare_slots: &'a mut [Option<Slot>; 2],
}

impl Writer<'_> {
    fn push(&mut self, inst: Inst) {
        self.code.push(self.function.adopt(inst));
    }

    fn spare_slot(&mut self, index: usize) -> Location {
        Location::Slot(*self.spare_slots[index].get_or_insert_with(|| self.function.add_spill_slot(None)))
    }

    fn transfer(&mut self, value: VReg, to: Location, from: Location) {
        let class = self.function[value].class;
        let operand = |reg: Reg| if reg.class() == class { Operand::fixed(value, reg) } else { reg.into() };
        match (to, from) {
            (Location::Reg(to), Location::Reg(from)) if to.class() != from.class() => {
                let opcode = if to.class() == RegClass::Int { Opcode::FmvXD } else { Opcode::FmvDX };
                let inst = Inst::new(Op::Machine(opcode), &[operand(to)], &[operand(from)], self.site);
                self.push(inst.because(Origin::Copy));
            }
            (Location::Reg(to), _) => self.push(move_between(operand(to), from, self.site)),
            (Location::Slot(slot), Location::Reg(from)) => {
                self.push(Inst::spill(slot, operand(from), self.site))
            }
            (Location::Slot(slot), Location::Constant(Immediate::Int(0))) => {
                self.push(Inst::spill(slot, Operand::zero(), self.site));
            }
            (Location::Slot(_), _) => self.transfer_through_register(value, to, from),
            (Location::Constant(_), _) => unreachable!("a constant is never a target"),
        }
    }

    fn transfer_through_register(&mut self, value: VReg, to: Location, from: Location) {
        let own_class = self.function[value].class.registers();
        // Loads and stores keep every bit, so between slots either class will do. But where the ABI does not
        // promise doubles, a floating-point register may have only 32 bits.
        let may_be_narrow = |reg: &Reg| reg.class() == RegClass::Float && self.function.abi.is_soft_float();
        let any_class =
            self.idle.first().filter(|reg| matches!(from, Location::Slot(_)) && !may_be_narrow(reg));
        let idle = (self.idle & own_class).first().or(any_class);
        let reg = idle.or((self.allocatable & own_class).first()).expect("a class has registers");
        let loan = idle.is_none().then(|| self.spare_slot(1));
        if let Some(Location::Slot(slot)) = loan {
            self.push(Inst::spill(slot, reg, self.site));
        }
        self.transfer(value, Location::Reg(reg), from);
        self.transfer(value, to, Location::Reg(reg));
        if let Some(saved) = loan {
            self.push(move_between(reg.into(), saved, self.site));
        }
    }
}
