//! What the joint techniques believe of small random blocks, against exhaustive search.
//!
//! The instructions that a legal order has run at some point are a set that is closed under
//! dependences, and every such set starts some order. So visiting all of them finds every set of
//! values that can be live at once. That search reads only the generated operands, not the DAG.
//!
//! A value is *excessive* if it can be live with as many others as there are registers. By `ursa`,
//! that is if it is in so large an antichain of the reuse DAG. By `ssg`, it is if simplifying cannot
//! remove it from the interference graph of all legal orders.

use crate::block::Block;
use mcc_joint::dag::{Chains, Dag, Set, Value};
use mcc_joint::{rs, ursa};
use mcc_mir::Log;
use mcc_target::RegClass;
use std::collections::BTreeSet;

/// How many blocks of each size are tried.
pub const COUNT: u64 = 500;

/// In instructions.
pub const SIZES: [usize; 4] = [8, 12, 16, 20];

/// The register counts at which excess is judged. Blocks this small seldom need more.
pub const SUPPLIES: [usize; 3] = [4, 6, 8];

/// For each value of a block, the most registers that are in use while it is live.
pub type Crowds = Vec<usize>;

/// One block, as each method sees it.
pub struct Sample {
    pub block: Block,
    pub truth: Crowds,
    pub reuse_dag: Crowds,
    pub interference_graph: Crowds,
    /// The most registers that any order needs, by Touati's Greedy-k.
    pub saturation: usize,
}

/// Tries `count` blocks of each size, always the same, smallest first.
pub fn survey(count: u64) -> Vec<Sample> {
    let mut rng = fastrand::Rng::with_seed(0);
    let mut samples = Vec::new();
    for size in SIZES {
        samples.extend((0..count).map(|_| Sample::new(Block::random(size, &mut rng))));
    }
    samples
}

/// The most registers that any order needs.
pub fn need(crowds: &Crowds) -> usize {
    crowds.iter().copied().max().unwrap_or(0)
}

fn exhaustive_crowds(block: &Block) -> Crowds {
    let readers: Vec<u64> = (0..block.size()).map(|value| block.readers(value)).collect();
    let (mut crowds, mut prefixes) = (vec![0; block.size()], BTreeSet::from([0u64]));
    while let Some(done) = prefixes.pop_first() {
        let has_run = |index: usize| done >> index & 1 == 1;
        let is_live = |&value: &usize| has_run(value) && (readers[value] == 0 || readers[value] & !done != 0);
        let count = (0..block.size()).filter(is_live).count();
        (0..block.size()).filter(is_live).for_each(|value| crowds[value] = crowds[value].max(count));
        let is_ready =
            |&index: &usize| !has_run(index) && block.operands[index].into_iter().flatten().all(has_run);
        prefixes.extend((0..block.size()).filter(is_ready).map(|index| done | 1 << index));
    }
    crowds
}

impl Sample {
    fn new(block: Block) -> Sample {
        let dag = block.dag();
        let in_block_order = |crowds: Crowds| {
            let mut ordered = vec![0; block.size()];
            dag.values()
                .iter()
                .zip(crowds)
                .for_each(|(value, crowd)| ordered[value.vreg.as_u32() as usize] = crowd);
            ordered
        };
        Sample {
            truth: exhaustive_crowds(&block),
            reuse_dag: in_block_order(reuse_dag_crowds(&dag)),
            interference_graph: in_block_order(interference_graph_crowds(&dag)),
            saturation: rs::saturation(&dag, RegClass::Int),
            block,
        }
    }

    /// With `supply` registers: how many values `believed` wrongly calls excessive, and how many it misses.
    pub fn errors(&self, believed: &Crowds, supply: usize) -> [usize; 2] {
        let count =
            |a: &Crowds, b: &Crowds| a.iter().zip(b).filter(|&(&a, &b)| a > supply && b <= supply).count();
        [count(believed, &self.truth), count(&self.truth, believed)]
    }
}

/// The values that may be live together with `value`.
fn overlapping(dag: &Dag, value: Value) -> Set {
    let is_apart = |other| other == value || dag.precedes(value, other) || dag.precedes(other, value);
    dag.values_of(RegClass::Int).filter(|other| !is_apart(other))
}

/// The largest antichain through each value, once URSA's killers come after all other users.
fn reuse_dag_crowds(dag: &Dag) -> Crowds {
    let (killing, mut fixed) = (ursa::killers(dag, RegClass::Int), dag.clone());
    let values = dag.values_of(RegClass::Int);
    for value in values.iter() {
        fixed.sequence(
            dag.values()[value].users,
            killing.killer(value),
            "it is the killer",
            &mut Log::default(),
        );
    }
    let followers = |first| values.filter(|second| fixed.precedes(first, second));
    values.iter().map(|value| 1 + Chains::new(overlapping(&fixed, value), followers).count()).collect()
}

/// For each value, the fewest colours with which simplifying removes it.
fn interference_graph_crowds(dag: &Dag) -> Crowds {
    let (mut left, mut colours) = (dag.values_of(RegClass::Int), 0);
    let mut crowds = vec![0; left.len()];
    while let Some((degree, value)) = left.iter().map(|it| ((overlapping(dag, it) & left).len(), it)).min() {
        colours = colours.max(degree + 1);
        crowds[value] = colours;
        left -= Set::of(value);
    }
    crowds
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exhaustive_search_finds_the_worst_order() {
        // All three constants can come first, and the first sum can meet the last constant, but not
        // its own operands.
        let block = Block { operands: vec![None, None, Some([0, 1]), None, Some([2, 3])] };
        assert_eq!(exhaustive_crowds(&block), [3, 3, 2, 3, 1]);
    }

    #[test]
    fn a_reuse_dag_can_only_understate_and_an_interference_graph_only_overstate() {
        for sample in survey(10) {
            for supply in 1..12 {
                assert_eq!(sample.errors(&sample.reuse_dag, supply)[0], 0, "{}", sample.block.text());
                assert_eq!(
                    sample.errors(&sample.interference_graph, supply)[1],
                    0,
                    "{}",
                    sample.block.text()
                );
            }
            let demand = ursa::killers(&sample.block.dag(), RegClass::Int).chains().count();
            assert_eq!(need(&sample.reuse_dag), demand);
        }
    }
}
