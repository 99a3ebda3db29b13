//! `mcc run --profile` and `-fprofile-use`.

use crate::support::Folder;

/// The static estimate is that an equality fails. Here it holds 99 times in 100.
const PROGRAM: &str = r#"#include <stdio.h>
__attribute__((noinline)) void step(int *totals, int i) {
    if (i / 99 == 0) totals[0] += totals[2]; else puts("rare");
    totals[1]++;
}
int main(void) {
    int totals[3] = {0, 0, 2};
    for (volatile int i = 0; i < 100; i++) step(totals, i);
    printf("%d\n", totals[0]);
}
"#;
const OUTPUT: &str = "rare\n198\n";

fn profiled() -> Folder {
    let folder = Folder::with(&[("main.mc", PROGRAM)]);
    folder.mcc("run --profile main.mc").prints(OUTPUT).stays_quiet();
    folder
}

#[test]
fn counts_become_frequencies() {
    let folder = profiled();
    let profile: serde_json::Value = serde_json::from_slice(&folder.read("mcc.profile")).unwrap();
    let step = profile["functions"].as_array().unwrap().iter().find(|it| it["name"] == "step").unwrap();
    let mut runs: Vec<_> = step["blocks"].as_array().unwrap().iter().map(|it| it.as_u64().unwrap()).collect();
    runs.sort();
    assert_eq!(runs, [1, 99, 100, 100]);
    folder.mcc("--emit mir -fprofile-use main.mc -o -").stays_quiet().shows("frequency 0.99 ");
    assert!(!folder.mcc("--emit mir main.mc -o -").output.contains("frequency 0.99 "));
    folder.mcc("run --verify -fprofile-use main.mc").prints(OUTPUT);
}

#[test]
fn counts_choose_the_shape_of_loops_at_o3() {
    let source = |trips: u32| {
        format!(
            "__attribute__((noinline)) void scale(double *restrict to, double *restrict from, int count) {{
                for (int i = 0; i < count; i++) to[i] = from[i] * from[i] + 1;
            }}
            volatile int trips = {trips};
            double a[500], b[500];
            __attribute__((noinline)) void never(int count) {{ while (count--) a[count] *= 3; }}
            int main(void) {{
                for (int i = 0; i < 50; i++) scale(a, b, trips);
                if (trips < 0) never(-trips);
            }}"
        )
    };
    let kept = |trips| {
        let folder = Folder::with(&[("main.mc", &source(trips))]);
        folder.mcc("run -O3 --profile main.mc").succeeds().stays_quiet();
        let ended = folder.mcc("-O3 --verify -fprofile-use --emit decisions main.mc -o -").stays_quiet();
        let trials_of = |name: &str| {
            let parts = ended.output.split("function @").filter(|it| it.starts_with(name));
            parts.flat_map(str::lines).find(|line| line.starts_with("; kept ")).map(String::from)
        };
        assert_eq!(trials_of("never"), None);
        trials_of("scale").expect("it is hot")
    };
    assert_eq!([1, 500].map(|trips| kept(trips).contains("loops rolled")), [true, false]);
}

#[test]
fn each_loop_gets_a_shape_of_its_own_at_o3() {
    let source = "void both(double *to, double *from, long *hash, int count) {
        for (int i = 0; i < count; i++) to[i] += 3 * from[i];
        for (int i = 0; i < count; i++) *hash = *hash * *hash + 7;
    }";
    let folder = Folder::with(&[("main.mc", source)]);
    let ended = folder
        .mcc("-O3 --verify -fopt-info --emit decisions main.mc -o -")
        .shows("kept a shape for each loop");
    let copies_at = |line: u32, copies: u32| {
        let says = |text: &str| {
            text.contains(&format!(":{line}:")) && text.contains(&format!("loop into {copies} copies"))
        };
        ended.errors.lines().any(says)
    };
    assert!(copies_at(2, 8) && copies_at(3, 4), "{}", ended.errors);
    assert_eq!(ended.errors.matches("the trips that are left over into 4 copies").count(), 1);
}

