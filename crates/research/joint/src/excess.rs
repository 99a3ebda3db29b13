//! Removing excess: sequence edges that stop too many values from being live together.
//!
//! An *excessive set* is more values than there are registers, of which none precedes another.
//! Making one precede another shrinks it. But edges chosen one at a time can leave only orders that
//! need more registers than the first did. So a *guide* goes along: one legal order that is as
//! frugal as any seen. An edge against the guide is taken only if the guide can be bent to suit it.
//! That always leaves a way on: a set larger than the guide's pressure has two values that the
//! guide keeps apart, since intervals that meet in pairs share a point.

use crate::Event;
use crate::dag::{Counts, Dag, Killing, Order, Set, Value};
use mcc_mir::Log;
use mcc_target::{PerClass, RegClass};
use std::cmp::Reverse;

/// How many edges against the guide are tried for one that is needed.
const TRIES: usize = 4;

/// How many are tried to lower the guide's own pressure.
const RELIEF_TRIES: usize = 16;

/// Logs that `members` are more than `supply`.
pub fn report(dag: &Dag, members: Set, supply: usize, log: &mut Log) {
    log.record(|| Event::ExcessiveValues { block: dag.block(), supply, members: dag.vregs(members.iter()) });
}

/// The position after which `order` is furthest above `supply`, and the values that are too many there.
pub fn worst_point(dag: &Dag, order: &Order, supply: Counts) -> Option<(usize, RegClass, Set)> {
    let points = order.pressure(dag).enumerate().flat_map(|(position, live)| {
        RegClass::ALL.map(|class| (live[class].saturating_sub(supply[class]), position, class))
    });
    // What is live on entry is the same in every order.
    let (_, position, class) = points
        .filter(|&(excess, position, _)| excess > 0 && position > 0)
        .min_by_key(|&(excess, ..)| Reverse(excess))?;
    Some((position, class, order.live_at(dag, class, position)))
}

/// The pairs of `members` in which the first may be made to precede the second, with the longest path through that.
fn pairs(dag: &Dag, members: Set) -> Vec<(u32, Value, Value)> {
    let all = members.iter().flat_map(|first| members.iter().map(move |second| (first, second)));
    all.filter(|&(first, second)| dag.may_precede(first, second))
        .map(|(first, second)| (dag.path_through(first, second), first, second))
        .collect()
}

/// Lowers the pressure of `guide` where it is above `supply`, by edges against it, least path growth first.
/// `is_worth` judges an edge by the longest path through it and the excess that it removes.
pub fn relieve(
    dag: &mut Dag,
    guide: &mut Order,
    supply: Counts,
    is_worth: impl Fn(&Dag, u32, usize) -> bool,
    log: &mut Log,
) {
    while let Some((_, class, members)) = worst_point(dag, guide, supply) {
        let mut pairs = pairs(dag, members);
        pairs.sort_by_cached_key(|&(path, first, second)| {
            (path.max(dag.critical_path()), guide.life(dag, first).end - guide.life(dag, second).start)
        });
        let (excess, ceiling) = (guide.excess(dag, supply), attainable(dag, guide, supply));
        let found = pairs.into_iter().take(RELIEF_TRIES).find_map(|(path, first, second)| {
            let orders = guide.with_precedence(dag, first, second).map(|it| (it.excess(dag, supply), it));
            let (left, order) = orders.into_iter().min_by_key(|pair| pair.0)?;
            let helps = left < excess && is_worth(dag, path, excess - left) && fits(dag, &order, ceiling);
            helps.then_some((first, second, order))
        });
        let Some((first, second, order)) = found else { return };
        report(dag, members, supply[class], log);
        dag.serialise(first, second, "the present order needs too many registers", log);
        *guide = order;
    }
}

fn fits(dag: &Dag, order: &Order, supply: Counts) -> bool {
    order.excess(dag, supply) == 0
}

/// Adds edges until the reuse DAG of `class`, under killers chosen by `price`, is no wider than `supply`.
/// `guide` must fit in `supply`, and will still.
pub fn narrow(
    dag: &mut Dag,
    guide: &mut Order,
    class: RegClass,
    supply: Counts,
    price: fn(usize) -> usize,
    log: &mut Log,
) {
    let room = supply[class];
    while dag.values_of(class).len() > room {
        let mut members = Killing::greedy(dag, class, price).chains().antichain();
        if members.len() <= room {
            return;
        }
        report(dag, members, room, log);
        // Measuring is the dear part, so one measurement serves until its set is small enough.
        while members.len() > room {
            let (first, second) = cheapest_pair(dag, guide, members, supply);
            dag.serialise(first, second, "the two could be live together in an excessive set", log);
            members -= Set::of(first);
        }
    }
}

/// The two of `members` to serialise, with the shortest path through them. Bends `guide` to agree.
fn cheapest_pair(dag: &Dag, guide: &mut Order, members: Set, supply: Counts) -> (Value, Value) {
    let (agreeing, mut against): (Vec<_>, Vec<_>) =
        pairs(dag, members).into_iter().partition(|&(_, first, second)| guide.precedes(dag, first, second));
    let safe = agreeing.into_iter().min().expect("the guide keeps two of an excessive set apart");
    against.retain(|pair| pair.0 < safe.0);
    against.sort_unstable();
    for &(_, first, second) in against.iter().take(TRIES) {
        if let Some(bent) =
            guide.with_precedence(dag, first, second).into_iter().find(|it| fits(dag, it, supply))
        {
            *guide = bent;
            return (first, second);
        }
    }
    (safe.1, safe.2)
}

/// `supply`, or what `guide` needs if that is more.
pub fn attainable(dag: &Dag, guide: &Order, supply: Counts) -> Counts {
    let peak = guide.peak(dag);
    PerClass::from_fn(|class| supply[class].max(peak[class]))
}
