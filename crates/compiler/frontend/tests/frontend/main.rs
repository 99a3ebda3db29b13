//! The front end through its public API: text in, text out.

mod diagnostics;
mod language;
mod limits;
mod lowering;
mod mutation;
mod pragmas;
mod preprocessor;

use mcc_frontend::{Files, Options, Warnings};
use mcc_source::{Colour, Diagnostic, SourceMap};
use std::io;
use std::path::{Path, PathBuf};

/// A file system of names and contents. The first file is the one compiled.
struct Memory<'a>(&'a [(&'a str, &'a [u8])]);

impl Files for Memory<'_> {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let found = self.0.iter().find(|(name, _)| Path::new(name) == self.identity(path));
        found.map(|(_, bytes)| bytes.to_vec()).ok_or(io::ErrorKind::NotFound.into())
    }
}

type Stage<T> = fn(&Path, &Options, &dyn Files, &mut SourceMap, &mut Vec<Diagnostic>) -> Option<T>;

/// What a stage gave, and what it said.
struct Outcome<T> {
    result: Option<T>,
    messages: String,
}

impl<T> Outcome<T> {
    /// The result of a run that must have said nothing.
    #[track_caller]
    fn clean(self) -> T {
        assert!(self.messages.is_empty(), "{}", self.messages);
        self.result.expect("a run with no errors has a result")
    }
}

fn options() -> Options {
    let warnings = Warnings { all: true, ..Warnings::default() };
    let (include_dirs, system_include_dirs) = (vec![PathBuf::from("user")], vec![PathBuf::from("system")]);
    Options { include_dirs, system_include_dirs, warnings, ..Options::default() }
}

fn run<T: Send>(stage: Stage<T>, files: &[(&str, &[u8])], options: &Options) -> Outcome<T> {
    let work = || {
        let (mut map, mut diagnostics) = (SourceMap::new(), Vec::new());
        let result = stage(Path::new(files[0].0), options, &Memory(files), &mut map, &mut diagnostics);
        assert_eq!(result.is_none(), diagnostics.iter().any(Diagnostic::is_error));
        Outcome {
            result,
            messages: diagnostics.iter().map(|diagnostic| map.render(diagnostic, Colour::Off)).collect(),
        }
    };
    let thread = std::thread::Builder::new().stack_size(mcc_frontend::limits::STACK_BYTES);
    let outcome = std::thread::scope(|scope| thread.spawn_scoped(scope, work).unwrap().join());
    outcome.unwrap_or_else(|_| panic!("the front end panicked on\n{}", String::from_utf8_lossy(files[0].1)))
}

/// Compiles one file, and verifies the IR if there is any.
fn compile_with(source: impl AsRef<[u8]>, options: &Options) -> Outcome<mcc_ir::Module> {
    let outcome = run(mcc_frontend::compile, &[("t.c", source.as_ref())], options);
    if let Some(Err(fault)) = outcome.result.as_ref().map(mcc_ir::verify) {
        panic!("{fault}, from\n{}", String::from_utf8_lossy(source.as_ref()));
    }
    outcome
}

fn compile(source: impl AsRef<[u8]>) -> Outcome<mcc_ir::Module> {
    compile_with(source, &options())
}

#[track_caller]
fn assert_contains(text: &str, parts: &[&str], source: &str) {
    for part in parts {
        assert!(text.contains(part), "`{part}` is missing from\n{text}\nwhich came from\n{source}");
    }
}
