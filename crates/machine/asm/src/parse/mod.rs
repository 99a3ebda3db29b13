//! Assembly text to a [`Unit`], in the dialect of GNU `as`.
//!
//! The text is read one statement at a time, so an error costs only its own line. A directive is obeyed, or refused
//! by name, or is in the table of `directive.rs` with the reason why it changes nothing.
//!
//! | Modules | Job |
//! |---|---|
//! | `token`, `reader`, `cursor` | Text to statements, and moving through one |
//! | `conditions`, `macros`, `repetition`, `files`, with `arguments` and `substitution` | Deciding what text is read |
//! | `instruction`, `operand`, `short_forms`, `raw` | Instructions |
//! | `directive`, `data`, `sections`, `frames`, `lines` | The other directives |
//! | `expression`, `assignment`, `late` | Values |
//! | `texts`, `report` | Where each statement came from, and its errors |
//! | `fragments`, `course` | Inline assembly, and the dialect of RARS and Venus |

mod arguments;
mod assignment;
mod conditions;
mod course;
mod cursor;
mod data;
mod directive;
mod environment;
mod expression;
mod files;
mod fragments;
mod frames;
mod instruction;
mod late;
mod lines;
mod macros;
mod operand;
mod raw;
mod reader;
mod repetition;
mod report;
mod sections;
mod short_forms;
mod substitution;
mod texts;
mod token;

pub use course::{COURSE_MARKERS, COURSE_STACK_TOP, is_for_course};
pub use environment::{Environment, Outcome, Settings, Warnings};
pub use fragments::{Fragment, splice};
pub use sections::usual_kind;

use crate::{Definition, Item, Label, Place, SectionKind, SymbolId, Unit};
use bumpalo::Bump;
use mcc_source::{Diagnostic, FileId, SourceMap, Span};
use mcc_target::Isa;
use rustc_hash::{FxHashMap, FxHashSet};
use sections::Sections;
use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;
use token::Token;

/// Reads the assembly text of `file`, which includes no other. It may use the extensions of `isa` until it asks for more.
pub fn parse(sources: &SourceMap, file: FileId, isa: Isa) -> Result<Unit, Vec<Diagnostic>> {
    let arena = Bump::new();
    let parser = Parser::of_file(sources.file_text(file), isa, Environment::EMPTY, &arena);
    let Outcome { unit, diagnostics } = parser.into_outcome(sources, file, &[]);
    unit.ok_or(diagnostics)
}

/// Like [`parse`], with options and files. Those that the text includes are added to `sources`.
pub fn parse_in(environment: Environment, sources: &mut SourceMap, file: FileId, isa: Isa) -> Outcome {
    let (arena, text) = (Bump::new(), sources.file_text(file).clone());
    let parser = Parser::of_file(&text, isa, environment, &arena);
    let included = parser.files.included.iter();
    let included: Vec<_> = included
        .map(|(path, text)| sources.add_file(&path.to_string_lossy(), text.to_vec(), Span::NONE))
        .collect();
    parser.into_outcome(sources, file, &included)
}

/// An error, and the offsets (see [`texts`]) that it concerns.
struct Failure {
    range: Range<usize>,
    message: Cow<'static, str>,
}

type Parsed<T> = Result<T, Failure>;

/// The settings of `.option`.
#[derive(Clone, Copy)]
struct Options {
    isa: Isa,
    relax: bool,
    /// Whether `la` goes through the global offset table.
    pic: bool,
}

/// The two meanings that a numeric label such as `1:` has at one point in the text.
#[derive(Default)]
struct NumericLabel {
    backward: Option<Label>,
    forward: Option<Label>,
}

struct Parser<'a> {
    environment: Environment<'a>,
    /// Holds the texts that are made along the way, so that they live as long as the input.
    arena: &'a Bump,
    texts: texts::Texts<'a>,
    reader: reader::Reader<'a>,
    /// The current statement, up to and including its `End`. The ranges count from the start of the reader's text.
    tokens: Vec<(Token, Range<usize>)>,
    position: usize,
    unit: Unit,
    sections: Sections,
    options: Options,
    saved_options: Vec<Options>,
    numeric_labels: FxHashMap<u64, NumericLabel>,
    /// The first use of each place that must be defined in this file.
    awaited: FxHashMap<Place, Range<usize>>,
    /// The symbols named by `.local`.
    declared_local: FxHashSet<SymbolId>,
    /// The names that `.local_name` has made stand for others.
    local_names: FxHashMap<String, String>,
    /// What the last `is_stmt` of a `.loc` said.
    is_statement: Option<bool>,
    frames: frames::Frames,
    late: late::Late,
    /// The offset of each statement that is to get a line. An [`Item::Tag`] before its items is an index here.
    marked: Vec<usize>,
    formulas: FxHashMap<SymbolId, Rc<assignment::Formula<'a>>>,
    /// The symbols that were named before they got the number that they have.
    used_early: FxHashSet<SymbolId>,
    /// The open conditionals, innermost last.
    conditions: Vec<conditions::Condition>,
    macros: macros::Macros<'a>,
    /// The value of `\@`.
    macros_used: usize,
    /// Whether the reader's text is that of a macro or a repetition.
    is_expanding: bool,
    /// How many bytes macros, repetitions and included files have come to.
    expanded: usize,
    files: files::Files<'a>,
    reports: report::Reports,
    /// Whether reading is over, because of `.end`, a limit, or too many errors.
    has_ended: bool,
    /// In a course's dialect: where a program without `main` starts, and the directive that a line of values continues.
    first_instruction: Option<Label>,
    last_directive: String,
    /// Whether a number of 32 bits stands for its sign extension, as in an instruction for RV32.
    reads_words: bool,
}

