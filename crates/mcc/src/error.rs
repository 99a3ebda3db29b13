//! Why something failed, as text for the user and a kind for the exit status.

use crate::Diagnostic;
use std::any::Any;
use std::fmt::Display;
use std::io;
use std::path::Path;

/// The result of anything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A program is wrong, or a file or tool cannot be used.
    Input,
    /// An option is unknown, unsupported or has a wrong value.
    Usage,
    /// A fault in mcc.
    Internal,
}

/// A failure. It prints as one or more whole messages, with no final newline.
#[derive(Clone, Debug, PartialEq, Eq, derive_more::Display, derive_more::Error)]
#[display("{text}")]
pub struct Error {
    kind: ErrorKind,
    text: String,
    diagnostics: Vec<Diagnostic>,
}

impl Error {
    /// An error that prints as `error: ` and then `message`.
    pub fn new(kind: ErrorKind, message: impl Display) -> Error {
        Error { kind, text: format!("error: {message}"), diagnostics: Vec::new() }
    }

    /// An internal error, from the payload of a caught panic.
    pub fn from_panic(panic: &(dyn Any + Send), place: &str) -> Error {
        let message = panic.downcast_ref::<String>().map(String::as_str);
        let message = message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic");
        Error::internal(format_args!("internal error in {place}: {message}"))
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// If [`compile`](crate::compile) gave it: those of its messages that have a place, as data.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    pub(crate) fn input(message: impl Display) -> Error {
        Error::new(ErrorKind::Input, message)
    }

    pub(crate) fn usage(message: impl Display) -> Error {
        Error::new(ErrorKind::Usage, message)
    }

    pub(crate) fn unreadable(path: &Path, error: &io::Error) -> Error {
        Error::input(format_args!("cannot read `{}`: {error}", path.display()))
    }

    pub(crate) fn internal(message: impl Display) -> Error {
        let message = format_args!(
            "{message}\n\
             note: this is a fault in mcc {}, not in your program; `-O0` or another `--strategy` may avoid it\n\
             help: please report it in mcc's issue tracker, with the command line and the output of `mcc -E`",
            env!("CARGO_PKG_VERSION")
        );
        Error::new(ErrorKind::Internal, message)
    }

    /// An error whose messages are already written out.
    pub(crate) fn rendered(kind: ErrorKind, text: &str) -> Error {
        Error { kind, text: text.trim_end().into(), diagnostics: Vec::new() }
    }

    pub(crate) fn with_diagnostics(self, diagnostics: Vec<Diagnostic>) -> Error {
        Error { diagnostics, ..self }
    }

    /// Puts earlier messages, each ending in a newline, in front.
    pub(crate) fn after(self, messages: &str) -> Error {
        Error { text: format!("{messages}{}", self.text), ..self }
    }
}
