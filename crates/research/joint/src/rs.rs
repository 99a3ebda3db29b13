//! Register saturation: take away just the orders that need too many registers, then schedule freely.
//!
//! The *saturation* of a DAG is the most values that any legal order keeps live at once. If it is at
//! most *k*, the scheduler can ignore registers, and the DAG is left alone. Otherwise:
//!
//! 1. *Greedy-k* chooses a killer for each value so as to keep many alive: the node that kills most
//!    values while the fewest are defined below it.
//! 2. The saturation is the largest antichain of the reuse DAG under those killers.
//! 3. While that is above *k*, two of its values are *serialised*: the users of one go before the
//!    definition of the other. The pair with the shortest path through the new edges goes first.
//!
//!   `a = load; b = load; c = load; store a; store b; store c` has saturation 3
//!   at k = 2, the edge `store a -> c = load` makes it 2
//!
//! Then the DAG is list-scheduled by height. Greedy-k can underestimate and some DAGs fit in no
//! order, so the allocator that follows keeps its spiller.
//!
//! Needs: a function that is not yet allocated. It works on [windows](crate::dag::WINDOW).
//! Source: after Touati, *Register Saturation in Superscalar and VLIW Codes*.

use crate::dag::{Dag, Killing, Order, Timetable, reorder_windows};
use crate::excess;
use mcc_mir::{Function, Log};
use mcc_target::{RegClass, Registers, Target};

/// Schedules every block of `function`.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    reorder_windows(function, target.core, |mut dag| {
        reduce(&mut dag, target.registers, log);
        Timetable::by_height(&dag, target.core).order
    });
}

/// Greedy-k's estimate of the saturation of `class`. If every value is read, some legal order needs this many registers.
pub fn saturation(dag: &Dag, class: RegClass) -> usize {
    Killing::greedy(dag, class, values_below).chains().count()
}

/// Each value defined below a killer could reuse a register, so counts against that killer.
fn values_below(count: usize) -> usize {
    count
}

/// Serialises values until the saturation is within `registers`, or as low as that of any order found.
pub fn reduce(dag: &mut Dag, registers: Registers, log: &mut Log) {
    let (mut guide, supply) = (Order::present(dag), dag.supply(registers));
    excess::relieve(dag, &mut guide, supply, |_, _, _| true, log);
    let supply = excess::attainable(dag, &guide, supply);
    for class in RegClass::ALL {
        excess::narrow(dag, &mut guide, class, supply, values_below, log);
    }
}
