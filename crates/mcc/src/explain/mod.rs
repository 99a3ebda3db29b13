//! Why the code is as it is: builds a program, runs it in the simulator, and reports on both.
//! This is `mcc explain`.
//!
//! ```
//! use mcc::explain::{self, Question, Settings};
//!
//! let text = "int sum(int *p, int n) { int s = 0; while (n--) s += *p++; return s; }";
//! let source = mcc::Input::text("sum.mc", text);
//! let explanation = explain::run(&[source], &Settings::default())?;
//! assert!(explanation.text(&Question::Variable("s".into()), false)?.contains("never spilled"));
//! # Ok::<(), mcc::Error>(())
//! ```

mod advice;
mod edits;
mod measure;
mod restrict;

use crate::study::Studied;
use crate::{Error, Input, InputKind, Options, Output, Result, RunOptions, link};
use mcc_explain::model::{Distance, Place, Report, Spot};
use mcc_explain::{html, text};
use measure::Measurement;
use serde::Serialize;

/// How to build and run the program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Settings {
    /// The compile options.
    pub options: Options,
    /// The run that gives the counts, always in the simulator.
    /// By default it stops after a billion instructions.
    pub run: Option<RunOptions>,
    /// Whether to try changes to the flags and the source, and say what each saves. That runs the program up to nine times more.
    pub advises: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        let run = RunOptions { max_instructions: Some(1_000_000_000), ..RunOptions::default() };
        Settings { options: Options::default(), run: Some(run), advises: false }
    }
}

impl Settings {
    /// These settings with another whole `strategy`, in place of any that `--strategy`, `--sched`,
    /// `--alloc` and `--post-sched` chose. By default it is `irc`, or `default` if the allocator is
    /// `irc` already.
    pub fn against(&self, strategy: Option<&str>) -> Result<Settings> {
        let usual = if self.options.resolve().backend.allocator.name == "irc" { "default" } else { "irc" };
        let mut options = self.options.clone().with_flags(["--strategy", strategy.unwrap_or(usual)])?;
        (options.scheduler, options.allocator, options.post_scheduler) = (None, None, None);
        Ok(Settings { options, ..self.clone() })
    }
}

/// What to explain.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Question {
    /// The hot spots and what limits them. Then the advice, or else each function's pressure, spills, hot loops, distance to optimal, trials and searches.
    Summary,
    /// Where the variables of this name live, and why.
    Variable(String),
    /// The instructions of a line of a file, and why they are in their order.
    Line(String, u32),
    /// What the optimiser did and did not do, ranked by the cycles of the code concerned.
    Remarks,
}

/// Everything that is known about one build. It serialises as `mcc explain --json` does.
#[derive(Clone, Debug, Serialize)]
#[serde(transparent)]
pub struct Explanation {
    report: Report,
    #[serde(skip)]
    build: Output,
}

/// Builds and explains the program of `inputs`, which may also be assembly, objects or one static executable.
/// One that does not link is explained without counts, as far as mcc compiled it.
pub fn run(inputs: &[Input], settings: &Settings) -> Result<Explanation> {
    let options = &settings.options;
    let [input] = inputs else { return explain(inputs, settings, &build(inputs, options)?) };
    if options.kind_of(input)? != InputKind::Executable {
        return explain(inputs, settings, &build(inputs, options)?);
    }
    if settings.advises {
        return Err(Error::input("an executable cannot be built another way; advice needs its sources"));
    }
    let (mut report, how) = (Report::default(), settings.run.as_ref().ok_or_else(|| only_by_a_run(""))?);
    Measurement::new(&input.read()?, how, options, &mut report)?.add_spots(None, &mut report)?;
    Ok(Explanation { report, build: Output::default() })
}

fn only_by_a_run(why: &str) -> Error {
    Error::input(format_args!(
        "there is nothing to explain: code that mcc did not compile is explained only by a run{why}"
    ))
}

/// The objects of `inputs`, each with the record of its compilation.
fn build(inputs: &[Input], options: &Options) -> Result<Vec<link::Object>> {
    let mut options = options.clone();
    (options.driver.study, options.driver.make_profile) = (true, false);
    if inputs.iter().any(|input| options.assembly_kind_of(input.path()).is_some()) {
        options.driver.debug = options.driver.debug.max(mcc_driver::Detail::Lines);
    }
    link::objects(inputs, &options)
}

pub(crate) fn studies(objects: &[link::Object]) -> impl Iterator<Item = &Studied> {
    objects.iter().filter_map(|object| object.contents.study.as_deref())
}

fn explain(inputs: &[Input], settings: &Settings, objects: &[link::Object]) -> Result<Explanation> {
    let (mut report, options) = (Report::default(), &settings.options);
    let linked = settings.run.as_ref().map(|how| (how, link::link(objects, options)));
    let measurement = match &linked {
        None => None,
        Some((how, Ok(executable))) => Some(Measurement::new(&executable.bytes, how, options, &mut report)?),
        Some((_, Err(error))) => {
            let text = error.to_string();
            let why = text.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or_default();
            report.note = Some(format!("nothing is counted, since the program does not link: {why}"));
            None
        }
    };
    if measurement.is_none() && studies(objects).next().is_none() {
        return Err(only_by_a_run(&report.note.map(|note| format!("\nnote: {note}")).unwrap_or_default()));
    }
    let counts = measurement.as_ref().map(Measurement::counts);
    studies(objects).try_for_each(|studied| studied.analyse(counts.as_ref(), &mut report))?;
    if let Some(measurement) = &measurement {
        measurement.add_spots(Some(objects), &mut report)?;
    }
    if settings.advises {
        report.advice = Some(advice::advise(inputs, settings, objects, &report)?);
    }
    let parts = || objects.iter().map(|object| &object.contents);
    let build = Output {
        messages: parts().map(|part| part.messages.as_str()).collect(),
        dependencies: parts().flat_map(|part| part.dependencies.clone()).collect(),
        ..Output::default()
    };
    Ok(Explanation { report, build })
}

