//! Objects made with `-fPIC` behave as gcc's do inside a shared library, which GNU's tools link and load.

use crate::support::{Ended, Folder};

/// Builds lib.c with mcc and `flags` into a shared library, and runs gcc's main.c against it.
fn run(folder: &Folder, flags: &str) -> Ended {
    folder.mcc(&format!("-c --verify {flags} lib.c")).stays_quiet();
    // `-z text` refuses relocations in sections that cannot be written.
    folder.cross_tool("gcc", "-shared -Wl,-z,text lib.o -o libx.so");
    folder.cross_tool("gcc", "-fno-pie -no-pie main.c -L. -lx -o main");
    Ended::of(&mut folder.command("qemu-riscv64", "-L /usr/riscv64-linux-gnu -E LD_LIBRARY_PATH=. main"))
}

#[test]
fn the_library_and_the_executable_share_variables_and_addresses() {
    let library = "int counter = 5, row[100];
        void bump(void) { counter++; row[70]++; }
        int get(void) { return counter; }
        void *self(void) { return (void *)get; }
        static int (*const table[])(void) = {0, get};
        void *from_table(int index) { return (void *)table[index]; }";
    let main = r#"#include <stdio.h>
        extern int counter, row[100]; void bump(void); int get(void); void *self(void), *from_table(int);
        int main(void) {
            bump();
            printf("%d %d %d %d %d\n", counter, get(), row[70], self() == get, from_table(1) == get);
        }"#;
    let folder = Folder::with(&[("lib.c", library), ("main.c", main)]);
    for flags in ["-fPIC", "-fpic -O0 -g", "-fPIC -O3 -fno-semantic-interposition", "-fPIC -fno-pie"] {
        run(&folder, flags).prints("6 6 1 1 1\n");
    }
}

#[test]
fn a_call_through_the_plt_may_overwrite_any_caller_saved_register() {
    let library = "__attribute__((noinline)) long leaf(long x) { return x * 3; }
        long sum(volatile long *p) {
            long a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5], g = p[6], h = p[7], i = p[8], j = p[9];
            long r = leaf(p[10]);
            return (((((((((r ^ a) + b) ^ c) + d) ^ e) + f) ^ g) + h) ^ i) + j;
        }";
    let main = r#"#include <stdio.h>
        long sum(volatile long *), v[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
        int main(void) { long first = sum(v); printf("%ld %ld\n", first, sum(v)); }"#;
    let folder = Folder::with(&[("lib.c", library), ("main.c", main)]);
    for flags in ["-fPIC", "-fPIC -fno-semantic-interposition", "-fPIC --strategy wall"] {
        run(&folder, flags).prints("42 42\n");
    }
}

#[test]
fn the_executable_can_pre_empt_only_what_has_default_visibility() {
    let library = r#"#define EXPORT __attribute__((visibility("default")))
        EXPORT const int limit = 1;
        EXPORT int open(void) { return 1; }
        __attribute__((visibility("protected"))) int guarded(void) { return 1; }
        #pragma GCC visibility push(hidden)
        int secret(void) { return 1; }
        #pragma GCC visibility pop
        int plain(void) { return 1; }
        EXPORT int digits(void) { return limit * 10000 + open() * 1000 + guarded() * 100 + secret() * 10 + plain(); }"#;
    let main = r#"#include <stdio.h>
        const int limit = 2;
        int open(void) { return 2; } int guarded(void) { return 2; }
        int secret(void) { return 2; } int plain(void) { return 2; }
        int digits(void);
        int main(void) { printf("%d\n", digits()); }"#;
    let folder = Folder::with(&[("lib.c", library), ("main.c", main)]);
    run(&folder, "-fPIC").prints("22112\n");
    run(&folder, "-fPIC -fvisibility=hidden").prints("22111\n");
    run(&folder, "-fPIC -fno-semantic-interposition").prints("11111\n");
}

#[test]
fn symbols_have_the_visibility_that_was_asked_for() {
    let source = r#"extern int elsewhere;
        __attribute__((visibility("hidden"))) extern int nearby;
        int declared(void) __attribute__((visibility("internal")));
        int declared(void) { return elsewhere + nearby; }
        #pragma GCC visibility push(default)
        int exported;
        #pragma GCC visibility pop
        int (__attribute__((visibility("hidden"))) bracketed)(void) { return 0; }
        int unstated;"#;
    let folder = Folder::with(&[("f.c", source)]);
    folder.mcc("-c -fvisibility=protected f.c").stays_quiet();
    let table = Ended::of(&mut folder.command("riscv64-linux-gnu-readelf", "-sW f.o")).succeeds().output;
    let expected = [
        ("elsewhere", "DEFAULT"),
        ("nearby", "HIDDEN"),
        ("declared", "INTERNAL"),
        ("exported", "DEFAULT"),
        ("bracketed", "HIDDEN"),
        ("unstated", "PROTECTED"),
    ];
    for (name, visibility) in expected {
        assert!(
            table.lines().any(|line| line.ends_with(name) && line.contains(visibility)),
            "{name}\n{table}"
        );
    }
}
