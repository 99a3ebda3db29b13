//! The driver: source in, object out.
//!
//! | Part | Module | Does |
//! |---|---|---|
//! | Input | here | Picks the front end by the file's extension: C, IR text, machine IR text or assembly |
//! | Middle | `middle`, `lowering` | Optimises the IR, and takes it to machine IR |
//! | Back | `back` | Takes each function through one table of passes, in parallel |
//! | Trials | `tune` | At `-O3`, compiles hot functions in several ways and keeps the best |
//! | Strategies | [`strategies`] | Names every scheduler and allocator, and their combinations |
//! | Profiles | `profile` | Marks blocks for counting, and turns counts into frequencies |
//! | Studies | `study` | Keeps what explanations are made from |
//! | Passes | `runner` | Times, prints, limits and verifies every pass, and names the one that fails |
//!
//! It reads files only through [`Files`], and knows nothing of the C library.
//! This crate is internal to mcc: its API may change in any release.

mod back;
mod clobbers;
mod lowering;
mod middle;
mod options;
mod profile;
mod runner;
pub mod strategies;
mod study;
mod tune;

pub use mcc_dwarf::Detail;
pub use mcc_emit::{Alignments, FrameChain, PROBES_SECTION};
pub use mcc_frontend::{Files, MacroOption, Options as Language, Warnings};
pub use mcc_ir::{Preemption, Visibility};
pub use mcc_mir::{Budget, Registers};
pub use mcc_regalloc::SpillRule;
pub use options::{Level, Options};
pub use profile::Profile;
pub use runner::{InternalError, PassTime, pass_names};
pub use study::Study;

use mcc_asm::{SectionKind, Unit};
use mcc_emit::Probes;
use mcc_frontend::Warning;
use mcc_source::{Diagnostic, SourceMap, Span};
use profile::Source;
use runner::Runner;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

/// The stack that [`compile`] needs, since the front end recurses over the program.
pub const STACK_BYTES: usize = mcc_frontend::limits::STACK_BYTES;

/// Where to stop, and so what to produce.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    /// The text after preprocessing.
    Preprocessed,
    /// The typed syntax tree, as text.
    Ast,
    /// The optimised IR, as text.
    Ir,
    /// The machine IR that instruction selection makes, as text.
    Mir,
    /// What the schedulers and the allocator decided for each function, as text.
    Decisions,
    /// Assembly text.
    Assembly,
    /// An ELF object.
    Object,
}

/// Everything that came of one compilation.
#[derive(Default)]
pub struct Compilation {
    /// What was asked for; nothing if there is an error among the diagnostics, or an internal error.
    pub output: Option<Vec<u8>>,
    /// Errors and warnings, in order.
    pub diagnostics: Vec<Diagnostic>,
    /// Every file that was read, with which to render the diagnostics.
    pub sources: SourceMap,
    /// A fault in mcc itself.
    pub internal_error: Option<InternalError>,
    /// The text that [`Options::print_after`] and [`Options::pass_limit`] ask for.
    pub trace: String,
    /// Where the time went, if [`Options::time_passes`] is set.
    pub times: Vec<PassTime>,
    /// The functions in which a strategy fell back to a simpler one, and how often.
    pub fallbacks: Vec<(String, u32)>,
    /// What [`Options::study`] asks for, if the back end ran.
    pub study: Option<Study>,
}

/// Compiles the file at `path` as far as `stage`. Call it on a thread with [`STACK_BYTES`] of stack.
///
/// A name that ends in `.s` is assembly, `.ir` is IR text, `.mir` is machine IR text, and any other is MC.
pub fn compile(path: &Path, stage: Stage, options: &Options, files: &dyn Files) -> Compilation {
    compile_together(&[path], stage, options, files, false)
}

/// Like [`compile`], for several files of MC or IR text that become one module. If they are
/// the `whole_program`, no other object refers to any of their symbols but `main`.
pub fn compile_together(
    paths: &[&Path],
    stage: Stage,
    options: &Options,
    files: &dyn Files,
    whole_program: bool,
) -> Compilation {
    let runner = Runner::new(options);
    let mut job = Job {
        stage,
        options,
        files,
        runner: &runner,
        descriptions: Vec::new(),
        choices: None,
        result: Compilation::default(),
    };
    match catch_unwind(AssertUnwindSafe(|| job.run(paths, whole_program))) {
        Ok(output) => job.result.output = output,
        Err(panic) => job.result.internal_error = Some(InternalError::from_panic(panic, "driver", None)),
    }
    let result = job.result;
    let (trace, times) = runner.finish();
    Compilation { trace, times, ..result }
}

struct Job<'a> {
    stage: Stage,
    options: &'a Options,
    files: &'a dyn Files,
    runner: &'a Runner<'a>,
    /// The declarations of the sources, for a debugger.
    descriptions: Vec<mcc_ir::debug::Description>,
    /// How to compile each function, once trials have used any profile to decide that.
    choices: Option<tune::Choices>,
    result: Compilation,
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual == extension)
}

