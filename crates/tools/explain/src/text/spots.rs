//! The answer to "why is it slow?": the costliest spots with their limits, the remarks, and the advice.

use super::{COSTLY, FAINT, Link, NAME, Page, TITLE, at, bounds, counted, grouped, missed, rounded, wait};
use crate::model::{Advice, Executed, Function, Place, Remark, Report, Spot, SpotKind};

/// A spot is shown if it has this share of the cycles of all spots.
const HOT_SHARE: f64 = 0.03;
const MOST_SPOTS: usize = 5;
/// How many of a spot's remarks, callers and instructions are shown.
const MOST_REMARKS: usize = 4;
const MOST_CALLERS: usize = 3;
const MOST_INSTRUCTIONS: usize = 60;

/// The spots that are worth showing, the costliest first.
pub(super) fn hot(report: &Report) -> impl Iterator<Item = &Spot> {
    let all: u64 = report.spots.iter().map(|spot| spot.cycles).sum();
    report.spots.iter().take(MOST_SPOTS).filter(move |it| it.cycles as f64 >= HOT_SHARE * all as f64)
}

/// The hot spots. Code that has no other view is listed too.
pub(super) fn hot_spots(page: &mut Page, report: &Report) {
    for spot in hot(report) {
        describe(page, report, spot);
        if spot.kind == SpotKind::Loop && !spot.is_compiled {
            listing(page, spot, MOST_INSTRUCTIONS);
        }
    }
}

pub(super) fn share_of_run(report: &Report, cycles: u64) -> String {
    format!("{:.0}%", 100.0 * cycles as f64 / report.run.map_or(cycles, |run| run.cycles).max(1) as f64)
}

/// As in "the loop at fir.c:13 in fir".
pub(super) fn name(spot: &Spot) -> String {
    let place =
        if spot.place.is_some() { at(&spot.place, &None) } else { format!(" at {:#x}", spot.address) };
    let home = match &spot.inlined_from {
        Some(source) => format!("{source}, inlined into {}", spot.function),
        None => spot.function.clone(),
    };
    match (spot.kind, &spot.callee) {
        (SpotKind::Loop, _) => format!("the loop{place} in {home}"),
        (_, Some(callee)) => format!("{callee}, called{place} in {home}"),
        _ => format!("{home}{place}, outside any loop"),
    }
}

/// The header of the compiled loop that `spot` is, if that is certain.
///
/// Spots know addresses and loops know blocks, but both are in the order of the code. So among those with
/// one line and one count, the first spot is the first loop, and so on.
fn header<'a>(report: &'a Report, spot: &Spot) -> Option<(&'a Function, usize)> {
    let mut namesakes = report.functions.iter().filter(|it| it.name == spot.function);
    let function = namesakes.find(|it| it.loops.iter().any(|it| it.place == spot.place))?;
    let loops = function.loops.iter().filter(|it| it.place == spot.place && it.iterations == Some(spot.runs));
    let mut headers = Vec::from_iter(loops.map(|it| it.blocks[0]));
    headers.sort_unstable();
    let is_alike = |it: &&Spot| {
        (it.kind, &it.function, &it.place, it.runs)
            == (SpotKind::Loop, &spot.function, &spot.place, spot.runs)
    };
    let spots = Vec::from_iter(report.spots.iter().filter(is_alike));
    let earlier = spots.iter().filter(|it| it.address < spot.address).count();
    (spot.kind == SpotKind::Loop && spots.len() == headers.len()).then(|| (function, headers[earlier]))
}

/// A link to `place`, in the code of `function`.
fn link_within(function: &str, place: Option<&Place>) -> Link {
    Link { function: Some(function.into()), place: place.cloned(), ..Link::default() }
}

pub(super) fn describe(page: &mut Page, report: &Report, spot: &Spot) {
    page.line("");
    let share = share_of_run(report, spot.cycles);
    // Copies of one loop have the same name, and are told apart by their labels.
    let has_twin = hot(report).filter(|it| name(it) == name(spot)).count() > 1;
    let header = header(report, spot);
    let label = match header {
        Some((function, block)) if has_twin => format!(" ({})", function.block_name(block)),
        _ => String::new(),
    };
    page.line(format_args!(
        "{} {}{label}",
        page.paint(COSTLY, format_args!("{share} of the run:")),
        page.paint(TITLE, name(spot))
    ));
    page.link(Some(Link {
        block: header.map(|it| it.1),
        ..link_within(&spot.function, spot.place.as_ref())
    }));
    if spot.kind != SpotKind::Call {
        page.line(format_args!("  It is limited by {}.", spot.limit.text));
    }
    let runs = counted(spot.runs, if spot.kind == SpotKind::Loop { "iteration" } else { "call" });
    let each = rounded(spot.cycles as f64 / spot.runs.max(1) as f64);
    let percent = |cycles: u64| (100.0 * cycles as f64 / spot.cycles as f64).round();
    let shown = spot.causes.iter().filter(|it| percent(it.cycles) > 0.0);
    let causes = Vec::from_iter(shown.map(|it| format!("{}% {}", percent(it.cycles), phrase(it.cause))));
    page.line(format_args!("  {runs} of {each} cycles: {}", causes.join(", ")));
    if spot.kind == SpotKind::Function || !spot.is_compiled {
        for caller in spot.callers.iter().take(MOST_CALLERS) {
            let (times, place) = (counted(caller.count, "time"), at(&caller.place, &spot.place));
            page.line(format_args!("  {} is called {times} from {}{place}", spot.function, caller.function));
            page.link(Some(link_within(&caller.function, caller.place.as_ref())));
        }
    }
    let mut remarks = Vec::from_iter(spot.remarks.iter().map(|&index| &report.remarks[index]));
    remarks.sort_by_key(|it| it.is_done);
    for remark in remarks.iter().take(MOST_REMARKS) {
        page.line(page.paint(FAINT, format_args!("  {}", sentence(remark, spot))));
        page.link(Some(link_within(&spot.function, Some(&remark.place))));
    }
    if remarks.len() > MOST_REMARKS {
        page.line(page.paint(
            FAINT,
            format_args!("  and {} more; `--remarks` has them all", remarks.len() - MOST_REMARKS),
        ));
    }
}

