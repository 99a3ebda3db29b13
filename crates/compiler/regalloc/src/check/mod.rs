//! The allocation checker: a proof that each instruction reads the values that it read before.
//!
//! It runs the original and the allocated code side by side on symbolic values. Every virtual
//! register, physical register and spill slot holds a *value number*, and equal numbers mean equal
//! contents; so each location stands for the set of original registers that share its number.
//!
//! - An original copy, constant or jump argument passes a number between virtual registers.
//! - An allocated copy, constant, spill or reload passes one between locations.
//! - Any other instruction must appear in both, in the same order. Each of its uses must have the
//!   same number in its virtual and its physical register; each result gets a new number in both.
//! - Calls wipe their clobbers, and everything but a plain copy wipes the scratch.
//!
//! Where paths meet, two names stay equal only if they are equal on every path. Equalities are
//! only ever lost, so going round until nothing changes ends, and covers every execution.
//!
//! It uses none of the allocators' analyses, and believes none of their annotations.

mod horizon;
mod state;

use cranelift_entity::EntityRef;
use horizon::Horizon;
use mcc_mir::{Block, Form, Function, Immediate, Inst, Op, Operand, SlotKind};
use mcc_target::{Opcode, Reg, RegSet, Registers, abi};
use rustc_hash::FxHashSet;
use state::{Facts, Name, State};
use std::collections::BTreeSet;

type Checked = Result<(), String>;

/// Proves that `after` is a correct allocation of `before`, which is in SSA or virtual form, to `registers`.
pub fn check(before: &Function, after: &Function, registers: Registers) -> Checked {
    if after.form != Form::Allocated {
        return Err("the function is not allocated".into());
    }
    mcc_mir::verify(after)?;
    let mut pairs = before.blocks.values().zip(after.blocks.values());
    if before.blocks.len() != after.blocks.len() || pairs.any(|(old, new)| old.successors != new.successors) {
        return Err("the control-flow graph has changed".into());
    }
    let cfg = before.cfg();
    let horizon = Horizon::new(before, &cfg);
    let mut checker = Checker { before, after, registers, state: State::new(before, after) };
    let mut entries: Vec<Option<Facts>> = vec![None; before.blocks.len()];
    entries[Block::ENTRY.index()] = Some(Facts::default());
    let mut work = BTreeSet::from([0]);
    let mut position = 0;
    // Sweeping on before going back settles many loops in one pass.
    while let Some(&next) = work.range(position..).next().or(work.first()) {
        work.remove(&next);
        position = next;
        let block = cfg.order()[position as usize];
        checker.state.load(entries[block.index()].as_ref().expect("a block is queued with its facts"));
        checker.run(block).map_err(|fault| format!("{block}: {fault}"))?;
        let passed = before[block].successors.first().map_or(&[][..], |&next| &before[next].parameters);
        let passed = FxHashSet::from_iter(passed);
        let facts = checker.state.save(|vreg| horizon.may_be_read(vreg, position) || passed.contains(&vreg));
        for &successor in &before[block].successors {
            let entry = &mut entries[successor.index()];
            let met = entry.as_ref().map_or_else(|| facts.clone(), |known| known.meet(&facts));
            if entry.as_ref() != Some(&met) {
                *entry = Some(met);
                work.insert(cfg.position(successor));
            }
        }
    }
    Ok(())
}

struct Checker<'a> {
    before: &'a Function,
    after: &'a Function,
    registers: Registers,
    state: State,
}

/// Whether an allocator may delete, repeat or replace this instruction.
fn only_moves(inst: &Inst) -> bool {
    matches!(inst.op, Op::Copy | Op::Constant)
}

fn fixed(operands: &[Operand]) -> RegSet {
    operands.iter().filter(|operand| operand.vreg.is_some()).filter_map(|operand| operand.reg).collect()
}