#[test]
fn separate_steps_give_the_same_profile() {
    let folder = profiled();
    folder.mcc("-fprofile-generate --strategy pre -c main.mc").succeeds();
    folder.mcc("main.o -o main").succeeds();
    folder.mcc("run --profile other.json main").prints(OUTPUT);
    assert_eq!(folder.read("other.json"), folder.read("mcc.profile"));
    folder.mcc("main.mc -o plain -fprofile-use=other.json").stays_quiet();
    folder.mcc("run --profile=other.json plain").exits_with(1).says("-fprofile-generate");
    assert_eq!(folder.read("other.json"), folder.read("mcc.profile"));
}

#[test]
fn a_stale_profile_gives_a_warning_and_right_code() {
    let folder = profiled();
    folder.write("main.mc", PROGRAM.replace("totals[1]++;", "if (i == 5) puts(\"five\");"));
    let ended = folder.mcc("run --verify -fprofile-use main.mc").prints(&format!("five\n{OUTPUT}"));
    assert!(
        !ended
            .says("warning: the profile is stale for `step` [-Wcoverage-mismatch]\n")
            .errors
            .contains("`main`")
    );
    folder.write("other.mc", "int other(void) { return 1; }");
    folder.mcc("-c -fprofile-use other.mc").succeeds().says("none of the functions of `other.mc`");
    for level in ["-O2", "-O3"] {
        folder
            .mcc(&format!("{level} -Werror -fprofile-use main.mc"))
            .exits_with(1)
            .says("error: the profile is");
    }
    let compared = folder.mcc("compare -fprofile-use --strategy default,irc main.mc").succeeds();
    assert_eq!(compared.errors.matches("the profile is stale").count(), 1);
}

#[test]
fn static_functions_of_one_name_keep_their_own_counts() {
    let part = |name: &str| {
        format!(
            "__attribute__((noinline)) static void work(volatile int *p) {{ while (*p > 0) --*p; }}
            void {name}(int trips) {{ work(&trips); }}"
        )
    };
    let main = "void few(int), many(int); int main(void) { few(3); many(200); }";
    let folder = Folder::with(&[("main.c", main), ("x/a.c", &part("few")), ("y/a.c", &part("many"))]);
    let frequencies = |path: &str| folder.mcc(&format!("--emit mir -fprofile-use {path}")).succeeds();
    folder.mcc("run --profile main.c x/a.c y/a.c").succeeds().stays_quiet();
    frequencies("x/a.c").stays_quiet().shows("frequency 3 ");
    frequencies("./y/a.c").stays_quiet().shows("frequency 200 ");

    // A file that has moved is known again only if nothing else could be meant.
    folder.write("moved.c", part("few"));
    frequencies("moved.c").says("stale for `work`");
    folder.write("y/a.c", "void many(int trips) {}");
    folder.mcc("run --profile main.c x/a.c y/a.c").succeeds();
    frequencies("moved.c").stays_quiet().shows("frequency 3 ");
}

#[test]
fn absurd_counts_give_right_code() {
    let folder = profiled();
    let mut profile: serde_json::Value = serde_json::from_slice(&folder.read("mcc.profile")).unwrap();
    for function in profile["functions"].as_array_mut().unwrap() {
        let blocks = function["blocks"].as_array_mut().unwrap();
        blocks
            .iter_mut()
            .zip([1, u64::MAX, 0].into_iter().cycle())
            .for_each(|(runs, new)| *runs = new.into());
    }
    folder.write("mcc.profile", profile.to_string());
    folder.mcc("compare --verify -fprofile-use --regs 4 main.mc").succeeds();
}

#[test]
fn a_profile_that_cannot_be_read_is_refused() {
    let folder = Folder::with(&[("main.mc", PROGRAM), ("cut", "{\"mcc_"), ("later", "{\"mcc_profile\": 2}")]);
    folder.mcc("main.mc -fprofile-use").exits_with(1).says("cannot read `mcc.profile`");
    folder.mcc("main.mc -fprofile-use=cut").exits_with(1).says("cannot use the profile `cut`");
    folder.mcc("main.mc -fprofile-use=later").exits_with(1).says("version 2");
    folder.mcc("run --profile --engine qemu main.mc").exits_with(2).says("--engine sim");
}
