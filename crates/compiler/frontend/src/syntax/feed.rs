//! The parser's input, which says of each identifier whether it names a type.
//!
//! `a * b;` declares `b` if `a` is a type, and otherwise multiplies. So the grammar's actions keep
//! [`TypeNames`] up to date, and the [`Feed`] looks an identifier up only after the parser has taken it.

use super::prepare::Input;
use crate::token::{Kind, Token};
use mcc_source::Name;
use std::cell::RefCell;

/// Which identifiers name types at the point that the parser has reached.
///
/// Each declaration is logged with its token position. When a construct that is
/// a scope has been parsed, everything logged since its first token is undone.
#[derive(Default)]
pub struct TypeNames {
    is_type: Vec<bool>,
    /// A position, a name, and whether it was a type before.
    undo: Vec<(u32, Name, bool)>,
}

impl TypeNames {
    pub fn new(predeclared: &[Name]) -> TypeNames {
        let mut names = TypeNames::default();
        for &name in predeclared {
            names.declare(name, true, 0);
        }
        names.undo.clear();
        names
    }

    pub fn is_type(&self, name: Name) -> bool {
        self.is_type.get(name.index()) == Some(&true)
    }

    pub fn all(&self) -> impl Iterator<Item = Name> + '_ {
        (0..self.is_type.len()).map(Name::from_index).filter(|&name| self.is_type(name))
    }

    pub fn declare(&mut self, name: Name, is_type: bool, position: u32) {
        if self.is_type(name) != is_type {
            self.is_type.resize(self.is_type.len().max(name.index() + 1), false);
            self.is_type[name.index()] = is_type;
            self.undo.push((position, name, !is_type));
        }
    }

    pub fn close_scope(&mut self, start: u32) {
        while let Some((_, name, was_type)) = self.undo.pop_if(|entry| entry.0 >= start) {
            self.is_type[name.index()] = was_type;
        }
    }
}

/// The parser's input: the tokens, with a verdict after each identifier.
pub struct Feed<'a> {
    input: &'a Input,
    type_names: &'a RefCell<TypeNames>,
    position: u32,
    awaiting_verdict: Option<Name>,
    /// Whether it has just given the token that is implied before the next.
    after_implied: bool,
}

impl<'a> Feed<'a> {
    pub fn new(input: &'a Input, type_names: &'a RefCell<TypeNames>, position: u32) -> Feed<'a> {
        Feed { input, type_names, position, awaiting_verdict: None, after_implied: false }
    }
}

impl Iterator for Feed<'_> {
    type Item = (u32, Kind, u32);

    fn next(&mut self) -> Option<Self::Item> {
        let kind = match self.awaiting_verdict.take() {
            Some(name) if self.type_names.borrow().is_type(name) => Kind::IsType,
            Some(_) => Kind::IsVariable,
            None => {
                let token = self.input.tokens.get(self.position as usize)?;
                if !self.input.implied.is_empty()
                    && !std::mem::take(&mut self.after_implied)
                    && let Some(&kind) = self.input.implied.get(&(self.position as usize))
                {
                    self.after_implied = true;
                    return Some((self.position, kind, self.position + 1));
                }
                self.position += 1;
                self.awaiting_verdict = (token.kind == Kind::Identifier).then_some(token.name);
                let start = self.position - 1;
                if let Some(end) = table_end(&self.input.tokens, start as usize) {
                    self.position = end as u32;
                    return Some((start, Kind::Table, self.position));
                }
                token.kind
            }
        };
        Some((self.position - 1, kind, self.position))
    }
}

/// Where a *table* ends, if one starts at `start`: an initialiser of many numbers, some perhaps negative.
/// The parser takes it as one token, which saves a reduction for each level of the grammar and each number.
fn table_end(tokens: &[Token], start: usize) -> Option<usize> {
    const FEWEST_TOKENS: usize = 8;
    if tokens[start].kind != Kind::OpenBrace
        || !matches!(tokens[start.checked_sub(1)?].kind, Kind::Equal | Kind::OpenBrace | Kind::Comma)
    {
        return None;
    }
    for (length, pair) in tokens[start..].windows(2).enumerate() {
        match (pair[0].kind, pair[1].kind) {
            (Kind::OpenBrace | Kind::Comma, Kind::Number | Kind::Minus)
            | (Kind::Minus, Kind::Number)
            | (Kind::Number, Kind::Comma) => {}
            (Kind::Number | Kind::Comma, Kind::CloseBrace) if length >= FEWEST_TOKENS => {
                return Some(start + length + 2);
            }
            _ => break,
        }
    }
    None
}
