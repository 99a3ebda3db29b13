//! Balanced scheduling: critical-path order, as far as a register budget allows.
//!
//! A scheduler that reacts only when registers run out has by then started more chains than
//! it can finish. This one looks ahead. It keeps the *profile*: the pressure after each
//! remaining instruction, if the rest ran in their old order. Taking a node out of turn keeps
//! its result alive past every node that it overtakes, so it may overtake only as far as the
//! *horizon*, the first place where the profile has reached the budget. A node that frees a
//! register for the one it takes may always go.
//!
//!   budget 3, profile `2 2 3 2 1`: the first three nodes may be picked in any order
//!
//! Needs: a function that is not yet allocated.
//! Ensures: in SSA form, pressure nowhere rises above the budget, unless the old order's did.
//! Cost: one pass over the profile for each pick.

use crate::critical_path::CriticalPath;
use crate::pressure::Counts;
use crate::{Candidate, Graph, Machine, Node, Picker, Region, schedule_blocks};
use cranelift_entity::SecondaryMap;
use mcc_mir::log::Log;
use mcc_mir::{Block, Function, Inst, Liveness, VReg};
use mcc_target::abi::CALLER_SAVED;
use mcc_target::{Reg, RegClass};
use smallvec::SmallVec;

/// In a block that runs less often than this, hiding a stall does not pay for saving another register.
const WORTH_A_SAVE: f32 = 2.0;

/// A loop that is already full would get no scheduling at all. It may take this share of the registers
/// from values that pass through it unchanged, since those cost a reload at most.
const SLACK_SHARE: i32 = 6;

/// Schedules every block of `function`.
pub fn schedule(function: &mut Function, machine: &Machine, log: &mut Log) {
    let count = |set: mcc_target::RegSet| RegClass::ALL.map(|class| (set & class.registers()).len() as i32);
    let mut picker = Balanced {
        by_latency: CriticalPath::new(machine.core),
        liveness: Liveness::new(function, &function.cfg()),
        all: count(machine.registers.set()),
        free: count(machine.registers.set() & CALLER_SAVED.without(Reg::RA)),
        last_use: SecondaryMap::new(),
        spare: [0; 2],
        live: [0; 2],
        budget: [0; 2],
        nodes: Vec::new(),
        first_left: 0,
    };
    schedule_blocks(function, machine.core, &mut picker, log);
}

struct Balanced<'a> {
    by_latency: CriticalPath<'a>,
    liveness: Liveness,
    /// How many registers there are, and how many of them cost no save.
    all: Counts,
    free: Counts,
    /// The position of each register's last use in a block; past the end if it lives on.
    last_use: SecondaryMap<VReg, Option<(Block, u32)>>,
    /// How far a hot block may go above the pressure of its old order.
    spare: Counts,
    /// The pressure after the nodes picked so far.
    live: Counts,
    budget: Counts,
    nodes: Vec<Step>,
    first_left: Node,
}

/// One node's effect on pressure.
struct Step {
    picked: bool,
    profile: Counts,
    births: Counts,
    /// Its operands that die in this region, with their classes.
    dying: SmallVec<[(VReg, usize); 3]>,
    /// The operands of which it is the last reader left.
    deaths: Counts,
}

