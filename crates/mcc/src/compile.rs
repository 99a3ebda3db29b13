//! From one source to an object or to the text of a stage: the driver, with real files and rendered messages.

use crate::host::Host;
use crate::study::Studied;
use crate::{Error, ErrorKind, Input, InputKind, Options, Result, parallel};
use mcc_driver::{Compilation, PassTime};
use mcc_source::Colour;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

/// Where [`compile`] stops, and so what it makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// The text after preprocessing.
    Preprocessed,
    /// The typed syntax tree, as text.
    Ast,
    /// The optimised IR, as text.
    Ir,
    /// The machine IR after instruction selection, as text.
    Mir,
    /// What the schedulers and the allocator decided, as text.
    Decisions,
    /// The control-flow, dependence and interference graphs, in Graphviz's language.
    Dot,
    /// Assembly text.
    Assembly,
    /// An ELF object.
    Object,
}

/// What a compilation or a build made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// The text, object or executable. It is empty after a link that was only to print the linker's version.
    pub bytes: Vec<u8>,
    /// What the linker's options asked for besides, such as a map.
    pub reports: Vec<Report>,
    /// Text for standard error: warnings, and what `--print-after`, `--pass-limit` and `--time-passes`
    /// ask for.
    pub messages: String,
    /// After [`compile`], the warnings among those as data.
    pub diagnostics: Vec<crate::Diagnostic>,
    /// Every file that was read from disk, in order. The built-in headers are not among them.
    pub dependencies: Vec<Dependency>,
    /// How often a strategy fell back to a simpler one.
    pub fallbacks: u32,
    /// The functions in which it did.
    pub(crate) fallen_back: Vec<String>,
    /// What an explanation is made from, if one was asked for.
    pub(crate) study: Option<Arc<Studied>>,
}

/// Text that a linker has to put somewhere.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// Where it should go; `-` is standard output.
    pub path: PathBuf,
    /// The text.
    pub text: String,
}

impl Report {
    pub(crate) fn printed(text: String) -> Report {
        Report { path: "-".into(), text }
    }
}

/// A file that went into an [`Output`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dependency {
    /// The path by which it was opened.
    pub path: PathBuf,
    /// Whether it is below an `-isystem` directory.
    pub is_system: bool,
}

/// Compiles `input` as far as `stage`.
pub fn compile(input: &Input, stage: Stage, options: &Options) -> Result<Output> {
    compile_each(std::slice::from_ref(input), stage, options)?.remove(0)
}

/// Compiles each of `inputs` by itself, in parallel. The outer error is a failure to start.
pub fn compile_each(inputs: &[Input], stage: Stage, options: &Options) -> Result<Vec<Result<Output>>> {
    parallel::map(inputs, options.jobs, |input| match options.kind_of(input)? {
        InputKind::Source | InputKind::MachineCode => {
            module(std::slice::from_ref(input), stage, options, false)
        }
        InputKind::Object | InputKind::Executable => {
            Err(Error::input(format_args!("`{}` is already compiled", input.path().display())))
        }
    })
}

