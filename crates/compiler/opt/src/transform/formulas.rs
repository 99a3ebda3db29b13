//! Recording how a debugger can compute the values that are in no register.
//!
//! With `area = width * height` removed as dead, `area` is still shown wherever both factors are. Operands get
//! versions of their own for that, so each function here must meet a user before its operands.
//! Nothing here runs without `-g`, or changes the code.

use mcc_ir::debug::{Content, Formula};
use mcc_ir::{BinaryOp, Block, Cfg, EdgeId, Function, Op, Type, UnaryOp, Value};

/// The distance that a counter with a longer step has gone could wrap round.
const LONGEST_STEP: u64 = 1 << 20;

/// Notes the formula of each instruction that is left, for the places where its register has been reused.
pub fn note_all(function: &mut Function) {
    if function.trail.is_kept() {
        for &block in function.cfg().order().iter().rev() {
            for value in function[block].insts.clone().into_iter().rev() {
                note_formula(function, value);
            }
        }
    }
}

/// Notes that the instructions and parameters that are not `live` are about to be removed.
pub fn note_all_dead(function: &mut Function, cfg: &Cfg, live: impl Fn(Value) -> bool) {
    if !function.trail.is_kept() {
        return;
    }
    for &block in cfg.order().iter().rev() {
        for dead in function[block].insts.clone().into_iter().rev().filter(|&value| !live(value)) {
            note_dead(function, dead);
        }
        if let &[entry, back] = cfg.incoming(block) {
            note_dead_counters(function, block, entry, back, &live);
        }
    }
}

/// Notes that `value` moves below a branch, where some of the places that its version reaches do not see it.
pub fn note_sunk(function: &mut Function, value: Value) {
    note_dead(function, value);
    function[value].version = None.into();
}

/// Adding a number is noted apart, since unrolling makes chains of those that are too long for a formula.
fn note_dead(function: &mut Function, dead: Value) {
    let Some(version) = function[dead].version.expand() else { return };
    let sum = match function[dead].op {
        Op::Unary(UnaryOp::Truncate) | Op::Apart => Some((function[dead].args[0], 0)),
        _ => as_sum(function, dead),
    };
    match sum {
        Some((operand, addend)) => {
            let content = function.named_content(operand);
            function.trail.equals.insert(version, (content, addend));
        }
        None => note_formula(function, dead),
    }
}

fn note_formula(function: &mut Function, value: Value) {
    let (op, args) = (function[value].op, function[value].args.clone());
    let Some(version) = function[value].version.expand() else { return };
    let has_only_integers = args.iter().chain([&value]).all(|&it| function[it].ty.is_int());
    if op.is_pure() && !args.is_empty() && has_only_integers {
        let operands = args.iter().map(|&arg| function.named_content(arg)).collect();
        function.trail.formulas.insert(version, Formula { op, ty: function.values[args[0]].ty, operands });
    }
}

/// `value` as another value and a number.
fn as_sum(function: &Function, value: Value) -> Option<(Value, i64)> {
    [BinaryOp::Add, BinaryOp::Offset].into_iter().find_map(|op| function.as_binary_with_int(value, op))
}

/// A parameter of a loop's header that goes up by a constant on each trip.
#[derive(Clone, Copy)]
struct Counter {
    parameter: Value,
    start: Value,
    step: i64,
}

/// A counter that strength reduction has made needless still follows from the pointer that took its place:
/// `i = first_i + (p - first_p) / step_of_p * step_of_i`.
fn note_dead_counters(
    function: &mut Function,
    header: Block,
    entry: EdgeId,
    back: EdgeId,
    live: impl Fn(Value) -> bool,
) {
    let mut counters = Vec::new();
    for (place, &parameter) in function[header].parameters.iter().enumerate() {
        if let Some((before, step)) = as_sum(function, back.get(function).args[place])
            && before == parameter
        {
            counters.push(Counter { parameter, start: entry.get(function).args[place], step });
        }
    }
    let counts_trips = |counter: &&Counter| {
        let is_wide = function[counter.parameter].ty == Type::I64;
        live(counter.parameter) && is_wide && (1..=LONGEST_STEP).contains(&counter.step.unsigned_abs())
    };
    let Some(&heir) = counters.iter().find(counts_trips) else { return };
    for dead in counters.into_iter().filter(|counter| !live(counter.parameter)) {
        let Some(version) = function[dead.parameter].version.expand() else { continue };
        let [now, first, start] =
            [heir.parameter, heir.start, dead.start].map(|it| function.named_content(it));
        let mut derive = |op, left, right| function.trail.derive(Op::Binary(op), Type::I64, &[left, right]);
        let distance = derive(BinaryOp::Sub, now, first);
        let trips = derive(BinaryOp::DivSigned, distance, Content::Constant(heir.step as u64));
        let gain = derive(BinaryOp::Mul, trips, Content::Constant(dead.step as u64));
        let total = derive(BinaryOp::Add, start, gain);
        function.trail.equals.insert(version, (total, 0));
    }
}
