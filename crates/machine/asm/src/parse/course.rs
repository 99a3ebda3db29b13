//! The dialect of RARS and Venus, the simulators that courses use.
//!
//! Commas are optional, numbers in data align themselves, and a program needs neither `main` nor an exit.
//! The object gets a weak symbol that tells mcc's simulator whose system calls to serve.

use super::token::Token;
use super::{Parsed, Parser};
use crate::{Address, Binding, Definition, Item, Place, SectionKind};
use logos::Logos;
use mcc_target::{Instruction, Opcode, Reg, RegClass};

/// The symbols that mark a program for RARS, which takes the number of a call in `a7`, and one for Venus.
pub const COURSE_MARKERS: [&str; 2] = ["__mcc_rars", "__mcc_venus"];
/// The end of such a program's stack. Addresses below it fit in a word, as code for RV32 expects.
pub const COURSE_STACK_TOP: u64 = 0x7fff_f000;

/// What the text's own `main` is called, since the real one must first prepare the registers.
const BODY: &str = "main.course";
const EXIT: i32 = 10;
const COMMA: Token = Token::Punctuation(b',');

/// Whether `text` seems to be written for one of those simulators: it makes their call for "exit".
pub fn is_for_course(text: &[u8]) -> bool {
    let words =
        Token::lexer(text).spanned().filter(|(token, _)| matches!(token, Ok(Token::Name | Token::Number)));
    let words = Vec::from_iter(words.map(|(_, span)| &text[span]));
    let ends = |it: &[&[u8]]| {
        matches!(it, [b"a7" | b"x17", b"1" | b"4" | b"10", b"ecall"] | [b"a0", b"10", b"ecall"])
    };
    let without_zero = Vec::from_iter(words.into_iter().filter(|&word| word != b"zero" && word != b"x0"));
    without_zero.windows(3).any(ends)
}

