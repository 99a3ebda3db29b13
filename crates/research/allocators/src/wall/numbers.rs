//! Numbers for the values of every function, such that equal numbers can share a register program-wide.

use super::calls::CallGraph;
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function, Inst, LiveSet, Liveness, Op, VReg, leave_ssa};
use mcc_regalloc::cost;
use mcc_regalloc::interference::Graph;
use mcc_regalloc::pressure_cap::over_the_cap;
use mcc_target::{PerClass, Reg, RegClass, RegSet};
use std::collections::{BTreeMap, BTreeSet};

/// Each class is numbered by itself.
pub type Number = (RegClass, u32);

/// All the values of one number.
#[derive(Default)]
pub struct Group {
    /// How many loads and stores a register for them would save in the whole run.
    pub weight: f32,
    pub crosses_calls: bool,
    /// The registers that they are fixed to somewhere, and how often.
    pub hints: Vec<(Reg, f32)>,
}

pub struct Numbers {
    /// By function, for its values once it has left SSA form.
    pub of_function: Vec<SecondaryMap<VReg, Option<Number>>>,
    pub groups: BTreeMap<Number, Group>,
    /// By function and class, one more than the highest number in it or below it.
    tops: Vec<PerClass<u32>>,
}

impl Numbers {
    pub fn new(functions: &[Function], calls: &CallGraph, temporaries: RegSet) -> Numbers {
        let count = functions.len();
        let mut numbers = Numbers {
            of_function: vec![SecondaryMap::new(); count],
            groups: BTreeMap::new(),
            tops: vec![PerClass::all(0); count],
        };
        for &index in calls.order.iter().rev() {
            let mut function = functions[index].clone();
            leave_ssa(&mut function);
            numbers.add(index, &function, calls, temporaries);
        }
        numbers
    }

    fn add(&mut self, index: usize, function: &Function, calls: &CallGraph, temporaries: RegSet) {
        let (cfg, costs) = (function.cfg(), cost::spill_costs(function, &cost::constants(function)));
        let crowd = BTreeSet::from_iter(over_the_cap(function, &Liveness::new(function, &cfg), &costs));
        let liveness = Liveness::of_some(function, &cfg, |vreg| !crowd.contains(&vreg));
        let mut graph = Graph::new(function, &liveness, |vreg| !crowd.contains(&vreg));
        join_copies(&mut graph);

        // A callee round a cycle has no numbers yet, so nothing is above it, and its calls will save.
        let mut top = PerClass::all(0);
        let mut floors = SecondaryMap::<VReg, Option<u32>>::new();
        for_each_call(function, &liveness, |_, call, live| {
            let below = calls.private_callee(call).map_or(PerClass::all(0), |callee| self.tops[callee]);
            top = PerClass::from_fn(|class| top[class].max(below[class]));
            for web in live.iter().map(|&vreg| graph.leader(vreg)) {
                floors[web] = floors[web].max(Some(below[function[web].class]));
            }
        });

        let mut webs = BTreeMap::<VReg, (f32, Vec<(Reg, f32)>)>::new();
        for &vreg in &graph.nodes {
            let (cost, hints) = webs.entry(graph.leader(vreg)).or_default();
            *cost += costs[vreg];
            hints.extend(graph.hints[vreg].iter().map(|&(reg, weight)| (reg, weight * calls.runs[index])));
        }
        let mut webs = Vec::from_iter(webs);
        webs.sort_by(|a, b| b.1.0.total_cmp(&a.1.0));
        let numbers = &mut self.of_function[index];
        for (web, (cost, hints)) in webs {
            // An argument that is made and at once passed is better off where the call wants it.
            let is_brief =
                |reg: Reg| temporaries.contains(reg) && graph.neighbours[web].len() < temporaries.len();
            if floors[web].is_none() && hints.first().is_some_and(|hint| is_brief(hint.0)) {
                continue;
            }
            let taken: BTreeSet<_> =
                graph.neighbours[web].iter().filter_map(|&other| numbers[graph.leader(other)]).collect();
            let class = function[web].class;
            let mut number = (class, floors[web].unwrap_or(0));
            while taken.contains(&number) {
                number.1 += 1;
            }
            numbers[web] = Some(number);
            top[class] = top[class].max(number.1 + 1);
            let group = self.groups.entry(number).or_default();
            group.weight += cost * calls.runs[index];
            group.crosses_calls |= floors[web].is_some();
            group.hints.extend(hints);
        }
        graph.nodes.iter().for_each(|&vreg| numbers[vreg] = numbers[graph.leader(vreg)]);
        self.tops[index] = top;
    }
}

/// Merges the ends of every copy that do not interfere, which puts a variable back together.
fn join_copies(graph: &mut Graph) {
    graph.affinities.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    for index in 0..graph.affinities.len() {
        let mut ends = graph.affinities[index].ends.map(|end| graph.leader(end));
        ends.sort_by_key(|&end| graph.neighbours[end].len());
        let [merged, kept] = ends;
        if merged != kept && !graph.interferes(merged, kept) {
            graph.coalesced.merge(kept, merged);
            for other in std::mem::take(&mut graph.neighbours[merged]) {
                graph.add_edge(kept, graph.leader(other));
            }
        }
    }
}

/// Shows `visit` each call, and at least those registers of `liveness` that live across it.
pub fn for_each_call(function: &Function, liveness: &Liveness, mut visit: impl FnMut(Block, &Inst, &[VReg])) {
    let mut live = LiveSet::new(function);
    for (block, data) in &function.blocks {
        live.reset(liveness.live_out(block));
        for inst in data.insts.iter().rev() {
            if matches!(inst.op, Op::Call(_)) {
                live.step_back(inst, |_| false);
                visit(block, inst, live.members());
            }
            live.step_back(inst, |_| true);
        }
    }
}
