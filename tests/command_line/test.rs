//! `mcc test`.

use crate::support::{Folder, HELLO};

const ECHO: &str = r#"#include <stdio.h>
    int main(int argc, char **argv) { printf("%s %c %d\n", argv[1], getchar(), VALUE); return argc; }"#;

#[test]
fn companions_say_how_to_build_and_run() {
    let folder = Folder::with(&[
        ("t/echo.c", ECHO),
        ("t/echo.out", "a b x 7\n"),
        ("t/echo.in", "x"),
        ("t/echo.args", "'a b' c\r\n"),
        ("t/echo.status", "\u{feff}3\r\n"),
        ("t/echo.flags", "-DVALUE=7\n"),
        ("t/deep/abort.mc", "#include <stdlib.h>\nint main(void) { abort(); }"),
        ("t/deep/abort.status", "134"),
        ("t/many/main.c", "#include <one.h>\n#include <two.h>\nint main(void) { puts(word); }"),
        ("t/many/word.mc", "char word[] = \"many\";"),
        ("t/many/one.h", "#include <stdio.h>"),
        ("t/many/include/two.h", "extern char word[];"),
        ("t/many/flags", "-Iinclude"),
        ("t/many/expected.out", "many\n"),
        ("t/helper.c", "int helper;"),
        ("t/.hidden/bad.c", ""),
    ]);
    folder
        .mcc("test t --engine sim,qemu -v")
        .succeeds()
        .shows("pass t/many")
        .shows("3 passed, 0 failed, 1 skipped");
    folder.mcc("test t/many t/echo.c t/echo.c -O0").prints("2 passed, 0 failed\n");
}

#[test]
fn windows_line_ends_are_accepted() {
    let folder = Folder::with(&[("a.c", HELLO), ("a.out", "hello\r\n"), ("b.c", HELLO)]);
    folder.write("b.out", b"\xff\xfeh\0e\0l\0l\0o\0\r\0\n\0");
    folder.mcc("test .").prints("2 passed, 0 failed\n");
}

#[test]
fn each_kind_of_failure_is_explained() {
    let cases = [
        (HELLO, "goodbye\n", "-goodbye\n    +hello"),
        (HELLO, "hello \n\n", "only in trailing white space"),
        (HELLO, "hello", "only in trailing white space"),
        (HELLO, "hel\0lo\n", "-hel\\u{0}lo"),
        ("int main(void) { return 3; }", "", "the status is 3, not 0"),
        ("int *volatile p; int main(void) { return *p; }", "", "segmentation fault"),
        ("int main(void) { for (;;); }", "", "limit of 100000 instructions"),
        ("int main(void) { x; }", "", "f.c:1:18"),
    ];
    for (source, output, reason) in cases {
        let folder = Folder::with(&[("f.c", source), ("f.out", output)]);
        folder
            .mcc("test f.c --max-instructions 100000")
            .exits_with(1)
            .shows(reason)
            .shows("0 passed, 1 failed");
    }
}

#[test]
fn a_timeout_fails_even_with_the_expected_status() {
    let folder = Folder::with(&[("f.c", "int main(void) { for (;;); }"), ("f.status", "152")]);
    for engine in ["sim", "qemu"] {
        folder.mcc(&format!("test f.c --timeout 0.05 --engine {engine}")).exits_with(1).shows("time limit");
    }
}

#[test]
fn bad_companions_are_named() {
    for (name, contents) in [("f.status", "three"), ("f.args", "'open"), ("f.flags", "-fopenmp")] {
        let folder = Folder::with(&[("f.c", HELLO), ("f.out", "hello\n"), (name, contents)]);
        folder.mcc("test f.c").exits_with(1).shows(name);
    }
}

#[test]
fn testing_nothing_is_not_success() {
    let folder = Folder::with(&[("f.c", HELLO), ("empty/notes.txt", "")]);
    folder.mcc("test f.c").exits_with(1).shows("there is no `f.out`");
    folder.mcc("test empty").exits_with(1).says("found no programs");
    folder.mcc("test missing").exits_with(1).says("cannot read `missing`");
}

#[test]
fn writes_junit_xml() {
    let folder =
        Folder::with(&[("a&b.c", HELLO), ("a&b.out", "hello\n"), ("c.c", HELLO), ("c.out", "<\x01>\n")]);
    folder.mcc("test 'a&b.c' c.c --junit report.xml").exits_with(1);
    let xml = folder.text("report.xml");
    for part in [r#"tests="2" failures="1""#, r#"name="a&amp;b.c""#, "<failure message=", "-&lt;\\u{1}&gt;"] {
        assert!(xml.contains(part), "{part} is not in {xml}");
    }
}
