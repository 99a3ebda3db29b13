//! Fills in what the author of a function left out, and what the rules of its form require.

use crate::{Block, BlockData, Form, Function, Immediate, Inst, Liveness, Op, Operand, Site, VReg, VRegData};
use cranelift_entity::{EntityRef, PrimaryMap};
use mcc_target::{Abi, PerClass, Reg, RegClass};
use smallvec::smallvec;

/// What was not given.
#[derive(Default)]
pub struct Omitted {
    /// The form.
    pub form: bool,
    /// The frequency and loop depth of these blocks.
    pub frequencies: Vec<Block>,
}

/// Completes a function whose edges and registers all exist.
pub fn complete(function: &mut Function, omitted: &Omitted) {
    for inst in function.blocks.values().flat_map(|block| &block.insts) {
        infer_classes(&mut function.vregs, inst);
    }
    let lacks_entry = function.form != Form::Allocated
        && function[Block::ENTRY].insts.first().is_some_and(|inst| inst.op != Op::Entry);
    let shift = if lacks_entry { add_entry(function) } else { 0 };
    if omitted.form && sets_a_register_twice(function) {
        function.form = Form::Virtual;
    }
    let cfg = function.cfg();
    let loops = cfg.loops();
    for block in omitted.frequencies.iter().map(|block| Block::new(block.index() + shift)) {
        function[block].loop_depth = loops.depth(block);
        function[block].frequency = 10f32.powi(loops.depth(block).min(9) as i32);
    }
    if function.form == Form::Allocated {
        return;
    }
    for inst in function.blocks.values_mut().flat_map(|block| &mut block.insts) {
        add_constraints(&function.vregs, inst);
    }
    split_critical_edges(function);
}

/// Adds an `entry` that sets, by rising number, the registers that may be read before they are written.
/// If the first block is part of a loop, a new one goes before it. Gives the number of new blocks.
fn add_entry(function: &mut Function) -> usize {
    let inputs = Liveness::new(function, &function.cfg()).live_in(Block::ENTRY).to_vec();
    // An instruction has no room for more. The verifier refuses those that get no argument register.
    let inputs: Vec<_> = inputs.into_iter().take(u8::MAX.into()).map(Operand::from).collect();
    let is_target = function.blocks.values().any(|block| block.successors.contains(&Block::ENTRY));
    if is_target {
        let insts = vec![function.adopt(Inst::new(Op::Jump, &[], &[], Site::default()))];
        let first =
            BlockData { insts, successors: smallvec![Block::ENTRY], frequency: 1.0, ..Default::default() };
        let rest = std::mem::take(&mut function.blocks).into_iter().map(|(_, block)| block);
        function.blocks = std::iter::once(first).chain(rest).collect();
        let successors = function.blocks.values_mut().flat_map(|block| &mut block.successors);
        for block in successors {
            *block = Block::new(block.index() + 1);
        }
    }
    let entry = function.adopt(Inst::new(Op::Entry, &inputs, &[], Site::default()));
    function[Block::ENTRY].insts.insert(0, entry);
    is_target.into()
}

fn infer_classes(vregs: &mut PrimaryMap<VReg, VRegData>, inst: &Inst) {
    let is_float_constant = matches!(inst.immediate, Immediate::Single(_) | Immediate::Double(_));
    // Counting from the end, because a load or store may lack its base and a select starts with its condition.
    for (from_end, operand) in inst.operands.iter().rev().enumerate() {
        let Some(vreg) = operand.vreg.expand() else { continue };
        let is_def = from_end >= inst.uses().len();
        let wanted = match inst.op {
            Op::Machine(opcode) | Op::Select { operation: opcode, .. } if is_def => opcode.result_class(),
            Op::Machine(opcode) | Op::Select { operation: opcode, .. } => {
                opcode.register_classes()[1..].iter().rev().flatten().nth(from_end).copied()
            }
            Op::Constant if is_float_constant => Some(RegClass::Float),
            _ => None,
        };
        if operand.reg.map(Reg::class).or(wanted) == Some(RegClass::Float) {
            vregs[vreg].class = RegClass::Float;
        }
    }
}

fn sets_a_register_twice(function: &Function) -> bool {
    let mut is_set = vec![false; function.vregs.len()];
    let mut defined = function.insts().flat_map(Inst::defined);
    defined.any(|vreg| std::mem::replace(&mut is_set[vreg.index()], true))
}

/// Gives the free operands of entries, calls and returns the argument registers in turn.
fn add_constraints(vregs: &PrimaryMap<VReg, VRegData>, inst: &mut Inst) {
    if !inst.is_constrained() {
        return;
    }
    let (defs, mut uses) = inst.operands.split_at_mut(inst.def_count.into());
    if matches!(inst.op, Op::Call(_) | Op::TailCall) && inst.immediate == Immediate::None {
        let callee = uses.split_off_last_mut().filter(|_| inst.op == Op::TailCall);
        if let Some(callee) = callee {
            callee.reg = callee.reg.or(Some(Reg::T1));
        }
    }
    for operands in [defs, uses] {
        let mut unused = PerClass::from_fn(|class| Abi::LP64D.arguments[class].iter().copied());
        for operand in operands {
            let Some(vreg) = operand.vreg.expand() else { continue };
            operand.reg = operand.reg.or(unused[vregs[vreg].class].next());
        }
    }
}

fn split_critical_edges(function: &mut Function) {
    let cfg = function.cfg();
    for &block in cfg.order() {
        if function[block].insts.last().is_none_or(|last| last.op == Op::Jump) {
            continue;
        }
        for (index, &target) in cfg.successors(block).iter().enumerate() {
            if cfg.predecessors(target).len() > 1 {
                let jump = function.adopt(Inst::new(Op::Jump, &[], &[], Site::default()));
                let (from, to) = (&function[block], &function[target]);
                let between = BlockData {
                    parameters: Vec::new(),
                    insts: vec![jump],
                    successors: smallvec![target],
                    frequency: from.frequency.min(to.frequency),
                    loop_depth: from.loop_depth.min(to.loop_depth),
                };
                function[block].successors[index] = function.blocks.push(between);
            }
        }
    }
}