impl<'a> Parser<'a> {
    fn new(
        text: &'a [u8],
        mut unit: Unit,
        sections: Sections,
        environment: Environment<'a>,
        arena: &'a Bump,
    ) -> Parser<'a> {
        for (name, value) in &environment.settings.symbols {
            let symbol = unit.symbol(name);
            unit[symbol].definition = Some(Definition::Absolute(*value));
        }
        let isa = unit.isa;
        Parser {
            environment,
            arena,
            texts: texts::Texts::new(text),
            reader: reader::Reader::default(),
            tokens: Vec::new(),
            local_names: FxHashMap::default(),
            position: 0,
            sections,
            unit,
            options: Options { isa, relax: true, pic: environment.pic },
            saved_options: Vec::new(),
            numeric_labels: FxHashMap::default(),
            awaited: FxHashMap::default(),
            declared_local: FxHashSet::default(),
            is_statement: None,
            frames: frames::Frames::default(),
            late: late::Late::default(),
            marked: Vec::new(),
            formulas: FxHashMap::default(),
            used_early: FxHashSet::default(),
            conditions: Vec::new(),
            macros: macros::Macros::default(),
            macros_used: 0,
            is_expanding: false,
            expanded: 0,
            files: files::Files::default(),
            reports: report::Reports::default(),
            has_ended: false,
            first_instruction: None,
            last_directive: String::new(),
            reads_words: false,
        }
    }

    /// The parser that has read all of `text`.
    fn of_file(text: &'a [u8], isa: Isa, environment: Environment<'a>, arena: &'a Bump) -> Parser<'a> {
        let (mut unit, mut sections) = (Unit::new(isa), Sections::default());
        sections.switch_to(&mut unit, ".text", SectionKind::Code);
        let mut parser = Parser::new(text, unit, sections, environment, arena);
        if environment.settings.is_for_course {
            parser.start_course();
        }
        parser.read(parser.texts.input());
        if environment.settings.is_for_course
            && let Err(failure) = parser.finish_course()
        {
            parser.report(failure);
        }
        parser.finish();
        parser
    }

    /// The work that must wait for the end of the text. After an error it would only find more.
    fn finish(&mut self) {
        if self.reports.errors.is_empty() {
            self.finish_formulas();
            for failure in self.finish_frames().err().into_iter().chain(self.undefined_labels()) {
                self.report(failure);
            }
        }
        if self.reports.errors.is_empty()
            && let Err(failure) = self.finish_late_data()
        {
            self.report(failure);
        }
    }

    /// The result of reading `input`, given what became of each file that it `included`.
    fn into_outcome(mut self, sources: &SourceMap, input: FileId, included: &[Option<FileId>]) -> Outcome {
        let span_of = |range: Range<usize>| {
            let (index, offset) = self.texts.in_file(range.start);
            let Some(file) = index.map_or(Some(input), |index| included[index]) else { return Span::NONE };
            let start = sources.file_start(file) + offset as u32;
            Span::new(start, start + range.len() as u32)
        };
        let diagnostics =
            self.diagnostics(|diagnostic, range| self.texts.point_at(diagnostic, range, span_of));
        let sites = self.marked.iter().map(|&offset| self.texts.site(offset));
        let lines: Vec<_> = sites.map(|site| sources.line(span_of(site..site))).collect();
        self.turn_marks_into_lines(&lines);
        Outcome { unit: self.reports.errors.is_empty().then_some(self.unit), diagnostics }
    }

    fn statement(&mut self) -> Parsed<()> {
        if self.is_skipping() {
            self.skip_labels();
            return self.conditional().unwrap_or(Ok(()));
        }
        // Bytes that start no token are fine in an argument, so they are wrong only if the statement fails.
        self.labelled_statement().map_err(|failure| self.invalid_token(&failure).unwrap_or(failure))
    }

    fn labelled_statement(&mut self) -> Parsed<()> {
        let is_for_course = self.environment.settings.is_for_course;
        if is_for_course && self.peek() != Token::End {
            self.align_data()?;
        }
        while self.peek_second() == Token::Punctuation(b':') {
            self.label()?;
        }
        if is_for_course {
            self.add_commas();
        }
        match self.peek() {
            Token::End => {}
            _ if self.peek_second() == Token::Punctuation(b'=') => self.assignment(b'=')?,
            _ if self.peek_second() == Token::Comparison(token::Comparison::Equal) => self.formula("==")?,
            Token::Name if let Some(result) = self.conditional() => return result,
            Token::Name if let Some(definition) = self.next_macro() => self.use_macro(&definition)?,
            Token::Name if self.spelling().starts_with(b".") => self.directive()?,
            Token::Name => {
                self.reads_words = is_for_course;
                let result = self.instruction();
                self.reads_words = false;
                result?;
            }
            _ if is_for_course => self.continue_data()?,
            _ => return self.fail("expected an instruction, a directive or a label"),
        }
        self.expect_end()
    }

    /// A better error than `failure`, if that is at bytes which start no token.
    fn invalid_token(&self, failure: &Failure) -> Option<Failure> {
        let is_there =
            |index: &usize| self.tokens[*index].0 == Token::Invalid && self.range_of(*index) == failure.range;
        let message = match self.spelling_of((0..self.tokens.len()).find(is_there)?) {
            [b'"', ..] => "this string has no closing quote",
            [b'\\', ..] => "this `\\` names no parameter of a macro",
            _ => "unexpected character",
        };
        Some(Failure { range: failure.range.clone(), message: message.into() })
    }

    fn skip_labels(&mut self) {
        while self.peek_second() == Token::Punctuation(b':') {
            self.position += 2;
        }
    }

    fn label(&mut self) -> Parsed<()> {
        if self.peek() == Token::Number {
            let Ok(number) = self.word().parse() else {
                return self.fail("a label is a name or a decimal number");
            };
            let numeric = self.numeric_labels.entry(number).or_default();
            let label = numeric.forward.take().unwrap_or_else(|| self.unit.new_label());
            numeric.backward = Some(label);
            self.advance();
            self.push(Item::Label(label))?;
        } else {
            let symbol = self.undefined_symbol()?;
            self.push(Item::Symbol(symbol))?;
        }
        self.expect(b':')
    }

    /// Reads the name of a symbol that is about to be defined.
    fn undefined_symbol(&mut self) -> Parsed<SymbolId> {
        let start = self.position;
        let symbol = self.symbol()?;
        if self.is_defined(symbol) {
            return self.fail_since(start, format!("`{}` is already defined", self.unit[symbol].name));
        }
        Ok(symbol)
    }

    fn symbol(&mut self) -> Parsed<SymbolId> {
        self.symbol_name().map(|name| self.unit.symbol(&name))
    }

    fn symbol_name(&mut self) -> Parsed<Cow<'a, str>> {
        let name = self.written_name()?;
        Ok(self.local_names.get(&*name).map_or(name, |other| other.clone().into()))
    }

    /// `.local_name old, new` makes one name stand for another, until a `.local_name` with no operands.
    fn local_name(&mut self) -> Parsed<()> {
        if self.peek() == Token::End {
            self.local_names.clear();
            return Ok(());
        }
        let old = self.written_name()?;
        self.expect(b',')?;
        let new = self.written_name()?;
        self.local_names.insert(old.into_owned(), new.into_owned());
        Ok(())
    }

    fn written_name(&mut self) -> Parsed<Cow<'a, str>> {
        match self.peek() {
            Token::Name => {
                let name = self.word();
                self.advance();
                Ok(name)
            }
            Token::String => self.quoted_name().map(Cow::Owned),
            _ => self.fail("expected the name of a symbol"),
        }
    }

    fn quoted_name(&mut self) -> Parsed<String> {
        let start = self.position;
        let name = self.string()?;
        if name.is_empty() || name.contains(&0) {
            return self.fail_since(start, "a name cannot be empty or hold a zero byte");
        }
        Ok(String::from_utf8_lossy(&name).into_owned())
    }

    fn string(&mut self) -> Parsed<Vec<u8>> {
        let (Token::String, [_, inside @ .., _]) = (self.peek(), self.spelling()) else {
            return self.fail("expected a string in double quotes");
        };
        self.advance();
        Ok(token::unescape(inside))
    }

    /// Reads everything up to the next comma as it stands, for what is not one token: `.note.GNU-stack`.
    fn raw_operand(&mut self) -> Cow<'a, str> {
        let start = self.position;
        while !matches!(self.peek(), Token::End | Token::Invalid | Token::Punctuation(b',')) {
            self.advance();
        }
        String::from_utf8_lossy(if start == self.position {
            &[]
        } else {
            self.texts.slice(self.range_since(start))
        })
    }

    /// Reads a list of one or more operands, each with `operand`.
    fn list(&mut self, mut operand: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        operand(self)?;
        while self.eat(b',') {
            operand(self)?;
        }
        Ok(())
    }

    fn undefined_labels(&self) -> Vec<Failure> {
        let is_defined = |place: Place| {
            self.sections.defines(place) || matches!(place, Place::Symbol(symbol) if self.is_defined(symbol))
        };
        let mut ranges: Vec<_> = self
            .awaited
            .iter()
            .filter(|(place, _)| !is_defined(**place))
            .map(|(_, range)| range.clone())
            .collect();
        ranges.sort_by_key(|range| range.start);
        ranges
            .into_iter()
            .map(|range| Failure { range, message: "this label is never defined".into() })
            .collect()
    }
}
