//! Random scheduling: any ready node. It makes poor code, and finds dependences that the graph lacks.

use mcc_mir::{Function, Log};
use mcc_sched::{Candidate, Graph, Picker, schedule_blocks};
use mcc_target::Target;

/// Shuffles every block of `function`, in any form, as far as its dependences allow.
pub fn schedule(function: &mut Function, target: &Target, seed: u64, log: &mut Log) {
    schedule_blocks(function, target.core, &mut Random(fastrand::Rng::with_seed(seed)), log);
}

struct Random(fastrand::Rng);

impl Picker for Random {
    fn pick(&mut self, _: &Graph, candidates: &[Candidate]) -> (usize, &'static str) {
        (self.0.u32(..candidates.len() as u32) as usize, "by chance")
    }
}
