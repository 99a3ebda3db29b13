//! The loops of a function, each with one edge in and one edge back.
//!
//! ```text
//! preheader -> header -> ... -> latch -> header
//! ```
//!
//! The preheader ends in a jump, so code put there runs once, and only if the loop does.

use crate::transform::clone::Cloner;
use crate::transform::edit::{keep_only_edge, prune, starts_cycle};
use crate::{Builder, Context};
use cranelift_entity::SecondaryMap;
use mcc_ir::{
    BinaryOp, Block, Cfg, Dominators, Edge, EdgeId, Exit, Function, Loop, LoopHint, Loops, Op, Site,
    Terminator, UnaryOp, Value,
};
use smallvec::SmallVec;
use std::fmt::Display;
use std::sync::Arc;

/// Loops nested deeper than this are left alone, which keeps the passes linear.
const DEEPEST: u32 = 12;

/// How many dominators of a loop are looked at to see whether it is cold.
const COLD_REACH: usize = 8;
/// How far back from a value that comes round to look for its last value.
const CHAIN_REACH: u32 = 4;

/// The control flow of a function that has loops.
pub(crate) struct Nest {
    pub cfg: Arc<Cfg>,
    pub dominators: Arc<Dominators>,
    loops: Arc<Loops>,
}

/// One loop. Blocks added since the [`Nest`] was made count as outside it.
#[derive(Clone, Copy)]
pub(crate) struct Shape<'a> {
    pub nest: &'a Nest,
    id: Loop,
    pub header: Block,
    /// The edge from the preheader.
    pub entry: EdgeId,
    /// The edge from the latch.
    pub back: EdgeId,
    /// In reverse postorder, those of inner loops too.
    pub blocks: &'a [Block],
    /// Whether it holds no other cycle, not even one with two ways in, so that `blocks` is a topological order.
    pub innermost: bool,
    /// Where, in reverse postorder, the first cycle within it starts. That one may never end.
    first_inner_cycle: Option<u32>,
}

impl Nest {
    /// Adds the preheaders and latches that are missing. Gives nothing if there is no loop.
    pub fn new(function: &mut Function) -> Option<Nest> {
        loop {
            if function.blocks.len() < 2 {
                return None;
            }
            let cfg = prune(function);
            if !cfg.order().iter().any(|&block| starts_cycle(&cfg, block)) {
                return None;
            }
            let (dominators, loops) = (cfg.dominators(), cfg.loops());
            for id in loops.iter() {
                let (back, entering): (SmallVec<[EdgeId; 2]>, SmallVec<[EdgeId; 2]>) = cfg
                    .incoming(loops[id].header)
                    .iter()
                    .copied()
                    .partition(|edge| loops.contains(id, edge.from));
                if entering.len() > 1 || function[entering[0].from].terminator.exit != Exit::Jump {
                    funnel(function, &entering);
                }
                if back.len() > 1 {
                    funnel(function, &back);
                }
            }
            if function.blocks.len() == cfg.block_count() {
                return Some(Nest { cfg, dominators, loops });
            }
        }
    }

    /// Every loop, inner ones first.
    pub fn shapes(&self) -> impl DoubleEndedIterator<Item = Shape<'_>> {
        self.loops.iter().filter(|&id| self.loops[id].depth <= DEEPEST).map(|id| self.shape(id))
    }

    /// The innermost loop that holds `block`.
    pub fn shape_of(&self, block: Block) -> Option<Shape<'_>> {
        self.loops.of(block).map(|id| self.shape(id))
    }

    /// The edges into `block`.
    pub fn edges_into(&self, block: Block) -> &[EdgeId] {
        self.cfg.incoming(block)
    }

    /// What each edge passes for `value`, if it is a parameter.
    pub fn arguments_for(&self, function: &Function, value: Value) -> Vec<Value> {
        let (Op::Parameter, Some(block)) = (function[value].op, function[value].block.expand()) else {
            return Vec::new();
        };
        let index =
            function[block].parameters.iter().position(|&it| it == value).expect("it is in its block");
        self.cfg.incoming(block).iter().map(|edge| edge.get(function).args[index]).collect()
    }

    fn shape(&self, id: Loop) -> Shape<'_> {
        let data = &self.loops[id];
        let edges = self.cfg.incoming(data.header);
        let inner = data.blocks[1..].iter().find(|&&block| starts_cycle(&self.cfg, block));
        Shape {
            nest: self,
            id,
            header: data.header,
            entry: edges[0],
            back: edges[1],
            blocks: &data.blocks,
            innermost: inner.is_none(),
            first_inner_cycle: inner.map(|&block| self.cfg.position(block)),
        }
    }
}

