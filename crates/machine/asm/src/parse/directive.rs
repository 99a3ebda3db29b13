//! The directives that describe symbols, choose sections and set options.

use super::expression::Value;
use super::sections::usual_kind;
use super::token::Token;
use super::{Parsed, Parser};
use crate::unit::Attribute;
use crate::{Binding, Item, SectionKind, Size, Symbol, SymbolKind, Visibility, attribute_tags};
use mcc_target::Isa;

/// The directives that are read and dropped, each with the reason why that is harmless.
const IGNORED: &[(&str, &str)] = &[
    (".extern", "every symbol that a file uses and does not define is external"),
    (".addrsig", "it only permits a linker to give equal functions one address"),
    (".addrsig_sym", "it makes an exception to `.addrsig`"),
    (".noaltmacro", "it turns off `.altmacro`, which is refused"),
    (".option csr-check", "it only turns on warnings about control registers"),
    (".option no-csr-check", "it turns those warnings off"),
];

/// The names and tags of the attributes of the psABI.
const ATTRIBUTES: &[(&str, u64)] = &[
    ("stack_align", attribute_tags::STACK_ALIGNMENT),
    ("arch", attribute_tags::ARCHITECTURE),
    ("unaligned_access", attribute_tags::UNALIGNED_ACCESS),
    ("priv_spec", 8),
    ("priv_spec_minor", 10),
    ("priv_spec_revision", 12),
    ("atomic_abi", attribute_tags::ATOMIC_ABI),
    ("x3_reg_usage", attribute_tags::GP_USAGE),
];

fn is_ignored(directive: &str) -> bool {
    IGNORED.iter().any(|(name, _reason)| *name == directive)
}

