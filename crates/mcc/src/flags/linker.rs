//! The flags that concern linking, and the options that `-Wl,` hands to the linker.
//!
//! Each is obeyed, or is in [`IGNORED`] with the reason why it changes nothing, or is refused by name.

use super::{Flag, Value, is_among, path, switch, value};
use crate::{Error, Options, Result};
use mcc_link::{BuildId, Strip};
use std::ffi::OsString;
use std::path::PathBuf;

/// What to link, and how.
#[derive(Clone, Debug)]
pub(crate) struct LinkOptions {
    pub built_in_library: bool,
    pub library_dirs: Vec<PathBuf>,
    pub libraries: Vec<OsString>,
    /// From `-static`, which as in gcc outranks `-pie` wherever it stands.
    has_fixed_address: bool,
    linker: mcc_link::Options,
}

impl Default for LinkOptions {
    fn default() -> LinkOptions {
        LinkOptions {
            built_in_library: true,
            library_dirs: Vec::new(),
            libraries: Vec::new(),
            has_fixed_address: false,
            linker: mcc_link::Options::default(),
        }
    }
}

impl LinkOptions {
    pub fn for_linker(&self) -> mcc_link::Options {
        let position_independent = self.linker.position_independent && !self.has_fixed_address;
        mcc_link::Options { position_independent, ..self.linker.clone() }
    }
}

#[rustfmt::skip]
pub(super) const LINKING: &[Flag] = &[
    path("-L <DIR>", "Search DIR for libraries", |o, dir| o.link.library_dirs.push(dir)),
    value("-l <NAME>", "Link libNAME.a; -lc and -lm name the built-in library", add_library),
    switch("-nostdlib", "Leave out the built-in library and its start-up code", |o| o.link.built_in_library = false),
    switch("-s", "Leave out the symbol table and debugging information", |o| o.link.linker.strip = Strip::Symbols),
    switch("-pie", "Make a static executable that runs at any address", |o| o.link.linker.position_independent = true),
    switch("-static-pie", "", |o| (o.link.linker.position_independent, o.link.has_fixed_address) = (true, false)),
    switch("-no-pie", "", |o| o.link.linker.position_independent = false),
    switch("-static", "", |o| o.link.has_fixed_address = true),
    value("-Wl,<OPTIONS>", "Give the linker options, such as --no-relax, --build-id or -z,stack-size=N",
        |o, v| take_list(&mut o.link.linker, v.text()?)),
    // What these three ask is in IGNORED.
    switch("-rdynamic", "", |_| {}),
    switch("-static-libgcc", "", |_| {}),
    switch("-fuse-ld=<NAME>", "", |_| {}),
];

/// The options that change nothing, with `*` for any ending, and why. `-z KEYWORD` is written `-zKEYWORD`.
const IGNORED: &[(&str, &str)] = &[
    ("-static -Bstatic -static-libgcc", "every library is linked statically"),
    ("-Bdynamic --as-needed --no-as-needed", "they choose among shared libraries, and none is ever linked"),
    ("-rpath=* -rpath-link=* -zorigin -znodefaultlib", "they say where to find shared libraries"),
    ("-rdynamic -E --export-dynamic", "a static program loads nothing that could look up its symbols"),
    (
        "-znow -zlazy -zglobal -zinitfirst -zinterpose -znodelete -znodlopen -znodump -znocopyreloc \
         -zglobalaudit -zloadfltr -zunique -znounique -znoextern-protected-data -zrodynamic \
         -zdynamic-undefined-weak -znodynamic-undefined-weak \
         -zcombreloc -znocombreloc -zpack-relative-relocs -znopack-relative-relocs --hash-style=*",
        "they instruct a dynamic linker, and none runs",
    ),
    ("--start-group --end-group -( -)", "every archive is searched until none has more to give"),
    ("--no-undefined -zdefs", "an undefined symbol is always an error"),
    ("-zundefs -znodefs", "they permit undefined symbols only in a shared library"),
    ("-zcommon -znocommon", "they choose how to mark common symbols, and an executable has none"),
    ("-znokeep-text-section-prefix -znounique-symbol", "they ask for what always holds"),
    (
        "-zrelro -ztext -zseparate-code -zseparate-loadable-segments",
        "constants are always read-only, code is too, and each segment has pages of its own",
    ),
    ("-znorelro -znotext -ztextoff -znoseparate-code", "they only permit a linker to protect less"),
    ("-znostart-stop-gc", "a section always stays if its `__start_` or `__stop_` symbol is used"),
    ("-O* --sort-common -zcommon-page-size=* -zstart-stop-gc", "they only permit a smaller or faster file"),
    ("-zcet-report=none -zbti-report=none", "they turn off reports about other processors"),
    ("--strip-discarded", "the symbols of a section that is left out always go with it"),
    ("--warn-* --fatal-warnings", "the linker has no warnings: what it finds wrong is an error"),
    ("-fuse-ld=*", "it chooses among programs that do one job, which mcc does itself"),
];

