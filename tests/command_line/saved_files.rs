//! Files as people save them compile to the same program.

use crate::support::{Folder, HELLO};

const SOURCE: &str = "#include <stdio.h>\n// comment\n#define TWICE(x) \\\n    (2 * (x))\n\
    int main(void) {\n    printf(\"%d %d\", TWICE(21), __LINE__); /* comment */\n}\n";

fn utf16(text: &str, encode: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(encode).collect()
}

fn with_comments(bytes: &[u8]) -> Vec<u8> {
    SOURCE.split("comment").map(str::as_bytes).collect::<Vec<_>>().join(bytes)
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let folder = Folder::with(&[("f.c", SOURCE)]);
    folder.mcc("run f.c").prints("42 6");
    let expected = folder.mcc("f.c -o -").bytes;
    let crlf = SOURCE.replace('\n', "\r\n");
    let variants: [(&str, Vec<u8>); 10] = [
        ("CRLF", crlf.clone().into()),
        ("CR", SOURCE.replace('\n', "\r").into()),
        ("UTF-8 mark", format!("\u{feff}{SOURCE}").into()),
        ("UTF-16LE", utf16(&crlf, u16::to_le_bytes)),
        ("UTF-16 and half a character", [utf16(SOURCE, u16::to_le_bytes), b"\n".into()].concat()),
        ("UTF-16BE", utf16(SOURCE, u16::to_be_bytes)),
        ("no final newline", SOURCE.trim_end().into()),
        ("tabs and form feeds", SOURCE.replace("    ", "\t").replace("int main", "\x0cint main").into()),
        ("Latin-1", with_comments(b"caf\xe9")),
        ("GBK", with_comments(b"\xd6\xd0\xce\xc4")),
    ];
    for (name, bytes) in variants {
        folder.write("f.c", bytes);
        assert!(folder.mcc("f.c -o -").stays_quiet().bytes == expected, "{name}");
    }
}

#[test]
fn bytes_in_strings_reach_the_program() {
    let folder = Folder::with(&[]);
    folder.write(
        "f.c",
        b"#include <stdio.h>\nint main(void) { fputs(\"\xe9 \xd6\xd0 \xe4\xb8\xad\", stdout); }",
    );
    assert_eq!(folder.mcc("run f.c").succeeds().bytes, b"\xe9 \xd6\xd0 \xe4\xb8\xad");
}

#[test]
fn characters_from_word_processors_are_named() {
    for (text, code) in [("int x；", "U+FF1B"), ("char *s = “a”;", "U+201C"), ("int\u{a0}x;", "U+00A0")]
    {
        Folder::with(&[("f.c", text)]).mcc("-c f.c").exits_with(1).says(code);
    }
}

#[test]
fn paths_may_hold_spaces_and_any_letters() {
    let folder = Folder::with(&[("my work/größe 一.mc", "#include <中.h>"), ("en tête/中.h", HELLO)]);
    folder.mcc("-c 'my work/größe 一.mc' '-Ien tête'").stays_quiet();
    folder.mcc("'größe 一.o' -o 'my work/résultat final'").stays_quiet();
    folder.mcc("run 'my work/résultat final'").prints("hello\n");
}

#[test]
#[cfg(target_os = "linux")]
fn paths_need_not_be_utf8() {
    use crate::support::{Ended, MCC};
    use std::os::unix::ffi::OsStrExt;
    let name = std::ffi::OsStr::from_bytes;
    let folder = Folder::with(&[]);
    folder.write(name(b"\xe9/x.h"), HELLO);
    folder.write(name(b"\xff.c"), "#include <x.h>");
    Ended::of(folder.command(MCC, "-MD -MF rule").args([name(b"-I\xe9"), name(b"\xff.c"), name(b"-o\xfe")]))
        .stays_quiet();
    Ended::of(folder.command(MCC, "run").arg(name(b"\xfe"))).prints("hello\n");
    assert_eq!(folder.read("rule"), b"\xfe: \xff.c \\\n  \xe9/x.h\n");
}
