//! The `-M` options: a rule for make that lists the files that an output depends on.

use crate::output::{self, Guard};
use anyhow::Result;
use clap::Args;
use mcc::Output;
use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// Clap would show these with two dashes.
pub const HELP: &str = "\
Rules for make:
  -MD, -MMD                   Also write NAME.d; -MMD leaves out the headers of -isystem
  -M, -MM                     Print the rule instead of compiling
  -MF <FILE>                  Write the rule to FILE
  -MT <TARGET>, -MQ <TARGET>  Name the rule's target; -MQ quotes it for make
  -MP                         Add an empty rule for each header
";

#[derive(Args)]
pub struct Dependencies {
    #[arg(short = 'M', hide = true)]
    only_all: bool,
    #[arg(long = "MM", hide = true)]
    only_user: bool,
    #[arg(long = "MD", hide = true)]
    also_all: bool,
    #[arg(long = "MMD", hide = true)]
    also_user: bool,
    #[arg(long = "MF", hide = true)]
    rule_file: Option<PathBuf>,
    #[arg(long = "MT", hide = true)]
    targets: Vec<OsString>,
    #[arg(long = "MQ", hide = true)]
    quoted_targets: Vec<OsString>,
    #[arg(long = "MP", hide = true)]
    empty_rules: bool,
}

impl Dependencies {
    /// Whether the rule is all that is wanted.
    pub fn replace_output(&self) -> bool {
        self.only_all || self.only_user
    }

    /// Writes the rule for `target` next to it, if one is wanted.
    pub fn write_beside(&self, target: &Path, compiled: &Output, guard: &Guard) -> Result<()> {
        if self.also_all || self.also_user {
            self.write(&target.with_extension("d"), target, compiled, guard)
        } else {
            Ok(())
        }
    }

    /// Writes the rule for `target` to the file of `-MF`, or else to `path`.
    pub fn write(&self, path: &Path, target: &Path, compiled: &Output, guard: &Guard) -> Result<()> {
        let path = self.rule_file.as_deref().unwrap_or(path);
        guard.check(path)?;
        output::write(path, &self.rule(target, compiled))
    }

    fn rule(&self, target: &Path, compiled: &Output) -> Vec<u8> {
        let mut targets: Vec<_> =
            self.targets.iter().map(|target| target.as_encoded_bytes().to_vec()).collect();
        targets.extend(self.quoted_targets.iter().map(|target| quote(target)));
        if targets.is_empty() {
            targets.push(quote(target.as_os_str()));
        }
        let (wants_system, mut seen) = (self.only_all || self.also_all, BTreeSet::new());
        let files = compiled
            .dependencies
            .iter()
            .filter(|it| (wants_system || !it.is_system) && seen.insert(&it.path));
        let files: Vec<_> = files.map(|file| quote(file.path.as_os_str())).collect();

        let mut rule = [&targets.join(&b' ')[..], b": ", &files.join(&b" \\\n  "[..]), b"\n"].concat();
        for header in files.iter().skip(1).filter(|_| self.empty_rules) {
            rule.extend([b"\n", &header[..], b":\n"].concat());
        }
        rule
    }
}

/// A file's name as make reads it.
fn quote(name: &OsStr) -> Vec<u8> {
    let mut quoted = Vec::new();
    for &byte in name.as_encoded_bytes() {
        match byte {
            b' ' | b'\t' | b'#' => quoted.push(b'\\'),
            b'$' => quoted.push(b'$'),
            _ => {}
        }
        quoted.push(byte);
    }
    quoted
}
