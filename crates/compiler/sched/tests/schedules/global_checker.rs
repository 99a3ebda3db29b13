//! The checker on moves between blocks: right ones, and wrong ones of every kind.

use mcc_sched::check_global;
use mcc_testing::schedules::parse;

const STORE: &str = "sd p, a, 0 [i64 in unknown at 1+0]";
const LOAD: &str = "y = ld q, 0 [i64 in unknown at 2+0]";
const NEIGHBOUR: &str = "y = ld p, 8 [i64 in unknown at 1+8]";
const LOCAL: &str = "y = ld slot1+8 [i64 in slot1 at 3+8]";

/// Checks `after` against `before`. `complaint` is part of the message, or empty if there should be none.
#[track_caller]
fn expect(before: &str, after: &str, complaint: &str) {
    let [old, new] = [before, after].map(|body| parse("", &format!("p, q, a = entry\n{body}")));
    let verdict = check_global(&old, &new);
    let is_expected = verdict
        .as_ref()
        .err()
        .map_or(complaint.is_empty(), |it| !complaint.is_empty() && it.contains(complaint));
    assert!(is_expected, "{before}\n-- became --\n{after}\n{verdict:?}");
}

/// Code before a branch, on each side, and after they join. One more branch follows, and then `y` is returned.
fn diamond([head, left, right, tail]: [&str; 4]) -> String {
    format!(
        "{head}\n beq a, zero -> left, right
        left:\n {left}\n bne p, q -> near, far\n near:\n jump -> join\n far:\n jump -> join
        right:\n {right}\n jump -> join
        join:\n {tail}\n blt a, p -> one, other\n one:\n return y\n other:\n return"
    )
}

/// Code before a branch and on its two sides, of which the first returns `y`.
fn fork([head, left, right]: [&str; 3]) -> String {
    format!("{head}\n beq a, zero -> left, right\nleft:\n {left}\n return y\nright:\n {right}\n return")
}

#[test]
fn only_harmless_code_is_speculated() {
    for (code, complaint) in [
        ("y = div a, p", ""),
        (LOCAL, ""),
        ("y = ld slot1+12 [i64 in slot1 at 3+12]", "might fault"),
        ("y = ld slot1+8 [i64 volatile in slot1 at 3+8]", "speculated"),
        (LOAD, "might fault"),
        ("y = call @g", "speculated"),
        (&format!("{STORE}\n y = addi a, 1"), "speculated"),
    ] {
        expect(&fork(["", code, ""]), &fork([code, "", ""]), complaint);
    }
}

#[test]
fn types_let_only_a_load_pass_a_store() {
    let (store, load) = (STORE.replace("i64", "i64 long"), LOAD.replace("i64", "i64 pointer"));
    let other = "sd q, a, 0 [i64 pointer in unknown at 2+0]";
    let with = |first: &str, second: &str, at_top: bool| {
        let code = format!(
            "{first}\n{second}\n{}",
            if second == other || first == other { "y = addi a, 2" } else { "" }
        );
        // The addition changes blocks, so that it is this checker that judges.
        fork([
            &format!("{code}\n{}", if at_top { "z = addi a, 1" } else { "" }),
            if at_top { "" } else { "z = addi a, 1" },
            "",
        ])
    };
    expect(&with(&store, &load, false), &with(&load, &store, true), "");
    expect(&with(&load, &store, false), &with(&store, &load, true), "memory dependence");
    expect(&with(&store, other, false), &with(other, &store, true), "memory dependence");
}

#[test]
fn every_exit_needs_its_compensation() {
    let value = "y = addi a, 1";
    let before = fork([&format!("{value}\n{STORE}"), "", ""]);
    expect(&before, &fork([value, STORE, STORE]), "");
    expect(&before, &fork([value, STORE, ""]), "compensation");
    expect(&before, &fork([value, STORE, &STORE.replace("p, a", "p, q")]), "register or memory");
    expect(&before, &fork([value, &format!("{STORE}\n{STORE}"), STORE]), "speculated");
    expect(
        &diamond([&format!("{value}\n{STORE}"), "", "", ""]),
        &diamond([value, "", STORE, ""]),
        "compensation",
    );
}

