//! What runs just before and after a block, as far as the frequencies can tell.
//!
//! On a core that issues two a cycle, most blocks are too short to be timed alone. The branch that falls
//! into one may leave half a cycle, a load may still be in flight, and the next block may wait for a result.

use super::code::{self, falls_through};
use crate::engine::{Action, Profile, UNHURRIED};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function};
use mcc_target::{Core, Reg};
use mcc_timing::{Cycle, Ready, is_alu};
use smallvec::SmallVec;

/// A path before or after a block is followed for this many instructions.
const REACH: usize = 16;
/// How many trips a loop gets to settle.
const SETTLING: usize = 3;
/// How many are then timed together, since a steady state may take two or three to repeat.
pub const TRIPS: Cycle = 6;

/// The likeliest two of a block's edges in one direction, each with its frequency, the likelier first.
type Edges = SmallVec<[(Block, f32); 3]>;

/// The likely edges of a function, and the actions of its blocks.
pub struct Paths<'a> {
    core: &'a Core,
    predecessors: SecondaryMap<Block, Edges>,
    successors: SecondaryMap<Block, Edges>,
    /// Empty until they are asked for.
    actions: SecondaryMap<Block, Vec<Action>>,
}

/// Actions in the order that they run. `None` stands for a break in fetching.
type Path = Vec<Option<Action>>;

/// The ways into and out of one block, each with its frequency, the likeliest first.
pub struct Surroundings<'a> {
    entries: Vec<(Profile<'a>, f32)>,
    exits: Vec<(Path, f32)>,
    /// Whether it branches to itself. Then nothing else counts.
    pub is_loop: bool,
}

impl<'a> Paths<'a> {
    pub fn new(function: &Function, core: &'a Core) -> Paths<'a> {
        let mut ways_in = SecondaryMap::<Block, u32>::new();
        function.blocks.values().flat_map(|data| &data.successors).for_each(|&next| ways_in[next] += 1);
        let (predecessors, successors, actions) = Default::default();
        let mut paths = Paths { core, predecessors, successors, actions };
        for (block, data) in &function.blocks {
            // An edge that is the only way into its block runs as often as that. The others share the rest.
            let most = |next: &Block| function[*next].frequency.min(data.frequency);
            let sum = |is_sole: bool| -> f32 {
                data.successors.iter().filter(|&&next| (ways_in[next] == 1) == is_sole).map(most).sum()
            };
            let share = (data.frequency - sum(true)).max(0.0) / sum(false).max(f32::MIN_POSITIVE);
            for next in &data.successors {
                let frequency = most(next) * if ways_in[*next] == 1 { 1.0 } else { share.min(1.0) };
                add_edge(&mut paths.successors[block], *next, frequency);
                add_edge(&mut paths.predecessors[*next], block, frequency);
            }
        }
        paths
    }

    /// The actions of `block`. They must be kept in the order of its instructions.
    pub fn actions(&mut self, function: &Function, block: Block) -> &mut Vec<Action> {
        if self.actions[block].is_empty() {
            self.actions[block] = code::actions(function, block);
        }
        &mut self.actions[block]
    }

    pub fn around(&mut self, function: &Function, block: Block) -> Surroundings<'a> {
        let is_loop = function[block].successors.contains(&block);
        let (mut entries, mut exits) = (Vec::new(), Vec::new());
        for (from, frequency) in self.predecessors[block].clone().into_iter().filter(|_| !is_loop) {
            let mut profile = Profile::idle(self.core);
            self.path_to(function, from, block).iter().for_each(|step| follow(&mut profile, step));
            entries.push((profile, frequency));
        }
        for (to, frequency) in self.successors[block].clone().into_iter().filter(|_| !is_loop) {
            exits.push((self.path_from(function, block, to), frequency));
        }
        entries.extend(entries.is_empty().then(|| (Profile::idle(self.core), 1.0)));
        exits.extend(exits.is_empty().then(|| (vec![None], 1.0)));
        Surroundings { entries, exits, is_loop }
    }

