//! Instructions as text, in the syntax of GNU `as`.
//!
//! A spelling is a mnemonic and a list of [`Operand`]s. Every opcode has the one that its format
//! gives, and the [`ALIASES`] add shorter ones for special operands. Printing and the assembler's
//! parser read the same tables.

use crate::{Format, Instruction, Opcode, Reg, RoundingMode, csr};
use std::fmt;

/// One comma-separated operand in assembly text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand {
    /// The register `rd`.
    Rd,
    /// The register `rs1`.
    Rs1,
    /// The register `rs2`.
    Rs2,
    /// The register `rs3`.
    Rs3,
    /// One register that is both `rs1` and `rs2`.
    BothSources,
    /// The immediate as a number.
    Immediate,
    /// The immediate as an unsigned 20-bit number.
    Upper,
    /// `immediate(rs1)`.
    Address,
    /// `(rs1)`.
    Base,
    /// The destination of a branch or a jump.
    Target,
    /// The immediate as the name or number of a control register.
    Csr,
    /// The number of `rs1`, as a value.
    CsrValue,
    /// Some of the letters `iorw`, for the four bits of the immediate that start at this position.
    FenceSet(u8),
    /// The rounding mode, left out when it is dynamic.
    Rounding,
}

use Operand::{
    Address, Base, BothSources, Csr, CsrValue, FenceSet, Immediate, Rd, Rounding, Rs1, Rs2, Rs3, Target,
};

/// One way to write an instruction.
#[derive(Clone, Copy, Debug)]
pub struct Spelling {
    /// The name.
    pub mnemonic: &'static str,
    /// The opcode, and the value of each field that no operand gives.
    pub template: Instruction,
    /// What follows the name.
    pub operands: &'static [Operand],
}

/// The suffix of an atomic instruction's mnemonic, indexed by its immediate.
pub const ORDERING_SUFFIXES: [&str; 4] = ["", ".rl", ".aq", ".aqrl"];

/// The letters of a fence's set, from its highest bit down.
pub const FENCE_LETTERS: [char; 4] = ['i', 'o', 'r', 'w'];

const fn alias(
    mnemonic: &'static str,
    opcode: Opcode,
    immediate: i32,
    operands: &'static [Operand],
) -> Spelling {
    Spelling { mnemonic, template: Instruction { immediate, ..Instruction::new(opcode) }, operands }
}

const fn linking(spelling: Spelling) -> Spelling {
    Spelling { template: Instruction { rd: Reg::RA, ..spelling.template }, ..spelling }
}

