//! The rewriter: from a location for each virtual register to allocated code.
//!
//! Operands get their registers, and copies within one location disappear. The fixed
//! operands of an instruction are put right by a parallel move before it and one after it.

use crate::moves::{Location, ParallelMove, move_between};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Form, Function, Inst, Op, VReg};
use mcc_target::{Reg, RegSet};

/// Where each register lives. One that is never read may have no place.
pub type Locations = SecondaryMap<VReg, Option<Location>>;

/// Rewrites a function in virtual form. Only fixed operands, callees and one end of a copy may be outside registers.
pub fn rewrite(function: &mut Function, locations: &Locations) {
    let locate = |vreg: VReg| locations[vreg].expect("a register that is read has a location");
    let mut moves = ParallelMove::default();
    for block in function.blocks.keys() {
        let old = std::mem::take(&mut function[block].insts);
        let mut code = Vec::with_capacity(old.len());
        for mut inst in old {
            if inst.is_constrained() {
                let last = inst.used().last().map(locate);
                place_callee(&mut inst, last, RegSet::EMPTY);
                for (value, operand) in inst.used().zip(inst.uses()) {
                    moves.add(value, Location::Reg(operand.assigned()), locate(value));
                }
                moves.emit(function, &mut code, inst.site);
                for (value, reg) in fixed_results(&inst) {
                    moves.add(value, locations[value].unwrap_or(Location::Reg(reg)), Location::Reg(reg));
                }
                let site = inst.site;
                code.push(inst);
                moves.emit(function, &mut code, site);
            } else {
                code.extend(assign(inst, locate));
            }
        }
        function[block].insts = code;
    }
    function.form = Form::Allocated;
}

/// Gives the callee of an indirect call, the last use, a register: the one that it is at, unless
/// the arguments or other moves will have `overwritten` that.
pub fn place_callee(inst: &mut Inst, at: Option<Location>, overwritten: RegSet) {
    // Cores predict a call through `t0` as a return.
    let unfit = inst.used_registers() | overwritten.with(Reg::T0);
    if let Some(callee) = inst.uses_mut().last_mut() {
        callee.reg.get_or_insert(match at {
            Some(Location::Reg(reg)) if !unfit.contains(reg) => reg,
            _ => Reg::RA,
        });
    }
}

/// The values that a constrained instruction defines, and where it leaves them.
pub fn fixed_results(inst: &Inst) -> impl Iterator<Item = (VReg, Reg)> {
    inst.defs().iter().filter_map(|operand| operand.vreg.expand().zip(operand.reg))
}

/// What is left of an instruction with no fixed operand once its operands are in place.
fn assign(mut inst: Inst, locate: impl Fn(VReg) -> Location) -> Option<Inst> {
    for operand in &mut inst.operands {
        if let Some(Location::Reg(reg)) = operand.vreg.map(&locate) {
            operand.reg = Some(reg);
        }
    }
    if inst.op != Op::Copy {
        return Some(inst);
    }
    let [to, from] = [0, 1].map(|index| locate(inst.operands[index].vreg.unwrap()));
    let replacement = match (to, from) {
        _ if to == from => return None,
        (Location::Reg(_), Location::Reg(_)) => return Some(inst),
        (Location::Slot(slot), _) => Inst::spill(slot, inst.operands[1], inst.site),
        _ => move_between(inst.operands[0], from, inst.site),
    };
    Some(Inst { id: inst.id, ..replacement })
}
