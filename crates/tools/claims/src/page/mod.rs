//! The page: the verdicts, the advice, a section for each study, and then the method.

mod analyses;
mod searches;

use crate::advice::{Advice, advise};
use crate::cause::cause;
use crate::claims::{Assertion, REGISTER_COUNTS, Study};
use crate::excess::Sample;
use crate::figures::Figures;
use crate::finding::Finding;
use crate::plot::plot;
use crate::proofs::Trial;
use crate::statistics::Verdict;

pub const NAME: &str = "claims.md";

/// How many of the nearest strategies the advice names.
const RUNNERS_UP: usize = 3;

struct Section {
    title: &'static str,
    /// Each claim in words, with its verdict.
    verdicts: Vec<(String, Verdict)>,
    body: String,
}

/// The page and its plots, by their paths below docs/.
pub fn files(
    studies: &[Study],
    figures: &Figures,
    samples: &[Sample],
    trials: &[Trial],
) -> Vec<(String, String)> {
    let (mut files, mut sections) = (Vec::new(), Vec::new());
    for study in studies {
        let findings: Vec<_> =
            study.claims.iter().map(|claim| Finding::new(claim, study.core, figures)).collect();
        let plotted = findings.iter().filter(|it| it.claim.assertion != Assertion::FallsWithPressure);
        let path = format!("claims/{}.svg", study.key);
        sections.push(section(study, &findings, &path));
        files.push((path, plot(&Vec::from_iter(plotted))));
    }
    sections.extend([
        searches::proofs(trials),
        analyses::excessive_sets(samples),
        analyses::register_need(samples),
    ]);
    let measured: Vec<_> = studies.iter().flat_map(Study::configurations).collect();
    let mut parts = vec![summary(&sections), advice(&advise(figures, &measured))];
    parts.extend(sections.iter().map(|it| format!("## {}\n\n{}", it.title, it.body)));
    parts.push(format!(
        "{}\nThe programs are {}.\n",
        include_str!("method.md"),
        figures.programs().join(", ")
    ));
    files.push((NAME.into(), parts.join("\n")));
    files
}

/// `header` has its cells between bars; one that ends in a colon heads figures, which are set to the right.
fn table(header: &str, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let titles: Vec<_> = header.split('|').map(|title| title.trim_end_matches(':')).collect();
    let rule: String = header.split('|').map(|it| if it.ends_with(':') { "--:|" } else { "---|" }).collect();
    let rows: String = rows.into_iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    format!("| {} |\n|{rule}\n{rows}", titles.join(" | "))
}

fn summary(sections: &[Section]) -> String {
    let row = |section: &Section| {
        let anchor = section.title.to_lowercase().replace([',', ':'], "").replace(' ', "-");
        let mut cells = vec![format!("[{}](#{anchor})", section.title)];
        for verdict in [Verdict::Holds, Verdict::Fails, Verdict::WithinSpread] {
            let claims = section.verdicts.iter().filter(|it| it.1 == verdict).map(|it| it.0.as_str());
            cells.push(Vec::from_iter(claims).join("<br>"));
        }
        cells
    };
    let verdicts = table("Claims of|Hold|Fail|Within the spread", sections.iter().map(row));
    format!(include_str!("opening.md"), verdicts = verdicts)
}

fn advice(advice: &[Advice]) -> String {
    let row = |it: &Advice| {
        let nearest =
            it.others.iter().take(RUNNERS_UP).map(|(name, ratio)| format!("`{name}` {:.3}", ratio.mean));
        let nearest = Vec::from_iter(nearest).join(", ");
        vec![format!("`{}`", it.core), it.registers.into(), format!("`{}`", it.choice()), nearest]
    };
    format!(
        "## Which strategy on which core\n\n\
         Another strategy is advised only if it beats `default` by more than the spread. The others are those measured on\n\
         that core for this page. Most colour as `irc` does, while `default` has the [`ssa` allocator](allocators.md#ssa).\n\n{}",
        table("Core|Registers:|Use|The fastest others, in cycles ÷ `default`", advice.iter().map(row))
    )
}

fn section(study: &Study, findings: &[Finding], plot_path: &str) -> Section {
    let header = format!("Claim|A ÷ B|{}:|Overall|Claimed|Verdict|Cause", REGISTER_COUNTS.join(":|"));
    let (setting, table) = (study.setting, table(&header, findings.iter().map(row)));
    Section {
        title: study.authors,
        verdicts: findings.iter().map(|it| (it.claim.words.into(), it.verdict())).collect(),
        body: format!("{setting}\n\n{table}\n![The table's ratios, program by program]({plot_path})\n"),
    }
}

fn row(finding: &Finding) -> Vec<String> {
    let Finding { claim, rival, columns, .. } = finding;
    let mut cells =
        vec![claim.words.into(), format!("`{}` ÷ `{rival}`, {}", claim.subject, claim.measure.name())];
    cells.extend(REGISTER_COUNTS.map(|count| {
        let column = columns.iter().find(|column| column.registers == count);
        column.map_or(String::new(), |column| format!("{:.2}", column.mean(claim.measure)))
    }));
    let claimed = match claim.assertion.range() {
        range if range.start == 0.0 => format!("below {}", range.end),
        range if range.end.is_infinite() => format!("above {}", range.start),
        range => format!("{} to {}", range.start, range.end),
    };
    cells.extend([
        finding.estimate().to_string(),
        claimed,
        format!("**{}**", finding.verdict()),
        cause(finding).into(),
    ]);
    cells
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::claims::STUDIES;
    use crate::proofs::Batch;

    #[test]
    fn the_page_shows_each_verdict_and_links_each_plot() {
        let needed = STUDIES.iter().flat_map(Study::configurations).chain(crate::advice::configurations());
        let figures = Figures::invented(needed, |it, _| {
            [if it.strategy == "ips-bradlee" { 900 } else { 1000 }, 1000, 0]
        });
        let hard = [[Some(10), Some(30)], [Some(50), None], [None; 2], [None; 2]];
        let trial = Trial { strategy: "dp", sizes: hard.map(|hard| Batch { easy: 5, hard: hard.into() }) };
        let mut files = files(STUDIES, &figures, &crate::excess::survey(3), &[trial]);
        let (_, page) = files.pop().unwrap();
        for line in [
            "| [Bradlee, Eggers and Henry](#bradlee-eggers-and-henry) | Counting the values that cross blocks improves IPS |  |  |",
            "cycles | 0.90 | 0.90 | 0.90 | 0.90 | 0.90 | 0.900 (0.900 to 0.900) | below 1 | **holds** | stalls |",
            "| `post` ÷ `pre`, cycles | 1.00 |  |  |  | 1.00 | 1.000 (1.000 to 1.000) | below 1 | **fails** |",
            "| `rocket` | all | `ips-bradlee` | `ips-bradlee` 0.900, ",
            "| `dp` | 8 | 7 | 2 | 2 | 20 |\n| `dp` | 16 | 7 | 2 | 1 | 50 |\n| `dp` | 32 | 7 | 2 | 0 |  |",
            "under half of the hard blocks of 48 | 0.000 (0.000 to 0.000) | **holds** |",
            "The programs are p0, p1, p2.",
        ] {
            assert!(page.contains(line), "{line} is not in\n{page}");
        }
        assert_eq!(files[0].1.matches("r='1.8'").count(), 3 * 6, "a dot for each program in each column");
        for (path, svg) in &files {
            assert!(page.contains(&format!("]({path})")) && !svg.contains("NaN"), "{path}");
        }
    }
}