impl Balanced<'_> {
    fn start_block(&mut self, region: &Region) {
        let Region { function, block, .. } = *region;
        for (position, inst) in region.block_insts.iter().enumerate() {
            inst.used().for_each(|vreg| self.last_use[vreg] = Some((block, position as u32)));
        }
        self.liveness.live_out(block).iter().for_each(|&vreg| self.last_use[vreg] = Some((block, u32::MAX)));
        self.live = [0; 2];
        self.spare = [0; 2];
        for &vreg in self.liveness.live_in(block).iter().chain(&function[block].parameters) {
            let class = function[vreg].class.index();
            self.live[class] += 1;
            let passes_through = self.last_use[vreg] == Some((block, u32::MAX));
            self.spare[class] =
                (self.spare[class] + i32::from(passes_through)).min(self.all[class] / SLACK_SHARE);
        }
    }

    fn step(&self, region: &Region, position: usize, inst: &Inst, before: Counts) -> Step {
        let last_use =
            |vreg| self.last_use[vreg].filter(|(block, _)| *block == region.block).map(|(_, at)| at as usize);
        let mut step =
            Step { picked: false, profile: before, births: [0; 2], dying: SmallVec::new(), deaths: [0; 2] };
        for vreg in inst.used().filter(|&vreg| last_use(vreg) < Some(region.range.end)) {
            let entry = (vreg, region.function[vreg].class.index());
            if !step.dying.contains(&entry) {
                step.dying.push(entry);
                step.profile[entry.1] -= i32::from(last_use(vreg) == Some(position));
            }
        }
        for vreg in inst.defined().filter(|&vreg| last_use(vreg).is_some()) {
            step.births[region.function[vreg].class.index()] += 1;
        }
        step.profile = [0, 1].map(|class| step.profile[class] + step.births[class]);
        step
    }

    /// The last node of `class` that may be picked even if it raises the pressure.
    fn horizon(&self, class: usize) -> Node {
        if self.live[class] >= self.budget[class] {
            return self.first_left;
        }
        let is_full = |step: &Step| !step.picked && step.profile[class] >= self.budget[class];
        self.nodes[self.first_left..]
            .iter()
            .position(is_full)
            .map_or(Node::MAX, |distance| self.first_left + distance)
    }

    /// Updates the profile for `node` going before all the others that are left.
    fn take(&mut self, graph: &Graph, node: Node) {
        self.nodes[node].picked = true;
        let births = self.nodes[node].births;
        self.shift(self.first_left..node, births);
        self.live = [0, 1].map(|class| self.live[class] + births[class]);
        for (vreg, class) in std::mem::take(&mut self.nodes[node].dying) {
            let mut left = graph
                .readers(vreg)
                .iter()
                .map(|&reader| reader as Node)
                .filter(|&reader| !self.nodes[reader].picked);
            let (last, first) = (left.next_back(), left.next());
            let mut one_fewer = [0; 2];
            one_fewer[class] = -1;
            self.shift(last.unwrap_or(self.first_left).min(node)..node, one_fewer);
            match last {
                None => self.live[class] -= 1,
                Some(last) if first.is_none_or(|first| first == last) => self.nodes[last].deaths[class] += 1,
                Some(_) => {}
            }
        }
        self.first_left += self.nodes[self.first_left..].iter().take_while(|step| step.picked).count();
    }

    fn shift(&mut self, nodes: std::ops::Range<Node>, change: Counts) {
        for step in &mut self.nodes[nodes] {
            step.profile = [0, 1].map(|class| step.profile[class] + change[class]);
        }
    }
}

impl Picker for Balanced<'_> {
    fn begin(&mut self, region: &Region, graph: &Graph) {
        self.by_latency.begin(region, graph);
        if region.range.start == 0 {
            self.start_block(region);
        }
        self.nodes.clear();
        self.first_left = 0;
        let (mut profile, mut peak) = (self.live, self.live);
        for position in region.range.clone() {
            let mut step = self.step(region, position, &region.block_insts[position], profile);
            for &(vreg, class) in &step.dying {
                step.deaths[class] += i32::from(graph.readers(vreg).first() == graph.readers(vreg).last());
            }
            profile = step.profile;
            peak = [0, 1].map(|class| peak[class].max(profile[class]));
            self.nodes.push(step);
        }
        let is_hot = region.function[region.block].frequency >= WORTH_A_SAVE;
        self.budget = [0, 1].map(|class| {
            if is_hot {
                self.all[class].max(peak[class] + self.spare[class])
            } else {
                peak[class].clamp(self.free[class], self.all[class])
            }
        });
    }

    fn pick(&mut self, graph: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        let horizons =
            if candidates.len() == 1 { [Node::MAX; 2] } else { [0, 1].map(|class| self.horizon(class)) };
        let nodes = &self.nodes;
        let fits = |node: Node| {
            (0..2).all(|class| {
                node <= horizons[class] || nodes[node].births[class] <= nodes[node].deaths[class]
            })
        };
        let (index, reason) = self.by_latency.pick_among(graph, candidates, fits);
        self.take(graph, candidates[index].node);
        (index, reason)
    }
}
