//! The findings of one study as SVG: a panel each, with a dot for each program and a bar for each interval.

use crate::finding::Finding;
use crate::statistics::{Estimate, Verdict};
use std::ops::Range;

const PANELS_ACROSS: usize = 3;
const PANEL: (usize, usize) = (280, 240);

/// The edges of the plotted area within a panel.
const LEFT: f64 = 44.0;
const RIGHT: f64 = 268.0;
const TOP: f64 = 56.0;
const BOTTOM: f64 = 200.0;

/// The ratios that may be marked on an axis, the most wanted first.
const TICKS: &[f64] = &[
    1.0, 10.0, 0.1, 100.0, 0.01, 1000.0, 2.0, 0.5, 4.0, 0.25, 30.0, 0.03, 1.5, 0.7, 3.0, 0.4, 1.2, 0.8, 1.1,
    0.9, 1.05, 0.95,
];
const LEAST_TICK_GAP: f64 = 16.0;

const STYLE: &str = "text{font:12px sans-serif;fill:#222;text-anchor:middle}.title{font-weight:bold}\
    .tick{text-anchor:end;fill:#555}.claimed{fill:#eaf3fa}.grid{stroke:#ddd}.one{stroke:#222}.program{fill:#777;opacity:.45}";

pub fn plot(findings: &[&Finding]) -> String {
    let width = PANEL.0 * findings.len().min(PANELS_ACROSS);
    let height = PANEL.1 * findings.len().div_ceil(PANELS_ACROSS);
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' width='{width}' height='{height}' viewBox='0 0 {width} {height}'>\n\
         <style>{STYLE}</style>\n<rect width='100%' height='100%' fill='white'/>\n"
    );
    for (index, finding) in findings.iter().enumerate() {
        let (x, y) = (index % PANELS_ACROSS * PANEL.0, index / PANELS_ACROSS * PANEL.1);
        svg += &format!("<g transform='translate({x} {y})'>\n{}</g>\n", panel(finding));
    }
    svg + "</svg>\n"
}

fn panel(finding: &Finding) -> String {
    let measure = finding.claim.measure;
    let colour = match finding.verdict() {
        Verdict::Holds => "#0072b2",
        Verdict::Fails => "#d55e00",
        Verdict::WithinSpread => "#444",
    };
    let mut columns: Vec<_> = finding.columns.iter().map(|it| (it.registers, it.ratios(measure))).collect();
    columns.push(("overall", finding.overall.clone()));
    let axis = Axis::spanning(columns.iter().flat_map(|(_, ratios)| {
        let Estimate { low, high, .. } = Estimate::of_ratios(ratios);
        ratios.iter().copied().chain([low, high])
    }));
    let middle = (LEFT + RIGHT) / 2.0;
    let mut svg = format!(
        "<text class='title' x='{middle}' y='24'>{} ÷ {}</text>\n\
         <text x='{middle}' y='42'>{}: <tspan fill='{colour}'>{}</tspan></text>\n\
         <text x='{middle}' y='{}'>registers</text>\n{}{}",
        finding.claim.subject,
        finding.rival,
        measure.name(),
        finding.verdict(),
        BOTTOM + 34.0,
        axis.band(finding.claim.assertion.range()),
        axis.lines()
    );
    let step = (RIGHT - LEFT) / columns.len() as f64;
    for (index, (label, ratios)) in columns.iter().enumerate() {
        let x = LEFT + step * (index as f64 + 0.5);
        svg += &format!("<text x='{x:.0}' y='{}'>{label}</text>\n", BOTTOM + 18.0);
        svg += &column(ratios, x, &axis, colour);
    }
    svg
}

/// The programs just left of `x`, fanned out so that equal ones show, and their interval just right of it.
fn column(ratios: &[f64], x: f64, axis: &Axis, colour: &str) -> String {
    let dot = |(index, &ratio): (usize, &f64)| {
        let x = x - 11.0 + 11.0 * index as f64 / ratios.len() as f64;
        format!("<circle cx='{x:.1}' cy='{:.1}' r='1.8'/>", axis.y(ratio))
    };
    let dots: String = ratios.iter().enumerate().map(dot).collect();
    let Estimate { mean, low, high } = Estimate::of_ratios(ratios);
    let (x, [mean, low, high]) = (x + 7.0, [mean, low, high].map(|ratio| axis.y(ratio)));
    format!(
        "<g class='program'>{dots}</g>\n<path d='M{x:.1} {low:.1}V{high:.1}' stroke='{colour}' stroke-width='2'/>\
         <circle cx='{x:.1}' cy='{mean:.1}' r='3' fill='{colour}'/>\n"
    )
}

/// A logarithmic scale, so that half and double are equally far from 1.
struct Axis {
    low: f64,
    high: f64,
}

impl Axis {
    /// One that shows all `ratios`, and some room on each side of 1.
    fn spanning(ratios: impl Iterator<Item = f64>) -> Axis {
        ratios.fold(Axis { low: 0.94, high: 1.06 }, |axis, it| Axis {
            low: axis.low.min(it),
            high: axis.high.max(it),
        })
    }

    fn y(&self, ratio: f64) -> f64 {
        BOTTOM - (BOTTOM - TOP) * (ratio / self.low).ln() / (self.high / self.low).ln()
    }

    fn ticks(&self) -> Vec<f64> {
        let mut ticks = Vec::new();
        for tick in TICKS.iter().copied().filter(|tick| (self.low..=self.high).contains(tick)) {
            if ticks.iter().all(|&other| (self.y(tick) - self.y(other)).abs() >= LEAST_TICK_GAP) {
                ticks.push(tick);
            }
        }
        ticks
    }

    fn band(&self, range: Range<f64>) -> String {
        let [bottom, top] = [range.start, range.end].map(|end| self.y(end.clamp(self.low, self.high)));
        format!("<path class='claimed' d='M{LEFT} {top:.1}H{RIGHT}V{bottom:.1}H{LEFT}z'/>\n")
    }

    fn lines(&self) -> String {
        let line = |tick: f64| {
            let (y, class) = (self.y(tick), if tick == 1.0 { "one" } else { "grid" });
            format!(
                "<path class='{class}' d='M{LEFT} {y:.1}H{RIGHT}'/><text class='tick' x='{}' y='{:.1}'>{tick}</text>\n",
                LEFT - 5.0,
                y + 4.0
            )
        };
        self.ticks().into_iter().map(line).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_axis_is_logarithmic_and_its_marks_never_crowd() {
        let axis = Axis::spanning([0.5, 2.0].into_iter());
        assert_eq!([0.5, 1.0, 2.0].map(|ratio| axis.y(ratio)), [BOTTOM, (TOP + BOTTOM) / 2.0, TOP]);
        assert_eq!(axis.ticks(), [1.0, 2.0, 0.5, 1.5, 0.7, 1.2]);
        assert_eq!(Axis::spanning([1.0].into_iter()).ticks(), [1.0, 1.05, 0.95]);
    }
}
