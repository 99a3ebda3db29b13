//! Checks that hand-written assembly keeps to the calling convention.

use crate::Checked;
use crate::program::{Author, Program};
use crate::report::{Finding, Kind};
use mcc_sim::Hart;
use mcc_target::abi::{S_REGISTERS, STACK_ALIGNMENT};
use mcc_target::{Abi, Instruction, Opcode, Reg, RegClass, RegSet};

/// Learners use `jal` as a jump, so calls may pile up that never return. The oldest are then forgotten.
const MOST_CALLS: usize = 1 << 16;
const RESULTS: RegSet = RegSet::of(&[Reg::A0, Reg::A1, Reg::FA0, Reg::FA1]);

/// A call from or to assembly that has yet to return.
struct Activation {
    return_address: u64,
    stack_pointer: u64,
    /// In the order of [`S_REGISTERS`].
    saved: [u64; S_REGISTERS.len()],
    /// The address of the call, if that is in assembly.
    call: Option<u64>,
}

pub struct Convention {
    /// Whether the program is written for RARS or Venus, whose examples keep the stack aligned only to a word.
    pub is_for_course: bool,
    pub is_for_venus: bool,
    activations: Vec<Activation>,
    /// Whose block ran last, and whether that was a call from assembly.
    last_author: Author,
    last_call: Option<u64>,
    /// The registers that a call may have changed, and that have not been written since; and that call.
    stale: RegSet,
    stale_since: u64,
    /// For each register, the last instruction in assembly that wrote it.
    written_at: [u64; Reg::COUNT],
}

impl Convention {
    pub fn new(program: &Program) -> Convention {
        Convention {
            is_for_course: mcc_sim::COURSE_MARKERS.iter().any(|marker| program.symbol(marker).is_some()),
            is_for_venus: program.symbol(mcc_sim::COURSE_MARKERS[1]).is_some(),
            activations: Vec::new(),
            last_author: Author::Library,
            last_call: None,
            stale: RegSet::EMPTY,
            stale_since: 0,
            written_at: [0; Reg::COUNT],
        }
    }

    /// Notes that the block at `address` comes next.
    #[inline(always)]
    pub fn enter(&mut self, address: u64, author: Author, hart: &Hart) {
        if author == Author::Hand || !self.activations.is_empty() {
            self.follow(address, author, hart);
        }
    }

    fn follow(&mut self, address: u64, author: Author, hart: &Hart) {
        let (last_author, call) = (std::mem::replace(&mut self.last_author, author), self.last_call.take());
        let stack_pointer = hart[Reg::SP];
        let has_returned =
            |it: &mut Activation| it.return_address == address && it.stack_pointer == stack_pointer;
        if call.is_none()
            && let Some(ended) = self.activations.pop_if(has_returned)
        {
            self.stale = Abi::LP64D.caller_saved().difference(RESULTS).without(Reg::RA);
            self.stale_since = ended.call.unwrap_or(0);
            return;
        }
        let is_called_from_outside = author == Author::Hand && last_author != Author::Hand;
        if is_called_from_outside {
            self.stale = RegSet::EMPTY;
            // `longjmp` may have left some calls behind.
            while self.activations.pop_if(|it| it.stack_pointer < stack_pointer).is_some() {}
        }
        if is_called_from_outside || call.is_some() {
            if self.activations.len() == MOST_CALLS {
                self.activations.drain(..MOST_CALLS / 2);
            }
            let mut values = S_REGISTERS.iter().map(|register| hart[register]);
            let saved = std::array::from_fn(|_| values.next().unwrap_or(0));
            self.activations.push(Activation { return_address: hart[Reg::RA], stack_pointer, saved, call });
        }
    }

