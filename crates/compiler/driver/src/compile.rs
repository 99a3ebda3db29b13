//! One compilation, from its input to its output.

use crate::assembly_input::{AssemblyKind, obey_line_markers};
use crate::machine::Notes;
use crate::pipeline::{FRONT_END, pipeline};
use crate::profile::Source;
use crate::runner::Runner;
use crate::{Compilation, Host, InternalError, Level, Options, Stage, Study};
use crate::{back, lowering, machine_input, middle, study, tune};
use mcc_asm::{Environment, SectionKind, Unit};
use mcc_dwarf::Detail;
use mcc_emit::Probes;
use mcc_frontend::{Options as Language, Warning};
use mcc_ir::Preemption;
use mcc_source::{Diagnostic, Span};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

/// Scripts put these first in memory. A function that only happens to be called `init` must not land there.
const START_UP_SECTIONS: [&str; 7] =
    [".text.init", ".text.entry", ".text.boot", ".text.start", ".text.startup", ".text.head", ".text.reset"];

/// Compiles the file at `path` as far as `stage`. Call it on a thread with [`STACK_BYTES`](crate::STACK_BYTES) of stack.
///
/// A name that ends in `.s`, `.S` or `.asm` is assembly, `.ir` is IR text, `.mir` is machine IR text, and any other is MC.
pub fn compile(path: &Path, stage: Stage, options: &Options, host: &dyn Host) -> Compilation {
    compile_together(&[path], stage, options, host, false)
}

/// Like [`compile`], for several files of MC or IR text that become one module. If they are
/// the `whole_program`, no other object refers to any of their symbols but `main`.
pub fn compile_together(
    paths: &[&Path],
    stage: Stage,
    options: &Options,
    host: &dyn Host,
    whole_program: bool,
) -> Compilation {
    let runner = Runner::new(options, host);
    let mut job = Job {
        stage,
        options,
        host,
        runner: &runner,
        descriptions: Vec::new(),
        checks: Default::default(),
        choices: None,
        result: Compilation::default(),
    };
    match catch_unwind(AssertUnwindSafe(|| job.run(paths, whole_program))) {
        Ok(output) => job.result.output = output,
        Err(panic) => job.result.internal_error = Some(InternalError::from_panic(panic, "driver", None)),
    }
    let mut result = job.result;
    mcc_ir::Remark::settle(&mut result.remarks);
    let (trace, times) = runner.finish();
    Compilation { trace, times, ..result }
}

struct Job<'a> {
    stage: Stage,
    options: &'a Options,
    host: &'a dyn Host,
    runner: &'a Runner<'a>,
    /// The declarations of the sources, for a debugger.
    descriptions: Vec<mcc_ir::debug::Description>,
    /// What their hooks mean, if they are instrumented.
    checks: mcc_ir::checks::Checks,
    /// How to compile each function, once trials have used any profile to decide that.
    choices: Option<back::Choices>,
    result: Compilation,
}

/// The functions that compiled code may call although its source does not, apart from those whose names C reserves.
const CALLED_BY_GENERATED_CODE: &[&str] = &[
    "memcpy", "memmove", "memset", "strlen", "sqrt", "sqrtf", "fma", "fmaf", "fmin", "fminf", "fmax", "fmaxf",
];

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|actual| actual == extension)
}

