//! The hot spots, and then for each function, the costliest first: its peak pressure, spills, misses, hot loops and distance to optimal, and
//! what `-O3` and the searches found.

use super::{
    COSTLY, FAINT, Link, Page, TITLE, at, bounds, counted, grouped, missed, pressure, rounded, spots,
};
use crate::model::{Block, Decision, Distance, Function, Loop, Missed, Report, Tally};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// A loop that took a smaller share of its function's cycles is not hot.
const HOT_SHARE: f64 = 0.02;
/// Without a run, this many loops of a function are shown.
const LIKELIEST_LOOPS: usize = 4;
/// How many lines about misses a function or a loop gets.
const MOST_MISSES: usize = 3;
/// How many blocks are listed that a search did not prove optimal.
const MOST_UNPROVED: usize = 4;
/// How many of a function's inlined copies are listed.
const MOST_COPIES: usize = 4;

/// The summary of every function in `report`.
pub fn summary(report: &Report, has_colour: bool) -> String {
    let mut page = Page::new(report, has_colour);
    spots::hot_spots(&mut page, report);
    if let Some(advice) = &report.advice {
        spots::advice(&mut page, report, advice);
        return page.text;
    }
    let mut functions: Vec<_> = report.functions.iter().collect();
    functions.sort_by_key(|function| Reverse(function.cycles));
    for function in functions {
        page.title(report, function);
        inlined_copies(&mut page, report, &function.name);
        describe(&mut page, function);
    }
    for name in
        report.removed_functions.iter().filter(|&name| report.inlined.iter().any(|it| it.name == *name))
    {
        page.line("");
        page.line(format_args!("{}  has only inlined copies", page.paint(TITLE, name)));
        inlined_copies(&mut page, report, name);
    }
    if let Some(lines) = distance_of_run(report) {
        page.line("");
        lines.into_iter().for_each(|line| page.line(page.paint(FAINT, line)));
    }
    page.text
}

fn inlined_copies(page: &mut Page, report: &Report, name: &str) {
    let copies = Vec::from_iter(report.inlined.iter().filter(|it| it.name == name));
    for it in copies.iter().take(MOST_COPIES) {
        let (cycles, share) = (counted(it.cycles, "cycle"), spots::share_of_run(report, it.cycles));
        page.line(format_args!(
            "  inlined into {}{}: {cycles}, {share} of the run",
            it.function,
            at(&it.place, &None)
        ));
    }
    page.more(copies.len(), MOST_COPIES, "call");
}

pub(super) fn describe(page: &mut Page, function: &Function) {
    for peak in &function.peaks {
        let text = pressure(peak, &function.place);
        page.line(format_args!(
            "  peak pressure: {}",
            if peak.live > peak.limit { page.paint(COSTLY, text) } else { text }
        ));
        page.link(Link::to_line(peak.place.as_ref()));
    }
    spills(page, function);
    misses(page, function);
    let loops = hot_loops(function);
    for hot in &loops {
        let has_twin = loops.iter().filter(|it| it.place == hot.place).count() > 1;
        describe_loop(page, function, hot, has_twin);
    }
    distance(page, function);
    tuning(page, function);
    searches(page, function);
    if let Some(reason) = function.fallbacks.first() {
        page.line(format_args!("  {}: {reason}", counted(function.fallbacks.len() as u64, "fallback")));
    }
}

fn spills(page: &mut Page, function: &Function) {
    let mut spilled: Vec<_> =
        function.variables.iter().filter(|it| it.spills.written + it.reloads.written > 0).collect();
    if spilled.is_empty() {
        return page.line("  no spills");
    }
    let weight = |tally: Tally| tally.executed.unwrap_or(tally.written.into());
    spilled.sort_by_key(|it| Reverse(weight(it.spills) + weight(it.reloads)));
    let titles = ["spilled", "stores", "loads", "stores run", "loads run"];
    let mut rows = vec![titles.map(String::from).to_vec()];
    for it in &spilled {
        let written = [it.spills, it.reloads].map(|tally| tally.written.to_string());
        let executed = [it.spills, it.reloads].into_iter().filter_map(|tally| tally.executed.map(grouped));
        rows.push([it.name.clone()].into_iter().chain(written).chain(executed).collect());
    }
    let columns = rows[1].len();
    rows[0].truncate(columns);
    page.table(2, &rows);
    page.link_each(
        spilled.iter().map(|it| Link { variable: Some(it.name.clone()), ..Link::default() }).collect(),
    );
}

