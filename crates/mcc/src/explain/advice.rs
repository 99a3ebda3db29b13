//! Priced advice: builds and runs the program with each change that the user could make, and keeps those that pay.
//!
//! A change is advised only if the run prints the same and ends the same way. The budget is the list of changes:
//! two levels, the bit-manipulation extensions, `-flto`, and edits to the two hottest functions.

use super::edits::{Definition, Insertions};
use super::measure::timed;
use super::restrict::Checker;
use super::{Settings, studies};
use crate::{Error, Input, Options, Result, RunOptions, link};
use mcc_driver::Level;
use mcc_explain::model::{Advice, Report, Run, SpotKind};
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// Less than this share of the run is as likely to come from where the code happens to lie.
const LEAST_SAVING: f64 = 0.01;
/// A function is edited if it has this share of the run, and is among so many hottest.
const HOT_SHARE: f64 = 0.05;
const MOST_FUNCTIONS: usize = 2;

struct Trials<'a> {
    inputs: &'a [Input],
    options: &'a Options,
    how: RunOptions,
    report: &'a Report,
    run: Run,
}

pub(super) fn advise(
    inputs: &[Input],
    settings: &Settings,
    objects: &[link::Object],
    report: &Report,
) -> Result<Vec<Advice>> {
    let (Some(how), Some(run), None) = (&settings.run, report.run, &report.note) else {
        let why = report.note.as_deref().unwrap_or("the program was not run");
        return Err(Error::input(format_args!("advice needs a whole run, but {why}")));
    };
    // No change that pays runs twice as many instructions.
    let how = RunOptions {
        max_instructions: Some(run.instructions.saturating_mul(2)),
        ..timed(how, &settings.options)
    };
    let trials = Trials { inputs, options: &settings.options, how, report, run };
    let mut all = Vec::new();
    if studies(objects).any(|studied| !studied.study.ir.is_empty()) {
        all.extend(trials.flags(studies(objects).count()));
    }
    for name in hottest_functions(report, run) {
        let Some(definition) = find_definition(objects, name) else { continue };
        all.extend(trials.restrict(&definition));
        all.extend(trials.static_inline(&definition));
    }
    all.sort_by_key(|it| (it.cycles.is_none(), it.cycles));
    Ok(all)
}

/// By the cycles of their own source, wherever that was inlined.
fn hottest_functions(report: &Report, run: Run) -> Vec<&str> {
    let mut cycles = BTreeMap::<&str, u64>::new();
    for spot in &report.spots {
        let cost = if spot.kind == SpotKind::Call && spot.runs == 1 { 0 } else { spot.cycles };
        *cycles.entry(spot.inlined_from.as_ref().unwrap_or(&spot.function)).or_default() += cost;
    }
    let mut hot =
        Vec::from_iter(cycles.into_iter().filter(|it| it.1 as f64 >= HOT_SHARE * run.cycles as f64));
    hot.sort_by_key(|it| Reverse(it.1));
    hot.into_iter().take(MOST_FUNCTIONS).map(|it| it.0).collect()
}

/// Gives nothing if several files define `name`, or a macro does.
fn find_definition<'a>(objects: &'a [link::Object], name: &'a str) -> Option<Definition<'a>> {
    let mut found = studies(objects).filter_map(|studied| {
        let (span, _) =
            mcc_explain::definitions(studied.subject(None)).into_values().find(|it| it.1 == name)?;
        let (sources, file) = (&studied.sources, studied.sources.file_of(span)?);
        let (text, at) = (&sources.file_text(file)[..], (span.start - sources.file_start(file)) as usize);
        text.get(at..)?.starts_with(name.as_bytes()).then_some(Definition {
            name,
            file: sources.file_name(file),
            text,
            at,
        })
    });
    found.next().filter(|_| found.next().is_none())
}

