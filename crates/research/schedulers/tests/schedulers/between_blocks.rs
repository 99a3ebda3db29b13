//! The defining checks of the schedulers that move code between blocks, beside the baselines that fail them.

use cranelift_entity::EntityRef;
use mcc_mir::{Block, Form, Function, Log, Op, Origin, leave_ssa};
use mcc_schedulers::{Event, raser, region, superblock, td_bu, td_bu_csr};
use mcc_target::{Core, Registers};
use mcc_testing::random;
use mcc_testing::schedules::*;

const GLOBAL: [Scheduler; 5] =
    [superblock::schedule, td_bu::schedule, td_bu_csr::schedule, region::schedule, raser::schedule];

/// Leaves `x` at the end of a chain of loads, whose stalls other code could fill.
const STALLS: &str = "q = ld p, 0 [i64 in unknown at 1+0]\n x = ld q, 0 [i64 in unknown at 2+0]";

fn has(log: &Log, is_wanted: impl Fn(&Event) -> bool) -> bool {
    log.events().any(is_wanted)
}

fn clones(function: &Function) -> usize {
    function.insts().filter(|inst| inst.origin == Some(Origin::Clone)).count()
}

fn block_of(function: &Function, name: &str) -> usize {
    place(function, name).0.index()
}

/// Checks that each block runs as often as the edges into it.
fn assert_flow_is_kept(function: &Function) {
    let cfg = function.cfg();
    for (block, data) in &function.blocks {
        let total = |blocks: &[Block]| blocks.iter().map(|&other| function[other].frequency).sum::<f32>();
        for others in [cfg.successors(block), cfg.predecessors(block)].into_iter().filter(|it| it.len() > 1) {
            assert!((total(others) - data.frequency).abs() < 1e-3, "{block}");
        }
    }
}

/// `head`, a branch on `x` whose sides set `z`, and `tail`. The blocks are 0 to 3.
fn diamond(head: &str, sides: [&str; 2], tail: &str) -> Function {
    let [often, seldom] = sides;
    let often = format!("often [frequency 0.9 depth 0]:\n{often}\n jump z1 -> join");
    let seldom = format!("seldom [frequency 0.1 depth 0]:\n{seldom}\n jump z2 -> join");
    parse(
        "",
        &format!(
            "p, a, b = entry\n{head}\n bne x, zero -> often, seldom\n{often}\n{seldom}\njoin(z):\n{tail}"
        ),
    )
}

const SHORT_SIDES: [&str; 2] = ["z1 = addi x, 1", "z2 = addi x, 2"];

/// Eight independent instructions on `a` and `b`, `w0` to `w7`.
fn wide() -> String {
    lines(8, |n| format!("w{n} = addi {}, {n}", ["a", "b"][n % 2]))
}

const USES_WIDE: &str = "call z, w0, w1, w2, w3, w4, w5, w6, @g\n return w7";

#[test]
fn superblock_removes_side_entries_and_hoists_across_a_branch() {
    let before = diamond(STALLS, SHORT_SIDES, "y = xor a, b\n r = add y, z\n return r");
    let (after, log) = scheduled(superblock::schedule, &before, Core::u74(), 32, 0);
    let has_join =
        |function: &Function| function.blocks.keys().any(|it| function.cfg().predecessors(it).len() > 1);
    assert!(!has_join(&after) && has(&log, |event| matches!(event, Event::Duplicated(..))));
    assert_eq!(Vec::from_iter(places(&after, "y").iter().map(|place| place.0.index())), [0, 2]);
    assert_eq!((clones(&after), after.form), (3, Form::Ssa));
    assert_flow_is_kept(&after);
    for baseline in BASELINES.map(|baseline| run(baseline, &before, Core::u74(), 32)) {
        assert!(has_join(&baseline) && block_of(&baseline, "y") == 3);
    }
}

