//! What a plan must respect: a window's DAG, a core, and a number of registers.

use super::Step;
use mcc_joint::dag::{Counts, Dag, ENTRY, Node, Set, Value};
use mcc_mir::{Inst, Op};
use mcc_sched::need;
use mcc_target::{Class, Core, PerClass};
use mcc_timing::Need;

/// How the result of an ALU instruction is timed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Latencies {
    /// By its class alone, as on the edges of a DAG.
    Fixed,
    /// As in the simulator: it is slower if the instruction has to use the late ALU.
    Simulated,
}

/// A window to find a [`Plan`](super::Plan) for.
#[derive(Clone, Debug)]
pub struct Problem<'a> {
    /// Its instructions and values.
    pub dag: Dag,
    /// What times them.
    pub core: &'a Core,
    /// The delays between them on that core.
    pub latencies: Latencies,
    pub(crate) supply: Counts,
    /// The values that each node reads.
    operands: Vec<Set>,
    /// Those of them that it needs by their early times.
    early_operands: Vec<Set>,
    constants: Set,
}

impl<'a> Problem<'a> {
    /// The problem of `insts`, whose DAG is `dag`. No spill code in the window can help where the
    /// values that come in, those that go on, or the operands of one instruction exceed `supply`,
    /// so it is raised to hold them.
    pub fn new(
        dag: Dag,
        insts: &[Inst],
        core: &'a Core,
        latencies: Latencies,
        supply: Counts,
    ) -> Problem<'a> {
        let mut operands = vec![Set::EMPTY; dag.node_count()];
        for (value, data) in dag.values().iter().enumerate() {
            data.users.iter().for_each(|user| operands[user] |= Set::of(value));
        }
        let supply = PerClass::from_fn(|class| {
            let members = dag.values_of(class);
            let inputs = members.filter(|value| dag.values()[value].def == ENTRY).len();
            let needs = operands.iter().map(|&read| (read & members).len());
            needs.chain([inputs, members.len().min(1)]).fold(supply[class], usize::max)
        });
        let constants = dag.instructions().filter(|node| insts[node - 1].op == Op::Constant);
        let constants = constants.iter().filter_map(|node| dag.result(node)).collect();
        let mut early_operands = vec![Set::EMPTY; dag.node_count()];
        for (node, inst) in (1..dag.exit()).zip(insts) {
            let uses = inst.uses().iter().enumerate();
            let early =
                uses.filter(|&(index, _)| !(need(dag.operation(node).class, inst, index) == Need::Late));
            let is_early =
                |value: Value| early.clone().any(|(_, it)| it.vreg == dag.values()[value].vreg.into());
            early_operands[node] = operands[node].filter(is_early);
        }
        Problem { dag, core, latencies, supply, operands, early_operands, constants }
    }

    /// How many registers its values may hold at once.
    pub fn supply(&self) -> Counts {
        self.supply
    }

    /// The values that `node`, which may be the exit, reads.
    pub(crate) fn operands(&self, node: Node) -> Set {
        self.operands[node]
    }

    /// Whether `value` is computed again instead of being stored.
    pub(crate) fn is_constant(&self, value: Value) -> bool {
        self.constants.contains(value)
    }

    /// The values that `step` puts in a register, and those that it reads from one.
    pub(crate) fn effect(&self, step: Step) -> (Set, Set) {
        match step {
            Step::Run(node) => (self.dag.result(node).into_iter().collect(), self.operands[node]),
            Step::Store(value) => (Set::EMPTY, Set::of(value)),
            Step::Load(value) => (Set::of(value), Set::EMPTY),
        }
    }

    /// The pipes and latencies of `step`.
    pub(crate) fn class(&self, step: Step) -> Class {
        let by_class = |value: Value, classes| PerClass(classes)[self.dag.values()[value].class];
        match step {
            Step::Run(node) => self.dag.operation(node).class,
            Step::Load(value) if self.is_constant(value) => by_class(value, [Class::Alu, Class::FloatLoad]),
            Step::Load(value) => by_class(value, [Class::Load, Class::FloatLoad]),
            Step::Store(value) => by_class(value, [Class::Store, Class::FloatStore]),
        }
    }

    /// Whether `step` takes a cycle to itself.
    pub(crate) fn issues_alone(&self, step: Step) -> bool {
        matches!(step, Step::Run(node) if self.dag.operation(node).issues_alone)
    }

    /// Whether `step` needs `value`, which it reads, by its early time.
    pub(super) fn reads_early(&self, step: Step, value: Value) -> bool {
        matches!(step, Step::Run(node) if self.early_operands[node].contains(value))
    }

    /// The least distance from the definition of `value` to its store.
    pub(crate) fn store_latency(&self, value: Value) -> u32 {
        match self.dag.values()[value].def {
            ENTRY => 0,
            def => self.core.timing(self.dag.operation(def).class).late,
        }
    }

    /// The least distance from a load of `value` to `user`.
    pub(crate) fn load_latency(&self, value: Value, user: Node) -> u32 {
        let timing = self.core.timing(self.class(Step::Load(value)));
        if self.reads_early(Step::Run(user), value) { timing.early } else { timing.late }
    }
}
