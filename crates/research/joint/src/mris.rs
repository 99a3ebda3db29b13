//! Minimum register instruction sequencing: order for the fewest registers, and ignore latencies.
//!
//! It is meant for a core that reorders instructions itself, but cannot undo a spill.
//!
//! 1. A *lineage* is a run of values that hand one register on. It starts at the highest value not
//!    yet claimed. The lowest of its possible last users is the *heir*: the other users are put
//!    before it, and its result continues the lineage.
//! 2. If lineage A must start before B ends, but B need not start before A ends, the two are *fused*:
//!    an edge puts the end of A before the start of B, and they count as one.
//! 3. Two lineages interfere if each must start before the other ends. That graph is coloured.
//! 4. Ready nodes are emitted, but one that starts a lineage waits until its colour is free.
//!    If every ready node waits, a register is added.
//!
//!   `a = load; b = a + 1; c = a * 2; d = b + c` has the lineages `a c d` and `b`
//!
//! Ensures: no more values are live at once than there are lineages. If the old order needs fewer
//! registers than the new one, it stays.
//! Needs: a function that is not yet allocated. It works on [windows](crate::dag::WINDOW).
//! Source: after Govindarajan, Yang and Amaral, *Minimum Register Instruction Sequencing to Reduce
//! Register Spills in Out-of-Order Issue Superscalar Architectures*.

use crate::Event;
use crate::dag::{Dag, ENTRY, Node, Order, Set, Value, reorder_windows};
use mcc_mir::{Function, Log};
use mcc_target::{RegClass, Target};
use std::cmp::Reverse;

/// Values that use one register in turn.
#[derive(Clone, Debug)]
pub struct Lineage {
    /// The values, from first to last.
    pub values: Vec<Value>,
    /// Their class.
    pub class: RegClass,
    /// The node that takes the register.
    start: Node,
    /// The node that frees it.
    end: Node,
}

/// Schedules every block of `function`.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    reorder_windows(function, target.core, |mut dag| {
        let (old, (new, _)) = (Order::present(&dag), sequence(&mut dag, log));
        let need = |order: &Order| order.peak(&dag).iter().sum::<usize>();
        if need(&old) < need(&new) { old } else { new }
    });
}

/// The order for a DAG that has no sequence edge yet, and the lineages after fusion.
pub fn sequence(dag: &mut Dag, log: &mut Log) -> (Order, Vec<Lineage>) {
    dag.ignore_latencies();
    let mut lineages = form_lineages(dag, log);
    fuse(dag, &mut lineages, log);
    (emit(dag, &lineages, colour(dag, &lineages)), lineages)
}

fn form_lineages(dag: &mut Dag, log: &mut Log) -> Vec<Lineage> {
    let mut unclaimed: Set = (0..dag.values().len()).collect();
    let mut lineages = Vec::new();
    while let Some(first) = unclaimed.iter().min_by_key(|&value| Reverse(dag.height(dag.values()[value].def)))
    {
        let (class, start) = (dag.values()[first].class, dag.values()[first].def);
        let mut lineage = Lineage { values: Vec::new(), class, start, end: start };
        let mut next = Some(first);
        while let Some(value) = next {
            lineage.values.push(value);
            unclaimed -= Set::of(value);
            let ends = dag.values()[value].ends();
            let inherits = |node: Node| {
                dag.result(node)
                    .filter(|&result| unclaimed.contains(result) && dag.values()[result].class == class)
            };
            let rank = |&node: &Node| (inherits(node).is_none(), dag.height(node), Reverse(node));
            lineage.end = dag.reach().sinks(ends).iter().min_by_key(rank).expect("a value has a killer");
            next = inherits(lineage.end);
            dag.sequence(ends, lineage.end, "the heir takes over the register", log);
        }
        log.record(|| Event::Lineage(dag.vregs(lineage.values.iter().copied())));
        lineages.push(lineage);
    }
    lineages
}

/// Whether `a` takes its register before `b` frees its own, in every legal order.
fn starts_before_end(dag: &Dag, a: &Lineage, b: &Lineage) -> bool {
    a.start != b.end && dag.reach().reaches(a.start, b.end)
}

fn fuse(dag: &mut Dag, lineages: &mut Vec<Lineage>, log: &mut Log) {
    loop {
        let fusible = |&(a, b): &(usize, usize)| {
            let (a, b) = (&lineages[a], &lineages[b]);
            a.class == b.class && starts_before_end(dag, a, b) && !starts_before_end(dag, b, a)
        };
        // The nearest pair in height leaves the register idle least, and lengthens the DAG least.
        let gap = |&(a, b): &(usize, usize)| {
            let (end, start) = (lineages[a].end, lineages[b].start);
            (dag.height(end).abs_diff(dag.height(start)), start < end, start.abs_diff(end))
        };
        let pairs = (0..lineages.len()).flat_map(|a| (0..lineages.len()).map(move |b| (a, b)));
        let Some((a, b)) = pairs.filter(fusible).min_by_key(gap) else { return };
        let Lineage { values, start, end, .. } = lineages[b].clone();
        let vreg = |value: Value| dag.values()[value].vreg;
        log.record(|| Event::Fused(vreg(lineages[a].values[0]), vreg(values[0])));
        dag.sequence(Set::of(lineages[a].end), start, "two lineages are fused", log);
        lineages[a].values.extend(values);
        lineages[a].end = end;
        lineages.remove(b);
    }
}

/// The first colour for each lineage that none before it interferes with. The classes have different colours.
fn colour(dag: &Dag, lineages: &[Lineage]) -> Vec<usize> {
    let mut colours: Vec<usize> = Vec::with_capacity(lineages.len());
    for a in lineages {
        let clashes = |b: &Lineage| {
            a.class != b.class || (starts_before_end(dag, a, b) && starts_before_end(dag, b, a))
        };
        let taken: Set =
            lineages.iter().zip(&colours).filter(|(b, _)| clashes(b)).map(|(_, &it)| it).collect();
        colours.push((0..).find(|&colour| !taken.contains(colour)).expect("the range is endless"));
    }
    colours
}

fn emit(dag: &Dag, lineages: &[Lineage], mut colours: Vec<usize>) -> Order {
    let (mut nodes, mut waiting) = (vec![ENTRY], dag.instructions());
    let mut started_by = vec![None; dag.node_count()];
    lineages.iter().enumerate().for_each(|(index, lineage)| started_by[lineage.start] = Some(index));
    let mut active: Set = (0..lineages.len()).filter(|&index| lineages[index].start == ENTRY).collect();
    let mut unused_colour = lineages.len();
    while let Some(first) = waiting.iter().find(|&node| dag.is_ready(node, waiting)) {
        let has_register = |node: Node| {
            started_by[node].is_none_or(|new| {
                active.iter().all(|other| colours[other] != colours[new] || lineages[other].end == node)
            })
        };
        let node = waiting.iter().find(|&node| dag.is_ready(node, waiting) && has_register(node));
        if let (None, Some(blocked)) = (node, started_by[first]) {
            colours[blocked] = unused_colour;
            unused_colour += 1;
        }
        let node = node.unwrap_or(first);
        active =
            (active | started_by[node].into_iter().collect()).filter(|index| lineages[index].end != node);
        waiting -= Set::of(node);
        nodes.push(node);
    }
    nodes.push(dag.exit());
    Order::new(nodes)
}
