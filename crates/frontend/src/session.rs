//! What every stage shares: the options, the names, the files and the diagnostics so far.

use crate::{Options, limits};
use mcc_source::{Diagnostic, FileId, Name, Names, SourceMap, Span};
use rustc_hash::FxHashSet;
use std::borrow::Cow;

/// The setting under which a warning is given.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WarnWhen {
    Always,
    All,
    Pedantic,
}

/// The state of one translation unit's compilation.
pub struct Session<'a> {
    pub options: &'a Options,
    pub map: &'a mut SourceMap,
    pub names: Names,
    pub system_files: FxHashSet<FileId>,
    /// The macros defined at the end of the file, as candidates for a misspelt name.
    pub macro_names: Vec<Name>,
    /// Their `#define` lines, if the options ask for them.
    pub macro_listing: String,
    diagnostics: &'a mut Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl<'a> Session<'a> {
    pub fn new(options: &'a Options, map: &'a mut SourceMap, diagnostics: &'a mut Vec<Diagnostic>) -> Self {
        let names = crate::lex::initial_names();
        Session {
            options,
            map,
            names,
            system_files: FxHashSet::default(),
            macro_names: Vec::new(),
            macro_listing: String::new(),
            diagnostics,
            errors: 0,
            warnings: 0,
        }
    }

    pub fn text(&self, name: Name) -> Cow<'_, str> {
        self.names.text(name)
    }

    /// Records an error.
    pub fn report(&mut self, error: Diagnostic) {
        self.errors += 1;
        if self.errors <= limits::ERRORS {
            self.diagnostics.push(error);
        } else if self.errors == limits::ERRORS + 1 {
            self.diagnostics.push(Diagnostic::error(Span::NONE, "too many errors: the rest are not shown"));
        }
    }

    /// Records an error that needs no more than its message.
    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::error(span, message));
    }

    /// Records an error with advice.
    pub fn error_with_help(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Diagnostic::error(span, message).with_help(help));
    }

    /// Records a warning, if the options ask for it and it is about the user's own code.
    pub fn warn(&mut self, when: WarnWhen, warning: Diagnostic) {
        if !self.wants(when) || self.is_system(warning.span) {
            return;
        }
        match self.options.warnings.apply(warning) {
            Some(error) if error.is_error() => self.report(error),
            Some(warning) if self.warnings < limits::WARNINGS => {
                self.warnings += 1;
                self.diagnostics.push(warning);
            }
            _ => {}
        }
    }

    /// Records a warning that is on by default and needs no more than its message.
    pub fn warning(&mut self, span: Span, message: impl Into<String>) {
        self.warn(WarnWhen::Always, Diagnostic::warning(span, message));
    }

    /// Notes the use of something that MC has and C11 lacks.
    pub fn extension(&mut self, span: Span, what: &str) {
        if self.wants(WarnWhen::Pedantic) {
            self.warning(span, format!("{what} is an extension to C11"));
        }
    }

    /// Refuses `what`, a feature of C or of GNU C that MC lacks.
    pub fn refuse(&mut self, span: Span, what: &str, help: &str) {
        self.error_with_help(span, format!("mcc does not support {what}"), help);
    }

    /// Refuses a program that has more `what` than `limit`.
    pub fn over_limit(&mut self, span: Span, what: &str, limit: impl std::fmt::Display) {
        self.error(span, format!("{what}: the limit is {limit}"));
    }

    pub fn wants(&self, when: WarnWhen) -> bool {
        let settings = self.options.warnings;
        !settings.silent
            && match when {
                WarnWhen::Always => true,
                WarnWhen::All => settings.all,
                WarnWhen::Pedantic => settings.pedantic,
            }
    }

    pub fn is_system(&self, span: Span) -> bool {
        self.map.file_of(span).is_some_and(|file| self.system_files.contains(&file))
    }

    pub fn error_count(&self) -> usize {
        self.errors
    }

    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether further errors would be dropped, so that preparing them is wasted work.
    pub fn is_saturated(&self) -> bool {
        self.errors > limits::ERRORS
    }
}
