//! The plain schedulers on small texts and on random functions, and the checker on wrong orders.

use mcc_mir::{Block, leave_ssa};
use mcc_sched::{Event, balanced, check, critical_path};
use mcc_target::{Core, Registers};
use mcc_testing::random;
use mcc_testing::schedules::{Scheduler, cores, order, parse, peak_pressure, scheduled, sum_of_squares};

#[test]
fn the_longest_chain_starts_first() {
    let before =
        parse("", "x, p = entry\n a = addi x, 1\n q = ld p, 0\n b = ld q, 0\n c = add a, b\n return c");
    let (after, log) = scheduled(critical_path::schedule, &before, Core::u74(), 32, 0);
    assert_eq!(order(&before, &after), [0, 2, 1, 3, 4, 5]);
    let stalls = log
        .events()
        .filter_map(|event| if let Event::Picked { stalled, .. } = event { Some(stalled) } else { None });
    assert_eq!(stalls.sum::<u32>(), 2, "the second load waits for its address");
}

#[test]
fn alias_facts_let_a_load_pass_a_store() {
    let program = |class: &str| {
        let accesses =
            format!("sd p, x, 0 [i64 long in unknown at 1+0]\n r = ld q, 0 [i64 {class} in unknown at 2+0]");
        parse("", &format!("p, q, x = entry\n {accesses}\n y = mul r, r\n return y"))
    };
    for (class, expected) in [("pointer", [0, 2, 1, 3, 4]), ("long", [0, 1, 2, 3, 4])] {
        let before = program(class);
        assert_eq!(
            order(&before, &scheduled(critical_path::schedule, &before, Core::u74(), 32, 0).0),
            expected
        );
    }
}

#[test]
fn balanced_keeps_within_the_registers_and_pre_does_not() {
    let mut before = sum_of_squares(12);
    before[Block::ENTRY].frequency = 100.0;
    let peak = |scheduler: Scheduler, registers| {
        peak_pressure(&scheduled(scheduler, &before, Core::u74(), registers, 0).0)
    };
    assert!(peak(critical_path::schedule, 4) > 4);
    assert_eq!(peak(balanced::schedule, 4), 4);
    assert_eq!(peak(balanced::schedule, 3), peak_pressure(&before));
}

#[test]
fn random_functions_pass_the_checker() {
    let cores = cores();
    for seed in 0..600 {
        let registers = [3, 5, 32][seed as usize % 3];
        let mut before = random::module(seed, Registers::first(registers, registers)).functions.remove(0);
        if seed % 5 == 0 {
            leave_ssa(&mut before);
        }
        for scheduler in [critical_path::schedule, balanced::schedule] {
            let after = scheduled(scheduler, &before, cores[seed as usize % cores.len()], registers, seed).0;
            assert_eq!(check(&before, &after), Ok(()), "seed {seed}");
        }
    }
}

/// What the checker says of swapping the two instructions in `pair`.
fn swapped(form: &str, pair: &str) -> Result<(), String> {
    let before =
        parse(form, &format!("{}entry\n{pair}\nreturn", if form == "allocated" { "" } else { "p, q = " }));
    let mut after = before.clone();
    after[Block::ENTRY].insts.swap(1, 2);
    check(&before, &after)
}

#[test]
fn the_checker_refuses_broken_dependences() {
    for (form, pair, kind) in [
        ("", "a = addi p, 1\n b = addi a, 1", "register"),
        ("allocated", "a1 = addi a0, 1\n a0 = addi a2, 1", "register"),
        ("allocated", "a0 = addi a1, 1\n a0 = addi a2, 1", "register"),
        ("allocated", "a0 = reload slot0\n sp = addi sp, 16", "register"),
        ("allocated", "t6 = copy a0\n a1 = reload slot0", "register"),
        ("allocated", "spill a0, slot0\n a1 = reload slot0", "memory"),
        ("", "sd p, q, 0 [i64 in unknown at 1+0]\n a = lw p, 4 [i32 in unknown at 1+4]", "memory"),
        (
            "",
            "a = lw p, 0 [i32 volatile in unknown at 1+0]\n b = lw p, 4 [i32 volatile in unknown at 1+4]",
            "memory",
        ),
        ("", "a = ld p, 0 [i64 in unknown at 1+0]\n call @g", "memory"),
        ("", "a = addi p, 1\n ebreak", "control"),
    ] {
        assert!(
            swapped(form, pair).is_err_and(|fault| fault.contains(kind)),
            "{pair}: {:?}",
            swapped(form, pair)
        );
    }
    assert_eq!(
        swapped("", "sd p, q, 0 [i64 in unknown at 1+0]\n a = lw p, 8 [i32 in unknown at 1+8]"),
        Ok(())
    );
}

#[test]
fn the_checker_refuses_changed_code() {
    let before = parse("", "p = entry\n a = addi p, 1\n b = addi p, 2\n return");
    let edits: [fn(&mut Vec<mcc_mir::Inst>); 3] = [
        |insts| _ = insts.remove(1),
        |insts| insts[1] = insts[2].clone(),
        |insts| insts[1].immediate = insts[2].immediate,
    ];
    for edit in edits {
        let mut after = before.clone();
        edit(&mut after[Block::ENTRY].insts);
        assert!(check(&before, &after).is_err());
    }
}
