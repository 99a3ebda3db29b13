//! Atomic instructions. With one hart they are plain reads and writes that insist on alignment.

use super::{Cpu, Trap, word};
use crate::memory::Memory;
use mcc_target::Opcode::{self, *};

impl Cpu {
    #[cold]
    pub(super) fn atomic(
        &mut self,
        opcode: Opcode,
        address: u64,
        operand: u64,
        memory: &mut Memory,
    ) -> Result<u64, Trap> {
        let width = usize::from(opcode.memory_width().unwrap_or(8));
        let is_conditional = matches!(opcode, ScW | ScD);
        let reservation = if is_conditional { self.reservation.take() } else { None };
        if is_conditional && reservation.is_none_or(|(reserved, _)| reserved != address) {
            return Ok(1);
        }
        if !address.is_multiple_of(width as u64) {
            return Err(Trap::MisalignedAtomic(address));
        }
        // Sign extension keeps both the signed and the unsigned order of words.
        let extend = |value: u64| if width == 4 { word(value as u32) } else { value };
        let mut bytes = [0; 8];
        memory.read(address, &mut bytes[..width])?;
        let (old, operand) = (extend(u64::from_le_bytes(bytes)), extend(operand));
        let new = match opcode {
            LrW | LrD => {
                self.reservation = Some((address, old));
                return Ok(old);
            }
            ScW | ScD if reservation != Some((address, old)) => return Ok(1),
            AmoaddW | AmoaddD => old.wrapping_add(operand),
            AmoxorW | AmoxorD => old ^ operand,
            AmoandW | AmoandD => old & operand,
            AmoorW | AmoorD => old | operand,
            AmominW | AmominD => (old as i64).min(operand as i64) as u64,
            AmomaxW | AmomaxD => (old as i64).max(operand as i64) as u64,
            AmominuW | AmominuD => old.min(operand),
            AmomaxuW | AmomaxuD => old.max(operand),
            _ => operand,
        };
        memory.write(address, &new.to_le_bytes()[..width])?;
        Ok(if is_conditional { 0 } else { old })
    }
}
