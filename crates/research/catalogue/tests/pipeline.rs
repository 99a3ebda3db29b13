//! Whole compilations of text that no front end made: random machine functions, and damaged IR.

use crate::support::{run, verified};
use mcc_catalogue::strategies;
use mcc_driver::{Level, Options, Stage};
use mcc_target::{Core, Registers};
use rayon::prelude::*;

fn text_of(name: &str, text: &str, stage: Stage, level: Level) -> String {
    String::from_utf8(run(name, text, stage, &verified(level)).output.expect("it compiles")).unwrap()
}

#[test]
fn post_reorders_but_never_changes_the_spills_and_pre_does() {
    let step =
        |n| format!("x{n} = ld p, {0} [i64 in unknown at 1+{0}]\n m{1} = mul m{n}, x{n}\n", n * 8, n + 1);
    let text = format!(
        "function @f {{\nstart:\n p, m0 = entry\n{}return m12\n}}",
        (0..12).map(step).collect::<String>()
    );
    let compile = |name: &str, text: &str| {
        let backend = strategies().iter().find(|strategy| strategy.name == name).unwrap().backend;
        let core = Core::built_in("wide6").unwrap().clone();
        let options = Options { backend, core, registers: Registers::first(4, 4), ..verified(Level::O2) };
        let assembly =
            String::from_utf8(run("a.mir", text, Stage::Assembly, &options).output.unwrap()).unwrap();
        (assembly.matches("(sp)").count(), assembly)
    };
    assert!(compile("pre", &text).0 > compile("unscheduled", &text).0);
    let mut has_reordered = false;
    for seed in 0..20 {
        let text = mcc_mir::text::print(&mcc_testing::random::module(seed, Registers::first(4, 4)));
        let (post, unscheduled) = (compile("post", &text), compile("unscheduled", &text));
        assert_eq!(post.0, unscheduled.0, "seed {seed}");
        has_reordered |= post.1 != unscheduled.1;
    }
    assert!(has_reordered);
}

#[test]
fn random_machine_functions_pass_every_strategy_and_both_checkers() {
    let cores: Vec<&Core> = Core::built_in_names().filter_map(Core::built_in).collect();
    (0..40u64).into_par_iter().for_each(|seed| {
        let count = [3, 4, 6, 12, 32][seed as usize % 5];
        let registers = Registers::first(count, count);
        let text = mcc_mir::text::print(&mcc_testing::random::module(seed, registers));
        for strategy in strategies() {
            let core = cores[seed as usize % cores.len()].clone();
            let options = Options { backend: strategy.backend, registers, core, seed, ..verified(Level::O2) };
            let compiled = run("random.mir", &text, Stage::Object, &options);
            assert!(compiled.output.is_some(), "seed {seed}, {}: {:?}", strategy.name, compiled.diagnostics);
        }
    });
}

const PROGRAM: &str = r#"
struct pair { float f; int i; };
static const char *names[] = {"one", "two"};
int report(const char *, ...);
struct pair step(struct pair p, long *restrict data, int n) {
    char buffer[40] = {0};
    for (int i = 0; i < n; i++) data[i] += data[i] / 7 + (p.f > 1 ? p.i : buffer[i & 7]);
    switch (n) { case 1: p.i++; case 2: return p; case 9: p.f *= 2; }
    p.i = report(names[n & 1], p.f, buffer, p);
    return p;
}
"#;

#[test]
fn the_text_of_each_stage_compiles_to_the_same_code() {
    let direct = text_of("a.mc", PROGRAM, Stage::Assembly, Level::O0);
    let through_mir =
        text_of("a.mir", &text_of("a.mc", PROGRAM, Stage::Mir, Level::O0), Stage::Assembly, Level::O0);
    // Machine IR text has no source lines.
    let is_code = |line: &&str| !line.contains(".loc") && !line.contains(".file");
    assert_eq!(
        Vec::from_iter(direct.lines().filter(is_code)),
        Vec::from_iter(through_mir.lines().filter(is_code))
    );
}

#[test]
fn damaged_text_is_compiled_or_refused() {
    let options = Options { print_after: vec!["front-end".into()], ..verified(Level::O0) };
    let texts = [
        ("a.ir", run("a.mc", PROGRAM, Stage::Ir, &options).trace),
        ("a.ir", text_of("a.mc", PROGRAM, Stage::Ir, Level::O2)),
        ("a.mir", text_of("a.mc", PROGRAM, Stage::Mir, Level::O2)),
    ];
    let numbers = ["0", "1", "-1", "3", "64", "4096", "2147483648", "18446744073709551615"];
    let mut rng = fastrand::Rng::with_seed(1);
    let mut accepted = 0;
    for round in 0..1500 {
        let (name, text) = &texts[round % texts.len()];
        let mut words: Vec<&str> = text.split_inclusive([' ', '\n', ',', '(', ')', '[', ']']).collect();
        let at = rng.usize(..words.len());
        let number = format!(
            "{}{}",
            numbers[rng.usize(..numbers.len())],
            words[at].trim_start_matches(char::is_numeric)
        );
        words[at] =
            if words[at].starts_with(char::is_numeric) { &number } else { words[rng.usize(..words.len())] };
        let level = if round % 2 == 0 { Level::O0 } else { Level::O2 };
        accepted += usize::from(run(name, &words.concat(), Stage::Object, &verified(level)).output.is_some());
    }
    assert!((50..1450).contains(&accepted), "{accepted} of the damaged texts compiled");
}

#[test]
fn a_copied_block_shares_no_pointer_names_with_its_new_neighbours() {
    let text = "function @walk ssa {
        b0 [frequency 1 depth 0]:
          v0:a0, v3:a1 = entry
          sd v3, v0, 8 [i64 long in unknown at 0+8]
          jump v0 -> b1
        b1(v1) [frequency 10 depth 1]:
          v2 = ld v1, 0 [i64 long in unknown at 0]
          bne v2, zero -> b2, b3
        b2 [frequency 9 depth 1]:
          v4 = addi v1, 8
          jump v4 -> b1
        b3 [frequency 1 depth 0]:
          return
        }";
    let options = Options { print_after: vec!["layout".into()], ..verified(Level::O2) };
    let trace = run("walk.mir", text, Stage::Object, &options).trace;
    assert!(trace.contains("in unknown at 0+8]") && trace.contains("in unknown at 1] !clone"), "{trace}");
}
