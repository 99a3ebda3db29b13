//! `mcc compare`.

use crate::support::{Folder, HELLO};

/// Seven values are live around its loop, so three registers must spill.
const PRESSURE: &str = r#"#include <stdio.h>
    int main(int argc, char **argv) {
        long a = argc, b = 2, c = 3, d = 4, e = 5, f = 6;
        for (int i = 0; i < 500; i++) a ^= f + i, b ^= a + 1, c ^= b + 2, d ^= c + 3, e ^= d + 4, f ^= e + 5;
        printf("%ld\n", a + b + c + d + e + f);
    }"#;

#[test]
fn measures_the_whole_matrix() {
    let folder = Folder::with(&[("a.c", PRESSURE), ("b.c", HELLO)]);
    let json = folder
        .mcc("compare . --strategy default,pre --regs all,3 -mcpu=u74,rocket --json")
        .stays_quiet()
        .json();
    let (results, means) = (json["results"].as_array().unwrap(), json["means"].as_array().unwrap());
    assert_eq!((results.len(), means.len()), (16, 8));
    let figure = |index: usize, key: &str| results[index][key].as_f64().unwrap();
    assert_eq!(
        [&results[6]["variant"], &results[6]["registers"], &results[6]["core"]],
        ["default", "3", "rocket"]
    );
    // The few spills with all the registers are the C library's.
    assert!(
        figure(4, "spills") < 20.0
            && figure(6, "spills") > 500.0
            && figure(6, "code_bytes") > figure(4, "code_bytes")
    );
    let expected =
        (figure(6, "cycles") / figure(4, "cycles") * figure(14, "cycles") / figure(12, "cycles")).sqrt();
    assert!((means[6]["cycles_ratio"].as_f64().unwrap() - expected).abs() < 1e-9);
}

#[test]
fn prints_a_table_or_csv_of_every_strategy() {
    let folder = Folder::with(&[("a,b.c", HELLO)]);
    let table = folder.mcc("compare a,b.c").stays_quiet().shows("Geometric means over 1 program,").output;
    assert!(mcc::strategies().iter().all(|strategy| table.contains(strategy.name)));
    let csv = folder
        .mcc("compare a,b.c --csv --base pre")
        .stays_quiet()
        .shows("error,misses,miss_cycles\n\"a,b\",pre,all,u74,")
        .output;
    assert_eq!(csv.lines().count(), 1 + mcc::strategies().len());
}

#[test]
fn other_compilers_and_executables_are_variants() {
    let folder = Folder::with(&[("a.mc", PRESSURE), ("built/keep", "")]);
    folder.mcc("-O0 a.mc -o built/a").stays_quiet();
    let line = "compare a.mc built/a --prebuilt folder=built --compiler 'gcc=riscv64-linux-gnu-gcc -O2 -static' --json";
    let results = folder.mcc(line).stays_quiet().json()["results"].take();
    assert_eq!(
        [0, 1, 2, 3].map(|index| results[index]["variant"].clone()),
        ["default", "gcc", "folder", "built/a"]
    );
    assert!(results[1]["code_bytes"].is_u64() && results[1]["spills"].is_null());
    assert_eq!(results[2]["cycles"], results[3]["cycles"]);
    folder.mcc("compare built/a built/../built/a").stays_quiet().shows("1.000");
}

#[test]
fn variants_must_agree() {
    let folder =
        Folder::with(&[("a.c", HELLO), ("b.c", PRESSURE), ("spin.c", "int main(void) { for (;;); }")]);
    folder.mcc("b.c -o other").stays_quiet();
    folder
        .mcc("compare a.c other")
        .exits_with(1)
        .shows("FAILED")
        .says("differs from that of `default`")
        .says("-hello");
    folder
        .mcc("compare a.c spin.c --max-instructions 100000")
        .exits_with(1)
        .shows("over 1 program,")
        .says("limit");
    folder.mcc("compare a.c --compiler none=./missing").exits_with(1).says("cannot start");
    for flags in
        ["b.c other", "--strategy best", "--regs 4,2", "--cores z80", "--base gcc", "--strategy none"]
    {
        folder.mcc(&format!("compare a.c {flags}")).exits_with(2);
    }
}

#[test]
fn prints_the_means_as_markdown() {
    let folder = Folder::with(&[("a.c", PRESSURE)]);
    let table = folder.mcc("compare a.c --strategy default,pre --regs all,3 --markdown").stays_quiet().output;
    let rows: Vec<Vec<_>> = table.lines().map(|line| line.split('|').map(str::trim).collect()).collect();
    assert_eq!((rows.len(), rows[0][2], rows[0][6]), (4, "Cycles, all", "Cycles, 3"), "{table}");
    assert_eq!(rows[2][1..3], ["`default`", "1.000"]);
    assert!(rows[2][3].parse::<u32>().unwrap() < 5, "{table}");
    assert!(rows[3][7].parse::<u32>().unwrap() > 100 && rows[3][10] == "100%", "{table}");
}

