//! Killers: which user of each value comes last, and so frees its register.
//!
//! A *potential killer* is a user that reaches no other. Choosing one puts the other users before
//! it, which may rule out choices for other values. Once every value has its killer, `v` can reuse
//! the register of `u` if the killer of `u` reaches the definition of `v`. That is a partial order,
//! the *reuse DAG*, and its largest antichain is the most values that can be live at once under
//! those choices. The choices that make it largest are NP-hard to find, so they are made greedily.

use super::{Chains, Dag, Node, Reach, Set, Value};
use mcc_target::RegClass;

/// Killers for the values of one class. The DAG itself is not changed.
#[derive(Clone, Debug)]
pub struct Killing<'a> {
    dag: &'a Dag,
    values: Set,
    /// The DAG's reachability, with the other users of each value before its killer.
    reach: Reach,
}

impl<'a> Killing<'a> {
    /// No choice made yet.
    pub fn new(dag: &'a Dag, class: RegClass) -> Killing<'a> {
        Killing { dag, values: dag.values_of(class), reach: dag.reach().clone() }
    }

    /// Chooses every killer. In each connected component of the graph that joins values to their
    /// potential killers, it keeps taking the node that kills most values for its `price`. That is
    /// told how many values are defined below the node, or below the component's earlier choices.
    pub fn greedy(dag: &'a Dag, class: RegClass, price: impl Fn(usize) -> usize) -> Killing<'a> {
        let mut killing = Killing::new(dag, class);
        let mut potential = [Set::EMPTY; Set::CAPACITY];
        killing.values.iter().for_each(|value| potential[value] = killing.potential_killers(value));
        let definitions: Set = killing.values.iter().map(|value| dag.values()[value].def).collect();
        let mut left = killing.values;
        while let Some(seed) = left.iter().find(|&value| potential[value].len() > 1) {
            let mut open = component(seed, left, &potential);
            left -= open;
            let mut below = Set::EMPTY;
            while open.iter().any(|value| potential[value].len() > 1) {
                let victims = |node: Node| open.filter(|value| potential[value].contains(node));
                let defined = |node: Node| below | (killing.reach.descendants(node) & definitions);
                let merit = |node: Node| (victims(node).len() << 16) / price(defined(node).len()).max(1);
                let candidates = open.flat_map(|value| potential[value]);
                let killer = candidates.iter().max_by_key(|&node| merit(node)).expect("a value has a killer");
                let killed = victims(killer);
                below = defined(killer);
                killed.iter().for_each(|value| killing.choose(value, killer));
                open -= killed;
                for value in (open | left).iter() {
                    potential[value] = killing.reach.sinks(potential[value]);
                }
            }
        }
        killing
    }

    /// The nodes that can still be the last to use `value`.
    pub fn potential_killers(&self, value: Value) -> Set {
        self.reach.sinks(self.dag.values()[value].ends())
    }

    /// Makes `killer`, a potential killer of `value`, the only one.
    pub fn choose(&mut self, value: Value, killer: Node) {
        for user in (self.dag.values()[value].users - self.reach.ancestors(killer)).iter() {
            self.reach.add_edge(user, killer);
        }
    }

    /// The killer of `value`, once it has only one potential killer.
    pub fn killer(&self, value: Value) -> Node {
        self.potential_killers(value).first().expect("a value has a killer")
    }

    /// The minimum decomposition of the reuse DAG, once every value has its killer.
    pub fn chains(&self) -> Chains {
        Chains::new(self.values, |value| {
            let below = self.reach.descendants(self.killer(value));
            below.iter().filter_map(|node| self.dag.result(node)).collect::<Set>() - Set::of(value)
        })
    }
}

/// Those of `values` that shared potential killers connect to `seed`.
fn component(seed: Value, values: Set, potential: &[Set]) -> Set {
    let mut members = Set::of(seed);
    loop {
        let killers = members.flat_map(|value| potential[value]);
        let grown = values.filter(|value| potential[value].meets(killers));
        if grown == members {
            return members;
        }
        members = grown;
    }
}
