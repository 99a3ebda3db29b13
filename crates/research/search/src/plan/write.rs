//! Turning a plan into instructions.

use super::{Plan, Problem, Step};
use mcc_joint::dag::Window;
use mcc_joint::pieces::Pieces;
use mcc_mir::{Function, Log};
use mcc_regalloc::moves::Location;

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
        let mut pieces = Vec::new();
        for (value, data) in dag.values().iter().enumerate() {
            let loads = self.steps.iter().filter(|&&(step, _)| step == Step::Load(value)).count();
            let home = problem.is_constant(value).then(|| Location::Constant(old[data.def - 1].immediate));
            pieces.push(Pieces::new(function, data.vreg, home, loads, data.users.contains(dag.exit()), log));
        }
        let (mut insts, mut site, mut free_from) = (Vec::with_capacity(self.steps.len()), old[0].site, 0);
        for &(step, cycle) in &self.steps {
            let inst = match step {
                Step::Run(node) => {
                    let mut inst = old[node - 1].clone();
                    for value in problem.operands(node).iter() {
                        pieces[value].rename(inst.uses_mut());
                    }
                    if let Some(value) = dag.result(node) {
                        pieces[value].rename(inst.defs_mut());
                    }
                    site = inst.site;
                    inst
                }
                Step::Store(value) => pieces[value].store(function, site),
                Step::Load(value) => pieces[value].load(function, site, log),
            };
            let stalled = cycle.saturating_sub(std::mem::replace(&mut free_from, cycle + 1));
            log.record(|| mcc_sched::Event::Picked {
                block,
                inst: inst.id,
                cycle,
                stalled,
                reason,
                rivals: Vec::new(),
            });
            insts.push(inst);
        }
        function[block].insts.splice(window.range.clone(), insts);
    }
}