/// Each statement is a chain of latencies, which only a scheduler interleaves with the others.
const CHAINS: &str = r#"#include <stdio.h>
    double x[4] = { 1, 2, 3, 4 };
    __attribute__((noinline)) void step(double *p) {
        p[0] = (p[0] * p[0] + 1) * 0.25, p[1] = (p[1] * p[1] + 1) * 0.25, p[2] = (p[2] * p[2] + 1) * 0.25;
    }
    int main(void) {
        for (int i = 0; i < 500; i++) step(x);
        printf("%f\n", x[0] + x[1] + x[2]);
    }"#;

#[test]
fn measures_the_distance_to_optimal_as_explain_does() {
    let folder = Folder::with(&[("a.c", CHAINS)]);
    let line = "compare a.c --strategy unscheduled,dp --optimal";
    let json = folder.mcc(&format!("{line} --json")).stays_quiet().json();
    let figure = |index: usize, key: &str| json["results"][index][key].as_f64().unwrap();
    assert!(figure(0, "optimal_share") < figure(1, "optimal_share"), "{json}");
    // What is left to gain is what the better strategy gains in the simulator.
    let (left, gained) =
        (figure(0, "cycles_left") - figure(1, "cycles_left"), figure(0, "cycles") - figure(1, "cycles"));
    assert!(left > 5000.0 && (left / gained - 1.0).abs() < 0.25, "{left} left, {gained} gained");
    assert_eq!(json["means"][0]["left_share"].as_f64(), Some(figure(0, "cycles_left") / figure(0, "cycles")));

    let distance = |flags: &str| {
        folder.mcc(&format!("explain a.c --json {flags}")).stays_quiet().json()["distance"].take()
    };
    let (searched, unsearched) =
        (distance("--strategy unscheduled"), distance("--strategy unscheduled --search-budget 0"));
    assert_eq!(
        (&searched["cycles_left"], &searched["model"]),
        (&json["results"][0]["cycles_left"], &json["model"])
    );
    assert_eq!(unsearched, searched);
    assert!(distance("--no-run").is_null());

    folder.mcc(line).stays_quiet().shows("Distance to optimal, among the orders").shows("(mean)");
    folder.mcc(&format!("{line} --markdown")).stays_quiet().shows("| Optimal | Unproved | Left | At most |");
    folder.mcc(&format!("{line} --csv")).stays_quiet().shows("cycles_left,cycles_left_at_most,");
    folder
        .mcc("explain a.c --strategy unscheduled")
        .shows("distance to optimal: of ")
        .shows("most in a block at line");
    folder.mcc("explain a.c --strategy dp").shows("proved optimal in ");
    folder.mcc("a.c --post-sched exact --emit decisions").shows("proved optimal in ");
}

#[test]
fn a_block_too_hard_for_the_search_is_unproved_and_not_optimal() {
    let source = "long x[40];
        __attribute__((noinline)) void step(long *p) {
        #define MIX(i) p[i] = (p[i] * p[i + 1] >> 3) + (p[i + 2] ^ p[i] + 5);
            MIX(0) MIX(3) MIX(6) MIX(9) MIX(12) MIX(15) MIX(18) MIX(21) MIX(24) MIX(27)
        }
        int main(void) { step(x); }";
    let folder = Folder::with(&[("a.c", source)]);
    let json = folder.mcc("compare a.c --strategy default --optimal --json").stays_quiet().json();
    let figure = |key: &str| json["results"][0][key].as_f64().unwrap();
    assert_eq!((figure("optimal_share"), figure("unproved_share")), (0.5, 0.5), "{json}");
    assert!(figure("cycles_left") < figure("cycles_left_at_most"), "{json}");
    folder.mcc("explain a.c --function step").shows("0 (0%) optimal, 1 (100%) unproved");
}

#[test]
fn assembly_has_cycles_but_no_distance_to_optimal() {
    let folder = Folder::with(&[("a.c", CHAINS)]);
    folder.mcc("-S a.c").stays_quiet();
    let json = folder.mcc("compare a.s --strategy default --optimal --json").stays_quiet().json();
    assert!(json["results"][0]["cycles"].is_u64() && json["results"][0]["cycles_left"].is_null(), "{json}");
}

#[test]
fn a_name_in_csv_is_no_formula() {
    let folder = Folder::with(&[("=1+1.c", "int main(void) {}")]);
    folder.mcc("compare =1+1.c --csv --strategy default").succeeds().shows("\n'=1+1,");
}
