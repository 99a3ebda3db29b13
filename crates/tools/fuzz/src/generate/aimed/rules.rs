//! Aims at the rewrite rules and the patterns of instruction selection, on integers.
//!
//! A kernel is a row of unrelated expressions, each in one of the shapes of `shapes.txt`. Random trees
//! would seldom have such a shape, and random inputs would seldom lie at the edge where a rule goes wrong.

use super::{shapes, table};
use crate::generate::Program;

pub fn program(seed: u64) -> Program {
    table::program(seed, 6, |table| {
        for _ in 0..16 {
            let mut x = table.parameter();
            if table.out.chance(15) {
                x = table.narrowed(&x);
            }
            let mut term = shapes::any(table, &x);
            // A second shape sees what the compiler believes about the first one's result.
            if table.out.chance(15) {
                term = shapes::any(table, &term);
            }
            let statement = table.use_of(&term);
            table.guarded(&term, &statement);
        }
    })
}
