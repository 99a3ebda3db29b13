//! The checker of software pipelines: runs a loop and its pipeline on symbols, for every number of
//! trips until the kernel has gone round twice. Later trips only repeat that code in that state.
//!
//! A value is a term made of the operations that led to it, plus a constant, so `8(p)` and `0(p + 8)`
//! are one address. The term of a load or store includes the earlier stores that may overlap it, so an
//! access that has passed one of those differs from what it was. Both runs must test the same terms,
//! make the same accesses, and leave the same terms in the registers that are read afterwards.

use cranelift_entity::SecondaryMap;
use mcc_ir::Access;
use mcc_mir::{Block, Function, Immediate, Inst, Memory, Object, Op, VReg};
use mcc_target::Opcode;
use rustc_hash::{FxHashMap, FxHashSet};

/// The number of a term, and a constant added to it.
type Value = (usize, i64);

#[derive(PartialEq, Eq, Hash)]
enum Term {
    Zero,
    /// What a register held before the loop.
    Given(VReg),
    /// A slot or symbol.
    Object(Immediate),
    /// An operation, by its place in [`Terms::operations`], on values and after these stores.
    Applied(usize, Immediate, Vec<Value>, Vec<usize>),
}

#[derive(Default)]
struct Terms {
    numbers: FxHashMap<Term, usize>,
    operations: Vec<(Op, Option<(Access, Object)>)>,
}

impl Terms {
    fn number(&mut self, term: Term) -> usize {
        let fresh = self.numbers.len();
        *self.numbers.entry(term).or_insert(fresh)
    }

    fn apply(
        &mut self,
        inst: &Inst,
        immediate: Immediate,
        operands: Vec<Value>,
        stores: Vec<usize>,
    ) -> usize {
        let operation = (inst.op, inst.memory.map(|memory| (memory.access, memory.object)));
        let index = self.operations.iter().position(|known| *known == operation).unwrap_or_else(|| {
            self.operations.push(operation);
            self.operations.len() - 1
        });
        self.number(Term::Applied(index, immediate, operands, stores))
    }
}

/// What can be seen of a run.
#[derive(Default)]
struct Run {
    registers: FxHashMap<VReg, Value>,
    /// Each branch's test, and whether it was taken.
    tests: Vec<(usize, bool)>,
    loads: Vec<Touch>,
    stores: Vec<Touch>,
    /// Each load with each later store that may overwrite what it read.
    overwritten: FxHashSet<(usize, usize)>,
}

/// One run of a load or a store.
struct Touch {
    term: usize,
    address: Value,
    memory: Memory,
}

/// The terms of `touches`, in an order that does not depend on theirs.
fn sorted<'a>(touches: impl IntoIterator<Item = &'a Touch>) -> Vec<usize> {
    let mut terms = Vec::from_iter(touches.into_iter().map(|touch| touch.term));
    terms.sort_unstable();
    terms
}

/// Checks that `after` is `before` with some loops of one block pipelined. Both must have passed the verifier.
pub fn check_pipelines(before: &Function, after: &Function) -> Result<(), String> {
    let (loops, is_explained) = changed_loops(before, after)?;
    let mut is_read_elsewhere = SecondaryMap::<VReg, bool>::new();
    let mut homes = SecondaryMap::<VReg, Option<Block>>::new();
    for &(header, _) in &loops {
        let defined = before[header].insts.iter().flat_map(Inst::defined);
        for vreg in defined.chain(before[header].parameters.iter().copied()) {
            homes[vreg] = Some(header);
        }
    }
    for (block, data) in &before.blocks {
        let is_inside = |home: Block| block == home || (is_explained[block] && data.successors[..] == [home]);
        for vreg in data.insts.iter().flat_map(Inst::used) {
            is_read_elsewhere[vreg] |= homes[vreg].is_some_and(|home| !is_inside(home));
        }
    }
    loops.into_iter().try_for_each(|(header, way_round)| {
        let pair = Loop { before, after, header, way_round };
        pair.check(|vreg| is_read_elsewhere[vreg])
            .map_err(|fault| format!("the pipeline of {header} {fault}"))
    })
}

/// A header, and the side of its branch that goes round.
type Header = (Block, usize);

/// The loops of one block that differ in `after`, and which blocks belong to them. Nothing else may differ.
fn changed_loops(
    before: &Function,
    after: &Function,
) -> Result<(Vec<Header>, SecondaryMap<Block, bool>), String> {
    let is_same = |block: Block| {
        let (old, new) = (&before[block], after.blocks.get(block));
        new.is_some_and(|new| {
            (&old.parameters, &old.insts, &old.successors) == (&new.parameters, &new.insts, &new.successors)
        })
    };
    let mut is_explained = SecondaryMap::<Block, bool>::new();
    let mut loops = Vec::new();
    for (header, data) in before.blocks.iter().filter(|&(block, _)| !is_same(block)) {
        let way_round = data.successors.iter().position(|&next| before[next].successors[..] == [header]);
        if let (Some(way_round), 2, Op::Machine(_)) = (way_round, data.successors.len(), data.terminator().op)
        {
            (is_explained[header], is_explained[data.successors[way_round]]) = (true, true);
            loops.push((header, way_round));
        }
    }
    if let Some(block) = before.blocks.keys().find(|&block| !is_same(block) && !is_explained[block]) {
        return Err(format!("{block} has changed, but is not in a loop of one block"));
    }
    Ok((loops, is_explained))
}

struct Loop<'a> {
    before: &'a Function,
    after: &'a Function,
    header: Block,
    /// The side of the branch that goes round.
    way_round: usize,
}

