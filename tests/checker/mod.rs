//! `mcc run --check` and `--trace`, and assembly that is written for RARS or Venus.

mod course;

use crate::support::{Ended, Folder, repository};
use serde_json::Value;

const FAULT: i32 = 99;

fn findings(ended: &Ended) -> Value {
    serde_json::from_str(ended.errors.lines().last().unwrap()).unwrap()
}

/// The kind and the line of the fault in the file `name`, which holds `source`.
#[track_caller]
fn fault(name: &str, source: &str) -> (String, u64) {
    let ended =
        Folder::with(&[(name, source)]).mcc(&format!("run --check --json -w {name}")).exits_with(FAULT);
    let fault = &findings(&ended)["fault"];
    (fault["kind"].as_str().unwrap().into(), fault["place"]["line"].as_u64().unwrap())
}

#[test]
fn each_learners_fault_is_found_at_its_line_and_its_twin_is_clean() {
    let (folder, mut count) = (Folder::with(&[]), 0);
    for entry in std::fs::read_dir(repository("tests/faults")).unwrap() {
        let path = entry.unwrap().path();
        let source = std::fs::read_to_string(&path).unwrap();
        let marked =
            (1..).zip(source.lines()).find_map(|(line, text)| Some((line, text.split_once("// fault: ")?.1)));
        let (line, kind) = marked.unwrap();
        folder.write("program.c", &source);
        let found = findings(&folder.mcc("run --check --json -w program.c"));
        let found = if kind == "leak" { &found["leaks"][0] } else { &found["fault"] };
        // A missing result is a fault only where it is used, and a wrong count for `qsort` only where it leads.
        let mut places = ["calls", "notes"].into_iter().flat_map(|key| found[key].as_array().unwrap());
        assert!(found["kind"] == kind && places.any(|it| it["place"]["line"] == line), "{path:?}: {found}");
        folder.mcc("run --check -w -DFIXED program.c").succeeds().stays_quiet();
        count += 1;
    }
    assert!(count >= 60);
}

#[test]
fn correct_programs_run_as_usual() {
    let folder = Folder::with(&[("correct.c", include_str!("correct.c"))]);
    folder.mcc("run --check -w correct.c").succeeds().prints("355 1\n").stays_quiet();
    let programs =
        ["examples/structs.mc", "tests/programs/dialects"].map(|it| repository(it).display().to_string());
    folder.mcc(&format!("test --check {}", programs.join(" "))).succeeds();
}

#[test]
fn a_pointer_is_judged_by_where_it_came_from() {
    let cases = [
        ("out-of-bounds", "int *a = malloc(8), *b = malloc(8);\na[b - a] = 1;"),
        ("out-of-bounds", "static char *names[] = {\"ab\", \"cd\"};\nreturn names[0][4];"),
        ("out-of-bounds", "struct { int a[2], b; } s = {0}; int *p = s.a;\nreturn p[2];"),
        ("out-of-bounds", "char *p = alloca(3), *q; memcpy(&q, &p, sizeof p);\nq[3] = 0;"),
        ("out-of-bounds", "char text[4]; int zero = open(\"/dev/zero\", O_RDONLY);\nread(zero, text, 8);"),
        (
            "use-after-free",
            "char *p = malloc(1); free(p); for (int i = 0; i < 99999; i++) free(malloc(1));\n*p = 0;",
        ),
        ("use-after-scope", "int n = 2, *p; { int a[n]; p = a; }\n*p = 0;"),
        ("uninitialised", "struct { char a; int b; } s; s.a = s.b = 1;\nfwrite(&s, sizeof s, 1, stdout);"),
        ("bad-address", "int *p = (int *)0x7000000;\nreturn *p;"),
        ("overflow", "int least = -2147483647 - 1, n = -1;\nreturn least / n;"),
        ("out-of-bounds", "char names[3][4];\nstrcpy(names[0], \"Alexander\");"),
        ("null-pointer", "void (*f)(void) = 0;\nf();"),
        ("format", "unsigned n = 3000000000;\nprintf(\"%lu\", n);"),
        ("unreachable", "\n__builtin_unreachable();"),
    ];
    let headers =
        ["alloca", "fcntl", "stdio", "stdlib", "string", "unistd"].map(|it| format!("#include <{it}.h>\n"));
    for (kind, body) in cases {
        assert_eq!(
            fault("a.c", &format!("{}int main(void) {{ {body} }}", headers.concat())),
            (kind.into(), 8),
            "{body}"
        );
    }
}

#[test]
fn a_report_spans_files_and_follows_the_output() {
    let folder = Folder::with(&[
        (
            "main.c",
            "#include <stdio.h>\nextern int marks[];\nint main(void) { printf(\"so far\"); return marks[5]; }",
        ),
        ("marks.c", "int marks[5];"),
        (
            "leak.c",
            "#include <stdlib.h>\nvoid *kept;\nint main(void) { kept = malloc(1); return !malloc(24) + 3; }",
        ),
    ]);
    let ended = folder.mcc("run --check main.c marks.c").exits_with(FAULT).shows("so far");
    ended.says("read at index 5 of `int marks[5]`").says("main.c:3:").says("marks.c:1:");
    folder.mcc("run --check leak.c").exits_with(3).says("24 bytes in 1 block");

    folder.write("past.c", "int main(void) { int a[2] = {0}, i = 2; a[i] = 0; }");
    folder.write("past.out", "");
    folder.mcc("test --check past.c").exits_with(1).shows("index 2 of `int a[2]`");
    folder.mcc("leak.c").succeeds();
    folder.mcc("run --check a.out").exits_with(1).says("needs the sources");
    folder.mcc("run --check --engine qemu leak.c").exits_with(2);
}

#[test]
fn assembly_keeps_to_the_calling_convention() {
    let program = |body: &str, helper: &str| {
        format!(
            ".globl main\nmain: addi sp, sp, -16; sd ra, 8(sp)\n{body}\nld ra, 8(sp); addi sp, sp, 16; li a0, 0; ret\nhelper: {helper}\nleaf: ret"
        )
    };
    let cases = [
        ("callee-saved", "call helper", "li s3, 99; ret", 5),
        ("stack-pointer", "call helper", "addi sp, sp, -16; ret", 5),
        ("return-address", "call helper", "call leaf; ret", 5),
        ("caller-saved", "li t0, 1; call leaf; mv a0, t0", "", 3),
        ("caller-saved", "li a2, 1; call rand; mv a0, a2", "", 3),
        ("stack-alignment", "addi sp, sp, -8; call leaf; addi sp, sp, 8", "", 3),
        ("out-of-bounds", "li a0, 8; call malloc; sd zero, 8(a0)", "", 3),
    ];
    for (kind, body, helper, line) in cases {
        assert_eq!(fault("a.s", &program(body, helper)), (kind.into(), line), "{body}");
    }
    let correct = program("sd s0, 0(sp); li s0, 7; call helper; mv a0, s0; ld s0, 0(sp)", "tail rand");
    Folder::with(&[("a.s", &correct)]).mcc("run --check a.s").succeeds().stays_quiet();
}
