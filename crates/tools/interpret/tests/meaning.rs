//! Each rule of docs/ir.md, on a function that keeps it and on one that breaks it.

use mcc_interpret::{Ending, Outcome, call};
use mcc_ir::text;

/// Runs a function with two slots of eight bytes and this `body`, which returns an `i64`.
fn outcome(body: &str) -> Outcome {
    let text = format!(
        "constant @fixed size 8 align 8\n\
         function @f() -> i64 {{\nslot0 size 8 align 8\nslot1 size 8 align 8\nb0:\n{}\n}}",
        body.replace("; ", "\n")
    );
    let module = text::parse(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
    mcc_ir::verify(&module).unwrap();
    call(&module, "f", &[], 1000)
}

fn run(body: &str) -> Ending {
    outcome(body).ending
}

#[track_caller]
fn returns(body: &str, expected: i64) {
    assert_eq!(run(body), Ending::Returned(vec![expected as u64]));
}

#[track_caller]
fn is_undefined(body: &str, why: &str) {
    let ending = run(body);
    assert!(matches!(&ending, Ending::Undefined(what) if what.contains(why)), "{ending:?}");
}

#[test]
fn arithmetic_wraps_unless_it_promises_not_to() {
    returns("v0 = add i64 9223372036854775807L, 1L; return v0", i64::MIN);
    is_undefined("v0 = add.nsw i64 9223372036854775807L, 1L; return v0", "poison");
    is_undefined("v0 = shl.nsw i32 1, 31; v1 = sext i64 v0; return v1", "poison");
    returns("v0 = shl.nsw i32 -1, 63; v1 = sext i64 v0; return v1", i32::MIN.into());
    returns("v0 = sdiv i64 -9223372036854775808L, -1L; return v0", i64::MIN);
    is_undefined("v0 = urem i64 1L, 0L; return v0", "poison");
    is_undefined("v0 = ftos i64 1e19; return v0", "poison");
}

#[test]
fn poison_is_harmless_until_it_is_used() {
    let poison = "v0 = udiv i64 1L, 0L";
    returns(&format!("{poison}; v1 = select i64 0, v0, 5L; return v1"), 5);
    returns(&format!("{poison}; jump b1(v0); b1(v1: i64):; return 5L"), 5);
    is_undefined(&format!("{poison}; v1 = and i64 v0, 0L; return v1"), "poison");
    is_undefined(&format!("{poison}; branch v0, b1, b1; b1:; return 5L"), "poison");
    is_undefined(&format!("{poison}; store slot0, v0 [i64]; return 5L"), "poison");
}

#[test]
fn an_access_stays_in_its_object() {
    returns(
        "store slot0, -2L [i64]; v0 = offset i64 slot0, 4L; v1 = load i64 v0 [u32]; return v1",
        0xffff_ffff,
    );
    is_undefined("v0 = offset i64 slot0, 8L; v1 = load i64 v0 [i32]; return v1", "out of bounds");
    is_undefined("v0 = offset i64 slot0, 2L; v1 = load i64 v0 [i32]; return v1", "aligned");
    is_undefined("store @fixed, 1L [i64]; return 0L", "read-only");
    let reach =
        |how| format!("v0 = sub i64 slot1, slot0; v1 = {how} i64 slot0, v0; store v1, 3L [i64]; return 3L");
    returns(&reach("add"), 3);
    is_undefined(&reach("offset"), "another object");
}

#[test]
fn a_load_agrees_with_the_type_of_the_last_store() {
    let load =
        |store, load| format!("store slot0, 3L [i64{store}]; v0 = load i64 slot0 [i64{load}]; return v0");
    is_undefined(&load(" long", " pointer"), "another type");
    is_undefined(&load(" long member 1", " long member 2"), "another type");
    returns(&load(" long", ""), 3);
    returns(&load("", " pointer"), 3);
    returns(&format!("store slot0, 1L [i64 long]; {}", load(" pointer", " pointer")), 3);
}

#[test]
fn a_marked_slot_is_written_only_while_it_is_alive() {
    returns("begin slot0; store slot0, 3L [i64]; v0 = load i64 slot0 [i64]; end slot0; return v0", 3);
    is_undefined("store slot0, 3L [i64]; begin slot0; return 0L", "lifetime");
    is_undefined("begin slot0; end slot0; store slot0, 3L [i64]; return 0L", "lifetime");
}

#[test]
fn a_second_return_has_the_old_values_and_the_new_memory() {
    returns(
        "store slot1, 0L [i64]; jump b1(10L); \
         b1(v0: i64):; v1 = eq i32 v0, 10L; branch v1, b2, b3; \
         b2:; v2 = call i32 @setjmp, slot0 [(i64) -> i32 returns_twice]; branch v2, b4, b1(20L); \
         b3:; store slot1, v0 [i64]; call @longjmp, slot0, 1 [(i64, i32)]; unreachable; \
         b4:; v3 = load i64 slot1 [i64]; v4 = add i64 v0, v3; return v4",
        30,
    );
}

#[test]
fn a_run_may_trap_or_never_end() {
    assert_eq!(run("trap; unreachable"), Ending::Trapped);
    assert_eq!(run("jump b1; b1:; jump b1"), Ending::OutOfSteps);
    is_undefined("unreachable", "unreachable");
}

#[test]
fn a_stored_pointer_keeps_its_object() {
    let stray = "v0 = sub i64 slot1, slot0; v1 = offset i64 slot0, v0; store slot0, v1 [i64]";
    let reload = |from| format!("v2 = load i64 {from} [i64]; store v2, 1L [i64]; return 0L");
    is_undefined(&format!("{stray}; {}", reload("slot0")), "another object");
    is_undefined(
        &format!("{stray}; copy slot1, slot0 [size 8 align 8]; {}", reload("slot1")),
        "another object",
    );
    returns(&format!("{stray}; store slot0, slot1 [i64]; {}", reload("slot0")), 0);
}

#[test]
fn volatile_accesses_are_part_of_the_outcome() {
    let accesses = |body| outcome(&format!("{body}; return 0L")).volatile_accesses;
    assert_ne!(accesses("store slot0, 1 [i32 volatile]"), accesses("store slot0, 1 [i32]"));
    assert_ne!(accesses("store slot0, 1 [i32 volatile]"), accesses("store slot0, 1 [u8 volatile]"));
    assert_eq!(accesses("v0 = load i32 slot0 [i32]"), accesses("store slot0, 1 [i32]"));
}
