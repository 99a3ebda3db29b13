//! Proves moves between blocks, by running the old and the new function side by side on symbols.
//!
//! Both run from a branch, through any jumps, to the next branch or return: a *stop*. There they must
//! test or return the same values, and then both take each way out in turn. So a copy of a block is
//! faithful if it keeps in step with its original, and nobody needs to say what it is a copy of.
//! Arithmetic builds terms, wherever it runs. Loads and effects go through the [`Ledger`].
//!
//! Each stop of the new code keeps a pattern of what the registers of both hold there. It is weakened
//! until it covers every path that arrives, loops included, which makes it an invariant.
//! Liveness only says what to leave out of a pattern, so a mistake in it could not pass wrong code.
//! Source: after Necula, *Translation Validation for an Optimizing Compiler*.

use super::memory::{Ledger, NEW, OLD, Side, address, same_operation, width};
use super::values::{Operands, Operation, Value, Values};
use cranelift_entity::SecondaryMap;
use mcc_ir::Cfg;
use mcc_mir::{Block, Function, Immediate, Inst, Liveness, Op, VReg};
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

type Checked = Result<(), String>;

/// Checks that `after` has the effects and the result of `before` along every path.
pub(super) fn check(before: &Function, after: &Function) -> Checked {
    if before.tables != after.tables {
        return Err("a jump table changed".into());
    }
    let codes = [before, after].map(Code::new);
    let mut checker = Checker {
        codes: &codes,
        values: Values::default(),
        stops: SecondaryMap::new(),
        work: BTreeSet::new(),
    };
    checker.run(State::default(), [Block::ENTRY; 2], false)?;
    while let Some((_, stop)) = checker.work.pop_first() {
        let (old_stop, state) = checker.stops[stop].clone().expect("a stop is queued when it is reached");
        for index in 0..after[stop].successors.len() {
            let mut state = state.clone();
            let old = checker.follow(&mut state, OLD, old_stop, index);
            let new = checker.follow(&mut state, NEW, stop, index);
            checker.run(state, [old, new], codes[NEW].leads_back(stop, new))?;
        }
    }
    Ok(())
}

/// One of the two functions.
struct Code<'a> {
    function: &'a Function,
    cfg: Cfg,
    liveness: Liveness,
    /// The blocks that do not end in a jump, and those of loops that have nothing but jumps.
    is_stop: SecondaryMap<Block, bool>,
}

impl<'a> Code<'a> {
    fn new(function: &'a Function) -> Code<'a> {
        // Peeling off the jumps that no jump leads to leaves the cycles.
        let jumps = |block: Block| function[block].terminator().op == Op::Jump;
        let cfg = function.cfg();
        let mut waiting = SecondaryMap::<Block, usize>::new();
        for &block in cfg.order().iter().filter(|&&it| jumps(it)) {
            waiting[cfg.successors(block)[0]] += 1;
        }
        let mut work: Vec<Block> = cfg.order().iter().copied().filter(|&block| waiting[block] == 0).collect();
        let mut is_stop = SecondaryMap::with_default(true);
        while let Some(block) = work.pop() {
            if jumps(block) {
                let next = cfg.successors(block)[0];
                is_stop[block] = false;
                waiting[next] -= 1;
                work.extend((waiting[next] == 0).then_some(next));
            }
        }
        Code { function, liveness: Liveness::new(function, &cfg), cfg, is_stop }
    }

    fn leads_back(&self, from: Block, to: Block) -> bool {
        self.cfg.position(to) <= self.cfg.position(from)
    }
}

/// What is known at some point of both runs.
#[derive(Clone, Default)]
struct State<'a> {
    registers: [BTreeMap<VReg, Value>; 2],
    ledger: Ledger<'a>,
}

impl State<'_> {
    fn values(&mut self) -> impl Iterator<Item = &mut Value> {
        self.registers.iter_mut().flat_map(BTreeMap::values_mut).chain(self.ledger.values())
    }

    fn pattern(&mut self) -> Vec<Value> {
        self.values().map(|value| *value).collect()
    }

    fn adopt(&mut self, pattern: Vec<Value>) {
        for (value, new) in self.values().zip(pattern) {
            *value = new;
        }
    }
}

struct Checker<'a> {
    codes: &'a [Code<'a>; 2],
    values: Values,
    /// For each stop of the new code that has been reached, the old code's and what holds there.
    stops: SecondaryMap<Block, Option<(Block, State<'a>)>>,
    /// The stops whose ways out must be run again, in reverse postorder.
    work: BTreeSet<(u32, Block)>,
}

/// The address that each name of a pointer has stood for in the new code's current block.
type Pointers = FxHashMap<u32, (Result<Immediate, Value>, i64)>;

