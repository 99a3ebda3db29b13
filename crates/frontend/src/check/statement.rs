//! Statements. `break`, `continue` and `case` are resolved to labels here.

use super::Checker;
use super::assignment::Purpose;
use super::stack::Region;
use crate::session::WarnWhen;
use crate::suggest;
use crate::syntax::ast::{self, Modifier, SpecifierKind, StmtKind, Storage, Word};
use crate::tree::{Case, ExprId, ExprKind, Label, Loop, Stmt, Switch};
use crate::types::{Integer, Type};
use cranelift_entity::EntityRef;
use mcc_source::{Diagnostic, Name, Span};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::ops::Range;

/// The labels of a function.
#[derive(Default)]
pub struct Labels {
    count: usize,
    named: FxHashMap<Name, NamedLabel>,
    /// The names after `goto` and `&&`.
    gotos: Vec<Word>,
    /// See [`crate::tree::Function::addressed_labels`].
    pub addressed: Vec<Label>,
    /// The names defined, in order.
    defined: Vec<Name>,
}

struct NamedLabel {
    label: Label,
    definition: Option<Span>,
    /// The number that stands for its address, if that is taken.
    address: Option<i64>,
    /// If it is in a statement expression, the positions in `gotos` of the jumps that are in there too.
    reachable_from: Option<Range<usize>>,
}

impl Labels {
    pub fn has_no_gotos(&self) -> bool {
        self.gotos.is_empty()
    }

    fn fresh(&mut self) -> Label {
        self.count += 1;
        Label::new(self.count - 1)
    }

    fn named(&mut self, name: Name) -> &mut NamedLabel {
        let label = self.fresh();
        self.named.entry(name).or_insert(NamedLabel {
            label,
            definition: None,
            address: None,
            reachable_from: None,
        })
    }
}

/// The `switch` whose body is being checked.
pub struct SwitchState {
    kind: Integer,
    region: Option<Region>,
    /// By their lowest values.
    cases: BTreeMap<i128, Case>,
    default: Option<(Label, Span)>,
}

const NOTHING: Stmt = Stmt::Block(Vec::new());

impl Checker<'_, '_> {
    pub(super) fn statement(&mut self, id: ast::StmtId) -> Stmt {
        let ast::Stmt { kind, span } = &self.unit.stmts[id];
        self.deeper(*span, |this| this.statement_of_kind(kind, *span)).unwrap_or(NOTHING)
    }

    fn statement_of_kind(&mut self, kind: &StmtKind, span: Span) -> Stmt {
        match *kind {
            StmtKind::Empty => {}
            StmtKind::StaticAssert(ref assertion) => self.static_assertion(assertion),
            StmtKind::Function(ref definition) => self.function_definition(definition),
            StmtKind::ComputedGoto(target) => return self.computed_goto(target),
            StmtKind::Expr(expr) if self.declares_unknown_pointer(expr) => {}
            StmtKind::Expr(expr) => return Stmt::Expr(self.discarded(expr)),
            StmtKind::Declaration(ref declaration) => return self.declaration(declaration),
            StmtKind::Block(ref items) => return self.block(span, |this| this.statements(items)),
            StmtKind::If { condition, then, otherwise } => {
                return self.in_scope(|this| this.if_statement(condition, then, otherwise));
            }
            StmtKind::For { start, condition, step, body } => {
                return self.block(span, |this| {
                    let start = start.map_or(NOTHING, |start| this.loop_start(start));
                    Stmt::Block(vec![start, this.loop_statement(condition, true, body, step, span)])
                });
            }
            StmtKind::DoWhile { body, condition } => {
                return self.in_scope(|this| this.loop_statement(Some(condition), false, body, None, span));
            }
            StmtKind::Switch { value, body } => {
                return self.in_scope(|this| this.switch_statement(value, body));
            }
            StmtKind::Label(word) => return self.label(word),
            StmtKind::Case(low, high) => return self.case(low, high, span).unwrap_or(NOTHING),
            StmtKind::Default => return self.default_case(span).unwrap_or(NOTHING),
            StmtKind::Goto(word) => {
                let labels = &mut self.body().labels;
                labels.gotos.push(word);
                let label = labels.named(word.name).label;
                return self.jump(label, span);
            }
            StmtKind::Break => match self.body().break_target {
                Some(target) => return self.jump(target, span),
                None => self.outside_loop(span, "`break` is not inside a loop or a `switch`"),
            },
            StmtKind::Continue => match self.body().continue_target {
                Some(target) => return self.jump(target, span),
                None => self.outside_loop(span, "`continue` is not inside a loop"),
            },
            StmtKind::Return(value) => return self.return_statement(value, span),
        }
        NOTHING
    }

