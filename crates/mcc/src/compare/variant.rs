//! The ways to get an executable of a program: one of mcc's strategies, other flags or sources, another compiler, or a file.

use super::Measurement;
use crate::explain::Explanation;
use crate::{Core, Error, Input, Options, Program, Result, RunOptions, explain, link};
use object::{Object, ObjectSymbol, SymbolKind};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// One way to build every program of a comparison.
#[derive(Clone, Debug)]
pub struct Variant {
    name: String,
    origin: Origin,
}

#[derive(Clone, Debug)]
enum Origin {
    Strategy { registers: String },
    Flags(Vec<String>),
    Source(PathBuf),
    Compiler { program: PathBuf, arguments: Vec<String> },
    Prebuilt(PathBuf),
}

/// An executable.
#[derive(Default)]
pub(super) struct Built {
    pub executable: Vec<u8>,
    /// The functions that a strategy compiled, and whether it fell back in each.
    pub functions: BTreeMap<String, bool>,
}

impl Variant {
    /// The strategy `name`, with `registers` as `--regs` takes them.
    pub fn strategy(name: &str, registers: &str) -> Result<Variant> {
        Options::from_flags(["--strategy", name, "--regs", registers])?;
        Ok(Variant { name: name.into(), origin: Origin::Strategy { registers: registers.into() } })
    }

    /// mcc with more `flags`, which are quoted as in a shell.
    pub fn flags(name: &str, flags: &str) -> Result<Variant> {
        let flags = shlex::split(flags).ok_or_else(|| {
            Error::usage(format_args!("the flags of `{name}` have a quote that is never closed"))
        })?;
        Options::from_flags(&flags)?;
        Ok(Variant { name: name.into(), origin: Origin::Flags(flags) })
    }

    /// Another version of the one program, as a source file. It gets that program's flags, arguments and input.
    pub fn source(name: &str, path: impl Into<PathBuf>) -> Variant {
        Variant { name: name.into(), origin: Origin::Source(path.into()) }
    }

    /// Another compiler. `command` is quoted as in a shell, takes cc's options and makes static RV64
    /// executables. It runs in each program's folder.
    pub fn compiler(name: &str, command: &str) -> Result<Variant> {
        let words = shlex::split(command).unwrap_or_default();
        let (program, arguments) = words.split_first().ok_or_else(|| {
            Error::usage(format_args!(
                "the command of `{name}` is empty, or has a quote that is never closed"
            ))
        })?;
        let program = Path::new(program);
        let program = if program.components().count() > 1 { absolute(program)? } else { program.into() };
        Ok(Variant { name: name.into(), origin: Origin::Compiler { program, arguments: arguments.into() } })
    }

    /// An executable, or a folder with one for each program under the program's name.
    pub fn prebuilt(name: &str, path: impl Into<PathBuf>) -> Variant {
        Variant { name: name.into(), origin: Origin::Prebuilt(path.into()) }
    }

    /// The name shown in reports.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A measurement with no figures yet.
    pub(super) fn blank(&self) -> Measurement {
        let registers = match &self.origin {
            Origin::Strategy { registers } => Some(registers.clone()),
            _ => None,
        };
        Measurement { variant: self.name.clone(), registers, ..Measurement::default() }
    }

    /// What mcc builds for this variant of `program`, and how, unless it comes from elsewhere.
    fn for_mcc(
        &self,
        program: &Program,
        shared: &Options,
        core: &Core,
    ) -> Result<Option<(Vec<Input>, Options)>> {
        let (inputs, flags) = match &self.origin {
            Origin::Strategy { registers } => {
                (program.inputs(), vec!["--strategy", &self.name, "--regs", registers])
            }
            Origin::Flags(flags) => (program.inputs(), flags.iter().map(String::as_str).collect()),
            Origin::Source(path) => (vec![Input::file(path)], Vec::new()),
            Origin::Compiler { .. } | Origin::Prebuilt(_) => return Ok(None),
        };
        let mut options = program.options(shared)?.with_flags(flags.into_iter().chain(["-j1"]))?;
        options.driver.core = core.0.clone();
        Ok(Some((inputs, options)))
    }

    /// Whether it is one of mcc's own builds.
    pub(super) fn is_own(&self) -> bool {
        !matches!(self.origin, Origin::Compiler { .. } | Origin::Prebuilt(_))
    }

    /// The explanation of its `executable`. It takes a build and a `run` of its own, so that no other figure changes.
    pub(super) fn explain(
        &self,
        program: &Program,
        executable: &[u8],
        shared: &Options,
        core: &Core,
        run: RunOptions,
    ) -> Result<Explanation> {
        let (inputs, mut options) = match self.for_mcc(program, shared, core)? {
            Some(build) => build,
            None => (vec![Input::text("a.out", executable)], shared.clone()),
        };
        options.driver.core = core.0.clone();
        explain::run(&inputs, &explain::Settings { options, run: Some(run), advises: false })
    }

