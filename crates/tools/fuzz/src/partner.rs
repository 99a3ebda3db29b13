//! The *partner*: the half of a program that the cross gcc compiles, and that mcc's half is linked with.
//!
//! Both halves are in one file, and a macro leaves either out. The oracle builds the whole file, so it
//! checks each call against the definition on the other side.

use crate::{PROGRAM, process};
use anyhow::{Context, Result};
use std::path::Path;

const CROSS_GCC: &str = "riscv64-linux-gnu-gcc";

pub const OBJECT: &str = "partner.o";

/// They make mcc compile its own half, and link the other.
pub const FLAGS: &str = "-DWITHOUT_PARTNER partner.o";

/// Fails unless the cross gcc is installed.
pub fn require() -> Result<()> {
    let version = process::output_of(std::process::Command::new(CROSS_GCC).arg("--version"));
    version.map(drop).context("install the Debian package `gcc-riscv64-linux-gnu`")
}

/// Whether mcc needs a partner under `flags`.
pub fn is_named(flags: &str) -> bool {
    flags.contains(OBJECT)
}

/// Compiles the partner of the program in `directory`, if `flags` link one.
pub fn build_if_named(flags: &str, directory: &Path) -> Result<()> {
    if is_named(flags) {
        let mut gcc = process::limited(CROSS_GCC, directory, 60);
        gcc.args(["-O2", "-w", "-pipe", "-fno-pie", "-DONLY_PARTNER", "-c", PROGRAM, "-o", OBJECT]);
        process::output_of(&mut gcc)?;
    }
    Ok(())
}
