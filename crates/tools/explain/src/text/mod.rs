//! A report as text for a terminal: a summary of each function, a variable's life, or a line's code.

mod answers;
mod difference;
mod line;
mod spots;
mod summary;
mod variable;

pub(crate) use answers::{Answers, Findings, answers, findings};
pub use difference::difference;
pub use line::line;
pub use spots::remarks;
pub(crate) use summary::distance_of_run;
pub use summary::summary;
pub use variable::variable;

use crate::model::{Bounds, Function, Instruction, Missed, Peak, Place, Report, Wait};
use anstyle::{AnsiColor, Style};
use answers::Link;
use mcc_source::format::{GAP, aligned, counted, grouped};
use std::fmt::Display;

/// Text being written, in colour or not. Colour only repeats what the words say.
#[derive(Default)]
pub struct Page {
    text: String,
    /// For each line, what it is about. Only a browser has a use for that.
    links: Vec<Option<Link>>,
    has_colour: bool,
}

const TITLE: Style = AnsiColor::Cyan.on_default().bold();
const NAME: Style = Style::new().bold();
const COSTLY: Style = AnsiColor::Red.on_default();
const FAINT: Style = Style::new().dimmed();

impl Page {
    fn new(report: &Report, has_colour: bool) -> Page {
        let mut page = Page { has_colour, ..Page::default() };
        let ([int, float], core) = (report.registers, &report.core);
        let setting = match report.strategy.as_str() {
            "" => format!("on {core}"),
            strategy => {
                format!("{strategy} on {core}, with {int} integer and {float} floating-point registers")
            }
        };
        page.line(page.paint(FAINT, setting));
        report.note.iter().for_each(|note| page.line(page.paint(FAINT, format_args!("note: {note}"))));
        page
    }

    fn paint(&self, style: Style, text: impl Display) -> String {
        if self.has_colour { format!("{style}{text}{style:#}") } else { text.to_string() }
    }

    /// Control characters from the source are left out, but for the escapes of [`Page::paint`].
    fn line(&mut self, text: impl Display) {
        let is_shown = |it: &char| !it.is_control() || *it == '\t' || (*it == '\x1b' && self.has_colour);
        let text: String = text.to_string().trim_end().chars().filter(is_shown).collect();
        self.text += &text;
        self.text.push('\n');
        self.links.push(None);
    }

    /// Says what the last line is about.
    fn link(&mut self, link: Option<Link>) {
        self.links.pop();
        self.links.push(link);
    }

    /// Says what each of the last lines is about.
    fn link_each(&mut self, links: Vec<Link>) {
        self.links.truncate(self.links.len() - links.len());
        self.links.extend(links.into_iter().map(Some));
    }

    /// Rows in columns, under a row of titles. The first column is aligned to the left.
    fn table(&mut self, indent: usize, rows: &[Vec<String>]) {
        for (index, row) in aligned(rows, 1).iter().enumerate() {
            let (style, painted) = if index == 0 { (FAINT, row.len()) } else { (NAME, 1) };
            let start = self.paint(style, format_args!("{:indent$}{}", "", row[..painted].join(GAP)));
            self.line(row[painted..].iter().fold(start, |line, cell| line + GAP + cell));
        }
    }

    /// Starts the part about `function`.
    fn title(&mut self, report: &Report, function: &Function) {
        let place =
            function.place.as_ref().map(|it| format!("  {}:{}", it.file, it.line)).unwrap_or_default();
        let cost = match function.cycles.zip(report.run) {
            Some((0, _)) if report.inlined.iter().any(|it| it.name == function.name) => {
                "  only its inlined copies ran".into()
            }
            Some((0, _)) => "  did not run".into(),
            Some((cycles, run)) => {
                format!(
                    "  {}, {:.0}% of the run",
                    counted(cycles, "cycle"),
                    100.0 * cycles as f64 / run.cycles as f64
                )
            }
            None => String::new(),
        };
        self.line("");
        self.line(format_args!("{}{}{cost}", self.paint(TITLE, &function.name), self.paint(FAINT, place)));
    }

    /// Ends a list that shows only some of its items.
    fn more(&mut self, all: usize, shown: usize, noun: &str) {
        if all > shown {
            let rest = counted((all - shown) as u64, &format!("more {noun}"));
            self.line(self.paint(FAINT, format_args!("    and {rest}; `--json` has them all")));
        }
    }
}

/// A number of cycles, with a decimal only if it has one.
pub(crate) fn rounded(number: f64) -> String {
    if number >= 1000.0 {
        return grouped(number.round() as u64);
    }
    format!("{number:.1}").trim_end_matches(".0").into()
}