/// Compiles `inputs` as one module. It must run on a thread from [`parallel::map`], for the stack.
pub(crate) fn module(
    inputs: &[Input],
    stage: Stage,
    options: &Options,
    whole_program: bool,
) -> Result<Output> {
    options.check_machine()?;
    let (mut settings, host) = (options.resolve(), Host::new(inputs, options.jobs()));
    settings.assembly_kind = inputs.first().and_then(|input| options.assembly_kind_of(input.path()));
    let is_reported = stage == Stage::Dot || (stage == Stage::Assembly && options.verbose_assembly);
    settings.study |= is_reported;
    settings.remarks = !options.remarks.is_empty();
    if whole_program {
        settings.library_names = crate::link::library_names(options);
    }
    let paths: Vec<_> = inputs.iter().map(Input::path).collect();
    let compilation =
        mcc_driver::compile_together(&paths, stage.for_driver(), &settings, &host, whole_program);
    let messages = messages(&compilation, options);
    if let Some(error) = compilation.internal_error {
        let names: Vec<_> = paths.iter().map(|path| path.to_string_lossy()).collect();
        let (names, function) = (names.join(", "), error.function.as_deref().unwrap_or_default());
        let error = match mcc_catalogue::added_phase(&settings.backend, error.pass) {
            Some(name) => {
                Error::input(format_args!("{names}: `{name}` failed on `{function}`: {}", error.message))
            }
            None => Error::internal(format_args!("{names}: {error}")),
        };
        return Err(error.after(&messages));
    }
    let diagnostics = crate::diagnostics::located(&compilation.diagnostics, &compilation.sources);
    let Some(mut bytes) = compilation.output else {
        return Err(Error::rendered(ErrorKind::Input, &messages).with_diagnostics(diagnostics));
    };
    let mut seen = BTreeSet::new();
    let dependencies = host.into_paths().into_iter().filter(|path| seen.insert(path.clone())).map(|path| {
        let is_system =
            settings.language.system_include_dirs.iter().any(|directory| path.starts_with(directory));
        Dependency { is_system: is_system && !paths.contains(&path.as_path()), path }
    });
    let fallbacks = compilation.fallbacks.iter().map(|(_, count)| count).sum();
    let fallen_back = compilation.fallbacks.into_iter().map(|(name, _)| name).collect();
    let dependencies = dependencies.collect();
    if let Some(mut unit) = compilation.assembled {
        mcc_explain::annotate_assembly(&mut unit, &settings.core);
        bytes = unit.to_text().map_err(Error::input)?.into_bytes();
    }
    let mut study = compilation.study.map(|study| Studied {
        study,
        remarks: compilation.remarks,
        sources: compilation.sources,
        settings,
    });
    match study.take_if(|_| is_reported) {
        Some(studied) => bytes = studied.into_text(stage)?.into_bytes(),
        None if stage == Stage::Dot => return Err(Error::input("assembly has no graphs; give its source")),
        None => {}
    }
    Ok(Output {
        bytes,
        reports: Vec::new(),
        messages,
        diagnostics,
        dependencies,
        fallbacks,
        fallen_back,
        study: study.map(Arc::new),
    })
}

impl Stage {
    fn for_driver(self) -> mcc_driver::Stage {
        match self {
            Stage::Preprocessed => mcc_driver::Stage::Preprocessed,
            Stage::Ast => mcc_driver::Stage::Ast,
            Stage::Ir => mcc_driver::Stage::Ir,
            Stage::Mir => mcc_driver::Stage::Mir,
            Stage::Decisions => mcc_driver::Stage::Decisions,
            Stage::Dot | Stage::Assembly => mcc_driver::Stage::Assembly,
            Stage::Object => mcc_driver::Stage::Object,
        }
    }
}

fn messages(compilation: &Compilation, options: &Options) -> String {
    let render = |diagnostic| {
        let colour = if options.has_colour(&std::io::stderr()) { Colour::On } else { Colour::Off };
        compilation.sources.render(diagnostic, colour)
    };
    let diagnostics: String = compilation.diagnostics.iter().map(render).collect();
    let remarks = options.remarks.render(&compilation.remarks, &compilation.sources);
    diagnostics + &remarks + &compilation.trace + &time_table(&compilation.times)
}

fn time_table(times: &[PassTime]) -> String {
    if times.is_empty() {
        return String::new();
    }
    let total: Duration = times.iter().map(|entry| entry.time).sum();
    let row = |name: &str, runs: u32, time: Duration| {
        let share = 100.0 * time.div_duration_f64(total);
        format!("{name:<24}{runs:>8}{:>12.3}{share:>8.1}%\n", time.as_secs_f64() * 1e3)
    };
    let mut times = times.to_vec();
    times.sort_by_key(|entry| Reverse(entry.time));
    let rows: String = times.iter().map(|entry| row(entry.pass, entry.runs, entry.time)).collect();
    let total = row("total", times.iter().map(|entry| entry.runs).sum(), total);
    format!("{:<24}{:>8}{:>12}{:>9}\n{rows}{total}", "pass", "runs", "ms", "share")
}
