//! Aims at ranges, and at the fact that an operation does not wrap round.
//!
//! Such a fact often holds only under a guard, and must not outlive it when the operation is moved or
//! merged with a twin. So a kernel has a small pool of operations and uses each many times: signed where
//! it cannot overflow, wrapping elsewhere, under all kinds of guards, and before uses that a range would fold.
//!
//! ```c
//! if (permit & 1) sum ^= a + b;                 /* never runs if it would overflow */
//! sum += (int)((unsigned)a + b) < 0;            /* always runs */
//! ```

use super::shapes;
use super::table::{self, Table};
use super::term::{Rows, Term};
use crate::generate::Program;
use crate::generate::expressions::COMPARISONS;
use crate::generate::value::Type;
use std::ops::RangeInclusive;

pub fn program(seed: u64) -> Program {
    table::program(seed, 8, |table| {
        let is_simple = table.out.chance(60);
        let mut kernel =
            Kernel { table, is_simple, operands: Vec::new(), pool: Vec::new(), conditions: Vec::new() };
        kernel.fill_pool();
        kernel.body();
    })
}

/// One operation, in both spellings.
#[derive(Clone)]
struct Twins {
    plain: Term,
    wrapping: Term,
    /// Where it does not overflow as a signed operation, which is what the compiler tries to prove.
    fitting_rows: Rows,
    /// A test that its operands are small, under which the compiler can prove that.
    is_small: Term,
}

impl Twins {
    fn sometimes_overflows(&self, rows: Rows) -> bool {
        rows & self.fitting_rows != 0 && rows & !self.fitting_rows != 0
    }
}

struct Kernel<'a, 'b> {
    table: &'a mut Table<'b>,
    /// Whether every use of the pool is guarded and cheap. Then no twin dominates another, and they only
    /// meet once a pass has moved them.
    is_simple: bool,
    /// The variables that the pool is made of.
    operands: Vec<Term>,
    pool: Vec<Twins>,
    /// Tests that have been made before. Repeating one lets jumps be threaded.
    conditions: Vec<Term>,
}

impl Kernel<'_, '_> {
    fn fill_pool(&mut self) {
        for parameter in self.table.parameters.clone().into_iter().take(2) {
            // Most of what a range can prove is about the sign.
            let halved =
                parameter.cast(parameter.ty.unsigned()).apply(">>", &Term::int(1)).cast(parameter.ty);
            let narrowed = if self.table.out.chance(50) { halved } else { self.table.narrowed(&parameter) };
            let operand = match self.table.out.random.u32(..10) {
                0..=4 if self.table.is_safe(&narrowed) => self.variable(&narrowed),
                5..=7 => {
                    let bound = if self.table.out.chance(60) {
                        Term::int(0)
                    } else {
                        self.table.constant_near(&parameter)
                    };
                    self.return_if(&parameter.apply("<", &bound));
                    parameter
                }
                _ => parameter,
            };
            self.operands.push(operand);
        }
        for _ in 0..self.table.out.random.u32(1..=2) {
            // An operation that overflows on some rows, and not on others, has most to show.
            let candidates = [(); 4].map(|()| self.operation());
            let best = candidates.iter().find(|it| it.sometimes_overflows(self.table.active));
            self.pool.push(best.unwrap_or(&candidates[0]).clone());
        }
    }

    fn operation(&mut self) -> Twins {
        let left =
            if !self.pool.is_empty() && self.table.out.chance(40) { self.pooled() } else { self.operand() };
        let operator = self.table.out.pick(&["+", "+", "-", "*", "*", "<<"]);
        let right = match self.table.out.random.u32(..3) {
            _ if operator == "<<" => self.table.shift_count(left.ty),
            0 => self.operand(),
            1 => Term::int(self.table.out.random.i128(1..8)),
            _ => self.table.constant(left.ty),
        };
        let signed = left.ty.common(right.ty).signed();
        let [left_is_small, right_is_small] =
            [&left, &right].map(|it| it.cast(signed.unsigned()).apply("<", &Term::int(1000)));
        let right_varies = right.values.iter().any(|&value| value != right.values[0]);
        Twins {
            is_small: if right_varies { left_is_small.apply("&", &right_is_small) } else { left_is_small },
            plain: left.apply(operator, &right),
            wrapping: left.wrapping(operator, &right),
            fitting_rows: left.cast(signed).apply(operator, &right.cast(signed)).defined_rows(),
        }
    }

