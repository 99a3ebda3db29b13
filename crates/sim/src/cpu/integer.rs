//! The interpreter's loop. It is one flat `match`, so that an instruction costs one indirect jump.

use super::float::boxed;
use super::{Cpu, Flow, Operation, Trap, word};
use crate::code::MAX_BLOCK;
use crate::memory::Memory;
use mcc_target::Opcode::*;
use std::ops::ControlFlow::{self, Break, Continue};

impl Cpu {
    /// Runs the operations of a block that ends just before the address `end`.
    #[inline(always)]
    pub fn run(&mut self, operations: &[Operation], end: u64, memory: &mut Memory) -> Flow {
        for (index, operation) in operations.iter().enumerate() {
            match self.step(operation, index, end, memory) {
                Ok(Continue(result)) => self.registers[usize::from(operation.rd)] = result,
                Ok(Break(flow)) => return flow,
                Err(trap) => return Flow::Trap(index, trap),
            }
        }
        Flow::Continue(end)
    }

    /// Gives the value for `rd`, or ends the block.
    #[inline(always)]
    fn step(
        &mut self,
        operation: &Operation,
        index: usize,
        end: u64,
        memory: &mut Memory,
    ) -> Result<ControlFlow<Flow, u64>, Trap> {
        let (a, b, immediate) = (self.get(operation.rs1), self.get(operation.rs2), operation.immediate);
        let mut address = || {
            self.addresses[index % MAX_BLOCK] = a.wrapping_add(immediate);
            a.wrapping_add(immediate)
        };
        let branch = |is_taken| Ok(Break(Flow::Continue(if is_taken { immediate } else { end })));
        Ok(Continue(match operation.opcode {
            Lui | Auipc => immediate,
            Jal => return Ok(self.jump(operation, immediate, end)),
            Jalr => return Ok(self.jump(operation, a.wrapping_add(immediate) & !1, end)),
            Beq => return branch(a == b),
            Bne => return branch(a != b),
            Blt => return branch((a as i64) < b as i64),
            Bge => return branch(a as i64 >= b as i64),
            Bltu => return branch(a < b),
            Bgeu => return branch(a >= b),
            Fence | FenceI | Ecall | Ebreak | Csrrw | Csrrs | Csrrc | Csrrwi | Csrrsi | Csrrci => {
                return Ok(Break(Flow::System));
            }

            Lb => i8::from_le_bytes(memory.load(address())?) as u64,
            Lh => i16::from_le_bytes(memory.load(address())?) as u64,
            Lw => i32::from_le_bytes(memory.load(address())?) as u64,
            Ld | Fld => u64::from_le_bytes(memory.load(address())?),
            Lbu => u8::from_le_bytes(memory.load(address())?).into(),
            Lhu => u16::from_le_bytes(memory.load(address())?).into(),
            Lwu => u32::from_le_bytes(memory.load(address())?).into(),
            Flw => boxed(u32::from_le_bytes(memory.load(address())?)),
            Sb => memory.store(address(), [b as u8]).map(|()| 0)?,
            Sh => memory.store(address(), (b as u16).to_le_bytes()).map(|()| 0)?,
            Sw | Fsw => memory.store(address(), (b as u32).to_le_bytes()).map(|()| 0)?,
            Sd | Fsd => memory.store(address(), b.to_le_bytes()).map(|()| 0)?,

            Addi => a.wrapping_add(immediate),
            Slti => u64::from((a as i64) < immediate as i64),
            Sltiu => u64::from(a < immediate),
            Xori => a ^ immediate,
            Ori => a | immediate,
            Andi => a & immediate,
            Slli => a.wrapping_shl(immediate as u32),
            Srli => a.wrapping_shr(immediate as u32),
            Srai => (a as i64).wrapping_shr(immediate as u32) as u64,
            Add => a.wrapping_add(b),
            Sub => a.wrapping_sub(b),
            Slt => u64::from((a as i64) < b as i64),
            Sltu => u64::from(a < b),
            Xor => a ^ b,
            Or => a | b,
            And => a & b,
            Sll => a.wrapping_shl(b as u32),
            Srl => a.wrapping_shr(b as u32),
            Sra => (a as i64).wrapping_shr(b as u32) as u64,
            Addiw => word(a.wrapping_add(immediate) as u32),
            Slliw => word((a as u32).wrapping_shl(immediate as u32)),
            Srliw => word((a as u32).wrapping_shr(immediate as u32)),
            Sraiw => (a as i32).wrapping_shr(immediate as u32) as u64,
            Addw => word(a.wrapping_add(b) as u32),
            Subw => word(a.wrapping_sub(b) as u32),
            Sllw => word((a as u32).wrapping_shl(b as u32)),
            Srlw => word((a as u32).wrapping_shr(b as u32)),
            Sraw => (a as i32).wrapping_shr(b as u32) as u64,

            Mul => a.wrapping_mul(b),
            Mulh => ((i128::from(a as i64) * i128::from(b as i64)) >> 64) as u64,
            Mulhsu => ((i128::from(a as i64) * i128::from(b)) >> 64) as u64,
            Mulhu => ((u128::from(a) * u128::from(b)) >> 64) as u64,
            Mulw => word(a.wrapping_mul(b) as u32),
            Div => quotient(a as i64, b as i64) as u64,
            Rem => remainder(a as i64, b as i64) as u64,
            Divu => a.checked_div(b).unwrap_or(u64::MAX),
            Remu => a.checked_rem(b).unwrap_or(a),
            Divw => word(quotient((a as i32).into(), (b as i32).into()) as u32),
            Remw => word(remainder((a as i32).into(), (b as i32).into()) as u32),
            Divuw => word((a as u32).checked_div(b as u32).unwrap_or(u32::MAX)),
            Remuw => word((a as u32).checked_rem(b as u32).unwrap_or(a as u32)),

            AddUw => b.wrapping_add(low_word(a)),
            SlliUw => low_word(a).wrapping_shl(immediate as u32),
            Sh1add => b.wrapping_add(a << 1),
            Sh2add => b.wrapping_add(a << 2),
            Sh3add => b.wrapping_add(a << 3),
            Sh1addUw => b.wrapping_add(low_word(a) << 1),
            Sh2addUw => b.wrapping_add(low_word(a) << 2),
            Sh3addUw => b.wrapping_add(low_word(a) << 3),

            Andn => a & !b,
            Orn => a | !b,
            Xnor => !(a ^ b),
            Clz => a.leading_zeros().into(),
            Ctz => a.trailing_zeros().into(),
            Cpop => a.count_ones().into(),
            Clzw => (a as u32).leading_zeros().into(),
            Ctzw => (a as u32).trailing_zeros().into(),
            Cpopw => (a as u32).count_ones().into(),
            Min => (a as i64).min(b as i64) as u64,
            Minu => a.min(b),
            Max => (a as i64).max(b as i64) as u64,
            Maxu => a.max(b),
            SextB => a as i8 as u64,
            SextH => a as i16 as u64,
            ZextH => (a as u16).into(),
            Rol => a.rotate_left(b as u32),
            Ror => a.rotate_right(b as u32),
            Rolw => word((a as u32).rotate_left(b as u32)),
            Rorw => word((a as u32).rotate_right(b as u32)),
            Rori => a.rotate_right(immediate as u32),
            Roriw => word((a as u32).rotate_right(immediate as u32)),
            OrcB => u64::from_le_bytes(a.to_le_bytes().map(|byte| if byte == 0 { 0 } else { 0xff })),
            Rev8 => a.swap_bytes(),

            Bclr => a & !bit(b),
            Bclri => a & !bit(immediate),
            Bext => u64::from(a & bit(b) != 0),
            Bexti => u64::from(a & bit(immediate) != 0),
            Binv => a ^ bit(b),
            Binvi => a ^ bit(immediate),
            Bset => a | bit(b),
            Bseti => a | bit(immediate),

            LrW | ScW | AmoswapW | AmoaddW | AmoxorW | AmoandW | AmoorW | AmominW | AmomaxW | AmominuW
            | AmomaxuW | LrD | ScD | AmoswapD | AmoaddD | AmoxorD | AmoandD | AmoorD | AmominD | AmomaxD
            | AmominuD | AmomaxuD => {
                self.addresses[index % MAX_BLOCK] = a;
                self.atomic(operation.opcode, a, b, memory)?
            }
            _ => self.float(operation).ok_or(Trap::IllegalInstruction)?,
        }))
    }

    #[inline(always)]
    fn jump(&mut self, operation: &Operation, target: u64, end: u64) -> ControlFlow<Flow, u64> {
        self.registers[usize::from(operation.rd)] = end;
        Break(Flow::Continue(target))
    }
}

/// Division never traps: by zero it gives all ones, and on overflow the dividend.
fn quotient(dividend: i64, divisor: i64) -> i64 {
    if divisor == 0 { -1 } else { dividend.wrapping_div(divisor) }
}

fn remainder(dividend: i64, divisor: i64) -> i64 {
    if divisor == 0 { dividend } else { dividend.wrapping_rem(divisor) }
}

fn low_word(value: u64) -> u64 {
    (value as u32).into()
}

fn bit(position: u64) -> u64 {
    1 << (position % 64)
}