impl Job<'_> {
    fn run(&mut self, paths: &[&Path], whole_program: bool) -> Option<Vec<u8>> {
        let (language, Compilation { sources, diagnostics, .. }) = (&self.options.language, &mut self.result);
        let first = *paths.first()?;
        let machine_code = match self.stage {
            Stage::Preprocessed => {
                return mcc_frontend::preprocess(first, language, self.files, sources, diagnostics);
            }
            _ if has_extension(first, "s") => {
                self.require(Stage::Assembly, first)?;
                let file = self.read(first)?;
                let unit = mcc_asm::parse(&self.result.sources, file, self.options.isa);
                let mut unit = unit.map_err(|errors| self.result.diagnostics.extend(errors)).ok()?;
                if !self.options.relax {
                    unit.forbid_relaxation();
                }
                return self.write(&mut unit, first);
            }
            _ if has_extension(first, "mir") => {
                self.require(Stage::Mir, first)?;
                let check = |module: &_| back::check_input(module, self.options);
                back::Input::Selected(self.parse(first, mcc_mir::text::parse, check)?)
            }
            Stage::Ast => {
                return mcc_frontend::dump_ast(first, language, self.files, sources, diagnostics)
                    .map(String::into_bytes);
            }
            _ => {
                let mut module = self.front_end(paths, whole_program)?;
                self.descriptions = std::mem::take(&mut module.descriptions);
                if self.options.preemption != Preemption::Never {
                    module.allow_preemption(self.options.preemption);
                }
                middle::optimise(&mut module, self.options, self.runner);
                self.report(middle::unwanted_calls(&mut module))?;
                if self.options.level == Level::O3 {
                    let (choices, warning) = tune::run(&mut module, Source(first), self.options, self.runner);
                    self.choices = Some(choices);
                    self.warn(warning)?;
                }
                if self.stage == Stage::Ir {
                    return Some(mcc_ir::text::print(&module).into_bytes());
                }
                back::Input::Optimised(module)
            }
        };
        self.back_end(machine_code.select(self.options, self.runner), first, whole_program)
    }

    fn back_end(&mut self, mut module: mcc_mir::Module, path: &Path, whole_program: bool) -> Option<Vec<u8>> {
        let profile = self.options.profile.as_ref().filter(|_| self.choices.is_none());
        self.warn(profile.and_then(|profile| profile.apply(&mut module, Source(path))))?;
        if self.stage == Stage::Mir {
            return Some(mcc_mir::text::print(&module).into_bytes());
        }
        let keeps_history = self.stage == Stage::Decisions || self.options.study;
        let choices = self.choices.take().unwrap_or_default();
        let notes =
            back::generate(&mut module, choices, whole_program, keeps_history, self.options, self.runner);
        for (function, notes) in
            module.functions.iter().zip(&notes).filter(|(_, notes)| notes.log.fallbacks() > 0)
        {
            self.result.fallbacks.push((module.symbols[function.symbol].name.clone(), notes.log.fallbacks()));
        }
        if self.stage == Stage::Decisions {
            let histories = notes.iter().filter_map(|notes| notes.history.as_ref());
            return Some(
                histories.map(|history| history.decisions(&module.symbols)).collect::<String>().into_bytes(),
            );
        }
        self.emit(module, notes, path)
    }

    fn emit(&mut self, module: mcc_mir::Module, notes: Vec<back::Notes>, path: &Path) -> Option<Vec<u8>> {
        let (mut probes, mut histories) = (Vec::new(), Vec::new());
        for (function, notes) in module.functions.iter().zip(notes) {
            let symbol = &module.symbols[function.symbol];
            let Some(history) = notes.history else {
                probes.push(notes.probes.map(|probed| probed.of(symbol, Source(path))));
                continue;
            };
            let key = study::key(path, &symbol.name);
            probes.push(
                (self.stage == Stage::Object).then(|| Probes { key, ids: 0..function.inst_count() as u32 }),
            );
            histories.push((history, key));
        }
        let Options { isa, study, alignments, function_sections, data_sections, .. } = *self.options;
        let request = mcc_dwarf::Request {
            detail: self.options.debug,
            unwind_tables: self.options.unwind_tables,
            is_read: study || self.stage == Stage::Assembly,
            is_optimised: self.options.level != Level::O0,
            sources: &self.result.sources,
            descriptions: &self.descriptions,
            file: &self.options.debug_path(&path.to_string_lossy()),
            directory: &self.options.debug_path(&self.options.source_directory),
        };
        let mut unit = self
            .runner
            .step("emit", None, || mcc_emit::to_unit(&module, isa, alignments, request.is_needed(), &probes));
        if request.is_needed() {
            self.runner.step("describe", None, || mcc_dwarf::annotate(&mut unit, &module, request));
        }
        // A study finds each function by its section.
        if !(study || function_sections && data_sections) {
            let is_joined =
                |kind| if kind == SectionKind::Code { !function_sections } else { !data_sections };
            mcc_emit::join_sections(&mut unit, is_joined);
        }
        if !self.options.relax {
            unit.forbid_relaxation();
        }
        unit.file_name = path.file_name().map(|name| name.to_string_lossy().into_owned());
        let output = self.write(&mut unit, path);
        self.result.study =
            study.then(|| Study { symbols: module.symbols, ir: self.runner.take_ir(), histories, unit });
        output
    }

    /// Reports any `warning` about the profile, and fails if that is an error.
    fn warn(&mut self, warning: Option<Diagnostic>) -> Option<()> {
        let warnings = self.options.language.warnings;
        self.report(warning.and_then(|warning| warnings.apply(Warning::CoverageMismatch, warning)))
    }

    /// Reports `diagnostics`, and fails if one is an error.
    fn report(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Option<()> {
        self.result.diagnostics.extend(diagnostics);
        (!self.result.diagnostics.iter().any(Diagnostic::is_error)).then_some(())
    }

    fn fail<T>(&mut self, span: Span, message: String) -> Option<T> {
        self.result.diagnostics.push(Diagnostic::error(span, message));
        None
    }

    /// Refuses to turn `path` back into a stage before `earliest`.
    fn require(&mut self, earliest: Stage, path: &Path) -> Option<()> {
        if self.stage < earliest {
            return self
                .fail(Span::NONE, format!("`{}` is already past the stage asked for", path.display()));
        }
        Some(())
    }

    fn read(&mut self, path: &Path) -> Option<mcc_source::FileId> {
        let name = path.display().to_string();
        let file = self.files.read(path).map_err(|error| error.to_string());
        match file.and_then(|bytes| {
            self.result.sources.add_file(&name, bytes, Span::NONE).ok_or("it is too large".into())
        }) {
            Ok(file) => Some(file),
            Err(why) => self.fail(Span::NONE, format!("cannot read `{name}`: {why}")),
        }
    }

    /// Reads IR or machine IR text, and checks it.
    fn parse<T>(
        &mut self,
        path: &Path,
        parse: impl FnOnce(&str) -> Result<T, mcc_ir::text::ParseError>,
        check: impl FnOnce(&T) -> Result<(), String>,
    ) -> Option<T> {
        let file = self.read(path)?;
        let text = String::from_utf8_lossy(self.result.sources.file_text(file)).into_owned();
        let fault = match parse(&text) {
            Ok(parsed) => match check(&parsed) {
                Ok(()) => return Some(parsed),
                Err(fault) => format!("{}: {fault}", path.display()),
            },
            Err(error) => format!("{}:{error}", path.display()),
        };
        self.fail(Span::NONE, fault)
    }

    fn front_end(&mut self, paths: &[&Path], whole_program: bool) -> Option<mcc_ir::Module> {
        let modules: Vec<_> = paths.iter().map(|path| self.read_module(path)).collect();
        let mut modules = modules.into_iter().collect::<Option<Vec<_>>>()?;
        if modules.len() == 1 && !whole_program {
            return modules.pop();
        }
        for symbol in modules.iter_mut().flat_map(|module| module.symbols.values_mut()) {
            let is_shared = symbol.linkage != mcc_ir::Linkage::Local;
            symbol.used |= is_shared && self.options.library_names.contains(&symbol.name);
        }
        let merged =
            self.runner.step("merge", None, || mcc_ir::merge(modules, whole_program.then_some("main")));
        merged.map_or_else(|fault| self.fail(Span::NONE, fault), Some)
    }

    fn read_module(&mut self, path: &Path) -> Option<mcc_ir::Module> {
        if has_extension(path, "ir") {
            return self.parse(path, mcc_ir::text::parse, mcc_ir::verify);
        }
        let Compilation { sources, diagnostics, .. } = &mut self.result;
        let language = Language {
            describe: self.options.debug == Detail::Full,
            copy_parameters: self.options.level == Level::O0,
            builtins: self.options.builtins,
            shared_library: self.options.preemption != Preemption::Never,
            ..self.options.language.clone()
        };
        let lower = || mcc_frontend::compile(path, &language, self.files, sources, diagnostics);
        let module = self.runner.step(runner::FRONT_END, None, lower)?;
        self.runner.inspect_module(runner::FRONT_END, &module);
        Some(module)
    }

    fn write(&mut self, unit: &mut Unit, source: &Path) -> Option<Vec<u8>> {
        for file in &mut unit.source_files {
            *file = self.options.debug_path(file);
        }
        // Text that was made with `-g` has a section for its lines, and keeps them without it.
        let has_table = || unit.sections.iter().any(|section| section.name == mcc_dwarf::LINE_SECTION);
        if self.stage == Stage::Object && (self.options.debug >= Detail::Lines || has_table()) {
            let file = self.options.debug_path(&source.to_string_lossy());
            mcc_dwarf::add_line_table(unit, &file, &self.options.debug_path(&self.options.source_directory));
        }
        let write = || {
            if self.stage == Stage::Assembly {
                unit.to_text().map(String::into_bytes)
            } else {
                unit.to_object()
            }
        };
        self.runner
            .step("assemble", None, write)
            .map_or_else(|error| self.fail(Span::NONE, error.to_string()), Some)
    }
}
