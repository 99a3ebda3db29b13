//! The timing of straight code and of loops, worked out from the instructions alone.
//!
//! Issue is in order and every branch is predicted, whatever the core. It serves machine IR and any executable alike.

mod bounds;
mod memory;

pub use bounds::{bounds, has_chain_through_memory};
pub use memory::{Form, link_through_memory, repeated_load};

use crate::model::Wait;
use mcc_target::{Class, Core, Instruction, Reg};
use mcc_timing::{Cycle, Input, Link, Need, Operation, Scoreboard, Stall, reads_late};

/// How many iterations a loop gets to settle, and then how many are averaged.
pub const SETTLING: u32 = 6;

/// The real registers, and after them some that stand for [cells of memory](memory).
const REGISTERS: usize = Reg::COUNT + 64;

/// An instruction.
pub struct Step {
    pub id: u32,
    pub operation: Operation,
    pub form: Form,
}

impl Step {
    /// The step of a real instruction.
    pub fn new(id: u32, instruction: &Instruction) -> Step {
        let (class, is_call) = (instruction.opcode.class(), Link::of(instruction) == Link::Call);
        let number = |reg: Reg| (reg != Reg::ZERO).then_some(reg.index() as u32);
        let input = |(operand, reg)| {
            Some(Input {
                register: number(reg)?,
                need: if reads_late(class, operand) { Need::Late } else { Need::Early },
            })
        };
        let results = if is_call { &[Reg::A0, Reg::A1][..] } else { &[] };
        let operation = Operation {
            class,
            issues_alone: false,
            is_call,
            inputs: instruction.sources().enumerate().filter_map(input).collect(),
            outputs: instruction.destination().iter().chain(results).copied().filter_map(number).collect(),
        };
        let sources =
            [0, 1].map(|operand| instruction.sources().nth(operand).filter(|&reg| reg != Reg::ZERO));
        let opcode = (!is_call).then_some(instruction.opcode);
        Step {
            id,
            operation,
            form: Form { opcode, sources, object: 0, immediate: instruction.immediate.into() },
        }
    }

    /// Makes this branch one step with the `shadow` that it skips, as a core with short forward branches does.
    pub fn join_shadow(&mut self, shadow: &Instruction) {
        let (operation, shadow) = (&mut self.operation, Step::new(self.id, shadow).operation);
        let kept = shadow.outputs.iter().map(|&register| Input { register, need: Need::Late });
        operation.inputs.extend(shadow.inputs.iter().copied().chain(kept));
        (operation.class, operation.issues_alone, operation.outputs) = (Class::Alu, true, shadow.outputs);
        self.form.opcode = None;
    }
}

/// The blocks of one iteration. Their numbers are consecutive unless a branch is taken between them.
pub type Round = Vec<(usize, Vec<Step>)>;

/// An in-order core.
pub struct Clock<'a> {
    core: Scoreboard<'a>,
    /// For each register, the id and class of its writer.
    writers: [(u32, Class); REGISTERS],
}

impl<'a> Clock<'a> {
    pub fn new(core: &'a Core) -> Clock<'a> {
        Clock { core: Scoreboard::in_order(core, REGISTERS), writers: [(0, Class::Alu); REGISTERS] }
    }

    pub fn now(&self) -> Cycle {
        self.core.now()
    }

    /// Goes once round `path`, and shows `visit` each block with its instructions' cycles and waits.
    pub fn go_round(
        &mut self,
        path: &[(usize, Vec<Step>)],
        mut visit: impl FnMut(usize, Vec<(u32, Option<Wait>)>),
    ) {
        for (position, (block, steps)) in path.iter().enumerate() {
            visit(*block, self.run(steps));
            if path[(position + 1) % path.len()].0 != block + 1 {
                self.core.take_branch();
            }
        }
    }

    pub fn run(&mut self, steps: &[Step]) -> Vec<(u32, Option<Wait>)> {
        let start = self.now();
        let relative = |(cycle, wait)| ((cycle - start) as u32, wait);
        steps.iter().map(|step| relative(self.issue(step))).collect()
    }

    fn issue(&mut self, step: &Step) -> (Cycle, Option<Wait>) {
        let (operation, state) = (&step.operation, self.core.state());
        let times =
            operation.inputs.iter().map(|&input| (self.core.input_ready(input), input.register as usize));
        let (needed, last) = times.max().unwrap_or_default();
        let room = state.room_for(operation.class, operation.issues_alone);
        let stall = needed.max(room).saturating_sub(state.first_empty()) as u32;
        let wait = if needed > room {
            let (producer, class) = self.writers[last];
            let register = (last < Reg::COUNT).then(|| Reg::from_index(last).name());
            let cause = if register.is_some() { Stall::waiting_for(class) } else { Stall::Store }.name();
            Some(Wait { stall, cause, register, producer: Some(producer) })
        } else {
            let is_kept_out = room > self.now() && Class::ALL.into_iter().any(|other| state.can_issue(other));
            let cause = if stall > 0 { "divider" } else { "pipe" };
            (stall > 0 || is_kept_out).then_some(Wait { stall, cause, register: None, producer: None })
        };
        for &register in &operation.outputs {
            self.writers[register as usize] = (step.id, operation.class);
        }
        (self.core.issue(operation).0, wait)
    }
}
