//! Unified resource allocation (`ursa`, `ursa-split`): reshape the DAG until no order needs too much.
//!
//! Registers and pipes are measured in one way. In a resource's *reuse DAG*, `a -> b` says that `b` can
//! have what `a` had, in every legal order. For a pipe, that is when `a` reaches `b`. For a register,
//! it is when the killer of `a` does, the killers being a greedy minimum cover of the values.
//!
//! 1. The demand is the number of chains in a minimum decomposition of the reuse DAG.
//! 2. An *excessive set* is an antichain larger than the supply. A sequence edge from one member to
//!    another shrinks it. If edges do not help, or lengthen the critical path by more than memory
//!    would, a member is spilled: `ursa` reloads it at every use, and `ursa-split` once, after the set.
//! 3. When the chains fit, each gets a register or a pipe, and the DAG is list-scheduled.
//!
//!   `a = load; b = load; c = a + b; d = load; e = c + d` has the chains `a c e`, `b` and `d`
//!   at k = 2, the edge `c = a + b -> d = load` makes one chain of `b d`
//!
//! This version works on [windows](crate::dag::WINDOW) of one block, where the paper has traces. So
//! colouring first decides which of the values that leave their window live in memory; their loads
//! and stores are then nodes like any other. At the end it gives the rest their registers, and each
//! chain one register as far as those allow. It keeps its spiller, for where they do not.
//!
//! Source: after Berson, Gupta and Soffa, *URSA: a Unified Resource Allocator for Registers and
//! Functional Units in VLIW Architectures*, and *Integrated Instruction Scheduling and Register
//! Allocation Techniques*.

mod allot;
mod spill;

pub use allot::{Allotment, allot, killers};

use crate::colouring::{self, FixedPrices, price_of_slack, set_of};
use crate::dag::{Counts, Dag, DagBuilder, Node, Order, Set, Timetable, Window};
use crate::{Witness, excess};
use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use mcc_mir::{Function, Inst, InstId, Log, Op, VReg};
use mcc_regalloc::interference::Graph;
use mcc_regalloc::rounds::{self, Outcome, Round};
use mcc_regalloc::{Settings, cost, irc, select};
use mcc_target::{Core, PerClass, RegClass, Registers};
use spill::{Reloads, Spiller};

/// The cycles of critical path that are worth paying to spare a register's trip through memory.
const SPILL_CYCLES: usize = 3;

/// The price of two values of one chain sharing a register. It only has to beat indifference.
const SAME_CHAIN: f32 = -0.001;

/// Reorders and allocates `function`. A spilled value is reloaded at every use.
pub fn allocate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    run(function, core, settings, Reloads::AtEveryUse, log)
}

/// Reorders and allocates `function`. A value's life is split round an excessive set.
pub fn allocate_splitting(
    function: &mut Function,
    core: &Core,
    settings: Settings,
    log: &mut Log,
) -> Witness {
    run(function, core, settings, Reloads::Once, log)
}

fn run(function: &mut Function, core: &Core, settings: Settings, reloads: Reloads, log: &mut Log) -> Witness {
    let mut ursa = Ursa {
        core,
        registers: settings.registers,
        spiller: Spiller { reloads, first_slot: function.slots.len() },
        pinned: redefinitions(function),
        builder: DagBuilder::for_reordering(function, core),
        wishes: Vec::new(),
    };
    let (mut witness, first_added) = (None, function.inst_count());
    rounds::allocate(function, settings, log, |round, log| {
        if witness.is_none() {
            if let Err(victims) = ursa.reshape_all(round, first_added, log) {
                return Outcome::Spill(victims);
            }
            witness = Some(Witness::of(round.function));
        }
        colouring::colour(round, log, |_| FixedPrices { edges: ursa.wishes.clone(), event: None })
    });
    witness.expect("a function is coloured only after it is reshaped")
}

