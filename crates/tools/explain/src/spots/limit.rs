//! Names what limits a spot: the greatest of its measured causes, made exact by its bounds and the optimiser's log.

use crate::model::{Executed, Limit, Missed, Remark, Spot, SpotKind};
use crate::text::{at, rounded};
use mcc_sim::Listed;
use mcc_source::format::{counted, grouped};
use mcc_target::Origin;
use mcc_timing::Stall;

/// A loop's first iteration is timed with the code before it, so its cycles may be a little under a bound.
pub const TOLERANCE: f64 = 1.03;
/// A chain or a pipe is the limit if its bound is this share of an iteration.
const BINDING: f64 = 0.6;
/// Issuing is nearly always the greatest cause, so another is named if it has this share of the cycles.
const NOTABLE: f64 = 0.25;
/// The same for spill code, or for invariant loads, by instructions run.
const NOTABLE_LOADS: f64 = 0.15;
const NOTABLE_MOVES: f64 = 0.1;
/// With fewer trips than this for each entry, a loop is short.
const SHORT: f64 = 9.0;
/// A function is limited by its calls if there are this many, and each takes fewer cycles than that.
const MANY_CALLS: u64 = 100;

const WAITS: [&str; 6] = ["alu", "load", "multiply", "float", "store", "completion"];

pub fn of_call() -> Limit {
    Limit { cause: "call", text: "the library's own work".into() }
}

/// How values pass through memory on a loop's likeliest path.
#[derive(Clone, Copy, Default)]
pub struct Flows {
    /// Whether its longest chain does.
    pub is_through_memory: bool,
    /// A load from where the iteration before has been, as an index into its code, and whether that stored there.
    pub repeated_load: Option<(u32, bool)>,
}

/// The `remarks` are those on what most iterations of a loop run.
pub fn of(spot: &Spot, listed: &[&Listed], remarks: &[&Remark], flows: Flows) -> Limit {
    let share = |names: &[&str]| {
        let cycles: u64 = spot.causes.iter().filter(|it| names.contains(&it.cause)).map(|it| it.cycles).sum();
        cycles as f64 / spot.cycles as f64
    };
    let runs_of = |is_wanted: &dyn Fn(&Listed) -> bool| -> u64 {
        spot.code.iter().zip(listed).filter(|(_, it)| is_wanted(it)).map(|(it, _)| it.runs).sum()
    };
    let each = |count: u64| rounded(count as f64 / spot.runs.max(1) as f64);
    let unit = if spot.kind == SpotKind::Loop { "an iteration" } else { "a call" };
    let instructions = runs_of(&|_| true);
    let spill_code = runs_of(&|it| matches!(it.origin, Some(Origin::Spill | Origin::Reload)));
    let moves = runs_of(&|it| it.origin == Some(Origin::Copy));
    let moves = if moves as f64 >= NOTABLE_MOVES * instructions as f64 {
        format!(", with {} to move values between registers", each(moves))
    } else {
        String::new()
    };
    let stalls: [(&str, &[&str]); 6] = [
        ("misses", &["miss"]),
        ("mispredictions", &["misprediction"]),
        ("division", &["divide"]),
        ("branches", &["taken_branch", "fetch"]),
        ("other", &["misaligned"]),
        ("waits", &WAITS),
    ];
    let greatest = stalls.into_iter().max_by(|a, b| share(a.1).total_cmp(&share(b.1)));
    let cause = greatest.filter(|it| share(it.1) >= NOTABLE).map_or("instructions", |it| it.0);
    let worst = |weight: &dyn Fn(&Executed, &Listed) -> u64| {
        let found = spot.code.iter().zip(listed).max_by_key(|(it, listed)| weight(it, listed));
        found.map(|(it, _)| format!("`{}`{}", it.text, at(&it.place, &spot.place))).unwrap_or_default()
    };
    let is_called_often =
        spot.kind == SpotKind::Function && spot.runs >= MANY_CALLS && spot.cycles < spot.runs * MANY_CALLS;
    let per_iteration = spot.cycles as f64 / spot.runs.max(1) as f64;
    let bounds = spot.bounds.as_ref();
    let reloaded = remarks.iter().filter(|it| !it.is_done && it.pass == "hoist").count() as u64;
    let obstacles_matter =
        cause == "waits" || (reloaded * spot.runs) as f64 >= NOTABLE_LOADS * instructions as f64;

    let (cause, text) = match cause {
        "misses" => {
            let all = Missed::sum(spot.code.iter().flat_map(|it| &it.misses));
            let most = worst(&|it, _| it.misses.iter().map(|it| it.misses.cycles).sum());
            (cause, format!("cache misses, most in {} and at {most}", all[0].owner))
        }
        "division" => {
            let most = worst(&|it, listed| {
                it.runs * u64::from(Stall::waiting_for(listed.instruction.opcode.class()) == Stall::Divide)
            });
            (cause, format!("division, as in {most}"))
        }
        "other" => (cause, "accesses that are not aligned".into()),
        _ if is_called_often => {
            let is_recursive = spot.callers.first().is_some_and(|it| it.function == spot.function);
            (
                "calls",
                format!("how often it is called{}", if is_recursive { ", mostly by itself" } else { "" }),
            )
        }
        "mispredictions" => (
            cause,
            format!(
                "mispredicted branches, most at {}{}",
                worst(&|it, _| it.mispredicted_cycles),
                shortness(spot)
            ),
        ),
        _ if spill_code as f64 >= NOTABLE_LOADS * instructions as f64 => (
            "spills",
            format!(
                "too few registers: {} of its {} instructions {unit} are spills and reloads",
                each(spill_code),
                each(instructions)
            ),
        ),
        _ if let Some(text) = overlap(spot, remarks).filter(|_| obstacles_matter) => ("overlap", text),
        _ if let Some(text) = reloads(spot, remarks).filter(|_| obstacles_matter) => ("reloads", text),
        _ if let Some(bounds) = bounds.filter(|it| {
            it.latency >= BINDING * per_iteration && it.latency >= it.issue_slots.max(it.pipes)
        }) =>
        {
            let through = if flows.is_through_memory { ", which passes through memory" } else { "" };
            let cycles = rounded(bounds.latency);
            (
                "chain",
                format!(
                    "a chain of {cycles} cycles from each iteration to the next{through}{}{}",
                    longest_wait(spot),
                    shortness(spot)
                ),
            )
        }
        "waits" => (cause, format!("waiting for results{}{}", longest_wait(spot), shortness(spot))),
        "branches" => (cause, format!("the cost of taken branches{}", shortness(spot))),
        _ if let Some(bounds) =
            bounds.filter(|it| it.pipes >= BINDING * per_iteration && it.pipes > it.issue_slots) =>
        {
            (
                "pipe",
                format!("pipe {}, which has {} cycles of work {unit}", bounds.busiest, rounded(bounds.pipes)),
            )
        }
        _ => (
            "instructions",
            format!("the number of instructions, {} {unit}{moves}{}", each(instructions), shortness(spot)),
        ),
    };
    let repeated =
        flows.repeated_load.filter(|_| ["instructions", "pipe", "waits", "chain"].contains(&cause));
    Limit { cause, text: text + &repeated.map(|load| repetition(spot, load)).unwrap_or_default() }
}