/// Shorter spellings. Printing takes the first that fits.
pub static ALIASES: &[Spelling] = &[
    alias("nop", Opcode::Addi, 0, &[]),
    alias("li", Opcode::Addi, 0, &[Rd, Immediate]),
    alias("mv", Opcode::Addi, 0, &[Rd, Rs1]),
    alias("not", Opcode::Xori, -1, &[Rd, Rs1]),
    alias("neg", Opcode::Sub, 0, &[Rd, Rs2]),
    alias("negw", Opcode::Subw, 0, &[Rd, Rs2]),
    alias("sext.w", Opcode::Addiw, 0, &[Rd, Rs1]),
    alias("zext.w", Opcode::AddUw, 0, &[Rd, Rs1]),
    alias("seqz", Opcode::Sltiu, 1, &[Rd, Rs1]),
    alias("snez", Opcode::Sltu, 0, &[Rd, Rs2]),
    alias("sltz", Opcode::Slt, 0, &[Rd, Rs1]),
    alias("sgtz", Opcode::Slt, 0, &[Rd, Rs2]),
    alias("beqz", Opcode::Beq, 0, &[Rs1, Target]),
    alias("bnez", Opcode::Bne, 0, &[Rs1, Target]),
    alias("bltz", Opcode::Blt, 0, &[Rs1, Target]),
    alias("bgtz", Opcode::Blt, 0, &[Rs2, Target]),
    alias("bgez", Opcode::Bge, 0, &[Rs1, Target]),
    alias("blez", Opcode::Bge, 0, &[Rs2, Target]),
    alias("j", Opcode::Jal, 0, &[Target]),
    linking(alias("jal", Opcode::Jal, 0, &[Target])),
    Spelling { mnemonic: "ret", template: Instruction::RET, operands: &[] },
    alias("jr", Opcode::Jalr, 0, &[Rs1]),
    linking(alias("jalr", Opcode::Jalr, 0, &[Rs1])),
    alias("fmv.s", Opcode::FsgnjS, 0, &[Rd, BothSources]),
    alias("fmv.d", Opcode::FsgnjD, 0, &[Rd, BothSources]),
    alias("fneg.s", Opcode::FsgnjnS, 0, &[Rd, BothSources]),
    alias("fneg.d", Opcode::FsgnjnD, 0, &[Rd, BothSources]),
    alias("fabs.s", Opcode::FsgnjxS, 0, &[Rd, BothSources]),
    alias("fabs.d", Opcode::FsgnjxD, 0, &[Rd, BothSources]),
    alias("fence", Opcode::Fence, 0xff, &[]),
    alias("fence.tso", Opcode::Fence, 0x833, &[]),
    alias("sfence.vma", Opcode::SfenceVma, 0, &[]),
    alias("sfence.vma", Opcode::SfenceVma, 0, &[Rs1]),
    alias("frflags", Opcode::Csrrs, 1, &[Rd]),
    alias("frrm", Opcode::Csrrs, 2, &[Rd]),
    alias("frcsr", Opcode::Csrrs, 3, &[Rd]),
    alias("rdcycle", Opcode::Csrrs, 0xc00, &[Rd]),
    alias("rdtime", Opcode::Csrrs, 0xc01, &[Rd]),
    alias("rdinstret", Opcode::Csrrs, 0xc02, &[Rd]),
    alias("fsflags", Opcode::Csrrw, 1, &[Rs1]),
    alias("fsflags", Opcode::Csrrw, 1, &[Rd, Rs1]),
    alias("fsrm", Opcode::Csrrw, 2, &[Rs1]),
    alias("fsrm", Opcode::Csrrw, 2, &[Rd, Rs1]),
    alias("fscsr", Opcode::Csrrw, 3, &[Rs1]),
    alias("fscsr", Opcode::Csrrw, 3, &[Rd, Rs1]),
    alias("fsflagsi", Opcode::Csrrwi, 1, &[CsrValue]),
    alias("fsflagsi", Opcode::Csrrwi, 1, &[Rd, CsrValue]),
    alias("fsrmi", Opcode::Csrrwi, 2, &[CsrValue]),
    alias("fsrmi", Opcode::Csrrwi, 2, &[Rd, CsrValue]),
    alias("csrr", Opcode::Csrrs, 0, &[Rd, Csr]),
    alias("csrw", Opcode::Csrrw, 0, &[Csr, Rs1]),
    alias("csrs", Opcode::Csrrs, 0, &[Csr, Rs1]),
    alias("csrc", Opcode::Csrrc, 0, &[Csr, Rs1]),
    alias("csrwi", Opcode::Csrrwi, 0, &[Csr, CsrValue]),
    alias("csrsi", Opcode::Csrrsi, 0, &[Csr, CsrValue]),
    alias("csrci", Opcode::Csrrci, 0, &[Csr, CsrValue]),
];

impl Spelling {
    /// The spelling under the opcode's own mnemonic, with every operand written out.
    pub const fn of(opcode: Opcode) -> Spelling {
        let operands: &[Operand] = match opcode.format() {
            Format::Binary => &[Rd, Rs1, Rs2],
            Format::BinaryRounded => &[Rd, Rs1, Rs2, Rounding],
            Format::Fused => &[Rd, Rs1, Rs2, Rs3, Rounding],
            Format::Unary | Format::UnaryExact => &[Rd, Rs1],
            Format::UnaryRounded => &[Rd, Rs1, Rounding],
            Format::Immediate | Format::Shift | Format::ShiftWord => &[Rd, Rs1, Immediate],
            Format::Load => &[Rd, Address],
            Format::Store => &[Rs2, Address],
            Format::Branch => &[Rs1, Rs2, Target],
            Format::Upper => &[Rd, Operand::Upper],
            Format::Jump => &[Rd, Target],
            Format::LoadReserved => &[Rd, Base],
            Format::Atomic => &[Rd, Rs2, Base],
            Format::Csr => &[Rd, Csr, Rs1],
            Format::CsrImmediate => &[Rd, Csr, CsrValue],
            Format::Fence => &[FenceSet(4), FenceSet(0)],
            Format::Sources => &[Rs1, Rs2],
            Format::Bare => &[],
        };
        alias(opcode.mnemonic(), opcode, 0, operands)
    }

