//! Expressions, by precedence climbing.
//!
//! All that a relocation can express is `place - place + constant`, so that is the value of every
//! expression. The precedences are those of GNU `as`, not C: shifts bind as tightly as `*`, and the
//! bitwise operators more tightly than `+`.

use super::token::{Comparison, Token, unescape};
use super::{Parsed, Parser};
use crate::{Address, Definition, Item, Place, SymbolId};
use mcc_target::Reg;

/// The deepest nesting, which bounds the use of the stack.
const DEPTH_LIMIT: usize = 100;

/// `plus - minus + constant`.
#[derive(Clone, Copy, Default)]
pub struct Value {
    pub plus: Option<Place>,
    pub minus: Option<Place>,
    pub constant: i64,
    /// If it is instead the result of an operation that has been put off, which that is.
    pub late: Option<usize>,
}

impl Value {
    pub fn number(constant: i64) -> Value {
        Value { constant, ..Value::default() }
    }

    fn place(place: impl Into<Place>) -> Value {
        Value { plus: Some(place.into()), ..Value::default() }
    }

    pub fn as_number(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none() && self.late.is_none()).then_some(self.constant)
    }

    pub fn as_address(self) -> Option<Address> {
        self.plus.filter(|_| self.minus.is_none()).map(|place| Address::new(place, self.constant))
    }

    fn negated(self) -> Value {
        Value { plus: self.minus, minus: self.plus, constant: self.constant.wrapping_neg(), late: None }
    }
}

