//! What the parser is told from outside, and what it gives back.

use crate::Unit;
use mcc_source::Diagnostic;
use std::io;
use std::path::{Path, PathBuf};

/// The assembler's own options.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Where `.include` and `.incbin` look, after the current directory.
    pub include_dirs: Vec<PathBuf>,
    /// Symbols that are set to these numbers before the text starts.
    pub symbols: Vec<(String, i64)>,
    /// What `.warning` does.
    pub warnings: Warnings,
    /// Whether the text is in the dialect of RARS and Venus.
    pub is_for_course: bool,
}

/// What becomes of a warning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Warnings {
    /// It is reported.
    #[default]
    Shown,
    /// It is dropped.
    Hidden,
    /// It is reported as an error.
    Fatal,
}

/// All that reading depends on, besides the text.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    /// The options.
    pub settings: &'a Settings,
    /// Whether the text starts as if under `.option pic`.
    pub pic: bool,
    /// Whether each instruction of a file gets its line, unless the file has `.loc` directives of its own.
    pub marks_lines: bool,
    /// Gives the bytes of a file. [`io::ErrorKind::NotFound`] continues a search.
    pub read: &'a dyn Fn(&Path) -> io::Result<Vec<u8>>,
}

impl Environment<'static> {
    /// No options and no files.
    pub const EMPTY: Environment<'static> = Environment {
        settings: &Settings {
            include_dirs: Vec::new(),
            symbols: Vec::new(),
            warnings: Warnings::Shown,
            is_for_course: false,
        },
        pic: false,
        marks_lines: false,
        read: &|_| Err(io::ErrorKind::NotFound.into()),
    };
}

/// What came of reading.
pub struct Outcome {
    /// Nothing, if there was an error.
    pub unit: Option<Unit>,
    /// The errors and warnings, in order.
    pub diagnostics: Vec<Diagnostic>,
}
