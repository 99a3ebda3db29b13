//! A cap on register pressure, for the allocators that build an interference graph.
//!
//! A graph has an edge for each pair of values that are live together, so its size would be quadratic.
//! Where far more are live than there are registers, most must be spilled anyway, so the cheapest go first.

use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, LiveSet, Liveness, VReg};
use mcc_target::RegClass;

/// The most values of a class that may be live at once when a graph is built.
const PRESSURE_CAP: usize = 96;

/// The cheapest values to spill so that no more than [`PRESSURE_CAP`] of a class are ever live.
pub fn over_the_cap(function: &Function, liveness: &Liveness, costs: &SecondaryMap<VReg, f32>) -> Vec<VReg> {
    let (mut victims, mut live) = (LiveSet::new(function), LiveSet::new(function));
    for class in RegClass::ALL {
        let counts = |vreg: VReg, victims: &LiveSet| function[vreg].class == class && !victims.contains(vreg);
        for (block, data) in &function.blocks {
            let mut counted = liveness.live_out(block).to_vec();
            counted.retain(|&vreg| counts(vreg, &victims));
            live.reset(&counted);
            for inst in data.insts.iter().rev() {
                if live.members().len() > PRESSURE_CAP {
                    // Going well below the cap makes this sort rare.
                    let mut ranked = live.members().to_vec();
                    ranked.sort_unstable_by(|&a, &b| costs[b].total_cmp(&costs[a]).then(a.cmp(&b)));
                    for vreg in ranked.drain(PRESSURE_CAP * 2 / 3..) {
                        victims.insert(vreg);
                    }
                    live.reset(&ranked);
                }
                live.step_back(inst, |vreg| counts(vreg, &victims));
            }
        }
    }
    victims.members().to_vec()
}
