//! Integer expressions whose value is known for each row of a table of inputs.
//!
//! A [`Value`] knows only a range, so it must give up signed arithmetic that might overflow. A [`Term`] knows
//! on which rows it does overflow. So it can be used on all the others, right up to the edge, and it
//! can be compared with a number that it really has.

use crate::generate::value::{Type, Value};
use std::array;

pub const ROWS: usize = 32;

/// A set of rows, with a bit for each.
pub type Rows = u32;

#[derive(Clone, derive_more::Display)]
#[display("{text}")]
pub struct Term {
    pub text: String,
    pub ty: Type,
    /// `None` where evaluating it is undefined.
    pub values: [Option<i128>; ROWS],
}

impl Term {
    pub fn constant(value: i128, ty: Type) -> Term {
        let Value { text, ty, range } = Value::constant(value, ty);
        Term { text, ty, values: [Some(range.low); ROWS] }
    }

    pub fn int(value: i128) -> Term {
        Term::constant(value, Type::INT)
    }

    fn new(text: String, ty: Type, value_in_row: impl Fn(usize) -> Option<i128>) -> Term {
        Term { text, ty, values: array::from_fn(value_in_row) }
    }

    fn rows(&self, is_chosen: impl Fn(i128) -> bool) -> Rows {
        (0..ROWS).filter(|&row| self.values[row].is_some_and(&is_chosen)).map(|row| 1 << row).sum()
    }

    pub fn defined_rows(&self) -> Rows {
        self.rows(|_| true)
    }

    pub fn true_rows(&self) -> Rows {
        self.rows(|value| value != 0)
    }

    pub fn values_in(&self, rows: Rows) -> Vec<i128> {
        (0..ROWS).filter(|row| rows >> row & 1 == 1).filter_map(|row| self.values[row]).collect()
    }

    pub fn cast(&self, ty: Type) -> Term {
        let text = if ty == self.ty { self.text.clone() } else { format!("({ty}){self}") };
        Term::new(text, ty, |row| Some(ty.wrap(self.values[row]?)))
    }

    /// `self operator right`, for any binary operator of C.
    pub fn apply(&self, operator: &str, right: &Term) -> Term {
        let (text, common) = (format!("({self} {operator} {right})"), self.ty.common(right.ty));
        let operands = |row: usize| Some((common.wrap(self.values[row]?), common.wrap(right.values[row]?)));
        match operator {
            "&&" | "||" => Term::new(text, Type::INT, |row| {
                let left = self.values[row]? != 0;
                let decides = left == (operator == "||");
                Some(if decides { left } else { right.values[row]? != 0 }.into())
            }),
            "<" | "<=" | ">" | ">=" | "==" | "!=" => {
                Term::new(text, Type::INT, |row| operands(row).map(|(a, b)| compare(a, operator, b).into()))
            }
            "<<" | ">>" => {
                let ty = self.ty.promoted();
                Term::new(text, ty, |row| shift(ty, self.values[row]?, operator, right.values[row]?))
            }
            _ => Term::new(text, common, |row| {
                operands(row).and_then(|(a, b)| compute(common, a, operator, b))
            }),
        }
    }

    /// The same as [`Term::apply`] wherever that is defined, but computed unsigned, so that it cannot overflow.
    pub fn wrapping(&self, operator: &str, right: &Term) -> Term {
        let plain = self.apply(operator, right);
        if !matches!(operator, "+" | "-" | "*" | "<<") {
            return plain;
        }
        self.cast(plain.ty.unsigned()).apply(operator, right).cast(plain.ty)
    }

    pub fn select(&self, yes: &Term, no: &Term) -> Term {
        let ty = yes.ty.common(no.ty);
        Term::new(format!("({self} ? {yes} : {no})"), ty, |row| {
            Some(ty.wrap(if self.values[row]? != 0 { yes.values[row]? } else { no.values[row]? }))
        })
    }

    /// A call of `abs`, or of the built-in function `clz`, `ctz`, `popcount` or `bswap`, in this term's width.
    pub fn call(&self, function: &str) -> Term {
        let (signed, unsigned) = (self.ty.signed(), self.ty.unsigned());
        let long = if signed == Type::LONG { "l" } else { "" };
        let (name, ty) = match function {
            "abs" => (format!("{long}abs"), signed),
            "bswap" => (format!("__builtin_bswap{}", unsigned.bits), unsigned),
            _ => (format!("__builtin_{function}{long}"), Type::INT),
        };
        let argument = self.cast(if function == "abs" { signed } else { unsigned });
        Term::new(format!("{name}({argument})"), ty, |row| {
            let value = argument.values[row]?;
            let (word, unused) = (value as u64, 64 - unsigned.bits);
            match function {
                "abs" => Some(value.abs()).filter(|&it| signed.range().contains(it)),
                "bswap" => Some((word.swap_bytes() >> unused).into()),
                "popcount" => Some(word.count_ones().into()),
                _ if word == 0 => None,
                "clz" => Some((word.leading_zeros() - unused).into()),
                "ctz" => Some(word.trailing_zeros().into()),
                _ => panic!("there is no function `{function}`"),
            }
        })
    }
}

fn compare(a: i128, operator: &str, b: i128) -> bool {
    match operator {
        "<" => a < b,
        "<=" => a <= b,
        ">" => a > b,
        ">=" => a >= b,
        "==" => a == b,
        _ => a != b,
    }
}

fn shift(ty: Type, value: i128, operator: &str, count: i128) -> Option<i128> {
    if !(0..ty.bits.into()).contains(&count) {
        return None;
    }
    if operator == ">>" { Some(value >> count) } else { result(ty, value << count).filter(|_| value >= 0) }
}

fn compute(ty: Type, a: i128, operator: &str, b: i128) -> Option<i128> {
    let exact = match operator {
        "+" => a + b,
        "-" => a - b,
        // Only a product of unsigned numbers can outgrow `i128`, and only its low bits matter.
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        // A remainder is undefined if the quotient is.
        "%" => a - b * compute(ty, a, "/", b)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        _ => panic!("there is no operator `{operator}`"),
    };
    result(ty, exact)
}

/// An unsigned result wraps round, and a signed one must fit.
fn result(ty: Type, exact: i128) -> Option<i128> {
    (!ty.is_signed() || ty.range().contains(exact)).then(|| ty.wrap(exact))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signed_sum_is_undefined_only_on_the_rows_where_it_overflows() {
        let near_the_top = Term::new("x".into(), Type::INT, |row| Some(i128::from(i32::MAX) - row as i128));
        assert_eq!(near_the_top.apply("+", &Term::int(2)).defined_rows(), !0b11);
        assert_eq!(near_the_top.wrapping("+", &Term::int(2)).values[1], Some(i32::MIN.into()));
    }

    #[test]
    fn an_operand_that_is_not_evaluated_may_be_undefined() {
        let undefined = Term::int(i32::MIN.into()).apply("%", &Term::int(-1));
        assert_eq!(Term::int(0).apply("&&", &undefined).values[0], Some(0));
        assert_eq!(Term::int(1).apply("&&", &undefined).values[0], None);
        assert_eq!(Term::int(0).select(&undefined, &Term::int(7)).values[0], Some(7));
    }
}
