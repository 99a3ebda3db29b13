//! Convergent scheduling (`convergent`): independent passes vote on when each instruction should issue.
//!
//! The passes share one table, with a weight for each instruction in each cycle. At first an
//! instruction's weight is spread evenly over its legal cycles. Each [`Pass`] knows one rule, and
//! scales the weights by it; no decision is final, so a later pass can outvote an earlier one. At the
//! end a list scheduler takes the instructions by the cycles that they prefer. It fills a stall with one
//! that prefers a later cycle, unless that costs more in registers than it gains.
//!
//! Nothing says which passes to run, how often, or in what order. That was [learned](learn): see [`LEARNED`].
//!
//! Needs: a function that is not yet allocated. It works on [windows](mcc_joint::dag::WINDOW).
//! Cost: for each pass, the edges of a window times its cycles, of which at most 96 are told apart.
//! Source: after Puppin, Stephenson, Amarasinghe, Martin and O'Reilly, *Adapting Convergent Scheduling Using Machine Learning*.

pub mod learn;
mod passes;
mod weights;

pub use passes::Pass;

use super::{Verdict, Verdicts, lower_bound};
use Pass::*;
use mcc_joint::dag::{Counts, Dag, Set, Timetable, reorder_windows};
use mcc_mir::{Function, Log};
use mcc_sched::Event;
use mcc_target::{Core, Registers, Target};
use weights::Weights;

/// The sequence that `make learn` found.
#[rustfmt::skip]
pub const LEARNED: &[Pass] = &[
    Pressure, Emphasis, SourceOrder, Pressure, Pressure, CriticalPath, Noise, CriticalPath,
    Pressure, Pressure, Pressure,
];

/// So many values too many, summed over the instructions, are taken to cost a cycle of spill code.
const EXCESS_FOR_A_CYCLE: usize = 2;

const MODEL: &str = "all orders, whatever registers they need, at fixed latencies";

/// Schedules every block of `function`.
pub fn schedule(function: &mut Function, target: &Target, log: &mut Log) {
    schedule_with(LEARNED, function, target, log);
}

/// The same with another sequence of `passes`.
pub fn schedule_with(passes: &[Pass], function: &mut Function, target: &Target, log: &mut Log) {
    let mut verdicts = Verdicts::default();
    reorder_windows(function, target.core, |dag| {
        let (core, supply) = (target.core, supply(&dag, target.registers));
        let lower_bound = lower_bound(&dag, core);
        let (timetable, steps, reason) = match unbeatable(&dag, core, supply, lower_bound) {
            Some(listed) => (listed, 0, "the list schedule meets the lower bound"),
            None => (converge(passes, &dag, core, supply), passes.len() as u64, "the passes favoured it"),
        };
        verdicts.add(
            dag.block(),
            Verdict { cycles: timetable.length() as u32, lower_bound, steps, model: MODEL },
        );
        record_picks(&dag, &timetable, reason, log);
        timetable.order
    });
    verdicts.record(log);
}

/// The registers for a window's own values. Where those that pass through leave too few, the allocator will spill some.
fn supply(dag: &Dag, registers: Registers) -> Counts {
    Counts::from_fn(|class| dag.supply(registers)[class].max(Registers::MINIMUM))
}

/// The list schedule by height, if it fits in the registers and meets `lower_bound`.
fn unbeatable(dag: &Dag, core: &Core, supply: Counts, lower_bound: u32) -> Option<Timetable> {
    let listed = Timetable::by_height(dag, core);
    (listed.length() <= lower_bound.into() && listed.order.excess(dag, supply) == 0).then_some(listed)
}

fn converge(passes: &[Pass], dag: &Dag, core: &Core, supply: Counts) -> Timetable {
    let present = Timetable::new(dag, core, |node, _| node);
    let mut weights = Weights::new(dag, present.length() as u32);
    let mut voter = passes::Voter::new(dag, core, supply);
    passes.iter().for_each(|&pass| voter.vote(pass, &mut weights));
    let preferred = weights.preferred_cycles();
    // The bits of a float that is not negative are in the order of its value.
    let eager = Timetable::new(dag, core, |node, cycle| (cycle, preferred[node].to_bits()));
    let eager_excess = eager.order.excess(dag, supply);
    if eager_excess == 0 {
        return eager;
    }
    let patient = Timetable::new(dag, core, |node, cycle| {
        (preferred[node].max(cycle as f32).to_bits(), preferred[node].to_bits())
    });
    let cost =
        |timetable: &Timetable, excess: usize| timetable.length() as usize * EXCESS_FOR_A_CYCLE + excess;
    if cost(&patient, patient.order.excess(dag, supply)) < cost(&eager, eager_excess) {
        patient
    } else {
        eager
    }
}

fn record_picks(dag: &Dag, timetable: &Timetable, reason: &'static str, log: &mut Log) {
    let (mut waiting, mut free_from) = (dag.instructions(), 0);
    for &node in &timetable.order.nodes()[1..dag.exit()] {
        let cycle = timetable.cycle(node) as u32;
        let rivals = waiting.iter().filter(|&other| other != node && dag.is_ready(other, waiting));
        log.record(|| Event::Picked {
            block: dag.block(),
            inst: dag.operation(node).id,
            cycle,
            stalled: cycle.saturating_sub(free_from),
            reason,
            rivals: rivals.map(|rival| dag.operation(rival).id).collect(),
        });
        (waiting, free_from) = (waiting - Set::of(node), cycle + 1);
    }
}