    fn jump(&mut self, target: Label, span: Span) -> Stmt {
        self.body().regions.jump(target, span);
        Stmt::Goto(target, span)
    }

    /// A label without a name, for this place.
    fn label_here(&mut self) -> Label {
        let function = self.body();
        let label = function.labels.fresh();
        function.regions.place(label);
        label
    }

    /// A label for this place, to which the enclosing `switch` jumps.
    fn case_label(&mut self, span: Span) -> Option<Label> {
        let (source, label) = (self.enclosing_switch(span)?.region, self.label_here());
        self.body().regions.jump_from(source, label, span);
        Some(label)
    }

    fn outside_loop(&mut self, span: Span, message: &str) {
        let help = "if a loop is just above, check that no `;` follows its `for (…)` or `while (…)`";
        self.session.error_with_help(span, message, help);
    }

    /// The items of a block, in the current scope.
    pub(super) fn statements(&mut self, items: &[ast::StmtId]) -> Stmt {
        for (index, &item) in items.iter().enumerate() {
            let (statement, next) =
                (&self.unit.stmts[item], items.get(index + 1).map(|&next| &self.unit.stmts[next].kind));
            if is_label(&statement.kind) && matches!(next, None | Some(StmtKind::Declaration(_))) {
                self.session.extension(statement.span, "a label that is not followed by a statement");
            }
        }
        Stmt::Block(items.iter().map(|&item| self.statement(item)).collect())
    }

    /// An expression that is evaluated only for its effects.
    fn discarded(&mut self, expr: ast::ExprId) -> ExprId {
        let value = self.value(expr);
        let ExprKind::Compare(comparison, ..) = self.exprs[value].kind else { return value };
        if !self.session.map.is_from_macro(self.span(value)) {
            let message = format!("the result of this `{}` is not used", comparison.symbol());
            let warning = Diagnostic::warning(self.span(value), message).with_help("to assign, write `=`");
            self.session.warn(WarnWhen::Always, warning);
        }
        value
    }

    /// The condition of a statement.
    fn test(&mut self, expr: ast::ExprId) -> ExprId {
        if let ast::Expr { kind: ast::ExprKind::Assign(None, ..), span, parenthesised: false } =
            self.unit.exprs[expr]
        {
            let warning = Diagnostic::warning(span, "this condition assigns with `=`")
                .with_help("to compare, write `==`; to assign, put a second pair of parentheses around it");
            self.session.warn(WarnWhen::Always, warning);
        }
        self.condition(expr)
    }

    fn if_statement(
        &mut self,
        condition: ast::ExprId,
        then: ast::StmtId,
        otherwise: Option<ast::StmtId>,
    ) -> Stmt {
        let condition = self.test(condition);
        if let (ast::Stmt { kind: StmtKind::Empty, span }, None) = (&self.unit.stmts[then], otherwise)
            && span.start == self.span(condition).end + 1
        {
            self.session.warning(*span, "this `;` is the whole body of the `if`");
        }
        let mut branch = |branch| Box::new(self.in_scope(|this| this.statement(branch)));
        Stmt::If(condition, branch(then), otherwise.map(branch))
    }

    fn loop_start(&mut self, start: ast::StmtId) -> Stmt {
        if let StmtKind::Declaration(declaration) = &self.unit.stmts[start].kind {
            let lasts = |specifier: &ast::Specifier| {
                use Storage::{Extern, Static, Typedef};
                matches!(
                    specifier.kind,
                    SpecifierKind::Modifier(Modifier::Storage(Static | Extern | Typedef))
                )
            };
            let is_function = |declarator: &ast::Declarator| {
                matches!(declarator.derivations.first(), Some(ast::Derivation::Function { .. }))
            };
            if declaration.specifiers.iter().any(lasts)
                || declaration.declarators.iter().any(|(d, _)| is_function(d))
            {
                self.session
                    .error(self.unit.stmts[start].span, "a `for` can declare only ordinary local variables");
            }
        }
        self.statement(start)
    }

