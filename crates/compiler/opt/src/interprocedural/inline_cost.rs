//! Which calls are worth inlining.
//!
//! The cost of a call is the number of instructions that inlining would add. It is found by
//! running through the callee with the constant arguments filled in, which skips what would
//! fold and the blocks that would die, and stops at the threshold. The threshold is higher
//! in a loop and lower on a cold path. A local function's only call costs nothing.

use crate::Context;
use crate::remarks::Obstacle;
use crate::simplify::fold::fold;
use crate::transform::edit::{edge_taken, split_address};
use mcc_ir::{BinaryOp, Block, Exit, Function, Inlining, Loops, Op, Type, UnaryOp, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;
use std::sync::Arc;

/// What a call costs beyond its arguments: the jump, and the registers saved around it.
const CALL_COST: i64 = 5;
const RECURSION_COST: i64 = 1 << 32;
/// The largest function that is moved into its only caller.
const MAX_CALLED_ONCE: usize = 3000;
/// Each function of a chain optimises all those inlined into it again, so such moves stop at this depth.
const MAX_DEPTH: u32 = 12;
/// Past this many instructions a caller takes only what does not make it grow.
const MAX_CALLER: usize = 12_000;
/// An inlined callee's slots take room even while the caller is in other calls.
/// A callee with more than this must fit the next limit.
const SMALL_FRAME: u64 = 128;
const MAX_FRAME: u64 = 16 * 1024;

/// Judges the calls of one caller, and keeps count of its growth.
pub struct Chooser<'a> {
    context: &'a Context<'a>,
    loops: Arc<Loops>,
    cold: FxHashSet<Block>,
    size: usize,
    frame: u64,
}

pub(super) fn size_of(function: &Function) -> usize {
    function.blocks.values().map(|data| data.insts.len() + data.terminator.edges.len()).sum()
}

fn frame_of(function: &Function) -> u64 {
    function.slots.values().fold(0, |sum, slot| sum.saturating_add(slot.size))
}

impl<'a> Chooser<'a> {
    pub fn new(caller: &Function, context: &'a Context<'a>) -> Chooser<'a> {
        let cfg = caller.cfg();
        let mut cold = FxHashSet::default();
        for &block in cfg.order() {
            let terminator = &caller[block].terminator;
            cold.extend((terminator.exit == Exit::Unreachable).then_some(block));
            let rare = terminator.edges.iter().filter(|edge| edge.unlikely).map(|edge| edge.target);
            cold.extend(rare.filter(|&target| cfg.predecessors(target).len() == 1));
        }
        let loops = cfg.loops();
        Chooser { context, loops, cold, size: size_of(caller), frame: frame_of(caller) }
    }

    /// Why not to inline `call`. If there is no reason, it counts as done.
    pub(crate) fn refusal(&mut self, caller: &Function, call: Value, callee: &Function) -> Option<Obstacle> {
        let refusal = if callee.attributes.inlining == Inlining::Always {
            None
        } else {
            self.objection(caller, call, callee)
        };
        if refusal.is_none() {
            self.size += size_of(callee);
            self.frame = self.frame.saturating_add(frame_of(callee));
        }
        refusal
    }

    fn objection(&self, caller: &Function, call: Value, callee: &Function) -> Option<Obstacle> {
        let frame = frame_of(callee);
        let has_room =
            !self.context.is_recursive(caller.symbol) && self.frame.saturating_add(frame) <= MAX_FRAME;
        if frame > SMALL_FRAME && !has_room {
            return Some("its variables would make the caller's frame too large".into());
        }
        let is_last_call =
            self.context.is_called_once(callee.symbol) && !self.context.is_recursive(callee.symbol);
        let is_cheap_to_move =
            size_of(callee) <= MAX_CALLED_ONCE && callee.attributes.inlined_depth < MAX_DEPTH;
        if is_last_call && self.size <= MAX_CALLER && is_cheap_to_move {
            return None;
        }
        let arguments = &caller[call].args[1..];
        let budget = self.threshold(caller[call].block.unwrap(), callee) + CALL_COST + arguments.len() as i64;
        let total = |limit| Estimate::new(caller, arguments, callee).total(limit);
        // The estimate stops at the budget, but a remark wants the whole of it.
        match total(budget) {
            cost if cost <= budget => return None,
            _ if !self.context.settings.logs_remarks => return Some("it is too large".into()),
            _ => {}
        }
        match total(RECURSION_COST) {
            cost if cost >= RECURSION_COST / 2 => Some("it is recursive".into()),
            cost => Some(Obstacle::too_large(
                "it would add about",
                cost.max(budget + 1) as u64,
                budget.max(0) as u64,
            )),
        }
    }

    fn threshold(&self, block: Block, callee: &Function) -> i64 {
        let settings = self.context.settings;
        let hinted = callee.attributes.inlining == Inlining::Hint;
        let base = i64::from(if hinted { settings.inline_hint_threshold } else { settings.inline_threshold });
        match self.loops.depth(block) {
            _ if self.size > MAX_CALLER || self.cold.contains(&block) => 0,
            _ if settings.optimise_for_size => base - CALL_COST / 2,
            0 => base,
            _ => base * 2,
        }
    }
}

