//! Functions of IR, each built round one line of `patterns.txt`.
//!
//! A pattern is written in prefix form. Each word is an operation, a number, or one of these, which
//! stands for the same choice wherever it recurs:
//!
//! | Words | Stand for |
//! |---|---|
//! | `x y z`, `f g` | Integers and floats from the caller; the integers perhaps narrowed to some range |
//! | `c d`, `k l`, `r q` | Edge constants, small constants, and float constants |
//! | `p`, `m n`, `s t`, `W` | A power of two, masks of low bits, shift amounts, and the width less one |
//! | The names in [`FAMILIES`] | One of those operations. With a digit, another choice |
//!
//! Now and then a word is swapped for another, since a rule is most often wrong about what it should
//! not match. The expression may be computed several times, with and without promises, under guards.

use super::{edge, pick};
use fastrand::Rng;
use mcc_ir::Type::{self, F32, F64, I32, I64};
use mcc_ir::{BinaryOp, Condition};
use rustc_hash::FxHashMap;
use std::fmt::Write;

const FAMILIES: &[(&str, &str)] = &[
    ("arith", "add sub mul add sub"),
    ("logic", "and or xor"),
    ("shift", "shl sshr ushr"),
    ("divide", "sdiv udiv srem urem"),
    ("high", "smulh umulh"),
    ("equality", "eq ne"),
    ("cmp", "eq ne slt sle sgt sge ult ule ugt uge"),
    ("narrow", "sext8 sext16"),
    ("extend", "sext zext"),
    ("bits", "clz ctz popcount bswap"),
    ("float", "fadd fsub fmul fdiv"),
    ("sign", "fneg fabs"),
    ("fcmp", "feq fne flt fle fgt fge"),
    ("tofloat", "stof utof"),
    ("toint", "ftos ftou"),
    ("any", "add sub mul and or xor shl sshr ushr sdiv udiv srem urem"),
];

/// What surrounds a pattern.
struct Setting {
    /// Ways to give the integer `_` a known range, and the chance in 100 that a variable gets one.
    ranges: &'static [&'static str],
    narrowing: u8,
    /// Uses of the value `_` that a wrong range would fold, and how many to make. With none, it is returned.
    probes: &'static [&'static str],
    uses: &'static [u8],
}

const USUAL: Setting = Setting {
    ranges: &["and _ n", "ushr _ t", "sshr _ t", "narrow _", "or _ d", "add (and _ n) d", "shl _ k"],
    narrowing: 25,
    probes: &["_", "_", "ushr _ W", "slt _ 0", "cmp3 _ d", "sshr _ t", "extend3 _"],
    uses: &[0, 0, 0, 0, 0, 1, 2, 3],
};

/// A promise tells most when the sign of an operand is known, and the result can still overflow.
const NEAR_OVERFLOW: Setting = Setting {
    ranges: &["ushr _ 1", "ushr _ 1", "ushr _ 2", "or _ (shl 1 W)", "ushr _ t"],
    narrowing: 90,
    probes: &["_", "ushr _ W", "slt _ 0", "sgt _ l", "extend3 _"],
    uses: &[3, 4, 5],
};

const REALS: &[f64] =
    &[0.0, -0.0, 1.0, -1.0, 2.0, 0.5, 0.1, 3.0, -8.0, 16777217.0, 2147483648.0, 1e-40, 1.7014118346046923e38];

/// Arithmetic that may be done with a promise or without.
const TWINS: &[&str] =
    &["arith x k", "arith x k", "arith x c", "arith x y", "shl x k", "arith (arith1 x k) l"];

