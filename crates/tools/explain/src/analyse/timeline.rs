//! When each instruction of the final code issues, on which pipe, and what it waits for.
//!
//! A block starts on an idle core, unless it is on the likeliest path of an innermost loop: that path
//! is gone round until it settles. Issue is in order and every branch is predicted, whatever the core.

use super::Case;
use crate::model::{Block, Loop, Wait};
use cranelift_entity::EntityRef;
use mcc_target::{Class, Core, Reg};
use mcc_timing::{Cycle, Operation, Scoreboard, Stall};

/// How many iterations a loop gets to settle, and then how many are averaged.
pub const SETTLING: u32 = 6;

/// An instruction of the final code.
pub struct Step {
    pub id: u32,
    pub operation: Operation,
}

/// The steps of the instructions that `blocks[index]` lists.
pub fn steps(case: &Case, blocks: &[Block], index: usize) -> Vec<Step> {
    let mut listed = blocks[index].instructions.iter().peekable();
    let step = |inst: &mcc_mir::Inst| Step {
        id: inst.id.as_u32(),
        operation: mcc_sched::operation(case.after, inst),
    };
    let insts = case.after[mcc_mir::Block::new(index)].insts.iter();
    insts.filter(|inst| listed.next_if(|it| it.id == inst.id.as_u32()).is_some()).map(step).collect()
}

/// An in-order core.
pub struct Clock<'a> {
    core: Scoreboard<'a>,
    /// For each register, the id and class of its writer.
    writers: [(u32, Class); Reg::COUNT],
}

impl<'a> Clock<'a> {
    pub fn new(core: &'a Core) -> Clock<'a> {
        Clock { core: Scoreboard::in_order(core, Reg::COUNT), writers: [(0, Class::Alu); Reg::COUNT] }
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

    fn run(&mut self, steps: &[Step]) -> Vec<(u32, Option<Wait>)> {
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
            let (cause, register) = (Stall::waiting_for(class).name(), Reg::from_index(last).name());
            Some(Wait { stall, cause, register: Some(register), producer: Some(producer) })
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

/// Fills in the timing of every instruction.
pub fn add(case: &Case, loops: &[Loop], blocks: &mut [Block]) {
    let core = case.subject.core;
    let all: Vec<_> = (0..blocks.len()).map(|index| steps(case, blocks, index)).collect();
    let mut times: Vec<_> = all.iter().map(|steps| Clock::new(core).run(steps)).collect();
    for bounds in loops.iter().filter_map(|it| it.bounds.as_ref()) {
        let path: Vec<_> = bounds.path.iter().map(|&index| (index, steps(case, blocks, index))).collect();
        let mut clock = Clock::new(core);
        (0..SETTLING).for_each(|_| clock.go_round(&path, |block, settled| times[block] = settled));
    }
    for ((block, steps), times) in blocks.iter_mut().zip(&all).zip(times) {
        for ((instruction, step), (cycle, wait)) in block.instructions.iter_mut().zip(steps).zip(times) {
            let latency =
                if step.operation.outputs.is_empty() { 1 } else { core.timing(step.operation.class).early };
            (instruction.cycle, instruction.wait, instruction.latency) = (cycle, wait, latency);
        }
        let mut steps = steps.iter();
        for together in block.instructions.chunk_by_mut(|a, b| a.cycle == b.cycle) {
            let choices: Vec<_> = steps
                .by_ref()
                .take(together.len())
                .map(|step| core.timing(step.operation.class).pipes)
                .collect();
            together
                .iter_mut()
                .zip(share_pipes(&choices, 0).unwrap_or_default())
                .for_each(|(it, pipe)| it.pipe = pipe);
        }
    }
}

/// A different pipe, not among those `taken`, for each of `choices`.
fn share_pipes(choices: &[u16], taken: u16) -> Option<Vec<usize>> {
    let Some((&last, rest)) = choices.split_last() else { return Some(Vec::new()) };
    (0..u16::BITS as usize).rev().filter(|pipe| (last & !taken) >> pipe & 1 == 1).find_map(|pipe| {
        let mut pipes = share_pipes(rest, taken | 1 << pipe)?;
        pipes.push(pipe);
        Some(pipes)
    })
}
