//! Text to tokens: the first three translation phases of C.
//!
//! Lines that end in a backslash are joined first, in a copy, and each token's
//! span is mapped back to the text as written. White space and comments become
//! two flags on the next token.

use crate::token::{Kind, Token};
use logos::{Lexer, Logos};
use mcc_source::{Name, Names, Span};
use memchr::{memchr_iter, memmem};
use std::borrow::Cow;

/// A table in which each ASCII character is its own number, so that most punctuation needs no hashing.
pub fn initial_names() -> Names {
    let mut names = Names::default();
    for byte in 0..0x80 {
        names.intern(&[byte]);
    }
    names
}

/// Why a text has no list of tokens.
pub enum LexError {
    UnterminatedComment(Span),
    TooManyTokens(Span),
}

/// The tokens of `text`, whose first byte has the offset `start`, and then [`Kind::End`].
pub fn lex(text: &[u8], start: u32, names: &mut Names, most: usize) -> Result<Vec<Token>, LexError> {
    let (joined, joins) = join_lines(text);
    let mut origin = Origin { joins: &joins, shift: start };
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let (mut starts_line, mut after_space) = (true, false);
    let (mut lexer, comment_end) = (Kind::lexer(&joined), memmem::Finder::new("*/"));
    while let Some(result) = lexer.next() {
        let kind = match result {
            Ok(Kind::Space | Kind::LineComment) => None,
            Ok(Kind::Newline) => {
                starts_line = true;
                None
            }
            Ok(Kind::OpenComment) => {
                let length = comment_end.find(lexer.remainder());
                lexer.bump(length.ok_or_else(|| LexError::UnterminatedComment(origin.span(&lexer)))? + 2);
                None
            }
            Ok(Kind::Identifier) => Some(finish_identifier(&mut lexer)),
            Ok(Kind::Number) => Some(finish_number(&mut lexer)),
            Ok(kind) => Some(kind),
            Err(()) => Some(recover(&mut lexer)),
        };
        let Some(kind) = kind else {
            after_space = true;
            continue;
        };
        let name = match lexer.slice() {
            &[byte] if byte.is_ascii() => Name::from_index(byte.into()),
            spelling => names.intern(spelling),
        };
        let span = origin.span(&lexer);
        if tokens.len() >= most {
            return Err(LexError::TooManyTokens(span));
        }
        tokens.push(Token { starts_line, after_space, ..Token::new(kind, name, span) });
        (starts_line, after_space) = (false, false);
    }
    let end = start + text.len() as u32;
    tokens.push(Token { starts_line: true, ..Token::marker(Kind::End, Span::new(end, end)) });
    Ok(tokens)
}

/// The kind of the token spelt `text`, if it is exactly one token.
pub fn single_token(text: &[u8]) -> Option<Kind> {
    let mut lexer = Kind::lexer(text);
    let kind = match lexer.next()? {
        Ok(Kind::Identifier) => finish_identifier(&mut lexer),
        Ok(Kind::LineComment | Kind::OpenComment) => return None,
        Ok(Kind::Number) => finish_number(&mut lexer),
        Ok(kind) => kind,
        Err(()) => Some(recover(&mut lexer)).filter(|kind| *kind == Kind::Identifier)?,
    };
    lexer.remainder().is_empty().then_some(kind)
}

/// The character that `bytes` start with, if they start with UTF-8.
pub fn first_character(bytes: &[u8]) -> Option<char> {
    bytes[..bytes.len().min(4)].utf8_chunks().next()?.valid().chars().next()
}

/// Letters of any script may be in a name, but not the full-width look-alikes of ASCII.
fn is_letter(character: char) -> bool {
    let full_width = ('\u{ff01}'..='\u{ff5e}').contains(&character);
    (character.is_alphanumeric() && !full_width) || matches!(character, '_' | '$')
}

/// Extends an identifier over letters outside ASCII, which the lexer's patterns leave out.
fn finish_identifier(lexer: &mut Lexer<'_, Kind>) -> Kind {
    if lexer.remainder().first().is_some_and(|byte| !byte.is_ascii()) {
        take_letters(lexer);
    }
    Kind::Identifier
}