#[test]
fn nothing_risky_is_hoisted() {
    let side = "safe = ld slot1+8 [i64 in slot1 at 3+8]\n outside = ld slot1+16 [i64 in slot1 at 3+16]
        risky = ld a, 0 [i64 in unknown at 4+0]\n slow = div a, b
        z1 = call safe, outside, risky, slow, @g";
    let before = diamond(STALLS, [side, SHORT_SIDES[1]], "return z");
    let after = run(superblock::schedule, &before, core("wide6"), 32);
    assert_eq!(["safe", "outside", "risky", "slow"].map(|name| block_of(&after, name)), [0, 1, 1, 1]);
}

#[test]
fn a_sunk_store_is_copied_onto_the_exit() {
    let head = "slow = mul a, b\n sd p, slow, 0 [i64 in unknown at 1+0]\n x = addi a, 1";
    let before = diamond(head, SHORT_SIDES, "return z");
    let (after, log) = scheduled(superblock::schedule, &before, core("wide6"), 32, 0);
    let stores =
        after.blocks.values().map(|block| block.insts.iter().filter(|inst| inst.memory.is_some()).count());
    assert_eq!(Vec::from_iter(stores), [0, 1, 1]);
    assert!(has(
        &log,
        |event| matches!(event, Event::Copied { reason, .. } if reason.contains("compensation"))
    ));
}

#[test]
fn region_moves_code_across_a_whole_if_without_a_copy() {
    let before = diamond(STALLS, SHORT_SIDES, &(wide() + USES_WIDE));
    let after = run(region::schedule, &before, Core::u74(), 32);
    assert_eq!((block_of(&after, "w0"), clones(&after), after.blocks.len()), (0, 0, 4));
    assert_eq!(block_of(&after, "w7"), 3, "the donor stays as wide as the machine");
    assert_eq!(BASELINES.map(|baseline| block_of(&run(baseline, &before, Core::u74(), 32), "w0")), [3; 2]);
}

#[test]
fn a_region_receives_only_while_it_is_poor() {
    let side = wide() + "z1 = call w0, w1, w2, w3, w4, w5, w6, w7, @g";
    let before = diamond(STALLS, [&side, SHORT_SIDES[1]], "return z");
    assert_eq!(block_of(&run(region::schedule, &before, Core::u74(), 32), "w0"), 0);
    // The branch has a slot free beside it, but its region is rich.
    let rich = lines(6, |n| format!("r{n} = addi p, {n}")) + "x = addi p, 9\n y = addi p, 8";
    let before = diamond(&rich, [&side, SHORT_SIDES[1]], "return z");
    let (_, log) = scheduled(region::schedule, &before, Core::u74(), 32, 0);
    assert!(!has(&log, |event| matches!(event, Event::Moved { to: Block::ENTRY, .. })));
}

#[test]
fn region_copies_into_both_sides() {
    let side = |n| format!("m{n} = mul x, x\n u{n} = mul m{n}, m{n}\n z{n} = add u{n}, w7");
    let before = diamond(&(wide() + "x = addi p, 1"), [&side(1), &side(2)], "return z");
    let after = run(region::schedule, &before, Core::u74(), 32);
    assert_eq!(Vec::from_iter(places(&after, "w7").iter().map(|place| place.0.index())), [1, 2]);
    assert_eq!((clones(&after), after.form), (1, Form::Ssa));
}

/// A loop that runs `body`, which takes `p` to `next`, so many times.
fn counted_loop(body: &str, trips: usize) -> Function {
    let header = format!("again(p) [frequency {trips} depth 1]:\n{body}\n bne next, b -> latch, done");
    let latch = format!("latch [frequency {} depth 1]:\n jump next -> again", trips - 1);
    let padding = lines(16, |n| format!("pad{} = addi pad{n}, 1", n + 1));
    parse(
        "",
        &format!("pad0, a, b = entry\n{padding}jump pad16 -> again\n{header}\n{latch}\ndone:\n return next"),
    )
}

