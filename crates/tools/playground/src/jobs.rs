//! What the page can ask for. page/model.d.ts has the same shapes, as the page sees them.

use crate::listing;
use mcc::explain::{self, Question, Settings};
use mcc::steps::{self, Window};
use mcc::{
    Core, Engine, Error, ErrorKind, Input, InputKind, Options, Outcome, Result, RunOptions, Stage, Streams,
};
use serde::Deserialize;
use serde_json::{Value, json};

/// The page shows no more of a program's output.
const MOST_OUTPUT: usize = 100_000;

#[derive(Deserialize)]
struct Request {
    job: Job,
    /// The source's name, whose extension gives its language.
    name: String,
    source: String,
    flags: Vec<String>,
    input: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Job {
    /// The choices for the menus.
    Catalogue,
    Compile,
    Run,
    Check,
    Explain {
        advises: bool,
    },
    Record {
        skip: u64,
        line: Option<u64>,
        length: usize,
    },
}

/// The reply to `request`. That of a failure has `error` and `diagnostics`.
pub fn answer(request: &[u8]) -> Value {
    let request =
        serde_json::from_slice::<Request>(request).map_err(|error| Error::new(ErrorKind::Usage, error));
    let failure = |error: Error| json!({ "error": error.to_string(), "diagnostics": error.diagnostics() });
    request.and_then(|request| request.answer()).unwrap_or_else(failure)
}

impl Request {
    fn answer(&self) -> Result<Value> {
        let options = Options::default().with_flags(&self.flags)?;
        let inputs = [Input::text(&self.name, &self.source)];
        let mut how = RunOptions::default();
        (how.engine, how.core) = (Engine::Simulator, Some(options.core()));
        how.streams = Streams::Captured(self.input.clone().into_bytes());
        let described = || options.clone().with_flags(["-g1"]);
        match self.job {
            Job::Catalogue => Ok(
                json!({ "strategies": mcc::strategies(), "cores": Vec::from_iter(Core::built_in_names()) }),
            ),
            Job::Compile => {
                let plain = mcc::compile(&inputs[0], Stage::Assembly, &options)?;
                // The code of C has its lines anyway.
                let described = match inputs[0].kind()? {
                    InputKind::Source => plain.clone(),
                    _ => mcc::compile(&inputs[0], Stage::Assembly, &described()?)?,
                };
                let lines = listing::lines(&text(&plain.bytes), &text(&described.bytes), &self.name);
                let needs_course = options.lacks_course_flag(&inputs[0]);
                Ok(
                    json!({ "lines": lines, "messages": plain.messages, "diagnostics": plain.diagnostics, "needs_course": needs_course }),
                )
            }
            Job::Run => {
                let executable = mcc::build(&inputs, &described()?)?.bytes;
                let outcome = mcc::run(&executable, &how)?;
                let totals = outcome.statistics.as_ref().map(|it| [it.cycles(), it.instructions()]);
                Ok(
                    json!({ "ending": ending(&outcome), "totals": totals, "costs": outcome.line_costs(&executable) }),
                )
            }
            Job::Check => {
                how.core = None;
                let mcc::check::Checked { outcome, findings, .. } = mcc::check::run(&inputs, &options, &how)?;
                let report: Vec<_> =
                    findings.fault.iter().chain(&findings.leaks).map(|it| it.text.as_str()).collect();
                Ok(json!({ "ending": ending(&outcome), "findings": findings, "report": report.join("\n") }))
            }
            Job::Explain { advises } => explanation(&inputs, options, how, advises),
            Job::Record { skip, line, length } => {
                let mut window = Window::default();
                (window.skip, window.until_line, window.length) = (skip, line, length);
                let (steps, outcome) =
                    steps::record(&mcc::build(&inputs, &described()?)?.bytes, &how, window)?;
                Ok(json!({ "steps": steps, "ending": outcome.as_ref().map(ending) }))
            }
        }
    }
}

fn explanation(inputs: &[Input], options: Options, how: RunOptions, advises: bool) -> Result<Value> {
    let mut settings = Settings::default();
    (settings.options, settings.run) = (options, Some(how));
    let against = settings.against(None)?;
    settings.advises = advises;
    let explanation = explain::run(inputs, &settings)?;
    let page = match explanation.has_compiled_code() {
        true => Some(explanation.html(&explain::run(inputs, &against)?)),
        false => None,
    };
    let report = json!(explanation);
    Ok(json!({
        "page": page,
        "summary": explanation.text(&Question::Summary, false)?,
        "spots": report["spots"],
        "remarks": report["remarks"],
        "advice": report["advice"],
        "run": report["run"],
    }))
}

fn ending(outcome: &Outcome) -> Value {
    let shown = |bytes: &[u8]| match bytes.split_at_checked(MOST_OUTPUT).filter(|(_, rest)| !rest.is_empty())
    {
        Some((start, rest)) => format!("{}\n… and {} more bytes", text(start), rest.len()),
        None => text(bytes),
    };
    json!({ "status": outcome.status, "output": shown(&outcome.output), "errors": shown(&outcome.errors), "crash": outcome.crash })
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
