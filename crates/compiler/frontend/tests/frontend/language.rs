//! What programs mean: types, constants and the contents of static objects.

use crate::{compile, options, run};

/// The bytes of the object `x`, in hexadecimal, and then its addresses.
fn contents(source: impl AsRef<[u8]>) -> String {
    let module = compile(source).clean();
    let data = module.data.iter().find(|data| module.name(data.symbol) == "x").unwrap();
    let bytes = (0..data.size as usize).map(|at| format!("{:02x}", data.bytes.get(at).unwrap_or(&0)));
    let addresses =
        data.relocations.iter().map(|to| format!(" {}:{}{:+}", to.offset, module.name(to.symbol), to.addend));
    bytes.chain(addresses).collect()
}

#[test]
fn types_layouts_and_constants_are_those_of_gcc() {
    compile(include_str!("programs/types.mc")).clean();
}

#[test]
fn every_kind_of_statement_gives_valid_ir() {
    let module = compile(include_str!("programs/statements.mc")).clean();
    let names: Vec<&str> = module.functions.iter().map(|function| module.name(function.symbol)).collect();
    assert_eq!(names, ["middle", "sum", "main"]);
}

#[test]
fn static_initialisers() {
    for (source, expected) in [
        ("char x[2][2] = { 1, 2, 3 };", "01020300"),
        ("char x[] = { [2] = 1, 2, [0] = 3 };", "03000102"),
        ("char x[][2] = { [0 ... 1] = { 1, 2 }, [1][1] = 3, 4 };", "010201030400"),
        ("char x[3] = \"abc\";", "616263"),
        ("unsigned short x[] = { u\"a\" };", "61000000"),
        ("struct { char a[2], b; } x = { .a[1] = 5, 6 };", "000506"),
        ("struct { char a[2], b; } x = { 1, 2, 3, .a = { 4 } };", "040003"),
        ("struct { char a[3]; } x[] = { \"ab\", \"c\" };", "616200630000"),
        ("struct { char a, b; } x = { b: 1 };", "0001"),
        ("struct { struct { char a, b; }; char c; } x = { .b = 1, 2 };", "000102"),
        ("struct { union { char a; short b; }; char c; } x = { 1, 2 };", "01000200"),
        ("union { char a; short b; } x = { .b = -1, .a = 1 };", "0100"),
        ("struct { char a : 3, : 2, b : 3; short c : 9; } x = { 9, 7, -1 };", "e100ff01"),
        ("struct { char n, rest[]; } x = { 2, { 7, 8 } };", "020708"),
        ("struct S { char a, b; } x = (struct S){ 1, 2 };", "0102"),
        ("struct {} x = { 0 };", ""),
        ("const int n = 2; char x[n] = { n, \"abc\"[1] };", "0262"),
        ("float x[] = { 1, -0.0, 1.0 / 0, 0.0 / 0 };", "0000803f000000800000807f0000c07f"),
        ("int a[2][3], *x = &a[1][1] + 1;", "0000000000000000 0:a+20"),
        ("struct { int a, b; } s; long x = (long)&s.b - 1;", "0000000000000000 0:s+3"),
        ("int a, *x[] = { &a, [0] = 0 };", "0000000000000000"),
        ("int a[4]; char x[] = { &a[3] - a, !a, (_Bool)a };", "030001"),
    ] {
        assert_eq!(contents(source), expected, "{source}");
    }
}

#[test]
fn files_as_people_save_them_mean_the_same() {
    let utf16: Vec<u8> = "\u{feff}char x[] = \"é\";\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for source in [
        "#define A \\\r\n\"é\"\r\nchar x[] = A;\r\n".as_bytes(),
        "// note\rchar\x0cx[] =\t\"é\";".as_bytes(),
        "\u{feff}int größe; char x[] = \"é\";".as_bytes(),
        b"/* \xe9 */ // \xbc\xc6\x95\x5c\nchar x[] = \"\xc3\xa9\";",
        &utf16,
    ] {
        assert_eq!(contents(source), "c3a900");
    }
    assert_eq!(contents(b"char x[] = \"\xe9\xbc\xc6\";"), "e9bcc600");
}

#[test]
fn a_program_may_use_or_redefine_the_names_of_c23() {
    assert_eq!(contents("void *p = nullptr; bool x[] = { true, false, 7 };"), "010001");
    assert_eq!(contents("typedef enum { false, true } bool; bool x = true;"), "01000000");
}

#[test]
fn the_tree_shows_implicit_conversions() {
    let text = run(
        mcc_frontend::dump_ast,
        &[("t.c", b"long f(char c) { if (c) return c + 1; return 0; }")],
        &options(),
    );
    let expected = "\
function f <long (char)>
  parameter c <char>
  if (load <char> c)
    return (convert <long> (+ <int> (convert <int> (load <char> c)) 1))
  return (0 <long>)
";
    assert_eq!(text.clean(), expected);
}
