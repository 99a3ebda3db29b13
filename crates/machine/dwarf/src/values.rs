//! Finds, at each instruction of the final code, where the versioned SSA values are.
//!
//! It does not ask the allocator. If an instruction read version *v* when it was selected, and now
//! reads register *r* in that position, then *r* holds *v* there: that is what allocation means.
//! Such a fact is carried
//!
//! - backwards, through moves, spills and reloads, as far as the definition of *v*; and
//! - forwards, until *r* is overwritten or meets a path on which it does not hold *v*.
//!
//! Cost: a liveness analysis whose sets hold only the values of variables.

use crate::code::Code;
use cranelift_entity::SecondaryMap;
use mcc_ir::debug::Version;
use mcc_mir::{Block, BlockData, Function, Inst, Op, Origin, Slot, Trail};
use mcc_target::Reg;
use mcc_target::abi::SCRATCH;
use rustc_hash::FxHashSet;

const MOST_SLOTS: usize = 128;
/// If the facts have not settled by this round, it carries none across joins.
const MOST_ROUNDS: usize = 10;

/// Where a value can be.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Home {
    Register(Reg),
    Slot(Slot),
}

/// Sorted, with no repeats.
pub type Facts = Vec<(Version, Home)>;

/// The facts before each step.
pub fn locate(code: &Code, trail: &Trail) -> Vec<Facts> {
    let function = code.function;
    let mut all = vec![Facts::new(); code.steps.len()];
    // A scheduler that copies instructions gives a version several definitions.
    if function.blocks.values().any(|data| !is_copy(data.terminator()) && data.insts.iter().any(is_copy)) {
        return all;
    }
    let analysis = Analysis::new(function, trail);
    let (cfg, wanted) = (function.cfg(), analysis.wanted_on_entry());
    // After a `longjmp` control arrives by no edge. Many slots would make the sets large.
    let crosses_joins = !function.calls_returns_twice && function.slots.len() <= MOST_SLOTS;
    let mut on_exit = SecondaryMap::<Block, Option<Facts>>::new();
    // The first round assumes that loops keep every fact, and each later one can only drop some.
    for round in 1.. {
        let mut is_settled = true;
        for &block in cfg.order() {
            let ways_in = cfg.predecessors(block);
            let is_known = ways_in.iter().all(|&from| !is_copy(function[from].terminator()))
                && (ways_in.len() == 1 || (crosses_joins && round < MOST_ROUNDS));
            let arriving = ways_in.iter().filter_map(|&from| on_exit[from].clone()).filter(|_| is_known);
            let mut facts = arriving.reduce(common).unwrap_or_default();
            analysis.forget_joins(block, &mut facts);
            let mut before = Vec::new();
            analysis.walk_back(&function[block], &wanted, |facts| before.push(facts.clone()));
            for (inst, wanted) in function[block].insts.iter().zip(before.into_iter().rev()) {
                facts.extend(wanted);
                facts.retain(|fact| fact.1 != Home::Register(SCRATCH));
                tidy(&mut facts);
                if let Some(index) = code.index_of(inst).filter(|_| !is_copy(inst)) {
                    all[index] = facts.clone();
                }
                analysis.step_forward(inst, &mut facts);
            }
            tidy(&mut facts);
            is_settled &= on_exit[block].as_ref() == Some(&facts);
            on_exit[block] = Some(facts);
        }
        if is_settled || !crosses_joins || round == MOST_ROUNDS {
            break;
        }
    }
    all
}

fn common(mut facts: Facts, others: Facts) -> Facts {
    facts.retain(|fact| others.binary_search(fact).is_ok());
    facts
}

/// Whether `inst` overwrites `home`.
pub fn overwrites(inst: &Inst, home: Home) -> bool {
    match home {
        Home::Register(reg) => {
            inst.disturbed().contains(reg) || inst.defs().iter().any(|def| def.reg == Some(reg))
        }
        Home::Slot(slot) => inst.op == Op::Spill && inst.slot() == Some(slot),
    }
}

fn is_copy(inst: &Inst) -> bool {
    inst.origin == Some(Origin::Clone)
}

/// Where `inst` moves a value to and from, if that is all that it does.
fn movement(inst: &Inst) -> Option<(Home, Home)> {
    let reg = |index: usize| Home::Register(inst.operands[index].assigned());
    match inst.op {
        _ if inst.origin == Some(Origin::CalleeSave) => None,
        Op::Copy => Some((reg(0), reg(1))),
        Op::Spill => Some((Home::Slot(inst.slot()?), reg(0))),
        Op::Reload => Some((reg(0), Home::Slot(inst.slot()?))),
        _ => None,
    }
}

