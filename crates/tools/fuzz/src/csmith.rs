//! Programs from Csmith, with options that vary by seed.

use crate::process;
use anyhow::{Result, ensure};
use fastrand::Rng;
use std::path::Path;

/// Where Debian's libcsmith-dev puts `safe_math.h`.
pub const INCLUDE: &str = "-I/usr/include/csmith";

/// Features to leave out now and then: a program without one has room for more of the others.
const FEATURES: [&str; 9] = [
    "arrays",
    "bitfields",
    "packed-struct",
    "unions",
    "volatiles",
    "pointers",
    "jumps",
    "consts",
    "comma-operators",
];

/// Larger programs cost more time than they find faults.
const MAX_BYTES: usize = 40_000;

/// Fails unless Csmith and its headers are installed.
pub fn require() -> Result<()> {
    let header = Path::new(INCLUDE.trim_start_matches("-I")).join("safe_math.h");
    ensure!(header.exists(), "install the Debian package `libcsmith-dev`");
    process::require("csmith")
}

/// The program for `seed`, unless it is too large. Csmith leaves a file in `directory`.
pub fn program(seed: u64, directory: &Path) -> Result<Option<String>> {
    let mut random = Rng::with_seed(seed);
    let mut csmith = process::limited("csmith", directory, 10);
    csmith.args(["--concise", "--no-argc", "--seed", &seed.to_string()]);
    let sizes = [
        ("funcs", 2..=5),
        ("block-depth", 2..=4),
        ("block-size", 2..=4),
        ("expr-complexity", 3..=8),
        ("array-dim", 1..=2),
        ("array-len-per-dim", 3..=8),
        ("struct-fields", 3..=8),
    ];
    for (name, range) in sizes {
        csmith.arg(format!("--max-{name}")).arg(random.u32(range).to_string());
    }
    csmith.args(FEATURES.iter().filter(|_| random.u32(..8) == 0).map(|name| format!("--no-{name}")));
    // Csmith itself crashes on a few seeds.
    let output = csmith.output()?;
    if !output.status.success() || output.stdout.len() > MAX_BYTES {
        return Ok(None);
    }
    Ok(Some(process::text(&output.stdout).replace("#include \"csmith.h\"", include_str!("../c/csmith.h"))))
}
