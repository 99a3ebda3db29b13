//! From a span back to a file, a line and a column.
//!
//! Files take consecutive ranges in the lower half of the offset space. Each
//! use of a macro takes a range as long as the macro's body in the upper half,
//! so one offset says both where a token was written and where it was expanded.

use crate::{Span, encoding};
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

const FIRST_EXPANSION_OFFSET: u32 = 1 << 31;

/// One reading of a file. A header that is included twice has two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FileId(u32);

/// A place as people name it. It prints as `file:line:column`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{file}:{line}:{column}")]
pub struct Location<'a> {
    /// The file's name, as `#line` last set it.
    pub file: &'a str,
    /// The line, from 1, as `#line` last set it.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}

/// One step of the way from a macro's body to the user's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MacroUse {
    /// The macro's name in its definition.
    pub name: Span,
    /// The place in the macro's body.
    pub spelling: Span,
}

#[derive(Debug)]
struct File {
    name: String,
    start: u32,
    text: Arc<[u8]>,
    included_from: Span,
    /// Built on first use: most headers are never asked for a line number.
    line_starts: OnceLock<Vec<u32>>,
    renumberings: Vec<Renumbering>,
}

/// The effect of `#line`: the line with index `from` is called `name:line`.
#[derive(Debug)]
struct Renumbering {
    from: usize,
    line: u32,
    name: Arc<str>,
}

#[derive(Debug)]
struct Expansion {
    start: u32,
    body: Span,
    name: Span,
    call: Span,
}

impl File {
    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = self.text.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
            std::iter::once(0).chain(ends.map(|(at, _)| at as u32 + 1)).collect()
        })
    }

    fn line_index(&self, offset: u32) -> usize {
        self.line_starts().partition_point(|&start| start <= offset - self.start) - 1
    }

    /// The bytes of the line that holds `offset`, and where `offset` is in them.
    fn line_at(&self, offset: u32) -> (&[u8], usize) {
        let (starts, index) = (self.line_starts(), self.line_index(offset));
        let end = starts.get(index + 1).map_or(self.text.len(), |&next| next as usize - 1);
        (&self.text[starts[index] as usize..end], (offset - self.start - starts[index]) as usize)
    }

    fn name_and_line(&self, offset: u32) -> (&str, u32) {
        let index = self.line_index(offset);
        let earlier = self.renumberings.partition_point(|change| change.from <= index);
        match self.renumberings[..earlier].last() {
            Some(change) => (&change.name, change.line.saturating_add((index - change.from) as u32)),
            None => (&self.name, index as u32 + 1),
        }
    }
}

/// Every file and macro expansion of a compilation.
#[derive(Debug, Default)]
pub struct SourceMap {
    files: Vec<File>,
    expansions: Vec<Expansion>,
}

impl SourceMap {
    /// A map with no files.
    pub fn new() -> SourceMap {
        SourceMap::default()
    }

    /// Adds a file as it was read from disk, in any encoding and with any line ends.
    /// `included_from` is the `#include`, or [`Span::NONE`]. Fails past 2 GiB in all.
    pub fn add_file(&mut self, name: &str, bytes: Vec<u8>, included_from: Span) -> Option<FileId> {
        let text: Arc<[u8]> = encoding::normalise(bytes).into();
        // The gap of one byte gives the end of each file an offset of its own.
        let start = self.files.last().map_or(1, |last| last.start + last.text.len() as u32 + 1);
        if start as usize + text.len() >= FIRST_EXPANSION_OFFSET as usize {
            return None;
        }
        let (name, line_starts) = (name.to_owned(), OnceLock::new());
        self.files.push(File { name, start, text, included_from, line_starts, renumberings: vec![] });
        Some(FileId(self.files.len() as u32 - 1))
    }

    /// Records that the macro called `name` was used at `call`, and returns the offset
    /// that stands for the start of its `body` there. Fails when offsets run out.
    pub fn add_expansion(&mut self, name: Span, body: Span, call: Span) -> Option<u32> {
        let after = |last: &Expansion| last.start + (last.body.end - last.body.start) + 1;
        let start = self.expansions.last().map_or(FIRST_EXPANSION_OFFSET, after);
        start.checked_add(body.end - body.start + 1)?;
        self.expansions.push(Expansion { start, body, name, call });
        Some(start)
    }

