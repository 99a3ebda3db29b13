//! What each attribute means. One that gcc knows is obeyed, is listed in [`IGNORED_ATTRIBUTES`], or is
//! refused. Any other gets a warning.

use super::ast::Modifier;
use crate::literal;
use crate::semantics::{Semantics, replaces_architecture};
use crate::session::Session;
use crate::token::{Kind, Token};
use crate::types::{Integer, Qualifiers, Type};
use crate::warnings::Warning;
use mcc_ir::Visibility;
use mcc_source::Span;

const WITHOUT_ARGUMENTS: [(&str, Modifier); 12] = [
    ("packed", Modifier::Packed),
    ("noinline", Modifier::NoInline),
    ("noipa", Modifier::NoInline),
    ("always_inline", Modifier::AlwaysInline),
    ("noreturn", Modifier::NoReturn),
    ("unused", Modifier::Unused),
    ("used", Modifier::Used),
    ("externally_visible", Modifier::Used),
    ("gnu_inline", Modifier::GnuInline),
    ("weak", Modifier::Weak),
    ("returns_twice", Modifier::ReturnsTwice),
    ("may_alias", Modifier::Qualifier(Qualifiers::MAY_ALIAS)),
];

const WITH_ARGUMENTS: [&str; 6] = ["aligned", "error", "mode", "optimize", "visibility", "warning"];

/// The attributes that need nothing done, and why.
pub const IGNORED_ATTRIBUTES: &[(&[&str], &str)] = &[
    (
        &[
            "access",
            "alloc_align",
            "alloc_size",
            "assume_aligned",
            "const",
            "leaf",
            "malloc",
            "nonnull",
            "nothrow",
            "pure",
            "returns_nonnull",
        ],
        "it is a promise, which a compiler need not use",
    ),
    (&["cold", "flatten", "hot", "noclone"], "it only tunes the optimiser"),
    (
        &["target"],
        "it only tunes, or permits more instructions; one that names a whole architecture is refused",
    ),
    (
        &[
            "deprecated",
            "designated_init",
            "fallthrough",
            "format",
            "format_arg",
            "nonstring",
            "sentinel",
            "warn_unused_result",
        ],
        "it only steers a warning that mcc does not give",
    ),
    (
        &["no_instrument_function", "no_sanitize", "no_sanitize_address", "no_stack_protector"],
        "it turns off what mcc never adds",
    ),
    (&["gcc_struct", "nocommon"], "it asks for what always holds"),
    (
        &["cdecl", "fastcall", "stdcall"],
        "it chooses a calling convention of x86, and means nothing on RISC-V",
    ),
    (&["artificial"], "it is about the frames of inlined calls, which mcc does not describe to a debugger"),
];

/// Attributes that change a program's meaning in a way that mcc does not implement.
const REFUSED: [&str; 13] = [
    "alias",
    "cleanup",
    "common",
    "constructor",
    "destructor",
    "ifunc",
    "interrupt",
    "ms_struct",
    "naked",
    "scalar_storage_order",
    "section",
    "transparent_union",
    "weakref",
];

/// `name` without the underscores of the `__name__` spelling.
pub fn bare(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name)
}

fn without_arguments(name: &str) -> Option<Modifier> {
    WITHOUT_ARGUMENTS.into_iter().find(|row| row.0 == name).map(|row| row.1)
}

fn is_ignored(name: &str) -> bool {
    IGNORED_ATTRIBUTES.iter().any(|row| row.0.contains(&name))
}

/// Whether mcc accepts the attribute `name`.
pub fn is_known_attribute(name: &str) -> bool {
    let name = bare(name);
    WITH_ARGUMENTS.contains(&name) || without_arguments(name).is_some() || is_ignored(name)
}

/// What the attribute `name`, which is not `aligned`, says of a declaration. Reports one that is wrong.
pub fn meaning(name: &str, arguments: &[Token], span: Span, session: &mut Session<'_>) -> Option<Modifier> {
    match name {
        _ if let Some(modifier) = without_arguments(name) => return Some(modifier),
        "visibility" => {
            if let [word] = &texts(arguments, session)[..]
                && let Some(visibility) = Visibility::from_name(word)
            {
                return Some(Modifier::Visibility(visibility));
            }
            session.error(span, "`visibility` takes \"default\", \"protected\", \"hidden\" or \"internal\"");
        }
        "mode" => {
            let mode = texts(arguments, session).concat();
            match type_of_mode(bare(&mode)) {
                Some(ty) => return Some(Modifier::Mode(ty)),
                None => session.refuse(span, &format!("the machine mode `{mode}`"), "name an ordinary type"),
            }
        }
        "optimize" => match Semantics::parse(texts(arguments, session).iter().map(String::as_str)) {
            // Options that only tune leave nothing to say.
            Ok(semantics) => {
                return (semantics != Semantics::default()).then_some(Modifier::Optimize(semantics));
            }
            Err(option) => session.refuse_optimize(span, option),
        },
        "error" | "warning" => {
            let message = texts(arguments, session).concat();
            let message = session.names.intern(message.as_bytes());
            return Some(if name == "error" {
                Modifier::CallError(message)
            } else {
                Modifier::CallWarning(message)
            });
        }
        "target" if texts(arguments, session).iter().any(|text| replaces_architecture(text)) => {
            session.refuse(span, "the attribute `target` with a whole architecture", "use `-march=`");
        }
        _ if is_ignored(name) => {}
        _ if name.contains("vector") => {
            session.refuse(span, &format!("vector types (`{name}`)"), "use an array and a loop");
        }
        _ if REFUSED.contains(&name) => {
            let help = "ignoring it would change the program's meaning, so the code must do without it";
            session.refuse(span, &format!("the attribute `{name}`"), help);
        }
        _ => warn_of_unknown(name, span, session),
    }
    None
}

pub fn warn_of_unknown(name: &str, span: Span, session: &mut Session<'_>) {
    session.warning(Warning::Attributes, span, format!("the attribute `{name}` is unknown, and is ignored"));
}

/// The type that has one of gcc's machine modes.
fn type_of_mode(mode: &str) -> Option<Type> {
    Some(match mode {
        "QI" | "byte" => Type::integer(Integer::SignedChar),
        "HI" => Type::integer(Integer::Short),
        "SI" => Type::INT,
        "DI" | "word" | "pointer" | "unwind_word" => Type::LONG,
        "SF" => Type::FLOAT,
        "DF" => Type::DOUBLE,
        "TF" => Type::LONG_DOUBLE,
        _ => return None,
    })
}

/// The GNU name of the attribute that C23 writes `[[name]]`, if it has one.
pub fn standard_name(name: &str) -> Option<&str> {
    match bare(name) {
        "maybe_unused" => Some("unused"),
        "nodiscard" => Some("warn_unused_result"),
        "noreturn" | "_Noreturn" => Some("noreturn"),
        "reproducible" | "unsequenced" => Some("pure"),
        name @ ("deprecated" | "fallthrough") => Some(name),
        _ => None,
    }
}

/// The text of each argument, with adjacent string literals joined.
fn texts(arguments: &[Token], session: &Session<'_>) -> Vec<String> {
    let mut texts = Vec::new();
    for argument in arguments.split(|token| token.kind == Kind::Comma) {
        let mut text = Vec::new();
        for token in argument {
            let spelling = session.names.bytes(token.name);
            match token.kind {
                Kind::OpenParen | Kind::CloseParen => {}
                Kind::String => text.extend_from_slice(literal::quoted_part(spelling)),
                _ => text.extend_from_slice(spelling),
            }
        }
        texts.push(String::from_utf8_lossy(&text).into_owned());
    }
    texts
}