impl Parser<'_> {
    pub(super) fn directive(&mut self) -> Parsed<()> {
        let start = self.position;
        let mut directive = self.word();
        if directive.bytes().any(|byte| byte.is_ascii_uppercase()) {
            directive.to_mut().make_ascii_lowercase();
        }
        self.advance();
        if self.environment.settings.is_for_course {
            match &*directive {
                ".asciiz" => directive = ".asciz".into(),
                ".eqv" => directive = ".equ".into(),
                ".macro" if self.reader.text.bytes.windows(10).any(|it| it == b".end_macro") => {
                    let message = "RARS's macros are not supported; write `\\name` for `%name`, and `.endm`";
                    return self.give_up(&self.range_since(start), message.into());
                }
                _ => {}
            }
            self.last_directive = directive.to_string();
        }
        match &*directive {
            ".text" | ".data" | ".bss" | ".rodata" => {
                self.sections.switch_to(&mut self.unit, &directive, usual_kind(&directive))
            }
            ".section" => self.section()?,
            ".pushsection" => {
                self.sections.save();
                self.section()?;
            }
            ".popsection" if self.sections.restore() => {}
            ".popsection" => return self.fail_since(start, "there is no `.pushsection` to undo"),
            ".previous" => self.sections.swap_with_previous(),
            ".globl" | ".global" => self.mark(|symbol| {
                if symbol.binding != Binding::Weak {
                    symbol.binding = Binding::Global;
                }
            })?,
            ".weak" => self.mark(|symbol| symbol.binding = Binding::Weak)?,
            ".protected" => self.mark(|symbol| symbol.visibility = Visibility::Protected)?,
            ".hidden" => self.mark(|symbol| symbol.visibility = Visibility::Hidden)?,
            ".internal" => self.mark(|symbol| symbol.visibility = Visibility::Internal)?,
            ".local" => self.list(Self::local_symbol)?,
            ".local_name" => self.local_name()?,
            ".type" => self.symbol_type()?,
            ".size" => self.symbol_size()?,
            ".set" | ".equ" => self.assignment(b',')?,
            ".equiv" => self.first_assignment()?,
            ".eqv" => self.formula(",")?,
            ".macro" => self.define_macro(start)?,
            ".purgem" => self.list(Self::purge_macro)?,
            ".exitm" => self.exit(start)?,
            ".endm" => return self.fail_since(start, "there is no `.macro` to end"),
            ".rept" => self.repeat(start)?,
            ".irp" => self.repeat_for_each(start, Self::each_argument)?,
            ".irpc" => self.repeat_for_each(start, Self::each_character)?,
            ".endr" => return self.fail_since(start, "there is no `.rept`, `.irp` or `.irpc` to end"),
            ".include" => self.include(start)?,
            ".insn" => self.raw_instruction()?,
            ".option" => self.option()?,
            ".attribute" => self.attribute()?,
            ".file" if self.peek() == Token::String => self.unit.file_name = self.quoted_name().ok(),
            ".file" => self.numbered_file()?,
            ".loc" => self.location()?,
            ".ident" => self.list(Self::identification)?,
            ".error" | ".err" => {
                let message = self.message(&directive)?;
                return self.fail_since(start, message);
            }
            ".warning" => self.message(&directive).map(|message| self.warn(start, message))?,
            ".end" => self.has_ended = true,
            _ if is_ignored(&directive) => self.skip_statement(),
            _ if let Some(name) = directive.strip_prefix(".cfi_") => self.frame_directive(name)?,
            _ => match self.data_directive(&directive) {
                Some(result) => result?,
                None => {
                    return self.fail_since(start, format!("the directive `{directive}` is not supported"));
                }
            },
        }
        Ok(())
    }

    /// Reads the string, if any, that follows `directive`.
    fn message(&mut self, directive: &str) -> Parsed<String> {
        if self.peek() == Token::End {
            return Ok(format!("the text has reached `{directive}`"));
        }
        Ok(String::from_utf8_lossy(&self.string()?).into_owned())
    }

    /// Applies `change` to each symbol of a list.
    fn mark(&mut self, change: fn(&mut Symbol)) -> Parsed<()> {
        self.list(|parser| parser.symbol().map(|symbol| change(&mut parser.unit[symbol])))
    }

    fn local_symbol(&mut self) -> Parsed<()> {
        let symbol = self.symbol()?;
        self.unit[symbol].binding = Binding::Local;
        self.declared_local.insert(symbol);
        Ok(())
    }

    /// Adds a string to `.comment`, where tools look for what made a file.
    fn identification(&mut self) -> Parsed<()> {
        let mut text = self.string()?;
        text.push(0);
        self.sections.save();
        self.sections.switch_to(&mut self.unit, ".comment", SectionKind::Unloaded);
        let pushed = self.push(Item::Bytes(text));
        self.sections.restore();
        pushed
    }

    fn symbol_type(&mut self) -> Parsed<()> {
        let symbol = self.symbol()?;
        self.eat(b',');
        let start = self.position;
        self.unit[symbol].kind = match self.raw_operand().trim_matches(['@', '%', '"']) {
            "function" | "STT_FUNC" => SymbolKind::Function,
            "object" | "STT_OBJECT" => SymbolKind::Object,
            "tls_object" | "STT_TLS" => SymbolKind::ThreadLocal,
            "notype" | "STT_NOTYPE" => SymbolKind::Unknown,
            _ => {
                return self.fail_since(start, "expected `@function`, `@object`, `@tls_object` or `@notype`");
            }
        };
        Ok(())
    }

    fn symbol_size(&mut self) -> Parsed<()> {
        let symbol = self.symbol()?;
        self.expect(b',')?;
        let start = self.position;
        self.unit[symbol].size = match self.expression()? {
            Value { plus: None, minus: None, constant: size @ 0.., .. } => Size::Bytes(size as u64),
            Value { plus: Some(end), minus, constant: 0, .. } if minus == Some(symbol.into()) => {
                Size::UpTo(end)
            }
            _ => return self.fail_since(start, "expected a number of bytes, or a label less this symbol"),
        };
        Ok(())
    }

    fn option(&mut self) -> Parsed<()> {
        let start = self.position;
        match &*self.raw_operand() {
            option @ ("rvc" | "norvc") => self.options.isa.c = option == "rvc",
            option @ ("relax" | "norelax") => self.options.relax = option == "relax",
            option @ ("pic" | "nopic") => self.options.pic = option == "pic",
            option if is_ignored(&format!(".option {option}")) => {}
            "push" => self.saved_options.push(self.options),
            "pop" if let Some(saved) = self.saved_options.pop() => self.options = saved,
            "pop" => return self.fail_since(start, "there is no `.option push` to undo"),
            "arch" => {
                self.expect(b',')?;
                self.list(Self::architecture_change)?;
            }
            _ => {
                return self.fail_since(
                    start,
                    "expected `rvc`, `relax`, `pic`, their opposites, `arch`, `push` or `pop`",
                );
            }
        }
        Ok(())
    }

    /// Reads one operand of `.option arch`: `+zba`, `-c`, or a whole architecture.
    fn architecture_change(&mut self) -> Parsed<()> {
        let start = self.position;
        let (change, old) = (self.raw_operand(), self.options.isa);
        let new = match change.split_at_checked(1) {
            Some(("+", name)) => Isa::from_march(&format!("{old}_{name}")),
            Some(("-", name)) => old.without(name),
            _ => Isa::from_march(&change),
        };
        let new = new.or_else(|error| self.fail_since(start, error.to_string()))?;
        self.options.isa = new;
        // The unit names every extension that any part of it may use; items record compression.
        self.unit.isa.m |= new.m;
        self.unit.isa.a |= new.a;
        self.unit.isa.f |= new.f;
        self.unit.isa.d |= new.d;
        self.unit.isa.zba |= new.zba;
        self.unit.isa.zbb |= new.zbb;
        self.unit.isa.zbs |= new.zbs;
        Ok(())
    }

    /// Reads the name or the number of an attribute.
    fn attribute_tag(&mut self) -> Parsed<u64> {
        if self.peek() == Token::Number {
            return self.number_between(0, u32::MAX.into()).map(|tag| tag as u64);
        }
        let start = self.position;
        let name = self.raw_operand();
        match ATTRIBUTES.iter().find(|(known, _)| *known == name.trim_start_matches("Tag_RISCV_")) {
            Some(&(_, tag)) => Ok(tag),
            None => self.fail_since(start, format!("the attribute `{name}` is not supported")),
        }
    }

    fn attribute(&mut self) -> Parsed<()> {
        let tag = self.attribute_tag()?;
        self.expect(b',')?;
        if tag != attribute_tags::ARCHITECTURE {
            let value = match tag % 2 {
                0 => Attribute::Number(self.number_between(0, i64::MAX)? as u64),
                _ => Attribute::Text(self.quoted_name()?),
            };
            self.unit.attributes.insert(tag, value);
            return Ok(());
        }
        let start = self.position;
        let isa = Isa::from_march(&self.quoted_name()?)
            .or_else(|error| self.fail_since(start, error.to_string()))?;
        (self.options.isa, self.unit.isa) = (isa, isa);
        Ok(())
    }
}
