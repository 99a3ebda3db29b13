//! Two builds side by side: where their cycles differ, by function and by loop, and the code of each.

use super::spots::name;
use super::{FAINT, Page, TITLE, counted, grouped, rounded};
use crate::model::{Report, Spot, SpotKind};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// How many functions are listed, for how many the loops and the code follow, and how much of those.
const MOST_FUNCTIONS: usize = 10;
const MOST_DETAILED: usize = 2;
const MOST_LOOPS: usize = 3;
const MOST_INSTRUCTIONS: usize = 48;
const COLUMN: usize = 44;

/// What differs between the runs of `reports`, which go by `labels`.
pub fn difference(reports: [&Report; 2], labels: [&str; 2], has_colour: bool) -> String {
    let mut page = Page { has_colour, ..Page::default() };
    let cycles = reports.map(|report| report.run.map_or(0, |run| run.cycles));
    for (side, letter) in ["A", "B"].into_iter().enumerate() {
        let instructions = counted(reports[side].run.map_or(0, |run| run.instructions), "instruction");
        page.line(format_args!(
            "{letter}: {}: {}, {instructions}",
            labels[side],
            counted(cycles[side], "cycle")
        ));
        reports[side].note.iter().for_each(|note| page.line(format_args!("   note: {note}")));
    }
    page.line(format_args!("B takes {:.3} of A's cycles", cycles[1] as f64 / cycles[0].max(1) as f64));
    if reports[0].output != reports[1].output
        || reports[0].run.map(|it| it.status) != reports[1].run.map(|it| it.status)
    {
        page.line("note: the two differ in their output or their exit status");
    }

    // No cycle counts twice: a function's total leaves out its callees.
    let mut by_function = BTreeMap::<&str, ([u64; 2], [Vec<&Spot>; 2])>::new();
    for (side, report) in reports.into_iter().enumerate() {
        for spot in report.spots.iter().filter(|it| it.kind != SpotKind::Call) {
            let (totals, spots) = by_function.entry(&spot.function).or_default();
            totals[side] += spot.cycles;
            spots[side].push(spot);
        }
        for (name, cycles) in &report.library {
            by_function.entry(name).or_default().0[side] += cycles;
        }
    }
    let mut functions =
        Vec::from_iter(by_function.iter().map(|(&name, (totals, sides))| (name, *totals, sides)));
    functions.retain(|(_, [a, b], _)| a != b);
    functions.sort_by_key(|(_, [a, b], _)| Reverse(a.abs_diff(*b)));
    let mut rows = vec![["function", "A", "B", "B - A"].map(String::from).to_vec()];
    for &(name, [a, b], _) in functions.iter().take(MOST_FUNCTIONS) {
        rows.push(vec![
            name.into(),
            grouped(a),
            grouped(b),
            format!("{}{}", if b < a { "-" } else { "+" }, grouped(a.abs_diff(b))),
        ]);
    }
    if rows.len() > 1 {
        page.line("");
        page.table(0, &rows);
    }
    let has_code = |sides: &[Vec<&Spot>; 2]| sides.iter().any(|spots| !spots.is_empty());
    for (name, _, sides) in functions.into_iter().filter(|it| has_code(it.2)).take(MOST_DETAILED) {
        page.line("");
        page.line(page.paint(TITLE, name));
        details(&mut page, sides);
    }
    page.text
}

fn details(page: &mut Page, sides: &[Vec<&Spot>; 2]) {
    for (letter, spots) in ["A", "B"].into_iter().zip(sides) {
        if spots.is_empty() {
            page.line(format_args!("  {letter}: it was inlined, is not there or did not run"));
        }
        for spot in spots.iter().take(MOST_LOOPS).filter(|it| it.cycles * 20 >= spots[0].cycles) {
            let each = rounded(spot.cycles as f64 / spot.runs.max(1) as f64);
            page.line(format_args!(
                "  {letter}: {}: {} cycles, {} runs of {each}",
                name(spot),
                grouped(spot.cycles),
                grouped(spot.runs)
            ));
            page.line(page.paint(FAINT, format_args!("     limited by {}", spot.limit.text)));
        }
    }
    let code = sides.each_ref().map(|spots| spots.first().map_or(&[][..], |spot| &spot.code));
    let longest = code[0].len().max(code[1].len());
    page.line(page.paint(FAINT, format_args!("    {:COLUMN$}{}", "A's costliest", "B's costliest")));
    for index in 0..longest.min(MOST_INSTRUCTIONS) {
        let [a, b] = code.map(|code| {
            match code.get(index).map(|it| (&it.text, it.wait.as_ref().map_or(0, |wait| wait.stall))) {
                Some((text, 0)) => text.clone(),
                Some((text, stall)) => format!("{text}  (stalls {stall})"),
                None => String::new(),
            }
        });
        page.line(format_args!("    {a:COLUMN$}{b}"));
    }
    if longest > MOST_INSTRUCTIONS {
        page.line(page.paint(FAINT, "    ..."));
    }
}
