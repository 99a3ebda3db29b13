//! Pages that work offline: one HTML file holds the style, the script and the data.
//!
//! The data is JSON, deflated and in base 64, in one block for each function of each build. So the file is
//! small, the script unpacks only what is on show, and nothing from a source can be read as markup.
//! The style and the script are in this crate's `page` folder.

use crate::model::{File, Function, Report, Run};
use crate::text::{self, Answers, Findings};
use base64::prelude::{BASE64_STANDARD, Engine};
use mcc_target::{RegClass, Registers};
use serde::Serialize;

/// The text of files in the `page` folder, joined.
macro_rules! joined {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../page/", $name))),*) };
}

/// Of deflate's levels, 0 to 10.
const COMPRESSION: u8 = 6;

/// What the page needs before any function.
#[derive(Serialize)]
struct Contents<'a> {
    builds: [Build<'a>; 2],
    files: &'a [File],
    /// The costliest first.
    functions: Vec<Entry<'a>>,
    findings: Findings,
}

#[derive(Serialize)]
struct Build<'a> {
    strategy: &'a str,
    core: &'a str,
    pipes: &'a [String],
    registers: [usize; 2],
    run: Option<Run>,
    note: Option<&'a str>,
    /// The distance to optimal and its model, in words.
    distance: Option<[String; 2]>,
}

#[derive(Serialize)]
struct Entry<'a> {
    name: &'a str,
    file: Option<&'a str>,
    cycles: Option<u64>,
}

/// One function of one build.
#[derive(Serialize)]
struct Chapter {
    #[serde(flatten)]
    function: Function,
    answers: Answers,
}

/// The page of `report`, with `against`, another build of the same program, to compare it with.
pub fn explanation(report: &Report, against: &Report) -> String {
    let mut functions: Vec<_> = report.functions.iter().collect();
    functions.sort_by_key(|function| std::cmp::Reverse(function.cycles));
    let contents = Contents {
        builds: [report, against].map(Build::of),
        files: &report.files,
        functions: functions.iter().map(|it| Entry::of(it)).collect(),
        findings: text::findings(report),
    };
    let twins: std::collections::BTreeMap<_, _> =
        against.functions.iter().map(|it| ((&it.name, &it.place), it)).collect();
    let is_own =
        |other: &Function| report.functions.iter().any(|it| it.name == other.name && it.place == other.place);
    let mut data = block("contents", &contents);
    for (index, function) in functions.into_iter().enumerate() {
        data += &block(&format!("function-{index}-0"), &Chapter::of(report, function));
        // If the other build is of another file, the name alone must do.
        let namesake = || against.functions.iter().find(|it| it.name == function.name && !is_own(it));
        let twin = twins.get(&(&function.name, &function.place)).copied().or_else(namesake).map(|twin| {
            let mut chapter = Chapter::of(against, twin);
            // The page shows only the final code and the colouring of the second build.
            (chapter.function.stages, chapter.function.points, chapter.function.schedules) =
                Default::default();
            chapter
        });
        data += &block(&format!("function-{index}-1"), &twin);
    }
    let script = joined!(
        "elements.js",
        "address.js",
        "explain/selection.js",
        "explain/panes.js",
        "explain/links.js",
        "explain/listing.js",
        "explain/assembly.js",
        "explain/difference.js",
        "explain/code.js",
        "explain/zoom.js",
        "explain/figure.js",
        "explain/layers.js",
        "explain/flow.js",
        "explain/pipeline.js",
        "explain/limit.js",
        "explain/schedule.js",
        "explain/steps.js",
        "explain/ready.js",
        "explain/ranges.js",
        "explain/replay.js",
        "explain/interference.js",
        "explain/narration.js",
        "explain/colouring.js",
        "explain/alignment.js",
        "explain/totals.js",
        "explain/strategies.js",
        "explain/spots.js",
        "explain/answer.js",
        "explain/main.js"
    );
    page("mcc explain", joined!("common.css", "explain/style.css", "explain/drawings.css"), script, &data)
}

/// The page of the measurements and means of `mcc compare`, which serialise as its JSON.
pub fn comparison(comparison: &impl Serialize) -> String {
    let script =
        joined!("elements.js", "address.js", "compare/plot.js", "compare/save.js", "compare/main.js");
    // Where `--regs all` goes on an axis.
    let data =
        block("contents", comparison) + &block("all-registers", &Registers::all().count(RegClass::Int));
    page("mcc compare", joined!("common.css", "compare/style.css"), script, &data)
}

impl Build<'_> {
    fn of(report: &Report) -> Build<'_> {
        let Report { strategy, core, pipes, registers, run, note, .. } = report;
        Build {
            strategy,
            core,
            pipes,
            registers: *registers,
            run: *run,
            note: note.as_deref(),
            distance: text::distance_of_run(report),
        }
    }
}

impl Entry<'_> {
    fn of(function: &Function) -> Entry<'_> {
        let file = function.place.as_ref().map(|place| place.file.as_str());
        Entry { name: &function.name, file, cycles: function.cycles }
    }
}

impl Chapter {
    /// The answers quote the log, and the schedules hold every pick, so these are left out.
    fn of(report: &Report, function: &Function) -> Chapter {
        let (answers, mut function) = (text::answers(report, function), function.clone());
        function.decisions.clear();
        function.blocks.iter_mut().flat_map(|block| &mut block.instructions).for_each(|it| it.picks.clear());
        Chapter { function, answers }
    }
}

fn block(id: &str, data: &impl Serialize) -> String {
    let json = serde_json::to_vec(data).expect("every key is a string or a number");
    let packed = BASE64_STANDARD.encode(miniz_oxide::deflate::compress_to_vec_zlib(&json, COMPRESSION));
    format!("<script type=\"application/octet-stream\" id=\"{id}\">{packed}</script>\n")
}

fn page(title: &str, style: &str, modules: &str, data: &str) -> String {
    let script = without_imports(modules);
    format!(include_str!("../page/template.html"), title = title, style = style, data = data, script = script)
}

/// The modules share one scope in the page. Their imports are there for the reader and the type checker.
fn without_imports(modules: &str) -> String {
    let mut is_in_import = false;
    let is_kept = |line: &&str| {
        let is_import = is_in_import || line.starts_with("import ");
        is_in_import = is_import && !line.trim_end().ends_with(';');
        !is_import
    };
    modules.split_inclusive('\n').filter(is_kept).collect()
}
