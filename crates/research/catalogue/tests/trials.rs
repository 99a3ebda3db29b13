//! What `-O3` tries, and what it keeps.

use crate::support::{run, verified};
use mcc_catalogue::strategies;
use mcc_driver::{Level, Options, Stage};

const PRODUCT: &str = "double a[64][64], b[64][64], c[64][64];
void multiply(void) {
    for (int i = 0; i < 64; i++)
        for (int j = 0; j < 64; j++) {
            double sum = 0;
            for (int k = 0; k < 64; k++) sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}";

/// The way and the cycles of each trial, and the place of the one that was kept.
fn trials(source: &str, options: &Options) -> (Vec<(String, f32)>, Option<usize>) {
    let text = String::from_utf8(run("a.mc", source, Stage::Decisions, options).output.unwrap()).unwrap();
    let lines =
        Vec::from_iter(text.lines().filter(|it| it.starts_with("; tried ") || it.starts_with("; kept ")));
    let trial = |line: &&str| {
        let (way, figures) = line.split_once(": ").unwrap();
        (way.to_string(), figures.split(' ').next().unwrap().parse().unwrap())
    };
    (lines.iter().map(trial).collect(), lines.iter().position(|line| line.starts_with("; kept ")))
}

#[test]
fn a_chain_of_sums_is_jammed() {
    let (unjammed, _) = trials(PRODUCT, &Options { unroll_loops: false, ..verified(Level::O3) });
    let (trials, kept) = trials(PRODUCT, &verified(Level::O3));
    let kept = &trials[kept.unwrap()];
    // Each of the 64³ additions waits seven cycles for the last, until four chains share the wait.
    let (usual, rolled) = (&trials[0], &unjammed[0]);
    assert!((rolled.1 / 64f32.powi(3) - 7.0).abs() < 0.3 && usual.1 < rolled.1 / 3.0, "{trials:?}");
    assert!(kept.0.contains("jammed") && kept.1 < usual.1, "{trials:?}");
    // Another allocator is worth a trial only if the leader spills.
    let tries_greedy = |trials: &[(String, f32)]| trials.iter().any(|trial| trial.0.contains("greedy"));
    let scarce = Options { registers: mcc_target::Registers::first(5, 3), ..verified(Level::O3) };
    assert!(!tries_greedy(&trials) && tries_greedy(&self::trials(PRODUCT, &scarce).0), "{trials:?}");
}

#[test]
fn a_very_long_loop_is_still_unrolled() {
    let source = "long sum(long *p) { long s = 0; for (int i = 0; i < 100000000; i++) s += p[i]; return s; }";
    let text = String::from_utf8(run("a.mc", source, Stage::Assembly, &verified(Level::O3)).output.unwrap())
        .unwrap();
    assert!(text.matches(" ld ").count() >= 4, "{text}");
}

#[test]
fn a_named_strategy_has_no_rivals() {
    let backend = strategies().iter().find(|strategy| strategy.name == "linear-scan").unwrap().backend;
    let (trials, _) = trials(PRODUCT, &Options { backend, ..verified(Level::O3) });
    assert!(trials.len() > 1 && trials.iter().all(|trial| trial.0.contains("balanced, ssa")), "{trials:?}");
}

#[test]
fn the_decisions_say_that_a_named_strategy_compiled_the_winner() {
    let backend = strategies().iter().find(|strategy| strategy.name == "genetic").unwrap().backend;
    let options = Options { backend, ..verified(Level::O3) };
    let text = String::from_utf8(run("a.mc", PRODUCT, Stage::Decisions, &options).output.unwrap()).unwrap();
    let line = text.lines().find(|line| line.contains("the back end that you named")).unwrap();
    assert!(line.ends_with("none, genetic, no pipelining"), "{line}");
    // It cannot pipeline, so no shape may win by that.
    assert!(trials(PRODUCT, &options).0.iter().all(|trial| trial.0.ends_with("no pipelining")));
}

#[test]
fn cold_functions_and_lower_levels_get_no_trials() {
    assert_eq!(trials("int add(int a, int b) { return a + b; }", &verified(Level::O3)), (vec![], None));
    assert_eq!(trials(PRODUCT, &verified(Level::O2)), (vec![], None));
}

#[test]
fn each_case_of_an_interpreter_gets_its_own_dispatch() {
    let source = "long run(const unsigned char *code, long x) {
        for (;;) switch (*code++) {
            case 0: x += 3; break;   case 1: x *= x; break;   case 2: x ^= 77; break;
            case 3: x >>= 2; break;  case 4: x -= code[0]; break;   case 5: x <<= 1; break;
            case 6: x |= 9; break;   case 7: x = -x; break;   default: return x;
        }
    }";
    let jumps = |level| {
        let text = run("a.mc", source, Stage::Assembly, &verified(level)).output.unwrap();
        String::from_utf8(text).unwrap().lines().filter(|line| line.contains(" jr ")).count()
    };
    assert_eq!([Level::Os, Level::O2, Level::O3].map(jumps), [1, 9, 9]);
}
