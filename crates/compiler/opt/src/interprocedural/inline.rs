//! Inlining: a call is replaced by a copy of the callee's body.
//!
//! It runs bottom-up, so the callee is already optimised and has its own calls inlined;
//! [`super::inline_cost`] chooses the calls. An aggregate argument is copied to a new slot,
//! as the call would have done. What `restrict` promised is [kept](super::restrict) in loops.
//! The callee's slots are marked as alive only during the copy, so that they can share room with others.

use super::inline_cost::{Chooser, size_of};
use super::restrict::with_promises;
use crate::remarks::Obstacle;
use crate::transform::clone::Cloner;
use crate::transform::edit::{append_all, prune};
use crate::{Context, Pass, Settings, Stage, optimise};
use cranelift_entity::EntityRef;
use mcc_ir::{
    Args, Block, Edge, Exit, Function, Inlining, Inst, Module, Op, Parameter, Slot, Terminator, Type, Value,
};

/// Inlines the calls that are worth it.
pub fn run(function: &mut Function, context: &Context) -> bool {
    let calls_before = function.inlined_calls.len();
    if context.settings.inlines {
        inline_worthy(function, context);
    } else {
        run_required(function, context);
    }
    function.inlined_calls.len() > calls_before
}

/// Whether some call goes through a pointer, which simplifying may make direct. It changes nothing.
pub fn has_indirect_call(function: &mut Function, _: &Context) -> bool {
    function.insts().any(|inst| matches!(function[inst].op, Op::Call(_)) && function.callee(inst).is_none())
}

fn inline_worthy(function: &mut Function, context: &Context) {
    let mut decisions = Vec::new();
    if function.insts().any(|inst| function.callee(inst).is_some_and(|symbol| context.body(symbol).is_some()))
    {
        let mut chooser = Chooser::new(function, context);
        inline_chosen(function, context, |function, call| {
            let symbol = function.callee(call)?;
            let callee = context.body(symbol)?;
            let verdict = obstacle_to_copying(function, call, callee)
                .or_else(|| chooser.refusal(function, call, callee));
            let is_chosen = verdict.is_none();
            decisions.push((function[call].site, symbol, verdict));
            is_chosen.then_some(callee)
        });
    }
    for (site, symbol, verdict) in decisions {
        let name = context.module.name(symbol);
        match verdict {
            None => context.did(function, "inline", site, format_args!("inlined `{name}`")),
            Some(obstacle) => {
                context.missed(function, "inline", site, format_args!("did not inline `{name}`"), obstacle)
            }
        }
    }
}

/// Inlines a small function into itself, once. Its calls are then half as many, and the first test of each
/// level, which often ends the recursion, is made without one.
pub fn run_on_recursion(function: &mut Function, context: &Context) -> bool {
    let is_own = |&call: &Value| {
        function.callee(call) == Some(function.symbol) && can_inline(function, call, function)
    };
    let (calls, size) = (function.insts().filter(is_own).count(), size_of(function));
    let settings = context.settings;
    // With slots, each frame would hold those of levels that it may never reach.
    let is_wanted = settings.inlines
        && (1..=settings.inline_hint_threshold as usize).contains(&(calls * size))
        && !function.uses().any(|value| matches!(function[value].op, Op::Slot(_)))
        && !context.may_be_replaced(function.symbol);
    if is_wanted {
        context.did(function, "inline", function.span.into(), "inlined the function into itself, once");
        let body = function.clone();
        inline_chosen(function, context, |function, call| {
            (function.callee(call) == Some(body.symbol) && can_inline(function, call, &body)).then_some(&body)
        });
        // What `restrict` promised was for one level.
        function.attributes.restrict.clear();
    }
    is_wanted
}

/// Inlines only the calls of `always_inline` functions.
pub fn run_required(function: &mut Function, context: &Context) {
    inline_chosen(function, context, |function, call| {
        inlinable_callee(function, context, call)
            .filter(|callee| callee.attributes.inlining == Inlining::Always)
    });
}

/// [`run_required`] for a whole module, at no cost if it has no such function.
pub fn run_required_on_module(module: &mut Module, settings: &Settings) {
    if module.functions.iter().any(|function| function.attributes.inlining == Inlining::Always) {
        optimise(module, &[Stage::BottomUp(&[Pass::new("inline-required", run_required)])], settings, &());
    }
}

/// The body that `call` runs, if a copy of it would do the same.
fn inlinable_callee<'a>(function: &Function, context: &'a Context, call: Value) -> Option<&'a Function> {
    context.body(function.callee(call)?).filter(|callee| can_inline(function, call, callee))
}

fn can_inline(function: &Function, call: Value, callee: &Function) -> bool {
    obstacle_to_copying(function, call, callee).is_none()
}

