//! Every technique before both checkers, and the checkers before wrong answers.

use crate::support::*;
use mcc_joint::{Technique, Witness, check, dag_driven, mris, pinter, rs, ssg, ursa};
use mcc_mir::{Block, Function, Log, Op, leave_ssa};
use mcc_search::{Budget, Settings, convergent, genetic, ilp};
use mcc_target::{Core, Reg, Registers};
use mcc_testing::{random, seed_count};

const TECHNIQUES: [Technique; 7] = [
    pinter::allocate,
    ssg::allocate,
    dag_driven::allocate,
    ursa::allocate,
    ursa::allocate_splitting,
    |function, core, settings, log| ilp::allocate(function, core, brief(settings), log),
    |function, core, settings, log| genetic::allocate(function, core, brief(settings), log),
];

/// The searches would take most of the time.
fn brief(settings: mcc_regalloc::Settings) -> Settings {
    Settings { budget: Budget(20), ..settings.registers.into() }
}

fn run_all(function: &Function, core: &Core, count: usize) {
    for scheduler in [rs::schedule, mris::schedule, convergent::schedule] {
        scheduled(scheduler, function, core, count);
    }
    for technique in TECHNIQUES {
        allocated(technique, function, core, count);
    }
}

#[test]
fn random_functions_in_both_forms() {
    let seeds = seed_count(60) as usize;
    let cores: Vec<&Core> = Core::built_in_names().filter_map(Core::built_in).collect();
    for seed in 0..seeds {
        println!("seed {seed}");
        let count = [3, 4, 6, 12, 32][seed % 5];
        let mut function = random::module(seed as u64, Registers::first(count, count)).functions.remove(0);
        function.calls_returns_twice |= seed % 7 == 0;
        if seed % 3 == 0 {
            leave_ssa(&mut function);
        }
        run_all(&function, cores[seed % cores.len()], count);
    }
}

#[test]
fn long_crowded_blocks() {
    for (seed, length, count) in [(0, 150, 3), (1, 200, 8), (2, 60, 4), (3, 1500, 32)] {
        run_all(&random_block(seed, length), Core::u74(), count);
    }
}

#[test]
fn wrong_answers_are_caught() {
    let before = parse("p, x = entry; sd p, x, 0; a = ld p, 0; b = addi x, 1; c = sub a, b; return c");
    let registers = Registers::all();
    let answer = |swapped: (usize, usize)| {
        let mut function = before.clone();
        function[Block::ENTRY].insts.swap(swapped.0, swapped.1);
        let witness = post(&mut function, Core::u74(), registers.into(), &mut Log::default());
        (witness, function)
    };
    let fault = |witness: &Witness, after: &Function| check(&before, witness, after, registers).unwrap_err();

    let (witness, mut after) = answer((2, 3));
    assert_eq!(check(&before, &witness, &after, registers), Ok(()));
    assert!(fault(&Witness::of(&before), &after).contains("out of order"), "a witness that hides the swap");
    let (illegal, hoisted) = answer((1, 2));
    assert!(fault(&illegal, &hoisted).contains("a memory dependence"));
    let subtraction = after[Block::ENTRY].insts.iter_mut().rfind(|inst| matches!(inst.op, Op::Machine(_)));
    subtraction.unwrap().uses_mut()[0].reg = Some(Reg::T3);
    assert!(fault(&witness, &after).contains("does not hold"));
}
