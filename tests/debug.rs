//! `-g`, `mcc debug` and readable assembly, as gdb, LLVM's verifier and GNU binutils see them.

use crate::support::{Ended, Folder, MCC, repository};
use object::{Object, ObjectSegment};
use std::collections::BTreeMap;
use std::process::Command;

const SHAPES: &str = include_str!("debug/shapes.c");
const TRAPS: &str = include_str!("debug/traps.c");

fn folder() -> Folder {
    Folder::with(&[("shapes.c", SHAPES), ("traps.c", TRAPS), ("temporary/.keep", "")])
}

/// The file and line of the statement that ends with `// comment`.
fn line(comment: &str) -> String {
    let index = SHAPES.lines().position(|line| line.ends_with(&format!("// {comment}"))).unwrap();
    format!("shapes.c:{}", index + 1)
}

/// Runs gdb's `commands` on what `arguments` name, and checks that nothing is left behind.
fn gdb(folder: &Folder, arguments: &str, commands: &str) -> Ended {
    folder.write("commands", format!("set width 0\n{commands}"));
    let mut command = folder.command(MCC, &format!("debug --batch --command commands {arguments}"));
    let ended = Ended::of(command.env("TMPDIR", folder.path("temporary"))).succeeds();
    assert_eq!(std::fs::read_dir(folder.path("temporary")).unwrap().count(), 1);
    ended
}

#[track_caller]
fn shows_in_order(ended: &Ended, texts: &[&str]) {
    texts.iter().fold(&*ended.output, |rest, text| {
        rest.split_once(text).unwrap_or_else(|| panic!("no {text:?} in its place in\n{}", ended.output)).1
    });
}

/// The contents of the executable's segments, without the file header, which says where the sections are.
fn loaded(folder: &Folder, name: &str) -> Vec<u8> {
    let bytes = folder.read(name);
    let file = object::File::parse(&*bytes).unwrap();
    let all: Vec<u8> = file.segments().flat_map(|segment| segment.data().unwrap().to_vec()).collect();
    all[size_of::<object::elf::FileHeader64<object::LittleEndian>>()..].to_vec()
}

#[test]
fn unoptimised_code_shows_every_type_and_scope() {
    let commands = format!(
        "break area\ncontinue\nprint s\nbreak {}\ncontinue\ncontinue\nnext\nprint sum\nprint i\nprint tag\n\
         delete\nbreak {}\ncontinue\nprint sum\nprint visits\nprint calls\nprint scale\n\
         whatis calls\nwhatis scale\nwhatis s.corner\nptype struct shape\nset var sum = 100\nfinish\n\
         whatis pick\nprint numbers\nprint argv[1]\nnext\nprint total",
        line("inner"),
        line("outer")
    );
    shows_in_order(
        &gdb(&folder(), "shapes.c -- word", &commands),
        &[
            "area (s=..., by=..., times=3)",
            "{corner = {x = 3, y = 4}, name = 0x",
            "\"box\", wide = 5, tall = -3, {size = 2.5, bits = 1075838976}, colour = GREEN, sides = {{1, 2}, {3, 4}}",
            "$2 = 4\n$3 = 1\n$4 = \"hi\"",
            "$5 = 3\n$6 = 41\n$7 = 257\n$8 = 1.5",
            "type = count_t\ntype = volatile double\ntype = Point",
            "const char *name;\n    unsigned int wide : 3;",
            "Value returned is $9 = 141",
            "type = int (*)(const void *, const void *)\n$10 = {3, 1, 2}",
            "\"word\"",
            "$12 = 141",
        ],
    );
}

#[test]
fn backtraces_pass_through_the_library() {
    for level in ["-O0", "-O2"] {
        let commands = format!("break {}\ncontinue\nbacktrace\ndelete\ncontinue\nbacktrace", line("compare"));
        shows_in_order(
            &gdb(&folder(), &format!("{level} shapes.c"), &commands),
            &[
                "#0  order (a=0x",
                "in main (argc=",
                &line("sort"),
                "SIGABRT",
                "in abort (",
                "in main (",
                &line("abort"),
            ],
        );
    }
}

