//! Why a finding came out as it did, in words that are made from its figures and so cannot go stale.
//!
//! Cycles are instructions times the cycles of each, and that holds for ratios and their geometric
//! means too. Whichever factor does more to move the product is the cause. If it is the instructions,
//! they are spill code where that makes up at least half of the difference.

use crate::claims::Measure;
use crate::figures::Measurement;
use crate::finding::{Column, Finding};
use crate::statistics::mean;

/// A ratio within this of 1 is no difference.
const NEGLIGIBLE: f64 = 0.005;

pub fn cause(finding: &Finding) -> String {
    let measure = finding.claim.measure;
    let count =
        |sign: f64| finding.overall.iter().filter(|&&ratio| sign * (ratio - 1.0) > NEGLIGIBLE).count();
    let (below, above, all) = (count(-1.0), count(1.0), finding.overall.len());
    let tally = format!("Of {all} programs, the ratio is below 1 in {below} and above it in {above}.");
    let sentences: Vec<_> = match measure {
        Measure::CompileTime => vec![compile_times(finding)],
        _ => telling_columns(finding).into_iter().map(|column| at_one_count(column, measure)).collect(),
    };
    format!("{tally} {}", sentences.join(" "))
}

/// The register count with the greatest difference and, if there is one, that with the greatest the
/// other way.
fn telling_columns<'a>(finding: &'a Finding) -> Vec<&'a Column<'a>> {
    let change = |column: &Column| column.mean(finding.claim.measure).ln();
    let mut columns: Vec<_> = finding.columns.iter().collect();
    columns.sort_by(|a, b| change(b).abs().total_cmp(&change(a).abs()));
    let is_opposed = |other: &&Column| change(other) * change(columns[0]).signum() < -NEGLIGIBLE;
    [columns[0]].into_iter().chain(columns.iter().copied().find(is_opposed)).collect()
}

fn at_one_count(column: &Column, measure: Measure) -> String {
    let (cycles, each) = (column.mean(Measure::Cycles), column.mean(Measure::CyclesPerInstruction));
    let spills = per_thousand(column, Measurement::spill_code);
    let all = per_thousand(column, |it| it.instructions as f64);
    let because = if measure != Measure::Cycles || (cycles - 1.0).abs() < NEGLIGIBLE {
        ""
    } else if (each > cycles / each) == (cycles > 1.0) {
        ", so the cause is stalls and idle pipes"
    } else if (spills[0] - spills[1]) / (all[0] - all[1]) >= 0.5 {
        ", so the cause is spill code"
    } else {
        ", so the cause is instructions other than spill code"
    };
    format!(
        "With {} registers, cycles are {}: instructions {} (spill code {:.0} against {:.0}) and cycles an instruction {}{because}.",
        column.registers,
        percent(cycles),
        percent(cycles / each),
        spills[0],
        spills[1],
        percent(each),
    )
}

/// The mean of `count` for the subject and for the rival, for each 1,000 of the rival's instructions.
fn per_thousand(column: &Column, count: fn(&Measurement) -> f64) -> [f64; 2] {
    [0, 1].map(|side| {
        mean(column.pairs.iter().map(|pair| 1e3 * count(pair[side]) / pair[1].instructions as f64))
    })
}

fn compile_times(finding: &Finding) -> String {
    let pairs = || finding.columns.iter().flat_map(|column| &column.pairs);
    let [subject, rival] = [0, 1].map(|side| 1e3 * mean(pairs().map(|pair| pair[side].compile_seconds)));
    format!("From source to object, the mean program takes {subject:.0} ms against {rival:.0} ms.")
}

fn percent(ratio: f64) -> String {
    format!("{:+.1}%", 100.0 * (ratio - 1.0)).replace("-0.0", "+0.0").replace('-', "−")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims::STUDIES;
    use crate::figures::Figures;

    /// The cause if the rival counts 1,000 cycles, 1,000 instructions and 200 spills, and the
    /// subject as given.
    fn cause_of(subject: impl Fn(&str) -> [u64; 3]) -> String {
        let (study, claim) = (&STUDIES[0], &STUDIES[0].claims[0]);
        let figures = Figures::invented(study.configurations(), |it, _| {
            if it.strategy == claim.subject { subject(it.registers) } else { [1000, 1000, 200] }
        });
        cause(&Finding::new(claim, study.core, &figures))
    }

    #[test]
    fn the_cause_is_the_factor_that_moves_the_cycles() {
        assert!(cause_of(|_| [900, 900, 100]).ends_with("the cause is spill code."));
        assert!(cause_of(|_| [900, 900, 190]).ends_with("the cause is instructions other than spill code."));
        assert!(cause_of(|_| [900, 1100, 300]).ends_with("the cause is stalls and idle pipes."));
        assert!(cause_of(|_| [1100, 990, 190]).ends_with("the cause is stalls and idle pipes."));
        assert!(!cause_of(|_| [1000, 1000, 200]).contains("cause"));
    }

    #[test]
    fn a_gain_and_a_loss_are_both_explained() {
        let cause = cause_of(|registers| match registers {
            "6" => [1200, 1250, 450],
            "all" => [900, 1000, 200],
            _ => [1000, 1000, 200],
        });
        assert_eq!(
            cause,
            "Of 3 programs, the ratio is below 1 in 0 and above it in 3. \
             With 6 registers, cycles are +20.0%: instructions +25.0% (spill code 450 against 200) and cycles an \
             instruction −4.0%, so the cause is spill code. \
             With all registers, cycles are −10.0%: instructions +0.0% (spill code 200 against 200) and cycles an \
             instruction −10.0%, so the cause is stalls and idle pipes."
        );
    }
}