impl Trials<'_> {
    fn flags(&self, modules: usize) -> Vec<Advice> {
        let (level, isa) = (self.options.driver.level, self.options.isa());
        let richer = format!("-march={}", mcc_target::Isa { zba: true, zbb: true, zbs: true, ..isa });
        let larger = "The code grows, and takes longer to compile.";
        let candidates = [
            (!matches!(level, Level::O2 | Level::O3), "-O2", larger),
            (level != Level::O3, "-O3", larger),
            (!(isa.zba && isa.zbb && isa.zbs), richer.as_str(), "Your core must have Zba, Zbb and Zbs."),
            (modules > 1 && !self.options.lto, "-flto", "The sources must be compiled in one command."),
        ];
        let try_flag = |(_, flag, note): (bool, &str, &str)| {
            let advice = Advice {
                change: format!("`{flag}`"),
                flags: vec![flag.into()],
                edits: Vec::new(),
                cycles: None,
                note: note.into(),
            };
            Some(self.price(advice, self.inputs, &self.options.clone().with_flags([flag]).ok()?))
        };
        candidates.into_iter().filter(|it| it.0).filter_map(try_flag).collect()
    }

    fn restrict(&self, definition: &Definition) -> Option<Advice> {
        let candidates = Some(definition.restrict()).filter(|all| !all.is_empty())?;
        let names = Vec::from_iter(candidates.iter().map(|it| it.0.clone()));
        let checker = Checker::new(self.inputs, self.options, definition.name, &names)?;
        let names = &checker.names;
        let insertions = candidates.iter().filter(|it| names.contains(&it.0)).map(|it| it.1).collect();
        let listed = Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(" and ");
        let change = format!("`restrict` on {listed} in {}", definition.name);
        let note = format!(
            "Nothing overlapped in this run. You must promise that in every call, what is written is never reached both through {} and in another way.",
            listed.replace(" and ", " or ")
        );
        let (advice, inputs) = self.edit(definition, &insertions, change, note)?;
        let advice = self.price(advice, &inputs, self.options);
        // Watching every access is slow, so it is done only for what would be advised.
        Some(match advice.cycles.map(|_| checker.run(&self.how)) {
            Some(Err(why)) => Advice { cycles: None, note: why.into(), ..advice },
            _ => advice,
        })
    }

    fn static_inline(&self, definition: &Definition) -> Option<Advice> {
        let is_called = self
            .report
            .spots
            .iter()
            .any(|spot| spot.function == definition.name && spot.inlined_from.is_none());
        let (at, words) = definition.static_inline().filter(|_| is_called)?;
        let note = if words.starts_with("static") { "No other file may then use it." } else { "" };
        let change = format!("`{}` on {}", words.trim(), definition.name);
        let (advice, inputs) = self.edit(definition, &vec![(at, words)], change, note.into())?;
        Some(self.price(advice, &inputs, self.options))
    }

    /// The advice to make `insertions`, and the inputs with them. Gives nothing for a function in a header.
    fn edit(
        &self,
        definition: &Definition,
        insertions: &Insertions,
        change: String,
        note: String,
    ) -> Option<(Advice, Vec<Input>)> {
        let (text, edits) = definition.apply(insertions);
        let mut inputs = self.inputs.to_vec();
        let input = inputs.iter_mut().find(|input| input.path().to_string_lossy() == definition.file)?;
        *input = Input::text(input.path(), text);
        Some((Advice { change, flags: Vec::new(), edits, cycles: None, note }, inputs))
    }

    /// Gives `advice` its cycles, or else the reason against it.
    fn price(&self, advice: Advice, inputs: &[Input], options: &Options) -> Advice {
        let executable = link::objects(inputs, options).and_then(|objects| link::link(&objects, options));
        let outcome = executable.and_then(|it| crate::run(&it.bytes, &self.how));
        let Ok(outcome) = outcome else {
            return Advice { note: "the program does not build so".into(), ..advice };
        };
        let cycles = outcome.statistics.as_ref().map_or(u64::MAX, |it| it.cycles());
        let ends_alike = outcome.crash.is_none() && outcome.status == self.run.status;
        let note = if outcome.was_stopped {
            "it runs for much longer"
        } else if !ends_alike || [outcome.output, outcome.errors] != self.report.output {
            "the output or the exit status changes"
        } else if cycles as f64 > (1.0 - LEAST_SAVING) * self.run.cycles as f64 {
            "it saves less than 1%"
        } else {
            return Advice { cycles: Some(cycles), ..advice };
        };
        Advice { note: note.into(), ..advice }
    }
}
