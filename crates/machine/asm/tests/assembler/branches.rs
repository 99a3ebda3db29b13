//! Branches of every reach, run under QEMU.

use crate::tools::{assemble, gnu_as, gnu_ld, run, section};
use fastrand::Rng;
use mcc_asm::{Binding, Item, Unit};
use mcc_target::{Instruction, Isa, Opcode, Reg, load_constant};

/// A program that visits its blocks in a random order, across gaps of illegal instructions, and
/// exits with the number of blocks. Each block calls a function, so the linker moves every label.
fn maze(isa: Isa, gaps: &[u64], seed: u64) -> Unit {
    let mut random = Rng::with_seed(seed);
    let mut unit = Unit::new(isa);
    let (start, count) = (unit.symbol("_start"), unit.symbol("count"));
    unit[start].binding = Binding::Global;
    unit.add_function(
        count,
        4,
        vec![Instruction::immediate(Opcode::Addi, Reg::A0, Reg::A0, 1).into(), Instruction::RET.into()],
    );
    let blocks = unit.new_labels(gaps.len() + 1);
    let mut order: Vec<_> = (0..gaps.len()).collect();
    random.shuffle(&mut order);
    let mut body = vec![Instruction::copy(Reg::A0, Reg::ZERO).into(), Item::jump(blocks.get(0))];
    for (&block, &gap) in order.iter().zip(gaps) {
        let next = blocks.get(block + 1);
        body.extend([
            Item::Zeros(gap),
            Item::Align(4 << random.u32(..3)),
            Item::Label(blocks.get(block)),
            Item::call(count),
        ]);
        // The count is not zero here, so this branch must fall through.
        body.push(Item::branch(Opcode::Beq, Reg::A0, Reg::ZERO, blocks.get(random.usize(..gaps.len()))));
        body.push(match random.u8(..3) {
            0 => Item::jump(next),
            1 => Item::branch(Opcode::Bne, Reg::A0, Reg::ZERO, next),
            _ => Item::branch(Opcode::Bltu, Reg::A0, Reg::SP, next),
        });
    }
    body.push(Item::Label(blocks.get(gaps.len())));
    body.extend(load_constant(Reg::A7, 93, isa).chain([Instruction::new(Opcode::Ecall)]).map(Item::from));
    unit.add_function(start, 4, body);
    unit
}

#[test]
fn branches_reach_any_distance() {
    for (seed, isa) in [Isa::RV64GC, Isa::RV64G].into_iter().enumerate() {
        for gaps in [&[0, 4, 200, 8][..], &[0, 4, 200, 1800, 4000], &[0, 4, 2000, 600_000, 0, 0, 40, 8]] {
            let gaps = gaps.repeat(6);
            let unit = maze(isa, &gaps, seed as u64);
            let (object, text) = (mcc_emit::to_object(&unit).unwrap(), unit.to_text().unwrap());
            assert!(section(&object, ".text._start") == section(&assemble(&text, isa), ".text._start"));
            for object in [object, gnu_as(&text, isa)] {
                assert_eq!(run(&gnu_ld(&object, "")), Some(gaps.len() as i32));
            }
        }
    }
}

#[test]
fn each_form_is_used_up_to_its_limit() {
    for (line, forward_gap, backward_gap, size) in [
        ("beqz a0, 1", 252, 256, 2),
        ("beqz a0, 1", 254, 258, 4),
        ("beq a0, a1, 1", 4090, 4096, 4),
        ("beq a0, a1, 1", 4092, 4098, 8),
        ("beqz a0, 1", 4092, 4098, 6),
        ("j 1", 2044, 2048, 2),
        ("j 1", 2046, 2050, 4),
        ("j 1", 1 << 20, 1 << 20, 8),
    ] {
        for (text, gap) in [
            (format!("{line}f; .zero {forward_gap}; 1:"), forward_gap),
            (format!("1: .zero {backward_gap}; {line}b"), backward_gap),
        ] {
            let object = assemble(&text, Isa::RV64GC);
            assert_eq!(section(&object, ".text").len() - gap, size, "{text}");
            if gap < 1 << 20 {
                let linked = gnu_ld(&gnu_as(&text, Isa::RV64GC), "-e 0");
                assert!(section(&linked, ".text") == section(&object, ".text"), "{text}");
            }
        }
    }
}

/// Each branch is just within reach until the next one grows, so growth spreads one round at a time.
#[test]
fn a_long_chain_of_growth_ends_in_a_correct_layout() {
    const LAST: usize = 2000;
    let mut text = String::from(".globl _start; _start: li a0, 7; 0: bnez a0, 1f; .zero 250\n");
    for index in 0..LAST {
        // The last branch goes furthest, and starts the chain.
        let gap = if index == LAST - 1 { 600 } else { 248 };
        text += &format!("0: bnez a0, {}f; {}: j 0b; .zero {gap}\n", index + 2, index + 1);
    }
    text += &format!("{}: li a7, 93; ecall", LAST + 1);
    assert_eq!(run(&gnu_ld(&assemble(&text, Isa::RV64GC), "")), Some(7));
}
