//! The prover accepts right changes and refutes wrong ones, and its arithmetic is the interpreter's.

use crate::generate::edge;
use crate::refine::{Verdict, refines};
use crate::smt::{Answer, Terms, solve};
use crate::symbolic::{Limits, Side, operations};
use crate::trace::{Program, parse};
use mcc_interpret::{Datum, evaluate};
use mcc_ir::Type::{self, F32, F64, I32, I64};
use mcc_ir::{BinaryOp, Condition, Op, UnaryOp};

const STEPS: u64 = 20_000_000;
const HEAD: &str = "function @f(i32, i32, i64, i64) -> i32 {\nb0(v0: i32, v1: i32, v2: i64, v3: i64):\n";

fn function(body: &str) -> String {
    format!("{HEAD}{}\n}}", body.replace("; ", "\n"))
}

fn verdict(old: &str, new: &mcc_ir::Module) -> Verdict {
    let (old, limits) = (function(old), Limits { trips: 3, work: 6000, fixed: &[] });
    let (module, program) = (&parse(&old).unwrap(), &Program::parse(&old).unwrap());
    refines(Side { module, program }, Side { module: new, program }, limits, STEPS).unwrap()
}

/// The verdict on a whole file of IR, if `from` in it is changed to `to`.
fn verdict_on_edit(text: &str, from: &str, to: &str) -> Verdict {
    assert!(text.contains(from), "{text} lacks {from}");
    let [old, new] =
        [text, &text.replace(from, to)].map(|text| Program::parse(&text.replace("; ", "\n")).unwrap());
    let [old, new] =
        [&old, &new].map(|program| Side { module: &program.version("f").unwrap().module, program });
    refines(old, new, Limits { trips: 3, work: 6000, fixed: &[] }, STEPS).unwrap()
}

#[track_caller]
fn edit_is_refuted(text: &str, from: &str, to: &str) {
    let wrong = verdict_on_edit(text, from, to);
    assert!(matches!(wrong, Verdict::Refuted(_)), "{wrong:?}");
}

/// `better` refines `worse`, and not the other way round.
#[track_caller]
fn only_one_way(worse: &str, better: &str) {
    let right = verdict(worse, &parse(&function(better)).unwrap());
    assert!(matches!(right, Verdict::Proved | Verdict::ProvedToBound), "{right:?}");
    refuted(better, worse);
}

#[track_caller]
fn refuted(old: &str, new: &str) {
    let wrong = verdict(old, &parse(&function(new)).unwrap());
    assert!(matches!(wrong, Verdict::Refuted(_)), "{wrong:?}");
}

#[test]
fn a_promise_may_be_used_or_dropped_but_not_made() {
    only_one_way("v4 = add.nsw i32 v0, 1; v5 = slt i32 v0, v4; return v5", "return 1");
    only_one_way("v4 = mul.nsw i32 v0, v1; return v4", "v4 = mul i32 v0, v1; return v4");
    only_one_way(
        "v4 = add.nsw i32 v0, 1; branch v4, b1, b1; b1:; return 0",
        "v4 = add.nsw i32 v0, 1; return 0",
    );
}

#[test]
fn a_refutation_gives_the_one_input_that_differs() {
    let new = parse(&function("v4 = ne i32 v0, 123456; return v4")).unwrap();
    let Verdict::Refuted(refutation) = verdict("return 1", &new) else { panic!("it is not refuted") };
    assert_eq!(refutation.arguments[0], 123456);
}

#[test]
fn accesses_may_not_be_added_or_reordered() {
    only_one_way("v4 = load i32 v2 [i32]; return 0", "return 0");
    let load = "v4 = load i32 v2 [i32 int member 7]";
    only_one_way(&format!("{load}; store v2, v4 [i32 int member 7]; return 0"), &format!("{load}; return 0"));
    refuted(
        "store v2, v0 [i32]; store v3, v1 [u8]; return 0",
        "store v3, v1 [u8]; store v2, v0 [i32]; return 0",
    );
    refuted("v4 = load i32 v2 [i32 volatile]; return 0", "return 0");
}

#[test]
fn the_new_function_may_name_what_the_old_one_does_not() {
    let new = function("call @memset, v2, 1, 8L [(i64, i32, i64)]; return 0");
    let right = verdict("fill v2 [size 8 align 1 byte 1]; return 0", &parse(&new).unwrap());
    assert!(matches!(right, Verdict::Proved), "{right:?}");
    refuted("return 0", "store @other, 1 [i32]; return 0");
}

#[test]
fn a_copy_may_become_a_load_and_a_store() {
    let new = function("v4 = load i32 v3 [i32]; store v2, v4 [i32]; return 0");
    let right = verdict("copy v2, v3 [size 4 align 4]; return 0", &parse(&new).unwrap());
    assert!(matches!(right, Verdict::Proved), "{right:?}");
}

#[test]
fn types_let_a_load_pass_a_store_but_not_a_store_pass_a_load() {
    let (store, load) = ("store v2, 1.5f [f32 float]", "v4 = load i32 v3 [i32 int]");
    only_one_way(&format!("{store}; {load}; return v4"), &format!("{load}; {store}; return v4"));
}