/// The function `f<index>`, made from the pattern whose turn it is.
pub fn function(index: usize, turn: usize, random: &mut Rng) -> String {
    let patterns: Vec<&str> = include_str!("patterns.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with(';'))
        .collect();
    let pattern = mutated(patterns[turn % patterns.len()], random);
    write(index, &pattern, &USUAL, random)
}

/// The function `f<index>`, in which one sum or product of narrowed values recurs under several guards.
pub fn twins(index: usize, random: &mut Rng) -> String {
    write(index, pick(random, TWINS), &NEAR_OVERFLOW, random)
}

fn write(index: usize, pattern: &str, setting: &Setting, random: &mut Rng) -> String {
    let (integer, real) = (pick(random, &[I32, I64]), pick(random, &[F32, F64]));
    let mut writer = Writer {
        random,
        real,
        parameters: Vec::new(),
        body: String::new(),
        count: 0,
        words: FxHashMap::default(),
    };
    for variable in ["x", "y", "z"] {
        if writer.random.u8(..100) < setting.narrowing {
            writer.narrow(variable, setting.ranges);
        }
    }
    let result = match pick(writer.random, setting.uses) {
        0 => writer.expression(pattern, integer),
        count => writer.guarded_uses(pattern, integer, setting.probes, count),
    };
    let Writer { parameters, body, .. } = writer;
    let types: Vec<&str> = parameters.iter().map(|it| it.ty.name()).collect();
    let list: Vec<String> = parameters.iter().map(|it| format!("{}: {}", it.text, it.ty)).collect();
    let entry = if list.is_empty() { "b0".into() } else { format!("b0({})", list.join(", ")) };
    let signature = format!("({}) -> {}", types.join(", "), result.ty);
    format!("; {pattern}\nfunction @f{index}{signature} {{\n{entry}:\n{body}  return {}\n}}\n\n", result.text)
}

fn mutated(pattern: &str, random: &mut Rng) -> String {
    let spaced = pattern.replace('(', "( ").replace(')', " )");
    let mutate = |word| {
        let family = FAMILIES.iter().find(|family| family.1.split(' ').any(|member| member == word));
        match family {
            _ if random.u8(..12) != 0 => word,
            Some(&(name, _)) => name,
            None if ["x", "y", "z", "c", "d", "p", "m", "s", "0", "1", "-1"].contains(&word) => {
                pick(random, &["x", "y", "c", "d", "k", "p", "m"])
            }
            None => word,
        }
    };
    spaced.split(' ').map(mutate).collect::<Vec<_>>().join(" ")
}

#[derive(Clone)]
struct Operand {
    text: String,
    ty: Type,
}

struct Writer<'a> {
    random: &'a mut Rng,
    /// The type of floats, where nothing decides it.
    real: Type,
    parameters: Vec<Operand>,
    body: String,
    /// Of the values and blocks so far.
    count: usize,
    /// What each word stands for, in each type.
    words: FxHashMap<(String, Type), Operand>,
}