/// What is known of a value of the callee at one call.
#[derive(Clone, Copy)]
enum Known {
    Constant(Op),
    /// An address in a slot of the caller, which may well end up in registers.
    InSlot,
}

struct Estimate<'a> {
    callee: &'a Function,
    known: FxHashMap<Value, Known>,
}

impl<'a> Estimate<'a> {
    fn new(caller: &Function, arguments: &[Value], callee: &'a Function) -> Estimate<'a> {
        let fact = |(&parameter, &argument): (&Value, &Value)| match caller[argument].op {
            op @ (Op::Int(_) | Op::Float(_) | Op::Symbol(_)) => Some((parameter, Known::Constant(op))),
            _ => matches!(caller[split_address(caller, argument).0].op, Op::Slot(_))
                .then_some((parameter, Known::InSlot)),
        };
        Estimate {
            callee,
            known: callee[Block::ENTRY].parameters.iter().zip(arguments).filter_map(fact).collect(),
        }
    }

    /// The cost of the callee, or the first running total that is over `budget`.
    fn total(mut self, budget: i64) -> i64 {
        let mut total = 0;
        let mut reached = FxHashSet::from_iter([Block::ENTRY]);
        let mut work = vec![Block::ENTRY];
        while let Some(block) = work.pop() {
            for &inst in &self.callee[block].insts {
                total += self.cost(inst);
                if total > budget {
                    return total;
                }
            }
            let terminator = &self.callee[block].terminator;
            let edges = match terminator.args.first().and_then(|&tested| self.constant(tested)) {
                Some(Op::Int(number)) if !terminator.edges.is_empty() => {
                    std::slice::from_ref(&terminator.edges[edge_taken(terminator, number)])
                }
                _ => &terminator.edges,
            };
            total += (edges.len() as i64 - 1).max(0);
            work.extend(edges.iter().map(|edge| edge.target).filter(|&target| reached.insert(target)));
        }
        total
    }

    fn constant(&self, value: Value) -> Option<Op> {
        match self.known.get(&value) {
            Some(&Known::Constant(op)) => Some(op),
            _ => Some(self.callee[value].op).filter(|op| op.is_constant()),
        }
    }

    fn cost(&mut self, value: Value) -> i64 {
        let inst = &self.callee[value];
        let constants: Option<SmallVec<[(Op, Type); 3]>> =
            inst.args.iter().map(|&arg| Some((self.constant(arg)?, self.callee[arg].ty))).collect();
        if let Some(result) = constants.and_then(|constants| fold(inst.op, inst.ty, &constants)) {
            self.known.insert(value, Known::Constant(result));
            return 0;
        }
        let in_slot = matches!(inst.args.first().and_then(|arg| self.known.get(arg)), Some(Known::InSlot));
        match inst.op {
            Op::Binary(BinaryOp::Offset) if self.constant(inst.args[1]).is_some() => {
                self.known.extend(in_slot.then_some((value, Known::InSlot)));
                0
            }
            Op::Load(_) | Op::Store(_) if in_slot => 0,
            Op::Unary(UnaryOp::SignExtend | UnaryOp::Truncate) | Op::Begin | Op::End => 0,
            Op::Copy { .. } | Op::Fill { .. } => CALL_COST,
            // Unrolling a recursion once gains little.
            Op::Call(_) if self.callee.callee(value) == Some(self.callee.symbol) => RECURSION_COST,
            // A call through a constant argument becomes direct, and may be inlined in turn.
            Op::Call(_) if self.known.contains_key(&inst.args[0]) => -2 * CALL_COST,
            Op::Call(_) => CALL_COST + inst.args.len() as i64 - 1,
            _ => 1,
        }
    }
}
