//! All that the compiler asks of the computer that it runs on.

use mcc_frontend::Files;
use std::time::Duration;

/// Files, threads and a clock. A host with only files gets the same output as any other.
pub trait Host: Files + Sync {
    /// Calls `work` with each number below `count`, in any order and perhaps on several threads.
    fn for_each(&self, count: usize, work: &(dyn Fn(usize) + Sync)) {
        (0..count).for_each(work);
    }

    /// The time since any fixed moment, for timing the passes.
    fn now(&self) -> Duration {
        Duration::ZERO
    }
}