/// Those of `all` that cost a noticeable share of `cycles`.
fn costly(all: &[Missed], cycles: f64) -> impl Iterator<Item = &Missed> {
    all.iter().take_while(move |it| it.misses.cycles as f64 > HOT_SHARE * cycles).take(MOST_MISSES)
}

/// The lines whose misses cost the function most.
fn misses(page: &mut Page, function: &Function) {
    let mut by_line = BTreeMap::<_, Vec<&Missed>>::new();
    for it in function.blocks.iter().flat_map(|block| &block.instructions) {
        by_line.entry(&it.place).or_default().extend(&it.misses);
    }
    let mut rows = Vec::new();
    for (place, all) in by_line {
        rows.extend(
            costly(&Missed::sum(all), function.cycles.unwrap_or(0) as f64).map(|it| (place, it.clone())),
        );
    }
    rows.sort_by_key(|(_, it)| Reverse(it.misses.cycles));
    for (place, it) in rows.iter().take(MOST_MISSES) {
        page.line(format_args!("  caches{}: {}", at(place, &function.place), page.paint(COSTLY, missed(it))));
        page.link(Link::to_line(place.as_ref()));
    }
}

/// The distance to optimal of the whole program, and its model.
pub(crate) fn distance_of_run(report: &Report) -> Option<[String; 2]> {
    let (distance, run) = report.distance.zip(report.run)?;
    let share = 100.0 * distance.cycles_left as f64 / run.cycles as f64;
    Some([
        format!("distance to optimal: {}, {share:.1}% of the run", gap(&distance)),
        format!("  among {}", distance.model),
    ])
}

fn gap(distance: &Distance) -> String {
    let &Distance { blocks, optimal, unproved, cycles_left, cycles_left_at_most, .. } = distance;
    let share = |count: u64| format!("{} ({}%)", grouped(count), 100 * count / blocks);
    let unproved = if unproved > 0 { format!(", {} unproved", share(unproved)) } else { String::new() };
    let most = format!(" (at most {})", grouped(cycles_left_at_most));
    let most = if cycles_left_at_most > cycles_left { &most } else { "" };
    let (blocks, left) = (counted(blocks, "executed block"), counted(cycles_left, "cycle"));
    format!("of {blocks}, {} optimal{unproved}; {left} left{most}", share(optimal))
}

/// The function's distance to optimal, and the block with most to gain.
fn distance(page: &mut Page, function: &Function) {
    let Some(distance) = &function.distance else { return };
    page.line(format_args!("  distance to optimal: {}", gap(distance)));
    let gain =
        |block: &Block| Some(block.runs? * block.optimum.map(|it| u64::from(it.cycles - it.best_found))?);
    if let Some((index, block)) = function.blocks.iter().enumerate().max_by_key(|it| gain(it.1))
        && distance.cycles_left > 0
        && let Some((optimum, runs)) = block.optimum.zip(block.runs)
    {
        let place = block.instructions.iter().rev().find_map(|it| it.place.clone());
        page.line(format_args!(
            "    most in a block{}: {} of {}, where {} would do",
            at(&place, &function.place),
            counted(runs, "run"),
            counted(optimum.cycles.into(), "cycle"),
            optimum.best_found
        ));
        page.link(Link::to_block(index, place.as_ref()));
    }
}

