//! Instructions to 32-bit words and back.
//!
//! Registers always lie in the same four fields, but each format scatters its immediate in its own
//! way. A [`Scatter`] states that once, in the manual's notation, and serves both directions.

use crate::{Format, Instruction, Opcode, Reg, RegClass, RoundingMode};
use std::sync::LazyLock;

/// Where the bits of an immediate lie in an instruction.
#[derive(Clone, Copy)]
pub(crate) struct Scatter {
    /// `(position, high, low)`: bits `high..=low` of the immediate, with bit `low` at `position`.
    pub pieces: &'static [(u8, u8, u8)],
    pub signed: bool,
}

impl Scatter {
    pub const NONE: Scatter = Scatter::unsigned(&[]);

    pub const fn signed(pieces: &'static [(u8, u8, u8)]) -> Scatter {
        Scatter { pieces, signed: true }
    }

    pub const fn unsigned(pieces: &'static [(u8, u8, u8)]) -> Scatter {
        Scatter { pieces, signed: false }
    }

    /// The instruction bits for `immediate`; what does not fit is dropped.
    pub fn insert(self, immediate: i32) -> u32 {
        let piece =
            |&(position, high, low): &(u8, u8, u8)| field(immediate as u32, low, high - low + 1) << position;
        self.pieces.iter().map(piece).sum()
    }

    pub fn extract(self, word: u32) -> i32 {
        let piece = |&(position, high, low): &(u8, u8, u8)| field(word, position, high - low + 1) << low;
        let value = self.pieces.iter().map(piece).sum::<u32>() as i32;
        match self.pieces.iter().map(|piece| piece.1).max() {
            Some(sign) if self.signed => value << (31 - sign) >> (31 - sign),
            _ => value,
        }
    }
}

/// The `width` bits of `word` from `position` upwards.
pub(crate) const fn field(word: u32, position: u8, width: u8) -> u32 {
    word >> position & ((1 << width) - 1)
}

/// The positions of `rd`, `rs1`, `rs2` and `rs3`.
const REGISTER_FIELDS: [u8; 4] = [7, 15, 20, 27];
const ROUNDING_FIELD: u8 = 12;

impl Format {
    const fn scatter(self) -> Scatter {
        match self {
            Format::Immediate | Format::Load => Scatter::signed(&[(20, 11, 0)]),
            Format::Shift => Scatter::unsigned(&[(20, 5, 0)]),
            Format::ShiftWord => Scatter::unsigned(&[(20, 4, 0)]),
            Format::Store => Scatter::signed(&[(25, 11, 5), (7, 4, 0)]),
            Format::Branch => Scatter::signed(&[(31, 12, 12), (25, 10, 5), (8, 4, 1), (7, 11, 11)]),
            Format::Upper => Scatter::signed(&[(12, 19, 0)]),
            Format::Jump => Scatter::signed(&[(31, 20, 20), (21, 10, 1), (20, 11, 11), (12, 19, 12)]),
            Format::LoadReserved | Format::Atomic => Scatter::unsigned(&[(25, 1, 0)]),
            Format::Csr | Format::CsrImmediate | Format::Fence => Scatter::unsigned(&[(20, 11, 0)]),
            _ => Scatter::NONE,
        }
    }

    /// `word`, an instruction of this format, with its immediate replaced. Excess bits are dropped.
    pub fn with_immediate(self, word: u32, immediate: i32) -> u32 {
        word & !self.scatter().insert(-1) | self.scatter().insert(immediate)
    }
}

/// Which register fields `opcode` encodes. The value of `csrrwi` and its kin travels in `rs1`.
fn encoded_registers(opcode: Opcode) -> [Option<RegClass>; 4] {
    let mut classes = opcode.register_classes();
    if opcode.format() == Format::CsrImmediate {
        classes[1] = Some(RegClass::Int);
    }
    classes
}

/// The bits that identify `opcode`: all those that are not operands.
fn fixed_bits(opcode: Opcode) -> u32 {
    let format = opcode.format();
    let mut operands = format.scatter().insert(-1);
    for (class, position) in encoded_registers(opcode).into_iter().zip(REGISTER_FIELDS) {
        operands |= class.map_or(0, |_| 31 << position);
    }
    if format.is_rounded() || format == Format::UnaryExact {
        operands |= 7 << ROUNDING_FIELD;
    }
    !operands
}

/// The opcodes, with their fixed bits, that share each major opcode (bits 2..7 of a word).
static BY_MAJOR_OPCODE: LazyLock<[Vec<(u32, Opcode)>; 32]> = LazyLock::new(|| {
    let mut groups = [const { Vec::new() }; 32];
    for &opcode in Opcode::ALL {
        groups[field(opcode.info().bits, 2, 5) as usize].push((fixed_bits(opcode), opcode));
    }
    groups
});

impl Instruction {
    /// The 32-bit encoding.
    ///
    /// # Panics
    /// If the instruction is not [valid](Instruction::is_valid): dropping bits would be wrong code.
    pub fn encode(&self) -> u32 {
        assert!(self.is_valid(), "cannot encode {self:?}");
        let format = self.opcode.format();
        let mut word = self.opcode.info().bits | format.scatter().insert(self.immediate);
        let registers = [self.rd, self.rs1, self.rs2, self.rs3];
        for (index, class) in encoded_registers(self.opcode).into_iter().enumerate() {
            word |= class.map_or(0, |_| u32::from(registers[index].number()) << REGISTER_FIELDS[index]);
        }
        if format.is_rounded() {
            word |= (self.rounding as u32) << ROUNDING_FIELD;
        }
        word
    }

    /// The instruction that a 32-bit word encodes, if any.
    pub fn decode(word: u32) -> Option<Instruction> {
        let candidates = &BY_MAJOR_OPCODE[field(word, 2, 5) as usize];
        let &(_, opcode) = candidates.iter().find(|(fixed, opcode)| word & fixed == opcode.info().bits)?;
        let classes = encoded_registers(opcode);
        let [rd, rs1, rs2, rs3] = std::array::from_fn(|index| {
            classes[index]
                .map_or(Reg::ZERO, |class| Reg::new(class, field(word, REGISTER_FIELDS[index], 5) as u8))
        });
        let format = opcode.format();
        let rounding = if format.is_rounded() {
            RoundingMode::from_bits(field(word, ROUNDING_FIELD, 3))?
        } else {
            RoundingMode::Dynamic
        };
        Some(Instruction { opcode, rd, rs1, rs2, rs3, immediate: format.scatter().extract(word), rounding })
    }

    /// The instruction of either size at the start of `code`, and that size in bytes.
    pub fn decode_bytes(code: &[u8]) -> Option<(Instruction, usize)> {
        let half = u16::from_le_bytes(*code.first_chunk()?);
        if half & 3 == 3 {
            Some((Instruction::decode(u32::from_le_bytes(*code.first_chunk()?))?, 4))
        } else {
            Some((Instruction::decode_compressed(half)?, 2))
        }
    }
}
