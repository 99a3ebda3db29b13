//! A scratch folder in which to run the `mcc` binary, and checks on how it ends.

use std::ffi::OsStr;
use std::fs;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tempfile::TempDir;

pub const MCC: &str = env!("CARGO_BIN_EXE_mcc");
pub const HELLO: &str = "#include <stdio.h>\nint main(void) { puts(\"hello\"); }\n";

/// A path below the top of the repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap().join(path)
}

pub struct Folder(TempDir);

impl Folder {
    /// A new folder that holds `files`, as names and contents.
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(TempDir::new().unwrap());
        files.iter().for_each(|(name, contents)| folder.write(name, contents));
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("cannot read {name}: {error}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.read(name)).unwrap()
    }

    /// The names of the files at the top of the folder, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|it| it.unwrap().file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// `program`, ready to run here with the words of `line`, which is quoted as in a shell.
    pub fn command(&self, program: impl AsRef<OsStr>, line: &str) -> Command {
        let mut command = Command::new(program);
        command.args(shlex::split(line).unwrap()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn mcc(&self, line: &str) -> Ended {
        Ended::of(&mut self.command(MCC, line))
    }

    /// The words of `text` after preprocessing under `flags`.
    pub fn expand(&self, flags: &str, text: &str) -> String {
        let output = self.mcc_with_input(&format!("-E -P {flags} -"), text).succeeds().output;
        output.split_whitespace().collect::<Vec<_>>().join(" ")
    }

    pub fn mcc_with_input(&self, line: &str, input: &str) -> Ended {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(input.as_bytes()).unwrap();
        file.rewind().unwrap();
        Ended::of(self.command(MCC, line).stdin(file))
    }

    /// Runs one of the cross tools, such as `gcc` or `ar`.
    #[track_caller]
    pub fn cross_tool(&self, name: &str, line: &str) {
        Ended::of(&mut self.command(format!("riscv64-linux-gnu-{name}"), line)).succeeds();
    }
}

/// How a process ended. The checks give it back, so that they chain.
#[derive(Debug)]
pub struct Ended {
    command: String,
    pub status: Option<i32>,
    pub bytes: Vec<u8>,
    pub output: String,
    pub errors: String,
}

impl Ended {
    pub fn of(command: &mut Command) -> Ended {
        let ended = command.output().unwrap_or_else(|error| {
            panic!("cannot run {command:?}: {error}; the cross tools are in Debian's gcc-riscv64-linux-gnu")
        });
        let [output, errors] =
            [&ended.stdout, &ended.stderr].map(|it| String::from_utf8_lossy(it).into_owned());
        Ended {
            command: format!("{command:?}"),
            status: ended.status.code(),
            bytes: ended.stdout,
            output,
            errors,
        }
    }

    #[track_caller]
    fn require(self, holds: bool, claim: &str) -> Ended {
        assert!(
            holds,
            "{}\nshould {claim}, but gave {:?}\n{}{}",
            self.command, self.status, self.output, self.errors
        );
        self
    }

    #[track_caller]
    pub fn exits_with(self, status: i32) -> Ended {
        let holds = self.status == Some(status);
        self.require(holds, &format!("exit with {status}"))
    }

    #[track_caller]
    pub fn succeeds(self) -> Ended {
        self.exits_with(0)
    }

    /// It succeeds, and `output` is all of its standard output.
    #[track_caller]
    pub fn prints(self, output: &str) -> Ended {
        let holds = self.output == output;
        self.succeeds().require(holds, &format!("print {output:?}"))
    }

    /// `text` is somewhere in its standard output.
    #[track_caller]
    pub fn shows(self, text: &str) -> Ended {
        let holds = self.output.contains(text);
        self.require(holds, &format!("show {text:?}"))
    }

    /// `text` is somewhere in its standard error.
    #[track_caller]
    pub fn says(self, text: &str) -> Ended {
        let holds = self.errors.contains(text);
        self.require(holds, &format!("say {text:?}"))
    }

    #[track_caller]
    pub fn stays_quiet(self) -> Ended {
        let holds = self.errors.is_empty();
        self.succeeds().require(holds, "leave standard error empty")
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.output).unwrap()
    }
}
