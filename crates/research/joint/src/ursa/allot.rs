//! Sequencing a DAG until its chains fit the registers and the pipes.

use crate::dag::{Chains, Counts, Dag, Killing, Node, Order, Set, Timetable, Value};
use crate::{Event, excess};
use mcc_mir::Log;
use mcc_target::{Core, RegClass};

/// The chains of a DAG. In every legal order, the members of one can use a resource in turn.
#[derive(Clone, Debug)]
pub struct Allotment {
    /// The values of each register, for both classes.
    pub registers: Vec<Vec<Value>>,
    /// The instructions of each issue slot.
    pub slots: Vec<Vec<Node>>,
}

/// A minimum cover takes the killer of most values, whatever lies below it.
fn flat_price(_: usize) -> usize {
    1
}

/// The killers under which URSA measures the demand for registers of `class`.
pub fn killers(dag: &Dag, class: RegClass) -> Killing<'_> {
    Killing::greedy(dag, class, flat_price)
}

/// Adds edges until the chains fit `core`, and `supply` or else the registers that `guide` needs.
pub fn allot(dag: &mut Dag, core: &Core, mut guide: Order, supply: Counts, log: &mut Log) -> Allotment {
    let mut registers = Vec::new();
    for class in RegClass::ALL {
        let supply = excess::attainable(dag, &guide, supply);
        excess::narrow(dag, &mut guide, class, supply, flat_price, log);
        let chains: Vec<_> = killers(dag, class).chains().iter().collect();
        for chain in &chains {
            log.record(|| Event::Chain(dag.vregs(chain.iter().copied())));
            // The killers were only supposed. This makes every user finish before the register passes on.
            chain
                .windows(2)
                .for_each(|link| dag.serialise(link[0], link[1], "the two are in one chain", log));
        }
        registers.extend(chains);
        guide = Timetable::new(dag, core, |node, _| guide.position(node)).order;
    }
    Allotment { registers, slots: allot_pipes(dag, core, log) }
}

/// Narrows the instructions of each group of pipes, and then all of them. Gives the chains of the latter.
fn allot_pipes(dag: &mut Dag, core: &Core, log: &mut Log) -> Vec<Vec<Node>> {
    let pipes = |dag: &Dag, node: Node| core.timing(dag.operation(node).class).pipes;
    let mut groups: Vec<u16> = dag.instructions().iter().map(|node| pipes(dag, node)).collect();
    groups.sort_unstable();
    groups.dedup();
    let (guide, width) = (Timetable::by_height(dag, core).order, core.issue_width());
    for group in groups.into_iter().filter(|group| group.count_ones() < width) {
        let members = dag.instructions().filter(|node| pipes(dag, node) & !group == 0);
        narrow(dag, &guide, members, group.count_ones() as usize, log);
    }
    narrow(dag, &guide, dag.instructions(), width as usize, log).iter().collect()
}

/// Adds edges among `members` until they make at most `supply` chains. Following a list schedule,
/// `guide`, makes those wait that had to wait anyway.
fn narrow(dag: &mut Dag, guide: &Order, members: Set, supply: usize, log: &mut Log) -> Chains {
    loop {
        let chains = Chains::new(members, |node| dag.reach().descendants(node) - Set::of(node));
        if chains.count() <= supply {
            return chains;
        }
        let mut excessive: Vec<Node> = chains.antichain().iter().collect();
        excessive.sort_unstable_by_key(|&node| guide.position(node));
        let ids = excessive.iter().map(|&node| dag.operation(node).id);
        log.record(|| Event::ExcessiveInsts { supply, members: ids.collect() });
        for (&earlier, &later) in excessive.iter().zip(&excessive[supply..]) {
            dag.sequence(Set::of(earlier), later, "there are too few pipes for an excessive set", log);
        }
    }
}