#[test]
fn a_call_sees_memory_changes_it_and_may_not_return() {
    let call = "call @g [()]";
    refuted(
        &format!("store v2, 1 [i32]; {call}; store v2, 2 [i32]; return 0"),
        &format!("{call}; store v2, 2 [i32]; return 0"),
    );
    refuted(
        &format!("store v2, 1 [i32]; {call}; v4 = load i32 v2 [i32]; return v4"),
        &format!("store v2, 1 [i32]; {call}; return 1"),
    );
    refuted(
        &format!("{call}; v4 = load i32 v2 [i32]; return 0"),
        &format!("v4 = load i32 v2 [i32]; {call}; return 0"),
    );
}

#[test]
fn loops_are_followed_up_to_the_bound() {
    let count = "jump b1(0); b1(v4: i32):; v5 = add i32 v4, 1; v6 = ult i32 v4, v0; branch v6, b1(v5), b2; b2:; return v4";
    let closed = parse(&function("return v0")).unwrap();
    assert!(matches!(verdict(count, &closed), Verdict::ProvedToBound));
    refuted(count, "v4 = and i32 v0, 1; return v4");
}

#[test]
fn the_type_of_memory_is_seen_by_the_caller_and_the_callee() {
    only_one_way("store v2, v0 [i32 int]; return 0", "store v2, v0 [i32]; return 0");
    only_one_way("v4 = load i32 v2 [i32 float]; return v4", "v4 = load i32 v2 [i32]; return v4");
    refuted("store v2, v0 [i32 int]; return 0", "store v2, v0 [i32 float]; return 0");
    refuted("v4 = load i32 v2 [i32]; store v2, v4 [i32 int]; return 0", "return 0");
    let load = "v4 = load i32 v2 [i32 int]; call @g [()]; v5 = load i32 v2";
    refuted(&format!("{load} [i32]; return v5"), &format!("{load} [i32 int]; return v5"));
}

#[test]
fn a_slot_keeps_its_lifetime_and_its_alignment() {
    let with = |uses| {
        format!(
            "function @f(i64) {{; slot0 size 8 align 8; b0(v0: i64):; begin slot0; {uses}; end slot0; return; }}"
        )
    };
    for uses in ["store slot0, v0 [i64]", "call @g, slot0 [(i64)]"] {
        edit_is_refuted(&with(uses), &format!("{uses}; end slot0"), &format!("end slot0; {uses}"));
        edit_is_refuted(&with(uses), "align 8", "align 4");
        assert!(matches!(verdict_on_edit(&with(uses), "align 8", "align 16"), Verdict::Proved));
    }
    edit_is_refuted(&with("v1 = and i64 slot0, 8L; store v0, v1 [i64]"), "v0, v1", "v0, 0L");
}

#[test]
fn events_keep_their_signatures_and_sizes() {
    for (old, new) in [
        ("call @g, v0, 1.5 [(i32, ..., f64)]", "call @g, v0, 1.5 [(i32, f64)]"),
        ("call @g, v0, 0 [(i32, i32)]", "call @g, v0 [(i32)]"),
        ("call @g, -1 [(i32)]", "call @g, 4294967295L [(i64)]"),
        ("store v2, 1 [i32 volatile]", "store v2, 1 [u8 volatile]"),
    ] {
        let [old, new] = [old, new].map(|event| format!("{event}; store v2, 0 [i32]; return 0"));
        refuted(&old, &new);
    }
}

#[test]
fn nothing_is_assumed_of_an_address() {
    let testing = |head, test| {
        format!("{head}; function @f(i64) -> i32 {{; b0(v0: i64 restrict):; {test}; return v2; }}")
    };
    edit_is_refuted(&testing("weak @w", "v2 = ne i32 @w, 0L"), "return v2", "return 1");
    edit_is_refuted(&testing("", "v2 = ne i32 v0, 0L"), "return v2", "return 1");
    edit_is_refuted(&testing("", "v2 = load i32 v0 [i32 align 1]"), " align 1", "");
    edit_is_refuted(&testing("", "v2 = load i32 @other [i32 align 1]"), " align 1", "");
    let bit = testing("data @g size 4 align 4", "v1 = and i64 @g, 4L; v2 = ne i32 v1, 0L");
    edit_is_refuted(&bit, "return v2", "return 0");
    edit_is_refuted(&bit, "return v2", "return 1");
    refuted("v4 = load i32 v2 [i32]; v5 = slt i32 v2, 0L; return v5", "return 0");
}

#[test]
fn no_fact_and_no_store_is_added() {
    edit_is_refuted(&function("return 0"), "v2: i64", "v2: i64 restrict");
    let reads = |rest| function(&format!("v4 = load i32 @k [i32]; {rest}"));
    edit_is_refuted(&format!("constant @k size 4 align 4 \"a\"; {}", reads("return v4")), "\"a\"", "\"b\"");
    edit_is_refuted(
        &format!("data @k size 4 align 4; {}", reads("return 0")),
        "return",
        "store @k, v4 [i32]; return",
    );
}