impl Writer<'_> {
    fn fresh(&mut self, prefix: char) -> String {
        self.count += 1;
        format!("{prefix}{}", self.count)
    }

    fn emit(&mut self, operation: &str, ty: Type, operands: &[Operand]) -> Operand {
        let (text, list) = (self.fresh('v'), Vec::from_iter(operands.iter().map(|it| it.text.as_str())));
        let promises = ["add", "sub", "mul", "shl"].contains(&operation) && self.random.bool();
        let _ = writeln!(
            self.body,
            "  {text} = {operation}{} {ty} {}",
            if promises { ".nsw" } else { "" },
            list.join(", ")
        );
        Operand { text, ty }
    }

    fn narrow(&mut self, variable: &str, ranges: &[&str]) {
        let range = pick(self.random, ranges).replace('_', variable);
        for ty in [I32, I64] {
            let narrowed = self.expression(&range, ty);
            self.words.insert((variable.into(), ty), narrowed);
        }
    }

    /// `if (guard) total ^= probe(pattern);`, `count` times, each with a branch or with a `select`.
    fn guarded_uses(&mut self, pattern: &str, ty: Type, probes: &[&str], count: u8) -> Operand {
        let mut total = Operand { text: "0L".into(), ty: I64 };
        for _ in 0..count {
            let guard = pick(self.random, &["ult x p", "cmp4 x d", "cmp4 x y", "and z k", "and z 8", "1"]);
            let (guard, then, join) = (self.expression(guard, ty), self.fresh('b'), self.fresh('b'));
            let has_branch = self.random.bool();
            if has_branch {
                let _ =
                    writeln!(self.body, "  branch {}, {then}, {join}({})\n{then}:", guard.text, total.text);
            }
            let probed = pick(self.random, probes).replace('_', &format!("({pattern})"));
            let value = self.expression(&probed, ty);
            let operands = [total.clone(), self.converted(value, I64)];
            let sum = self.emit("xor", I64, &operands);
            if has_branch {
                total = Operand { text: self.fresh('v'), ty: I64 };
                let _ = writeln!(self.body, "  jump {join}({})\n{join}({}: i64):", sum.text, total.text);
            } else {
                total = self.emit("select", I64, &[guard, sum, total]);
            }
        }
        total
    }

    fn expression(&mut self, text: &str, ty: Type) -> Operand {
        let spaced = text.replace('(', " ( ").replace(')', " ) ");
        self.term(&mut spaced.split_whitespace(), ty)
    }

    /// Reads one term. It is of the type `hint` if nothing else decides.
    fn term<'w>(&mut self, words: &mut impl Iterator<Item = &'w str>, hint: Type) -> Operand {
        let word = words.find(|word| !["(", ")"].contains(word)).expect("a pattern is complete");
        let family = FAMILIES.iter().find(|family| family.0 == word.trim_end_matches(char::is_numeric));
        let operation = match family {
            Some((_, members)) => {
                let text = pick(self.random, &members.split(' ').collect::<Vec<_>>()).into();
                self.words
                    .entry((word.into(), Type::Void))
                    .or_insert(Operand { text, ty: Type::Void })
                    .text
                    .clone()
            }
            None if word.len() == 1 || word.parse::<i64>().is_ok() => return self.leaf(word, hint),
            None => word.into(),
        };
        self.operation(&operation, words, hint)
    }

    fn operation<'w>(
        &mut self,
        name: &str,
        words: &mut impl Iterator<Item = &'w str>,
        hint: Type,
    ) -> Operand {
        let real = if hint.is_float() { hint } else { self.real };
        let integer = if hint.is_float() { I32 } else { hint };
        let mut next = |this: &mut Self, ty: Type, is_fixed: bool| {
            let operand = this.term(words, ty);
            if is_fixed || operand.ty.is_float() != ty.is_float() {
                this.converted(operand, ty)
            } else {
                operand
            }
        };
        let (operands, ty) = match name {
            "sext" | "zext" => (vec![next(self, I32, true)], I64),
            "trunc" => (vec![next(self, I64, true)], I32),
            "stof" | "utof" => (vec![next(self, integer, false)], real),
            "ftos" | "ftou" => (vec![next(self, real, false)], integer),
            "fresize" => (vec![next(self, if real == F32 { F64 } else { F32 }, true)], real),
            "bitcast" => {
                let other =
                    if hint.is_float() { [I32, I64] } else { [F32, F64] }[usize::from(hint.bits() == 64)];
                (vec![next(self, other, true)], hint)
            }
            "offset" | "smulh" | "umulh" => (vec![next(self, I64, true), next(self, I64, true)], I64),
            "select" => {
                (vec![next(self, integer, false), next(self, hint, true), next(self, hint, true)], hint)
            }
            _ => {
                let first = next(self, if name.starts_with('f') { real } else { integer }, false);
                let (ty, op) = (first.ty, BinaryOp::from_name(name));
                match Condition::from_name(name) {
                    Some(_) => (vec![first, next(self, ty, true)], I32),
                    None if op.is_some() => {
                        (vec![first, next(self, ty, !op.is_some_and(BinaryOp::is_shift))], ty)
                    }
                    None => (vec![first], ty),
                }
            }
        };
        self.emit(name, ty, &operands)
    }

    fn converted(&mut self, operand: Operand, to: Type) -> Operand {
        let operation = match (operand.ty, to) {
            (from, to) if from == to => return operand,
            (I32, I64) => pick(self.random, &["sext", "zext"]),
            (I64, I32) => "trunc",
            (I32 | I64, _) => "stof",
            (_, I32 | I64) => "ftos",
            _ => "fresize",
        };
        self.emit(operation, to, &[operand])
    }

    fn leaf(&mut self, word: &str, hint: Type) -> Operand {
        let is_real = ["f", "g", "r", "q"].contains(&word);
        let ty = match (is_real, hint.is_float()) {
            (true, false) => self.real,
            (false, true) => I32,
            _ => hint,
        };
        if let Some(known) = self.words.get(&(word.into(), ty)) {
            return known.clone();
        }
        let (random, width) = (&mut *self.random, ty.bits());
        let place = if random.bool() {
            random.u32(..width)
        } else {
            pick(random, &[1, 2, 5, 6, 8, 16, 24, 31, 32, 48, 56]) % width
        };
        let integer = |number: i64| format!("{}{}", ty.wrap(number), if ty == I64 { "L" } else { "" });
        let text = match word {
            "c" | "d" => integer(edge(random, width)),
            "k" | "l" => integer(random.i64(-2..10)),
            "p" => integer(1 << place),
            "m" | "n" => integer((1i64 << place).wrapping_sub(1)),
            "s" | "t" => integer(place.into()),
            "W" => integer(i64::from(width) - 1),
            "r" | "q" if ty == F32 => format!("f32.{:x}", (pick(random, REALS) as f32).to_bits()),
            "r" | "q" => format!("f64.{:x}", pick(random, REALS).to_bits()),
            _ if let Ok(number) = word.parse() => integer(number),
            _ => {
                let text = self.fresh('v');
                self.parameters.push(Operand { text: text.clone(), ty });
                text
            }
        };
        self.words.entry((word.into(), ty)).or_insert(Operand { text, ty }).clone()
    }
}