impl Loop<'_> {
    fn check(&self, is_result: impl Fn(VReg) -> bool) -> Result<(), String> {
        let mut terms = Terms::default();
        for trips in 1..=self.branch_count() + 2 {
            let fail = |what: &str| Err(format!("{what} in a run of {trips} trips"));
            let [old, new] =
                [self.run(self.before, trips, &mut terms)?, self.run(self.after, trips, &mut terms)?];
            if old.tests != new.tests {
                return fail("tests something else");
            } else if sorted(&old.loads) != sorted(&new.loads) {
                return fail("loads something else");
            } else if sorted(&old.stores) != sorted(&new.stores) {
                return fail("stores something else");
            } else if !old.overwritten.is_subset(&new.overwritten) {
                return fail("stores over what it has yet to load");
            }
            let wrong = old
                .registers
                .iter()
                .filter(|&(&vreg, value)| is_result(vreg) && new.registers.get(&vreg) != Some(value));
            if let Some(vreg) = wrong.map(|(vreg, _)| vreg).min() {
                return fail(&format!("leaves another value in {vreg}"));
            }
        }
        Ok(())
    }

    /// How many branches there are on the way into the kernel and round it.
    fn branch_count(&self) -> usize {
        let (mut seen, mut block) = (Vec::new(), Some(self.header));
        while let Some(here) = block.filter(|here| !seen.contains(here)) {
            seen.push(here);
            let successors = &self.after[here].successors;
            block = successors.get(self.way_round).or(successors.first()).copied();
        }
        seen.iter().filter(|&&block| self.after[block].successors.len() > 1).count()
    }

    fn run(&self, function: &Function, trips: usize, terms: &mut Terms) -> Result<Run, String> {
        let exit = self.before[self.header].successors[1 - self.way_round];
        let (mut run, mut block) = (Run::default(), self.header);
        let given = self.before[block].parameters.iter().map(|&vreg| (terms.number(Term::Given(vreg)), 0));
        let mut arguments: Vec<Value> = given.collect();
        for _ in 0..(trips + 1) * function.blocks.len() {
            if block == exit {
                return Ok(run);
            }
            let data = &function[block];
            run.registers.extend(data.parameters.iter().copied().zip(std::mem::take(&mut arguments)));
            for inst in &data.insts {
                let operands =
                    inst.uses().iter().map(|operand| run.value(operand.vreg.expand(), terms)).collect();
                match inst.op {
                    Op::Jump => (arguments, block) = (operands, data.successors[0]),
                    Op::Machine(opcode) if opcode.is_branch() => {
                        let goes_round = run.tests.len() + 1 < trips;
                        let side = if goes_round { self.way_round } else { 1 - self.way_round };
                        run.tests.push((terms.apply(inst, inst.immediate, operands, Vec::new()), side == 0));
                        block = data.successors[side];
                    }
                    _ => run.step(inst, operands, terms)?,
                }
            }
        }
        Err("never reaches the loop's exit".into())
    }
}

impl Run {
    fn value(&self, vreg: Option<VReg>, terms: &mut Terms) -> Value {
        let known = vreg.and_then(|vreg| self.registers.get(&vreg).copied());
        known.unwrap_or_else(|| (terms.number(vreg.map_or(Term::Zero, Term::Given)), 0))
    }

    fn step(&mut self, inst: &Inst, operands: Vec<Value>, terms: &mut Terms) -> Result<(), String> {
        let result = match (inst.op, inst.immediate, inst.memory) {
            (_, _, Some(memory)) if !memory.access.volatile && !inst.has_hidden_effect() => {
                (self.access(inst, memory, operands, terms), 0)
            }
            _ if inst.has_effect() || inst.op == Op::Reload => {
                return Err(format!("holds {}, which may not move", inst.id));
            }
            (Op::Copy, ..) => operands[0],
            (Op::Machine(Opcode::Addi), Immediate::Int(number), _) => (operands[0].0, operands[0].1 + number),
            _ => (terms.apply(inst, inst.immediate, operands, Vec::new()), 0),
        };
        self.registers.extend(inst.defined().map(|vreg| (vreg, result)));
        Ok(())
    }

    fn access(&mut self, inst: &Inst, memory: Memory, mut operands: Vec<Value>, terms: &mut Terms) -> usize {
        let address = match inst.immediate {
            Immediate::Slot(slot, at) => (terms.number(Term::Object(Immediate::Slot(slot, 0))), at.into()),
            Immediate::Symbol(name, at) => {
                (terms.number(Term::Object(Immediate::Symbol(name, 0))), at.into())
            }
            immediate => {
                let (base, at) = operands.remove(0);
                (base, at + if let Immediate::Int(offset) = immediate { offset } else { 0 })
            }
        };
        let is_store = inst.is_store();
        let overlaps = |earlier: &&Touch| {
            let ((base, at), size) = (earlier.address, |memory: Memory| i64::from(memory.access.size()));
            if base == address.0 {
                at < address.1 + size(memory) && address.1 < at + size(earlier.memory)
            } else {
                earlier.memory.may_share_object(&memory, is_store)
            }
        };
        operands.push(address);
        let term = terms.apply(inst, Immediate::None, operands, sorted(self.stores.iter().filter(overlaps)));
        if is_store {
            self.overwritten.extend(self.loads.iter().filter(overlaps).map(|load| (load.term, term)));
        }
        if is_store { &mut self.stores } else { &mut self.loads }.push(Touch { term, address, memory });
        term
    }
}
