//! A kernel that is called once for each row of a table of inputs, and whose expressions are [`Term`]s.
//!
//! The inputs and the constants of a kernel are drawn from round the same few *landmarks*, and from the
//! limits of the types, so that they meet. An expression that is undefined on some rows goes under a
//! *permit*: a test of one bit of a further input, which is clear on those rows.

use super::term::{ROWS, Rows, Term};
use crate::generate::value::{Range, Type, Value};
use crate::generate::{Generator, Program};

/// Elements of each array of results.
const RESULTS: u32 = 8;

/// The limits of RV64's immediate operands, and of the constants that one or two instructions make.
const IMMEDIATES: [i128; 8] = [2047, -2048, 4096, 31, 0x7fff_f800, 0x7fff_ffff, -0x8000_0000, 0xffff_ffff];

/// The kernel being written.
pub struct Table<'a> {
    pub out: &'a mut Generator,
    pub parameters: Vec<Term>,
    /// The rows on which the next statement may run.
    pub active: Rows,
    /// The expression that holds the permits' bits.
    pub permit_word: &'static str,
    name: String,
    landmarks: Vec<i128>,
    /// For each bit, the rows on which it is set.
    permits: Vec<Rows>,
    results: u32,
}

/// A program of several kernels, whose statements `body` writes.
pub fn program(seed: u64, kernels: u32, body: fn(&mut Table)) -> Program {
    let mut out = Generator::seeded(seed);
    out.global(format!("unsigned long wide[{RESULTS}];\nunsigned narrow[{RESULTS}];"));
    out.global(format!(
        "NOINLINE static void report(unsigned long sum) {{\n    \
         for (int i = 0; i < {RESULTS}; i++) sum = (sum * 33 + wide[i]) * 33 + narrow[i];\n    mix(sum);\n}}"
    ));
    let mut steps = Vec::new();
    for _ in 0..kernels {
        let mut table = Table::open(&mut out);
        body(&mut table);
        steps.push(table.close());
    }
    out.finish(ROWS as u32, &steps)
}

