//! Small functions, ways to run the techniques on them, and measures that use none of their analyses.

#![allow(dead_code, reason = "the tests of `search` use other parts")]

use mcc_joint::dag::{Dag, DagBuilder};
use mcc_joint::{Technique, Witness};
use mcc_mir::{Block, Decision, Function, Inst, Log, Op, text};
use mcc_regalloc::{Settings, irc};
use mcc_sched::critical_path;
use mcc_target::{Core, Registers, Target};
use std::collections::BTreeSet;

/// A function of one block, from lines that semicolons part. An access is not volatile.
pub fn parse(body: &str) -> Function {
    let facts = |line: &str| match line.rsplit_once(", ") {
        Some((head, offset)) if head.contains("ld ") || head.contains("sd ") => {
            format!("{line} [i64 long in unknown at 1+{offset}]\n")
        }
        _ => format!("{line}\n"),
    };
    let source = format!("function @f {{\nstart:\n{}}}", body.split(';').map(facts).collect::<String>());
    text::parse(&source).unwrap_or_else(|error| panic!("{error}\n{source}")).functions.remove(0)
}

/// A block of `count` random instructions. Up to eight values that it does not read are its results.
pub fn random_block(seed: u64, count: usize) -> Function {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (mut body, mut unread) = (String::from("v0, v1 = entry;"), Vec::new());
    for result in 2..count + 2 {
        let kind = rng.u8(..6);
        let mut operand = || {
            let fresh = rng.choice(unread.iter().copied()).filter(|_| rng.bool());
            let chosen = fresh.unwrap_or_else(|| rng.usize(..result));
            unread.retain(|&other| other != chosen);
            chosen
        };
        body += &match kind {
            0 => format!("v{result} = constant {result};"),
            1 => format!("v{result} = ld v{}, 0;", operand()),
            2 => format!("v{result} = mul v{}, v{};", operand(), operand()),
            _ => format!("v{result} = add v{}, v{};", operand(), operand()),
        };
        unread.push(result);
    }
    let results: Vec<_> = unread.iter().take(8).map(|result| format!("v{result}")).collect();
    parse(&format!("{body} return {}", results.join(", ")))
}

/// The instructions of the first block.
pub fn code(function: &Function) -> &[Inst] {
    &function[Block::ENTRY].insts
}

/// The DAG of a function with one window.
pub fn dag_of(function: &Function, core: &Core) -> Dag {
    let [window] = &DagBuilder::windows(function, |_| true, |_| false)[..] else { panic!("not one window") };
    DagBuilder::new(core).dag(function, window)
}

/// Every order of a block without stores in which each value is defined before it is read, as indices.
pub fn all_orders(function: &Function) -> Vec<Vec<usize>> {
    let insts = code(function);
    let mut orders = vec![vec![0]];
    for _ in 2..insts.len() {
        let extend = |order: &Vec<usize>| {
            let is_defined = |vreg| order.iter().any(|&done| insts[done].defined().any(|it| it == vreg));
            let ready = (1..insts.len() - 1)
                .filter(|next| !order.contains(next) && insts[*next].used().all(is_defined));
            ready.map(|next| [&order[..], &[next]].concat()).collect::<Vec<_>>()
        };
        orders = orders.iter().flat_map(extend).collect();
    }
    orders.iter_mut().for_each(|order| order.push(insts.len() - 1));
    orders
}

/// The most values that need a register at once, when the first block runs in `order`.
pub fn max_live_in(function: &Function, order: &[usize]) -> usize {
    let (mut live, mut most) = (BTreeSet::new(), 0);
    for inst in order.iter().rev().map(|&index| &code(function)[index]) {
        live.extend(inst.defined().filter(|_| inst.op != Op::Entry));
        most = most.max(live.len());
        inst.defined().for_each(|vreg| _ = live.remove(&vreg));
        live.extend(inst.used());
    }
    most
}

/// The same for the order that it has.
pub fn max_live(function: &Function) -> usize {
    max_live_in(function, &Vec::from_iter(0..code(function).len()))
}

/// What `scheduler` makes of `function`, checked.
pub fn scheduled(
    scheduler: impl Fn(&mut Function, &Target, &mut Log),
    function: &Function,
    core: &Core,
    count: usize,
) -> (Function, Log) {
    let (mut after, mut log) = (function.clone(), Log::new(true));
    scheduler(&mut after, &Target::new(core, Registers::first(count, count)), &mut log);
    assert_eq!(mcc_sched::check(function, &after), Ok(()));
    (after, log)
}

/// What `technique` makes of `function`, checked.
pub fn allocated<S: From<Registers>>(
    technique: fn(&mut Function, &Core, S, &mut Log) -> Witness,
    function: &Function,
    core: &Core,
    count: usize,
) -> (Function, Log) {
    let (mut after, mut log, registers) = (function.clone(), Log::new(true), Registers::first(count, count));
    let witness = technique(&mut after, core, registers.into(), &mut log);
    assert_eq!(mcc_joint::check(function, &witness, &after, registers), Ok(()));
    (after, log)
}

/// The strategy `post`, up to its scheduler.
pub fn post(function: &mut Function, _: &Core, settings: Settings, log: &mut Log) -> Witness {
    let witness = Witness::of(function);
    irc::allocate(function, settings, log);
    witness
}

/// The strategy `pre`.
pub fn pre(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    critical_path::schedule(function, &Target::new(core, settings.registers), log);
    post(function, core, settings, log)
}

/// Both baselines.
pub const BASELINES: [Technique; 2] = [pre, post];

/// How many events pass `test`.
pub fn count<E: Decision>(log: &Log, test: impl Fn(&E) -> bool) -> usize {
    log.events().filter(|event| test(event)).count()
}

/// Whether one of two instructions writes a physical register that the other reads or writes.
pub fn share_a_register(a: &Inst, b: &Inst) -> bool {
    let clash = |a: &Inst, b: &Inst| a.defs().iter().any(|def| b.operands.iter().any(|it| it.reg == def.reg));
    clash(a, b) || clash(b, a)
}
