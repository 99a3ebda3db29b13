//! Instructions and pseudo-instructions.
//!
//! A mnemonic may have several spellings (`jalr a0` and `jalr ra, 0(a0)`). Each is tried in turn,
//! and if none fits, the error is that of the one which got furthest.

use super::token::Token;
use super::{Failure, Parsed, Parser};
use crate::{Item, Place};
use mcc_target::syntax::Operand::{self, Address, Csr, CsrValue, Immediate, Rd, Rs1, Rs2, Target};
use mcc_target::syntax::{ALIASES, ORDERING_SUFFIXES, Spelling};
use mcc_target::{Extension, Format, Instruction, Opcode, Reg, RegClass, load_constant};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

/// Spellings that are accepted but never printed, with their implied immediates.
const INPUT_ONLY: &[(&str, Opcode, i32, &[Operand])] = &[
    ("bgt", Opcode::Blt, 0, &[Rs2, Rs1, Target]),
    ("ble", Opcode::Bge, 0, &[Rs2, Rs1, Target]),
    ("bgtu", Opcode::Bltu, 0, &[Rs2, Rs1, Target]),
    ("bleu", Opcode::Bgeu, 0, &[Rs2, Rs1, Target]),
    ("sgt", Opcode::Slt, 0, &[Rd, Rs2, Rs1]),
    ("sgtu", Opcode::Sltu, 0, &[Rd, Rs2, Rs1]),
    ("fgt.s", Opcode::FltS, 0, &[Rd, Rs2, Rs1]),
    ("fge.s", Opcode::FleS, 0, &[Rd, Rs2, Rs1]),
    ("fgt.d", Opcode::FltD, 0, &[Rd, Rs2, Rs1]),
    ("fge.d", Opcode::FleD, 0, &[Rd, Rs2, Rs1]),
    ("fmv.x.s", Opcode::FmvXW, 0, &[Rd, Rs1]),
    ("fmv.s.x", Opcode::FmvWX, 0, &[Rd, Rs1]),
    ("move", Opcode::Addi, 0, &[Rd, Rs1]),
    ("zext.b", Opcode::Andi, 255, &[Rd, Rs1]),
    ("jr", Opcode::Jalr, 0, &[Address]),
    ("jr", Opcode::Jalr, 0, &[Rs1, Immediate]),
    ("jalr", Opcode::Jalr, 0, &[Rd, Rs1]),
    ("jalr", Opcode::Jalr, 0, &[Rd, Rs1, Immediate]),
    ("csrw", Opcode::Csrrwi, 0, &[Csr, CsrValue]),
    ("csrs", Opcode::Csrrsi, 0, &[Csr, CsrValue]),
    ("csrc", Opcode::Csrrci, 0, &[Csr, CsrValue]),
    ("csrrw", Opcode::Csrrwi, 0, &[Rd, Csr, CsrValue]),
    ("csrrs", Opcode::Csrrsi, 0, &[Rd, Csr, CsrValue]),
    ("csrrc", Opcode::Csrrci, 0, &[Rd, Csr, CsrValue]),
    ("frsr", Opcode::Csrrs, 3, &[Rd]),
    ("fssr", Opcode::Csrrw, 3, &[Rs1]),
    ("fssr", Opcode::Csrrw, 3, &[Rd, Rs1]),
    ("scall", Opcode::Ecall, 0, &[]),
    ("sbreak", Opcode::Ebreak, 0, &[]),
    ("pause", Opcode::Fence, 0x10, &[]),
    // Writing the read-only cycle counter always traps.
    ("unimp", Opcode::Csrrw, 0xc00, &[]),
];

