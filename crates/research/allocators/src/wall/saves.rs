//! Saves around the calls that numbering could not make harmless: recursive ones, and those that leave the program.
//!
//! The caller saves, at each such call. A value for which that costs more than living in memory gives up its register.

use super::Pins;
use super::numbers::for_each_call;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Inst, Liveness, Log, Op, VReg};
use mcc_regalloc::Event;
use mcc_regalloc::cost::{self, SAVE_AND_RESTORE};
use std::collections::{BTreeMap, BTreeSet};

/// Stores and reloads each value whose register a call overwrites, or unpins it if memory is cheaper.
pub fn save_around_calls(function: &mut Function, pins: &mut Pins, log: &mut Log) {
    let liveness = Liveness::of_some(function, &function.cfg(), |vreg| pins[vreg].is_some());
    let mut exposed = BTreeMap::<_, Vec<VReg>>::new();
    let mut prices = SecondaryMap::<VReg, f32>::new();
    for_each_call(function, &liveness, |block, call, live| {
        for &vreg in live.iter().filter(|&&vreg| pins[vreg].is_some_and(|reg| call.disturbed().contains(reg)))
        {
            exposed.entry(call.id).or_default().push(vreg);
            prices[vreg] += SAVE_AND_RESTORE * function[block].frequency;
        }
    });
    let constants = cost::constants(function);
    let costs = cost::spill_costs(function, &constants);
    let mut slots = SecondaryMap::new();
    for vreg in exposed.values().flatten().copied().collect::<BTreeSet<_>>() {
        if prices[vreg] >= costs[vreg] || constants[vreg].is_some() {
            pins[vreg] = None;
        } else {
            log.record(|| Event::Spilled(vreg, prices[vreg]));
            slots[vreg] = Some(function.add_spill_slot(function[vreg].variable));
        }
    }
    for block in function.blocks.keys() {
        let mut code = Vec::new();
        for inst in std::mem::take(&mut function[block].insts) {
            let (site, live) = (inst.site, exposed.get(&inst.id).filter(|_| matches!(inst.op, Op::Call(_))));
            let saved = || live.into_iter().flatten().filter_map(|&vreg| Some((vreg, slots[vreg]?)));
            code.extend(saved().map(|(vreg, slot)| function.adopt(Inst::spill(slot, vreg, site))));
            code.push(inst);
            code.extend(saved().map(|(vreg, slot)| function.adopt(Inst::reload(vreg, slot, site))));
        }
        function[block].insts = code;
    }
}
