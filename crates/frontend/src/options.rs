//! What the caller tells the front end, and how the front end reads files.

use mcc_source::Diagnostic;
use std::io;
use std::path::{Component, Path, PathBuf};

/// The front end's only way to the file system.
pub trait Files {
    /// The bytes of the file at `path`. [`io::ErrorKind::NotFound`] continues a header search.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The names of the files in `directory`, from which to correct a misspelt header.
    fn list(&self, _directory: &Path) -> Vec<String> {
        Vec::new()
    }

    /// A path that is the same for every spelling of one file, for `#pragma once`.
    /// By default `.` and `..` are resolved as text.
    fn identity(&self, path: &Path) -> PathBuf {
        let mut result = PathBuf::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir if result.file_name().is_some() => {
                    result.pop();
                }
                _ => result.push(component),
            }
        }
        result
    }
}

/// A `-D` or `-U` option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// `NAME`, `NAME=VALUE` or `NAME(x)=VALUE`.
    Define(String),
    /// `NAME`.
    Undefine(String),
}

/// Which warnings to give.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Warnings {
    /// `-w`: none at all.
    pub silent: bool,
    /// `-Wall`: also unused and uninitialised variables, and the like.
    pub all: bool,
    /// `-pedantic`: also extensions to C11.
    pub pedantic: bool,
    /// `-Werror`: every warning given is an error.
    pub as_errors: bool,
}

impl Warnings {
    /// What to report for `warning`: nothing under `-w`, and an error under `-Werror`.
    pub fn apply(self, warning: Diagnostic) -> Option<Diagnostic> {
        (!self.silent).then(|| if self.as_errors { warning.promoted() } else { warning })
    }
}

/// The settings of one compilation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// `-I`: searched first, in order.
    pub include_dirs: Vec<PathBuf>,
    /// Searched last. Files found here get no warnings.
    pub system_include_dirs: Vec<PathBuf>,
    /// `-D` and `-U`, applied in order.
    pub macros: Vec<MacroOption>,
    /// `-include`: read after the macros and before the file, in order.
    pub first_includes: Vec<String>,
    /// `-dM`: preprocessing gives the macros that are defined at the end, instead of the text.
    pub lists_macros: bool,
    /// Whether `a * b + c` may be rounded once.
    pub fp_contract: bool,
    /// Whether signed overflow wraps instead of being undefined.
    pub wrapv: bool,
    /// Whether accesses of different types may be assumed not to overlap.
    pub strict_aliasing: bool,
    /// Whether to describe the declarations for a debugger.
    pub describe: bool,
    /// Whether a structure that is a parameter is copied to a slot, like any other variable.
    pub copy_parameters: bool,
    /// Which warnings to give.
    pub warnings: Warnings,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            include_dirs: Vec::new(),
            system_include_dirs: Vec::new(),
            macros: Vec::new(),
            first_includes: Vec::new(),
            lists_macros: false,
            fp_contract: true,
            wrapv: false,
            strict_aliasing: true,
            describe: false,
            copy_parameters: false,
            warnings: Warnings::default(),
        }
    }
}