static SPELLINGS: LazyLock<FxHashMap<&str, Vec<Spelling>>> = LazyLock::new(|| {
    let own = Opcode::ALL.iter().map(|&opcode| Spelling::of(opcode));
    // `add a0, a0, 1` means `addi`, and so on wherever dropping an `i` gives another mnemonic.
    let with_immediate =
        own.clone().filter(|spelling| spelling.operands.contains(&Immediate)).filter_map(|spelling| {
            let (before, after) = spelling.mnemonic.rsplit_once('i')?;
            Some(Spelling {
                mnemonic: Opcode::from_mnemonic(&[before, after].concat())?.mnemonic(),
                ..spelling
            })
        });
    let input_only = INPUT_ONLY.iter().map(|&(mnemonic, opcode, immediate, operands)| Spelling {
        mnemonic,
        template: Instruction { immediate, ..Instruction::new(opcode) },
        operands,
    });
    let linking = [&[Address][..], &[Rs1, Immediate]].map(|operands| Spelling {
        mnemonic: "jalr",
        template: Instruction::unary(Opcode::Jalr, Reg::RA, Reg::ZERO),
        operands,
    });
    let mut spellings = FxHashMap::<_, Vec<_>>::default();
    for spelling in own.chain(ALIASES.iter().copied()).chain(with_immediate).chain(input_only).chain(linking)
    {
        spellings.entry(spelling.mnemonic).or_default().push(spelling);
    }
    spellings
});

