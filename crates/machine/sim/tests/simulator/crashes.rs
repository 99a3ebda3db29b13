//! Crash reports: QEMU's status, with the cause and a backtrace.

use crate::tools::Program;
use mcc_sim::Crash;

fn program() -> Program {
    Program::from_c(include_str!("programs/crashes.c"))
}

fn crash(program: &Program, how: &str) -> Crash {
    program.run_as_qemu_does(&[how], b"").outcome.crash.expect(how)
}

/// The functions from the failure up to `main`.
fn functions(crash: &Crash) -> Vec<&str> {
    let names = crash.backtrace.iter().map(|frame| frame.function.as_ref().map_or("?", |(name, _)| name));
    names.take_while(|name| !name.starts_with("__libc_start")).collect()
}

#[test]
fn each_crash_names_its_cause_and_place() {
    let program = program();
    for (how, cause, expected) in [
        (
            "null",
            "load from 0x8, which is not mapped (a null pointer?)",
            &["read_null", "middle", "main"][..],
        ),
        ("longjmp", "load from 0x8", &["read_null", "middle", "main"]),
        ("text", "which is read-only", &["write_text", "main"]),
        ("call", "jump to 0x0, which is not mapped", &["?", "main"]),
        ("data", "which is not code", &["?", "main"]),
        ("recurse", "stack overflow", &["recurse", "recurse", "main"]),
        ("frame", "stack overflow", &["huge_frame", "main"]),
        ("illegal", "illegal instruction 0xffffffff", &["illegal", "main"]),
        ("rounding", "illegal instruction 0x02007053", &["bad_rounding", "main"]),
        ("atomic", "misaligned atomic access", &["misaligned", "main"]),
        ("trap", "ebreak", &["main"]),
    ] {
        let crash = crash(&program, how);
        assert!(crash.cause.to_string().contains(cause), "{how}: {crash}");
        assert_eq!(functions(&crash), expected, "{how}: {crash}");
    }
}

#[test]
fn fatal_signals_are_named() {
    let program = program();
    let aborted = crash(&program, "abort");
    assert_eq!(aborted.cause.to_string(), "aborted (SIGABRT)");
    assert!(functions(&aborted).ends_with(&["abort", "main"]), "{aborted}");
    assert_eq!(crash(&program, "term").cause.to_string(), "killed by SIGTERM");
}

#[test]
fn a_deep_backtrace_keeps_both_ends() {
    let crash = crash(&program(), "mutual");
    assert_eq!(crash.backtrace.len(), 32);
    assert_eq!(functions(&crash).last(), Some(&"main"));
    assert!(crash.to_string().contains(" more calls\n"), "{crash}");
}

#[test]
fn a_report_reads_well() {
    let source = ".option norvc; .globl _start, down
                  _start: li a0, 4; jal down
                  down: addi sp, sp, -16; addi a0, a0, -1; beqz a0, 1f; jal down; 1: sd a0, 16(a0)\n";
    let program = Program::build("program.s", source, &["-static", "-nostdlib", "-Wl,-Ttext=0x20000"]);
    assert_eq!(
        program.run_as_qemu_does(&[], b"").outcome.crash.unwrap().to_string(),
        "segmentation fault: store to 0x10, which is not mapped (a null pointer?)
  #0  0x20018 in down+0x10
  #1  0x20014 in down+0xc (3 times)
  #4  0x20004 in _start+0x4"
    );
}