    /// Whether this spelling's operands and template together say everything about `instruction`.
    fn fits(&self, instruction: &Instruction) -> bool {
        let mut said = self.template;
        for operand in self.operands {
            match operand {
                Rd => said.rd = instruction.rd,
                Rs1 | CsrValue => said.rs1 = instruction.rs1,
                Rs2 => said.rs2 = instruction.rs2,
                BothSources => (said.rs1, said.rs2) = (instruction.rs1, instruction.rs1),
                Immediate | Target | Csr => said.immediate = instruction.immediate,
                _ => return false,
            }
        }
        said == *instruction
    }
}

/// An instruction as text, from [`Instruction::display_with`].
pub struct InstructionText<'a> {
    instruction: Instruction,
    immediate: Option<&'a dyn fmt::Display>,
}

impl Instruction {
    /// The text with `immediate`, such as a label or `%lo(x)`, in place of the number.
    pub fn display_with(self, immediate: &dyn fmt::Display) -> InstructionText<'_> {
        InstructionText { instruction: self, immediate: Some(immediate) }
    }

    /// The text of an instruction that was decoded at `address`, with the target of a branch as an address.
    pub fn text_at(self, address: u64) -> String {
        if matches!(self.opcode.class(), crate::Class::Branch | crate::Class::Jump) {
            let target = format!("{:#x}", address.wrapping_add_signed(self.immediate.into()));
            self.display_with(&target).to_string()
        } else if self.opcode == Opcode::Add && self.rs1 == Reg::ZERO {
            // That is what a compressed move decodes as.
            Instruction::copy(self.rd, self.rs2).to_string()
        } else {
            self.to_string()
        }
    }
}

impl InstructionText<'_> {
    fn spelling(&self) -> Spelling {
        let opcode = self.instruction.opcode;
        let shows_immediate = |alias: &Spelling| self.immediate.is_none() || alias.operands.contains(&Target);
        let fits = |alias: &&Spelling| {
            alias.template.opcode == opcode && shows_immediate(alias) && alias.fits(&self.instruction)
        };
        ALIASES.iter().find(fits).copied().unwrap_or(Spelling::of(opcode))
    }

    fn operand(&self, f: &mut fmt::Formatter<'_>, operand: Operand) -> fmt::Result {
        let Instruction { rd, rs1, rs2, rs3, immediate, rounding, .. } = self.instruction;
        match (operand, self.immediate) {
            (Rd, _) => f.write_str(rd.name()),
            (Rs1 | BothSources, _) => f.write_str(rs1.name()),
            (Rs2, _) => f.write_str(rs2.name()),
            (Rs3, _) => f.write_str(rs3.name()),
            (Immediate | Operand::Upper | Target, Some(text)) => write!(f, "{text}"),
            (Immediate, None) => write!(f, "{immediate}"),
            (Operand::Upper, None) => write!(f, "{:#x}", immediate & 0xfffff),
            (Target, None) => write!(f, ".{immediate:+}"),
            (Address, text) => write!(f, "{}({rs1})", text.unwrap_or(&immediate)),
            (Base, _) => write!(f, "({rs1})"),
            (Csr, _) => match csr::name(immediate as u16) {
                Some(name) => f.write_str(&name),
                None => write!(f, "{immediate:#x}"),
            },
            (CsrValue, _) => write!(f, "{}", rs1.number()),
            (FenceSet(position), _) => match immediate >> position & 15 {
                0 => f.write_str("0"),
                set => (0..4)
                    .filter(|bit| set & 8 >> bit != 0)
                    .try_for_each(|bit| write!(f, "{}", FENCE_LETTERS[bit])),
            },
            (Rounding, _) => f.write_str(rounding.name()),
        }
    }
}

/// With `{:#}`, the operands start in a fixed column.
impl fmt::Display for InstructionText<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Spelling { mnemonic, operands, .. } = self.spelling();
        f.write_str(mnemonic)?;
        if operands.contains(&Base) {
            f.write_str(ORDERING_SUFFIXES[self.instruction.immediate as usize % 4])?;
        }
        let gap = if f.alternate() { 8 - mnemonic.len().min(7) } else { 1 };
        let mut separator = &"        "[..gap];
        for &operand in operands {
            if operand != Rounding || self.instruction.rounding != RoundingMode::Dynamic {
                f.write_str(separator)?;
                self.operand(f, operand)?;
                separator = ", ";
            }
        }
        Ok(())
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        InstructionText { instruction: *self, immediate: None }.fmt(f)
    }
}
