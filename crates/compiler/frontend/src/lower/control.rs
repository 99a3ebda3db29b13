//! Statements and conditions, as blocks and branches.

use super::builder::Builder;
use crate::operator::{Comparison, Logical};
use crate::tree::{Case, ExprId, ExprKind, Intrinsic, Label, Loop, Stmt, Switch};
use crate::types::Type;
use mcc_ir::checks::Check;
use mcc_ir::{BinaryOp, Block, Condition, Edge, Terminator, Value};
use rustc_hash::FxHashSet;

/// A wider `case low ... high` is tested by a comparison instead of being written out.
const WIDEST_LISTED_RANGE: i128 = 128;

impl Builder<'_, '_, '_> {
    pub fn new_blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.function.add_block())
    }

    fn labelled(&mut self, label: Label) -> Block {
        *self.labels[label].get_or_insert_with(|| self.function.add_block())
    }

    fn release_at(&mut self, label: Label) {
        if let Some(release) = self.source.releases[label] {
            self.discard(release);
        }
    }

    pub fn statement_of_kind(&mut self, statement: &Stmt) {
        match *statement {
            Stmt::Block(ref statements) => {
                for statement in statements {
                    self.statement(statement);
                }
            }
            Stmt::Scope(ref objects, ref body) => {
                self.begin_lifetimes(objects);
                self.statement(body);
            }
            Stmt::Expr(expr) => {
                self.span = self.program.exprs[expr].span;
                self.discard(expr);
            }
            Stmt::Initialise(local, ref pieces, span) => {
                self.span = span;
                self.initialise(self.locals[local], pieces);
            }
            Stmt::Unset(local) => {
                self.span = self.source.locals[local].span;
                let declaration = self.local_declaration(local);
                self.hook(Check::Unset(declaration), &[self.locals[local].base]);
            }
            Stmt::If(condition, ref then, ref otherwise) => {
                self.if_statement(condition, then, otherwise.as_deref())
            }
            Stmt::Loop(ref source) => self.loop_statement(source),
            Stmt::Switch(ref source) => self.switch_statement(source),
            Stmt::Label(label, span) => {
                let block = self.labelled(label);
                self.end_block(Terminator::jump(block, span), block);
                self.release_at(label);
            }
            Stmt::Goto(label, span) => {
                let block = self.labelled(label);
                self.clean_up_to(self.source.cleanups_at[label]);
                self.end_lifetimes_before(Some(label));
                self.leave(Terminator::jump(block, span));
            }
            Stmt::ComputedGoto(target) => {
                self.span = self.program.exprs[target].span;
                let (address, dispatch) = (self.value(target), self.dispatch_block());
                self.end_lifetimes_before(None);
                self.leave(Terminator::jump(Edge::new(dispatch, &[address]), self.span));
            }
            Stmt::Return(value, span) => {
                self.span = span;
                self.return_statement(value);
            }
            Stmt::Cleanup(call) => self.cleanups.push(call),
            Stmt::Guarded(ref body) => {
                let outer = self.cleanups.len();
                self.statement(body);
                self.clean_up_to(outer);
                self.cleanups.truncate(outer);
            }
            Stmt::Assembly(ref source) => {
                // An operand may have to stay a constant.
                let outer = std::mem::replace(&mut self.is_instrumented, false);
                self.assembly(source);
                self.is_instrumented = outer;
            }
        }
    }

    /// Runs the cleanups that are due, innermost first, but for the `kept` outermost.
    pub fn clean_up_to(&mut self, kept: usize) {
        for index in (kept..self.cleanups.len()).rev() {
            self.discard(self.cleanups[index]);
        }
    }

    /// A switch from the numbers that stand for addresses to their labels. No other number can occur.
    fn dispatch_block(&mut self) -> Block {
        if let Some(block) = self.dispatch {
            return block;
        }
        let [block, impossible] = self.new_blocks();
        let address = self.function.add_parameter(block, mcc_ir::Type::I64);
        self.function[address].site = self.span.into();
        let labels = self.source.addressed_labels.iter();
        let cases: Vec<_> = (1..).zip(labels.map(|&label| self.labelled(label))).collect();
        self.function[block].terminator = Terminator::switch(address, impossible, &cases, self.span);
        *self.dispatch.insert(block)
    }

    fn return_statement(&mut self, expr: Option<ExprId>) {
        let value = expr.map(|expr| self.value(expr));
        if let (Some(result), Some(value)) = (self.result, value) {
            self.store(result, value);
        }
        // Old C may return no value where one is due.
        let result_type = self.function.signature.result_types().next();
        let scalar = if value.is_some() { result_type.and(value) } else { self.missing_result(result_type) };
        self.clean_up_to(0);
        self.end_lifetimes_before(None);
        self.leave(Terminator::returning(scalar.as_slice(), self.span));
    }

    fn if_statement(&mut self, condition: ExprId, then: &Stmt, otherwise: Option<&Stmt>) {
        let [yes, no] = self.new_blocks();
        self.span = self.program.exprs[condition].span;
        self.branch(condition, yes.into(), no.into(), yes);
        self.statement(then);
        let Some(otherwise) = otherwise else { return self.continue_in(no) };
        let (end_of_then, span) = (std::mem::replace(&mut self.block, no), self.span);
        self.statement(otherwise);
        let join = self.function.add_block();
        self.function[end_of_then].terminator = Terminator::jump(join, span);
        self.continue_in(join);
    }

    fn loop_statement(&mut self, source: &Loop) {
        let top = self.function.add_block();
        self.span = source.span;
        self.keep_alive_at(source.next);
        self.keep_alive_at(source.exit);
        self.continue_in(top);
        if let Some(condition) = source.condition.filter(|_| source.tests_first) {
            let (body, exit) = (self.function.add_block(), self.labelled(source.exit));
            self.branch(condition, body.into(), exit.into(), body);
            self.note_hint(source, top);
        }
        self.statement(&source.body);
        self.span = source.span;
        if let Some(next) = self.labels[source.next] {
            self.continue_in(next);
            self.release_at(source.next);
        }
        if let Some(step) = source.step {
            self.discard(step);
        }
        let exit = self.labelled(source.exit);
        let end_of_body = self.block;
        match source.condition.filter(|_| !source.tests_first) {
            Some(condition) => self.branch(condition, top.into(), exit.into(), exit),
            None => self.end_block(Terminator::jump(top, self.span), exit),
        }
        self.note_hint(source, end_of_body);
        self.release_at(source.exit);
    }

    /// Files what pragmas say of a loop under each branch of a test that has just been lowered, from the block `first` on.
    fn note_hint(&mut self, source: &Loop, first: Block) {
        if !self.unit.session.history.has_changes() {
            return;
        }
        let hint = self.unit.session.history.at(source.span).loop_hint;
        let this_loop = (self.function.symbol, source.exit);
        let (mut work, mut seen) = (vec![first], FxHashSet::default());
        while let Some(block) = work.pop() {
            let terminator = &self.function[block].terminator;
            if block != self.block && !terminator.edges.is_empty() && seen.insert(block) {
                let span = terminator.site.span;
                if *self.unit.loops.entry(span).or_insert(this_loop) != this_loop {
                    // A macro has used its argument twice, and the pragma may stand before only one of the copies.
                    self.unit.module.loop_hints.remove(&span);
                } else if hint != mcc_ir::LoopHint::default() {
                    self.unit.module.loop_hints.insert(span, hint);
                }
                work.extend(terminator.edges.iter().map(|edge| edge.target).filter(|&next| next > block));
            }
        }
    }

    fn switch_statement(&mut self, source: &Switch) {
        let value = self.value(source.value);
        self.span = self.program.exprs[source.value].span;
        self.keep_alive_at(source.exit);
        let (ty, mut listed) = (self.function[value].ty, Vec::with_capacity(source.cases.len()));
        for case in &source.cases {
            let target = self.labelled(case.label);
            if self.types.is_wide_integer(self.ty(source.value)) {
                self.wide_case(value, self.ty(source.value), case, target);
                continue;
            }
            if case.high - case.low < WIDEST_LISTED_RANGE {
                listed.extend((case.low..=case.high).map(|number| (ty.wrap(number as i64), target)));
                continue;
            }
            let above_low = self.binary_with(BinaryOp::Sub, value, case.low as i64);
            let extent = self.function.int(ty, (case.high - case.low) as i64);
            let (inside, next) =
                (self.compare(Condition::BelowEqual, above_low, extent), self.function.add_block());
            self.end_block(Terminator::branch(inside, target, next, case.span), next);
        }
        let default = self.labelled(source.default.unwrap_or(source.exit));
        self.leave(Terminator::switch(value, default, &listed, self.span));
        self.statement(&source.body);
        let exit = self.labelled(source.exit);
        self.continue_in(exit);
        self.release_at(source.exit);
    }

    /// Goes to `target` if `value`, whose type `ty` has 128 bits, is in the range of `case`.
    fn wide_case(&mut self, value: Value, ty: Type, case: &Case, target: Block) {
        let [from_low, to_high] = [(Comparison::GreaterEqual, case.low), (Comparison::LessEqual, case.high)]
            .map(|(operator, bound)| {
                let bound = self.wide_constant(bound as u128, ty);
                self.compare_wide(operator, value, bound, ty)
            });
        let (inside, next) = (self.binary(BinaryOp::And, from_low, to_high), self.function.add_block());
        self.end_block(Terminator::branch(inside, target, next, case.span), next);
    }

    /// Takes the edge `yes` if `condition` is not zero and `no` if it is, then continues in `next`.
    pub fn branch(&mut self, condition: ExprId, mut yes: Edge, mut no: Edge, next: Block) {
        let exprs = &self.program.exprs;
        let span = exprs[condition].span;
        if let Some(truth) = exprs[condition].as_truth() {
            return self.end_block(Terminator::jump(if truth { yes } else { no }, span), next);
        }
        match exprs[condition].kind {
            ExprKind::Not(operand) => self.branch(operand, no, yes, next),
            ExprKind::Logical(operator, left, right) => {
                let undecided = self.function.add_block();
                match operator {
                    Logical::And => self.branch(left, undecided.into(), no.clone(), undecided),
                    Logical::Or => self.branch(left, yes.clone(), undecided.into(), undecided),
                }
                self.branch(right, yes, no, next);
            }
            ExprKind::Comma(left, right) => {
                self.discard(left);
                self.branch(right, yes, no, next);
            }
            ExprKind::Intrinsic(Intrinsic::Expect(truth), ref arguments) => {
                (yes.unlikely, no.unlikely) = (!truth, truth);
                self.branch(arguments[0], yes, no, next);
            }
            ExprKind::Convert(operand) if self.keeps_truth(operand, condition) => {
                self.branch(operand, yes, no, next)
            }
            ExprKind::Compare(operator, left, right)
                if operator.is_equality() && self.is_test(left) && exprs[right].as_integer() == Some(0) =>
            {
                let (yes, no) = if operator == Comparison::NotEqual { (yes, no) } else { (no, yes) };
                self.branch(left, yes, no, next);
            }
            _ => {
                let mut value = self.tested(condition);
                if self.function[value].ty.is_float() {
                    value = self.within(condition, |this| this.test_zero(Comparison::NotEqual, value));
                }
                self.end_block(Terminator::branch(value, yes, no, span), next);
            }
        }
    }

    /// Whether the conversion of `operand` is zero exactly when `operand` is.
    fn keeps_truth(&self, operand: ExprId, conversion: ExprId) -> bool {
        let [from, to] = [operand, conversion].map(|expr| self.types.as_integer(self.ty(expr)));
        from.zip(to).is_some_and(|(from, to)| from.size() <= to.size())
    }

    /// Whether `expr` is better branched on than computed.
    fn is_test(&self, expr: ExprId) -> bool {
        matches!(
            self.program.exprs[expr].kind,
            ExprKind::Logical(..) | ExprKind::Intrinsic(Intrinsic::Expect(_), _)
        )
    }
}
