//! Aims at control flow, from the optimiser down to the layout of the code.
//!
//! - Switches of every density, which become tables of values, jump tables, bit tests or search trees.
//!   Each is called with every case and both of its neighbours.
//! - Random graphs of `goto`s, of which only some blocks need a frame, for shrink-wrapping.
//! - Functions so long that some of their branches cannot reach their targets.
//! - Recursion that can become a loop, and calls through known pointers.

use crate::generate::expressions::COMPARISONS;
use crate::generate::value::{Range, Type, Value};
use crate::generate::{Generator, Program};
use std::collections::BTreeSet;

const RUNS: u32 = 64;

pub fn program(seed: u64) -> Program {
    let mut out = Generator::seeded(seed);
    out.global("volatile unsigned trace;\nunsigned long elsewhere[1];");
    let mut steps: Vec<_> = (0..4).map(|_| out.switch_kernel()).collect();
    steps.extend([out.graph_kernel(), out.graph_kernel(), out.recursive_kernel(), out.interpreter_kernel()]);
    if out.chance(20) {
        steps.push(out.long_kernel());
    }
    out.finish(RUNS, &steps)
}

impl Generator {
    fn case_values(&mut self, ty: Type) -> BTreeSet<i128> {
        let Range { low, high } = ty.range();
        let mut cases = BTreeSet::new();
        for _ in 0..self.pick(&[1, 1, 1, 2, 3]) {
            let count = self.random.i128(1..=12);
            let spread = self.pick(&[count, count, 2 * count, 62, 63, 64, 65, 100]);
            let any = self.constant(ty).range.low;
            let first = self.pick(&[0, 0, 1, 3, 4, -3, low, high - spread, high / 2 - 2, any]);
            cases.extend([ty.wrap(first), ty.wrap(first + spread)]);
            for step in 0..count {
                cases.insert(
                    ty.wrap(first + if spread == count { step } else { self.random.i128(0..spread) }),
                );
            }
        }
        cases
    }

    fn switch_kernel(&mut self) -> String {
        let (ty, result) = (self.integer_type(), self.integer_type());
        let cases = self.case_values(ty);
        let name = self.open_kernel(&format!("{ty} x"));
        self.line(format!("{result} chosen = 7;"));
        // With a known range, the default or some of the cases may be out of reach.
        let subject = match self.random.u32(..8) {
            0 => format!("x & {}", self.pick(&[3, 7, 15])),
            1 => format!("x % {}", self.random.u32(2..12)),
            _ => "x".into(),
        };
        let targets = self.pick(&[1, 2, 3, cases.len(), cases.len(), cases.len()]);
        let mut labels = vec![String::new(); targets];
        for (index, &case) in cases.iter().enumerate() {
            let target = if targets == cases.len() { index } else { self.random.usize(..targets) };
            labels[target] += &format!("case {}: ", Value::constant(case, ty));
        }
        labels.extend(self.chance(60).then(|| "default: ".into()));
        let (style, slope) = (self.random.u32(..7), self.constant(result).range.low);
        self.open(format!("switch ({subject})"));
        for (label, index) in labels.iter().zip(0..) {
            let (constant, linear) = (self.constant(result), Value::constant(slope * index + 5, result));
            let action = match style {
                0 => format!("chosen = {constant}; break;"),
                1 => format!("return {constant};"),
                2 => format!("chosen = {linear}; break;"),
                3 => format!("chosen = {constant}; sum = \"abcdefgh\"[{}]; break;", index % 8),
                4 => format!("sum = sum * 3 + x / {}; {}", index + 2, self.pick(&["break;", "break;", ""])),
                _ => format!("mix({index}); {}", self.pick(&["break;", "break;", "return x;", ""])),
            };
            self.line(format!("{label}{action}"));
        }
        self.close("");
        self.observe("chosen");
        self.close_kernel();

        // A case with a higher bit changed must not be taken for the case itself.
        let mut inputs: Vec<_> =
            cases.iter().flat_map(|case| [case - 1, *case, case + 1, case ^ 1 << (ty.bits / 2)]).collect();
        inputs.extend([0, ty.range().low, ty.range().high]);
        let inputs: BTreeSet<_> = inputs.into_iter().map(|it| Value::constant(it, ty).text).collect();
        let count = inputs.len();
        self.global(format!("{ty} {name}_inputs[] = {{{}}};", Vec::from_iter(inputs).join(", ")));
        format!("for (int i = run; i < {count}; i += {RUNS}) mix({name}({name}_inputs[i]));")
    }

