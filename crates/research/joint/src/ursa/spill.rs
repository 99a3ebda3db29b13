//! Taking a member out of an excessive set by way of memory, within one window.
//!
//! The value is stored after its definition. Its users are then divided into [pieces](crate::pieces), each with a
//! reload and a register of its own. A constant is computed again, and what came from a slot goes
//! back to it for nothing.

use crate::dag::{Counts, Dag, ENTRY, Order, Set, Value, Window};
use crate::excess;
use crate::pieces::Pieces;
use cranelift_entity::EntityRef;
use mcc_mir::{Inst, Log, Op, Origin, Slot, VReg, rename};
use mcc_regalloc::moves::Location;
use mcc_regalloc::rounds::Round;

/// Where a spilled value comes back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reloads {
    AtEveryUse,
    /// After the excessive set.
    Once,
}

pub struct Spiller {
    pub reloads: Reloads,
    /// The slots from this index on are the allocator's.
    pub first_slot: usize,
}

/// A spill. Places are positions in the guide: that of an instruction is one more than its index.
pub struct Choice {
    vreg: VReg,
    def: usize,
    /// The users, by rising position.
    users: Vec<usize>,
    /// The positions of the users that begin a piece.
    reloads: Vec<usize>,
    /// Where the value is already, if it needs no store.
    home: Option<Location>,
}

/// Whether `inst` only moves a value to or from memory, or makes a constant.
fn is_spill_code(inst: &Inst) -> bool {
    matches!(inst.op, Op::Spill | Op::Reload | Op::Constant)
}

impl Spiller {
    fn own_slot(&self, inst: &Inst) -> Option<Slot> {
        inst.slot().filter(|slot| slot.index() >= self.first_slot)
    }

    /// When splitting, lets a value that lives in memory outside the window be loaded only once in it.
    /// It is then a value like any other, which an excessive set may split again.
    pub fn join_reloads(&self, window: &Window, insts: &mut Vec<Inst>) {
        if self.reloads == Reloads::AtEveryUse {
            return;
        }
        let (mut copies, mut joined) = (Vec::<(Location, VReg)>::new(), Vec::new());
        insts.retain_mut(|inst| {
            joined.iter().for_each(|&(old, new)| rename(inst.uses_mut(), old, new));
            let home = match self.own_slot(inst) {
                Some(slot) => Location::Slot(slot),
                None if inst.origin == Some(Origin::Rematerialised) => Location::Constant(inst.immediate),
                None => return true,
            };
            let Some(vreg) = inst.operands[0].vreg.expand() else { return true };
            let earlier = copies.iter().rfind(|copy| copy.0 == home).map(|copy| copy.1);
            let earlier = earlier.filter(|_| inst.op != Op::Spill && !window.is_outlived_by(vreg));
            match earlier {
                Some(earlier) => joined.push((vreg, earlier)),
                None => copies.push((home, vreg)),
            }
            earlier.is_none()
        });
    }

    /// The member to spill where `guide` is furthest above `supply`: the one that removes most excess
    /// for the instructions that it adds. `insts` are in the order of the DAG's nodes.
    pub fn choose(
        &self,
        round: &Round,
        dag: &Dag,
        guide: &Order,
        insts: &[Inst],
        supply: Counts,
        log: &mut Log,
    ) -> Option<Choice> {
        let (point, class, members) = excess::worst_point(dag, guide, supply)?;
        let at = |position: usize| &insts[guide.nodes()[position] - 1];
        let crowded: Set = (guide.pressure(dag).enumerate())
            .filter_map(|(position, live)| (live[class] > supply[class]).then_some(position))
            .collect();
        let room = Set::CAPACITY - dag.node_count().max(dag.values().len());
        let rate = |value: Value| {
            let choice = self.plan(round, dag, guide, insts, value, point);
            let next = *choice.users.iter().find(|&&user| user > point)?;
            let last = choice.users.iter().copied().rfind(|&user| user <= point).unwrap_or(choice.def);
            let spans_work = (last + 1..next).any(|position| !is_spill_code(at(position)));
            let added = choice.reloads.len() + usize::from(choice.home.is_none());
            let removed = crowded.filter(|position| (last..next).contains(&position)).len();
            let helps = spans_work && choice.def < point && next > point + 1 && added <= room;
            helps.then(|| ((removed << 8) / added, next, choice))
        };
        let (.., choice) = members.iter().filter_map(rate).max_by_key(|rated| (rated.0, rated.1))?;
        excess::report(dag, members, supply[class], log);
        Some(choice)
    }

    /// How `value` would be kept out of the registers after position `point`.
    fn plan(
        &self,
        round: &Round,
        dag: &Dag,
        guide: &Order,
        insts: &[Inst],
        value: Value,
        point: usize,
    ) -> Choice {
        let data = &dag.values()[value];
        let mut users: Vec<usize> = data.users.iter().map(|user| guide.position(user)).collect();
        users.sort_unstable();
        let reloads = match self.reloads {
            Reloads::AtEveryUse => users.clone(),
            Reloads::Once => users.iter().copied().filter(|&user| user > point).take(1).collect(),
        };
        let is_kept = |slot: &Slot| {
            insts[data.def..].iter().all(|later| later.op != Op::Spill || later.slot() != Some(*slot))
        };
        let home = match (data.def != ENTRY).then(|| &insts[data.def - 1]) {
            Some(def) if def.op == Op::Constant => Some(Location::Constant(def.immediate)),
            Some(def) if def.op == Op::Reload => self.own_slot(def).filter(is_kept).map(Location::Slot),
            _ => round.constants[data.vreg].map(Location::Constant),
        };
        Choice { vreg: data.vreg, def: guide.position(data.def), users, reloads, home }
    }
}

impl Choice {
    /// Adds the spill code to `insts`, which are in the guide's order.
    pub fn carry_out(self, round: &mut Round, insts: &mut Vec<Inst>, log: &mut Log) {
        let Choice { vreg, def, users, reloads, home } = self;
        let (first_new, function, old) =
            (round.function.vregs.len(), &mut *round.function, std::mem::take(insts));
        let mut pieces =
            Pieces::new(function, vreg, home, reloads.len(), users.last() == Some(&(old.len() + 1)), log);
        // Positions 0 and `old.len() + 1` are the window's entry and exit.
        for position in 0..old.len() + 2 {
            let site = old[position.clamp(1, old.len()) - 1].site;
            if reloads.contains(&position) {
                insts.push(pieces.load(function, site, log));
            }
            if let Some(mut inst) = position.checked_sub(1).and_then(|index| old.get(index)).cloned() {
                if users.contains(&position) {
                    pieces.rename(inst.uses_mut());
                }
                if position == def {
                    pieces.rename(inst.defs_mut());
                }
                match home {
                    // Nothing reads the first piece, and the value is at home without it.
                    Some(_) if position == def && users[0] == reloads[0] => {}
                    // Users of the other pieces may now overtake a constant, so it must not pass for the original.
                    Some(Location::Constant(_)) if position == def => insts.push(function.adopt(inst)),
                    _ => insts.push(inst),
                }
            }
            if position == def && home.is_none() {
                insts.push(pieces.store(function, site));
            }
        }
        // Like all that spilling makes, the pieces are not to be spilled by colouring.
        for piece in function.vregs.keys().skip(first_new) {
            round.costs[piece] = f32::INFINITY;
        }
    }
}
