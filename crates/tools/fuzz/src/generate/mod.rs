//! A generator of defined C programs with what Csmith lacks: floating point, recursion, switches,
//! structs by value and, above all, counted loops over arrays.
//!
//! A program is a few pure *helpers* and a few *kernels*. `main` calls each kernel [`RUNS`] times with
//! different hidden inputs, and prints a checksum of its variables and of the arrays after each call.
//! Expressions have no side effects, so their order of evaluation does not matter.
//!
//! The generators in [`aimed`] use the same tools to write smaller programs, each for one part of the compiler.

pub mod aimed;
mod calls;
mod expressions;
mod loops;
mod rare;
mod statements;
mod streams;
mod trips;
mod value;

use calls::{Helper, Record};
use fastrand::Rng;
use value::{Range, Type, Value};

/// Calls of each kernel.
const RUNS: usize = 3;

/// Elements that can be indexed through any array or pointer.
const LENGTH: i128 = 64;

/// How far into its array a pointer may start.
const SLACK: i128 = 4;

/// A program to test with.
pub struct Program {
    pub text: String,
    /// What mcc must be given besides a random configuration.
    pub flags: &'static str,
}

impl Program {
    /// A program that needs no flags.
    pub fn plain(text: String) -> Program {
        Program { text, flags: "" }
    }
}

/// The program for `seed`.
pub fn program(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    let real_percent = [0, 0, 15, 50][random.usize(..4)];
    let has_rarities = random.u32(..3) == 0;
    Program::plain(Generator { random, real_percent, has_rarities, ..Generator::default() }.program())
}

/// An array, or a pointer into one.
#[derive(Clone)]
struct Array {
    name: String,
    element: Type,
}

/// What the statement being written may use.
#[derive(Clone, Default)]
struct Scope {
    /// What can be assigned.
    variables: Vec<Value>,
    /// The counters of the enclosing loops, outermost first.
    counters: Vec<Value>,
    /// Small values that are fixed for the call, but unknown to the compiler.
    invariants: Vec<Value>,
    arrays: Vec<Array>,
    /// Signed variables that only ever have small terms added.
    sums: Vec<String>,
    /// The label that leaves every enclosing loop.
    exit: Option<String>,
    /// Statements around this one.
    depth: u32,
}

#[derive(Default)]
struct Generator {
    random: Rng,
    /// How many of the types chosen are real.
    real_percent: u32,
    /// Whether to write `long double`, variadic calls and [`rare`] statements. Each of them turns some
    /// optimisations off, so most programs go without.
    has_rarities: bool,
    /// Whether the kernel being written has a computed `goto` yet.
    has_threaded_code: bool,
    /// The text that goes before all functions.
    declarations: String,
    functions: String,
    names: u32,
    records: Vec<Record>,
    helpers: Vec<Helper>,
    scope: Scope,
}

impl Generator {
    fn program(mut self) -> String {
        let arrays: Vec<_> = (0..3).map(|_| self.global_array()).collect();
        // Only a `restrict` pointer reaches this one while a kernel runs.
        let private = self.global_array();
        let globals: Vec<_> = (0..2).map(|_| self.global_variable()).collect();
        self.records = (0..2).map(|_| self.record()).collect();
        for _ in 0..self.random.u32(..4) {
            self.helper();
        }
        let mut calls = Vec::new();
        for _ in 0..self.random.u32(2..=4) {
            self.scope = Scope { arrays: arrays.clone(), variables: globals.clone(), ..Scope::default() };
            calls.push(self.kernel(&private));
        }
        self.main(&[arrays, vec![private]].concat(), &calls);
        [include_str!("../../c/prelude.h"), &self.declarations, &self.functions].join("\n")
    }

    fn global_array(&mut self) -> Array {
        let array = Array { name: self.name("array"), element: self.any_type() };
        let storage = self.pick(&["", "static "]);
        self.declarations += &format!("{storage}{} {}[{}];\n", array.element, array.name, LENGTH + SLACK);
        array
    }

    fn global_variable(&mut self) -> Value {
        let (name, ty) = (self.name("global"), self.any_type());
        let (storage, initial) = (self.pick(&["", "", "static ", "volatile "]), self.constant(ty));
        self.declarations += &format!("{storage}{ty} {name} = {initial};\n");
        Value::any(name, ty)
    }

    /// Writes a kernel, and gives the call of it. `p` and `q` often overlap, and `bytes` may overlap both.
    fn kernel(&mut self, private: &Array) -> String {
        let (name, arrays) = (self.name("kernel"), self.scope.arrays.clone());
        let first = self.pick(&arrays);
        let second = if self.chance(60) { first.clone() } else { self.pick(&arrays) };
        let mut pointers = vec![("p", "", first), ("q", "", second), ("r", "restrict ", private.clone())];
        // The bytes of a NaN differ between machines, so they must not be read.
        if let Some(array) = arrays.iter().find(|it| !it.element.is_real()).filter(|_| self.chance(30)) {
            pointers.push(("bytes", "", Array { name: array.name.clone(), element: Type::INTEGERS[1] }));
        }
        let (mut parameters, mut arguments) = (String::from("int run"), String::from("run"));
        for (pointer, qualifier, Array { name, element }) in pointers {
            parameters += &format!(", {element} *{qualifier}{pointer}");
            arguments += &format!(", ({element} *){name} + {}", self.small_input(Range::new(0, SLACK)));
            self.scope.arrays.push(Array { name: pointer.into(), element });
        }
        let storage = self.pick(&["", "static ", "NOINLINE static ", "NOINLINE "]);
        self.open(format!("{storage}void {name}({parameters})"));
        self.has_threaded_code = false;
        self.locals();
        for _ in 0..self.random.u32(1..=3) {
            match self.random.u32(..8) {
                0 => self.stream(),
                1 => self.sums_of_products(),
                2 => self.statement(),
                3 if self.has_rarities => self.rare_statement(),
                _ => self.any_loop(),
            }
        }
        self.line("mix(state);");
        for variable in self.scope.variables.clone() {
            self.mix(&variable);
        }
        self.close("");
        format!("{name}({arguments});")
    }

