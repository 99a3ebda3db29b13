//! What the compiler has to say about a program, as data.

use crate::Span;

/// Whether a diagnostic stops the build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The program is refused.
    Error,
    /// The program is accepted, but is probably not what was meant.
    Warning,
}

/// A second place that explains a diagnostic, such as an earlier declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// Where it is.
    pub span: Span,
    /// What it has to do with the problem.
    pub message: String,
}

/// An error or a warning. [`SourceMap::render`](crate::SourceMap::render) turns it into text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Error or warning.
    pub severity: Severity,
    /// What is wrong, in one line.
    pub message: String,
    /// Where it is wrong, or [`Span::NONE`].
    pub span: Span,
    /// Related places.
    pub labels: Vec<Label>,
    /// Background facts.
    pub notes: Vec<String>,
    /// What to do about it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error at `span`.
    pub fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        let message = message.into();
        Diagnostic { severity: Severity::Error, message, span, labels: vec![], notes: vec![], help: None }
    }

    /// A warning at `span`.
    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { severity: Severity::Warning, ..Diagnostic::error(span, message) }
    }

    /// Adds a related place, unless it is [`Span::NONE`].
    pub fn with_label(mut self, span: Span, message: impl Into<String>) -> Diagnostic {
        if span != Span::NONE {
            self.labels.push(Label { span, message: message.into() });
        }
        self
    }

    /// Adds a background fact.
    pub fn with_note(mut self, note: impl Into<String>) -> Diagnostic {
        self.notes.push(note.into());
        self
    }

    /// Says what to do.
    pub fn with_help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    /// This warning as the error that `-Werror` makes of it.
    pub fn promoted(self) -> Diagnostic {
        Diagnostic { severity: Severity::Error, ..self }
            .with_note("this warning is an error because of -Werror")
    }

    /// Whether this stops the build.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
