//! Shortened code must be shorter, and do the same.

use crate::tools::{elf, run, section};
use crate::{link_texts, link_with, symbol};
use mcc_asm::{Binding, Item, ORIGINS_SECTION, Origin, Unit};
use mcc_target::{Instruction, Isa, Opcode, Reg};
use object::{Object, ObjectSection};

const DEFINITIONS: &str = "
    .section .text.near; .globl near; near: li a0, 42; ret
    .section .text.middle; .zero 4096; .globl middle; middle: tail near
    .section .text.far; .zero 2 << 20; .globl far; far: tail near
    .section .sdata; .globl small; small: .word 42
    .section .rodata; .globl constant; constant: .word 42
    .bss; .zero 8192; .globl distant; distant: .word 0";

#[test]
fn each_sequence_takes_its_shortest_form() {
    for (body, size) in [
        ("tail near", 2),
        ("tail middle", 4),
        ("tail far", 8),
        (".option norelax; tail near", 8),
        ("mv t0, ra; call near; jr t0", 2 + 4 + 2),
        ("lw a0, small; ret", 4 + 2),
        ("lui a0, %hi(small); lw a0, %lo(small)(a0); ret", 4 + 2),
        (".option pic; la a0, small; lw a0, (a0); ret", 4 + 2 + 2),
        (".option pic; .option norelax; la a0, small; lw a0, (a0); ret", 8 + 2 + 2),
        ("lw a0, constant; ret", 6 + 2),
        ("li a1, 21; sw a1, small, t0; lw a0, small; add a0, a0, a1; ret", 2 + 4 + 4 + 2 + 2),
        ("li a1, 42; sw a1, distant, t0; lw a0, distant; ret", 4 + 8 + 8 + 2),
    ] {
        let executable =
            link_texts(&[&format!(".globl main; main: {body}; .size main, . - main"), DEFINITIONS]).unwrap();
        assert_eq!(symbol(&executable, "main").unwrap().1, size, "{body}");
        assert_eq!(run(&executable), Some(42), "{body}");
    }
}

#[test]
fn gp_is_left_alone_unless_the_program_sets_it() {
    let executable =
        link_texts(&[".globl _start; _start: lw a0, small; li a7, 93; ecall", DEFINITIONS]).unwrap();
    assert_eq!(run(&executable), Some(42));
}

/// Calls and alignments at random distances, many of them close to the reach of `c.j`.
#[test]
fn alignment_survives_and_every_call_still_reaches() {
    const COUNT: usize = 300;
    for seed in 0..8 {
        let mut random = fastrand::Rng::with_seed(seed);
        let alignments: Vec<u64> = (0..COUNT).map(|_| 2 << random.u32(..7)).collect();
        let mut text = String::from(".globl main; main: li a0, 0; tail f0\n");
        for (index, alignment) in alignments.iter().enumerate() {
            if random.bool() {
                text += &format!(".section .text.f{index}\n");
            }
            let gap = 2 * random.u32(950..1030);
            text += &format!(
                ".balign {alignment}; f{index}: addi a0, a0, 1; .balign 8; tail f{}; .zero {gap}\n",
                index + 1
            );
        }
        let executable = link_texts(&[&format!("{text}f{COUNT}: ret")]).unwrap();
        assert_eq!(run(&executable), Some(COUNT as i32 % 256));
        for (index, alignment) in alignments.iter().enumerate() {
            assert_eq!(symbol(&executable, &format!("f{index}")).unwrap().0 % alignment, 0);
        }
    }
}

#[test]
fn origins_follow_their_instructions_and_keep_nothing_alive() {
    let mut unit = Unit::new(Isa::RV64GC);
    let [dead, main, leaf] = ["dead", "main", "leaf"].map(|name| unit.symbol(name));
    unit[main].binding = Binding::Global;
    let (copy, reload) =
        (Instruction::copy(Reg::FA0, Reg::FA1), Instruction::immediate(Opcode::Ld, Reg::RA, Reg::SP, 8));
    unit.add_function(dead, 2, vec![Item::Origin(Origin::Spill), copy.into()]);
    unit.add_function(main, 2, vec![Item::call(leaf), Item::Origin(Origin::Reload), reload.into()]);
    unit.add_function(leaf, 2, vec![Instruction::NOP.into(), Item::Origin(Origin::Copy), copy.into()]);
    for object in [mcc_emit::to_object(&unit).unwrap(), crate::object(&unit.to_text().unwrap())] {
        let executable = link_with(&[object], &[]).unwrap();
        assert_eq!(symbol(&executable, "dead"), None);
        let start = elf(&executable).section_by_name(".text").unwrap().address();
        let entries = section(&executable, ORIGINS_SECTION).chunks(9).map(|entry| {
            let offset = u64::from_le_bytes(*entry.first_chunk().unwrap()) - start;
            (
                Instruction::decode_bytes(&section(&executable, ".text")[offset as usize..]).unwrap().0,
                Origin::from_byte(entry[8]),
            )
        });
        assert_eq!(entries.collect::<Vec<_>>(), [(reload, Some(Origin::Reload)), (copy, Some(Origin::Copy))]);
    }
}
