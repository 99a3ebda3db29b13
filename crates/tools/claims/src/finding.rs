//! A claim beside its figures: a ratio for each program and register count, and the verdict on all.
//!
//! One program's results at different counts are far from independent. So they are first made into one
//! ratio, and only the spread between programs enters the interval.

use crate::claims::{Assertion, Claim, Measure};
use crate::figures::{Configuration, Figures, Measurement};
use crate::statistics::{Estimate, Verdict, geometric_mean};

/// This share of the rival's instructions is added to both counts of spill code, since either may be zero.
const SPILL_FLOOR: f64 = 0.01;

pub struct Finding<'a> {
    pub claim: &'a Claim,
    pub rival: &'static str,
    pub columns: Vec<Column<'a>>,
    /// One ratio for each program, over all columns.
    pub overall: Vec<f64>,
}

/// The figures at one register count.
pub struct Column<'a> {
    pub registers: &'static str,
    /// For each program, the measurements of the subject and of the rival.
    pub pairs: Vec<[&'a Measurement; 2]>,
}

impl<'a> Column<'a> {
    pub fn new(figures: &'a Figures, subject: Configuration, rival: &'static str) -> Column<'a> {
        let rival = figures.of(Configuration { strategy: rival, ..subject });
        let pairs = figures.of(subject).into_iter().zip(rival).map(<[_; 2]>::from).collect();
        Column { registers: subject.registers, pairs }
    }

    /// For each program, the subject's figure over the rival's.
    pub fn ratios(&self, measure: Measure) -> Vec<f64> {
        let ratio = |&[subject, rival]: &[&Measurement; 2]| {
            let figure = |it: &Measurement| match measure {
                Measure::Cycles => it.cycles as f64,
                Measure::CyclesPerInstruction => it.cycles as f64 / it.instructions as f64,
                Measure::SpillCode => it.spill_code() + SPILL_FLOOR * rival.instructions as f64,
                Measure::CompileTime => it.compile_seconds,
            };
            figure(subject) / figure(rival)
        };
        self.pairs.iter().map(ratio).collect()
    }

    pub fn mean(&self, measure: Measure) -> f64 {
        geometric_mean(self.ratios(measure))
    }
}

impl<'a> Finding<'a> {
    /// Tries `claim` against its strongest rival.
    pub fn new(claim: &'a Claim, core: &'static str, figures: &'a Figures) -> Finding<'a> {
        let each = claim.rivals.iter().map(|rival| Finding::against(rival, claim, core, figures));
        each.max_by(|a, b| a.estimate().mean.total_cmp(&b.estimate().mean)).expect("a claim names a rival")
    }

    fn against(
        rival: &'static str,
        claim: &'a Claim,
        core: &'static str,
        figures: &'a Figures,
    ) -> Finding<'a> {
        let column = |&registers| {
            Column::new(figures, Configuration { core, registers, strategy: claim.subject }, rival)
        };
        let columns: Vec<_> = claim.register_counts().iter().map(column).collect();
        let ratios: Vec<_> = columns.iter().map(|column| column.ratios(claim.measure)).collect();
        let overall = |program: usize| match (claim.assertion, &ratios[..]) {
            (Assertion::FallsWithPressure, [fewest, .., all]) => fewest[program] / all[program],
            _ => geometric_mean(ratios.iter().map(|column| column[program])),
        };
        Finding { claim, rival, overall: (0..ratios[0].len()).map(overall).collect(), columns }
    }

    pub fn estimate(&self) -> Estimate {
        Estimate::of_ratios(&self.overall)
    }

    pub fn verdict(&self) -> Verdict {
        self.estimate().judge(&self.claim.assertion.range())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims::Study;

    const fn faster(rivals: &'static [&'static str], assertion: Assertion) -> Claim {
        Claim { words: "", subject: "new", rivals, measure: Measure::Cycles, assertion }
    }

    #[test]
    fn a_claim_meets_its_strongest_rival_and_growth_compares_the_ends() {
        const CLAIMS: &[Claim] = &[
            faster(&["slow"], Assertion::Lower),
            faster(&["slow", "fast"], Assertion::Lower),
            faster(&["slow"], Assertion::FallsWithPressure),
            faster(&["fast"], Assertion::FallsWithPressure),
        ];
        let study = Study { key: "", authors: "", setting: "", core: "c", claims: CLAIMS };
        let figures = Figures::invented(study.configurations(), |it, program| {
            let cycles = match (it.strategy, it.registers) {
                ("slow", "6") => 4000,
                ("slow", _) => 2000,
                ("fast", _) => 500,
                _ => 1000,
            };
            [cycles * (program + 1), 1000, 0]
        });
        let outcome = |claim| {
            let finding = Finding::new(claim, "c", &figures);
            format!("{} {:.3} {}", finding.rival, finding.estimate().mean, finding.verdict())
        };
        let outcomes: Vec<_> = CLAIMS.iter().map(outcome).collect();
        assert_eq!(
            outcomes,
            ["slow 0.435 holds", "fast 2.000 fails", "slow 0.500 holds", "fast 1.000 fails"]
        );
    }
}
