//! Diagnostics as text: the message, `file:line:column`, the line and a caret.

use crate::{Diagnostic, Severity, SourceMap, Span};
use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Origin, Renderer, Snippet};

/// A longer chain of macros or includes shows only its start.
const LONGEST_CHAIN: usize = 6;

/// A line of more bytes is generated text, which is named but not quoted.
const LONGEST_QUOTED_LINE: usize = 2000;

/// Whether to use terminal colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    /// Plain text.
    Off,
    /// ANSI escape sequences.
    On,
}

impl Colour {
    fn renderer(self) -> Renderer {
        if self == Colour::On { Renderer::styled() } else { Renderer::plain() }
    }
}

impl SourceMap {
    /// The text of `diagnostic`, ending in a newline.
    pub fn render(&self, diagnostic: &Diagnostic, colour: Colour) -> String {
        let level = match diagnostic.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
        };
        let title = Group::with_title(level.primary_title(diagnostic.message.as_str()));
        let includes = self.include_chain(diagnostic.span).into_iter().take(LONGEST_CHAIN);
        let includes = includes.filter_map(|span| self.locate(span));
        let main = self
            .quote(title, diagnostic.span)
            .elements(includes.map(|place| Level::NOTE.message(format!("included from {place}"))))
            .elements(diagnostic.notes.iter().map(|note| Level::NOTE.message(note.as_str())))
            .elements(diagnostic.help.iter().map(|help| Level::HELP.message(help.as_str())));

        let mut groups = vec![main];
        for step in self.macro_chain(diagnostic.span).iter().rev().take(LONGEST_CHAIN) {
            groups.push(self.note(format!("expanded from macro `{}`", self.text(step.name)), step.spelling));
        }
        groups.extend(diagnostic.labels.iter().map(|label| self.note(label.message.clone(), label.span)));

        colour.renderer().render(&groups) + "\n"
    }

    /// The text of one label by itself, for a diagnostic whose own place is in another map.
    pub fn render_note(&self, message: &str, span: Span, colour: Colour) -> String {
        colour.renderer().render(&[self.note(message.into(), span)]) + "\n"
    }

    fn note(&self, message: String, span: Span) -> Group<'_> {
        self.quote(Group::with_title(Level::NOTE.primary_title(message)), span)
    }

    /// Adds to `group` the first line of `span`, underlined.
    fn quote<'a>(&'a self, group: Group<'a>, span: Span) -> Group<'a> {
        let span = self.resolve(span);
        let (Some(place), Some((line, start))) = (self.locate(span), self.line_bytes(span)) else {
            return group;
        };
        if line.len() > LONGEST_QUOTED_LINE {
            let origin = Origin::path(place.file).line(place.line as usize);
            return group.element(origin.char_column(place.column as usize));
        }
        let end = line.len().min(start + (span.end - span.start) as usize);
        // Decoding the three parts apart keeps the underline on character boundaries.
        let [before, marked, after] =
            [&line[..start], &line[start..end], &line[end..]].map(String::from_utf8_lossy);
        let range = before.len()..before.len() + marked.len();
        let snippet: Snippet<'_, Annotation<'_>> = Snippet::source(format!("{before}{marked}{after}\n"));
        let snippet = snippet.path(place.file).line_start(place.line as usize);
        group.element(snippet.annotation(AnnotationKind::Primary.span(range)))
    }
}