fn precedence(operator: Token) -> Option<u8> {
    match operator {
        Token::Punctuation(b'*' | b'/' | b'%') | Token::ShiftLeft | Token::ShiftRight => Some(6),
        Token::Punctuation(b'|' | b'&' | b'^' | b'!') => Some(5),
        Token::Punctuation(b'+' | b'-') => Some(4),
        Token::Comparison(_) => Some(3),
        Token::And => Some(2),
        Token::Or => Some(1),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Value> {
        self.binary(1, 0)
    }

    /// Reads an expression that must be a number.
    pub(super) fn number(&mut self) -> Parsed<i64> {
        let start = self.position;
        self.expression()?.as_number().map_or_else(|| self.fail_since(start, "expected a constant"), Ok)
    }

    pub(super) fn number_between(&mut self, least: i64, greatest: i64) -> Parsed<i64> {
        let start = self.position;
        let number = self.number()?;
        if number < least || number > greatest {
            return self.fail_since(
                start,
                format!("{number} is out of range: it must be from {least} to {greatest}"),
            );
        }
        Ok(number)
    }

    /// Reads an expression that must be a place, plus or minus a constant.
    pub(super) fn address(&mut self) -> Parsed<Address> {
        let (start, is_named) = (self.position, self.peek() == Token::Name);
        let value = self.expression()?;
        // A number with a name is taken for an address, as of a routine in a ROM. A bare one is more likely a mistake.
        if let Some(number) = value.as_number().filter(|_| is_named) {
            let symbol = self.unit.symbol(&format!("address.{number:x}"));
            self.unit[symbol].definition = Some(Definition::Absolute(number));
            return Ok(symbol.into());
        }
        value.as_address().map_or_else(|| self.fail_since(start, "expected a symbol or a label"), Ok)
    }

    /// Reads operands joined by operators that bind at least as tightly as `weakest`.
    pub(super) fn binary(&mut self, weakest: u8, depth: usize) -> Parsed<Value> {
        let start = self.position;
        let mut left = self.unary(depth)?;
        while let Some(strength) = precedence(self.peek()).filter(|&strength| strength >= weakest) {
            let operator = self.peek();
            self.advance();
            let right = self.binary(strength + 1, depth + 1)?;
            left = self.combine(operator, left, right, start)?;
        }
        Ok(left)
    }

    /// `left operator right`, which began at token `start`, now or at the end of the text.
    fn combine(&mut self, operator: Token, left: Value, right: Value, start: usize) -> Parsed<Value> {
        let result = match left.late.or(right.late) {
            None => self.apply(operator, left, right),
            Some(_) => Err("only a number can be combined with a distance that is not yet known"),
        };
        result.or_else(|message| {
            self.put_off(operator, [left, right], start).map_or_else(|| self.fail_since(start, message), Ok)
        })
    }

    pub(super) fn apply(&self, operator: Token, left: Value, right: Value) -> Result<Value, &'static str> {
        match operator {
            Token::Punctuation(b'+') => return self.add(left, right),
            Token::Punctuation(b'-') => return self.add(left, right.negated()),
            // Macros ask which register they were given.
            Token::Comparison(comparison @ (Comparison::Equal | Comparison::NotEqual))
                if let [Some(a), Some(b)] = [left, right].map(|it| self.register_in(it)) =>
            {
                return Ok(Value::number(-i64::from(comparison.holds((a != b).into(), 0))));
            }
            _ => {}
        }
        let (left, right) =
            left.as_number().zip(right.as_number()).ok_or("addresses can only be added and subtracted")?;
        let shift = u32::try_from(right).unwrap_or(u32::MAX);
        Ok(Value::number(match operator {
            Token::Punctuation(b'/' | b'%') if right == 0 => return Err("division by zero"),
            Token::Punctuation(b'/') => left.wrapping_div(right),
            Token::Punctuation(b'%') => left.wrapping_rem(right),
            Token::Punctuation(b'*') => left.wrapping_mul(right),
            Token::Punctuation(b'&') => left & right,
            Token::Punctuation(b'|') => left | right,
            Token::Punctuation(b'!') => left | !right,
            Token::ShiftLeft => left.unbounded_shl(shift),
            Token::ShiftRight => (left as u64).unbounded_shr(shift) as i64,
            // In GNU `as` a true comparison is -1, but a true `&&` or `||` is 1.
            Token::Comparison(comparison) => -i64::from(comparison.holds(left, right)),
            Token::And => (left != 0 && right != 0).into(),
            Token::Or => (left != 0 || right != 0).into(),
            _ => left ^ right,
        }))
    }

    /// The undefined symbol that `value` is, if it is named like a register. As in GNU `as`, `x0` is not `zero`.
    fn register_in(&self, value: Value) -> Option<SymbolId> {
        let Address { place: Place::Symbol(symbol), addend: 0 } = value.as_address()? else { return None };
        (Reg::parse(&self.unit[symbol].name).is_some() && !self.is_defined(symbol)).then_some(symbol)
    }

    pub(super) fn add(&self, left: Value, right: Value) -> Result<Value, &'static str> {
        if left.plus.and(right.plus).is_some() || left.minus.and(right.minus).is_some() {
            return Err("two addresses cannot be added");
        }
        let (plus, minus) = (left.plus.or(right.plus), left.minus.or(right.minus));
        let constant = left.constant.wrapping_add(right.constant);
        Ok(match minus.zip(plus).and_then(|(from, to)| self.sections.distance(from, to)) {
            Some(distance) => Value::number(constant.wrapping_add(distance)),
            None => Value { plus, minus, constant, late: None },
        })
    }

    fn unary(&mut self, depth: usize) -> Parsed<Value> {
        if depth > DEPTH_LIMIT {
            return self.fail("this expression is nested too deeply");
        }
        let start = self.position;
        let Token::Punctuation(operator @ (b'(' | b'+' | b'-' | b'~' | b'!')) = self.peek() else {
            return self.atom(depth);
        };
        self.advance();
        if operator == b'(' {
            let value = self.binary(1, depth + 1)?;
            return self.expect(b')').map(|()| value);
        }
        let operand = self.unary(depth + 1)?;
        match operator {
            b'+' => Ok(operand),
            b'-' => self.combine(Token::Punctuation(b'-'), Value::default(), operand, start),
            // ~x => x ^ -1
            b'~' => self.combine(Token::Punctuation(b'^'), operand, Value::number(-1), start),
            // !x => -(x == 0), since a true comparison is -1
            _ => {
                let is_zero =
                    self.combine(Token::Comparison(Comparison::Equal), operand, Value::default(), start)?;
                self.combine(Token::Punctuation(b'-'), Value::default(), is_zero, start)
            }
        }
    }

    fn atom(&mut self, depth: usize) -> Parsed<Value> {
        let value = match self.peek() {
            Token::Name if self.spelling() == b"." => {
                let here = self.unit.new_label();
                self.push(Item::Label(here))?;
                Value::place(here)
            }
            Token::Name | Token::String => return self.symbol_value(depth),
            Token::Character => Value::number(unescape(&self.spelling()[1..])[0].into()),
            Token::Number => {
                self.numeral().map(|it| it.as_number().map_or(it, |number| self.as_word(number)))?
            }
            _ => return self.fail("expected a number or a symbol"),
        };
        self.advance();
        Ok(value)
    }

    fn as_word(&self, number: i64) -> Value {
        Value::number(
            u32::try_from(number).ok().filter(|_| self.reads_words).map_or(number, |it| (it as i32).into()),
        )
    }

    fn symbol_value(&mut self, depth: usize) -> Parsed<Value> {
        let start = self.position;
        let symbol = self.symbol()?;
        if let Some(Definition::Absolute(number)) = self.unit[symbol].definition {
            return Ok(self.as_word(number));
        }
        if let Some(formula) = self.formulas.get(&symbol).cloned() {
            return self.evaluate(&formula, depth);
        }
        if self.unit[symbol].name.starts_with(".L") {
            let range = self.range_since(start);
            self.awaited.entry(symbol.into()).or_insert(range);
        }
        // A static link has no procedure linkage table, and any other link decides for itself.
        if self.eat(b'@') {
            if self.spelling() != b"plt" {
                return self.fail("expected `plt`");
            }
            self.advance();
        }
        Ok(Value::place(symbol))
    }

    /// The value of a token that starts with a digit.
    fn numeral(&mut self) -> Parsed<Value> {
        let word = self.word();
        if let Some(number) = word.strip_suffix(['b', 'f']).and_then(|digits| digits.parse().ok()) {
            let range = self.range_since(self.position);
            let numeric = self.numeric_labels.entry(number).or_default();
            if word.ends_with('f') {
                let label = *numeric.forward.get_or_insert_with(|| self.unit.new_label());
                self.awaited.entry(label.into()).or_insert(range);
                return Ok(Value::place(label));
            }
            return numeric
                .backward
                .map(Value::place)
                .map_or_else(|| self.fail(format!("no label `{number}:` comes before this")), Ok);
        }
        // Headers that C shares write `1UL`.
        let word = word.trim_end_matches(['u', 'U', 'l', 'L']);
        let (digits, radix) = match word.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&word[2..], 16),
            [b'0', b'b' | b'B', ..] => (&word[2..], 2),
            [b'0', ..] => (word, 8),
            _ => (word, 10),
        };
        match u64::from_str_radix(digits, radix) {
            Ok(number) => Ok(Value::number(number as i64)),
            Err(_) => self.fail("this is not an integer of at most 64 bits"),
        }
    }
}