/// Why a copy of `callee` would not do the same as `call`, if it would not.
fn obstacle_to_copying(function: &Function, call: Value, callee: &Function) -> Option<Obstacle> {
    let Op::Call(signature) = function[call].op else { return Some("it is no call".into()) };
    let (signature, attributes) = (&function.signatures[signature], &callee.attributes);
    let reason = if attributes.inlining == Inlining::Never {
        "it is declared `noinline`"
    } else if signature.variadic_from.is_some() {
        "it takes a variable number of arguments"
    } else if signature.returns_twice || callee.calls_returns_twice() {
        "it uses `setjmp`"
    } else if callee.moves_stack()
        || (attributes.needs_frame_record && attributes.inlining != Inlining::Always)
    {
        "it needs a frame of its own"
    } else if signature.results.len() > 1 || *signature != callee.signature {
        "the call's type differs from its own"
    } else {
        return None;
    };
    Some(reason.into())
}

/// `choose` gives the body to put in place of an instruction, if any.
fn inline_chosen<'a>(
    function: &mut Function,
    context: &Context,
    mut choose: impl FnMut(&Function, Value) -> Option<&'a Function>,
) {
    let cfg = prune(function);
    for &block in cfg.order() {
        let choice = |(place, &call): (usize, &Value)| Some((place, choose(function, call)?));
        let chosen: Vec<_> = function[block].insts.iter().enumerate().filter_map(choice).collect();
        if chosen.is_empty() {
            continue;
        }
        let insts = std::mem::take(&mut function[block].insts);
        let terminator = std::mem::take(&mut function[block].terminator);
        let (mut current, mut next) = (block, 0);
        for (place, callee) in chosen {
            append_all(function, current, &insts[next..place]);
            let promising = with_promises(function, insts[place], callee, context);
            let callee = promising.as_ref().unwrap_or(callee);
            (current, next) = (splice(function, current, insts[place], callee), place + 1);
        }
        append_all(function, current, &insts[next..]);
        function[current].terminator = terminator;
    }
    function.sweep();
}

/// Ends `block` with the body of `callee` in place of `call`, and returns the block where it goes on.
fn splice(function: &mut Function, block: Block, call: Value, callee: &Function) -> Block {
    let (site, ty) = (function[call].site, function[call].ty);
    let mut arguments = Args::from_slice(&function[call].args[1..]);
    let mut frame = Vec::new();
    for (argument, parameter) in arguments.iter_mut().rev().zip(callee.signature.parameters.iter().rev()) {
        if let Parameter::Aggregate(aggregate) = parameter {
            let own = function.add_slot(aggregate.size, aggregate.align, None);
            function.append(block, Inst::new(Op::Begin, Type::Void, &[own], site));
            frame.push(own);
            let copy =
                Op::Copy { size: aggregate.size, align: aggregate.align.min(16) as u16, volatile: false };
            function.append(block, Inst::new(copy, Type::Void, &[own, *argument], site));
            *argument = own;
        }
    }

    function.attributes.needs_frame_record |= callee.attributes.needs_frame_record;
    function.attributes.may_fuse &= callee.attributes.may_fuse;
    let depth = &mut function.attributes.inlined_depth;
    *depth = (*depth).max(callee.attributes.inlined_depth + 1);
    let first_slot = function.slots.len();
    let body = Cloner::import(function, callee, site);
    for slot in unscoped_slots(function, &body, first_slot) {
        function.append(block, Inst::new(Op::Begin, Type::Void, &[slot], site));
        frame.push(slot);
    }
    function[block].terminator = Terminator::jump(Edge::new(body[0], &arguments), site);
    let after = function.add_block();
    for slot in frame {
        function.append(after, Inst::new(Op::End, Type::Void, &[slot], site));
    }
    if ty != Type::Void {
        let result = function.add_parameter(after, ty);
        function.replace(call, result);
    }
    for copy in body {
        let terminator = &mut function[copy].terminator;
        if terminator.exit == Exit::Return {
            *terminator = Terminator::jump(Edge::new(after, &terminator.args), terminator.site);
        }
    }
    after
}

/// The addresses of the slots from the index `first` on that do not begin anywhere in `body`.
fn unscoped_slots(function: &mut Function, body: &[Block], first: usize) -> Vec<Value> {
    let mut is_scoped = vec![false; function.slots.len() - first];
    for &inst in body.iter().flat_map(|&block| &function[block].insts) {
        if let (Op::Begin, Some(slot)) = (function[inst].op, function.marked_slot(inst)) {
            is_scoped[slot.index() - first] = true;
        }
    }
    let unscoped = (first..function.slots.len()).filter(|index| !is_scoped[index - first]);
    unscoped.map(|index| function.constant(Op::Slot(Slot::new(index)), Type::I64)).collect()
}
