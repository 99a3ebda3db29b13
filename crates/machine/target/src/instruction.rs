//! One machine instruction with physical registers and a known immediate.

use crate::{Format, Opcode, Reg};

/// How a floating-point result is rounded. The discriminant is the encoding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum RoundingMode {
    /// To nearest, ties to even.
    NearestEven = 0,
    /// Towards zero, as C converts to an integer.
    TowardZero = 1,
    /// Towards negative infinity.
    Down = 2,
    /// Towards positive infinity.
    Up = 3,
    /// To nearest, ties away from zero.
    NearestAway = 4,
    /// As the `frm` register says.
    #[default]
    Dynamic = 7,
}

impl RoundingMode {
    /// Every mode.
    pub const ALL: [RoundingMode; 6] =
        [Self::NearestEven, Self::TowardZero, Self::Down, Self::Up, Self::NearestAway, Self::Dynamic];

    /// The name in assembly text.
    pub const fn name(self) -> &'static str {
        match self {
            Self::NearestEven => "rne",
            Self::TowardZero => "rtz",
            Self::Down => "rdn",
            Self::Up => "rup",
            Self::NearestAway => "rmm",
            Self::Dynamic => "dyn",
        }
    }

    /// The inverse of [`RoundingMode::name`].
    pub fn parse(name: &str) -> Option<RoundingMode> {
        Self::ALL.into_iter().find(|mode| mode.name() == name)
    }

    /// The mode with this encoding.
    pub fn from_bits(bits: u32) -> Option<RoundingMode> {
        Self::ALL.into_iter().find(|&mode| mode as u32 == bits)
    }
}

/// A machine instruction. Fields that the opcode's [`Format`] lacks keep their default values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Instruction {
    /// The operation.
    pub opcode: Opcode,
    /// The register written.
    pub rd: Reg,
    /// The first register read; the base of an address.
    pub rs1: Reg,
    /// The second register read; the data of a store.
    pub rs2: Reg,
    /// The addend of a fused multiply-add.
    pub rs3: Reg,
    /// The constant operand, whose meaning [`Format`] gives.
    pub immediate: i32,
    /// The rounding mode.
    pub rounding: RoundingMode,
}

impl Instruction {
    /// `addi zero, zero, 0`.
    pub const NOP: Instruction = Instruction::new(Opcode::Addi);
    /// `jalr zero, 0(ra)`.
    pub const RET: Instruction = Instruction::immediate(Opcode::Jalr, Reg::ZERO, Reg::RA, 0);

    /// `opcode` with every operand zero and dynamic rounding.
    pub const fn new(opcode: Opcode) -> Instruction {
        let zero = Reg::ZERO;
        Instruction {
            opcode,
            rd: zero,
            rs1: zero,
            rs2: zero,
            rs3: zero,
            immediate: 0,
            rounding: RoundingMode::Dynamic,
        }
    }

    /// `opcode rd, rs1`.
    pub const fn unary(opcode: Opcode, rd: Reg, rs1: Reg) -> Instruction {
        Instruction { rd, rs1, ..Instruction::new(opcode) }
    }

    /// `opcode rd, rs1, rs2`.
    pub const fn binary(opcode: Opcode, rd: Reg, rs1: Reg, rs2: Reg) -> Instruction {
        Instruction { rd, rs1, rs2, ..Instruction::new(opcode) }
    }

    /// `opcode rd, rs1, immediate`; for loads and `jalr`, `opcode rd, immediate(rs1)`.
    pub const fn immediate(opcode: Opcode, rd: Reg, rs1: Reg, immediate: i32) -> Instruction {
        Instruction { rd, rs1, immediate, ..Instruction::new(opcode) }
    }

    /// `opcode data, offset(base)`.
    pub const fn store(opcode: Opcode, data: Reg, base: Reg, offset: i32) -> Instruction {
        Instruction { rs1: base, rs2: data, immediate: offset, ..Instruction::new(opcode) }
    }

    /// `opcode rs1, rs2, . + distance`.
    pub const fn branch(opcode: Opcode, rs1: Reg, rs2: Reg, distance: i32) -> Instruction {
        Instruction { rs1, rs2, immediate: distance, ..Instruction::new(opcode) }
    }

    /// `jal rd, . + distance`.
    pub const fn jal(rd: Reg, distance: i32) -> Instruction {
        Instruction { rd, immediate: distance, ..Instruction::new(Opcode::Jal) }
    }

    /// `lui` or `auipc` with the low 20 bits of `field`.
    pub const fn upper(opcode: Opcode, rd: Reg, field: i32) -> Instruction {
        Instruction { rd, immediate: field << 12 >> 12, ..Instruction::new(opcode) }
    }

    /// Copies a whole register, within a class or between the two.
    pub const fn copy(to: Reg, from: Reg) -> Instruction {
        use crate::RegClass::{Float, Int};
        match (to.class(), from.class()) {
            (Int, Int) => Instruction::unary(Opcode::Addi, to, from),
            (Float, Float) => Instruction::binary(Opcode::FsgnjD, to, from, from),
            (Int, Float) => Instruction::unary(Opcode::FmvXD, to, from),
            (Float, Int) => Instruction::unary(Opcode::FmvDX, to, from),
        }
    }

    /// The register written, if the opcode has one (it may be `zero`).
    pub fn destination(&self) -> Option<Reg> {
        self.opcode.result_class().map(|_| self.rd)
    }

    /// The registers read, in the order `rs1`, `rs2`, `rs3`.
    pub fn sources(&self) -> impl Iterator<Item = Reg> + use<> {
        [self.rs1, self.rs2, self.rs3].into_iter().take(self.opcode.source_classes().count())
    }

    /// Whether it can be encoded: each register is of the right class, and the immediate fits.
    pub fn is_valid(&self) -> bool {
        let format: Format = self.opcode.format();
        let mut operands =
            self.opcode.register_classes().into_iter().zip([self.rd, self.rs1, self.rs2, self.rs3]);
        operands.all(|(class, register)| class.is_none_or(|class| class == register.class()))
            && format.fits(self.immediate.into())
    }
}
