//! Warnings about what learners often write and seldom mean.
//!
//! Each is given in fewer places than gcc gives it, so that `-Werror` passes what it passes there.

use super::Checker;
use crate::Warning;
use crate::operator::{Arithmetic, Binary, Comparison};
use crate::syntax::ast::{self, StmtKind};
use crate::tree::{Content, ExprId, ExprKind, LocalId, Piece, Stmt};
use crate::types::{Qualifiers, TypeKind};
use cranelift_entity::EntityRef;
use mcc_source::{Diagnostic, Span};

impl Checker<'_, '_> {
    fn advise(&mut self, kind: Warning, span: Span, message: String, help: &str) {
        if !self.session.map.is_from_macro(span) {
            self.session.warn(kind, Diagnostic::warning(span, message).with_help(help));
        }
    }

    /// `a & b == c` and `a < b < c`
    pub(super) fn check_precedence(&mut self, outer: Binary, operands: [ast::ExprId; 2]) {
        for operand in operands {
            let ast::Expr {
                kind: ast::ExprKind::Binary(Binary::Compare(inner), ..),
                span,
                parenthesised: false,
            } = self.unit.exprs[operand]
            else {
                continue;
            };
            let (symbol, help) = match outer {
                Binary::Arithmetic(it @ (Arithmetic::And | Arithmetic::Or | Arithmetic::Xor)) => {
                    (it.symbol(), "put parentheses around what is meant to come first")
                }
                Binary::Compare(it) if !it.is_equality() => {
                    (it.symbol(), "to test a range, write `a < b && b < c`")
                }
                _ => continue,
            };
            let message = format!(
                "this `{}` is done first, and its 0 or 1 is the operand of `{symbol}`",
                inner.symbol()
            );
            self.advise(Warning::Parentheses, span, message, help);
        }
    }

    /// A comparison that converts a negative number to a huge one, or whose result is fixed.
    pub(super) fn check_comparison(&mut self, operator: Comparison, left: ExprId, right: ExprId, span: Span) {
        for (one, other) in [(left, right), (right, left)] {
            let (ty, other_ty, constant) = (self.ty(one), self.ty(other), self.exprs[other].as_integer());
            let is_truth = matches!(
                self.exprs[one].kind,
                ExprKind::Compare(..) | ExprKind::Logical(..) | ExprKind::Not(_)
            );
            if is_truth
                && let Some(number @ (..0 | 2..)) = constant.filter(|_| self.types.is_signed(other_ty))
            {
                let message =
                    format!("this compares a 0 or 1 with {number}, so its result is always the same");
                self.advise(
                    Warning::BoolCompare,
                    span,
                    message,
                    "a comparison gives 1 if it holds, and 0 if not",
                );
            }
            let (TypeKind::Integer(signed), TypeKind::Integer(unsigned)) =
                (self.types.kind(ty), self.types.kind(other_ty))
            else {
                continue;
            };
            let is_whole_variable = |this: &Self, value: ExprId| match this.exprs[value].kind {
                ExprKind::Load(place) => {
                    this.bit_field(place).is_none() && !this.ty(place).has(Qualifiers::CONST)
                }
                ref kind => matches!(kind, ExprKind::Call(..)),
            };
            let may_be_large =
                is_whole_variable(self, other) || (constant > Some(0) && !operator.is_equality());
            if signed.is_signed()
                && !self.mode.unevaluated
                && !unsigned.is_signed()
                && (4..=unsigned.size()).contains(&signed.size())
                && is_whole_variable(self, one)
                // The result of `abs` and its like is known not to be negative.
                && !matches!(self.exprs[one].kind, ExprKind::Call(..))
                && may_be_large
            {
                let message = format!(
                    "this compares {} with {}, so a negative number counts as a huge one",
                    self.show(ty),
                    self.show(other_ty)
                );
                self.advise(Warning::SignCompare, span, message, "give both the same type");
            }
        }
    }

    /// `sizeof` of a parameter that is written as an array.
    pub(super) fn check_size_of(&mut self, operand: ExprId, span: Span) {
        if let (&ExprKind::Local(local), Some(function)) = (&self.exprs[operand].kind, &self.function)
            && function.usage[local].is_written_as_array
        {
            let message = format!(
                "this is the size of {}, since an array parameter is a pointer",
                self.show(self.ty(operand))
            );
            self.advise(Warning::SizeofArrayArgument, span, message, "pass the length as another parameter");
        }
    }

