//! Spilling everywhere: a victim lives in memory, and each instruction that
//! touches it gets a fresh register that lives only beside that instruction.
//!
//!   `v = add v, w`  becomes  `t1 = reload slot; t2 = add t1, w; spill t2, slot`
//!
//! A constant is computed again instead of being reloaded. An operand that the rewriter
//! moves anyway (a fixed one, or one end of a copy) keeps the victim's name and needs no register.

use crate::Event;
use crate::cost::Constants;
use crate::moves::{Location, move_between};
use crate::rewrite::Locations;
use cranelift_entity::EntityRef;
use mcc_mir::{Function, Inst, Log, Op, Operand, VReg};
use smallvec::SmallVec;

/// The victims so far, and where they live.
pub struct Spills {
    /// The home of each victim. An allocator adds the registers of the rest.
    pub locations: Locations,
    /// Registers from this index on were made by spilling, and gain nothing from being spilled.
    first_fresh: usize,
}

impl Spills {
    /// No victims yet.
    pub fn new(function: &Function) -> Spills {
        Spills { locations: Locations::new(), first_fresh: function.vregs.len() }
    }

    /// Whether `vreg` has a location.
    pub fn is_spilled(&self, vreg: VReg) -> bool {
        self.locations[vreg].is_some()
    }

    /// Whether `vreg` was made since [`Spills::new`].
    pub fn is_fresh(&self, vreg: VReg) -> bool {
        vreg.index() >= self.first_fresh
    }

    /// Gives `victims`, which do not interfere, one place in memory. [`Spills::insert_code`] must follow.
    pub fn evict(
        &mut self,
        function: &mut Function,
        victims: impl IntoIterator<Item = (VReg, f32)>,
        constants: &Constants,
        log: &mut Log,
    ) {
        let mut shared = None;
        for (vreg, cost) in victims {
            self.locations[vreg] = Some(if let Some(constant) = constants[vreg] {
                log.record(|| Event::Rematerialised(vreg));
                Location::Constant(constant)
            } else {
                log.record(|| Event::Spilled(vreg, cost));
                shared = shared.filter(|_| !function.calls_returns_twice);
                Location::Slot(
                    *shared.get_or_insert_with(|| function.add_spill_slot(function[vreg].variable)),
                )
            });
        }
    }

    /// Adds the loads and stores that the victims need.
    pub fn insert_code(&self, function: &mut Function, log: &mut Log) {
        for block in function.blocks.keys() {
            let old = std::mem::take(&mut function[block].insts);
            let mut code = Vec::with_capacity(old.len() + old.len() / 4);
            for inst in old {
                self.expand(function, inst, &mut code, log);
            }
            function[block].insts = code;
        }
    }

    fn place(&self, operand: Operand) -> Option<(VReg, Location)> {
        operand.vreg.expand().and_then(|vreg| Some((vreg, self.locations[vreg]?)))
    }

    fn expand(&self, function: &mut Function, mut inst: Inst, code: &mut Vec<Inst>, log: &mut Log) {
        let result = inst.defs().first().and_then(|&operand| self.place(operand));
        let is_move = inst.op == Op::Copy;
        if matches!(result, Some((_, Location::Constant(_)))) {
            return;
        }
        let moves_in_memory =
            || result.zip(self.place(inst.uses()[0])).is_some_and(|(to, from)| to.1 != from.1);
        if inst.is_constrained() || (is_move && !moves_in_memory()) {
            return code.push(inst);
        }
        let mut fresh_name = |function: &mut Function, victim| Operand::from(function.split_off(victim, log));
        let (site, mut loaded) = (inst.site, SmallVec::<[(VReg, Operand); 4]>::new());
        for operand in inst.uses_mut() {
            let Some((victim, home)) = self.place(*operand) else { continue };
            *operand = loaded.iter().find(|pair| pair.0 == victim).map(|pair| pair.1).unwrap_or_else(|| {
                let fresh = fresh_name(function, victim);
                code.push(function.adopt(move_between(fresh, home, site)));
                fresh
            });
            loaded.push((victim, *operand));
        }
        if let Some((victim, Location::Slot(slot))) = result.filter(|_| !is_move) {
            inst.operands[0] = fresh_name(function, victim);
            let store = function.adopt(Inst::spill(slot, inst.operands[0], site));
            code.extend([inst, store]);
        } else {
            code.push(inst);
        }
    }
}