impl Parser<'_> {
    pub(super) fn instruction(&mut self) -> Parsed<()> {
        let start = self.position;
        let mut word = self.word();
        if word.bytes().any(|byte| byte.is_ascii_uppercase()) {
            word.to_mut().make_ascii_lowercase();
        }
        if word == "b" && self.environment.settings.is_for_course {
            word = "j".into();
        }
        self.advance();
        self.mark_line();
        let isa = self.options.isa;
        match &*word {
            "li" | "la" | "lla" | "lga" => self.load_value(&word),
            "la.tls.ie" => self.load_thread_local(Item::LoadInitialExec),
            "la.tls.gd" => self.load_thread_local(Item::LoadGeneralDynamic),
            "call" | "tail" | "jump" => self.call(&word),
            _ if let Some(name) = word.strip_prefix("c.") => self.short_form(name, start),
            "unimp" if isa.c => self.short_form("unimp", start),
            "sext.b" if !isa.zbb => self.extend(56, Opcode::Srai),
            "sext.h" if !isa.zbb => self.extend(48, Opcode::Srai),
            "zext.h" if !isa.zbb => self.extend(48, Opcode::Srli),
            "zext.w" if !isa.zba => self.extend(32, Opcode::Srli),
            _ => {
                let (mnemonic, ordering) = split_ordering(&word);
                let Some(spellings) = SPELLINGS.get(mnemonic) else {
                    return self.fail_since(start, format!("unknown instruction `{word}`"));
                };
                let extension = match spellings[0].template.opcode.extension() {
                    // `frcsr` and its kin are other names for instructions on control registers.
                    Extension::Zicsr if mnemonic.starts_with('f') => Extension::F,
                    extension => extension,
                };
                self.require(extension, &word, start)?;
                let mut item = self.best_spelling(spellings)?;
                if let Item::Instruction(instruction) = &mut item {
                    instruction.immediate |= ordering;
                }
                self.push(item)
            }
        }
    }

    /// Refuses the instruction `word`, which was the token at `start`, if its `extension` is off.
    pub(super) fn require(&mut self, extension: Extension, word: &str, start: usize) -> Parsed<()> {
        if self.options.isa.has(extension) {
            return Ok(());
        }
        let joint = if extension.to_string().len() > 1 { "_" } else { "" };
        self.fail_since(
            start,
            format!("`{word}` needs the {extension} extension: add `{joint}{extension}` to `-march`"),
        )
    }

    fn best_spelling(&mut self, spellings: &[Spelling]) -> Parsed<Item> {
        let start = self.position;
        let mut best: Option<((usize, usize), Failure)> = None;
        let opcode = spellings[0].template.opcode;
        let accesses_memory = opcode.is_load() || opcode.is_store();
        for attempt in spellings.iter().map(Some).chain(accesses_memory.then_some(None)) {
            self.position = start;
            let result = match attempt {
                Some(spelling) => self.operands(spelling),
                None => self.symbol_access(opcode),
            };
            let Err(failure) = result else { return result };
            let reached = (failure.range.start, self.position);
            // A register read as the name of a symbol is no real progress.
            if best.as_ref().is_none_or(|(furthest, _)| reached > *furthest && !self.names_register(&failure))
            {
                best = Some((reached, failure));
            }
        }
        Err(best.expect("every mnemonic has a spelling").1)
    }

    fn names_register(&self, failure: &Failure) -> bool {
        Reg::parse(&String::from_utf8_lossy(self.texts.slice(failure.range.clone()))).is_some()
    }

    /// Reads `data, symbol[, scratch]`.
    fn symbol_access(&mut self, opcode: Opcode) -> Parsed<Item> {
        let [result, _, stored, _] = opcode.register_classes();
        let data = self.register(result.or(stored).unwrap_or(RegClass::Int))?;
        self.expect(b',')?;
        let address = self.address()?;
        let scratch = match result {
            Some(RegClass::Int) => data,
            _ => self.expect(b',').and_then(|()| self.register(RegClass::Int))?,
        };
        self.expect_end().map(|()| Item::Access { opcode, data, scratch, address })
    }

    fn load_value(&mut self, mnemonic: &str) -> Parsed<()> {
        let rd = self.register(RegClass::Int)?;
        self.expect(b',')?;
        let start = self.position;
        let value = self.expression()?;
        let through_got = mnemonic == "lga" || (mnemonic == "la" && self.options.pic);
        match (value.as_number(), value.as_address()) {
            (Some(number), _) => {
                load_constant(rd, number, self.options.isa).try_for_each(|step| self.push(step.into()))
            }
            _ if mnemonic == "li" => self.fail_since(start, "expected a constant; `la` loads an address"),
            (_, Some(address)) if !through_got => self.push(Item::LoadAddress(rd, address)),
            (_, Some(address)) if address.addend == 0 => self.push(Item::LoadGot(rd, address.place)),
            (_, Some(_)) => {
                self.fail_since(start, "the global offset table holds no offsets from symbols; use `lla`")
            }
            (_, None) => self.fail_since(start, "expected a symbol or a label"),
        }
    }

    fn load_thread_local(&mut self, item: fn(Reg, Place) -> Item) -> Parsed<()> {
        let rd = self.register(RegClass::Int)?;
        self.expect(b',')?;
        let start = self.position;
        let address = self.address()?;
        if address.addend != 0 {
            return self.fail_since(start, "the global offset table holds no offsets from symbols");
        }
        self.push(item(rd, address.place))
    }

    fn call(&mut self, mnemonic: &str) -> Parsed<()> {
        let names_link = self.peek_second() == Token::Punctuation(b',');
        let item = match mnemonic {
            "tail" => Item::tail(self.address()?),
            "jump" => {
                let target = self.address()?;
                self.expect(b',')?;
                Item::Call { link: Reg::ZERO, scratch: self.register(RegClass::Int)?, target }
            }
            _ if names_link => {
                let link = self.register(RegClass::Int)?;
                self.expect(b',')?;
                Item::Call { link, scratch: Reg::T1, target: self.address()? }
            }
            _ => Item::call(self.address()?),
        };
        self.push(item)
    }

    /// Extends the low bits of a register with two shifts, where no one instruction can.
    fn extend(&mut self, amount: i32, right_shift: Opcode) -> Parsed<()> {
        let rd = self.register(RegClass::Int)?;
        self.expect(b',')?;
        let source = self.register(RegClass::Int)?;
        self.push(Instruction::immediate(Opcode::Slli, rd, source, amount).into())?;
        self.push(Instruction::immediate(right_shift, rd, rd, amount).into())
    }
}

/// Splits `amoadd.w.aq` into its mnemonic and its ordering.
fn split_ordering(word: &str) -> (&str, i32) {
    if !word.as_bytes().contains(&b'.') {
        return (word, 0);
    }
    let is_atomic = |mnemonic: &&str| {
        Opcode::from_mnemonic(mnemonic)
            .is_some_and(|opcode| matches!(opcode.format(), Format::Atomic | Format::LoadReserved))
    };
    let split = |ordering: i32| {
        Some((word.strip_suffix(ORDERING_SUFFIXES[ordering as usize]).filter(is_atomic)?, ordering))
    };
    (1..4).find_map(split).unwrap_or((word, 0))
}
