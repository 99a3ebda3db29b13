//! Pragmas and attributes: each is obeyed where it is in force, ignored for a reason, or refused by name.

use crate::{assert_contains, compile, compile_with, options, run};
use mcc_frontend::{IGNORED_ATTRIBUTES, IGNORED_PRAGMAS, Options, preprocess};
use mcc_ir::{Op, text::print};

const FUNCTION: &str = "int f(int *p, int n) { while (n--) *p++ = n; return *p; }";

/// For each function of `source`, how many fused operations it has.
fn fused(source: &str) -> Vec<usize> {
    let module = compile(source).clean();
    module.functions.iter().map(|it| it.insts().filter(|&inst| it[inst].op == Op::Fma).count()).collect()
}

#[test]
fn each_ignored_pragma_has_a_reason_and_changes_nothing() {
    let mut options = options();
    options.warnings.enable("unknown-pragmas", true);
    let plain = print(&compile(FUNCTION).clean());
    for (pragmas, reason) in IGNORED_PRAGMAS {
        assert!(!reason.is_empty());
        for pragma in *pragmas {
            let module = compile_with(format!("#pragma {pragma}\n{FUNCTION}"), &options).clean();
            assert_eq!(print(&module), plain, "{pragma}");
        }
    }
    compile("#pragma warning(disable: 4996)").clean();
    assert_contains(&compile_with("#pragma warning(pop)", &options).messages, &["[-Wunknown-pragmas]"], "");
}

#[test]
fn each_ignored_attribute_has_a_reason_and_changes_nothing() {
    let plain = print(&compile(FUNCTION).clean());
    for (names, reason) in IGNORED_ATTRIBUTES {
        assert!(!reason.is_empty());
        for name in *names {
            assert_eq!(
                print(&compile(format!("__attribute__(({name})) {FUNCTION}")).clean()),
                plain,
                "{name}"
            );
        }
    }
}

#[test]
fn what_cannot_be_obeyed_is_refused_by_name() {
    let cases = [
        ("#pragma scalar_storage_order big-endian", "`#pragma scalar_storage_order`"),
        (
            "struct __attribute__((scalar_storage_order(\"big-endian\"))) S { int n; };",
            "`scalar_storage_order`",
        ),
        ("#pragma redefine_extname a b", "`#pragma redefine_extname`"),
        ("#pragma weak f", "`#pragma weak`"),
        ("#pragma STDC FENV_ROUND FE_UPWARD", "`#pragma STDC FENV_ROUND`"),
        ("#pragma GCC optimize(\"O2\", \"-ftrapv\")", "`optimize(\"-ftrapv\")`"),
        ("void f(void) __attribute__((optimize(\"pack-struct=2\")));", "`optimize(\"pack-struct=2\")`"),
        ("void f(void) __attribute__((target(\"arch=rv64imac\")));", "`target`"),
        ("void f(void) __attribute__((visibility(1)));", "`visibility` takes"),
        ("#pragma GCC poison gets\nchar *gets(char *);", "forbidden `gets`"),
        ("#pragma GCC poison gets\n#define READ gets\n", "forbidden `gets`"),
        ("#pragma GCC poison OLD\n#ifdef OLD\n#endif\n", "forbidden `OLD`"),
        ("#pragma GCC error \"stop\"", "stop"),
    ];
    for (source, text) in cases {
        let outcome = compile(source);
        assert!(outcome.result.is_none(), "{source}");
        assert_contains(&outcome.messages, &[text], source);
    }
}

#[test]
fn a_malformed_pragma_gets_a_warning() {
    for pragma in [
        "STDC FP_CONTRACT",
        "GCC visibility pop",
        "GCC visibility push(x)",
        "GCC diagnostic ignored",
        "GCC pop_options",
    ] {
        assert_contains(&compile(format!("#pragma {pragma}")).messages, &["[-Wpragmas]"], pragma);
    }
}

