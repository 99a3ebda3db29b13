//! The text form, the verifier and leaving SSA.

use mcc_mir::{Form, leave_ssa, text, verify};
use mcc_target::Registers;
use mcc_testing::random;

fn body(lines: &str) -> String {
    format!("function @f {}\n}}\n", lines.replace("; ", "\n"))
}

fn assert_round_trip(module: &mcc_mir::Module) {
    let printed = text::print(module);
    let parsed = text::parse(&printed).unwrap_or_else(|error| panic!("{printed}{error}"));
    assert_eq!(verify(&parsed.functions[0]), Ok(()), "{printed}");
    assert_eq!(text::print(&parsed), printed);
    let with_ids = text::print_function_with_ids(&module.symbols, &module.functions[0]);
    let parsed = text::parse(&with_ids).unwrap();
    assert_eq!(text::print_function_with_ids(&parsed.symbols, &parsed.functions[0]), with_ids);
}

#[test]
fn random_functions_parse_back_in_ssa_and_virtual_form() {
    for seed in 0..200 {
        let mut module = random::module(seed, Registers::all());
        assert_round_trip(&module);
        leave_ssa(&mut module.functions[0]);
        assert_round_trip(&module);
    }
}

#[test]
fn allocated_code_and_data_parse_back() {
    let text = r#"local @x
constant @x size 8 align 8 "function"

function @f allocated returns_twice {
  slot0 spill size 8 align 8 "n"
b0 [frequency 1 depth 0]:
  v0:a0 "n" = entry
  sp = addi sp, -5000
  spill ra, slot0 !callee_save
  fa0 = constant single 0x7fc00001
  fa1 = constant double -1e-7 !rematerialised
  a1 = constant external @g
  a1 = lw @x+-4 [i32 int in @x escapes at 1+-4]
  a2 = copy a1 !selected
  beq a0, zero -> b2, b2
b1 [frequency 0 depth 0]: empty
b2 [frequency 0.25 depth 0]:
  tail_call @g
}
"#;
    let module = text::parse(text).unwrap();
    assert_eq!(text::print(&module), text);
    assert_round_trip(&module);
}

#[test]
fn what_is_left_out_gets_its_default() {
    let source = "{; start:; n, x = entry; jump -> again; again:; x = fadd.d x, x; n = addi n, -1; \
                  bne n, zero -> again, done; done:; return x";
    let module = text::parse(&body(source)).unwrap();
    let expected = r#"function @f virtual {
b0 [frequency 1 depth 0]:
  v0:a0 "n", v1:fa0 "x" = entry
  jump -> b1
b1 [frequency 10 depth 1]:
  v1.f "x" = fadd.d v1.f, v1.f
  v0 "n" = addi v0, -1
  bne v0, zero -> b3, b2
b2 [frequency 1 depth 0]:
  return v1:fa0
b3 [frequency 10 depth 1]:
  jump -> b1
}
"#;
    assert_eq!(text::print(&module), expected);
}

#[test]
fn a_swap_of_parameters_gets_a_temporary() {
    let source = "{; b0:; v0, v1 = entry; jump v0, v1 -> b1; b1(v2, v3):; jump v3, v2 -> b1";
    let mut module = text::parse(&body(source)).unwrap();
    leave_ssa(&mut module.functions[0]);
    assert_eq!(module.functions[0].form, Form::Virtual);
    assert!(text::print(&module).contains("  v4 = copy v2\n  v2 = copy v3\n  v3 = copy v4\n  jump -> b1\n"));
}

#[test]
fn broken_functions_are_refused() {
    for (source, fault) in [
        ("{; b:; x = frob; return", "3:5: expected an instruction"),
        ("{; b:; jump -> nowhere", "there is no block `nowhere`"),
        ("{; b:; entry; jump -> b", "leads to the entry"),
        ("{; b [frequency 3e38]:; return", "not a count"),
        ("{; b:; return; c:; return", "cannot be reached"),
        ("{; b:; entry; return x", "no definition of v0 (`x`)"),
        ("ssa {; b:; x = entry; x = addi x, 1; return", "defined twice"),
        ("virtual {; b:; entry; x = addi x, 1; return", "read before it is written"),
        ("{; b:; x = entry; y = add x; return", "do not suit `add`"),
        ("{; b:; x = entry; y = addi x, 5000; return", "immediate does not suit"),
        ("{; b:; x = entry; y:a3 = addi x, 1; return", "may not be fixed to a3"),
        ("{; b:; x = entry; return x:a0, x:a0", "may not be fixed to a0"),
        ("{; b:; x = entry; y.f = copy x; return", "do not suit it"),
        ("{; b:; x = copy zero; return", "needs a virtual register"),
        ("{; b:; x = reload slot0; return", "names no slot"),
        ("{; b:; x = entry; jump x -> c; c:; return", "do not match"),
        ("{; b:; x = entry; beq x, x -> c; c:; return", "successors do not suit"),
        ("{; b:; [i1] entry; [i1] return", "no id of its own"),
        ("allocated {; b:; x = constant 1; return", "has no register"),
    ] {
        let parsed = text::parse(&body(source)).map_err(|error| error.to_string());
        let error = parsed.and_then(|module| verify(&module.functions[0])).unwrap_err();
        assert!(error.contains(fault), "{source}: {error}");
    }
}

#[test]
fn damaged_text_never_panics() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut refused = 0;
    for seed in 0..1000 {
        let printed = text::print(&random::module(seed % 50, Registers::all()));
        let mut words: Vec<&str> = printed.split(' ').collect();
        let (to, from) = (random.usize(..words.len()), random.usize(..words.len()));
        words[to] = words[from];
        let parsed = text::parse(&words.join(" "));
        refused +=
            usize::from(!parsed.is_ok_and(|module| module.functions.iter().all(|it| verify(it).is_ok())));
    }
    assert!(refused > 500, "{refused}");
}

#[test]
fn without_an_entry_the_registers_read_first_are_the_parameters() {
    let module =
        text::parse(&body("{; again:; x = add x, y; bne x, zero -> again, done; done:; return x")).unwrap();
    assert_eq!(verify(&module.functions[0]), Ok(()));
    let start = "b0 [frequency 1 depth 0]:\n  v0:a0 \"x\", v1:a1 \"y\" = entry\n  jump -> b1\nb1 [frequency 10 depth 1]:";
    assert!(text::print(&module).contains(start), "{}", text::print(&module));
}

#[test]
fn an_event_can_be_told_with_other_names() {
    use mcc_mir::log::{Decision, Event, Mention};
    let event: &dyn Decision = &Event::Fallback("at i7 in vv1: v1 (2.00) over v12");
    let [chosen, rival] = [1, 12].map(|number| Mention::Value(mcc_mir::VReg::from_u32(number)));
    let mut seen = Vec::new();
    let text = event.text_with(|mention| {
        seen.push(mention);
        (mention == chosen).then(|| "x".into())
    });
    assert_eq!(text, "fell back: at i7 in vv1: x (2.00) over v12");
    assert_eq!(seen, [Mention::Inst(mcc_mir::InstId::from_u32(7)), chosen, rival]);
}
