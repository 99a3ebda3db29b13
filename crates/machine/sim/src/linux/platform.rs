//! Where the hart enters Linux: `ecall` is a system call, and a trap becomes a signal.

use super::Linux;
use crate::Cause;
use crate::code;
use crate::cpu::{Cpu, Operation, Trap};
use crate::loader::{COURSE_STACK_BOTTOM, STACK_BOTTOM, STACK_SIZE};
use crate::machine::{Ending, Machine, Platform};
use crate::memory::{Access, Fault, Memory, PAGE};
use mcc_target::{Extension, Opcode, Reg};
use std::collections::BTreeSet;

/// A stack pointer further than this below the stack is taken to be wild, not to have overflowed.
const LARGEST_FRAME: u64 = 1 << 36;

impl Platform for Linux<'_> {
    /// Nothing interrupts a process here: it has no timers and no neighbours.
    fn attend(&mut self, _: &mut Machine) -> Result<u64, Ending> {
        Ok(u64::MAX)
    }

    fn system(&mut self, machine: &mut Machine, operation: &Operation, address: u64) -> Result<(), Ending> {
        let result = match operation.opcode {
            Opcode::Ecall => return self.serve(machine, address).inspect_err(|_| machine.cpu.pc = address),
            Opcode::Ebreak => Err(Trap::Breakpoint),
            opcode if opcode.extension() == Extension::Privileged => Err(Trap::IllegalInstruction),
            _ => machine.cpu.access_control(operation, machine.cycles(), machine.instructions),
        };
        result.or_else(|trap| {
            machine.cpu.pc = address;
            self.send_signal(machine, trap)
        })
    }

    fn trap(&mut self, machine: &mut Machine, completed: usize, trap: Trap) -> Result<(), Ending> {
        machine.count_part_of_block(completed);
        self.send_signal(machine, trap)
    }

    fn finish(self, machine: &mut Machine) -> BTreeSet<u16> {
        self.write_back_at_exit(&mut machine.memory);
        self.missing_calls
    }
}

impl Linux<'_> {
    fn serve(&mut self, machine: &mut Machine, address: u64) -> Result<(), Ending> {
        if !self.course_call(address, &mut machine.cpu, &mut machine.memory)? {
            self.system_call(&mut machine.cpu, &mut machine.memory, machine.instructions)?;
        }
        if std::mem::take(&mut machine.memory.is_code_stale) {
            machine.discard_code();
        }
        // One call can take as long as a great many instructions.
        machine.poll()
    }

    /// Sends the program the signal for a trap at the program counter.
    fn send_signal(&mut self, machine: &mut Machine, trap: Trap) -> Result<(), Ending> {
        let Machine { cpu, memory, .. } = machine;
        self.signals.deliver_trap(cause_of(trap, cpu, memory), cpu, memory)
    }
}

/// What a trap at the program counter means to a process.
pub(crate) fn cause_of(trap: Trap, cpu: &Cpu, memory: &mut Memory) -> Cause {
    match trap {
        Trap::Fault(fault) if is_stack_overflow(fault, cpu[Reg::SP]) => {
            Cause::StackOverflow { address: fault.address }
        }
        Trap::Fault(Fault { address, access }) => {
            Cause::BadAccess { access, address, is_mapped: memory.protection(address).is_some() }
        }
        Trap::MisalignedAtomic(address) => Cause::MisalignedAtomic { address },
        Trap::IllegalInstruction => Cause::IllegalInstruction { encoding: code::encoding_at(cpu.pc, memory) },
        Trap::Breakpoint => Cause::Breakpoint,
    }
}

/// Whether the address is below the stack, yet within the frame that the stack pointer marks.
fn is_stack_overflow(fault: Fault, stack_pointer: u64) -> bool {
    let start = stack_pointer.saturating_sub(PAGE);
    let overflows =
        |(bottom, largest): (u64, u64)| start > bottom - largest && (start..bottom).contains(&fault.address);
    fault.access != Access::Execute
        && [(STACK_BOTTOM, LARGEST_FRAME), (COURSE_STACK_BOTTOM, STACK_SIZE)].into_iter().any(overflows)
}
