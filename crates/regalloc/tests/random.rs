//! Every allocator, on random functions, judged by the checker.

use mcc_mir::log::Log;
use mcc_mir::{Registers, leave_ssa, random, text, verify};
use mcc_regalloc::{Allocator, check, irc, ssa};

/// `MCC_SEEDS` asks for a longer run.
fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("MCC_SEEDS").map_or(1500, |count| count.parse().expect("MCC_SEEDS is a number"))
}

fn passes_the_checker(allocate: Allocator) {
    for seed in seeds() {
        let count = [3, 3, 4, 5, 8, 14, 32][seed as usize % 7];
        let registers = Registers::first(count, count);
        let mut module = random::module(seed, registers);
        let mut before = module.functions.remove(0);
        if seed % 5 == 0 {
            leave_ssa(&mut before);
        }
        assert_eq!(verify(&before), Ok(()), "seed {seed}");
        let mut after = before.clone();
        allocate(&mut after, registers.into(), &mut Log::new(seed % 2 == 0));
        if let Err(fault) = check(&before, &after, registers) {
            let [before, after] =
                [before, after].map(|it| text::print_function_with_ids(&module.symbols, &it));
            panic!("{before}\n{after}\nseed {seed}, {count} registers: {fault}");
        }
    }
}

#[test]
fn irc_passes_the_checker() {
    passes_the_checker(irc::allocate);
}

#[test]
fn ssa_passes_the_checker() {
    passes_the_checker(ssa::allocate);
}
