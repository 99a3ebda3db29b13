//! The directives that lay down data or reserve room.

use super::expression::Value;
use super::token::Token;
use super::{Failure, Parsed, Parser};
use crate::{Address, Definition, Item, Padding, SectionKind, Size, SymbolKind, Width};

/// The largest alignment, as a power of two.
const ALIGNMENT_BITS: i64 = 28;

/// The most copies of a value other than zero that one directive may ask for.
const FILL_LIMIT: i64 = 1 << 24;
/// The most copies of zero.
const SPACE_LIMIT: i64 = 1 << 40;

impl Parser<'_> {
    /// Reads the operands of `directive`, if it is one that makes data.
    pub(super) fn data_directive(&mut self, directive: &str) -> Option<Parsed<()>> {
        Some(match directive {
            ".byte" => self.numbers(Width::Byte),
            ".half" | ".short" | ".hword" | ".2byte" => self.numbers(Width::Half),
            ".word" | ".long" | ".int" | ".4byte" => self.numbers(Width::Word),
            ".dword" | ".quad" | ".8byte" => self.numbers(Width::Double),
            ".dtprelword" => self.list(|parser| parser.dtprel(Width::Word)),
            ".dtpreldword" => self.list(|parser| parser.dtprel(Width::Double)),
            ".float" | ".single" => self.list(|parser| parser.float(f32::to_le_bytes)),
            ".double" => self.list(|parser| parser.float(f64::to_le_bytes)),
            ".uleb128" => self.list(|parser| parser.leb128(false)),
            ".sleb128" => self.list(|parser| parser.leb128(true)),
            ".ascii" => self.list(|parser| parser.text(&[])),
            ".asciz" | ".string" => self.list(|parser| parser.text(&[0])),
            ".zero" | ".skip" | ".space" => self.fill(false),
            ".fill" => self.fill(true),
            ".incbin" => self.include_bytes(),
            ".org" => self.origin(),
            ".align" | ".p2align" => {
                self.number_between(0, ALIGNMENT_BITS).and_then(|bits| self.align(1 << bits))
            }
            ".balign" => self.alignment().and_then(|alignment| self.align(alignment)),
            ".comm" => self.common(false),
            ".lcomm" => self.common(true),
            _ => return None,
        })
    }

    fn numbers(&mut self, width: Width) -> Parsed<()> {
        self.list(|parser| parser.repeated(|parser| parser.datum(width)))
    }

    fn datum(&mut self, width: Width) -> Parsed<()> {
        let start = self.position;
        // No relocation is this narrow, or negates, so such a symbol can only be a number that is set later.
        let must_be_number = |value: Value| match (value.plus, value.minus) {
            (Some(_), None) => (width as u32) < 4,
            (plus, minus) => plus.is_none() && minus.is_some(),
        };
        let Value { plus, minus, constant, late } = self.late_expression(must_be_number)?;
        if let Some(operation) = late {
            return self.late_datum(operation, width);
        }
        match (plus.map(|place| Address::new(place, constant)), minus) {
            (None, None) if width.holds(constant) => {
                self.push_bytes(&constant.to_le_bytes()[..width as usize])
            }
            (None, None) => {
                self.fail_since(start, format!("{constant} does not fit in {} bits", 8 * width as u32))
            }
            (Some(address), None) if width as u32 >= 4 => self.push(Item::Pointer(width, address)),
            (Some(_), None) => self.fail_since(start, "an address needs at least 32 bits"),
            (Some(address), Some(minus)) => self.push(Item::Difference(width, address, minus)),
            (None, Some(_)) => self.fail_since(start, "an address cannot be negated"),
        }
    }

    fn dtprel(&mut self, width: Width) -> Parsed<()> {
        let address = self.address()?;
        self.push(Item::Dtprel(width, address))
    }

    fn float<F: std::str::FromStr, const N: usize>(&mut self, bytes: fn(F) -> [u8; N]) -> Parsed<()> {
        let start = self.position;
        let text = self.raw_operand();
        match text.parse() {
            // The NaN of GNU `as` has every bit set but the sign, unlike Rust's.
            Ok(_) if text.trim_start_matches(['+', '-']).eq_ignore_ascii_case("nan") => {
                let mut nan = [0xff; N];
                nan[N - 1] = if text.starts_with('-') { 0xff } else { 0x7f };
                self.push_bytes(&nan)
            }
            Ok(number) => self.push_bytes(&bytes(number)),
            Err(_) => self.fail_since(start, "expected a decimal number"),
        }
    }

    fn leb128(&mut self, signed: bool) -> Parsed<()> {
        let start = self.position;
        let number = match self.expression()? {
            value if let Some(number) = value.as_number() => number,
            Value { plus: Some(plus), minus: Some(minus), constant, .. } if !signed => {
                return self.push(Item::Leb128(Address::new(plus, constant), minus));
            }
            _ => return self.fail_since(start, "expected a constant"),
        };
        let mut rest = if signed { i128::from(number) } else { i128::from(number as u64) };
        let last = if signed { -64..64 } else { 0..128 };
        while !last.contains(&rest) {
            self.push_bytes(&[rest as u8 | 0x80])?;
            rest >>= 7;
        }
        self.push_bytes(&[rest as u8 & 0x7f])
    }

    fn text(&mut self, terminator: &[u8]) -> Parsed<()> {
        let mut bytes = self.string()?;
        while self.peek() == Token::String {
            bytes.extend(self.string()?);
        }
        bytes.extend(terminator);
        self.push_bytes(&bytes)
    }

    /// Reads `count[, value]`, or `count[, size[, value]]` if `sized`.
    fn fill(&mut self, sized: bool) -> Parsed<()> {
        let start = self.position;
        let amount = self.expression()?;
        let range = self.range_since(start);
        let size = if sized && self.eat(b',') { self.number_between(0, 8)? } else { 1 };
        // GNU `as` takes only the low 32 bits of the value.
        let value = if self.eat(b',') { u64::from(self.number()? as u32) } else { 0 };
        // .skip n - (. - label) => .org label + n
        if let Value { plus: Some(base), minus: Some(here), constant: offset, .. } = amount
            && size == 1
            && self.sections.is_in_current(base)
            && self.sections.is_in_current(here)
            && self.sections.distance_from(Some(here)) == Some(0)
        {
            return self.push(Item::Org { base: Some(base), offset, filler: value as u8 });
        }
        let count = match amount.as_number() {
            Some(count @ 0..=SPACE_LIMIT) => count,
            Some(count) => {
                let message = format!("{count} is out of range: it must be from 0 to {SPACE_LIMIT}");
                return Err(Failure { range, message: message.into() });
            }
            None => return Err(Failure { range, message: "expected a constant".into() }),
        };
        if value == 0 {
            self.push(Item::Zeros((count * size) as u64))
        } else if count <= FILL_LIMIT {
            self.push_bytes(&value.to_le_bytes()[..size as usize].repeat(count as usize))
        } else {
            self.fail_since(start, format!("only zeros can be repeated more than {FILL_LIMIT} times"))
        }
    }

    /// Reads `target[, filler]`. The target is an offset in this section, or from an earlier place in it.
    pub(super) fn origin(&mut self) -> Parsed<()> {
        let start = self.position;
        let Value { plus: base, minus: None, constant: offset, .. } = self.expression()? else {
            return self.fail_since(start, "this distance is not known here");
        };
        if base.is_some_and(|base| !self.sections.is_in_current(base)) {
            return self.fail_since(start, "expected a number, or an earlier place in this section");
        }
        let known_size = self.sections.distance_from(base).map(|here| offset.saturating_sub(here));
        if let Some(size @ ..0) = known_size {
            return self.fail_since(start, format!("this would go back by {} bytes", size.unsigned_abs()));
        }
        let filler = if self.eat(b',') { self.number_between(-128, 255)? as u8 } else { 0 };
        match known_size {
            Some(size) if filler == 0 => self.push(Item::Zeros(size as u64)),
            Some(size @ ..=FILL_LIMIT) => self.push_bytes(&vec![filler; size as usize]),
            _ => self.push(Item::Org { base, offset, filler }),
        }
    }

    /// Reads an alignment in bytes.
    fn alignment(&mut self) -> Parsed<u64> {
        let start = self.position;
        let alignment = self.number_between(0, 1 << ALIGNMENT_BITS)?.max(1) as u64;
        if alignment.is_power_of_two() {
            Ok(alignment)
        } else {
            self.fail_since(start, "an alignment must be a power of two")
        }
    }

    /// Finishes an alignment directive, which may also give a filler and a limit on the padding.
    pub(super) fn align(&mut self, alignment: u64) -> Parsed<()> {
        let mut filler = None;
        if self.eat(b',') && !matches!(self.peek(), Token::Punctuation(b',') | Token::End) {
            filler = Some(self.number_between(-128, 255)? as u8);
        }
        let stated_limit = if self.eat(b',') { self.number_between(0, i64::MAX)? as u64 } else { 0 };
        // A limit of zero is no limit.
        let limit = if stated_limit == 0 { alignment } else { stated_limit };
        let is_plain = match self.current_section().kind {
            // As in GNU `as`, the linker aligns code that it may shorten, and it knows of no limit.
            SectionKind::Code => filler.is_none() && (self.options.relax || limit >= alignment - 1),
            _ => filler.unwrap_or(0) == 0 && limit >= alignment - 1,
        };
        self.push(if is_plain {
            Item::Align(alignment)
        } else {
            Item::Pad(Padding { alignment, filler, limit })
        })
    }

    /// Reads `symbol, size[, alignment]`.
    fn common(&mut self, local: bool) -> Parsed<()> {
        let symbol = self.undefined_symbol()?;
        self.expect(b',')?;
        let size = self.number_between(0, 1 << 40)? as u64;
        let alignment = if self.eat(b',') { self.alignment()? } else { size.next_power_of_two().min(16) };
        (self.unit[symbol].kind, self.unit[symbol].size) = (SymbolKind::Object, Size::Bytes(size));
        if !local && !self.declared_local.contains(&symbol) {
            self.unit[symbol].definition = Some(Definition::Common { size, alignment });
            return Ok(());
        }
        // A section of its own keeps it out of the middle of whatever `.bss` is being filled with.
        let name = format!(".bss.{}", self.unit[symbol].name);
        self.sections.save();
        self.sections.switch_to(&mut self.unit, &name, SectionKind::Zero);
        let pushed = [Item::Align(alignment), Item::Symbol(symbol), Item::Zeros(size)]
            .into_iter()
            .try_for_each(|item| self.push(item));
        self.sections.restore();
        pushed
    }
}
