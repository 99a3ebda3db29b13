//! What a search is given, and what it reports.

use std::fmt::{self, Display, Formatter};
use std::ops::Add;

/// How long searches may go on, in percent of their usual numbers of steps. It is never a time, so results repeat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Budget(pub u32);

impl Default for Budget {
    fn default() -> Budget {
        Budget(100)
    }
}

impl Budget {
    /// The steps that it allows a search that usually takes up to `usual`.
    pub fn steps(self, usual: u64) -> u64 {
        usual.saturating_mul(self.0.into()) / 100
    }
}

/// How good the code is that a search found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// What it takes.
    pub cycles: u32,
    /// Nothing in the model takes less. A search that proves its result optimal raises this to `cycles`.
    pub lower_bound: u32,
    /// The work that was spent, in the search's own unit.
    pub steps: u64,
    /// What was open to choice and how it was timed, in words that can follow "among".
    pub model: &'static str,
}

impl Verdict {
    /// Whether nothing in the model is better.
    pub fn is_optimal(&self) -> bool {
        self.cycles <= self.lower_bound
    }
}

/// The verdict on two pieces of code that were searched apart, in one model.
impl Add for Verdict {
    type Output = Verdict;
    fn add(self, other: Verdict) -> Verdict {
        Verdict {
            cycles: self.cycles + other.cycles,
            lower_bound: self.lower_bound + other.lower_bound,
            steps: self.steps + other.steps,
            model: self.model,
        }
    }
}

impl Display for Verdict {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Verdict { cycles, lower_bound, steps, model } = self;
        let plural = |count: u64| if count == 1 { "" } else { "s" };
        write!(f, "{cycles} cycle{}, ", plural((*cycles).into()))?;
        if self.is_optimal() {
            f.write_str("proved optimal")?;
        } else {
            write!(f, "best found (lower bound {lower_bound})")?;
        }
        write!(f, " in {steps} step{}, among {model}", plural(*steps))
    }
}
