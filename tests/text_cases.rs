//! Files of cases with text in and text out, which the tests of `opt` and of `driver` share.
//!
//! ```text
//! === what the case shows
//! --- KEY: what to do
//! (the input)
//! --- gives
//! (the output)
//! ```
//!
//! With `BLESS=1` the expected text is rewritten; read the difference.

/// Checks each case of the crate's `tests/cases/FILE`. `outcome` is given its title, what to do, and its input.
pub fn check(file: &str, key: &str, outcome: fn(&str, &str, &str) -> String) {
    let path = format!("{}/tests/cases/{file}", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).expect("the file of cases");
    let (bless, marker) = (std::env::var_os("BLESS").is_some(), format!("\n--- {key}: "));
    let mut blessed = Vec::new();
    for case in text.split("=== ").skip(1) {
        let (title, rest) = case.split_once(&marker).expect("a title and what to do");
        let (request, rest) = rest.split_once('\n').expect("an input");
        let (input, expected) = rest.split_once("--- gives\n").unwrap_or((rest, ""));
        let actual = outcome(title, request, input);
        let actual = actual.trim();
        assert!(bless || actual == expected.trim(), "{title}: expected\n{expected}\nbut got\n{actual}");
        blessed.push(format!("=== {title}{marker}{request}\n{}\n--- gives\n{actual}\n", input.trim()));
    }
    assert!(!blessed.is_empty(), "{path} has no cases");
    if bless {
        std::fs::write(&path, blessed.join("\n")).expect("a writable file");
    }
}