#[test]
fn contraction_follows_the_scope_of_its_pragma() {
    let source = r#"double x;
        #define EXACTLY(statement) { _Pragma("STDC FP_CONTRACT OFF") statement; }
        void block(void) { EXACTLY(x = x * x + 1) x = x * x + 2; }
        #pragma STDC FP_CONTRACT OFF
        void off(void) { x = x * x + 1; }
        void on_inside(void) {
            #pragma STDC FP_CONTRACT ON
            { x = x * x + 1; } x += x * x;
        }
        void off_again(void) { x = x * x + 1; }
        #pragma STDC FP_CONTRACT DEFAULT
        void by_default(void) { x = x * x + 1; }"#;
    assert_eq!(fused(source), [1, 0, 2, 0, 1]);
}

#[test]
fn optimize_lasts_until_its_options_are_popped() {
    let source = r#"double x;
        #pragma GCC push_options
        #pragma GCC optimize "fp-contract=off"
        void off(void) { x = x * x + 1; }
        __attribute__((optimize("fp-contract=fast"))) void own(void) { x = x * x + 1; }
        #pragma GCC pop_options
        void on(void) { x = x * x + 1; }"#;
    assert_eq!(fused(source), [0, 1, 1]);
}

#[test]
fn diagnostic_pragmas_hold_from_their_place_on() {
    let header = b"#pragma GCC diagnostic push\n#pragma GCC diagnostic ignored \"-Wunused\"\n";
    let source = br#"void a(void) { int before; }
        #include "quiet.h"
        void b(void) { int silenced; }
        #pragma GCC diagnostic error "-Wunused-variable"
        void c(void) { int fatal; }
        #pragma GCC diagnostic pop
        #define QUIETLY(text) _Pragma("GCC diagnostic push") \
            _Pragma("GCC diagnostic ignored \"-Wunused-variable\"") text _Pragma("GCC diagnostic pop")
        void d(void) { QUIETLY(int argument;) int after; }
        #pragma GCC diagnostic ignored "-Wcpp"
        #warning unseen"#;
    let messages = run(mcc_frontend::compile, &[("t.c", source), ("quiet.h", header)], &options()).messages;
    let titles: Vec<_> = messages.lines().filter(|line| line.contains("[-W")).collect();
    let title = |kind, name| format!("{kind}: the variable `{name}` is never used [-Wunused-variable]");
    assert_eq!(titles, [title("warning", "before"), title("error", "fatal"), title("warning", "after")]);
}

#[test]
fn a_header_can_call_itself_a_system_header() {
    let header = b"#pragma GCC system_header\nlong *f(int *p) { return p; }";
    run(mcc_frontend::compile, &[("t.c", b"#include \"h.h\""), ("h.h", header)], &options()).clean();
}

#[test]
fn a_message_is_shown_and_is_never_an_error() {
    let mut options = options();
    options.warnings.as_errors = true;
    let outcome = compile_with("#define WHO \"you\"\n#pragma message(\"for \" WHO)", &options);
    assert!(outcome.result.is_some());
    assert_contains(&outcome.messages, &["#pragma message: for you"], "");
}

#[test]
fn preprocessed_text_keeps_its_pragmas_and_compiles_to_the_same_program() {
    let source = r#"#pragma omp parallel
        #pragma pack(1)
        struct S { char c; int n; } s;
        #pragma GCC visibility push(hidden)
        #pragma GCC optimize("wrapv")
        #pragma GCC diagnostic ignored "-Wunused-variable"
        double f(double x) { _Pragma("STDC FP_CONTRACT OFF") int unused; return x * x + (s.n + 1); }"#;
    let text = run(preprocess, &[("t.c", source.as_bytes())], &Options::default()).clean();
    assert_contains(&String::from_utf8_lossy(&text), &["\n#pragma omp parallel\n"], source);
    let direct = print(&compile(source).clean());
    assert!(direct.contains("@f hidden") && !direct.contains("fma") && !direct.contains("nsw"), "{direct}");
    assert_eq!(print(&compile(text).clean()), direct);
}
