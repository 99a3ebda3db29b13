//! The warnings by name, and which of them are given or are errors.
//!
//! The names are gcc's. Where gcc has none they are clang's, and failing that mcc's own.

use mcc_source::{Diagnostic, Span};

mcc_ir::named_enum! {
    /// A kind of warning.
    Warning {
        Address = "address",
        AggressiveLoopOptimizations = "aggressive-loop-optimizations",
        ArrayBounds = "array-bounds",
        AttributeWarning = "attribute-warning",
        Attributes = "attributes",
        BoolCompare = "bool-compare",
        BracesAroundScalar = "many-braces-around-scalar-init",
        CompareDistinctPointerTypes = "compare-distinct-pointer-types",
        CoverageMismatch = "coverage-mismatch",
        Cpp = "cpp",
        DeprecatedNonPrototype = "deprecated-non-prototype",
        DiscardedQualifiers = "discarded-qualifiers",
        DivisionByZero = "div-by-zero",
        EmptyBody = "empty-body",
        EmptyCaseRange = "empty-case-range",
        EmptyDeclaration = "empty-declaration",
        ExcessInitialisers = "excess-initializers",
        ExtraTokens = "extra-tokens",
        Format = "format",
        ImplicitFallthrough = "implicit-fallthrough",
        ImplicitFunctionDeclaration = "implicit-function-declaration",
        ImplicitInt = "implicit-int",
        ImplicitlyUnsignedLiteral = "implicitly-unsigned-literal",
        IncompatiblePointerTypes = "incompatible-pointer-types",
        IntConversion = "int-conversion",
        MacroRedefined = "macro-redefined",
        Main = "main",
        MisleadingIndentation = "misleading-indentation",
        Multichar = "multichar",
        OldStyleDefinition = "old-style-definition",
        Overflow = "overflow",
        Parentheses = "parentheses",
        Pedantic = "pedantic",
        PointerArithmetic = "pointer-arith",
        PointerSign = "pointer-sign",
        PointerTypeMismatch = "pointer-type-mismatch",
        Pragmas = "pragmas",
        ReturnLocalAddress = "return-local-addr",
        ReturnMismatch = "return-mismatch",
        ReturnType = "return-type",
        ShiftCountNegative = "shift-count-negative",
        ShiftCountOverflow = "shift-count-overflow",
        SignCompare = "sign-compare",
        SizeofArrayArgument = "sizeof-array-argument",
        StringopOverflow = "stringop-overflow",
        TentativeArray = "tentative-definition-array",
        UndefinedInternal = "undefined-internal",
        Uninitialised = "uninitialized",
        UnknownEscapeSequence = "unknown-escape-sequence",
        UnknownPragmas = "unknown-pragmas",
        UnknownWarningOption = "unknown-warning-option",
        UnusedFunction = "unused-function",
        UnusedLabel = "unused-label",
        UnusedValue = "unused-value",
        UnusedVariable = "unused-variable",
        Varargs = "varargs",
        Visibility = "visibility",
    }
}

/// When a warning is given, if no option names it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Given {
    Always,
    /// Always, though gcc waits to be asked. So that `-Werror` passes what it passes in gcc, this is
    /// an error only once it has been asked for.
    AsAdvice,
    WhenAsked,
}

impl Warning {
    fn given(self) -> Given {
        use Warning::*;
        match self {
            Address
            | AggressiveLoopOptimizations
            | ArrayBounds
            | BoolCompare
            | MisleadingIndentation
            | StringopOverflow
            | EmptyBody
            | Format
            | Main
            | Parentheses
            | PointerArithmetic
            | PointerSign
            | ReturnType
            | UnusedLabel
            | UnusedValue => Given::AsAdvice,
            ImplicitFallthrough | SignCompare | OldStyleDefinition | Pedantic | Uninitialised
            | UnknownPragmas | UnusedFunction | UnusedVariable => Given::WhenAsked,
            _ => Given::Always,
        }
    }