#[test]
fn region_unrolls_a_poor_loop_and_peels_a_rich_one() {
    let poor = counted_loop(&format!("{STALLS}\n sd p, x, 8 [i64 in unknown at 1+8]\n next = addi p, 8"), 20);
    let rich = counted_loop(&(wide() + "next = addi p, 8"), 3);
    for (before, depths) in [(poor, [1, 1]), (rich, [0, 1])] {
        let after = run(region::schedule, &before, Core::u74(), 32);
        assert_eq!(Vec::from_iter(places(&after, "next").iter().map(|it| after[it.0].loop_depth)), depths);
        assert_flow_is_kept(&after);
    }
}

#[test]
fn raser_refuses_a_move_that_region_makes() {
    let before = diamond(STALLS, SHORT_SIDES, &(wide() + USES_WIDE));
    let is_refusal =
        |event: &Event| matches!(event, Event::Refused(_, reason) if reason.contains("registers"));
    let outcome = |scheduler: Scheduler, registers| {
        let (after, log) = scheduled(scheduler, &before, Core::u74(), registers, 0);
        (after[Block::ENTRY].insts.len() > before[Block::ENTRY].insts.len(), has(&log, is_refusal))
    };
    assert_eq!(outcome(raser::schedule, 3), (false, true));
    assert_eq!(outcome(raser::schedule, 32), (true, false));
    assert_eq!(outcome(region::schedule, 3), (true, false));
    assert_eq!(BASELINES.map(|baseline| outcome(baseline, 32)), [(false, false); 2]);
}

#[test]
fn raser_lowers_maxlive_by_moving_definitions_to_their_uses() {
    let offsets = lines(4, |n| format!("d{n} = addi p, {n}"));
    let stores = lines(4, |n| format!("call d{n}, @g"));
    let before = parse("", &format!("p = entry\n{offsets}call @g\n jump -> next\nnext:\n{stores}return p"));
    assert_eq!(peak_pressure(&run(raser::schedule, &before, Core::u74(), 3)), 3);
    assert_eq!(peak_pressure(&run(raser::schedule, &before, Core::u74(), 8)), 5);
    for scheduler in [region::schedule as Scheduler].into_iter().chain(BASELINES) {
        assert_eq!(peak_pressure(&run(scheduler, &before, Core::u74(), 3)), 5);
    }
}

#[test]
fn an_endless_loop_is_left_whole() {
    let body = "sd p, x, 0 [i64 in unknown at 1+0]\n jump -> last\nlast:\n y = addi x, 1\n jump y -> again";
    let before = parse("", &format!("p = entry\n jump p -> again\nagain(x):\n{body}"));
    for scheduler in GLOBAL {
        assert_eq!(run(scheduler, &before, Core::u74(), 32).blocks.len(), 3);
    }
}

#[test]
fn random_functions_stay_in_ssa_form_and_pass_the_checker() {
    let seeds = mcc_testing::seed_count(100);
    let mut moves = [0; GLOBAL.len()];
    for (seed, core) in (0..seeds).zip(cores().into_iter().cycle()) {
        let registers = [3, 6, 12, 32, 32][seed as usize % 5];
        let mut before = random::module(seed, Registers::first(registers, registers)).functions.remove(0);
        if seed % 7 == 0 {
            leave_ssa(&mut before);
        }
        for (scheduler, moves) in GLOBAL.into_iter().zip(&mut moves) {
            let (after, log) = scheduled(scheduler, &before, core, registers, seed);
            assert_eq!((after.form, log.fallbacks()), (Form::Ssa, 0));
            *moves += log.events().filter(|event| matches!(event, Event::Moved { .. })).count();
            assert_a_lost_effect_is_noticed(&before, after, seed);
        }
    }
    assert!(moves.iter().all(|&count| count > 100), "{moves:?}");
}

fn assert_a_lost_effect_is_noticed(before: &Function, mut after: Function, seed: u64) {
    let is_store = |inst: &mcc_mir::Inst| matches!(inst.op, Op::Machine(opcode) if opcode.is_store());
    let block = Block::new(seed as usize % after.blocks.len());
    if let Some(position) = after[block].insts.iter().position(is_store) {
        after[block].insts.remove(position);
        assert!(mcc_sched::check_global(before, &after).is_err(), "seed {seed}");
    }
}