impl Explanation {
    /// The warnings of the build, and the files that it read. Its bytes are empty.
    pub fn build(&self) -> &Output {
        &self.build
    }

    /// Whether mcc compiled any of the code. The [page](Explanation::html) shows only that.
    pub fn has_compiled_code(&self) -> bool {
        !self.report.strategy.is_empty()
    }

    /// The distance to optimal of the whole program, if any of it ran.
    pub(crate) fn distance(&self) -> Option<Distance> {
        self.report.distance
    }

    /// Leaves out every function but those called `name`.
    pub fn keep_function(&mut self, name: &str) -> Result<()> {
        let Report { functions, removed_functions, removed_variables, spots, inlined, remarks, .. } =
            &mut self.report;
        let is_about = |spot: &Spot| {
            spot.function == name
                || [&spot.inlined_from, &spot.callee].iter().any(|it| it.as_deref() == Some(name))
        };
        let has_run = spots.iter().any(is_about) || inlined.iter().any(|it| it.name == name);
        if !has_run && functions.iter().all(|function| function.name != name) {
            return Err(Error::input(if removed_functions.iter().any(|removed| removed == name) {
                format!(
                    "`{name}` has no code of its own: it was inlined, or is never called\n\
                         help: explain its caller, or mark it `__attribute__((noinline))`"
                )
            } else {
                let known = functions
                    .iter()
                    .map(|it| it.name.as_str())
                    .chain(removed_functions.iter().map(String::as_str))
                    .chain(spots.iter().map(|it| it.function.as_str()));
                format!("there is no function called `{name}`{}", text::suggest(name, known))
            }));
        }
        functions.retain(|function| function.name == name);
        removed_variables.retain(|removed| removed.function == name);
        removed_functions.retain(|removed| removed == name);
        inlined.retain(|it| it.name == name);
        spots.retain(is_about);
        for (index, remark) in remarks.iter_mut().enumerate() {
            let own = spots.iter().filter(|spot| spot.remarks.contains(&index));
            remark.cycles = remark.cycles.map(|_| own.map(|spot| spot.cycles).sum());
        }
        Ok(())
    }

    /// Leaves out the functions, variables and instructions that `question` is not about.
    pub fn keep(&mut self, question: &Question) -> Result<()> {
        self.text(question, false)?;
        let (place, functions) = (self.place(question), &mut self.report.functions);
        if let Question::Variable(name) = question {
            functions.iter_mut().for_each(|function| function.variables.retain(|it| it.answers_to(name)));
            functions.retain(|function| !function.variables.is_empty());
            self.report.removed_variables.retain(|removed| removed.name == *name);
        } else if place.is_some() {
            let blocks = functions.iter_mut().flat_map(|function| &mut function.blocks);
            blocks.for_each(|block| block.instructions.retain(|it| it.place == place));
            functions.retain(|function| function.blocks.iter().any(|block| !block.instructions.is_empty()));
        }
        Ok(())
    }

    /// The answer to `question`, for a terminal.
    pub fn text(&self, question: &Question, has_colour: bool) -> Result<String> {
        match (question, self.place(question)) {
            (Question::Variable(name), _) => {
                text::variable(&self.report, name, has_colour).map_err(Error::input)
            }
            (Question::Remarks, _) => Ok(text::remarks(&self.report, has_colour)),
            (_, Some(place)) => text::line(&self.report, &place, has_colour).map_err(Error::input),
            _ => Ok(text::summary(&self.report, has_colour)),
        }
    }

    /// Where the cycles of this run and of `other` differ, for a terminal. The `labels` name the two.
    pub fn difference(&self, other: &Explanation, labels: [&str; 2], has_colour: bool) -> Result<String> {
        let reports = [&self.report, &other.report];
        if let Some(report) = reports.iter().find(|report| report.run.is_none()) {
            let why = report.note.as_deref().unwrap_or("the program was not run");
            return Err(Error::input(format_args!("two builds are compared by their runs, but {why}")));
        }
        Ok(text::difference(reports, labels, has_colour))
    }

    /// One page for a browser, which needs no other file. `against` is the build to compare this
    /// one with: see [`Settings::against`].
    pub fn html(&self, against: &Explanation) -> String {
        html::explanation(&self.report, &against.report)
    }

    /// A file may be named by the end of its path.
    fn place(&self, question: &Question) -> Option<Place> {
        let &Question::Line(ref file, line) = question else { return None };
        let ran = || self.report.spots.iter().filter_map(|spot| Some(&spot.place.as_ref()?.file));
        let known = || self.report.files.iter().map(|known| &known.name).chain(ran());
        let found = known()
            .find(|&name| name == file)
            .or(known().find(|name| std::path::Path::new(name).ends_with(file)));
        Some(Place { file: found.unwrap_or(file).clone(), line })
    }
}