/// Leads `edges`, which have one target, through one new block.
fn funnel(function: &mut Function, edges: &[EdgeId]) {
    let middle = function.add_block();
    let mut onward = Edge { unlikely: false, ..edges[0].get(function).clone() };
    let mut differing = Vec::new();
    for index in 0..onward.args.len() {
        if edges.iter().any(|edge| edge.get(function).args[index] != onward.args[index]) {
            let old = function[onward.target].parameters[index];
            onward.args[index] = function.add_parameter(middle, function[old].ty);
            function[onward.args[index]].variable = function[old].variable;
            differing.push(index);
        }
    }
    function[middle].terminator = Terminator::jump(onward, function[edges[0].from].terminator.site);
    for edge in edges {
        let edge = edge.get_mut(function);
        (edge.target, edge.args) = (middle, differing.iter().map(|&index| edge.args[index]).collect());
    }
}

/// Whether arithmetic in the loop leads from `source` to `value`, in at most `depth` steps.
fn depends_on(function: &Function, shape: &Shape, value: Value, source: Value, depth: u32) -> bool {
    let leads = |&arg: &Value| arg == source || depends_on(function, shape, arg, source, depth - 1);
    match function[value].op {
        _ if depth == 0 || shape.is_invariant(function, value) => false,
        Op::Binary(_) | Op::Fma => function[value].args.iter().any(leads),
        // A sum that some trips skip is a chain too.
        Op::Parameter if function[value].block != shape.header.into() => {
            shape.nest.arguments_for(function, value).iter().filter(|&&arg| arg != source).any(leads)
        }
        _ => false,
    }
}

/// Roughly how many machine instructions `value` becomes.
pub(super) fn cost(function: &Function, value: Value) -> u32 {
    let inst = &function[value];
    match inst.op {
        Op::Binary(BinaryOp::Offset) if function.as_int(inst.args[1]).is_some() => 0,
        Op::Compare(condition) => condition.is_float().into(),
        Op::Unary(UnaryOp::SignExtend | UnaryOp::Truncate) | Op::Alias | Op::Begin | Op::End => 0,
        Op::Scope | Op::Apart => 0,
        Op::Unary(UnaryOp::ZeroExtend | UnaryOp::SignExtend8 | UnaryOp::SignExtend16) | Op::Select => 2,
        Op::Binary(op) if op.is_division() => 4,
        Op::Call(_) => 2 + inst.args.len() as u32,
        Op::Copy { size, .. } | Op::Fill { size, .. } => (size / 4).clamp(1, 16) as u32,
        _ => 1,
    }
}

impl<'a> Shape<'a> {
    pub fn preheader(&self) -> Block {
        self.entry.from
    }

