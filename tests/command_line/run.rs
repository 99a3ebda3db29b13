//! `mcc run` in both engines.

use crate::support::{Ended, Folder, HELLO, MCC};

const ENGINES: [&str; 2] = ["qemu", "sim"];
const SPIN: &str = "int main(void) { for (;;); }";

#[test]
fn passes_on_input_arguments_environment_and_status() {
    let source = r#"#include <stdio.h>
        #include <stdlib.h>
        int main(int argc, char **argv) {
            while (*argv) printf("[%s]", *argv++);
            printf("%c%d", getchar(), getenv("PATH") != NULL);
            fputs("aside", stderr);
            return 40 + argc;
        }"#;
    let folder = Folder::with(&[("echo.mc", source)]);
    for engine in ENGINES {
        let ended = folder
            .mcc_with_input(&format!("run --engine {engine} echo.mc -- -O2 'a b' --"), "x")
            .exits_with(44);
        assert_eq!((&*ended.output, &*ended.errors), ("[echo][-O2][a b][--]x1", "aside"));
    }
    assert_eq!(folder.names(), ["echo.mc"]);
}

#[test]
fn a_crash_gives_the_status_of_its_signal() {
    let folder = Folder::with(&[("null.c", "int *volatile p; int main(void) { return *p; }")]);
    folder.mcc("run --engine qemu null.c").exits_with(139).says("SIGSEGV");
    folder.mcc("run --engine sim null.c").exits_with(139).says("segmentation fault").says("in main");
}

#[test]
fn limits_stop_a_runaway() {
    let folder = Folder::with(&[("spin.c", SPIN)]);
    folder.mcc("run --max-instructions 5000 spin.c").exits_with(152).says("5000 instructions");
    for engine in ENGINES {
        folder
            .mcc(&format!("run --engine {engine} --timeout 0.05 spin.c"))
            .exits_with(152)
            .says("time limit");
    }
}

#[test]
fn json_is_the_last_line_of_standard_error() {
    let folder = Folder::with(&[(
        "f.c",
        "#include <stdio.h>\nint main(void) { fputs(\"open\", stderr); puts(\"x\"); }",
    )]);
    let errors = folder.mcc("run --stats --json f.c").prints("x\n").errors;
    let json: serde_json::Value = serde_json::from_str(errors.lines().last().unwrap()).unwrap();
    assert!(json["cycles"].as_u64().unwrap() * 2 >= json["instructions"].as_u64().unwrap());
    folder.mcc("run --stats f.c").prints("x\n").says("cycles").says("spills");
    folder.mcc("run --stats --engine qemu f.c").exits_with(2).says("--engine sim");
}

#[test]
fn falls_back_to_the_simulator_without_qemu() {
    let folder = Folder::with(&[("hello.c", HELLO)]);
    Ended::of(folder.command(MCC, "run hello.c").env("PATH", "")).prints("hello\n");
    Ended::of(folder.command(MCC, "run --engine qemu hello.c").env("PATH", ""))
        .exits_with(1)
        .says("qemu-user");
}

#[test]
fn runs_executables_of_other_compilers() {
    let folder = Folder::with(&[("hello.c", HELLO)]);
    folder.cross_tool("gcc", "-static hello.c -o hello");
    for engine in ENGINES {
        folder.mcc(&format!("run --engine {engine} hello")).prints("hello\n");
    }
    // A copy that claims to be for x86-64.
    let mut foreign = folder.read("hello");
    foreign[18] = 62;
    folder.write("foreign", foreign);
    for engine in ENGINES {
        folder.mcc(&format!("run --engine {engine} foreign")).exits_with(1).says("cannot run `foreign`");
    }
}

#[test]
fn ending_mcc_ends_qemu_and_leaves_no_files() {
    let source = "#include <unistd.h>\nint main(void) { write(1, \"x\", 1); for (;;); }";
    let (folder, temporary) = (Folder::with(&[("spin.c", source)]), Folder::with(&[]));
    let mut command = folder.command(MCC, "run --engine qemu spin.c");
    let mut child =
        command.env("TMPDIR", temporary.path("")).stdout(std::process::Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(child.stdout.as_mut().unwrap(), &mut [0]).unwrap();
    Ended::of(&mut folder.command("sh", &format!("-c 'kill {}'", child.id()))).succeeds();
    // The output ends only when QEMU has.
    assert_eq!(child.wait_with_output().unwrap().status.code(), Some(143));
    assert!(temporary.names().is_empty());
}
