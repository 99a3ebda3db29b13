//! The dialect and the system calls of RARS and Venus.

use crate::support::Folder;

const RARS: &str = r#"
        .data
prompt: .asciz "Sum is "
values:
        .word 1 2
              3, 4:2
name:   .space 8
        .text
        la t0 values
        li t1, 5
loop:   lw a0 (t0)
        add s1, s1, a0
        addi t0 t0 4
        addi t1 t1 -1
        bnez t1 loop
        li a7, 5
        ecall
        add s1, s1, a0
        jal show
        la a0, name
        li a1, 4
        li a7, 8
        ecall
        li a7, 4
        ecall
        j end
show:   addi sp, sp, -4
        sw ra, 0(sp)
        la a0, prompt
        li a7, 4
        ecall
        mv a0, s1
        li a7, 1
        ecall
        lw ra, 0(sp)
        addi sp, sp, 4
        ret
end:
"#;

const VENUS: &str = "helper: ret\nmain: li a0 9\nli a1 8\necall\nli t0 -7\nsw t0 4(a0)\nlw a1 4(a0)\nli a0 1\necall\nli a0 17\nli a1 3\necall\n";

#[test]
fn programs_for_both_simulators_run() {
    let folder = Folder::with(&[("rars.asm", RARS), ("rars.s", RARS), ("venus.asm", VENUS)]);
    for line in ["run rars.asm", "run --course rars.s", "run --check rars.asm"] {
        folder.mcc_with_input(line, " 100\nAda Lovelace\n").succeeds().prints("Sum is 114Ada").stays_quiet();
    }
    folder.mcc("run venus.asm").exits_with(3).shows("-7");
    let words =
        ".eqv N 0xDEADBEEF\nli t0 N\nsw t0 0(sp)\nli a7 1\necall\nlw a0 0(sp)\nsub a0 a0 t0\nb on\non: ecall";
    folder.write("words.asm", words);
    folder.mcc("run words.asm").prints("00");
    folder.mcc("venus.asm -o venus").succeeds();
    folder.mcc("run venus").exits_with(3);
    folder.mcc("run venus --engine qemu").exits_with(2).says("RARS and Venus");
}

#[test]
fn mistakes_get_the_right_advice() {
    let folder = Folder::with(&[
        ("rars.asm", RARS),
        ("exit.s", ".globl main\nmain: li a7, 10\necall\nli a0, 0\nret"),
        ("private.s", "main: ret"),
        ("sound.asm", "li a7, 31\necall"),
        ("deep.asm", "f: addi sp, sp, -4\nsw ra, 0(sp)\njal f"),
    ]);
    folder.mcc("run --engine sim exit.s").says("add `--course`");
    folder.mcc("run --course exit.s").succeeds().stays_quiet();
    folder.mcc("run private.s").exits_with(1).says("add `.globl main`");
    folder.mcc("run sound.asm").exits_with(132).says("31 in `a7`");
    folder.mcc("run deep.asm").exits_with(139).says("stack overflow");
    folder.mcc_with_input("run rars.asm", "ten\n").exits_with(134).says("not one");
}

#[test]
fn a_trace_shows_lines_and_changes_up_to_its_limit() {
    let folder = Folder::with(&[("venus.asm", VENUS)]);
    let ended =
        folder.mcc("run --trace=5 venus.asm").exits_with(3).shows("-7").says("the trace ends after 5");
    let rows = Vec::from_iter(ended.errors.lines().filter(|line| line.contains("venus.asm:")));
    assert!(rows.len() == 5 && rows[3].contains("venus.asm:5") && rows[3].ends_with("t0 = -7"), "{rows:?}");
    assert!(rows[4].ends_with("] = -7"), "{rows:?}");
    let cycles = rows
        .iter()
        .map(|row| row.split_whitespace().next().unwrap().replace(',', "").parse::<u64>().unwrap());
    assert!(cycles.is_sorted());
}