/// Extends a number over digit separators. In `1'a'` there is none: older C reads a character there.
fn finish_number(lexer: &mut Lexer<'_, Kind>) -> Kind {
    while let [b'\'', digit, rest @ ..] = lexer.remainder()
        && digit.is_ascii_hexdigit()
        && (rest.first() != Some(&b'\'') || rest.get(1).is_some_and(u8::is_ascii_hexdigit))
    {
        let goes_on = |pair: &&[u8]| {
            pair[1].is_ascii_alphanumeric()
                || matches!(pair, [_, b'.' | b'_'] | [b'e' | b'E' | b'p' | b'P', b'+' | b'-'])
        };
        lexer.bump(1 + lexer.remainder().windows(2).take_while(goes_on).count());
    }
    Kind::Number
}

fn take_letters(lexer: &mut Lexer<'_, Kind>) {
    while let Some(letter) = first_character(lexer.remainder()).filter(|&next| is_letter(next)) {
        lexer.bump(letter.len_utf8());
    }
}

/// Makes a token of text that matches no pattern.
fn recover(lexer: &mut Lexer<'_, Kind>) -> Kind {
    let (rest, taken) = (&lexer.source()[lexer.span().start..], lexer.slice().len());
    if lexer.slice().iter().any(|byte| matches!(byte, b'"' | b'\'')) {
        let line = rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len());
        lexer.bump(line.saturating_sub(taken));
        return Kind::Unterminated;
    }
    let Some(character) = first_character(rest) else { return Kind::Stray };
    lexer.bump(character.len_utf8().saturating_sub(taken));
    if !is_letter(character) {
        return Kind::Stray;
    }
    take_letters(lexer);
    Kind::Identifier
}

/// A backslash and line end that were removed: where in the joined text, and how many bytes.
struct Join {
    at: usize,
    length: u32,
}

fn join_lines(text: &[u8]) -> (Cow<'_, [u8]>, Vec<Join>) {
    let (mut joined, mut joins, mut copied) = (Vec::new(), Vec::new(), 0);
    for at in memchr_iter(b'\\', text) {
        // Blanks after the backslash cannot be seen, so they are forgiven.
        let blanks = text[at + 1..].iter().take_while(|byte| matches!(byte, b' ' | b'\t')).count();
        if text.get(at + 1 + blanks) == Some(&b'\n') && !ends_inside_character(&text[copied..at]) {
            joined.extend_from_slice(&text[copied..at]);
            joins.push(Join { at: joined.len(), length: blanks as u32 + 2 });
            copied = at + blanks + 2;
        }
    }
    if joins.is_empty() {
        return (Cow::Borrowed(text), joins);
    }
    joined.extend_from_slice(&text[copied..]);
    (Cow::Owned(joined), joins)
}

/// Whether `text` stops halfway through a GBK or Shift JIS character in a `//` comment.
/// The second byte of one can be that of a backslash, which must not hide the next line.
fn ends_inside_character(text: &[u8]) -> bool {
    let line = text.rsplit(|&byte| byte == b'\n').next().unwrap_or(text);
    line.iter().fold(false, |halfway, byte| !halfway && !byte.is_ascii())
        && line.windows(2).any(|pair| pair == b"//")
        && std::str::from_utf8(line).is_err()
}

/// Maps increasing positions in the joined text to source offsets.
struct Origin<'a> {
    joins: &'a [Join],
    shift: u32,
}

impl Origin<'_> {
    fn offset(&mut self, position: usize) -> u32 {
        while let Some(join) = self.joins.first().filter(|join| join.at <= position) {
            self.shift += join.length;
            self.joins = &self.joins[1..];
        }
        self.shift + position as u32
    }

    fn span(&mut self, lexer: &Lexer<'_, Kind>) -> Span {
        Span::new(self.offset(lexer.span().start), self.offset(lexer.span().end - 1) + 1)
    }
}
