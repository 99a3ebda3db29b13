//! The things that are compiled and linked, and how their kind is told.

use crate::{Error, Result, host};
use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A file to compile or link, on disk or in memory.
#[derive(Clone, Debug)]
pub struct Input {
    path: PathBuf,
    contents: Option<Arc<[u8]>>,
}

/// What an [`Input`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum InputKind {
    /// MC, or IR text (`.ir`).
    Source,
    /// Assembly (`.s`, `.S`), or machine IR text (`.mir`).
    MachineCode,
    /// An ELF object or an archive of them.
    Object,
    /// A linked ELF file.
    Executable,
}

/// As much of a file as shows whether it is an ELF file, and of which type.
const HEADER_BYTES: u64 = 18;

impl Input {
    /// The file at `path`.
    pub fn file(path: impl Into<PathBuf>) -> Input {
        Input { path: path.into(), contents: None }
    }

    /// `contents`, as if they were in a file called `name`.
    pub fn text(name: impl Into<PathBuf>, contents: impl AsRef<[u8]>) -> Input {
        Input { path: name.into(), contents: Some(contents.as_ref().into()) }
    }

    /// The path or name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The contents.
    pub fn read(&self) -> Result<Cow<'_, [u8]>> {
        match self.in_memory() {
            Some(contents) => Ok(contents.into()),
            None => host::read_bounded(&self.path)
                .map(Cow::from)
                .map_err(|error| Error::unreadable(&self.path, &error)),
        }
    }

    /// What it holds, by its extension or else by its first bytes. Other languages are an error.
    pub fn kind(&self) -> Result<InputKind> {
        let refuse = |why| Err(Error::input(format_args!("cannot use `{}`: {why}", self.path.display())));
        match self.path.extension().and_then(|extension| extension.to_str()) {
            Some("mc" | "c" | "h" | "i" | "ir") => Ok(InputKind::Source),
            Some("s" | "S" | "sx" | "asm" | "mir") => Ok(InputKind::MachineCode),
            Some("o" | "a") => Ok(InputKind::Object),
            Some("cc" | "cpp" | "cxx" | "c++") => refuse("mcc compiles C, not C++"),
            Some("so") => Ok(InputKind::Executable),
            _ => Ok(match self.header().as_slice() {
                [0x7f, b'E', b'L', b'F', .., 1, 0]
                | [b'!', b'<', b'a', b'r', b'c', b'h', ..]
                | [b'!', b'<', b't', b'h', b'i', b'n', ..] => InputKind::Object,
                [0x7f, b'E', b'L', b'F', ..] => InputKind::Executable,
                _ => InputKind::Source,
            }),
        }
    }

    pub(crate) fn in_memory(&self) -> Option<&[u8]> {
        self.contents.as_deref()
    }

    /// The first bytes. A pipe gives none, since it can be read only once, and errors wait for the real read.
    fn header(&self) -> Vec<u8> {
        let mut header = Vec::new();
        match self.in_memory() {
            Some(contents) => header.extend(contents.iter().take(HEADER_BYTES as usize)),
            None if self.path.is_file() => {
                let _ =
                    File::open(&self.path).and_then(|file| file.take(HEADER_BYTES).read_to_end(&mut header));
            }
            None => {}
        }
        header
    }
}
