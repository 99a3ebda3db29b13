//! Asks z3 whether a formula can be true.

use super::{Term, Terms};
use anyhow::{Context, Result, bail};
use rustc_hash::FxHashMap;
use std::io::{Seek, Write};
use std::process::Command;

/// Only a guard against a hang. The limit that counts is in z3's own steps, so that runs repeat.
const MOST_SECONDS: u32 = 30;

/// What z3 found.
pub enum Answer {
    Impossible,
    /// It can, and then the terms that were asked for have these values.
    Possible(FxHashMap<Term, u64>),
    TimedOut,
}

/// Gives the definition of a function that is named in the formula, or leaves it unknown.
pub type Precision = fn(&str) -> Option<String>;

/// Decides `formula` within `steps`, and gives the values of `wanted` if it can be true.
pub fn solve(
    terms: &Terms,
    formula: Term,
    wanted: &[Term],
    precision: Precision,
    steps: u64,
) -> Result<Answer> {
    if terms.is_false(formula) {
        return Ok(Answer::Impossible);
    }
    let mut query = tempfile::tempfile()?;
    let mut text = terms.assertion(formula, wanted, precision);
    // Down to plain propositions if that is possible, and otherwise to the general solver.
    let tactic =
        "(then simplify solve-eqs fpa2bv simplify ackermannize_bv simplify bit-blast (or-else sat smt))";
    text += &format!("(set-option :rlimit {steps})\n(check-sat-using {tactic})\n");
    text += "(set-option :rlimit 0)\n";
    text.extend((0..wanted.len()).map(|place| format!("(eval w{place} :completion true)\n")));
    query.write_all(text.as_bytes())?;
    query.rewind()?;
    let output = Command::new("z3")
        .args(["-in", &format!("-T:{MOST_SECONDS}")])
        .stdin(query)
        .output()
        .context("cannot run z3; install the Debian package `z3`")?;
    let output = String::from_utf8_lossy(&output.stdout);
    let mut lines = output.lines();
    match lines.next() {
        Some("unsat") => Ok(Answer::Impossible),
        Some("sat") => {
            let values = wanted.iter().zip(lines).map(|(&term, line)| Some((term, literal(line)?)));
            Ok(values.collect::<Option<_>>().map_or(Answer::TimedOut, Answer::Possible))
        }
        Some(line)
            if ["unknown", "timeout", "resource limit", "canceled"].iter().any(|it| line.contains(it)) =>
        {
            Ok(Answer::TimedOut)
        }
        _ => bail!("z3 did not understand a query: {output}"),
    }
}

fn literal(text: &str) -> Option<u64> {
    match text.split_at_checked(2)? {
        ("#x", digits) => u64::from_str_radix(digits, 16).ok(),
        ("#b", digits) => u64::from_str_radix(digits, 2).ok(),
        _ => text.parse::<bool>().ok().map(u64::from),
    }
}
