//! Whether a value may be poison.
//!
//! Pure instructions move freely, because overflow that breaks a promise only gives poison. But to branch on
//! poison is undefined. So a pass that adds a branch where the program might have had none asks here first.

use mcc_ir::{Block, Function, Op, UnaryOp, Value};

/// How many instructions are looked at before the answer is "perhaps".
const BUDGET: usize = 32;

/// Whether `value` may be poison. What comes from memory, from a call or from the caller never is.
pub fn may_be_poison(function: &Function, value: Value) -> bool {
    let mut work = vec![value];
    for _ in 0..BUDGET {
        let Some(value) = work.pop() else { return false };
        let inst = &function[function.resolve(value)];
        let is_source = match inst.op {
            Op::Parameter => inst.block != Block::ENTRY.into(),
            Op::Unary(UnaryOp::FloatToSigned | UnaryOp::FloatToUnsigned) => true,
            Op::Binary(op) if op.is_division() => {
                function.as_int(inst.args[1]).is_none_or(|divisor| divisor == 0)
            }
            _ => inst.no_signed_wrap,
        };
        if is_source {
            return true;
        }
        if inst.op.is_pure() {
            work.extend_from_slice(&inst.args);
        }
    }
    true
}