fn tidy(facts: &mut Facts) {
    facts.sort_unstable();
    facts.dedup();
}

struct Analysis<'a> {
    function: &'a Function,
    trail: &'a Trail,
    /// The selected blocks that still have an instruction.
    surviving: FxHashSet<Block>,
    /// Each final block with each selected block that it has an instruction of.
    sources: FxHashSet<(Block, Block)>,
}

impl<'a> Analysis<'a> {
    fn new(function: &'a Function, trail: &'a Trail) -> Analysis<'a> {
        let mut sources = FxHashSet::default();
        for (block, data) in &function.blocks {
            sources.extend(data.insts.iter().filter_map(|inst| Some((block, trail.block_of(inst)?))));
        }
        Analysis { function, trail, surviving: sources.iter().map(|pair| pair.1).collect(), sources }
    }

    /// What the operands of `inst` say, for its definitions or for its uses.
    fn operands(&self, inst: &'a Inst, defined: bool) -> impl Iterator<Item = (Version, Home)> {
        // Expanding a select may exchange its inputs.
        let is_known = defined || !matches!(inst.op, Op::Select { .. });
        let all = self.trail.versions_of(inst).iter().zip(&inst.operands).enumerate();
        all.filter(move |(index, _)| is_known && (*index < inst.def_count.into()) == defined)
            .filter_map(|(_, (version, operand))| Some(((*version)?, Home::Register(operand.assigned()))))
            .filter(|&(version, _)| {
                self.trail.joins[version].is_none_or(|join| self.surviving.contains(&join))
            })
    }

    /// A block's parameter is defined at its start, where no instruction shows it.
    fn forget_joins(&self, block: Block, facts: &mut Facts) {
        facts.retain(|fact| {
            self.trail.joins[fact.0].is_none_or(|join| !self.sources.contains(&(block, join)))
        });
    }

    /// For each block, the facts that later reads imply on the edges into it.
    fn wanted_on_entry(&self) -> SecondaryMap<Block, Facts> {
        let (cfg, mut wanted) = (self.function.cfg(), SecondaryMap::<Block, Facts>::new());
        let mut work = cfg.order().to_vec();
        let mut is_waiting = SecondaryMap::with_default(true);
        while let Some(block) = work.pop() {
            is_waiting[block] = false;
            let mut facts = self.walk_back(&self.function[block], &wanted, |_| {});
            self.forget_joins(block, &mut facts);
            if facts != wanted[block] {
                wanted[block] = facts;
                let earlier = cfg.predecessors(block).iter();
                work.extend(earlier.filter(|&&from| !std::mem::replace(&mut is_waiting[from], true)));
            }
        }
        wanted
    }

    /// Shows `visit` the facts before each instruction, last to first, and returns those before the first.
    fn walk_back(
        &self,
        block: &'a BlockData,
        wanted: &SecondaryMap<Block, Facts>,
        mut visit: impl FnMut(&Facts),
    ) -> Facts {
        let mut facts: Facts =
            block.successors.iter().flat_map(|&next| wanted[next].iter().copied()).collect();
        // The copy of a block may define anything that the original does.
        if is_copy(block.terminator()) {
            facts.clear();
        }
        for inst in block.insts.iter().rev() {
            self.forget_defined(inst, &mut facts);
            let movement = movement(inst);
            facts.retain_mut(|(_, home)| match movement {
                Some((to, from)) if to == *home => {
                    *home = from;
                    true
                }
                _ => !overwrites(inst, *home),
            });
            facts.extend(self.operands(inst, false));
            tidy(&mut facts);
            visit(&facts);
        }
        facts
    }

    fn forget_defined(&self, inst: &'a Inst, facts: &mut Facts) {
        self.operands(inst, true).for_each(|(version, _)| facts.retain(|fact| fact.0 != version));
    }

    fn step_forward(&self, inst: &'a Inst, facts: &mut Facts) {
        self.forget_defined(inst, facts);
        let moved =
            |(to, from)| facts.iter().filter(move |fact| fact.1 == from).map(move |fact| (fact.0, to));
        let moved: Facts = movement(inst).into_iter().flat_map(moved).collect();
        facts.retain(|fact| !overwrites(inst, fact.1));
        facts.extend(moved.into_iter().chain(self.operands(inst, true)));
    }
}
