//! What is known of a variable, as an expression that a debugger evaluates.

use crate::operations;
use crate::section::register;
use crate::values::Home;
use crate::variables::{Piece, Shown};
use gimli::constants as dw;
use gimli::write::{Address, Expression};
use mcc_emit::Frame;
use mcc_ir::Symbol;
use mcc_target::Reg;

/// The location of a variable with these `pieces`. `address_of` gives nothing for a symbol that is gone.
pub fn expression(
    pieces: &[(Piece, Shown)],
    frame: &Frame,
    mut address_of: impl FnMut(Symbol) -> Option<Address>,
) -> Expression {
    let (mut expression, mut done, whole_size) = (Expression::new(), 0, pieces[0].0.whole_size);
    // A piece with no location before it is optimised out.
    for &(Piece { offset, size, is_indirect, .. }, ref shown) in pieces {
        if offset > done {
            expression.op_piece(offset - done);
        }
        match *shown {
            _ if is_indirect => drop(compute(&mut expression, shown, frame, &mut address_of)),
            Shown::At(Home::Register(reg), 0) => expression.op_reg(register(reg)),
            Shown::At(Home::Slot(slot), 0) => expression.op_fbreg(frame.offsets[slot] - frame.size),
            Shown::Constant(bits) => expression.op_implicit_value(bits.to_le_bytes()[..size as usize].into()),
            _ if compute(&mut expression, shown, frame, &mut address_of) => {
                expression.op(dw::DW_OP_stack_value)
            }
            _ => {}
        }
        if size < whole_size {
            expression.op_piece(size);
        }
        done = offset + size;
    }
    if done < whole_size {
        expression.op_piece(whole_size - done);
    }
    expression
}

/// Makes `expression` compute the value that is `shown`. Returns false, and adds nothing, if it cannot.
pub fn compute(
    expression: &mut Expression,
    shown: &Shown,
    frame: &Frame,
    mut address_of: impl FnMut(Symbol) -> Option<Address>,
) -> bool {
    push(&mut Expression::new(), shown, frame, &mut address_of)
        && push(expression, shown, frame, &mut address_of)
}

/// The same, but it may fail halfway.
fn push(
    expression: &mut Expression,
    shown: &Shown,
    frame: &Frame,
    address_of: &mut dyn FnMut(Symbol) -> Option<Address>,
) -> bool {
    let in_frame = |slot| frame.offsets[slot] - frame.size;
    match *shown {
        Shown::At(Home::Register(reg), addend) => expression.op_breg(register(reg), addend),
        Shown::InSlot(slot, addend) => expression.op_fbreg(in_frame(slot).wrapping_add(addend)),
        Shown::Constant(bits) => expression.op_constu(bits),
        Shown::At(Home::Slot(slot), addend) => {
            expression.op_fbreg(in_frame(slot));
            expression.op_deref();
            add(expression, addend);
        }
        Shown::InSymbol(symbol, addend) => {
            let Some(address) = address_of(symbol) else { return false };
            expression.op_addr(address);
            add(expression, addend);
        }
        Shown::OnEntry(reg, addend) => {
            expression.op_entry_value(in_register(reg));
            add(expression, addend);
        }
        Shown::Computed(op, ty, ref operands, addend) => {
            let push =
                |expression: &mut Expression, operand: &Shown| push(expression, operand, frame, address_of);
            if !operations::add(expression, op, ty, operands, push) {
                return false;
            }
            add(expression, addend);
        }
        Shown::Nothing => return false,
    }
    true
}

pub fn in_register(reg: Reg) -> Expression {
    let mut expression = Expression::new();
    expression.op_reg(register(reg));
    expression
}

fn add(expression: &mut Expression, addend: i64) {
    if addend != 0 {
        expression.op_consts(addend);
        expression.op(dw::DW_OP_plus);
    }
}
