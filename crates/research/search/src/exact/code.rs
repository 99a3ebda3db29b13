//! The blocks of a laid-out function as actions, and the windows that they are searched in.

use crate::engine::{Action, Name, Task};
use mcc_joint::dag::Set;
use mcc_mir::{Block, Function, Inst, Op};
use mcc_sched::{Graph, is_barrier};
use mcc_target::{Core, Reg};
use std::ops::Range;

/// The most instructions that are searched together. Their tasks must fit in a [`Set`].
const WINDOW: usize = 120;

/// In a window, names below this are registers as they come in. Task *n* writes the name this plus *n*.
pub const FIRST_RESULT: usize = Reg::COUNT;

/// Whether control gets from `from` to its successor `to` with no taken branch or jump.
pub fn falls_through(function: &Function, from: Block, to: Block) -> bool {
    to.as_u32() == from.as_u32() + 1 && function[from].terminator().op != Op::JumpTable
}

/// The positions of the instructions of `block` that take time: not the entry, nor a jump to the next block.
pub fn timed(function: &Function, block: Block) -> Range<usize> {
    let data = &function[block];
    let is_silent = match data.terminator().op {
        Op::Jump => falls_through(function, block, data.successors[0]),
        op => op == Op::Unreachable,
    };
    usize::from(data.insts[0].op == Op::Entry)..data.insts.len() - usize::from(is_silent)
}

/// The actions of those instructions.
pub fn actions(function: &Function, block: Block) -> Vec<Action> {
    function[block].insts[timed(function, block)]
        .iter()
        .map(|inst| Action::allocated(function, inst))
        .collect()
}

/// Cuts `insts` after each barrier, and into even pieces of at most [`WINDOW`].
pub fn windows(insts: &[Inst]) -> Vec<Range<usize>> {
    let (mut windows, mut start) = (Vec::new(), 0);
    for length in insts.split_inclusive(is_barrier).map(<[Inst]>::len) {
        let pieces = length.div_ceil(WINDOW);
        windows.extend(
            (0..pieces).map(|piece| start + length * piece / pieces..start + length * (piece + 1) / pieces),
        );
        start += length;
    }
    windows
}

/// The tasks of a window, and for each register the name that it holds at the end.
/// They wait for their operands, for what `graph` says, and if `is_closed` the last waits for all.
pub fn tasks(
    actions: &[Action],
    graph: &Graph,
    is_closed: bool,
    core: &Core,
) -> (Vec<Task>, [Name; Reg::COUNT]) {
    let mut names: [Name; Reg::COUNT] = std::array::from_fn(|register| register as Name);
    let mut tasks: Vec<Task> = actions.iter().cloned().map(Task::new).collect();
    for node in 0..tasks.len() {
        let Task { action, needs, .. } = &mut tasks[node];
        for (name, _) in &mut action.inputs {
            *name = names[usize::from(*name)];
            *needs |= writer(*name).into_iter().collect();
        }
        if let Some(name) = &mut action.result {
            let register = std::mem::replace(name, (FIRST_RESULT + node) as Name);
            names[usize::from(register)] = *name;
        }
        graph.successors(node, core).for_each(|(next, _)| tasks[next].needs |= Set::of(node));
    }
    if let Some(last) = tasks.last_mut().filter(|_| is_closed) {
        last.needs = Set::below(actions.len() - 1);
    }
    (tasks, names)
}

/// The task that writes `name`, unless that comes in.
pub fn writer(name: Name) -> Option<usize> {
    usize::from(name).checked_sub(FIRST_RESULT)
}
