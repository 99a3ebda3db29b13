//! Flags whose effect only another tool, or the preprocessor, can see; and those that have none.

use crate::support::{Ended, Folder};
use object::{Object, ObjectSection, ObjectSymbol};

const SUM: &str = "long total, scale = 3; static const char name[] = \"sum\";
    const char *label(void) { return name; }
    void sum(int *p, int n) { for (int i = 0; i < n; i++) total += p[i] * scale; }";

fn tool(folder: &Folder, name: &str, line: &str) -> String {
    Ended::of(&mut folder.command(format!("riscv64-linux-gnu-{name}"), line)).succeeds().output
}

fn qemu(folder: &Folder, program: &str) -> Ended {
    Ended::of(&mut folder.command("qemu-riscv64", program))
}

/// The names of the sections of the object that `flags` make of f.c.
fn sections(folder: &Folder, flags: &str) -> Vec<String> {
    folder.mcc(&format!("-c f.c {flags}")).stays_quiet();
    let bytes = folder.read("f.o");
    object::File::parse(&*bytes).unwrap().sections().map(|it| it.name().unwrap().into()).collect()
}

#[test]
fn each_ignored_flag_has_a_reason_and_leaves_the_object_as_it_is() {
    let object = |flags: &[&str]| {
        let options = mcc::Options::from_flags(flags).unwrap();
        mcc::compile(&mcc::Input::text("f.c", SUM), mcc::Stage::Object, &options).unwrap().bytes
    };
    let plain = object(&["-g"]);
    assert!(mcc::Options::ignored_flags().count() > 30);
    for (pattern, reason) in mcc::Options::ignored_flags() {
        assert!(!reason.is_empty(), "{pattern}");
        assert!(object(&["-g", &pattern.replace('*', "x")]) == plain, "{pattern}");
    }
}

#[test]
fn a_flag_that_cannot_be_obeyed_is_named() {
    let folder = Folder::with(&[("f.c", SUM)]);
    let cases = [
        ("-gstabs", "`-gstabs`"),
        ("-ggdb4", "`-ggdb`"),
        ("-fdiagnostics-format=json", "`json`"),
        ("-fvisibility=secret", "hidden"),
        ("-falign-loops=99999999", "at most"),
        ("-fdebug-prefix-map=a", "OLD=NEW"),
        ("-std=iso9899:2000", "c11"),
    ];
    for (flag, text) in cases {
        folder.mcc(&format!("-c f.c {flag}")).exits_with(2).says(text);
    }
}

#[test]
fn a_standard_sets_its_version_and_its_trigraphs() {
    let folder = Folder::with(&[]);
    let cases = [
        ("", "201112L ??!"),
        ("-ansi", "__STDC_VERSION__ |"),
        ("-std=iso9899:199409", "199409L |"),
        ("-std=c99", "199901L |"),
        ("-std=gnu17", "201710L ??!"),
        ("-std=c23", "202311L ??!"),
    ];
    for (flags, expected) in cases {
        assert_eq!(folder.expand(flags, "__STDC_VERSION__ ??!"), expected, "{flags}");
    }
}

#[test]
fn macros_say_what_the_code_is_for() {
    let (folder, names) = (Folder::with(&[]), "__PIC__ __PIE__ __riscv_cmodel_medlow");
    assert_eq!(folder.expand("-fPIC", names), "2 __PIE__ __riscv_cmodel_medlow");
    assert_eq!(folder.expand("-fPIC -fpie", names), "1 1 __riscv_cmodel_medlow");
    assert_eq!(folder.expand("-fPIC -fno-pic -mcmodel=medlow", names), "__PIC__ __PIE__ 1");
}

#[test]
fn iquote_serves_only_names_in_quotation_marks() {
    let folder = Folder::with(&[("q/x.h", "quoted\n#include_next <x.h>"), ("i/x.h", "angled")]);
    assert_eq!(folder.expand("-I i -iquote q", "#include <x.h>"), "angled");
    assert_eq!(folder.expand("-I i -iquote q", "#include \"x.h\""), "quoted angled");
}

#[test]
fn without_relaxation_a_program_needs_no_global_pointer() {
    let source = "int pad[64] = {1}, v = 41; void leave(int); void _start(void) { leave(++v); }";
    let leave = ".globl leave\nleave: li a7, 93\necall\ntail leave\n";
    let folder = Folder::with(&[("start.c", source), ("leave.s", leave)]);
    folder.mcc("-c -mno-relax -ffreestanding start.c leave.s").succeeds();
    assert!(!tool(&folder, "readelf", "-r start.o leave.o").contains("RELAX"));
    folder.cross_tool("ld", "start.o leave.o -o program");
    qemu(&folder, "program").exits_with(42);
    folder.mcc("-c -mno-relax -mrelax start.c").succeeds();
    assert!(tool(&folder, "readelf", "-r start.o").contains("RELAX"));
}

