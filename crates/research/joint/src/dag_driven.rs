//! DAG-driven allocation: reuse the register whose false dependence costs least.
//!
//! Reusing a register makes the new definition wait for the readers of the old value. The allocator
//! walks each window in order, and for each definition chooses among the dead registers:
//!
//! 1. One whose readers all reach the definition already. That dependence is free.
//! 2. Otherwise, the one with the least sum of its last reader's *earliest issue time* (its depth)
//!    and the definition's *earliest finish time* (its height). So short paths are joined to short
//!    ones, and the DAG grows evenly. The edge is added, and both times are updated.
//!
//!   `a = load; store a; b = load; store b`: the lowest free register would chain all four
//!
//! The method is local. Values that leave their [window](crate::dag::WINDOW), or that a move or the
//! calling convention ties to another, get their registers by colouring, which also chooses what to
//! spill. The local values have colours from it too. Taking another register swaps the two in all
//! later values that would clash, so the walk cannot run into a dead end.
//!
//! Source: after Goodman and Hsu, *Code Scheduling and Register Allocation in Large Basic Blocks*.

use crate::Witness;
use crate::colouring::{self, Colours};
use crate::dag::{Dag, DagBuilder, ENTRY, Order, Value, sink_loop_updates};
use cranelift_entity::{EntitySet, SecondaryMap};
use mcc_mir::{Function, Log, VReg};
use mcc_regalloc::cost::SAVE_AND_RESTORE;
use mcc_regalloc::rounds::{self, Round};
use mcc_regalloc::{Settings, palette};
use mcc_target::{Core, Reg, RegSet};

/// Allocates `function`.
pub fn allocate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    sink_loop_updates(function);
    let witness = Witness::of(function);
    rounds::allocate(function, settings, log, |round, log| {
        colouring::colour_then(round, log, |round, _, colours, log| {
            let (mut walk, mut builder) = (Walk::new(round, colours), DagBuilder::new(core));
            for window in colouring::windows(round, |_| false) {
                walk.assign(&mut builder.dag(round.function, &window), log);
            }
            walk.colours
        })
    });
    witness
}

struct Walk<'a> {
    round: &'a Round<'a>,
    neighbours: SecondaryMap<VReg, Vec<VReg>>,
    /// Always a correct colouring.
    colours: Colours,
    unsaved: RegSet,
    /// The ends of copies.
    tied: EntitySet<VReg>,
    /// The local values of this window that have not had their turn.
    undecided: EntitySet<VReg>,
}

/// The last value of the window to have had each register.
type Holders = [Option<Value>; Reg::COUNT];

impl<'a> Walk<'a> {
    fn new(round: &'a Round<'a>, colours: Colours) -> Walk<'a> {
        Walk {
            round,
            neighbours: colouring::adjacency(round),
            unsaved: colouring::unsaved(round, &colours),
            colours,
            tied: colouring::set_of(round.graph.affinities.iter().flat_map(|affinity| affinity.ends)),
            undecided: EntitySet::new(),
        }
    }

    fn colour(&self, vreg: VReg) -> Reg {
        self.colours[self.round.graph.leader(vreg)].expect("every node has a colour")
    }

    fn assign(&mut self, dag: &mut Dag, log: &mut Log) {
        let (order, mut holders): (_, Holders) = (Order::present(dag), [None; _]);
        for (value, data) in dag.values().iter().enumerate() {
            if data.def == ENTRY {
                holders[self.colour(data.vreg).index()] = Some(value);
            } else if dag.is_local(value) && !self.tied.contains(data.vreg) {
                self.undecided.insert(data.vreg);
            }
        }
        for node in dag.instructions().iter() {
            let Some(value) = dag.result(node) else { continue };
            let vreg = dag.values()[value].vreg;
            if self.undecided.remove(vreg) {
                self.choose(dag, value, &holders);
            }
            let holder = holders[self.colour(vreg).index()].replace(value);
            // A copy may share the register of a source that lives on.
            if let Some(old) = holder.filter(|&old| order.precedes(dag, old, value)) {
                dag.serialise(old, value, "a register is reused", log);
            }
        }
    }

    /// Gives `value` the best register that it can have.
    fn choose(&mut self, dag: &Dag, value: Value, holders: &Holders) {
        let vreg = dag.values()[value].vreg;
        let is_hot = self.round.function[dag.block()].frequency > SAVE_AND_RESTORE;
        let allowed = self.round.allowed(vreg) - if is_hot { RegSet::EMPTY } else { self.unsaved };
        let mut choices: Vec<Reg> = allowed.iter().collect();
        choices.sort_by_cached_key(|&reg| {
            let path = holders[reg.index()].map_or(0, |old| dag.path_through(old, value));
            // A register that the window has not used yet is kept for a value that has no free choice.
            let is_unused = holders[reg.index()].is_none();
            let is_long = !palette::COMPRESSIBLE.contains(reg);
            (path.max(dag.critical_path()), self.unsaved.contains(reg), path, is_unused, is_long)
        });
        let old = self.colour(vreg);
        let (new, clashing) = choices
            .into_iter()
            .find_map(|new| Some((new, self.clashing(vreg, old, new)?)))
            .expect("a value can keep its colour");
        for member in clashing {
            self.colours[member] = Some(if self.colours[member] == Some(old) { new } else { old });
        }
        self.unsaved.remove(new);
    }

    /// The values that must swap `old` and `new` if `vreg` does (its Kempe chain), unless one of them cannot.
    fn clashing(&self, vreg: VReg, old: Reg, new: Reg) -> Option<Vec<VReg>> {
        let (mut members, mut next) = (vec![vreg], 0);
        while let Some(&member) = members.get(next) {
            next += 1;
            for &other in &self.neighbours[member] {
                if [Some(old), Some(new)].contains(&self.colours[other]) && !members.contains(&other) {
                    let allowed = self.round.allowed(other);
                    if !self.undecided.contains(other) || !allowed.contains(old) || !allowed.contains(new) {
                        return None;
                    }
                    members.push(other);
                }
            }
        }
        Some(members)
    }
}
