//! The parallel interference graph: instructions that could issue together get different registers.
//!
//! 1. Close the DAG transitively, forget directions, and add the pairs that compete for a pipe.
//!    The pairs that are left are *parallel*: nothing but a register could keep them apart.
//! 2. For each, add *parallel edges* to the interference graph: between the two results, and between
//!    each result and the other's operands.
//! 3. Colour. Where that is stuck, drop the parallel edges with the most slack in the best schedule.
//!    Spill only where dropping does not help.
//!
//!   `a = load p; store a; b = x + 1` may give `a` and `b` one register, which ties the addition
//!   to the store; the parallel edge `a-b` forbids that
//!
//! Ensures (Pinter's theorem): if the graph is coloured with every edge, nothing is spilled and no
//! parallel pair has a false dependence, so the scheduler that follows has lost none of them.
//! Weakness: a core that issues one instruction a cycle has no parallel pair, though latencies matter there too.
//! The graph covers the function; parallel pairs are found within [windows](crate::dag::WINDOW).
//! Source: after Pinter, *Register Allocation with Instruction Scheduling: a New Approach*.

use crate::colouring::{self, FixedPrices, price_of_slack};
use crate::dag::{Dag, DagBuilder, Node, Order, Set, Timetable, Value, sink_loop_updates};
use crate::{Event, Witness};
use mcc_mir::{Function, Log};
use mcc_regalloc::Settings;
use mcc_regalloc::rounds::{self, Round};
use mcc_target::Core;
use mcc_timing::IssueState;

/// Allocates `function`.
pub fn allocate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    sink_loop_updates(function);
    let witness = Witness::of(function);
    rounds::allocate(function, settings, log, |round, log| {
        colouring::colour(round, log, |round| priced_edges(round, core))
    });
    witness
}

/// The instructions that could issue in the same cycle as `node`.
pub fn parallel_to(dag: &Dag, core: &Core, node: Node) -> Set {
    if !dag.instructions().contains(node) || dag.operation(node).issues_alone {
        return Set::EMPTY;
    }
    let mut state = IssueState::new(core);
    state.issue(dag.operation(node).class);
    let unordered = dag.instructions() - dag.reach().ancestors(node) - dag.reach().descendants(node);
    unordered
        .filter(|other| !dag.operation(other).issues_alone && state.can_issue(dag.operation(other).class))
}

/// The parallel edges between values that do not interfere anyway. The first of each ends before the second begins.
pub fn parallel_edges(dag: &Dag, core: &Core) -> Vec<(Value, Value)> {
    let parallel: Vec<Set> = (0..dag.node_count()).map(|node| parallel_to(dag, core, node)).collect();
    let mut edges = Order::present(dag).accidental_precedences(dag);
    edges.retain(|&(first, second)| {
        let (first, second) = (&dag.values()[first], &dag.values()[second]);
        parallel[second.def].meets(first.users | Set::of(first.def))
            || parallel[first.def].meets(second.users)
    });
    edges
}

/// The parallel edges of a whole function.
fn priced_edges(round: &Round, core: &Core) -> FixedPrices {
    let (mut builder, mut edges) = (DagBuilder::new(core), Vec::new());
    for window in colouring::windows(round, |_| false) {
        let dag = builder.dag(round.function, &window);
        let (best, frequency) = (Timetable::by_height(&dag, core), round.function[window.block].frequency);
        edges.extend(parallel_edges(&dag, core).into_iter().map(|(first, second)| {
            (dag.pair(first, second), frequency * price_of_slack(best.slack(&dag, first, second)))
        }));
    }
    FixedPrices { edges, event: Some(Event::ParallelEdgeDropped) }
}
