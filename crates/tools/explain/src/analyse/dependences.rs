//! The dependence graph of each final block, as the second scheduler sees it, and its critical path.

use super::Case;
use crate::model::{Block, Dependence};
use mcc_sched::{Graph, WINDOW, is_barrier};
use std::collections::BTreeMap;

pub fn add(case: &Case, blocks: &mut [Block]) {
    let mut graph = Graph::default();
    for (data, block) in case.after.blocks.values().zip(blocks) {
        let positions: BTreeMap<_, _> =
            block.instructions.iter().enumerate().map(|(at, it)| (it.id, at)).collect();
        for region in data.insts.split_inclusive(is_barrier).flat_map(|stretch| stretch.chunks(WINDOW)) {
            graph.build(case.after, region, false);
            let position = |node: usize| positions.get(&region[node].id.as_u32()).copied();
            for node in (0..region.len()).filter(|&node| position(node).is_some()) {
                let on = region[node].id.as_u32();
                for (successor, latency) in graph.successors(node, case.subject.core) {
                    let Some(later) = position(successor) else { continue };
                    let edges = &mut block.instructions[later].dependences;
                    match edges.last_mut().filter(|edge| edge.on == on) {
                        Some(edge) => edge.latency = edge.latency.max(latency),
                        None => edges.push(Dependence { on, latency }),
                    }
                }
            }
        }
        block.critical_path = critical_path(block, &positions);
    }
}

fn critical_path(block: &Block, positions: &BTreeMap<u32, usize>) -> Vec<u32> {
    // For each instruction, the earliest that it could issue, and the position of what holds it there.
    let mut earliest: Vec<(u32, Option<usize>)> = Vec::new();
    for instruction in &block.instructions {
        let through =
            |edge: &Dependence| (earliest[positions[&edge.on]].0 + edge.latency, Some(positions[&edge.on]));
        earliest.push(instruction.dependences.iter().map(through).max().unwrap_or((0, None)));
    }
    let end = (0..earliest.len()).max_by_key(|&at| earliest[at].0 + block.instructions[at].latency);
    let mut path: Vec<_> =
        std::iter::successors(end, |&at| earliest[at].1).map(|at| block.instructions[at].id).collect();
    path.reverse();
    path
}