    /// Random statements, and then uses that show whether a wrapping twin has picked up a wrong range.
    fn body(&mut self) {
        let in_loop = self.is_simple && self.table.out.chance(40);
        if in_loop {
            self.open_loop();
        }
        self.block(u32::from(in_loop), 3..=7);
        for twins in self.pool.clone() {
            for _ in 0..2 {
                let term = self.sensitive_use(&twins.wrapping);
                self.use_term(&term, 0);
            }
        }
        if in_loop {
            self.close_loop();
        }
    }

    fn variable(&mut self, initial: &Term) -> Term {
        let text = self.table.out.name("v");
        self.table.out.line(format!("{} {text} = {initial};", initial.ty));
        Term { text, ..initial.clone() }
    }

    /// Leaves the kernel under `condition`, unless too few rows would go on.
    fn return_if(&mut self, condition: &Term) {
        let remaining = self.table.active & !condition.true_rows();
        if remaining.count_ones() >= 6 && self.table.is_safe(condition) {
            self.table.out.line(format!("if ({condition}) return sum + part;"));
            self.table.active = remaining;
        }
    }

    fn operand(&mut self) -> Term {
        self.table.out.pick(&self.operands)
    }

    fn pooled(&mut self) -> Term {
        let twins = self.table.out.pick(&self.pool);
        if self.table.out.chance(35) { twins.plain } else { twins.wrapping }
    }

    /// A use that could be simplified if `term` were known to lie in a smaller range.
    fn sensitive_use(&mut self, term: &Term) -> Term {
        let (ty, comparison) = (term.ty, self.table.out.pick(&COMPARISONS));
        match self.table.out.random.u32(..12) {
            0 | 1 => term.apply(">>", &Term::int((ty.bits - 1).into())),
            2 => term.cast(ty.signed()).apply(comparison, &Term::int(0)),
            3 | 4 => term.apply(comparison, &self.table.constant_near(term)),
            5 => term.apply(comparison, &self.operand()),
            6 => term.cast(self.table.out.pick(&[Type::INT, Type::UNSIGNED])).cast(Type::LONG),
            7 => term.apply(self.table.out.pick(&["/", "%"]), &Term::int(self.table.out.random.i128(2..9))),
            8 | 9 => self.table.narrowed(term),
            _ => shapes::any(self.table, term),
        }
    }

    /// A test that the compiler can learn from, and that is defined here.
    fn condition(&mut self) -> Term {
        let earlier = self.table.out.random.choice(&self.conditions).cloned();
        if let Some(earlier) = earlier.filter(|it| self.table.is_safe(it) && self.table.out.chance(25)) {
            return earlier;
        }
        let is_small = self.table.out.pick(&self.pool).is_small;
        if self.table.is_safe(&is_small) && self.table.out.chance(35) {
            return is_small;
        }
        let pooled = self.pooled();
        let subject =
            if self.table.is_safe(&pooled) && self.table.out.chance(25) { pooled } else { self.operand() };
        let bound = match self.table.out.random.u32(..6) {
            0 => self.operand(),
            1..=3 => Term::int(self.table.out.pick(&[0, 1, 100, 1000, 1000])),
            _ => self.table.constant_near(&subject),
        };
        let comparison = if self.table.out.chance(40) { "<" } else { self.table.out.pick(&COMPARISONS) };
        let mut condition = subject.apply(comparison, &bound);
        if self.table.out.chance(20) {
            condition = condition.apply(self.table.out.pick(&["&&", "&&", "||"]), &self.condition());
        }
        self.conditions.push(condition.clone());
        condition
    }

