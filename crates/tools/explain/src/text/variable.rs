//! The life of one variable: where it is, and if it was spilled, why and at what cost.

use super::{COSTLY, NAME, Page, at, counted, pressure, rounded, suggest};
use crate::model::{Contender, Function, Home, Loss, Report, Tally, Variable};
use std::collections::BTreeSet;

/// How many stretches of its life, contests and other decisions are shown.
const MOST_HOMES: usize = 8;
const MOST_LOSSES: usize = 2;
const MOST_DECISIONS: usize = 8;
/// How many of the values live at the peak are named.
const MOST_NAMES: usize = 16;

impl Variable {
    fn is_spilled(&self) -> bool {
        self.spills.written + self.reloads.written > 0
    }

    /// Whether `name` is its name or, for an unnamed value, its number.
    pub fn answers_to(&self, name: &str) -> bool {
        self.short_name() == name
    }

    /// Its name without the source of an unnamed value: `v7` for `v7 (a[i])`.
    fn short_name(&self) -> &str {
        self.name.split_once(" (").map_or(&self.name, |(number, _)| number)
    }
}

/// Everything about the variables called `name`, or a message if there has never been one.
pub fn variable(report: &Report, name: &str, has_colour: bool) -> Result<String, String> {
    let mut page = Page::new(report, has_colour);
    let start = page.text.len();
    for function in &report.functions {
        for variable in function.variables.iter().filter(|it| it.answers_to(name)) {
            page.title(report, function);
            describe(&mut page, function, variable);
        }
    }
    for removed in report.removed_variables.iter().filter(|it| it.name == name) {
        let (name, function, pass) = (page.paint(NAME, name), &removed.function, removed.pass);
        page.line("");
        page.line(format_args!("{name} in {function} was optimised away by the pass `{pass}`; `--print-after {pass}` shows the result"));
    }
    if page.text.len() > start {
        return Ok(page.text);
    }
    let kept = report.functions.iter().flat_map(|it| &it.variables).map(Variable::short_name);
    let known = kept.chain(report.removed_variables.iter().map(|it| it.name.as_str()));
    Err(format!("no local variable called `{name}` is used{}", suggest(name, known)))
}

pub(super) fn describe(page: &mut Page, function: &Function, variable: &Variable) {
    let name = page.paint(NAME, &variable.name);
    if variable.name == Variable::BORROWED {
        page.line(
            "  This is no variable. Moves that had no register to spare saved one, used it and restored it.",
        );
    } else if variable.is_kept_by_level {
        page.line(format_args!("  {name} is on the stack: `-O0` keeps every local in the frame"));
    } else if variable.is_object {
        page.line(format_args!(
            "  {name} is on the stack: it is an array, a structure or `volatile`, its address is needed, or it must survive `setjmp`"
        ));
    }
    if !variable.homes.is_empty() {
        homes(page, &name, &variable.homes);
    }
    let cost = |tally: Tally, noun| {
        let executed = tally.executed.map(|runs| format!(", run {}", counted(runs, "time")));
        counted(tally.written.into(), noun) + &executed.unwrap_or_default()
    };
    if variable.rematerialised.written > 0 {
        page.line(format_args!(
            "  It is computed again where it is needed: {}",
            cost(variable.rematerialised, "instruction")
        ));
    }
    for made in
        function.variables.iter().filter(|it| it.made_from.contains(&variable.name) && it.is_spilled())
    {
        let costs = format!("{}; {}", cost(made.spills, "store"), cost(made.reloads, "load"));
        page.line(format_args!(
            "  {} is made from it, and is spilled: {}",
            made.name,
            page.paint(COSTLY, costs)
        ));
    }
    if variable.is_spilled() {
        let costs = format!("{}; {}", cost(variable.spills, "store"), cost(variable.reloads, "load"));
        page.line(format_args!("  It is spilled: {}", page.paint(COSTLY, costs)));
    } else if variable.rematerialised.written == 0 {
        return page.line(
            match function.variables.iter().any(|it| it.made_from.contains(&variable.name) && it.is_spilled())
            {
                _ if variable.is_object => "",
                true => "  It is never spilled itself.",
                false => "  It is never spilled.",
            },
        );
    }
    if let Some(peak) = &variable.peak {
        page.line(format_args!("  Pressure peaks in its life with {}:", pressure(peak, &function.place)));
        let more = if peak.names.len() > MOST_NAMES { ", ..." } else { "" };
        page.line(format_args!("    {}{more}", peak.names[..peak.names.len().min(MOST_NAMES)].join(", ")));
    }
    variable.losses.iter().take(MOST_LOSSES).for_each(|loss| contest(page, function, loss));
    page.more(variable.losses.len(), MOST_LOSSES, "contest");
    if variable.losses.is_empty() {
        decisions(page, function, variable);
    }
}