    /// Whether `-Wall` asks for it.
    fn is_in_all(self) -> bool {
        use Warning::*;
        (self.given() != Given::Always || self.is_implicit())
            && !matches!(
                self,
                EmptyBody
                    | ImplicitFallthrough
                    | OldStyleDefinition
                    | Pedantic
                    | PointerArithmetic
                    | SignCompare
                    | UnknownPragmas
            )
    }

    /// Whether `-Wimplicit` asks for it.
    fn is_implicit(self) -> bool {
        matches!(self, Warning::ImplicitInt | Warning::ImplicitFunctionDeclaration)
    }

    /// Whether `-Wextra` asks for it.
    fn is_in_extra(self) -> bool {
        use Warning::*;
        matches!(self, EmptyBody | ImplicitFallthrough | SignCompare | Uninitialised)
    }

    /// Whether `-Wunused` asks for it.
    fn is_in_unused(self) -> bool {
        self.name().starts_with("unused-")
    }

    /// Whether it is about something that ISO C forbids.
    fn breaks_standard(self) -> bool {
        use Warning::*;
        matches!(
            self,
            BracesAroundScalar
                | CompareDistinctPointerTypes
                | DiscardedQualifiers
                | EmptyDeclaration
                | ExcessInitialisers
                | ExtraTokens
                | ImplicitlyUnsignedLiteral
                | IncompatiblePointerTypes
                | MacroRedefined
                | Pedantic
                | PointerArithmetic
                | PointerSign
                | PointerTypeMismatch
                | UndefinedInternal
                | UnknownEscapeSequence
        )
    }
}

/// The warnings that `name` stands for: one, a group, or none that mcc has.
fn named(name: &str) -> Vec<Warning> {
    let is_named = |warning: &Warning| match name {
        "all" => warning.is_in_all(),
        "extra" => warning.is_in_extra(),
        "unused" => warning.is_in_unused(),
        "implicit" => warning.is_implicit(),
        _ => warning.name() == name,
    };
    Warning::ALL.iter().copied().filter(is_named).collect()
}

/// For each warning: yes, no, or not said.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Choices {
    said: u64,
    yes: u64,
}

const _: () = assert!(Warning::ALL.len() <= u64::BITS as usize);

impl Choices {
    fn get(self, warning: Warning) -> Option<bool> {
        let bit = 1 << warning as u32;
        (self.said & bit != 0).then_some(self.yes & bit != 0)
    }

    fn set(&mut self, warning: Warning, choice: bool) {
        let bit = 1 << warning as u32;
        self.said |= bit;
        self.yes = if choice { self.yes | bit } else { self.yes & !bit };
    }
}

/// Which warnings to give. What is said of one warning by name outranks what is said of its group.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Warnings {
    /// `-w`: none at all.
    pub silent: bool,
    /// `-Wall`: also unused and uninitialised variables, and the like.
    pub all: bool,
    /// `-Wextra`
    pub extra: bool,
    /// `-Wunused` or `-Wno-unused`, which outrank `-Wall`.
    pub unused: Option<bool>,
    /// `-pedantic`: also extensions to C11.
    pub pedantic: bool,
    /// `-pedantic-errors`: what ISO C forbids is an error.
    pub pedantic_errors: bool,
    /// `-fpermissive`: what C has not allowed since 1999 is only a warning.
    pub permissive: bool,
    /// `-std=gnu89`: the same, and implicit types need no warning either.
    pub before_c99: bool,
    /// `-Werror`: warnings are errors.
    pub as_errors: bool,
    /// `-WNAME` and `-Wno-NAME`.
    pub enabled: Choices,
    /// `-Werror=NAME` and `-Wno-error=NAME`.
    pub errors: Choices,
}

