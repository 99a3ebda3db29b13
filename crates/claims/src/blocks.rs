//! What the joint techniques believe of small random blocks, against exhaustive search.
//!
//! The instructions that a legal order has run at some point are a set that is closed under
//! dependences, and every such set starts some order. So visiting all of them finds every set of
//! values that can be live at once. That search reads only the generated operands, not the DAG.
//!
//! A value is *excessive* if it can be live with as many others as there are registers. By `ursa`,
//! that is if it is in so large an antichain of the reuse DAG. By `ssg`, it is if simplifying cannot
//! remove it from the interference graph of all legal orders.

use mcc_joint::dag::{Chains, Cutter, Dag, Set, Value};
use mcc_joint::{rs, ursa};
use mcc_mir::log::Log;
use mcc_target::{Core, RegClass};
use std::collections::BTreeSet;

/// How many blocks of each size are tried.
pub const COUNT: u64 = 500;

/// In instructions.
pub const SIZES: [usize; 4] = [8, 12, 16, 20];

/// The register counts at which excess is judged. Blocks this small seldom need more.
pub const SUPPLIES: [usize; 3] = [4, 6, 8];

/// A function can return no more values than this.
const MOST_RESULTS: usize = 8;

/// Instruction *i* defines value *i*: as a constant, or as the sum of two earlier ones. Unread values are returned.
pub struct Block(Vec<Option<[usize; 2]>>);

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

impl Block {
    fn random(size: usize, rng: &mut fastrand::Rng) -> Block {
        loop {
            let instruction =
                |index| (index >= 2 && rng.u8(..4) > 0).then(|| [rng.usize(..index), rng.usize(..index)]);
            let block = Block((0..size).map(instruction).collect());
            if block.results().count() <= MOST_RESULTS {
                return block;
            }
        }
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    /// The instructions that read `value`, a bit for each.
    fn readers(&self, value: usize) -> u32 {
        let reads = |&index: &usize| self.0[index].is_some_and(|operands| operands.contains(&value));
        (0..self.size()).filter(reads).map(|index| 1 << index).sum()
    }

    fn results(&self) -> impl Iterator<Item = usize> {
        (0..self.size()).filter(|&value| self.readers(value) == 0)
    }

    /// As machine IR, an instruction a line.
    pub fn text(&self) -> String {
        let line = |(index, operands): (usize, &Option<[usize; 2]>)| match operands {
            None => format!("v{index} = constant {index}\n"),
            Some([left, right]) => format!("v{index} = add v{left}, v{right}\n"),
        };
        let results: Vec<_> = self.results().map(|value| format!("v{value}")).collect();
        self.0.iter().enumerate().map(line).collect::<String>() + "return " + &results.join(", ")
    }

    fn dag(&self) -> Dag {
        let module = mcc_mir::text::parse(&format!("function @f {{\nstart:\n{}\n}}", self.text()));
        let function = &module.expect("a generated block is valid").functions[0];
        Cutter::new(Core::u74()).dag(function, &Cutter::windows(function, |_| true, |_| false)[0])
    }

    fn exhaustive_crowds(&self) -> Crowds {
        let readers: Vec<u32> = (0..self.size()).map(|value| self.readers(value)).collect();
        let (mut crowds, mut prefixes) = (vec![0; self.size()], BTreeSet::from([0u32]));
        while let Some(done) = prefixes.pop_first() {
            let has_run = |index: usize| done >> index & 1 == 1;
            let is_live =
                |&value: &usize| has_run(value) && (readers[value] == 0 || readers[value] & !done != 0);
            let count = (0..self.size()).filter(is_live).count();
            (0..self.size()).filter(is_live).for_each(|value| crowds[value] = crowds[value].max(count));
            let is_ready =
                |&index: &usize| !has_run(index) && self.0[index].into_iter().flatten().all(has_run);
            prefixes.extend((0..self.size()).filter(is_ready).map(|index| done | 1 << index));
        }
        crowds
    }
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
            truth: block.exhaustive_crowds(),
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
        // All three constants can come first, and the first sum can meet the last constant, but not its own operands.
        let block = Block(vec![None, None, Some([0, 1]), None, Some([2, 3])]);
        assert_eq!(block.exhaustive_crowds(), [3, 3, 2, 3, 1]);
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
