//! The syntax of C before 1989: types that are left out, and parameters that are declared after their list.
//!
//! In the grammar these would turn many a slip into a program with another meaning. So they start as syntax
//! errors, and the tokens are rewritten where the parser stops:
//!
//!   `static f(a, b) char *b; {`  becomes  `static IMPLICIT_INT f(OLD_PARAMETER, OLD_PARAMETER) OLD_DECLARATIONS char *b; {`

use super::prepare::{Input, nesting_change};
use crate::Warning;
use crate::session::Session;
use crate::token::Kind;

/// Rewrites the old form at which the parser stopped, if it is one and is allowed. Says whether it did.
pub fn rewrite(input: &mut Input, at: usize, expected: &[String], session: &mut Session<'_>) -> bool {
    let tokens = &input.tokens;
    let expects = |terminal: &str| expected.iter().any(|it| it == terminal);
    let kind = |position: usize| tokens.get(position).map_or(Kind::End, |token| token.kind);
    let before = kind(at.wrapping_sub(1));
    let lacks_type = if expects("TYPE") {
        if before == Kind::OpenParen {
            return name_list(input, at, session);
        }
        // Before these, the name is a type that is not known.
        !matches!(kind(at + 1), Kind::Identifier | Kind::Star | Kind::Modifier | Kind::TypeWord)
            && before != Kind::Comma
    } else {
        let starts_declaration = matches!(before, Kind::End | Kind::Semicolon | Kind::CloseBrace);
        let starts_declarator = matches!(kind(at), Kind::Star | Kind::OpenParen);
        expects("TYPE_WORD")
            && !expects("\"*\"")
            && (matches!(before, Kind::Modifier | Kind::Attribute)
                || (starts_declaration && starts_declarator))
    };
    let Some(&token) = tokens.get(at).filter(|_| lacks_type) else { return false };
    if !session.tolerate(Warning::ImplicitInt, token.span, "this has no type, so it is an `int`") {
        return false;
    }
    input.implied.insert(at, Kind::ImplicitInt).is_none()
}

/// Rewrites a list of parameters that are only names, of which the first is at `start`.
fn name_list(input: &mut Input, start: usize, session: &mut Session<'_>) -> bool {
    let tokens = &mut input.tokens;
    let kind = |position: usize| tokens.get(position).map_or(Kind::End, |token| token.kind);
    let mut close = start + 1;
    while (kind(close), kind(close + 1)) == (Kind::Comma, Kind::Identifier) {
        close += 2;
    }
    if kind(close) != Kind::CloseParen {
        return false;
    }
    // The declarator goes on if the function returns a pointer to a function or to an array.
    let (mut end, mut depth) = (close + 1, 0);
    while kind(end) != Kind::End && (depth > 0 || kind(end) == Kind::CloseParen || is_suffix(kind(end))) {
        depth = (depth + nesting_change(kind(end))).max(0);
        end += 1;
    }
    use Kind::{Enum, Identifier, Modifier, OpenBrace, Struct, TypeOf, TypeWord, Union};
    let has_declarations =
        matches!(kind(end), TypeWord | Modifier | Struct | Union | Enum | TypeOf | Identifier);
    if !has_declarations && kind(end) != OpenBrace {
        let message = "parameters without types mean nothing outside a definition";
        let is_tolerated = session.tolerate(Warning::ImplicitInt, tokens[start].span, message);
        if is_tolerated {
            tokens.drain(start..close);
        }
        return is_tolerated;
    }
    if has_declarations {
        input.implied.insert(end, Kind::OldDeclarations);
    }
    for token in tokens[start..close].iter_mut().step_by(2) {
        token.kind = Kind::OldParameter;
    }
    true
}

fn is_suffix(kind: Kind) -> bool {
    matches!(kind, Kind::OpenParen | Kind::OpenBracket)
}
