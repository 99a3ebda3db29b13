//! What the caller tells the front end, and how the front end reads files.

use crate::{Warnings, limits};
use mcc_ir::{ThreadModel, Visibility};
use std::io;
use std::path::{Component, Path, PathBuf};

/// The front end's only way to the file system.
pub trait Files {
    /// The bytes of the file at `path`. [`io::ErrorKind::NotFound`] continues a header search.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// The names of the files in `directory`, from which to correct a misspelt header.
    fn list(&self, _directory: &Path) -> Vec<String> {
        Vec::new()
    }

    /// A path that is the same for every spelling of one file, for `#pragma once`.
    /// By default `.` and `..` are resolved as text.
    fn identity(&self, path: &Path) -> PathBuf {
        let mut result = PathBuf::new();
        for component in path.components() {
            match component {
                Component::CurDir => {}
                Component::ParentDir if result.file_name().is_some() => {
                    result.pop();
                }
                _ => result.push(component),
            }
        }
        result
    }
}

/// A `-D` or `-U` option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MacroOption {
    /// `NAME`, `NAME=VALUE` or `NAME(x)=VALUE`.
    Define(String),
    /// `NAME`.
    Undefine(String),
}

/// The settings of one compilation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Options {
    /// `-iquote`: searched first, and only for a name in quotation marks.
    pub quote_include_dirs: Vec<PathBuf>,
    /// `-I`: searched next, in order.
    pub include_dirs: Vec<PathBuf>,
    /// Searched last. Files found here get no warnings.
    pub system_include_dirs: Vec<PathBuf>,
    /// `-D` and `-U`, applied in order.
    pub macros: Vec<MacroOption>,
    /// `-include`: read after the macros and before the file, in order.
    pub first_includes: Vec<String>,
    /// `-dM`: preprocessing gives the macros that are defined at the end, instead of the text.
    pub lists_macros: bool,
    /// Whether the text to preprocess is assembly, in which `#` also starts a comment.
    pub is_assembly: bool,
    /// Starts of paths, each with what `__FILE__` has in its place. The last that fits is used.
    pub macro_prefixes: Vec<(String, String)>,
    /// The keywords that the chosen standard lacks, and so leaves to the program as names.
    pub plain_words: Vec<&'static str>,
    /// Whether the standard is C23, which has more keywords.
    pub is_c23: bool,
    /// Whether `#pragma STDC FENV_ACCESS` starts on.
    pub rounding_math: bool,
    /// How a shared library finds a thread-local variable that does not say.
    pub thread_model: Option<ThreadModel>,
    /// Whether the standard is ISO's, which leaves the names of POSIX and GNU to the program.
    pub is_iso: bool,
    /// Whether `??=` stands for `#`, and so on.
    pub trigraphs: bool,
    /// Whether undefined functions with the C library's names may be assumed to be the library's.
    pub builtins: bool,
    /// The visibility of a definition that is given none.
    pub visibility: Visibility,
    /// Whether the code may go into a shared library, where another definition may replace a global's.
    pub shared_library: bool,
    /// Whether `a * b + c` may be rounded once.
    pub fp_contract: bool,
    /// Whether the product may also come from another statement.
    pub contracts_across_statements: bool,
    /// The width of the widest type for which an instruction does that, or 0. In software it would gain nothing.
    pub fused_bits: u32,
    /// Whether `inline` follows the rules of GNU C before 1999.
    pub gnu_inline: bool,
    /// Whether plain `char` is signed.
    pub signed_char: bool,
    /// Whether several files may each say `int x;`, and share the variable.
    pub common: bool,
    /// Whether the optimiser will run, and may yet find that a value is a constant.
    pub optimises: bool,
    /// Whether signed overflow wraps instead of being undefined.
    pub wrapv: bool,
    /// Whether accesses of different types may be assumed not to overlap.
    pub strict_aliasing: bool,
    /// Whether to describe the declarations for a debugger.
    pub describe: bool,
    /// Whether to add the hooks of [`mcc_ir::checks`]. They need `-O0` and `copy_parameters`.
    pub instruments: bool,
    /// Whether a structure that is a parameter is copied to a slot, like any other variable.
    pub copy_parameters: bool,
    /// Which warnings to give.
    pub warnings: Warnings,
    /// The names of the warnings that were to be errors, and that mcc does not look for.
    pub unchecked_warnings: Vec<String>,
    /// How many errors to show.
    pub most_errors: usize,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            quote_include_dirs: Vec::new(),
            include_dirs: Vec::new(),
            system_include_dirs: Vec::new(),
            macros: Vec::new(),
            first_includes: Vec::new(),
            lists_macros: false,
            is_assembly: false,
            macro_prefixes: Vec::new(),
            plain_words: Vec::new(),
            is_c23: false,
            rounding_math: false,
            thread_model: None,
            is_iso: false,
            trigraphs: false,
            builtins: true,
            visibility: Visibility::Default,
            shared_library: false,
            fp_contract: true,
            contracts_across_statements: true,
            fused_bits: 64,
            gnu_inline: false,
            signed_char: false,
            common: false,
            optimises: false,
            wrapv: false,
            strict_aliasing: true,
            describe: false,
            instruments: false,
            copy_parameters: false,
            warnings: Warnings::default(),
            unchecked_warnings: Vec::new(),
            most_errors: limits::ERRORS,
        }
    }
}
