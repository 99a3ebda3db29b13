//! Follows the edges of one function, and merges the paths that meet.

use super::memory::{Change, Pointer};
use super::objects::{Name, Object};
use super::watch::{Watch, watched};
use super::{Executor, Path, Symbolic};
use crate::smt::Term;
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Block, Dominators, Exit, Function, Loop, Loops, Module, Op, Slot, SlotData, Value};

/// A path, with the values that the current function has on it.
#[derive(Clone)]
pub(super) struct State {
    pub path: Path,
    pub values: Vec<Option<Symbolic>>,
}

/// One activation of a function.
pub(super) struct Frame<'f> {
    pub module: &'f Module,
    pub function: &'f Function,
    pub slots: SecondaryMap<Slot, Option<Object>>,
    loops: Loops,
    /// The paths that have come to each block and not yet gone through it.
    waiting: SecondaryMap<Block, Option<State>>,
    /// Those that have returned. Their values are the results.
    returned: Option<State>,
}

impl Executor<'_> {
    /// Runs the only function of `module`. Gives the paths that return, as one, and the results.
    pub(super) fn run_function(
        &mut self,
        module: &Module,
        path: Path,
        arguments: &[Symbolic],
    ) -> Option<(Path, Vec<Symbolic>)> {
        let function = &module.functions[0];
        let cfg = function.cfg();
        let loops = Loops::new(&cfg, &Dominators::new(&cfg));
        let mut frame = Frame {
            module,
            function,
            slots: SecondaryMap::new(),
            loops,
            waiting: SecondaryMap::new(),
            returned: None,
        };
        for value in function.uses() {
            if let Op::Slot(slot) = function[value].op
                && frame.slots[slot].is_none()
            {
                let name = function.slots[slot].variable.map_or("", |variable| &function.variables[variable]);
                let SlotData { size, align, .. } = function.slots[slot];
                frame.slots[slot] =
                    Some(self.slot(slot.index(), name, size, align).or_else(|| self.leave_out(&path))?);
            }
        }
        let mut state = State { path, values: vec![None; function.values.len()] };
        // Its slots begin here, unless it says when.
        let is_scoped = function.scoped_slots();
        for (slot, object) in frame.slots.iter() {
            if let Some(object) = object.as_ref().filter(|_| !is_scoped[slot]) {
                self.begin(&mut state.path, object, function.slots[slot].align);
            }
        }
        for (parameter, &argument) in function[Block::ENTRY].parameters.iter().zip(arguments) {
            state.values[parameter.index()] = Some(argument);
        }
        frame.waiting[Block::ENTRY] = Some(state);
        // Only a cycle with two ways in leaves paths waiting for another round.
        for _ in 0..self.limits.trips {
            self.run_blocks(&mut frame, cfg.order(), None);
        }
        for state in frame.waiting.values().flatten() {
            self.leave_out::<()>(&state.path);
        }
        let State { mut path, values } = frame.returned?;
        for object in frame.slots.values().flatten() {
            self.end(&mut path, object);
        }
        Some((path, values.into_iter().flatten().collect()))
    }

    /// The object for the slot with this `index`, in the function that the current calls lead to.
    pub(super) fn slot(&mut self, index: usize, variable: &str, size: u64, align: u32) -> Option<Object> {
        let known = self.slots.iter().find(|slot| slot.0 == self.calls && slot.1 == index);
        let name = known.map(|slot| slot.2.clone()).unwrap_or_else(|| {
            let is_alike = |name: &Name| matches!(name, Name::Slot(a, b, _) if a == variable && *b == size);
            let name =
                Name::Slot(variable.into(), size, self.slots.iter().filter(|it| is_alike(&it.2)).count());
            self.slots.push((self.calls.clone(), index, name.clone()));
            name
        });
        self.objects.get(name, Some(size), align)
    }

    pub(super) fn end(&mut self, path: &mut Path, slot: &Object) {
        self.begin(path, slot, 0);
    }

    /// Makes a slot hold what it did at first. An `align` of 0 leaves it dead.
    pub(super) fn begin(&mut self, path: &mut Path, slot: &Object, align: u32) {
        let (t, Name::Slot(_, size, _)) = (self.terms, &slot.name) else { return };
        let to = Pointer { address: self.objects.start(slot), reach: slot.reach };
        let mut fresh = Watch::blank(t);
        fresh.slot_alignment = t.constant(32, align.into());
        path.watch = Watch::choose(t, self.objects.is_near(watched(t), slot), fresh, path.watch);
        path.memory =
            self.memory.change(path.memory, Change::Fill { to, size: t.word(*size), byte: t.constant(8, 0) });
    }

    /// Goes once through `blocks`, which are those of the loop `within` or of the whole function.
    fn run_blocks(&mut self, frame: &mut Frame, blocks: &[Block], within: Option<Loop>) {
        for &block in blocks {
            match frame.loops.headed_by(block) {
                Some(inner) if Some(inner) != within => self.run_loop(frame, inner),
                _ => _ = frame.waiting[block].take().and_then(|state| self.run_block(frame, block, state)),
            }
        }
    }

    fn run_loop(&mut self, frame: &mut Frame, id: Loop) {
        let (header, blocks) = (frame.loops[id].header, frame.loops[id].blocks.clone());
        let (mut trips, mut last_guard) = (0, None);
        let mut last_state = None;
        while let Some(State { path, values }) = &frame.waiting[header] {
            let path = *path;
            let parameters = frame.function[header].parameters.iter().map(|it| values[it.index()]);
            let state = Some((Vec::from_iter(parameters), path.memory, path.events));
            // A trip that changed nothing will be made for ever.
            if last_state == state {
                self.behaviour.endless.push((path.guard, path.events));
                frame.waiting[header] = None;
                break;
            }
            last_state = state;
            // A trip that plainly must happen is free.
            trips += usize::from(last_guard.replace(path.guard) != Some(path.guard));
            if trips > self.limits.trips {
                frame.waiting[header] = self.leave_out(&path);
            } else {
                self.run_blocks(frame, &blocks, Some(id));
            }
        }
    }

    fn run_block(&mut self, frame: &mut Frame, block: Block, mut state: State) -> Option<()> {
        let (t, data) = (self.terms, &frame.function[block]);
        self.last_term = self.last_term.saturating_sub(1 + data.insts.len() / 4);
        for &value in &data.insts {
            if t.count() > self.last_term {
                return self.leave_out(&state.path);
            }
            self.run_instruction(frame, &mut state, value)?;
        }
        if t.count() > self.last_term {
            return self.leave_out(&state.path);
        }
        let terminator = &data.terminator;
        let tested = self.defined_operands(frame, &state, &terminator.args)?;
        let conditions = match &terminator.exit {
            Exit::Unreachable => {
                self.undefined_if(&state.path, t.truth(true));
                return None;
            }
            Exit::Return => {
                let state = State { values: tested.into_iter().map(Some).collect(), ..state };
                frame.returned = Some(self.merge(frame.returned.take(), state));
                return None;
            }
            Exit::Jump => vec![t.truth(true)],
            Exit::Branch => vec![t.not(t.is(tested[0].bits, 0)), t.is(tested[0].bits, 0)],
            Exit::Switch(cases) => {
                let matches: Vec<Term> =
                    cases.iter().map(|&case| t.is(tested[0].bits, case as u64)).collect();
                [vec![t.not(t.any(matches.clone()))], matches].concat()
            }
        };
        for (edge, condition) in terminator.edges.iter().zip(conditions) {
            let guard = t.and(state.path.guard, condition);
            if t.is_false(guard) {
                continue;
            }
            let mut next = State { path: Path { guard, ..state.path }, values: state.values.clone() };
            for (parameter, &arg) in frame.function[edge.target].parameters.iter().zip(&edge.args) {
                next.values[parameter.index()] = Some(self.operand(frame, &state, arg)?);
            }
            frame.waiting[edge.target] = Some(self.merge(frame.waiting[edge.target].take(), next));
        }
        Some(())
    }

    /// No input takes both paths, so the guard of one tells them apart.
    fn merge(&mut self, first: Option<State>, second: State) -> State {
        let Some(mut merged) = first else { return second };
        let (t, first) = (self.terms, merged.path);
        for (value, other) in merged.values.iter_mut().zip(second.values) {
            *value = value.zip(other).map(|(a, b)| if a == b { a } else { self.choose(first.guard, a, b) });
        }
        let mut memory = second.path.memory;
        if first.memory != memory {
            memory = self.memory.change(memory, Change::Join(first.guard, first.memory));
        }
        let events = t.ite(first.guard, first.events, second.path.events);
        let watch = Watch::choose(t, first.guard, first.watch, second.path.watch);
        merged.path = Path { guard: t.or(first.guard, second.path.guard), memory, watch, events };
        merged
    }

    /// What `value` holds. Like every step, it gives nothing if it has left the path out.
    pub(super) fn operand(&mut self, frame: &Frame, state: &State, value: Value) -> Option<Symbolic> {
        let inst = &frame.function[value];
        let object = match inst.op {
            Op::Int(number) => {
                return Some(self.defined(self.terms.constant(inst.ty.bits(), number as u64), 0));
            }
            Op::Float(bits) => return Some(self.defined(self.terms.constant(inst.ty.bits(), bits), 0)),
            Op::Symbol(symbol) => self.objects.symbol(frame.module, symbol),
            Op::Slot(slot) => frame.slots[slot].clone(),
            _ => return Some(state.values[value.index()].expect("a definition dominates its uses")),
        };
        let object = object.or_else(|| self.leave_out(&state.path))?;
        Some(self.pointer_to(&object))
    }

    /// The same for operands that must not be poison.
    pub(super) fn defined_operands(
        &mut self,
        frame: &Frame,
        state: &State,
        values: &[Value],
    ) -> Option<Vec<Symbolic>> {
        let mut operands = Vec::new();
        for &value in values {
            let operand = self.operand(frame, state, value)?;
            self.undefined_if(&state.path, operand.is_poison);
            operands.push(self.defined(operand.bits, operand.reach));
        }
        Some(operands)
    }
}
