//! Gives the control-flow graph the shape that machine IR needs.

use mcc_ir::{Edge, Exit, Function, Op, Terminator};
use rustc_hash::FxHashMap;

/// Where a call is followed only by a jump to a return, returns at once, so that it can be a tail call.
pub(crate) fn return_after_calls(function: &mut Function) {
    for block in function.blocks.keys() {
        let data = &function[block];
        let Some(&call) = data.insts.last().filter(|&&last| matches!(function[last].op, Op::Call(_))) else {
            continue;
        };
        let (Exit::Jump, [edge]) = (&data.terminator.exit, &data.terminator.edges[..]) else { continue };
        let next = &function[edge.target];
        let passes_result =
            |returned| next.parameters.iter().zip(&edge.args).any(|pair| pair == (returned, &call));
        if next.insts.is_empty()
            && next.terminator.exit == Exit::Return
            && next.terminator.args.iter().all(passes_result)
        {
            function[block].terminator =
                Terminator::returning(&[call; 2][..next.terminator.args.len()], next.terminator.site);
        }
    }
}

/// Makes a block with several successors the only predecessor of each, and leaves arguments to jumps alone.
pub(crate) fn split_edges(function: &mut Function) {
    let cfg = function.cfg();
    for &block in cfg.order() {
        if function[block].terminator.exit == Exit::Jump {
            continue;
        }
        // The entries of a jump table share one edge for each target.
        let is_table = function[block].terminator.exit != Exit::Branch;
        let mut middles = FxHashMap::default();
        for index in 0..function[block].terminator.edges.len() {
            let Edge { target, args, .. } = &function[block].terminator.edges[index];
            let (target, predecessors) = (*target, cfg.predecessors(*target));
            let alone =
                if is_table { predecessors.first() == predecessors.last() } else { predecessors.len() == 1 };
            if alone && args.is_empty() {
                continue;
            }
            match middles.get(&target) {
                Some(&middle) if is_table => function[block].terminator.edges[index].target = middle,
                _ => _ = middles.insert(target, function.split_edge(block, index)),
            }
        }
    }
}