fn phrase(cause: &str) -> &str {
    match cause {
        "issue" => "issuing",
        "spill" => "issuing spill code",
        "call" => "in the call, with all that it calls",
        "miss" => "cache misses",
        "alu" => "waiting for an ALU",
        "load" => "waiting for loads",
        "store" => "waiting for stores",
        "multiply" => "waiting for products",
        "float" => "waiting for the FPU",
        "divide" => "dividing",
        "taken_branch" => "taken branches",
        "misprediction" => "mispredictions",
        "fetch" => "fetching",
        "completion" => "completing in order",
        _ => cause,
    }
}

fn sentence(remark: &Remark, spot: &Spot) -> String {
    let place = at(&Some(remark.place.clone()), &spot.place);
    format!("{}, {}", place.trim_start_matches(" at "), words(remark))
}

fn words(remark: &Remark) -> String {
    let home = Some(remark.place.clone());
    let labels =
        remark.labels.iter().map(|it| format!("; {} is `{}`{}", it.text, it.source, at(&it.place, &home)));
    format!("`{}`: {}{}", remark.source, remark.text, labels.collect::<String>())
}

/// The instructions of `spot`, or the first so many.
pub(super) fn listing(page: &mut Page, spot: &Spot, most: usize) {
    if let Some(least) = &spot.bounds {
        page.line(format_args!("  likeliest path: {}", bounds(least)));
    }
    let width = spot.code.iter().map(|it| grouped(it.runs).len()).max().unwrap_or(0);
    for it in spot.code.iter().take(most) {
        let line = it.place.as_ref().map(|place| format!("line {}", place.line)).unwrap_or_default();
        let start = format!("    {:#x}  {line:9} {:>width$}", it.address, grouped(it.runs));
        page.line(format_args!(
            "{}  {:32} {}",
            page.paint(FAINT, start),
            it.text,
            page.paint(COSTLY, costs(it))
        ));
    }
    page.more(spot.code.len(), most, "instruction");
}

fn costs(it: &Executed) -> String {
    let stall = it.wait.iter().filter(|it| it.stall > 0).map(wait);
    // Less than a cycle in ten runs is not worth a mention.
    let is_notable = |cycles: u64| cycles * 10 >= it.runs;
    let misses = it.misses.first().filter(|it| is_notable(it.misses.cycles)).map(missed);
    let wrong = is_notable(it.mispredicted_cycles)
        .then(|| format!("mispredictions cost {}", counted(it.mispredicted_cycles, "cycle")));
    stall.chain(misses).chain(wrong).collect::<Vec<_>>().join("; ")
}

/// Every remark; after a run, those on code that ran, the costliest first.
pub fn remarks(report: &Report, has_colour: bool) -> String {
    let mut page = Page::new(report, has_colour);
    list_remarks(&mut page, report);
    page.text
}

pub(super) fn list_remarks(page: &mut Page, report: &Report) {
    // The costliest spot of each remark.
    let mut homes = vec![None; report.remarks.len()];
    for spot in &report.spots {
        for &index in &spot.remarks {
            homes[index].get_or_insert(&spot.function);
        }
    }
    for (remark, home) in report.remarks.iter().zip(homes).filter(|(it, _)| it.cycles != Some(0)) {
        let share =
            remark.cycles.map(|cycles| format!("{:>4}  ", share_of_run(report, cycles))).unwrap_or_default();
        let kind = if remark.is_done { page.paint(FAINT, "done  ") } else { page.paint(COSTLY, "missed") };
        let copy =
            remark.callers.last().map(|it| format!(" (inlined at line {})", it.line)).unwrap_or_default();
        page.line(format_args!(
            "{share}{kind}  {}:{}{copy}, {}",
            remark.place.file,
            remark.place.line,
            words(remark)
        ));
        page.link(Some(Link {
            function: home.cloned(),
            place: Some(remark.place.clone()),
            ..Link::default()
        }));
    }
}

pub(super) fn advice(page: &mut Page, report: &Report, all: &[Advice]) {
    page.line("");
    let before = report.run.map_or(0, |run| run.cycles);
    let has_any = all.iter().any(|it| it.cycles.is_some());
    let title =
        if has_any { "Advice, each piece measured alone" } else { "No advice: nothing that was tried helps" };
    page.line(page.paint(TITLE, title));
    for it in all {
        let Some(saved) = it.cycles.map(|after| before - after) else {
            page.line(page.paint(FAINT, format_args!("  not {}: {}", it.change, it.note)));
            continue;
        };
        let (cycles, share) = (counted(saved, "cycle"), share_of_run(report, saved));
        page.line(format_args!("  {} saves {cycles}, {share} of the run", page.paint(NAME, &it.change)));
        for edit in &it.edits {
            page.line(format_args!("    {}:{}: {}", edit.place.file, edit.place.line, edit.text.trim()));
            page.link(Link::to_line(Some(&edit.place)));
        }
        if !it.note.is_empty() {
            page.line(format_args!("    {}", it.note));
        }
    }
}