    fn loop_statement(
        &mut self,
        condition: Option<ast::ExprId>,
        tests_first: bool,
        body: ast::StmtId,
        step: Option<ast::ExprId>,
        span: Span,
    ) -> Stmt {
        let (next, exit) = (self.label_here(), self.label_here());
        let function = self.body();
        let outer = (function.break_target, function.continue_target, function.outermost_loop);
        function.outermost_loop.get_or_insert(exit);
        // The parts are checked in the order in which they first run.
        let first_test = condition.filter(|_| tests_first).map(|condition| self.test(condition));
        (self.body().break_target, self.body().continue_target) = (Some(exit), Some(next));
        let body = self.in_scope(|this| this.statement(body));
        (self.body().break_target, self.body().continue_target) = (outer.0, outer.1);
        let step = step.map(|step| self.discarded(step));
        let condition = first_test.or_else(|| condition.map(|condition| self.test(condition)));
        self.body().outermost_loop = outer.2;
        Stmt::Loop(Box::new(Loop { condition, tests_first, body, step, next, exit, span }))
    }

    fn switch_statement(&mut self, value: ast::ExprId, body: ast::StmtId) -> Stmt {
        let value = self.value(value);
        let value = self.promote(value);
        let kind = self.integer_operand(value, "the value of a `switch`").unwrap_or(Integer::Long);
        let exit = self.label_here();
        let function = self.body();
        let outer_target = function.break_target.replace(exit);
        let outer_switch = function.switch.replace(SwitchState {
            kind,
            region: function.regions.current,
            cases: BTreeMap::new(),
            default: None,
        });
        let body = self.statement(body);
        let function = self.body();
        function.break_target = outer_target;
        let state = std::mem::replace(&mut function.switch, outer_switch).expect("it was set above");
        let (cases, default) = (state.cases.into_values().collect(), state.default.map(|(label, _)| label));
        Stmt::Switch(Box::new(Switch { value, cases, default, exit, body }))
    }

    fn enclosing_switch(&mut self, span: Span) -> Option<&mut SwitchState> {
        if self.body().switch.is_none() {
            self.session.error(span, "this label is not inside a `switch`");
        }
        self.body().switch.as_mut()
    }

    fn case(&mut self, low: ast::ExprId, high: Option<ast::ExprId>, span: Span) -> Option<Stmt> {
        let kind = self.enclosing_switch(span)?.kind;
        let mut bound = |expr| {
            self.integer_constant(expr, "a `case` value").map(|value| kind.exact(kind.wrap(value as i64)))
        };
        let low = bound(low)?;
        let high = high.map_or(Some(low), bound)?;
        if high < low {
            self.session.warning(span, "this range of cases is empty");
            return None;
        }
        let label = self.case_label(span)?;
        let cases = &mut self.enclosing_switch(span)?.cases;
        if let Some((_, &earlier)) =
            cases.range(..=high).next_back().filter(|(_, earlier)| earlier.high >= low)
        {
            let error = Diagnostic::error(
                span,
                format!("this `switch` already has a case for {}", low.max(earlier.low)),
            );
            self.session.report(error.with_label(earlier.span, "the earlier case"));
            return None;
        }
        cases.insert(low, Case { low, high, label, span });
        Some(Stmt::Label(label, span))
    }

    fn default_case(&mut self, span: Span) -> Option<Stmt> {
        let label = self.case_label(span)?;
        if let Some((_, earlier)) = self.enclosing_switch(span)?.default.replace((label, span)) {
            let error = Diagnostic::error(span, "this `switch` already has a `default`");
            self.session.report(error.with_label(earlier, "the earlier one"));
        }
        Some(Stmt::Label(label, span))
    }

    fn label(&mut self, word: Word) -> Stmt {
        let labels = &mut self.body().labels;
        labels.defined.push(word.name);
        let named = labels.named(word.name);
        let label = named.label;
        if let Some(earlier) = named.definition.replace(word.span) {
            let error =
                Diagnostic::error(word.span, format!("the label {} is defined twice", self.quote(word.name)));
            self.session.report(error.with_label(earlier, "the earlier definition"));
        }
        self.body().regions.place(label);
        if self.body().switch.is_some()
            && suggest::nearest(&self.session.text(word.name), ["default"]).is_some()
        {
            self.session.warning(word.span, "this is an ordinary label: did you mean `default`?");
        }
        Stmt::Label(label, word.span)
    }

    /// `&&label`, which is a small number and so a constant wherever one is needed.
    pub(super) fn label_address(&mut self, word: Word, span: Span) -> ExprId {
        let Some(function) = &mut self.function else {
            return self.reject(span, "the address of a label can be taken only inside its function");
        };
        let labels = &mut function.labels;
        labels.gotos.push(word);
        let next = labels.addressed.len() as i64 + 1;
        let named = labels.named(word.name);
        let (label, address) = (named.label, *named.address.get_or_insert(next));
        labels.addressed.extend((address == next).then_some(label));
        self.integer(address, Type::VOID_POINTER, span)
    }