fn repetition(spot: &Spot, (index, was_stored): (u32, bool)) -> String {
    let Executed { text, place, .. } = &spot.code[index as usize];
    let what = if was_stored { "stored" } else { "loaded" };
    format!("; `{text}`{} loads from where the iteration before has {what}", at(place, &spot.place))
}

/// What the optimiser said of a store that it had to allow for.
fn overlap(spot: &Spot, remarks: &[&Remark]) -> Option<String> {
    let mut obstacles = remarks.iter().filter(|it| !it.is_done && ["hoist", "overlap"].contains(&it.pass));
    obstacles.find_map(|remark| {
        let store = remark.labels.iter().find(|it| it.text == "the store")?;
        let load = remark.labels.iter().find(|it| it.text == "the load");
        let (source, place) =
            load.map_or((&remark.source, Some(remark.place.clone())), |it| (&it.source, it.place.clone()));
        let outcome = if load.is_some() {
            "which must wait for it"
        } else {
            "which is loaded again in every iteration"
        };
        Some(format!(
            "a possible overlap: the store `{}`{} may change `{source}`{}, {outcome}",
            store.source,
            at(&store.place, &spot.place),
            at(&place, &spot.place)
        ))
    })
}

/// The same, for invariant loads that stayed for another reason.
fn reloads(spot: &Spot, remarks: &[&Remark]) -> Option<String> {
    let remark = remarks.iter().find(|it| !it.is_done && it.pass == "hoist")?;
    let reason = remark.text.split_once(": ")?.1;
    Some(format!(
        "loading `{}`{} again in every iteration, since {reason}",
        remark.source,
        at(&Some(remark.place.clone()), &spot.place)
    ))
}

fn longest_wait(spot: &Spot) -> String {
    let waits = spot.code.iter().filter_map(|it| it.wait.as_ref()).filter(|wait| wait.stall > 0);
    let longest = waits
        .max_by_key(|wait| wait.stall)
        .and_then(|wait| Some((wait.stall, &spot.code[wait.producer? as usize])));
    longest.map_or_else(String::new, |(stall, it)| {
        format!(
            "; the longest wait is {} for `{}`{}",
            counted(stall.into(), "cycle"),
            it.text,
            at(&it.place, &spot.place)
        )
    })
}

fn shortness(spot: &Spot) -> String {
    let trips = spot.runs as f64 / spot.entries.max(1) as f64;
    if spot.kind == SpotKind::Loop && trips < SHORT {
        format!(
            "; it is entered {} times, for only {} iterations on average",
            grouped(spot.entries),
            rounded(trips)
        )
    } else {
        String::new()
    }
}
