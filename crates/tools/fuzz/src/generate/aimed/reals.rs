//! Aims at the rewrite rules and the instructions for floating point.
//!
//! A kernel is a row of expressions from `reals.txt`, and of conversions. It is called with the numbers that
//! break algebra: both zeros, infinities, NaN, subnormals, and the limits of the integer types.
//!
//! Fusing a product and a sum changes how they are rounded, so mcc is usually forbidden to. Some programs
//! compute only with small whole numbers, where nothing is rounded, and there it is allowed.

use super::{fill_in, lines_of};
use crate::generate::expressions::COMPARISONS;
use crate::generate::value::{Type, Value};
use crate::generate::{Generator, Program};

const ROWS: u32 = 32;

const SPECIAL: [&str; 10] = [
    "__builtin_inf()",
    "-__builtin_inf()",
    "__builtin_nan(\"\")",
    "0x1p-1074",
    "0x1.fffffep127",
    "2147483647.5",
    "-2147483648.5",
    "4294967295.5",
    "0x1.fffffffffffffp63",
    "-0.75",
];

pub fn program(seed: u64) -> Program {
    let mut out = Generator::seeded(seed);
    let is_exact = out.chance(20);
    let mut steps = Vec::new();
    for _ in 0..4 {
        let (ty, integer) = (out.pick(&[Type::FLOAT, Type::DOUBLE]), out.integer_type());
        let name = out.open_kernel(&format!("{ty} x, {ty} y, {ty} z, {integer} i"));
        out.line(format!("{ty} two = 2;"));
        for _ in 0..14 {
            match out.random.u32(..6) {
                _ if is_exact => out.product_and_sum(),
                0 => out.conversion(ty, integer),
                _ => out.real_shape(ty),
            }
        }
        out.close_kernel();
        let rows: Vec<_> = (0..ROWS).map(|_| out.real_row(is_exact, integer)).collect();
        out.global(format!(
            "struct {{ {ty} x, y, z; {integer} i; }} {name}_rows[] = {{\n{}}};",
            rows.concat()
        ));
        let arguments = ["x", "y", "z", "i"].map(|member| format!("{name}_rows[run].{member}"));
        steps.push(format!("mix({name}({}));", arguments.join(", ")));
    }
    Program { flags: if is_exact { "-ffp-contract=fast" } else { "" }, ..out.finish(ROWS, &steps) }
}

impl Generator {
    fn real_row(&mut self, is_exact: bool, integer: Type) -> String {
        let reals = [(); 3].map(|()| match self.random.u32(..10) {
            _ if is_exact => self.random.i32(-4..=4).to_string(),
            0..=2 => self.pick(&SPECIAL).into(),
            3..=6 => self.constant(Type::DOUBLE).text,
            _ => format!("{:e}", (self.random.f64() - 0.5) * 1000.0),
        });
        format!("    {{{}, {}}},\n", reals.join(", "), self.constant(integer))
    }

    fn real_shape(&mut self, ty: Type) {
        let shape = self.pick(&lines_of(include_str!("reals.txt")));
        let mut inputs = ["x", "y", "z"];
        self.random.shuffle(&mut inputs);
        let (operator, comparison) = (self.pick(&["+", "-", "*", "/"]), self.pick(&COMPARISONS));
        let constant_type = self.pick(&[ty, ty, Type::DOUBLE]);
        let (constant, initial) = (self.constant(constant_type), self.constant(ty));
        let known = if shape.contains('K') { self.declare("known", ty, &initial) } else { initial };
        let holes = [
            ('X', inputs[0].into()),
            ('Y', inputs[1].into()),
            ('Z', inputs[2].into()),
            ('C', constant.text),
            ('K', known.text),
            ('I', "i".into()),
            ('T', ty.to_string()),
            ('F', if ty == Type::FLOAT { "f" } else { "" }.into()),
            ('O', operator.into()),
            ('R', comparison.into()),
        ];
        let text = fill_in(shape, &holes);
        if self.chance(15) {
            self.line(format!("if ({text}) mix(1);"));
        }
        self.line(format!("mix_real({text});"));
    }

    /// Converts an input or a constant to an integer, or from one.
    fn conversion(&mut self, ty: Type, integer: Type) {
        let (from, to, input) =
            if self.chance(60) { (ty, self.integer_type(), "x") } else { (integer, ty, "i") };
        let constant = self.constant(from);
        let mut value = if self.chance(30) {
            self.declare("known", from, &constant)
        } else {
            Value::any(input.into(), from)
        };
        if self.chance(20) {
            value = value.cast(Type::DOUBLE);
        }
        self.mix(&value.cast(to));
    }

    fn product_and_sum(&mut self) {
        let [a, b, c] = [(); 3].map(|()| self.pick(&["x", "y", "z", "-x", "-y", "-z", "3", "two", "two"]));
        let (sign, outer) = (self.pick(&["+", "-"]), self.pick(&["", "", "-"]));
        let product = format!("{}({a} * {b})", self.pick(&["", "", "-"]));
        let (left, right) = if self.chance(50) { (product.as_str(), c) } else { (c, product.as_str()) };
        self.line(format!("mix_real({outer}({left} {sign} {right}));"));
    }
}
