//! Small random functions to prove. They need not be defined for every input: a proof skips the others.

mod expressions;
mod statements;

use anyhow::Result;
use fastrand::Rng;
use std::path::{Path, PathBuf};

/// Each file is compiled in one of these ways. At `-O0` selection meets operations that nothing has simplified.
const WAYS: [&str; 7] = [
    "-O2",
    "-O2 -march=rv64gc_zba_zbb_zbs",
    "-O0",
    "-O3",
    "-O2 -mcpu=rocket",
    "-O0 -march=rv64gc_zba_zbb_zbs",
    "-Os --regs 3",
];
const EXPRESSIONS_IN_A_FILE: usize = 16;
const TWINS_IN_A_FILE: usize = 4;
const STATEMENTS_IN_A_FILE: usize = 4;

/// Writes the two files of `seed`, one of IR and one of C, each with its flags beside it.
pub fn write_files(seed: u64, folder: &Path) -> Result<[PathBuf; 2]> {
    let mut random = Rng::with_seed(seed);
    // The patterns take turns, so that a short run meets them all.
    let first = (seed as usize).wrapping_mul(EXPRESSIONS_IN_A_FILE);
    let mut ir: String = (0..EXPRESSIONS_IN_A_FILE)
        .map(|index| expressions::function(index, first.wrapping_add(index), &mut random))
        .collect();
    ir.extend(
        (0..TWINS_IN_A_FILE).map(|index| expressions::twins(EXPRESSIONS_IN_A_FILE + index, &mut random)),
    );
    let c: String = (0..STATEMENTS_IN_A_FILE).map(|index| statements::function(index, &mut random)).collect();
    let paths = ["expressions-SEED.ir", "statements-SEED.c"]
        .map(|name| folder.join(name.replace("SEED", &seed.to_string())));
    for (path, text) in paths.iter().zip([ir, statements::DECLARATIONS.to_owned() + &c]) {
        std::fs::write(path, text)?;
        std::fs::write(path.with_extension("flags"), pick(&mut random, &WAYS))?;
    }
    Ok(paths)
}

fn pick<T: Copy>(random: &mut Rng, choices: &[T]) -> T {
    choices[random.usize(..choices.len())]
}

/// A number of `width` bits at which some rule or instruction changes its behaviour, or near one.
pub fn edge(random: &mut Rng, width: u32) -> i64 {
    let place = if random.bool() {
        random.u32(..width)
    } else {
        pick(random, &[7, 8, 11, 12, 15, 16, 31, 32, 63]) % width
    };
    let magnitude = match random.u8(..9) {
        0..3 => random.i64(0..10),
        3 => (1i64 << place).wrapping_sub(1) << random.u32(..width),
        4 => i64::from_le_bytes([(); 8].map(|()| pick(random, &[0, 0xff]))),
        _ => (1i64 << place).wrapping_add(pick(random, &[-1, -1, 0, 0, 0, 1, -2])),
    };
    let number = if random.u8(..4) == 0 { magnitude.wrapping_neg() } else { magnitude };
    number << (64 - width) >> (64 - width)
}
