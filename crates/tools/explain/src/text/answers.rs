//! Every answer about one function, ready for a page to show when its subject is selected.

use super::{Page, line, summary, variable};
use crate::model::{Function, Instruction, Report};
use serde::Serialize;
use std::collections::BTreeMap;

/// Plain text, as on a terminal.
#[derive(Serialize)]
pub struct Answers {
    summary: String,
    /// In the order of [`Function::variables`].
    variables: Vec<String>,
    /// By number.
    instructions: BTreeMap<u32, String>,
}

pub fn answers(report: &Report, function: &Function) -> Answers {
    let index = line::Index::new(function);
    let of_instruction = |it: &Instruction| (it.id, written(|page| line::describe(page, report, &index, it)));
    let of_variable = |it| written(|page| variable::describe(page, function, it));
    Answers {
        summary: written(|page| summary::describe(page, function)),
        variables: function.variables.iter().map(of_variable).collect(),
        instructions: line::instructions(function).map(of_instruction).collect(),
    }
}

fn written(write: impl FnOnce(&mut Page)) -> String {
    let mut page = Page { text: String::new(), has_colour: false };
    write(&mut page);
    page.text
}
