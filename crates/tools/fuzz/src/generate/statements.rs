//! Random statements, other than loops.

use super::Generator;
use super::expressions::OPERATORS;
use super::value::{Range, Type, Value};
use std::collections::BTreeSet;

/// The deepest statement that may hold others.
const MAX_DEPTH: u32 = 3;

impl Generator {
    pub(super) fn statement(&mut self) {
        let can_nest = self.scope.depth <= MAX_DEPTH;
        match self.random.u32(..20) {
            0..=2 if can_nest => self.if_statement(),
            3 if self.scope.depth < MAX_DEPTH => self.switch(),
            4..=6 if can_nest => self.any_loop(),
            7 | 8 if let Some(exit) = &self.scope.exit => {
                let jump = self.pick(&["break".into(), "continue".into(), format!("goto {exit}")]);
                let condition = self.condition(1);
                self.line(format!("if ({condition}) {jump};"));
            }
            9 | 10 if let Some(sum) = self.pick_in_scope(|it| &it.sums) => {
                let (sign, term) = (self.pick(&["+", "-"]), self.expression(1));
                let is_small = term.range.fits(Type::INTEGERS[2]) && term.ty.promoted().is_signed();
                let term = if is_small { term } else { term.cast(Type::INTEGERS[0]) };
                self.line(format!("{sum} {sign}= {term};"));
            }
            11 => {
                let value = self.expression(2);
                self.mix(&value);
            }
            12 if !self.helpers.is_empty() => self.call_statement(),
            13 | 14 if self.has_rarities && can_nest => self.rare_statement(),
            15 if self.has_rarities => self.variadic_call(),
            _ => self.assignment(),
        }
    }

    pub(super) fn block(&mut self, most: u32) {
        for _ in 0..self.random.u32(1..=most) {
            self.statement();
        }
    }

    pub(super) fn assignment(&mut self) {
        let in_memory = !self.scope.arrays.is_empty() && self.chance(50);
        let variable = self.pick_in_scope(|it| &it.variables).filter(|_| !in_memory);
        let target = variable.unwrap_or_else(|| self.element());
        let depth = self.random.u32(..=3);
        let value = self.expression(depth);
        self.assign(&target, &value);
    }

    /// Stores `value` in `target`, or combines the two.
    pub(super) fn assign(&mut self, target: &Value, value: &Value) {
        let (operator, value) = (self.pick(&OPERATORS), value.assignable_to(target.ty));
        if self.chance(40) {
            self.line(format!("{target} = {value};"));
        } else if target.checked(operator, &value).is_some() {
            self.line(format!("{target} {operator}= {value};"));
        } else {
            self.line(format!("{target} = {};", target.apply(operator, &value)));
        }
    }

    fn if_statement(&mut self) {
        let condition = self.condition(1);
        self.open(format!("if ({condition})"));
        self.block(2);
        if self.chance(50) {
            self.close("");
            self.open("else");
            self.block(2);
        }
        self.close("");
    }

    /// A dense or sparse switch. Some only choose a constant, which a table can do.
    pub(super) fn switch(&mut self) {
        let mut subject = self.expression(1).assignable_to(Type::INT);
        if self.chance(60) {
            subject = subject.apply("%", &Value::int(self.random.i128(3..14)));
        }
        let target = self.pick_in_scope(|it| &it.variables).filter(|_| self.chance(40));
        let mut labels: Vec<_> = self.cases(&subject).iter().map(|it| format!("case {it}:")).collect();
        labels.extend(self.chance(70).then(|| "default:".into()));
        self.random.shuffle(&mut labels);
        self.open(format!("switch ({subject})"));
        for label in labels {
            self.line(label);
            match &target {
                _ if self.chance(15) => continue,
                Some(target) => {
                    let constant = self.constant(target.ty);
                    self.line(format!("{target} = {constant};"));
                }
                // Outside a loop this may be a helper, which only assignments keep pure.
                None if self.scope.exit.is_some() && self.chance(20) => self.if_statement(),
                None => self.assignment(),
            }
            if self.chance(80) {
                self.line("break;");
            }
        }
        self.line(";");
        self.close("");
    }

    /// A switch on the kernel's `state`, whose arms choose the next one.
    /// In a loop, its jumps can be threaded.
    pub(super) fn state_machine(&mut self) {
        let count = self.random.u32(3..=6);
        self.open("switch (state)");
        for state in 0..count {
            self.line(format!("case {state}:"));
            self.assignment();
            let (condition, [yes, no]) = (self.condition(0), [(); 2].map(|()| self.random.u32(..count)));
            self.line(format!("if ({condition}) state = {yes}; else state = {no};"));
            if self.chance(85) {
                self.line("break;");
            }
        }
        self.close("");
    }

    fn cases(&mut self, subject: &Value) -> Vec<Value> {
        let (ty, Range { low, high }) = (subject.ty.promoted(), subject.range);
        let first = self.pick(&[0, 0, -3, low, high - 4]);
        let sparse_percent = self.pick(&[0, 0, 20, 100]);
        let mut values = BTreeSet::new();
        for _ in 0..self.random.u32(2..=10) {
            let near = ty.wrap(first + self.random.i128(0..10));
            values.insert(if self.chance(sparse_percent) { self.constant(ty).range.low } else { near });
        }
        values.into_iter().map(|it| Value::constant(it, ty)).collect()
    }
}