    /// A builder for the preheader, whose code counts as part of the loop's test.
    pub fn builder<'f>(&self, function: &'f mut Function, context: &'f Context<'f>) -> Builder<'f> {
        Builder::new(function, context, self.preheader(), self.site(function))
    }

    /// The place of the loop's test in the source.
    pub fn site(&self, function: &Function) -> Site {
        function[self.latch()].terminator.site
    }

    /// Logs that `pass` has done what `text` says to this loop.
    pub fn remark(&self, function: &mut Function, context: &Context, pass: &'static str, text: impl Display) {
        context.did(function, pass, self.site(function), text);
    }

    /// What pragmas say of this loop.
    pub fn hint(&self, function: &Function, context: &Context) -> LoopHint {
        // A branch of the header that stays in the loop may be the guard of an inner loop, with that one's hint.
        let tests_at_top =
            function[self.header].terminator.edges.iter().any(|edge| !self.contains(edge.target));
        let hint_of =
            |block: Block| context.module.loop_hints.get(&function[block].terminator.site.span).copied();
        hint_of(self.latch()).or_else(|| hint_of(self.header).filter(|_| tests_at_top)).unwrap_or_default()
    }

    /// How many times the usual number of copies it may get.
    pub fn scale(&self, function: &Function) -> u32 {
        function.attributes.loop_scales.at(self.site(function))
    }

    /// How many instructions copying may make of it.
    pub fn budget(&self, function: &Function, context: &Context) -> u32 {
        context.settings.unroll_budget * self.scale(function)
    }

    /// How many copies of it a trip may hold. More would leave too many trips over.
    pub fn most_copies(&self, function: &Function, context: &Context) -> u32 {
        context.settings.most_copies * self.scale(function).min(2)
    }

    /// The loop round this one.
    pub fn parent(&self) -> Option<Shape<'a>> {
        self.nest.loops[self.id].parent.map(|id| self.nest.shape(id))
    }

    pub fn latch(&self) -> Block {
        self.back.from
    }

    pub fn contains(&self, block: Block) -> bool {
        self.nest.loops.contains(self.id, block)
    }

    /// The blocks that are in no inner loop.
    pub fn own_blocks(&self) -> impl Iterator<Item = Block> + use<'a> {
        let (loops, id) = (&self.nest.loops, self.id);
        self.blocks.iter().copied().filter(move |&block| loops.of(block) == Some(id))
    }

    /// Whether `value` is defined outside the loop.
    pub fn is_invariant(&self, function: &Function, value: Value) -> bool {
        function[value].block.expand().is_none_or(|block| !self.contains(block))
    }

    /// Whether `block` runs in every iteration that goes round.
    pub fn runs_every_trip(&self, block: Block) -> bool {
        self.nest.dominators.dominates(block, self.latch())
    }

    /// Whether `block` runs once the loop is entered, provided that its calls return. `exits` are the loop's.
    pub fn is_sure_to_run(&self, block: Block, exits: &[EdgeId]) -> bool {
        self.runs_every_trip(block)
            && self.first_inner_cycle.is_none_or(|inner| self.nest.cfg.position(block) <= inner)
            && exits.iter().all(|exit| self.nest.dominators.dominates(block, exit.from))
    }

    /// The same loop, knowing that the inner loops with these `headers` are sure to end.
    pub fn past_finite_loops(self, headers: &SecondaryMap<Block, bool>) -> Shape<'a> {
        let cfg = &self.nest.cfg;
        let endless = self.blocks[1..].iter().find(|&&block| starts_cycle(cfg, block) && !headers[block]);
        Shape { first_inner_cycle: endless.map(|&block| cfg.position(block)), ..self }
    }

    /// Every instruction.
    pub fn insts<'f>(&self, function: &'f Function) -> impl Iterator<Item = Value> + use<'a, 'f> {
        self.blocks.iter().flat_map(|&block| function[block].insts.iter().copied())
    }

    /// The edges that leave the loop.
    pub fn exits(&self, function: &Function) -> Vec<EdgeId> {
        let edges = self.blocks.iter().flat_map(|&from| {
            (0..function[from].terminator.edges.len()).map(move |index| EdgeId { from, index })
        });
        edges.filter(|edge| !self.contains(edge.get(function).target)).collect()
    }

    /// The edge out of the latch, if that ends in a branch that may leave the loop.
    pub fn latch_exit(&self, function: &Function) -> Option<EdgeId> {
        let other = EdgeId { index: self.back.index ^ 1, ..self.back };
        (function[self.latch()].terminator.exit == Exit::Branch && !self.contains(other.get(function).target))
            .then_some(other)
    }

    /// Whether the loop is reached only by an edge that is seldom taken.
    pub fn is_cold(&self, function: &Function) -> bool {
        let above = std::iter::successors(Some(self.header), |&block| self.nest.dominators.parent(block));
        let is_rare =
            |edges: &[EdgeId]| !edges.is_empty() && edges.iter().all(|edge| edge.get(function).unlikely);
        above.take(COLD_REACH).any(|block| is_rare(self.nest.cfg.incoming(block)))
    }

    /// How many copies of the loop could run side by side, with all their floating-point variables in registers.
    pub fn copies_that_fit(&self, function: &Function) -> u32 {
        // The other registers hold what a trip loads.
        const REGISTERS: usize = 24;
        let variables = function[self.header].parameters.iter().filter(|&&it| function[it].ty.is_float());
        (REGISTERS / variables.count().max(1)).max(1) as u32
    }

    /// Whether a floating-point result goes into its own next value, as in a sum.
    pub fn has_float_chain(&self, function: &Function) -> bool {
        let mut carried = function[self.header].parameters.iter().zip(&self.back.get(function).args);
        carried.any(|(&parameter, &next)| {
            function[parameter].ty.is_float() && depends_on(function, self, next, parameter, CHAIN_REACH)
        })
    }

    pub fn has_call(&self, function: &Function) -> bool {
        self.insts(function).any(|value| matches!(function[value].op, Op::Call(_)))
    }

    /// Roughly how many machine instructions the loop is.
    pub fn size(&self, function: &Function) -> u32 {
        let edges: usize = self.blocks.iter().map(|&block| function[block].terminator.edges.len() - 1).sum();
        self.insts(function).map(|value| cost(function, value)).sum::<u32>() + edges as u32
    }

    /// Makes `count` copies of the body, each leading on to the next; straight on unless it `keeps_tests`.
    /// Returns the first header, and the back edge of the last copy, which `cloner` then describes.
    /// That edge still leads to its own copy's header.
    pub fn chain_copies(
        &self,
        function: &mut Function,
        cloner: &mut Cloner,
        count: u32,
        keeps_tests: bool,
        copies: &mut Vec<(Value, Value)>,
    ) -> (Block, EdgeId) {
        let mut ends: Option<(Block, EdgeId)> = None;
        for _ in 0..count {
            cloner.duplicate(function, self.blocks);
            copies.extend_from_slice(cloner.pairs());
            let header = cloner.block(self.header);
            if let Some((_, previous)) = ends {
                previous.get_mut(function).target = header;
                if !keeps_tests {
                    keep_only_edge(function, previous.from, previous.index);
                }
            }
            ends = Some((
                ends.map_or(header, |ends| ends.0),
                EdgeId { from: cloner.block(self.latch()), ..self.back },
            ));
        }
        ends.expect("there is at least one copy")
    }
}
