//! The section on what a proof of optimality costs.

use super::{RANDOM_BLOCKS, Section, table};
use crate::proofs::{BUDGET, SIZES, Trial};
use crate::statistics::{Estimate, mean};

pub fn proofs(trials: &[Trial]) -> Section {
    let (small, large) = (0, SIZES.len() - 1);
    let (mut rows, mut verdicts) = (Vec::new(), Vec::new());
    for trial in trials {
        for (index, words, claimed) in
            [(small, "most", 0.5..f64::INFINITY), (large, "under half", f64::NEG_INFINITY..0.5)]
        {
            let estimate =
                Estimate::of(&Vec::from_iter(trial.proofs[index].iter().map(|it| f64::from(it.is_some()))));
            let verdict = estimate.judge(&claimed);
            let claim = format!("`{}` proves {words} of the blocks of {}", trial.strategy, SIZES[index]);
            let share = Estimate { low: estimate.low.max(0.0), high: estimate.high.min(1.0), ..estimate };
            rows.push(vec![claim, share.to_string(), format!("**{verdict}**")]);
            verdicts.push(verdict);
        }
    }
    let body = format!(
        "The same work is said to be optimal, but only for small code. We gave each search {} random blocks of each size on\n\
         `u74`, with only the registers that the block's given order needs, and {} times the usual\n\
         [budget](search.md#budgets-and-verdicts). Each search has its own model and its own kind of step.\n\n{}\n{}",
        trials[0].proofs[small].len(),
        BUDGET.0 / 100,
        costs(trials),
        table("Claim|Share proved optimal|Verdict", rows),
    );
    Section { title: "The cost of a proof", ground: RANDOM_BLOCKS.into(), verdicts, body }
}

fn costs(trials: &[Trial]) -> String {
    let header: String =
        trials.iter().map(|it| format!("|Proved by `{}`:|Mean steps of a proof:", it.strategy)).collect();
    let row = |(index, size): (usize, &usize)| {
        let mut cells = vec![size.to_string()];
        for proofs in trials.iter().map(|trial| &trial.proofs[index]) {
            let steps: Vec<_> = proofs.iter().flatten().map(|&steps| steps as f64).collect();
            cells.push(format!("{:.0}%", 100.0 * steps.len() as f64 / proofs.len() as f64));
            cells.push(if steps.is_empty() { String::new() } else { format!("{:.0}", mean(steps)) });
        }
        cells
    };
    table(&format!("Instructions:{header}"), SIZES.iter().enumerate().map(row))
}
