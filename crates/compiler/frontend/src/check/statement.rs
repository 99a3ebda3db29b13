//! Statements. `break` and `continue` are resolved to labels here.

use super::Checker;
use super::assignment::Purpose;
use crate::Warning;
use crate::syntax::ast::{self, Modifier, SpecifierKind, StmtKind, Storage};
use crate::tree::{ExprId, ExprKind, Label, Loop, Stmt};
use crate::types::Type;
use mcc_source::{Diagnostic, Span};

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
            StmtKind::Assembly(ref source) => return self.assembly(source).unwrap_or(NOTHING),
            StmtKind::LocalLabels(ref words) => self.body().labels.declare_local(words),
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
                    let first = this.exprs.len();
                    let whole = this.loop_statement(condition, true, body, step, span);
                    this.check_loop_bounds(&start, &whole, first);
                    Stmt::Block(vec![start, whole])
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
                let label = self.body().labels.goto(word);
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
        let mut checked = Vec::with_capacity(items.len());
        for (index, &item) in items.iter().enumerate() {
            let statement = self.statement(item);
            if let Some(&next) = items.get(index + 1) {
                self.check_indentation(item, next);
                self.check_fallthrough(item, &statement, &items[index + 1..]);
            }
            checked.push(statement);
        }
        Stmt::Block(checked)
    }

    /// An expression that is evaluated only for its effects.
    fn discarded(&mut self, expr: ast::ExprId) -> ExprId {
        let value = self.value(expr);
        let ExprKind::Compare(comparison, ..) = self.exprs[value].kind else { return value };
        if !self.session.map.is_from_macro(self.span(value)) {
            let message = format!("the result of this `{}` is not used", comparison.symbol());
            let warning = Diagnostic::warning(self.span(value), message).with_help("to assign, write `=`");
            self.session.warn(Warning::UnusedValue, warning);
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
            self.session.warn(Warning::Parentheses, warning);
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
            self.session.warning(Warning::EmptyBody, *span, "this `;` is the whole body of the `if`");
        }
        let (known, outer) = (self.exprs[condition].as_truth(), self.is_in_dead_branch);
        let mut branch = |branch, truth: bool| {
            self.is_in_dead_branch = outer || known == Some(!truth);
            let checked = self.in_scope(|this| this.statement(branch));
            self.is_in_dead_branch = outer;
            Box::new(checked)
        };
        Stmt::If(condition, branch(then, true), otherwise.map(|it| branch(it, false)))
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

    fn return_statement(&mut self, value: Option<ast::ExprId>, span: Span) -> Stmt {
        let (name, result) = (self.body().name, self.body().signature.result);
        let Some(value) = value.map(|value| self.value(value)) else {
            if !result.is(Type::VOID) && !result.is_error() {
                let message =
                    format!("{} must return a value of type {}", self.quote(name), self.show(result));
                self.return_mismatch(span, message);
            }
            return Stmt::Return(None, span);
        };
        if result.is(Type::VOID) {
            if self.ty(value).is(Type::VOID) {
                self.session.extension(span, "returning a `void` expression");
            } else if !self.ty(value).is_error() {
                self.return_mismatch(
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
                Warning::ReturnLocalAddress,
                self.span(value),
                "this returns the address of a local variable, which ends with the call",
            );
        }
        Stmt::Return(Some(self.convert_as_if_assigned(value, result, Purpose::Return)), span)
    }

    fn return_mismatch(&mut self, span: Span, message: String) {
        if !self.session.tolerate(Warning::ReturnMismatch, span, &message) {
            self.session.error(span, message);
        }
    }

    /// `({ … })`, whose value is that of its last statement.
    pub(super) fn statement_expression(&mut self, block: ast::StmtId, span: Span) -> ExprId {
        let (Some(function), StmtKind::Block(items)) = (&mut self.function, &self.unit.stmts[block].kind)
        else {
            return self.reject(span, "a statement expression must be inside a function");
        };
        let start = function.labels.mark();
        let outer_switch = function.switch.take();
        let (leading, last) = match items.last().map(|&last| &self.unit.stmts[last].kind) {
            Some(&StmtKind::Expr(last)) => (&items[..items.len() - 1], Some(last)),
            _ => (&items[..], None),
        };
        let (body, value) =
            self.in_scope(|this| (this.statements(leading), last.map(|last| this.value(last))));
        let function = self.body();
        function.switch = outer_switch;
        function.labels.enclose_since(start);
        let ty = value.map_or(Type::VOID, |value| self.ty(value));
        self.node(ExprKind::Statements(Box::new(body), value), ty, span)
    }
}

fn is_label(kind: &StmtKind) -> bool {
    matches!(kind, StmtKind::Label(_) | StmtKind::Case(..) | StmtKind::Default)
}