/// What `-O3` tried, and what became of each loop that it might have pipelined.
fn tuning(page: &mut Page, function: &Function) {
    let is_headline =
        |it: &&Decision| ["trials", "pipeline"].contains(&it.pass) && it.instructions.is_empty();
    let mut lines = Vec::from_iter(function.decisions.iter().filter(is_headline).map(|it| &it.text));
    // The copies of one loop often fare alike.
    lines.dedup();
    lines.into_iter().for_each(|line| page.line(format_args!("  {line}")));
}

/// For each model, how many blocks were proved optimal in it, and then the others.
fn searches(page: &mut Page, function: &Function) {
    let mut searches: Vec<_> = function.searches.iter().collect();
    searches.sort_by_key(|it| (it.pass, it.model, Reverse(it.cycles.saturating_sub(it.lower_bound))));
    for group in searches.chunk_by(|a, b| (a.pass, a.model) == (b.pass, b.model)) {
        let open = group.partition_point(|it| it.cycles > it.lower_bound);
        page.line(format_args!(
            "  {}: {} of {} proved optimal in {}, among {}",
            group[0].pass,
            group.len() - open,
            counted(group.len() as u64, "searched block"),
            counted(group.iter().map(|it| it.steps).sum(), "step"),
            group[0].model
        ));
        for it in group[..open].iter().take(MOST_UNPROVED) {
            let cycles = counted(it.cycles.into(), "cycle");
            page.line(format_args!("    b{}: best found {cycles}, lower bound {}", it.block, it.lower_bound));
        }
        page.more(open, MOST_UNPROVED, "block");
    }
}

fn hot_loops(function: &Function) -> Vec<&Loop> {
    let mut loops: Vec<_> = function.loops.iter().collect();
    let Some(all) = function.cycles else {
        loops.retain(|it| it.bounds.is_some());
        loops.sort_by(|a, b| b.frequency.total_cmp(&a.frequency));
        loops.truncate(LIKELIEST_LOOPS);
        return loops;
    };
    let cycles = |it: &Loop| it.measured_cycles.unwrap_or(0.0) * it.iterations.unwrap_or(0) as f64;
    // An outer loop is hot by its own code only.
    let own_cycles = |outer: &Loop| {
        let children = function
            .loops
            .iter()
            .filter(|it| it.depth == outer.depth + 1 && outer.blocks.contains(&it.blocks[0]));
        cycles(outer) - children.map(cycles).sum::<f64>()
    };
    loops.retain(|it| own_cycles(it) > HOT_SHARE * all as f64);
    loops.sort_by(|a, b| own_cycles(b).total_cmp(&own_cycles(a)));
    loops
}

/// Copies of one loop have the same line, so one that `has_twin` is also named by its label.
fn describe_loop(page: &mut Page, function: &Function, hot: &Loop, has_twin: bool) {
    let measured = hot.iterations.zip(hot.measured_cycles).map(|(iterations, cycles)| {
        let inner = if hot.bounds.is_none() { ", with its inner loops" } else { "" };
        format!(": {} of {} cycles{inner}", counted(iterations, "iteration"), rounded(cycles))
    });
    let label = if has_twin { format!(" ({})", function.block_name(hot.blocks[0])) } else { String::new() };
    page.line(format_args!(
        "  loop{}{label}{}",
        at(&hot.place, &function.place),
        measured.unwrap_or_default()
    ));
    page.link(Link::to_block(hot.blocks[0], hot.place.as_ref()));
    if let Some((iterations, cycles)) = hot.iterations.zip(hot.measured_cycles) {
        for it in costly(&hot.misses, iterations as f64 * cycles) {
            let each = rounded(it.misses.cycles as f64 / iterations as f64);
            page.line(format_args!("    {each} of those cycles are misses in {}", it.owner));
        }
    }
    if let Some(least) = &hot.bounds {
        let path = if hot.blocks.len() > 1 { "likeliest path" } else { "as scheduled" };
        page.line(format_args!("    {path}: {}", bounds(least)));
    }
}