impl<'a> Checker<'a> {
    /// Runs both sides from the start of `blocks` to their stops. They take turns, to keep the ledger short.
    fn run(&mut self, mut state: State<'a>, mut blocks: [Block; 2], mut has_looped: bool) -> Checked {
        let (mut positions, mut has_stopped, mut pointers) = ([0; 2], [false; 2], Pointers::default());
        while has_stopped != [true; 2] {
            for side in [OLD, NEW] {
                let (code, block) = (&self.codes[side], blocks[side]);
                let inst = &code.function[block].insts[positions[side]];
                if !inst.is_terminator() {
                    self.execute(&mut state, side, inst, &mut pointers)?;
                    positions[side] += 1;
                } else if code.is_stop[block] {
                    has_stopped[side] = true;
                } else {
                    (blocks[side], positions[side]) = (self.follow(&mut state, side, block, 0), 0);
                    if side == NEW {
                        has_looped |= code.leads_back(block, blocks[side]);
                        pointers.clear();
                    }
                }
            }
        }
        let is_end = self.codes[NEW].cfg.successors(blocks[NEW]).is_empty();
        state.ledger.settle(is_end, has_looped)?;
        self.compare_stops(&state, blocks)?;
        if is_end { Ok(()) } else { self.arrive(state, blocks) }
    }

    fn operands(&mut self, state: &State, side: Side, inst: &Inst) -> Operands {
        let value_of = |operand: &mcc_mir::Operand| match operand.vreg.expand() {
            Some(vreg) => state.registers[side].get(&vreg).copied().unwrap_or_else(|| self.values.unknown()),
            None => self.values.constant(Immediate::Int(0)),
        };
        inst.uses().iter().map(value_of).collect()
    }

    /// Takes edge `index` out of `block`, and returns where it leads.
    fn follow(&mut self, state: &mut State, side: Side, block: Block, index: usize) -> Block {
        let function = self.codes[side].function;
        let (next, arguments) =
            (function[block].successors[index], self.operands(state, side, function[block].terminator()));
        state.registers[side].extend(function[next].parameters.iter().copied().zip(arguments));
        next
    }

    fn execute(
        &mut self,
        state: &mut State<'a>,
        side: Side,
        inst: &'a Inst,
        pointers: &mut Pointers,
    ) -> Checked {
        let operands = self.operands(state, side, inst);
        // Later passes rely on the new code's alias facts.
        if let Some(memory) = inst.memory.filter(|_| side == NEW && width(inst).is_some()) {
            let (base, offset) = address(&self.values, inst, &operands);
            let pointer = (base, offset - i64::from(memory.offset));
            if *pointers.entry(memory.pointer).or_insert(pointer) != pointer {
                return Err(format!("{} gives a pointer's name to a different address", inst.id));
            }
        }
        let operation = |opcode, branch| Operation { opcode, branch, immediate: inst.immediate };
        let results = match inst.op {
            _ if inst.has_effect() || width(inst).is_some() => {
                state.ledger.run(&mut self.values, self.codes[side].function, side, inst, operands)?
            }
            Op::Machine(opcode) => [self.values.apply(operation(Some(opcode), None), operands)][..].into(),
            Op::Select { branch, operation: opcode } => {
                [self.values.apply(operation(Some(opcode), Some(branch)), operands)][..].into()
            }
            Op::Copy => operands,
            _ => [self.values.constant(inst.immediate)][..].into(),
        };
        state.registers[side].extend(inst.defined().zip(results));
        Ok(())
    }

    fn compare_stops(&mut self, state: &State, blocks: [Block; 2]) -> Checked {
        let [old, new] = [OLD, NEW].map(|side| &self.codes[side].function[blocks[side]]);
        let (expected, found) = (old.terminator(), new.terminator());
        if (expected.op, found.op) == (Op::Jump, Op::Jump) {
            Ok(())
        } else if !same_operation(expected, found) || old.successors.len() != new.successors.len() {
            Err(format!(
                "{} stands where the old code has {}: a control dependence is broken",
                found.id, expected.id
            ))
        } else if self.operands(state, OLD, expected) != self.operands(state, NEW, found) {
            Err(format!(
                "{} reads another value on some path: a register or memory dependence is broken",
                found.id
            ))
        } else {
            Ok(())
        }
    }

    /// Makes what holds at a stop cover `state` too.
    fn arrive(&mut self, mut state: State<'a>, blocks: [Block; 2]) -> Checked {
        for side in [OLD, NEW] {
            let Code { function, liveness, .. } = &self.codes[side];
            let live = liveness
                .live_out(blocks[side])
                .iter()
                .copied()
                .chain(function[blocks[side]].terminator().used());
            let mut value_of =
                |vreg| state.registers[side].get(&vreg).copied().unwrap_or_else(|| self.values.unknown());
            state.registers[side] = live.map(|vreg| (vreg, value_of(vreg))).collect();
        }
        let stop = blocks[NEW];
        let has_changed = match &mut self.stops[stop] {
            Some((old_stop, _)) if *old_stop != blocks[OLD] => {
                return Err(format!("{stop} stands for both {old_stop} and {} of the old code", blocks[OLD]));
            }
            Some((_, known)) => {
                let is_weaker = known.ledger.meet(&mut state.ledger)?;
                let wider = self.values.generalise(&known.pattern(), &state.pattern());
                wider.map(|pattern| known.adopt(pattern)).is_some() || is_weaker
            }
            unreached => {
                let pattern = self.values.trim(&state.pattern());
                state.adopt(pattern);
                *unreached = Some((blocks[OLD], state));
                true
            }
        };
        self.work.extend(has_changed.then(|| (self.codes[NEW].cfg.position(stop), stop)));
        Ok(())
    }
}