#[test]
fn a_leaf_has_a_frame_pointer_unless_that_is_waived() {
    let folder = Folder::with(&[
        ("leaf.c", "int leaf(int x) { return x + 1; }"),
        ("f.c", "int g(void); int f(void) { return g() + 1; }"),
    ]);
    let sets_pointer =
        |line: &str| folder.mcc(&format!("--emit asm {line}")).succeeds().output.contains("s0, sp, 16");
    assert!(sets_pointer("leaf.c -fno-omit-frame-pointer"));
    assert!(!sets_pointer("leaf.c -fno-omit-frame-pointer -momit-leaf-frame-pointer"));
    assert!(sets_pointer("f.c -fno-omit-frame-pointer -momit-leaf-frame-pointer"));
    assert!(!sets_pointer("f.c -fno-omit-frame-pointer -fomit-frame-pointer"));
}

#[test]
fn the_frame_record_is_whole_before_s0_points_to_it() {
    let source = "long g(volatile char *);
        long leaf(volatile long *p, long a) { *p = 1; return a + 9; }
        long varying(int n) { volatile char fixed[9000], more[n]; fixed[n] = 2; return g(fixed) + g(more); }";
    let folder = Folder::with(&[("f.c", source)]);
    let random = (0..8).map(|seed| format!("--post-sched random --seed {seed}"));
    for flags in random.chain(["-O2".into(), "-O3".into()]) {
        let line = format!("--emit asm --verify -fno-omit-frame-pointer f.c {flags}");
        let text = folder.mcc(&line).succeeds().output;
        let mut order = String::new();
        for line in text.lines() {
            let words: Vec<_> = line.split_whitespace().skip_while(|word| word.ends_with(':')).collect();
            match words[..] {
                ["sd", reg @ ("ra," | "s0,"), ..] => order += reg,
                ["addi" | "add", "s0,", "sp,", ..] => order += "set ",
                _ => {}
            }
        }
        assert_eq!(order, "ra,s0,set ra,s0,set ", "{flags}:\n{text}");
    }
}

#[test]
fn loops_stay_rolled_on_request() {
    let folder = Folder::with(&[("f.c", SUM)]);
    let loads = |flags: &str| {
        folder.mcc(&format!("--emit asm f.c {flags}")).succeeds().output.matches(" lw ").count()
    };
    assert!(loads("-fno-unroll-loops -funroll-loops") > 1);
    assert_eq!([loads("-fno-unroll-loops"), loads("-O3 -fno-unroll-loops")], [1, 1]);
}

#[test]
fn sections_are_shared_on_request() {
    let main = "extern long total; void sum(int *, int); const char *label(void);
        int main(void) { sum((int[]){1, 2}, 2); return total + (*label() == 's'); }";
    let folder = Folder::with(&[("f.c", SUM), ("main.c", main)]);
    let has = |flags: &str, names: &[&str]| {
        let sections = sections(&folder, flags);
        assert!(names.iter().all(|name| sections.iter().any(|it| it == name)), "{flags}: {sections:?}");
    };
    has("-ffunction-sections -fdata-sections", &[".text.sum", ".text.label", ".sbss.total", ".sdata.scale"]);
    has("-fno-function-sections", &[".text", ".sbss.total"]);
    has("-fno-data-sections", &[".text.sum", ".sbss", ".sdata", ".rodata"]);
    folder.mcc("run -g -fno-function-sections -fno-data-sections f.c main.c").exits_with(10);
}

#[test]
fn code_is_aligned_on_request() {
    let source =
        "int first(int x) { return x; } __attribute__((aligned(256))) int second(int x) { return -x; }
        int main(int count, char **words) { int n = 0; while (*words++) n++; return n - count; }";
    let folder = Folder::with(&[("f.c", source)]);
    folder.mcc("-g f.c -falign-functions=48 -falign-loops=32 -falign-jumps=8:4 -falign-labels=4").succeeds();
    folder.mcc("run a.out").succeeds();
    let bytes = folder.read("a.out");
    let file = object::File::parse(&*bytes).unwrap();
    assert_eq!(file.symbol_by_name("main").unwrap().address() % 64, 0);
    assert!(folder.mcc("--emit asm f.c").output.contains(".balign 256\n        .globl  second"));
    folder.mcc("--emit asm f.c -falign-loops=32").shows(".balign 32\n.Lmain_loop1:");
}

