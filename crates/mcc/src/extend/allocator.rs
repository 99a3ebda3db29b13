//! An added allocator colours an interference graph, once a round.

use super::refuse;
use crate::Result;
use cranelift_entity::SecondaryMap;
use mcc_driver::strategy::Request;
use mcc_mir::{Function, Log, VReg};
use mcc_regalloc::rounds::{self, Outcome, Round};
use mcc_target::Reg;

/// A physical register. It prints as its name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, derive_more::Display)]
pub struct Register(Reg);

/// A value that needs a register. Other nodes are named by their index in the graph.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// The registers that it may take, the cheapest first. There may be none, if it lives across a call.
    pub registers: Vec<Register>,
    /// The nodes that may not take the same register.
    pub neighbours: Vec<usize>,
    /// The nodes that save a move by taking the same register, and how often that move runs.
    pub moves: Vec<(usize, f32)>,
    /// The loads and stores that spilling it would add to a call of the function. It is infinite for a
    /// value that spilling made, which must get a register in the end.
    pub cost: f32,
}

/// Adds an allocator. `colour` gives each node a register, or `None` to spill it. If any is spilled, mcc
/// adds the loads and stores and asks again. As a strategy, it brings the default schedulers.
pub fn add_allocator(
    name: &'static str,
    summary: &'static str,
    colour: impl Fn(&[Node]) -> Vec<Option<Register>> + Sync + 'static,
) -> Result<()> {
    let allocate = move |function: &mut Function, request: &Request, log: &mut Log| {
        rounds::allocate(function, request.allocation(), log, |round, _| {
            let graph = describe(round);
            judge(&round.graph.nodes, &graph, &colour(&graph)).unwrap_or_else(|fault| refuse(fault))
        })
    };
    super::add(name, || mcc_catalogue::add_allocator(name, summary, Box::leak(Box::new(allocate))))
}

fn describe(round: &Round) -> Vec<Node> {
    let graph = &round.graph;
    let index = |vreg: &VReg| graph.nodes.binary_search(vreg).ok();
    let node = |&vreg: &VReg| {
        let mut registers: Vec<_> = round.allowed(vreg).iter().map(Register).collect();
        let is_hinted = |reg| graph.hints[vreg].iter().any(|hint| hint.0 == reg);
        registers
            .sort_by_key(|&Register(reg)| (!is_hinted(reg), mcc_regalloc::palette::PRESERVED.contains(reg)));
        let neighbours = graph.neighbours[vreg].iter().filter_map(index).collect();
        Node { registers, neighbours, moves: Vec::new(), cost: round.costs[vreg] }
    };
    let mut nodes: Vec<_> = graph.nodes.iter().map(node).collect();
    for affinity in &graph.affinities {
        if let [Some(a), Some(b)] = affinity.ends.each_ref().map(index) {
            nodes[a].moves.push((b, affinity.weight));
            nodes[b].moves.push((a, affinity.weight));
        }
    }
    nodes
}

fn judge(vregs: &[VReg], graph: &[Node], answer: &[Option<Register>]) -> Result<Outcome, String> {
    if answer.len() != graph.len() {
        return Err(format!("it gave {} answers for {} nodes", answer.len(), graph.len()));
    }
    let (mut colours, mut spilled) = (SecondaryMap::new(), Vec::new());
    for (index, (node, &choice)) in graph.iter().zip(answer).enumerate() {
        let Some(register) = choice else {
            spilled.extend(node.cost.is_finite().then_some(vregs[index]));
            continue;
        };
        if !node.registers.contains(&register) {
            return Err(format!("it gave node {index} {register}, which is not among its registers"));
        }
        if let Some(other) = node.neighbours.iter().find(|&&other| answer[other] == choice) {
            return Err(format!("it gave {register} to the neighbours {index} and {other}"));
        }
        colours[vregs[index]] = Some(register.0);
    }
    match answer.iter().position(Option::is_none) {
        None => Ok(Outcome::Coloured(colours)),
        Some(index) if spilled.is_empty() => {
            Err(format!("it spilled only nodes of infinite cost, such as {index}"))
        }
        Some(_) => Ok(Outcome::Spill(spilled)),
    }
}
