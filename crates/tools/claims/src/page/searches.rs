//! The section on what a proof of optimality costs.

use super::{Section, table};
use crate::proofs::{BUDGET, Batch, SIZES, Trial};
use crate::statistics::{Estimate, Verdict, mean};
use std::ops::Range;

/// What is claimed of the share that is proved: for which of the sizes, in words, and as a range.
const CLAIMS: [(usize, &str, Range<f64>); 2] =
    [(0, "most", 0.5..f64::INFINITY), (SIZES.len() - 1, "under half", f64::NEG_INFINITY..0.5)];

pub fn proofs(trials: &[Trial]) -> Section {
    let (mut rows, mut verdicts) = (Vec::new(), Vec::new());
    for trial in trials {
        for (index, words, claimed) in CLAIMS {
            let (share, verdict) = judge(&trial.sizes[index], &claimed);
            let claim = format!("`{}` proves {words} of the hard blocks of {}", trial.strategy, SIZES[index]);
            rows.push(vec![claim.clone(), share, format!("**{verdict}**")]);
            verdicts.push((claim, verdict));
        }
    }
    let body = format!(
        "Exact search is said to suit only small code. We gave each search random blocks on `u74`, with only the registers\n\
         that a block's given order needs. A block is *hard* unless the search's starting point meets its lower bound. Those\n\
         got {} times the usual [budget](search.md#budgets-and-verdicts). Each search has its own model and kind of step.\n\n{}\n{}",
        BUDGET.0 / 100,
        costs(trials),
        table("Claim|Share proved optimal|Verdict", rows),
    );
    Section { title: "The cost of a proof", verdicts, body }
}

fn judge(batch: &Batch, claimed: &Range<f64>) -> (String, Verdict) {
    if batch.hard.len() < 2 {
        return ("too few are hard".into(), Verdict::WithinSpread);
    }
    let share = Estimate::of(&Vec::from_iter(batch.hard.iter().map(|it| f64::from(it.is_some()))));
    (
        Estimate { low: share.low.max(0.0), high: share.high.min(1.0), ..share }.to_string(),
        share.judge(claimed),
    )
}

fn costs(trials: &[Trial]) -> String {
    let row = |trial: &Trial, size: usize, batch: &Batch| {
        let steps: Vec<_> = batch.hard.iter().flatten().map(|&steps| steps as f64).collect();
        let counts =
            [size, batch.easy + batch.hard.len(), batch.hard.len(), steps.len()].map(|it| it.to_string());
        let cost = if steps.is_empty() { String::new() } else { format!("{:.0}", mean(steps)) };
        [&[format!("`{}`", trial.strategy)], &counts[..], &[cost]].concat()
    };
    let rows = trials.iter().flat_map(|trial| {
        SIZES.into_iter().zip(&trial.sizes).map(move |(size, batch)| row(trial, size, batch))
    });
    table("Search|Instructions:|Blocks:|Hard:|Of those, proved:|Mean steps of a proof:", rows)
}
