//! Superblock formation: grow traces along the likeliest edges, then remove their side entries.
//!
//! An edge is on a trace if it is both the likeliest way out of its source and the likeliest way
//! into its target, and neither enters, leaves nor closes a loop. From the first block that another
//! edge enters, the rest of the trace is copied, and every side entry goes to the copy instead:
//!
//!   `A -> B -> D` and `A -> C -> D`  become  `A -> BD` and `A -> CD'`
//!
//! A tail is copied only if it is warm, and only as far as [`LONGEST_TAIL`]. A new trace starts there.
//! Source: after Hwu et al., *The Superblock*.

use super::traces::likelier_side;
use super::{Duplicator, Traces, endless_blocks, merge_jumps};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Block, Function, Log, Op};

/// The most instructions that are copied to remove the side entries of one trace.
const LONGEST_TAIL: usize = 64;
/// A trace that reaches a join less often than this for each call ends there.
const WARM: f32 = 0.5;

/// Duplicates tails, and returns the traces, each of which has one entry. The function, which is not yet
/// allocated, comes out in SSA form, and its alias facts hold throughout each trace.
pub fn form_superblocks(function: &mut Function, log: &mut Log) -> Traces {
    let traces = select_traces(function);
    let mut duplicator = Duplicator::new(function);
    for trace in &traces {
        let mut rest = &trace[..];
        while let Some(join) = (1..rest.len()).find(|&index| duplicator.predecessors[rest[index]].len() > 1) {
            let copied = duplicate_tail(&mut duplicator, rest[join - 1], &rest[join..], log);
            rest = &rest[join + copied..];
        }
    }
    merge_jumps(function);
    Traces::new(function)
}

/// The traces, side entries and all, with the hottest first.
fn select_traces(function: &Function) -> Vec<Vec<Block>> {
    let (cfg, endless) = (function.cfg(), endless_blocks(function));
    let by_frequency = |a: &Block, b: &Block| function[*a].frequency.total_cmp(&function[*b].frequency);
    let (mut next, mut heads) = (SecondaryMap::<Block, Option<Block>>::new(), Vec::new());
    for &block in cfg.order() {
        let sources = cfg.predecessors(block);
        let closes_loop = sources.iter().any(|&source| cfg.position(source) >= cfg.position(block));
        let is_mutual = |&source: &Block| {
            function[source].terminator().op == Op::Jump || likelier_side(function, source) == Some(block)
        };
        let source = sources.iter().copied().max_by(by_frequency).filter(is_mutual);
        match source.filter(|&source| function[source].loop_depth == function[block].loop_depth) {
            Some(source) if !closes_loop && !endless[block] => next[source] = Some(block),
            _ => heads.push(block),
        }
    }
    heads.sort_by(|a, b| by_frequency(b, a));
    heads.into_iter().map(|head| std::iter::successors(Some(head), |&block| next[block]).collect()).collect()
}

/// Frees as much of `tail`, which follows `before`, of side entries as it may. Returns how many blocks.
fn duplicate_tail(duplicator: &mut Duplicator, before: Block, tail: &[Block], log: &mut Log) -> usize {
    let function = &*duplicator.function;
    if function[before].frequency < WARM {
        return 0;
    }
    // Each block with the share of its runs that came by a side entry.
    let mut shares = Vec::new();
    let (mut previous, mut on_trace, mut size) = (before, function[before].frequency, 0);
    for &block in tail {
        size += function[block].insts.len();
        if size > LONGEST_TAIL || !duplicator.can_afford(size) || !duplicator.can_copy(block) {
            break;
        }
        let frequency = function[block].frequency.max(f32::MIN_POSITIVE);
        on_trace *= (frequency / function[previous].frequency).min(1.0);
        shares.push((block, (1.0 - on_trace / frequency).clamp(0.0, 1.0)));
        previous = block;
    }
    let copies = duplicator.copy(&shares, "to remove a side entry", log);
    previous = before;
    for (&block, &copy) in tail.iter().zip(&copies) {
        for source in duplicator.predecessors[block].clone().into_iter().filter(|&source| source != previous)
        {
            duplicator.redirect(source, copy);
        }
        previous = block;
    }
    copies.len()
}
