//! Exhaustive search with spill code: a machine with a few registers tries every move that it has.

use crate::support::code;
use mcc_mir::{Function, Inst, Op, VReg};
use mcc_target::{Class, Core, RegClass};
use mcc_timing::{Cycle, IssueState, Ready};

/// The least length of a block of integer instructions without stores, in so many `registers` and
/// with any spill code. It looks only at lengths below `limit`, and gives that if there is none.
pub fn shortest_with_spills(function: &Function, core: &Core, registers: usize, limit: u32) -> u32 {
    let [entry, body @ .., exit] = code(function) else { panic!("a block has an entry and a return") };
    let mut search = Search { body, exit, registers, best: limit.into() };
    let mut state = State {
        issue: IssueState::new(core),
        waiting: (0..body.len()).collect(),
        held: Vec::new(),
        saved: Vec::new(),
        length: 0,
    };
    let inputs = entry.defined().filter(|&vreg| search.is_needed(&state, vreg));
    state.held = inputs.map(|vreg| Held { vreg, ready: Ready::default(), is_unread_load: false }).collect();
    search.extend(&state);
    search.best as u32
}

#[derive(Clone, Copy)]
struct Held {
    vreg: VReg,
    ready: Ready,
    is_unread_load: bool,
}

#[derive(Clone)]
struct State<'a> {
    issue: IssueState<'a>,
    waiting: Vec<usize>,
    held: Vec<Held>,
    /// The values that can come back, and the class of the instruction that brings each.
    saved: Vec<(VReg, Class)>,
    length: Cycle,
}

impl State<'_> {
    fn ready(&self, vreg: VReg) -> Option<Ready> {
        self.held.iter().find(|it| it.vreg == vreg).map(|it| it.ready)
    }

    fn is_saved(&self, vreg: VReg) -> bool {
        self.saved.iter().any(|it| it.0 == vreg)
    }
}

struct Search<'a> {
    body: &'a [Inst],
    exit: &'a Inst,
    registers: usize,
    best: Cycle,
}

impl Search<'_> {
    fn is_needed(&self, state: &State, vreg: VReg) -> bool {
        let mut readers = state.waiting.iter().map(|&index| &self.body[index]).chain([self.exit]);
        readers.any(|inst| inst.used().any(|it| it == vreg))
    }

    fn extend(&mut self, state: &State) {
        let cycles_to_come = state.waiting.len() as Cycle / Cycle::from(state.issue.core().issue_width());
        if state.length.max(state.issue.cycle() + cycles_to_come.max(1)) >= self.best {
            return;
        }
        if state.waiting.is_empty() && self.exit.used().all(|vreg| state.ready(vreg).is_some()) {
            self.best = state.length;
            return;
        }
        state.waiting.iter().for_each(|&index| self.run(state.clone(), index));
        for held in state.held.iter().filter(|it| !state.is_saved(it.vreg)) {
            let mut next = state.clone();
            next.issue.issue_from(Class::Store, false, held.ready.late);
            next.saved.push((held.vreg, Class::Load));
            self.extend(&next);
        }
        for &(vreg, class) in &state.saved {
            if state.ready(vreg).is_none() && self.is_needed(state, vreg) {
                self.produce(state.clone(), vreg, class, 0, true);
            }
        }
    }

    fn run(&mut self, mut state: State, index: usize) {
        let inst = &self.body[index];
        let (class, result) = (inst.timed_as(RegClass::Int).class(), inst.defined().next().unwrap());
        let times = inst.used().enumerate().map(|(at, vreg)| Some(state.ready(vreg)?.for_operand(class, at)));
        let Some(times) = times.collect::<Option<Vec<_>>>() else { return };
        state.waiting.retain(|&other| other != index);
        let mut held = std::mem::take(&mut state.held);
        held.retain(|it| self.is_needed(&state, it.vreg));
        held.iter_mut().for_each(|it| it.is_unread_load &= inst.used().all(|vreg| vreg != it.vreg));
        state.held = held;
        state.saved.extend((inst.op == Op::Constant).then_some((result, Class::Alu)));
        self.produce(state, result, class, times.into_iter().max().unwrap_or(0), false);
    }

    /// Issues an instruction that writes `vreg`, to a free register or else over each value that can come back.
    fn produce(&mut self, mut state: State, vreg: VReg, class: Class, from: Cycle, is_unread_load: bool) {
        let cycle = state.issue.issue_from(class, false, from);
        let ready = Ready::result(state.issue.core(), class, cycle, 0);
        state.length = state.length.max(ready.late);
        let new = Held { vreg, ready, is_unread_load };
        if state.held.len() < self.registers {
            state.held.push(new);
            return self.extend(&state);
        }
        for place in 0..state.held.len() {
            let old = std::mem::replace(&mut state.held[place], new);
            if state.is_saved(old.vreg) && !old.is_unread_load {
                self.extend(&state);
            }
            state.held[place] = old;
        }
    }
}
