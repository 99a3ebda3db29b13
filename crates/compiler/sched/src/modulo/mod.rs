//! Software pipelining: a trip of a loop starts before the last one has finished.
//!
//! A trip starts every *interval* cycles, so one that takes longer is cut into *stages*. The *kernel*
//! runs every stage at once, each for a different trip. With the stages A and B:
//!
//! ```text
//! do { A; B; } while (more);      becomes      A;                        prologue
//!                                              while (more) { B; A; }    kernel
//!                                              B;                        epilogue
//! ```
//!
//! The loop's test is in the first stage, so a trip starts only when it is known to happen. Nothing is
//! speculated, and the number of trips need not be known. No value lives longer than one interval, so
//! the kernel needs neither rotating registers nor moves; unrolling first makes room for longer lives.
//!
//! | Module | Does |
//! |---|---|
//! | `body` | Finds a loop of one block, and gives each value one register |
//! | `dependences` | What must wait for what, and how many trips apart |
//! | `search` | Fits a trip into an interval |
//! | `expand` | Writes the prologue, the kernel and the epilogue |
//! | `kernels` | Keeps the scheduler after allocation from undoing the work |
//!
//! Needs: SSA form.
//! Ensures: the kernel's values fit the registers, and the core's model times it faster than the old order.
//! Source: Rau, *Iterative Modulo Scheduling*; the limit on lives is from Lam, *Software Pipelining*.

mod body;
mod dependences;
mod expand;
mod kernels;
mod search;

pub use kernels::Kernels;

use crate::Event;
use body::Body;
use dependences::Dependences;
use mcc_ir::Site;
use mcc_mir::{Block, Function, Liveness, Log};
use mcc_target::{PerClass, RegClass, Target};
use mcc_timing::Scoreboard;
use search::Timetable;

/// Each stage adds a copy of the loop to the code.
const MOST_STAGES: i32 = 3;
/// A kernel must save this share of the old order's cycles.
const LEAST_GAIN: f32 = 0.03;
/// What entering and leaving a pipeline is taken to cost, in cycles.
const OVERHEAD: f32 = 2.0;
/// A shorter loop would mostly fill and drain the pipeline.
const FEWEST_TRIPS: f32 = 2.5;
/// A search takes time in proportion to its interval, and so long a trip has little to gain.
const LONGEST_TRIP: f32 = 1024.0;
/// How many intervals are tried, from the least that could work up to the old order's.
const ATTEMPTS: i32 = 6;

/// Pipelines the loops of one block that gain from it. A core with a window overlaps trips by itself.
/// Returns the place of each such loop's test, with its cycles a trip before and after, or why it stays as it was.
pub fn pipeline(
    function: &mut Function,
    target: &Target,
    log: &mut Log,
) -> Vec<(Site, Result<[f32; 2], &'static str>)> {
    if target.core.window().is_some() || function.calls_returns_twice {
        return Vec::new();
    }
    let headers: Vec<Block> =
        function.blocks.keys().filter(|&block| body::ends(function, block).is_some()).collect();
    if headers.is_empty() {
        return Vec::new();
    }
    let liveness = Liveness::new(function, &function.cfg());
    let pointers = expand::Pointers::new(function);
    let mut outcomes = Vec::new();
    for header in headers {
        let planned = Body::new(function, header, &liveness).and_then(|body| {
            let (timetable, cycles) = plan(function, &body, target, log)?;
            Ok((body, timetable, cycles))
        });
        outcomes.push((
            function[header].terminator().site,
            planned.as_ref().map(|it| it.2).map_err(|&reason| reason),
        ));
        match planned {
            Ok((body, timetable, _)) => expand::expand(function, &body, &timetable, &pointers, log),
            Err(reason) => log.record(|| Event::NotPipelined(header, reason)),
        }
    }
    outcomes
}

/// The fastest timetable that fits the registers, with the cycles a trip before and after; or why there is none.
fn plan(
    function: &Function,
    body: &Body,
    target: &Target,
    log: &mut Log,
) -> Result<(Timetable, [f32; 2]), &'static str> {
    let time = |order: &[usize]| {
        Scoreboard::new(target.core, body.insts.len())
            .cycles_a_trip(order.iter().map(|&node| &body.operations[node]))
    };
    let before = time(&Vec::from_iter(0..body.insts.len()));
    if before > LONGEST_TRIP {
        return Err("its trip is too long");
    }
    let trips = function[body.header].frequency / function[body.exit].frequency.max(f32::MIN_POSITIVE);
    if trips < FEWEST_TRIPS {
        return Err("it is expected to make too few trips");
    }
    // The last trip overlaps nothing.
    let limit = (before * (1.0 - LEAST_GAIN)).min(before - OVERHEAD / (trips - 1.0).max(f32::MIN_POSITIVE));
    let dependences = Dependences::new(body, target.core);
    let least = search::least_interval(body, &dependences, target.core, limit as i32)
        .ok_or("its pipes or a recurrence allow no shorter trip")?;

    let (mut best, mut reason) = (None::<(f32, Timetable)>, "no shorter trip was found");
    let stride = ((limit as i32 - least) / ATTEMPTS + 1) as usize;
    for interval in (least..=limit as i32).step_by(stride) {
        if best.as_ref().is_some_and(|best| best.0 <= interval as f32) {
            break;
        }
        for timetable in search::timetables(body, &dependences, target.core, interval) {
            let order = timetable.kernel();
            let cycles = time(&order);
            let needed = pressure(function, body, &timetable, &order);
            if RegClass::ALL.into_iter().any(|class| needed[class] > target.registers.count(class) as i32) {
                reason = "a shorter trip needs more registers than there are";
            } else if cycles <= best.as_ref().map_or(limit, |best| best.0 - f32::EPSILON) {
                best = Some((cycles, timetable));
            }
        }
    }
    let (cycles, timetable) = best.ok_or(reason)?;
    let (stages, least) = (timetable.stages() as u32, least as u32);
    log.record(|| Event::Pipelined { block: body.header, stages, cycles, before, least });
    Ok((timetable, [before, cycles]))
}

/// The most values that the kernel holds at once, of those that the loop reads or writes.
fn pressure(function: &Function, body: &Body, timetable: &Timetable, order: &[usize]) -> PerClass<i32> {
    let mut live = vec![false; body.insts.len()];
    for &(node, _) in body.results.iter().filter(|result| timetable.stage(result.0) == 0) {
        live[node] = true;
    }
    let class =
        |node: usize| body.insts[node].defined().next().map_or(RegClass::Int, |vreg| function[vreg].class);
    // The first pass round finds what is live at the branch.
    body.live_before(order, &mut live);
    let mut count = body.invariants;
    for (node, &is_live) in live.iter().enumerate() {
        count[class(node)] += i32::from(is_live);
    }
    let mut peak = count;
    for &node in order.iter().rev() {
        count[class(node)] -= i32::from(std::mem::take(&mut live[node]));
        for source in body.sources(node) {
            count[class(source)] += i32::from(!std::mem::replace(&mut live[source], true));
        }
        peak = PerClass::from_fn(|class| peak[class].max(count[class]));
    }
    peak
}