/// The instructions that define a register that has other definitions. They must not move: spill code
/// renames registers, and so would hide their dependences from the DAG but not from the checker.
fn redefinitions(function: &Function) -> EntitySet<InstId> {
    let mut counts = SecondaryMap::<VReg, u32>::new();
    function.insts().flat_map(Inst::defined).for_each(|vreg| counts[vreg] += 1);
    set_of(function.insts().filter(|inst| inst.defined().any(|vreg| counts[vreg] > 1)).map(|inst| inst.id))
}

/// The nodes that find no colour and are not confined to one of `windows`.
fn crossing_victims(round: &mut Round, windows: &[Window], log: &mut Log) -> Vec<VReg> {
    let stack = irc::reduce(round, log);
    let Outcome::Spill(mut victims) = select::select(round, &stack, log) else { return Vec::new() };
    let (function, graph) = (&*round.function, &round.graph);
    let mut homes = SecondaryMap::<InstId, Option<usize>>::new();
    for (index, window) in windows.iter().enumerate() {
        function[window.block].insts[window.range.clone()]
            .iter()
            .for_each(|inst| homes[inst.id] = Some(index));
    }
    let (mut seen_in, mut crossing) = (SecondaryMap::<VReg, Option<usize>>::new(), EntitySet::new());
    for inst in function.insts() {
        for node in inst.used().chain(inst.defined()).map(|vreg| graph.leader(vreg)) {
            if homes[inst.id].is_none_or(|home| *seen_in[node].get_or_insert(home) != home) {
                crossing.insert(node);
            }
        }
    }
    victims.retain(|&node| crossing.contains(node) && round.costs[node].is_finite());
    victims
}

/// Brings `round` up to date with its function. What is live at the borders of blocks has not changed.
fn rebuild(round: &mut Round, is_node: impl Fn(VReg) -> bool, log: &mut Log) {
    round.graph = Graph::new(round.function, round.liveness, is_node);
    round.usage = cost::usage(round.function);
    log.record(|| round.snapshot());
}

struct Ursa<'a> {
    core: &'a Core,
    registers: Registers,
    spiller: Spiller,
    pinned: EntitySet<InstId>,
    builder: DagBuilder<'a>,
    /// Soft edges that draw the values of a chain together, and keep different chains apart.
    wishes: Vec<([VReg; 2], f32)>,
}

