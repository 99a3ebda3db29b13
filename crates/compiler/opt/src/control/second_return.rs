//! Keeps values safe for the second return of a call such as `setjmp`.
//!
//! In the IR such a call comes back with every value as it was at the first return. But the graph has no
//! edge for `longjmp`, so a register allocator thinks a value dead once the loop that defines it goes round
//! again, and overwrites its spill slot. So each value that lives across the call gets a slot of its own:
//!
//! ```text
//! v1 = call @setjmp, @buffer           store slot0, v0
//! ... v0 ...                     =>    v1 = call @setjmp, @buffer
//!                                      v2 = load slot0
//!                                      ... v2 ...
//! ```
//!
//! It must run last, since other passes may make more values live across the call.

use crate::transform::edit::{append_all, prune};
use crate::transform::ssa::merge_copies;
use cranelift_entity::SecondaryMap;
use mcc_ir::{Access, Block, Function, Inst, MemoryType, Op, Terminator, Type, Value};

/// Stores the values that live across each such call before it, and loads them after it.
pub fn save_across_second_returns(function: &mut Function) {
    let resumptions = isolate_calls(function);
    let mut copies = Vec::new();
    for (value, block) in values_live_into(function, &resumptions) {
        let call_block = resumptions[block].expect("only resumptions are listed");
        let Inst { ty, site, variable, .. } = function[value];
        let access = Access::plain(MemoryType::of(ty));
        let slot = function.add_slot(access.size().into(), access.size(), None);
        let store =
            function.create(call_block, Inst::new(Op::Store(access), Type::Void, &[slot, value], site));
        function[call_block].insts.insert(0, store);
        let load =
            function.append(block, Inst { variable, ..Inst::new(Op::Load(access), ty, &[slot], site) });
        copies.push((value, load));
    }
    merge_copies(function, &copies);
}

/// Gives each call that may return twice a block to itself, and an empty one after that.
/// Maps each empty block to the block of its call.
fn isolate_calls(function: &mut Function) -> SecondaryMap<Block, Option<Block>> {
    let mut resumptions = SecondaryMap::new();
    for &block in prune(function).order() {
        let terminator = std::mem::take(&mut function[block].terminator);
        let mut current = block;
        let mut insts = std::mem::take(&mut function[block].insts).into_iter().peekable();
        while let Some(inst) = insts.next() {
            if !matches!(function[inst].op, Op::Call(id) if function.signatures[id].returns_twice) {
                append_all(function, current, &[inst]);
                continue;
            }
            let [call_block, resumption, rest] = [(); 3].map(|()| function.add_block());
            for (from, to) in [(current, call_block), (call_block, resumption), (resumption, rest)] {
                function[from].terminator = Terminator::jump(to, function[inst].site);
            }
            append_all(function, call_block, &[inst]);
            let second = insts.next_if(|&next| function[next].op == Op::Second);
            append_all(function, call_block, second.as_slice());
            resumptions[resumption] = Some(call_block);
            current = rest;
        }
        function[current].terminator = terminator;
    }
    resumptions
}

/// Each value with each resumption that it is live on entry to, apart from the results of that call.
fn values_live_into(
    function: &Function,
    resumptions: &SecondaryMap<Block, Option<Block>>,
) -> Vec<(Value, Block)> {
    let cfg = function.cfg();
    let mut uses = Vec::new();
    for &block in cfg.order() {
        let operands = function[block].insts.iter().flat_map(|&inst| function[inst].args.iter().copied());
        let operands = operands.chain(function[block].terminator.uses());
        uses.extend(operands.filter(|&value| !function[value].op.is_constant()).map(|value| (value, block)));
    }
    uses.sort_unstable();
    // Walk back from the uses of one value after another, as far as its definition.
    let mut latest = SecondaryMap::<Block, Option<Value>>::new();
    let mut found = Vec::new();
    for (value, block) in uses {
        let home = function[value].block.expand();
        let mut work = vec![block];
        while let Some(block) = work.pop() {
            if Some(block) == home || latest[block].replace(value) == Some(value) {
                continue;
            }
            if resumptions[block].is_some() && resumptions[block] != home {
                found.push((value, block));
            }
            work.extend(cfg.predecessors(block));
        }
    }
    found
}
