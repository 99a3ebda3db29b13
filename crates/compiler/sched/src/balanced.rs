//! Pressure-sensitive list scheduling (`balanced`): critical-path order, as far as a register budget allows.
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
use crate::{Candidate, Graph, Node, Picker, Region, schedule_blocks};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function, Liveness, Log, VReg};
use mcc_target::{PerClass, RegClass, RegSet, Target};
use smallvec::SmallVec;

/// How many values of each class are live.
type Pressure = PerClass<i32>;

/// In a block that runs less often than this, hiding a stall does not pay for saving another register.
const WORTH_A_SAVE: f32 = 2.0;

/// A loop that is already full would get no scheduling at all. It may take this share of the registers
/// from values that pass through it unchanged, since those cost a reload at most.
const SLACK_SHARE: i32 = 6;

/// As the position of a value's last use: it lives on after the block.
const LIVE_OUT: u32 = u32::MAX;

/// Schedules every block of `function`.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    let count = |set: RegSet| PerClass::from_fn(|class| (set & class.registers()).len() as i32);
    let mut picker = Balanced {
        by_latency: CriticalPath::new(target.core),
        liveness: Liveness::new(function, &function.cfg()),
        all: count(target.registers.set()),
        free: count(target.registers.set() - target.abi.preserved()),
        last_use: mcc_ir::table(function.vregs.len()),
        slack: Pressure::default(),
        live: Pressure::default(),
        budget: Pressure::default(),
        nodes: Vec::new(),
        first_left: 0,
    };
    schedule_blocks(function, target.core, &mut picker, log);
}

struct Balanced<'a> {
    by_latency: CriticalPath<'a>,
    liveness: Liveness,
    /// How many registers there are, and how many of them cost no save.
    all: Pressure,
    free: Pressure,
    /// The position of each value's last use in a block.
    last_use: SecondaryMap<VReg, Option<(Block, u32)>>,
    /// How far a hot block may go above the pressure of its old order.
    slack: Pressure,
    /// The pressure after the nodes picked so far.
    live: Pressure,
    budget: Pressure,
    nodes: Vec<NodePressure>,
    /// The first node that has not been picked.
    first_left: Node,
}

/// One node's effect on pressure.
#[derive(Default)]
struct NodePressure {
    is_picked: bool,
    /// The pressure after it, if all that are left run in their old order.
    profile: Pressure,
    /// Its results that something reads.
    births: Pressure,
    /// Its operands that die in this region.
    dying: SmallVec<[(VReg, RegClass); 3]>,
    /// The operands of which it is the last reader left.
    deaths: Pressure,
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
            let node = self.measure(region, graph, position, profile);
            profile = node.profile;
            peak = PerClass::from_fn(|class| peak[class].max(profile[class]));
            self.nodes.push(node);
        }
        let is_hot = region.function[region.block].frequency >= WORTH_A_SAVE;
        for class in RegClass::ALL {
            self.budget[class] = if is_hot {
                self.all[class].max(peak[class] + self.slack[class])
            } else {
                peak[class].clamp(self.free[class], self.all[class])
            };
        }
    }

    fn pick(&mut self, graph: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        let has_choice = candidates.len() > 1;
        let horizons = PerClass::from_fn(|class| if has_choice { self.horizon(class) } else { Node::MAX });
        let fits = |node: Node| {
            let NodePressure { births, deaths, .. } = &self.nodes[node];
            RegClass::ALL.into_iter().all(|class| node <= horizons[class] || births[class] <= deaths[class])
        };
        let (index, reason) = self.by_latency.pick_among(graph, candidates, fits);
        self.take(graph, candidates[index].node);
        (index, reason)
    }
}

impl Balanced<'_> {
    fn start_block(&mut self, region: &Region) {
        let Region { function, block, .. } = *region;
        for (position, inst) in region.block_insts.iter().enumerate() {
            for vreg in inst.used() {
                self.last_use[vreg] = Some((block, position as u32));
            }
        }
        for &vreg in self.liveness.live_out(block) {
            self.last_use[vreg] = Some((block, LIVE_OUT));
        }
        (self.live, self.slack) = Default::default();
        for &vreg in self.liveness.live_in(block).iter().chain(&function[block].parameters) {
            let class = function[vreg].class;
            self.live[class] += 1;
            let passes_through = self.last_use[vreg] == Some((block, LIVE_OUT));
            if passes_through && self.slack[class] < self.all[class] / SLACK_SHARE {
                self.slack[class] += 1;
            }
        }
    }

    /// What the instruction at `position` does to the pressure `before` it.
    fn measure(&self, region: &Region, graph: &Graph, position: usize, before: Pressure) -> NodePressure {
        let last_use = |vreg| match self.last_use[vreg] {
            Some((block, at)) if block == region.block => Some(at as usize),
            _ => None,
        };
        let (inst, mut node) =
            (&region.block_insts[position], NodePressure { profile: before, ..Default::default() });
        for vreg in inst.used() {
            let class = region.function[vreg].class;
            if last_use(vreg) < Some(region.range.end) && !node.dying.contains(&(vreg, class)) {
                node.dying.push((vreg, class));
                node.profile[class] -= i32::from(last_use(vreg) == Some(position));
                let is_only_reader = graph.readers(vreg).first() == graph.readers(vreg).last();
                node.deaths[class] += i32::from(is_only_reader);
            }
        }
        for vreg in inst.defined() {
            node.births[region.function[vreg].class] += i32::from(last_use(vreg).is_some());
        }
        node.profile = node.profile + node.births;
        node
    }

    /// The last node of `class` that may be picked even if it raises the pressure.
    fn horizon(&self, class: RegClass) -> Node {
        if self.live[class] >= self.budget[class] {
            return self.first_left;
        }
        let is_full = |node: &NodePressure| !node.is_picked && node.profile[class] >= self.budget[class];
        let distance = self.nodes[self.first_left..].iter().position(is_full);
        distance.map_or(Node::MAX, |distance| self.first_left + distance)
    }

    /// Updates the profile for `node` going before all the others that are left.
    fn take(&mut self, graph: &Graph, node: Node) {
        self.nodes[node].is_picked = true;
        // Its results are now live across every node that it overtakes.
        let births = self.nodes[node].births;
        for overtaken in &mut self.nodes[self.first_left..node] {
            overtaken.profile = overtaken.profile + births;
        }
        self.live = self.live + births;
        // Its operands now die at their last other reader, or at once.
        for (vreg, class) in std::mem::take(&mut self.nodes[node].dying) {
            let readers = graph.readers(vreg).iter().map(|&reader| reader as Node);
            let mut left = readers.filter(|&reader| !self.nodes[reader].is_picked);
            let (last, first) = (left.next_back(), left.next());
            for overtaken in &mut self.nodes[last.unwrap_or(self.first_left).min(node)..node] {
                overtaken.profile[class] -= 1;
            }
            match last {
                None => self.live[class] -= 1,
                Some(last) if first.is_none_or(|first| first == last) => self.nodes[last].deaths[class] += 1,
                Some(_) => {}
            }
        }
        self.first_left += self.nodes[self.first_left..].iter().take_while(|node| node.is_picked).count();
    }
}
