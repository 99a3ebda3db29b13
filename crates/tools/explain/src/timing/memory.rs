//! Which loads of a loop read what one of its stores has just written.
//!
//! The loop is run on symbols, each value being an unknown *root* plus a constant. That shows that `a[i - 1]` is the
//! last trip's `a[i]`. Such a store then writes a made-up register, which the load reads, so timing needs no other case.

use super::{REGISTERS, Round, Step};
use mcc_target::{Core, Opcode, Reg};
use mcc_timing::{Input, Need};
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// The first trips fill the registers and the memory, and the last is looked at.
const TRIPS: u32 = 3;

/// As much of an instruction as addresses depend on.
#[derive(Clone, Copy, Default)]
pub struct Form {
    /// Nothing if the result cannot be followed.
    pub opcode: Option<Opcode>,
    /// `rs1` and `rs2`, or nothing for zero.
    pub sources: [Option<Reg>; 2],
    /// Tells apart the symbol or slot from which `immediate` is measured, or is 0.
    pub object: u64,
    pub immediate: i64,
}

/// A root and a constant. The root 0 is zero.
type Value = (u64, i64);

fn unknown(name: impl Hash) -> Value {
    let mut hasher = DefaultHasher::new();
    name.hash(&mut hasher);
    (hasher.finish(), 0)
}

fn sum(a: Value, b: Value) -> Value {
    (a.0.wrapping_add(b.0), a.1.wrapping_add(b.1))
}

/// Makes each load of `round` wait for the latest run of the store whose address it has, if `core` does.
pub fn link_through_memory(core: &Core, round: &mut Round) {
    if core.accesses().after_store.is_none() {
        return;
    }
    let mut steps = Vec::from_iter(round.iter_mut().flat_map(|(_, steps)| steps));
    let mut cells = BTreeMap::new();
    for (store, load) in trace(steps.iter().map(|it| &**it)).dependences {
        let next = (Reg::COUNT + cells.len()) as u32;
        let register = *cells.entry(store).or_insert(next);
        if (register as usize) < REGISTERS {
            steps[store].operation.outputs.clear();
            steps[store].operation.outputs.push(register);
            steps[load].operation.inputs.push(Input { register, need: Need::Early });
        }
    }
}

/// The first load of `round` from an address that the trip before has used, and whether that was to store.
pub fn repeated_load(round: &Round) -> Option<(u32, bool)> {
    trace(round.iter().flat_map(|(_, steps)| steps)).repeated_load
}

#[derive(Default)]
struct Findings {
    /// Pairs of a store and a load, by position.
    dependences: Vec<(usize, usize)>,
    repeated_load: Option<(u32, bool)>,
}

fn trace<'a>(steps: impl Iterator<Item = &'a Step> + Clone) -> Findings {
    let mut registers: [Value; Reg::COUNT] = std::array::from_fn(unknown);
    // By address, the store and its value; and by store, its latest address.
    let (mut memory, mut latest) = (BTreeMap::<Value, (usize, Value)>::new(), BTreeMap::new());
    // The addresses of the trip before the last, and whether it stored to each.
    let (mut findings, mut calls, mut used) = (Findings::default(), 0, BTreeMap::new());
    for trip in 1..=TRIPS {
        for (position, Step { id, operation, form }) in steps.clone().enumerate() {
            let [a, b] = form.sources.map(|source| source.map_or((0, 0), |it| registers[it.index()]));
            let address = sum(a, (form.object, form.immediate));
            if operation.is_call {
                memory.clear();
                calls += 1;
            }
            match form.opcode.filter(|opcode| opcode.is_load() || opcode.is_store()) {
                Some(opcode) if trip == TRIPS - 1 => *used.entry(address).or_default() |= opcode.is_store(),
                Some(opcode) if trip == TRIPS && opcode.is_load() && findings.repeated_load.is_none() => {
                    findings.repeated_load = used.get(&address).map(|&was_stored| (*id, was_stored));
                }
                _ => {}
            }
            let result = match form.opcode {
                Some(opcode) if opcode.is_store() => {
                    memory.insert(address, (position, b));
                    latest.insert(position, address);
                    continue;
                }
                Some(opcode) if opcode.is_load() => match memory.get(&address) {
                    Some(&(store, value)) => {
                        findings.dependences.extend(
                            (trip == TRIPS && latest[&store] == address).then_some((store, position)),
                        );
                        value
                    }
                    None => unknown((address, calls)),
                },
                // An index is taken not to wrap.
                Some(Opcode::Addi | Opcode::Addiw) => address,
                Some(Opcode::Add | Opcode::Addw) => sum(a, b),
                Some(Opcode::Slli) => (a.0 << form.immediate, a.1 << form.immediate),
                Some(opcode) if opcode.source_classes().count() <= 2 => unknown((opcode, address, b)),
                _ => unknown((trip, position)),
            };
            for &register in &operation.outputs {
                registers[register as usize] = result;
            }
        }
    }
    findings
}
