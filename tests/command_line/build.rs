//! Compiling, stopping at each stage, and linking.

use crate::support::{Ended, Folder, HELLO, MCC};

fn two_files() -> Folder {
    Folder::with(&[
        ("main.c", "#include <stdio.h>\n#include \"twice.h\"\nint main(void) { printf(\"%d\", twice(21)); }"),
        ("twice.h", "int twice(int);"),
        ("twice.mc", "int twice(int x) { return 2 * x; }"),
    ])
}

#[test]
fn builds_with_no_other_tool_and_no_home() {
    let folder = Folder::with(&[("hello.mc", HELLO)]);
    Ended::of(folder.command(MCC, "hello.mc").env_clear()).stays_quiet();
    assert_eq!(folder.names(), ["a.out", "hello.mc"]);
    Ended::of(&mut folder.command("qemu-riscv64", "a.out")).prints("hello\n");
}

#[test]
fn every_stage_is_valid_input() {
    let folder = two_files();
    for line in ["-c", "-S", "-E -o main.i", "--emit ir -o main.ir", "--emit=mir -omain.mir"] {
        folder.mcc(&format!("main.c {line}")).prints("").stays_quiet();
    }
    for name in ["main.o", "main.s", "main.i", "main.ir", "main.mir"] {
        folder.mcc(&format!("run {name} twice.mc")).prints("42");
    }
    folder.mcc("--emit asm main.c").prints(&folder.text("main.s"));
    folder.mcc("--emit ast twice.mc").succeeds().shows("twice");
    folder.mcc("--emit decisions twice.mc").succeeds().shows("allocate");
    folder.mcc("-c main.o").exits_with(1).says("already compiled");
}

#[test]
fn reads_standard_input() {
    let folder = Folder::with(&[]);
    folder.mcc_with_input("-x c - -o hello", HELLO).stays_quiet();
    folder.mcc("run hello").prints("hello\n");
    assert_eq!(folder.mcc_with_input("-E -P -DX=7 -", "X\n").output.trim(), "7");
    folder.mcc_with_input("-fsyntax-only -", "int x = ;").exits_with(1).says("<stdin>:1:");
    folder.mcc_with_input("-fsyntax-only -", "int x;").prints("");
}

#[test]
fn finds_libraries() {
    let folder = two_files();
    folder.mcc("-c twice.mc -o twice.obj").stays_quiet();
    folder.write("lib/keep", "");
    folder.cross_tool("ar", "rc lib/libtwice.a twice.obj");
    for line in [
        "twice.obj",
        "lib/libtwice.a",
        "-Llib -ltwice -lm -lc",
        "-l :libtwice.a -L lib",
        "-flto -Llib -ltwice",
    ] {
        folder.mcc(&format!("run main.c {line}")).prints("42");
    }
    folder.mcc("main.c -ltwice").exits_with(1).says("`libtwice.a`");
}

#[test]
fn link_errors_name_the_symbol() {
    let folder = two_files();
    folder.mcc("main.c").exits_with(1).says("undefined symbol `twice`").says("main.c");
    folder.mcc("twice.mc").exits_with(1).says("undefined symbol `main`").says("`-c`");
    folder.mcc("main.c twice.mc twice.mc").exits_with(1).says("duplicate symbol `twice`");
}

#[test]
fn lto_optimises_across_files() {
    let folder = two_files();
    folder.mcc("run main.c twice.mc --json").prints("42").says("\"twice\"");
    let whole = folder.mcc("run -flto main.c twice.mc --json").prints("42");
    assert!(!whole.errors.contains("\"twice\""), "{}", whole.errors);
}

#[test]
fn under_lto_an_ir_file_numbers_members_in_its_own_way() {
    let set = "global @set\nfunction @set(i64) {\nb0(v0: i64):\n store v0, 7 [i32 int member 1]\n return\n}";
    let main = "struct s { int x; }; void set(struct s *);
        __attribute__((noinline)) int f(struct s *a, struct s *b) { a->x = 1; set(b); return a->x; }
        struct s s, *volatile p = &s;
        int main(void) { return f(p, p); }";
    Folder::with(&[("set.ir", set), ("main.c", main)]).mcc("run -flto main.c set.ir").exits_with(7);
}

#[test]
fn under_lto_the_library_still_uses_the_programs_definitions() {
    let source = "#include <string.h>
        static char pool[64];
        void *malloc(size_t size) { return pool; }
        int main(void) { return 5 * (strdup(\"x\") == pool); }";
    Folder::with(&[("f.c", source)]).mcc("run -flto f.c").exits_with(5);
}

#[test]
fn every_bad_input_is_reported() {
    let folder =
        Folder::with(&[("a.c", "int a = x;"), ("b.c", "int b;"), ("c.c", "int c = y;"), ("d/e.c", "")]);
    folder.mcc("a.c b.c c.c").exits_with(1).says("a.c:1:9").says("c.c:1:9");
    folder.mcc("-c a.c b.c c.c").exits_with(1).says("a.c:1:9").says("c.c:1:9");
    assert_eq!(folder.names(), ["a.c", "b.c", "b.o", "c.c", "d"]);
    for (name, reason) in
        [("none.c", "none.c"), ("none.o", "none.o"), ("d", "`d`"), ("x.cpp", "C++"), ("x.so", "static")]
    {
        folder.mcc(name).exits_with(1).says(reason);
    }
}

#[test]
fn writes_rules_for_make() {
    let source = "#include <stdio.h>\n#include <system.h>\n#include \"a b$.h\"\n#include \"a b$.h\"\nint main(void) {}";
    let folder = Folder::with(&[("main.c", source), ("a b$.h", ""), ("sys/system.h", "")]);
    folder.mcc("-c -MD -isystem sys main.c -o sys/out.o").stays_quiet();
    assert_eq!(folder.text("sys/out.d"), "sys/out.o: main.c \\\n  sys/system.h \\\n  a\\ b$$.h\n");
    folder.mcc("-c -MMD -MP -MT one -MQ 't w' -MFrule -isystemsys main.c").stays_quiet();
    assert_eq!(folder.text("rule"), "one t\\ w: main.c \\\n  a\\ b$$.h\n\na\\ b$$.h:\n");
    folder.mcc("-MM -isystem sys main.c").prints("main.o: main.c \\\n  a\\ b$$.h\n");
    folder.mcc("-MMD -isystem sys main.c -o program").stays_quiet();
    assert!(folder.text("program.d").starts_with("program: main.c"));
}

#[test]
fn the_bytes_are_the_same_at_any_thread_count() {
    // Enough work for the back end to spread the functions over threads, even at -O0.
    let function = |n| {
        format!(
            "int f{n}(int *a, int n) {{ int s = {n}; while (n--) s = s * a[n] + a[s & {n}]; return s; }}\n"
        )
    };
    let folder = two_files();
    folder.write("many.c", (0..1200).map(function).collect::<String>());
    for line in
        ["main.c twice.mc many.c", "-c many.c", "-c -O0 many.c", "-S --strategy random --seed 5 many.c"]
    {
        let [one, two, seven] =
            [1, 2, 7].map(|jobs| folder.mcc(&format!("{line} -j{jobs} -o -")).stays_quiet().bytes);
        assert!(!one.is_empty() && one == two && one == seven, "{line}");
    }
}
