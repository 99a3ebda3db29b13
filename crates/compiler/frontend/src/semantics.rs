//! What the attribute `optimize` and `#pragma GCC optimize` say about the meaning of a function.
//!
//! They take gcc's `-f` and `-O` options. Most of those only tune the optimiser, and need nothing done.

/// The options that ask for a meaning or a protection that mcc cannot give to a single function.
const REFUSED: [&str; 20] = [
    "asynchronous-unwind-tables",
    "exceptions",
    "no-delete-null-pointer-checks",
    "no-omit-frame-pointer",
    "non-call-exceptions",
    "pack-struct",
    "patchable-function-entry",
    "rounding-math",
    "short-enums",
    "signaling-nans",
    "single-precision-constant",
    "stack-clash-protection",
    "stack-protector",
    "stack-protector-all",
    "stack-protector-strong",
    "trapv",
    "trivial-auto-var-init",
    "unwind-tables",
    "wrapv-pointer",
    "zero-call-used-regs",
];

/// Where a function departs from the [`Options`](crate::Options) of the same names.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Semantics {
    pub wrapv: Option<bool>,
    pub strict_aliasing: Option<bool>,
    pub fp_contract: Option<bool>,
}

impl Semantics {
    /// Reads arguments such as `"-fwrapv,O2"` or `0`. Fails with the first option that is refused.
    pub fn parse<'t>(arguments: impl IntoIterator<Item = &'t str>) -> Result<Semantics, &'t str> {
        let mut semantics = Semantics::default();
        for written in arguments.into_iter().flat_map(|argument| argument.split(',')).map(str::trim) {
            let option = written.strip_prefix("-f").or(written.strip_prefix('-')).unwrap_or(written);
            match option {
                "wrapv" | "no-strict-overflow" => semantics.wrapv = Some(true),
                "no-wrapv" | "strict-overflow" => semantics.wrapv = Some(false),
                "strict-aliasing" => semantics.strict_aliasing = Some(true),
                "no-strict-aliasing" => semantics.strict_aliasing = Some(false),
                "fp-contract=off" => semantics.fp_contract = Some(false),
                "fp-contract=on" | "fp-contract=fast" => semantics.fp_contract = Some(true),
                // gcc uses neither licence below -O2, and programs lower the level to rely on that.
                "O0" | "O1" | "O" | "Og" | "0" | "1" => {
                    semantics.strict_aliasing.get_or_insert(false);
                    semantics.fp_contract.get_or_insert(false);
                }
                _ if REFUSED.contains(&option.split('=').next().unwrap_or(option)) => return Err(written),
                _ => {}
            }
        }
        Ok(semantics)
    }

    /// These choices, and those of `earlier` where these make none.
    pub fn or(self, earlier: Semantics) -> Semantics {
        Semantics {
            wrapv: self.wrapv.or(earlier.wrapv),
            strict_aliasing: self.strict_aliasing.or(earlier.strict_aliasing),
            fp_contract: self.fp_contract.or(earlier.fp_contract),
        }
    }
}

/// Whether an argument of `target(…)` names a whole architecture, and so may forbid instructions that
/// `-march=` allows. Any other only permits more of them, or tunes.
pub fn replaces_architecture(argument: &str) -> bool {
    argument.contains("arch=rv")
}