#[test]
fn optimised_code_can_be_stepped() {
    let commands =
        format!("break {}\ncontinue\ninfo args\nprint visits\nup\ndown\nnext\nnext", line("outer"));
    let ended = gdb(&folder(), "-O2 shapes.c", &commands);
    shows_in_order(
        &ended,
        &["Breakpoint 1, area (", "times = 2", "$1 = 4", &line("call"), "// sort", "if (total * scale > 0)"],
    );
}

/// The variables of every frame at each call of `tick`, by the frame's depth, its function and their name.
fn values_at_ticks(folder: &Folder, flags: &str) -> Vec<BTreeMap<String, String>> {
    let commands = "break tick\ncommands\nsilent\necho TICK\\n\nframe apply all -c info args\nframe apply all -c info locals\n\
                    continue\nend\ncontinue";
    let output = gdb(folder, &format!("{flags} traps.c"), commands).output;
    let values = |tick: &str| {
        assert!(tick.contains("main () at traps.c"), "{flags}: the backtrace is lost in\n{tick}");
        let (mut frame, mut values) = (String::new(), BTreeMap::new());
        for line in tick.lines() {
            if let Some((start, _)) = line.split_once(" (").filter(|_| line.starts_with('#')) {
                frame = format!("{} {}", &start[..3], start.rsplit(' ').next().unwrap());
                values.insert(frame.clone(), String::new());
            } else if let Some((name, value)) = line.split_once(" = ") {
                values.insert(format!("{frame} {name}"), value.to_owned());
            }
        }
        values
    };
    output.split("TICK\n").skip(1).map(values).collect()
}

#[test]
fn optimised_variables_are_right_or_optimised_out() {
    let folder = folder();
    let truth = values_at_ticks(&folder, "-O0");
    for flags in ["-O2", "-O1", "-O3 --regs 3", "-O2 --alloc irc --regs 4"] {
        let (ticks, mut shown, mut all) = (values_at_ticks(&folder, flags), 0, 0);
        assert_eq!(ticks.len(), truth.len());
        for (tick, (values, truth)) in ticks.iter().zip(&truth).enumerate() {
            let frames = |all: &BTreeMap<String, String>| {
                Vec::from_iter(all.clone().into_iter().filter(|it| it.1.is_empty()))
            };
            assert_eq!(frames(values), frames(truth), "{flags}: at tick {tick}");
            for (name, value) in values.iter().filter(|it| !it.1.is_empty()) {
                // A call that was merged with another has the other's scope.
                for (part, right) in value.split(',').zip(truth.get(name).map_or("", |it| it).split(',')) {
                    let is_hidden = part.contains("<optimized out>");
                    assert!(
                        is_hidden || part == right,
                        "{flags}: at tick {tick}, {name} is {value}, in {truth:?}"
                    );
                    (shown, all) = (shown + usize::from(!is_hidden), all + 1);
                }
            }
        }
        let is_shown =
            |name: &str| ticks.iter().flatten().any(|it| it.0.ends_with(name) && !it.1.contains("optimized"));
        assert!(is_shown("inner y") && is_shown("outer n") && is_shown("inlined n"), "{flags}");
        assert!(shown * 3 > all, "{flags}: only {shown} of {all} values are shown");
    }
}

#[test]
fn variables_survive_the_copying_of_loops() {
    let source = include_str!("debug/copied_loops.c");
    let folder = Folder::with(&[("loops.c", source), ("temporary/.keep", "")]);
    let mut commands = String::new();
    for (number, _) in (1..).zip(source.lines()).filter(|(_, text)| text.contains("; // ")) {
        commands +=
            &format!("break {number}\ncommands\nsilent\necho AT {number}\\n\ninfo locals\ncontinue\nend\n");
    }
    let output = gdb(&folder, "-O2 loops.c", &(commands + "continue")).output;
    let mut shown = BTreeMap::<&str, [usize; 2]>::new();
    for stop in output.split("AT ").skip(1) {
        let value = |name: &str| stop.lines().find_map(|it| it.strip_prefix(name)?.parse::<i32>().ok());
        let [stops, with_values] = shown.entry(stop.lines().next().unwrap()).or_default();
        *stops += 1;
        if let (Some(x), Some(sum)) = (value("x = "), value("sum = ")) {
            assert!(sum == x * (x + 1) / 2 && value("i = ").is_none_or(|i| i + 1 == x), "at {stop}");
            *with_values += 1;
        }
    }
    // A loop that has become one block has one stop, which may come before its values are computed.
    let mostly_shown = shown.values().filter(|[stops, with_values]| with_values * 2 > *stops);
    assert!(shown.len() == 4 && mostly_shown.count() >= 3, "{shown:?}");
}

