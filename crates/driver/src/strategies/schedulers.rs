//! The tables of schedulers. As a strategy, one that runs before allocation brings `irc` and `post`.

use super::{Schedule, Scheduler};
use mcc_sched::{balanced, critical_path, random};

const fn row(name: &'static str, run: &'static Schedule, summary: &'static str) -> Scheduler {
    Scheduler { name, summary, run }
}

pub const PRE: &str = "critical-path list scheduling before allocation, blind to registers";
pub const POST: &str = "critical-path list scheduling after allocation";
pub const RANDOM: &str = "any legal order, to expose missing dependences";

#[rustfmt::skip]
pub static BEFORE_ALLOCATION: &[Scheduler] = &[
    row("balanced", &balanced::schedule, "critical-path order, as far as a register budget allows"),
    row("pre", &critical_path::schedule, PRE),
    row("random", &random::schedule, RANDOM),
    row("rs", &mcc_joint::rs::schedule, "forbid the orders that need too many registers, then schedule freely"),
    row("mris", &mcc_joint::mris::schedule, "order for the fewest registers, by lineages, ignoring latencies"),
];

pub static AFTER_ALLOCATION: &[Scheduler] =
    &[row("post", &critical_path::schedule, POST), row("random", &random::schedule, RANDOM)];
