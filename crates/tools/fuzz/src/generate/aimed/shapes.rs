//! Turns a line of `shapes.txt`, which explains the notation, into a [`Term`].
//!
//! Now and then one name or operator is drawn afresh. The result nearly fits a rule, and so tests the rule's
//! side conditions.

use super::lines_of;
use super::table::Table;
use super::term::Term;
use crate::generate::expressions::{COMPARISONS, OPERATORS};
use crate::generate::value::Type;
use std::collections::HashMap;

/// How often a name or an operator strays from the shape.
const STRAY_PERCENT: u32 = 4;

/// A random shape, with `x` as its first operand.
pub fn any(table: &mut Table, x: &Term) -> Term {
    let shape = table.out.pick(&lines_of(include_str!("shapes.txt")));
    instantiate(table, shape, x)
}

fn instantiate(table: &mut Table, shape: &str, x: &Term) -> Term {
    let spaced = shape.replace('(', " ( ").replace(')', " ) ");
    let mut reader = Reader {
        table,
        tokens: spaced.split_whitespace().rev().collect(),
        ty: x.ty.promoted(),
        terms: HashMap::from([("x", x.clone())]),
        operators: HashMap::new(),
    };
    let term = reader.expression();
    assert!(reader.tokens.is_empty(), "`{shape}` lacks parentheses");
    term
}

struct Reader<'a, 'b> {
    table: &'a mut Table<'b>,
    /// What is still to be read, last first.
    tokens: Vec<&'a str>,
    ty: Type,
    /// What the names read so far stand for.
    terms: HashMap<&'a str, Term>,
    operators: HashMap<&'a str, &'a str>,
}

impl<'a> Reader<'a, '_> {
    fn next(&mut self) -> &'a str {
        self.tokens.pop().expect("a shape is complete")
    }

    fn accept(&mut self, token: &str) -> bool {
        self.tokens.pop_if(|next| *next == token).is_some()
    }

    /// expression = operand [operator operand | "?" operand ":" operand]
    fn expression(&mut self) -> Term {
        let left = self.operand();
        if matches!(self.tokens.last(), None | Some(&")")) {
            return left;
        }
        if self.accept("?") {
            let yes = self.operand();
            assert!(self.accept(":"), "a choice has two arms");
            return left.select(&yes, &self.operand());
        }
        let operator = self.operator();
        let right = if self.accept("near") { self.table.constant_near(&left) } else { self.operand() };
        // A rule may rely on one operation not overflowing only if that one is signed.
        if self.table.out.chance(10) { left.wrapping(operator, &right) } else { left.apply(operator, &right) }
    }

    fn operator(&mut self) -> &'a str {
        let name = self.next();
        let out = &mut self.table.out;
        let strays = out.chance(STRAY_PERCENT);
        let family: &[&str] = match name.trim_end_matches('2') {
            "cmp" => &COMPARISONS,
            "eq" => &["==", "!="],
            "add" => &["+", "-"],
            "div" => &["/", "%"],
            "bit" => &["&", "|", "^"],
            "shift" => &["<<", ">>"],
            "join" => &["&&", "||", "&", "|"],
            "op" => &OPERATORS,
            _ if strays && COMPARISONS.contains(&name) => &COMPARISONS,
            _ if strays => &OPERATORS,
            _ => return name,
        };
        let drawn = out.pick(family);
        if strays { drawn } else { self.operators.entry(name).or_insert(drawn) }
    }

    /// operand = "(" expression ")" | name "(" expression ")" | name | number
    fn operand(&mut self) -> Term {
        let token = self.next();
        if token == "(" {
            let inner = self.expression();
            assert!(self.accept(")"), "every operation has its own parentheses");
            inner
        } else if self.tokens.last() == Some(&"(") {
            let argument = self.operand();
            match self.type_named(token) {
                Some(ty) => argument.cast(ty),
                None => argument.call(token),
            }
        } else if let Ok(number) = token.parse() {
            Term::constant(number, self.ty)
        } else if self.table.out.chance(STRAY_PERCENT) {
            self.draw(token)
        } else {
            self.named(token)
        }
    }

    fn type_named(&mut self, name: &str) -> Option<Type> {
        let sized = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"];
        Some(match name {
            "signed" => self.ty.signed(),
            "unsigned" => self.ty.unsigned(),
            "any" => self.table.out.integer_type(),
            "small" => self.table.out.pick(&Type::INTEGERS[..4]),
            "half" => self.table.out.pick(&[Type::INT, Type::UNSIGNED]),
            "long" => self.table.out.pick(&[Type::LONG, Type::UNSIGNED_LONG]),
            _ => Type::INTEGERS[sized.iter().position(|&it| it == name)?],
        })
    }

    fn named(&mut self, name: &'a str) -> Term {
        if !self.terms.contains_key(name) {
            let term = self.draw(name);
            self.terms.insert(name, term);
        }
        self.terms[name].clone()
    }

    fn number(&mut self, name: &'a str) -> i128 {
        self.named(name).values[0].expect("a constant is defined")
    }

    fn draw(&mut self, name: &str) -> Term {
        let (ty, bits) = (self.ty, i128::from(self.ty.bits));
        let power = 1 << self.table.out.random.i128(0..bits);
        let number = match name {
            "x" | "y" | "z" => {
                let parameter = self.table.parameter().cast(ty);
                return if self.table.out.chance(25) { self.table.narrowed(&parameter) } else { parameter };
            }
            "n" => return self.table.parameter().apply("&", &Term::int(bits - 1)),
            "known" => {
                let constant = self.table.constant(ty);
                let text = self.table.out.name("known");
                self.table.out.line(format!("{ty} {text} = {constant};"));
                return Term { text, ..constant };
            }
            "s" | "t" => return self.table.shift_count(ty),
            "rest" => return Term::int(bits - self.number("s")),
            "bits" => return Term::int(bits),
            "top" => return Term::int(bits - 1),
            "d" if self.table.out.chance(60) => {
                self.number("c") + self.table.out.pick(&[-2, -1, 0, 1, 2, 4, 9])
            }
            "c" | "d" => return self.table.constant(ty),
            "e" | "f" => self.table.out.random.i128(-4..=12),
            "p" => power,
            "m" => power * 2 - 1,
            "field" => (power * 2 - 1) << self.table.out.random.i128(0..bits),
            "holes" => (0..bits / 8).fold(0, |mask, _| mask << 8 | self.table.out.pick(&[0, 0xff])),
            _ => panic!("a shape has the unknown name `{name}`"),
        };
        Term::constant(number, ty)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_shape_can_be_read_and_is_sometimes_defined() {
        super::super::table::program(1, 1, |table| {
            let x = table.parameter();
            for shape in lines_of(include_str!("shapes.txt")) {
                assert!((0..50).any(|_| instantiate(table, shape, &x).defined_rows() != 0), "{shape}");
            }
        });
    }
}
