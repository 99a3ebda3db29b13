//! The table of strategies that bring other phases than the usual ones.

use super::allocators::DP;
use super::schedulers::{POST, PRE, RANDOM, WIN_WONG};
use super::{Backend, Strategy};

/// A strategy, with its phases by name: before allocation, allocation, and after it.
pub struct Combination {
    name: &'static str,
    phases: (Option<&'static str>, &'static str, Option<&'static str>),
    summary: &'static str,
}

#[rustfmt::skip]
pub static COMBINATIONS: &[Combination] = &[
    Combination { name: "pre", phases: (Some("pre"), "irc", None), summary: PRE },
    Combination { name: "post", phases: (None, "irc", Some("post")), summary: POST },
    Combination { name: "random", phases: (Some("random"), "irc", Some("random")), summary: RANDOM },
    Combination { name: "unscheduled", phases: (None, "irc", None), summary: "irc with neither scheduler, as a baseline" },
    Combination { name: "win-wong", phases: (Some("win-wong"), "linear-scan", Some("post")), summary: WIN_WONG },
    Combination { name: "rassg", phases: (Some("raser"), "ssg", Some("post")), summary: "raser, then scheduler-sensitive allocation" },
    Combination { name: "regssg", phases: (Some("region"), "ssg", Some("post")), summary: "region, then scheduler-sensitive allocation" },
    Combination { name: "dp", phases: (None, "dp", Some("exact")), summary: DP },
];

impl Combination {
    pub fn strategy(&self) -> Strategy {
        let (scheduler, allocator, post_scheduler) = self.phases;
        let backend = Backend::named(scheduler, allocator, post_scheduler);
        Strategy { name: self.name, summary: self.summary, backend }
    }
}
