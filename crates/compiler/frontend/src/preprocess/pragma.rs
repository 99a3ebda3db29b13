//! `#pragma` and `_Pragma`. Those that speak to the preprocessor are obeyed at once. Any other becomes
//! a token, which [`super::settings`] obeys or `-E` prints.

use super::define::Macro;
use super::{Preprocessor, Result};
use crate::token::{Kind, Token};
use crate::warnings::Warning;
use crate::{lex, literal};
use mcc_source::Name;
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// The state that pragmas save and restore.
#[derive(Default)]
pub struct Pragmas {
    /// The greatest alignment of a member, or 0 for no limit.
    packing: u8,
    /// Each with the label that it was pushed under.
    saved_packings: Vec<(u8, Option<Name>)>,
    saved_macros: FxHashMap<Name, Vec<Option<Rc<Macro>>>>,
    /// The names that `#pragma GCC poison` has forbidden.
    poisoned: FxHashSet<Name>,
}

impl Preprocessor<'_, '_> {
    /// `_Pragma("text")`
    pub(super) fn pragma_operator(&mut self, operator: Token) -> Result<()> {
        let operand = self.operand(operator)?;
        let string = match self.expand_all(&operand)?[..] {
            [string] if string.kind == Kind::String => string,
            _ => {
                self.session.error(operator.span, "`_Pragma` takes one string literal");
                return Ok(());
            }
        };
        let text = String::from_utf8_lossy(literal::quoted_part(self.spelling(string))).replace("\\\"", "\"");
        let mut tokens =
            lex::lex(text.as_bytes(), 0, &mut self.session.names, usize::MAX).unwrap_or_default();
        tokens.pop();
        for token in &mut tokens {
            token.span = string.span;
        }
        self.pragma(&tokens)
    }

    pub(super) fn pragma(&mut self, tokens: &[Token]) -> Result<()> {
        let Some((&word, rest)) = tokens.split_first() else { return Ok(()) };
        let operands = match rest {
            [open, inner @ .., close] if (open.kind, close.kind) == (Kind::OpenParen, Kind::CloseParen) => {
                Some(inner)
            }
            _ => None,
        };
        match (self.spelling(word), operands) {
            (b"once", _) => self.read_only_once(),
            (b"pack", Some(operands)) => return self.pack(word, operands),
            (b"push_macro", Some(&[name])) if name.kind == Kind::String => {
                let name = self.quoted_name(name);
                self.pragmas.saved_macros.entry(name).or_default().push(self.macros.get(name).cloned());
            }
            (b"pop_macro", Some(&[name])) if name.kind == Kind::String => {
                let name = self.quoted_name(name);
                if let Some(saved) = self.pragmas.saved_macros.get_mut(&name).and_then(Vec::pop) {
                    self.macros.set(name, saved);
                }
            }
            (b"pack" | b"push_macro" | b"pop_macro", _) => {
                self.session.warning(Warning::Pragmas, word.span, "this pragma is malformed, and is ignored");
            }
            (b"GCC", _) => return self.gcc_pragma(tokens),
            (b"message", _) => {
                let text = self.expand_all(rest)?;
                return self.pass_on(&[&[word], &text[..]].concat());
            }
            _ => return self.pass_on(tokens),
        }
        Ok(())
    }

    /// A pragma whose first token is `GCC`.
    fn gcc_pragma(&mut self, tokens: &[Token]) -> Result<()> {
        let [_, word, ref operands @ ..] = *tokens else { return self.pass_on(tokens) };
        match self.spelling(word) {
            b"system_header" => self.make_system_header(word),
            b"poison" => {
                let names = operands.iter().filter(|name| name.kind == Kind::Identifier);
                self.pragmas.poisoned.extend(names.map(|name| name.name));
            }
            b"error" => self.session.error(word.span, self.joined(operands)),
            b"warning" => self.session.warning(Warning::Cpp, word.span, self.joined(operands)),
            _ => return self.pass_on(tokens),
        }
        Ok(())
    }

    /// Puts the pragma into the output, as one token.
    fn pass_on(&mut self, tokens: &[Token]) -> Result<()> {
        let text = format!("#pragma {}", self.joined(tokens));
        let token = self.make_token(Kind::Pragma, text.as_bytes(), tokens[0].span)?;
        self.pending.push(token);
        Ok(())
    }

    /// Reports `token`, just read from a file, if it is a name that must not be used.
    pub(super) fn check_poison(&mut self, token: Token) {
        if self.pragmas.poisoned.contains(&token.name) {
            let message = format!("`#pragma GCC poison` has forbidden `{}`", self.session.text(token.name));
            self.session.error(token.span, message);
        }
    }

    fn quoted_name(&mut self, string: Token) -> Name {
        let text = literal::quoted_part(self.spelling(string)).to_vec();
        self.session.names.intern(&text)
    }

    /// `pack()`, `pack(N)`, `pack(push[, LABEL][, N])` and `pack(pop[, LABEL])`.
    fn pack(&mut self, word: Token, operands: &[Token]) -> Result<()> {
        let operands = self.expand_all(operands)?;
        let label =
            operands.iter().skip(1).find(|token| token.kind == Kind::Identifier).map(|token| token.name);
        let number = operands.iter().find(|token| token.kind == Kind::Number);
        let packing = number.map(|number| self.session.text(number.name).parse::<u8>().unwrap_or(u8::MAX));
        if packing.is_some_and(|packing| ![0, 1, 2, 4, 8, 16].contains(&packing)) {
            self.session.error(word.span, "`#pragma pack` takes 1, 2, 4, 8 or 16");
            return Ok(());
        }
        let Pragmas { packing: current, saved_packings: saved, .. } = &mut self.pragmas;
        match operands.first().map(|first| self.session.names.bytes(first.name)) {
            None => *current = 0,
            Some(b"push") => saved.push((*current, label)),
            Some(b"pop") => match saved.iter().rposition(|entry| label.is_none() || entry.1 == label) {
                Some(index) => *current = saved.split_off(index)[0].0,
                None => {
                    self.session.warning(Warning::Pragmas, word.span, "this `pop` has no matching `push`")
                }
            },
            Some(_) => {}
        }
        *current = packing.unwrap_or(*current);
        let text = current.to_string();
        let token = self.make_token(Kind::Pack, text.as_bytes(), word.span)?;
        self.pending.push(token);
        Ok(())
    }
}
