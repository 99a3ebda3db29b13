//! The schedule checker: proves that scheduled code means what the old code did.
//!
//! It shares only the alias rule with the schedulers, which `mcc run --check-aliases` tests.
//! If each block has kept its instructions, [`local`]
//! examines every pair that changed places. Otherwise [`global`] runs both functions side by side.
//! A software pipeline has a checker of its own, [`pipeline`].

mod global;
mod local;
mod memory;
mod pipeline;
mod values;

pub use local::check;
pub use pipeline::check_pipelines;

use cranelift_entity::SecondaryMap;
use mcc_mir::{Form, Function};

/// Checks that `after` does what `before` does, where code may also have changed blocks or been copied.
/// Both must have passed the verifier.
pub fn check_global(before: &Function, after: &Function) -> Result<(), String> {
    if before.form == Form::Allocated || blocks_keep_their_code(before, after) {
        check(before, after)
    } else {
        global::check(before, after)
    }
}

fn blocks_keep_their_code(before: &Function, after: &Function) -> bool {
    let mut places = SecondaryMap::new();
    for (block, data) in &before.blocks {
        for inst in &data.insts {
            places[inst.id] = Some((block, inst));
        }
    }
    before.blocks.len() == after.blocks.len()
        && after.blocks.iter().all(|(block, data)| {
            data.insts.len() == before[block].insts.len()
                && data.insts.iter().all(|inst| places[inst.id] == Some((block, inst)))
        })
}
