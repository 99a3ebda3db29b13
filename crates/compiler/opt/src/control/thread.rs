//! Jump threading: where the way into a block settles its branch, go straight to the outcome.
//!
//! The edge gets its own copy of the block, which ends in a jump. What settles a branch is
//! a constant or a range passed for a parameter, or an earlier test of the same values:
//!
//! ```text
//! b1: jump b3(1)
//! b2: jump b3(v0)                   =>      b1: jump b4
//! b3(v1): branch v1, b4, b5                 b2: branch v0, b4, b5
//! ```
//!
//! [`run`] copies single blocks, and never a loop's header, so loops keep their shape. It leaves
//! to [if-conversion](super::if_convert) a cheap choice of which only one side settles the branch after it.
//! [`run_on_switches`] copies the whole path from where a state machine sets its next
//! state, round the loop, to the switch on it. That makes cycles with several ways in, so it runs late.

use super::if_convert::would_convert;
use crate::Context;
use crate::analysis::range::Range;
use crate::simplify::knowledge::Knowledge;
use crate::transform::clone::Cloner;
use crate::transform::edit::{Flow, edge_taken, keep_only_edge, starts_cycle};
use crate::transform::ssa::merge_copies;
use mcc_ir::{BinaryOp, Block, Condition, EdgeId, Exit, Function, Op, UnaryOp, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

/// How much one copy may hold.
#[derive(Clone, Copy)]
struct Limits {
    insts: usize,
    blocks: usize,
}

const ONE_BLOCK: Limits = Limits { insts: 6, blocks: 1 };
const ONE_BLOCK_FOR_SIZE: Limits = Limits { insts: 1, blocks: 1 };
const STATE_MACHINE: Limits = Limits { insts: 16, blocks: 6 };
/// A state machine with more states than this keeps its switch.
const MAX_STATES: usize = 32;
/// How many dominating branches are consulted, and how deep a condition is evaluated.
const LOOK_BACK: usize = 6;
const DEPTH: u32 = 4;

/// Threads edges through single blocks.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let limits = if context.settings.optimise_for_size { ONE_BLOCK_FOR_SIZE } else { ONE_BLOCK };
    thread(function, context, limits, |exit| matches!(exit, Exit::Branch | Exit::Switch(_)))
}

/// Threads the transitions of state machines.
pub fn run_on_switches(function: &mut Function, context: &Context) -> bool {
    let is_small_switch = |exit: &Exit| matches!(exit, Exit::Switch(cases) if cases.len() <= MAX_STATES);
    !context.settings.optimise_for_size && thread(function, context, STATE_MACHINE, is_small_switch)
}

/// Some blocks in a row, as the edge that leaves each. The last edge is the outcome.
type Path = SmallVec<[(Block, usize); 6]>;

/// Returns whether it changed anything.
fn thread(
    function: &mut Function,
    context: &Context,
    limits: Limits,
    is_wanted: impl Fn(&Exit) -> bool,
) -> bool {
    if function.calls_returns_twice()
        || !function.blocks.values().any(|data| is_wanted(&data.terminator.exit))
    {
        return false;
    }
    let flow = Flow::new(function);
    let mut finder = Finder {
        knowledge: Knowledge::for_all_of(function),
        function,
        flow: &flow,
        limits,
        way: Vec::new(),
        steps: 0,
        found: Vec::new(),
    };
    for &block in flow.cfg.order() {
        if is_wanted(&finder.function[block].terminator.exit) {
            finder.steps = flow.cfg.incoming(block).len() + 8 * MAX_STATES;
            let earlier = finder.found.len();
            finder.search(block, block, 0);
            // Settling only one side of a choice would keep a branch where a select could do.
            let is_half = limits.blocks == 1
                && finder.found.len() == earlier + 1
                && flow.cfg.incoming(block).len() == 2;
            let is_choice = |head| would_convert(finder.function, context, &flow.cfg, head, block);
            if is_half && flow.dominators.parent(block).is_some_and(is_choice) {
                finder.found.pop();
            }
        }
    }
    let found = finder.found;

    // Every copy is made before any edge moves, so all are copies of the same graph.
    let (mut cloner, mut copies, mut heads) = (Cloner::default(), Vec::new(), FxHashMap::default());
    for (_, path) in &found {
        heads.entry(path).or_insert_with(|| {
            let head = copy_path(function, &mut cloner, path);
            copies.extend_from_slice(cloner.pairs());
            head
        });
    }
    for (entry, path) in &found {
        entry.get_mut(function).target = heads[path];
    }
    if !found.is_empty() {
        merge_copies(function, &copies);
    }
    !found.is_empty()
}

/// Copies the blocks of `path`, such that any edge off it leads back to the originals. Returns the first.
fn copy_path(function: &mut Function, cloner: &mut Cloner, path: &Path) -> Block {
    let blocks: SmallVec<[Block; 6]> = path.iter().map(|step| step.0).collect();
    cloner.duplicate(function, &blocks);
    for (place, &(block, onward)) in path.iter().enumerate() {
        let is_last = place + 1 == path.len();
        for index in (0..function[block].terminator.edges.len()).filter(|&index| is_last || index != onward) {
            function[cloner.block(block)].terminator.edges[index].target =
                function[block].terminator.edges[index].target;
        }
        if is_last {
            keep_only_edge(function, cloner.block(block), onward);
        }
    }
    cloner.block(blocks[0])
}

