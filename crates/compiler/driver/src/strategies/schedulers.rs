//! The tables of schedulers. As a strategy, one that runs before allocation brings `irc` and `post`.

use super::{Schedule, Scheduler};
use mcc_sched::{
    balanced, critical_path, ips, ips_bradlee, random, raser, region, silvera, superblock, td_bu, td_bu_csr,
    win_wong,
};

const fn row(name: &'static str, run: &'static Schedule, summary: &'static str) -> Scheduler {
    Scheduler { name, summary, run }
}

pub const PRE: &str = "critical-path list scheduling before allocation, blind to registers";
pub const POST: &str = "critical-path list scheduling after allocation";
pub const WIN_WONG: &str = "start each instruction as late as costs no time, for linear scan";
pub const RANDOM: &str = "any legal order, to expose missing dependences";

#[rustfmt::skip]
pub static BEFORE_ALLOCATION: &[Scheduler] = &[
    row("balanced", &balanced::schedule, "critical-path order, as far as a register budget allows"),
    row("pre", &critical_path::schedule, PRE),
    row("random", &random::schedule, RANDOM),
    row("rs", &mcc_joint::rs::schedule, "forbid the orders that need too many registers, then schedule freely"),
    row("mris", &mcc_joint::mris::schedule, "order for the fewest registers, by lineages, ignoring latencies"),
    row("convergent", &mcc_joint::search::convergent::schedule, "passes vote on each instruction's cycle, in a learned order"),

    // Within a block, watching registers.
    row("ips", &ips::schedule, "as pre while registers are plentiful, then whatever frees one"),
    row("ips-bradlee", &ips_bradlee::schedule, "ips, with values that cross blocks charged for the whole block"),
    row("win-wong", &win_wong::schedule, WIN_WONG),
    row("silvera", &silvera::schedule, "pre, then shorten live ranges as far as the core's window hides it"),

    // Between blocks.
    row("superblock", &superblock::schedule, "duplicate tails, then schedule each likely path as one block"),
    row("td-bu", &td_bu::schedule, "superblock, then delay whatever is not critical"),
    row("td-bu-csr", &td_bu_csr::schedule, "td-bu, refusing delays that need more registers than there are"),
    row("region", &region::schedule, "move code from regions with parallelism to spare to those that lack it"),
    row("raser", &raser::schedule, "region and ips, refusing moves that need more registers than there are"),
];

pub static AFTER_ALLOCATION: &[Scheduler] = &[
    row("post", &critical_path::schedule, POST),
    row("exact", &mcc_joint::search::exact::schedule, "post, then search the orders of the hottest blocks"),
    row("random", &random::schedule, RANDOM),
];
