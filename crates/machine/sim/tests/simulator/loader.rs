//! Files that are not sound executables, and programs made of noise.

use crate::tools::Program;
use fastrand::Rng;
use mcc_sim::{LoadError, Options, Outcome, Streams};
use mcc_target::Core;
use std::io;

/// Has functions, data and origins, and makes no system call: a mutant cannot reach the host's files.
const SAMPLE: &str = "lla a0, data; 1: jal work; j 1b
    .globl work; .type work, @function; work: ld a1, 0(a0); fdiv.d fa0, fa0, fa1; sd a1, 8(a0); ret; .size work, . - work
    .data; data: .zero 64; .bss; .zero 9000
    .section .mcc.origins; .8byte work; .byte 3";

fn run(bytes: &[u8], options: &Options<'_>) -> Result<Outcome, LoadError> {
    mcc_sim::run(
        bytes,
        options,
        Streams { input: &mut io::empty(), output: &mut io::sink(), error: &mut io::sink() },
    )
}

#[test]
fn what_cannot_run_is_refused_with_the_reason() {
    let refusal = |bytes: &[u8]| run(bytes, &Options::default()).unwrap_err();
    let build = |flags| Program::build("program.c", "int main(void) {}", flags).bytes;
    assert_eq!(refusal(b"#!/bin/sh"), LoadError::NotRv64);
    assert_eq!(refusal(&build(&["-c"])), LoadError::NotExecutable);
    assert_eq!(refusal(&build(&[])), LoadError::Dynamic);
    let sample = Program::from_assembly(SAMPLE).bytes;
    assert_eq!(refusal(&sample[..100]), LoadError::Damaged);
    let small = Options { memory_limit: 1 << 20, ..Options::default() };
    assert_eq!(run(&sample, &small).unwrap_err(), LoadError::TooLarge);
    let wordy = Options { arguments: vec!["x".repeat(3 << 20).into()], ..Options::default() };
    assert_eq!(run(&sample, &wordy).unwrap_err(), LoadError::ArgumentsTooLong);
}

#[test]
fn a_position_independent_executable_runs() {
    let source = ".globl _start; _start: lla a0, _start; srli a0, a0, 32; li a7, 93; ecall\n";
    let program = Program::build("program.s", source, &["-nostdlib", "-pie", "-Wl,--no-dynamic-linker"]);
    let outcome = run(&program.bytes, &Options::default()).unwrap();
    assert_eq!((outcome.status, &outcome.statistics.functions[0].name[..]), (0x20, "_start"));
}

#[test]
fn damaged_executables_never_crash_the_host() {
    let sample = Program::from_assembly(SAMPLE).bytes;
    let cores: Vec<_> = Core::built_in_names().map(Core::built_in).chain([None]).collect();
    let mut random = Rng::with_seed(1);
    let (mut refused, mut ran) = (0, 0);
    for _ in 0..1500 {
        let mut bytes = sample.clone();
        for _ in 0..random.usize(1..6) {
            let region = if random.bool() { 400 } else { bytes.len() - 8 };
            let at = random.usize(..region);
            let edge = random.choice([0, u64::MAX, 1 << 63, 1 << 47, 1 << 38, 1 << 20]).unwrap();
            match random.u8(..3) {
                0 => bytes[at & !7..][..8].copy_from_slice(&edge.wrapping_sub(random.u64(..2)).to_le_bytes()),
                1 => bytes[at] ^= 1 << random.u8(..8),
                _ => bytes[at] = random.u8(..),
            }
        }
        let core = *random.choice(&cores).unwrap();
        match run(
            &bytes,
            &Options { core, max_instructions: Some(500), memory_limit: 16 << 20, ..Options::default() },
        ) {
            Ok(outcome) => {
                assert!(outcome.statistics.total.instructions <= 500);
                assert!(outcome.statistics.to_string().contains("total"));
                assert!(outcome.crash.is_none_or(|crash| crash.to_string().contains("#0")));
                ran += 1;
            }
            Err(_) => refused += 1,
        }
    }
    assert!(refused > 100 && ran > 100, "{refused} refused and {ran} ran");
}

#[test]
fn wild_arguments_to_system_calls_never_crash_the_host() {
    // Every call that takes no path, and so cannot touch the host's files.
    let calls = [
        17, 23, 24, 25, 29, 46, 57, 62, 63, 64, 65, 66, 67, 68, 80, 82, 101, 113, 114, 115, 134, 135, 153,
        160, 163, 165, 169, 214, 215, 216, 222, 226, 233, 259, 261, 278,
    ];
    let values = [
        0,
        1,
        2,
        3,
        4,
        0x22,
        0x32,
        4096,
        1 << 20,
        0x40_0000_0000,
        0x40_1000_0000,
        1 << 47,
        i64::MIN,
        -4096,
        -1,
    ];
    let mut random = Rng::with_seed(1);
    let mut source = String::new();
    for _ in 0..5000 {
        for register in 0..6 {
            source += &format!("li a{register}, {}; ", random.choice(values).unwrap());
        }
        let call = random.choice(calls).unwrap();
        if (215..=233).contains(&call) {
            // Aim above the program, so that it does not unmap itself.
            source += "li t0, 0x4000000000; add a0, a0, t0; ";
        }
        source += &format!("li a7, {call}; ecall\n");
    }
    source += "li a0, 42; li a7, 93; ecall";
    let program = Program::from_assembly(&source);
    let outcome = run(&program.bytes, &Options { memory_limit: 32 << 20, ..Options::default() }).unwrap();
    assert_eq!((outcome.crash, outcome.status), (None, 42));
}
