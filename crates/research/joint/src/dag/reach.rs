//! Reachability in a DAG, kept up to date as edges are added.

use super::{Node, Set};

/// The transitive closure of a DAG. Every node reaches itself.
#[derive(Clone, Debug)]
pub struct Reach {
    descendants: Vec<Set>,
    ancestors: Vec<Set>,
}

impl Reach {
    /// The closure of a graph in which each node has these `successors`, all with greater numbers.
    pub fn new(successors: &[Set]) -> Reach {
        let mut descendants: Vec<Set> = (0..successors.len()).map(Set::of).collect();
        let mut ancestors = descendants.clone();
        for (node, next) in successors.iter().enumerate().rev() {
            let below = next.flat_map(|successor| descendants[successor]);
            descendants[node] |= below;
        }
        for (node, next) in successors.iter().enumerate() {
            let above = ancestors[node];
            next.iter().for_each(|successor| ancestors[successor] |= above);
        }
        Reach { descendants, ancestors }
    }

    /// Whether `from` is `to`, or a path leads there.
    pub fn reaches(&self, from: Node, to: Node) -> bool {
        self.descendants[from].contains(to)
    }

    /// The nodes that `node` reaches.
    pub fn descendants(&self, node: Node) -> Set {
        self.descendants[node]
    }

    /// The nodes that reach `node`.
    pub fn ancestors(&self, node: Node) -> Set {
        self.ancestors[node]
    }

    /// Whether all of `nodes` can be made to reach `last` without a cycle.
    pub fn may_follow(&self, last: Node, nodes: Set) -> bool {
        !self.descendants[last].meets(nodes - Set::of(last))
    }

    /// Those of `nodes` that can be the last of them, since they reach no other.
    pub fn sinks(&self, nodes: Set) -> Set {
        nodes.filter(|node| self.may_follow(node, nodes))
    }

    /// Adds an edge, which must close no cycle.
    pub fn add_edge(&mut self, from: Node, to: Node) {
        assert!(!self.reaches(to, from), "an edge would close a cycle");
        let (above, below) = (self.ancestors[from], self.descendants[to]);
        let (new_above, new_below) = (above - self.ancestors[to], below - self.descendants[from]);
        new_above.iter().for_each(|node| self.descendants[node] |= below);
        new_below.iter().for_each(|node| self.ancestors[node] |= above);
    }
}
