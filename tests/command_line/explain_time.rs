//! `mcc explain` on where the time goes: hot spots, remarks, advice, other people's code, and two builds.

use crate::support::{Folder, repository};
use serde_json::Value;

fn list(value: &Value) -> std::slice::Iter<'_, Value> {
    value.as_array().unwrap().iter()
}

fn cycles(value: &Value) -> u64 {
    value["cycles"].as_u64().unwrap()
}

fn filter() -> String {
    std::fs::read_to_string(repository("docs/filter.mc")).unwrap()
}

/// A function for each limit, each alone in its run.
const LIMITS: &str = r#"#include <stdlib.h>
#include <string.h>
volatile int size = 2000;
static int table[2000][64], small[2048];
static double reals[2048];
static char text[2001];
unsigned misses(int n) { unsigned s = 0; for (int j = 0; j < 64; j++) for (int i = 0; i < n; i++) s += table[i][j]++; return s; }
unsigned division(int n) { unsigned s = 0; for (int i = 1; i < 9 * n; i++) s += 4000000000u / i; return s; }
unsigned chain(int n) { double s = 1; for (int r = 0; r < 9; r++) for (int i = 0; i < n; i++) s = s * s + reals[i]; return s; }
unsigned mispredictions(int n) {
    unsigned x = 1, a = 0;
    for (int i = 0; i < 9 * n; i++) { x ^= x << 13; x ^= x >> 17; x ^= x << 5; if (x & 64) size = a++; if (x & 8) size = 1; if (x & 2) size = 2; }
    return a;
}
unsigned calls(int n) { return n < 1982 ? size : calls(n - 1) ^ calls(n - 2) * 3; }
unsigned call(int n) { unsigned s = 0; memset(text, 1, n); for (int i = 0; i < strlen(text); i += 9) s += text[i]++; return s; }
unsigned instructions(int n) { unsigned s = 0; for (int i = 0; i < 9 * n; i++) s += (i ^ 5) + (i | 9) + (i & 3) + (i >> 2) + (i >> 7); return s; }
int main(void) { return LIMIT(size) == 12345; }
"#;

#[test]
fn the_first_thing_said_is_the_limit() {
    let folder = Folder::with(&[("p.c", LIMITS), ("filter.c", &filter())]);
    let first = |line: &str| {
        folder.mcc(&format!("explain --json -w -O1 -fno-inline {line}")).json()["spots"][0].take()
    };
    for limit in ["misses", "division", "chain", "mispredictions", "calls", "call", "instructions"] {
        let spot = first(&format!("p.c -DLIMIT={limit}"));
        assert_eq!(
            (&spot["limit"]["cause"], &spot["function"]),
            (&limit.into(), &limit.into()),
            "{}",
            spot["limit"]
        );
    }
    assert_eq!(first("filter.c")["limit"]["cause"], "overlap");
    assert_eq!(first("p.c -DLIMIT=instructions --regs 3")["limit"]["cause"], "spills");
    folder.mcc("explain -w p.c -DLIMIT=call").shows("of the run: strlen, called at p.c:16 in call");
    folder.mcc("explain -w p.c -DLIMIT=misses -O1").shows("limited by cache misses, most in `table`");
}

/// Holds the spots of one build against what `mcc run` counts.
fn check_against_the_simulator(folder: &Folder, line: &str) -> Value {
    let report = folder.mcc(&format!("explain --json {line}")).json();
    let ran = folder.mcc(&format!("run --json {line}")).errors;
    let simulated: Value = serde_json::from_str(ran.lines().last().unwrap()).unwrap();
    let spots = list(&report["spots"]);
    assert!(spots.clone().count() > 1, "{line}");
    for spot in spots.clone() {
        assert_eq!(list(&spot["causes"]).map(cycles).sum::<u64>(), cycles(spot), "{line}: {spot}");
        assert!(
            cycles(spot) <= cycles(&simulated) && spot["entries"].as_u64() <= spot["runs"].as_u64(),
            "{line}"
        );
    }
    for function in list(&simulated["functions"]) {
        let own = spots.clone().filter(|it| it["function"] == function["name"] && it["kind"] != "call");
        if own.clone().next().is_none() {
            continue;
        }
        let causes = own.clone().flat_map(|it| list(&it["causes"]));
        let of = |name: &str| causes.clone().filter(|it| it["cause"] == name).map(cycles).sum::<u64>();
        let context = format!("{line}: {}", function["name"]);
        assert_eq!(own.clone().map(cycles).sum::<u64>(), cycles(function), "{context}");
        assert_eq!(of("miss"), cycles(&function["misses"]), "{context}");
        for cause in ["alu", "load", "multiply", "float", "divide", "misprediction", "taken_branch", "store"]
        {
            assert_eq!(of(cause), function["stalls"][cause], "{context}: {cause}");
        }
        let runs = own.flat_map(|it| list(&it["code"])).map(|it| it["runs"].as_u64().unwrap());
        assert_eq!(runs.sum::<u64>(), function["instructions"], "{context}");
    }
    report
}

