//! Every opcode and every compressed form, against GNU `as`.

use crate::tools::{assemble, gnu_as, gnu_ld, section};
use fastrand::Rng;
use mcc_target::syntax::ALIASES;
use mcc_target::{Format, Instruction, Isa, Opcode, Reg, RegClass, RoundingMode};

const UNCOMPRESSED: Isa = Isa { c: false, ..Isa::FULL };

/// An instruction with random operands, leaning towards those that aliases and 16-bit forms need.
fn random_instruction(opcode: Opcode, random: &mut Rng) -> Instruction {
    let repeated = random.u8(..32);
    let mut number =
        || [0, 1, 2, 31, repeated, repeated, random.u8(8..16), random.u8(..32)][random.usize(..8)];
    let [rd, mut rs1, rs2, rs3] =
        opcode.register_classes().map(|class| class.map_or(Reg::ZERO, |class| Reg::new(class, number())));
    let format = opcode.format();
    if format == Format::CsrImmediate {
        rs1 = Reg::new(RegClass::Int, number());
    }
    let (least, greatest) = format.immediate_range();
    let power = 1 << random.u32(..21);
    let choices =
        [least, greatest, 0, power, -power, power - (1 << random.u32(..5)), random.i64(least..=greatest)];
    let mut immediate = choices[random.usize(..choices.len())].clamp(least, greatest) as i32;
    match format {
        Format::Branch | Format::Jump => immediate &= !1,
        // GNU `as` has no way to write another mode, or an empty set.
        Format::Fence => immediate = random.i32(1..16) << 4 | random.i32(1..16),
        // It warns about some other control registers.
        Format::Csr | Format::CsrImmediate => {
            immediate = [1, 2, 3, 0x800 | immediate & 0xff][random.usize(..4)]
        }
        _ => {}
    }
    let rounding =
        if format.is_rounded() { RoundingMode::ALL[random.usize(..6)] } else { RoundingMode::Dynamic };
    Instruction { opcode, rd, rs1, rs2, rs3, immediate, rounding }
}

fn samples() -> Vec<Instruction> {
    let mut random = Rng::with_seed(1);
    let opcodes = Opcode::ALL.iter().flat_map(|&opcode| [opcode; 300]);
    let mut samples: Vec<_> = opcodes.map(|opcode| random_instruction(opcode, &mut random)).collect();
    for Instruction { opcode, immediate, rd, rs1, .. } in ALIASES.iter().map(|alias| alias.template) {
        if opcode.result_class() != Some(RegClass::Float) {
            samples.push(Instruction::immediate(opcode, rd, rs1, immediate));
        }
    }
    samples
}

/// Checks that both assemblers turn the text of each instruction into `encode` of it.
fn check(instructions: &[Instruction], isa: Isa, encode: fn(&Instruction) -> Vec<u8>) {
    let text: String = instructions.iter().map(|instruction| format!("{instruction}\n")).collect();
    // GNU `as` leaves the distances of branches to the linker.
    let linked = gnu_ld(&gnu_as(&text, isa), "--no-relax -e 0 -Ttext=0x200000");
    for (assembler, file) in [("GNU", linked), ("mcc", assemble(&text, isa))] {
        let mut code = section(&file, ".text");
        for instruction in instructions {
            let expected = encode(instruction);
            assert_eq!(code.split_off(..expected.len()), Some(&expected[..]), "{assembler}: {instruction}");
        }
    }
}

/// Whether both assemblers keep a branch to `.+distance` as short as it can be. mcc's asks that the
/// distance fit in both directions, and keeps a margin at the end of the reach of `jal`.
fn is_clear_of_limits(instruction: &Instruction) -> bool {
    let is_transfer = matches!(instruction.opcode.format(), Format::Branch | Format::Jump);
    !is_transfer
        || (![-256, -2048, -4096].contains(&instruction.immediate) && instruction.immediate.abs() < 1_000_000)
}

#[test]
fn every_opcode_encodes_as_in_gnu_as() {
    let samples: Vec<_> = samples().into_iter().filter(is_clear_of_limits).collect();
    check(&samples, UNCOMPRESSED, |instruction| instruction.encode().to_le_bytes().into());
}

#[test]
fn compression_chooses_what_gnu_as_chooses() {
    let samples: Vec<_> = samples().into_iter().filter(is_clear_of_limits).collect();
    check(&samples, Isa::FULL, |instruction| match instruction.compress() {
        Some(half) => half.to_le_bytes().into(),
        None => instruction.encode().to_le_bytes().into(),
    });
}

#[test]
fn every_compressed_encoding_agrees_with_gnu_as() {
    let decoded: Vec<_> =
        (0..=u16::MAX).filter_map(|half| Some((half, Instruction::decode_compressed(half)?))).collect();
    for &(half, instruction) in &decoded {
        // A small adjustment of `sp` has two encodings.
        let again = instruction.compress().unwrap();
        assert!(again == half || instruction.rd == Reg::SP, "{instruction}");
        assert_eq!(Instruction::decode_compressed(again), Some(instruction));
    }
    let instructions: Vec<_> =
        decoded.iter().map(|(_, instruction)| *instruction).filter(is_clear_of_limits).collect();
    assert!(instructions.len() > 46_000);
    check(&instructions, Isa::RV64GC, |instruction| instruction.compress().unwrap().to_le_bytes().into());
}

#[test]
fn decoding_inverts_encoding() {
    for instruction in samples() {
        assert_eq!(Instruction::decode(instruction.encode()), Some(instruction));
    }
    let mut random = Rng::with_seed(2);
    for word in (0..200_000).map(|_| random.u32(..)) {
        if let Some(instruction) =
            Instruction::decode(word).filter(|found| found.opcode.format() != Format::UnaryExact)
        {
            assert_eq!(instruction.encode(), word, "{instruction}");
        }
    }
}