impl Ursa<'_> {
    /// Reshapes every window, or gives the values that cross windows and must be spilled first.
    /// The instructions from `first_added` on are those that allocation has added.
    fn reshape_all(&mut self, round: &mut Round, first_added: usize, log: &mut Log) -> Result<(), Vec<VReg>> {
        // The copies that replace a jump's arguments stay last, where they are likeliest to be coalesced.
        let is_argument = |inst: &Inst| inst.op == Op::Copy && inst.id.index() >= first_added;
        let windows = colouring::windows(round, |inst| is_argument(inst) || self.pinned.contains(inst.id));
        let nodes = set_of(round.graph.nodes.iter().copied());
        let costs = round.costs.clone();
        let victims = crossing_victims(round, &windows, log);
        if !victims.is_empty() {
            return Err(victims);
        }
        // That trial coalesced nodes, and added up their costs.
        round.costs = costs;
        let first_new = round.function.vregs.next_key();
        windows.iter().for_each(|window| self.reshape(round, window, log));
        rebuild(round, |vreg| vreg >= first_new || nodes.contains(vreg), log);
        Ok(())
    }

    /// Removes the excess of `window`, schedules it, and notes what its chains ask of the colouring.
    fn reshape(&mut self, round: &mut Round, window: &Window, log: &mut Log) {
        let mut insts = round.function[window.block].insts[window.range.clone()].to_vec();
        let (mut dag, guide) = self.spill_until_an_order_fits(round, window, &mut insts, log);
        let supply = self.supply(round.function, &dag, &insts);
        let Allotment { registers: chains, .. } = allot(&mut dag, self.core, guide, supply, log);
        let timetable = Timetable::by_height(&dag, self.core);
        if !self.is_colourable(round.function, &dag, &timetable.order, &insts) {
            return log.fall_back("a window needs too many registers even with its spill code");
        }
        let mut chain_of = vec![0; dag.values().len()];
        for (index, chain) in chains.iter().enumerate() {
            chain.iter().for_each(|&value| chain_of[value] = index);
            self.wishes.extend(chain.windows(2).map(|link| (dag.pair(link[0], link[1]), SAME_CHAIN)));
        }
        let frequency = round.function[window.block].frequency;
        let rivals = timetable.order.accidental_precedences(&dag).into_iter();
        self.wishes.extend(rivals.filter(|&(first, second)| chain_of[first] != chain_of[second]).map(
            |(first, second)| {
                (dag.pair(first, second), frequency * price_of_slack(timetable.slack(&dag, first, second)))
            },
        ));
        timetable.order.apply(&mut insts);
        round.function[window.block].insts.splice(window.range.clone(), insts);
    }

    /// If values that pass through leave too few registers for one instruction, colouring will spill some.
    fn supply(&self, function: &Function, dag: &Dag, insts: &[Inst]) -> Counts {
        PerClass::from_fn(|class| match dag.supply(self.registers)[class] {
            enough @ Registers::MINIMUM.. => enough,
            few => {
                let passing = (1..dag.exit()).map(|node| passing_operands(function, dag, insts, node, class));
                (self.registers.count(class) - passing.max().unwrap_or(0)).clamp(few, Registers::MINIMUM)
            }
        })
    }

    /// Whether `order` fits if all that passes through is spilled. Colouring cannot spill the registers of spill code.
    fn is_colourable(&self, function: &Function, dag: &Dag, order: &Order, insts: &[Inst]) -> bool {
        order.pressure(dag).zip(&order.nodes()[1..]).all(|(live, &next)| {
            RegClass::ALL.into_iter().all(|class| {
                live[class] + passing_operands(function, dag, insts, next, class)
                    <= self.registers.count(class)
            })
        })
    }

    /// Gives the DAG of `insts` with their spill code, and an order of it that fits if spilling can make one.
    fn spill_until_an_order_fits(
        &mut self,
        round: &mut Round,
        window: &Window,
        insts: &mut Vec<Inst>,
        log: &mut Log,
    ) -> (Dag, Order) {
        self.spiller.join_reloads(window, insts);
        let width = self.core.issue_width();
        let beats_a_spill = |dag: &Dag, path: u32, removed: usize| {
            let length = dag.critical_path().max(dag.node_count() as u32 / width);
            path.saturating_sub(length) as usize <= SPILL_CYCLES * removed
        };
        let mut spills = 0;
        loop {
            let mut dag = self.builder.dag_of(round.function, window, insts);
            let (mut guide, supply) = (Order::present(&dag), self.supply(round.function, &dag, insts));
            excess::relieve(&mut dag, &mut guide, supply, beats_a_spill, log);
            let choice = self.spiller.choose(round, &dag, &guide, insts, supply, log);
            let Some(choice) = choice.filter(|_| spills < Set::CAPACITY) else { return (dag, guide) };
            guide.apply(insts);
            choice.carry_out(round, insts, log);
            spills += 1;
        }
    }
}

/// How many registers of `class` that pass through the window `node` reads.
fn passing_operands(function: &Function, dag: &Dag, insts: &[Inst], node: Node, class: RegClass) -> usize {
    let Some(inst) = insts.get(node - 1) else { return 0 };
    let is_value = |vreg| dag.values().iter().any(|value| value.vreg == vreg && value.users.contains(node));
    let is_passing = |&(index, vreg): &(usize, VReg)| {
        function[vreg].class == class && !is_value(vreg) && inst.used().take(index).all(|it| it != vreg)
    };
    inst.used().enumerate().filter(is_passing).count()
}