#[test]
fn values_in_no_register_are_computed() {
    let folder = Folder::with(&[("main.c", include_str!("debug/formulas.c")), ("temporary/.keep", "")]);
    let commands =
        "break tick\ncommands\nsilent\nup-silently\ninfo args\ninfo locals\ncontinue\nend\ncontinue";
    let values = |level: &str| {
        let output = gdb(&folder, &format!("{level} -w -fno-unroll-loops main.c"), commands).output;
        Vec::from_iter(output.lines().filter(|line| line.contains(" = ")).map(String::from))
    };
    let truth = values("-O0");
    assert!(truth.len() > 30, "{truth:?}");
    assert_eq!(values("-O2"), truth);
}

#[test]
fn a_backtrace_is_right_at_every_instruction() {
    // `recurse` is shrink-wrapped, and its saves are scheduled among other work.
    let commands =
        "break *recurse\ncontinue\ndelete\nset $left = 50\nwhile $left--\nbacktrace -1\nstepi\nend";
    let output = gdb(&folder(), "-O2 traps.c", commands).output;
    let outermost: Vec<_> = output.lines().filter(|line| line.starts_with('#')).collect();
    assert!(
        outermost.len() == 50 && outermost.iter().all(|line| line.contains("main () at traps.c")),
        "{output}"
    );
}

#[test]
fn examples_keep_their_code_and_pass_the_verifier() {
    let folder = folder();
    let mut sources: Vec<_> =
        std::fs::read_dir(repository("examples")).unwrap().map(|it| it.unwrap().path()).collect();
    sources.retain(|path| path.extension().is_some_and(|it| it == "mc"));
    let mut verify = Command::new("llvm-dwarfdump");
    for (index, source) in sources.iter().enumerate() {
        for level in ["-O0", "-O2"] {
            let (source, name) = (source.display(), format!("{index}{level}"));
            folder.mcc(&format!("{level} -funwind-tables '{source}' -o plain")).succeeds();
            folder.mcc(&format!("{level} -g -c '{source}' -o {name}.o")).succeeds();
            folder.mcc(&format!("{name}.o -o {name}")).succeeds();
            assert!(loaded(&folder, "plain") == loaded(&folder, &name), "-g changes {source} at {level}");
            verify.args([folder.path(format!("{name}.o")), folder.path(name)]);
        }
    }
    let verified = verify.arg("--verify").output().expect("llvm-dwarfdump is in Debian's llvm");
    let report = String::from_utf8_lossy(&[verified.stdout, verified.stderr].concat()).into_owned();
    assert!(verified.status.success() && !report.contains("warning"), "{report}");
    assert_eq!(report.matches("No errors.").count(), sources.len() * 4);
}

#[test]
fn text_and_other_tools_keep_the_information() {
    let folder = folder();
    folder.mcc("-O0 -g -S shapes.c").succeeds();
    folder.mcc("shapes.s -o own").succeeds();
    folder.mcc("-O0 -g -c shapes.c").succeeds();
    folder.cross_tool("gcc", "-static shapes.o -o linked");
    folder.cross_tool("gcc", "-static -Wl,--gc-sections shapes.s -o assembled");
    for program in ["own", "linked", "assembled"] {
        let ended = gdb(&folder, program, &format!("break {}\ncontinue\nprint by\nbacktrace", line("outer")));
        shows_in_order(
            &ended,
            &["return sum + visits;", "$1 = {x = 3, y = 4}", "in main (argc=1", &line("call")],
        );
    }
}