#[test]
fn a_value_sunk_into_both_sides_must_be_right_in_each() {
    let before = diamond(["y = addi a, 1", "", "", ""]);
    expect(&before, &diamond(["", "y = addi a, 1", "y = addi a, 1", ""]), "");
    expect(&before, &diamond(["", "y = addi a, 1", "y = addi a, 2", ""]), "register or memory dependence");
    expect(&before, &diamond(["", "y = addi p, 1", "y = addi a, 1", ""]), "register or memory dependence");
}

#[test]
fn a_load_crosses_an_if_only_where_no_path_disturbs_it() {
    for (load, side, complaint) in [
        (LOAD, "", ""),
        (NEIGHBOUR, STORE, ""),
        (LOAD, STORE, "memory dependence"),
        (NEIGHBOUR, "call @g", "memory dependence"),
        (LOCAL, "sd a, slot1+8 [i64 in slot1 at 3+8]", "memory dependence"),
    ] {
        for [left, right] in [[side, ""], ["", side]] {
            let (late, early) = (diamond(["", left, right, load]), diamond([load, left, right, ""]));
            expect(&late, &early, complaint);
            expect(&early, &late, complaint);
        }
    }
}

#[test]
fn stores_keep_their_order_along_every_path() {
    let value = "y = addi a, 1";
    for (other, complaint) in [
        ("sd q, q, 0 [i64 in unknown at 2+0]", "memory dependence"),
        ("sd p, q, 8 [i64 in unknown at 1+8]", ""),
    ] {
        let before = diamond([&format!("{value}\n{STORE}"), "", other, ""]);
        expect(&before, &diamond([value, "", other, STORE]), complaint);
    }
}

#[test]
fn a_load_does_not_rise_above_a_loop_that_may_never_end() {
    let program = |[head, tail]: [&str; 2]| {
        format!("{head}\n jump -> again\nagain:\n bne a, zero -> again, done\ndone:\n {tail}\n return y")
    };
    expect(&program(["", LOCAL]), &program([LOCAL, ""]), "");
    expect(&program(["", LOAD]), &program([LOAD, ""]), "might fault");
}

/// A trip of a loop in which `i` walks along an array. It ends at `next`, or at `done`.
fn trip(name: usize, next: &str) -> String {
    format!(
        "x = ld i, 0 [i64 in unknown at {name}+0]\n sd i, x, 8 [i64 in unknown at {name}+8]
        i = addi i, 8\n bne i, q -> {next}, done\n"
    )
}

fn looped(trips: &str) -> String {
    format!("i = copy p\n jump -> again\nagain:\n{trips}done:\n return i")
}

#[test]
fn a_copied_block_must_be_faithful() {
    let before = looped(&trip(1, "again"));
    let unrolled = |second: &str| looped(&format!("{}second:\n{second}", trip(1, "second")));
    let second = trip(2, "again");
    expect(&before, &unrolled(&second), "");
    for (right, wrong, complaint) in [
        ("addi i, 8", "addi i, 16", "register or memory dependence"),
        ("bne", "blt", "control dependence"),
        ("again, done", "done, again", "missing"),
        ("sd i, x, 8", "sd i, q, 8", "not the effect"),
        ("ld i, 0 [i64 in unknown at 2", "ld p, 0 [i64 in unknown at 3", "not the effect"),
        ("8 [i64 in", "8 [i64 long in", "not the effect"),
    ] {
        assert!(second.contains(right));
        expect(&before, &unrolled(&second.replace(right, wrong)), complaint);
    }
}

#[test]
fn what_holds_on_the_first_trip_is_not_taken_for_granted() {
    let program = |base: &str| {
        looped(&format!(
            "sd {base}, a, 0 [i64 in unknown at 1+0]\n i = addi i, 8\n bne i, q -> again, done\n"
        ))
    };
    expect(&program("i"), &program("p"), "not the effect");
}

#[test]
fn alias_facts_must_stay_true() {
    let program = |between: &str, name| {
        format!("{STORE}\n{between} y = ld q, 8 [i64 in unknown at {name}+8]\n return y")
    };
    let before = program("jump -> next\nnext:\n", 1);
    expect(&before, &program("", 2), "");
    expect(&before, &program("", 1), "pointer's name");
    let swapped = format!("y = ld q, 8 [i64 in unknown at 2+8]\n{STORE}\n return y");
    expect(&before, &swapped, "memory dependence");
}