impl Warnings {
    /// `-WNAME`, or `-Wno-NAME` if not `is_on`. A name may end in a level, as `format=2` does.
    pub fn enable(&mut self, name: &str, is_on: bool) {
        let (name, level) = name.split_once('=').unwrap_or((name, ""));
        let is_on = is_on && level != "0";
        match name {
            "all" => self.all = is_on,
            "extra" => self.extra = is_on,
            "unused" => self.unused = Some(is_on),
            "pedantic" => self.pedantic = is_on,
            _ => {
                for warning in named(name) {
                    self.enabled.set(warning, is_on);
                }
            }
        }
    }

    /// `-Werror=NAME`, which also turns the warning on, or `-Wno-error=NAME` if not `is_error`.
    pub fn make_error(&mut self, name: &str, is_error: bool) {
        if is_error {
            self.enable(name, true);
        }
        for warning in named(without_level(name)) {
            self.errors.set(warning, is_error);
        }
    }

    /// `#pragma GCC diagnostic ignored`, which unlike a flag outranks all that came before it.
    pub(crate) fn ignore(&mut self, name: &str) {
        for warning in named(without_level(name)) {
            self.enabled.set(warning, false);
        }
    }

    /// `#pragma GCC diagnostic warning`, or `error` if `is_error`.
    pub(crate) fn insist(&mut self, name: &str, is_error: bool) {
        for warning in named(without_level(name)) {
            self.enabled.set(warning, true);
            self.errors.set(warning, is_error);
        }
    }

    /// Whether mcc looks for what the warning `name` is about.
    pub fn checks(name: &str) -> bool {
        !named(without_level(name)).is_empty()
    }

    /// Whether `warning`, which is otherwise an error, has been made a warning or turned off.
    pub(crate) fn tolerates(self, warning: Warning) -> bool {
        self.permissive
            || self.before_c99
            || self.errors.get(warning) == Some(false)
            || self.enabled.get(warning) == Some(false)
    }

    /// Says that the warnings `names`, if there are any, cannot stop this build as they were meant to.
    pub(crate) fn unchecked(self, span: Span, names: &[String]) -> Option<Diagnostic> {
        if names.is_empty() {
            return None;
        }
        let list = names.iter().map(|name| format!("`-W{name}`")).collect::<Vec<_>>().join(", ");
        let message = format!("mcc does not check for {list}, so `-Werror` cannot act on that");
        // A bare `-Werror` is about the program, and this is not.
        Warnings { as_errors: false, ..self }
            .apply(Warning::UnknownWarningOption, Diagnostic::warning(span, message))
    }

    /// Whether the options turn `warning` on or off, if they say anything of it.
    fn asked_for(self, warning: Warning) -> Option<bool> {
        let by_group = (self.all && warning.is_in_all())
            || (self.extra && warning.is_in_extra())
            || (self.pedantic && warning.breaks_standard());
        let as_unused = self.unused.filter(|_| warning.is_in_unused());
        self.enabled.get(warning).or(as_unused).or(by_group.then_some(true))
    }

    /// Whether `warning` is given.
    pub fn gives(self, warning: Warning) -> bool {
        let is_usual = warning.given() != Given::WhenAsked && !(self.before_c99 && warning.is_implicit());
        !self.silent && self.asked_for(warning).unwrap_or(is_usual)
    }

    /// What to report for `diagnostic`, which is of the kind `warning`: nothing, a warning or an error.
    pub fn apply(self, warning: Warning, mut diagnostic: Diagnostic) -> Option<Diagnostic> {
        if !self.gives(warning) {
            return None;
        }
        diagnostic.message += &format!(" [-W{warning}]");
        let is_only_advice = warning.given() == Given::AsAdvice && self.asked_for(warning).is_none();
        let by_default =
            (self.as_errors && !is_only_advice) || (self.pedantic_errors && warning.breaks_standard());
        Some(if self.errors.get(warning).unwrap_or(by_default) { diagnostic.promoted() } else { diagnostic })
    }
}

fn without_level(name: &str) -> &str {
    name.split_once('=').map_or(name, |(name, _)| name)
}
