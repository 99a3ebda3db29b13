//! Keeping what `restrict` promises when its function is inlined.
//!
//! The promise holds only during the call, so it cannot stay on the pointers, which outlive that. It goes on each
//! access in the callee's loops instead, as an [`Op::Apart`]. Each `restrict` parameter gets a part of its own,
//! and the pointers that cannot come from any of them share one more.

use crate::Context;
use crate::analysis::alias::Aliases;
use crate::transform::edit::split_address;
use mcc_ir::{Base, Block, Function, Inst, Op, Type, Value};

/// A copy of `callee` that makes the promises, if there are any to make for this `call`.
pub fn with_promises(
    caller: &Function,
    call: Value,
    callee: &Function,
    context: &Context,
) -> Option<Function> {
    let (restricted, parameters) = (&callee.attributes.restrict, &callee[Block::ENTRY].parameters);
    // More is known of a variable by its name, which a promise would hide.
    let is_named = |parameter: Value| {
        let place = parameters.iter().position(|&it| it == parameter).expect("it is a parameter");
        caller[split_address(caller, caller[call].args[1 + place]).0].op.is_constant()
    };
    if restricted.iter().all(|&parameter| is_named(parameter)) {
        return None;
    }
    let (aliases, cfg) = (Aliases::new(callee, context), callee.cfg());
    let loops = cfg.loops();
    let part_of = |address: Value| match aliases.base(callee, address) {
        Base::Exclusive(root) => {
            restricted.iter().position(|&it| it == root && !is_named(it)).map(|place| place as i64 + 1)
        }
        Base::Argument(root) => (!is_named(root)).then_some(0),
        Base::Escaped => restricted.iter().all(|&root| !aliases.escapes(root)).then_some(0),
        _ => None,
    };

    let mut copy = callee.clone();
    let scope = copy.create(Block::ENTRY, Inst::new(Op::Scope, Type::I64, &[], callee.span));
    copy[Block::ENTRY].insts.insert(0, scope);
    let mut has_promises = false;
    for &block in cfg.order().iter().filter(|&&block| loops.depth(block) > 0) {
        for inst in std::mem::take(&mut copy[block].insts) {
            if let Op::Load(_) | Op::Store(_) = callee[inst].op
                && let Some(part) = part_of(callee[inst].args[0])
            {
                let args = [callee[inst].args[0], scope, copy.int(Type::I32, part)];
                copy[inst].args[0] =
                    copy.append(block, Inst::new(Op::Apart, Type::I64, &args, callee[inst].site));
                has_promises = true;
            }
            copy[block].insts.push(inst);
        }
    }
    has_promises.then_some(copy)
}
