//! What a program should print, according to the host's gcc.

use crate::{PROGRAM, csmith, process};
use anyhow::{Result, ensure};
use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

/// They give the host RV64's meaning of C. Without `-frounding-math`, gcc turns `0.0 - i` into `-0.0`.
const DIALECT: [&str; 5] =
    ["-pipe", "-funsigned-char", "-ffp-contract=off", "-frounding-math", csmith::INCLUDE];

/// They catch the undefined behaviour that reducing a program tends to bring in. gcc checks the calls of a
/// library function only while its declaration has the right type, so a wrong one is refused too.
const GUARDS: &str = "-fsanitize=address,undefined,float-cast-overflow -fno-sanitize=alignment \
    -fno-sanitize-recover=all -Werror=uninitialized -Werror=implicit -Werror=return-type -Werror=format \
    -Wformat -Werror=int-conversion -Werror=strict-prototypes -Werror=sequence-point \
    -Werror=incompatible-pointer-types -Werror=builtin-declaration-mismatch";

/// The signal with which c/watchdog.c ends a program.
const SIGVTALRM: i32 = 26;

pub struct Oracle {
    watchdog: PathBuf,
    _directory: TempDir,
}

impl Oracle {
    pub fn new() -> Result<Oracle> {
        process::require("gcc")?;
        let directory = tempfile::tempdir()?;
        fs::write(directory.path().join("watchdog.c"), include_str!("../c/watchdog.c"))?;
        process::output_of(Command::new("gcc").args(["-c", "watchdog.c"]).current_dir(&directory))?;
        Ok(Oracle { watchdog: directory.path().join("watchdog.o"), _directory: directory })
    }

    /// The output of the program in `directory`, or `None` if it runs too long.
    pub fn output(&self, directory: &Path) -> Result<Option<String>> {
        process::output_of(gcc(directory).args(["-w", "-O0", "-fuse-ld=gold"]).arg(&self.watchdog))?;
        let run = process::limited("./oracle", directory, 1).output()?;
        if run.status.signal() == Some(SIGVTALRM) {
            return Ok(None);
        }
        ensure!(run.status.success(), "gcc's build of the program failed ({})", run.status);
        Ok(Some(process::text(&run.stdout)))
    }
}

/// The output of the program in `directory`. It is an error if gcc finds any sign that it is undefined:
/// a warning, a sanitizer's report, or a dependence on the level or on what fills new variables.
pub fn guarded_output(directory: &Path) -> Result<String> {
    let output = |flags: &str| {
        process::output_of(gcc(directory).args(flags.split(' ')))?;
        process::output_of(process::limited("./oracle", directory, 2).env("ASAN_OPTIONS", "detect_leaks=0"))
    };
    let guarded = output(&format!("-O0 -ftrivial-auto-var-init=pattern {GUARDS}"))?;
    // When it optimises, gcc itself can lose a variable that has not changed since `setjmp`.
    // The first mention of that function is its declaration.
    let calls_setjmp = fs::read_to_string(directory.join(PROGRAM))?.matches("_setjmp").count() > 1;
    let level = if calls_setjmp { "-O0" } else { "-O1" };
    let optimised = output(&format!("{level} -ftrivial-auto-var-init=zero -Werror=uninitialized"))?;
    ensure!(guarded == optimised, "gcc's builds of the program disagree");
    Ok(guarded)
}

fn gcc(directory: &Path) -> Command {
    let mut gcc = process::limited("gcc", directory, 60);
    gcc.args(DIALECT).args([PROGRAM, "-o", "oracle", "-lm"]);
    // RV64's `long double` is binary128, and x86's is not.
    gcc.args(cfg!(target_arch = "x86_64").then_some("-mlong-double-128"));
    gcc
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;
    use clap::ValueEnum;

    fn directory_with(program: &str) -> TempDir {
        let directory = tempfile::tempdir().unwrap();
        fs::write(directory.path().join(PROGRAM), program).unwrap();
        directory
    }

    #[test]
    fn generated_programs_are_defined() {
        for source in Source::value_variants().iter().filter(|&&source| source != Source::Csmith) {
            for seed in 0..2 {
                let program = source.program(seed, Path::new(".")).unwrap().unwrap();
                let output = guarded_output(directory_with(&program.text).path());
                assert!(!output.unwrap().is_empty(), "{source}-{seed}");
            }
        }
    }

    #[test]
    fn the_guards_catch_an_overflow() {
        let directory = directory_with("int x = 2147483647; int main(void) { x++; }");
        assert!(guarded_output(directory.path()).unwrap_err().to_string().contains("overflow"));
    }

    #[test]
    fn the_guards_catch_a_missing_argument_however_printf_is_declared() {
        for (result, warning) in [("int", "format"), ("void", "builtin-declaration-mismatch")] {
            let program = format!(r#"{result} printf(char *, ...); int main(void) {{ printf("%lx"); }}"#);
            let error = guarded_output(directory_with(&program).path()).unwrap_err();
            assert!(error.to_string().contains(&format!("[-Werror={warning}")), "{error}");
        }
    }

    #[test]
    fn an_endless_program_is_skipped() {
        let directory = directory_with("int main(void) { for (;;); }");
        assert_eq!(Oracle::new().unwrap().output(directory.path()).unwrap(), None);
    }
}