struct Finder<'a> {
    function: &'a mut Function,
    flow: &'a Flow,
    limits: Limits,
    knowledge: Knowledge,
    /// The edges by which the branch is reached, the latest first. The last is the way into the path.
    way: Vec<EdgeId>,
    /// How many more edges may be tried for this branch.
    steps: usize,
    found: Vec<(EdgeId, Path)>,
}

impl Finder<'_> {
    /// Tries each edge into `head`, the first block of a path to `last` that costs `spent` without it.
    fn search(&mut self, head: Block, last: Block, spent: usize) {
        let costs = |&&inst: &&Value| match self.function[inst].op {
            Op::Unary(UnaryOp::SignExtend) => false,
            _ => self.function.as_binary_with_int(inst, BinaryOp::Offset).is_none(),
        };
        let spent = spent + self.function[head].insts.iter().filter(costs).count();
        let is_single = self.limits.blocks == 1;
        let edges = self.flow.cfg.incoming(head);
        if spent > self.limits.insts || (is_single && (edges.len() < 2 || starts_cycle(&self.flow.cfg, head)))
        {
            return;
        }
        for &edge in edges {
            let Some(steps) = self.steps.checked_sub(1) else { return };
            self.steps = steps;
            self.way.push(edge);
            let is_new =
                edge.from != last && self.way.iter().filter(|other| other.from == edge.from).count() == 1;
            if let Some(outcome) = self.outcome(last) {
                let steps = self.way.iter().rev().skip(1).map(|edge| (edge.from, edge.index));
                self.found.push((edge, steps.chain([(last, outcome)]).collect()));
            } else if self.way.len() < self.limits.blocks && is_new && !self.has_switch(edge.from) {
                self.search(edge.from, last, spent);
            }
            self.way.pop();
        }
    }

    fn has_switch(&self, block: Block) -> bool {
        matches!(self.function[block].terminator.exit, Exit::Switch(_))
    }

    /// The edge that `last` takes when it is reached by the current way.
    fn outcome(&mut self, last: Block) -> Option<usize> {
        let tested = self.function[last].terminator.args[0];
        if self.depends_on_earlier(tested, 0, DEPTH) {
            self.assume_way_in();
        }
        let number = match self.function[last].terminator.exit {
            Exit::Branch => self.truth(tested).map(i64::from),
            _ => self.range(tested, 0, DEPTH).constant(),
        };
        self.knowledge.forget_since(0);
        Some(edge_taken(&self.function[last].terminator, number?))
    }

    /// Whether [`Finder::range`] would ask about a value from before the path. If not, no earlier test matters.
    fn depends_on_earlier(&self, value: Value, step: usize, depth: u32) -> bool {
        let (value, step) = self.trace(value, step);
        let inst = &self.function[value];
        if step == self.way.len() {
            return !inst.op.is_constant();
        }
        inst.op.is_pure()
            && depth > 0
            && inst.args.iter().any(|&arg| self.depends_on_earlier(arg, step, depth - 1))
    }

    /// Assumes the outcomes of the branches that lead to the path.
    fn assume_way_in(&mut self) {
        let Some(&entry) = self.way.last() else { return };
        let above = std::iter::successors(Some(entry.from), |&block| self.flow.dominators.parent(block));
        for block in above.take(LOOK_BACK) {
            if let &[only] = self.flow.cfg.incoming(block) {
                self.knowledge.assume_edge(self.function, only);
            }
        }
        self.knowledge.assume_edge(self.function, entry);
    }

    /// Follows `value`, as seen after `way[step]`, back through the path's parameters. Gives the step
    /// after which it is computed, which is the length of the way if that is before the path.
    fn trace(&self, mut value: Value, step: usize) -> (Value, usize) {
        for (step, edge) in self.way.iter().enumerate().skip(step) {
            let edge = edge.get(self.function);
            if self.function[value].block == edge.target.into() {
                match self.function[edge.target].parameters.iter().position(|&parameter| parameter == value) {
                    Some(place) => value = edge.args[place],
                    None => return (value, step),
                }
            }
        }
        (value, self.way.len())
    }

    fn truth(&mut self, value: Value) -> Option<bool> {
        match self.trace(value, 0) {
            (earlier, step) if step == self.way.len() && !self.function[earlier].op.is_constant() => {
                self.knowledge.truth(self.function, earlier)
            }
            _ => self.range(value, 0, DEPTH).decide(Condition::NotEqual, Range::exactly(0)),
        }
    }

    fn range(&self, value: Value, step: usize, depth: u32) -> Range {
        let (value, step) = self.trace(value, step);
        let inst = &self.function[value];
        match inst.op {
            _ if step == self.way.len() => return self.knowledge.range(self.function, value),
            Op::Load(access) => return Range::loaded(access.memory, inst.ty),
            op if !op.is_pure() || !inst.ty.is_int() || depth == 0 => return Range::full(inst.ty),
            Op::Compare(condition) if !condition.is_float() => {
                let [(a, a_step), (b, b_step)] = [0, 1].map(|index| self.trace(inst.args[index], step));
                let are_earlier = a_step.min(b_step) == self.way.len();
                if let Some(holds) =
                    self.knowledge.decide(self.function, condition, a, b).filter(|_| are_earlier)
                {
                    return Range::exactly(holds.into());
                }
            }
            _ => {}
        }
        let operands: SmallVec<[Range; 3]> =
            inst.args.iter().map(|&arg| self.range(arg, step, depth - 1)).collect();
        Range::of_operation(inst.op, inst.ty, inst.no_signed_wrap, &operands)
    }
}
