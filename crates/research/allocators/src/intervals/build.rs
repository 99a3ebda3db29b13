//! Builds the live ranges: backwards through the line, a read opens a segment and a write closes it.

use super::numbering::{Numbering, Point, Segment};
use super::range::{Range, Reference, Wish};
use cranelift_entity::SecondaryMap;
use mcc_mir::{Function, Immediate, Inst, Liveness, Op, Operand, Origin, VReg};
use mcc_regalloc::cost::{Constants, rematerialisation_cost};

/// Whether computing `constant` again costs no more than a move.
fn is_cheap(constant: Immediate) -> bool {
    rematerialisation_cost(constant) < 1.0
}

/// Turns each copy of a cheap constant into that constant, which shortens the constant's life.
pub fn fold_constant_copies(function: &mut Function, constants: &Constants) {
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        let source = inst.used().next().filter(|_| inst.op == Op::Copy);
        if let Some(constant) = source.and_then(|source| constants[source]).filter(|&it| is_cheap(it)) {
            (inst.op, inst.immediate, inst.origin) = (Op::Constant, constant, Some(Origin::Rematerialised));
            inst.operands.truncate(1);
        }
    }
}

pub fn ranges(
    function: &Function,
    numbering: &Numbering,
    liveness: &Liveness,
    constants: &Constants,
) -> SecondaryMap<VReg, Range> {
    let mut ranges = SecondaryMap::<VReg, Range>::new();
    ranges.resize(function.vregs.len());
    for &block in numbering.order.iter().rev() {
        let (span, frequency) = (numbering.spans[block], function[block].frequency);
        // Until its write is met, a segment reaches back to the start of the block.
        let is_open = |range: &Range| range.segments.last().is_some_and(|last| last.start == span.start);
        for &vreg in liveness.live_out(block) {
            match ranges[vreg].segments.last_mut() {
                Some(next) if next.start == span.end => next.start = span.start,
                _ => ranges[vreg].segments.push(span),
            }
        }
        for (index, inst) in function[block].insts.iter().enumerate().rev() {
            let point = span.start + 2 * index as Point;
            for (position, &operand) in inst.operands.iter().enumerate() {
                let Some(vreg) = operand.vreg.expand() else { continue };
                let range = &mut ranges[vreg];
                let reference = if position < inst.def_count.into() {
                    let open = if is_open(range) { range.segments.pop() } else { None };
                    range
                        .segments
                        .push(Segment { start: point + 1, end: open.map_or(point + 2, |it| it.end) });
                    write(inst, operand, point + 1, frequency, constants[vreg])
                } else {
                    if !is_open(range) {
                        range.segments.push(Segment { start: span.start, end: point + 1 });
                    }
                    let is_repeat = range.references.last().is_some_and(|last| last.point == point);
                    read(inst, operand, point, if is_repeat { 0.0 } else { frequency }, constants[vreg])
                };
                range.references.push(reference);
            }
        }
    }
    for range in ranges.values_mut() {
        range.segments.reverse();
        range.references.reverse();
    }
    ranges
}

fn write(
    inst: &Inst,
    operand: Operand,
    point: Point,
    frequency: f32,
    constant: Option<Immediate>,
) -> Reference {
    let partner = inst.partners().into_iter().flatten().next();
    Reference {
        point,
        cost: if constant.is_some() { 0.0 } else { frequency },
        needs_register: constant.is_none() && !is_move(inst),
        wish: wish(inst, operand, partner),
    }
}

fn read(
    inst: &Inst,
    operand: Operand,
    point: Point,
    frequency: f32,
    constant: Option<Immediate>,
) -> Reference {
    let partner = inst.defined().next().filter(|_| inst.partners().contains(&operand.vreg.expand()));
    let replaces_move = is_move(inst) && constant.is_some_and(is_cheap);
    Reference {
        point,
        cost: if replaces_move { 0.0 } else { frequency * constant.map_or(1.0, rematerialisation_cost) },
        needs_register: !is_move(inst),
        wish: wish(inst, operand, partner),
    }
}

fn is_move(inst: &Inst) -> bool {
    inst.op == Op::Copy || inst.is_constrained()
}

fn wish(inst: &Inst, operand: Operand, partner: Option<VReg>) -> Wish {
    match (operand.reg, partner) {
        (Some(reg), _) => Wish::Fixed(reg),
        (None, Some(partner)) if inst.op == Op::Copy => Wish::Copy(partner),
        (None, Some(partner)) => Wish::Tied(partner),
        (None, None) => Wish::None,
    }
}
