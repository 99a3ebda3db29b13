//! Small queries and edits that many passes share.

use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{
    BinaryOp, Block, BlockData, Cfg, Dominators, Edge, EdgeId, Exit, Function, Terminator, Value, table,
};
use std::sync::Arc;

/// Empties the unreachable blocks, so that no pass needs to keep them valid, and returns the graph.
pub fn prune(function: &mut Function) -> Arc<Cfg> {
    let cfg = function.keep_cfg();
    if cfg.order().len() < function.blocks.len() {
        for (_, data) in function.blocks.iter_mut().filter(|(block, _)| !cfg.is_reachable(*block)) {
            *data = BlockData::default();
        }
    }
    cfg
}

/// The analyses of control flow that go together. They hold until an edge changes.
pub(crate) struct Flow {
    pub cfg: Arc<Cfg>,
    pub dominators: Arc<Dominators>,
}

impl Flow {
    /// Prunes and analyses `function`.
    pub fn new(function: &mut Function) -> Flow {
        let cfg = prune(function);
        Flow { dominators: cfg.dominators(), cfg }
    }
}

/// Whether `block` does nothing but end in `unreachable`, so that no run takes an edge to it.
pub fn is_dead_end(function: &Function, block: Block) -> bool {
    function[block].insts.is_empty() && function[block].terminator.exit == Exit::Unreachable
}

/// Whether an edge leads back to `block`: it heads a loop, or is a way into an irreducible cycle.
pub fn starts_cycle(cfg: &Cfg, block: Block) -> bool {
    cfg.predecessors(block).last().is_some_and(|&from| cfg.position(from) >= cfg.position(block))
}

/// How often each value is used.
pub fn use_counts(function: &Function) -> SecondaryMap<Value, u32> {
    let mut counts = table(function.values.len());
    function.uses().for_each(|value| counts[value] += 1);
    counts
}

/// Removes the parameters that `keep` refuses, and their arguments. Those of the entry block stay.
pub fn retain_parameters(function: &mut Function, keep: impl Fn(&Function, Value) -> bool) {
    let shrinking: Vec<bool> = (function.blocks.iter())
        .map(|(block, data)| block != Block::ENTRY && !data.parameters.iter().all(|&p| keep(function, p)))
        .collect();
    if !shrinking.contains(&true) {
        return;
    }
    for block in function.blocks.keys() {
        for index in 0..function[block].terminator.edges.len() {
            let edge = EdgeId { from: block, index };
            let target = edge.get(function).target;
            if shrinking[target.index()] {
                let pairs = edge.get(function).args.iter().zip(&function[target].parameters);
                let args = pairs.filter(|&(_, &p)| keep(function, p)).map(|(&arg, _)| arg).collect();
                edge.get_mut(function).args = args;
            }
        }
    }
    for block in function.blocks.keys().filter(|block| shrinking[block.index()]) {
        let mut parameters = std::mem::take(&mut function[block].parameters);
        parameters.retain(|&parameter| keep(function, parameter));
        function[block].parameters = parameters;
    }
}

/// Like [`Function::sweep`], but also removes the block parameters that were replaced.
pub fn sweep_with_parameters(function: &mut Function) {
    retain_parameters(function, |function, parameter| !function.is_replaced(parameter));
    function.sweep();
}

/// Moves `insts`, which are in no block's list, to the end of `block`.
pub fn append_all(function: &mut Function, block: Block, insts: &[Value]) {
    for &value in insts {
        function[value].block = block.into();
    }
    function[block].insts.extend_from_slice(insts);
}

/// The index of the edge that a branch or switch takes when it tests `number`.
pub fn edge_taken(terminator: &Terminator, number: i64) -> usize {
    match &terminator.exit {
        Exit::Switch(cases) => cases.iter().position(|&case| case == number).map_or(0, |index| index + 1),
        _ => usize::from(number == 0),
    }
}

/// Turns the terminator of `block` into a jump along its edge `index`.
pub fn keep_only_edge(function: &mut Function, block: Block, index: usize) {
    let terminator = &mut function[block].terminator;
    let edge = Edge { unlikely: false, ..terminator.edges.swap_remove(index) };
    *terminator = Terminator::jump(edge, terminator.site);
}

/// Splits an address into a pointer and the constant number of bytes added to it.
pub fn split_address(function: &Function, address: Value) -> (Value, i64) {
    // Simplified code has one constant offset at most; the limit keeps other code linear.
    const DEPTH: usize = 16;
    let (mut pointer, mut total) = (function.resolve(address), 0i64);
    for _ in 0..DEPTH {
        let Some((inner, bytes)) = function.as_binary(pointer, BinaryOp::Offset) else { break };
        let Some(bytes) = function.as_int(function.resolve(bytes)) else { break };
        (pointer, total) = (function.resolve(inner), total.wrapping_add(bytes));
    }
    (pointer, total)
}

/// The alignment of an address `offset` bytes past one aligned to `align`.
pub fn alignment_at(align: u64, offset: u64) -> u64 {
    1 << (align | offset).trailing_zeros()
}

/// `value` as another value and a constant, whose sum does not wrap round as a signed number.
pub fn signed_sum(function: &Function, value: Value) -> (Value, i64) {
    function
        .as_binary_with_int(value, BinaryOp::Add)
        .filter(|_| function[value].no_signed_wrap)
        .unwrap_or((value, 0))
}
