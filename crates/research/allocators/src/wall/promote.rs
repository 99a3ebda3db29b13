//! Puts the chosen globals into their registers, in code that is already allocated.
//!
//! A load becomes a move out of the register, and a store a move into it. Then readers use the
//! register itself, and the moves that are left idle go. With `g` in `s11`:
//!
//!   `a5 = ld g; a5 = addi a5, 1; sd a5, g`  becomes  `s11 = addi s11, 1`

use super::globals::{Global, accessed};
use crate::Event;
use mcc_mir::{Block, Function, Immediate, Inst, Log, Op, Operand, Origin, Site, Symbol, physical_live_in};
use mcc_target::{Opcode, Reg, RegSet};
use std::collections::BTreeMap;

/// Rewrites an allocated function to use the registers of `globals`.
pub fn promote(
    function: &mut Function,
    globals: &BTreeMap<Symbol, (Global, Reg)>,
    is_main: bool,
    log: &mut Log,
) {
    let reserved: RegSet = globals.values().map(|global| global.1).collect();
    for block in function.blocks.keys() {
        let mut code = Vec::new();
        for mut inst in std::mem::take(&mut function[block].insts) {
            if let Some((global, reg)) = accessed(&inst).and_then(|(symbol, _)| globals.get(&symbol)) {
                log.record(|| Event::Promoted(inst.id, *reg));
                let moves = match inst.defs() {
                    &[result] => vec![Inst::copy(result, *reg, inst.site)],
                    _ => assign(global, *reg, inst.operands[0], inst.site),
                };
                code.extend(moves.into_iter().map(|step| function.adopt(step)));
                continue;
            }
            // The callee may read them, which later passes must know.
            if inst.callee().is_some() {
                inst.operands.extend(reserved.iter().map(Operand::from));
            }
            code.push(inst);
        }
        read_in_place(&mut code, reserved);
        function[block].insts = code;
    }
    delete_moves(function, reserved);
    for (global, reg) in globals.values().filter(|_| is_main) {
        let mut first_load = Inst { site: function[Block::ENTRY].insts[0].site, ..global.load.clone() };
        first_load.operands[0] = (*reg).into();
        let first_load = function.adopt(first_load);
        function[Block::ENTRY].insts.insert(1, first_load);
    }
}

/// Sets `reg` to what the global's load would give after a store of `value`.
fn assign(global: &Global, reg: Reg, value: Operand, site: Site) -> Vec<Inst> {
    let step = |opcode, from: Operand, number| {
        Inst::new(Op::Machine(opcode), &[reg.into()], &[from], site)
            .with(Immediate::Int(number))
            .because(Origin::Copy)
    };
    let extend = |shift, bits| vec![step(Opcode::Slli, value, bits), step(shift, reg.into(), bits)];
    match global.load.op {
        Op::Machine(Opcode::Lw) => vec![step(Opcode::Addiw, value, 0)],
        Op::Machine(Opcode::Lbu) => vec![step(Opcode::Andi, value, 0xff)],
        Op::Machine(Opcode::Lwu) => extend(Opcode::Srli, 32),
        Op::Machine(Opcode::Lhu) => extend(Opcode::Srli, 48),
        Op::Machine(Opcode::Lh) => extend(Opcode::Srai, 48),
        Op::Machine(Opcode::Lb) => extend(Opcode::Srai, 56),
        _ => vec![Inst::copy(reg, value, site)],
    }
}

/// Makes the readers of a copy of a global read the global, while the two are equal.
fn read_in_place(code: &mut [Inst], reserved: RegSet) {
    let mut copies: Vec<(Reg, Reg)> = Vec::new();
    for inst in code {
        let is_free = !inst.is_constrained();
        for operand in inst.uses_mut().iter_mut().filter(|_| is_free) {
            operand.reg =
                copies.iter().find(|copy| Some(copy.0) == operand.reg).map(|copy| copy.1).or(operand.reg);
        }
        let written = if is_free { inst.defined_registers() } else { RegSet::ALL };
        // Any instruction may overwrite the scratch.
        let written = written.with(mcc_target::abi::SCRATCH);
        copies.retain(|&(copy, global)| !written.contains(copy) && !written.contains(global));
        if inst.op == Op::Copy && reserved.contains(inst.operands[1].assigned()) {
            copies.push((inst.operands[0].assigned(), inst.operands[1].assigned()));
        }
    }
}

/// Deletes the copies of globals that nothing reads, and computes a global's new value in its own register.
fn delete_moves(function: &mut Function, reserved: RegSet) {
    let live_in = physical_live_in(function);
    for data in function.blocks.values_mut() {
        let mut live = data.successors.iter().fold(reserved, |live, &next| live | live_in[next]);
        let (mut old, mut kept) = (std::mem::take(&mut data.insts), Vec::new());
        while let Some(inst) = old.pop() {
            if inst.op == Op::Copy {
                let [to, from] = [0, 1].map(|index| inst.operands[index].assigned());
                if reserved.contains(from) && !live.contains(to) {
                    continue;
                }
                let makes_it = |last: &&mut Inst| {
                    matches!(last.op, Op::Machine(_))
                        && last.defs().first().is_some_and(|def| def.reg == Some(from))
                };
                if let Some(maker) =
                    old.last_mut().filter(makes_it).filter(|_| reserved.contains(to) && !live.contains(from))
                {
                    maker.operands[0].reg = Some(to);
                    continue;
                }
            }
            live = inst.live_before(live) | reserved;
            kept.push(inst);
        }
        data.insts.extend(kept.into_iter().rev());
    }
}
