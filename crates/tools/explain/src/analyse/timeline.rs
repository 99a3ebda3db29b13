//! When each instruction of the final code issues, on which pipe, and what it waits for.
//!
//! A block starts on an idle core, unless it is on the likeliest path of an innermost loop: that path
//! is gone round until it settles. Issue is in order and every branch is predicted, whatever the core.

use super::Case;
use crate::model::{Block, Loop, Wait};
use cranelift_entity::EntityRef;
use mcc_mir::{Inst, Op};
use mcc_target::{Class, Core, Reg};
use mcc_timing::{Cycle, IssueState, Ready, Stall, reads_late};

/// How many iterations a loop gets to settle, and then how many are averaged.
pub const SETTLING: u32 = 6;

/// An instruction, as timing sees it.
pub struct Step {
    pub id: u32,
    pub class: Class,
    /// A conditional move takes a cycle to itself.
    pub issues_alone: bool,
    is_call: bool,
    /// Each register read, and whether its late time is soon enough.
    pub inputs: Vec<(Reg, bool)>,
    pub results: Vec<Reg>,
}

impl Step {
    fn new(inst: &Inst) -> Step {
        let first = inst.operands.first().map_or(Reg::ZERO, |operand| operand.assigned());
        let class = inst.timed_as(first.class()).class();
        let is_store = matches!(class, Class::Store | Class::FloatStore);
        let input = |(index, operand): (usize, &mcc_mir::Operand)| {
            let position = if is_store { usize::from(index + 1 == inst.uses().len()) } else { index };
            (operand.assigned(), reads_late(class, position))
        };
        // A call does not wait for its arguments.
        let inputs = inst
            .uses()
            .iter()
            .enumerate()
            .filter(|(_, it)| !inst.is_constrained() && it.reg != Some(Reg::ZERO));
        Step {
            id: inst.id.as_u32(),
            class,
            issues_alone: matches!(inst.op, Op::Select { .. }),
            is_call: matches!(inst.op, Op::Call(_)),
            inputs: inputs.map(input).collect(),
            results: inst.defs().iter().map(|def| def.assigned()).collect(),
        }
    }
}

/// The steps of the instructions that `blocks[index]` lists.
pub fn steps(case: &Case, blocks: &[Block], index: usize) -> Vec<Step> {
    let mut listed = blocks[index].instructions.iter().peekable();
    let insts = case.after[mcc_mir::Block::new(index)].insts.iter();
    insts.filter(|inst| listed.next_if(|it| it.id == inst.id.as_u32()).is_some()).map(Step::new).collect()
}

/// An in-order core.
pub struct Clock<'a> {
    state: IssueState<'a>,
    /// For each register, when it is ready, and the id and class of its writer.
    ready: [(Ready, u32, Class); Reg::COUNT],
}

impl<'a> Clock<'a> {
    pub fn new(core: &'a Core) -> Clock<'a> {
        Clock { state: IssueState::new(core), ready: [(Ready::default(), 0, Class::Alu); Reg::COUNT] }
    }

    pub fn now(&self) -> Cycle {
        self.state.cycle()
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
                self.state.advance_to(self.now() + Cycle::from(self.state.core().branches().taken.max(1)));
            }
        }
    }

    fn run(&mut self, steps: &[Step]) -> Vec<(u32, Option<Wait>)> {
        let start = self.now();
        let relative = |(cycle, wait)| ((cycle - start) as u32, wait);
        steps.iter().map(|step| relative(self.issue(step))).collect()
    }

    fn issue(&mut self, step: &Step) -> (Cycle, Option<Wait>) {
        let time = |&(reg, late): &(Reg, bool)| {
            let ready = self.ready[reg.index()].0;
            (if late { ready.late } else { ready.early }, reg)
        };
        let (needed, last) = step.inputs.iter().map(time).max().unwrap_or((0, Reg::ZERO));
        let room =
            if step.issues_alone { self.state.earliest_alone() } else { self.state.earliest(step.class) };
        let stall = needed.max(room).saturating_sub(self.state.earliest_alone()) as u32;
        let (_, producer, class) = self.ready[last.index()];
        let wait = if needed > room {
            let cause = Stall::waiting_for(class).name();
            Some(Wait { stall, cause, register: Some(last.name()), producer: Some(producer) })
        } else {
            let is_kept_out =
                room > self.now() && Class::ALL.into_iter().any(|other| self.state.can_issue(other));
            let cause = if stall > 0 { "divider" } else { "pipe" };
            (stall > 0 || is_kept_out).then_some(Wait { stall, cause, register: None, producer: None })
        };
        let cycle = if step.issues_alone {
            self.state.issue_alone_from(needed)
        } else {
            self.state.issue_from(step.class, needed)
        };
        let operands_early = step.inputs.iter().map(|input| self.ready[input.0.index()].0.early).max();
        let result = Ready::result(self.state.core(), step.class, cycle, operands_early.unwrap_or(0));
        step.results.iter().for_each(|reg| self.ready[reg.index()] = (result, step.id, step.class));
        if step.is_call {
            self.state.advance();
            self.ready.fill((Ready::default(), 0, Class::Alu));
        }
        (cycle, wait)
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
            let latency = if step.results.is_empty() { 1 } else { core.timing(step.class).early };
            (instruction.cycle, instruction.wait, instruction.latency) = (cycle, wait, latency);
        }
        let mut steps = steps.iter();
        for together in block.instructions.chunk_by_mut(|a, b| a.cycle == b.cycle) {
            let choices: Vec<_> =
                steps.by_ref().take(together.len()).map(|step| core.timing(step.class).pipes).collect();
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
