//! The compiler's errors and warnings as data, for an editor to show in place.

use mcc_source::SourceMap;
use serde::Serialize;

/// One error or warning that has a place in a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the build.
    pub is_error: bool,
    /// Its first line, without the place.
    pub message: String,
    /// What to try.
    pub help: Option<String>,
    /// The source's name. For text from a macro the place is that of the macro's use.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// In characters, from 1.
    pub column: u32,
    /// How many characters it is about.
    pub length: u32,
}

pub(crate) fn located(diagnostics: &[mcc_source::Diagnostic], sources: &SourceMap) -> Vec<Diagnostic> {
    let locate = |it: &mcc_source::Diagnostic| {
        let span = sources.resolve(it.span);
        let place = sources.locate(span)?;
        Some(Diagnostic {
            is_error: it.is_error(),
            message: it.message.clone(),
            help: it.help.clone(),
            file: place.file.into(),
            line: place.line,
            column: place.column,
            length: sources.text(span).chars().count() as u32,
        })
    };
    diagnostics.iter().filter_map(locate).collect()
}
