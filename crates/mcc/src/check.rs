//! Runs a program under the checker. This is `mcc run --check`.
//!
//! ```
//! use mcc::check::{Kind, run};
//!
//! let source = mcc::Input::text("late.c", "int main(void) { int a[3]; for (int i = 0; i <= 3; i++) a[i] = i; }");
//! let checked = run(&[source], &Default::default(), &Default::default())?;
//! assert_eq!(checked.findings.fault.map(|fault| fault.kind), Some(Kind::OutOfBounds));
//! # Ok::<(), mcc::Error>(())
//! ```

pub use mcc_check::{Call, Fault, Findings, Kind, Note, Place};

use crate::{Engine, Error, Input, InputKind, Options, Outcome, Result, RunOptions, link, probes};
use mcc_check::{Checker, Program, Site, Unit};
use mcc_driver::Detail;
use mcc_sim::Observer;
use mcc_source::{Colour, SourceMap, Span};
use object::{Object, ObjectSymbol};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// The status of a run that the checker has stopped.
pub const FAULT_STATUS: u8 = 99;

/// A checked run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// How it ended. After a fault the status is [`FAULT_STATUS`].
    pub outcome: Outcome,
    /// The fault, and the leaks.
    pub findings: Findings,
}

/// Builds the program of `inputs` without optimisation, and runs it in the simulator until its first fault.
pub fn run(inputs: &[Input], options: &Options, how: &RunOptions) -> Result<Checked> {
    run_after(inputs, options, how, |_| {})
}

/// The same, but first gives the compiler's warnings to `warn`.
pub fn run_after(
    inputs: &[Input],
    options: &Options,
    how: &RunOptions,
    warn: impl FnOnce(&str),
) -> Result<Checked> {
    let options = instrumented(inputs, options, how)?;
    let objects = link::objects(inputs, &options)?;
    let executable = link::link(&objects, &options)?;
    warn(&executable.messages);
    let file = object::File::parse(&executable.bytes[..]).map_err(Error::internal)?;
    if file.kind() != object::ObjectKind::Executable {
        return Err(Error::usage("`--check` conflicts with `-pie` and `-shared`"));
    }

    let (mut units, mut sites) = compiled_code(&objects, &file);
    let assembly = assembly_sources(inputs, &options)?;
    sites.extend(assembly_sites(&executable.bytes, &assembly, units.len()));
    units.push(Unit { sources: &assembly, checks: None });
    let program = Program::new(&file, units, sites);

    let mut checker = Checker::new(&program);
    let how = RunOptions { engine: Engine::Simulator, ..how.clone() };
    let mut outcome = crate::run::observed(&executable.bytes, &how, Observer::Inspector(&mut checker))?;
    let has_colour = how.streams == crate::Streams::Inherited && options.has_colour(&std::io::stderr());
    let findings = checker.findings(if has_colour { Colour::On } else { Colour::Off });
    if findings.fault.is_some() {
        (outcome.status, outcome.crash, outcome.was_stopped) = (FAULT_STATUS, None, false);
    }
    Ok(Checked { outcome, findings })
}

/// The options for a checked build.
fn instrumented(inputs: &[Input], options: &Options, how: &RunOptions) -> Result<Options> {
    if options.sysroot.is_some() || options.board().is_some() || how.engine == Engine::Qemu {
        return Err(Error::usage(
            "`--check` needs mcc's own library and simulator, so it conflicts with `--sysroot`, `--board` and QEMU",
        ));
    }
    for input in inputs {
        if options.kind_of(input)? == InputKind::Executable {
            return Err(Error::input(format_args!(
                "`--check` needs the sources of `{}`",
                input.path().display()
            )));
        }
    }
    let mut options = options.clone().with_flags(["-O0", "-fno-lto"])?;
    (options.strategy, options.scheduler, options.allocator, options.post_scheduler) =
        (None, None, None, None);
    (options.driver.study, options.driver.make_profile) = (true, false);
    options.driver.language.instruments = true;
    options.driver.debug = Detail::Lines;
    Ok(options)
}

/// The files of C, and the source of each of their instructions.
fn compiled_code<'a>(objects: &'a [link::Object], file: &object::File) -> (Vec<Unit<'a>>, Vec<Site>) {
    let (mut units, mut spans) = (Vec::new(), FxHashMap::default());
    for studied in crate::explain::studies(objects) {
        for (history, key) in &studied.study.histories {
            // An instruction that the back end added goes with its neighbour.
            let insts = || history.latest().insts();
            let mut span = insts().map(|it| it.site.span).find(|&it| it != Span::NONE).unwrap_or_default();
            for inst in insts() {
                span = if inst.site.span == Span::NONE { span } else { inst.site.span };
                spans.insert((*key, inst.id.as_u32()), (units.len(), span));
            }
        }
        units.push(Unit { sources: &studied.sources, checks: Some(&studied.study.checks) });
    }
    // A probe holds until the next, or until the end of its function.
    let functions = file.symbols().filter(|symbol| symbol.kind() == object::SymbolKind::Text);
    let mut starts = BTreeMap::from_iter(functions.map(|symbol| (symbol.address() + symbol.size(), None)));
    starts.extend(
        probes::list(file).iter().map(|probe| (probe.address, spans.get(&(probe.key, probe.number)))),
    );
    let site = |((&start, found), &end): ((_, &Option<&(usize, Span)>), _)| {
        found.map(|&(unit, span)| Site { addresses: start..end, unit, span })
    };
    let sites = starts.iter().zip(starts.keys().skip(1)).filter_map(site).collect();
    (units, sites)
}

/// The text of the `inputs` that are assembly.
pub(crate) fn assembly_sources(inputs: &[Input], options: &Options) -> Result<SourceMap> {
    let mut sources = SourceMap::new();
    for input in inputs {
        if options.assembly_kind_of(input.path()).or(mcc_driver::AssemblyKind::of(input.path())).is_some() {
            sources.add_file(&input.path().to_string_lossy(), input.read()?.into_owned(), Span::NONE);
        }
    }
    Ok(sources)
}

/// The code of each line of `sources`, which are the unit with the index given.
fn assembly_sites(executable: &[u8], sources: &SourceMap, unit: usize) -> Vec<Site> {
    let mut lines = FxHashMap::default();
    for file in sources.files() {
        let mut start = sources.file_start(file);
        for (number, line) in (1..).zip(sources.file_text(file).split(|&byte| byte == b'\n')) {
            let indent = line.len() - line.trim_ascii_start().len();
            let end = start + line.trim_ascii_end().len().max(indent) as u32;
            lines.insert((sources.file_name(file), number), Span::new(start + indent as u32, end));
            start += line.len() as u32 + 1;
        }
    }
    let rows = if lines.is_empty() { Vec::new() } else { mcc_sim::line_table(executable) };
    let site = |row: &mcc_sim::Row| {
        Some(Site { addresses: row.addresses.clone(), unit, span: *lines.get(&(&*row.file, row.line))? })
    };
    rows.iter().filter_map(site).collect()
}
