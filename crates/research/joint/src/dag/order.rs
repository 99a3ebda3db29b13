//! One legal order of a DAG, and the registers that it needs.
//!
//! A value is live from its definition up to, but not at, its last user, since a result may take
//! the register of an operand that dies. One that nothing reads is live at its definition alone.

use super::{Counts, Dag, Node, Set, Value};
use mcc_mir::Inst;
use mcc_target::{PerClass, RegClass};
use std::ops::Range;

/// All the nodes, from the entry to the exit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Order {
    nodes: Vec<Node>,
    positions: Vec<u8>,
}

impl Order {
    /// The order of `nodes`, which are all those of a DAG.
    pub fn new(nodes: Vec<Node>) -> Order {
        let mut positions = vec![0; nodes.len()];
        (0..=u8::MAX).zip(&nodes).for_each(|(position, &node)| positions[node] = position);
        Order { nodes, positions }
    }

    /// The order that the instructions had when `dag` was built.
    pub fn present(dag: &Dag) -> Order {
        Order::new((0..dag.node_count()).collect())
    }

    /// The nodes.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Where `node` is.
    pub fn position(&self, node: Node) -> usize {
        self.positions[node].into()
    }

    /// Puts the instructions of the DAG in this order.
    pub fn apply(&self, insts: &mut [Inst]) {
        let mut sources: Vec<usize> = self.nodes[1..=insts.len()].iter().map(|node| node - 1).collect();
        mcc_sched::permute(insts, &mut sources);
    }

    /// The positions after which `value` is live.
    #[inline]
    pub fn life(&self, dag: &Dag, value: Value) -> Range<usize> {
        let data = &dag.values()[value];
        let start = self.position(data.def);
        start..data.users.iter().map(|user| self.position(user)).fold(start + 1, usize::max)
    }

    /// Whether `first` ends before `second` begins.
    pub fn precedes(&self, dag: &Dag, first: Value, second: Value) -> bool {
        self.life(dag, first).end <= self.position(dag.values()[second].def)
    }

    /// The pairs of one class in which the first precedes the second in this order, but not in every legal one.
    /// Sharing a register would give such a pair a false dependence.
    pub fn accidental_precedences(&self, dag: &Dag) -> Vec<(Value, Value)> {
        let mut pairs = Vec::new();
        for (first, data) in dag.values().iter().enumerate() {
            let later = self.nodes[self.life(dag, first).end..].iter().filter_map(|&node| dag.result(node));
            let rivals = later.filter(|&it| dag.values()[it].class == data.class && !dag.precedes(first, it));
            pairs.extend(rivals.map(|second| (first, second)));
        }
        pairs
    }

    /// The values of `class` that are live after `position`.
    pub fn live_at(&self, dag: &Dag, class: RegClass, position: usize) -> Set {
        dag.values_of(class).filter(|value| self.life(dag, value).contains(&position))
    }

    /// How many values are live after each position.
    pub fn pressure(&self, dag: &Dag) -> impl Iterator<Item = Counts> + use<> {
        let mut changes = [PerClass::all(0i8); Set::CAPACITY + 1];
        for (value, data) in dag.values().iter().enumerate() {
            let life = self.life(dag, value);
            changes[life.start][data.class] += 1;
            changes[life.end][data.class] -= 1;
        }
        changes.into_iter().take(self.nodes.len()).scan(Counts::default(), |live: &mut Counts, change| {
            *live = PerClass::from_fn(|class| live[class].wrapping_add_signed(change[class].into()));
            Some(*live)
        })
    }

    /// The most values that are live at once: MAXLIVE.
    pub fn peak(&self, dag: &Dag) -> Counts {
        self.pressure(dag)
            .fold(PerClass::all(0), |peak, live| PerClass::from_fn(|class| peak[class].max(live[class])))
    }

    /// The values beyond `supply`, summed over all positions.
    pub fn excess(&self, dag: &Dag, supply: Counts) -> usize {
        self.pressure(dag)
            .flat_map(|live| RegClass::ALL.map(|class| live[class].saturating_sub(supply[class])))
            .sum()
    }

    /// The two nearest orders in which `first` precedes `second`, as it [may](Dag::may_precede):
    /// one delays the definition of `second`, and the other hastens the users of `first`.
    pub fn with_precedence(&self, dag: &Dag, first: Value, second: Value) -> [Order; 2] {
        let (def, reach) = (dag.values()[second].def, dag.reach());
        let ends = dag.values()[first].ends() - Set::of(def);
        let start = self.position(def);
        let stretch = start..=ends.iter().map(|end| self.position(end)).fold(start, usize::max);
        let all: Set = self.nodes[stretch.clone()].iter().copied().collect();
        [reach.descendants(def), all - ends.flat_map(|end| reach.ancestors(end))].map(|late| {
            let mut nodes = self.nodes.clone();
            nodes[stretch.clone()].sort_by_key(|&node| late.contains(node));
            Order::new(nodes)
        })
    }
}