    fn block(&mut self, depth: u32, statements: RangeInclusive<u32>) {
        // What the block declares must not be used after it.
        let (operands, conditions) = (self.operands.len(), self.conditions.len());
        for _ in 0..self.table.out.random.u32(statements) {
            match self.table.out.random.u32(..16) {
                _ if self.is_simple => self.use_pool(),
                0 | 1 if depth < 2 => self.if_statement(depth),
                2..=4 if depth == 0 => {
                    self.open_loop();
                    self.block(1, 2..=5);
                    self.close_loop();
                }
                5 => self.joined_variable(),
                6 if depth == 0 => {
                    let condition = self.condition();
                    self.return_if(&condition);
                }
                _ => self.use_pool(),
            }
        }
        self.operands.truncate(operands);
        self.conditions.truncate(conditions);
    }

    fn use_pool(&mut self) {
        let mut term = self.pooled();
        if self.table.out.chance(if self.is_simple { 15 } else { 45 }) {
            term = self.sensitive_use(&term);
        }
        self.use_term(&term, 40);
    }

    /// One small statement, which a pass can make unconditional, under no, one or two guards.
    fn use_term(&mut self, term: &Term, condition_percent: u32) {
        let (outer, mut guards) = (self.table.active, Vec::new());
        if self.table.out.chance(condition_percent) {
            let condition = self.condition();
            self.table.active &= condition.true_rows();
            guards.push(condition.text);
        }
        if self.is_simple || !self.table.is_safe(term) || self.table.out.chance(55) {
            let some_rows = self.table.out.random.u32(..) | self.table.out.random.u32(..);
            guards.push(self.table.permit(term.defined_rows() & some_rows));
        }
        self.table.active = outer;
        self.table.out.random.shuffle(&mut guards);
        let statement = if self.is_simple { self.table.cheap_use_of(term) } else { self.table.use_of(term) };
        if guards.is_empty() {
            self.table.out.line(statement);
        } else {
            self.table.out.line(format!("if ({}) {statement}", guards.join(" && ")));
        }
    }

    fn if_statement(&mut self, depth: u32) {
        let (outer, condition) = (self.table.active, self.condition());
        let mut arms = vec![(format!("if ({condition})"), condition.true_rows())];
        if self.table.out.chance(60) {
            arms.push(("else".into(), !condition.true_rows()));
        }
        for (head, rows) in arms {
            self.table.active = outer & rows;
            self.table.out.open(head);
            self.block(depth + 1, 1..=3);
            self.table.out.close("");
        }
        self.table.active = outer;
    }

    /// A loop in which only the permits vary, so that all else can be hoisted.
    fn open_loop(&mut self) {
        self.table.out.open("for (int i = 0; i < trips; i++)");
        self.table.permit_word = "permits[i]";
    }

    fn close_loop(&mut self) {
        self.table.permit_word = "permit";
        self.table.out.close("");
    }

    /// A variable that gets one of two values. Its range is a union, and a test of it can be threaded.
    fn joined_variable(&mut self) {
        let (condition, changed) = (self.condition(), self.pooled());
        let initial =
            if self.table.out.chance(50) { self.table.constant(changed.ty) } else { self.operand() };
        let initial = initial.cast(changed.ty);
        let joined = condition.select(&changed, &initial);
        if self.table.is_safe(&joined) {
            let Term { text, .. } = self.variable(&initial);
            self.table.out.line(format!("if ({condition}) {text} = {changed};"));
            let variable = Term { text, ..joined };
            let term = self.sensitive_use(&variable);
            let statement = self.table.use_of(&term);
            self.table.guarded(&term, &statement);
            self.operands.push(variable);
        }
    }
}