impl Parser<'_> {
    pub(super) fn start_course(&mut self) {
        // Programs count on instructions of four bytes, and use `gp` as any other register.
        (self.options.isa.c, self.options.relax) = (false, false);
        self.local_names.insert("main".into(), BODY.into());
        let first = self.unit.new_label();
        self.first_instruction = Some(first);
        let _ = self.push(Item::Label(first));
    }

    /// Puts the statement, whose labels have been read, in the form that GNU `as` knows.
    pub(super) fn add_commas(&mut self) {
        let is_word = |token| matches!(token, Token::Name | Token::Number | Token::Character | Token::String);
        let mut tokens = self.tokens[..self.position].to_vec();
        let first_operand = self.position + usize::from(self.peek() == Token::Name);
        for index in self.position..self.tokens.len() {
            let (token, range) = self.tokens[index].clone();
            if index > first_operand {
                let (last, last_range) = &self.tokens[index - 1];
                let is_attached = self.tokens.get(index + 1).is_some_and(|next| next.1.start == range.end);
                let starts_operand = match token {
                    Token::Punctuation(b'-' | b'+' | b'%') => last_range.end < range.start && is_attached,
                    Token::Punctuation(b'(') => {
                        Reg::parse(&String::from_utf8_lossy(self.spelling_of(index - 1))).is_some()
                    }
                    _ => is_word(token),
                };
                if starts_operand && (is_word(*last) || *last == Token::Punctuation(b')')) {
                    tokens.push((COMMA, range.start..range.start));
                }
            }
            let is_stray =
                token == COMMA && (index == first_operand || self.tokens[index + 1].0 == Token::End);
            if !is_stray {
                tokens.push((token, range));
            }
        }
        self.tokens = tokens;
    }

    /// Aligns the data that this statement, or the labels that start with it, stand before.
    pub(super) fn align_data(&mut self) -> Parsed<()> {
        /// Enough for the labels and comments before a directive.
        const MOST_TOKENS: usize = 64;
        let rest = &self.reader.text.bytes[self.tokens[0].1.start..];
        let mut words =
            Token::lexer(rest).spanned().take(MOST_TOKENS).map(|(_, span)| &rest[span]).peekable();
        while let Some(word) = words.next() {
            match word {
                b".half" => return self.align(2),
                b".word" | b".float" => return self.align(4),
                b".dword" | b".double" => return self.align(8),
                b"\n" => {}
                _ if words.next_if_eq(&&b":"[..]).is_some() => {}
                _ => break,
            }
        }
        Ok(())
    }

    /// Reads a line of values that goes on from the last directive.
    pub(super) fn continue_data(&mut self) -> Parsed<()> {
        let directive = self.last_directive.clone();
        self.data_directive(&directive)
            .unwrap_or_else(|| self.fail("expected an instruction, a directive or a label"))
    }

    /// Reads `value` with `datum`, or `value:count` for several copies.
    pub(super) fn repeated(&mut self, mut datum: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        const MOST_COPIES: i64 = 1 << 22;
        let start = self.position;
        datum(self)?;
        if self.environment.settings.is_for_course && self.eat(b':') {
            let count = self.number_between(1, MOST_COPIES)?;
            let (end, at) = (self.position, self.range_since(start));
            self.spend(count as usize, &at)?;
            for _ in 1..count {
                self.position = start;
                datum(self)?;
            }
            self.position = end;
        }
        Ok(())
    }

    /// Adds an exit after the last instruction, the real `main`, and the marker.
    pub(super) fn finish_course(&mut self) -> Parsed<()> {
        let set = |register, number| Instruction::immediate(Opcode::Addi, register, Reg::ZERO, number);
        let items = self.unit.sections.iter().flat_map(|section| &section.items);
        let is_for_rars = items
            .clone()
            .any(|item| matches!(item, Item::Instruction(it) if it.destination() == Some(Reg::A7)));
        let has_calls =
            items.clone().any(|item| matches!(item, Item::Instruction(it) if it.opcode == Opcode::Ecall));
        self.sections.switch_to(&mut self.unit, ".text", SectionKind::Code);
        for instruction in [set(Reg::A0, EXIT), set(Reg::A7, EXIT), Instruction::new(Opcode::Ecall)] {
            self.push(instruction.into())?;
        }

        // In a section of its own, this code belongs to no line.
        self.sections.switch_to(&mut self.unit, ".text.course", SectionKind::Code);
        let (body, main) = (self.unit.symbol(BODY), self.unit.symbol("main"));
        let has_main = self.is_defined(body);
        self.unit[main].binding = if has_main { Binding::Global } else { Binding::Weak };
        self.push(Item::Symbol(main))?;
        let kept = [Reg::ZERO, Reg::RA, Reg::SP, Reg::GP, Reg::TP, Reg::A0, Reg::A1];
        let mut code = Vec::from_iter(
            RegClass::Int.registers().iter().filter(|it| !kept.contains(it)).map(|it| set(it, 0)),
        );
        // A page stays free above it, since some programs store first and move the pointer afterwards.
        code.push(Instruction::upper(Opcode::Lui, Reg::SP, (COURSE_STACK_TOP >> 12) as i32 - 1));
        if is_for_rars {
            // RARS does not count the program's name among its arguments.
            code.push(Instruction::immediate(Opcode::Addi, Reg::A0, Reg::A0, -1));
            code.push(Instruction::immediate(Opcode::Addi, Reg::A1, Reg::A1, 8));
        }
        for instruction in code {
            self.push(instruction.into())?;
        }
        let first = self.first_instruction.expect("it was placed at the start");
        let target = if has_main { Place::Symbol(body) } else { Place::Label(first) };
        self.push(Item::Jump { link: Reg::ZERO, target: Address::new(target, 0) })?;

        let marker = self.unit.symbol(COURSE_MARKERS[usize::from(has_calls && !is_for_rars)]);
        (self.unit[marker].binding, self.unit[marker].definition) =
            (Binding::Weak, Some(Definition::Absolute(1)));
        Ok(())
    }
}
