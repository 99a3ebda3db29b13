//! The code of one source line: when each instruction issues, what it waits for, and why it is where it is.

use super::{COSTLY, FAINT, NAME, Page, counted, missed, origin, source_line, spots, wait};
use crate::model::{Decision, Function, Instruction, Pick, Place, Report, Spot};
use std::collections::{BTreeMap, BTreeSet};

/// An instruction's misses are listed for at most this many variables.
const MOST_OWNERS: usize = 3;

/// Everything about the instructions of `place`, or a message if it has none.
pub fn line(report: &Report, place: &Place, has_colour: bool) -> Result<String, String> {
    let mut page = Page::new(report, has_colour);
    let is_here = |it: &&Instruction| it.place.as_ref() == Some(place);
    let functions: Vec<_> =
        report.functions.iter().filter(|it| instructions(it).any(|it| is_here(&it))).collect();
    if functions.is_empty() {
        // Code that mcc did not compile is known only as far as it ran.
        let is_here = |spot: &&Spot| spot.code.iter().any(|it| it.place.as_ref() == Some(place));
        for spot in report.spots.iter().filter(is_here) {
            spots::describe(&mut page, report, spot);
            spots::listing(&mut page, spot, usize::MAX);
        }
        return if report.spots.iter().any(|it| is_here(&it)) {
            Ok(page.text)
        } else {
            Err(no_code(report, place))
        };
    }
    page.line("");
    page.line(format_args!(
        "{}:{}: {}",
        place.file,
        place.line,
        page.paint(NAME, source_line(report, place).trim())
    ));
    for function in functions {
        page.title(report, function);
        let index_of_code = Index::new(function);
        for (index, block) in
            function.blocks.iter().enumerate().filter(|it| it.1.instructions.iter().any(|it| is_here(&it)))
        {
            let name = function.block_name(index);
            let runs = block.runs.map(|runs| format!(", run {}", counted(runs, "time"))).unwrap_or_default();
            page.line(page.paint(FAINT, format_args!("  {name}, at loop depth {}{runs}", block.loop_depth)));
            block
                .instructions
                .iter()
                .filter(is_here)
                .for_each(|it| describe(&mut page, report, &index_of_code, it));
        }
    }
    Ok(page.text)
}

/// A function's instructions, and the decisions about each, by its number.
pub(super) struct Index<'a> {
    by_id: BTreeMap<u32, &'a Instruction>,
    decisions: BTreeMap<u32, Vec<&'a Decision>>,
}

impl Index<'_> {
    pub(super) fn new(function: &Function) -> Index<'_> {
        let mut decisions = BTreeMap::<_, Vec<_>>::new();
        for decision in &function.decisions {
            if let Some(&id) = decision.instructions.first() {
                decisions.entry(id).or_default().push(decision);
            }
        }
        Index { by_id: instructions(function).map(|it| (it.id, it)).collect(), decisions }
    }
}

pub(super) fn instructions(function: &Function) -> impl Iterator<Item = &Instruction> {
    function.blocks.iter().flat_map(|block| &block.instructions)
}

fn no_code(report: &Report, place: &Place) -> String {
    let places = report.functions.iter().flat_map(instructions).filter_map(|it| it.place.as_ref());
    let lines: BTreeSet<_> = places.filter(|it| it.file == place.file).map(|it| it.line).collect();
    let near = lines.range(..place.line).next_back().into_iter().chain(lines.range(place.line..).next());
    let near: Vec<_> = near.map(u32::to_string).collect();
    let advice = if near.is_empty() { String::new() } else { format!("; try line {}", near.join(" or ")) };
    let which = if report.functions.is_empty() { " that ran" } else { "" };
    format!("no instruction{which} comes from {}:{}{advice}", place.file, place.line)
}

pub(super) fn describe(page: &mut Page, report: &Report, index: &Index, it: &Instruction) {
    let Index { by_id, decisions } = index;
    let quote = |id: u32| {
        let line = by_id[&id].place.as_ref().filter(|&place| Some(place) != it.place.as_ref());
        format!(
            "`{}`{}",
            one_line(by_id[&id]),
            line.map(|place| format!(" (line {})", place.line)).unwrap_or_default()
        )
    };
    let style = if it.owner.is_some() { COSTLY } else { FAINT };
    let origin = origin(it).map(|text| page.paint(style, format_args!("  {text}"))).unwrap_or_default();
    let pipe = &report.pipes[it.pipe];
    page.line(format_args!("    cycle {:<3} {pipe:3} {}{origin}", it.cycle, page.paint(NAME, one_line(it))));
    if let Some(why) = &it.wait {
        let text = wait(why) + &why.producer.map(|id| format!(": {}", quote(id))).unwrap_or_default();
        page.line(format_args!("        {}", if why.stall > 0 { page.paint(COSTLY, text) } else { text }));
    }
    for misses in it.misses.iter().filter(|it| it.misses.cycles > 0).take(MOST_OWNERS) {
        page.line(format_args!("        {}", page.paint(COSTLY, missed(misses))));
    }
    for Pick { pass, reason, rivals, overtaken_by, .. } in &it.picks {
        if let Some(&(other, reason)) = overtaken_by.first() {
            page.line(format_args!("        {pass}: first chose {} instead: {reason}", quote(other)));
        }
        let over = rivals.iter().take(2).map(|&rival| quote(rival)).collect::<Vec<_>>().join(", ");
        let over = if over.is_empty() { over } else { format!(" over {over}") };
        page.line(page.paint(FAINT, format_args!("        {pass}: picked it{over}: {reason}")));
    }
    for decision in decisions.get(&it.id).into_iter().flatten() {
        page.line(format_args!("        {}: {}", decision.pass, decision.text));
    }
}

fn one_line(instruction: &Instruction) -> String {
    instruction.text.join("; ").split_whitespace().collect::<Vec<_>>().join(" ")
}
