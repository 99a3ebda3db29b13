//! Random loops. A header is drawn at random and kept if [`Header::trips`] accepts it for every run,
//! which lets through the odd ones too: those that wrap round, or compare signed with unsigned.

use super::trips::{Form, Header};
use super::value::{Range, Type, Value};
use super::{Generator, LENGTH, RUNS};

/// A header with its start and bound in each run.
struct Plan {
    header: Header,
    starts: [i128; RUNS],
    bounds: [i128; RUNS],
    /// What the counter can be inside the loop.
    range: Range,
}

impl Generator {
    pub(super) fn any_loop(&mut self) {
        let outer = self.scope.clone();
        let label = outer.exit.is_none().then(|| self.name("done"));
        self.scope.exit = outer.exit.clone().or(label.clone());
        // A sum is safe from overflow through two loops, but not through a third.
        if outer.counters.len() >= 2 {
            self.scope.sums.clear();
        }
        let sum_type = self.pick(&[Type::INT, Type::LONG]);
        let sum = self.chance(50).then(|| self.declare("sum", sum_type, &Value::int(0)));
        self.scope.sums.extend(sum.iter().map(|it| it.text.clone()));
        let counter = match self.random.u32(..10) {
            0 | 1 => self.pointer_loop(),
            2 if !outer.counters.is_empty() => self.triangular_loop(),
            _ => self.counted_loop(),
        };
        if let Some(label) = label {
            self.line(format!("{label}:;"));
        }
        for value in sum.iter().chain(Some(&counter).filter(|_| self.chance(40))) {
            self.mix(value);
        }
        self.scope = outer;
    }

    /// Writes the loop, and gives its counter for use after it.
    fn counted_loop(&mut self) -> Value {
        let Plan { header, starts, bounds, range } = loop {
            if let Some(plan) = self.plan() {
                break plan;
            }
        };
        let (start, bound) = (self.input(header.counter, starts), self.input(header.bound, bounds));
        let [start, bound] = [("start", start), ("bound", bound)].map(|(name, end)| {
            let is_named = self.chance(if end.range.low == end.range.high { 20 } else { 90 });
            if is_named { Value { range: end.range, ..self.declare(name, end.ty, &end) } } else { end }
        });
        let counter = self.declare("i", header.counter, &start);
        let (comparison, sign) = (header.comparison, if header.step > 0 { '+' } else { '-' });
        let step = format!("{counter} {sign}= {}", header.step.abs());
        let (head, tail) = match header.form {
            Form::For => (format!("for (; {counter} {comparison} {bound}; {step})"), String::new()),
            Form::Do => ("do".into(), format!(" while (({step}) {comparison} {bound});")),
            Form::While => (format!("while ({counter}{sign}{sign} {comparison} {bound})"), String::new()),
        };
        self.open(head);
        let current = Value { range, ..counter.clone() };
        if self.chance(if header.counter.bits >= 32 { 45 } else { 10 }) {
            self.tests_for_ends(&current, [&start, &bound]);
        } else {
            self.body(current);
        }
        self.close(&tail);
        counter
    }

    /// A body that treats the trips near either of its `ends` apart, which peeling takes out of the loop.
    fn tests_for_ends(&mut self, counter: &Value, ends: [&Value; 2]) {
        self.scope.counters.push(counter.clone());
        for _ in 0..self.random.u32(1..=3) {
            let [left, right] = [counter, self.pick(&ends)].map(|side| match self.pick(&[0, 0, 0, 1, -1]) {
                0 => side.clone(),
                shift => side.apply("+", &Value::int(shift)),
            });
            let test = left.apply(self.pick(&["<", "<=", ">", ">=", "==", "!="]), &right);
            let (target, term) = (self.element(), self.leaf());
            self.open(format!("if ({test})"));
            self.line(format!("{target} = {};", target.apply("+", &term).assignable_to(target.ty)));
            self.close("");
        }
    }

    fn plan(&mut self) -> Option<Plan> {
        let header = self.header();
        let Range { low, high } = header.counter.range();
        let edges = [low, high, high, -1, 1 << 31, 1 << 32, 128, 2048];
        let anchor = if self.chance(60) { self.pick(&[0, 0, 0, 1, 5]) } else { self.pick(&edges) };
        let (anchors_start, varies) = (self.chance(if header.step > 0 { 75 } else { 25 }), self.chance(65));
        let mut ends = [self.ends(&header, anchor, anchors_start); RUNS];
        if varies {
            let drift = self.pick(&[0, 0, 2]);
            for pair in &mut ends {
                let anchor = anchor + self.random.i128(-drift..=drift);
                *pair = self.ends(&header, anchor, anchors_start);
            }
        }
        let trips: Option<Vec<_>> = ends.iter().map(|&(start, bound)| header.trips(start, bound)).collect();
        let never_entered = Range::new(ends[0].0, ends[0].0);
        let range = Range::around(trips?.concat()).or(self.chance(10).then_some(never_entered))?;
        Some(Plan { header, starts: ends.map(|it| it.0), bounds: ends.map(|it| it.1), range })
    }

