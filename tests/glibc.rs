//! The built-in library does what glibc does, on the cases that the programs of tests/glibc generate.
//!
//! Each program is built with both libraries, and the two must print the same. `MCC_SEED=N` picks
//! other cases, and `MCC_SCALE=N` runs N times as many.

use crate::support::{Ended, Folder, MCC, repository};

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("the setting is a number"))
}

#[track_caller]
fn compare(program: &str, count: u64, engines: &[&str]) {
    let (seed, count) = (setting("MCC_SEED", 1), count * setting("MCC_SCALE", 1));
    let source = repository(&format!("tests/glibc/{program}.c"));
    let build = Folder::with(&[]);
    // With built-in functions, the compilers would answer some of the calls themselves.
    let flags = format!("-O0 -w -fno-builtin '{}'", source.display());
    build.cross_tool("gcc", &format!("{flags} -static -o glibc"));
    build.mcc(&format!("{flags} -o mcc")).succeeds();

    let run = |executable: &str, engine: &str| {
        let line = format!("run --engine {engine} '{}' -- {seed} {count}", build.path(executable).display());
        let scratch = Folder::with(&[]);
        Ended::of(scratch.command(MCC, &line).env("TZ", "UTC0")).succeeds().output
    };
    let expected = run("glibc", "qemu");
    assert_eq!(expected.lines().count() as u64, count);
    for engine in engines {
        let actual = run("mcc", engine);
        let differences =
            expected.lines().zip(actual.lines()).filter(|(expected, actual)| expected != actual);
        let shown: String = differences
            .take(5)
            .map(|(expected, actual)| format!("glibc:{expected}\n  mcc:{actual}\n"))
            .collect();
        assert!(expected == actual, "{program}.c differs in {engine} with seed {seed}:\n{shown}");
    }
}

#[test]
fn formatted_output() {
    compare("printf", 3000, &["qemu"]);
}

#[test]
fn formatted_input() {
    compare("scanf", 2000, &["qemu"]);
}

#[test]
fn numbers_from_strings() {
    compare("strto", 2000, &["qemu"]);
}

#[test]
fn dates() {
    compare("time", 3000, &["qemu"]);
}

#[test]
fn strings_and_characters() {
    compare("strings", 2000, &["qemu"]);
}

#[test]
fn streams() {
    compare("streams", 500, &["qemu", "sim"]);
}

#[test]
fn files_and_descriptors() {
    compare("files", 5000, &["qemu", "sim"]);
}

#[test]
fn unread_input_is_left_for_the_next_process() {
    let source = "#include <stdio.h>\nint main(void) { char line[9]; fgets(line, 9, stdin); FINISH; }";
    let folder = Folder::with(&[("first.c", source), ("lines", "one\ntwo\n")]);
    for finish in ["return 0", "fclose(stdin)", "fflush(stdin)"] {
        folder.mcc(&format!("first.c '-DFINISH={finish}'")).succeeds();
        Ended::of(&mut folder.command("sh", "-c '{ qemu-riscv64 a.out; cat; } < lines'")).prints("two\n");
    }
}
