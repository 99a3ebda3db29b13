//! Exhaustive search, which the searching techniques are judged by. It shares no analysis with them.

use crate::support::*;
use mcc_joint::dag::Timetable;
use mcc_mir::Function;
use mcc_search::lower_bound;
pub use mcc_search::plan::Latencies;
use mcc_search::plan::{self, Problem};
use mcc_target::{Core, PerClass, RegClass};
use mcc_timing::{IssueState, Ready};

/// The cycles until the last result of a block of integer instructions is there, if it runs in `order`.
/// The first and the last of the order, the entry and the return, take no time.
pub fn length_in(function: &Function, order: &[usize], core: &Core, latencies: Latencies) -> u32 {
    let (mut state, mut length) = (IssueState::new(core), 0);
    let mut ready = vec![Ready::default(); function.vregs.len()];
    for inst in order[1..order.len() - 1].iter().map(|&index| &code(function)[index]) {
        let class = inst.timed_as(RegClass::Int).class();
        let operands = || inst.used().map(|vreg| ready[vreg.as_u32() as usize]);
        let start = operands().enumerate().map(|(index, it)| it.for_operand(class, index)).max();
        let cycle = state.issue_from(class, false, start.unwrap_or(0));
        let early = operands().map(|it| it.early).max().filter(|_| latencies == Latencies::Simulated);
        let result = Ready::result(core, class, cycle, early.unwrap_or(0));
        inst.defined().for_each(|vreg| ready[vreg.as_u32() as usize] = result);
        length = length.max(result.late);
    }
    length as u32
}

/// The same for the order that it has.
pub fn length(function: &Function, core: &Core, latencies: Latencies) -> u32 {
    length_in(function, &Vec::from_iter(0..code(function).len()), core, latencies)
}

/// The least length of any order of a block without stores that fits in `registers`, if one does.
pub fn shortest(function: &Function, core: &Core, registers: usize, latencies: Latencies) -> Option<u32> {
    let mut best = None;
    for order in all_orders(function) {
        let length = length_in(function, &order, core, latencies);
        if best.is_none_or(|best| length < best) && max_live_in(function, &order) <= registers {
            best = Some(length);
        }
    }
    best
}

#[test]
fn the_lower_bound_is_one_and_beats_the_critical_path() {
    let cores: Vec<&Core> = Core::built_in_names().filter_map(Core::built_in).collect();
    let (mut tight, mut above_path) = (0, 0);
    for seed in 0..400 {
        let (function, core) = (random_block(seed, 6), cores[seed as usize % cores.len()]);
        let dag = dag_of(&function, core);
        let best = shortest(&function, core, usize::MAX, Latencies::Fixed).unwrap();
        let bound = lower_bound(&dag, core);
        assert!(bound <= best && u64::from(best) <= Timetable::by_height(&dag, core).length(), "seed {seed}");
        assert!(length(&function, core, Latencies::Simulated) >= best, "seed {seed}");
        tight += usize::from(bound == best);
        above_path += usize::from(bound > dag.critical_path());
    }
    assert!(tight > 300 && above_path > 40, "{tight} tight, {above_path} above the critical path");
}

/// The one window of `function` as a problem for a search, with so many `registers` of each class.
pub fn problem_of<'a>(function: &Function, core: &'a Core, registers: usize) -> Problem<'a> {
    Problem::new(
        dag_of(function, core),
        &code(function)[1..],
        core,
        plan::Latencies::Fixed,
        PerClass::all(registers),
    )
}
