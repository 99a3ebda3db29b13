//! Iterated register coalescing: graph colouring that removes copies without causing spills.
//!
//! A node with fewer neighbours than colours can always be coloured, so it may be set aside.
//! Each round builds the interference graph and takes it apart by the first step that applies:
//!
//! 1. *Simplify*: set aside such a node, if it is part of no copy.
//! 2. *Coalesce*: merge the two ends of a copy, if the graph surely stays as colourable.
//! 3. *Freeze*: give up on the copies of such a node, so that it can be simplified.
//! 4. Set aside a *victim*, the node with the least spill cost for each neighbour.
//!
//! Simplifying lowers degrees, so a copy that fails step 2 may pass it later: that is the iteration.
//! *Select* then colours the nodes in reverse order. A victim often finds a colour after all;
//! those that do not are spilled, and another round begins.
//!
//! Weakness: a value has one place for its whole life, so one that is spilled is reloaded at every use.
//! Source: George and Appel, *Iterated Register Coalescing*; optimistic select is Briggs's.

mod reduce;
mod select;

use crate::interference::Graph;
use crate::moves::Location;
use crate::spill::{Spills, over_the_cap};
use crate::{Settings, cost, palette, rewrite, slots};
use mcc_mir::log::{Event, Log};
use mcc_mir::{Function, Liveness, leave_ssa};

/// Allocates a function in SSA or virtual form.
pub fn allocate(function: &mut Function, settings: Settings, log: &mut Log) {
    let registers = settings.registers;
    leave_ssa(function);
    let (cfg, first_slot) = (function.cfg(), function.slots.len());
    let constants = cost::constants(function);
    let mut spills = Spills::new(function);
    for round in 0.. {
        let liveness = Liveness::of_some(function, &cfg, |vreg| !spills.is_spilled(vreg));
        let mut costs = cost::spill_costs(function, &constants);
        let crowd = if round == 0 { over_the_cap(function, &liveness, &costs) } else { Vec::new() };
        let mut failures: Vec<_> = crowd.into_iter().map(|vreg| vec![vreg]).collect();
        if failures.is_empty() {
            function
                .vregs
                .keys()
                .filter(|&vreg| spills.is_fresh(vreg))
                .for_each(|vreg| costs[vreg] = f32::INFINITY);
            let graph = Graph::new(function, &liveness, |vreg| !spills.is_spilled(vreg));
            let reduced = reduce::reduce(function, graph, registers, &costs, log);
            let colouring = select::select(&reduced, palette::unopened(function));
            failures = colouring.failures;
            if failures.is_empty() {
                for (vreg, reg) in colouring.colours {
                    log.record(|| Event::Assigned(vreg, reg));
                    spills.locations[vreg] = Some(Location::Reg(reg));
                }
                break;
            }
        }
        for mut group in failures {
            group.retain(|&vreg| !spills.is_fresh(vreg));
            assert!(!group.is_empty(), "an instruction reads more registers than there are");
            spills.evict(function, group.into_iter().map(|vreg| (vreg, costs[vreg])), &constants, log);
        }
        spills.insert_code(function, log);
    }
    rewrite::rewrite(function, &spills.locations);
    slots::share(function, &cfg, first_slot);
}
