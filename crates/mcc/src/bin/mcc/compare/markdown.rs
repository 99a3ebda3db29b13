//! The means of a comparison as one Markdown table: a row for each variant, columns for each register count.

use mcc::compare::Mean;

/// Cycles and compile time are ratios; spills and moves are for each 1,000 instructions of the base.
pub fn table(means: &[Mean]) -> String {
    let counts = distinct(means.iter().map(|it| it.registers.as_deref()));
    let has_cores = distinct(means.iter().map(|it| &it.core)).len() > 1;
    let has_distances = means.iter().any(|it| it.optimal_share.is_some());
    let mut titles = vec![String::new()];
    for count in &counts {
        let suffix = count.map(|count| format!(", {count}")).unwrap_or_default();
        titles.extend([format!("Cycles{suffix}"), "Spills".into(), "Moves".into(), "Compile".into()]);
        titles.extend(
            ["Optimal", "Unproved", "Left", "At most"]
                .map(String::from)
                .into_iter()
                .filter(|_| has_distances),
        );
    }
    titles.push("Own".into());
    let mut text = format!("| {} |\n|---|{}\n", titles.join(" | "), "--:|".repeat(titles.len() - 1));
    for (variant, core) in distinct(means.iter().map(|it| (&it.variant, &it.core))) {
        let row: Vec<_> = means.iter().filter(|it| (&it.variant, &it.core) == (variant, core)).collect();
        let mut cells =
            vec![if has_cores { format!("`{variant}` on {core}") } else { format!("`{variant}`") }];
        for &count in &counts {
            let mean = row.iter().find(|it| it.registers.as_deref() == count);
            let cell = |figure: fn(&Mean) -> Option<f64>, digits: usize| {
                mean.and_then(|mean| figure(mean))
                    .map(|figure| format!("{figure:.digits$}"))
                    .unwrap_or_default()
            };
            cells.extend([
                cell(|it| it.cycles_ratio, 3),
                cell(|it| it.spills_per_thousand, 0),
                cell(|it| it.moves_per_thousand, 0),
                cell(|it| it.compile_ratio, 1),
            ]);
            let shares =
                mean.map(|it| [it.optimal_share, it.unproved_share, it.left_share, it.left_share_at_most]);
            let shares =
                shares.unwrap_or_default().map(|share| share.map(fine_percentage).unwrap_or_default());
            cells.extend(shares.into_iter().filter(|_| has_distances));
        }
        cells.push(
            row.iter()
                .filter_map(|it| it.least_own_share)
                .reduce(f64::min)
                .map(percentage)
                .unwrap_or_default(),
        );
        text += &format!("| {} |\n", cells.join(" | "));
    }
    text
}

/// Rounded down, so that only the whole is 100%.
pub fn percentage(share: f64) -> String {
    format!("{:.0}%", (share * 100.0).floor())
}

/// With one decimal.
pub fn fine_percentage(share: f64) -> String {
    format!("{:.1}%", share * 100.0)
}

fn distinct<T: PartialEq>(items: impl Iterator<Item = T>) -> Vec<T> {
    items.fold(Vec::new(), |mut seen, item| {
        seen.extend((!seen.contains(&item)).then_some(item));
        seen
    })
}
