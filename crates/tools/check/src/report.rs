//! What the checker found, first by address and then by line.

use crate::objects::Trace;
use crate::program::{Author, Program};
use mcc_source::format::grouped;
use mcc_source::{Colour, Diagnostic, Span};
use serde::Serialize;

/// A longer list of calls loses its middle.
const MOST_CALLS: usize = 16;

/// The kinds of fault. JSON spells them in lower case, with hyphens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// An access outside the object that its pointer came from.
    OutOfBounds,
    /// An access to a block after `free` or `realloc`.
    UseAfterFree,
    /// An access to a variable of a function that has returned.
    UseAfterReturn,
    /// An access to a variable whose block has ended.
    UseAfterScope,
    /// A block is freed twice.
    DoubleFree,
    /// Something is freed that is not the start of a block.
    InvalidFree,
    /// A branch, an address or output depends on bits that were never set.
    Uninitialised,
    /// The same, for the result of a function that returned none.
    MissingReturn,
    /// A signed result does not fit its type.
    Overflow,
    /// An integer is divided by zero.
    DivisionByZero,
    /// A shift's count is out of range, or a signed number loses bits.
    Shift,
    /// A floating-point number does not fit the integer that it is converted to.
    Conversion,
    /// An access through a null pointer.
    NullPointer,
    /// An access whose address is not a multiple of its size.
    Misaligned,
    /// An access where there is no memory.
    BadAddress,
    /// A write to a constant.
    ReadOnly,
    /// The two sides of a copy share bytes.
    Overlap,
    /// An argument does not suit its format.
    Format,
    /// A variable-length array has no positive length.
    ArraySize,
    /// The stack is full.
    StackOverflow,
    /// `__builtin_unreachable` is reached.
    Unreachable,
    /// Assembly returns with a callee-saved register changed.
    CalleeSaved,
    /// Assembly reads a caller-saved register after a call.
    CallerSaved,
    /// Assembly returns with `sp` changed.
    StackPointer,
    /// Assembly returns with `ra` lost.
    ReturnAddress,
    /// Assembly calls with `sp` misaligned.
    StackAlignment,
    /// Blocks that were never freed cannot be reached at exit.
    Leak,
}

/// All that a checked run has shown. It serialises as `mcc run --check --json` prints it.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Findings {
    /// What stopped the run, if anything did.
    pub fault: Option<Fault>,
    /// What was lost at exit, the largest loss first.
    pub leaks: Vec<Fault>,
}

/// One fault or leak.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Fault {
    /// What sort it is.
    pub kind: Kind,
    /// What happened, with names and values.
    pub message: String,
    /// The innermost place in the user's code.
    pub place: Option<Place>,
    /// Other places that bear on it.
    pub notes: Vec<Note>,
    /// The calls in progress, innermost first.
    pub calls: Vec<Call>,
    /// What to try.
    pub help: Option<String>,
    /// All of that, in the style of the compiler's errors.
    #[serde(skip)]
    pub text: String,
}

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Place {
    /// Its name.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1.
    pub column: u32,
}

/// Where an object was declared, allocated or freed, or the like.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// What happened there.
    pub message: String,
    /// Where.
    pub place: Place,
}

/// A function that was running.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// Its name; in assembly, the nearest label.
    pub function: String,
    /// How far it had come, unless it is the library's.
    pub place: Option<Place>,
    /// More than one in a recursion.
    pub repeats: u64,
}

/// A fault as it is found.
pub(crate) struct Finding {
    pub kind: Kind,
    pub message: String,
    pub help: Option<String>,
    pub notes: Vec<(Spot, String)>,
    /// The address of the instruction at fault, and then those of the calls.
    pub calls: Vec<u64>,
}

#[derive(Clone, Copy)]
pub(crate) enum Spot {
    Code(u64),
    /// A unit, and a span in it.
    Source(usize, Span),
}

impl Finding {
    pub fn new(kind: Kind, message: String) -> Box<Finding> {
        Box::new(Finding { kind, message, help: None, notes: Vec::new(), calls: Vec::new() })
    }