impl<'a> Table<'a> {
    fn open(out: &'a mut Generator) -> Table<'a> {
        let usual = out.pick(&[Type::INT, Type::UNSIGNED, Type::LONG, Type::UNSIGNED_LONG]);
        let types = [(); 3].map(|()| if out.chance(75) { usual } else { out.integer_type() });
        let mut landmarks = vec![out.random.i128(2..20), out.pick(&IMMEDIATES)];
        landmarks.push(out.constant(usual).range.low);
        let [a, b, c] = types;
        let name = out.open_kernel(&format!("{a} a, {b} b, {c} c, const unsigned long *permits, int trips"));
        out.line("unsigned long permit = permits[0];");
        out.line("unsigned part = 0;");
        let mut table = Table {
            out,
            parameters: Vec::new(),
            active: Rows::MAX,
            permit_word: "permit",
            name,
            landmarks,
            permits: Vec::new(),
            results: 0,
        };
        for (name, ty) in ["a", "b", "c"].into_iter().zip(types) {
            let values = std::array::from_fn(|row| Some(ty.wrap(table.input(ty, row))));
            table.parameters.push(Term { text: name.into(), ty, values });
        }
        table
    }

    fn input(&mut self, ty: Type, row: usize) -> i128 {
        let Range { low, high } = ty.range();
        let landmark = self.out.pick(&self.landmarks);
        let centre = match self.out.random.u32(..14) {
            0 | 1 => 0,
            2 => low,
            3 => high,
            4..=6 => landmark,
            7 => self.out.pick(&[-landmark, high - landmark, low + landmark]),
            // Where a product starts to overflow, and where division by a reciprocal is least exact.
            8 if landmark != 0 => high / landmark * self.out.pick(&[1, landmark]),
            9 if let Some(other) = self.parameters.last() => other.values[row].unwrap_or(0),
            10 => self.out.random.i128(0..64),
            11 => 1 << self.out.random.u32(..ty.bits),
            _ => self.out.random.i128(low..=high),
        };
        centre + self.nudge()
    }

    /// Ends the kernel, writes its table, and gives the statement that calls it on the row `run`.
    fn close(self) -> String {
        self.out.observe("part");
        self.out.close_kernel();
        let name = &self.name;
        self.out.global(format!("unsigned long {name}_rows[][5] = {{"));
        for row in 0..ROWS {
            let inputs = self.parameters.iter().map(|it| it.values[row].expect("an input is defined") as u64);
            let permits: u64 =
                self.permits.iter().enumerate().map(|(bit, rows)| u64::from(rows >> row & 1) << bit).sum();
            // A loop's second trip is permitted less.
            let words = inputs.chain([permits, permits & self.out.random.u64(..)]);
            self.out.global(format!(
                "    {{{}}},",
                words.map(|it| format!("{it:#x}")).collect::<Vec<_>>().join(", ")
            ));
        }
        self.out.global("};");
        format!(
            "unsigned long *row = {name}_rows[run]; report({name}(row[0], row[1], row[2], row + 3, 1 + run % 2));"
        )
    }

    pub fn nudge(&mut self) -> i128 {
        self.out.pick(&[-1, 0, 0, 1])
    }

    pub fn parameter(&mut self) -> Term {
        self.out.pick(&self.parameters)
    }

    /// A constant of the type that `ty` is promoted to.
    pub fn constant(&mut self, ty: Type) -> Term {
        let value = match self.out.random.u32(..10) {
            0..=3 => self.out.pick(&self.landmarks) + self.nudge(),
            4 => -self.out.pick(&self.landmarks),
            _ => self.out.constant(ty.promoted()).range.low,
        };
        Term::constant(value, ty.promoted())
    }

    /// A constant at or beside a value that `term` has here: often its least or its greatest.
    pub fn constant_near(&mut self, term: &Term) -> Term {
        let values = term.values_in(self.active);
        let Some(Range { low, high }) = Range::around(values.clone()) else { return self.constant(term.ty) };
        let any = self.out.pick(&values);
        Term::constant(self.out.pick(&[low, high, any, any]) + self.nudge(), term.ty.promoted())
    }

    pub fn shift_count(&mut self, ty: Type) -> Term {
        let bits = ty.promoted().bits;
        let edge = self.out.pick(&[1, 2, 3, 8, 16, bits / 2, bits - 16, bits - 8, bits - 1, bits - 1]);
        let count = if self.out.chance(50) { edge.into() } else { i128::from(edge) + self.nudge() };
        Term::int(if self.out.chance(25) {
            self.out.random.u32(..bits).into()
        } else {
            count % i128::from(bits)
        })
    }

    /// `term`, cut down to a range that the compiler can work out.
    pub fn narrowed(&mut self, term: &Term) -> Term {
        let (count, constant) = (self.shift_count(term.ty), self.constant(term.ty));
        let mask =
            Term::constant((1 << self.out.random.u32(1..term.ty.promoted().bits)) - 1, term.ty.promoted());
        match self.out.random.u32(..9) {
            0 | 1 => term.apply(">>", &count),
            2 => term.apply(">>", &Term::int(1)),
            3 => term.apply("&", &mask),
            4 => term.apply(self.out.pick(&["&", "|"]), &constant),
            5 => term.apply(self.out.pick(&["%", "/"]), &constant),
            6 => term.apply(self.out.pick(&["<", ">"]), &constant).select(term, &constant),
            _ => term.cast(self.out.integer_type()).cast(term.ty),
        }
    }

    /// Whether `term` can be evaluated here without a permit.
    pub fn is_safe(&self, term: &Term) -> bool {
        self.active & !term.defined_rows() == 0
    }

    /// A condition that fails on every row but `rows`, and that the compiler knows nothing about.
    pub fn permit(&mut self, rows: Rows) -> String {
        let known = self.permits.iter().position(|&permitted| permitted == rows);
        let bit = match known {
            Some(bit) if self.permits.len() == 64 || self.out.chance(30) => bit,
            _ if self.permits.len() == 64 => return "0".into(),
            _ => {
                self.permits.push(rows);
                self.permits.len() - 1
            }
        };
        format!("({} & {})", self.permit_word, Value::constant(1 << bit, Type::UNSIGNED_LONG))
    }

    /// Writes `statement`, which evaluates `term`, under a permit if it needs one.
    pub fn guarded(&mut self, term: &Term, statement: &str) {
        if self.is_safe(term) {
            self.out.line(statement);
        } else {
            let permit = self.permit(term.defined_rows());
            self.out.line(format!("if {permit} {statement}"));
        }
    }

    /// A use of `term` that takes one instruction, so that if-conversion is willing to run it always.
    pub fn cheap_use_of(&mut self, term: &Term) -> String {
        let target = if term.ty.bits <= 32 && self.out.chance(70) { "part" } else { "sum" };
        format!("{target} {} {term};", self.out.pick(&["^=", "+=", "-="]))
    }

    /// A statement that makes `term` count in the output. Each form asks for different code: all 64 bits of
    /// a register, its lower half, or a branch.
    pub fn use_of(&mut self, term: &Term) -> String {
        self.results += 1;
        let index = self.results / 2;
        let operator = self.out.pick(&["^=", "+=", "-="]);
        match self.out.random.u32(..10) {
            0..=3 => self.cheap_use_of(term),
            4 if term.ty.bits <= 32 => format!("narrow[{}] {operator} {term};", index % RESULTS),
            5 if index < RESULTS => format!("wide[{index}] = {term};"),
            6 if term.true_rows() != term.defined_rows() => {
                format!("{{ if ({term}) mix({}); }}", self.results)
            }
            _ => format!("sum = sum * 33 + {term};"),
        }
    }
}
