//! Turning a plan into instructions.
//!
//! Each load defines a new register, so SSA form survives. The value's old name stays with the
//! piece that meets the rest of the function: the last if it lives on, and otherwise the first.

use super::{Plan, Problem, Step};
use crate::dag::{Value, Window};
use mcc_mir::log::{Event, Log};
use mcc_mir::{Function, Inst, VReg, rename};
use mcc_regalloc::moves::{Location, move_between};

/// What has become of a value so far.
struct Piece {
    name: VReg,
    /// Where a load finds it.
    home: Option<Location>,
    loads_left: usize,
}

impl Plan {
    /// Replaces the instructions of `window`, and logs each as picked for `reason`.
    pub(super) fn write(
        &self,
        problem: &Problem,
        function: &mut Function,
        window: &Window,
        reason: &'static str,
        log: &mut Log,
    ) {
        let (dag, block) = (&problem.dag, window.block);
        let old = function[block].insts[window.range.clone()].to_vec();
        let mut pieces: Vec<Piece> = (0..dag.values().len())
            .map(|value| self.first_piece(problem, value, &old, function, log))
            .collect();
        let (mut insts, mut span, mut free_from) = (Vec::with_capacity(self.steps.len()), old[0].span, 0);
        for &(step, cycle) in &self.steps {
            let inst = match step {
                Step::Run(node) => {
                    let mut inst = old[node - 1].clone();
                    for value in problem.operands(node).iter() {
                        rename(inst.uses_mut(), dag.values()[value].vreg, pieces[value].name);
                    }
                    if let Some(value) = dag.result(node) {
                        rename(inst.defs_mut(), dag.values()[value].vreg, pieces[value].name);
                    }
                    span = inst.span;
                    inst
                }
                Step::Store(value) => {
                    let piece = &mut pieces[value];
                    let slot = function.add_spill_slot(function[piece.name].variable);
                    piece.home = Some(Location::Slot(slot));
                    function.adopt(Inst::spill(slot, piece.name, span))
                }
                Step::Load(value) => {
                    let (piece, whole) = (&mut pieces[value], dag.values()[value].vreg);
                    piece.loads_left -= 1;
                    let takes_over = piece.loads_left == 0 && problem.operands(dag.exit()).contains(value);
                    piece.name = if takes_over { whole } else { function.split_off(whole, log) };
                    let home = piece.home.expect("a legal plan stores a value before it loads it");
                    function.adopt(move_between(piece.name.into(), home, span))
                }
            };
            let stalled = cycle.saturating_sub(std::mem::replace(&mut free_from, cycle + 1));
            log.record(|| Event::Picked { block, inst: inst.id, cycle, stalled, reason, rivals: Vec::new() });
            insts.push(inst);
        }
        function[block].insts.splice(window.range.clone(), insts);
    }

    fn first_piece(
        &self,
        problem: &Problem,
        value: Value,
        insts: &[Inst],
        function: &mut Function,
        log: &mut Log,
    ) -> Piece {
        let data = &problem.dag.values()[value];
        let loads_left = self.steps.iter().filter(|&&(step, _)| step == Step::Load(value)).count();
        let home = problem.is_constant(value).then(|| Location::Constant(insts[data.def - 1].immediate));
        let mut name = data.vreg;
        if loads_left > 0 {
            log.record(|| match home {
                Some(_) => Event::Rematerialised(name),
                None => Event::Spilled(name, (1 + loads_left) as f32),
            });
            if data.users.contains(problem.dag.exit()) {
                name = function.split_off(name, log);
            }
        }
        Piece { name, home, loads_left }
    }
}