#[test]
fn assembly_has_lines_and_named_labels() {
    let folder = folder();
    let text = folder.mcc("-S traps.c -o -").succeeds();
    shows_in_order(
        &text,
        &[".file   1 \"traps.c\"", "fibonacci:\n        .loc    1 ", "\n.Lfibonacci_loop1:\n"],
    );
    folder.write("text.s", &text.output);
    for line in ["text.s -o from-text", "traps.c -o direct", "-c -g -g0 traps.c"] {
        folder.mcc(line).succeeds();
    }
    assert!(loaded(&folder, "from-text") == loaded(&folder, "direct"));
    for name in ["from-text", "direct", "traps.o"] {
        assert!(!String::from_utf8_lossy(&folder.read(name)).contains(".debug_"), "{name}");
    }
    folder.write("bad.s", ".loc 1 2\nret\n");
    folder.mcc("-c bad.s").exits_with(1).says("no `.file` has given a file the number 1");
}

#[test]
fn a_crash_in_the_simulator_names_its_line() {
    let folder = folder();
    folder.mcc("run --engine sim shapes.c").exits_with(134).says(&format!(" at {}\n", line("abort")));
    assert!(!folder.mcc("run -g0 --engine sim shapes.c").exits_with(134).errors.contains("shapes.c"));
}

#[test]
fn a_crash_names_the_calls_that_were_inlined() {
    let source = "int *volatile p;\nstatic int get(int *q) { return *q; }\nstatic int twice(void) { return 2 * get(p); }
        int main(void) { return twice(); }";
    let folder = Folder::with(&[("a.c", source)]);
    folder.cross_tool("gcc", "-O2 -g -static a.c -o theirs");
    folder.mcc("run --engine sim theirs").says("in twice, inlined at a.c:4\n");
    for line in ["a.c", "-g a.c"] {
        let ended = folder.mcc(&format!("run --engine sim {line}")).exits_with(139);
        ended.says("a.c:2\n      in get, inlined at a.c:3\n      in twice, inlined at a.c:4\n");
    }
}

#[test]
fn a_missing_tool_is_named_by_its_package() {
    let folder = folder();
    let without_tools = || Ended::of(folder.command(MCC, "debug shapes.c").env("PATH", folder.path("tools")));
    without_tools().exits_with(1).says("package qemu-user");
    folder.write("tools/qemu-riscv64", "");
    without_tools().exits_with(1).says("package gdb-multiarch");
}

#[test]
fn a_pointer_does_not_show_memory_whose_store_was_removed() {
    let folder = folder();
    folder.write(
        "stale.c",
        "volatile int v; __attribute__((noinline)) void tick(void) { v++; }\n\
         int main(void) { int a[4] = {v, v, v, v}, *p = a; a[1] = 77; tick(); a[1] = 5; return a[v & 3]; }",
    );
    let commands = "break tick\ncontinue\nup\nprint p";
    gdb(&folder, "-O2 stale.c", commands).shows("$1 = <optimized out>");
}

#[test]
fn what_may_be_stale_is_not_shown() {
    let source = "volatile long v, one = 1, thousand = 1000;
        struct box { long a, b, c; };
        __attribute__((noinline)) long through_either(struct box changed, long *other, int which) {
            struct box local = changed;
            long *p = which ? &local.a : other;
            *p = 71;
            changed.b++;
            v = 1;
            v = 2;
            *p = 72;
            return local.a + changed.b;
        }
        void use(long x) { v = x; }
        void (*volatile call)(long) = use;
        static inline void inlined(long passed) { call(passed); v = 3; }
        __attribute__((noinline)) long host(long first, long kept) { inlined(first); return kept; }
        int main(void) {
            long other, k = thousand;
            v = through_either((struct box){one, 2, 3}, &other, one);
            v = host(k, k - 993);
            v = k;
        }";
    let folder = Folder::with(&[("main.c", source), ("temporary/.keep", "")]);
    let commands = "break 9\nbreak use\ncontinue\nprint local\nprint changed\ncontinue\nup\nprint passed";
    let output = gdb(&folder, "-O2 main.c", commands).output;
    for (number, right) in [(1, "{a = 71, b = 2, c = 3}"), (2, "{a = 1, b = 3, c = 3}"), (3, "1000")] {
        let shows = |value: &str| output.contains(&format!("${number} = {value}"));
        assert!(shows(right) || shows("<optimized out>"), "{output}");
    }
}