    /// Declares a kernel's variables. They all live to its end, so many of them strain the allocator.
    fn locals(&mut self) {
        self.line("int state = 0;");
        for high in [1, 7] {
            let input = self.small_input(Range::new(0, high));
            let invariant = self.declare("n", Type::INT, &input);
            self.scope.invariants.push(Value { range: input.range, ..invariant });
        }
        for _ in 0..self.pick(&[1, 2, 3, 3, 4, 6, 24]) {
            let ty = if self.chance(5) { Type::BOOL } else { self.any_type() };
            let initial = if self.chance(60) { self.element() } else { self.constant(ty) };
            let variable = self.declare("v", ty, &initial);
            self.scope.variables.push(variable);
        }
    }

    fn main(&mut self, arrays: &[Array], calls: &[String]) {
        // Taking fresh elements after each kernel stops them from all decaying to zero or NaN.
        self.open("NOINLINE static void report_and_refill(void)");
        self.open(format!("for (int i = 0; i < {}; i++)", LENGTH + SLACK));
        for Array { name, element } in arrays {
            self.mix(&Value::any(format!("{name}[i]"), *element));
            let scale = if element.is_real() { " / 8." } else { "" };
            self.line(format!("{name}[i] = ((long)checksum >> (i % 3 ? 58 : i % 64)){scale};"));
        }
        self.close("");
        self.line(r#"printf("%lx\n", checksum);"#);
        self.close("");
        self.open("int main(void)");
        self.line("checksum = 1;");
        self.line("report_and_refill();");
        self.open(format!("for (int run = 0; run < {RUNS}; run++)"));
        for call in calls {
            self.line(call);
            self.line("report_and_refill();");
        }
        self.close("");
        self.close("");
    }

    /// An expression for `values[run]`, hidden from the compiler unless they are all the same.
    fn input(&mut self, ty: Type, values: [i128; RUNS]) -> Value {
        let range = Range::around(values).expect("there is a run");
        if range.low == range.high && self.chance(85) {
            return Value::constant(range.low, ty);
        }
        let (name, is_volatile) = (self.name("input"), self.chance(50));
        let list = values.map(|it| Value::constant(it, ty).text).join(", ");
        let qualifier = if is_volatile { "volatile" } else { "const" };
        self.declarations += &format!("static {qualifier} {ty} {name}[] = {{{list}}};\n");
        let text = if is_volatile { format!("{name}[run]") } else { format!("({ty})hide({name}[run])") };
        Value::within(text, ty, range)
    }

    fn small_input(&mut self, range: Range) -> Value {
        let values = std::array::from_fn(|_| self.random.i128(range.low..=range.high));
        self.input(Type::INT, values)
    }

    fn declare(&mut self, prefix: &str, ty: Type, initial: &Value) -> Value {
        let name = self.name(prefix);
        self.line(format!("{ty} {name} = {};", initial.assignable_to(ty)));
        Value::any(name, ty)
    }

    fn mix(&mut self, value: &Value) {
        self.line(value.mixed());
    }

    fn line(&mut self, text: impl AsRef<str>) {
        self.functions += &format!("{}{}\n", "    ".repeat(self.scope.depth as usize), text.as_ref());
    }

    fn open(&mut self, head: impl AsRef<str>) {
        self.line(format!("{} {{", head.as_ref()));
        self.scope.depth += 1;
    }

    fn close(&mut self, tail: &str) {
        self.scope.depth -= 1;
        self.line(format!("}}{tail}"));
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn chance(&mut self, percent: u32) -> bool {
        self.random.u32(..100) < percent
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())].clone()
    }

    /// One of the things of some kind that are in scope, if there are any.
    fn pick_in_scope<T: Clone>(&mut self, kind: impl Fn(&Scope) -> &Vec<T>) -> Option<T> {
        self.random.choice(kind(&self.scope)).cloned()
    }

    fn integer_type(&mut self) -> Type {
        if self.chance(25) { Type::INT } else { self.pick(&Type::INTEGERS) }
    }

    fn any_type(&mut self) -> Type {
        if self.chance(self.real_percent) {
            let is_widest = self.has_rarities && self.chance(25);
            if is_widest { Type::QUAD } else { self.pick(&[Type::FLOAT, Type::DOUBLE]) }
        } else {
            self.integer_type()
        }
    }
}
