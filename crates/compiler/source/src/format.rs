//! Numbers and tables as people read them, so that every command prints them alike.

/// What stands between two columns.
pub const GAP: &str = "  ";

/// `1234567` is `1,234,567`.
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// `1 load`, `2,000 loads`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// Pads each cell to the width of its column. All the rows must be equally long.
/// The first `text_columns` are aligned to the left, and the rest, which hold numbers, to the right.
pub fn aligned(rows: &[impl AsRef<[String]>], text_columns: usize) -> Vec<Vec<String>> {
    let rows = || rows.iter().map(AsRef::as_ref);
    let width = |column: usize| rows().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows().next().map_or(0, <[_]>::len)).map(width).collect();
    let pad = |(column, cell): (usize, &String)| {
        let width = widths[column];
        if column < text_columns { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
    };
    rows().map(|row| row.iter().enumerate().map(pad).collect()).collect()
}

/// The [`aligned`] rows, a line for each.
pub fn table(rows: &[impl AsRef<[String]>], text_columns: usize) -> String {
    aligned(rows, text_columns).iter().map(|row| row.join(GAP).trim_end().to_owned() + "\n").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_are_as_wide_as_their_characters() {
        let rows = [["größe", "7", ""], ["x", "1,000", "y"]].map(|row| row.map(String::from));
        assert_eq!(table(&rows, 1), "größe      7\nx      1,000  y\n");
        assert_eq!(table(&rows[..0], 1), "");
    }

    #[test]
    fn counts_are_grouped_and_only_one_is_singular() {
        let texts = [0, 1, 999, 1_004_567].map(|number| counted(number, "load"));
        assert_eq!(texts, ["0 loads", "1 load", "999 loads", "1,004,567 loads"]);
    }
}
