//! Every allocator, on random functions, judged by the checker.

use crate::support::{plain_allocators, request};
use mcc_mir::{Log, leave_ssa, text, verify};
use mcc_regalloc::{SpillRule, check};
use mcc_target::Registers;
use mcc_testing::random;

const SPILL_RULES: [SpillRule; 4] = [
    SpillRule::CostOverDegree,
    SpillRule::MostConflicts,
    SpillRule::FewestReferences,
    SpillRule::OutsideLoops,
];

#[test]
fn every_allocator_passes_the_checker() {
    for seed in 0..mcc_testing::seed_count(200) {
        let count = [3, 3, 4, 5, 8, 14, 32][seed as usize % 7];
        let registers = Registers::first(count, count);
        let request = request(registers, SPILL_RULES[seed as usize % 4]);
        let mut module = random::module(seed, registers);
        let mut before = module.functions.remove(0);
        if seed % 5 == 0 {
            leave_ssa(&mut before);
        }
        before.calls_returns_twice |= seed % 11 == 0;
        assert_eq!(verify(&before), Ok(()), "seed {seed}");
        for (name, allocate) in plain_allocators() {
            let mut after = before.clone();
            allocate(&mut after, &request, &mut Log::new(seed % 3 == 0));
            if let Err(fault) = check(&before, &after, registers) {
                let [before, after] =
                    [&before, &after].map(|it| text::print_function_with_ids(&module.symbols, it));
                panic!("{before}\n{after}\n{name}, seed {seed}, {count} registers: {fault}");
            }
        }
    }
}