    /// Judges an instruction of assembly that is about to run.
    pub fn step(
        &mut self,
        (address, instruction): (u64, Instruction),
        program: &Program,
        hart: &Hart,
    ) -> Checked {
        let Instruction { opcode, rd, rs1, .. } = instruction;
        // A function may save a register whatever it holds.
        let is_save = opcode.is_store() && rs1 == Reg::SP;
        let number = (opcode == Opcode::Ecall && !self.is_for_venus).then_some(Reg::A7);
        if let Some(register) =
            instruction.sources().chain(number).find(|&it| self.stale.contains(it) && !is_save)
        {
            let finding = Finding::new(
                Kind::CallerSaved,
                format!("`{}` is read after a call, which may have changed it", register.name()),
            );
            return Err(finding
                .note_at(self.stale_since, "the call is here")
                .help("keep the value in one of `s0` to `s11`, or on the stack"));
        }
        if matches!(opcode, Opcode::Jal | Opcode::Jalr) && rd == Reg::RA {
            let base = if opcode == Opcode::Jal { address } else { hart[rs1] };
            let is_to_assembly =
                program.author(base.wrapping_add_signed(instruction.immediate.into())) == Author::Hand;
            self.check_alignment(hart, is_to_assembly)?;
            self.last_call = Some(address);
        } else if opcode == Opcode::Jalr && rd == Reg::ZERO && rs1 == Reg::RA {
            self.check_return(hart)?;
        }
        if let Some(register) = instruction.destination() {
            self.stale.remove(register);
            self.written_at[register.index()] = address;
        }
        Ok(())
    }

    fn check_alignment(&self, hart: &Hart, is_to_assembly: bool) -> Checked {
        let excess = hart[Reg::SP] % STACK_ALIGNMENT;
        if excess == 0 || (self.is_for_course && is_to_assembly) {
            return Ok(());
        }
        let message = format!("at this call `sp` is {excess} more than a multiple of {STACK_ALIGNMENT}");
        Err(self
            .blaming(Reg::SP, Finding::new(Kind::StackAlignment, message))
            .help("round the size of each frame up to a multiple of 16"))
    }

    fn check_return(&self, hart: &Hart) -> Checked {
        let Some(activation) = self.activations.last() else { return Ok(()) };
        if self.is_for_course && activation.call.is_none() && hart[Reg::RA] != activation.return_address {
            let finding =
                Finding::new(Kind::ReturnAddress, "this returns, but no call is in progress".into());
            return Err(finding.help("without an exit call, a program runs on into the code below it"));
        }
        let drift = hart[Reg::SP].wrapping_sub(activation.stack_pointer) as i64;
        if drift != 0 {
            let message = format!(
                "this returns with `sp` {} bytes {} than it was at the call",
                drift.unsigned_abs(),
                if drift < 0 { "lower" } else { "higher" }
            );
            return Err(self
                .blaming(Reg::SP, Finding::new(Kind::StackPointer, message))
                .help("add back all that was subtracted from `sp`"));
        }
        if hart[Reg::RA] != activation.return_address {
            let finding = Finding::new(
                Kind::ReturnAddress,
                "this does not return to the caller, since `ra` has been overwritten".into(),
            );
            return Err(self.blaming(Reg::RA, finding).help("a function that calls another must save `ra` on the stack first, and load it again before `ret`"));
        }
        // Code for RV32 saves only the low word.
        let compared = if self.is_for_course { u32::MAX.into() } else { u64::MAX };
        let Some((register, old)) =
            S_REGISTERS.iter().zip(activation.saved).find(|&(it, old)| (hart[it] ^ old) & compared != 0)
        else {
            return Ok(());
        };
        let show = |bits: u64| match register.class() {
            RegClass::Int => (bits as i64).to_string(),
            RegClass::Float => format!("{bits:#x}"),
        };
        let (name, old, new) = (register.name(), show(old), show(hart[register]));
        let finding = Finding::new(
            Kind::CalleeSaved,
            format!("this returns with {new} in `{name}`, where the caller left {old}"),
        );
        Err(self
            .blaming(register, finding)
            .help(format!("save `{name}` on the stack first, and load it again before `ret`")))
    }

    fn blaming(&self, register: Reg, finding: Box<Finding>) -> Box<Finding> {
        finding.note_at(
            self.written_at[register.index()],
            &format!("`{}` was last written here", register.name()),
        )
    }
}
