//! Places and their rendering, through the public API.

use mcc_source::{Colour, Diagnostic, Names, SourceMap, Span};

/// Adds a file and returns the span of the first `needle` in it.
fn add(map: &mut SourceMap, name: &str, bytes: &[u8], from: Span, needle: &str) -> Span {
    let file = map.add_file(name, bytes.to_vec(), from).unwrap();
    let at = map.file_text(file).windows(needle.len()).position(|w| w == needle.as_bytes()).unwrap();
    let start = map.file_start(file) + at as u32;
    Span::new(start, start + needle.len() as u32)
}

#[test]
fn every_encoding_gives_the_same_place() {
    let utf16 =
        |unit: fn(u16) -> [u8; 2]| "\u{feff}a\r\n x".encode_utf16().flat_map(unit).collect::<Vec<_>>();
    let (little, big) = (utf16(u16::to_le_bytes), utf16(u16::to_be_bytes));
    for bytes in
        [&b"a\n x"[..], b"a\r\n x\r\n", b"a\r x", b"\xef\xbb\xbfa\n x", b"\xe9\n\xe9x", &little, &big]
    {
        let mut map = SourceMap::new();
        let span = add(&mut map, "f.c", bytes, Span::NONE, "x");
        assert_eq!(map.locate(span).unwrap().to_string(), "f.c:2:2");
    }
}

#[test]
fn line_directives_renumber_what_follows() {
    let mut map = SourceMap::new();
    let span = add(&mut map, "f.c", b"#line\n\nx", Span::NONE, "x");
    map.renumber(Span::new(1, 6), 40, Some("g.y"));
    assert_eq!(map.line(span), Some(("g.y", 41)));
    assert_eq!(map.line(Span::new(1, 2)), Some(("f.c", 1)));
    assert_eq!(map.locate(Span::NONE), None);
}

#[test]
fn carets_line_up_under_tabs_and_wide_characters() {
    let mut map = SourceMap::new();
    let span = add(&mut map, "f.c", "\t\"漢字\" oops;\n".as_bytes(), Span::NONE, "oops");
    let text = map.render(&Diagnostic::error(span, "bad").with_help("mend it"), Colour::Off);
    let expected = "error: bad\n --> f.c:1:7\n  |\n1 |     \"漢字\" oops;\n  |            ^^^^\n  |\n  = help: mend it\n";
    assert_eq!(text, expected);
}

#[test]
fn an_empty_span_at_the_end_of_a_line_has_a_caret() {
    let mut map = SourceMap::new();
    let span = add(&mut map, "f.c", b"int x\nint y", Span::NONE, "x");
    let text = map.render(&Diagnostic::error(span.after(), "bad"), Colour::Off);
    assert_eq!(text, "error: bad\n --> f.c:1:6\n  |\n1 | int x\n  |      ^\n");
}

#[test]
fn macro_and_include_chains_are_shown() {
    let mut map = SourceMap::new();
    let include = add(&mut map, "f.c", b"#include \"h.h\"\n", Span::NONE, "\"h.h\"");
    let name = add(&mut map, "h.h", b"#define M a+b\nM\n", include, "M");
    let (body, call) = (Span::new(name.end + 1, name.end + 4), Span::new(name.end + 5, name.end + 6));
    let start = map.add_expansion(name, body, call).unwrap();
    let text = map.render(&Diagnostic::warning(Span::new(start + 2, start + 3), "odd"), Colour::Off);
    for part in ["warning: odd", "h.h:2:1", "included from f.c:1:10", "macro `M`", "h.h:1:13"] {
        assert!(text.contains(part), "{part} is missing from\n{text}");
    }
}

#[test]
fn equal_spellings_share_a_name() {
    let mut names = Names::default();
    let (a, b) = (names.intern(b"a"), names.intern(b"\xff"));
    assert_eq!((names.intern(b"a"), names.bytes(b)), (a, &b"\xff"[..]));
}