    pub fn help(mut self: Box<Self>, help: impl Into<String>) -> Box<Finding> {
        self.help = Some(help.into());
        self
    }

    pub fn note_span(mut self: Box<Self>, unit: usize, span: Span, message: &str) -> Box<Finding> {
        self.notes.push((Spot::Source(unit, span), message.into()));
        self
    }

    pub fn note_at(mut self: Box<Self>, address: u64, message: &str) -> Box<Finding> {
        self.notes.push((Spot::Code(address), message.into()));
        self
    }

    pub fn note_calls(self: Box<Self>, [inner, outer]: Trace, message: &str) -> Box<Finding> {
        self.note_at(inner, message).note_at(outer, "in a call from here")
    }

    pub fn describe(&self, program: &Program, colour: Colour) -> Fault {
        let resolve = |spot| match spot {
            Spot::Code(address) => {
                program.site(address).map(|site| (program.units[site.unit].sources, site.span))
            }
            Spot::Source(unit, span) => Some((program.units[unit].sources, span)),
        };
        let place = |spot| {
            let location = resolve(spot).and_then(|(sources, span)| sources.locate(span))?;
            Some(Place { file: location.file.into(), line: location.line, column: location.column })
        };
        // Of the library's calls, only the one that the program made itself is of interest.
        let is_own =
            |index: usize| self.calls.get(index).is_some_and(|&it| program.author(it) != Author::Library);
        let shown = Vec::from_iter(
            (0..self.calls.len()).filter(|&it| is_own(it) || is_own(it + 1)).map(|it| self.calls[it]),
        );
        let call = |run: &[u64]| Call {
            function: program.function(run[0]).into(),
            place: place(Spot::Code(run[0])),
            repeats: run.len() as u64,
        };
        let mut runs = Vec::from_iter(shown.chunk_by(|a, b| a == b));
        // A stack overflows in a prologue, but the call that recurs is the cause.
        let recurring = runs.iter().take(3).find(|run| self.kind == Kind::StackOverflow && run.len() > 1);
        let innermost = shown.iter().copied().find(|&it| program.site(it).is_some());
        // Once `main` has returned, only a note has a place.
        let main =
            recurring.map(|run| run[0]).or(innermost).map(Spot::Code).or(self.notes.first().map(|it| it.0));
        let middle = MOST_CALLS / 2..runs.len().saturating_sub(MOST_CALLS / 2);
        let omitted = if middle.is_empty() { 0 } else { runs.drain(middle).flatten().count() };
        let calls = Vec::from_iter(runs.into_iter().map(call));

        let empty = mcc_source::SourceMap::new();
        let (sources, span) = main.and_then(resolve).unwrap_or((&empty, Span::NONE));
        let diagnostic = if self.kind == Kind::Leak {
            Diagnostic::warning(span, &self.message)
        } else {
            Diagnostic::error(span, &self.message)
        };
        let mut text = sources.render(&Diagnostic { help: self.help.clone(), ..diagnostic }, colour);
        let mut notes = Vec::new();
        for (spot, message) in &self.notes {
            if let (Some((sources, span)), Some(place)) = (resolve(*spot), place(*spot)) {
                text += &sources.render_note(message, span, colour);
                notes.push(Note { message: message.clone(), place });
            }
        }
        if calls.len() > 1 {
            text += &list_calls(&calls, omitted);
        }
        let (kind, message, help) = (self.kind, self.message.clone(), self.help.clone());
        Fault { kind, message, place: main.and_then(place), notes, calls, help, text }
    }
}

fn list_calls(calls: &[Call], omitted: usize) -> String {
    let mut text = String::from("the calls, innermost first:\n");
    for (index, Call { function, place, repeats }) in calls.iter().enumerate() {
        if index == MOST_CALLS / 2 && omitted > 0 {
            text += &format!("  ... {} more\n", grouped(omitted as u64));
        }
        let place = place
            .as_ref()
            .map_or(", in the library".into(), |it| format!(" at {}:{}:{}", it.file, it.line, it.column));
        let times = if *repeats > 1 { format!(" ({} times)", grouped(*repeats)) } else { String::new() };
        text += &format!("  {function}{place}{times}\n");
    }
    text
}