    /// `strcpy` of a literal into an array that is too small.
    pub(super) fn check_string_copy(&mut self, arguments: &[ExprId], span: Span) {
        let &[target, source] = arguments else { return };
        if let ExprKind::Decay(array) = self.exprs[self.unconverted(target)].kind
            && matches!(self.exprs[array].kind, ExprKind::Local(_) | ExprKind::Global(_))
            && let (Some(room), Some(text)) = (self.types.size(self.ty(array)), self.string_contents(source))
            && text.len() as u64 >= room
            && !self.mode.unevaluated
            && !self.is_in_dead_branch
        {
            let message = format!("this copies {} bytes into an array of {room}", text.len() + 1);
            self.advise(
                Warning::StringopOverflow,
                span,
                message,
                "a string needs one more byte than its length",
            );
        }
    }

    fn unconverted(&self, mut value: ExprId) -> ExprId {
        while let ExprKind::Convert(inner) = self.exprs[value].kind {
            value = inner;
        }
        value
    }

    /// The text from `start` to `end`, if both are in one file as it was written.
    fn text_between(&self, start: u32, end: u32) -> Option<std::borrow::Cow<'_, str>> {
        let (map, ends) = (&self.session.map, [start, end].map(|at| Span::new(at, at + 1)));
        let is_plain = start <= end
            && !ends.iter().any(|&it| map.is_from_macro(it))
            && map.file_of(ends[0]) == map.file_of(ends[1]);
        is_plain.then(|| map.text(Span::new(start, end)))
    }

    /// The white space before `span`, if nothing else is before it on its line.
    fn indentation(&self, span: Span) -> Option<&[u8]> {
        let map = &self.session.map;
        let file = map.file_of(span).filter(|_| !map.is_from_macro(span))?;
        let before = map.file_text(file).get(..span.start.checked_sub(map.file_start(file))? as usize)?;
        let (rest, spaces) = before.split_at(before.iter().rposition(|byte| !b" \t".contains(byte))? + 1);
        rest.ends_with(b"\n").then_some(spaces)
    }

    /// A statement that is indented as if it were in the body of the one before.
    pub(super) fn check_indentation(&mut self, guard: ast::StmtId, next: ast::StmtId) {
        let stmts = &self.unit.stmts;
        let (StmtKind::If { then: body, otherwise: None, .. } | StmtKind::For { body, .. }) =
            stmts[guard].kind
        else {
            return;
        };
        let is_simple = |id: ast::StmtId| matches!(stmts[id].kind, StmtKind::Expr(_) | StmtKind::Return(_));
        if is_simple(body)
            && is_simple(next)
            && self.session.wants(Warning::MisleadingIndentation, stmts[next].span)
            && let [Some(outer), Some(inner), Some(after)] =
                [guard, body, next].map(|id| self.indentation(stmts[id].span))
            && inner == after
            && inner.len() > outer.len()
            && inner.starts_with(outer)
            && self
                .text_between(stmts[guard].span.start, stmts[next].span.start)
                .is_some_and(|it| !it.contains('#') && !it.contains("/*") && !it.contains("//"))
        {
            let message =
                "this is indented like the body of the statement above, but is not part of it".into();
            self.advise(
                Warning::MisleadingIndentation,
                stmts[next].span,
                message,
                "put braces around the body",
            );
        }
    }

    /// A `case` that the statement before it, which has been `checked`, runs into. `rest` starts with the label.
    pub(super) fn check_fallthrough(&mut self, before: ast::StmtId, checked: &Stmt, rest: &[ast::StmtId]) {
        let stmts = &self.unit.stmts;
        let is_case = |id: &ast::StmtId| matches!(stmts[*id].kind, StmtKind::Case(..) | StmtKind::Default);
        let (Some(&label), &Stmt::Expr(last)) = (rest.first().filter(|it| is_case(it)), checked) else {
            return;
        };
        let has_effect = |id: ast::StmtId| {
            use ast::ExprKind::{Assign, Call, Step};
            matches!(stmts[id].kind, StmtKind::Expr(it) if matches!(self.unit.exprs[it].kind, Assign(..) | Call(..) | Step { .. }))
        };
        let does_more = rest.iter().find(|it| !is_case(it)).is_some_and(|&it| has_effect(it));
        let goes_on = match self.exprs[last].kind {
            ExprKind::Call(callee, _) => self.is_plain_library_function(callee),
            ExprKind::Assign(_, value) | ExprKind::Update { operand: value, .. } => {
                !matches!(self.exprs[self.unconverted(value)].kind, ExprKind::Call(..))
            }
            _ => false,
        };
        // Any comment there may say that it is meant.
        let span = stmts[before].span;
        if does_more
            && goes_on
            && self.text_between(span.end, stmts[label].span.start).is_some_and(|it| it.trim().is_empty())
        {
            let message = "after this, the next `case` runs too".into();
            self.advise(
                Warning::ImplicitFallthrough,
                span,
                message,
                "add `break;`, or a comment `// fall through`",
            );
        }
    }

    /// Whether `callee` is a function of the library that returns.
    fn is_plain_library_function(&self, callee: ExprId) -> bool {
        let ExprKind::Address(place) = self.exprs[callee].kind else { return false };
        matches!(self.exprs[place].kind, ExprKind::Global(id)
            if self.session.is_system(self.globals[id].span) && !self.globals[id].attributes.no_return)
    }

    /// A loop that counts past the end of an array. Its expressions are those from the `first` on.
    pub(super) fn check_loop_bounds(&mut self, start: &Stmt, whole: &Stmt, first: usize) {
        let Some((counter, last)) = self.counting(start, whole) else { return };
        let is_counter =
            |place: ExprId| matches!(self.exprs[place].kind, ExprKind::Local(it) if it == counter);
        let (mut writes, mut overrun) = (0, None);
        for expr in (first..self.exprs.len()).map(|index| &self.exprs[ExprId::new(index)]) {
            let place = match expr.kind {
                // With these, an access need not happen in every iteration.
                ExprKind::Logical(..) | ExprKind::Conditional(..) | ExprKind::Statements(..) => return,
                ExprKind::Call(callee, _) if !self.is_plain_library_function(callee) => return,
                ExprKind::Address(place) if is_counter(place) => return,
                ExprKind::Load(place) => place,
                ExprKind::Assign(place, _) | ExprKind::Update { place, .. } => {
                    writes += usize::from(is_counter(place));
                    place
                }
                _ => continue,
            };
            if let ExprKind::Dereference(address) = self.exprs[place].kind
                && let ExprKind::Offset { pointer, index, stride: 1.. } = self.exprs[address].kind
                && matches!(self.exprs[self.unconverted(index)].kind, ExprKind::Load(it) if is_counter(it))
                && let ExprKind::Decay(array) = self.exprs[pointer].kind
                && matches!(self.exprs[array].kind, ExprKind::Local(_) | ExprKind::Global(_))
                && let TypeKind::Array(_, Some(length @ 1..)) = self.types.kind(self.ty(array))
                && last as u64 >= length
            {
                overrun = Some((self.span(place), length));
            }
        }
        if let (1, Some((span, length))) = (writes, overrun) {
            let message =
                format!("the loop takes this index up to {last}, but the array's last is {}", length - 1);
            self.advise(
                Warning::AggressiveLoopOptimizations,
                span,
                message,
                "an array of N elements needs `< N`",
            );
        }
    }

    /// The variable of a loop that counts up by one from a constant to a constant with no way out, and its last value.
    fn counting(&self, start: &Stmt, whole: &Stmt) -> Option<(LocalId, i64)> {
        let Stmt::Loop(source) = whole else { return None };
        // The operand of `sizeof` looks like any other access.
        if self.is_in_dead_branch || self.text_between(source.span.start, source.span.end)?.contains("sizeof")
        {
            return None;
        }
        let local =
            |place: ExprId| if let ExprKind::Local(it) = self.exprs[place].kind { Some(it) } else { None };
        let (counter, from) = match start {
            Stmt::Block(steps) => match &steps[..] {
                [Stmt::Initialise(counter, pieces, _)] => match pieces[..] {
                    [Piece { content: Content::Value(value, _), .. }] => (*counter, value),
                    _ => return None,
                },
                _ => return None,
            },
            &Stmt::Expr(expr) if let ExprKind::Assign(place, value) = self.exprs[expr].kind => {
                (local(place)?, value)
            }
            _ => return None,
        };
        let ExprKind::Compare(operator, left, right) = self.exprs[source.condition?].kind else {
            return None;
        };
        let ExprKind::Load(tested) = self.exprs[self.unconverted(left)].kind else { return None };
        let ExprKind::Update { place, operator: Arithmetic::Add, operand, .. } =
            self.exprs[source.step?].kind
        else {
            return None;
        };
        let last = match operator {
            Comparison::Less => self.exprs[right].as_integer()?.checked_sub(1)?,
            Comparison::LessEqual => self.exprs[right].as_integer()?,
            _ => return None,
        };
        let is_expression = |it: &Stmt| matches!(it, Stmt::Expr(_));
        let is_straight = is_expression(&source.body)
            || matches!(&source.body, Stmt::Block(all) if all.iter().all(is_expression));
        let counts =
            [tested, place].map(local) == [Some(counter); 2] && self.exprs[operand].as_integer() == Some(1);
        (is_straight && counts && (0..=last).contains(&self.exprs[from].as_integer()?))
            .then_some((counter, last))
    }
}