    fn computed_goto(&mut self, target: ast::ExprId) -> Stmt {
        let target = self.value(target);
        let ty = self.ty(target);
        if !self.types.is_pointer(ty) && !ty.is_error() {
            self.session.error(self.span(target), format!("`goto *` needs a pointer, not {}", self.show(ty)));
        }
        self.body().regions.jump_anywhere();
        Stmt::ComputedGoto(target)
    }

    /// Checks every `goto` of the function against its label.
    pub(super) fn check_labels(&mut self) {
        let labels = std::mem::take(&mut self.body().labels);
        for (position, goto) in labels.gotos.iter().enumerate() {
            let target = &labels.named[&goto.name];
            if target.definition.is_none() && !self.session.is_saturated() {
                let candidates = labels.defined.iter().map(|&name| self.session.text(name));
                let help = suggest::did_you_mean(&self.session.text(goto.name), candidates);
                let message = format!("this function has no label {}", self.quote(goto.name));
                self.session.report(Diagnostic { help, ..Diagnostic::error(goto.span, message) });
            } else if target.reachable_from.is_some() && target.address.is_some() {
                let help = "move the label out of the `({ … })`";
                self.session.refuse(goto.span, "the address of a label in a statement expression", help);
            } else if target.reachable_from.as_ref().is_some_and(|inside| !inside.contains(&position)) {
                self.session.error(goto.span, "a `goto` cannot jump into a statement expression");
            }
        }
        self.body().labels = labels;
    }

    fn return_statement(&mut self, value: Option<ast::ExprId>, span: Span) -> Stmt {
        let (name, result) = (self.body().name, self.body().signature.result);
        let Some(value) = value.map(|value| self.value(value)) else {
            if !result.is(Type::VOID) && !result.is_error() {
                self.session.error(
                    span,
                    format!("{} must return a value of type {}", self.quote(name), self.show(result)),
                );
            }
            return Stmt::Return(None, span);
        };
        if result.is(Type::VOID) {
            if self.ty(value).is(Type::VOID) {
                self.session.extension(span, "returning a `void` expression");
            } else if !self.ty(value).is_error() {
                self.session.error(
                    self.span(value),
                    format!("{} is `void`, so it cannot return a value", self.quote(name)),
                );
            }
            return Stmt::Block(vec![Stmt::Expr(value), Stmt::Return(None, span)]);
        }
        if let ExprKind::Address(place) | ExprKind::Decay(place) = self.exprs[value].kind
            && matches!(self.exprs[place].kind, ExprKind::Local(_))
        {
            self.session.warning(
                self.span(value),
                "this returns the address of a local variable, which ends with the call",
            );
        }
        Stmt::Return(Some(self.convert_as_if_assigned(value, result, Purpose::Return)), span)
    }

    /// `({ … })`, whose value is that of its last statement.
    pub(super) fn statement_expression(&mut self, block: ast::StmtId, span: Span) -> ExprId {
        let (Some(function), StmtKind::Block(items)) = (&mut self.function, &self.unit.stmts[block].kind)
        else {
            return self.reject(span, "a statement expression must be inside a function");
        };
        let (first_goto, first_label) = (function.labels.gotos.len(), function.labels.defined.len());
        let outer_switch = function.switch.take();
        let (leading, last) = match items.last().map(|&last| &self.unit.stmts[last].kind) {
            Some(&StmtKind::Expr(last)) => (&items[..items.len() - 1], Some(last)),
            _ => (&items[..], None),
        };
        let (body, value) =
            self.in_scope(|this| (this.statements(leading), last.map(|last| this.value(last))));
        let function = self.body();
        function.switch = outer_switch;
        let Labels { named, gotos, defined, .. } = &mut function.labels;
        for name in &defined[first_label..] {
            if let Some(label) = named.get_mut(name) {
                label.reachable_from.get_or_insert(first_goto..gotos.len());
            }
        }
        let ty = value.map_or(Type::VOID, |value| self.ty(value));
        self.node(ExprKind::Statements(Box::new(body), value), ty, span)
    }
}

fn is_label(kind: &StmtKind) -> bool {
    matches!(kind, StmtKind::Label(_) | StmtKind::Case(..) | StmtKind::Default)
}
