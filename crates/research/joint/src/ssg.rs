//! Scheduler-sensitive global allocation: colour for every legal order, not just the present one.
//!
//! 1. Two values interfere if they overlap in *any* legal order of their block: unless all users of
//!    one reach the definition of the other. A colouring of that graph adds no false dependence.
//! 2. Where colouring is stuck, an edge is added to the DAG that makes one value precede another.
//!    That removes their interference, and all others that follow from it. The colour whose edges
//!    lengthen the critical path least is taken. A value is spilled only if no edge helps.
//! 3. The instructions are ordered to honour the new edges.
//!
//! Most edges agree with the present order. Those against it help only where that order itself keeps
//! more values live than there are registers. There any colouring would be stuck, so they are added first.
//!
//!   `a = load; store a; b = load; store b` gives `a` and `b` different registers if it can, and
//!   otherwise adds the edge `store a -> b = load`
//!
//! The graph covers the function; legal orders are those within [windows](crate::dag::WINDOW).
//! Source: after Norris and Pollock, *A Scheduler-Sensitive Global Register Allocator*.

use crate::colouring::{self, SoftEdges, price_of_slack};
use crate::dag::{Dag, DagBuilder, Order, Timetable, Value, reorder_windows};
use crate::{Witness, excess};
use mcc_mir::{Function, Log, VReg};
use mcc_regalloc::Settings;
use mcc_regalloc::rounds::{self, Round};
use mcc_target::Core;

/// Reorders and allocates `function`.
pub fn allocate(function: &mut Function, core: &Core, settings: Settings, log: &mut Log) -> Witness {
    reorder_windows(function, core, |mut dag| {
        let (mut order, supply) = (Order::present(&dag), dag.supply(settings.registers));
        excess::relieve(&mut dag, &mut order, supply, |_, _, _| true, log);
        order
    });
    let witness = Witness::of(function);
    rounds::allocate(function, settings, log, |round, log| {
        colouring::colour(round, log, |round| Overlaps::new(round, core))
    });
    witness
}

/// The interferences that the present order does not have, so that an edge in agreement with it removes them.
pub fn removable_interferences(dag: &Dag) -> Vec<(Value, Value)> {
    Order::present(dag).accidental_precedences(dag)
}

/// Those of a whole function.
#[derive(Clone)]
struct Overlaps {
    /// The DAG of each window, and how often it runs.
    dags: Vec<(Dag, f32)>,
    pairs: Vec<Overlap>,
}

#[derive(Clone, Copy)]
struct Overlap {
    window: usize,
    first: Value,
    second: Value,
    /// Decides between edges that lengthen the critical path equally.
    tightness: f32,
}

impl Overlaps {
    fn new(round: &Round, core: &Core) -> Overlaps {
        let (mut builder, mut dags, mut pairs) = (DagBuilder::new(core), Vec::new(), Vec::new());
        for window in colouring::windows(round, |_| false) {
            let dag = builder.dag(round.function, &window);
            let best = Timetable::by_height(&dag, core);
            pairs.extend(removable_interferences(&dag).into_iter().map(|(first, second)| {
                let tightness = price_of_slack(best.slack(&dag, first, second));
                Overlap { window: dags.len(), first, second, tightness }
            }));
            dags.push((dag, round.function[window.block].frequency));
        }
        Overlaps { dags, pairs }
    }
}

impl SoftEdges for Overlaps {
    fn ends(&self) -> impl Iterator<Item = [VReg; 2]> {
        self.pairs.iter().map(|pair| self.dags[pair.window].0.pair(pair.first, pair.second))
    }

    fn price(&self, edge: usize) -> f32 {
        let Overlap { window, first, second, tightness } = self.pairs[edge];
        let (dag, frequency) = &self.dags[window];
        if dag.precedes(first, second) {
            return 0.0;
        }
        let growth = dag.path_through(first, second).saturating_sub(dag.critical_path());
        frequency * (growth as f32 + tightness)
    }

    fn give_up(&mut self, edge: usize, log: &mut Log) {
        let Overlap { window, first, second, .. } = self.pairs[edge];
        self.dags[window].0.serialise(first, second, "it removes an interference", log);
    }
}
