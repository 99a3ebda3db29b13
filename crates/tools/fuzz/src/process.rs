//! Running other programs.

use anyhow::{Context, Result, ensure};
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, Output, Stdio};

/// A command that runs `program` in `directory`, and is killed after `seconds` of processor time.
/// Unlike a deadline, that does not depend on how busy the machine is.
pub fn limited(program: impl AsRef<OsStr>, directory: &Path, seconds: u32) -> Command {
    let mut command = Command::new("sh");
    command.arg("-c").arg(format!(r#"ulimit -c 0; ulimit -t {seconds}; exec "$0" "$@""#)).arg(program);
    command.current_dir(directory).stdin(Stdio::null());
    command
}

/// Runs a command that must succeed, and gives its standard output.
pub fn output_of(command: &mut Command) -> Result<String> {
    let Output { status, stdout, stderr } =
        command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed ({status}):\n{}", text(&stderr));
    Ok(text(&stdout))
}

/// Fails unless `tool`, which the Debian package of the same name provides, can be run.
pub fn require(tool: &str) -> Result<()> {
    // Even this makes Csmith leave a file behind.
    let directory = tempfile::tempdir()?;
    let version = output_of(Command::new(tool).arg("--version").current_dir(&directory));
    version.map(drop).with_context(|| format!("install the Debian package `{tool}`"))
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