    /// Applies `#line`: the line after the one where `directive` ends gets the
    /// number `line`, and the file gets `name` if there is one.
    pub fn renumber(&mut self, directive: Span, line: u32, name: Option<&str>) {
        let offset = self.file_offset(directive.end, |call| call.end);
        let Some(index) = self.file_index(offset) else { return };
        let file = &mut self.files[index];
        let name = name.unwrap_or(file.name_and_line(offset).0).into();
        file.renumberings.push(Renumbering { from: file.line_index(offset) + 1, line, name });
    }

    /// The files read so far, in order.
    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    /// The name under which `file` was added.
    pub fn file_name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    /// The text of `file`, with `\n` for line ends and no byte-order mark.
    pub fn file_text(&self, file: FileId) -> &Arc<[u8]> {
        &self.files[file.0 as usize].text
    }

    /// The offset of the first byte of `file`.
    pub fn file_start(&self, file: FileId) -> u32 {
        self.files[file.0 as usize].start
    }

    /// The file in which the user sees `span`.
    pub fn file_of(&self, span: Span) -> Option<FileId> {
        self.file_index(self.file_offset(span.start, |call| call.start)).map(|index| FileId(index as u32))
    }

    /// The text that the user sees for `span`: for code from a macro, the outermost use.
    pub fn resolve(&self, span: Span) -> Span {
        let start = self.file_offset(span.start, |call| call.start);
        let end = self.file_offset(span.end, |call| call.end);
        let well_formed = start <= end && self.file_index(start) == self.file_index(end);
        Span::new(start, if well_formed { end } else { start })
    }

    /// Whether `span` starts in the body of a macro.
    pub fn is_from_macro(&self, span: Span) -> bool {
        span.start >= FIRST_EXPANSION_OFFSET
    }

    /// The file name and line where `span` starts. This is cheaper than [`Self::locate`].
    pub fn line(&self, span: Span) -> Option<(&str, u32)> {
        let (file, offset) = self.start_of(span)?;
        Some(file.name_and_line(offset))
    }

    /// Where `span` starts, or nothing for [`Span::NONE`].
    pub fn locate(&self, span: Span) -> Option<Location<'_>> {
        let (source, offset) = self.start_of(span)?;
        let (file, line) = source.name_and_line(offset);
        let (text, at) = source.line_at(offset);
        let column = String::from_utf8_lossy(&text[..at]).chars().count() as u32 + 1;
        Some(Location { file, line, column })
    }

    /// The source text that `span` covers.
    pub fn text(&self, span: Span) -> Cow<'_, str> {
        let span = self.resolve(span);
        let Some((file, _)) = self.start_of(span) else { return Cow::Borrowed("") };
        let range = (span.start - file.start) as usize..(span.end - file.start) as usize;
        String::from_utf8_lossy(&file.text[range])
    }

    /// The macros that produced the start of `span`, innermost first.
    pub fn macro_chain(&self, mut span: Span) -> Vec<MacroUse> {
        let mut chain = Vec::new();
        while let Some(expansion) = self.expansion_at(span.start) {
            let start = expansion.body.start + (span.start - expansion.start);
            let length = span.end.saturating_sub(span.start).min(expansion.body.end - start);
            chain.push(MacroUse { name: expansion.name, spelling: Span::new(start, start + length) });
            span = expansion.call;
        }
        chain
    }

    /// The `#include` directives that led to the file of `span`, innermost first.
    pub fn include_chain(&self, span: Span) -> Vec<Span> {
        let includer = |span: &Span| self.start_of(*span).map(|(file, _)| file.included_from);
        std::iter::successors(includer(&span), includer).take_while(|span| *span != Span::NONE).collect()
    }

    pub(crate) fn line_bytes(&self, span: Span) -> Option<(&[u8], usize)> {
        self.start_of(span).map(|(file, offset)| file.line_at(offset))
    }

    fn start_of(&self, span: Span) -> Option<(&File, u32)> {
        let offset = self.file_offset(span.start, |call| call.start);
        Some((&self.files[self.file_index(offset)?], offset))
    }

    fn file_offset(&self, mut offset: u32, edge: fn(Span) -> u32) -> u32 {
        while let Some(expansion) = self.expansion_at(offset) {
            offset = edge(expansion.call);
        }
        offset
    }

    fn file_index(&self, offset: u32) -> Option<usize> {
        let index = self.files.partition_point(|file| file.start <= offset).checked_sub(1)?;
        let file = &self.files[index];
        ((offset - file.start) as usize <= file.text.len()).then_some(index)
    }

    fn expansion_at(&self, offset: u32) -> Option<&Expansion> {
        if offset < FIRST_EXPANSION_OFFSET {
            return None;
        }
        self.expansions[..self.expansions.partition_point(|expansion| expansion.start <= offset)].last()
    }
}
