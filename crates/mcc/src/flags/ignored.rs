//! The flags that mcc does not apply: those that need nothing done, and those that it refuses.
//!
//! In a pattern, `*` stands for any ending.

use super::is_among;
use crate::{Error, Result};

/// The flags that need nothing done, and why.
pub(crate) const IGNORED: &[(&str, &str)] = &[
    ("-pipe", "mcc makes no temporary files between its stages"),
    (
        "-fno-common -funsigned-char -fno-signed-char -fsigned-bitfields -fno-short-enums -mlittle-endian \
         -fno-fast-math -fplt",
        "it asks for what always holds",
    ),
    ("-fexcess-precision=*", "RISC-V computes each type in its own precision"),
    (
        "-fno-stack-protector -fno-ident -mno-save-restore -fno-tree-vectorize -fno-vectorize -fno-slp-vectorize",
        "it turns off what mcc never does",
    ),
    (
        "-ffast-math -fno-math-errno -fno-trapping-math -ffinite-math-only -mno-strict-align -ftree-vectorize \
         -finline-functions",
        "it permits an optimisation, which a compiler need not make",
    ),
    (
        "-falign-functions -falign-loops -falign-jumps -falign-labels",
        "without a number it leaves the alignment to the compiler",
    ),
    ("-fno-plt", "a call reaches the same function through the PLT"),
    ("-ffat-lto-objects -fno-fat-lto-objects", "an object always holds machine code, which any link can use"),
    ("-fdiagnostics-* -fmessage-length=*", "it only arranges messages for a person to read"),
    (
        "-gz -gz=* -gsplit-dwarf* -gdwarf32 -gdwarf64 -gstrict-dwarf -gpubnames -ggnu-pubnames \
         -gas-loc* -gsimple-template-names -gmodules",
        "it only changes how debug information is stored, and a debugger reads mcc's as it is",
    ),
    (
        "-gno-* -gcolumn-info -grecord-* -gstatement-frontiers -gvariable-location-views* -ginline-points \
         -gdescribe-dies -ginline-line-tables -ginternal-reset-location-views",
        "it permits or declines a detail of debug information that no debugger needs",
    ),
];

/// The flags that mcc cannot honour, and why. The first row that fits is used.
const REFUSED: &[(&str, &str)] = &[
    ("-shared -dynamiclib", "it builds only objects and static executables"),
    ("-pthread -fopenmp*", "MC has no threads"),
    ("-fsigned-char -fno-unsigned-char", "`char` is unsigned on RISC-V; write `signed char`"),
    ("-fshort-enums -fshort-wchar -fpack-struct* -m32", "it lays out types only as the LP64D ABI does"),
    ("-fcommon", "define each variable in one file, and declare it `extern` in the others"),
    ("-fsanitize* -ftrapv -fstack-protector* -fprofile* --coverage -pg", "it does not instrument code"),
    ("-imacros", "use `-include`"),
    ("-Xlinker -Xassembler -Xpreprocessor", "it runs no other tools"),
    ("-g*", "it writes debug information only as DWARF, under `-g` or `-g1`"),
    ("-f* -m*", "ignoring it might change what the program does"),
];

/// Whether `word`, which is not a flag that mcc applies, is one that it ignores. Fails if it is refused.
pub(super) fn is_ignored(word: &str) -> Result<bool> {
    if IGNORED.iter().any(|(patterns, _)| is_among(patterns, word)) {
        return Ok(true);
    }
    match REFUSED.iter().find(|(patterns, _)| is_among(patterns, word)) {
        Some((_, reason)) => Err(Error::usage(format_args!("mcc does not support `{word}`: {reason}"))),
        None => Ok(false),
    }
}
