//! Nothing is lost: not the old output, not an input, and not an error in writing.

use crate::support::{Folder, HELLO};

#[test]
fn a_failed_build_leaves_the_old_output() {
    let folder = Folder::with(&[("bad.c", "int x = ;"), ("unlinked.c", "int x;"), ("out", "old")]);
    for line in ["bad.c", "-c bad.c", "-S bad.c", "unlinked.c"] {
        folder.mcc(&format!("{line} -o out")).exits_with(1);
    }
    assert_eq!(folder.text("out"), "old");
    assert_eq!(folder.names(), ["bad.c", "out", "unlinked.c"]);
}

#[test]
fn no_input_is_overwritten() {
    let files = [
        ("main.c", "#include \"part\"\n"),
        ("part", HELLO),
        ("other.c", "int x;"),
        ("code.s", "nop\n"),
        ("d/main.c", ""),
    ];
    let folder = Folder::with(&files);
    for line in [
        "main.c -o main.c",
        "-E main.c -o d/../main.c",
        "-c main.c -o part",
        "-S code.s",
        "-c -MD -MF main.c main.c",
    ] {
        folder.mcc(line).exits_with(2).says("is also an input");
    }
    folder.mcc("-o other.c main.c").exits_with(2).says("is a source file");
    folder.mcc("-c main.c other.c -o both.o").exits_with(2).says("two inputs");
    folder.mcc("-c main.c d/main.c").exits_with(2).says("two inputs");
    for (name, contents) in files {
        assert_eq!(folder.text(name), contents);
    }
}

#[test]
fn no_file_that_an_option_reads_is_overwritten() {
    let core = mcc::Core::built_in_text("u74").unwrap();
    let files = [("core", core), ("counts", "{\"mcc_profile\": 1}"), ("words", "-O1")];
    let folder = Folder::with(&files);
    folder.write("a.c", HELLO);
    let commands = ["-o", "-c -o", "run --profile", "test --junit", "compare --html", "explain --html"];
    for ((name, contents), flag) in files.into_iter().zip(["-mcpu=", "-fprofile-use=", "@"]) {
        for command in commands {
            folder.mcc(&format!("{command} {name} {flag}{name} a.c")).exits_with(2).says("is also an input");
        }
        assert_eq!(folder.text(name), contents);
    }
    folder.write("a.flags", "-mcpu=core");
    for command in &commands[3..] {
        folder.mcc(&format!("{command} core a.c")).exits_with(2).says("is also an input");
    }
}

#[test]
fn a_dash_is_standard_output() {
    let folder = Folder::with(&[("hello.c", HELLO)]);
    folder.mcc("hello.c").stays_quiet();
    assert!(folder.mcc("hello.c -o -").stays_quiet().bytes == folder.read("a.out"));
    folder.mcc("hello.c -o missing/out").exits_with(1).says("cannot write `missing/out`");
    folder.mcc("hello.c -o .").exits_with(1).says("cannot write `.`");
    assert_eq!(folder.names(), ["a.out", "hello.c"]);
}

#[cfg(target_os = "linux")]
mod linux {
    use crate::support::{Ended, Folder, HELLO, MCC};
    use std::fs::{self, File};
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};

    #[test]
    fn devices_are_written_and_not_replaced() {
        let folder = Folder::with(&[("hello.c", HELLO)]);
        folder.mcc("hello.c -o /dev/null").stays_quiet();
        folder.mcc("-c /dev/null -o /dev/null").stays_quiet();
        assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());
        folder.mcc("-S hello.c -o /dev/stdout").succeeds().shows("main:");
    }

    #[test]
    fn a_full_disk_is_an_error() {
        let folder = Folder::with(&[("hello.c", HELLO), ("out", "old")]);
        folder.mcc("hello.c -o /dev/full").exits_with(1).says("No space left");
        let full = File::options().write(true).open("/dev/full").unwrap();
        Ended::of(folder.command(MCC, "-E hello.c").stdout(full)).exits_with(1).says("No space left");
        // A limit on file size fails part of the way through a write, as a disk that fills does.
        let mut limited =
            folder.command("sh", "-c 'trap \"\" XFSZ; ulimit -f 1; exec \"$0\" hello.c -o out'");
        Ended::of(limited.arg(MCC)).exits_with(1).says("cannot write `out`");
        assert_eq!(folder.text("out"), "old");
        assert_eq!(folder.names(), ["hello.c", "out"]);
    }

    #[test]
    fn a_closed_pipe_is_an_error() {
        let folder = Folder::with(&[("hello.c", HELLO), ("hello.out", "hello\n")]);
        for line in ["-E hello.c", "strategies", "test -v .", "compare --strategy default hello.c"] {
            let (_, writer) = std::io::pipe().unwrap();
            // Another test's child may hold the reading end for a moment; filling the pipe waits for that.
            while std::io::Write::write(&mut &writer, &[0; 4096]).is_ok() {}
            let ended = Ended::of(folder.command(MCC, line).stdout(writer)).exits_with(1);
            assert_eq!(ended.errors, "error: cannot write to standard output: Broken pipe (os error 32)\n");
        }
    }

    #[test]
    fn links_are_followed_and_only_executables_are_executable() {
        let folder = Folder::with(&[("hello.c", HELLO), ("real", "old")]);
        symlink("real", folder.path("link")).unwrap();
        symlink("hello.c", folder.path("alias")).unwrap();
        folder.mcc("hello.c -o link").stays_quiet();
        folder.mcc("-c hello.c").stays_quiet();
        folder.mcc("hello.c -o alias").exits_with(2).says("is also an input");
        assert!(folder.path("link").is_symlink());
        let modes = ["real", "hello.o"]
            .map(|name| fs::metadata(folder.path(name)).unwrap().permissions().mode() & 0o700);
        assert_eq!(modes, [0o700, 0o600]);
    }
}

#[test]
fn reports_and_profiles_spare_a_programs_files() {
    let source = "#include \"p.h\"\nint main(void) { return 3; }";
    let files = [("p.mc", source), ("p.h", "// A header.\n"), ("p.out", ""), ("p.status", "3\n")];
    let folder = Folder::with(&files);
    for line in ["test . --junit p.out", "compare p.mc --html p.status", "run --profile=p.h p.mc"] {
        folder.mcc(line).exits_with(2).says("is also an input");
    }
    files.iter().for_each(|(name, text)| assert_eq!(folder.read(name), text.as_bytes()));
}
