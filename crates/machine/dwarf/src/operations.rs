//! The integer operations of the IR, for a debugger's stack machine.
//!
//! That machine has 64-bit words, and divides and compares them as signed. The upper half of an `I32`
//! is not relied on, so an operation that would read it first extends its operands.

use crate::variables::Shown;
use gimli::constants as dw;
use gimli::write::Expression;
use mcc_ir::{BinaryOp, Condition, Op, Type, UnaryOp};

/// What must be done to an operand before the operation.
#[derive(Clone, Copy)]
enum Preparation {
    None,
    /// Extends its lowest bits, so many, with their sign.
    SignExtend(u32),
    Mask(u64),
    /// Flips the top bit, after which a signed comparison orders it as unsigned.
    FlipSign,
}

/// Whether a debugger can do `op` on these `operands`, the first of which has the type `ty`.
pub fn is_known(op: Op, ty: Type, operands: &[Shown]) -> bool {
    // Dividing by zero, or overflowing, would give the user an error for a value that the program never computed.
    let is_safe = match (op, operands) {
        (Op::Binary(op), [_, divisor]) if op.is_division() => {
            matches!(*divisor, Shown::Constant(number) if number as i32 != 0 && number as i32 != -1)
        }
        _ => true,
    };
    is_safe && recipe(op, ty).is_some()
}

/// Adds an operation that [is known](is_known). `push` adds an operand, or says that it cannot.
pub fn add(
    expression: &mut Expression,
    op: Op,
    ty: Type,
    operands: &[Shown],
    mut push: impl FnMut(&mut Expression, &Shown) -> bool,
) -> bool {
    let Some((preparations, steps)) = recipe(op, ty) else { return false };
    for (operand, preparation) in operands.iter().zip(preparations) {
        if !push(expression, operand) {
            return false;
        }
        let mut with_number = |number: u64, op| {
            expression.op_constu(number);
            expression.op(op);
        };
        match preparation {
            Preparation::None | Preparation::SignExtend(64) | Preparation::Mask(u64::MAX) => {}
            Preparation::SignExtend(bits) => {
                with_number((64 - bits).into(), dw::DW_OP_shl);
                with_number((64 - bits).into(), dw::DW_OP_shra);
            }
            Preparation::Mask(mask) => with_number(mask, dw::DW_OP_and),
            Preparation::FlipSign => with_number(1 << 63, dw::DW_OP_xor),
        }
    }
    for &step in steps {
        expression.op(step);
    }
    true
}

/// How to prepare each operand, and what then turns them into the result.
fn recipe(op: Op, ty: Type) -> Option<([Preparation; 3], &'static [dw::DwOp])> {
    use BinaryOp::*;
    // a - a / b * b
    const REMAINDER: &[dw::DwOp] =
        &[dw::DW_OP_over, dw::DW_OP_over, dw::DW_OP_div, dw::DW_OP_mul, dw::DW_OP_minus];
    // b + (a - b) * (c != 0), from c, a and b
    #[rustfmt::skip]
    const SELECT: &[dw::DwOp] = &[
        dw::DW_OP_dup, dw::DW_OP_rot, dw::DW_OP_minus,       // c, b, a - b
        dw::DW_OP_rot, dw::DW_OP_rot,                        // b, a - b, c
        dw::DW_OP_lit0, dw::DW_OP_ne, dw::DW_OP_mul, dw::DW_OP_plus,
    ];
    let bits = if ty == Type::I32 { 32 } else { 64 };
    let (plain, signed, unsigned) =
        (Preparation::None, Preparation::SignExtend(bits), Preparation::Mask(ty.all_bits()));
    let amount = Preparation::Mask(u64::from(bits) - 1);
    let (first, second, steps): (_, _, &[dw::DwOp]) = match op {
        Op::Unary(UnaryOp::SignExtend8) => (Preparation::SignExtend(8), plain, &[]),
        Op::Unary(UnaryOp::SignExtend16) => (Preparation::SignExtend(16), plain, &[]),
        Op::Unary(UnaryOp::SignExtend) => (signed, plain, &[]),
        Op::Unary(UnaryOp::ZeroExtend) => (unsigned, plain, &[]),
        Op::Unary(UnaryOp::Truncate) => (plain, plain, &[]),
        Op::Binary(Add | Offset) => (plain, plain, &[dw::DW_OP_plus]),
        Op::Binary(Sub) => (plain, plain, &[dw::DW_OP_minus]),
        Op::Binary(Mul) => (plain, plain, &[dw::DW_OP_mul]),
        Op::Binary(And) => (plain, plain, &[dw::DW_OP_and]),
        Op::Binary(Or) => (plain, plain, &[dw::DW_OP_or]),
        Op::Binary(Xor) => (plain, plain, &[dw::DW_OP_xor]),
        Op::Binary(ShiftLeft) => (plain, amount, &[dw::DW_OP_shl]),
        Op::Binary(ShiftRightSigned) => (signed, amount, &[dw::DW_OP_shra]),
        Op::Binary(ShiftRightUnsigned) => (unsigned, amount, &[dw::DW_OP_shr]),
        Op::Binary(DivSigned) => (signed, signed, &[dw::DW_OP_div]),
        Op::Binary(RemSigned) => (signed, signed, REMAINDER),
        Op::Binary(DivUnsigned) if bits == 32 => (unsigned, unsigned, &[dw::DW_OP_div]),
        Op::Binary(RemUnsigned) if bits == 32 => (unsigned, unsigned, REMAINDER),
        Op::Compare(condition) => {
            let (is_signed, steps) = comparison(condition)?;
            let each = match is_signed {
                true => signed,
                false if bits == 32 => unsigned,
                false => Preparation::FlipSign,
            };
            (each, each, steps)
        }
        Op::Select => (unsigned, plain, SELECT),
        _ => return None,
    };
    Some(([first, second, plain], steps))
}

/// Whether `condition` is signed, and its operation.
fn comparison(condition: Condition) -> Option<(bool, &'static [dw::DwOp])> {
    use Condition::*;
    let steps: &[dw::DwOp] = match condition {
        Equal => &[dw::DW_OP_eq],
        NotEqual => &[dw::DW_OP_ne],
        Less | Below => &[dw::DW_OP_lt],
        LessEqual | BelowEqual => &[dw::DW_OP_le],
        Greater | Above => &[dw::DW_OP_gt],
        GreaterEqual | AboveEqual => &[dw::DW_OP_ge],
        _ => return None,
    };
    Some((!matches!(condition, Below | BelowEqual | Above | AboveEqual), steps))
}