    /// Gives the executable, and puts the figures of the build in `result`.
    pub(super) fn build(
        &self,
        program: &Program,
        options: &Options,
        core: &Core,
        result: &mut Measurement,
    ) -> Result<Built> {
        if let Some((inputs, options)) = self.for_mcc(program, options, core)? {
            return build_with_mcc(&inputs, &options, result);
        }
        let executable = match &self.origin {
            Origin::Compiler { program: compiler, arguments } => {
                build_with(compiler, arguments, program, result)
            }
            Origin::Prebuilt(path) if path.is_dir() => read(&path.join(program.name())),
            Origin::Prebuilt(path) => read(path),
            _ => unreachable!("mcc builds the other kinds"),
        };
        Ok(Built { executable: executable?, ..Built::default() })
    }
}

fn build_with_mcc(inputs: &[Input], options: &Options, result: &mut Measurement) -> Result<Built> {
    let start = Instant::now();
    let objects = link::objects(inputs, options)?;
    result.compile_seconds = Some(start.elapsed().as_secs_f64());
    let executable = link::link(&objects, options)?;
    result.code_bytes = code_bytes(objects.iter().map(|object| &object.contents.bytes), &executable.bytes);
    (result.fallbacks, result.messages) = (Some(executable.fallbacks), executable.messages);
    let names = objects.iter().flat_map(|object| functions(&object.contents.bytes));
    let mut functions: BTreeMap<_, _> =
        names.map(|(name, _)| (String::from_utf8_lossy(name).into(), false)).collect();
    functions.extend(executable.fallen_back.into_iter().map(|name| (name, true)));
    Ok(Built { executable: executable.bytes, functions })
}

fn build_with(
    compiler: &Path,
    arguments: &[String],
    program: &Program,
    result: &mut Measurement,
) -> Result<Vec<u8>> {
    let folder = tempfile::Builder::new().prefix("mcc-").tempdir();
    let folder =
        folder.map_err(|error| Error::input(format_args!("cannot make a temporary folder: {error}")))?;
    let (scratch, flags) = (absolute(folder.path())?, program.flags()?);
    let command = |output: &Path| {
        let mut command = Command::new(compiler);
        command.current_dir(Path::new(".").join(program.directory())).args(arguments).arg("-o").arg(output);
        command
    };
    let (start, mut objects) = (Instant::now(), Vec::new());
    for (index, input) in program.inputs().iter().enumerate() {
        let (source, object) = (absolute(input.path())?, scratch.join(format!("{index}.o")));
        let language: &[&str] = if source.extension() == Some(OsStr::new("mc")) { &["-x", "c"] } else { &[] };
        call(command(&object).args(&flags).arg("-c").args(language).arg(source))?;
        objects.push(object);
    }
    result.compile_seconds = Some(start.elapsed().as_secs_f64());
    let executable = scratch.join("program");
    call(command(&executable).args(&objects).args(&flags).arg("-lm"))?;
    let (executable, objects) =
        (read(&executable)?, objects.iter().map(|it| read(it)).collect::<Result<Vec<_>>>()?);
    result.code_bytes = code_bytes(objects.iter(), &executable);
    Ok(executable)
}

fn call(command: &mut Command) -> Result<()> {
    let name = command.get_program().display().to_string();
    let ended = command.stdin(Stdio::null()).output();
    let ended = ended.map_err(|error| Error::input(format_args!("cannot start `{name}`: {error}")))?;
    if ended.status.success() {
        return Ok(());
    }
    Err(Error::input(format_args!("`{name}` failed\n{}", String::from_utf8_lossy(&ended.stderr).trim_end())))
}

fn read(path: &Path) -> Result<Vec<u8>> {
    Ok(Input::file(path).read()?.into_owned())
}

fn absolute(path: &Path) -> Result<PathBuf> {
    std::path::absolute(path).map_err(|error| Error::unreadable(path, &error))
}

/// The size of the functions of `objects`. Linking shortens calls, so each counts as it is in the
/// `executable`, unless it was dropped or its name is not the only one of its kind there.
fn code_bytes<'a>(objects: impl Iterator<Item = &'a Vec<u8>>, executable: &[u8]) -> Option<u64> {
    let mut linked = BTreeMap::new();
    for (name, size) in functions(executable) {
        linked.entry(name).and_modify(|size| *size = u64::MAX).or_insert(size);
    }
    let sizes = objects.flat_map(|object| functions(object));
    Some(sizes.map(|(name, size)| linked.get(name).map_or(size, |&linked| size.min(linked))).sum())
        .filter(|&sum| sum > 0)
}

fn functions(elf: &[u8]) -> Vec<(&[u8], u64)> {
    let Ok(file) = object::File::parse(elf) else { return Vec::new() };
    let functions =
        file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text && symbol.is_definition());
    functions.filter_map(|symbol| Some((symbol.name_bytes().ok()?, symbol.size()))).collect()
}