/// ` at line 7`, with the file if it is not that of `home`.
pub(crate) fn at(place: &Option<Place>, home: &Option<Place>) -> String {
    match (place, home) {
        (Some(place), Some(home)) if place.file == home.file => format!(" at line {}", place.line),
        (Some(place), _) => format!(" at {}:{}", place.file, place.line),
        (None, _) => String::new(),
    }
}

/// Why the back end added an instruction, if it did.
pub(crate) fn origin(instruction: &Instruction) -> Option<String> {
    let is_load = instruction.operands.iter().any(|it| it.is_result);
    Some(match (instruction.origin?, &instruction.owner) {
        ("callee_save", _) => format!("callee-saved, {}", if is_load { "restored" } else { "saved" }),
        ("rematerialised", Some(owner)) => format!("rematerialised {owner}"),
        (origin, Some(owner)) => format!("{origin} of {owner}"),
        (origin, None) => origin.into(),
    })
}

fn pressure(peak: &Peak, home: &Option<Place>) -> String {
    let values = counted(peak.live as u64, &format!("{} value", peak.class));
    format!("{values} live{}, for {} registers", at(&peak.place, home), peak.limit)
}

pub(crate) fn source_line<'a>(report: &'a Report, place: &Place) -> &'a str {
    let file = report.files.iter().find(|file| file.name == place.file);
    file.and_then(|file| file.text.lines().nth(place.line.checked_sub(1)? as usize)).unwrap_or_default()
}

pub(crate) fn wait(wait: &Wait) -> String {
    let what = match (wait.register, wait.cause) {
        (Some(register), "alu") => register.into(),
        (Some(register), "float") => format!("{register} from the FPU"),
        (Some(register), cause) => format!("{register} from a {cause}"),
        (None, "store") => "a store to its address".into(),
        (None, "pipe") => "its pipe".into(),
        (None, unit) => format!("the {unit}"),
    };
    if wait.stall > 0 {
        format!("stalls {} for {what}", counted(wait.stall.into(), "cycle"))
    } else {
        format!("waits for {what}")
    }
}

pub(crate) fn bounds(bounds: &Bounds) -> String {
    let [scheduled, latency, slots, pipes] =
        [bounds.scheduled, bounds.latency, bounds.issue_slots, bounds.pipes].map(rounded);
    let pipes = if bounds.busiest.is_empty() {
        String::new()
    } else {
        format!(", {} {pipes}", pipe_name(&bounds.busiest))
    };
    let instructions = counted(bounds.instructions as u64, "instruction");
    let unsettled = "the others overlap the code around the loop, or go another way";
    let scope = match bounds.steady_share {
        0.0 => {
            return format!(
                "{instructions} in {scheduled} cycles; no lower bound, as the loop never settles on it"
            );
        }
        1.0 => String::new(),
        share => format!(" (for the {:.0}% of iterations that settle; {unsettled})", 100.0 * share),
    };
    format!(
        "{instructions} in {scheduled} cycles; lower bounds: latency {latency}, issue slots {slots}{pipes}{scope}"
    )
}

/// As in "1,024 misses in `a` cost 17,408 cycles (8 of them missed the second level too; 64 TLB misses)".
fn missed(it: &Missed) -> String {
    let Missed { owner, misses } = it;
    let count = |number: u64, noun: &str| {
        format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "es" })
    };
    if misses.code + misses.data + misses.tlb == 0 {
        return format!(
            "waits for parts of {owner} that earlier misses asked for cost {}",
            counted(misses.cycles, "cycle")
        );
    }
    let mut details = Vec::new();
    if misses.second > 0 {
        details.push(format!("{} missed the second level too", grouped(misses.second)));
    }
    if misses.tlb > 0 {
        details.push(format!("with {}", count(misses.tlb, "TLB miss")));
    }
    let details = if details.is_empty() { String::new() } else { format!(" ({})", details.join("; ")) };
    format!(
        "{} in {owner} cost {}{details}",
        count(misses.code + misses.data, "miss"),
        counted(misses.cycles, "cycle")
    )
}

fn pipe_name(unit: &str) -> String {
    if unit == "divider" { unit.into() } else { format!("pipe {unit}") }
}

/// The end of a message about a name that is not among `known`.
pub fn suggest<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    const MOST_LISTED: usize = 12;
    let mut known: Vec<_> =
        known.map(|it| (strsim::damerau_levenshtein(&name.to_lowercase(), &it.to_lowercase()), it)).collect();
    known.sort_unstable();
    known.dedup();
    let near =
        known.iter().take_while(|it| it.0 <= name.chars().count().div_ceil(3)).count().min(MOST_LISTED);
    let list = |count: usize| {
        known.iter().take(count).map(|it| format!("`{}`", it.1)).collect::<Vec<_>>().join(", ")
    };
    match near {
        0 if known.is_empty() => String::new(),
        0 => format!("; the nearest are {}", list(MOST_LISTED)),
        _ => format!("; did you mean {}?", list(near)),
    }
}
