//! The source functions that the final code came from, and what the optimiser said of them.

use super::Subject;
use crate::model::{Label, Place, Remark};
use mcc_ir::Site;
use mcc_source::{SourceMap, Span};
use std::collections::BTreeMap;

/// Longer source is cut short.
const LONGEST_QUOTE: usize = 40;

/// One level of inlining.
#[derive(Clone, Debug)]
pub struct Frame {
    pub span: Span,
    pub place: Place,
    /// The function in whose source that is.
    pub function: Option<String>,
}

/// By the key of a function and the id of an instruction: its own place, and then those of the inlined calls
/// that led to it.
pub type Origins = BTreeMap<(u64, u32), Vec<Frame>>;

/// The span and name of each function that was compiled, by where it starts.
pub fn definitions(subject: Subject<'_>) -> BTreeMap<u32, (Span, &str)> {
    let mut all = BTreeMap::new();
    // A specialised copy has the span of its original, and sorts after it.
    for (name, steps) in subject.ir {
        let span = subject.sources.resolve(steps[0].1.spans[0]);
        all.entry(span.start).or_insert((span, name.as_str()));
    }
    all
}

/// Where each instruction of `subject` came from.
pub fn origins(subject: Subject) -> Origins {
    let mut origins = Origins::new();
    for (history, key) in subject.histories {
        let (function, calls) = (history.latest(), &history.latest().inlined_calls);
        let frame = |site: Site| {
            let symbol = site.inlined_at.expand().map_or(function.symbol, |call| calls[call].callee);
            // A specialised copy goes by the name of its original.
            let name = subject.symbols[symbol].name.split(".specialised.").next().map(String::from);
            Some(Frame { span: site.span, place: place(subject.sources, site.span)?, function: name })
        };
        for inst in function.insts() {
            origins.insert((*key, inst.id.as_u32()), inst.site.chain(calls).filter_map(frame).collect());
        }
    }
    origins
}

pub fn remarks<'a>(subject: Subject<'a>) -> impl Iterator<Item = Remark> + 'a {
    let sources = subject.sources;
    let label = |it: &mcc_source::Label| Label {
        text: it.message.clone(),
        place: place(sources, it.span),
        source: quote(sources, it.span, LONGEST_QUOTE),
    };
    subject.remarks.iter().filter_map(move |it| {
        Some(Remark {
            pass: it.pass,
            is_done: it.is_done,
            place: place(sources, it.span)?,
            source: quote(sources, it.span, LONGEST_QUOTE),
            callers: it.callers.iter().filter_map(|&span| place(sources, span)).collect(),
            span: it.span,
            text: it.text.clone(),
            labels: it.labels.iter().map(label).collect(),
            cycles: None,
        })
    })
}

pub fn place(sources: &SourceMap, span: Span) -> Option<Place> {
    sources.line(span).map(|(file, line)| Place { file: file.into(), line })
}

/// The source of `span` on one line, cut to so many characters.
pub fn quote(sources: &SourceMap, span: Span, longest: usize) -> String {
    let text = sources.text(span).split_whitespace().collect::<Vec<_>>().join(" ");
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