    /// The likeliest path that ends with the edge from `from` to `to`.
    fn path_to(&mut self, function: &Function, mut from: Block, mut to: Block) -> Path {
        let mut path = Path::new();
        while path.len() < REACH {
            path.extend((!falls_through(function, from, to)).then_some(None));
            path.extend(self.actions(function, from).iter().rev().take(2 * REACH).cloned().map(Some));
            let Some(&(earlier, _)) = self.predecessors[from].first() else { break };
            (from, to) = (earlier, from);
        }
        path.reverse();
        path
    }

    /// The likeliest path that starts with that edge.
    fn path_from(&mut self, function: &Function, mut from: Block, mut to: Block) -> Path {
        let mut path = Path::new();
        while path.len() < REACH {
            path.extend((!falls_through(function, from, to)).then_some(None));
            path.extend(self.actions(function, to).iter().take(REACH).cloned().map(Some));
            let Some(&(later, _)) = self.successors[to].first() else { break };
            (from, to) = (to, later);
        }
        path
    }
}

fn add_edge(edges: &mut Edges, block: Block, frequency: f32) {
    edges.insert(edges.partition_point(|edge| edge.1 >= frequency), (block, frequency));
    edges.truncate(2);
}

fn follow(profile: &mut Profile, step: &Option<Action>) {
    match step {
        Some(action) => _ = profile.issue(action),
        None => profile.break_off(),
    }
}

fn go_round(profile: &mut Profile, actions: &[Action], trips: usize) {
    for _ in 0..trips {
        profile.run(actions);
        profile.break_off();
    }
}

impl<'a> Surroundings<'a> {
    /// How the core most likely stands when the block, which has these `actions`, begins.
    pub fn entry(&self, actions: &[Action]) -> Profile<'a> {
        let mut profile = self.entries[0].0.clone();
        go_round(&mut profile, actions, if self.is_loop { SETTLING } else { 0 });
        profile
    }

    /// The cycles that [`TRIPS`] trips of a loop take in the steady state.
    pub fn steady_cycles(&self, actions: &[Action]) -> Cycle {
        let mut profile = self.entry(actions);
        let start = profile.cycle();
        go_round(&mut profile, actions, TRIPS as usize);
        profile.cycle() - start
    }

    /// A figure that falls as `actions` get through the block and what follows sooner, over all ways in and out.
    pub fn judge(&self, actions: &[Action]) -> f64 {
        if self.is_loop {
            return self.steady_cycles(actions) as f64;
        }
        let mut sum = 0.0;
        for (entry, ins) in &self.entries {
            let mut through = entry.clone();
            through.run(actions);
            for (path, outs) in &self.exits {
                let mut profile = through.clone();
                path.iter().for_each(|step| follow(&mut profile, step));
                sum += f64::from(*ins) * f64::from(*outs) * profile.position() as f64;
            }
        }
        sum
    }

    /// The likeliest path after the first `done` of the block's `actions`.
    pub fn sequel<'b>(&'b self, actions: &'b [Action], done: usize) -> Vec<Option<&'b Action>> {
        let exit = self.exits[0].0.iter().map(Option::as_ref);
        let again = actions.iter().filter(|_| self.is_loop).map(Some);
        actions[done..].iter().map(Some).chain(exit).chain(again).take(2 * REACH).collect()
    }
}

/// For each register, by when it must reach its late and its early time so as not to hold up `path` on an idle core.
pub fn deadlines(core: &Core, path: &[Option<&Action>]) -> [Ready; Reg::COUNT] {
    let (mut profile, mut issued) = (Profile::idle(core), Vec::with_capacity(path.len()));
    for step in path {
        match step {
            Some(action) if action.is_call => break,
            Some(action) => issued.push((*action, profile.issue(action).0)),
            None => profile.break_off(),
        }
    }
    let mut deadlines = [UNHURRIED; Reg::COUNT];
    for (action, cycle) in issued.into_iter().rev() {
        let own = action
            .result
            .map_or(UNHURRIED, |it| std::mem::replace(&mut deadlines[usize::from(it)], UNHURRIED));
        let must_be_early = is_alu(action.class) && own.early < cycle + Cycle::from(core.late_alu_latency());
        for &(name, is_late) in &action.inputs {
            let deadline = &mut deadlines[usize::from(name)];
            deadline.late = cycle;
            if must_be_early || !is_late {
                deadline.early = cycle;
            }
        }
    }
    deadlines
}