    fn header(&mut self) -> Header {
        let form = self.pick(&[Form::For, Form::For, Form::For, Form::Do, Form::While]);
        let counter = self.integer_type();
        let bound = if self.chance(75) { counter } else { self.integer_type() };
        let size = if form == Form::While || self.chance(55) { 1 } else { self.random.i128(2..=7) };
        let step = if self.chance(65) { size } else { -size };
        // A comparison that faces the wrong way can still end a loop, when its counter wraps round.
        let rises = (step > 0) != self.chance(8);
        let comparison = self.pick(if rises { &["<", "<", "<=", "!="] } else { &[">", ">=", ">=", "!="] });
        Header { form, counter, bound, comparison, step }
    }

    /// A start and a bound a few steps apart, one of which is `anchor`.
    fn ends(&mut self, header: &Header, anchor: i128, anchors_start: bool) -> (i128, i128) {
        let most = if self.scope.counters.is_empty() { self.pick(&[3, 9, 9, 40]) } else { 8 };
        let mut distance = self.random.i128(-1..=most) * header.step;
        if header.comparison != "!=" {
            distance += self.random.i128(0..header.step.abs());
        }
        let (start, bound) =
            if anchors_start { (anchor, anchor + distance) } else { (anchor - distance, anchor) };
        (header.counter.wrap(start), header.bound.wrap(bound))
    }

    /// An inner loop that starts or stops at an outer counter.
    fn triangular_loop(&mut self) -> Value {
        let outer = self.pick_in_scope(|it| &it.counters).expect("it is nested").as_index(16);
        let (zero, ten) = (Value::int(0), Value::int(10));
        let (start, bound) = self.pick(&[(&zero, &outer), (&outer, &ten)]);
        let (ty, comparison) = (self.integer_type(), self.pick(&["<", "<="]));
        let counter = self.declare("j", ty, start);
        self.open(format!("for (; {counter} {comparison} {bound}; {counter}++)"));
        self.body(Value { range: Range::new(0, bound.range.high), ..counter.clone() });
        self.close("");
        counter
    }

    /// Walks a pointer up or down an array, and gives the distance that it has come.
    fn pointer_loop(&mut self) -> Value {
        let array = self.pick_in_scope(|it| &it.arrays).expect("a kernel has arrays");
        let (base, cursor, step) = (&array.name, self.name("cursor"), self.pick(&[1, 1, 1, 2, 3]));
        let most = self.pick(&[3, 12, LENGTH / step - 1]);
        let count = self.small_input(Range::new(0, most));
        let length = self.declare("length", Type::INT, &count.apply("*", &Value::int(step)));
        let (end, is_exact) = (format!("{base} + {length}"), self.chance(50));
        let (start, test, sign) = if self.chance(70) {
            (base, format!("{} {end}", if is_exact { "!=" } else { "<" }), '+')
        } else {
            (&end, format!("{} {base}", if is_exact { "!=" } else { ">" }), '-')
        };
        self.line(format!("{} *{cursor} = {start};", array.element));
        self.open(format!("for (; {cursor} {test}; {cursor} {sign}= {step})"));
        let range = Range::new(0, count.range.high * step);
        let distance = Value::within(format!("({cursor} - {base})"), Type::LONG, range);
        let current = Value::any(format!("(*{cursor})"), array.element);
        self.scope.counters.push(distance.clone());
        let other = self.leaf();
        if self.chance(50) {
            self.assign(&current, &other);
        }
        self.scope.variables.push(current);
        self.block(2);
        self.close("");
        distance
    }

    fn body(&mut self, counter: Value) {
        self.scope.counters.push(counter.clone());
        let target = self.pick_in_scope(|it| &it.arrays).expect("a kernel has arrays");
        let at = |name: &str, index: &Value| {
            Value::any(format!("{name}[{}]", index.as_index(LENGTH)), target.element)
        };
        match self.random.u32(..12) {
            // Loops that only fill or copy can become calls, if the arrays do not overlap the wrong way.
            0 => {
                let value = self.pick(&[
                    Value::int(0),
                    Value::int(-1),
                    Value::int(1),
                    self.scope.invariants[1].clone(),
                ]);
                self.line(format!("{} = {value};", at(&target.name, &counter)));
            }
            1 | 2 => {
                let alike = self.scope.arrays.iter().filter(|it| it.element == target.element);
                let source = self.pick(&alike.map(|it| it.name.clone()).collect::<Vec<_>>());
                let [to, from] = [(); 2].map(|()| counter.apply("+", &Value::int(self.pick(&[0, 0, 1, 2]))));
                self.line(format!("{} = {};", at(&target.name, &to), at(&source, &from)));
            }
            // A total can stay in a register only if nothing else in the loop reaches it.
            3 | 4 => {
                let (total, term) = (at(&target.name, &Value::int(self.random.i128(0..3))), self.element());
                self.line(format!("{total} = {};", total.apply("+", &term).assignable_to(total.ty)));
                if self.chance(40) {
                    self.statement();
                }
            }
            5 if self.scope.counters.len() < 3 => self.any_loop(),
            6 if self.chance(60) => self.state_machine(),
            _ => self.block(3),
        }
    }
}
