//! Assembly text as an input, with or without the C preprocessor.

use mcc_source::{FileId, SourceMap, Span};
use std::path::Path;

/// The kinds of assembly file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AssemblyKind {
    /// It goes straight to the assembler.
    Plain,
    /// It goes through the C preprocessor first.
    Preprocessed,
    /// It is written for RARS or Venus.
    Course,
}

impl AssemblyKind {
    /// The kind that a file has by its name, if it is assembly at all.
    pub fn of(path: &Path) -> Option<AssemblyKind> {
        match path.extension()?.to_str()? {
            "s" => Some(AssemblyKind::Plain),
            "asm" => Some(AssemblyKind::Course),
            "S" | "sx" => Some(AssemblyKind::Preprocessed),
            _ => None,
        }
    }
}

/// Makes messages name the lines that the preprocessor's markers (`# 12 "name"`) give. To the assembler those are comments.
pub(crate) fn obey_line_markers(sources: &mut SourceMap, file: FileId) {
    let (text, mut start) = (sources.file_text(file).clone(), sources.file_start(file));
    for line in text.split(|&byte| byte == b'\n') {
        let end = start + line.len() as u32;
        if let Some((number, name)) = line_marker(line) {
            sources.renumber(Span::new(start, end), number, Some(&name));
        }
        start = end + 1;
    }
}

fn line_marker(line: &[u8]) -> Option<(u32, String)> {
    let (number, rest) = str::from_utf8(line.strip_prefix(b"# ")?).ok()?.split_once(" \"")?;
    let (name, _flags) = rest.rsplit_once('"')?;
    Some((number.parse().ok()?, name.replace("\\\"", "\"").replace("\\\\", "\\")))
}
