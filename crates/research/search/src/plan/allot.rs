//! Ordered allocation: the plan that follows from an order of the instructions and a ranking of the values.
//!
//! Every instruction has its operands in registers just before it, and its result just after it.
//! What is open is each *gap* between two references to a value. In the order of the ranking, each
//! value keeps its register through every gap of its life that still has room. A gap that has none
//! ends with a load, and the first such gap begins with a store.

use super::{Plan, Problem, Step};
use mcc_joint::dag::{Order, Set, Value};
use mcc_target::PerClass;
use smallvec::SmallVec;

/// The point just before the instruction at `position`.
fn before(position: usize) -> usize {
    2 * position
}

/// The point just after it.
fn after(position: usize) -> usize {
    2 * position + 1
}

impl Plan {
    /// The plan for `order` in which the values that hold a register longest for each use are the first to lose it.
    pub fn of_order(problem: &Problem, order: &Order) -> Plan {
        Plan::allot(problem, order, &problem.densest_first(order))
    }

    /// The plan for `order` in which the values get registers in the order of `ranking`, which has them all.
    pub fn allot(problem: &Problem, order: &Order, ranking: &[Value]) -> Plan {
        let dag = &problem.dag;
        let instructions = order.nodes()[1..dag.exit()].iter().map(|&node| Step::Run(node));
        if order.excess(dag, problem.supply) == 0 {
            return Plan::new(problem, instructions);
        }
        let mut taken = PerClass::all([0u8; 2 * Set::CAPACITY]);
        for data in dag.values() {
            let uses = data.users.iter().map(|user| before(order.position(user)));
            uses.chain([after(order.position(data.def))]).for_each(|point| taken[data.class][point] += 1);
        }
        // Each step with its point. At one point, a store frees its register before a load takes it.
        let mut steps: Vec<_> = (1..).zip(instructions).map(|(at, run)| ((before(at), 2), run)).collect();
        for &value in ranking {
            let data = &dag.values()[value];
            let (taken, supply) = (&mut taken[data.class], problem.supply[data.class]);
            let mut uses: SmallVec<[usize; 8]> =
                data.users.iter().map(|it| before(order.position(it))).collect();
            uses.sort_unstable();
            let (mut last, mut is_safe) = (after(order.position(data.def)), problem.is_constant(value));
            for next in uses {
                let gap = &mut taken[last + 1..next];
                if gap.iter().all(|&count| usize::from(count) < supply) {
                    gap.iter_mut().for_each(|count| *count += 1);
                } else {
                    steps.extend((!is_safe).then_some(((last, 0), Step::Store(value))));
                    steps.push(((next, 1), Step::Load(value)));
                    is_safe = true;
                }
                last = next;
            }
        }
        steps.sort_by_key(|&(place, _)| place);
        Plan::new(problem, steps.into_iter().map(|(_, step)| step))
    }
}

impl Problem<'_> {
    /// The values, by how long each lives in `order` for each store or load that spilling it would take.
    pub(crate) fn densest_first(&self, order: &Order) -> Vec<Value> {
        let mut ranking: Vec<Value> = (0..self.dag.values().len()).collect();
        ranking.sort_by_cached_key(|&value| {
            let transfers = self.dag.values()[value].users.len() + usize::from(!self.is_constant(value));
            (order.life(&self.dag, value).len() << 8) / transfers.max(1)
        });
        ranking
    }
}
