//! What the grammar's actions share: the tree being built, and which names are types.

use super::ast::*;
use super::prepare::Input;
use crate::operator::Binary;
use crate::token::{Kind, Token};
use mcc_source::{Name, Span};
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
        predeclared.iter().for_each(|&name| names.declare(name, true, 0));
        names.undo.clear();
        names
    }

    pub fn is_type(&self, name: Name) -> bool {
        self.is_type.get(name.index()) == Some(&true)
    }

    pub fn all(&self) -> impl Iterator<Item = Name> + '_ {
        (0..self.is_type.len()).map(Name::from_index).filter(|&name| self.is_type(name))
    }

    fn declare(&mut self, name: Name, is_type: bool, position: u32) {
        if self.is_type(name) != is_type {
            self.is_type.resize(self.is_type.len().max(name.index() + 1), false);
            self.is_type[name.index()] = is_type;
            self.undo.push((position, name, !is_type));
        }
    }

    fn close_scope(&mut self, start: u32) {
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
}

impl<'a> Feed<'a> {
    pub fn new(input: &'a Input, type_names: &'a RefCell<TypeNames>) -> Feed<'a> {
        Feed { input, type_names, position: 0, awaiting_verdict: None }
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

/// A left operand, which starts at the token `start`, and the operator that awaits its right one.
struct Waiting {
    left: ExprId,
    start: u32,
    operator: Binary,
    precedence: u8,
}

/// The state that the grammar's actions work on.
pub struct Builder<'a> {
    input: &'a Input,
    type_names: &'a RefCell<TypeNames>,
    waiting: Vec<Waiting>,
    pub unit: Unit,
}

