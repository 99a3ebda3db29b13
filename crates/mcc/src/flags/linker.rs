//! The flags that concern linking, and the options that `-Wl,` hands to the linker.

use super::{Flag, Value, is_among, path, switch, value};
use crate::{Error, Options, Result};
use std::ffi::OsString;
use std::path::PathBuf;

/// What to link, and how.
#[derive(Clone, Debug)]
pub(crate) struct LinkOptions {
    pub built_in_library: bool,
    pub library_dirs: Vec<PathBuf>,
    pub libraries: Vec<OsString>,
}

impl Default for LinkOptions {
    fn default() -> LinkOptions {
        LinkOptions { built_in_library: true, library_dirs: Vec::new(), libraries: Vec::new() }
    }
}

#[rustfmt::skip]
pub(super) const LINKING: &[Flag] = &[
    path("-L <DIR>", "Search DIR for libraries", |o, dir| o.link.library_dirs.push(dir)),
    value("-l <NAME>", "Link libNAME.a; -lc and -lm name the built-in library", add_library),
    switch("-nostdlib", "Leave out the built-in library and its start-up code", |o| o.link.built_in_library = false),
    value("-Wl,<OPTIONS>", "", |_, v| check_linker_options(v.text()?)),
    switch("-s", "", |_| {}),
    switch("-static", "", |_| {}),
    switch("-static-libgcc", "", |_| {}),
    switch("-pie", "", |_| {}),
    switch("-no-pie", "", |_| {}),
    switch("-rdynamic", "", |_| {}),
    switch("-fuse-ld=<NAME>", "", |_| {}),
];

/// Linker options that change nothing in a static link.
const IGNORED_BY_LINKER: &str = "--gc-sections --no-gc-sections --as-needed --no-as-needed --start-group \
    --end-group -( -) -static -Bstatic -Bdynamic --no-undefined --relax --no-relax --build-id* --hash-style=* \
    --sort-common --warn-* --fatal-warnings -O* -s -S --strip-* -E --export-dynamic -rpath=* -rpath-link=*";
const IGNORED_BY_LINKER_WITH_VALUE: &str = "-z -rpath -rpath-link";

fn add_library(options: &mut Options, value: Value) -> Result<()> {
    if !["c", "m", "gcc"].iter().any(|built_in| value.word == *built_in) {
        options.link.libraries.push(value.word.into());
    }
    Ok(())
}

fn check_linker_options(list: &str) -> Result<()> {
    let mut words = list.split(',');
    while let Some(word) = words.next() {
        if is_among(IGNORED_BY_LINKER_WITH_VALUE, word) {
            words.next();
        } else if !is_among(IGNORED_BY_LINKER, word) {
            return Err(Error::usage(format_args!("mcc's linker does not support `{word}`")));
        }
    }
    Ok(())
}
