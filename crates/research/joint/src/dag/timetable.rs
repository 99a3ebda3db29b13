//! List scheduling of a DAG with its sequence edges, on the core's reservation table.

use super::{Dag, ENTRY, Node, Order, Set, Value};
use mcc_target::Core;
use mcc_timing::{Cycle, IssueState};
use std::cmp::Reverse;

/// An order, and the cycle in which each node issues.
#[derive(Clone, Debug)]
pub struct Timetable {
    /// The order of issue.
    pub order: Order,
    cycles: Vec<Cycle>,
}

impl Timetable {
    /// Issues what can go soonest and, among those, the tallest.
    pub fn by_height(dag: &Dag, core: &Core) -> Timetable {
        Timetable::new(dag, core, |node, cycle| (cycle, Reverse(dag.height(node))))
    }

    /// Issues the ready node that is least by `rank`, which is told when it could go. Ties keep the old order.
    pub fn new<R: Ord>(dag: &Dag, core: &Core, rank: impl Fn(Node, Cycle) -> R) -> Timetable {
        let mut state = IssueState::new(core);
        // Until a node issues, its cycle is when its operands so far are ready.
        let mut cycles: Vec<Cycle> = vec![0; dag.node_count()];
        let (mut nodes, mut waiting) = (vec![ENTRY], dag.instructions());
        let mut ready = waiting.filter(|node| dag.is_ready(node, waiting));
        loop {
            let earliest = |node: Node| {
                let operation = dag.operation(node);
                let room = state.room_for(operation.class, operation.issues_alone);
                room.max(cycles[node])
            };
            let Some(node) = ready.iter().min_by_key(|&node| rank(node, earliest(node))) else { break };
            let operation = dag.operation(node);
            cycles[node] = state.issue_from(operation.class, operation.issues_alone, cycles[node]);
            nodes.push(node);
            waiting -= Set::of(node);
            ready -= Set::of(node);
            for (successor, latency) in dag.successors(node) {
                cycles[successor] = cycles[successor].max(cycles[node] + Cycle::from(latency));
                if dag.is_ready(successor, waiting) {
                    ready |= Set::of(successor);
                }
            }
        }
        nodes.push(dag.exit());
        Timetable { order: Order::new(nodes), cycles }
    }

    /// When `node` issues.
    pub fn cycle(&self, node: Node) -> Cycle {
        self.cycles[node]
    }

    /// The cycles until the last result is ready.
    pub fn length(&self) -> Cycle {
        self.cycles[self.cycles.len() - 1]
    }

    /// The cycles from the end of `first` to the definition of `second`; negative if their lives overlap.
    pub fn slack(&self, dag: &Dag, first: Value, second: Value) -> i64 {
        let end = dag.values()[first].ends().iter().map(|end| self.cycles[end]).max().unwrap_or(0);
        self.cycles[dag.values()[second].def] as i64 - end as i64
    }
}