impl<'a> Builder<'a> {
    pub fn new(input: &'a Input, type_names: &'a RefCell<TypeNames>) -> Builder<'a> {
        Builder { input, type_names, waiting: Vec::new(), unit: Unit::default() }
    }

    pub fn span(&self, start: u32, end: u32) -> Span {
        self.word(start).span.to(self.word(end - 1).span)
    }

    pub fn word(&self, position: u32) -> Word {
        let token = &self.input.tokens[position as usize];
        Word { name: token.name, span: token.span }
    }

    pub fn keyword(&self, position: u32) -> Specifier {
        let Word { name, span } = self.word(position);
        Specifier { kind: self.input.specifier(name), span }
    }

    pub fn attribute(&self, position: u32) -> Specifier {
        let Word { name, span } = self.word(position);
        Specifier { kind: SpecifierKind::Modifier(self.input.attributes[&name]), span }
    }

    pub fn expr(&mut self, kind: ExprKind, start: u32, end: u32) -> ExprId {
        let span = self.span(start, end);
        self.unit.exprs.push(Expr { kind, span, parenthesised: false })
    }

    /// The list that a table's tokens spell.
    pub fn table(&mut self, start: u32, end: u32) -> Box<List> {
        let tokens = &self.input.tokens;
        let mut items = Vec::with_capacity((end - start) as usize / 2);
        for at in (start..end).filter(|&at| tokens[at as usize].kind == Kind::Number) {
            let Token { name, span, .. } = tokens[at as usize];
            let mut value =
                self.unit.exprs.push(Expr { kind: ExprKind::Number(name), span, parenthesised: false });
            if tokens[at as usize - 1].kind == Kind::Minus {
                value = self.expr(ExprKind::Unary(Unary::Negate, value), at - 1, at + 1);
            }
            items.push((Box::default(), Initialiser::Expr(value)));
        }
        Box::new(List { items, span: self.span(start, end) })
    }

    /// Adds an operand, and the operator at `end`, to a chain of binary operators or to a new one.
    pub fn extend_chain(&mut self, chain: Option<usize>, operand: ExprId, start: u32, end: u32) -> usize {
        let chain = chain.unwrap_or(self.waiting.len());
        let (operator, precedence) =
            Binary::from_token(self.input.tokens[end as usize].kind).expect("the grammar matched one");
        let (left, start) = self.apply_waiting(chain, precedence, (operand, start), end);
        self.waiting.push(Waiting { left, start, operator, precedence });
        chain
    }

    pub fn finish_chain(&mut self, chain: usize, last: ExprId, start: u32, end: u32) -> ExprId {
        self.apply_waiting(chain, 0, (last, start), end).0
    }

    /// Gives `right` to the chain's operators that bind at least as tightly as `loosest`.
    /// Returns the result and where it starts.
    fn apply_waiting(
        &mut self,
        chain: usize,
        loosest: u8,
        mut right: (ExprId, u32),
        end: u32,
    ) -> (ExprId, u32) {
        while self.waiting.len() > chain
            && let Some(Waiting { left, start, operator, .. }) =
                self.waiting.pop_if(|top| top.precedence >= loosest)
        {
            right = (self.expr(ExprKind::Binary(operator, left, right.0), start, end), start);
        }
        right
    }

    pub fn parenthesise(&mut self, expr: ExprId) -> ExprId {
        self.unit.exprs[expr].parenthesised = true;
        expr
    }

    pub fn stmt(&mut self, kind: StmtKind, start: u32, end: u32) -> StmtId {
        let span = self.span(start, end);
        self.unit.stmts.push(Stmt { kind, span })
    }

    pub fn head(&self, keyword: u32, attributes: Vec<Specifier>, tag: Option<Word>) -> TagHead {
        TagHead { attributes, tag, span: tag.unwrap_or(self.word(keyword)).span }
    }

    pub fn record(
        &self,
        head: TagHead,
        is_union: bool,
        members: Option<Vec<Member>>,
        last: u32,
    ) -> SpecifierKind {
        let packing = self.input.packings.get(&self.word(last).span).copied();
        SpecifierKind::Record(Box::new(Record { head, is_union, members, packing }))
    }

    pub fn declare(&self, word: Word, is_type: bool, position: u32) {
        self.type_names.borrow_mut().declare(word.name, is_type, position);
    }

    pub fn declare_name(&self, specifiers: &[Specifier], declarator: &Declarator, position: u32) {
        let is_typedef = |specifier: &Specifier| {
            matches!(specifier.kind, SpecifierKind::Modifier(Modifier::Storage(Storage::Typedef)))
        };
        if let Some(name) = declarator.name {
            self.declare(name, specifiers.iter().any(is_typedef), position);
        }
    }

    pub fn add_declarator(
        &self,
        mut list: Box<Declaration>,
        declarator: Box<Declarator>,
        start: u32,
    ) -> Box<Declaration> {
        self.declare_name(&list.specifiers, &declarator, start);
        list.declarators.push((declarator, None));
        list
    }

    /// Ends the scope of `construct`, whose first token is at `start`.
    pub fn close_scope<T>(&self, start: u32, construct: T) -> T {
        self.type_names.borrow_mut().close_scope(start);
        construct
    }

    pub fn parameters(&self, parameters: Vec<TypeName>, variadic: bool, start: u32, end: u32) -> Derivation {
        self.close_scope(start, Derivation::Function { parameters, variadic, span: self.span(start, end) })
    }

    /// Declares a function, and its parameters again as if inside the `{` at `body`.
    pub fn enter_function(&self, declarator: &Declarator, start: u32, body: u32) {
        self.declare_name(&[], declarator, start);
        if let Some(Derivation::Function { parameters, .. }) = declarator.derivations.first() {
            parameters.iter().for_each(|parameter| self.declare_name(&[], &parameter.declarator, body));
        }
    }
}

impl Declarator {
    pub(super) fn derive(mut self: Box<Self>, derivation: Derivation) -> Box<Self> {
        self.derivations.push(derivation);
        self
    }

    pub(super) fn with_attributes(mut self: Box<Self>, attributes: Vec<Specifier>) -> Box<Self> {
        self.attributes.extend(attributes);
        self
    }
}

impl Declaration {
    pub(super) fn with_initialiser(mut self: Box<Self>, value: Initialiser) -> Box<Self> {
        self.declarators.last_mut().expect("an initialiser follows a declarator").1 = Some(value);
        self
    }
}
