//! Code that every arm has, written once: hoisted before the branch, or sunk below the join.
//!
//! That saves room, and often leaves arms small enough for if-conversion:
//!
//! ```text
//! b1: store p, v1; jump b3            b1: jump b3(v1)
//! b2: store p, v2; jump b3     =>     b2: jump b3(v2)
//! b3:                                 b3(v3): store p, v3
//! ```

use crate::Context;
use crate::transform::edit::{append_all, prune, starts_cycle, use_counts};
use crate::transform::trail::note_merging;
use cranelift_entity::SecondaryMap;
use mcc_ir::{BinaryOp, Block, Cfg, Exit, Function, Op, Value};

/// How far into each arm to look for twins.
const WINDOW: usize = 12;
/// The most operands in which calls may differ and still merge.
const MAX_DIFFERENCES: usize = 2;

/// Hoists and sinks what the arms of a branch have in common. Returns whether there was any.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let (cfg, count) = (prune(function), function.insts().count());
    for &head in cfg.order().iter().rev() {
        if let (Exit::Branch, &[a, b]) = (&function[head].terminator.exit, cfg.successors(head))
            && [a, b].iter().all(|&arm| cfg.predecessors(arm).len() == 1)
        {
            hoist(function, head, a, b);
        }
    }
    function.sweep();
    let uses = use_counts(function);
    for &join in cfg.order() {
        let mut sunk = Vec::new();
        while let Some(inst) = sink_last(function, context, &cfg, &uses, join) {
            note_merging(function, inst);
            sunk.push(inst);
        }
        function[join].insts.splice(..0, sunk.into_iter().rev());
    }
    function.insts().count() != count
}

fn same_operation(function: &Function, a: Value, b: Value) -> bool {
    let (a, b) = (&function[a], &function[b]);
    match (a.op, b.op) {
        (Op::Call(x), Op::Call(y)) => {
            let signature = &function.signatures[x];
            *signature == function.signatures[y] && signature.results.len() <= 1 && !signature.returns_twice
        }
        (x, y) => x == y && a.ty == b.ty && x != Op::Second,
    }
}

/// The instructions near the start of `arm` that could run before it: pure ones, loads before any effect,
/// and an effect before anything else that touches memory. Their operands are not checked.
fn movable(function: &Function, arm: Block) -> impl Iterator<Item = (usize, Value)> {
    let (mut read, mut written) = (false, false);
    function[arm].insts.iter().copied().enumerate().take(WINDOW).filter(move |&(_, value)| {
        let op = function[value].op;
        let can_move = op.is_pure() || (!written && (!op.has_effect() || !read));
        written |= op.has_effect();
        read |= !op.is_pure();
        can_move
    })
}

fn hoist(function: &mut Function, head: Block, a: Block, b: Block) {
    for _ in 0..WINDOW {
        let are_twins = |x: Value, y: Value| {
            let mut operands = function[x].args.iter().zip(&function[y].args);
            same_operation(function, x, y)
                && operands.all(|(&p, &q)| function.resolve(p) == function.resolve(q))
        };
        let twins =
            movable(function, a).find_map(|x| Some((x, movable(function, b).find(|y| are_twins(x.1, y.1))?)));
        let Some(((a_place, kept), (b_place, dropped))) = twins else { break };
        function[a].insts.remove(a_place);
        function[b].insts.remove(b_place);
        function[kept].no_signed_wrap &= function[dropped].no_signed_wrap;
        function.replace(dropped, kept);
        note_merging(function, kept);
        append_all(function, head, &[kept]);
    }
}

/// If every way into `join` ends in much the same store or call, takes them out and returns one that does for all.
fn sink_last(
    function: &mut Function,
    context: &Context,
    cfg: &Cfg,
    uses: &SecondaryMap<Value, u32>,
    join: Block,
) -> Option<Value> {
    let arms = cfg.predecessors(join);
    if arms.len() < 2
        || starts_cycle(cfg, join)
        || arms.iter().any(|&arm| function[arm].terminator.exit != Exit::Jump)
    {
        return None;
    }
    let lasts: Vec<Value> =
        arms.iter().map(|&arm| function[arm].insts.last().copied()).collect::<Option<_>>()?;
    let model = lasts[0];
    let is_like_model = |&last: &Value| uses[last] == 0 && same_operation(function, model, last);
    if !matches!(function[model].op, Op::Store(_) | Op::Call(_)) || !lasts.iter().all(is_like_model) {
        return None;
    }
    // Assembly may need an operand to stay a constant.
    context.primitive(function, model).is_none().then_some(())?;
    let operands = |index: usize| lasts.iter().map(move |&last| (last, index));
    let differs =
        |&index: &usize| operands(index).any(|(last, i)| function[last].args[i] != function[model].args[i]);
    let differing: Vec<usize> = (0..function[model].args.len()).filter(differs).collect();
    // The address or callee stays plain to see, and a slot's address does not go into a parameter.
    let is_unfit = |(last, index): (Value, usize)| {
        let operand = function[last].args[index];
        let base = function.as_binary(operand, BinaryOp::Offset).map_or(operand, |(base, _)| base);
        index == 0
            || function[operand].ty != function[function[model].args[index]].ty
            || matches!(function[base].op, Op::Slot(_))
    };
    if differing.len() > MAX_DIFFERENCES || differing.iter().any(|&index| operands(index).any(is_unfit)) {
        return None;
    }

    for (&arm, &last) in arms.iter().zip(&lasts) {
        function[arm].insts.pop();
        for &index in &differing {
            let operand = function[last].args[index];
            function[arm].terminator.edges[0].args.push(operand);
        }
    }
    for index in differing {
        function[model].args[index] = function.add_parameter(join, function[function[model].args[index]].ty);
    }
    function[model].block = join.into();
    Some(model)
}
