//! Restores SSA form after instructions or blocks have been copied.
//!
//! Method: a register that now has several definitions gets a parameter in each block of their
//! iterated dominance frontier where it is live. A walk of the dominator tree then gives every
//! definition its own name. Such a block is a join, so only jumps lead to it.
//! Source: Cytron et al., *Efficiently Computing Static Single Assignment Form*.

use super::pointers::name_pointers;
use cranelift_entity::{EntityRef, SecondaryMap};
use mcc_ir::{Cfg, Dominators, Lists};
use mcc_mir::{Block, Form, Function, Liveness, VReg};

/// Renames the registers of `function` that have several definitions, and renews its alias facts.
/// It also brings a function from [`Form::Virtual`] into SSA form.
pub fn restore_ssa(function: &mut Function) {
    let mut definitions = Vec::new();
    for (block, data) in &function.blocks {
        let defined =
            data.parameters.iter().copied().chain(data.insts.iter().flat_map(|inst| inst.defined()));
        definitions.extend(defined.map(|vreg| (vreg.as_u32(), block)));
    }
    let homes = Lists::group(function.vregs.len(), &definitions);
    if function.vregs.keys().any(|vreg| homes.get(vreg.index()).len() > 1) {
        let cfg = function.cfg();
        let dominators = Dominators::new(&cfg);
        add_parameters(function, &cfg, &dominators, &homes);
        rename(function, &dominators);
    }
    function.form = Form::Ssa;
    name_pointers(function);
}

fn frontiers(cfg: &Cfg, dominators: &Dominators) -> Lists<Block> {
    let (mut pairs, mut last_join) = (Vec::new(), SecondaryMap::<Block, Option<Block>>::new());
    for &join in cfg.order() {
        for &predecessor in cfg.predecessors(join) {
            let above = std::iter::successors(Some(predecessor), |&block| dominators.parent(block));
            let is_new = |&block: &Block| {
                Some(block) != dominators.parent(join) && last_join[block].replace(join) != Some(join)
            };
            pairs.extend(above.take_while(is_new).map(|block| (block.as_u32(), join)));
        }
    }
    Lists::group(cfg.block_count(), &pairs)
}

fn add_parameters(function: &mut Function, cfg: &Cfg, dominators: &Dominators, homes: &Lists<Block>) {
    let is_repeated = |vreg: VReg| homes.get(vreg.index()).len() > 1;
    let liveness = Liveness::of_some(function, cfg, is_repeated);
    let frontiers = frontiers(cfg, dominators);
    let (mut work, mut last_added) = (Vec::new(), SecondaryMap::<Block, Option<VReg>>::new());
    for vreg in function.vregs.keys().filter(|&vreg| is_repeated(vreg)) {
        work.extend_from_slice(homes.get(vreg.index()));
        while let Some(block) = work.pop() {
            for &join in frontiers.get(block.index()) {
                if liveness.live_in(join).binary_search(&vreg).is_ok()
                    && last_added[join].replace(vreg) != Some(vreg)
                {
                    function[join].parameters.push(vreg);
                    for &predecessor in cfg.predecessors(join) {
                        function[predecessor].terminator_mut().operands.push(vreg.into());
                    }
                    work.push(join);
                }
            }
        }
    }
}

fn rename(function: &mut Function, dominators: &Dominators) {
    let Function { blocks, vregs, .. } = function;
    // For each old name, the new names given so far and where. Those that no longer dominate are dropped on use.
    let mut names = SecondaryMap::<VReg, Vec<(Block, VReg)>>::new();
    let mut is_taken = SecondaryMap::<VReg, bool>::new();
    for &block in dominators.preorder() {
        let mut define = |names: &mut SecondaryMap<VReg, Vec<_>>, old: VReg| {
            if !std::mem::replace(&mut is_taken[old], true) {
                return old;
            }
            let new = vregs.push(vregs[old]);
            names[old].push((block, new));
            new
        };
        let data = &mut blocks[block];
        data.parameters.iter_mut().for_each(|parameter| *parameter = define(&mut names, *parameter));
        for inst in &mut data.insts {
            for operand in inst.uses_mut() {
                let Some(old) = operand.vreg.expand() else { continue };
                while names[old].pop_if(|(home, _)| !dominators.dominates(*home, block)).is_some() {}
                operand.vreg = names[old].last().map_or(old, |name| name.1).into();
            }
            for operand in inst.defs_mut() {
                operand.vreg = operand.vreg.map(|old| define(&mut names, old)).into();
            }
        }
    }
}
