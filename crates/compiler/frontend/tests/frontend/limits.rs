//! Large programs are accepted, and those past a limit are refused by its name.

use crate::{assert_contains, compile, options, run};
use mcc_frontend::limits;

/// Functions whose trees are `depth` levels deep, in each way that needs no brackets.
fn deep_functions(depth: usize) -> Vec<String> {
    let shapes = [
        ("return a", " + a", ";"),
        ("return a", " && a", ";"),
        ("return ", "a = ", "a;"),
        ("return ", "a ? 1 : ", "a;"),
        ("return ", "(char)", "a;"),
        ("return p", "->next", "->value;"),
        ("return (*", "*", "f)(a, p);"),
        ("", "if (a) a++; else ", "; return a;"),
        ("", "while (a) ", "; return a;"),
    ];
    let start = "struct S { struct S *next; int value; }; int f(int a, struct S *p)";
    shapes.map(|(before, link, after)| format!("{start} {{ {before}{}{after} }}", link.repeat(depth))).into()
}

#[test]
fn trees_just_under_the_limit_fit_the_stack() {
    for source in deep_functions(limits::TREE_DEPTH - 10) {
        assert_eq!(compile(&source).clean().functions.len(), 1);
        assert!(
            run(mcc_frontend::dump_ast, &[("t.c", source.as_bytes())], &options()).clean().contains("return")
        );
    }
}

#[test]
fn deeper_trees_are_refused() {
    for source in deep_functions(limits::TREE_DEPTH + 10) {
        assert_contains(&compile(&source).messages, &["nested too deeply"], &source[..100]);
    }
}

#[test]
fn each_limit_has_a_message() {
    let doubling: String = (0..40).map(|n| format!("#define M{} M{n} M{n}\n", n + 1)).collect();
    let nested = |open: &str, close: &str| format!("{}1{}", open.repeat(5000), close.repeat(5000));
    for (source, message) in [
        (format!("int x = {};", nested("(", ")")), "brackets are nested too deeply"),
        (format!("#if {}\n#endif", nested("(", ")")), "condition is nested too deeply"),
        (
            format!("#define f(x) x\n{}1{}", "f(".repeat(1100), ")".repeat(1100)),
            "macro calls are nested too deeply",
        ),
        (format!("#define M0\n{doubling}M40"), "macros expand to too many tokens"),
        (
            format!("#define j(x) x##x\n#define f(x) j(x)\n{}a{}", "f(".repeat(40), ")".repeat(40)),
            "too many bytes",
        ),
        (format!("int {}x;", "*".repeat(5000)), "type is nested too deeply"),
        ("#include \"t.c\"".into(), "headers are nested too deeply"),
        ("char a[1L << 31];".into(), "`a` has too many bytes"),
        (
            "struct s { char a[1L << 61]; } *p; void g(); void f(void) { g(*p); }".into(),
            "value has too many bytes",
        ),
        ("struct s { char a[1L << 61]; } g(void); void f(void) { g(); }".into(), "call has too many bytes"),
        ("extern long a[1L << 40][1L << 40];".into(), "type has too many bytes"),
        ("char a[1 << 30] = { [0 ... 1 << 29] = 1 };".into(), "too many values"),
        ("char a[1 << 30] = { [1 << 29] = 1 };".into(), "too many initialised bytes"),
        ("int a = b;".repeat(100), "too many errors"),
    ] {
        assert_contains(&compile(&source).messages, &[message], &source[..source.len().min(100)]);
    }
}

#[test]
fn zeros_take_no_room() {
    let module = compile("char a[1 << 30], b[1 << 30] = { 1, [1 << 29] = 0 };").clean();
    assert_eq!(
        module.data.iter().map(|data| (data.size, data.bytes.len())).collect::<Vec<_>>(),
        [(1 << 30, 0), (1 << 30, 1)]
    );
}
