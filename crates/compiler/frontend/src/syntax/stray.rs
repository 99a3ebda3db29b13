//! Characters that are no part of C, most of them pasted from a document or typed with an input method.

use crate::lex::first_character;
use crate::session::Session;
use crate::token::{Kind, Token};
use mcc_source::{Diagnostic, Span};

/// The distance from a full-width form to its ASCII original.
const FULL_WIDTH_SHIFT: u32 = 0xfee0;

/// The name of a character that looks like ASCII, and what it looks like.
fn look_alike(character: char) -> Option<(String, Option<char>)> {
    let (name, ascii) = match character {
        '\u{ff01}'..='\u{ff5e}' => {
            let ascii = char::from_u32(character as u32 - FULL_WIDTH_SHIFT)?;
            return Some((format!("full-width {}", ascii_name(ascii)), Some(ascii)));
        }
        '“' | '”' | '„' | '‟' | '″' => ("curly (smart) double quotation mark", Some('"')),
        '‘' | '’' | '‚' | '′' | '´' => ("curly (smart) single quotation mark", Some('\'')),
        '`' => ("backquote", Some('\'')),
        '\u{a0}' | '\u{202f}' => ("no-break space", Some(' ')),
        '\u{3000}' => ("full-width space", Some(' ')),
        '\u{2000}'..='\u{200a}' => ("typographic space", Some(' ')),
        '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => ("zero-width character", None),
        '\u{2010}'..='\u{2015}' | '−' => ("typographic dash", Some('-')),
        '\u{37e}' => ("Greek question mark", Some(';')),
        '。' => ("ideographic full stop", Some('.')),
        '、' => ("ideographic comma", Some(',')),
        '【' => ("lenticular bracket", Some('[')),
        '】' => ("lenticular bracket", Some(']')),
        '《' | '〈' => ("angle bracket", Some('<')),
        '》' | '〉' => ("angle bracket", Some('>')),
        '×' | '∗' => ("multiplication sign", Some('*')),
        '÷' => ("division sign", Some('/')),
        _ => return None,
    };
    Some((name.into(), ascii))
}

fn ascii_name(ascii: char) -> &'static str {
    match ascii {
        ';' => "semicolon",
        ',' => "comma",
        ':' => "colon",
        '(' | ')' => "parenthesis",
        '[' | ']' => "bracket",
        '{' | '}' => "brace",
        '"' | '\'' => "quotation mark",
        _ => "character",
    }
}

/// What to type in place of the character that `spelling` starts with, if it looks like ASCII.
pub fn look_alike_advice(spelling: &[u8]) -> Option<String> {
    Some(match look_alike(first_character(spelling)?)?.1 {
        Some(' ') => "type an ordinary space instead".into(),
        Some(ascii) => format!("type the ASCII `{ascii}` instead"),
        None => "delete it".into(),
    })
}

/// Reports a token that cannot be in a program.
pub fn report(token: Token, session: &mut Session<'_>) {
    let spelling = session.names.bytes(token.name);
    let mut span = token.span;
    let (message, help) = match (token.kind, first_character(spelling)) {
        (Kind::Unterminated, _) => {
            span = Span::new(span.start, span.start + 1);
            let quote = spelling.iter().find(|byte| b"'\"".contains(byte)).map_or('"', |&byte| byte.into());
            let what = if quote == '"' { "string" } else { "character constant" };
            let advice = match (1..spelling.len())
                .find(|&at| matches!(first_character(&spelling[at..]), Some('”' | '’')))
            {
                Some(_) => format!("it ends with a curly quotation mark: type the ASCII `{quote}` instead"),
                None => format!("end it with `{quote}` on the same line"),
            };
            (format!("this {what} is never closed"), Some(advice))
        }
        (Kind::Hash | Kind::HashHash, _) => {
            ("stray `#` in the program".into(), Some("a directive must start its own line".into()))
        }
        (_, Some(character)) => {
            let name = look_alike(character).map_or("character".into(), |(name, _)| name);
            let visible = !character.is_control() && !character.is_whitespace();
            let shown = if visible { format!(" `{character}`") } else { String::new() };
            (
                format!("stray {name}{shown} (U+{:04X}) in the program", character as u32),
                look_alike_advice(spelling),
            )
        }
        (_, None) => {
            let help =
                "outside comments and strings, use ASCII punctuation and spaces, or save the file as UTF-8";
            (format!("stray byte 0x{:02X} in the program", spelling[0]), Some(help.into()))
        }
    };
    session.report(Diagnostic { help, ..Diagnostic::error(span, message) });
}
