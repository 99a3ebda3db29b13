//! The text form parses back to itself, and the verifier refuses each kind of fault.

use mcc_ir::{Block, Module, Terminator, text, verify};

const EVERYTHING: &str = r#"local @table
weak @hook used
global @zeros protected
global @f equivalent align 64
constant @table size 16 align 8 "a\00\22" [8: @hook + -4]
data @zeros size 100 align 4

function @f(i64, {size 16 align 8, 0: f64, 8: i32}, ...) -> f64 noinline {
  slot0 size 24 align 8 "buffer"
b0(v0 "p": i64 restrict, v1: i64):
  v2 = load i32 v0 [i16 align 1 short member 7 volatile]
  v3 = add.nsw i32 v2, -1
  v4 = offset i64 slot0, 8L
  store v4, 1.5f [f32 float]
  copy slot0, v1 [size 16 align 8 volatile]
  fill @zeros [size 100 align 4 byte 255]
  v5 = call i32 @setjmp, @table [(i64) -> i32 returns_twice]
  switch v3, b1 [-1: b2(f64.7ff0000000000000), 5: b3 unlikely]
b1:
  v6 = ult i32 v5, v3
  v7 = stof f64 v6
  v8 = select f64 v6, v7, -0.0
  branch v6, b2(v8), b3
b2(v9: f64):
  return v9
b3:
  trap
  unreachable
}
"#;

fn parse(source: &str) -> Module {
    text::parse(source).unwrap_or_else(|error| panic!("{error}"))
}

#[test]
fn text_survives_a_round_trip() {
    let module = parse(EVERYTHING);
    assert_eq!(verify(&module), Ok(()));
    assert_eq!(text::print(&module), EVERYTHING);
}

#[test]
fn text_cut_short_is_an_error_and_not_a_panic() {
    let body = EVERYTHING.find("function").expect("a function") + 1;
    assert!((body..EVERYTHING.len() - 2).all(|end| text::parse(&EVERYTHING[..end]).is_err()));
}

fn fault_in(body: &str) -> String {
    verify(&parse(&format!("function @f(i32) -> i32 {{\nb0(v0: i32):\n{body}\n}}"))).expect_err(body)
}

#[test]
fn the_verifier_refuses_faulty_functions() {
    for (body, fault) in [
        ("v1 = add i32 v0, 1L\nreturn v1", "ill typed"),
        ("v1 = load i32 v0 [i32]\nreturn v1", "ill typed"),
        ("v1 = call i32 @g, v0 [(i64) -> i32]\nreturn v1", "ill typed"),
        ("return 1L", "wrong operands"),
        ("switch v0, b1 [1: b1, 1: b1]\nb1:\nreturn 0", "wrong operands"),
        ("jump b1\nb1(v1: i32):\nreturn v1", "wrong arguments"),
        ("branch v0, b1, b2\nb1:\nv1 = add i32 v0, 1\njump b2\nb2:\nreturn v1", "does not dominate"),
        ("jump b0(v0)", "entry block"),
    ] {
        assert!(fault_in(body).contains(fault), "{body}: {}", fault_in(body));
    }
}

#[test]
fn the_verifier_refuses_faulty_edits() {
    let original = parse(
        "function @f(i32) -> i32 {\nb0(v0: i32):\nv1 = add i32 v0, 1\nv2 = mul i32 v1, v1\nreturn v2\n}",
    );
    let fault_after = |edit: fn(&mut Module)| {
        let mut module = original.clone();
        edit(&mut module);
        verify(&module).expect_err("a fault")
    };
    assert!(
        fault_after(|module| module.functions[0][Block::ENTRY].insts.reverse()).contains("does not dominate")
    );
    assert!(
        fault_after(|module| module.functions.push(module.functions[0].clone())).contains("defined twice")
    );
    let no_result = |module: &mut Module| {
        module.functions[0][Block::ENTRY].terminator = Terminator::returning(&[], mcc_ir::Site::default());
    };
    assert!(fault_after(no_result).contains("wrong operands"));
}
