//! Why one strategy takes more cycles than another, from their figures, so that it cannot go stale.
//!
//! Cycles are instructions times the cycles of each, and that holds for ratios and their geometric
//! means too. Whichever factor does more to move the product is the cause. If it is the instructions,
//! they are spill code where that makes up at least half of the difference.

use crate::claims::Measure;
use crate::figures::Measurement;
use crate::finding::{Column, Finding};

/// The cause at the register count with the greatest difference, if the claim is about cycles.
pub fn cause(finding: &Finding) -> &'static str {
    let change = |column: &&Column| column.mean(Measure::Cycles).ln().abs();
    let column =
        finding.columns.iter().max_by(|a, b| change(a).total_cmp(&change(b))).expect("there are columns");
    let (cycles, each) = (column.mean(Measure::Cycles), column.mean(Measure::CyclesPerInstruction));
    // Each program's difference counts by its share of the rival's instructions.
    let difference = |count: fn(&Measurement) -> f64| -> f64 {
        column
            .pairs
            .iter()
            .map(|&[subject, rival]| (count(subject) - count(rival)) / rival.instructions as f64)
            .sum()
    };
    if finding.claim.measure != Measure::Cycles || (cycles - 1.0).abs() < 0.005 {
        ""
    } else if (each > cycles / each) == (cycles > 1.0) {
        "stalls"
    } else if difference(Measurement::spill_code) / difference(|it| it.instructions as f64) >= 0.5 {
        "spill code"
    } else {
        "other instructions"
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims::STUDIES;
    use crate::figures::Figures;

    #[test]
    fn the_cause_is_the_factor_that_moves_the_cycles() {
        // Cycles, instructions and spills.
        for (subject, expected) in [
            ([900, 900, 100], "spill code"),
            ([900, 900, 190], "other instructions"),
            ([900, 1100, 300], "stalls"),
            ([1100, 990, 190], "stalls"),
            ([1000, 1000, 200], ""),
        ] {
            let (study, claim) = (&STUDIES[0], &STUDIES[0].claims[0]);
            let counts = |it: crate::figures::Configuration, _| {
                if it.strategy == claim.subject { subject } else { [1000, 1000, 200] }
            };
            let figures = Figures::invented(study.configurations(), counts);
            assert_eq!(cause(&Finding::new(claim, study.core, &figures)), expected);
        }
    }
}
