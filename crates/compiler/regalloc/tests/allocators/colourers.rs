//! What sets each graph colourer apart from the baseline, `chaitin`, and what they all share.

use mcc_mir::{Function, Log, Op};
use mcc_regalloc::coalesce::{Merge, coalesce};
use mcc_regalloc::{Event, Settings, SpillRule, briggs, chaitin, irc, rounds, simplify};
use mcc_testing::allocations::{Run, parse, registers, textbook_example};

#[test]
fn chaitin_colours_the_textbook_example_with_four_registers() {
    let run = Run::new(chaitin::allocate, &textbook_example(), registers(4));
    assert_eq!(run.graphs(), ["ac af bc be bf cd ce cf de df ef"]);
    assert_eq!(run.story(), "| a2 d3 c3 b2 e1 f0");
    let colours = run.log.events().filter_map(|event| match *event {
        Event::Popped(vreg, Some(reg)) => Some(format!("{}:{reg}", run.name(vreg))),
        _ => None,
    });
    assert_eq!(colours.collect::<Vec<_>>(), ["f:a2", "e:a0", "b:a1", "c:s0", "d:a1", "a:a0"]);
}

#[test]
fn with_three_registers_the_textbook_example_is_stuck_until_f_is_spilled() {
    let settings = Settings { spill_rule: SpillRule::MostConflicts, ..registers(3) };
    let run = Run::new(chaitin::allocate, &textbook_example(), settings);
    assert_eq!(run.story(), "| a2 f? b2 c2 d1 e0 f! | f1 f1 a1 f2 d2 c2 b1 e0");
    assert_eq!(run.graphs()[1], "ac bc be cd ce cf cf cf de df");
    // One store is for the value that `f` has on entry.
    assert_eq!((run.count(Op::Spill), run.count(Op::Reload)), (2, 2));
}

#[test]
fn briggs_colours_a_square_with_two_registers_where_chaitin_spills() {
    let square = parse(
        "again:; b = ld a, 0; sd a, b, 0; c = ld b, 0; sd b, c, 0; d = ld c, 0; sd c, d, 0; \
         a = ld d, 0; bne a, d -> again, done; done:; return",
    );
    let [briggs, chaitin] =
        [briggs::allocate, chaitin::allocate].map(|it| Run::new(it, &square, registers(2)));
    assert_eq!(briggs.graphs(), ["ba bc ad cd"]);
    assert_eq!(briggs.count(Op::Spill), 0);
    assert!(chaitin.count(Op::Spill) > 0);
}

#[test]
fn briggs_rematerialises_a_constant_through_copies_and_parameters() {
    // The first two registers do not survive a call.
    let function = parse(
        "b0:; x = constant 9; y = copy x; jump y -> b1; b1(z):; r = call @g; bne r, z -> b2, b3; \
         b2:; jump z -> b1; b3:; return z",
    );
    assert!(Run::new(briggs::allocate, &function, registers(2)).function.slots.is_empty());
    assert!(Run::new(chaitin::allocate, &function, registers(2)).count(Op::Reload) > 0);
}

#[test]
fn irc_merges_a_copy_that_is_safe_only_after_simplifying() {
    // Three short-lived neighbours make a node significant, until they are simplified.
    let busy = |name: &str| {
        [1, 2, 3].map(|n| format!("{name}{n} = ld {name}, 0; sd {name}, {name}{n}, 0; ")).concat()
    };
    let function = parse(&format!(
        "b0:; x = entry; p = ld x, 0; {}q = ld x, 8; {}y = copy x; r = ld y, 0; {}return y",
        busy("p"),
        busy("q"),
        busy("r")
    ));
    let in_one_sweep = |function: &mut Function, settings, log: &mut Log| {
        rounds::allocate(function, settings, log, |round, log| {
            coalesce(round, log, |_, _| Merge::Conservatively);
            simplify::colour_optimistically(round, log)
        })
    };
    let merged_at = |run: Run| run.story().split(' ').position(|word| word == "=");
    assert_eq!(merged_at(Run::new(in_one_sweep, &function, registers(3))), None);
    assert!(merged_at(Run::new(irc::allocate, &function, registers(3))) > Some(1));
    // Chaitin merges it at once, with no test.
    assert_eq!(merged_at(Run::new(chaitin::allocate, &function, registers(3))), Some(1));
}