impl Job<'_> {
    fn run(&mut self, paths: &[&Path], whole_program: bool) -> Option<Vec<u8>> {
        let first = *paths.first()?;
        if let Some(kind) = self.options.assembly_kind.or(AssemblyKind::of(first)) {
            return self.assemble(first, kind);
        }
        let (language, Compilation { sources, diagnostics, .. }) = (&self.options.language, &mut self.result);
        if self.stage == Stage::Preprocessed {
            return mcc_frontend::preprocess(first, language, self.host, sources, diagnostics);
        }
        if has_extension(first, "mir") {
            self.require(Stage::Mir, first)?;
            let read = |text: &str, start| {
                mcc_mir::text::parse_file(text, start)
                    .map(|it| machine_input::under_abi(it, self.options.abi))
            };
            let module = self.parse(first, read, |it| machine_input::check(it, self.options))?;
            return self.back_end(module, first, whole_program);
        }
        if self.stage == Stage::Ast {
            let text = mcc_frontend::dump_ast(first, language, self.host, sources, diagnostics)?;
            return Some(text.into_bytes());
        }
        let mut module = self.front_end(paths, whole_program)?;
        self.optimise(&mut module, first)?;
        if self.stage == Stage::Ir {
            return Some(mcc_ir::text::print(&module).into_bytes());
        }
        self.back_end(lowering::select(module, self.runner), first, whole_program)
    }

    fn assemble(&mut self, path: &Path, kind: AssemblyKind) -> Option<Vec<u8>> {
        if self.stage == Stage::Preprocessed {
            return self.preprocess_assembly(path);
        }
        self.require(Stage::Assembly, path)?;
        let file = match kind {
            AssemblyKind::Plain | AssemblyKind::Course => self.read(path)?,
            AssemblyKind::Preprocessed => {
                let text = self.preprocess_assembly(path)?;
                self.add_file(path, Ok(text))?
            }
        };
        obey_line_markers(&mut self.result.sources, file);
        let Job { options, host, .. } = *self;
        let mut settings = options.assembler_settings();
        settings.is_for_course |= kind == AssemblyKind::Course;
        let environment = Environment {
            settings: &settings,
            pic: options.assembles_pic,
            marks_lines: options.debug >= Detail::Lines,
            read: &|path| host.read(path),
        };
        let outcome = mcc_asm::parse_in(environment, &mut self.result.sources, file, options.isa);
        self.result.diagnostics.extend(outcome.diagnostics);
        let mut unit = outcome.unit?;
        let output = self.write(&mut unit, path);
        self.result.assembled = (self.options.study && self.stage == Stage::Assembly).then_some(unit);
        output
    }

    fn preprocess_assembly(&mut self, path: &Path) -> Option<Vec<u8>> {
        let mut language = Language { is_assembly: true, ..self.options.language.clone() };
        language.lists_macros &= self.stage == Stage::Preprocessed;
        let Compilation { sources, diagnostics, .. } = &mut self.result;
        mcc_frontend::preprocess(path, &language, self.host, sources, diagnostics)
    }

    fn optimise(&mut self, module: &mut mcc_ir::Module, path: &Path) -> Option<()> {
        self.descriptions = std::mem::take(&mut module.descriptions);
        self.checks = std::mem::take(&mut module.checks);
        if self.options.preemption != Preemption::Never {
            module.allow_preemption(self.options.preemption);
        }
        middle::optimise(module, self.runner);
        self.report(middle::unwanted_calls(module))?;
        self.report(lowering::impossible_operands(module, self.options.isa))?;
        if !pipeline(self.options.level).loop_shapes.is_empty() {
            let (choices, warning) = tune::run(module, Source(path), self.runner);
            self.choices = Some(choices);
            self.warn(warning)?;
        }
        self.result.remarks = std::mem::take(&mut module.remarks);
        for function in &mut module.functions {
            self.result.remarks.append(&mut function.remarks);
        }
        Some(())
    }

    fn back_end(&mut self, mut module: mcc_mir::Module, path: &Path, whole_program: bool) -> Option<Vec<u8>> {
        let profile = self.options.profile.as_ref().filter(|_| self.choices.is_none());
        self.warn(profile.and_then(|profile| profile.apply(&mut module, Source(path))))?;
        if self.stage == Stage::Mir {
            return Some(mcc_mir::text::print(&module).into_bytes());
        }
        let keeps_history = self.stage == Stage::Decisions || self.options.study;
        let choices = self.choices.take().unwrap_or_default();
        let mut notes = back::generate(&mut module, choices, whole_program, keeps_history, self.runner);
        self.result.remarks.extend(notes.iter_mut().flat_map(|notes| std::mem::take(&mut notes.remarks)));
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

    fn emit(&mut self, module: mcc_mir::Module, notes: Vec<Notes>, path: &Path) -> Option<Vec<u8>> {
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
        let pic = self.options.preemption != Preemption::Never;
        let settings = mcc_emit::Settings { isa, alignments, pic, tagged: request.is_needed() };
        let outcome = self.runner.step("emit", None, || {
            let (unit, fragments) = mcc_emit::to_unit(&module, settings, &probes);
            let (settings, read) = (&self.options.assembler_settings(), &|path: &Path| self.host.read(path));
            mcc_asm::splice(unit, &fragments, Environment { settings, pic, marks_lines: false, read })
        });
        self.result.diagnostics.extend(outcome.diagnostics);
        let mut unit = outcome.unit?;
        if request.is_needed() {
            self.runner.step("describe", None, || mcc_dwarf::annotate(&mut unit, &module, request));
        }
        // A study finds each function by its section.
        if !study {
            let is_joined = |section: &mcc_asm::Section| match (section.kind, function_sections) {
                (SectionKind::Code, Some(is_apart)) => !is_apart,
                (SectionKind::Code, None) => START_UP_SECTIONS.contains(&section.name.as_str()),
                _ => !data_sections,
            };
            mcc_emit::join_sections(&mut unit, is_joined);
        }
        unit.file_name = path.file_name().map(|name| name.to_string_lossy().into_owned());
        let output = self.write(&mut unit, path);
        let checks = std::mem::take(&mut self.checks);
        self.result.study = study.then(|| Study {
            symbols: module.symbols,
            ir: self.runner.take_ir(),
            histories,
            unit,
            checks,
        });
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
        self.add_file(path, self.host.read(path))
    }

    fn add_file(&mut self, path: &Path, text: std::io::Result<Vec<u8>>) -> Option<mcc_source::FileId> {
        let name = path.display().to_string();
        match text.map_err(|error| error.to_string()).and_then(|bytes| {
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
        parse: impl FnOnce(&str, Option<u32>) -> Result<T, mcc_ir::text::ParseError>,
        check: impl FnOnce(&T) -> Result<(), String>,
    ) -> Option<T> {
        let file = self.read(path)?;
        let text = String::from_utf8_lossy(self.result.sources.file_text(file)).into_owned();
        // Replacing bad bytes moves the others.
        let is_intact = text.len() == self.result.sources.file_text(file).len();
        let fault = match parse(&text, is_intact.then(|| self.result.sources.file_start(file))) {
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
        // The numbers that an IR file gives to structure members mean nothing in another file.
        for (_, module) in paths.iter().zip(&mut modules).filter(|(path, _)| has_extension(path, "ir")) {
            for inst in module.functions.iter_mut().flat_map(|function| function.values.values_mut()) {
                if let mcc_ir::Op::Load(access) | mcc_ir::Op::Store(access) = &mut inst.op {
                    access.member = 0;
                }
            }
        }
        for symbol in modules.iter_mut().flat_map(|module| module.symbols.values_mut()) {
            let is_shared = symbol.linkage != mcc_ir::Linkage::Local;
            symbol.used |= is_shared && self.options.library_names.contains(&symbol.name);
        }
        let entry = whole_program.then_some("main");
        let merged =
            self.runner.step("merge", None, || mcc_ir::merge(modules, entry, CALLED_BY_GENERATED_CODE));
        merged.map_or_else(|fault| self.fail(Span::NONE, fault), Some)
    }

    fn read_module(&mut self, path: &Path) -> Option<mcc_ir::Module> {
        if has_extension(path, "ir") {
            return self.parse(path, |text, _| mcc_ir::text::parse(text), mcc_ir::verify);
        }
        let Compilation { sources, diagnostics, .. } = &mut self.result;
        let language = Language {
            describe: self.options.debug == Detail::Full,
            copy_parameters: self.options.level == Level::O0,
            optimises: self.options.level != Level::O0,
            builtins: self.options.builtins,
            fused_bits: self.options.isa.float_bits(),
            shared_library: self.options.preemption != Preemption::Never,
            ..self.options.language.clone()
        };
        let lower = || mcc_frontend::compile(path, &language, self.host, sources, diagnostics);
        let module = self.runner.step(FRONT_END, None, lower)?;
        self.runner.inspect_module(FRONT_END, &module);
        Some(module)
    }

    fn write(&mut self, unit: &mut Unit, source: &Path) -> Option<Vec<u8>> {
        // Assembly text may name an architecture of its own, and one without D can only follow LP64.
        unit.is_soft_float = self.options.abi.is_soft_float() || !unit.isa.d;
        if !self.options.relax {
            unit.forbid_relaxation();
        }
        for file in unit.source_files.iter_mut().chain(&mut unit.file_zero) {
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
                mcc_emit::to_object(unit)
            }
        };
        self.runner
            .step("assemble", None, write)
            .map_or_else(|error| self.fail(Span::NONE, error.to_string()), Some)
    }
}
