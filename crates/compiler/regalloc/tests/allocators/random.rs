//! Every allocator, on random functions, judged by the checker.

use crate::table;
use mcc_mir::log::Log;
use mcc_mir::{Registers, leave_ssa, random, text, verify};
use mcc_regalloc::{Settings, SpillRule, check};

const SPILL_RULES: [SpillRule; 4] = [
    SpillRule::CostOverDegree,
    SpillRule::MostConflicts,
    SpillRule::FewestReferences,
    SpillRule::OutsideLoops,
];

/// `MCC_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MCC_SEEDS").map_or(200, |count| count.parse().expect("MCC_SEEDS is a number"))
}

#[test]
fn every_allocator_passes_the_checker() {
    for seed in seeds() {
        let count = [3, 3, 4, 5, 8, 14, 32][seed as usize % 7];
        let registers = Registers::first(count, count);
        let settings = Settings { spill_rule: SPILL_RULES[seed as usize % 4], ..registers.into() };
        let mut module = random::module(seed, registers);
        let mut before = module.functions.remove(0);
        if seed % 5 == 0 {
            leave_ssa(&mut before);
        }
        before.calls_returns_twice |= seed % 11 == 0;
        assert_eq!(verify(&before), Ok(()), "seed {seed}");
        for (name, allocate) in table::ALLOCATORS {
            let mut after = before.clone();
            allocate(&mut after, settings, &mut Log::new(seed % 3 == 0));
            if let Err(fault) = check(&before, &after, registers) {
                let [before, after] =
                    [&before, &after].map(|it| text::print_function_with_ids(&module.symbols, it));
                panic!("{before}\n{after}\n{name}, seed {seed}, {count} registers: {fault}");
            }
        }
    }
}