    fn graph_kernel(&mut self) -> String {
        let name = self.open_kernel("int run, unsigned long a, unsigned long b");
        self.line("int fuel = 6, flag = 0;");
        self.line("unsigned long own[2], *at = elsewhere;");
        let blocks = self.random.u32(3..=8);
        for block in 0..blocks {
            let action = self.pick(&[
                "sum += a; a ^= b;",
                "sum = sum * 3 + b;",
                "flag = 1;",
                "flag = a > b; b += 9;",
                "trace += a;",
                "sum += hide(a) + b;",
                "{ volatile unsigned long spare[2] = {a, b}; sum += spare[run & 1]; }",
                "own[0] = a; own[1] = b; at = own + (run & 1);",
                "",
            ]);
            self.line(format!("block{block}: {action}"));
            let tests = [
                self.hidden_test(),
                self.hidden_test(),
                "flag".into(),
                format!("run {} 20", self.pick(&COMPARISONS)),
            ];
            let test = self.pick(&tests);
            let exit = match self.random.u32(..8) {
                0 => format!("if ({test}) return sum + {block};"),
                1 => format!("if ({test}) return hide(sum);"),
                2 => format!("if ({test} && fuel-- > 0) goto block{};", self.random.u32(..=block)),
                3 => format!("if (__builtin_expect(!{test}, 0)) goto block{blocks};"),
                _ => format!("if ({test}) goto block{};", self.random.u32(block + 1..=blocks)),
            };
            self.line(exit);
        }
        self.line(format!("block{blocks}: sum += *at;"));
        self.close_kernel();
        // The caller keeps values in the registers that the kernel must save.
        format!(
            "unsigned long a = fresh(), b = fresh(), c = fresh(); mix({name}(run, a, b)); mix(a + b * c + trace);"
        )
    }

    /// A loop of several kilobytes, with branches to both of its ends from all along it.
    fn long_kernel(&mut self) -> String {
        let name = self.open_kernel("int run");
        self.line("again: if (++sum > 2) goto out;");
        for exit in 0..self.random.u32(40..RUNS) {
            let (comparison, target) = (self.pick(&["==", "==", "<="]), self.pick(&["again", "out"]));
            let filling = "trace = trace * 5 + 1; ".repeat(self.random.usize(4..9));
            self.line(format!("{filling}if (run {comparison} {exit}) goto {target};"));
        }
        self.line("out: sum += trace;");
        self.close_kernel();
        format!("mix({name}(run));")
    }

    /// A function that calls itself last, or nearly last, and applies a function that it is given.
    fn recursive_kernel(&mut self) -> String {
        let (name, ty) =
            (self.name("recursive"), self.pick(&[Type::UNSIGNED, Type::UNSIGNED_LONG, Type::INTEGERS[1]]));
        self.line(format!("static {ty} {name}_triple({ty} x) {{ return x * 3 + 1; }}"));
        self.line(format!("static {ty} {name}_halve({ty} x) {{ return x / 2; }}"));
        let linkage = self.pick(&["static ", "NOINLINE static ", ""]);
        self.open(format!(
            "{linkage}{ty} {name}(int n, {ty} a, {ty} b, {ty} (*apply)({ty}), int same, const {ty} *restrict outer)"
        ));
        let base = self.pick(&["a", "1", "b + same"]);
        // The results are returned at once, or meet in a variable first.
        let (give, ending) = self.pick(&[("return", ""), ("result =", "return result;")]);
        self.line(format!("{ty} result, own = a ^ 5;"));
        // A call that is given the address of a variable cannot take over its caller's frame.
        let inner = self.pick(&["outer", "outer", "&own"]);
        if inner == "&own" {
            self.line("if (outer) b += *outer;");
        }
        self.line(format!("if (n <= 0) {give} {base};"));
        for test in ["else if (n & 1)", "else"] {
            let arguments = self.pick(&["b, a", "apply(a), b", "a + b, apply(a)", "a, b + same"]);
            let call = format!("{name}(n - {}, {arguments}, apply, same, {inner})", self.random.u32(1..=2));
            let (operator, operand) =
                (self.pick(&["+", "+", "*", "-", "&", "|", "^"]), self.pick(&["a", "b", "3u"]));
            let result = self.pick(&[
                format!("{call} {operator} {operand}"),
                format!("{operand} {operator} {call}"),
                call,
            ]);
            self.line(format!("{test} {give} {result};"));
        }
        self.line(ending);
        self.close("");
        let calls = ["triple", "halve"].map(|function| {
            format!("mix({name}(run % 8, fresh(), run, {name}_{function}, {}, 0));", self.pick(&[5, 5, 5, 6]))
        });
        calls.join(" ")
    }

    /// A loop round a switch, whose cases get their own copies of the jump through the table.
    fn interpreter_kernel(&mut self) -> String {
        let name = self.open_kernel("const unsigned char *code, unsigned long a");
        let cases = self.random.u32(6..12);
        self.line(format!("unsigned long stack[{RUNS}] = {{a, a}}, *top = stack + 1;"));
        // Each copy of the dispatch reads what its case has just pushed, through a pointer that has moved since.
        let reading = self.pick(&["", "sum ^= top[-1], ", "sum += *top, "]);
        self.open(format!("for (;;) switch ({reading}*code++)"));
        self.line("case 0: return sum + a;");
        for case in 1..cases {
            let action = self.pick(&[
                "sum += a;",
                "a = a * 3 + sum;",
                "sum ^= *code;",
                "mix(a);",
                "if (a & 1) sum++;",
                "a >>= 1;",
                "*++top = sum % (a | 1);",
                "((unsigned char *)++top)[1] = sum / 3;",
            ]);
            self.line(format!("case {case}: {action} sum += {case}; break;"));
        }
        let default = self.pick(&["default: __builtin_unreachable();", "default: return 0;", ""]);
        self.line(default);
        self.close("");
        self.close_kernel();
        let code: String = (0..RUNS / 2).map(|_| format!("{}, ", self.random.u32(1..cases))).collect();
        self.global(format!("unsigned char {name}_code[] = {{{code}0}};"));
        format!("mix({name}({name}_code + run / 2, run));")
    }
}