/// A few loops of random statements.
pub fn random_program(random: &mut fastrand::Rng) -> String {
    const STATEMENTS: [&str; 9] = [
        "s += big[i * 97 % 4096][i & 7]",
        "s += 1000000007u / (s | 1)",
        "x = x * x * 0.25 + p[i]",
        "s = s * 69069 + 1; if (s & 1 << 20) sink = t++",
        "p[i] = p[i - 1] * 0.5",
        "p[i] = q[0] * q[1] + q[i]",
        "p[i] = (i + 1.5) * i * i",
        "t += (s ^ i) + (i >> 3), u ^= t + s, v += u >> 2",
        "t += next(i)",
    ];
    let mut text = "unsigned big[4096][16]; double a[600], b[600]; volatile unsigned sink;
        __attribute__((noinline)) unsigned next(unsigned i) { return i + sink; }
        __attribute__((noinline)) double work(double *p, double *q, int n) {
        unsigned s = sink, t = 1, u = 2, v = 3; double x = 0.5;\n"
        .to_owned();
    for _ in 0..4 {
        let body =
            Vec::from_iter((0..random.usize(1..3)).map(|_| STATEMENTS[random.usize(..STATEMENTS.len())]));
        text += &format!("for (int i = 1; i < n; i++) {{\n{};\n}}\n", body.join(";\n"));
    }
    text + "return s + t + u + v + x; }\nint main(void) { big[sink][0] = 1; return work(a, b, 600 + sink) < 0; }"
}

/// Holds the sentence about `spot` against its instructions and their counts.
fn check_limit(report: &Value, spot: &Value, line: &str) {
    let (text, code) = (spot["limit"]["text"].as_str().unwrap(), list(&spot["code"]));
    let share = |names: &[&str]| {
        let causes = list(&spot["causes"]).filter(|it| names.iter().any(|&name| it["cause"] == name));
        causes.map(cycles).sum::<u64>() as f64 / cycles(spot) as f64
    };
    let runs = |it: &Value| it["runs"].as_f64().unwrap();
    let quoted = code.clone().find(|it| text.contains(&format!("`{}`", it["text"].as_str().unwrap())));
    let mnemonic = quoted.map_or("", |it| it["text"].as_str().unwrap());
    let binds = |bound: &str| {
        (0.6..=1.03).contains(&(spot["bounds"][bound].as_f64().unwrap() * runs(spot) / cycles(spot) as f64))
    };
    let says = |number: f64| text.contains(format!(" {number:.1}").trim_end_matches(".0"));
    let holds = match spot["limit"]["cause"].as_str().unwrap() {
        "misses" => share(&["miss"]) >= 0.25 && quoted.is_some(),
        "division" => {
            share(&["divide"]) >= 0.25 && ["div", "rem", "sqrt"].iter().any(|it| mnemonic.contains(it))
        }
        "mispredictions" => share(&["misprediction"]) >= 0.25 && mnemonic.starts_with(['b', 'j', 'r']),
        "waits" => share(&["alu", "load", "multiply", "float", "store", "completion"]) >= 0.25,
        "branches" => share(&["taken_branch", "fetch"]) >= 0.25,
        "chain" => binds("latency"),
        "pipe" => binds("pipes"),
        "instructions" => {
            let moves = code
                .clone()
                .filter(|it| it["text"].as_str().unwrap().trim_start_matches('f').starts_with("mv"));
            let said = text
                .split_once(", with ")
                .map_or(0.0, |(_, rest)| rest.split(' ').next().unwrap().parse().unwrap());
            says(code.clone().map(runs).sum::<f64>() / runs(spot))
                && said <= moves.map(runs).sum::<f64>() / runs(spot) + 0.05
        }
        "spills" => {
            let on_stack = code.clone().filter(|it| it["text"].as_str().unwrap().ends_with("(sp)"));
            on_stack.map(runs).sum::<f64>() >= 0.15 * code.map(runs).sum::<f64>()
        }
        "overlap" | "reloads" => list(&spot["remarks"]).any(|index| {
            let remark = &report["remarks"][index.as_u64().unwrap() as usize];
            let mut sources =
                list(&remark["labels"]).chain([remark]).map(|it| it["source"].as_str().unwrap());
            remark["is_done"] == false && sources.any(|source| text.contains(source))
        }),
        "calls" => list(&spot["callers"]).map(|it| it["count"].as_f64().unwrap()).sum::<f64>() == runs(spot),
        cause => cause == "call" && spot["kind"] == "call",
    };
    assert!(holds, "{line}: {text}: {spot}");
}

#[test]
fn causes_are_the_simulators_and_sum_to_its_cycles() {
    let (folder, mut limits) = (Folder::with(&[]), std::collections::BTreeSet::new());
    for (seed, strategy) in mcc::strategies().into_iter().enumerate() {
        let mut random = fastrand::Rng::with_seed(seed as u64);
        folder.write("p.c", random_program(&mut random));
        let (level, registers) = (random.u32(1..=2), ["4", "8", "all"][random.usize(..3)]);
        let line = format!("p.c -O{level} --regs {registers} --search-budget 1 --strategy {}", strategy.name);
        let report = check_against_the_simulator(&folder, &line);
        for spot in list(&report["spots"]) {
            check_limit(&report, spot, &line);
            limits.insert(spot["limit"]["cause"].as_str().unwrap().to_owned());
        }
    }
    for limit in
        ["misses", "division", "mispredictions", "spills", "overlap", "chain", "waits", "instructions"]
    {
        assert!(limits.contains(limit), "no program was limited by {limit}");
    }
    for (example, flags) in
        [("interpreter", "-O2"), ("queens", "-O0"), ("fft", "-O3"), ("parser", "-mcpu=ooo")]
    {
        let path = repository(&format!("examples/{example}.mc"));
        check_against_the_simulator(&folder, &format!("'{}' {flags}", path.display()));
    }
}

#[test]
fn a_load_is_said_to_repeat_only_if_it_does() {
    let said = |body: &str| {
        let source =
            format!("volatile int a[900]; int main(void) {{ for (int i = 2; i < 898; i++) {body}; }}");
        let report = Folder::with(&[("a.c", &source)]).mcc("explain a.c -O1 --json").json();
        let text = report["spots"][0]["limit"]["text"].as_str().unwrap().to_owned();
        text.split_once("the iteration before has ").map(|(_, how)| how.to_owned())
    };
    assert_eq!(said("a[i] = a[i - 1] + 1").as_deref(), Some("stored"));
    assert_eq!(said("a[i] + a[i + 1]").as_deref(), Some("loaded"));
    assert_eq!((said("a[i] = a[i + 1]"), said("a[i] + a[i + 2]")), (None, None));
}

#[test]
fn a_comparison_shows_where_other_flags_and_sources_differ() {
    let fixed = filter().replace("float *y", "float *restrict y");
    let folder = Folder::with(&[("filter.c", &filter()), ("fixed.c", &fixed)]);
    let line = "compare filter.c -O1 --flags fast=-O3 --source fixed=fixed.c";
    let results = folder.mcc(&format!("{line} --json")).succeeds().json()["results"].take();
    for (result, build) in list(&results).zip(["filter.c -O1", "filter.c -O3", "fixed.c -O1"]) {
        // The two commands give the program different names.
        let explained = cycles(&folder.mcc(&format!("explain --json {build}")).json()["run"]);
        assert!(cycles(result).abs_diff(explained) < 200, "{build}");
    }
    let text =
        folder.mcc(&format!("{line} --where")).succeeds().shows("the loop at fixed.c:13 in apply").output;
    assert_eq!(text.matches("filter on u74").count(), 2, "{text}");
    folder.mcc("compare filter.c --strategy pre --where").exits_with(2).says("needs two variants");
}

#[test]
fn iterations_entries_and_calls_are_those_of_the_source() {
    let folder = Folder::with(&[("filter.c", &filter())]);
    let report = folder.mcc("explain filter.c -O1 --json").json();
    let figures = |spot: &Value| ["runs", "entries"].map(|key| spot[key].as_u64().unwrap());
    let at = |line: u32| {
        list(&report["spots"]).find(|it| it["place"]["line"] == line && it["kind"] != "function").unwrap()
    };
    assert_eq!([13, 12, 24].map(|line| figures(at(line))), [[16000, 1000], [1000, 1], [1, 0]]);
    assert_eq!((&at(13)["callers"][0]["place"]["line"], &at(24)["callee"]), (&23.into(), &"printf".into()));
}

#[test]
fn inlined_copies_and_remarks_get_their_cycles() {
    let folder = Folder::with(&[("a.c", &filter().replace("__attribute__((noinline))", "static"))]);
    folder
        .mcc("explain a.c --function apply")
        .succeeds()
        .shows("apply  has only inlined copies")
        .shows("inlined into main at a.c:23");
    let report = folder.mcc("explain a.c --json").json();
    let (copy, all) = (cycles(&report["inlined"][0]), cycles(&report["functions"][0]));
    assert!(copy < all && copy > all / 2, "{copy} of {all}");
    assert!(list(&report["remarks"]).map(cycles).is_sorted_by(|a, b| a >= b));
    let text = folder.mcc("explain a.c --remarks").succeeds().output;
    assert!(text.lines().nth(2).unwrap().contains("(inlined at line 23)"), "{text}");
}

#[test]
fn each_piece_of_advice_saves_what_it_says() {
    let folder = Folder::with(&[("filter.c", &filter())]);
    let report = folder.mcc("explain filter.c -O1 --advice --json").json();
    let advised = Vec::from_iter(list(&report["advice"]).filter(|it| !it["cycles"].is_null()));
    assert!(
        advised.iter().any(|it| it["change"] == "`restrict` on `y` in apply") && advised.len() > 2,
        "{advised:?}"
    );
    for advice in advised {
        let mut lines = Vec::from_iter(filter().lines().map(String::from));
        for edit in list(&advice["edits"]) {
            lines[edit["place"]["line"].as_u64().unwrap() as usize - 1] =
                edit["text"].as_str().unwrap().into();
        }
        folder.write("filter.c", lines.join("\n"));
        let flags = Vec::from_iter(list(&advice["flags"]).map(|it| it.as_str().unwrap())).join(" ");
        let after = folder.mcc(&format!("explain filter.c -O1 {flags} --json")).json();
        assert_eq!(cycles(&after["run"]), cycles(advice), "{advice}");
    }
}

#[test]
fn restrict_is_not_advised_where_the_run_shows_an_overlap() {
    // Each overlap leaves the output as it is.
    let overlapping = filter().replace("signal, result, LENGTH", "result + 200, result + 400, 500");
    let through_callee = filter().replace(
        "__attribute__",
        "extern float result[];\nfloat peek(void) { return result[0]; }\nvolatile float seen;\n__attribute__",
    );
    let through_callee = through_callee.replace("x[i + k];", "x[i + k];\nseen = peek();");
    for source in [overlapping, through_callee] {
        let text = Folder::with(&[("a.c", &source)]).mcc("explain a.c -O1 --advice").succeeds();
        text.shows("not `restrict` on `y` in apply: the pointers overlap in this run");
    }
    let handed_on = filter()
        .replace("x[i + k];", "x[i + k];\nprintf(\"%d\", *(char *)memchr(y, 0, 9));")
        .replace("<stdio.h>", "<stdio.h>\n#include <string.h>");
    let text = Folder::with(&[("a.c", &handed_on)]).mcc("explain a.c -O1 --advice").succeeds().output;
    assert!(!text.contains("restrict"), "{text}");

    let reading = filter()
        .replace("x[i + k];", "x[i + k];\nread(0, (char *)x, 1);")
        .replace("<stdio.h>", "<stdio.h>\n#include <unistd.h>");
    let assigned = filter().replace("x[i + k];", "x[i + k];\ny = (float *)x;\n*y = 1;");
    let inlined = filter().replace("noinline", "always_inline").replace(
        "    apply(",
        "    __typeof__(apply) *volatile p = apply;\n apply(&smooth, result, result, 2);\n p(",
    );
    for source in [reading, assigned, inlined] {
        let text = Folder::with(&[("a.c", &source)]).mcc("explain a.c -w -O1 --advice").succeeds().output;
        assert!(!text.contains("in apply saves"), "{text}");
    }
}

#[test]
fn nothing_is_advised_that_changes_the_output() {
    let source = filter().replace("return 0;", "\n#ifdef __riscv_zba\nreturn 1;\n#endif\n");
    let folder = Folder::with(&[("a.c", &source)]);
    folder.mcc("explain a.c -O1 --advice").shows("zbs`: the output or the exit status changes");
    folder.mcc("explain a.c --advice --max-instructions 900").exits_with(1).says("advice needs a whole run");
}

const SUM: &str = "    .globl main
main:
    addi sp, sp, -16
    sd ra, 8(sp)
    li a0, 5000
    call count
    ld ra, 8(sp)
    addi sp, sp, 16
    li a0, 0
    ret
count:
    ld t0, 0(sp)
    mul t0, t0, t0
    sd t0, 0(sp)
    addi a0, a0, -1
    bnez a0, count
    ret
";

#[test]
fn assembly_and_executables_are_explained() {
    let folder = Folder::with(&[("sum.s", SUM), ("filter.c", &filter())]);
    let text = folder
        .mcc("explain sum.s")
        .succeeds()
        .shows("the loop at sum.s:16 in count")
        .shows("which passes through memory");
    text.shows("5,000 iterations").shows("mul t0, t0, t0").shows("stalls 2 cycles for t0 from a load");
    folder.mcc("explain sum.s --line 13").shows("lower bounds: latency");
    folder.mcc("explain sum.s --html p.html").exits_with(2).says("only code that mcc compiled");

    let text = folder
        .mcc("-S -fverbose-asm sum.s -o -")
        .shows("# a loop of 5 instructions in 6 cycles; lower bounds: latency 5,");
    text.shows("stalls 2 cycles for t0 from a load");

    folder.cross_tool("gcc", "-O2 -g -S filter.c");
    folder.mcc("-S -fverbose-asm filter.s -o commented.s").succeeds();
    for name in ["filter", "commented"] {
        folder.mcc(&format!("-s {name}.s -o {name}")).succeeds();
    }
    assert!(
        folder.read("filter") == folder.read("commented") && folder.text("commented.s").contains("a loop of")
    );
    folder.mcc("explain filter.s").shows("the loop at filter.c:13 in apply").shows("16,000 iterations");
    for flags in ["-static", "-static -s"] {
        folder.cross_tool("gcc", &format!("-O2 {flags} filter.c -o program"));
        let report = folder.mcc("explain program --json").json();
        assert_eq!(report["spots"][0]["runs"], 16000);
        assert_eq!(list(&report["spots"]).map(cycles).sum::<u64>(), cycles(&report["run"]));
    }
    folder.mcc("explain program --advice").exits_with(1).says("advice needs its sources");
    folder.write("program", &folder.read("program")[..40]);
    folder.mcc("explain program").exits_with(1).says("cannot run");
}

#[test]
fn two_builds_differ_by_function() {
    let cured = filter().replace("float *y", "float *restrict y");
    let folder = Folder::with(&[("a.c", &filter()), ("b.c", &cured), ("c.c", &cured.replace("%g", "%f"))]);
    for other in ["b.c", "-O2", "'-O2 -fno-unroll-loops'"] {
        let text = folder
            .mcc(&format!("explain a.c -O1 --against={other}"))
            .succeeds()
            .shows("B takes 0.")
            .shows("B: the loop at")
            .output;
        let first = text.lines().skip_while(|line| !line.starts_with("function")).nth(1).unwrap();
        assert!(first.starts_with("apply") && first.contains(" -") && !text.contains("differ in"), "{text}");
    }
    folder.mcc("explain a.c --against c.c").shows("the two differ in their output");
    folder.mcc("explain a.c --against default").shows("B takes 1.000");
    folder.mcc("explain a.c --against=-O3 --no-run").exits_with(1).says("compared by their runs");
}

#[test]
fn the_library_is_told_from_the_program() {
    let tail_call = "#include <string.h>\nchar text[4000]; volatile int less;\n\
        __attribute__((noinline)) void clear(int n) { memset(text, 0, n); }\n\
        int main(void) { for (int i = 0; i < 200; i++) clear(4000 - less); }";
    // The library's `qsort` has a static `merge_sort` too.
    let namesake = "#include <stdlib.h>\nint a[999]; volatile int step = 1;\n\
        int order(const void *x, const void *y) { return *(int *)x - *(int *)y; }\n\
        __attribute__((noinline)) void merge_sort(void) { a[0] = step; }\n\
        int main(void) { merge_sort(); qsort(a, 999, sizeof *a, order); }";
    let slower = namesake.replace("return *", "return step * step * *");
    let folder = Folder::with(&[("tail.c", tail_call), ("name.c", namesake), ("slower.c", &slower)]);
    let first = folder.mcc("explain tail.c --json").json()["spots"][0].clone();
    assert!(first["callee"] == "memset" && first["runs"] == 200, "{first}");
    let report = folder.mcc("explain name.c --json").json();
    assert!(
        list(&report["spots"]).filter(|it| it["function"] == "merge_sort").map(cycles).sum::<u64>() < 200
    );

    let text = folder.mcc("explain name.c --against slower.c").output;
    let change = |name: &str| {
        let row = text.lines().find(|line| line.starts_with(name));
        row.map_or(0, |row| row.rsplit(' ').next().unwrap().replace(',', "").parse::<i64>().unwrap())
    };
    assert!(change("order") > 10 * change("qsort").abs(), "{text}");
}
