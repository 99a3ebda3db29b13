//! What the allocators that split variables share. They decide in one pass, and never start again.
//!
//! Values that copies join are first merged into *variables*. The life of each is cut into *spans*, which
//! lie within one block and are linked where control flows from one to the next. An allocator gives
//! registers to some spans; the rest are in memory, and loads and stores go where linked spans differ.
//!
//! | Part | Job |
//! |---|---|
//! | [`lives`] | finds the spans and their links |
//! | [`board`] | knows which registers are free where, and keeps enough for the operands that are in memory |
//! | [`transfers`] | places the loads and stores |
//! | [`mod@write`] | writes the code |

mod board;
mod lives;
mod transfers;
mod write;

pub use board::Board;
pub use lives::{Cuts, Lives, Span};
pub use transfers::Stores;

use crate::coalesce::{Merge, coalesce};
use crate::cost::{self, Constants};
use crate::pressure_cap::over_the_cap;
use crate::rounds::Round;
use crate::spill::Spills;
use crate::{Settings, rewrite, slots};
use cranelift_entity::SecondaryMap;
use mcc_mir::log::Log;
use mcc_mir::{Function, Liveness, Op, VReg, leave_ssa};

/// Allocates a function in SSA or virtual form. `decide` fills in the board; it is also told which
/// variables are *unconstrained*, having fewer neighbours in the interference graph than colours.
pub fn allocate(
    function: &mut Function,
    settings: Settings,
    (cuts, stores): (Cuts, Stores),
    log: &mut Log,
    decide: impl FnOnce(&mut Board, &SecondaryMap<VReg, bool>, &mut Log),
) {
    leave_ssa(function);
    let (cfg, first_slot, constants) = (function.cfg(), function.slots.len(), cost::constants(function));
    let (mut spills, costs) = (Spills::new(function), cost::spill_costs(function, &constants));
    for vreg in over_the_cap(function, &Liveness::new(function, &cfg), &costs) {
        spills.evict(function, [(vreg, costs[vreg])], &constants, log);
    }
    let liveness = |function: &Function| Liveness::of_some(function, &cfg, |vreg| !spills.is_spilled(vreg));
    let unconstrained = form_variables(function, &liveness(function), &spills, &constants, settings, log);
    let lives = Lives::new(function, &cfg, &liveness(function), &spills, &constants, cuts);
    let mut board = Board::new(function, &lives, settings.registers);
    decide(&mut board, &unconstrained, log);
    let transfers = transfers::place(&board, stores);
    write::write(function, &board, transfers, &mut spills, &constants, log);
    rewrite::rewrite(function, &spills.locations);
    slots::share(function, &cfg, first_slot);
}

/// Gives the values that copies join one name, and finds the variables that are unconstrained.
fn form_variables(
    function: &mut Function,
    liveness: &Liveness,
    spills: &Spills,
    constants: &Constants,
    settings: Settings,
    log: &mut Log,
) -> SecondaryMap<VReg, bool> {
    let mut round = Round::new(function, liveness, spills, constants, settings);
    // A variable has one slot, and the second return of `setjmp` may need what another value overwrote.
    if !round.function.calls_returns_twice {
        coalesce(&mut round, log, |_, ends| {
            if ends.iter().any(|&end| constants[end].is_some()) { Merge::Never } else { Merge::Aggressively }
        });
    }
    let mut unconstrained = SecondaryMap::new();
    for node in round.graph.leaders() {
        unconstrained[node] = round.graph.neighbours[node].len() < round.allowed(node).len();
    }
    let graph = round.graph;
    for &vreg in &graph.nodes {
        let (leader, name) = (graph.leader(vreg), function[vreg].variable);
        function.vregs[leader].variable = function[leader].variable.or(name);
    }
    for block in function.blocks.values_mut() {
        for operand in block.insts.iter_mut().flat_map(|inst| &mut inst.operands) {
            operand.vreg = operand.vreg.map(|vreg| graph.leader(vreg)).into();
        }
        block.insts.retain(|inst| inst.op != Op::Copy || inst.operands[0] != inst.operands[1]);
    }
    unconstrained
}
