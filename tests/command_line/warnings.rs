//! Flags, pragmas and attributes that decide whether a build gets a warning or fails.

use crate::support::Folder;

const UNUSED: &str = "int main(void) { int unused; return 0; }";
const NO_RETURN: &str = "int f(int x) { if (x) return 1; }";
const WRONG_POINTER: &str = "long *f(int *x) { return x; }";

#[test]
fn a_warning_is_chosen_by_name() {
    // The exit status is gcc's in every case.
    let cases = [
        (UNUSED, "-Wunused-variable", 0, true),
        (UNUSED, "-Wunused", 0, true),
        (UNUSED, "-Wall -Werror", 1, true),
        (UNUSED, "-Werror=all", 1, true),
        (UNUSED, "-Werror=unused-variable", 1, true),
        (UNUSED, "-Wno-unused-variable -Wall -Werror", 0, false),
        (UNUSED, "-Wall -Werror -Wno-unused", 0, false),
        (UNUSED, "-Wall -Werror -Wno-error=unused-variable", 0, true),
        (UNUSED, "-Wall -pedantic-errors", 0, true),
        (UNUSED, "-Wextra -Werror", 0, false),
        (NO_RETURN, "-Werror", 0, true),
        (NO_RETURN, "-Wall -Werror", 1, true),
        (NO_RETURN, "-Werror=return-type", 1, true),
        (NO_RETURN, "-Wno-return-type", 0, false),
        (WRONG_POINTER, "-Werror", 1, true),
        (WRONG_POINTER, "-pedantic-errors", 1, true),
        (WRONG_POINTER, "-Werror=incompatible-pointer-types", 1, true),
        (WRONG_POINTER, "-Werror=pointer-sign", 0, true),
    ];
    let folder = Folder::with(&[]);
    for (source, flags, status, says_something) in cases {
        let ended = folder.mcc_with_input(&format!("-c - {flags}"), source).exits_with(status);
        assert_eq!(ended.errors.contains("[-W"), says_something, "{flags}: {}", ended.errors);
    }
}

#[test]
fn a_check_that_mcc_lacks_is_reported_if_it_was_to_stop_the_build() {
    let folder = Folder::with(&[("f.c", UNUSED)]);
    folder.mcc("-c f.c -Werror=shadow").succeeds().says("does not check for `-Wshadow`");
    folder.mcc("-c f.c -Wshadow -Werror").succeeds().says("does not check for `-Wshadow`");
    folder.mcc("-c f.c -Werror=shadow -Werror=unknown-warning-option").exits_with(1);
    for flags in [
        "-Wshadow",
        "-Werror -Wno-shadow",
        "-Werror -Wshadow -Wno-error=shadow",
        "-Werror=implicit-function-declaration",
        "-Werror=shadow -Wno-unknown-warning-option",
    ] {
        folder.mcc(&format!("-c f.c {flags}")).stays_quiet();
    }
}

#[test]
fn only_the_calls_that_remain_get_the_message_of_an_attribute() {
    let declarations = r#"__attribute__((error("too " "large"))) void bad(void);
        void poor(void) __attribute__((warning("slow")));
        static inline void check(int size) { if (size > 8) bad(); }"#;
    let folder = Folder::with(&[]);
    let compile = |flags: &str, body: &str| {
        folder.mcc_with_input(&format!("-c - {flags}"), &format!("{declarations} void f(void) {{ {body} }}"))
    };
    compile("-O2", "check(4);").stays_quiet();
    compile("-O0", "if (0) bad();").stays_quiet();
    compile("-O2", "check(9);").exits_with(1).says("`bad` should not be called: too large");
    compile("-O2", "check(9);").says("inlined from here");
    compile("", "poor();").succeeds().says("slow [-Wattribute-warning]");
    compile("-Werror", "poor();").exits_with(1);
    compile("-Wno-attribute-warning", "poor();").stays_quiet();
}

#[test]
fn the_number_of_errors_can_be_limited() {
    let source: String = (0..30).map(|index| format!("int a{index} = missing{index};\n")).collect();
    let folder = Folder::with(&[("f.c", &source)]);
    let count =
        |flags: &str| folder.mcc(&format!("-c f.c {flags}")).exits_with(1).errors.matches("--> f.c").count();
    assert_eq!(["", "-fmax-errors=2", "-ferror-limit=0", "-Wfatal-errors"].map(count), [20, 2, 30, 1]);
}

#[test]
fn old_c_is_an_error_until_a_flag_allows_it() {
    let folder = Folder::with(&[]);
    for (name, source) in [
        ("implicit-int", "static x; int f(void) { return x; }"),
        ("implicit-function-declaration", "int f(void) { return g(); }"),
        ("int-conversion", "int f(char *p) { return p; }"),
        ("return-mismatch", "int f(void) { return; }"),
    ] {
        let compile = |flags: &str| folder.mcc_with_input(&format!("-c - {flags}"), source);
        compile("-w").exits_with(1);
        compile(&format!("-Wno-{name}")).stays_quiet();
        compile(&format!("-fpermissive -Werror={name}")).exits_with(1);
        for flags in ["-fpermissive", "-std=gnu89 -Wall", &format!("-Wno-error={name}")] {
            compile(flags).succeeds().says(&format!("[-W{name}]"));
        }
    }
    let guessed_wrongly = "int f(void) { return g(); } double g(void) { return 1; }";
    folder.mcc_with_input("-c - -std=gnu89", guessed_wrongly).exits_with(1).says("`g` is declared as");
}

#[test]
fn a_learners_mistakes_get_warnings_and_their_corrections_do_not() {
    let cases = [
        ("sizeof-array-argument", "int f(int a[9]) { return sizeof a; }", "sizeof a;", "sizeof *a;"),
        ("sign-compare", "int f(int i, unsigned n) { return i < n; }", "unsigned", "long"),
        ("parentheses", "int f(int n) { return n & 1 == 0; }", "n & 1", "(n & 1)"),
        ("parentheses", "int f(int k, int n) { return 0 < k < n; }", "k <", "k && k <"),
        ("bool-compare", "int f(int k) { return (0 < k) < 10; }", "10", "1"),
        (
            "misleading-indentation",
            "void f(int *n) {\n  if (*n)\n    n[1]++;\n    n[2]++;\n}",
            "    n[2]",
            "  n[2]",
        ),
        (
            "implicit-fallthrough",
            "void f(int *n) { switch (*n) { case 3: n[1]++; case 4: n[2]++; } }",
            " case 4",
            " /* fall through */ case 4",
        ),
        (
            "aggressive-loop-optimizations",
            "int a[10]; void f(void) { for (int i = 0; i <= 10; i++) a[i] = i; }",
            "<=",
            "<",
        ),
        (
            "stringop-overflow",
            "#include <string.h>\nchar b[4]; void f(void) { strcpy(b, \"four\"); }",
            "four",
            "two",
        ),
        (
            "stringop-overflow",
            "#include <string.h>\nchar b[4]; void f(void) { if (1) strcpy(b, \"four\"); }",
            "(1)",
            "(0)",
        ),
        ("sign-compare", "int abs(int); int f(int i, unsigned n) { return (i) < n; }", "(i)", "abs(i)"),
    ];
    let folder = Folder::with(&[]);
    for (name, source, wrong, right) in cases {
        folder.mcc_with_input("-c - -Wall -Wextra", source).succeeds().says(&format!("[-W{name}]"));
        folder.mcc_with_input("-c - -Wall -Wextra -Werror", &source.replace(wrong, right)).succeeds();
    }
}
