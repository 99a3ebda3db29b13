//! Every answer, ready for a page to show when its subject is selected.

use super::{Page, line, spots, summary, variable};
use crate::model::{Function, Instruction, Place, Report};
use serde::Serialize;
use std::collections::BTreeMap;

/// The answers about one function: plain text, as on a terminal.
#[derive(Serialize)]
pub struct Answers {
    summary: Vec<Line>,
    /// In the order of [`Function::variables`].
    variables: Vec<String>,
    /// By number.
    instructions: BTreeMap<u32, String>,
}

/// The answers about the whole program.
#[derive(Serialize)]
pub struct Findings {
    /// The costliest first.
    spots: Vec<HotSpot>,
    remarks: Vec<Line>,
    advice: Vec<Line>,
}

#[derive(Serialize)]
struct HotSpot {
    cycles: u64,
    /// The first names it.
    lines: Vec<Line>,
}

/// A line of text, and what a click on it selects.
#[derive(Serialize)]
struct Line {
    text: String,
    link: Option<Link>,
}

/// What a line of text is about.
#[derive(Clone, Default, Serialize)]
pub(super) struct Link {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variable: Option<String>,
    /// As an index into [`Function::blocks`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub block: Option<usize>,
}

impl Link {
    pub fn to_line(place: Option<&Place>) -> Option<Link> {
        Some(Link { place: Some(place?.clone()), ..Link::default() })
    }

    pub fn to_block(block: usize, place: Option<&Place>) -> Option<Link> {
        Some(Link { block: Some(block), place: place.cloned(), ..Link::default() })
    }
}

pub fn answers(report: &Report, function: &Function) -> Answers {
    let index = line::Index::new(function);
    let of_instruction =
        |it: &Instruction| (it.id, written(|page| line::describe(page, report, &index, it)).text);
    let of_variable = |it| written(|page| variable::describe(page, function, it)).text;
    Answers {
        summary: linked(|page| summary::describe(page, function)),
        variables: function.variables.iter().map(of_variable).collect(),
        instructions: line::instructions(function).map(of_instruction).collect(),
    }
}

pub fn findings(report: &Report) -> Findings {
    let mut spots = Vec::new();
    for spot in spots::hot(report) {
        spots
            .push(HotSpot { cycles: spot.cycles, lines: linked(|page| spots::describe(page, report, spot)) });
    }
    let mut remarks = linked(|page| spots::list_remarks(page, report));
    let mut advice = match &report.advice {
        Some(all) => linked(|page| spots::advice(page, report, all)),
        None => Vec::new(),
    };
    // A line that no spot has claimed opens in the costliest function that has code for it.
    let mut functions = Vec::from_iter(&report.functions);
    functions.sort_by_key(|function| function.cycles);
    let mut owners = BTreeMap::new();
    for function in functions {
        let places = line::instructions(function).filter_map(|it| it.place.as_ref());
        owners.extend(places.chain(&function.place).map(|place| (place, &function.name)));
    }
    for link in remarks.iter_mut().chain(&mut advice).filter_map(|line| line.link.as_mut()) {
        if let (None, Some(place)) = (&link.function, &link.place) {
            link.function = owners.get(place).map(|&name| name.clone());
        }
    }
    Findings { spots, remarks, advice }
}

fn written(write: impl FnOnce(&mut Page)) -> Page {
    let mut page = Page::default();
    write(&mut page);
    page
}

/// The lines that are not blank.
fn linked(write: impl FnOnce(&mut Page)) -> Vec<Line> {
    let Page { text, links, .. } = written(write);
    let lines = text.lines().zip(links).filter(|(text, _)| !text.is_empty());
    lines.map(|(text, link)| Line { text: text.into(), link }).collect()
}
