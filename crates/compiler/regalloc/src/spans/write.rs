//! From a finished board to code that the rewriter can take.
//!
//! A variable that has one register throughout keeps its name. Any other gets a new name for each
//! register that it visits, and its own name stands for its place in memory.

use super::Board;
use super::lives::{POINTS, Point, READ, WRITE};
use super::transfers::Transfer;
use crate::cost::{self, Constants};
use crate::moves::{Location, move_between};
use crate::palette;
use crate::spill::Spills;
use mcc_mir::log::{Event, Log};
use mcc_mir::{Function, Inst, Op, VReg};
use mcc_target::{Reg, RegSet};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// Renames the operands, adds the loads and stores, and gives every name its location in `spills`.
pub fn write(
    function: &mut Function,
    board: &Board,
    transfers: Vec<Transfer>,
    spills: &mut Spills,
    constants: &Constants,
    log: &mut Log,
) {
    let lives = board.lives;
    for variable in lives.variables() {
        let mut registers = lives.of(variable).map(|span| board.register(span));
        let first = registers.next().flatten();
        if let Some(reg) = first.filter(|_| registers.all(|other| other == first)) {
            log.record(|| Event::Assigned(variable, reg));
            spills.locations[variable] = Some(Location::Reg(reg));
        } else {
            let in_memory = lives.of(variable).filter(|&span| board.register(span).is_none());
            let cost = in_memory.fold(0.0, |cost, span| cost + lives.profit(span));
            spills.evict(function, [(variable, cost)], constants, log);
        }
    }
    let (pieces, unopened) = (FxHashMap::default(), board.unopened);
    let mut writer = Writer { function, board, spills, log, pieces, unopened, code: Vec::new() };
    let mut transfers = transfers.into_iter().peekable();
    for block in writer.function.blocks.keys() {
        let old = std::mem::take(&mut writer.function[block].insts);
        for (number, inst) in (lives.blocks[block].start / POINTS..).zip(old) {
            while let Some(transfer) = transfers.next_if(|transfer| transfer.before == number) {
                writer.transfer(transfer.variable, transfer.reg, transfer.is_load, inst.span);
            }
            writer.instruction(inst, number * POINTS);
        }
        writer.function[block].insts = std::mem::take(&mut writer.code);
    }
}

struct Writer<'a> {
    function: &'a mut Function,
    board: &'a Board<'a>,
    spills: &'a mut Spills,
    log: &'a mut Log,
    pieces: FxHashMap<(VReg, Reg), VReg>,
    unopened: RegSet,
    code: Vec<Inst>,
}

impl Writer<'_> {
    /// The name of `variable` while it is in `reg`.
    fn piece(&mut self, variable: VReg, reg: Reg) -> VReg {
        if self.spills.locations[variable] == Some(Location::Reg(reg)) {
            return variable;
        }
        *self.pieces.entry((variable, reg)).or_insert_with(|| {
            let piece = self.function.split_off(variable, self.log);
            self.spills.locations[piece] = Some(Location::Reg(reg));
            self.log.record(|| Event::Assigned(piece, reg));
            piece
        })
    }

    fn transfer(&mut self, variable: VReg, reg: Reg, is_load: bool, span: mcc_source::Span) {
        let piece = self.piece(variable, reg);
        let inst = match self.spills.locations[variable] {
            Some(home) if is_load => move_between(piece.into(), home, span),
            Some(Location::Slot(slot)) => Inst::spill(slot, piece, span),
            _ => return,
        };
        self.code.push(self.function.adopt(inst));
    }

    fn register(&self, variable: VReg, point: Point) -> Option<Reg> {
        self.board.register(self.board.lives.at(variable, point)?)
    }

    /// Takes one of the `free` registers for an operand that is in memory.
    fn borrow(&mut self, variable: VReg, free: RegSet) -> Reg {
        let choices = palette::cheapest(free & self.function[variable].class.registers(), self.unopened);
        let reg = choices.first().expect("the board keeps a register for each operand in memory");
        self.unopened.remove(reg);
        reg
    }

    fn instruction(&mut self, mut inst: Inst, first: Point) {
        let (needs_registers, span) = (cost::needs_registers(&inst), inst.span);
        let in_memory =
            inst.defined().next().filter(|&result| self.register(result, first + WRITE).is_none());
        if in_memory
            .is_some_and(|result| matches!(self.spills.locations[result], Some(Location::Constant(_))))
        {
            return;
        }
        self.rename_uses(&mut inst, first + READ, in_memory.is_some());
        let mut store = None;
        for operand in inst.defs_mut() {
            let Some(variable) = operand.vreg.expand() else { continue };
            let name = match self.register(variable, first + WRITE) {
                Some(reg) => self.piece(variable, reg),
                None if needs_registers => {
                    let reg = self.borrow(variable, self.board.free_at(first + WRITE));
                    store = Some((variable, reg));
                    self.piece(variable, reg)
                }
                // A fixed result that is never read must not overwrite the register that its variable has elsewhere.
                None if matches!(self.spills.locations[variable], Some(Location::Reg(_))) => {
                    self.function.vregs.push(self.function[variable])
                }
                None => variable,
            };
            operand.vreg = name.into();
        }
        self.code.push(inst);
        store.into_iter().for_each(|(variable, reg)| self.transfer(variable, reg, false, span));
    }

    fn rename_uses(&mut self, inst: &mut Inst, point: Point, result_is_in_memory: bool) {
        let must_load = cost::needs_registers(inst) || (inst.op == Op::Copy && result_is_in_memory);
        let (span, mut free) = (inst.span, self.board.free_at(point));
        let mut loaded = SmallVec::<[(VReg, Reg); 4]>::new();
        for operand in inst.uses_mut() {
            let Some(variable) = operand.vreg.expand() else { continue };
            let earlier = loaded.iter().find(|pair| pair.0 == variable).map(|pair| pair.1);
            let reg = match self.register(variable, point).or(earlier) {
                Some(reg) => reg,
                None if must_load => {
                    let reg = self.borrow(variable, free);
                    free.remove(reg);
                    loaded.push((variable, reg));
                    self.transfer(variable, reg, true, span);
                    reg
                }
                None => continue,
            };
            operand.vreg = self.piece(variable, reg).into();
        }
    }
}