#[test]
fn each_spelling_of_g_gives_its_level() {
    let folder = Folder::with(&[("f.c", SUM)]);
    for (flags, has_lines, has_types) in
        [("-ggdb1", true, false), ("-gmlt", true, false), ("-ggdb2", true, true), ("-g -ggdb0", false, false)]
    {
        assert_eq!(sections(&folder, flags).contains(&".debug_line".into()), has_lines, "{flags}");
        assert_eq!(
            tool(&folder, "readelf", "--debug-dump=info f.o").contains("base_type"),
            has_types,
            "{flags}"
        );
    }
}

#[test]
fn a_prefix_map_keeps_the_build_folder_out_of_the_object() {
    let folder = Folder::with(&[("f.c", SUM)]);
    let here = folder.path("").canonicalize().unwrap().display().to_string();
    for level in ["-g", "-g1"] {
        folder.mcc(&format!("-c {level} '{here}/f.c' '-fdebug-prefix-map={here}=/source'")).succeeds();
        let object = String::from_utf8_lossy(&folder.read("f.o")).into_owned();
        assert!(object.contains("/source/f.c") && !object.contains(&here), "{level}");
    }
}

#[test]
fn a_thread_unwinds_through_frames_that_have_tables() {
    let through = "int n; void through(void (*f)(void), int length) { volatile char bytes[length]; f(); n += bytes[0]; }
        void outer(void (*f)(void), long a) { if (a) { through(f, 100); n += a; } }";
    let main = r#"#include <pthread.h>
        #include <stdio.h>
        void outer(void (*)(void), long);
        static void done(long *p) { printf("cleanup ran with %ld\n", *p); }
        static void leave(void) { pthread_exit(0); }
        static void *run(void *p) { __attribute__((cleanup(done))) long x = (long)p; outer(leave, 1); return 0; }
        int main(void) { pthread_t t; pthread_create(&t, 0, run, (void *)7); pthread_join(t, 0); }"#;
    let folder = Folder::with(&[("f.c", through), ("main.c", main)]);
    folder.cross_tool("gcc", "-O2 -fexceptions -c main.c");
    let check = |input: &str| {
        folder.cross_tool(
            "gcc",
            &format!("-static -pthread -Wl,--gc-sections,--fatal-warnings main.o {input} -o program"),
        );
        qemu(&folder, "program").prints("cleanup ran with 7\n");
    };
    for flags in
        ["-funwind-tables", "-fasynchronous-unwind-tables -O0", "-fexceptions -fno-omit-frame-pointer", "-g"]
    {
        folder.mcc(&format!("-c f.c {flags}")).stays_quiet();
        check("f.o");
    }
    folder.mcc("-S f.c -funwind-tables").succeeds();
    check("f.s");
    folder.mcc("-c f.s").succeeds();
    check("f.o");
    for flags in ["", "-g -fno-asynchronous-unwind-tables"] {
        assert!(!sections(&folder, flags).contains(&".eh_frame".into()), "{flags}");
    }
}

#[test]
fn fenv_access_keeps_arithmetic_between_the_calls_that_it_depends_on() {
    let source = "int fesetround(int), feclearexcept(int), fetestexcept(int);
        enum { DOWNWARD = 2, UPWARD = 3, DIVIDE_BY_ZERO = 8 };
        #pragma STDC FENV_ACCESS ON
        static const double folded = 1.0 / 3;
        int main(int count, char **words) {
            fesetround(UPWARD);
            double high = 1.0 / 3, other_high = count / 3.0;
            fesetround(DOWNWARD);
            double low = 1.0 / 3, other_low = count / 3.0;
            feclearexcept(DIVIDE_BY_ZERO);
            (void)(count / 0.0);
            return (high > low) + 2 * (other_high > other_low) + 4 * !!fetestexcept(DIVIDE_BY_ZERO) + 8 * (folded == low);
        }";
    let folder = Folder::with(&[("f.c", source)]);
    for level in ["-O0", "-O2", "-O3"] {
        folder.mcc(&format!("-c f.c {level}")).stays_quiet();
        folder.cross_tool("gcc", "-static f.o -lm -o program");
        qemu(&folder, "program").exits_with(15);
    }
}