#[test]
fn the_new_function_cannot_hide_a_path() {
    refuted("return 0", "branch v0, b1, b2; b1:; jump b1; b2:; return 0");
    refuted("return 0", "branch v0, b1, b2; b1:; store v2, 1 [i32 volatile]; jump b1; b2:; return 0");
    let for_ever = |value| format!("jump b1; b1:; store v2, {value} [i32 volatile]; jump b1");
    refuted(&for_ever(1), &for_ever(2));
    let frees = parse(&function("branch v0, b1, b2; b1:; call @free, v2 [(i64)]; jump b2; b2:; return 0"));
    assert!(matches!(verdict("return 0", &frees.unwrap()), Verdict::OutOfReach));
}

#[test]
fn selection_must_leave_a_word_sign_extended() {
    let selected = |add| {
        let text = format!("function @f {{\nb0:\n x, y = entry\n z = {add} x, y\n return z\n}}");
        let signature = parse(&function("return 0")).unwrap().functions[0].signature.clone();
        let lifted = crate::lift::lift(&mcc_mir::text::parse(&text).unwrap(), &signature).unwrap();
        verdict("v4 = add i32 v0, v1; return v4", &lifted)
    };
    assert!(matches!(selected("addw"), Verdict::Proved));
    assert!(matches!(selected("add"), Verdict::Refuted(_)));
}

/// Every pure operation but `select`: what it is, its type, and those of its operands.
fn all_operations() -> Vec<(Op, Type, Vec<Type>)> {
    let unary = UnaryOp::ALL.iter().map(|&op| (Op::Unary(op), 1));
    let binary = BinaryOp::ALL.iter().map(|&op| (Op::Binary(op), 2));
    let compare = Condition::ALL.iter().map(|&condition| (Op::Compare(condition), 2));
    let mut all = Vec::new();
    for (op, count) in unary.chain(binary).chain(compare).chain([(Op::Fma, 3)]) {
        for (ty, from) in
            [I32, I64, F32, F64].into_iter().flat_map(|ty| [I32, I64, F32, F64].map(|from| (ty, from)))
        {
            let signature = mcc_ir::Signature::scalar(&vec![from; count], Type::Void);
            let mut function =
                mcc_ir::Function::new(mcc_ir::Symbol::from_u32(0), signature, mcc_source::Span::NONE);
            let args = function[mcc_ir::Block::ENTRY].parameters.clone();
            function.append(mcc_ir::Block::ENTRY, mcc_ir::Inst::new(op, ty, &args, mcc_source::Span::NONE));
            if mcc_ir::verify_function(&function).is_ok() {
                all.push((op, ty, vec![from; count]));
            }
        }
    }
    all
}

#[test]
fn z3_and_the_interpreter_agree_on_every_operation() {
    let mut random = fastrand::Rng::with_seed(1);
    let all = all_operations();
    assert!(all.len() > 100, "only {} operations were found", all.len());
    for (op, ty, types) in all {
        let (t, mut differences) = (&Terms::default(), Vec::new());
        for _ in 0..24 {
            let mut draw = |&ty: &Type| {
                let (number, scale) =
                    (edge(&mut random, ty.bits()), [1.0, 1.0, 0.1, 4.0, f64::NAN][random.usize(..5)]);
                let real = number as f64 * scale;
                Datum::of(
                    ty,
                    if ty == F32 {
                        (real as f32).to_bits().into()
                    } else if ty == F64 {
                        real.to_bits()
                    } else {
                        number as u64
                    },
                )
            };
            let operands: Vec<Datum> = types.iter().map(&mut draw).collect();
            let can_promise =
                matches!(op, Op::Binary(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::ShiftLeft));
            let promises = can_promise && random.bool();
            let expected = evaluate(op, ty, types[0], promises, &operands);
            // Some operands are hidden in a function, so that z3 and not the building of terms does the work.
            let mut hide = |(operand, ty): (&Datum, &Type)| match random.u8(..3) {
                0 => t.constant(ty.bits(), operand.bits),
                _ => t.call(&format!("same{}", ty.bits()), ty.bits(), &[t.constant(ty.bits(), operand.bits)]),
            };
            let args: Vec<_> = operands.iter().zip(&types).map(&mut hide).collect();
            let (bits, is_poison) = operations::encode(t, op, ty, promises, &args);
            let is_any_nan = t.truth(operations::may_give_any_nan(op));
            let may_be_anything =
                t.or(is_poison, t.and(is_any_nan, operations::is_nan(t, t.like(bits, expected.bits))));
            differences.push(if expected.is_poison { t.not(is_poison) } else { is_poison });
            differences.push(t.not(t.or(may_be_anything, t.is(bits, expected.bits))));
        }
        let define = |name: &str| {
            if name.starts_with("same") { Some("x0".into()) } else { operations::definition(name) }
        };
        let answer = solve(t, t.any(differences), &[], define, STEPS).unwrap();
        assert!(matches!(answer, Answer::Impossible), "{op:?} of {types:?} to {ty}");
    }
}