impl Checker<'_> {
    fn run(&mut self, block: Block) -> Checked {
        let mut allocated = self.after[block].insts.iter();
        let mut just_defined = RegSet::EMPTY;
        for old in &self.before[block].insts {
            if only_moves(old) {
                let source = old.used().next().map_or(Name::Constant(old.immediate), Name::Virtual);
                for vreg in old.defined() {
                    self.state.assign(Name::Virtual(vreg), source);
                }
                continue;
            }
            // A register that cannot be allocated may appear only next to an instruction that fixes it.
            let mut usable = self.registers.set().with(abi::SCRATCH) | just_defined | fixed(old.uses());
            if matches!(old.op, Op::Call(_)) {
                usable.insert(Reg::RA);
            }
            let new = loop {
                match allocated.next() {
                    Some(new) if new.id == old.id => break new,
                    Some(_) if old.op == Op::Entry => return Err("code comes before the entry".into()),
                    Some(new) => {
                        self.run_move(new, usable).map_err(|fault| format!("{}: {fault}", new.id))?
                    }
                    None => return Err(format!("{} is missing", old.id)),
                }
            };
            self.run_original(block, old, new).map_err(|fault| format!("{}: {fault}", old.id))?;
            just_defined = fixed(old.defs());
        }
        Ok(())
    }

    fn run_move(&mut self, inst: &Inst, usable: RegSet) -> Checked {
        let register = |index: usize| Name::Physical(inst.operands[index].assigned());
        let is_own = |slot: &mcc_mir::Slot| {
            let data = self.after.slots[*slot];
            !self.before.slots.is_valid(*slot) && data.kind == SlotKind::Spill && data.size >= 8
        };
        let slot = inst.slot().filter(is_own).filter(|&slot| inst.immediate == Immediate::Slot(slot, 0));
        let (to, from) = match (inst.op, slot) {
            (Op::Copy | Op::Machine(Opcode::FmvXD | Opcode::FmvDX), _) => (register(0), register(1)),
            (Op::Constant, _) => (register(0), Name::Constant(inst.immediate)),
            (Op::Spill, Some(slot)) => (Name::Slot(slot), register(0)),
            (Op::Reload, Some(slot)) => (register(0), Name::Slot(slot)),
            _ => return Err("is out of order, or is new and no move".into()),
        };
        let written = inst.defs().iter().map(|operand| operand.assigned());
        let read = inst.uses().iter().map(|operand| operand.assigned()).filter(|&reg| reg != Reg::ZERO);
        if let Some(reg) = written.chain(read).find(|&reg| !usable.contains(reg)) {
            return Err(format!("{reg} may not be used here"));
        }
        // Anything but a plain copy may build an address or a number in the scratch, so it can neither read nor set that.
        let is_plain = matches!((to, from), (Name::Physical(_), Name::Physical(_)));
        if !is_plain {
            self.state.forget(Name::Physical(abi::SCRATCH));
        }
        self.state.assign(to, from);
        if !is_plain {
            self.state.forget(Name::Physical(abi::SCRATCH));
        }
        Ok(())
    }

    fn run_original(&mut self, block: Block, old: &Inst, new: &Inst) -> Checked {
        let same_shape =
            old.op == Op::Jump || (old.def_count, old.operands.len()) == (new.def_count, new.operands.len());
        if (old.op, old.immediate, old.memory) != (new.op, new.immediate, new.memory) || !same_shape {
            return Err("is no longer the same instruction".into());
        }
        for (was, now) in old.operands.iter().zip(&new.operands) {
            let is_callee_register =
                matches!(old.op, Op::Call(_)) && [Reg::RA, abi::SCRATCH].contains(&now.assigned());
            match (was.reg, now.assigned()) {
                (Some(wanted), reg) if reg != wanted => {
                    return Err(format!("has {reg} where it needs {wanted}"));
                }
                (None, reg) if !self.registers.set().contains(reg) && !is_callee_register => {
                    return Err(format!("{reg} may not be allocated"));
                }
                _ => {}
            }
        }
        for (was, now) in old.uses().iter().zip(new.uses()) {
            if let Some(vreg) = was.vreg.expand()
                && !self.state.are_equal(Name::Virtual(vreg), Name::Physical(now.assigned()))
            {
                return Err(format!("{} does not hold {vreg}", now.assigned()));
            }
        }
        let link = if matches!(old.op, Op::Call(_)) { Reg::RA.into() } else { RegSet::EMPTY };
        for reg in old.clobbers().with(abi::SCRATCH) | link {
            self.state.forget(Name::Physical(reg));
        }
        for (was, now) in old.defs().iter().zip(new.defs()) {
            if let Some(vreg) = was.vreg.expand() {
                self.state.define(vreg, now.assigned());
            }
        }
        if old.op == Op::Jump {
            self.state.pass(&self.before[self.before[block].successors[0]].parameters, old.used());
        }
        Ok(())
    }
}
