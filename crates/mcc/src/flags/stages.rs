//! The flags that speak to one of cc's stages: `-Wp,`, `-Wa,` and their kin, and `-x`, which chooses the first stage.

use super::{Flag, Value, is_among, set, switch, value};
use crate::{Error, Options, Result};
use clap_lex::OsStrExt;
use mcc_driver::{AssemblerWarnings, AssemblyKind};
use std::ffi::{OsStr, OsString};

#[rustfmt::skip]
pub(super) const STAGES: &[Flag] = &[
    value("-x <LANGUAGE>", "Read the files that follow as c, assembler or assembler-with-cpp; none goes by their names",
        |o, v| set(&mut o.assembly_kind, v.choose(LANGUAGES))),
    switch("--course", "Read .s files as .asm files are read: in the dialect of RARS and Venus, with their system calls",
        |o| o.driver.assembler.is_for_course = true),
    value("-Wp,<OPTIONS>", "Give the preprocessor options: -D, -U, -I and the like", take_preprocessor_list),
    value("-Wa,<OPTIONS>", "Give the assembler options: -I, --defsym and the like", take_assembler_list),
    value("-Xassembler OPTION", "", |o, v| take_for_assembler(o, v.word, &mut std::iter::empty())),
];

/// A file that is not assembly by its name is C by default, so `-x c` has nothing to change.
const LANGUAGES: [(&str, Option<AssemblyKind>); 6] = [
    ("c", None),
    ("c-header", None),
    ("cpp-output", None),
    ("assembler", Some(AssemblyKind::Plain)),
    ("assembler-with-cpp", Some(AssemblyKind::Preprocessed)),
    ("none", None),
];

pub(super) const FOR_PREPROCESSOR: &str = "-Xpreprocessor";

const PREPROCESSOR_FLAGS: &str = "-D* -U* -I* -iquote* -isystem* -idirafter* -include* -nostdinc -dM -w -W*";

/// The assembler's options that mean what the compiler's of the same spelling do.
const SHARED_WITH_ASSEMBLER: &str = "-mrelax -mno-relax -mabi=*";

/// The assembler's options that change nothing, and why.
const IGNORED_BY_ASSEMBLER: &[(&str, &str)] = &[
    ("--noexecstack", "an object asks for an executable stack only if its own text does"),
    (
        "--compress-debug-sections* --nocompress-debug-sections --gdwarf-*",
        "it only changes how debug information is stored",
    ),
    ("-mlittle-endian -march-attr -mno-csr-check -misa-spec=*", "it asks for what always holds"),
];

fn take_preprocessor_list(options: &mut Options, value: Value) -> Result<()> {
    let mut words = value.word.split(",").map(OsString::from);
    while let Some(word) = words.next() {
        take_for_preprocessor(options, &word, &mut words)?;
    }
    Ok(())
}

/// Takes what follows `-Xpreprocessor`. If that needs a value, it comes after another `-Xpreprocessor`.
pub(super) fn take_preprocessor_word(
    options: &mut Options,
    rest: &mut dyn Iterator<Item = OsString>,
) -> Result<()> {
    let word = rest.next().ok_or_else(|| Error::usage(format_args!("`{FOR_PREPROCESSOR}` needs a value")))?;
    take_for_preprocessor(options, &word, &mut rest.filter(|word| word != FOR_PREPROCESSOR))
}

fn take_for_preprocessor(
    options: &mut Options,
    word: &OsStr,
    rest: &mut dyn Iterator<Item = OsString>,
) -> Result<()> {
    let earlier = options.driver.language.macros.len();
    if !(is_among(PREPROCESSOR_FLAGS, &word.to_string_lossy()) && super::take(options, word, rest)?) {
        return Err(Error::usage(format_args!("mcc's preprocessor does not support `{}`", word.display())));
    }
    // As in gcc, these come after every plain `-D` and `-U`.
    options.last_macros.extend(options.driver.language.macros.drain(earlier..));
    Ok(())
}

fn take_assembler_list(options: &mut Options, value: Value) -> Result<()> {
    let mut words = value.word.split(",");
    while let Some(word) = words.next() {
        take_for_assembler(options, word, &mut words)?;
    }
    Ok(())
}

/// Takes `word`, and from `rest` its value if that is not joined to it.
fn take_for_assembler<'a>(
    options: &mut Options,
    word: &'a OsStr,
    rest: &mut dyn Iterator<Item = &'a OsStr>,
) -> Result<()> {
    let text = word.to_string_lossy();
    let mut value_after = |flag: &str| {
        let joined = word.strip_prefix(flag).filter(|joined| !joined.is_empty());
        joined
            .or_else(|| rest.next())
            .ok_or_else(|| Error::usage(format_args!("the assembler's `{text}` needs a value")))
    };
    let settings = &mut options.driver.assembler;
    match &*text {
        "--warn" => settings.warnings = AssemblerWarnings::Shown,
        "-W" | "--no-warn" => settings.warnings = AssemblerWarnings::Hidden,
        "--fatal-warnings" => settings.warnings = AssemblerWarnings::Fatal,
        _ if text.starts_with("-I") => settings.include_dirs.push(options.directory.join(value_after("-I")?)),
        _ if is_among("--defsym --defsym=*", &text) => {
            settings.symbols.push(symbol_and_number(&value_after("--defsym=")?.to_string_lossy())?);
        }
        _ if is_among(SHARED_WITH_ASSEMBLER, &text) => {
            _ = super::take(options, word, &mut std::iter::empty())?
        }
        _ if IGNORED_BY_ASSEMBLER.iter().any(|(patterns, _reason)| is_among(patterns, &text)) => {}
        _ => return Err(Error::usage(format_args!("mcc's assembler does not support `{text}`"))),
    }
    Ok(())
}

/// Reads the value of `--defsym`. The number is written as in C.
fn symbol_and_number(text: &str) -> Result<(String, i64)> {
    let parsed = text.split_once('=').filter(|(name, _)| !name.is_empty()).and_then(|(name, number)| {
        let (sign, magnitude) = number.strip_prefix('-').map_or((1, number), |magnitude| (-1, magnitude));
        let (digits, radix) = match magnitude.as_bytes() {
            [b'0', b'x' | b'X', ..] => (&magnitude[2..], 16),
            [b'0', ..] => (magnitude, 8),
            _ => (magnitude, 10),
        };
        Some((name.to_owned(), u64::from_str_radix(digits, radix).ok()?.cast_signed().wrapping_mul(sign)))
    });
    parsed.ok_or_else(|| Error::usage(format_args!("`--defsym` does not take `{text}`: write NAME=NUMBER")))
}
