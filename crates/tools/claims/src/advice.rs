//! Which strategy to use on which core: every one that was measured there, against the default.

use crate::claims::Measure;
use crate::figures::{Configuration, Figures};
use crate::finding::Column;
use crate::statistics::{Estimate, Verdict};

const DEFAULT: &str = "default";

/// Each core, with strategies that may suit it although no claim takes them there.
const CORES: [(&str, &[&str]); 4] = [
    ("u74", &["genetic", "ilp", "ursa-split"]),
    ("rocket", &["ursa-split"]),
    ("wide6", &["regssg"]),
    ("ooo", &[]),
];

const REGISTER_COUNTS: [&str; 2] = ["all", "8"];

/// The choice for one core and register count.
pub struct Advice {
    pub core: &'static str,
    pub registers: &'static str,
    /// The other strategies, fastest first, with their cycles over the default's.
    pub others: Vec<(&'static str, Estimate)>,
}

impl Advice {
    /// The fastest strategy that beats the default by more than the spread, or else the default.
    pub fn choice(&self) -> &'static str {
        let winner = self.others.iter().find(|other| other.1.judge(&(0.0..1.0)) == Verdict::Holds);
        winner.map_or(DEFAULT, |other| other.0)
    }
}

fn defaults() -> impl Iterator<Item = (Configuration, &'static [&'static str])> {
    CORES.into_iter().flat_map(|(core, more)| {
        REGISTER_COUNTS.map(|registers| (Configuration { core, registers, strategy: DEFAULT }, more))
    })
}

/// What must be measured besides the claims.
pub fn configurations() -> impl Iterator<Item = Configuration> {
    defaults().flat_map(|(default, more)| {
        more.iter().map(move |&strategy| Configuration { strategy, ..default }).chain([default])
    })
}

/// Chooses among its own configurations and those `measured` for claims.
pub fn advise(figures: &Figures, measured: &[Configuration]) -> Vec<Advice> {
    let advice = |(default, more): (Configuration, &[&'static str])| {
        let is_here = |it: &&Configuration| (it.core, it.registers) == (default.core, default.registers);
        let mut names: Vec<_> = measured.iter().filter(is_here).map(|it| it.strategy).collect();
        names.extend(more);
        names.retain(|&name| name != DEFAULT);
        names.sort_unstable();
        names.dedup();
        let estimate = |strategy| {
            let column = Column::new(figures, Configuration { strategy, ..default }, DEFAULT);
            (strategy, Estimate::of_ratios(&column.ratios(Measure::Cycles)))
        };
        let mut others: Vec<_> = names.into_iter().map(estimate).collect();
        others.sort_by(|a, b| a.1.mean.total_cmp(&b.1.mean));
        Advice { core: default.core, registers: default.registers, others }
    };
    defaults().map(advice).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_yields_only_to_a_clear_winner() {
        let figures = Figures::invented(configurations(), |it, program| match (it.core, it.strategy) {
            ("u74", "ilp") => [950 + program, 1, 0],
            (_, "ursa-split") => [if program == 0 { 500 } else { 1000 }, 1, 0],
            _ => [1000, 1, 0],
        });
        let advice = advise(&figures, &[]);
        let on = |core| advice.iter().find(|it| it.core == core).map(|it| (it.choice(), it.others[0].0));
        assert_eq!(on("rocket"), Some(("default", "ursa-split")));
        assert_eq!(on("u74"), Some(("ilp", "ursa-split")));
    }
}