/// The largest alignment that the linker takes.
const LARGEST_PAGE: u64 = 1 << 28;

fn add_library(options: &mut Options, value: Value) -> Result<()> {
    if value.word != "c" && value.word != "m" {
        options.link.libraries.push(value.word.into());
    }
    Ok(())
}

/// Applies the options of one `-Wl,`.
fn take_list(linker: &mut mcc_link::Options, list: &str) -> Result<()> {
    let mut words = list.split(',');
    while let Some(word) = words.next() {
        match word {
            "-z" => {
                let keyword =
                    words.next().ok_or_else(|| Error::usage("`-z` needs a keyword, as in `-Wl,-z,now`"))?;
                take(linker, &format!("-z{keyword}"))?;
            }
            "-rpath" | "-rpath-link" => {
                take(linker, &format!("{word}={}", words.next().unwrap_or_default()))?
            }
            _ => take(linker, word)?,
        }
    }
    Ok(())
}

fn take(linker: &mut mcc_link::Options, option: &str) -> Result<()> {
    let shown = option.strip_prefix("-z").map_or(option.to_owned(), |keyword| format!("-z {keyword}"));
    let wrong = |advice: &str| Error::usage(format_args!("the linker cannot take `{shown}`: {advice}"));
    let (name, value) = option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value)));
    match (name, value) {
        ("--relax" | "--no-relax", None) => linker.relax = name == "--relax",
        ("--relax-gp" | "--no-relax-gp", None) => linker.use_global_pointer = name == "--relax-gp",
        ("--gc-sections" | "--no-gc-sections", None) => linker.collect_garbage = name == "--gc-sections",
        ("-s" | "--strip-all", None) => linker.strip = Strip::Symbols,
        ("-S" | "--strip-debug", None) => linker.strip = linker.strip.max(Strip::Debugging),
        ("-pie" | "--pie", None) => linker.position_independent = true,
        ("-no-pie" | "--no-pie", None) => linker.position_independent = false,
        ("-zmuldefs" | "--allow-multiple-definition", None) => linker.allow_duplicates = true,
        ("-zexecstack" | "-znoexecstack", None) => linker.executable_stack = Some(name == "-zexecstack"),
        ("-zstack-size", Some(size)) => {
            linker.stack_size = number(size).ok_or_else(|| wrong("give a number of bytes"))?
        }
        ("-zmax-page-size", Some(size)) => {
            let size = number(size).filter(|&size| size.is_power_of_two() && size <= LARGEST_PAGE);
            linker.page_size = size.ok_or_else(|| wrong("give a power of two, up to 256 MiB"))?;
        }
        ("--build-id", Some("none")) => linker.build_id = None,
        ("--build-id", style) => {
            let advice = "choose from sha1, md5, uuid, fast, none, or 0x and pairs of hexadecimal digits";
            linker.build_id = Some(build_id(style.unwrap_or("sha1")).ok_or_else(|| wrong(advice))?);
        }
        _ if IGNORED.iter().any(|(patterns, _reason)| is_among(patterns, option)) => {}
        _ => return Err(Error::usage(format_args!("mcc's linker does not support `{shown}`"))),
    }
    Ok(())
}

/// A number as C writes it.
fn number(text: &str) -> Option<u64> {
    let (digits, radix) = match text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None => (text, if text.starts_with('0') { 8 } else { 10 }),
    };
    u64::from_str_radix(digits, radix).ok()
}

/// A style fixes only the length. Even `uuid` is a hash, so that a build gives the same bytes every time.
fn build_id(style: &str) -> Option<BuildId> {
    match style {
        "sha1" | "tree" => Some(BuildId::Hash(20)),
        "md5" | "uuid" => Some(BuildId::Hash(16)),
        "fast" => Some(BuildId::Hash(8)),
        _ => {
            let digits = style.strip_prefix("0x")?.replace(['-', ':'], "");
            let byte = |at: usize| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
            let bytes: Vec<u8> = (0..digits.len()).step_by(2).map(byte).collect::<Option<_>>()?;
            (!bytes.is_empty()).then_some(BuildId::Given(bytes))
        }
    }
}