/// A long life, as in an unrolled loop, is summed up by location.
fn homes(page: &mut Page, name: &str, life: &[Home]) {
    let in_order = life.len() <= MOST_HOMES;
    page.line(format_args!(
        "  {name} lives{}:",
        if in_order { ", in the order of the code" } else { " by turns in" }
    ));
    let mut homes: Vec<Home> = Vec::new();
    for home in life {
        match homes.iter_mut().find(|known| !in_order && known.location == home.location) {
            Some(known) => known.lines.extend(&home.lines),
            None => homes.push(home.clone()),
        }
    }
    for home in homes {
        let lines: Vec<_> = BTreeSet::from_iter(home.lines).iter().map(u32::to_string).collect();
        let lines = match &lines[..] {
            [] => String::new(),
            [only] => format!("line {only}"),
            several => format!("lines {}", several.join(", ")),
        };
        let location = format!("{:6}", home.location);
        page.line(format_args!(
            "    {} {lines}",
            page.paint(if home.location == "stack" { COSTLY } else { NAME }, location)
        ));
    }
}

fn contest(page: &mut Page, function: &Function, loss: &Loss) {
    let against = if loss.rivals.is_empty() { "" } else { ". The nearest rivals:" };
    page.line(format_args!(
        "  It was chosen to lose its register{} because {}{against}",
        at(&loss.place, &function.place),
        loss.reason
    ));
    if loss.rivals.is_empty() {
        return;
    }
    let row = |it: &Contender, fate: &str| {
        let figure = if it.figure.is_finite() { format!("{:.2}", it.figure) } else { "infinite".into() };
        vec![format!("{} ({fate})", it.name), figure, rounded(it.cost.into())]
    };
    let fate = |rival: &Contender| match function.variables.iter().find(|it| it.name == rival.name) {
        _ if rival.name == loss.loser.name => "another value of it",
        Some(it) if it.is_spilled() => "spilled too",
        Some(it) if it.rematerialised.written > 0 => "computed again",
        _ => "kept",
    };
    let titles = ["", loss.measure, "reads and writes per call"];
    let mut rows = vec![titles.map(String::from).to_vec(), row(&loss.loser, "lost")];
    rows.extend(loss.rivals.iter().map(|rival| row(rival, fate(rival))));
    page.table(4, &rows);
    if let Some(twin) = loss.rivals.iter().find(|it| it.figure == loss.loser.figure) {
        page.line(format_args!(
            "    It tied with {}, so that figure did not decide: the allocator's fixed order did.",
            twin.name
        ));
    }
}

/// What the log says of a variable that lost no contest: some allocators hold none.
fn decisions(page: &mut Page, function: &Function, variable: &Variable) {
    let is_routine =
        |text: &str| ["assigned", "split", "simplified", "coalesced"].iter().any(|it| text.starts_with(it));
    let about_it = function
        .decisions
        .iter()
        .filter(|it| it.values.first().is_some_and(|id| variable.values.binary_search(id).is_ok()));
    let mut texts: Vec<_> = about_it.map(|it| it.text.as_str()).filter(|text| !is_routine(text)).collect();
    texts.dedup();
    if !texts.is_empty() {
        page.line("  The allocator's log says:");
        texts.iter().take(MOST_DECISIONS).for_each(|text| page.line(format_args!("    {text}")));
        page.more(texts.len(), MOST_DECISIONS, "decision");
    }
}
