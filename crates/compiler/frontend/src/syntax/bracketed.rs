//! Where C23's `[[attributes]]` stand, which decides what they belong to.
//!
//! The grammar has only GNU's positions. Where the two agree an attribute is kept. Elsewhere it would belong
//! to a type or to a statement, and is dropped if that changes nothing.

use super::prepare::nesting_change;
use crate::token::{Kind, Token};

/// Whether attributes between the prepared tokens `before` and the two kinds `after` mean what GNU's would.
pub fn is_gnu_position(before: &[Token], after: [Kind; 2]) -> bool {
    use Kind::*;
    let before =
        &before[..before.iter().rposition(|token| token.kind != Attribute).map_or(0, |last| last + 1)];
    let starts_declaration = match after {
        [Identifier, next] => matches!(next, Identifier | Star | Modifier | TypeWord),
        [first, _] => {
            matches!(first, TypeWord | Modifier | Struct | Union | Enum | TypeOf | AlignAs | OpenBracket)
        }
    };
    match before.last().map_or(End, |token| token.kind) {
        Struct | Union | Enum => true,
        Identifier => matches!(after[0], Comma | Semicolon | Equal | CloseParen | Colon | CloseBrace),
        CloseBrace => starts_declaration && !closes_tag(before),
        End | Semicolon | OpenBrace | OpenParen | Comma | Colon => starts_declaration,
        // An earlier attribute, `aligned(…)`.
        CloseParen => {
            starts_declaration
                && opener(before).is_some_and(|open| open > 0 && before[open - 1].kind == Aligned)
        }
        _ => false,
    }
}

/// The position of the bracket that the last of `tokens` closes.
fn opener(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().rposition(|token| {
        depth += nesting_change(token.kind);
        depth == 0
    })
}

/// Whether the `}` that ends `tokens` is that of a structure, a union or an enumeration.
fn closes_tag(tokens: &[Token]) -> bool {
    let head = opener(tokens).and_then(|open| tokens[..open].last());
    head.is_some_and(|it| {
        matches!(it.kind, Kind::Identifier | Kind::Attribute | Kind::Struct | Kind::Union | Kind::Enum)
    })
}
