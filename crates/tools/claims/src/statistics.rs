//! The rule that judges every claim.
//!
//! Each program gives one figure. Their spread gives a 95% confidence interval for the mean, by
//! Student's *t*. A claim names a range. It *holds* if the whole interval is in that range, and *fails*
//! if none of it is. Otherwise other programs might decide it either way: it is *within the spread*.

use std::fmt::{self, Display, Formatter};
use std::ops::Range;

/// A mean, and the ends of its confidence interval.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    pub mean: f64,
    pub low: f64,
    pub high: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
pub enum Verdict {
    #[display("holds")]
    Holds,
    #[display("fails")]
    Fails,
    #[display("within the spread")]
    WithinSpread,
}

pub fn mean(figures: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = figures.into_iter().fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    sum / count
}

pub fn geometric_mean(ratios: impl IntoIterator<Item = f64>) -> f64 {
    mean(ratios.into_iter().map(f64::ln)).exp()
}

/// The *t* that 5% of samples exceed in size. Beyond the table, a series in 1/`freedom` is good to 0.1%.
fn critical_t(freedom: usize) -> f64 {
    let series = [2.556, 2.822, 2.372, 1.960].into_iter().fold(0.0, |sum, term| sum / freedom as f64 + term);
    [12.706, 4.303, 3.182, 2.776, 2.571].get(freedom - 1).copied().unwrap_or(series)
}

impl Estimate {
    /// The plain mean of at least two figures.
    pub fn of(figures: &[f64]) -> Estimate {
        let (mean, freedom) = (mean(figures.iter().copied()), figures.len() - 1);
        let variance = figures.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / freedom as f64;
        let margin = critical_t(freedom) * (variance / figures.len() as f64).sqrt();
        Estimate { mean, low: mean - margin, high: mean + margin }
    }

    /// The geometric mean of at least two ratios, so that twice as fast and twice as slow cancel.
    pub fn of_ratios(ratios: &[f64]) -> Estimate {
        let Estimate { mean, low, high } = Estimate::of(&Vec::from_iter(ratios.iter().map(|it| it.ln())));
        Estimate { mean: mean.exp(), low: low.exp(), high: high.exp() }
    }

    /// Whether the true mean is strictly between the ends of `claimed`.
    pub fn judge(self, claimed: &Range<f64>) -> Verdict {
        if claimed.start < self.low && self.high < claimed.end {
            Verdict::Holds
        } else if self.high <= claimed.start || claimed.end <= self.low {
            Verdict::Fails
        } else {
            Verdict::WithinSpread
        }
    }
}

impl Display for Estimate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Estimate { mean, low, high } = self;
        let digits = if *mean < 2.0 { 3 } else { 1 };
        write!(f, "{mean:.digits$} ({low:.digits$} to {high:.digits$})")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_tables() {
        for (freedom, tabled) in [(1, 12.706), (6, 2.447), (19, 2.093), (120, 1.980)] {
            assert!((critical_t(freedom) / tabled - 1.0).abs() < 1e-3, "{freedom}");
        }
        // The deviation is 1, so the margin is 4.303 / sqrt(3).
        assert_eq!(Estimate::of(&[0.0, 1.0, 2.0]).to_string(), "1.000 (-1.484 to 3.484)");
        assert!((Estimate::of_ratios(&[0.5, 2.0]).mean - 1.0).abs() < 1e-12);
    }

    #[test]
    fn a_claim_is_decided_only_by_the_whole_interval() {
        let judge = |ratios: &[f64], claimed| Estimate::of_ratios(ratios).judge(&claimed);
        assert_eq!(judge(&[0.98, 0.99, 0.98, 0.99], 0.0..1.0), Verdict::Holds);
        assert_eq!(judge(&[1.02, 1.01, 1.02, 1.01], 0.0..1.0), Verdict::Fails);
        assert_eq!(judge(&[0.5, 1.0, 1.0, 1.0], 0.0..1.0), Verdict::WithinSpread, "one program is no proof");
        assert_eq!(judge(&[1.0, 1.0], 0.0..1.0), Verdict::Fails, "the same is not better");
        assert_eq!(judge(&[1.0, 1.0], 0.95..1.05), Verdict::Holds);
        assert_eq!(judge(&[0.8, 1.25, 0.8, 1.25], 0.95..1.05), Verdict::WithinSpread);
        assert_eq!(judge(&[0.8, 0.81, 0.8], 0.95..1.05), Verdict::Fails);
    }
}
