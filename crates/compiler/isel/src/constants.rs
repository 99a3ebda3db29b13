//! Places constants: out of loops, and once for several uses.
//!
//! Selection builds each constant just before its only use. That is right where the
//! use is a move anyway: an argument, a result, a block parameter. Any other constant
//! moves to the coldest block that dominates its loops, and is shared with an equal one
//! if no call lies between them. An allocator that runs short undoes this by rematerialising.

use crate::Settings;
use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use mcc_ir::{Dominators, Loops};
use mcc_mir::{Block, Function, Immediate, Inst, Op, VReg};
use mcc_target::fits_immediate;
use rustc_hash::FxHashMap;

/// A constant that is already in a register.
#[derive(Clone, Copy)]
struct Known {
    vreg: VReg,
    block: Block,
    /// Names the stretch of code without calls that it is defined in.
    stretch: u32,
}

pub(crate) fn place(function: &mut Function, settings: &Settings) {
    let cfg = function.cfg();
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let is_leaf = !function.insts().any(|inst| matches!(inst.op, Op::Call(_)));
    let moved = moved_operands(function);

    let mut hoisted = FxHashMap::<(Immediate, Block), VReg>::default();
    let mut known = FxHashMap::<Immediate, Known>::default();
    let mut renamed = SecondaryMap::<VReg, PackedOption<VReg>>::new();
    let mut last_stretch = SecondaryMap::<Block, u32>::new();
    let mut stretches = 1..;
    for &block in dominators.preorder() {
        let mut stretch = match cfg.predecessors(block) {
            _ if is_leaf => 0,
            &[only] => last_stretch[only],
            _ => stretches.next().unwrap_or_default(),
        };
        let home = coldest_home(function, block, &dominators, &loops);
        let mut insts = std::mem::take(&mut function[block].insts);
        insts.retain_mut(|inst| {
            for operand in inst.uses_mut() {
                operand.vreg =
                    operand.vreg.expand().map(|vreg| renamed[vreg].expand().unwrap_or(vreg)).into();
            }
            if matches!(inst.op, Op::Call(_)) {
                stretch = stretches.next().unwrap_or_default();
            }
            let Some(vreg) = inst.defined().next().filter(|&vreg| inst.op == Op::Constant && !moved[vreg])
            else {
                return true;
            };
            let is_cheap = matches!(inst.immediate, Immediate::Slot(..))
                || matches!(inst.immediate, Immediate::Int(number) if fits_immediate(number));
            let shared = if home != block && !(settings.for_size && is_cheap) {
                *hoisted.entry((inst.immediate, home)).or_insert_with(|| {
                    let insts = &mut function[home].insts;
                    insts.insert(insts.len() - 1, inst.clone());
                    vreg
                })
            } else {
                let in_reach = |known: &&Known| {
                    known.stretch == stretch
                        && (known.block == block || (!is_cheap && dominators.dominates(known.block, block)))
                };
                let Some(earlier) = known.get(&inst.immediate).filter(in_reach) else {
                    known.insert(inst.immediate, Known { vreg, block, stretch });
                    return true;
                };
                earlier.vreg
            };
            renamed[vreg] = shared.into();
            false
        });
        function[block].insts = insts;
        last_stretch[block] = stretch;
    }
}

/// The registers that some instruction only wants moved somewhere.
fn moved_operands(function: &Function) -> SecondaryMap<VReg, bool> {
    let mut moved = SecondaryMap::new();
    for inst in function.insts() {
        if matches!(inst.op, Op::Jump | Op::Call(_) | Op::TailCall | Op::Return) {
            for vreg in inst.used() {
                moved[vreg] = true;
            }
        }
        if let Some(vreg) = Inst::affinity(inst).and_then(|(_, source)| source.vreg.expand()) {
            moved[vreg] = true;
        }
    }
    moved
}

/// Among `block` and the blocks just before each loop around it, the one that runs least often.
fn coldest_home(function: &Function, block: Block, dominators: &Dominators, loops: &Loops) -> Block {
    let around = std::iter::successors(loops.of(block), |&inner| loops[inner].parent);
    let before = around.filter_map(|this| dominators.parent(loops[this].header));
    before.fold(
        block,
        |best, other| if function[other].frequency < function[best].frequency { other } else { best },
    )
}
