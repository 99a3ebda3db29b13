//! A program's output as a failure shows it: short, and with every byte visible.

use similar::TextDiff;
use std::time::Duration;

/// The most lines of a difference, or of standard error, that a failure shows.
const SHOWN_LINES: usize = 40;
/// The most characters of each.
const SHOWN_COLUMNS: usize = 300;

/// The start of a unified diff.
pub(crate) fn difference(expected: &[u8], actual: &[u8]) -> String {
    let (expected, actual) = (visible(expected), visible(actual));
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&expected, &actual);
    excerpt(&diff.unified_diff().context_radius(2).header("expected", "actual").to_string())
}

/// `bytes` with escapes for control characters and for what is not UTF-8, so that every difference shows.
pub(super) fn visible(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() && !matches!(character, '\n' | '\t') {
                text.extend(character.escape_default());
            } else {
                text.push(character);
            }
        }
        text.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    text
}

pub(super) fn excerpt(text: &str) -> String {
    let shorten = |line: &str| match line.char_indices().nth(SHOWN_COLUMNS) {
        Some((end, _)) => format!("{}...\n", &line[..end]),
        None => format!("{line}\n"),
    };
    let mut lines = text.lines();
    let shown: String = lines.by_ref().take(SHOWN_LINES).map(shorten).collect();
    match lines.count() {
        0 => shown,
        more => format!("{shown}... and {more} more lines\n"),
    }
}
